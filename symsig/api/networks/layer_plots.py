"""The data of the plots `correlation` and `layers`, which is that of `symsig.depth` at a few digits."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from sympy import Expr, Rational, S

from symsig.activation import Activation
from symsig.coordinates.request import Request
from symsig.dynamics.depth.networks import followed
from symsig.dynamics.depth.two_inputs import LayerKernels
from symsig.dynamics.variance.steps import VarianceStep
from symsig.errors import Undecided
from symsig.estimate import phases
from symsig.estimate.vectorised import as_float
from symsig.wiring import Wiring

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DIGITS = 4

_CORRELATIONS = 33
_PLACES = 10**9  # a float that becomes an input keeps this many parts of 1


@dataclass(frozen=True)
class Networks:
    """One network for each activation. Each public method returns what draws its picture."""

    activations: list[Activation]
    labels: list[str]
    sigma_w: Expr
    sigma_b: Expr
    wiring: Wiring
    request: Request

    def layers(self, start: Expr, c: Expr, count: int, width: int | None) -> Callable[[], Figure]:
        from symsig.report.plots import layer_pictures

        found = [self._layers(each, start, c, count, width) for each in self.activations]
        return partial(layer_pictures.layers, list(zip(self.labels, found, strict=True)), self._setting)

    def correlation_maps(self, start: Expr | None, low: float, high: float) -> Callable[[], Figure]:
        """The points crowd towards the ends, where a kink or a jump bends the map most."""
        from symsig.report.plots import layer_pictures

        points = low + (high - low) * np.sin(np.linspace(0, np.pi / 2, _CORRELATIONS)) ** 2
        inputs = [Rational(round(c * _PLACES), _PLACES) for c in points]
        maps = []
        for activation, label in zip(self.activations, self.labels, strict=True):
            q = self._settled(activation) if start is None else start
            images = [self._layers(activation, q, c, 1, None)[1].c for c in inputs]
            maps.append((f"{label} at q = {as_float(q):.4g}", images))
        return partial(layer_pictures.correlation_maps, points, maps, self._setting)

    def _step(self, activation: Activation) -> VarianceStep:
        return VarianceStep(activation, self.request.engine, self.sigma_w, self.sigma_b, self.wiring)

    def _layers(
        self, activation: Activation, start: Expr, c: Expr, count: int, width: int | None
    ) -> tuple[LayerKernels, ...]:
        found, _ = followed(self._step(activation), start, c, count, width, self.request, lambda *_: None)
        if found[1].q.kind == "unknown":
            raise Undecided(found[1].q.reason)
        return found

    def _settled(self, activation: Activation) -> Expr:
        """Roughly the least positive variance that attracts, or 1. Behind a norm, a plain layer's map ignores it."""
        if not self.wiring.has_usual_gains:
            return S.One
        weight, bias = as_float(self._step(activation).gain) ** 0.5, as_float(self.sigma_b)
        found = phases.crossings(
            activation, phases.MomentGrid.of(activation, 100 * (weight**2 + bias**2)), weight, bias
        )
        return next((Rational(f"{point.q:.6g}") for point in found or () if point.is_stable and point.q), S.One)

    @property
    def _setting(self) -> str:
        wiring = self.wiring
        parts = [rf"$\sigma_w = {as_float(self.sigma_w):.6g}$", rf"$\sigma_b = {as_float(self.sigma_b):.6g}$"]
        parts += [f"residual, branch × {as_float(wiring.branch_scale):.4g}"] if wiring.residual else []
        parts += [f"{wiring.norm} norm"] if wiring.is_normalised else []
        parts += [f"dropout {as_float(wiring.dropout):.4g}"] if wiring.dropout else []
        return ", ".join(parts)
