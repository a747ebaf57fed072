"""What an integral is taken against: a Gaussian density, or plain length. Sizes are exponents of two."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Protocol

import sympy
from mpmath import libmp
from sympy import Expr

from symsig.arithmetic import elementary
from symsig.arithmetic.engines import Engine
from symsig.arithmetic.fixed import Fixed, floor
from symsig.arithmetic.interval import COARSE, ONE, Interval
from symsig.certified.expressions import constants
from symsig.certified.expressions.constants import enclose
from symsig.certified.integrals.curves import Ellipse
from symsig.certified.zeros import signs
from symsig.runtime.caches import remembered, remembered_property

_ROOT_TWO_PI = sympy.sqrt(2 * sympy.pi)
_HALF_LOG2_E = floor(elementary.log(Interval.of(4, 128)).inverse().lo, -96)  # less than 2 below 2⁹⁶/log 4


class Patch(Protocol):
    """A measure on one panel. It has a coordinate g, in which an integrand's polynomial weight is written."""

    @property
    def real_sizes(self) -> tuple[int, int]:
        """Bounds on the panel's mass, and on |g| there."""

    @property
    def central_size(self) -> int:
        """A guess at the mass around the panel's centre."""

    def complex_sizes(self, ellipse: Ellipse) -> tuple[int, int]:
        """Bounds on the ellipse: on the density times the panel's radius, and on |g|."""

    def at_nodes(self, nodes: Fixed, engine: Engine, prec: int) -> tuple[Fixed, Fixed]:
        """The density times the panel's radius, and g, at the nodes of [−1, 1]."""


class Measure(Protocol):
    def patch(self, left: Fraction, right: Fraction) -> Patch: ...


@dataclass(frozen=True)
class Length:
    def patch(self, left: Fraction, right: Fraction) -> Patch:
        return _LengthPatch((right - left) / 2)


@dataclass(frozen=True)
class _LengthPatch:
    radius: Fraction

    @property
    def real_sizes(self) -> tuple[int, int]:
        return signs.size_exponent(self.radius) + 2, 0

    @property
    def central_size(self) -> int:
        return signs.size_exponent(self.radius)

    def complex_sizes(self, ellipse: Ellipse) -> tuple[int, int]:
        return signs.size_exponent(self.radius) + 1, 0

    def at_nodes(self, nodes: Fixed, engine: Engine, prec: int) -> tuple[Fixed, Fixed]:
        return nodes.constant(Interval.of(self.radius, prec)), nodes.constant(ONE)


@dataclass(frozen=True)
class Gaussian:
    """The law of mean + sigma·g, for a standard normal g."""

    mean: Expr
    sigma: Expr

    def patch(self, left: Fraction, right: Fraction) -> Patch:
        return _gaussian_patch(self, left, right)

    def standardised(self, position: Fraction, prec: int) -> Interval:
        """g at a position, to about `prec` bits or as many places."""
        prec += self._offset_bits
        offset = Interval.of(position, prec)
        return (offset if self.is_centred else offset - enclose(self.mean, prec)) * self.inverse_sigma(prec)

    @cached_property
    def is_centred(self) -> bool:
        return bool(self.mean == 0)

    @cached_property
    def floats(self) -> tuple[float, float]:
        """Roughly the mean and σ, for choosing a rule."""
        mean, sigma = (max(-1e100, min(1e100, libmp.to_float(enclose(part).hi))) for part in (self.mean, self.sigma))
        return mean, max(sigma, 1e-100)

    def inverse_sigma(self, prec: int) -> Interval:
        if prec not in self._inverses:
            exact = self.sigma.is_Rational
            found = Interval.of(Fraction(self.sigma.q, self.sigma.p), prec) if exact else _inverse(self.sigma, prec)
            self._inverses[prec] = found
        return self._inverses[prec]

    @cached_property
    def _inverses(self) -> dict[int, Interval]:
        return {}

    def peak(self, prec: int) -> Interval:
        """The density at the mean."""
        return self.inverse_sigma(prec) * _inverse(_ROOT_TWO_PI, prec)

    @remembered_property
    def sigma_size(self) -> int:
        return enclose(self.sigma).exponent

    @remembered_property
    def _offset_bits(self) -> int:
        return max(0, enclose(self.mean).exponent - self.sigma_size) // 32 * 32 + 32

    def probability(self, left: Expr, right: Expr) -> Expr:
        """P(left < Z < right). sympy writes erfc(−u) as 2 − erfc(u), so the large parts cancel exactly."""

        def beyond(point: Expr) -> Expr:
            if constants.is_infinite(point):
                return sympy.Integer(point != sympy.oo)
            return sympy.erfc((point - self.mean) / (self.sigma * sympy.sqrt(2))) / 2

        return beyond(left) - beyond(right)


@remembered(256)
def _inverse(constant: Expr, prec: int) -> Interval:
    return enclose(constant, prec).inverse()


def _half_exponential_size(numerator: int, denominator: int) -> int:
    """An integer e with exp(q/2) <= 2**e, for q = numerator/denominator and a positive denominator."""
    rate = _HALF_LOG2_E + 2 * (numerator > 0)
    return -(-numerator * rate // (denominator << 96))


def bell_size(g: Interval) -> int:
    """An integer e with exp(−g²/2) <= 2**e."""
    least = floor(abs(g).lo, -32)
    return _half_exponential_size(-least * least, 1 << 64)


class _GaussianPatch:
    """The bounds are those of a slightly wider panel, g = ±d + r·[−1, 1], whose ellipses hold the panel's own.

    d and r are whole numbers of units 2**-places, so that the bounds take only integer arithmetic.
    """

    def __init__(self, law: Gaussian, left: Fraction, right: Fraction) -> None:
        self._law, self._left, self._right = law, left, right
        prec = COARSE + signs.resolution(left, right) // 32 * 32
        first, last = law.standardised(left, prec), law.standardised(right, prec)
        places = self._places = max(0, 32 - (last - first).exponent)
        low, high = floor(first.lo, 1 - places), floor(last.hi, 1 - places) + 1
        d, r = self._distance, self._radius = abs(low + high), high - low
        self._radius_size = r.bit_length() - places
        # The mass is at most min(1, r)·exp(−g²/2) at the least |g| on the panel.
        decay = _half_exponential_size(-(max(0, d - r) ** 2), 1 << 2 * places)
        self.real_sizes = decay + min(0, self._radius_size), (d + r).bit_length() - places

    @property
    def central_size(self) -> int:
        return _half_exponential_size(-(self._distance**2), 1 << 2 * self._places) + min(0, self._radius_size) - 2

    def complex_sizes(self, ellipse: Ellipse) -> tuple[int, int]:
        """|exp(−g²/2)| = exp(q/2) with q = Im(g)² − Re(g)², greatest on the boundary g = d + a·s + i·b·√(1 − s²).

        There q = b²(1 − s²) − (d + a·s)² is a concave parabola in s. Its peak is b² − d²b²/(a² + b²), at
        s = −ad/(a² + b²); if that is below −1, the greatest value on the ellipse is −(d − a)².
        """
        long, short, scale = ellipse.whole_axes
        a, b, d = self._radius * long, self._radius * short, self._distance * scale
        norm, square = a * a + b * b, scale * scale << 2 * self._places
        peak = (-((d - a) ** 2), square) if norm < a * d else (b * b * (norm - d * d), norm * square)
        return _half_exponential_size(*peak) + self._radius_size - 1, ((d + a) // scale).bit_length() - self._places

    def at_nodes(self, nodes: Fixed, engine: Engine, prec: int) -> tuple[Fixed, Fixed]:
        """With g = c + r·t, the exponent −g²/2 is −c²/2 − (c + r·t/2)·r·t."""
        fine = prec + 2 * max(0, self.real_sizes[1])
        centre = self._law.standardised((self._left + self._right) / 2, fine)
        half_width = Interval.of((self._right - self._left) / 2, fine)
        offset = nodes * nodes.constant(half_width * self._law.inverse_sigma(fine))
        g = offset + nodes.constant(centre)
        exponent, top = ((offset.shifted(-1) + nodes.constant(centre)) * -offset).lowered()
        scale = elementary.exp(top - (centre**2).shifted(-1)) * half_width * self._law.peak(fine)
        return engine.exponentials(exponent, prec) * nodes.constant(scale), g


_gaussian_patch = remembered(256)(_GaussianPatch)
