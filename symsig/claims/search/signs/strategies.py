"""The order in which the ways to settle a sign are tried."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Protocol, TypeVar

from symsig.arithmetic.interval import COARSE
from symsig.claims.search import points, zeros
from symsig.claims.search.points import Counterexample
from symsig.claims.search.signs import boxes, means, orders, rewritings, slopes
from symsig.claims.search.signs.bisection import Bisection
from symsig.claims.search.signs.goals import Goal, Prover, Unsettled
from symsig.errors import Undecided
from symsig.runtime.budget import limited
from symsig.verify.algebra import calculus, normal_form
from symsig.verify.algebra.expressions import Expr
from symsig.verify.algebra.signs import ANY, NONZERO, NULL, Signs
from symsig.verify.bounds.enclosures import SPARE
from symsig.verify.meaning.regions import Cell, Open, Region, Unvalued
from symsig.verify.rules import steps
from symsig.verify.rules.steps import Lemma, Proof

T = TypeVar("T")
Strategy = Callable[[Goal, Prover], Iterator[Proof]]

MOST_BOXES = 4000

_FIRST_BOXES = 100  # before other forms of the expression are tried
_BOXES_FOR_A_PART = 300
_DEEPEST_NESTING = 5
_WORK_FOR_A_STRATEGY = 6_000_000
_WORK_FOR_A_GLANCE = 50_000
_WORK_FOR_FIRST_BOXES = 1_500_000
_WORK_FOR_PANELS = 1_200_000
_LONG_STRETCH = 2048
_MOST_LEMMAS = 200
_QUICK_BITS = 24  # of a mean, which cost less than advice on how many are needed
_MOST_BITS_OF_MEANS = 128  # a little over 35 digits, and some to spare
_NO_IDENTITY = "no identity reduces the difference of the sides to 0"


class Advisor(Protocol):
    """The certified layer, as far as the search leans on it."""

    def sign(self, goal: Goal, prover: Prover) -> steps.Step:
        """A step for a goal that the verifier cannot redo. Raises `Counterexample` or `Undecided`."""

    def bits_for_sign(self, constant: Expr) -> int | None:
        """The bits of its integrals that tell a constant from 0, if a moderate number do."""


class SignSearch:
    """An assumption is the last resort of an outermost goal. For a mean that varies, it comes before long work."""

    def __init__(self, advisor: Advisor) -> None:
        self.advisor = advisor
        self._has_assumed = False
        self._shown: set[tuple[Expr, Signs]] = set()
        self._supposed: set[tuple[Expr, Signs]] = set()

    def hypotheses(self, region: Region) -> dict[Expr, Signs]:
        facts = (fact for fact in region.facts.items() if fact[1] != ANY and fact not in self._shown)
        return {expr: signs for expr, signs in facts if not calculus.integrals(expr)}

    def learned(self, before: Region, after: Region) -> Region:
        """`after`, whose new facts have been shown, and so are no hypotheses."""
        hypotheses = self.hypotheses(before)
        new = {fact for fact in after.facts.items() if fact[0] not in hypotheses}
        self._shown |= new - self._supposed
        return after

    def supposing(self, region: Region, expr: Expr, signs: Signs) -> Region:
        """The region of a case. Its sign counts as a hypothesis, also if it has been shown on some other region."""
        case, core = region.knowing(expr, signs), expr.primitive[1]
        self._supposed.add(fact := (core, case.facts[core]))
        self._shown.discard(fact)
        return case

    def answer(self, question: Open | Unvalued, region: Region, nesting: int = 1) -> tuple[Lemma, Region]:
        """A lemma that puts the sign in one of the classes. Raises `Counterexample` if it is seen to change class."""
        if isinstance(question, Unvalued):
            raise question
        seen = rewritings.seen_signs(question.expr, region)
        failure: Exception = Undecided("the sign changes")
        for signs in sorted(
            (signs for signs in question.classes if seen <= signs),
            key=lambda s: bool(seen) == (s == NULL) or (not seen and 0 not in s),
        ):
            try:
                proof = self.prove(Goal(question.expr, signs, region, nesting))
                return steps.Fact(question.expr, signs, proof), self.learned(
                    region, region.knowing(question.expr, signs)
                )
            except (Counterexample, Undecided) as raised:
                failure = raised
        raise failure

    def supplied(
        self, region: Region, task: Callable[[Region], T], nesting: int
    ) -> tuple[tuple[Lemma, ...], Region, T]:
        lemmas: list[Lemma] = []
        for _ in range(_MOST_LEMMAS):
            try:
                return tuple(lemmas), region, task(region)
            except Open as raised:
                question = raised
            try:
                lemma, region = self.answer(question, region, nesting)
            except Counterexample:
                break
            lemmas.append(lemma)
        raise Undecided("a condition of a step was not shown")

    def aside(self, goal: Goal) -> Proof:
        with suppress(Counterexample):
            return self.prove(goal)
        raise Undecided("a part does not keep its sign")

    def prove(self, goal: Goal) -> Proof:
        lemmas, region, _ = self.supplied(goal.region, lambda at: at.require_value(goal.expr), goal.nesting)
        proof = self._proof(replace(goal, region=region))
        return Proof(proof.step, lemmas + proof.lemmas)

    def _proof(self, goal: Goal) -> Proof:
        region, hypotheses = goal.region, self.hypotheses(goal.region)
        if region.signs(goal.expr) <= goal.allowed:
            return Proof(steps.Evident())
        if absurd := next(filter(region.is_excluded_by, hypotheses), None):
            return Proof(steps.Absurd(absurd))
        if goal.nesting > _DEEPEST_NESTING:
            raise Undecided("the argument is nested too deeply")
        if any(part.op == "named" for part in goal.expr.nodes()):
            is_identity = 0 in goal.allowed and normal_form.is_zero(goal.expr)
            return Proof(steps.Identity() if is_identity else self.advisor.sign(goal, self))
        names = set(goal.expr.variables)
        for _ in hypotheses:
            names |= {name for expr in hypotheses if expr.variables & names or not names for name in expr.variables}
        has_means = bool(calculus.integrals(goal.expr))
        if has_means and names and (proof := self._of_varying_means(goal, sorted(names))):
            return proof
        count = 7 if not has_means else 1 if goal.allowed == NULL else 3  # a false identity fails nearly everywhere
        seen = [goal.probe(point, COARSE if has_means else 128) for point in points.samples(region, count)]
        may_vanish = 0 in goal.allowed and seen and all(0 in signs for signs in seen)
        is_close_bound = has_means and not names and goal.allowed != NULL  # a rough enclosure says little of it
        if may_vanish and not is_close_bound and (proof := self._as_identity(goal)):
            return proof
        if not names:
            return self._of_constant(goal)
        if goal.allowed == NULL and not hypotheses:
            return self._without_identity(goal)
        if proof := self._first(goal, [rewritings.by_period]):
            return proof
        if len(names) == 1 and not any(end.variables for end in region.cells[min(names)][:2]):
            return self._in_one_variable(goal, min(names))
        return self._in_several_variables(goal, sorted(names))

    def _of_varying_means(self, goal: Goal, names: list[str]) -> Proof | None:
        """The engines are quick to find a counterexample. If they find none, the verifier's panels get a fair try."""
        if goal.allowed == NULL:
            return self._first(goal, [self._by_averaging])
        is_bounded = all(goal.region.enclosures().box[name].finite for name in names)
        exact = (self._by_averaging, rewritings.by_increasing_function, slopes.by_slope_from_zero)
        if proof := self._first(goal, exact, _WORK_FOR_A_GLANCE if is_bounded else _WORK_FOR_A_STRATEGY):
            return proof
        means.probe_beside_ends(goal)
        try:
            assumed = limited(lambda: Proof(self.advisor.sign(goal, self)), 0.4, _WORK_FOR_A_STRATEGY * 2)
        except Undecided:
            return self._first(goal, exact * is_bounded)
        if self._has_assumed:
            return assumed
        with suppress(Undecided):
            return limited(partial(boxes.branch_and_bound, goal, names, self, MOST_BOXES), 0.6, _WORK_FOR_PANELS)
        self._has_assumed = True
        return assumed

    def _first(self, goal: Goal, strategies: Iterable[Strategy], most: int = _WORK_FOR_A_STRATEGY) -> Proof | None:
        for strategy in strategies:
            with suppress(Undecided):
                if proof := limited(partial(lambda s: next(s(goal, self), None), strategy), 0.4, most):
                    return proof
        return None

    def _by_averaging(self, goal: Goal, prover: Prover) -> Iterator[Proof]:
        return means.by_averaging(goal, prover, partial(self.answer, nesting=goal.nesting + 1))

    def _as_identity(self, goal: Goal) -> Proof | None:
        if normal_form.is_zero(goal.expr):
            return Proof(steps.Identity())
        strategies: list[Strategy] = [rewritings.by_operands, rewritings.by_increasing_function]
        if integrals := calculus.integrals(goal.expr):
            powers = (n for term, _ in goal.expr.terms for base, n in term.factors if base in integrals)
            strategies = [self._by_averaging, *strategies * any(n.denominator > 1 or n > 1 for n in powers)]
            strategies += [slopes.by_slope] * any(atom.op == "integral" for atom in integrals)
        else:
            strategies += [rewritings.by_other_forms, slopes.by_slope, slopes.by_slope_from_zero]
        with suppress(Counterexample):
            return self._first(replace(goal, allowed=NULL), strategies)
        return None

    def _without_identity(self, goal: Goal) -> Proof:
        """It may still fail by very little, or only far out."""
        if calculus.integrals(goal.expr):
            raise Undecided(_NO_IDENTITY)
        for point in points.samples(goal.region, 3):
            goal.probe(point, 4096)
        for name in goal.expr.variables if len(goal.expr.variables) == 1 and not goal.nesting else ():
            with suppress(Undecided):
                Bisection(goal, name, self).run(8)
        with suppress(Undecided):
            return self._assumed(goal)
        raise Undecided(_NO_IDENTITY)

    def _of_constant(self, goal: Goal) -> Proof:
        point, ladder, is_apart = points.some_point(goal.region), [256, 1024, 8192], True
        if calculus.integrals(goal.expr):
            if goal.allowed != NULL and goal.probe(point, SPARE + _QUICK_BITS) <= goal.allowed:
                return Proof(steps.Enclosure(0, SPARE + _QUICK_BITS))
            bits = self.advisor.bits_for_sign(goal.expr)
            is_apart = bits is not None
            first = -(-(bits + 2) // 8) * 8 if bits else _MOST_BITS_OF_MEANS + 1  # in steps, so that goals share them
            ladder = [SPARE + each for each in (first, first + 8) if each <= _MOST_BITS_OF_MEANS]
        for prec in ladder:
            if goal.probe(point, prec := max(prec, COARSE)) <= goal.allowed:
                return Proof(steps.Enclosure(0, prec))
        if goal.allowed > NULL and calculus.integrals(goal.expr) and (proof := self._as_identity(goal)):
            return proof
        if proof := self._first(goal, (self._by_averaging, rewritings.by_operands)):
            return proof
        if 0 not in goal.allowed and self._as_identity(replace(goal, allowed=NULL)):
            raise Counterexample(point)
        with suppress(Undecided):
            if is_apart or goal.allowed != NULL:  # else a later attempt tries closed forms before many more bits
                return self._assumed(goal)
        raise Undecided(
            _NO_IDENTITY if 0 in goal.allowed else "could not tell whether the difference of the sides is 0"
        )

    def _in_one_variable(self, goal: Goal, name: str) -> Proof:
        with suppress(Undecided):
            if proof := self._without_positive_factor(goal, name):
                return proof
        bisection = Bisection(goal, name, self)
        with suppress(Unsettled):
            return bisection.run(_FIRST_BOXES // (3 if bisection.has_means or calculus.conditions(goal.expr) else 1))
        strategies = (rewritings.by_operands, rewritings.by_other_forms, rewritings.by_increasing_function)
        if proof := self._first(goal, (*strategies, *[slopes.by_slope] * (bisection.has_means or not bisection.open))):
            return proof
        with suppress(Unsettled):
            return bisection.run(_BOXES_FOR_A_PART if goal.nesting else MOST_BOXES)
        try:
            return bisection.finish()
        except Unsettled as failure:
            for cell in () if goal.nesting else failure.cells:
                self._look_further(goal, name, cell)
            raise

    def _without_positive_factor(self, goal: Goal, name: str) -> Proof | None:
        """What is left is shorter, and needs fewer cuts. The verifier will multiply it out, so that must be quick."""
        factor, rest = normal_form.positive_factor(goal.expr)
        if not factor.variables:
            return None
        is_same = limited(lambda: normal_form.is_zero(goal.expr - factor * rest), most=_WORK_FOR_A_GLANCE)
        if not is_same:
            return None
        shown = steps.Fact(rest, goal.allowed, Bisection(replace(goal, expr=rest), name, self).run(_FIRST_BOXES // 3))
        return Proof(steps.Parts((factor * rest,), (Proof(steps.Evident(), (shown,)),)))

    def _look_further(self, goal: Goal, name: str, cell: Cell) -> None:
        """Raises `Counterexample` if the goal fails on a long stretch of a tail that keeps oscillating."""
        for side in (side for side in (-1, 1) if cell.end(side).infinity and not cell.end(-side).infinity):
            ends = (cell.end(-side), cell.end(-side) + side * _LONG_STRETCH)[::side]
            with suppress(Undecided):
                stretch = Bisection(goal.within(name, Cell(ends[0], ends[1])), name, self)
                limited(partial(stretch.run, MOST_BOXES), 0.3, _WORK_FOR_A_STRATEGY)

    def _in_several_variables(self, goal: Goal, names: list[str]) -> Proof:
        def by_boxes(goal: Goal, prover: Prover) -> Iterator[Proof]:
            count = _FIRST_BOXES // 4 if goal.nesting else MOST_BOXES
            yield limited(partial(boxes.branch_and_bound, goal, names, prover, count), most=_WORK_FOR_FIRST_BOXES)

        point = zeros.crossing(goal.expr, goal.region) if goal.allowed == NONZERO else None
        if point and points.is_inside(point, goal.region):
            raise Counterexample(point)
        point = None if goal.nesting else zeros.stationary(goal.expr, goal.region)
        if (
            point
            and not points.exact_signs_at(goal.expr, point) & goal.allowed
            and points.is_inside(point, goal.region)
        ):
            raise Counterexample(point)
        is_bounded = all(goal.region.enclosures().box[name].finite for name in names)
        strategies: list[Strategy] = [self._without_links] * (len(names) > len(goal.expr.variables) > 0)
        strategies += [
            rewritings.by_operands,
            rewritings.by_known_parts,
            *[orders.by_differences] * (goal.nesting <= 1),
            slopes.by_slope_from_zero,
            *[by_boxes] * is_bounded,
        ]
        strategies += [
            rewritings.by_other_forms,
            rewritings.by_abstraction,
            rewritings.by_increasing_function,
            slopes.by_slope,
            orders.by_order,
        ]
        for most in (_WORK_FOR_A_GLANCE * 2, _WORK_FOR_A_STRATEGY)[bool(goal.nesting) :]:
            if proof := self._first(goal, strategies, most):
                return proof
        return boxes.branch_and_bound(goal, names, self, _BOXES_FOR_A_PART if goal.nesting else MOST_BOXES)

    def _without_links(self, goal: Goal, prover: Prover) -> Iterator[Proof]:
        """Without the hypotheses that bring in other variables. A proof holds all the more with them."""
        links = [expr for expr in self.hypotheses(goal.region) if not expr.variables <= goal.expr.variables]
        facts = {expr: signs for expr, signs in goal.region.facts.items() if expr not in links}
        try:
            yield self.prove(replace(goal, region=replace(goal.region, facts=facts)))
        except Counterexample as found:
            for point in points.samples(goal.region):
                goal.probe({**point, **{name: found.point[name] for name in goal.expr.variables}})

    def last_resort(self, goal: Goal) -> Proof:
        strategies = (rewritings.by_period, rewritings.by_operands, rewritings.by_other_forms, slopes.by_slope)
        return self._first(goal, strategies[: 4 if not goal.nesting else 2]) or self._assumed(goal)

    def _assumed(self, goal: Goal) -> Proof:
        if goal.nesting:
            raise Undecided("no argument applies there")
        return Proof(self.advisor.sign(goal, self))
