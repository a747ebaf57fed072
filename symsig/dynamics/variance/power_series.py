"""Gaussian means as power series in the variance, with a bound on every coefficient that is left out.

For M(q) = E[h(√q·G)], put q = q₀(1 + s). The density solves the heat equation, so M = Σ aⱼ·sʲ with
aⱼ = E[h·He₂ⱼ(G)]/(2ʲ·j!) at q₀, whether or not h is smooth. By Cauchy–Schwarz, |aⱼ| <= √E[h²] for every j.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache

import sympy

from symsig.activation import Activation
from symsig.arithmetic.engines import Engine
from symsig.arithmetic.interval import ENTIRE, ZERO, Interval
from symsig.certified.expressions import constants
from symsig.certified.expressions.accuracy import Accuracy, enclosure_of
from symsig.certified.integrals.measures import Gaussian
from symsig.certified.integrals.quadrature import Integrand
from symsig.certified.quantities import gaussian
from symsig.coordinates.signature import gaussian_values
from symsig.errors import Undecided
from symsig.language.names.moments import MOMENTS

# What is averaged, as powers of φ and φ′.
MEAN, SQUARE, SLOPE_SQUARE = (MOMENTS[name].powers for name in ("m1", "m2", "g2"))

_MOST_TERMS = 16


@dataclass(frozen=True)
class Expansion:
    """Σ aⱼ·sʲ about q = `centre`. The first aⱼ lie in `terms`, and every later one is at most bound·(j + 1)**growth."""

    centre: Fraction
    terms: tuple[Interval, ...]
    bound: Interval
    growth: int = 0

    def __add__(self, other: Expansion) -> Expansion:
        count = min(len(self.terms), len(other.terms))
        terms = tuple(a + b for a, b in zip(self.terms, other.terms, strict=False))
        dropped = sum((abs(term) for term in self.terms[count:] + other.terms[count:]), ZERO)
        return Expansion(self.centre, terms, self.bound + other.bound + dropped, max(self.growth, other.growth))

    def __sub__(self, other: Expansion) -> Expansion:
        return self + other * Interval.of(-1)

    def __mul__(self, factor: Interval) -> Expansion:
        return Expansion(
            self.centre, tuple(term * factor for term in self.terms), self.bound * abs(factor), self.growth
        )

    def constant(self, value: Interval) -> Expansion:
        return Expansion(self.centre, (value, *[ZERO] * (len(self.terms) - 1)), ZERO)

    def times_variance(self) -> Expansion:
        terms = tuple((a + b) * self.centre for a, b in zip(self.terms, (ZERO, *self.terms), strict=False))
        return Expansion(self.centre, terms, (self.bound * 2 + abs(self.terms[-1])) * self.centre, self.growth)

    @cached_property
    def derivative(self) -> Expansion:
        """In q. Its coefficients are (j + 1)·aⱼ₊₁/q₀, and j + 2 <= 2(j + 1)."""
        terms = tuple(term * (j / self.centre) for j, term in enumerate(self.terms) if j)
        return Expansion(self.centre, terms, self.bound.shifted(self.growth) / self.centre, self.growth + 1)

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


@dataclass(frozen=True)
class Neighbourhood:
    """An activation's Gaussian means near the variance sigma², to `count` terms of `digits` digits."""

    activation: Activation
    engine: Engine
    sigma: Fraction
    count: int
    digits: int

    @staticmethod
    def around(activation: Activation, engine: Engine, variance: Interval, bits: int) -> Neighbourhood:
        """One that serves a narrow box, to about `bits` bits in the value and the first derivative."""
        spread = bits + 8 if variance.lo == variance.hi else variance.exponent - variance.width_exponent
        spread = max(2, min(spread, bits + 8))
        sigma = variance.middle.sqrt().middle.at(spread + 6).fractions()[0]
        return Neighbourhood(activation, engine, sigma, min(_MOST_TERMS, 2 + bits // spread), math.ceil(bits * 0.302))

    @property
    def prec(self) -> int:
        return 4 * self.digits + 64

    def __getitem__(self, powers: tuple[int, int]) -> Expansion:
        return _expansion(self, powers)

    def square_over(self, powers: tuple[int, int], variance: Interval) -> Interval:
        """The mean of a square on a narrow box. Where the series has no bound, it is used that √q times it rises."""
        try:
            return self[powers].over(variance)
        except Undecided:
            sigma = variance.sqrt()
            ends = (
                _expectations(replace(self, sigma=s), [Integrand(powers)], self.digits)[0] for s in sigma.fractions()
            )
            return (next(ends) * sigma.lower).hull(next(ends) * sigma.upper) / sigma

    @property
    def variance(self) -> Expansion:
        """q itself."""
        centre = Interval.of(self.sigma**2, self.prec)
        return Expansion(self.sigma**2, (centre, centre, *[ZERO] * (self.count - 2)), ZERO)


@lru_cache(maxsize=1 << 10)
def _expansion(near: Neighbourhood, powers: tuple[int, int]) -> Expansion:
    """He₂ⱼ(g)/(2ʲ·j!) = Σᵢ (−1)ʲ⁻ⁱ·C(j − 1/2, j − i)·g²ⁱ/(2ⁱ·i!), so the even moments of h give the coefficients."""
    weights = [(*[sympy.S.Zero] * (2 * i), sympy.S.One) for i in range(near.count)]
    raw = _expectations(near, [Integrand(powers, weight) for weight in weights], near.digits)
    (square,) = _expectations(near, [Integrand((2 * powers[0], 2 * powers[1]))], 1)
    terms = []
    for j in range(near.count):
        total, binomial = ZERO, Fraction(1)
        for i in range(j, -1, -1):
            total += raw[i].at(near.prec) * (binomial / (2**i * math.factorial(i)))
            binomial *= -(i - Fraction(1, 2)) / (j - i + 1)
        terms.append(total)
    return Expansion(near.sigma**2, tuple(terms), abs(square).upper.sqrt().upper)


def _expectations(near: Neighbourhood, integrands: list[Integrand], digits: int) -> list[Interval]:
    law = Gaussian(sympy.S.Zero, constants.rational(near.sigma))
    found = dict(
        gaussian.expectations(
            gaussian_values.stretches(near.activation), integrands, law, Accuracy(digits), near.engine
        )
    )
    values = [found[index] for index in range(len(integrands))]
    for value in values:
        if value.kind in ("infinite", "undefined") or not enclosure_of(value).finite:
            raise Undecided(f"a moment near q = {float(near.sigma**2):.3g} has no finite bound: {value.reason}")
    return [enclosure_of(value) for value in values]
