"""The means of φ, φ² and φ′² near one variance, as power series in it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from operator import mul

import sympy

from symsig.activation import Activation
from symsig.arithmetic.engines import Engine
from symsig.arithmetic.interval import ZERO, Interval
from symsig.certified.expressions import constants
from symsig.certified.expressions.accuracy import Accuracy
from symsig.certified.expressions.reals import finite_enclosure
from symsig.certified.integrals.measures import Gaussian
from symsig.certified.integrals.quadrature import Integrand
from symsig.certified.quantities import gaussian
from symsig.coordinates.signature import gaussian_values
from symsig.coordinates.variance_series import VarianceSeries, expansion, working_bits
from symsig.errors import Undecided
from symsig.language.names.moments import MOMENTS
from symsig.runtime.caches import remembered

# What is averaged, as powers of φ and φ′.
MEAN, SQUARE, SLOPE_SQUARE = (MOMENTS[name].powers for name in ("m1", "m2", "g2"))

_MOST_TERMS = 16
_TINY_SIGMA = Fraction(1, 1 << 16)
_MOST_LIFT = 1 << 14  # bits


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
        return working_bits(self.digits)

    def __getitem__(self, powers: tuple[int, int]) -> VarianceSeries:
        return _expansion(self, powers)

    def means(self, integrands: Sequence[Integrand], digits: int) -> list[Interval]:
        """At the variance sigma² itself. Raises `Undecided` unless they are finite."""
        law, stretches = (
            Gaussian(sympy.S.Zero, constants.rational(self.sigma)),
            gaussian_values.stretches(self.activation),
        )
        lifts = [_lift(stretches, each.powers, self.sigma) for each in integrands]
        lifted = [
            Integrand(each.powers, tuple(term * 2**lift for term in each.weight)) if lift else each
            for each, lift in zip(integrands, lifts, strict=True)
        ]
        found = dict(gaussian.expectations(stretches, lifted, law, Accuracy(digits), self.engine))
        try:
            return [finite_enclosure(found[index]).shifted(-lift) for index, lift in enumerate(lifts)]
        except Undecided as failure:
            raise Undecided(f"a moment near q = {float(self.sigma**2):.3g} has no finite bound: {failure}") from None

    def square_over(self, powers: tuple[int, int], variance: Interval) -> Interval:
        """The mean of a square on a narrow box. Where the series has no bound, it is used that √q times it rises."""
        try:
            return self[powers].over(variance)
        except Undecided:
            sigma = variance.sqrt()
            ends = (replace(self, sigma=s).means([Integrand(powers)], self.digits)[0] for s in sigma.fractions())
            return (next(ends) * sigma.lower).hull(next(ends) * sigma.upper) / sigma

    @property
    def variance(self) -> VarianceSeries:
        """q itself."""
        centre = Interval.of(self.sigma**2, self.prec)
        return VarianceSeries(self.sigma**2, (centre, centre, *[ZERO] * (self.count - 2)), ZERO)


@remembered(1 << 10)
def _expansion(near: Neighbourhood, powers: tuple[int, int]) -> VarianceSeries:
    return expansion(near.means, powers, near.sigma**2, near.count, near.digits)


def _lift(stretches: Sequence[gaussian.Stretch], powers: tuple[int, ...], sigma: Fraction) -> int:
    """A power of two that brings a product's values at a tiny ±σ near 1, so that its mean is not taken for zero."""
    if sigma > _TINY_SIGMA:
        return 0
    sizes = []
    for point in (-sigma, sigma):
        own = next(each for each in stretches if constants.compare(constants.rational(point), each.right) <= 0)
        sizes.append(sum(map(mul, powers, own.curve.reached_sizes(point))))
    return -max(sizes) if -_MOST_LIFT < max(sizes) < 0 else 0
