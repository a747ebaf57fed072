"""From a quantity's term, with constants for its parameters, to the `Family` that encloses and differentiates it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

from sympy import Expr, S, oo

from symsig.activation import Activation
from symsig.activation.pieces.cuts import Cutter, Known
from symsig.activation.pieces.structure import Structure, structure_almost_everywhere, structure_of
from symsig.activation.reading.sources import Reading
from symsig.arithmetic.engines import Engine
from symsig.certified.expressions import constants
from symsig.certified.integrals.measures import Gaussian
from symsig.certified.quantities.bivariate import Pair
from symsig.coordinates.signature.closed_forms import SHAPES
from symsig.dynamics.design.integral_sensitivity import IntegralFamily
from symsig.dynamics.design.kernel_sensitivity import KernelFamily
from symsig.dynamics.design.sensitivity import Family, Moments, Shapes
from symsig.errors import DomainError, Undecided
from symsig.language.names.moments import MOMENTS
from symsig.syntax.scoping import substituted
from symsig.syntax.terms import (
    Call,
    Comparison,
    Conditional,
    Derivative,
    Infinity,
    Mean,
    Name,
    Negation,
    Number,
    Product,
    Quantity,
    Term,
)
from symsig.syntax.traversal import walk

_SHAPE_NAMES = {"sup": "supremum", "inf": "infimum"}
_X = Name("x")


@dataclass(frozen=True)
class Families:
    """For the terms of one source text. Raises `DomainError` for an argument that is out of its range."""

    source: str
    engine: Engine
    is_wide: bool

    def of_activation(
        self, function: Term, names: Sequence[str], mean: Expr, sigma: Expr
    ) -> Iterator[tuple[list[str], Family]]:
        """The Gaussian coordinates together, since they share their nodes, and then the others."""
        if averaged := [name for name in names if name in MOMENTS]:
            law, structure = Gaussian(mean, self._deviation(sigma)), self._structure(function)
            yield averaged, Moments(structure, averaged, law, self.engine, self.is_wide)
        if others := [name for name in names if name not in MOMENTS]:
            yield others, Shapes(Activation(Reading(self.source, self.source, function, ())), others)

    def of_quantity(self, node: Quantity | Mean) -> Family:
        """No other quantity stands inside it."""
        if isinstance(node, Mean):
            return self._mean(substituted(node.body, {"G": _X}))
        name, function, arguments = _SHAPE_NAMES.get(node.name, node.name), node.function, self._values(node)
        if name == "kernel":
            first, second = map(self._deviation, arguments[:2])
            return self._kernel(function, Pair(first, second, arguments[2]))
        if name == "integrate":
            return self._integral(function, *arguments)
        if name not in MOMENTS and name not in SHAPES:
            raise Undecided(f"{node.name} is not supported in an equation")
        if name in SHAPES and arguments:
            function, arguments = self._clipped(function, *arguments), []
        sigma, mean = (*arguments, *(S.One, S.Zero)[len(arguments) :])
        return next(self.of_activation(function, [name], mean, sigma))[1]

    def _values(self, node: Quantity) -> list[Expr]:
        ends: dict[Term, Expr] = {Infinity(): oo, Negation(Infinity()): -oo}
        if any(part == Infinity() for term in node.arguments if term not in ends for part in walk(term)):
            raise Undecided("an operation on inf is not supported in an equation")
        return [ends.get(term) or Cutter(self.source).value(term, S.Zero) for term in node.arguments]

    def _deviation(self, sigma: Expr) -> Expr:
        if constants.sign(sigma) <= 0:
            raise DomainError("sigma is a standard deviation, and must be positive.")
        return sigma

    def _structure(self, function: Term) -> Structure:
        """A derivative that is averaged needs no value at a kink."""
        cut = structure_almost_everywhere if isinstance(function, Derivative) else structure_of
        return cut(function, self.source)

    def _mean(self, body: Term) -> Family:
        structure = structure_almost_everywhere(body, self.source)
        return Moments(structure, ["m1"], Gaussian(S.Zero, S.One), self.engine, self.is_wide)

    def _kernel(self, function: Term, pair: Pair) -> Family:
        if constants.compare(pair.c**2, S.One) > 0:
            raise DomainError("c is a correlation, and lies from -1 to 1.")
        if pair.is_degenerate:
            scales = (pair.sigma1, pair.c * pair.sigma2)
            return self._mean(Product(tuple(substituted(function, {"x": Product((Known(s), _X))}) for s in scales)))
        return KernelFamily(self._structure(function), pair, self.engine, self.is_wide)

    def _integral(self, function: Term, low: Expr, high: Expr) -> Family:
        if not (side := constants.compare(high, low)):
            raise DomainError("The ends of an integral in an equation must differ.")
        if side < 0:
            function, low, high = Negation(function), high, low
        for relation, end in ((">", low), ("<", high)):
            if end != (-oo if relation == ">" else oo):
                function = Conditional(Comparison(relation, _X, Known(end)), function, Number(Fraction(0)))
        return IntegralFamily(structure_almost_everywhere(function, self.source), self.engine)

    def _clipped(self, function: Term, low: Expr, high: Expr) -> Term:
        if constants.compare(low, high) >= 0:
            raise DomainError("An interval is empty. Type its lower end first.")
        inner: Term = _X
        for name, end in (("max", low), ("min", high)):
            inner = inner if constants.is_infinite(end) else Call(name, (inner, Known(end)))
        return substituted(function, {"x": inner})
