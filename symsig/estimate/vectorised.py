"""An activation and its derivatives as numpy functions of float64 arrays."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import sympy
from numpy.typing import ArrayLike, NDArray
from sympy import Expr

from symsig.activation import Activation
from symsig.activation.pieces.structure import Structure
from symsig.arithmetic.float_table import OF_FLOATS
from symsig.certified.expressions.constants import enclose
from symsig.certified.integrals.curves import curve
from symsig.certified.smooth import SIZES, Smooth
from symsig.certified.tails.ends import End
from symsig.values import nearest_float

Array = NDArray[np.float64]

_NEGLIGIBLE = -60  # an error of 2**-60 does not show in a float of ordinary size


def as_float(constant: Expr) -> float:
    return nearest_float(enclose(constant, 96).middle.lo)


def _evaluated(function: Smooth, points: Array) -> Array:
    with np.errstate(all="ignore"):
        values = function.program.run(points, lambda c: np.asarray(as_float(c)), OF_FLOATS)[0]
    return np.array(np.broadcast_to(values, points.shape))


def _on_piece(function: Smooth, points: Array) -> Array:
    """Where a step overflows although the function is moderate, as in eˣ·sech²(eˣ), the envelope's terms stand in."""
    values = _evaluated(function, points)
    for side in (-1, 1):
        failed = ~np.isfinite(values) & np.isfinite(points) & (side * points >= 2)
        substitute = curve((function,)).substitute(End(side * sympy.oo, side), SIZES[1]) if failed.any() else None
        if substitute is not None:
            errors = substitute.error_sizes(int(np.abs(points[failed]).min()))
            if errors is not None and errors[0] < _NEGLIGIBLE:
                values[failed] = _evaluated(substitute.curve.functions[0], points[failed])
    return values


@dataclass(frozen=True)
class Vectorised:
    """Derivative number `order` of φ. At a breakpoint, φ has its own value and a derivative its right one."""

    activation: Activation | Structure
    order: int = 0

    def __call__(self, points: ArrayLike) -> Array:
        flat = np.asarray(points, dtype=np.float64).ravel()
        cuts = [as_float(point.point) for point in self.activation.breakpoints]
        owner = np.searchsorted(cuts, flat, side="right")
        values = np.empty_like(flat)
        for index in np.unique(owner):
            function = self.activation.pieces[index].function
            for _ in range(self.order):
                function = function.derivative
            values[owner == index] = _on_piece(function, flat[owner == index])
        for cut, point in zip(cuts, self.activation.breakpoints, strict=True):
            if self.order == 0 and (hit := flat == cut).any():
                values[hit] = as_float(point.value)
        values[np.isnan(flat)] = np.nan
        return values.reshape(np.shape(points))
