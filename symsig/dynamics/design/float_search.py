"""Points at which a square system nearly holds, in floating point. Nothing rests on them but where a proof starts.

Newton's method follows a narrow, curved valley in a few steps, since it lets the residuals grow on the way. Powell's
dogleg never lets them grow, and so is safer far from a solution; each of its steps is bent to follow the valley.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np
from numpy.linalg import norm

from symsig.errors import DomainError, Undecided
from symsig.estimate.vectorised import Array
from symsig.runtime.budget import spend

Estimate = Callable[[Sequence[float]], Sequence[float]]

_NEWTON_STEPS, _DOGLEG_STEPS, _HALVINGS = 30, 60, 8
_DIFFERENCE = 2.0**-24  # relative; about the root of the error in a residual
_SETTLED = 1e-7
_SMALL, _FURTHEST = 0.125, 1e12  # an unknown is taken to vary on at least the first scale
_OTHER_STARTS = 8


class _Lost(Undecided):
    """The residuals have no finite value at this point."""


def near_solution(estimate: Estimate, start: Sequence[float]) -> list[float] | None:
    """From the start by each method, and then from a few seeded points around it."""
    search, first = FloatSearch(estimate), np.array(start, dtype=float)
    shifts = np.random.default_rng(0).standard_normal((_OTHER_STARTS, len(first))) * (np.abs(first) + _SMALL) / 2
    tries = [(search.dogleg, first), (search.newton, first), *((search.dogleg, first + shift) for shift in shifts)]
    for method, point in tries:
        if (found := method(point)) is not None:
            return list(map(float, found))
    return None


class FloatSearch:
    """Each method gives a point from which Newton's step is negligible, or None."""

    def __init__(self, estimate: Estimate) -> None:
        self._estimate = estimate

    @np.errstate(all="ignore")
    def newton(self, point: Array) -> Array | None:
        """A first step changes no unknown by much more than half, and the limit doubles each time it is reached."""
        with suppress(_Lost):
            values, limit = self._at(point), 0.5
            for _ in range(_NEWTON_STEPS):
                step, is_settled = _newton_step(self._jacobian(point, values), point, values)
                if is_settled:
                    return point + step
                if not step.any():
                    break
                if (length := np.abs(step / (np.abs(point) + _SMALL)).max()) > limit:
                    step, limit = step * limit / length, 2 * limit
                point, values = self._inside_domain(point, step)
        return None

    @np.errstate(all="ignore")
    def dogleg(self, point: Array) -> Array | None:
        """Unknowns are scaled by their effect on the residuals. Where it stalls, Newton's method takes over."""
        with suppress(_Lost):
            values = self._at(point)
            slopes = self._jacobian(point, values)
            scales = np.where(slopes.any(axis=0), norm(slopes, axis=0), 1.0)
            radius, stalls = (float(norm(scales * point)) or 1.0) / 8, 0
            for _ in range(_DOGLEG_STEPS):
                full, is_settled = _newton_step(slopes, point, values)
                if is_settled:
                    return point + full
                step = _dogleg_step(slopes / scales, values, full * scales, radius) / scales
                gain, length, expected = -1.0, float(norm(step * scales)), values + slopes @ step
                with suppress(_Lost):
                    step, following = self._bent(point, step, expected, slopes, scales)
                    gain = float((norm(values) - norm(following)) / (norm(values) - norm(expected)))
                radius = max(radius, 2 * length) if gain > 0.5 else radius if gain > 0.1 else length / 2
                stalls = 0 if gain > 0 and norm(following) < 0.99 * norm(values) else stalls + 1
                if stalls > _HALVINGS:
                    break
                if gain > 1e-4:
                    point, values = point + step, following
                    slopes = self._jacobian(point, values)
                    scales = np.maximum(scales, norm(slopes, axis=0))
        return self.newton(point)

    def _bent(self, point: Array, step: Array, expected: Array, slopes: Array, scales: Array) -> tuple[Array, Array]:
        """The step and the residuals after it, corrected for what the linear model missed if that helps."""
        found, scaled = self._at(point + step), slopes / scales
        damping = norm(found - expected) / norm(step * scales)  # keeps the correction below half the step
        damped = np.vstack([scaled, damping * np.eye(len(step))])
        if np.isfinite(damped).all():
            correction = np.linalg.lstsq(damped, np.append(expected - found, 0 * step), rcond=None)[0] / scales
            with suppress(_Lost):
                if norm(other := self._at(point + step + correction)) < norm(found):
                    return step + correction, other
        return step, found

    def _at(self, point: Array) -> Array:
        spend(500)
        with suppress(Undecided, DomainError):
            values = np.array(self._estimate(point.tolist()) if np.abs(point).max() < _FURTHEST else np.nan)
            if np.isfinite(values).all():
                return values
        raise _Lost

    def _inside_domain(self, point: Array, step: Array) -> tuple[Array, Array]:
        for halvings in range(_HALVINGS):
            with suppress(_Lost):
                return (following := point + step / 2**halvings), self._at(following)
        raise _Lost

    def _jacobian(self, point: Array, values: Array) -> Array:
        def column(shift: Array) -> Array:
            try:
                return np.asarray((self._at(point + shift) - values) / shift.sum())
            except _Lost:
                return np.asarray((values - self._at(point - shift)) / shift.sum())

        slopes = np.transpose([column(shift) for shift in np.diag(_DIFFERENCE * (np.abs(point) + _SMALL))])
        if not np.isfinite(slopes).all():
            raise _Lost
        return slopes


def _newton_step(slopes: Array, point: Array, values: Array) -> tuple[Array, bool]:
    """The shortest among the best, if the Jacobian is singular; and whether the equations hold for all it can tell."""
    sizes = np.abs(point) + 1
    reach = np.abs(slopes) @ sizes
    weights = 1 / np.where(reach > 1e-300, reach, 1)
    step = -sizes * np.linalg.lstsq(weights[:, None] * slopes * sizes, weights * values, rcond=1e-12)[0]
    return step, bool((np.abs(step) <= _SETTLED * sizes).all() and (np.abs(values) <= _SETTLED * reach + 1e-14).all())


def _dogleg_step(slopes: Array, values: Array, full: Array, radius: float) -> Array:
    """Where the path leaves the ball: it runs downhill to the least residual on that line, and on to Newton's step."""
    if norm(full) <= radius:
        return full
    downhill = -slopes.T @ values
    corner = downhill * (norm(downhill) / norm(slopes @ downhill)) ** 2
    if norm(corner) >= radius:
        return np.asarray(corner * radius / norm(corner))
    leg = full - corner
    along, room = corner @ leg, radius**2 - corner @ corner
    return np.asarray(corner + leg * room / (along + np.sqrt(along**2 + room * (leg @ leg))))
