"""Where to start the proof that a shaped activation γ·(φ(a·x + b) + δ) exists, in floating point.

Two of the four conditions give δ and γ outright. The other two are evaluated on a grid of a and b, and solved from each
cell in which both change sign. Solutions come in the order of |b|, and of two mirror images that with b > 0 first.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from symsig.activation.pieces.structure import Structure
from symsig.dynamics.design.float_search import FloatSearch
from symsig.estimate.panels import Panels
from symsig.estimate.vectorised import Array

_MOST_CELLS = 40  # of one grid
_LEAST_SPREAD = 1e-9  # of φ, relative to its mean; below it the rounding shows
_CLEARANCE = 2  # in σ, of a point that is avoided
_COARSE, _FINE = 8, 24  # nodes in a panel


def _mirrored(half: Array) -> Array:
    return np.concatenate([-half[::-1], half])


# Pairs of scales and shifts: for a φ that bends near 0 on a scale near 1, on another scale, or at another place.
_GRIDS = (
    (np.geomspace(1e-3, 10, 32), _mirrored(np.geomspace(2e-3, 10, 44))),
    (np.geomspace(1e-7, 1e4, 64), _mirrored(np.geomspace(1e-6, 1e4, 90))),
    (np.geomspace(1e-3, 10, 32), np.linspace(-40, 40, 400)),
)


class Start(NamedTuple):
    input_scale: float
    input_shift: float
    output_shift: float
    output_scale: float


class _Outcome(NamedTuple):
    """How far the C map and the Q map miss their targets, when the output is shifted and scaled so."""

    c_miss: Array
    q_miss: Array
    output_shift: Array
    output_scale: Array


@dataclass(frozen=True)
class LayerTargets:
    """Q′(1) of one layer. With a `c_slope`, that is C′(1) and C(0) = 0. Otherwise C′(1) = 1, and C″(1) is given."""

    function: Structure
    q_slope: float
    c_slope: float | None = None
    c_curvature: float | None = None
    avoided: tuple[float, ...] = ()
    """Points that the input of φ had better not reach. Solutions at which it does come last."""

    def starts(self) -> Iterator[Start]:
        for avoided, (scales, shifts) in product(dict.fromkeys((self.avoided, ())), _GRIDS):
            yield from sorted(self._solutions(scales, shifts, avoided), key=_preference)

    def start_at(self, shift: float) -> Start | None:
        """With this input shift, and no condition on Q′(1)."""
        scales = _GRIDS[1][0]
        misses = self._outcomes(scales, shift, _COARSE)[0].c_miss
        search = FloatSearch(lambda point: self._misses(0, [point[0], shift])[:1])
        for index in np.flatnonzero(misses[:-1] * misses[1:] <= 0):
            if (found := search.newton(np.log(scales[index + 1 : index + 2]))) is not None:
                return self._start(0, found[0], shift)
        return None

    def _solutions(self, scales: Array, shifts: Array, avoided: Sequence[float]) -> list[Start]:
        """Those with the least |b|, as far as the grid tells."""
        cells = [
            (min(abs(shifts[j]), abs(shifts[j + 1])) * (shifts[j] * shifts[j + 1] > 0), branch, i, j)
            for branch, outcome in enumerate(self._outcomes(scales[:, None], shifts, _COARSE))
            for i, j in np.argwhere(_changes_sign(outcome.c_miss) & _changes_sign(outcome.q_miss))
            if all(abs(shifts[j] - point) > _CLEARANCE * scales[i] for point in avoided)
        ]
        found: dict[tuple[float, ...], Start] = {}
        for nearest, branch, i, j in sorted(cells)[:_MOST_CELLS]:
            if any(abs(start.input_shift) < nearest for start in found.values()):
                break
            unit = float(np.abs(shifts[j : j + 2]).max())
            centre = np.array([0, shifts[j : j + 2].mean() / unit])
            origin = float(np.log(scales[i : i + 2]).mean())
            point = FloatSearch(partial(self._in_cell, branch, origin, unit)).newton(centre)
            if point is not None and abs(point[0]) < 2:  # further off, it may have run into rounding errors
                start = self._start(branch, origin + point[0], unit * point[1])
                found[_preference(start)] = start
        return list(found.values())

    def _in_cell(self, branch: int, origin: float, unit: float, point: Sequence[float]) -> list[float]:
        return self._misses(branch, [origin + point[0], unit * point[1]])

    def _misses(self, branch: int, point: Sequence[float]) -> list[float]:
        """At (log a, b)."""
        outcome = self._outcomes(np.exp(point[0]), point[1], _FINE)[branch]
        return [float(outcome.c_miss), float(outcome.q_miss)]

    def _start(self, branch: int, log_scale: float, shift: float) -> Start:
        outcome = self._outcomes(np.exp(log_scale), shift, _FINE)[branch]
        return Start(*map(float, (np.exp(log_scale), shift, outcome.output_shift, outcome.output_scale)))

    @np.errstate(all="ignore")
    def _outcomes(self, scale: ArrayLike, shift: ArrayLike, order: int) -> list[_Outcome]:
        """One for each branch: C′(1) = 1 fixes the square of the output's mean, and leaves its sign open."""
        rule, a = Panels(self.function, shift, scale, order), np.asarray(scale)
        level, slope = rule.values(), rule.values(1) * a[..., None]
        mean = rule.mean(level) / rule.mean(np.ones_like(level))
        centred = level - mean[..., None]
        variance, gain = rule.mean(centred**2), rule.mean(slope**2)
        variance = np.where(variance > (_LEAST_SPREAD * mean) ** 2, variance, np.nan)
        growth, drift = rule.mean(centred * slope * rule.standard), rule.mean(slope * rule.standard)
        # The logarithm makes the miss nearly linear in log a. Its floor stands for "linear to within rounding".
        if self.c_slope is not None:
            c_miss = np.log(np.maximum(gain / variance - 1, 1e-14) / (self.c_slope - 1))
            return [_Outcome(c_miss, growth / variance - self.q_slope, -mean, variance**-0.5)]
        c_miss = np.log(np.maximum(a**4 * rule.mean(rule.values(2) ** 2) / gain, 1e-30) / self.c_curvature)
        size = np.sqrt(np.maximum(gain - variance, 0))
        return [
            _Outcome(c_miss, (growth + offset * drift) / gain - self.q_slope, offset - mean, gain**-0.5)
            for offset in (size, -size)
        ]


def _changes_sign(values: Array) -> NDArray[np.bool_]:
    """For each cell, whether its corners have both signs."""
    corners = np.stack([values[:-1, :-1], values[1:, :-1], values[:-1, 1:], values[1:, 1:]])
    return np.asarray((corners.min(axis=0) < 0) & (corners.max(axis=0) > 0))


def _preference(start: Start) -> tuple[float, ...]:
    shift, scale = (float(f"{number:.4g}") for number in (round(start.input_shift, 9), start.input_scale))
    return abs(shift), -shift, scale, -float(f"{start.output_shift:.3g}")
