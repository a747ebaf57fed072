"""A kernel E[f(u)·f(v)] and its derivatives in the parameters, enclosed for a whole box of parameters.

A parameter may act in three ways. Through the law, it multiplies the density by the derivative of its logarithm, which
is a quadratic in u and v. Inside a piece, it replaces one factor f by ∂f. And where it moves a jump of one factor, the
flux there is weighted by the mean of the other factor, given that point. So f need not be continuous.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from sympy import Expr

from symsig.activation.pieces.structure import Structure
from symsig.arithmetic.engines import Engine
from symsig.arithmetic.interval import ENTIRE, ZERO, Interval
from symsig.certified.expressions import opaque
from symsig.certified.expressions.constants import enclose
from symsig.certified.expressions.opaque import inserted
from symsig.certified.expressions.reals import Between, finite_enclosure
from symsig.certified.expressions.stable_forms import x
from symsig.certified.integrals.curves import curve
from symsig.certified.integrals.measures import Gaussian
from symsig.certified.quantities import bivariate
from symsig.certified.quantities.bivariate import Pair
from symsig.certified.quantities.gaussian import Stretch
from symsig.certified.smooth import Smooth, smooth
from symsig.dynamics.design.sensitivity import Gradient, Moments, accuracy_of, fluxes, normal_density, varied
from symsig.dynamics.design.unknowns import derivative
from symsig.estimate import panels
from symsig.estimate.vectorised import as_float


@dataclass(frozen=True)
class KernelFamily:
    """A `Family` of one quantity. The correlation lies strictly between −1 and 1."""

    function: Structure
    pair: Pair
    engine: Engine
    is_wide: bool

    def estimates(self) -> list[float]:
        return [panels.kernel(self.function, [as_float(part) for part in self.pair])]

    def values(self, bits: int) -> list[Interval]:
        return [self._mean(self._weighted(0), self._weighted(0), bits)]

    def gradients(self, values: Sequence[Interval], unknowns: Sequence[Between], bits: int) -> list[Gradient]:
        @cache
        def moment(i: int, j: int) -> Interval:
            """E[uⁱ·vʲ·f(u)·f(v)]."""
            if i < j and self.pair.sigma1 == self.pair.sigma2:
                return moment(j, i)
            return self._mean(self._weighted(i), self._weighted(j), bits) if i or j else values[0]

        def change(unknown: Between) -> Interval:
            law = (enclose(weight, bits) * moment(*powers) for powers, weight in self._score(unknown) if weight != 0)
            return sum((*law, *self._inside(unknown, bits), *self._across(unknown, bits)), ZERO)

        return [{unknown: change(unknown) for unknown in unknowns}]

    def _score(self, unknown: Between) -> Iterator[tuple[tuple[int, int], Expr]]:
        """The powers of u and v in the derivative of the density's logarithm, with their coefficients."""
        first, second, c = self.pair
        room = 1 - c**2
        determinant = first**2 * second**2 * room
        yield (0, 0), -derivative(determinant, unknown) / (2 * determinant)
        yield (2, 0), derivative(-1 / (2 * room * first**2), unknown)
        yield (0, 2), derivative(-1 / (2 * room * second**2), unknown)
        yield (1, 1), derivative(c / (room * first * second), unknown)

    def _inside(self, unknown: Between, bits: int) -> Iterator[Interval]:
        moved, plain = self._mapped(lambda function: varied(function, 0, unknown)), self._weighted(0)
        if not all(stretch.curve.annuls((1,)) for stretch in moved):
            yield (first := self._mean(moved, plain, bits))
            yield first if self.pair.sigma1 == self.pair.sigma2 else self._mean(plain, moved, bits)

    def _across(self, unknown: Between, bits: int) -> Iterator[Interval]:
        first, second, c = self.pair
        for point, flux in fluxes(self.function, unknown, 0, 1):
            for own, other in ((first, second), (second, first)) if flux != 0 else ():
                given = Gaussian(c * other * point / own, other * opaque.sqrt(1 - c**2))
                (mean,) = Moments(self.function, ["m1"], given, self.engine, is_wide=True).values(bits)
                yield mean * enclose(flux * inserted(normal_density(Gaussian(0 * own, own)), {x: point}), bits)

    def _weighted(self, power: int) -> bivariate.Function:
        return self._mapped(lambda function: smooth(x**power * function.expr))

    def _mapped(self, change: Callable[[Smooth], Smooth]) -> bivariate.Function:
        return tuple(Stretch(curve((change(p.function),)), p.left, p.right) for p in self.function.pieces)

    def _mean(self, f: bivariate.Function, g: bivariate.Function, bits: int) -> Interval:
        known = ENTIRE
        for value in bivariate.expectation(f, g, self.pair, accuracy_of(bits), self.engine):
            known = finite_enclosure(value)
            if value.kind != "unknown" or self.is_wide:  # more bits would not narrow the box
                break
        return known
