"""The result of `derive`, as an object to compute with and as a report."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import sympy

from symsig.coordinates.derivation import record
from symsig.coordinates.signature.result import COORDINATES
from symsig.coordinates.signature.specimens import KERNELS
from symsig.errors import SymsigError
from symsig.report.derivations import derivation_tables
from symsig.report.formats.document import Report
from symsig.report.formats.formulas import readable, shown
from symsig.report.formats.tables import Block, Formula, Number, Table


class NoFormulaError(SymsigError, ValueError):
    """A quantity without a closed form was used as a sympy expression."""


class DerivedQuantity(record.QuantityRecord):
    """A coordinate: `exact` is its closed form in sympy, or None. `text` and `latex` show every case."""

    @property
    def kind(self) -> str:
        """That of its answers, or "cases" if they differ."""
        kinds = {answer.kind for answer in self.answers}
        return kinds.pop() if len(kinds) == 1 else "cases"

    @property
    def text(self) -> str:
        rows = derivation_tables.rows(self)
        return "; ".join(f"{formula} if {where}" if where else formula for _, where, _, formula in rows)

    @property
    def latex(self) -> str:
        rows = [(_latex(formula), _latex(where)) for _, where, _, formula in derivation_tables.rows(self)]
        if len(rows) == 1 and not rows[0][1]:
            return rows[0][0]
        return r"\begin{cases} " + r" \\ ".join(map(" & ".join, rows)) + r" \end{cases}"

    def to_data(self) -> dict[str, object]:
        return {
            "exact": readable(self.exact),
            "kind": self.kind,
            "text": self.text,
            "latex": self.latex,
            "cases": list(map(_answer_data, self.answers)),
        }

    def _sympy_(self) -> sympy.Expr:
        if self.exact is None:
            raise NoFormulaError(f"{self.name} has no closed form: {self.text}")
        return self.exact

    def _repr_latex_(self) -> str:
        return f"${self.latex}$"

    def __repr__(self) -> str:
        return self.text


def _latex(cell: str) -> str:
    """A cell that is no formula is one of a few fixed phrases, with perhaps a reason after a colon."""
    if isinstance(cell, Formula) and cell.latex is not None:
        return cell.latex
    return cell and rf"\mbox{{{cell.partition(':')[0]}}}"


def _condition(condition: sympy.Basic) -> str | None:
    return None if condition == sympy.true else readable(condition)


def _answer_data(answer: record.Answer) -> dict[str, object]:
    is_formula = answer.kind in ("closed", "implicit", "infinite")
    return {
        "condition": _condition(answer.condition),
        "kind": answer.kind,
        "formula": readable(answer.formula) if is_formula else None,
        "reduced": str(shown(answer.formula)) if answer.kind == "reduced" else None,
        "value": answer.value and answer.value.to_dict(),
        "reason": answer.reason,
        "steps": [
            {"rule": step.rule, "text": step.text, "formula": None if step.formula is None else shown(step.formula)}
            for step in answer.steps
        ],
    }


def _series_data(series: record.AsymptoticSeries) -> dict[str, object]:
    return {
        "kind": "asymptotic",
        "of": readable(series.subject),
        "sigma_to": "0" if series.limit == 0 else "inf",
        "condition": _condition(series.condition),
        "sum": readable(series.expression),
        "remainder": readable(series.remainder),
        "text": derivation_tables.expansion(series),
        "reason": series.reason,
    }


class _Named:
    """Makes one of the quantities an attribute."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, derivation: Derivation, owner: type) -> DerivedQuantity:
        return self if derivation is None else derivation.quantity(self._name)


@dataclass(frozen=True, repr=False)
class Derivation(Report, record.DerivationRecord):
    """φ, φ′, φ″ and the coordinates of one activation as formulas. It prints as a table."""

    m1, g1, g2, m2, eta = _Named(), _Named(), _Named(), _Named(), _Named()
    alpha_plus, alpha_minus, tv, C, lipschitz = _Named(), _Named(), _Named(), _Named(), _Named()

    shows_steps: bool = field(default=False, compare=False)
    """Whether the tables include the rules that were used."""

    @classmethod
    def of(cls, derived: Derivation, steps: bool = False) -> Derivation:
        """The same derivation, with or without its steps in the tables."""
        return replace(derived, shows_steps=steps)

    def quantity(self, name: str) -> DerivedQuantity:
        found = self.quantities[name]
        return DerivedQuantity(found.name, found.answers, found.definitions)

    @property
    def phi(self) -> sympy.Expr | None:
        return self.quantities["phi"].expression

    @property
    def dphi(self) -> sympy.Expr | None:
        return self.quantities["dphi"].expression

    @property
    def d2phi(self) -> sympy.Expr | None:
        return self.quantities["d2phi"].expression

    @property
    def coordinates(self) -> dict[str, DerivedQuantity]:
        """The nine coordinates by name."""
        return {name: self.quantity(name) for name in COORDINATES}

    @property
    def kernels(self) -> dict[str, DerivedQuantity]:
        """kernel and derivative_kernel, if they were asked for or are short."""
        return {name: self.quantity(name) for name in KERNELS if name in self.quantities}

    @property
    def kernel(self) -> DerivedQuantity | None:
        return self.kernels.get("kernel")

    @property
    def derivative_kernel(self) -> DerivedQuantity | None:
        return self.kernels.get("derivative_kernel")

    @property
    def hermite(self) -> tuple[DerivedQuantity, ...]:
        """The Hermite coefficients from degree 0 on, if they were asked for."""
        return tuple(self.quantity(name) for name in self.quantities if name.startswith("hermite_"))

    @property
    def unknown(self) -> tuple[str, ...]:
        """The quantities on which the work stopped. One that merely has no closed form is not among them."""
        return tuple(name for name, each in self.quantities.items() if any(a.kind == "unknown" for a in each.answers))

    def blocks(self) -> list[Block]:
        return derivation_tables.blocks(self, self.shows_steps)

    def records(self) -> Table:
        rows: list[tuple[str, ...]] = []
        for quantity in self.quantities.values():
            for answer in quantity.answers:
                single = record.QuantityRecord(quantity.name, (answer,))
                rows += [(quantity.name, answer.kind, *row[1:]) for row in derivation_tables.rows(single)]
        for relation in self.relations:
            where = "" if relation.condition == sympy.true else shown(relation.condition)
            rows.append((shown(relation.left), "relation", where, "", shown(relation.right)))
        for series in self.series:
            where = f"sigma -> {shown(series.limit)}"
            where += "" if series.condition == sympy.true else f" and {shown(series.condition)}"
            rows.append((shown(series.subject), "asymptotic", where, "", derivation_tables.expansion(series)))
        for each in self.definitions:
            number = Number(each.value.text)
            rows.append((str(each.symbol), "name", "", number, derivation_tables.meaning(each)))
        return Table(("quantity", "kind", "where", "value", "formula"), tuple(rows))

    def to_data(self) -> dict[str, object]:
        return {
            "activation": self.activation,
            "formula": self.formula,
            "sigma": readable(self.sigma),
            "mean": readable(self.mean),
            "parameters": list(map(str, self.parameters)),
            "domain": _condition(self.domain),
            "phi": readable(self.phi),
            "dphi": readable(self.dphi),
            "d2phi": readable(self.d2phi),
            "coordinates": {name: quantity.to_data() for name, quantity in self.coordinates.items()},
            "properties": {"lipschitz": self.lipschitz.to_data()},
            "kernels": {name: quantity.to_data() for name, quantity in self.kernels.items()},
            "hermite": [quantity.to_data() for quantity in self.hermite],
            "relations": [
                {
                    "left": readable(r.left),
                    "right": readable(r.right),
                    "rule": r.rule,
                    "condition": _condition(r.condition),
                }
                for r in self.relations
            ],
            "series": list(map(_series_data, self.series)),
            "names": self._names_data(),
            "notes": list(self.notes),
            "general": self.general and self.general.to_data(),
        }

    def _names_data(self) -> dict[str, object]:
        return {
            str(each.symbol): {
                "constant": readable(each.constant),
                "equation": each.equation and readable(sympy.Eq(*each.equation, evaluate=False)),
                "value": each.value.to_dict(),
            }
            for each in self.definitions
        }
