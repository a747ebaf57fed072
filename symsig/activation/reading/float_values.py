"""A core term at arrays of floats, with a hook for what rounding may do to each step. Nothing here is certified.

The value is nan where the term has none, and also where a step leaves the range of single precision.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from functools import reduce
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symsig.arithmetic.float_table import OF_FLOATS
from symsig.certified.expressions.constants import enclose
from symsig.syntax import terms
from symsig.syntax.terms import Term
from symsig.values import nearest_float

Floats = NDArray[np.float64]

_LARGEST = float(np.finfo(np.float32).max)
_RELATIONS = MappingProxyType(
    {"<": np.less, "<=": np.less_equal, "==": np.equal, "!=": np.not_equal, ">=": np.greater_equal, ">": np.greater}
)


class FloatValues:
    """The values of terms where the names have the given values. `rounding` is applied to each inexact step.

    `switches` collects, in a fixed order, the quantities at whose zeros the terms may have a kink or a jump.
    """

    def __init__(self, names: Mapping[str, Floats | float], rounding: Callable[[Floats], Floats] | None = None) -> None:
        self._names = names
        self._rounding = rounding
        self.switches: list[Floats] = []

    def of(self, term: Term) -> Floats:
        with np.errstate(all="ignore"):
            return np.asarray(self._value(term), dtype=float)

    def _rounded(self, exact: Any) -> Floats:
        value = np.where(np.abs(exact) <= _LARGEST, exact, np.nan)
        return self._rounding(value) if self._rounding else value

    def _constant(self, value: float) -> Any:
        return np.float64(value) if float(np.float32(value)) == value else self._rounded(value)

    def _value(self, term: Term) -> Any:
        match term:
            case terms.Number(number):
                return self._constant(float(number) if abs(number) <= _LARGEST else math.nan)
            case terms.Known(constant):
                return self._constant(nearest_float(enclose(constant).middle.lo))
            case terms.Name(name):
                value = math.pi if name == "pi" else self._names[name]
                return self._constant(value) if isinstance(value, float) else value
            case terms.Negation(operand):
                return -self._value(operand)
            case terms.Sum(summands):
                return reduce(lambda left, right: self._rounded(left + right), map(self._value, summands))
            case terms.Product(factors):
                return reduce(lambda left, right: self._rounded(left * right), map(self._value, factors))
            case terms.Quotient(numerator, denominator):
                return self._rounded(self._value(numerator) / self._value(denominator))
            case terms.Power(base, exponent):
                return self._power(self._value(base), self._value(exponent))
            case terms.Comparison(relation, left, right):
                difference = self._switch(self._value(left) - self._value(right))
                return np.where(np.isnan(difference), np.nan, _RELATIONS[relation](difference, 0))
            case terms.Conditional(condition, then, otherwise):
                holds = self._value(condition)
                return np.where(np.isnan(holds), np.nan, np.where(holds, self._value(then), self._value(otherwise)))
            case terms.Call("min" | "max" as name, (left, right)):
                first, second = self._value(left), self._value(right)
                self._switch(first - second)
                return (np.minimum if name == "min" else np.maximum)(first, second)
            case terms.Call("abs" | "sign" as name, (operand,)):
                return getattr(np, name)(self._switch(self._value(operand)))
            case terms.Call("floor", (operand,)):
                return np.floor(self._value(operand))
            case terms.Call(name, (operand,)) if name in OF_FLOATS:
                return self._rounded(OF_FLOATS[name](self._value(operand)))
        return np.float64(np.nan)

    def _power(self, base: Floats, exponent: Floats) -> Floats:
        """numpy gives 1 for nan^0 and 1^nan."""
        return self._rounded(np.where(np.isnan(base + exponent), np.nan, base**exponent))

    def _switch(self, value: Floats) -> Floats:
        self.switches.append(value)
        return value
