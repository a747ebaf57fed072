"""Coordinates and their derivatives in the parameters, enclosed for a whole box of parameters.

A Gaussian coordinate is a sum of integrals ∫h·p over the pieces. Its derivative is Σ∫∂(h·p), plus, for each breakpoint,
its speed times the fall of h·p across it. The bounds on ∂(h·p) hold throughout the box, which justifies this.
The other coordinates are differentiated in their closed forms.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import sympy
from sympy import Expr, S

from symsig.activation import Activation
from symsig.arithmetic.engines import Engine
from symsig.arithmetic.interval import ENTIRE, ZERO, Interval
from symsig.certified.expressions import constants
from symsig.certified.expressions.accuracy import Accuracy, enclosure_of
from symsig.certified.expressions.constants import enclose
from symsig.certified.expressions.opaque import inserted
from symsig.certified.expressions.reals import Between, is_number
from symsig.certified.expressions.stable_forms import x
from symsig.certified.integrals.curves import curve
from symsig.certified.integrals.measures import Gaussian
from symsig.certified.integrals.quadrature import Integrand
from symsig.certified.quantities import gaussian
from symsig.certified.quantities.special import sealed
from symsig.certified.smooth import smooth
from symsig.coordinates.confirmation import confirm
from symsig.coordinates.signature import closed_forms, gaussian_values, specimens
from symsig.dynamics.design.unknowns import derivative
from symsig.errors import Undecided
from symsig.exact.algebra.facts import NO_FACTS
from symsig.exact.algebra.forms import NoClosedForm
from symsig.language.names.moments import MOMENTS

QUANTITIES = (*MOMENTS, *closed_forms.SHAPES)

Gradient = dict[Between, Interval]


@dataclass(frozen=True)
class Family:
    """An activation and a law, either of which may hold `Between` constants. `is_wide` says that their boxes are."""

    activation: Activation
    law: Gaussian
    engine: Engine
    is_wide: bool = False

    def values(self, names: Sequence[str], bits: int) -> dict[str, Interval]:
        """To about `bits` bits, or as many as the box allows."""
        averaged = [name for name in names if name in MOMENTS]
        integrands = [gaussian_values.integrand(name, self.law) for name in averaged]
        means = self._means(gaussian_values.stretches(self.activation), integrands, bits)
        found = {
            name: gaussian_values.root(mean.at(bits + 32), MOMENTS[name].root)
            for name, mean in zip(averaged, means, strict=True)
        }
        return {name: found[name] if name in found else enclose(sealed(self._form(name)), bits) for name in names}

    def gradients(self, values: dict[str, Interval], unknowns: Sequence[Between], bits: int) -> dict[str, Gradient]:
        """Of the quantities that have these values. One curve holds φ, φ′, and then ∂φ and ∂φ′ for each unknown."""
        stretches = []
        for piece in self.activation.pieces:
            levels = (piece.function, *(smooth(derivative(piece.function.form, unknown)) for unknown in unknowns))
            functions = tuple(function for level in levels for function in (level, level.derivative))
            stretches.append(gaussian.Stretch(curve(functions), piece.left, piece.right))
        parts = [
            ((name, unknown), integrand)
            for name, unknown in product(values, unknowns)
            if name in MOMENTS
            for integrand in self._changes(name, unknown, unknowns)
        ]
        means = self._means(stretches, [integrand for _, integrand in parts], bits)

        def change(name: str, unknown: Between) -> Interval:
            if name not in MOMENTS:
                return enclose(sealed(derivative(self._form(name), unknown)), bits)
            inside = (mean for (owner, _), mean in zip(parts, means, strict=True) if owner == (name, unknown))
            total = sum((*inside, *(enclose(flux, bits) for flux in self._fluxes(name, unknown))), ZERO)
            degree = MOMENTS[name].root
            return total / (values[name] ** (degree - 1) * degree)

        return {name: {unknown: change(name, unknown) for unknown in unknowns} for name in values}

    def confirm_forms(self, names: Sequence[str], exact: Family) -> None:
        """Compares the closed forms with enclosures for `exact`, whose parameters are numbers of this box."""
        for name in closed_forms.SHAPES.keys() & set(names):
            value = specimens.certified(exact.activation, name, exact.law, self.engine)
            confirm(f"{name} of a family", enclose(sealed(self._form(name))), value)

    def _form(self, name: str) -> Expr:
        try:
            form = closed_forms.SHAPES[name](self.activation.structure, NO_FACTS).value
        except NoClosedForm as failure:
            raise Undecided(f"{name} is differentiated in its closed form, and none was found: {failure}") from None
        if form is sympy.nan or constants.is_infinite(form):
            raise Undecided(f"{name} is not finite")
        return form

    def _weight(self, name: str) -> Expr:
        return S(MOMENTS[name].weight(x, self.law.mean, self.law.sigma))

    def _integrand(self, powers: tuple[int, ...], weight: Expr) -> Integrand:
        return Integrand(powers, gaussian_values.in_standard_units(weight, self.law.mean, self.law.sigma))

    @property
    def _density(self) -> Expr:
        mean, sigma = self.law.mean, self.law.sigma
        return sympy.exp(-(((x - mean) / sigma) ** 2) / 2) / (sigma * sympy.sqrt(2 * sympy.pi))

    def _changes(self, name: str, unknown: Between, unknowns: Sequence[Between]) -> Iterator[Integrand]:
        """The terms of ∂(h·p)/p."""
        (level, slope), weight = MOMENTS[name].powers, self._weight(name)
        lower, varied = ((level - 1, 0), (1, 0)) if level else ((0, slope - 1), (0, 1))
        changes = [power * (other == unknown) for other in unknowns for power in varied]
        yield self._integrand((*lower, *changes), weight * (level + slope))
        g, sigma = (x - self.law.mean) / self.law.sigma, self.law.sigma
        score = (g * derivative(self.law.mean, unknown) + (g**2 - 1) * derivative(sigma, unknown)) / sigma
        if (change := derivative(weight, unknown) + weight * score) != 0:
            yield self._integrand((level, slope, *[0] * len(changes)), change)

    def _fluxes(self, name: str, unknown: Between) -> Iterator[Expr]:
        level, slope = MOMENTS[name].powers
        for point in self.activation.breakpoints:
            if (speed := derivative(point.point, unknown)) == 0:
                continue
            before, after = limits = point.limits if level else point.slopes
            if any(limit is sympy.nan or constants.is_infinite(limit) for limit in limits):
                raise Undecided(f"{unknown} moves a point where the integrand of {name} has no finite limit")
            fall = before ** (level + slope) - after ** (level + slope)
            yield speed * fall * inserted(self._weight(name) * self._density, {x: point.point})

    def _means(self, stretches: list[gaussian.Stretch], integrands: list[Integrand], bits: int) -> list[Interval]:
        """Stops once each mean has its bits or has stopped narrowing, as it does at the width that the box gives it."""
        known, pending = [ENTIRE] * len(integrands), set(range(len(integrands)))
        accuracy = Accuracy(max(1, bits * 3 // 10))
        if self.is_wide:  # one long sum would charge every node with the error of the largest, which panels do not
            stretches = [part for stretch in stretches for part in self._cut_at_mean(stretch)]
        for index, value in gaussian.expectations(stretches, integrands, self.law, accuracy, self.engine):
            before, known[index] = known[index], enclosure_of(value)
            if not is_number(value) or not known[index].finite:
                raise Undecided(f"a Gaussian mean has no finite bound: {value.reason}")
            if value.kind != "unknown" or (before.finite and known[index].width_exponent > before.width_exponent - 4):
                pending.discard(index)
            if not pending:
                break
        return known

    def _cut_at_mean(self, stretch: gaussian.Stretch) -> list[gaussian.Stretch]:
        centre = enclose(self.law.mean).middle
        cut = constants.rational(centre.fractions()[0])
        if all(end.is_infinite or (enclose(end.point) - centre).sign == end.side for end in stretch.ends):
            return [replace(stretch, right=cut), replace(stretch, left=cut)]
        return [stretch]
