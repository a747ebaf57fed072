"""E[h(μ + σG)·Hₙ(G)] as Taylor models in μ and σ, where Hₙ = Heₙ/√n!. The function h need not be smooth.

Take a nearby law, at which these means are aₙ, and in its units put m = (μ − μ₀)/σ₀, r = σ/σ₀ and v = r² − 1. With
exp(m·t + v·t²/2) = Σ ℓₖ·tᵏ, Parseval's identity gives for |v| < 1

    E[h(μ + σG)·Hₙ(G)] = rⁿ·Σ aₙ₊ₖ·√((n + k)!/n!)·ℓₖ,

and Σ aⱼ² = E[h²] bounds the aⱼ that are left out. So one quadrature serves every law near its own.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from sympy import S

from symsig.arithmetic.interval import COARSE, ONE, ZERO, Indeterminate, Interval
from symsig.arithmetic.models import BITS, Model
from symsig.certified.expressions.constants import rational
from symsig.certified.integrals.quadrature import Integrand
from symsig.coordinates.varying_variance import ScaledMean
from symsig.runtime.caches import remembered

_TERMS = 14  # of the sum over k
_CONSTANT = -44  # a law that moves by less than this power of two of its σ is expanded about itself
_DIGITS = 11


def coefficients(scaled: ScaledMean, mean: Model, sigma: Model, count: int) -> list[Model]:
    """The first `count`, for the h of `scaled`. Raises `Indeterminate` if the law varies too widely."""
    means, sigmas = mean.range(), sigma.range()
    if sigmas.sign <= 0:
        raise Indeterminate("σ is not shown to be positive")
    width = max(means.width_exponent, sigmas.width_exponent) - sigmas.exponent
    terms, unit = (2, _CONSTANT) if width < _CONSTANT else (_TERMS, -8 if width < -12 else -3)
    sigma0 = _rounded(sigmas, sigmas.middle.exponent + unit)
    mean0 = _rounded(means, sigmas.middle.exponent + unit + 1)
    scale = sigma.constant(Interval.of(1 / sigma0, BITS))
    m, r = (mean - mean.constant(Interval.of(mean0, BITS))) * scale, sigma * scale
    v = r * r - r.constant(ONE)
    sizes = abs(m.range()).upper, abs(v.range()).upper
    rests = [_left_out(*sizes, n, terms) for n in reversed(range(count))][::-1]  # the last is the first to fail
    known, norms = _expansion(replace(scaled, mean=rational(mean0)), sigma0, count + terms - 1)
    weights, found, power = _weights(m, v, terms), [], r.constant(ONE)
    for n in range(count):
        total = r.constant(norms[n + terms] * rests[n].hull(-rests[n]))
        for k, weight in enumerate(weights):
            total += weight * r.constant(known[n + k] * _root_of_rising(n, k))
        found.append(total * power)
        power *= r
    return found


def hermite(n: int) -> list[tuple[int, int]]:
    """The powers in Heₙ, with their coefficients."""
    return [(n - 2 * i, (-1) ** i * math.comb(n, 2 * i) * math.prod(range(1, 2 * i, 2))) for i in range(n // 2 + 1)]


def _rounded(span: Interval, unit: int) -> Fraction:
    return round(span.middle.fractions()[0] / Fraction(2) ** unit) * Fraction(2) ** unit


def _weights(m: Model, v: Model, count: int) -> list[Model]:
    """k·ℓₖ = m·ℓₖ₋₁ + v·ℓₖ₋₂."""
    found = [m.constant(ONE), m]
    for k in range(2, count):
        found.append((m * found[-1] + v * found[-2]) * m.constant(Interval.of(Fraction(1, k), BITS)))
    return found


@remembered(1 << 11)
def _root_of_rising(n: int, k: int) -> Interval:
    return Interval.of(math.perm(n + k, k), BITS).sqrt()


def _left_out(m: Interval, v: Interval, n: int, count: int) -> Interval:
    """Bounds the sum of wₖ = √((n + k)!/n!)·|ℓₖ| from k = K on, given bounds on |m| and |v|.

    There wₖ <= α·wₖ₋₁ + β·wₖ₋₂, with α = |m|·√(n + K)/K and β = |v|·(n + K)/K. The bound is the sum of these.
    """
    alpha, beta = m * Interval.of(n + count).sqrt() / count, v * Fraction(n + count, count)
    if (room := 1 - alpha - beta).sign <= 0:
        raise Indeterminate("the law varies too widely")
    before, last = ONE, m
    for k in range(2, count):
        before, last = last, (m * last + v * before) / k
    before, last = before * _root_of_rising(n, count - 2), last * _root_of_rising(n, count - 1)
    return (((alpha + beta) * last + beta * before) / room).at(COARSE)


@remembered(1 << 10)
def _expansion(scaled: ScaledMean, sigma: Fraction, count: int) -> tuple[Sequence[Interval], Sequence[Interval]]:
    """The first aⱼ, and for each j a bound on the norm of all from j on. E[h·Gᵏ] cancels by about 3^(j/2) in them."""
    digits = _DIGITS + count // 4
    prec = 4 * digits + COARSE
    powers = [Integrand((1,), (*[S.Zero] * k, S.One)) for k in range(count)]
    square, *moments = (mean.at(prec) for mean in scaled.enclosures([Integrand((2,)), *powers], sigma, digits))
    known, norms = [], [square]
    for j in range(count):
        parts = (moments[k] * coefficient for k, coefficient in hermite(j))
        known.append(sum(parts, ZERO) / Interval.of(math.factorial(j), prec).sqrt())
        norms.append(norms[-1] - known[-1] ** 2)
    return known, [abs(norm).upper.sqrt().upper for norm in norms]
