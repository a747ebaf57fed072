"""The variance map f(q) = σ_w²·M(q) + σ_b², its fixed points and its phases, on a grid. Every figure is an estimate.

M is m2 and G is g2², as functions of q. Since √q·M(q) rises, f′ >= −1/2 at a fixed point. So one is stable when
f(q) − q falls through zero there, and for σ_b > 0 small variances tend to the least one.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from symsig.activation import Activation
from symsig.estimate.sweeps import Mask, sweep
from symsig.estimate.vectorised import Array, Vectorised

USUAL_REACH = 1e4  # the largest variance that is looked at, unless the picture goes further

_LEAST = 1e-8
_POINTS = 3000
_CELLS = 300
_NOISE = 1e-10  # a smaller share of q is not told from zero


class Crossing(NamedTuple):
    q: float
    is_stable: bool


@dataclass(frozen=True, eq=False)
class MomentGrid:
    """M, M′ and G on a geometric grid of q, which ends where M is no longer finite."""

    q: Array
    square: Array
    growth: Array
    gain: Array

    @staticmethod
    def of(activation: Activation, reach: float) -> MomentGrid:
        found = sweep(activation, np.sqrt(q := np.geomspace(_LEAST, max(reach, USUAL_REACH), _POINTS)))
        kept = np.logical_and.accumulate(np.isfinite(found.m2))
        return MomentGrid(q[kept], found.m2[kept], (found.m2_prime / (2 * found.sigma))[kept], found.g2[kept] ** 2)


@dataclass(frozen=True, eq=False)
class VarianceCurve:
    """f at `q`, and its fixed points in that range. None are listed if it `is_identity`."""

    q: Array
    image: Array
    fixed_points: tuple[Crossing, ...]
    is_identity: bool


@np.errstate(all="ignore")
def crossings(activation: Activation, moments: MomentGrid, sigma_w: float, sigma_b: float) -> list[Crossing] | None:
    """Where f(q) − q changes sign, and q = 0 if that is fixed. None if f is the identity."""
    excess = sigma_w**2 * moments.square + sigma_b**2 - moments.q
    is_signed = np.abs(excess) > _NOISE * moments.q
    if not is_signed.any():
        return None if len(excess) else []
    q, excess = moments.q[is_signed], excess[is_signed]
    start = sigma_w**2 * float(Vectorised(activation)(0.0)) ** 2 + sigma_b**2
    found = [] if start else [Crossing(0.0, bool(excess[0] < 0))]
    if start:
        q, excess = np.append(0, q), np.append(start, excess)
    for at in np.flatnonzero(np.diff(excess > 0)):
        root = q[at] + (q[at + 1] - q[at]) * excess[at] / (excess[at] - excess[at + 1])
        found.append(Crossing(float(root), bool(excess[at] > 0)))
    return found


@np.errstate(all="ignore")
def variance_curve(
    activation: Activation, sigma_w: float, sigma_b: float, low: float, high: float, found: list[Crossing] | None
) -> VarianceCurve:
    least = max(low, high * 1e-7)
    q = np.union1d(np.linspace(least, high, 400), np.geomspace(least, high, 200))
    image = sigma_w**2 * sweep(activation, np.sqrt(q)).m2 + sigma_b**2
    return VarianceCurve(q, image, tuple(each for each in found or () if low <= each.q <= high), found is None)


@dataclass(frozen=True, eq=False)
class CriticalLine:
    """For each q, the initialisation that fixes it with χ = 1: nan if there is none."""

    sigma_w: Array
    sigma_b: Array
    is_stable: Mask

    @staticmethod
    @np.errstate(all="ignore")
    def of(moments: MomentGrid) -> CriticalLine:
        bias = moments.q - moments.square / moments.gain
        bias = np.where(np.abs(bias) < _NOISE * moments.q, 0, bias)
        exists = (moments.gain > 0) & (bias >= 0)
        # Where σ_b² changes sign, the line goes on to the axis.
        meets_axis = np.isfinite(bias) & ~exists & (np.append(exists[1:], False) | np.append(False, exists[:-1]))
        weight = np.where(exists | meets_axis, moments.gain**-0.5, np.nan)
        return CriticalLine(weight, np.sqrt(np.maximum(bias, 0)), moments.growth <= moments.gain * (1 + _NOISE))


@dataclass(frozen=True, eq=False)
class PhaseDiagram:
    """`chi` is taken at the least fixed point, with a row for each `sigma_b`.

    It is inf where there is no fixed point up to the variance `reach`, and nan where χ was not resolved.
    """

    sigma_w: Array
    sigma_b: Array
    chi: Array
    reach: float
    line: CriticalLine
    has_jump: bool


@np.errstate(all="ignore")
def usual_weight(moments: MomentGrid, highest_bias: float) -> float:
    """A σ_w well past the start of the critical line; without one, past the gain that keeps q = 1."""
    line = CriticalLine.of(moments)
    shown = line.sigma_w[np.isfinite(line.sigma_w) & (line.sigma_b <= highest_bias)]
    if len(shown) and shown.min() < 1e6:
        return float(2 * shown.min())
    square = np.interp(1, moments.q, moments.square) if len(moments.q) else 1
    return float(np.clip(2 / np.sqrt(square), 1e-6, 1e6)) if square else 2.0


@np.errstate(all="ignore")
def phase_diagram(
    moments: MomentGrid, weights: tuple[float, float], biases: tuple[float, float], has_jump: bool
) -> PhaseDiagram:
    sigma_w, sigma_b = (np.linspace(max(low, high / 2000), high, _CELLS) for low, high in (weights, biases))
    chi = np.full((_CELLS, _CELLS), np.nan)
    q, count = moments.q, len(moments.q)
    for row, bias in enumerate(sigma_b**2 if count > 1 else ()):
        # f(q) <= q exactly when σ_w² <= (q − σ_b²)/M(q).
        fixing = np.maximum.accumulate(np.where(q > bias, (q - bias) / moments.square, -np.inf))
        first = np.searchsorted(fixing, sigma_w**2)
        ends = np.clip(first, 1, count - 1) + np.array([[-1], [0]])
        before, after = sigma_w**2 * moments.square[ends] + bias - q[ends]
        share = np.clip(before / (before - after), 0, 1)
        gain = (1 - share) * moments.gain[ends[0]] + share * moments.gain[ends[1]]
        chi[row] = np.where(first < count, sigma_w**2 * gain, np.inf)
    return PhaseDiagram(sigma_w, sigma_b, chi, float(q.max(initial=0)), CriticalLine.of(moments), has_jump)
