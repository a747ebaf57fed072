"""What an integral is taken against: a Gaussian density, or plain length. Sizes are exponents of two."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Protocol

import sympy
from mpmath import libmp
from sympy import Expr

from symsig.certified import constants, elementary, signs
from symsig.certified.columns import Column
from symsig.certified.constants import enclose
from symsig.certified.curves import Ellipse
from symsig.certified.interval import COARSE, Interval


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

    def guess(self, ellipse: Ellipse) -> float:
        """A quick guess at the first of `complex_sizes`."""

    def at_nodes(self, nodes: Column) -> tuple[Column, Column]:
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

    def guess(self, ellipse: Ellipse) -> float:
        return self.complex_sizes(ellipse)[0]

    def at_nodes(self, nodes: Column) -> tuple[Column, Column]:
        return nodes.constant(Interval.of(self.radius, nodes.prec)), nodes.constant(Interval.of(1))


@dataclass(frozen=True)
class Gaussian:
    """The law of mean + sigma·g, for a standard normal g."""

    mean: Expr
    sigma: Expr

    def patch(self, left: Fraction, right: Fraction) -> Patch:
        return _GaussianPatch(self, left, right)

    def standardised(self, position: Fraction, prec: int) -> Interval:
        """g at a position, to about `prec` bits or as many places."""
        prec += self._offset_bits
        return (Interval.of(position, prec) - enclose(self.mean, prec)) / enclose(self.sigma, prec)

    @cached_property
    def _offset_bits(self) -> int:
        return max(0, enclose(self.mean).exponent - enclose(self.sigma).exponent) // 32 * 32 + 32

    def probability(self, left: Expr, right: Expr) -> Expr:
        """P(left < Z < right). sympy writes erfc(−u) as 2 − erfc(u), so the large parts cancel exactly."""

        def beyond(point: Expr) -> Expr:
            if constants.is_infinite(point):
                return sympy.Integer(point != sympy.oo)
            return sympy.erfc((point - self.mean) / (self.sigma * sympy.sqrt(2))) / 2

        return beyond(left) - beyond(right)


class _GaussianPatch:
    def __init__(self, law: Gaussian, left: Fraction, right: Fraction) -> None:
        self._law, self._middle, self._half = law, (left + right) / 2, (right - left) / 2
        self._prec = COARSE + signs.resolution(left, right) // 32 * 32
        self._distance = abs(law.standardised(self._middle, self._prec))
        self._radius = Interval.of(self._half, self._prec) / enclose(law.sigma, self._prec)

    @cached_property
    def real_sizes(self) -> tuple[int, int]:
        """The mass is at most min(1, radius)·exp(−d²/2), where d is the least |g| on the panel."""
        gap = self._distance - self._radius
        decay = elementary.exp(-(gap.lower**2).shifted(-1)).exponent if gap.sign > 0 else 0
        return decay + min(0, self._radius.exponent), (self._distance + self._radius).exponent

    @property
    def central_size(self) -> int:
        return elementary.exp(-(self._distance.upper**2).shifted(-1)).exponent + min(0, self._radius.exponent) - 2

    def complex_sizes(self, ellipse: Ellipse) -> tuple[int, int]:
        """|exp(−g²/2)| = exp(q/2) with q = Im(g)² − Re(g)², greatest on the boundary g = d + a·s + i·b·√(1 − s²).

        There q = b²(1 − s²) − (d + a·s)² is a concave parabola in s. Its peak is b² − d²b²/(a² + b²), at
        s = −ad/(a² + b²); if that is below −1, the greatest value on the ellipse is −(d − a)².
        """
        a, b = (self._radius * axis for axis in ellipse.axes)
        d, norm = self._distance, a**2 + b**2
        peak = -((d - a) ** 2) if norm.below(a * d) else b**2 * (1 - d**2 / norm)
        return elementary.exp(peak.upper.shifted(-1)).exponent + self._radius.exponent - 1, (d + a).exponent

    @cached_property
    def _floats(self) -> tuple[float, float]:
        d, r = (min(1e100, libmp.to_float(part.hi)) for part in (self._distance, self._radius))
        return d, r

    def guess(self, ellipse: Ellipse) -> float:
        (d, r), rho = self._floats, float(ellipse.rho)
        a, b = (rho + 1 / rho) / 2, (rho - 1 / rho) / 2
        share = b * b / (a * a + b * b)
        peak = -((d - a * r) ** 2) if (a * a + b * b) * r < a * d else (b * r) ** 2 - d * d * share
        return peak / (2 * math.log(2)) + self._radius.exponent

    def at_nodes(self, nodes: Column) -> tuple[Column, Column]:
        prec = nodes.prec
        radius = Interval.of(self._half, prec) / enclose(self._law.sigma, prec)
        g = nodes * nodes.constant(radius) + nodes.constant(self._law.standardised(self._middle, prec).at(prec))
        scale = radius / enclose(sympy.sqrt(2 * sympy.pi), prec)
        return (g * g * nodes.constant(Interval.of(Fraction(-1, 2)))).apply("exp") * nodes.constant(scale), g
