"""The proof of a theorem: cases for its kinks, then splits of the range until a lemma settles each cell."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cmp_to_key
from textwrap import indent

from symsig.report.coq import enclosing
from symsig.report.coq.arguments import Arguments
from symsig.report.coq.cells import Cell, End, fraction, order
from symsig.report.coq.hints import Hints
from symsig.report.coq.reals import ZERO, Outside, Real, Relation, Sign, rational

_HALVINGS = 10  # of each variable, beyond the splits of the certificate
_PIECES = 200  # into which one enclosure may cut an interval
_BOXES = 4000  # and a box of several variables
_MOST_CELLS = 400  # each costs Coq a few tenths of a second


def _branches(tactic: str, proofs: list[str]) -> str:
    return "\n".join([f"{tactic}.", *(f"{{ {indent(proof, '  ').lstrip()} }}" for proof in proofs)])


def _kink(term: Real) -> Real | None:
    """The test of an `if` that has no other in it, and that is in no branch."""
    if term.op == "if":
        return _kink(term.args[0]) or term.args[0]
    return next(filter(None, map(_kink, term.args)), None)


def _taken(term: Real, test: Real, branch: int) -> Real:
    if term.op == "if" and term.args[0] == test:
        return _taken(term.args[branch], test, branch)
    return Real(term.op, tuple(_taken(arg, test, branch) for arg in term.args), term.datum)


def _tested(test: Real) -> Relation:
    if test.op == "Rcase_abs":
        return Relation(test.args[0], "<", ZERO)
    return Relation(test.args[0], {"Rlt_dec": "<", "Rle_dec": "<=", "Req_EM_T": "="}[test.op], test.args[1])


class Cases:
    """Each method returns whole sentences of Coq, which close the goal."""

    def __init__(self, hints: Hints) -> None:
        self._hints, self._arguments = hints, Arguments(hints)
        self.lemmas = self._arguments.lemmas
        self._cells = 0

    def proof(self, conditions: list[Relation], links: list[Relation]) -> str:
        """For a goal in which the conditions imply the links, with every definition unfolded."""
        self._count()
        kinks = {each: _kink(each.left - each.right) for each in conditions + links}
        facts = [sign for each in conditions if not kinks[each] and each.operator != "<>" for sign in each.signs]
        cell = Cell().narrowed(facts)
        if absurd := self._emptiness(cell) or self._contradiction(facts, cell, 1):
            return f"intros. {absurd}"
        if test := next(filter(None, kinks.values()), None):
            proofs = []
            for branch, known in ((1, _tested(test)), (2, _tested(test).opposite)):
                taken = [
                    Relation(_taken(each.left, test, branch), each.operator, _taken(each.right, test, branch))
                    for each in conditions + links
                ]
                proofs.append(self.proof([*taken[: len(conditions)], known], taken[len(conditions) :]))
            return _branches(f"destruct ({test})", proofs)
        if unequal := next((each for each in conditions if each.operator == "<>"), None):
            others = [each for each in conditions if each != unequal]
            below, above = (self.proof([*others, replace(unequal, operator=way)], links) for way in "<>")
            sides = f"{unequal.left.within(0)} {unequal.right.within(0)}"
            return _branches(f"destruct (Rtotal_order {sides}) as [? | [? | ?]]", [below, "intros. lra.", above])
        return f"intros.\n{self._links(links, facts, cell)}"

    def _links(self, links: list[Relation], facts: list[Sign], cell: Cell) -> str:
        goals = [signs for link in links for signs in ([link.signs] if link.operator != "=" else zip(link.signs))]
        proofs = [self._covered(list(signs), facts, cell, 0) for signs in goals]
        if len(goals) == 1:
            return proofs[0]
        statements = (" \\/ ".join(map(str, signs)) for signs in goals)
        return "\n".join([*(_branches(f"assert ({s})", [p]) for s, p in zip(statements, proofs, strict=True)), "lra."])

    def _count(self) -> None:
        self._cells += 1
        if self._cells > _MOST_CELLS:
            raise Outside(f"a proof of more than {_MOST_CELLS} cases")

    def _emptiness(self, cell: Cell) -> str | None:
        for low, high in cell.spans():
            gap = Sign(low.point - high.point, not (low.is_open or high.is_open))
            if order(low.point, high.point) >= 0 and (lemma := self._arguments.of(gap, cell)):
                return "lra." if fraction(gap.term) is not None else f"{lemma}. lra."
        return None

    def _contradiction(self, facts: list[Sign], cell: Cell, pieces: int) -> str | None:
        for fact in facts:
            if cell.implies(fact.opposite):
                return "lra."
            if lemma := self._arguments.of(fact.opposite, cell, pieces):
                return f"{lemma}. lra."
        return None

    def _covered(self, goals: list[Sign], facts: list[Sign], cell: Cell, halvings: int) -> str:
        """Shows one of the goals at each point of the cell at which the facts hold."""
        self._count()
        facts = [fact for fact in facts if not cell.implies(fact)]
        names = frozenset[str]().union(*(sign.term.variables for sign in goals + facts))
        if any(map(cell.implies, goals)):
            return "lra."
        if unbounded := sorted(names - cell.box.keys()):
            raise Outside(f"{unbounded[0]} is not bounded. Give it a range, as in 'for {unbounded[0]} in [-8, 8]'")
        cut = next(self._hinted(cell.of(names)), None)
        pieces = _BOXES if len(names) > 1 else 1 if cut else _PIECES
        if proof := self._settled(goals, facts, cell, pieces):
            return proof
        spans = [(low, high) for low, high in cell.of(names).spans() if order(low.point, high.point)]
        if not cut and (not spans or halvings == _HALVINGS * len(spans)):
            raise Outside(_unsettled(cell.of(names)))
        name, point = cut or _middle(*spans[halvings % len(spans)])
        parts = cell.having(End(name, 1, point, False)), cell.having(End(name, -1, point, True))
        proofs = [self._covered(goals, facts, part, halvings + (not cut)) for part in parts]
        return _branches(f"destruct (Rle_lt_dec {name} {point.within(0)})", proofs)

    def _settled(self, goals: list[Sign], facts: list[Sign], cell: Cell, pieces: int) -> str | None:
        for goal in goals:
            if lemma := self._arguments.of(goal, cell, pieces):
                return f"{lemma}. lra."
        for goal in goals + [fact.opposite for fact in facts]:
            for fact in facts:
                if fact.opposite != goal and (tactic := self._arguments.given(goal, fact, cell)):
                    return f"{tactic}."
        return self._contradiction(facts, cell, pieces)

    def _hinted(self, cell: Cell) -> Iterator[tuple[str, Real]]:
        """For each variable, the middle one of the certificate's points in the cell."""
        for name, (low, high) in cell.box.items():
            if inside := [point for point in self._hints.points[name] if order(low, point) < 0 < order(high, point)]:
                yield name, sorted(inside, key=cmp_to_key(order))[len(inside) // 2]


def _middle(low: End, high: End) -> tuple[str, Real]:
    first, last = (enclosing.value(end.point).fractions()[0] for end in (low, high))
    return low.name, rational(((first + last) / 2).limit_denominator(int(64 / (last - first)) + 1))


def _unsettled(cell: Cell) -> str:
    place = ", ".join(
        f"{name} = {float(enclosing.value(low).fractions()[0]):.3g}" for name, (low, _) in cell.box.items()
    )
    where = f"near {place} " if place else ""
    return f"{where}the proof needs more than enclosures, factors and the signs of derivatives"
