"""The two series behind erf and erfc, summed in integers with a bound on all that is lost.

mpmath's erfc subtracts from 1 with too few extra bits, and loses one more for about every 500 of the precision.
In both series u = 2x², for a finite x that is not zero.
"""

from __future__ import annotations

from mpmath import libmp

from symsig.arithmetic.interval import Float, Interval
from symsig.runtime.budget import spend


def _twice_the_square(x: Float) -> tuple[int, int]:
    """(m, s) with u = m/2**s and s >= 0."""
    _, mantissa, exponent, _ = x
    shift = 2 * exponent + 1
    return mantissa**2 << max(shift, 0), max(-shift, 0)


def _around(total: int, error: int, places: int, prec: int) -> Interval:
    low, high = (libmp.from_man_exp(end, -places) for end in (total - error, total + error))
    return Interval.rounded(low, high, prec)


def convergent(x: Float, prec: int) -> Interval:
    """S = Σ uᵏ/(2k + 1)!!, for which erf x = 2x·exp(−x²)·S/√π.

    Each of n terms is rounded down by less than a unit, and the rest are zero. What one rounding takes from all later
    terms is at most S units, since the ratios of the terms fall. So less than n·S units are lost in all.
    """
    numerator, shift = _twice_the_square(x)
    rising = numerator >> shift  # the terms rise for about u/2 steps, and get about u more bits
    spend(20 + prec * prec // 2_500 + rising * (prec + rising) * numerator.bit_length() // 1_200_000)
    places = prec + prec.bit_length() + 8
    total = term = 1 << places
    count = 0
    while term:
        count += 1
        term = (term * numerator >> shift) // (2 * count + 1)
        total += term
    return _around(total, count * ((total >> places - 1) + 1), places, prec)


def asymptotic(x: Float, prec: int) -> Interval:
    """A = Σ (2k − 1)!!·(−1/u)ᵏ, for which erfc x = exp(−x²)·A/(x√π) if x > 0. It has its bits once x² >= 0.7·prec.

    A partial sum errs by less than the next term. While the terms fall, term k is rounded down by at most k units.
    """
    spend(20 + prec * prec // 2_500)
    numerator, shift = _twice_the_square(x)
    places = prec + 2 * prec.bit_length() + 8
    total, term, count = 0, 1 << places, 0
    while term and 2 * count + 1 <= numerator >> shift:
        total += -term if count % 2 else term
        term = (term * (2 * count + 1) << shift) // numerator
        count += 1
    return _around(total, term + count * count, places, prec)
