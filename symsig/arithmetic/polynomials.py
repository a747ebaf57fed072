"""Polynomials with rational coefficients about a point, in integers. Their large terms cancel before any rounding."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction

from mpmath.libmp import from_man_exp

from symsig.arithmetic.interval import DOWN, UP, Float, Indeterminate, Interval
from symsig.arithmetic.series import Series
from symsig.runtime.budget import spend

_BITS_PER_DEGREE = 4  # the monomials of a Chebyshev polynomial on [0, 1] cancel by 2.6 bits a degree
_LEAST_SCALE = -(1 << 14)


def floor_in(number: Float, unit: int) -> int:
    """⌊number/2**unit⌋, for a finite number."""
    negative, mantissa, exponent, _ = number
    whole = -int(mantissa) if negative else int(mantissa)
    return whole << exponent - unit if whole and exponent >= unit else whole >> max(0, min(unit - exponent, 1 << 30))


def middle_and_radius(value: Interval, unit: int) -> tuple[int, int]:
    """In multiples of 2**unit."""
    low, high = floor_in(value.lo, unit), -floor_in((-value).lo, unit)
    middle = (low + high) >> 1
    return middle, high - middle


def between(low: int, high: int, unit: int, prec: int) -> Interval:
    return Interval(from_man_exp(low, unit, prec, DOWN), from_man_exp(high, unit, prec, UP), prec)


def polynomial_series(coefficients: Sequence[Fraction], span: Interval, length: int, reach: int) -> Series:
    """Coefficient k encloses p⁽ᵏ⁾/k! on the span. It is accurate for steps up to 2**reach, or up to the span's size.

    With x = 2**scale·u and |u| ≤ 1, Horner's scheme moves the polynomial to the middle. Each product is cut to an
    integer, so coefficient k is off by less than 2·C(degree + 1, k + 1). The same scheme on the sizes, rounded up,
    bounds what the radius adds.
    """
    degree, scale = len(coefficients) - 1, max(span.exponent, reach, _LEAST_SCALE)
    if scale > -_LEAST_SCALE:
        raise Indeterminate("a number is too large to work with")
    bits, count = span.prec + _BITS_PER_DEGREE * degree, min(length, degree + 1)
    sizes = (c.numerator.bit_length() - c.denominator.bit_length() + scale * k for k, c in enumerate(coefficients) if c)
    unit = max(sizes, default=0) - bits
    middle, radius = middle_and_radius(span, scale - bits)
    spend(10 * count + degree * (degree + count if radius else 2 * count) * (0.15 + bits * bits / 4e6))

    moved = [_floor(c, scale * k - unit) for k, c in enumerate(coefficients)]
    for row in range(degree if radius else count):
        for k in range(degree - 1, row - 1, -1):
            moved[k] += moved[k + 1] * middle >> bits
    errors = [2 * math.comb(degree + 1, k + 1) for k in range(degree + 1)]
    if radius:
        grown = [abs(value) + error for value, error in zip(moved, errors, strict=True)]
        for row in range(count):
            for k in range(degree - 1, row - 1, -1):
                grown[k] += (grown[k + 1] * radius >> bits) + 1
        errors = [total - abs(value) for total, value in zip(grown, moved, strict=True)]
    terms = [between(moved[k] - errors[k], moved[k] + errors[k], unit - scale * k, span.prec) for k in range(count)]
    return Series(terms, length)


def _floor(number: Fraction, shift: int) -> int:
    """⌊number·2**shift⌋."""
    return (number.numerator << shift if shift >= 0 else number.numerator >> -shift) // number.denominator
