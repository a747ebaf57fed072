"""Coordinates and their derivatives in the parameters, enclosed for a whole box of parameters.

A Gaussian coordinate is a sum of integrals ∫h·p over the pieces. Its derivative is Σ∫∂(h·p), plus, for each breakpoint,
its speed times the fall of h·p across it. The bounds on ∂(h·p) hold throughout the box, which justifies this.
The other coordinates are differentiated in their closed forms.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Protocol

import sympy
from sympy import Expr, S

from symsig.activation import Activation
from symsig.activation.pieces.structure import Structure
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
from symsig.certified.smooth import Smooth, smooth
from symsig.coordinates.confirmation import confirm
from symsig.coordinates.signature import closed_forms, gaussian_values, specimens
from symsig.dynamics.design.unknowns import derivative
from symsig.errors import Undecided
from symsig.estimate.panels import Panels
from symsig.estimate.vectorised import as_float
from symsig.exact.algebra.facts import NO_FACTS
from symsig.exact.algebra.forms import NoClosedForm
from symsig.language.names.moments import MOMENTS

QUANTITIES = (*MOMENTS, *closed_forms.SHAPES)

Gradient = dict[Between, Interval]
_Factor = tuple[int, Between | None]
"""φ (0) or φ′ (1), or its derivative in an unknown."""


class Family(Protocol):
    """Quantities of one function, which may hold `Between` constants. Each list has an entry for each quantity."""

    def estimates(self) -> list[float]:
        """With no guarantee."""

    def values(self, bits: int) -> list[Interval]:
        """To about `bits` bits, or as many as the box allows."""

    def gradients(self, values: Sequence[Interval], unknowns: Sequence[Between], bits: int) -> list[Gradient]:
        """Of the quantities, given their values."""


@dataclass(frozen=True)
class Shapes:
    """Quantities that need no Gaussian, such as tv."""

    activation: Activation
    names: Sequence[str]

    def estimates(self) -> list[float]:
        return [as_float(sealed(self._form(name))) for name in self.names]

    def values(self, bits: int) -> list[Interval]:
        return [enclose(sealed(self._form(name)), bits) for name in self.names]

    def gradients(self, values: Sequence[Interval], unknowns: Sequence[Between], bits: int) -> list[Gradient]:
        forms = map(self._form, self.names)
        return [{each: enclose(sealed(derivative(form, each)), bits) for each in unknowns} for form in forms]

    def confirm_forms(self, exact: Shapes, engine: Engine) -> None:
        """Compares the closed forms with enclosures for `exact`, whose parameters are numbers of this box."""
        for name in self.names:
            value = specimens.certified(exact.activation, name, Gaussian(S.Zero, S.One), engine)
            confirm(f"{name} of a family", enclose(sealed(self._form(name))), value)

    def _form(self, name: str) -> Expr:
        try:
            form = closed_forms.SHAPES[name](self.activation.structure, NO_FACTS).value
        except NoClosedForm as failure:
            raise Undecided(f"{name} is differentiated in its closed form, and none was found: {failure}") from None
        if form is sympy.nan or constants.is_infinite(form):
            raise Undecided(f"{name} is not finite")
        return form


@dataclass(frozen=True)
class Moments:
    """Rows of `MOMENTS`, under a law that may hold unknowns too. `is_wide` says that their boxes are."""

    function: Structure
    names: Sequence[str]
    law: Gaussian
    engine: Engine
    is_wide: bool = False

    def estimates(self) -> list[float]:
        mean, sigma = as_float(self.law.mean), as_float(self.law.sigma)
        rule, rows = Panels(self.function, mean, sigma), [MOMENTS[name] for name in self.names]
        levels = {order: rule.values(order) for order in {row.order for row in rows}}
        integrands = (row.integrand(levels.get(0), levels.get(1), rule.points, mean, sigma) for row in rows)
        return [float(rule.mean(each) ** (1 / row.root)) for row, each in zip(rows, integrands, strict=True)]

    def values(self, bits: int) -> list[Interval]:
        rows = [MOMENTS[name] for name in self.names]
        means = self._means([({(row.order, None): row.power}, self._weight(row.name)) for row in rows], bits)
        return [gaussian_values.root(mean.at(bits + 32), row.root) for row, mean in zip(rows, means, strict=True)]

    def gradients(self, values: Sequence[Interval], unknowns: Sequence[Between], bits: int) -> list[Gradient]:
        parts = [(owner, term) for owner in product(self.names, unknowns) for term in self._changes(*owner)]
        means = self._means([term for _, term in parts], bits)

        def change(name: str, value: Interval, unknown: Between) -> Interval:
            row = MOMENTS[name]
            inside = (mean for (owner, _), mean in zip(parts, means, strict=True) if owner == (name, unknown))
            density = self._weight(name) * normal_density(self.law)
            crossings = fluxes(self.function, unknown, row.order, row.power)
            across = (enclose(flux * inserted(density, {x: point}), bits) for point, flux in crossings)
            return sum((*inside, *across), ZERO) / (value ** (row.root - 1) * row.root)

        pairs = zip(self.names, values, strict=True)
        return [{unknown: change(name, value, unknown) for unknown in unknowns} for name, value in pairs]

    def _weight(self, name: str) -> Expr:
        return S(MOMENTS[name].weight(x, self.law.mean, self.law.sigma))

    def _changes(self, name: str, unknown: Between) -> Iterator[tuple[Mapping[_Factor, int], Expr]]:
        """The terms of ∂(h·p)/p, each as powers of factors and a polynomial in x."""
        order, power, weight = MOMENTS[name].order, MOMENTS[name].power, self._weight(name)
        yield {(order, None): power - 1, (order, unknown): 1}, weight * power
        g, sigma = (x - self.law.mean) / self.law.sigma, self.law.sigma
        score = (g * derivative(self.law.mean, unknown) + (g**2 - 1) * derivative(sigma, unknown)) / sigma
        if (change := derivative(weight, unknown) + weight * score) != 0:
            yield {(order, None): power}, change

    def _means(self, terms: Sequence[tuple[Mapping[_Factor, int], Expr]], bits: int) -> list[Interval]:
        """Stops once each mean has its bits or has stopped narrowing, as it does at the width that the box gives it."""
        factors = list(dict.fromkeys(factor for powers, _ in terms for factor, power in powers.items() if power))
        stretches = [
            gaussian.Stretch(curve(tuple(varied(piece.function, *each) for each in factors)), piece.left, piece.right)
            for piece in self.function.pieces
        ]
        if self.is_wide:  # one long sum would charge every node with the error of the largest, which panels do not
            stretches = [part for stretch in stretches for part in self._cut_at_mean(stretch)]
        integrands = [
            Integrand(
                tuple(powers.get(factor, 0) for factor in factors),
                gaussian_values.in_standard_units(weight, self.law.mean, self.law.sigma),
            )
            for powers, weight in terms
        ]
        known, pending = [ENTIRE] * len(integrands), set(range(len(integrands)))
        for index, value in gaussian.expectations(stretches, integrands, self.law, accuracy_of(bits), self.engine):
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


def accuracy_of(bits: int) -> Accuracy:
    return Accuracy(max(1, bits * 3 // 10))


def normal_density(law: Gaussian) -> Expr:
    return sympy.exp(-(((x - law.mean) / law.sigma) ** 2) / 2) / (law.sigma * sympy.sqrt(2 * sympy.pi))


def varied(function: Smooth, order: int, unknown: Between | None) -> Smooth:
    """A piece of φ or φ′, or its derivative in the unknown."""
    level = function if unknown is None else smooth(derivative(function.form, unknown))
    return level.derivative if order else level


def fluxes(function: Structure, unknown: Between, order: int, power: int) -> Iterator[tuple[Expr, Expr]]:
    """Each breakpoint that the unknown moves, with its speed times the fall across it of that power of φ or φ′."""
    for point in function.breakpoints:
        if (speed := derivative(point.point, unknown)) == 0:
            continue
        before, after = limits = point.slopes if order else point.limits
        if any(limit is sympy.nan or constants.is_infinite(limit) for limit in limits):
            raise Undecided(f"{unknown} moves a point where an integrand has no finite limit")
        yield point.point, speed * (before**power - after**power)
