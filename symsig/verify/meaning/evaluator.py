"""The meaning of a core term: the expression that it equals on a region. This is the definition of the language.

The term is read as it was typed. Before an operation is carried out, the signs that its domain needs are asked for,
and so is the sign that picks a branch. A branch that is not taken is not looked at. A binder gets a variable of its
own in the environment, so nothing is ever renamed or substituted in a term.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import Protocol

from symsig.arithmetic.interval import Interval
from symsig.errors import Undecided, Undefined
from symsig.syntax import terms
from symsig.syntax.scoping import free_variables
from symsig.syntax.terms import Term
from symsig.verify.algebra import calculus, functions, normal_form
from symsig.verify.algebra.expressions import ONE, PI, ZERO, Expr, infinity, number, product, total, variable
from symsig.verify.algebra.signs import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    NULL,
    POSITIVE,
    RELATIONS,
    Signs,
)
from symsig.verify.bounds.enclosures import enclose
from symsig.verify.meaning import sums
from symsig.verify.meaning.regions import Key, Region
from symsig.verify.tails import approach

_HIGHEST_CONTACT = 12
_MOST_BITS = 32


class Oracle(Protocol):
    """What is known of the points in question. A `Region` is one."""

    def decide(self, expr: Expr, *classes: Signs) -> int: ...

    def value(self, key: Key) -> Expr: ...

    def span(self, expr: Expr) -> Interval: ...


def sign_on(oracle: Oracle, expr: Expr) -> int:
    return expr.infinity or oracle.decide(expr, NEGATIVE, NULL, POSITIVE) - 1


class Evaluator:
    """Raises `Undefined` only where the term is shown to have no value at any of the oracle's points."""

    def __init__(self, oracle: Oracle, environment: Mapping[str, Expr]) -> None:
        self.oracle, self.environment = oracle, environment
        self._known: dict[int, tuple[Term, Expr]] = {}

    def of(self, term: Term) -> Expr:
        """A real expression, or ±∞."""
        if id(term) not in self._known:
            self._known[id(term)] = term, self._meaning(term)
        return self._known[id(term)][1]

    def holds(self, term: Term) -> bool:
        return self._has(self._real(term), NONZERO)

    def _real(self, term: Term) -> Expr:
        if (value := self.of(term)).infinity:
            raise Undecided("this operation on an infinite quantity is not supported")
        return value

    def _has(self, expr: Expr, signs: Signs) -> bool:
        return self.oracle.decide(expr, signs, ANY - signs) == 0

    def require(self, expr: Expr, signs: Signs, need: str) -> None:
        if not self._has(expr, signs):
            raise Undefined(need)

    def _meaning(self, term: Term) -> Expr:
        match term:
            case terms.Number(value):
                return number(value)
            case terms.Name(name):
                return PI if name == "pi" else self.environment[name]
            case terms.Infinity():
                return infinity(1)
            case terms.Quantity("integrate", _, (low, high)) if self._has(excess(self.of(high), self.of(low)), NULL):
                return ZERO
            case terms.Quantity() | terms.Mean():
                return self.oracle.value((term, tuple(self.environment[name] for name in free_variables(term))))
            case terms.Conditional(condition, then, otherwise):
                return self.of(then if self.holds(condition) else otherwise)
            case terms.Comparison(relation, left, right):
                return number(int(self._has(excess(self.of(left), self.of(right)), RELATIONS[relation])))
            case terms.Negation(operand):
                return _negative(self.of(operand))
            case terms.Sum(parts) if len(parts) > sums.FEW:
                tables, others = sums.tabulated(term, _meaning)
                found = (table.at(self.environment[table.name] + ZERO, self.oracle.decide) for table in tables)
                return extended_sum([*found, *map(self.of, others)])
            case terms.Sum(parts):
                return extended_sum([self.of(part) for part in parts])
            case terms.Product(parts):
                return self._product([self.of(part) for part in parts])
            case terms.Quotient(numerator, denominator):
                return self._product([self.of(numerator), self._inverse(self.of(denominator))])
            case terms.Power(base, exponent):
                return self._power(self.of(base), self._real(exponent))
            case terms.Derivative(function, argument):
                return self._derivative(function, self._real(argument))
            case terms.Call("abs", (operand,)):
                return self._larger(self.of(operand), _negative(self.of(operand)), 1)
            case terms.Call("max" | "min" as name, (first, second)):
                return self._larger(self.of(first), self.of(second), 1 if name == "max" else -1)
            case terms.Call(name, (operand,)):
                return self._function(name, self._real(operand))
            case terms.Known():
                raise Undecided("it holds a number that has no formula; type the term that this number came from")
        raise Undecided("a part of the claim is not a term")

    def _function(self, name: str, u: Expr) -> Expr:
        if name == "sign":
            return number(sign_on(self.oracle, u))
        if name == "floor":
            return number(self._floor(u))
        if name == "log":
            self.require(u, POSITIVE, "a logarithm needs a positive argument")
        for side in (1, -1) if name == "asin" else ():
            self.require(1 + u * side, NONNEGATIVE, "asin needs an argument from -1 to 1")
        return functions.apply(name, u)

    def _floor(self, u: Expr) -> int:
        """By bisection. The enclosure only says where to look, since both neighbours are asked for in the end."""
        if not (span := self.oracle.span(u)).finite or (u.variables and span.exponent > _MOST_BITS):
            raise Undecided("floor, ceil or round may jump infinitely often; give the variables a bounded range")
        low, high = map(math.floor, span.fractions())
        low, high = low - 1, high + 1
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if self._has(u - middle, NONNEGATIVE) else (low, middle)
        if not (self._has(u - low, NONNEGATIVE) and self._has(u - high, NEGATIVE)):
            raise Undecided("the floor of a term was not found")
        return low

    def _larger(self, first: Expr, second: Expr, direction: int) -> Expr:
        return (first, second)[self.oracle.decide(excess(first, second) * direction, NONNEGATIVE, NONPOSITIVE)]

    def _product(self, factors: list[Expr]) -> Expr:
        if not any(factor.infinity for factor in factors):
            return product((factor, 1) for factor in factors)
        if not (side := math.prod(sign_on(self.oracle, factor) for factor in factors)):
            raise Undefined("it has the form 0·∞ or ∞/∞")
        return infinity(side)

    def _inverse(self, u: Expr) -> Expr:
        if u.infinity:
            return ZERO
        self.require(u, NONZERO, "it divides by zero")
        return functions.inverse(u)

    def _power(self, base: Expr, exponent: Expr) -> Expr:
        n = exponent.rational
        if base.infinity:
            if base.infinity < 0 or not (side := sign_on(self.oracle, exponent)):
                raise Undecided("this operation on an infinite quantity is not supported")
            return base if side > 0 else ZERO
        if n is not None and n.denominator == 1 and abs(n) <= 1000:
            return (self._inverse(base) if n < 0 else base) ** abs(n)
        if n is not None and 1 < n.denominator <= 1000 >= abs(n):
            need = f"a root or fractional power needs a {'nonnegative' if n > 0 else 'positive'} base"
            self.require(base, NONNEGATIVE if n > 0 else POSITIVE, need)
            return self._root(base, n)
        side = sign_on(self.oracle, base)
        if side == 0:
            self.require(exponent, NONNEGATIVE, "it divides by zero")
            return ZERO if self._has(exponent, POSITIVE) else ONE
        size = functions.apply("exp", exponent * functions.apply("log", base * side))
        return -size if side < 0 and self._whole(exponent) % 2 else size

    def _root(self, base: Expr, exponent: Fraction) -> Expr:
        """The base is not negative, so it is the product of the sizes of its factors."""
        content, core = base.primitive
        if core.op != "product" or base.op == "number":
            return base**exponent
        sizes = [(self._larger(factor, -factor, 1), power * exponent) for factor, power in core.factors]
        return product([(number(abs(content)), exponent), *sizes])

    def _whole(self, exponent: Expr) -> int:
        """The exponent of a negative base."""
        if exponent.variables:
            raise Undecided("a power of a negative base has a value only where its exponent is a whole number")
        low, high = enclose(exponent, 256).fractions()
        if math.floor(high) - math.ceil(low) > 0:
            raise Undecided("could not tell whether an exponent is a whole number")
        self.require(exponent - math.ceil(low), NULL, "a root or fractional power needs a nonnegative base")
        return math.ceil(low)

    def _derivative(self, function: Term, point: Expr) -> Expr:
        """It exists if the function is continuous at the point, and has the same slope on both sides."""
        below = _Beside(self.oracle, point, 1)
        before = Evaluator(below, {**self.environment, "x": variable(below.name)})._real(function)
        if not below.met_zero:  # every sign is the same on both sides, so the expression is analytic at the point
            return below.at_point(calculus.derivative(before, below.name))
        level = Evaluator(self.oracle, {**self.environment, "x": point})._real(function)
        above = _Beside(self.oracle, point, -1)
        after = Evaluator(above, {**self.environment, "x": variable(above.name)})._real(function)
        slopes = below.slope(before, level), above.slope(after, level)
        if slopes[0].infinity or slopes[1].infinity or self._has(slopes[0] - slopes[1], NONZERO):
            raise Undefined("the function has a kink or jump there, and so no derivative")
        return slopes[0]


class _Beside:
    """The points just below (side 1) or above (side -1) a point, as values of a new variable."""

    def __init__(self, outer: Oracle, point: Expr, side: int) -> None:
        self.outer, self.point, self.side = outer, point, side
        self.depth: int = outer.depth + 1 if isinstance(outer, _Beside) else 1
        self.name = f"#{self.depth}"
        self.met_zero = False

    def value(self, key: Key) -> Expr:
        if any(self.name in argument.variables for argument in key[1]):
            raise Undecided("the derivative of a quantity is not supported")
        return self.outer.value(key)

    def decide(self, expr: Expr, *classes: Signs) -> int:
        if self.name not in expr.variables:
            return self.outer.decide(expr, *classes)
        found = self._sign(expr)
        return next(index for index, signs in enumerate(classes) if found in signs)

    def span(self, expr: Expr) -> Interval:
        return self.outer.span(self.at_point(expr))

    def at_point(self, expr: Expr) -> Expr:
        return calculus.substituted(expr, {self.name: self.point})

    def _is_analytic(self, expr: Expr) -> bool:
        parts = (part for part, _ in calculus.conditions(expr) if self.name in part.variables)
        return all(self.outer.decide(self.at_point(part), NONZERO, NULL) == 0 for part in parts)

    def _sign(self, expr: Expr) -> int:
        """That of the first derivative that does not vanish at the point, or of the leading term there."""
        if not self._is_analytic(expr):
            self.met_zero = True
            for asymptote in approach.asymptotes(expr, self.name, self.point, self.side):
                if asymptote.sign:
                    return asymptote.sign
        else:
            for order in range(_HIGHEST_CONTACT):
                if found := sign_on(self.outer, self.at_point(expr)):
                    return found * (-self.side) ** order
                self.met_zero = True
                if normal_form.is_zero(expr):
                    return 0
                expr = calculus.derivative(expr, self.name)
        raise Undecided("could not tell whether a derivative exists")

    def slope(self, expr: Expr, level: Expr) -> Expr:
        """The limit of the difference quotient, which is infinite at a jump."""
        if not self._is_analytic(expr):
            quotient = (expr - level) / (variable(self.name) - self.point)
            return approach.limit(quotient, self.name, self.point, self.side)
        if self.outer.decide(self.at_point(expr) - level, NULL, NONZERO):
            return infinity(1)
        return self.at_point(calculus.derivative(expr, self.name))


def _meaning(term: Term, region: Region, environment: Mapping[str, Expr]) -> Expr:
    return Evaluator(region, environment).of(term)


def _negative(value: Expr) -> Expr:
    return infinity(-value.infinity) if value.infinity else -value


def excess(first: Expr, second: Expr) -> Expr:
    """A real expression with the sign of first − second, where equal infinities are equal."""
    return number(first.infinity - second.infinity) if first.infinity or second.infinity else first - second


def extended_sum(parts: list[Expr]) -> Expr:
    sides = {part.infinity for part in parts} - {0}
    if len(sides) > 1:
        raise Undefined("it has the form ∞ − ∞")
    return infinity(sides.pop()) if sides else total(parts)
