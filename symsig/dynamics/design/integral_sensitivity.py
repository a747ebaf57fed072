"""An integral against length and its derivatives in the parameters, enclosed for a whole box of parameters.

The integrand is taken as 0 outside its ends, so an end that moves is one more jump. The derivative is then that of a
Gaussian coordinate without the density: the integral of ∂f, plus the flux at each breakpoint.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from symsig.activation.pieces.structure import Structure
from symsig.arithmetic.engines import Engine
from symsig.arithmetic.interval import Interval
from symsig.certified.expressions.constants import enclose
from symsig.certified.expressions.reals import Between, finite_enclosure
from symsig.certified.piecewise import Piece
from symsig.certified.quantities import definite
from symsig.dynamics.design.sensitivity import Gradient, accuracy_of, fluxes, varied

_BITS_OF_ESTIMATES = 44


@dataclass(frozen=True)
class IntegralFamily:
    """A `Family` of one quantity."""

    function: Structure
    engine: Engine

    def estimates(self) -> list[float]:
        return [float(self._integral(None, _BITS_OF_ESTIMATES).middle.fractions()[0])]

    def values(self, bits: int) -> list[Interval]:
        return [self._integral(None, bits)]

    def gradients(self, values: Sequence[Interval], unknowns: Sequence[Between], bits: int) -> list[Gradient]:
        def change(unknown: Between) -> Interval:
            across = (enclose(flux, bits) for _, flux in fluxes(self.function, unknown, 0, 1))
            return sum(across, self._integral(unknown, bits))

        return [{unknown: change(unknown) for unknown in unknowns}]

    def _integral(self, unknown: Between | None, bits: int) -> Interval:
        pieces = [Piece(p.left, p.right, varied(p.function, 0, unknown).expr) for p in self.function.pieces]
        return finite_enclosure(definite.integral(pieces, accuracy_of(bits), self.engine))
