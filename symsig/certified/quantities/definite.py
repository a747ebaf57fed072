"""The integral of a piecewise analytic function against length, to a given number of digits.

Each infinite or singular end is approached on its own, so no principal value is taken.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction

import sympy
from sympy import Expr

from symsig.arithmetic import rates
from symsig.arithmetic.engines import Engine
from symsig.arithmetic.interval import COARSE, ENTIRE, NOTHING, Interval
from symsig.certified.expressions import constants
from symsig.certified.expressions.accuracy import Accuracy
from symsig.certified.expressions.constants import enclose
from symsig.certified.integrals import switches
from symsig.certified.integrals.curves import curve
from symsig.certified.integrals.measures import Length
from symsig.certified.integrals.quadrature import Integrand, Quadrature, Tally
from symsig.certified.piecewise import Piece
from symsig.certified.quantities import improper
from symsig.certified.smooth import Smooth
from symsig.certified.tails.ends import End
from symsig.certified.zeros import roots, signs
from symsig.errors import Undecided
from symsig.values import Value

_FINE_BITS = 100  # from here on, a tail is expanded further


def integral(pieces: Sequence[Piece], accuracy: Accuracy, engine: Engine) -> Value:
    """Raises `Undecided`. The value is infinite or undefined only if the envelopes show that."""
    pieces = [piece for piece in pieces if piece.phi != 0]
    if verdict := divergence(pieces):
        return accuracy.exact(*verdict)
    known, largest = ENTIRE, NOTHING

    def enclosed(bits: int) -> Interval:
        nonlocal known, largest
        size = known.exponent if known.finite else max(map(_typical_size, pieces), default=0)
        tally = Tally(Integrand((1,)), size - bits, bits + 8 + max(0, largest - size))  # for what cancels
        for piece in pieces:
            add_integral(piece.function, piece.left, piece.right, tally, engine)
        known, largest = known.meet(tally.total), tally.largest
        return known

    return accuracy.refined(enclosed, "the enclosure of the integral could not be narrowed further")


def divergence(pieces: Sequence[Piece]) -> tuple[Expr, str] | None:
    """±∞ or nan, with the reason, unless the integral converges at every end."""
    limits: dict[Expr, str] = {}
    for piece in pieces:
        for end in _open_ends(piece.function, piece.left, piece.right):
            if (limit := improper.limit(piece.function, end)) != 0:
                limits[limit] = f"towards x = {constants.shortened(end.point)}"
    if sympy.nan in limits:
        return sympy.nan, f"the integral keeps oscillating {limits[sympy.nan]}"
    if len(limits) == 2:
        return sympy.nan, "the integral's positive and negative parts both diverge"
    return next(((limit, f"the integral diverges {place}") for limit, place in limits.items()), None)


def _open_ends(function: Smooth, left: Expr, right: Expr) -> Iterator[End]:
    """Those that quadrature cannot reach."""
    return (end for end in (End(left, -1), End(right, 1)) if not function.is_regular_at(end.point))


def _typical_size(piece: Piece) -> int:
    """A guess at the exponent of its integral. It only sets what counts as negligible at first."""
    middle = roots.interior_point(piece.left, piece.right)
    bits = COARSE + roots.narrowness(piece.left, piece.right)
    ends = (End(piece.left, -1), End(piece.right, 1))
    low, high = (middle + end.side if end.is_infinite else end.inside(bits) for end in ends)
    return signs.typical_exponent(piece.function, low, high) + min(0, signs.size_exponent(high - low))


def add_integral(function: Smooth, left: Expr, right: Expr, tally: Tally, engine: Engine) -> None:
    quadrature, line = Quadrature(Length(), engine), curve((function,))
    open_ends, cuts = list(_open_ends(function, left, right)), []
    for end in (End(left, -1), End(right, 1)):
        if end in open_ends:
            cuts.append(_cut_off(function, end, constants.rational(roots.interior_point(left, right)), tally))
            continue
        bits = tally.depth + COARSE + roots.narrowness(left, right) + max(0, enclose(end.point).exponent)
        cuts.append(end.inside(bits))
        if not end.point.is_Rational:
            low, high = sorted((cuts[-1], end.outside(bits)))
            quadrature.add_bound(line, low, high, [tally])
    if cuts[0] >= cuts[1]:
        raise Undecided("two breakpoints are too close together")
    if function.is_rough:
        for part, start, stop in switches.resolved(line, *map(constants.rational, cuts)):
            add_integral(part.functions[0], start, stop, tally, engine)
    else:
        quadrature.add_integrals(line, cuts[0], cuts[1], [tally])


def _cut_off(function: Smooth, end: End, middle: Expr, tally: Tally) -> Fraction:
    """A point past `middle` beyond which the envelope gives the integral closely enough. Adds that part."""
    tail, t = improper.tail(function, end, tally.depth >= _FINE_BITS), rates.EARLIEST
    while True:
        if constants.compare(constants.rational(end.cut(t)), middle) == end.side:
            part = tail.integral(t, end.parameter(end.cut(t), tally.depth + COARSE + t.bit_length()))
            if part is not None and (part.width_exponent <= tally.allowance or part.has_bits(tally.depth + 16)):
                tally.add(part)
                return end.cut(t)
        t = rates.later(t)
