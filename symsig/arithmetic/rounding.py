"""Directed sums, products and comparisons of mpmath's raw numbers, at half the cost of mpmath's own.

Each forms the exact result in integers and cuts it once. Zeros, infinities and operands of very different size go to
mpmath. A raw number is (sign, mantissa, exponent, bit count), and its mantissa is odd or zero.
"""

from __future__ import annotations

from typing import Any

from mpmath.libmp import fzero, mpf_add, mpf_lt, mpf_mul, round_ceiling, round_floor

Float = Any

_FAR_APART = 2048  # bits


def product(first: Float, second: Float, prec: int, up: int) -> Float:
    """Rounded to `prec` bits: upward if `up` is 1, and downward if it is 0."""
    mantissa = first[1] * second[1]
    if not mantissa:
        return mpf_mul(first, second)
    sign, exponent, excess = first[0] ^ second[0], first[2] + second[2], mantissa.bit_length() - prec
    if excess <= 0:
        return sign, mantissa, exponent, prec + excess
    mantissa = (mantissa >> excess) + (sign ^ up)  # an odd mantissa always loses something
    if mantissa & 1:
        return sign, mantissa, exponent + excess, prec
    zeros = (mantissa & -mantissa).bit_length() - 1
    mantissa >>= zeros
    return sign, mantissa, exponent + excess + zeros, mantissa.bit_length()


def total(first: Float, second: Float, prec: int, up: int, subtract: int = 0) -> Float:
    """The sum, or with `subtract` 1 the difference, rounded as in `product`."""
    sign, a, exponent, _ = first
    other_sign, b, other_exponent, _ = second
    offset = exponent - other_exponent
    if not (a and b and -_FAR_APART < offset < _FAR_APART):
        return mpf_add(first, second, prec, round_ceiling if up else round_floor, subtract)
    if offset > 0:
        a, exponent = a << offset, other_exponent
    else:
        b <<= -offset
    mantissa = a + b if sign == other_sign ^ subtract else a - b
    if mantissa < 0:
        sign, mantissa = sign ^ 1, -mantissa
    elif not mantissa:
        return fzero
    if (excess := mantissa.bit_length() - prec) > 0:
        mantissa = -(-mantissa >> excess) if sign ^ up else mantissa >> excess
        exponent += excess
    if not mantissa & 1:
        zeros = (mantissa & -mantissa).bit_length() - 1
        mantissa >>= zeros
        exponent += zeros
    return sign, mantissa, exponent, mantissa.bit_length()


def less(first: Float, second: Float) -> bool:
    sign, a, exponent, bits = first
    other_sign, b, other_exponent, other_bits = second
    if not (a and b):
        return mpf_lt(first, second)
    if sign != other_sign:
        return sign > other_sign
    offset = exponent - other_exponent
    gap = offset + bits - other_bits or ((a << offset) - b if offset > 0 else a - (b << -offset))
    return gap > 0 if sign else gap < 0
