"""A square system of equations between closed terms, with its residuals and Jacobian on a box of parameters.

The quantities in a term are worked out from the inside. Each becomes a `Between` constant of the terms around it, and
the chain rule joins their gradients.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import sympy
from sympy import Expr, S

from symsig.activation.pieces.cuts import Cutter, Known
from symsig.activation.reading.sources import Reading
from symsig.arithmetic.engines import Engine
from symsig.arithmetic.interval import ENTIRE, NONNEGATIVE, ONE, ZERO, Interval
from symsig.certified.expressions import constants
from symsig.certified.expressions.constants import enclose
from symsig.certified.expressions.reals import Between
from symsig.dynamics.design.contraction import Matrix
from symsig.dynamics.design.families import Families
from symsig.dynamics.design.sensitivity import QUANTITIES, Family, Gradient, Shapes
from symsig.dynamics.design.targets import Target
from symsig.dynamics.design.unknowns import derivative, with_values
from symsig.errors import DomainError, Undecided
from symsig.estimate.vectorised import as_float
from symsig.language.names.moments import MOMENTS
from symsig.syntax.scoping import CONSTANTS
from symsig.syntax.terms import Mean, Name, Quantity, Term
from symsig.syntax.traversal import map_children, walk

NEVER_NEGATIVE = (*(name for name, row in MOMENTS.items() if row.is_never_negative), "tv", "C", "lipschitz")

_WIDENING = 96  # bits

_Measure = Callable[[Family, Sequence[str], Sequence[Expr]], Sequence[Expr]]
"""Constants to stand for a family's quantities, given their labels and the constants that the family was made from."""


@dataclass(frozen=True)
class System:
    """`fixed` holds the other names that equations may use.

    A coordinate that stands alone is one of `reading`, under the Gaussian whose mean and σ have the names in `law`.
    """

    reading: Reading | None
    targets: tuple[Target, ...]
    unknowns: tuple[str, ...]
    fixed: Mapping[str, Expr]
    law: tuple[str, str]
    engine: Engine

    @cached_property
    def _coordinates(self) -> list[str]:
        used = set().union(*(target.names for target in self.targets)) - {*self.unknowns, *self.fixed}
        return [name for name in QUANTITIES if name in used]

    @cached_property
    def is_nested(self) -> bool:
        """Whether one quantity is an argument of another."""
        outer = (node for each in self.targets for node in walk(each.residual) if isinstance(node, Quantity | Mean))
        inner = (part for node in outer for part in walk(node) if part is not node)
        coordinates = set(map(Name, self._coordinates))
        return any(isinstance(part, Quantity | Mean) or part in coordinates for part in inner)

    def residuals(self, parameters: Sequence[Expr], measure: _Measure, is_wide: bool = False) -> list[Expr]:
        """Raises `DomainError` if a function lacks a value somewhere."""
        values = {**self.fixed, **dict(zip(self.unknowns, parameters, strict=True))}
        if self.reading is not None:
            families, term = Families(self.reading.source, self.engine, is_wide), with_values(self.reading.term, values)
            for names, family in families.of_activation(term, self._coordinates, *(values[n] for n in self.law)):
                values.update(zip(names, measure(family, names, parameters), strict=True))
        measured: dict[Term, Expr] = {}

        def reduced(term: Term, source: str) -> Term:
            inner = map_children(term, lambda child: reduced(child, source))
            if not isinstance(inner, Quantity | Mean):
                return inner
            if inner not in measured:
                inputs = [node.value for node in walk(inner) if isinstance(node, Known)]
                family = Families(source, self.engine, is_wide).of_quantity(inner)
                (measured[inner],) = measure(family, [f"{inner.label}, number {len(measured) + 1}"], inputs)
            return Known(measured[inner], span=term.span)

        return [
            Cutter(target.source).value(reduced(with_values(target.residual, values), target.source), S.Zero)
            for target in self.targets
        ]

    def impossible(self) -> str | None:
        """An equation that fails whatever the parameters are, since some quantities are never negative."""
        for target in self.targets:
            signed: dict[str, None] = {}
            with suppress(Undecided, DomainError):
                if enclose(Cutter(target.source).value(self._unbound(target.residual, signed), S.Zero)).sign:
                    because = f", since {', '.join(signed)} cannot be negative" if signed else ""
                    return f"{target.text} never holds{because}"
        return None

    def _unbound(self, term: Term, signed: dict[str, None]) -> Term:
        """With each unknown and quantity free to take any value of its kind. Adds the signed ones to `signed`.

        An x is the variable of a derivative, and stays.
        """
        if isinstance(term, Name) and term.name in self.fixed:
            return Known(self.fixed[term.name])
        if isinstance(term, Name) and term.name not in (*CONSTANTS, "x"):
            label, is_signed = term.name, term.name in NEVER_NEGATIVE and term.name not in self.unknowns
        elif isinstance(term, Quantity | Mean):
            label, is_signed = term.label, isinstance(term, Quantity) and term.name in NEVER_NEGATIVE
        else:
            return map_children(term, lambda child: self._unbound(child, signed))
        if is_signed:
            signed[label] = None
        return Known(Between.over(label, NONNEGATIVE if is_signed else ENTIRE))

    def estimate(self, point: Sequence[float]) -> list[float]:
        def measure(family: Family, labels: Sequence[str], inputs: Sequence[Expr]) -> list[Expr]:
            return list(map(_rational, family.estimates()))

        return list(map(as_float, self.residuals(list(map(_rational, point)), measure)))

    def over(self, box: Sequence[Interval], bits: int, is_wide: bool) -> Tangents:
        return Tangents(self, box, bits, is_wide)


def _rational(number: float) -> Expr:
    try:
        return sympy.Rational(*float(number).as_integer_ratio())
    except (OverflowError, ValueError):
        raise Undecided("an estimate is not finite") from None


@dataclass(frozen=True)
class _Step:
    """A family, the varying constants that it was made from, and its quantities."""

    family: Family
    inputs: list[Between]
    values: list[Interval]
    outputs: list[Between]


class Tangents:
    """The `Linearisation` of a system. Each enclosure holds at every point of the box."""

    def __init__(self, system: System, box: Sequence[Interval], bits: int, is_wide: bool) -> None:
        self._system, self.box, self.bits = system, box, bits
        self._parameters = [Between.over(name, side) for name, side in zip(system.unknowns, box, strict=True)]
        # Quadrature widens its parameters' boxes, so a quantity that becomes one has to be as narrow as the others.
        finest = min(-side.width_exponent for side in box) if is_wide else bits + _WIDENING
        self._value_bits = max(bits, finest) if system.is_nested else bits
        self._varying = set(self._parameters)
        self._steps: list[_Step] = []
        self._residuals = system.residuals(self._parameters, self._measured, is_wide)

    def _measured(self, family: Family, labels: Sequence[str], inputs: Sequence[Expr]) -> list[Between]:
        values = family.values(self._value_bits)
        outputs = [Between.over(label, value) for label, value in zip(labels, values, strict=True)]
        varying = [each for each in dict.fromkeys(inputs) if each in self._varying]
        self._steps.append(_Step(family, varying, values, outputs))
        self._varying.update(outputs if varying else ())
        return outputs

    @cached_property
    def residuals(self) -> list[Interval]:
        return [enclose(residual, self.bits + 32) for residual in self._residuals]

    def jacobian(self, bits: int) -> Matrix:
        rows = {own: [ONE if own == other else ZERO for other in self._parameters] for own in self._parameters}

        def chained(gradient: Gradient) -> list[Interval]:
            columns = range(len(self._parameters))
            return [sum((slope * rows[inner][k] for inner, slope in gradient.items()), ZERO) for k in columns]

        for step in (step for step in self._steps if step.inputs):
            gradients = step.family.gradients(step.values, step.inputs, bits)
            rows.update(zip(step.outputs, list(map(chained, gradients)), strict=True))
        return [
            chained({inner: enclose(derivative(residual, inner), bits + 32) for inner in rows})
            for residual in self._residuals
        ]

    def confirm(self, point: Sequence[Fraction]) -> None:
        steps = iter(self._steps)

        def measure(exact: Family, labels: Sequence[str], inputs: Sequence[Expr]) -> list[Expr]:
            step = next(steps)
            if isinstance(step.family, Shapes) and isinstance(exact, Shapes):
                step.family.confirm_forms(exact, self._system.engine)
            return [constants.rational(value.middle.fractions()[0]) for value in step.values]

        if any(isinstance(step.family, Shapes) for step in self._steps):
            self._system.residuals([constants.rational(number) for number in point], measure)
