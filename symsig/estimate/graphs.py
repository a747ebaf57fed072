"""The graphs of φ, φ′, φ″ and the compensated primitive, as points to draw. Every figure is an estimate."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from symsig.activation import Activation
from symsig.estimate.vectorised import Array, Vectorised, as_float

_POINTS = 1600
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(8)
_USUAL_REACH = 5.0
_BESIDE = 1e-9  # the share of the range at which a breakpoint is approached


class Asymptote(NamedTuple):
    """φ(x)/x tends to `slope`, and φ(x) − slope·x to `offset`, which is None if no finite limit is known."""

    slope: float
    offset: float | None


@dataclass(frozen=True, eq=False)
class Graph:
    """`derivatives` holds φ, φ′ and φ″ at `x`, where each breakpoint is a nan between two points just beside it.

    `primitive` is ∫₀ˣ (φ(t) − α·t) dt, and nan on a side (−1 or 1) that has no entry in `asymptotes`.
    """

    x: Array
    derivatives: tuple[Array, ...]
    primitive: Array
    asymptotes: Mapping[int, Asymptote]
    breakpoints: Array
    at_breakpoints: Array


def _breakpoints(activation: Activation) -> Array:
    return np.array([as_float(point.point) for point in activation.breakpoints])


def usual_range(activation: Activation) -> tuple[float, float]:
    """From −5 to 5, or further to show every breakpoint."""
    reached = 4 / 3 * _breakpoints(activation)
    return float(reached.min(initial=-_USUAL_REACH)), float(reached.max(initial=_USUAL_REACH))


@np.errstate(all="ignore")
def graph(activation: Activation, low: float, high: float, asymptotes: Mapping[int, Asymptote]) -> Graph:
    cuts = _breakpoints(activation)
    inside = cuts[(low <= cuts) & (cuts <= high)]
    runs = []
    for left, right in pairwise(np.unique([low, *inside, high])):
        gap = min(_BESIDE * (high - low), (right - left) / 4)
        count = 16 + int(_POINTS * (right - left) / (high - low))
        runs += [np.linspace(left + gap * (left in inside), right - gap * (right in inside), count), np.array([np.nan])]
    x = np.concatenate(runs[:-1])
    derivatives = tuple(Vectorised(activation, order)(x) for order in range(3))
    primitive = np.full_like(x, np.nan)
    for side, asymptote in asymptotes.items():
        if (here := side * x >= 0).any():
            primitive[here] = _primitive(activation, side, asymptote.slope, side * x[here])
    return Graph(x, derivatives, primitive, asymptotes, inside, Vectorised(activation)(inside))


def _primitive(activation: Activation, side: int, slope: float, distances: Array) -> Array:
    """Summed outward from 0, over cells that end at the breakpoints and follow the scale of φ near 0."""
    reach = distances.max()
    cuts = np.append(side * _breakpoints(activation), 2.0 ** np.arange(-30, 42, 0.125))
    ends = np.unique(np.concatenate((distances, np.linspace(0, reach, _POINTS), np.clip(cuts, 0, reach))))
    radius = np.diff(ends)[:, None] / 2
    nodes = side * (ends[:-1, None] + radius * (1 + _NODES))
    values = Vectorised(activation)(nodes)
    is_rounding = np.abs(values - slope * nodes) < 4 * np.spacing(np.abs(values))
    cells = (np.where(is_rounding, 0, values - slope * nodes) * radius) @ _WEIGHTS
    return side * np.append(0, np.cumsum(cells))[np.searchsorted(ends, distances)]
