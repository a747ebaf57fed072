"""A term at a point, in intervals, exactly as it was typed: no expression is built, and nothing is rewritten.

It shares no algebra with the evaluator, so it guards every verdict and every exact value against a fault there.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Mapping
from functools import reduce

from symsig.arithmetic import elementary
from symsig.arithmetic.interval import ONE, Indeterminate, Interval, maximum
from symsig.arithmetic.taylor import Series
from symsig.syntax import terms
from symsig.syntax.terms import Term
from symsig.verify.algebra.signs import RELATIONS, signs_of
from symsig.verify.bounds.ranges import enclosed_rules

Quantities = Callable[[Term], Interval]


def enclosure(term: Term, point: Mapping[str, Interval], quantities: Quantities, prec: int) -> Interval:
    """Raises `Undecided` where the intervals do not show the term to have a value, or which branch is taken."""
    return _Direct({name: Series([value], 1) for name, value in point.items()}, 1, quantities, prec).of(term)[0]


class _Direct:
    """Under a derivative, the values are series of this `length` in its variable."""

    def __init__(self, values: Mapping[str, Series], length: int, quantities: Quantities, prec: int) -> None:
        self.values, self.length, self.quantities, self.prec = values, length, quantities, prec
        self.apply = enclosed_rules(prec).apply
        self._known: dict[int, Series] = {}

    def of(self, term: Term) -> Series:
        if id(term) not in self._known:
            self._known[id(term)] = self._value(term)
        return self._known[id(term)]

    def _constant(self, value: Interval | int) -> Series:
        return Series([Interval.of(value, self.prec) if isinstance(value, int) else value], self.length)

    def _value(self, term: Term) -> Series:
        match term:
            case terms.Number(value):
                return self._constant(Interval.of(value, self.prec))
            case terms.Name(name):
                return self._constant(elementary.pi(self.prec)) if name == "pi" else self.values[name]
            case terms.Quantity() | terms.Mean() if self.length == 1:
                return self._constant(self.quantities(term))
            case terms.Sum(parts):
                return reduce(operator.add, map(self.of, parts))
            case terms.Product(parts):
                return reduce(operator.mul, map(self.of, parts))
            case terms.Negation(operand):
                return -self.of(operand)
            case terms.Quotient(numerator, denominator):
                return self.of(numerator) * self.apply("inverse", self.of(denominator))
            case terms.Power(base, exponent):
                return self._power(self.of(base), self.of(exponent))
            case terms.Comparison(relation, left, right):
                return self._constant(int(self._sign(self.of(left) - self.of(right)) in RELATIONS[relation]))
            case terms.Conditional(condition, then, otherwise):
                return self.of(then if self._sign(self.of(condition)) else otherwise)
            case terms.Derivative(function, argument):
                return self._derivative(function, self.of(argument))
            case terms.Call("sign", (operand,)):
                return self._constant(self._sign(self.of(operand)))
            case terms.Call("floor", (operand,)):
                return self._floor(self.of(operand))
            case terms.Call("abs", (operand,)):
                return self._larger(self.of(operand), -self.of(operand))
            case terms.Call("max", (first, second)):
                return self._larger(self.of(first), self.of(second))
            case terms.Call("min", (first, second)):
                return -self._larger(-self.of(first), -self.of(second))
            case terms.Call(name, (operand,)):
                return self.apply(name, self.of(operand))
        raise Indeterminate("this part of the term has no enclosure")

    def _sign(self, value: Series) -> int:
        if len(found := signs_of(value[0])) > 1 or (value[0].is_zero and len(value.terms) > 1):
            raise Indeterminate("a kink or jump may lie at the point")
        return min(found)

    def _floor(self, value: Series) -> Series:
        low, high = value[0].fractions()
        if math.floor(low) != math.floor(high) or (low.denominator == 1 and len(value.terms) > 1):
            raise Indeterminate("a jump may lie at the point")
        return self._constant(math.floor(low))

    def _larger(self, first: Series, second: Series) -> Series:
        if self.length == 1:
            return self._constant(maximum([first[0], second[0]]))
        return first if self._sign(first - second) > 0 else second

    def _power(self, base: Series, exponent: Series) -> Series:
        low, high = exponent[0].fractions()
        if len(exponent.terms) > 1 or low != high or low.denominator > 1 or abs(low) > 1000:
            return self.apply("exp", exponent * self.apply("log", base))
        return (self.apply("inverse", base) if low < 0 else base) ** abs(low.numerator) if low else self._constant(1)

    def _derivative(self, function: Term, inner: Series) -> Series:
        """Only x varies inside the function, since it hides the x of any derivative around it."""
        length = self.length + 1
        values = {name: Series([value[0]], length) for name, value in self.values.items()}
        outer = _Direct({**values, "x": Series([inner[0], ONE], length)}, length, self.quantities, self.prec).of(
            function
        )
        change, total = Series([inner[0] * 0, *inner.terms[1:]], self.length), self._constant(0)
        for k in reversed(range(1, length)):
            total = total * change + self._constant(outer[k] * k)
        return total
