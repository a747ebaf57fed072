"""Branch and bound for the supremum over the branches of a function.

The candidate with the highest bound is looked at next. A stretch is halved until its model shows the function to be
monotone, convex or concave there. Then one point decides, and Newton's method finds it to any number of digits.
"""

from __future__ import annotations

import heapq
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce

from symsig.arithmetic.interval import ENTIRE, NONNEGATIVE, Indeterminate, Interval, maximum
from symsig.arithmetic.rounding import less
from symsig.certified.extremes.branches import NAME, Branch, Guard, Guards
from symsig.certified.extremes.stretches import MOST_BITS, Stretch
from symsig.errors import Undecided
from symsig.runtime.budget import spend
from symsig.verify.algebra import calculus, normal_form
from symsig.verify.algebra.expressions import Expr, infinity
from symsig.verify.algebra.polynomials import longest_degree
from symsig.verify.algebra.signs import NEGATIVE, NONPOSITIVE, POSITIVE, negated, signs_of
from symsig.verify.algebra.signs import NONNEGATIVE as NOT_BELOW
from symsig.verify.bounds.enclosures import enclose

_DEEPEST_WITHOUT_A_BOUND = 48
_STEPS_BESIDE_ZERO = 60  # once a supremum is as good as 0, for the chance that it is only very small
_NEWTON_STEPS = 60
_SPARE_BITS = 64


@dataclass(frozen=True, eq=False)
class Candidate:
    """The supremum of `expr` on the part of a stretch where the guards hold is at most the upper end of `bound`.

    A branch without a value counts as infinite. So no bound is found until its guards are shown never to hold.
    """

    bound: Interval
    stretch: Stretch
    expr: Expr
    guards: Guards = ()

    def __lt__(self, other: Candidate) -> bool:
        """The higher bound comes first; and of equal ones the wider stretch."""
        if self.bound.hi == other.bound.hi:
            return self.stretch.depth < other.stretch.depth
        return less(other.bound.hi, self.bound.hi)


@dataclass(frozen=True, eq=False)
class Unseen(Candidate):
    """Its bound is that of a wider stretch."""


@dataclass(frozen=True, eq=False)
class Peak(Candidate):
    """`bound` encloses the highest value on the stretch. If that `is_placed`, it is at `share` or within `distance`.

    `bend` encloses −f″, if the peak is that of a concave function. The unit of length is the stretch's radius.
    """

    share: Fraction = Fraction(0)
    prec: int = 0
    bend: Interval | None = None
    distance: Interval | None = None
    steps: int = 0
    is_placed: bool = True


class Supremum:
    """Of direction·f. It keeps its work, so more digits cost little.

    With `is_patient` false, it gives up on a function that needs many more stretches than its form suggests.
    """

    def __init__(self, branches: Sequence[Branch], direction: int, is_patient: bool = True) -> None:
        stretches: dict[tuple[Expr, Expr], Stretch] = {}
        self._heap: list[Candidate] = []
        for branch in branches:
            stretch = stretches.setdefault((branch.low, branch.high), Stretch(branch.low, branch.high))
            expr = branch.expr * direction if branch.expr else infinity(1)
            if branch.low != branch.high:
                self._heap.append(Unseen(ENTIRE, stretch, expr, tuple(_aligned(g, expr) for g in branch.guards)))
            elif expr.infinity:
                raise Undecided("the function has no value at a point")
            else:
                self._heap.append(Peak(ENTIRE, stretch, expr))
        degree = max((longest_degree(branch.expr, NAME) for branch in branches if branch.expr), default=0)
        self._halvings = None if is_patient else 400 + 100 * degree + 20 * len(branches)
        self._reached = ENTIRE  # its lower end is at most the supremum

    def enclosure(self, bits: int) -> Interval:
        """To that many bits, or within 2**-(2·bits) of 0. Raises `Undecided`."""
        patience = _STEPS_BESIDE_ZERO
        while True:
            if not self._heap:
                raise Undecided("the function has no value")
            top = self._heap[0].bound
            found = Interval(self._reached.lo, top.hi, max(top.prec, self._reached.prec))
            if found.has_bits(bits):
                return found
            if found.finite and not found.sign and found.exponent < -2 * bits:
                patience -= 1
                if patience < 0 or found.exponent < -MOST_BITS // 8:
                    return found
            self._advance(bits)

    def survivors(self) -> list[Candidate]:
        """Their closed stretches hold each point at which the supremum is reached or approached."""
        return [each for each in self._heap if not each.bound.below(self._reached)]

    def position(self, peak: Peak, bits: int) -> Interval:
        """Of the highest point of its stretch, to that many bits of the stretch's width if Newton's method allows."""
        stretch, prec = peak.stretch, bits + _SPARE_BITS
        for _ in range(_NEWTON_STEPS):
            if peak.distance is None or peak.distance.exponent < -bits:
                break
            peak = _sharpened(replace(peak, prec=max(peak.prec, stretch.bits(0) + 2 * bits)), bits)
        point = enclose(stretch.point(peak.share), prec)
        if peak.distance is None:
            return point
        return (point + peak.distance.hull(-peak.distance) * stretch.radius(prec)).meet(stretch.span(prec))

    def somewhere(self, candidate: Candidate) -> Interval:
        """A point of its stretch at which the function seems to be high."""
        share = candidate.share if isinstance(candidate, Peak) else candidate.stretch.centre
        return enclose(candidate.stretch.point(share), 256)

    def _advance(self, bits: int) -> None:
        """The heap changes only once the work is done, so a search that was stopped can go on."""
        spend(40)
        top = self._heap[0]
        found = [_sharpened(top, bits)] if isinstance(top, Peak) else list(self._parts(top, bits))
        self._reached = maximum([self._reached, *(each.bound for each in found if isinstance(each, Peak))])
        heapq.heappop(self._heap)
        for each in found:
            if not each.bound.below(self._reached):
                heapq.heappush(self._heap, each)

    def _parts(self, whole: Candidate, bits: int) -> Iterator[Candidate]:
        stretch, expr = whole.stretch, whole.expr
        if not expr.infinity and (lower := _lowered(whole, bits)):
            yield lower
            return
        signs = [stretch.signs(guard) for guard, _ in whole.guards]
        if not all(found & allowed for found, (_, allowed) in zip(signs, whole.guards, strict=True)):
            return
        guards = tuple(guard for found, guard in zip(signs, whole.guards, strict=True) if not found <= guard[1])
        if expr.infinity and not guards:
            raise Undecided("the function has no value on an interval")
        if not expr.infinity and (peaks := self._settled(Candidate(whole.bound, stretch, expr, guards))):
            yield from peaks
            return
        is_bounded = whole.bound.hi != ENTIRE.hi
        if stretch.depth > (8 * bits if is_bounded else _DEEPEST_WITHOUT_A_BOUND) or self._halvings == 0:
            raise Undecided("the function could not be bounded closely")
        self._halvings = self._halvings and self._halvings - 1
        yield from (Unseen(whole.bound, half, expr, guards) for half in stretch.halves)

    def _settled(self, whole: Candidate) -> list[Peak]:
        """The points that decide the stretch, if its model shows them. On the way, its middle bounds the supremum."""
        stretch, expr, view = whole.stretch, whole.expr, whole.stretch.view(whole.expr)

        def peak(share: Fraction, bend: Interval | None = None) -> Peak:
            bound = whole.bound.upper - NONNEGATIVE if whole.bound.hi != ENTIRE.hi else ENTIRE
            return Peak(bound, stretch, expr, (), share, stretch.bits(view.lost), bend, bend and Interval.of(2))

        if all(signs_of(_at_centre(stretch, guard)) <= allowed for guard, allowed in whole.guards):
            self._reached = maximum([self._reached, _at_centre(stretch, expr)])
            if not expr.variables or (view.model and view.lost and _is_flat(stretch, expr)):
                return [replace(peak(stretch.centre), is_placed=False)]
        if len(whole.guards) == 1 and (ceiling := _ceiling(expr, whole.guards[0])):
            model = stretch.view(whole.guards[0][0]).model
            if model and model.at(-1).sign * model.at(1).sign < 0:  # the guard vanishes in between
                return [replace(peak(stretch.centre), expr=ceiling, is_placed=False)]
        if whole.guards or not view.model:
            return []
        if (trend := stretch.signs(expr, 1)) in (POSITIVE, NEGATIVE):
            return [peak(stretch.stop if trend == POSITIVE else stretch.start)]
        if (bend := -view.model.range(2)).sign < 0:
            return [peak(stretch.start), peak(stretch.stop)]
        is_even = bend.sign > 0 and (bend.upper * 2).below(bend.lower * 3)  # then each step of Newton's gains
        return [peak(stretch.centre, bend)] if is_even else []


def _lowered(whole: Candidate, bits: int) -> Candidate | None:
    """With a better bound, if the stretch's own model or a guard gives one."""
    ceilings = [enclose(level, bits + _SPARE_BITS) for guard in whole.guards if (level := _ceiling(whole.expr, guard))]
    if isinstance(whole, Unseen):
        ceilings.append(whole.stretch.view(whole.expr).values)
    best = reduce(lambda least, bound: bound if less(bound.hi, least.hi) else least, ceilings, whole.bound)
    if best is whole.bound and not isinstance(whole, Unseen):
        return None
    return Candidate(best, whole.stretch, whole.expr, whole.guards)


def _aligned(guard: Guard, expr: Expr) -> Guard:
    """A guard that is a multiple of the expression is put as one on it, so that the two share their models."""
    if guard[0].primitive[1] != expr.primitive[1]:
        return guard
    return expr, guard[1] if guard[0].primitive[0] * expr.primitive[0] > 0 else negated(guard[1])


def _ceiling(expr: Expr, guard: Guard) -> Expr | None:
    """c, if the expression is c plus a multiple of the guard that cannot be positive."""
    term, scale = next((term, scale) for term, scale in guard[0].terms if term.variables)
    ratio = dict(expr.terms).get(term, 0) / scale
    if not ratio or not guard[1] <= (NONPOSITIVE if ratio > 0 else NOT_BELOW):
        return None
    rest = expr - guard[0] * ratio
    return None if rest.variables else rest


def _at_centre(stretch: Stretch, expr: Expr) -> Interval:
    """For an expression that has a value there."""
    view = stretch.view(expr)
    if view.model and view.model.shows_shape:
        return view.model.at(0)
    with suppress(Indeterminate):
        return stretch.series_at(expr, stretch.centre, 1, stretch.bits(view.lost))[0]
    return ENTIRE


def _is_flat(stretch: Stretch, expr: Expr) -> bool:
    """Whether a smooth expression, whose slope looks like 0, is constant by an identity."""
    slope = stretch.series_at(expr, stretch.centre, 3, stretch.bits(stretch.view(expr).lost))
    return not (slope[1].sign or slope[2].sign) and normal_form.is_zero(calculus.derivative(expr, NAME))


def _sharpened(peak: Peak, bits: int) -> Peak:
    """With more precision, or after one more step of Newton's method.

    Where f″ ≤ −b, the function stays below f + f′·d − b·d²/2 at a step d from the point. That is at most f + f′²/2b,
    and the highest point is within |f′|/b. A slope that points out of the stretch counts as 0.
    """
    stretch, share, prec = peak.stretch, peak.share, peak.prec
    if prec > MOST_BITS or peak.steps > _NEWTON_STEPS:
        raise Undecided("a value of the function could not be narrowed")
    if not peak.expr.variables or peak.bend is None:
        prec = prec + bits if peak.steps else max(prec, 96)
        value = stretch.series_at(peak.expr, share, 1, prec)[0] if peak.expr.variables else enclose(peak.expr, prec)
        return replace(peak, bound=value.meet(peak.bound), prec=prec * 5 // 4 // 32 * 32, steps=peak.steps + 1)

    series, radius = stretch.series_at(peak.expr, share, 3, prec), stretch.radius(prec)
    slope = series[1] * radius
    rises = [slope * side for side, end in ((-1, stretch.start), (1, stretch.stop)) if share != end]
    rise = maximum([*rises, Interval.of(0)]).upper
    distance = (rise / peak.bend.lower).upper
    gain = (distance * rise).shifted(-1)
    bound = series[0].hull(series[0] + gain).meet(peak.bound)
    if gain.exponent < series[0].width_exponent + 8 or not slope.sign:
        prec += max(bits, prec // 2) // 32 * 32 + 32
    bend = (series[2] * radius * radius * -2).meet(peak.bend)
    step = (slope.middle / bend.middle).middle.fractions()[0] * (stretch.stop - stretch.start) / 2
    moved = Fraction(round((share + step) * (1 << prec)), 1 << prec)
    target = min(max(moved, stretch.start), stretch.stop)
    distance += abs(target - share) * 2 / (stretch.stop - stretch.start)
    return replace(peak, bound=bound, share=target, prec=prec, distance=distance.upper, steps=peak.steps + 1)
