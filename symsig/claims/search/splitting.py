"""The steps of bisection: which reasons to try on a box, and where to split it. This is search, and is not trusted."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import chain, islice

import sympy
from sympy import Expr

from symsig.arithmetic.interval import COARSE
from symsig.certified.expressions import constants
from symsig.certified.expressions.constants import compare, enclose, rational
from symsig.certified.expressions.opaque import inserted
from symsig.certified.expressions.reals import Between, first_look
from symsig.certified.expressions.stable_forms import Switch
from symsig.certified.smooth import SIZES, Smooth, smooth
from symsig.certified.tails import monomials
from symsig.certified.tails.ends import End
from symsig.certified.zeros import roots, signs
from symsig.claims.regions import bounds, covers
from symsig.claims.regions.covers import Goal, Reason, Region, Subject
from symsig.claims.terms.surds import recognised
from symsig.errors import Undecided
from symsig.runtime.caches import remembered

_PRECISIONS = (COARSE, 128, 256, 512, 1024, 4096)
_HIGHEST_CONTACT = 40
_FURTHEST_OSCILLATION = 1 << 40
_RANGE_OF_SIGMA = 40  # bits either way from 1
_ZERO_SEARCHES = (5, 24)  # the bits of resolution at which a box that stays open is searched for an exact zero


class Counterexample(Exception):
    """A point where the goal seems to fail. It counts only once the claim itself is evaluated there."""

    def __init__(self, point: Expr) -> None:
        super().__init__(point)
        self.point = point


@dataclass(frozen=True)
class Box:
    """An open interval. `prec` gave a sign at one of its ends, and `contact` is the order of a zero that is near."""

    left: Expr
    right: Expr
    depth: int = 0
    prec: int = COARSE
    contact: int = 0
    zero_searches: int = 0

    @property
    def ends(self) -> tuple[End, End]:
        return End(self.left, -1), End(self.right, 1)

    @property
    def is_bounded(self) -> bool:
        return not any(end.is_infinite for end in self.ends)

    @property
    def is_short(self) -> bool:
        return self.is_bounded and enclose(self.right - self.left).exponent <= 3

    @property
    def resolution(self) -> int:
        """The bits that it takes to tell the ends apart."""
        if not self.is_bounded:
            return 0
        size = max(enclose(self.left).exponent, enclose(self.right).exponent)
        return max(0, size - enclose(self.right - self.left).exponent)

    def holds(self, point: Expr) -> bool:
        return compare(self.left, point) < 0 < compare(self.right, point)


def in_order(regions: Sequence[Region]) -> covers.Cover:
    """Intervals that join up, and the points between them, from left to right."""
    intervals = {region.left: region for region in regions if region.left != region.right}
    points = {region.left: region for region in regions if region.left == region.right}
    ordered = [next(region for left, region in intervals.items() if left not in points)]
    while (end := ordered[-1].right) in points:
        ordered += [points[end], intervals[end]]
    return tuple(ordered)


def innermost_switch(function: Smooth) -> Expr:
    switches = [switch for switch in function.expr.atoms(Switch) if not switch.args[0].has(Switch)]
    return min(switches, key=sympy.default_sort_key)


def _open_ends(function: Subject, box: Box) -> list[End]:
    if not isinstance(function, Smooth):
        return []
    return [end for end in box.ends if end.is_infinite or not (function.is_rough or function.is_regular_at(end.point))]


def oscillates(goal: Goal) -> bool:
    """Whether no envelope shows a sign at some open end, so that bisection would not come to an end there."""
    function = goal.function
    try:
        ends = _open_ends(function, Box(goal.left, goal.right))
        return isinstance(function, Smooth) and any(not function.leading(end).sign for end in ends)
    except Undecided:
        return True


def typical_sign(function: Smooth, left: Expr, right: Expr) -> int:
    for point in roots.sample_points(left, right):
        with suppress(Undecided):
            if sign := function.at(point, 256 + point.denominator.bit_length()).sign:
                return sign
    raise Undecided("no sign was found")


def may_vanish(function: Smooth, left: Expr, right: Expr) -> bool:
    """False if it is seen to be nonzero somewhere, for some value of the other variables."""
    ranges = (atom for atom in function.expr.atoms(Between) if atom.least != atom.most)
    values = {atom: rational(list(roots.sample_points(atom.least, atom.most))[-1]) for atom in ranges}
    return not roots.is_somewhere_nonzero(smooth(inserted(function.expr, values)) if values else function, left, right)


def probe(goal: Goal) -> None:
    """Raises `Counterexample` if one of a few points is one."""
    points = map(rational, roots.sample_points(goal.left, goal.right))
    for point in islice(points, None if isinstance(goal.function, Smooth) else 2):
        with suppress(Undecided):
            point_region(goal, point, quick=goal.allowed != {0}, exactly=False)


def probe_ends(goal: Goal) -> None:
    """The same where an envelope shows a sign, for an identity that fails only far out."""
    box = Box(goal.left, goal.right)
    for end in _open_ends(goal.function, box):
        with suppress(Undecided):
            if isinstance(goal.function, Smooth):
                point = rational(end.cut(goal.function.leading(end).signed_from()))
                if box.holds(point):
                    point_region(goal, point, exactly=False)


def point_region(goal: Goal, point: Expr, quick: bool = False, exactly: bool = True) -> Region:
    """Raises `Counterexample` if the sign at the point is not allowed."""
    function = goal.function
    count = 1 if quick else len(_PRECISIONS) if isinstance(function, Smooth) else 2
    for index, prec in enumerate(_PRECISIONS[:count]):
        prec += (point.p.bit_length() // 32 * 32) if point.is_Rational else 0
        with suppress(Undecided):
            if isinstance(function, Smooth) and function.is_constant and quick:
                found = bounds.signs_of(first_look(function.form))
            else:
                found = bounds.signs_of(function.series(constants.closure(point, point, prec), 1)[0])
            if found <= goal.allowed:
                return Region(point, point, covers.Enclosure(0, prec))
            if not found & goal.allowed:
                raise Counterexample(point)
        if index == 1 and exactly and _is_zero(function, point):
            break
    if quick or not exactly:
        raise Undecided("the sign at a point was not found")
    if constants.sign(bounds.exact_value(function, point)) not in goal.allowed:
        raise Counterexample(point)
    return Region(point, point, covers.Exact())


def _is_zero(function: Subject, point: Expr) -> bool:
    with suppress(Undecided):
        return constants.reduces_to_zero(bounds.exact_value(function, point))
    return False


@remembered(256)
def _contact(function: Subject, point: Expr) -> int:
    """The number of derivatives, from the function itself on, that look like zero at a point."""
    with suppress(Undecided):
        if not isinstance(function, Smooth):
            return int(not function.series(enclose(point), 1)[0].sign)
        for length, prec in ((1, COARSE), (5, 320), (_HIGHEST_CONTACT, 320)):
            series = function.series(enclose(point, prec), length)
            if (order := next((k for k in range(length) if series[k].sign), None)) is not None:
                return order
    return 0


def plain_reasons(function: Subject, box: Box) -> Iterator[Reason]:
    """The reasons that need no further cover, the cheapest first."""
    prec = -(-(box.prec + box.resolution) // 32) * 32
    yield covers.Enclosure(0, prec)
    for end in _open_ends(function, box):
        for size in SIZES:
            yield covers.Tail(end.side, size)
            with suppress(Undecided):
                if isinstance(function, Smooth) and function.envelope(end, size).is_sharp:
                    break
    if box.is_bounded:
        for end in box.ends:
            if contact := _contact(function, end.point):
                yield covers.Touching(end.side, contact, prec + 64 * isinstance(function, Smooth))
        order = max(min(4 + box.depth // 8 * 2, 12), box.contact + 2)
        yield covers.Enclosure(order if isinstance(function, Smooth) else 1, prec)


def halves(goal: Goal, box: Box) -> tuple[Box, Region, Box] | None:
    """The box split at a point, whose region stands between the halves. None if splitting cannot help."""
    contact = max(box.contact, *(_contact(goal.function, end.point) for end in box.ends if not end.is_infinite), 0)
    due = sum(box.is_bounded and box.resolution >= bits for bits in _ZERO_SEARCHES)
    special = _special_points(goal, box, search=due > box.zero_searches)
    for point in islice(chain(special, _middles(goal.function, box)), 8):
        with suppress(Undecided):
            region = point_region(goal, point)
            prec = region.reason.prec if isinstance(region.reason, covers.Enclosure) else box.prec
            prec += 32 * (prec > COARSE and prec != box.prec)
            half = Box(box.left, point, box.depth + 1, prec, contact, max(due, box.zero_searches))
            return half, region, replace(half, left=point, right=box.right)
    return None


def _special_points(goal: Goal, box: Box, search: bool) -> Iterator[Expr]:
    """Kinks, and with `search` the exact points where the function vanishes or fails."""
    function = goal.function
    if not isinstance(function, Smooth):
        return
    if function.is_rough:
        with suppress(Undecided):
            kinks = roots.zeros(innermost_switch(function).args[0], box.left, box.right) if box.is_short else ()
            yield from kinks[len(kinks) // 2 :][:1]
    elif search:
        for point in _candidates(goal, function, box):
            with suppress(Undecided):
                value = function.over(enclose(point, 256)) if box.holds(point) else None
                if value and (value.sign not in goal.allowed if value.sign else _is_zero(function, point)):
                    yield point


def _candidates(goal: Goal, function: Smooth, box: Box) -> Iterator[Expr]:
    yield from (side * root for root in function.expr.atoms(roots.Root) for side in (1, -1))
    for source in (function.derivative, function):
        with suppress(Undecided):
            if roots.is_somewhere_nonzero(source, box.left, box.right):
                yield from map(recognised, roots.zeros(source.expr, box.left, box.right))
                if goal.allowed != {-1, 1}:
                    return


def _middles(function: Subject, box: Box) -> Iterator[Expr]:
    """Where an envelope starts to hold, or else a round number halfway, by size if the ends differ much in size."""
    if all(end.is_infinite for end in box.ends):
        yield sympy.S.Zero
        return
    for end in _open_ends(function, box):
        with suppress(Undecided):
            if isinstance(function, Smooth) and (envelope := function.leading(end)).sign:
                t = envelope.signed_from()
                while not box.holds(rational(end.cut(t))):
                    t = monomials.later(t)
                yield rational(end.cut(t))
    with suppress(Undecided):
        middle = _middle(box)
        size = abs(signs.size_exponent(middle)) if middle else 0
        too_far = not box.is_bounded and abs(middle) > _FURTHEST_OSCILLATION
        too_fine = box.resolution > (4096 if isinstance(function, Smooth) else 160) or size > 8192
        if not (too_far or too_fine or (size > _RANGE_OF_SIGMA and not isinstance(function, Smooth))):
            yield rational(middle)


def _middle(box: Box) -> Fraction:
    middle = roots.interior_point(box.left, box.right)
    if not middle:
        return middle
    side = 1 if middle > 0 else -1
    near, far = (box.left, box.right)[::side]
    if constants.is_infinite(far):
        return side * Fraction(2) ** (signs.size_exponent(middle) * 9 // 8 + (abs(middle) > 1))
    top = enclose(far).exponent
    bottom = top - 2 * (box.depth - 16) if near == 0 else enclose(near).exponent
    power = side * Fraction(2) ** ((top + max(bottom, 0 if top > 4 else bottom)) // 2)
    return power if top - bottom > 4 and box.holds(rational(power)) else middle
