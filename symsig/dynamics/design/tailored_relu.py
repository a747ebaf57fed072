"""The slope s of a leaky ReLU at which L layers take two orthogonal inputs to a given correlation.

A normalised layer has the C map c ↦ c + k·(√(1 − c²) − c·acos c), with k = (1 − s)²/(π·(1 + s²)). Its slope in c is
1 − k·acos c > 0. It rises with k, which falls as s goes from 0 to 1. So C^L(0) falls too, and is largest at s = 0.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from sympy import Expr

from symsig.arithmetic import elementary
from symsig.arithmetic.interval import ONE, ZERO, Interval
from symsig.certified.expressions.constants import enclose
from symsig.dynamics.design.contraction import Matrix, Point
from symsig.errors import Undecided
from symsig.estimate.vectorised import as_float
from symsig.runtime.budget import spend

_BISECTIONS = 50


@dataclass(frozen=True)
class TailoredRelu:
    """`Equations` for the slope, and for the output scale that keeps the variance at 1."""

    layers: int
    target: Expr
    unknowns: tuple[str, ...] = ("negative_slope", "output_scale")

    def impossible(self) -> str | None:
        reach = _chain(ZERO.at(96), self.layers)[0]
        if not reach.below(enclose(self.target)):
            return None
        most = f"{math.ceil(reach.fractions()[1] * 10**4) / 10**4:.4f}"
        return f"with a slope from 0 to 1, C(0) is at most {most} at this depth. Take more layers, or a lower target"

    def estimate(self, point: Sequence[float]) -> list[float]:
        (slope, scale), c = point, 0.0
        rate = (1 - slope) ** 2 / (math.pi * (1 + slope**2))
        spend(self.layers)
        for _ in range(self.layers):
            c = min(1.0, c + rate * (math.sqrt(1 - c * c) - c * math.acos(c)))
        return [c - as_float(self.target), scale**2 * (1 + slope**2) - 2]

    def start(self) -> list[float]:
        low, high = 0.0, 1.0
        for _ in range(_BISECTIONS):
            middle = (low + high) / 2
            low, high = (middle, high) if self.estimate([middle, 1])[0] > 0 else (low, middle)
        return [low, math.sqrt(2 / (1 + low**2))]

    def over(self, box: Sequence[Interval], bits: int, is_wide: bool) -> _Tangents:
        return _Tangents(self, box, bits)


@dataclass
class _Tangents:
    equations: TailoredRelu
    box: Sequence[Interval]
    bits: int

    @cached_property
    def _end(self) -> tuple[Interval, Interval]:
        return _chain(self.box[0].at(self.bits + 48), self.equations.layers)

    @property
    def residuals(self) -> list[Interval]:
        slope, scale = self.box
        return [self._end[0] - enclose(self.equations.target, self.bits + 32), scale**2 * (1 + slope**2) - 2]

    def jacobian(self, bits: int) -> Matrix:
        slope, scale = self.box
        return [[self._end[1], ZERO], [scale**2 * slope * 2, scale * (1 + slope**2) * 2]]

    def confirm(self, point: Point) -> None:
        """No closed form was derived."""


def _chain(slope: Interval, layers: int) -> tuple[Interval, Interval]:
    """C^L(0) and its derivative in s. Each layer is taken in its mean value form in c, so that widths do not grow."""
    pi, norm = elementary.pi(slope.prec), 1 + slope**2
    rate, speed = (1 - slope) ** 2 / (pi * norm), (slope**2 - 1) * 2 / (pi * norm**2)
    c, change = ZERO.at(slope.prec), ZERO
    for _ in range(layers):
        if not abs(c).below(ONE):
            raise Undecided("the correlation comes too close to 1")
        middle = c.middle
        root, angle = (1 - middle**2).sqrt(), pi / 2 - elementary.FUNCTIONS["asin"](middle)
        # acos has the slope −1/√(1 − c²), and the rise √(1 − c²) − c·acos c has the slope −acos c.
        rise, angles = root - middle * angle, angle - (c - middle) / (1 - c**2).sqrt()
        contraction = 1 - rate * angles
        change = change * contraction + speed * (rise - angles * (c - middle))
        c = middle + rate * rise + contraction * (c - middle)
    return c, change
