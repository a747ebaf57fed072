"""A square system of equations in the parameters of an activation, with its residuals and Jacobian on a box."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from sympy import Expr, S

from symsig.activation import Activation
from symsig.activation.pieces.cuts import Cutter
from symsig.activation.reading.sources import Reading
from symsig.arithmetic.engines import Engine
from symsig.arithmetic.interval import ENTIRE, NONNEGATIVE, Interval
from symsig.certified.expressions import constants
from symsig.certified.expressions.constants import enclose
from symsig.certified.expressions.reals import Between
from symsig.certified.integrals.measures import Gaussian
from symsig.dynamics.design.sensitivity import QUANTITIES, Family
from symsig.dynamics.design.targets import Target
from symsig.dynamics.design.unknowns import derivative, with_values
from symsig.errors import DomainError, Undecided
from symsig.language.names.moments import MOMENTS

NEVER_NEGATIVE = (*(name for name, row in MOMENTS.items() if row.is_never_negative), "tv", "C", "lipschitz")


@dataclass(frozen=True)
class System:
    """`fixed` holds the other names that equations may use. Those in `law` give the Gaussian's mean and σ."""

    reading: Reading
    targets: tuple[Target, ...]
    unknowns: tuple[str, ...]
    fixed: Mapping[str, Expr]
    law: tuple[str, str]
    engine: Engine

    @cached_property
    def quantities(self) -> list[str]:
        used = set().union(*(target.names for target in self.targets)) - {*self.unknowns, *self.fixed}
        return [name for name in QUANTITIES if name in used]

    def family(self, parameters: Sequence[Expr]) -> Family:
        """Raises `DomainError` if the activation lacks a value somewhere."""
        values = {**self.fixed, **dict(zip(self.unknowns, parameters, strict=True))}
        law = Gaussian(*(values[name] for name in self.law))
        if constants.sign(law.sigma) <= 0:
            raise DomainError("sigma is a standard deviation, and must be positive.")
        reading = replace(self.reading, term=with_values(self.reading.term, values), free=())
        return Family(Activation(reading), law, self.engine)

    def residual(self, target: Target, unknowns: Sequence[Between]) -> Expr:
        values = {**self.fixed, **{unknown.label: unknown for unknown in unknowns}}
        return Cutter(target.source).value(with_values(target.residual, values), S.Zero)

    def impossible(self) -> Target | None:
        """An equation that fails whatever the parameters are, since some coordinates are never negative."""
        ranges = {name: NONNEGATIVE if name in NEVER_NEGATIVE else ENTIRE for name in self.quantities}
        anything = [Between.over(name, ranges.get(name, ENTIRE)) for name in (*self.quantities, *self.unknowns)]
        for target in self.targets:
            with suppress(Undecided, DomainError):
                if enclose(self.residual(target, anything)).sign:
                    return target
        return None

    def at(self, point: Sequence[Fraction], bits: int) -> Linearisation:
        """On a box around the point that is too narrow to cost any of the bits."""
        prec = 2 * bits + 256
        return self.over([Interval.of(number, prec) + Interval.within(-bits - 192) for number in point], bits, False)

    def over(self, box: Sequence[Interval], bits: int, is_wide: bool = True) -> Linearisation:
        parameters = [Between.over(name, side) for name, side in zip(self.unknowns, box, strict=True)]
        family = replace(self.family(parameters), is_wide=is_wide)
        return Linearisation(self, family, box, parameters, family.values(self.quantities, bits), bits)


@dataclass(frozen=True)
class Linearisation:
    """Each enclosure holds at every point of `box`, which `parameters` range over."""

    system: System
    family: Family
    box: Sequence[Interval]
    parameters: list[Between]
    values: dict[str, Interval]
    bits: int

    @cached_property
    def _quantities(self) -> list[Between]:
        return [Between.over(name, value) for name, value in self.values.items()]

    @cached_property
    def _residuals(self) -> list[Expr]:
        return [self.system.residual(target, (*self.parameters, *self._quantities)) for target in self.system.targets]

    @cached_property
    def residuals(self) -> list[Interval]:
        return [enclose(residual, self.bits + 32) for residual in self._residuals]

    def jacobian(self, bits: int) -> list[list[Interval]]:
        """A row for each equation, by the chain rule through the coordinates."""
        gradients = self.family.gradients(self.values, self.parameters, bits)

        def entry(residual: Expr, parameter: Between) -> Interval:
            total = enclose(derivative(residual, parameter), bits + 32)
            for quantity in self._quantities:
                total += enclose(derivative(residual, quantity), bits + 32) * gradients[quantity.label][parameter]
            return total

        return [[entry(residual, parameter) for parameter in self.parameters] for residual in self._residuals]
