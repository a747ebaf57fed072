"""A gated unit y = ψ(a)·φ(b), with a function on the value branch too. Each quantity is an integral over (a, b)."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import sympy
from sympy import Expr

from symsig.activation import Activation
from symsig.certified.expressions import constants
from symsig.certified.expressions.accuracy import Accuracy
from symsig.certified.expressions.reals import Real
from symsig.certified.integrals.curves import curve
from symsig.certified.quantities import bivariate
from symsig.certified.quantities.bivariate import Pair
from symsig.certified.quantities.gaussian import Stretch
from symsig.certified.smooth import smooth
from symsig.coordinates.kernels import made_exact, product_constant
from symsig.dynamics.covariance.centred_means import CentredMeans
from symsig.dynamics.covariance.gated import GatedMoments
from symsig.values import Value

Powers = tuple[int, int]
"""Of a function and of its derivative."""


@dataclass(frozen=True)
class GatedPair:
    """`means` are those of the gate φ, `value` is ψ, and the pair is (a, b)."""

    means: CentredMeans
    value: Activation
    branches: Pair

    def moments(self) -> GatedMoments:
        value_sigma, sigma, c = self.branches
        first, second = self._mean((1, 0), (1, 0)), self._mean((2, 0), (2, 0))
        value_gain, gate_gain = self._mean((0, 2), (2, 0)), self._mean((2, 0), (0, 2))
        # ‖w·ψ′(a)·φ(b) + v·ψ(a)·φ′(b)‖², where ‖w‖ = σ_a, ‖v‖ = σ_b and w·v = c·σ_a·σ_b.
        cross = 2 * c * value_sigma * sigma * self._mean((1, 1), (1, 1))
        gradient = value_sigma**2 * value_gain + sigma**2 * gate_gain + cross
        return GatedMoments(*map(self.means.value, (first, second, second - first**2, value_gain, gate_gain, gradient)))

    def _mean(self, of_value: Powers, of_gate: Powers) -> Real:
        return self.means.real("a Gaussian mean", (of_value, of_gate), partial(self._improving, of_value, of_gate))

    def _improving(self, of_value: Powers, of_gate: Powers, accuracy: Accuracy) -> Iterator[Value]:
        gate, last = self.means.activation, None
        f, g = _product(self.value, of_value), _product(gate, of_gate)
        for last in bivariate.expectation(f, g, self.branches, accuracy, self.means.engine):
            yield last

        def closed_form() -> Expr | None:
            return product_constant((self.value, gate), (f, g), self.branches)

        if last is not None and (self.branches.is_degenerate or not constants.sign(self.branches.c)):
            yield made_exact(last, closed_form, f"an average of ({self.value.formula})*({gate.formula})")


def _product(activation: Activation, powers: Powers) -> bivariate.Function:
    return tuple(
        Stretch(curve((smooth(sympy.Mul(p.phi ** powers[0], p.dphi ** powers[1])),)), p.left, p.right)
        for p in activation.pieces
    )
