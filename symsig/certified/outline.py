"""An open interval divided for a function: segments with signs in the middle, and a zone at each open end."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from sympy import Expr

from symsig.certified import constants, monomials, roots, signs
from symsig.certified.ends import End
from symsig.certified.interval import Interval
from symsig.certified.signs import Segment
from symsig.certified.smooth import Smooth
from symsig.errors import Undecided

_FURTHEST_WALK = 2048  # how far an oscillating function is followed, zero by zero


class Diverges(Exception):
    """The quantity is shown to be infinite. The message says why."""


@dataclass(frozen=True)
class Zone:
    """From `cut` to an infinite or singular end, where the parameter is `t` or more.

    The function has the strict sign `sign` there, if that is not 0.
    """

    end: End
    t: int
    sign: int

    @property
    def cut(self) -> Fraction:
        return self.end.cut(self.t)


@dataclass(frozen=True)
class Outline:
    """At an irrational end, the last segment is undecided and holds the end point."""

    segments: tuple[Segment, ...]
    zones: tuple[Zone, ...]


def horizon(bound: Callable[[int], Interval | None], start: int, bits: int) -> int:
    """Where an oscillating tail's bound is negligible, if that is within a walk; else a modest distance."""
    t = start
    while t <= _FURTHEST_WALK:
        if (found := bound(t)) is not None and found.finite and found.exponent < -bits:
            return t
        t = monomials.later(t)
    return max(start, 64)


@lru_cache(maxsize=256)
def outline(function: Smooth, left: Expr, right: Expr, bits: int, reach: tuple[int, int] = (0, 0)) -> Outline:
    """`reach` says, for the left and right end, how far the segments are to go if the sign does not settle there."""
    if function.is_rough:
        raise Undecided("the function has infinitely many kinks")
    middle = constants.rational(roots.interior_point(left, right))
    zones, cuts = [], []
    slivers: dict[int, list[Segment]] = {-1: [], 1: []}
    for end, least in zip((End(left, -1), End(right, 1)), reach, strict=True):
        if function.is_regular_at(end.point):
            prec = bits + 32 + roots.narrowness(left, right) + max(0, constants.enclose(end.point).exponent)
            cuts.append(end.inside(prec))
            if not end.point.is_Rational:
                a, b = sorted((cuts[-1], end.outside(prec)))
                slivers[end.side] = [Segment(a, b, 0, function.over(Interval.between(a, b, prec)))]
            continue
        envelope = function.leading(end)
        t = function.signed_from(end) if envelope.sign else max(least, envelope.settled)
        while constants.compare(constants.rational(end.cut(t)), middle) != end.side:
            t = monomials.later(t)
        zones.append(Zone(end, t, envelope.sign))
        cuts.append(end.cut(t))
    if cuts[0] >= cuts[1]:
        raise Undecided("two breakpoints are too close together")
    return Outline((*slivers[-1], *signs.segments(function, cuts[0], cuts[1], bits), *slivers[1]), tuple(zones))


def value_at(function: Smooth, position: Fraction, bits: int) -> Interval:
    return function.at(position, bits + 32 + max(0, signs.size_exponent(position)))
