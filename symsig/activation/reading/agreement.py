"""Compares a core term with a function of float arrays, on a grid that has the term's kinks and both signs of zero.

This is a guard against misreading, and proves nothing. To tell rounding from a real difference, the term is evaluated
many times with every step disturbed by more than single precision would. The function has to lie near those values.
So the tolerance grows where the term cancels, and a point at which the term overflows or has no value is passed over.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from types import MappingProxyType

import numpy as np
from numpy.typing import ArrayLike

from symsig.activation.reading.float_values import Floats, FloatValues
from symsig.syntax.terms import Term

TRIAL_VALUE = 0.625
"""For a parameter that has no value."""

_RUNS = 32
_RELATIVE_NOISE = 2.0**-21  # four units in the last place of a single
_ABSOLUTE_NOISE = float(np.finfo(np.float32).tiny)  # what a single may lose to underflow
_SPREADS = 2  # how far the function may lie outside the disturbed values, in units of their spread
_MODERATE = 8
_MOST_KINKS = 256
_BISECTIONS = 32  # enough to hit a kink exactly if it is a single
_BESIDE_A_KINK = 2.0**-12


@dataclass(frozen=True)
class Mismatch:
    """At `point` the function gives `computed`, and the term `expected`."""

    point: float
    computed: float
    expected: float


def mismatches(
    term: Term, function: Callable[[Floats], ArrayLike], parameters: Mapping[str, float] = MappingProxyType({})
) -> list[Mismatch]:
    """The points at which the two differ, those nearest to 1 in size first. `function` is called once."""
    points = _grid(term, parameters)
    computed = np.broadcast_to(np.asarray(function(points.copy()), dtype=float), points.shape)
    shape = (_RUNS, points.size)
    runs = np.broadcast_to(FloatValues({**parameters, "x": points}, _disturbance(shape)).of(term), shape)
    least, greatest = runs.min(axis=0), runs.max(axis=0)
    slack = _SPREADS * (greatest - least) + _RELATIVE_NOISE * _operand_sizes(points, runs[0]) + _ABSOLUTE_NOISE
    differs = ~np.isnan(slack) & ~((least - slack <= computed) & (computed <= greatest + slack))
    found = [
        Mismatch(*map(float, row)) for row in zip(points[differs], computed[differs], runs[0][differs], strict=True)
    ]
    return sorted(found, key=lambda mismatch: abs(abs(mismatch.point) - 1))


def _operand_sizes(points: Floats, values: Floats) -> Floats:
    """The function may cancel where the term does not, as x·(1 + erf) does beside x·erfc, in operands of this size."""
    scale = min(1.0, np.nanmax(np.abs(values[np.abs(points) <= _MODERATE]), initial=0))
    return np.abs(values) + scale * np.maximum(1, np.abs(points))


def _disturbance(shape: tuple[int, int]) -> Callable[[Floats], Floats]:
    """The first run is left undisturbed, and so is an exact zero."""
    generator = np.random.default_rng(0)

    def disturbed(value: Floats) -> Floats:
        noise = generator.uniform(-1, 1, shape)
        noise[0] = 0
        return value + noise * (_RELATIVE_NOISE * np.abs(value) + _ABSOLUTE_NOISE * (value != 0))

    return disturbed


def _grid(term: Term, parameters: Mapping[str, float]) -> Floats:
    """Round numbers, others of every moderate size, and each kink with a point on either side. All are singles."""
    sizes = np.concatenate([np.arange(0, _MODERATE, 0.25), np.geomspace(1e-6, 1e6, 60)])
    points = np.unique(np.concatenate([-sizes, sizes]).astype(np.float32)).astype(float)
    kinks = _kinks(term, parameters, points)
    points = np.concatenate([points, kinks, kinks * (1 - _BESIDE_A_KINK), kinks * (1 + _BESIDE_A_KINK)])
    return np.concatenate([[0.0, -0.0], np.unique(points[points != 0].astype(np.float32))], dtype=float)


def _kinks(term: Term, parameters: Mapping[str, float], points: Floats) -> Floats:
    """Where a switch of the term changes its sign between two neighbouring points."""

    def signs(at: Floats) -> Floats:
        values = FloatValues({**parameters, "x": at})
        values.of(term)
        return np.sign([np.broadcast_to(switch, at.shape) for switch in values.switches]).reshape(-1, at.size)

    on_grid = signs(points)
    switches, places = (indices[:_MOST_KINKS] for indices in np.nonzero(on_grid[:, :-1] * on_grid[:, 1:] < 0))
    low, high = points[places], points[places + 1]
    for _ in range(_BISECTIONS if places.size else 0):
        middle = (low + high) / 2
        is_before = signs(middle)[switches, np.arange(places.size)] == on_grid[switches, places]
        low, high = np.where(is_before, middle, low), np.where(is_before, high, middle)
    return high
