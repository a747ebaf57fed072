"""M(q) = E[h(mean + √q·G)] and its derivatives, enclosed for all variances q in a box.

A narrow box uses the series in the variance. A wide one, which may reach 0 or ∞, uses where the mass lies.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial, reduce

import sympy
from sympy import Expr

from symsig.arithmetic import elementary
from symsig.arithmetic.engines import Engine
from symsig.arithmetic.interval import ENTIRE, ONE, UNIT, Indeterminate, Interval
from symsig.arithmetic.taylor import Series
from symsig.certified.expressions import constants
from symsig.certified.expressions.accuracy import Accuracy
from symsig.certified.expressions.constants import enclose
from symsig.certified.expressions.reals import finite_enclosure
from symsig.certified.integrals.curves import curve
from symsig.certified.integrals.measures import Gaussian
from symsig.certified.integrals.quadrature import Integrand
from symsig.certified.piecewise import Piece
from symsig.certified.quantities import gaussian
from symsig.certified.tails import monomials
from symsig.certified.tails.ends import End
from symsig.coordinates.variance_series import VarianceSeries, expansion
from symsig.errors import Undecided
from symsig.runtime.caches import remembered
from symsig.values import Value

_TERMS = 8
_SUBGAUSSIAN = monomials.Monomial.exponential([(monomials.T ** sympy.Rational(19, 10), sympy.S.One)])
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

    def series(self, variance: Interval, length: int) -> Series:
        """Coefficient k encloses M⁽ᵏ⁾(q)/k! for every q > 0 of the box, at about its precision if it is narrow.

        A box whose ends differ by more than a factor of 4, such as one that reaches 0 or ∞, has coefficient 0 only.
        Raises `Indeterminate` where no bound is found, as when E[h²] is infinite.
        """
        sigma = variance.sqrt()
        if not (sigma.sign and sigma.finite) or sigma.lower.shifted(1).below(sigma.upper):
            if length > 1:
                raise Indeterminate("the range of σ is too wide for derivatives")
            if not (bound := self._wide_bound(sigma)).finite:
                raise Indeterminate("no finite bound was found")
            return Series([bound], 1)

        centre = sigma.middle.at(sigma.prec - 8).middle.fractions()[0]
        count = length if sigma.has_bits(sigma.prec - 16) else max(length, _TERMS)
        about = _expansion(self, centre, count, sigma.prec // 5)
        coefficients = [about.taylor_coefficient(k).over(variance) for k in range(length)]
        if not all(coefficient.finite for coefficient in coefficients):
            raise Indeterminate("the range of σ is too wide for the series in the variance")
        return Series(coefficients, length)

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


def check_tame(pieces: Iterable[Piece]) -> None:
    """Raises `Undecided` unless the function is integrable against every Gaussian."""
    for piece in pieces:
        for end in (End(piece.left, -1), End(piece.right, 1)):
            if not piece.function.is_regular_at(end.point):
                envelope = piece.function.leading(end).times(end.stretch)
                if not ((envelope.order / _SUBGAUSSIAN).trend < 0 if end.is_infinite else envelope.is_integrable):
                    raise Undecided("an average was not shown to be finite for every σ")


def _means(scaled: ScaledMean, sigma: Fraction, integrands: Sequence[Integrand], digits: int) -> list[Interval]:
    return list(map(finite_enclosure, scaled.values(integrands, constants.rational(sigma), Accuracy(digits))))


@remembered(1 << 10)
def _mean_square(scaled: ScaledMean, sigma: Fraction) -> Interval:
    return abs(_means(scaled, sigma, [Integrand((2,))], 1)[0]).upper


@remembered(1 << 12)
def _expansion(scaled: ScaledMean, sigma: Fraction, count: int, digits: int) -> VarianceSeries:
    return expansion(partial(_means, scaled, sigma), (1,), sigma**2, count, digits)
