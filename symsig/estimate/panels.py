"""Gaussian means in float64 for many laws at once, by Gauss–Legendre panels that end at the breakpoints.

They are quick, and steer searches. Nothing bounds or estimates their error.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from symsig.activation.pieces.structure import Structure
from symsig.estimate.vectorised import Array, Vectorised, as_float
from symsig.runtime.budget import spend

_REACH = 12.0  # in σ
_EDGES = (-_REACH, -8, -5, -2.5, 0, 2.5, 5, 8, _REACH)
_BENDS = (-16, -4, -1, 0, 1, 4, 16)  # in x, where most activations turn; a wide bell would step over that


class Panels:
    """A rule for each law N(mean, sigma²) of an array of them. The nodes of one law lie along a last axis."""

    def __init__(self, function: Structure, mean: ArrayLike, sigma: ArrayLike, order: int = 16) -> None:
        self._function = function
        centre, spread = (part[..., None] for part in np.broadcast_arrays(mean, sigma))
        cuts = np.array([*_BENDS, *(as_float(point.point) for point in function.breakpoints)])
        own = np.broadcast_to(_EDGES, (*centre.shape[:-1], len(_EDGES)))
        edges = np.sort(np.concatenate([own, np.clip((cuts - centre) / spread, -_REACH, _REACH)], axis=-1))
        nodes, weights = np.polynomial.legendre.leggauss(order)
        radii = np.diff(edges)[..., None] / 2
        self.standard: Array = (edges[..., :-1, None] + radii * (1 + nodes)).reshape(*centre.shape[:-1], -1)
        self.points: Array = centre + spread * self.standard
        self._weights = (radii * weights).reshape(self.points.shape) * np.exp(-(self.standard**2) / 2)
        self._used = self._weights > 0
        spend(1000 + self.points.size // 4)

    def values(self, order: int = 0) -> Array:
        """Of φ or a derivative, at the nodes."""
        found = np.zeros(self.points.shape)
        found[self._used] = Vectorised(self._function, order)(self.points[self._used])
        return found

    def mean(self, integrand: Array) -> Array:
        return np.asarray((self._weights * integrand).sum(axis=-1) / math.sqrt(2 * math.pi))


def kernel(function: Structure, pair: Sequence[float]) -> float:
    """E[φ(u)·φ(v)] for (σ₁, σ₂, c) with |c| < 1, as the mean over u of the mean given u."""
    first, second, c = pair
    outer = Panels(function, 0, first)
    inner = Panels(function, c * second * outer.standard, second * math.sqrt(1 - c**2), order=12)
    return float(outer.mean(outer.values() * inner.mean(inner.values())))
