"""An open interval divided for a function: segments with signs in the middle, and a zone at each open end."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

import sympy
from sympy import Expr

from symsig.arithmetic import rates
from symsig.arithmetic.interval import COARSE, Interval
from symsig.certified.expressions import constants
from symsig.certified.expressions.stable_forms import varies, x
from symsig.certified.smooth import Smooth, smooth
from symsig.certified.tails import oscillation
from symsig.certified.tails.ends import End
from symsig.certified.tails.envelopes import Envelope
from symsig.certified.zeros import roots, signs
from symsig.certified.zeros.signs import Segment
from symsig.errors import Undecided
from symsig.runtime.caches import remembered

_MODEST_WALK, _LONGEST_WALK = 128, 4096  # radians for which an oscillating function is followed, zero by zero
_FURTHEST = 1 << 2048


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


def turns_at_most(coefficients: Iterable[Expr], near: int, far: int, radians: int) -> bool:
    """Whether each wave in these coefficients of an envelope is shown to turn by less between two parameters."""
    phases = {smooth(wave.args[0]) for coefficient in coefficients for wave in oscillation.outer_waves(coefficient)}
    turns = (phase.at(Fraction(far), COARSE) - phase.at(Fraction(near), COARSE) for phase in phases)
    return all(abs(turn).below(Interval.of(radians)) for turn in turns)


def walk(envelope: Envelope, start: int, radians: int = _LONGEST_WALK) -> Iterator[int]:
    """`start`, and later parameters for as long as the envelope's waves have turned by less than `radians`."""
    waves = [coefficient for _, coefficient in envelope.terms if varies(coefficient)] or [sympy.sin(x)]
    t = start
    yield t
    while t < _FURTHEST and turns_at_most(waves, start, t := rates.later(t), radians):
        yield t


def horizon(envelope: Envelope, bound: Callable[[int], Interval | None], start: int, bits: int) -> int:
    """Where an oscillating tail's bound is negligible, if that is within a walk; else a modest distance."""
    for t in walk(envelope, start):
        if (found := bound(t)) is not None and found.finite and found.exponent < -bits:
            return t
    return max(start, min(64, max(walk(envelope, start, _MODEST_WALK))))


@remembered(256)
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
            t = rates.later(t)
        zones.append(Zone(end, t, envelope.sign))
        cuts.append(end.cut(t))
    if cuts[0] >= cuts[1]:
        raise Undecided("two breakpoints are too close together")
    # A slow wave turns at every scale, and one search over them all would take it for a hard one.
    slow = [zone for zone in zones if zone.end.is_infinite and not zone.sign and zone.t > _LONGEST_WALK]
    stops = {Fraction(zone.end.side << k) for zone in slow for k in range(3, zone.t.bit_length(), 3)}
    points = sorted({*cuts, *(stop for stop in stops if cuts[0] < stop < cuts[1])})
    middles = (segment for a, b in pairwise(points) for segment in signs.segments(function, a, b, bits))
    return Outline((*slivers[-1], *middles, *slivers[1]), tuple(zones))


@remembered(256)
def value_at(function: Smooth, position: Fraction, bits: int) -> Interval:
    return function.at(position, bits + 32 + max(0, signs.size_exponent(position)))
