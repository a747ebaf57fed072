"""Dividing the range of a claim into regions on which the evaluator gets an answer to each of its questions."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from symsig.claims.search import points, zeros
from symsig.claims.search.points import Counterexample, Point
from symsig.claims.search.signs.goals import Goal, Unsettled
from symsig.claims.search.valuing import Valuer
from symsig.errors import Undecided, Undefined
from symsig.language.claims import Claim, Link
from symsig.runtime.budget import OutOfWork, limited
from symsig.verify import judge
from symsig.verify.algebra import calculus
from symsig.verify.algebra.expressions import ONE, Expr, variable
from symsig.verify.algebra.signs import ANY, NEGATIVE, NULL, RELATIONS
from symsig.verify.meaning.evaluator import excess
from symsig.verify.meaning.regions import Open, Region, Unvalued
from symsig.verify.rules import moves, steps
from symsig.verify.rules.steps import Lemma, Proof

_DONE = Proof(steps.Evident())
_MOST_GAPS = 12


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
    """`refute` is given each point at which the claim seems to fail, and raises if it does."""

    claim: Claim
    valuer: Valuer
    refute: Callable[[Point], None]
    shown: list[Shown] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    valued: list[tuple[Lemma, Region]] = field(default_factory=list)

    def cover(self, region: Region) -> Proof:
        """It is a proof only if no gap was recorded."""
        lemmas: list[Lemma] = []
        question: Open | Unvalued | None = None
        while True:
            try:
                if isinstance(question, Open) and (cut := _linear_cut(question, region)):
                    return Proof(self._split(*cut, region), tuple(lemmas))
                if isinstance(question, Open):
                    try:
                        lemma, region = limited(partial(self.valuer.search.answer, question, region, 0), 0.5)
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

    def _settled(self, region: Region) -> Proof:
        if not judge.in_range(self.claim, region):
            return _DONE
        evaluator, search = judge.evaluator_on(self.claim, region), self.valuer.search
        sides = [(evaluator.of(link.comparison.left), evaluator.of(link.comparison.right)) for link in self.claim.links]
        lemmas = []
        for link, pair in zip(self.claim.links, sides, strict=True):
            goal = Goal(excess(*pair), RELATIONS[link.comparison.operator], region)
            try:
                proof = limited(partial(search.prove, goal), 0.8)
            except Counterexample as found:
                self.refute(self.complete(found.point, region))
                self.gaps.append(Gap(region, Undecided("the claim seems to fail there, but that was not shown"), link))
            except Undecided as failure:
                left = (
                    [region.within(failure.name, cell) for cell in failure.cells]
                    if isinstance(failure, Unsettled)
                    else [region]
                )
                self.gaps += [Gap(part, failure, link) for part in left]
            else:
                self.shown.append(Shown(link, region, goal.expr, proof))
                if proof != _DONE:
                    lemmas.append(steps.Fact(goal.expr, goal.allowed, proof))
                    if (
                        not region.knowing(goal.expr, goal.allowed).signs(goal.expr) & goal.allowed
                        or goal.expr.rational is not None
                    ):
                        return proof  # the region is empty
        return Proof(steps.Evident(), tuple(lemmas))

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
        is_kink = sum(0 in signs for signs in question.classes) > 1
        ways = [self._by_cases, self._at_zeros][:: 1 if is_kink else -1]
        before = len(self.shown), len(self.gaps)
        first: tuple[list[Shown], list[Gap]] | None = None
        for index, way in enumerate(ways):
            with suppress(Undecided):
                step = limited(partial(way, question, region), 0.5 if index == 0 else 1)
                if all(gap.is_hole for gap in self.gaps[before[1] :]) and (
                    way == self._at_zeros or len(self.gaps) == before[1]
                ):
                    return step
                first = first if first and way == self._by_cases else (self.shown[before[0] :], self.gaps[before[1] :])
            del self.shown[before[0] :], self.gaps[before[1] :]
        self.shown += first[0] if first else []
        self.gaps += (
            first[1]
            if first
            else [
                Gap(
                    region,
                    failure if isinstance(failure, OutOfWork) else Undecided("the pieces of a side were not found"),
                )
            ]
        )
        return steps.Evident()

    def _at_zeros(self, question: Open, region: Region) -> steps.Step:
        name, *others = sorted(question.expr.variables) or [""]
        if others or not name or not (found := zeros.zeros(question.expr, name, region.cells[name])):
            raise Undecided("the zeros of an expression were not found")
        return self._split(name, found, region)

    def _split(self, name: str, cuts: list[Expr], region: Region) -> steps.Split:
        blank = steps.Split(name, tuple(cuts), (_DONE,) * (2 * len(cuts) + 1))
        return steps.Split(name, blank.points, tuple(self._covers(blank, region)))

    def _by_cases(self, question: Open, region: Region) -> steps.Step:
        expr, possible = question.expr, region.signs(question.expr)
        if len(self.gaps) > _MOST_GAPS:
            raise Undecided("too much is left open")
        classes = [
            part
            for signs in question.classes
            for part in ([signs] if signs != ANY - NULL else [signs - {1}, signs - {-1}])
        ]
        cases = tuple(signs for signs in classes if signs & possible)
        lemmas, region, _ = self.valuer.search.supplied(region, lambda at: at.require_value(expr), 1)
        if lemmas:
            raise Undecided("an expression is not evidently defined")
        return steps.Cases(expr, cases, tuple(self._in_case(expr, region.knowing(expr, signs)) for signs in cases))

    def _in_case(self, expr: Expr, region: Region) -> Proof:
        for name in sorted(expr.variables, reverse=True) if region.signs(expr) == NULL else ():
            if (value := zeros.solution(expr, name)) and region.signs(variable(name) - value) == NULL:
                return Proof(steps.Solved(name, value, self.cover(region.at(name, value))))
        return self.cover(region)

    def _covers(self, split: steps.Split, region: Region) -> Iterator[Proof]:
        for part, _ in moves.parts(split, region):
            yield self.cover(part)


def _linear_cut(question: Open, region: Region) -> tuple[str, list[Expr]] | None:
    """The zero of a factor that is linear in one variable, if the sign may change class there."""
    for factor in zeros.plain_factors(question.expr):
        name = min(factor.variables)
        zero = zeros.solution(factor, name) if len(factor.variables) == 1 else None
        if zero and points.is_in_cell(zero, region.cells[name]._replace(has_low=False, has_high=False)):
            return name, [zero]
    return None
