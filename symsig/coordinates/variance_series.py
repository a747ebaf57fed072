"""A Gaussian mean as a power series in the variance, with a bound on every coefficient that is left out.

For M(q) = E[h(mean + √q·G)], put q = q₀(1 + s). The density solves the heat equation, so M = Σ aⱼ·sʲ for |s| < 1, with
aⱼ = E[h·He₂ⱼ(G)]/(2ʲ·j!) at q₀, whether or not h is smooth. Since E[He₂ⱼ²] = (2j)! <= (2ʲ·j!)², Cauchy–Schwarz gives
|aⱼ| <= √E[h²] for every j.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from sympy import S

from symsig.arithmetic.interval import ENTIRE, ZERO, Interval
from symsig.certified.integrals.quadrature import Integrand
from symsig.runtime.caches import remembered_property

Means = Callable[[Sequence[Integrand], int], list[Interval]]
"""Finite enclosures of the means of some integrands at one variance, to a number of digits."""


@dataclass(frozen=True)
class VarianceSeries:
    """Σ aⱼ·sʲ about q = `centre`. The first aⱼ lie in `terms`, and every later one is at most bound·(j + 1)**growth."""

    centre: Fraction
    terms: tuple[Interval, ...]
    bound: Interval
    growth: int = 0

    def __add__(self, other: VarianceSeries) -> VarianceSeries:
        count = min(len(self.terms), len(other.terms))
        terms = tuple(a + b for a, b in zip(self.terms, other.terms, strict=False))
        dropped = sum((abs(term) for term in self.terms[count:] + other.terms[count:]), ZERO)
        return VarianceSeries(self.centre, terms, self.bound + other.bound + dropped, max(self.growth, other.growth))

    def __sub__(self, other: VarianceSeries) -> VarianceSeries:
        return self + other * Interval.of(-1)

    def __mul__(self, factor: Interval) -> VarianceSeries:
        return VarianceSeries(
            self.centre, tuple(term * factor for term in self.terms), self.bound * abs(factor), self.growth
        )

    def constant(self, value: Interval) -> VarianceSeries:
        return VarianceSeries(self.centre, (value, *[ZERO] * (len(self.terms) - 1)), ZERO)

    def times_variance(self) -> VarianceSeries:
        terms = tuple((a + b) * self.centre for a, b in zip(self.terms, (ZERO, *self.terms), strict=False))
        return VarianceSeries(self.centre, terms, (self.bound * 2 + abs(self.terms[-1])) * self.centre, self.growth)

    def taylor_coefficient(self, k: int) -> VarianceSeries:
        """The kth derivative in q, over k!.

        Its coefficients are C(j + k, k)·aⱼ₊ₖ/q₀ᵏ, where C(j + k, k) <= (j + 1)ᵏ and j + k + 1 <= (k + 1)(j + 1).
        """
        terms = tuple(term * (math.comb(j, k) / self.centre**k) for j, term in enumerate(self.terms) if j >= k)
        return VarianceSeries(self.centre, terms, self.bound * (k + 1) ** self.growth / self.centre**k, self.growth + k)

    @remembered_property
    def derivative(self) -> VarianceSeries:
        return self.taylor_coefficient(1)

    def over(self, variance: Interval) -> Interval:
        """The terms that are left out fall at least as fast as a geometric series."""
        s, count = (variance - self.centre) / self.centre, len(self.terms)
        reach = abs(s).upper
        room = 1 - reach * Fraction(count + 2, count + 1) ** self.growth
        if room.sign <= 0:
            return ENTIRE
        rest = self.bound * (count + 1) ** self.growth * reach**count / room
        total = ZERO
        for term in reversed(self.terms):
            total = total * s + term
        return total + rest.hull(-rest)


def expansion(means: Means, powers: tuple[int, ...], centre: Fraction, count: int, digits: int) -> VarianceSeries:
    """For the h that has these powers, where `means` is at the variance `centre`.

    He₂ⱼ(g)/(2ʲ·j!) = Σᵢ (−1)ʲ⁻ⁱ·C(j − 1/2, j − i)·g²ⁱ/(2ⁱ·i!), so the even moments of h give the coefficients.
    """
    moments = means([Integrand(powers, (*[S.Zero] * (2 * i), S.One)) for i in range(count)], digits)
    (square,) = means([Integrand(tuple(2 * power for power in powers))], 1)
    terms = []
    for j in range(count):
        total, binomial = ZERO, Fraction(1)
        for i in range(j, -1, -1):
            total += moments[i].at(working_bits(digits)) * (binomial / (2**i * math.factorial(i)))
            binomial *= -(i - Fraction(1, 2)) / (j - i + 1)
        terms.append(total)
    return VarianceSeries(centre, tuple(terms), abs(square).upper.sqrt().upper)


def working_bits(digits: int) -> int:
    """Enough that arithmetic on a series loses none of its digits."""
    return 4 * digits + 64
