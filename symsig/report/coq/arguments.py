"""Why a term has a sign throughout one cell. A lemma is written only once its tactics are foreseen to succeed."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import reduce
from operator import mul

import sympy

from symsig.report.coq import enclosing
from symsig.report.coq.algebra import Algebra, divisors
from symsig.report.coq.cells import Cell, End, fraction
from symsig.report.coq.hints import Hints
from symsig.report.coq.lemmas import BETWEEN, Lemma, Lemmas
from symsig.report.coq.reals import FUNCTIONS, ONE, Real, Relation, Sign, call, variable

_SPARE_DEPTH = 6  # arguments that may rest on one another, beyond one for each derivative
_AFTER_A_FACT = 2  # those that are left, once a multiple of a fact has been taken away
_MOST_REWRITINGS = 60


def _joined(*tactics: object) -> str:
    return ".\n  ".join(map(str, tactics))


def _may_vanish_inside(term: Real) -> bool:
    """As a square or 1 − sin u does, at a point that the certificate need not name."""
    return any(part.op in ("sin", "cos", "^") for part in term.parts())


class Arguments:
    """`lemmas` gathers all that are found, whether or not the theorem comes to need them."""

    def __init__(self, hints: Hints) -> None:
        self._hints, self._algebra = hints, Algebra()
        self.lemmas = Lemmas()
        self._proved: dict[tuple[Sign, Cell], Lemma] = {}
        self._failed: dict[tuple[Sign, Cell, int], int] = {}

    def of(self, sign: Sign, cell: Cell, pieces: int = 1, depth: int | None = None) -> Lemma | None:
        """An enclosure may cut the cell into so many `pieces`."""
        depth = self._hints.contact + _SPARE_DEPTH if depth is None else depth
        cell = cell.of(sign.term.variables)
        if (sign, cell) not in self._proved and self._failed.get((sign, cell, pieces), -math.inf) < depth:
            self._failed[sign, cell, pieces] = depth
            if proof := next(filter(None, self._proofs(sign, cell, pieces, depth - 1)), None):
                self._proved[sign, cell] = self.lemmas.written(sign, cell, proof)
        return self._proved.get((sign, cell))

    def _proofs(self, sign: Sign, cell: Cell, pieces: int, depth: int) -> Iterator[str | None]:
        term, hints = sign.term, self._hints
        if cell.implies(sign):
            yield "lra"
        if cell.box.keys() != term.variables:
            return
        for name, (low, high) in cell.box.items():
            if low == high:
                lemma = self.of(replace(sign, term=term.replaced({variable(name): low})), cell, pieces, depth + 1)
                yield _joined(f"using ({name} = {low}) by lra", lemma, "lra") if lemma else None
                return
        if self._seems_false(sign, cell):
            return
        if tactic := enclosing.tactic(term, cell.box, hints.prec, hints.degree, pieces):
            yield tactic if sign.is_strict else f"apply Rlt_le. {tactic}"
        elif self._may_touch(term, cell):
            yield from self._by_form(sign, cell, depth + 1)
            if depth >= 0:
                yield self._by_factors(sign, cell, depth)
                yield self._by_squaring(sign, cell, depth)
                yield from self._by_known_facts(sign, cell, depth)
                yield from (self._by_slope(sign, cell, end, depth) for span in cell.spans() for end in span)

    def _samples(self, term: Real, cell: Cell, ends: bool) -> Iterator[int | None]:
        """The signs at points along a diagonal of the cell."""
        for side in (0, 1):
            point = {name: pair[side] for name, pair in cell.box.items()}
            if not ends:
                point = {name: (low + high + point[name]) / (ONE + ONE + ONE) for name, (low, high) in cell.box.items()}
            yield enclosing.enclosure(term, {name: (at, at) for name, at in point.items()}, self._hints.prec).sign

    def _seems_false(self, sign: Sign, cell: Cell) -> bool:
        return any(-1 in self._samples(sign.term, cell, ends) for ends in (True, False))

    def _may_touch(self, term: Real, cell: Cell) -> bool:
        """In one variable, a term that is positive at both ends of the cell is left to a finer division."""
        return len(cell.box) > 1 or not all(self._samples(term, cell, True)) or _may_vanish_inside(term)

    def _by_form(self, sign: Sign, cell: Cell, depth: int) -> Iterator[str]:
        """By the rules of signs."""
        term, strict = sign.term, sign.is_strict
        u, v = (term.args[0], term.args[-1]) if term.args else (term, term)
        rules: list[tuple[str, list[Sign]]] = []
        match term.op:
            case "exp":
                rules = [(f"pose proof (exp_pos {u.within(0)}); lra", [])]
            case "sqrt":
                rules = [("now apply sqrt_lt_R0", [Sign(u, True)])] if strict else [("apply sqrt_pos", [])]
            case "^" if not strict and int(term.datum) % 2 == 0:
                rules = [(f"exact (even_power {u.within(0)} {int(term.datum) // 2})", [])]
            case "^":
                rules = [(f"now apply {'pow_lt' if strict else 'pow_le'}", [Sign(u, strict)])]
            case "*":
                rule = "Rmult_lt_0_compat" if strict else "Rmult_le_pos"
                rules = [(f"now apply {rule}", [Sign(u, strict), Sign(v, strict)])]
            case "/":
                rule = "Rdiv_lt_0_compat" if strict else "Rle_mult_inv_pos"
                rules = [(f"now apply {rule}", [Sign(u, strict), Sign(v, True)])]
            case "+" | "-":
                v = v if term.op == "+" else -v
                rules = [("lra", [Sign(u, strict and first), Sign(v, strict and not first)]) for first in (True, False)]
        for tactic, needs in rules:
            if (lemmas := self._all(needs, cell, depth)) is not None:
                yield _joined(*lemmas, tactic)

    def _all(self, signs: Iterable[Sign], cell: Cell, depth: int) -> list[Lemma] | None:
        lemmas = []
        for sign in signs:
            if not (lemma := self.of(sign, cell, depth=depth)):
                return None
            lemmas.append(lemma)
        return lemmas

    def _either(self, term: Real, is_strict: bool, cell: Cell, depth: int) -> tuple[int, Lemma] | None:
        for side, signed in ((1, term), (-1, -term)):
            if lemma := self.of(Sign(signed, is_strict), cell, depth=depth):
                return side, lemma
        return None

    def _field(self, left: Real, right: Real, cell: Cell, depth: int) -> str | None:
        """A tactic for an identity of fractions, if no denominator vanishes."""
        facts, names = [], set[str]()
        for divisor in dict.fromkeys(divisors(left - right)):
            if enclosing.enclosure(divisor, cell.of(divisor.variables).box, self._hints.prec).sign:
                names |= divisor.variables
            elif not any(divisors(divisor)) and (found := self._either(divisor, True, cell, depth)):
                facts.append(f"{found[1]}; ")
            else:
                return None
        if not any(divisors(left - right)):
            return "field"
        enclosed = enclosing.interval_call(sorted(names), self._hints.prec)
        return f"({''.join(facts)}field; repeat split; first [lra | {enclosed}])"

    def _plain(self, term: Real, cell: Cell, depth: int) -> tuple[Real, list[str]] | None:
        """With known values put in and equal calls spelled alike, and the tactics that do so to the goal."""
        tactics: list[str] = []
        settled: set[Real] = set()
        while part := next((part for part in term.parts() if part.op in FUNCTIONS and part not in settled), None):
            rewriting = self._algebra.rewriting(part.op, part.args[0])
            if rewriting is None or rewriting[1] == part:
                settled.add(part)
                continue
            argument, result, reason = rewriting
            if len(tactics) > _MOST_REWRITINGS or not (field := self._field(part.args[0], argument, cell, depth)):
                return None
            middle = call(part.op, argument).within(0)
            tactics.append(f"using ({part} = {result}) by (transitivity {middle}; [apply f_equal; {field} | {reason}])")
            term = term.replaced({part: result})
        return term, tactics

    def _by_factors(self, sign: Sign, cell: Cell, depth: int) -> str | None:
        """Over one denominator the term is 0, or a product of factors that keep their signs."""
        plain = self._plain(sign.term, cell, depth)
        if not plain or (lowest := self._algebra.reduced(plain[0])) is None:
            return None
        scale, halves = sympy.S.One, []
        for power, polynomial in zip((1, -1), lowest.as_numer_denom(), strict=True):
            content, factors = sympy.factor_list(polynomial)
            scale *= content**power
            signed = []
            for factor, count in factors:
                base, is_strict = self._algebra.real(factor), sign.is_strict or power < 0
                if count % 2 or is_strict:
                    if not (found := self._either(base, is_strict, cell, depth)):
                        return None
                    base, scale = base if found[0] > 0 else -base, scale * found[0] ** count
                signed.append(base ** int(count) if count > 1 else base)
            halves.append(reduce(mul, signed) if signed else ONE)
        form = self._algebra.real(scale) * halves[0] / halves[1]
        if scale < 0 or not (field := self._field(plain[0], form, cell, depth)):
            return None
        lemma = self.of(replace(sign, term=form), cell, depth=-1)
        return _joined(*plain[1], f"using ({plain[0]} = {form}) by {field}", lemma, "lra") if lemma else None

    def _by_squaring(self, sign: Sign, cell: Cell, depth: int) -> str | None:
        """In a + b·√u, the summand with the larger square is not negative."""
        if sign.is_strict or not (parts := self._algebra.linear_in_a_root(sign.term)):
            return None
        a, b, u = parts
        form, excess = a + b * call("sqrt", u), a**2 - b**2 * u
        for rule, needs in (("root_is_smaller", (u, a, excess)), ("root_is_larger", (u, b, -excess))):
            lemmas = self._all((Sign(need, False) for need in needs), cell, depth)
            if lemmas and (field := self._field(sign.term, form, cell, depth)):
                return _joined(f"using ({sign.term} = {form}) by {field}", *lemmas, f"now apply {rule}")
        return None

    def _by_known_facts(self, sign: Sign, cell: Cell, depth: int) -> Iterator[str]:
        """A sine or cosine lies between -1 and 1, and the square of a root is what is under it."""
        for part in dict.fromkeys(part for part in sign.term.parts() if part.op in ("sin", "cos", "sqrt")):
            u = part.args[0]
            if part.op != "sqrt":
                known, facts = f"pose proof ({part.op.upper()}_bound {u.within(0)})", (ONE - part, ONE + part)
            elif lemma := self.of(Sign(u, False), cell, depth=depth):
                known = f"{lemma}. pose proof (sqrt_sqrt {u.within(0)} ltac:(assumption))"
                facts = part * part - u, u - part * part
            else:
                continue
            for fact in facts:
                if proof := self.given(sign, Sign(fact, False), cell, min(depth, _AFTER_A_FACT)):
                    yield _joined(known, proof)

    def given(self, sign: Sign, fact: Sign, cell: Cell, depth: int = _AFTER_A_FACT) -> str | None:
        """A tactic for a sign that is a positive multiple of a fact in hand, and a rest that is not negative."""
        whole, part = (self._algebra.reduced(each.term) for each in (sign, fact))
        if whole is None or part is None:
            return None
        have, need = (sympy.expand(each).as_coefficients_dict() for each in (part, whole))
        for scale in dict.fromkeys(need[term] / c for term, c in have.items() if c and term in need):
            if scale <= 0:
                continue
            rest = self._algebra.real(sympy.expand(whole - scale * part))
            total = self._algebra.real(scale) * fact.term + rest
            lemma = self.of(Sign(rest, sign.is_strict and not fact.is_strict), cell, depth=depth)
            own = cell.of((sign.term - total).variables)
            if lemma and (field := self._field(sign.term, total, own, depth)):
                return f"{lemma}; {self.lemmas.written(Relation(sign.term, '=', total), own, field)}; lra"
        return None

    def _by_slope(self, sign: Sign, cell: Cell, end: End, depth: int) -> str | None:
        """The term has the sign at this end, and does not fall on the way from there."""
        term, name = sign.term, end.name
        start = term.replaced({variable(name): end.point})
        if len(cell.box) == 1 and all(self._samples(term, cell, True)):
            return None
        gains = sign.is_strict and end.is_open
        at_end = self.of(Sign(start, sign.is_strict and not gains), cell, depth=depth)
        if not at_end or not (slope := self._algebra.derivative(term, name)):
            return None
        domain = self._smoothness(term, name, cell.having(replace(end, is_open=False)), depth)
        if domain is None:
            return None
        if not (rise := self.of(Sign(-slope if end.side > 0 else slope, gains), cell.interior(name), depth=depth)):
            return None
        rule = (("not_falling", "not_rising"), ("rising", "falling"))[gains][end.side > 0]
        ends = " ".join([end.point.within(0), name][:: -end.side])
        return _joined(
            f"assert ({start} {'<' if gains else '<='} {term})",
            f"{{ refine ({rule} (fun {name} => {term}) (fun {name} => {slope}) {ends} _ _ _)",
            f"  - intros {BETWEEN} ?. {''.join(f'{lemma.at(name)}. ' for lemma in domain)}check_derivative",
            "  - lra",
            f"  - intros {BETWEEN} ?. {rise.at(name)}. lra. }}\n  {at_end}",
            "lra",
        )

    def _smoothness(self, term: Real, name: str, cell: Cell, depth: int) -> list[Lemma] | None:
        """The lemmas that keep each denominator, logarithm and root away from 0."""
        lemmas = []
        for part in dict.fromkeys(term.parts()):
            if part.op in ("/", "ln", "sqrt") and name in part.variables and not fraction(part.args[-1]):
                found = self._either(part.args[-1], True, cell, depth)
                if not found or (found[0] < 0 and part.op != "/"):
                    return None
                lemmas.append(found[1])
        return lemmas
