"""A term, in which Gaussian averages may depend on the variable through σ, as a function to enclose on boxes.

The term is evaluated as it was typed, so an enclosure also shows that it has a value on the whole box.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, reduce

import sympy
from sympy import Expr

from symsig.activation.pieces.cuts import Cutter, Known
from symsig.arithmetic import elementary, taylor
from symsig.arithmetic.interval import NONNEGATIVE, ONE, Indeterminate, Interval, maximum
from symsig.arithmetic.taylor import Series
from symsig.certified.expressions import constants, opaque
from symsig.certified.expressions.constants import enclose
from symsig.claims.terms.measured import Average
from symsig.claims.terms.settings import Settings
from symsig.coordinates.varying_variance import ScaledMean, check_tame
from symsig.errors import DomainError, Undecided
from symsig.syntax import terms
from symsig.syntax.scoping import free_variables
from symsig.syntax.terms import Term
from symsig.syntax.traversal import map_children, walk


@dataclass(frozen=True)
class Scaled(Term):
    """The `root`-th root of an average at the standard deviation `sigma`, which is positive where this is used."""

    label: str
    scaled: ScaledMean
    sigma: Term
    root: int


@dataclass(frozen=True)
class Profile:
    """`term` is a function of x on the open interval. `exact_at` gives its exact value at a point."""

    term: Term
    left: Expr
    right: Expr
    exact_at: Callable[[Expr], Expr]
    settings: Settings

    @cached_property
    def expr(self) -> Expr:
        """The function as one expression, with each average an atom. Raises `Undecided` unless all are finite."""
        cutter = Cutter("")

        def single(term: Term) -> Expr:
            first, *others = cutter.pieces(term, self.left, self.right)
            if others:
                raise Undecided("the term is not one expression on the whole range")
            return first.phi

        def with_atoms(term: Term) -> Term:
            if not isinstance(term, Scaled):
                return map_children(term, with_atoms)
            check_tame(term.scaled.pieces)
            average = Average(term.label, term.scaled, single(term.sigma), self.settings)
            return Known(opaque.power(average, sympy.Rational(1, term.root)))

        try:
            return single(with_atoms(self.term))
        except DomainError:
            raise Undecided("the term does not have a value everywhere") from None

    def series(self, argument: Interval, length: int) -> Series:
        """Coefficient k encloses f⁽ᵏ⁾/k! on the whole argument."""
        return _Evaluation(Series([argument, ONE][:length], length)).of(self.term)


def _varies(term: Term) -> bool:
    return "x" in free_variables(term) or any(isinstance(node, Scaled) for node in walk(term))


def _composed(outer: list[Interval], inner: Series) -> Series:
    """`outer` holds a function's Taylor coefficients over the values of `inner`."""
    change = Series([inner[0] * 0, *inner.terms[1:]], inner.length)
    total = inner.constant(outer[-1])
    for coefficient in reversed(outer[:-1]):
        total = total * change + total.constant(coefficient)
    return total


class _Evaluation:
    def __init__(self, variable: Series) -> None:
        self.variable = variable
        self.prec = variable[0].prec
        self.rules = taylor.Rules(elementary.FUNCTIONS, enclose(2 / sympy.sqrt(sympy.pi), self.prec))

    def of(self, term: Term) -> Series:
        if not _varies(term):
            return self.variable.constant(enclose(self._constant(term), self.prec))
        match term:
            case terms.Name():
                return self.variable
            case Scaled():
                return self._average(term)
            case terms.Sum(parts):
                return reduce(operator.add, map(self.of, parts))
            case terms.Product(parts):
                return reduce(operator.mul, map(self.of, parts))
            case terms.Negation(operand):
                return -self.of(operand)
            case terms.Quotient(numerator, denominator):
                return self.of(numerator) * self.rules.apply("inverse", self.of(denominator))
            case terms.Power(base, exponent):
                return self._power(self.of(base), exponent)
            case terms.Call("abs", (operand,)):
                return self._larger(value := self.of(operand), -value)
            case terms.Call("max", (first, second)):
                return self._larger(self.of(first), self.of(second))
            case terms.Call("min", (first, second)):
                return -self._larger(-self.of(first), -self.of(second))
            case terms.Call(name, (operand,)) if name != "sign":
                return self.rules.apply(name, self.of(operand))
            case terms.Call("sign", (operand,)):
                return self.variable.constant(Interval.of(self._strict_sign(self.of(operand))))
            case terms.Comparison(relation, left, right):
                sign = self._strict_sign(self.of(left) - self.of(right))
                holds = relation == "!=" or relation[0] == ("<" if sign < 0 else ">")
                return self.variable.constant(Interval.of(int(holds)))
            case terms.Conditional(condition, then, otherwise):
                truth = self.of(condition)
                return self.of(otherwise if truth[0].is_zero or not self._strict_sign(truth) else then)
            case terms.Derivative(function, argument):
                inner = self.of(argument)
                outer = _Evaluation(Series([inner[0], ONE], inner.length + 1)).of(function)
                return _composed([outer[k] * k for k in range(1, outer.length)], inner)
        raise TypeError(f"{term} is not a core term")

    def _constant(self, term: Term) -> Expr:
        try:
            return Cutter("").value(term, sympy.S.Zero)
        except DomainError:
            raise Undecided("a constant in the claim has no value") from None

    def _strict_sign(self, value: Series) -> int:
        if not value[0].sign:
            raise Indeterminate("a jump may lie in the region")
        return value[0].sign

    def _larger(self, first: Series, second: Series) -> Series:
        if first.length == 1:
            return first.constant(maximum([first[0], second[0]]))
        return first if self._strict_sign(first - second) > 0 else second

    def _power(self, base: Series, exponent: Term) -> Series:
        power = None if _varies(exponent) else self._constant(exponent)
        if power is None or not power.is_Rational or power.q > 2:
            return self.rules.apply("exp", self.of(exponent) * self.rules.apply("log", base))
        if power == 0:
            return base.constant(ONE)
        base = self.rules.apply("sqrt", base) if power.q == 2 else base
        return (self.rules.apply("inverse", base) if constants.sign(power) < 0 else base) ** abs(int(power.p))

    def _average(self, term: Scaled) -> Series:
        variance = self.of(term.sigma) ** 2
        outer = term.scaled.series(variance[0].at(self.prec), variance.length)
        total = _composed([outer[k] for k in range(variance.length)], variance)
        for _ in range(term.root // 2):  # the average of an even power
            total = self.rules.apply("sqrt", Series([total[0].meet(NONNEGATIVE), *total.terms[1:]], total.length))
        return total
