"""Special functions as sums of series, each with a bound on the terms that are left out."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction

import mpmath

from symsig.arithmetic import elementary
from symsig.arithmetic.interval import ONE, ZERO, Interval
from symsig.certified.expressions import boxes
from symsig.certified.expressions.boxes import Box
from symsig.errors import Undecided
from symsig.runtime.caches import remembered

_LARGEST_NORM = 1600  # of an argument of erf; the series has a few times this many terms
_FAR = 4  # times the precision; from here on an asymptotic series is used


def _blurred(z: Box, bound: Interval) -> Box:
    error = Interval.within(bound.exponent)
    return Box(z.re + error, z.im + error)


def _scaled(z: Box, factor: Interval | Fraction) -> Box:
    return Box(z.re * factor, z.im * factor)


def _norm_bound(z: Box) -> int:
    if not z.norm.below(Interval.of(_LARGEST_NORM)):
        raise Undecided("erf is not enclosed this far out in the complex plane")
    return math.ceil(z.norm.fractions()[1])


def erf_loss(z: Box) -> int:
    """About how many bits the series for erf loses."""
    return 4 * _norm_bound(z) + 32


def erf(z: Box) -> Box:
    """2/√π·Σ z·(−z²)ⁿ/(n!·(2n + 1)). From n >= 2|z|² on, each term is at most half the one before."""
    prec, settled = max(z.re.prec, z.im.prec), 2 * _norm_bound(z)
    ratio, term, total, n = -(z * z), z, Box(ZERO), 0
    while n < settled or term.norm.exponent > -2 * prec:
        total += _scaled(term, Fraction(1, 2 * n + 1))
        n += 1
        term = _scaled(term * ratio, Fraction(1, n))
    return _scaled(_blurred(total, term.norm.sqrt() * 2), elementary.pi(prec).sqrt().inverse() * 2)


def zeta(order: int, prec: int) -> Interval:
    """Euler's transformation of η = Σ (−1)ᵏ/(k + 1)ˢ = (1 − 2¹⁻ˢ)·ζ.

    η = ∫ dm(t)/(1 + t) for a probability measure m on [0, 1] with those terms as moments. Replacing 1/(1 + t) by
    (1 − ((1 − t)/2)ⁿ)/(1 + t) errs by at most 2⁻ⁿ, and gives term k the weight P(Binomial(n, 1/2) > k).
    """
    total, remaining = ZERO, 1 << prec
    for k in range(prec):
        remaining -= math.comb(prec, k)
        total += Interval.of(Fraction((-1) ** k * remaining, (k + 1) ** order), prec + 16)
    return (total + Interval.within(0)).shifted(-prec) / (1 - Fraction(2, 2**order))


@remembered(16)
def euler_gamma(prec: int) -> Interval:
    """γ = Σ (−1)ᵏ⁺¹·nᵏ/(k·k!) − log n − E₁(n), where 0 < E₁(n) < e⁻ⁿ. Past k = 6n the terms add up to below 2⁻ⁿ."""
    n, total, term = prec, ZERO, -ONE.at(3 * prec)
    for k in range(1, 6 * n):
        term *= Fraction(-n, k)
        total += term / k
    return total - elementary.log(Interval.of(n, prec)) + Interval.within(1 - n)


def dawson(argument: Callable[[int], Interval], prec: int) -> Interval:
    """F(z) = exp(−z²)·Σ z²ⁿ⁺¹/(n!·(2n + 1)), or far out ∫₀ᵘ e⁻ˢ·(1 − s/u)^(−1/2) ds/(2z) for u = z².

    `argument` encloses z to a number of bits.
    """
    z = argument(prec + 2 * prec.bit_length() + 16)
    if Interval.of(_FAR * prec).below(square := z**2):
        return _asymptotic(square, Fraction(1, 2), prec) / (2 * z)
    return z * elementary.exp(-square) * (1 + _exponential_series(square, lambda n: 2 * n + 1, prec))


def exponential_integral(argument: Callable[[int], Interval], prec: int) -> Interval:
    """Ei(u) = γ + log|u| + Σ uⁿ/(n·n!), or far out eᵘ/u times the principal value of ∫₀^∞ e⁻ˢ/(1 − s/u) ds."""
    size = max(0, argument(prec).exponent)
    if Interval.of(_FAR * prec).below(abs(u := argument(prec + size + 16))):
        return _asymptotic(u, Fraction(0), prec) * elementary.exp(u) / u
    if u.sign <= 0:  # terms near e^|u| cancel to about e^−|u|
        prec += 3 * _bound(u)
    u = argument(prec + 2 * size + 16)
    return euler_gamma(prec) + elementary.log(abs(u)) + _exponential_series(u, lambda n: n, prec)


def _bound(u: Interval) -> int:
    if u.exponent > 24:
        raise Undecided("the argument of a special function could not be enclosed closely")
    return math.ceil(abs(u).fractions()[1])


def _exponential_series(u: Interval, divisor: Callable[[int], int], prec: int) -> Interval:
    """Σ uⁿ/(n!·divisor(n)) from n = 1, for divisors of 1 or more. From n >= 2|u| on, uⁿ/n! halves at each step."""
    total, term, n, settled = ZERO, u, 1, 2 * _bound(u)
    while n < settled or term.exponent > -prec:
        total += term / divisor(n)
        n += 1
        term = term * u / n
    return total + Interval.within(term.exponent + 1)


def _asymptotic(u: Interval, lag: Fraction, prec: int) -> Interval:
    """Either integral of e⁻ˢ·(1 − s/u)^(lag − 1), for |u| > 4·prec, as the sum over k < n = prec of cₖ·k!/uᵏ.

    The binomial coefficients cₖ are at most 1. So for s < |u|/2, and for all s if u < 0, the series errs by at most
    2·|s/u|ⁿ, whose integral is 2·n!/|u|ⁿ <= 2·4⁻ⁿ. Beyond |u|/2 the terms add up to at most 4·exp(−|u|/2), and the
    integral itself, its pole paired off about s = u, to at most (2|u| + 2)·exp(−|u|/2).
    """
    total, term = ZERO, ONE.at(prec + 16)
    for k in range(1, prec + 1):
        total += term
        term = term * (k - lag) / u
    beyond = (abs(u) * 2 + 6) * elementary.exp(-abs(u) / 2)
    return total + Interval.within(max(1 - 2 * prec, beyond.exponent) + 1)


def polylog(order: int, z: Box, prec: int) -> Box:
    if z.norm.below(Interval.of(Fraction(1, 4) if order == 2 else Fraction(2, 3))):
        return _power_series(order, z, prec)
    if order != 2:
        raise Undecided(f"the polylogarithm of order {order} is enclosed near 0 only")
    if Interval.of(4).below(z.norm):  # Li₂(z) + Li₂(1/z) = −π²/6 − log²(−z)/2
        return -(
            polylog(2, boxes.inverse(z), prec) + Box(elementary.pi(prec) ** 2 / 6) + (boxes.log(-z) ** 2).shifted(-1)
        )
    return _bernoulli_series(-boxes.log(Box(ONE) - z), prec)


def _power_series(order: int, z: Box, prec: int) -> Box:
    """Σ zⁿ/nˢ. For |z|² < 2/3, the terms from the n-th on add up to at most 6·|z|ⁿ."""
    total, n, size = Box(ZERO), 1, z.norm.sqrt()
    powers, left_out = {1: z}, size * 6
    while left_out.exponent > size.exponent - prec:
        total += _scaled(powers[n], Fraction(1, n**order))
        n += 1
        powers[n] = powers[n // 2] * powers[n - n // 2]  # a box widens with each product, so they are few
        left_out *= size
    return _blurred(total, left_out)


def _bernoulli_series(u: Box, prec: int) -> Box:
    """Li₂(1 − e⁻ᵘ) = Σ Bₙ·uⁿ⁺¹/(n + 1)!, with |Bₙ|/n! <= 4/(2π)ⁿ.

    For r = |u|/(2π) < 3/4, the terms from the n-th on add up to at most 16·|u|·rⁿ < 80·rⁿ.
    """
    ratio = u.norm.sqrt() / (elementary.pi(prec) * 2)
    if not ratio.below(Interval.of(Fraction(3, 4))):
        raise Undecided("the dilogarithm is not enclosed this close to 1")
    total, n = u - (u**2).shifted(-2), 2
    while (ratio**n).exponent > -prec:
        numerator, denominator = mpmath.bernfrac(n)
        total += _scaled(u ** (n + 1), Fraction(int(numerator), int(denominator) * math.factorial(n + 1)))
        n += 2
    return _blurred(total, ratio**n * 80)
