"""Dividing the range of a claim into regions on which the evaluator gets an answer to each of its questions."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from symsig.claims.search import links, points, zeros
from symsig.claims.search.points import Counterexample, Point
from symsig.claims.search.signs.goals import Goal, Unsettled
from symsig.claims.search.valuing import Valuer
from symsig.errors import Undecided, Undefined
from symsig.language.claims import Claim, Link
from symsig.runtime.budget import OutOfWork, limited
from symsig.syntax.terms import Call, Comparison
from symsig.verify import judge
from symsig.verify.algebra import calculus
from symsig.verify.algebra.expressions import ONE, ZERO, Expr, variable
from symsig.verify.algebra.signs import NEGATIVE, NONZERO, NULL, POSITIVE, RELATIONS
from symsig.verify.meaning.evaluator import excess
from symsig.verify.meaning.regions import Open, Region, Unvalued
from symsig.verify.rules import moves, steps
from symsig.verify.rules.steps import Lemma, Proof

_MOST_NESTED_CUTS = 8
_WORK_FOR_A_PLANE, _WORK_FOR_A_KINK = 60_000, 1_500_000
_DONE = Proof(steps.Evident())


class Shown(NamedTuple):
    """`expr` is left − right of the link on the region."""

    link: Link
    region: Region
    expr: Expr
    proof: Proof


class Gap(NamedTuple):
    """A region on which the claim was not settled."""

    region: Region
    failure: Undecided
    link: Link | None = None

    @property
    def is_hole(self) -> bool:
        """Whether a side is shown to have no value there."""
        return isinstance(self.failure, Undefined)

    @property
    def is_spent(self) -> bool:
        return isinstance(self.failure, OutOfWork)


@dataclass
class Covering:
    """`refute` is given each point at which the claim seems to fail, and raises if it does.

    With `keeps_ends`, a point joins an interval beside it where the evaluator allows. So a closed box is one region.
    """

    claim: Claim
    valuer: Valuer
    refute: Callable[[Point], None]
    keeps_ends: bool = False
    shown: list[Shown] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    valued: list[tuple[Lemma, Region]] = field(default_factory=list)

    def cover(self, region: Region) -> Proof:
        """It is a proof only if no gap was recorded."""
        if narrowed := links.narrowed(region, self.valuer.search.hypotheses(region), self.cover):
            return Proof(narrowed)
        lemmas: list[Lemma] = []
        question: Open | Unvalued | None = None
        while True:
            try:
                if isinstance(question, Open) and (cut := _linear_cut(question, region)):
                    return Proof(self._at_cut(question, *cut, region), tuple(lemmas))
                if isinstance(question, Open) and (proof := self._on_both_sides(question, region)):
                    return Proof(proof.step, (*lemmas, *proof.lemmas))
                if isinstance(question, Open):
                    question = links.order_first(question, region)
                    try:
                        answer = partial(self.valuer.search.answer, question, region, 0)
                        lemma, region = limited(answer, 0.5, _work_for(question))
                    except (Counterexample, Undecided) as failure:
                        return Proof(self._fork(question, failure, region), tuple(lemmas))
                    lemmas.append(lemma)
                elif question:
                    lemma, region = self.valuer.answer(question, region)
                    lemmas.append(lemma)
                    self.valued.append((lemma, region))
                proof = self._settled(region)
                return Proof(proof.step, (*lemmas, *proof.lemmas))
            except (Open, Unvalued) as raised:
                question = raised
            except Undecided as failure:
                return self._unless_empty(Gap(region, failure), tuple(lemmas))

    def _goals(self, region: Region) -> list[tuple[Link, Goal]]:
        """None outside the range. Raises the first question that the evaluator cannot answer."""
        evaluator = judge.evaluator_on(self.claim, region)
        goals = []
        for link in self.claim.links if judge.in_range(self.claim, region) else ():
            difference = excess(evaluator.of(link.comparison.left), evaluator.of(link.comparison.right))
            goals.append((link, Goal(difference, RELATIONS[link.comparison.operator], region)))
        return goals

    def _settled(self, region: Region) -> Proof:
        lemmas = []
        for link, goal in self._goals(region):
            proof = self._proof(link, goal)
            if proof is None and self._awaits_closed_forms(goal):
                break
            if proof is None or proof == _DONE:
                continue
            if goal.expr.rational is not None:
                return proof  # a number has the wrong sign, and so the proof shows the region to be empty
            lemmas.append(steps.Fact(goal.expr, goal.allowed, proof))
        return Proof(steps.Evident(), tuple(lemmas))

    def _awaits_closed_forms(self, goal: Goal) -> bool:
        """Whether an open goal is an identity for a later attempt, which takes up the other links too."""
        return goal.allowed == NULL and bool(calculus.integrals(goal.expr)) and not self.valuer.manner.assumed

    def _proof(self, link: Link, goal: Goal) -> Proof | None:
        region = goal.region
        if self.keeps_ends and (self.gaps or _is_singular_at_an_end(goal)):
            self.gaps.append(Gap(region, Undecided("the ends of the range need arguments of their own"), link))
            return None
        try:
            proof = limited(partial(self.valuer.search.prove, goal), 0.8)
        except Counterexample as found:
            self.refute(self.complete(found.point, region))
            self.gaps.append(Gap(region, Undecided("the claim seems to fail there, but that was not shown"), link))
        except Unsettled as failure:
            self.gaps += [Gap(region.within(failure.name, cell), failure, link) for cell in failure.cells]
        except Undecided as failure:
            self.gaps.append(Gap(region, failure, link))
        else:
            self.shown.append(Shown(link, region, goal.expr, proof))
            return proof
        return None

    def _on_both_sides(self, question: Open, region: Region) -> Proof | None:
        """For `abs(e) <= b`, both e <= b and -e <= b hold throughout. So the sign of e is not needed."""
        match [link.comparison for link in self.claim.links]:
            case [Comparison("<" | "<=", Call("abs", (inner,)), b) | Comparison(">" | ">=", b, Call("abs", (inner,)))]:
                pass
            case _:
                return None
        try:
            if judge.evaluator_on(self.claim, region).of(inner) * 2 != question.expr:
                return None
            judge.evaluator_on(self.claim, region).of(b)  # so that the bound is the same in both cases
            goals = [pair for signs in question.classes for pair in self._goals(region.knowing(question.expr, signs))]
            region.require_value(question.expr)
        except Undecided:
            return None
        proofs = [(goal, self._proof(link, replace(goal, region=region))) for link, goal in goals]
        facts = (steps.Fact(goal.expr, goal.allowed, proof) for goal, proof in proofs if proof)
        return Proof(steps.Cases(question.expr, tuple(question.classes), (_DONE, _DONE)), tuple(facts))

    def _at_cut(self, question: Open, name: str, point: Expr, region: Region) -> steps.Step:
        cuts = self._linear_cuts(name, region) or [point]
        if self.keeps_ends and len(cuts) <= _MOST_NESTED_CUTS:
            below, above = region.cut(name, [point])
            if _answers(region.within(name, closed := below._replace(has_high=True)), question):
                lower, upper = (self.cover(region.within(name, cell)) for cell in (closed, above))
                return steps.Split(name, (point,), (lower, None, upper))
            if _answers(region.within(name, closed := above._replace(has_low=True)), question):
                lower, upper = (self.cover(region.within(name, cell)) for cell in (below, closed))
                return steps.Threshold(name, point, lower, upper)
        return self._split(name, cuts, region)

    def _linear_cuts(self, name: str, region: Region) -> list[Expr]:
        """In order, all that the evaluator asks for before anything else. So many kinks give one flat split."""
        cuts: list[Expr] = []
        pending = [region.cells[name]]
        while pending:
            cell, cut = pending.pop(), None
            try:
                self._goals(part := region.within(name, cell))
            except Undecided as failure:
                cut = _linear_cut(failure, part) if isinstance(failure, Open) else None
            if cut and cut[0] == name:
                pending += (cell._replace(low=cut[1], has_low=False), cell._replace(high=cut[1], has_high=False))
            elif pending:
                cuts.append(cell.high)
        return cuts

    def _unless_empty(self, gap: Gap, lemmas: tuple[Lemma, ...]) -> Proof:
        if self.valuer.search.hypotheses(gap.region):
            with suppress(Undecided):
                proof = limited(lambda: self.valuer.search.aside(Goal(ONE, NEGATIVE, gap.region, 1)), 0.3)
                return Proof(steps.Absurd(ONE), (*lemmas, steps.Fact(ONE, NEGATIVE, proof)))
            inside = (point for point in points.samples(gap.region) if points.is_inside(point, gap.region))
            if gap.is_hole and next(inside, None) is None:
                gap = gap._replace(failure=Undecided(f"a side may be undefined ({gap.failure})"))
        self.gaps.append(gap)
        return _DONE

    def complete(self, point: Point, region: Region) -> Point:
        from_point = partial(calculus.substituted, values=point)
        return {name: from_point(region.put(variable(name))) for name in self.claim.variables}

    def _fork(self, question: Open, failure: Exception, region: Region) -> steps.Step:
        """At a kink both branches often obey the claim, and then its exact place is not needed."""
        if isinstance(failure, Counterexample):
            self.refute(self.complete(failure.point, region))
        if len(question.expr.variables) > 1 and (point := zeros.crossing(question.expr, region)):
            self.refute(self.complete(point, region))  # a claim that fails on a thin set often does so at a kink
        is_kink = _is_kink(question)
        ways = (Covering._by_cases, Covering._at_zeros) if is_kink else (Covering._at_zeros, Covering._by_cases)
        tried: dict[object, Covering] = {}
        for way, share in zip(ways, (0.5, 1), strict=True):
            trial = replace(self, shown=[], gaps=[], valued=[])
            with suppress(Undecided):
                step = limited(partial(way, trial, question, region), share)
                tried[way] = trial
                if not trial.gaps or (way == Covering._at_zeros and all(gap.is_hole for gap in trial.gaps)):
                    self._adopt(trial)
                    return step
        if tried:  # gaps between exact points say more than gaps in a case
            self._adopt(tried.get(Covering._at_zeros) or tried[Covering._by_cases])
        else:
            is_spent = isinstance(failure, OutOfWork)
            self.gaps.append(
                Gap(region, OutOfWork(failure) if is_spent else Undecided("the pieces of a side were not found"))
            )
        return steps.Evident()

    def _adopt(self, trial: Covering) -> None:
        self.shown += trial.shown
        self.gaps += trial.gaps
        self.valued += trial.valued

    def _at_zeros(self, question: Open, region: Region) -> steps.Step:
        name, *others = sorted(question.expr.variables) or [""]
        if others or not name or not (found := zeros.zeros(question.expr, name, region.cells[name])):
            raise Undecided("the zeros of an expression were not found")
        return self._split(name, found, region)

    def _split(self, name: str, cuts: list[Expr], region: Region) -> steps.Split:
        blank = steps.Split(name, tuple(cuts), (_DONE,) * (2 * len(cuts) + 1))
        return steps.Split(name, blank.points, tuple(self.cover(part) for part, _ in moves.parts(blank, region)))

    def _by_cases(self, question: Open, region: Region) -> steps.Step:
        expr, possible = question.expr, region.signs(question.expr)
        classes = [
            part for signs in question.classes for part in ([NEGATIVE, POSITIVE] if signs == NONZERO else [signs])
        ]
        cases = tuple(signs for signs in classes if signs & possible)
        region.require_value(expr)
        parts = (self.valuer.search.supposing(region, expr, signs) for signs in cases)
        return steps.Cases(expr, cases, tuple(self._in_case(expr, part) for part in parts))

    def _in_case(self, expr: Expr, region: Region) -> Proof:
        for name in sorted(expr.variables, reverse=True) if region.signs(expr) == NULL else ():
            if (value := zeros.solution(expr, name)) and region.signs(variable(name) - value) == NULL:
                return Proof(steps.Solved(name, value, self.cover(region.at(name, value))))
        return self.cover(region)


def _is_singular_at_an_end(goal: Goal) -> bool:
    cells = goal.region.cells.items()
    ends = [{name: cell.end(side)} for name, cell in cells for side in (-1, 1) if cell.has_end(side)]
    return any(calculus.substituted(part, end) == ZERO for part, _ in calculus.conditions(goal.expr) for end in ends)


def _work_for(question: Open) -> float:
    """In several variables, cases are a good way round a plane or a kink."""
    if len(question.expr.variables) < 2:
        return math.inf
    return _WORK_FOR_A_PLANE if links.is_linear(question.expr) else _WORK_FOR_A_KINK if _is_kink(question) else math.inf


def _is_kink(question: Open) -> bool:
    return sum(0 in signs for signs in question.classes) > 1


def _answers(region: Region, question: Open) -> bool:
    return any(region.signs(question.expr) <= signs for signs in question.classes)


def _linear_cut(question: Open, region: Region) -> tuple[str, Expr] | None:
    """The zero of a factor that is linear in one variable, if the sign may change class there."""
    for factor in zeros.plain_factors(question.expr):
        name = min(factor.variables)
        zero = zeros.solution(factor, name) if len(factor.variables) == 1 else None
        if zero and points.is_in_cell(zero, region.cells[name]._replace(has_low=False, has_high=False)):
            return name, zero
    return None
