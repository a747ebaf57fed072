"""The correlation that two inputs of one variance tend to, if every layer keeps that variance.

By Mehler's formula the correlation map C is a power series with no negative coefficient, and C(1) = 1. So on [0, 1] it
rises and is convex, and h(c) = (1 − C(c))/(1 − c) − 1 rises from −C(0) to C′(1) − 1. If C′(1) <= 1, iterates from
[0, 1) tend to 1, unless C is the identity. Otherwise they tend to the one zero of h, which certified signs bracket.
Dropout makes C(1) < 1, and then h rises without bound.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction

import sympy
from sympy import Expr, S

from symsig.arithmetic import elementary
from symsig.arithmetic.interval import ENTIRE, ONE, Interval
from symsig.certified.expressions import constants
from symsig.certified.expressions.accuracy import Accuracy, enclosure_of
from symsig.certified.quantities.bivariate import Pair
from symsig.dynamics.covariance.correlation_map import CorrelationMap
from symsig.values import Value

_MOST_STEPS = 60
_GUARD_DIGITS = 4


@dataclass(frozen=True)
class FixedCorrelation:
    """The limit c, the slope of the map there, and the depth scale −1/log(slope) on which it is approached."""

    c: Value
    slope: Value
    depth_scale: Value


def fixed_correlation(layer: CorrelationMap, sigma: Expr) -> FixedCorrelation:
    accuracy = layer.accuracy

    def at(quantity: Callable[[CorrelationMap, Pair], Value], c: Fraction) -> Value:
        """With more digits the nearer c is to 1, where the map and its slope are near 1 too."""
        digits = accuracy.digits + _GUARD_DIGITS + 2 + (len(str(math.floor(1 / (1 - c)))) // 4 * 8 if c < 1 else 0)
        return quantity(replace(layer, accuracy=Accuracy(digits)), Pair(sigma, sigma, constants.rational(c)))

    def secant_slope(c: Fraction) -> Interval:
        return (1 - enclosure_of(at(CorrelationMap.correlation, c))) / (1 - c) - 1

    def everything(value: Value) -> FixedCorrelation:
        return FixedCorrelation(value, value, value)

    zero, one = Fraction(0), Fraction(1)
    start, chi = at(CorrelationMap.correlation, zero), at(CorrelationMap.slope, one)
    for value in (start, chi):
        if value.kind in ("undefined", "unknown"):
            return everything(Value(value.kind, reason=value.reason, digits=accuracy.digits))
    is_steep = chi.kind == "infinite" or layer.keep != 1
    excess, is_critical = ONE if is_steep else enclosure_of(chi) - 1, not is_steep and chi.exact == 1
    if is_critical and start.exact == 0 and at(CorrelationMap.slope, zero).exact == 1:
        return everything(accuracy.exact(sympy.nan, "the map is the identity, so every correlation is fixed"))
    if excess.sign < 0 or (is_critical and secant_slope(zero).sign < 0):
        low = high = one
    elif not excess.sign:
        return everything(accuracy.unknown("the slope at c = 1 could not be told from 1"))
    elif start.exact == 0:
        low = high = zero
    else:
        low, high = _bracket(secant_slope, -enclosure_of(start), excess, accuracy.digits + _GUARD_DIGITS)

    ends = [at(CorrelationMap.slope, c) for c in dict.fromkeys((low, high))]
    slope = (
        ENTIRE if any(end.kind == "infinite" for end in ends) else enclosure_of(ends[0]).hull(enclosure_of(ends[-1]))
    )
    shortfall = "the search for the fixed point stopped early"
    c = accuracy.certified(Interval.between(low, high, accuracy.bits + 32), shortfall)
    if low == high and ends[0].exact in (0, 1):
        depth = accuracy.exact(sympy.oo, "the slope is 1") if ends[0].exact else accuracy.exact(S.Zero)
        return FixedCorrelation(c, accuracy.exact(ends[0].exact), depth)
    is_inside = slope.sign > 0 and slope.below(ONE)
    depth = accuracy.certified(
        -elementary.log(slope).inverse() if is_inside else ENTIRE, "the slope is too near 0 or 1"
    )
    is_exact = low == high and ends[0].exact is not None
    return FixedCorrelation(
        c, replace(ends[0], digits=accuracy.digits) if is_exact else accuracy.certified(slope, shortfall), depth
    )


def _bracket(
    h: Callable[[Fraction], Interval], at_zero: Interval, at_one: Interval, digits: int
) -> tuple[Fraction, Fraction]:
    """Ends around the zero of a rising h on [0, 1]. Secants choose the points; an end moves on a certified sign."""
    low, high = Fraction(0), Fraction(1)
    last = [(low, at_zero.fractions()[0]), (high, at_one.fractions()[0])]
    for _ in range(_MOST_STEPS):
        (a, h_a), (b, h_b) = last
        guess = b - h_b * (b - a) / (h_b - h_a) if h_a != h_b else high
        if not low <= guess <= high or guess == 1:
            guess = low + (high - low) * (Fraction(15, 16) if high == 1 else Fraction(1, 2))
        tolerance = max(min(guess, 1 - guess), Fraction(1, 10**digits)) / 10**digits
        if high - low <= 4 * tolerance:
            break
        # Stepping past the guess, towards the farther end, closes the bracket once the guess is good.
        unit = Fraction(1, 1 << math.ceil(8 / tolerance).bit_length())
        point = round((guess + (tolerance if high - guess > guess - low else -tolerance)) / unit) * unit
        if not (value := h(point)).sign:
            break
        low, high = (point, high) if value.sign < 0 else (low, point)
        last = [last[1], (point, value.fractions()[0])]
    return low, high
