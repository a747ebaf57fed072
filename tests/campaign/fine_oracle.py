"""TV(φ′) and C to ten digits in floats, with no help from symsig, for a formula without waves.

The turning points of φ′, the kinks and the zeros of the residual are bracketed on a grid, and then narrowed to the last
bit. A quantity is given only if its tails settle and two unrelated grids agree to eleven digits.
"""

import numpy as np

from tests.campaign.oracle import changes, hides_kinks, kinks, panels

_FURTHEST = 1e14
_STEPS = 1 / 97, 1 / 61
_NOISE = 2e-13


def _grid(step):
    """Even steps near 0, steps in proportion from 8 on, and longer ones from 1,000. No point is a round number."""
    near = 8 * np.sinh(np.arange(0.3183 * step / 8, np.arcsinh(1000 / 8), step / 8))
    half = np.concatenate([near, np.geomspace(1001, _FURTHEST, round(3 / step))])
    return np.concatenate([-half[::-1] * 1.001, half])


def _turning_points(function, x):
    """Near each sample that passes both its neighbours by more than noise."""
    values = function(x)
    steps = np.diff(values)
    (turns,) = np.nonzero((steps[1:] * steps[:-1] <= 0) & (abs(steps[1:]) + abs(steps[:-1]) > 1e-14))
    low, high, side = x[turns], x[turns + 2], np.sign(steps[turns] - steps[turns + 1])
    for _ in range(9):
        points = np.linspace(low, high, 17, axis=1)
        best = np.clip((function(points) * side[:, None]).argmax(axis=1), 1, 15)
        low, high = (points[np.arange(turns.size), best + shift] for shift in (-1, 1))
    return (low + high) / 2


def _variation(formula, x, low, high):
    def slope(points):
        return formula.at(points).slope

    room = 1e-14 * (1 + abs(low))  # the slope at a kink itself may be that of neither side
    x = np.union1d(x, [low - room, high + room])
    turns = _turning_points(slope, x)
    x = np.union1d(x, turns[(abs(turns[:, None] - low) > room).all(axis=1)])
    steps = abs(np.diff(slope(x)))
    return steps.sum() if steps[abs(x[1:]) > _FURTHEST / 100].sum() < 1e-11 * steps.sum() + _NOISE else np.nan


def _peak(formula, x, low, side):
    """The supremum of |∫ residual| on one half-line."""
    alpha = formula.at(np.array([side * _FURTHEST])).slope[0]
    alpha = alpha if abs(alpha) > 1e-12 else 0

    def residual(t):
        return formula.at(side * t).value - alpha * side * t

    # Against a line, floats lose the residual far out. There it has to look like rounding.
    t = np.sort(side * x[side * x > 0])
    is_lost = abs(residual(t)) <= 1e-15 * abs(alpha) * t
    if alpha and not is_lost[t > 500].all():
        return np.nan
    t = t[: np.nonzero(~is_lost)[0].max(initial=0) + 2] if alpha else t
    zeros = changes(lambda points: [residual(points) > 0], t)[0]
    edges = np.union1d(t[::6], [0, *t[t > 1000], t[-1], *zeros, *(point for point in side * low if 0 < point < t[-1])])
    (parts,), (gaps,) = panels(lambda points: [residual(points)], edges)
    peak = abs(np.cumsum(parts)).max()
    doubt = gaps.sum() + abs(parts[edges[1:] > _FURTHEST / 100]).sum() + 1e-15 * abs(alpha) * t[-1] ** 2
    return peak if doubt < 3e-11 * peak + _NOISE else np.nan


def shape(formula, fineness=1):
    """Bounds on tv and C, where they are found."""
    found = []
    for step in _STEPS:
        x = _grid(step / fineness)
        (low, high), at = kinks(formula, x), formula.at(x)
        if low.size > 200 or not np.isfinite([at.value, at.slope]).all() or hides_kinks(formula, x):
            return {}
        tv = np.nan if formula.traits else _variation(formula, x, low, high)
        found.append((tv, np.max([_peak(formula, x, low, side) for side in (1, -1)])))
    pairs = zip(("tv", "C"), *found, strict=True)
    agreeing = {name: first for name, first, second in pairs if abs(first - second) < 1e-11 * first + _NOISE}
    return {
        name: (value * (1 - 5e-11) - 5 * _NOISE, value * (1 + 5e-11) + 5 * _NOISE) for name, value in agreeing.items()
    }
