"""E[h(mean + σ·G)]: its values, and a bound for a range of σ that may reach 0 or ∞, from where the mass lies."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce

from sympy import Expr

from symsig.arithmetic import elementary
from symsig.arithmetic.engines import Engine
from symsig.arithmetic.interval import ENTIRE, ONE, UNIT, Indeterminate, Interval
from symsig.certified.expressions import constants
from symsig.certified.expressions.accuracy import Accuracy
from symsig.certified.expressions.constants import enclose
from symsig.certified.expressions.reals import finite_enclosure
from symsig.certified.integrals.curves import curve
from symsig.certified.integrals.measures import Gaussian
from symsig.certified.integrals.quadrature import Integrand
from symsig.certified.piecewise import Piece
from symsig.certified.quantities import gaussian
from symsig.runtime.caches import remembered
from symsig.values import Value

_EITHER_SIGN = ONE.hull(-ONE)


@dataclass(frozen=True)
class ScaledMean:
    """`pieces` give h almost everywhere on the line."""

    pieces: tuple[Piece, ...]
    mean: Expr
    engine: Engine

    @property
    def stretches(self) -> list[gaussian.Stretch]:
        return [gaussian.Stretch(curve((piece.function,)), piece.left, piece.right) for piece in self.pieces]

    def values(self, integrands: Sequence[Integrand], sigma: Expr, accuracy: Accuracy) -> list[Value]:
        found = dict(
            gaussian.expectations(self.stretches, integrands, Gaussian(self.mean, sigma), accuracy, self.engine)
        )
        return [found[index] for index in range(len(integrands))]

    def enclosures(self, integrands: Sequence[Integrand], sigma: Fraction, digits: int) -> list[Interval]:
        """Raises `Indeterminate` unless all are finite."""
        return list(map(finite_enclosure, self.values(integrands, constants.rational(sigma), Accuracy(digits))))

    def over(self, mean: Interval, sigma: Interval) -> Interval:
        """For every law of a box, with σ > 0."""
        if mean.lo != mean.hi:
            return self._range(ENTIRE)
        return replace(self, mean=constants.rational(mean.fractions()[0]))._wide_bound(sigma)

    def _wide_bound(self, sigma: Interval) -> Interval:
        """For small σ nearly all of the mass lies near the mean, and for large σ nearly none does."""
        bound = self._range(ENTIRE)
        if sigma.finite and sigma.below(ONE):
            # Beyond r >= b from the mean the density increases with σ <= b, so Cauchy–Schwarz at b bounds that part.
            top = sigma.upper.at(3).fractions()[1] or Fraction(1, 2**64)
            widths = 4 + top.denominator.bit_length() // 4
            outside = elementary.erfc(Interval.of(widths) / Interval.of(2).sqrt()).upper
            near = self._range(enclose(self.mean) + _EITHER_SIGN * top * widths)
            far = (_mean_square(self, top) * outside).sqrt() * _EITHER_SIGN
            return bound.meet(near * (1 - outside * UNIT) + far)
        if sigma.sign and ONE.below(sigma):
            # Each side beyond r has the mass (1 − p)/2, where p <= r/σ.
            radius = sigma.lower.sqrt().lower
            inside, centre = UNIT * radius / sigma.lower, enclose(self.mean)
            right = Interval((centre + radius).lo, ENTIRE.hi, sigma.prec)
            left = Interval(ENTIRE.lo, (centre - radius).hi, sigma.prec)
            sides = (self._range(left) + self._range(right)).shifted(-1)
            return bound.meet(sides * (1 - inside) + inside * self._range(centre + radius * _EITHER_SIGN))
        return bound

    def _range(self, window: Interval) -> Interval:
        """Encloses h on a window."""
        ranges = []
        for piece in self.pieces:
            low, high = (ENTIRE if constants.is_infinite(end) else enclose(end) for end in (piece.left, piece.right))
            extent = Interval(low.lo, high.hi, window.prec)
            if not (extent.below(window) or window.below(extent)):
                try:
                    ranges.append(piece.function.over(extent.meet(window)))
                except Indeterminate:
                    return ENTIRE
        return reduce(Interval.hull, ranges)


@remembered(1 << 10)
def _mean_square(scaled: ScaledMean, sigma: Fraction) -> Interval:
    return abs(scaled.enclosures([Integrand((2,))], sigma, 1)[0]).upper
