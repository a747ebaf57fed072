"""The exact value of a closed term: a constant, or ±∞. Each quantity in it is worked out once."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial

import sympy
from sympy import Expr, S

from symsig.activation import Activation
from symsig.activation.pieces.cuts import Cutter, Known
from symsig.activation.pieces.holes import NoValue
from symsig.activation.reading.sources import Reading
from symsig.certified.expressions import constants
from symsig.certified.expressions.reals import Between
from symsig.certified.quantities.bivariate import Pair
from symsig.certified.zeros import roots
from symsig.claims.terms import kernels, on_a_range, quantities
from symsig.claims.terms.extremes import Extreme
from symsig.claims.terms.quantities import ScaledAverage
from symsig.claims.terms.settings import Settings
from symsig.coordinates.request import LARGEST_POWER
from symsig.errors import DomainError, InputError, Undecided, Undefined
from symsig.exact.algebra.forms import NoClosedForm
from symsig.language.claims import EXTREMES, MOMENTS
from symsig.language.magnitudes import check_magnitudes
from symsig.syntax import terms
from symsig.syntax.scoping import free_variables, substituted
from symsig.syntax.terms import Mean, Name, Number, Quantity, Term
from symsig.syntax.traversal import children, map_children, walk

_LARGEST = sympy.Integer(10) ** LARGEST_POWER


class TermValues:
    """By sympy, the closed forms and the engines. The verifier trusts none of it."""

    def __init__(self, source: str, settings: Settings) -> None:
        self.source, self.settings = source, settings
        self.values: dict[Term, Expr] = {}
        self.extremes: dict[Quantity, Extreme] = {}

    def value(self, term: Term, variables: Mapping[str, Expr] | None = None) -> Expr:
        """Raises `Undefined` if the term has no value, `Undecided`, or `InputError` for a quantity's bad argument."""
        closed = at_values(term, variables or {})
        reduced = self.reduced(closed)
        if isinstance(reduced, Known):
            return reduced.value
        if reduced != closed:
            check_magnitudes(reduced, self.source)
        try:
            return Cutter(self.source).value(reduced, S.Zero)
        except NoValue as failure:
            raise Undefined(failure.hole.reason) from None

    def reduced(self, term: Term) -> Term:
        """The term with its closed quantities worked out, and no infinity left below its top."""
        if isinstance(term, terms.Infinity):
            return Known(sympy.oo, span=term.span)
        if isinstance(term, Quantity | Mean) and not free_variables(term):
            if term not in self.values:
                self.values[term] = self._quantity(term)
            value = self.values[term]
            return Number(constants.fraction(value), span=term.span) if value.is_Rational else Known(value)
        if isinstance(term, terms.Conditional) and any(isinstance(part, Quantity | Mean) for part in walk(term)):
            return self._conditional(term)
        inner = map_children(term, self.reduced)
        if isinstance(inner, Quantity) or not any(map(_infinity, children(inner))):
            return inner
        return self._with_infinity(inner)

    def _conditional(self, term: terms.Conditional) -> Term:
        """A branch needs a value only where it is taken."""
        if not free_variables(term.condition):
            return self.reduced(term.then if constants.sign(self.value(term.condition)) else term.otherwise)

        def branch(part: Term) -> Term:
            with suppress(Undefined, DomainError):
                return self._finite_part(self.reduced(part))
            return terms.Quotient(Number(Fraction(0)), Number(Fraction(0)), span=part.span)

        condition = self._finite_part(self.reduced(term.condition))
        return replace(term, condition=condition, then=branch(term.then), otherwise=branch(term.otherwise))

    def _finite_part(self, term: Term) -> Term:
        if _infinity(term):
            raise Undecided("an infinite quantity inside a term with a variable is not supported")
        return term

    def _with_infinity(self, term: Term) -> Term:
        """The arithmetic of the extended reals, in which ∞ − ∞ and 0·∞ have no value."""
        parts = children(term)
        signs = list(map(_infinity, parts))
        if isinstance(term, terms.Comparison):
            # A finite side stays, times zero, since it still has to have a value.
            zero = Number(Fraction(0))
            left, right = (
                Number(Fraction(s)) if s else terms.Product((zero, p)) for s, p in zip(signs, parts, strict=True)
            )
            return replace(term, left=left, right=right)
        if free_variables(term):
            raise Undecided("an infinite quantity inside a term with a variable is not supported")
        values = [self.value(part) for part in parts]
        sizes = [sympy.oo * sign if sign else S(constants.sign(v)) for sign, v in zip(signs, values, strict=True)]
        match term:
            case terms.Sum():
                result = sympy.Add(*(size for size in sizes if constants.is_infinite(size)))
            case terms.Negation():
                result = -sizes[0]
            case terms.Product():
                result = sympy.Mul(*sizes)
            case terms.Quotient():
                result = sizes[0] / sizes[1]
            case terms.Power() if signs == [1, 0] and sizes[1]:
                result = sympy.oo if sizes[1] > 0 else S.Zero
            case terms.Call("abs"):
                result = sympy.oo
            case terms.Call("max" | "min" as name):
                result = values[(constants.compare(*values) < 0) == (name == "max")]
            case _:
                raise Undecided("this operation on an infinite quantity is not supported")
        if result in (sympy.nan, sympy.zoo):
            raise Undefined("it has the form ∞ − ∞, 0·∞, ∞/∞ or ∞/0")
        return Known(result)

    def _quantity(self, node: Quantity | Mean) -> Expr:
        if isinstance(node, Mean) or node.name in MOMENTS:
            sigma = S.One if isinstance(node, Mean) else self._sigma(node.arguments[0])
            return quantities.moment_value(self.moment(node), sigma, self.settings)
        if node.name == "kernel":
            return self._kernel(node)
        if any(isinstance(part, Known) and part.value.has(Between) for part in walk(node)):
            raise Undecided(f"{node.name} of a function with a free parameter is not supported")
        if node.name == "integrate":
            return self._integral(node)
        if node.name not in EXTREMES:
            return quantities.shape_value(node.name, node.label, self._activation(node.function), self.settings)
        low, high = map(self.value, node.arguments) if node.arguments else (-sympy.oo, sympy.oo)
        if constants.compare(low, high) >= 0:
            raise DomainError("This interval is empty. Type its lower end first.", self.source, node.span)
        value, found = self._extreme(node, low, high)
        if found:
            self.extremes[node] = found.within(low, high, partial(self._has_value, node.function))
        return value

    def _integral(self, node: Quantity) -> Expr:
        ends = [self.value(end) for end in node.arguments]
        if not (side := constants.compare(ends[1], ends[0])):
            return S.Zero
        label, (low, high) = node.label if side > 0 else f"(-{node.label})", ends[::side]
        return side * quantities.integral_value(
            label, self._finite(node.function), self.source, low, high, self.settings
        )

    def _extreme(self, node: Quantity, low: Expr, high: Expr) -> tuple[Expr, Extreme | None]:
        @cache
        def held() -> Reading:
            return Reading(self.source, self.source, self._finite(self._on_interval(node, low, high)), ())

        if node.name != "lipschitz" and not (constants.is_infinite(low) or constants.is_infinite(high)):
            with suppress(Undecided):
                closed = replace(node, function=self._finite(node.function))
                return on_a_range.extreme_value(closed, (low, high), held, self.settings)
        return quantities.extreme_value(node.name, node.label, Activation(held()), self.settings)

    def _on_interval(self, node: Quantity, low: Expr, high: Expr) -> Term:
        """A function on the line that takes the same values. For sup and inf, an end without a value is left out."""
        point: Term = Name("x")
        for name, relation, end in (("max", ">", low), ("min", "<", high)):
            if constants.is_infinite(end):
                continue
            if node.name != "lipschitz" and not self._has_value(node.function, end):
                inner = Known(constants.rational(roots.interior_point(low, high)))
                point = terms.Conditional(terms.Comparison(relation, Name("x"), Known(end)), point, inner)
            else:
                point = terms.Call(name, (point, Known(end)))
        return substituted(node.function, {"x": point})

    def _has_value(self, function: Term, point: Expr) -> bool:
        with suppress(Undefined):
            return self.value(function, {"x": point}) is not None
        return False

    def moment(self, node: Quantity | Mean) -> ScaledAverage:
        """For a Gaussian quantity whose function and mean have no free variable."""
        if isinstance(node, Mean):
            body = substituted(self._finite(node.body), {"G": Name("x")})
            return quantities.mean_of(node.label, body, self.source, self.settings)
        mean = self.value(node.arguments[1]) if len(node.arguments) > 1 else S.Zero
        if not mean.has(Between) and constants.compare(-_LARGEST, mean) * constants.compare(mean, _LARGEST) < 0:
            message = f"The mean is past the limit. Type a number from -1e{LARGEST_POWER} to 1e{LARGEST_POWER}."
            raise InputError(message, self.source, node.arguments[1].span)
        return quantities.moment_of(node.name, node.label, self._activation(node.function), mean, self.settings)

    def kernel_function(self, node: Quantity) -> tuple[Activation, int]:
        """φ, and 1 if the kernel is that of φ′, which needs no value at a kink."""
        if free_variables(replace(node, arguments=())) or any(
            isinstance(part, Known) and part.value.has(Between) for part in walk(node.function)
        ):
            raise NoClosedForm("no closed form is sought for the kernel of a function with a free parameter")
        if isinstance(node.function, terms.Derivative) and node.function.argument == Name("x"):
            return self._activation(node.function.function), 1
        return self._activation(node.function), 0

    def _kernel(self, node: Quantity) -> Expr:
        pair = Pair(self._sigma(node.arguments[0]), self._sigma(node.arguments[1]), self.value(node.arguments[2]))
        if constants.is_infinite(pair.c) or (not pair.c.has(Between) and constants.compare(pair.c**2, S.One) > 0):
            raise DomainError("c is a correlation, and lies from -1 to 1.", self.source, node.arguments[2].span)
        if pair.sigma1 == pair.sigma2 and pair.c == 1:
            if not isinstance(node.function, terms.Derivative):
                return self._quantity(replace(node, name="m2", arguments=node.arguments[:1]))
            if node.function.argument == Name("x"):
                g2 = replace(node, name="g2", function=node.function.function, arguments=node.arguments[:1])
                return self._quantity(replace(g2, label=f"sqrt({node.label})")) ** 2
        return kernels.kernel_value(node.label, *self.kernel_function(node), pair, self.settings)

    def _sigma(self, term: Term) -> Expr:
        sigma = self.value(term)
        if constants.sign(sigma) <= 0:
            raise DomainError("σ is a standard deviation, and must be positive.", self.source, term.span)
        if constants.compare(1 / _LARGEST, sigma) * constants.compare(sigma, _LARGEST) < 0:
            message = f"σ is past the limit. Type a number from 1e-{LARGEST_POWER} to 1e{LARGEST_POWER}."
            raise InputError(message, self.source, term.span)
        return sigma

    def _activation(self, function: Term) -> Activation:
        return Activation(Reading(self.source, self.source, self._finite(function), ()))

    def _finite(self, function: Term) -> Term:
        reduced = self.reduced(function)
        if _infinity(reduced) or any(isinstance(node, Quantity | Mean) for node in walk(reduced)):
            raise Undecided("a function that is infinite, or in which a quantity varies, is not supported")
        if reduced != function:
            check_magnitudes(reduced, self.source)
        return reduced


def at_values(term: Term, values: Mapping[str, Expr]) -> Term:
    """Where a value would make an exact power too long to multiply out, it is put in as a number to enclose."""
    rationals = {name: value for name, value in values.items() if value.is_Rational and value != 0}
    if rationals and any(map(_may_be_power, walk(term))):
        try:
            check_magnitudes(substituted(term, {n: Number(constants.fraction(v)) for n, v in rationals.items()}), "")
        except InputError:
            values = {**values, **{name: Between(name, value, value) for name, value in rationals.items()}}
    return substituted(term, {name: Known(value) for name, value in values.items()})


def _may_be_power(term: Term) -> bool:
    if isinstance(term, terms.Call) and term.name == "exp":
        return any(isinstance(node, terms.Call) and node.name == "log" for node in walk(term))
    return isinstance(term, terms.Power) and bool(free_variables(term.exponent))


def _infinity(term: Term) -> int:
    return constants.sign(term.value) if isinstance(term, Known) and constants.is_infinite(term.value) else 0
