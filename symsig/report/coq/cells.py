"""Boxes of the variables, and the linear arithmetic on them that Coq's `lra` is sure to redo."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

from symsig.report.coq.enclosing import value
from symsig.report.coq.reals import Real, Sign, rational

Linear = dict[str, Fraction]
"""The coefficient of each variable, and under "" the constant."""


def linear(term: Real) -> Linear | None:
    """None unless the term is linear as it is written, with rational coefficients."""
    if term.op in ("integer", "variable"):
        return {"": Fraction(term.datum)} if term.op == "integer" else {"": Fraction(0), str(term.datum): Fraction(1)}
    forms = [form for arg in term.args if (form := linear(arg))]
    match term.op, forms if len(forms) == len(term.args) else []:
        case "neg", [u]:
            return _scaled(u, Fraction(-1))
        case "+" | "-", [u, v]:
            side = 1 if term.op == "+" else -1
            return {name: u.get(name, Fraction(0)) + side * v.get(name, 0) for name in u | v}
        case "*", [u, v] if min(len(u), len(v)) == 1:
            return _scaled(u, v[""]) if len(v) == 1 else _scaled(v, u[""])
        case "/", [u, v] if len(v) == 1 and v[""]:
            return _scaled(u, 1 / v[""])
        case "^", [u] if len(u) == 1:
            return {"": u[""] ** int(term.datum)}
    return None


def _scaled(form: Linear, scale: Fraction) -> Linear:
    return {name: coefficient * scale for name, coefficient in form.items()}


def fraction(term: Real) -> Fraction | None:
    return form[""] if not term.variables and (form := linear(term)) else None


def order(first: Real, second: Real) -> int:
    """The sign of first − second, for constants. It is 0 also where an enclosure does not tell them apart."""
    if (exact := fraction(first - second)) is not None:
        return (exact > 0) - (exact < 0)
    return value(first - second).sign or 0


@dataclass(frozen=True)
class End:
    """The lower end of a variable if `side` is -1, and the upper if it is 1."""

    name: str
    side: int
    point: Real
    is_open: bool


@dataclass(frozen=True)
class Cell:
    ends: frozenset[End] = frozenset()

    def end(self, name: str, side: int) -> End | None:
        return next((end for end in self.ends if (end.name, end.side) == (name, side)), None)

    def spans(self) -> Iterator[tuple[End, End]]:
        """The two ends of each variable that has both."""
        for name in sorted({end.name for end in self.ends}):
            if (low := self.end(name, -1)) and (high := self.end(name, 1)):
                yield low, high

    @property
    def box(self) -> dict[str, tuple[Real, Real]]:
        return {low.name: (low.point, high.point) for low, high in self.spans()}

    @property
    def premises(self) -> str:
        """One for each variable, since CoqInterval does not look into a conjunction of ranges."""
        return " -> ".join(
            f"{low.point.operand} {_below(low)} {low.name} {_below(high)} {high.point.operand}"
            for low, high in self.spans()
        )

    def of(self, names: frozenset[str]) -> Cell:
        return Cell(frozenset(end for end in self.ends if end.name in names))

    def having(self, end: End) -> Cell:
        return Cell(frozenset(own for own in self.ends if (own.name, own.side) != (end.name, end.side)) | {end})

    def interior(self, name: str) -> Cell:
        return Cell(frozenset(replace(end, is_open=True) if end.name == name else end for end in self.ends))

    def narrowed(self, facts: Iterable[Sign]) -> Cell:
        """By the ends that the facts give, at once or through the ends of other variables."""
        cell = self
        for fact in [*facts] * 3:
            for end in list(cell._ends_from(fact)):
                old = cell.end(end.name, end.side)
                gain = order(old.point, end.point) * end.side if old else 1
                if gain > 0 or (gain == 0 and end.is_open):
                    cell = cell.having(end)
        return cell

    def _ends_from(self, fact: Sign) -> Iterator[End]:
        if form := linear(fact.term):
            for name, slope in form.items():
                rest = self._least({other: -c for other, c in form.items() if other != name}) if name else None
                if rest and slope:
                    yield End(name, -1 if slope > 0 else 1, rational(rest[0] / slope), fact.is_strict or rest[1])
        elif fact.term.op == "-":
            for side, (part, point) in ((-1, fact.term.args), (1, fact.term.args[::-1])):
                if part.op == "variable" and not point.variables:
                    yield End(str(part.datum), side, point, fact.is_strict)

    def _least(self, form: Linear) -> tuple[Fraction, bool] | None:
        """The infimum, and whether it is not attained. None unless the ends that it needs are rational."""
        least, is_open = form[""], False
        for name, slope in form.items():
            if name and slope:
                end = self.end(name, -1 if slope > 0 else 1)
                if end is None or (point := fraction(end.point)) is None:
                    return None
                least, is_open = least + slope * point, is_open or end.is_open
        return least, is_open

    def implies(self, sign: Sign) -> bool:
        """By linear arithmetic alone."""
        if not (least := (form := linear(sign.term)) and self._least(form)):
            return False
        return least[0] > 0 or (least[0] == 0 and (least[1] or not sign.is_strict))


def _below(end: End) -> str:
    return "<" if end.is_open else "<="
