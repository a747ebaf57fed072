"""Arithmetic and order on what is known of numbers: an enclosure, and perhaps a closed form.

A result encloses the result of the true numbers, since each step is one of interval arithmetic.
"""

from __future__ import annotations

import math
import numbers
import operator
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

import sympy
from mpmath import libmp

from symsig.arithmetic import elementary
from symsig.arithmetic.interval import Indeterminate, Interval
from symsig.errors import SymsigError

_MOST_EXACT_BITS = 100_000  # of a power that is multiplied out
_LARGEST_WHOLE_POWER = 1 << 64


class NoNumberError(SymsigError, ValueError):
    """A float, a result or a comparison was asked of a value that does not determine one."""


@dataclass(frozen=True)
class Operand:
    box: Interval
    exact: sympy.Expr | None = None

    @staticmethod
    def of(number: numbers.Real | Decimal, prec: int) -> Operand:
        """A float stands for its shortest decimal."""
        if isinstance(number, numbers.Rational):
            return Operand.rational(sympy.Rational(int(number.numerator), int(number.denominator)), prec)
        if (decimal := Decimal(str(number))).is_nan():
            raise NoNumberError("nan is not a number")
        if decimal.is_infinite():
            end = libmp.finf if decimal > 0 else libmp.fninf
            return Operand(Interval(end, end, prec))
        return Operand.rational(sympy.Rational(*decimal.as_integer_ratio()), prec)

    @staticmethod
    def rational(number: sympy.Rational, prec: int) -> Operand:
        return Operand(Interval.of(Fraction(int(number.p), int(number.q)), prec), number)

    @property
    def is_infinite(self) -> bool:
        return self.box.lo == self.box.hi and not self.box.finite

    def combined(self, operation: Callable[[Any, Any], Any], other: Operand) -> Operand:
        """For + − × / and powers. Raises `Indeterminate` if the enclosures do not show the result to exist."""
        if operation is operator.truediv and other.box.is_zero:
            raise ZeroDivisionError("division by zero")
        if operation is operator.pow:
            result = self._power(other)
        else:
            exact = None if self.exact is None or other.exact is None else operation(self.exact, other.exact)
            result = Operand(operation(self.box, other.box), exact)
        return Operand.rational(result.exact, self.box.prec) if isinstance(result.exact, sympy.Rational) else result

    def _power(self, exponent: Operand) -> Operand:
        power = exponent.exact
        if isinstance(power, sympy.Integer) and abs(power.p) < _LARGEST_WHOLE_POWER:
            box = self.box ** abs(int(power))
            box = box.inverse() if power.p < 0 else box
        elif self.box.is_zero and exponent.box.sign > 0:
            return Operand(self.box, sympy.S.Zero)
        elif self.box.sign > 0:
            box = elementary.exp(exponent.box * elementary.log(self.box))
        else:
            raise Indeterminate("a base that is not shown to be positive has only whole powers")
        if self.exact is None or power is None:
            return Operand(box)
        size = sum(max(abs(part.p), part.q).bit_length() for part in self.exact.atoms(sympy.Rational)) + 1
        is_small = isinstance(power, sympy.Rational) and size * max(abs(power.p), power.q) <= _MOST_EXACT_BITS
        # To simplify a root of anything but a fraction, sympy would guess signs numerically.
        is_safe = power.is_Integer or self.exact.is_Rational
        return Operand(box, sympy.Pow(self.exact, power, evaluate=bool(is_small and is_safe)) if is_small else None)

    def signs_against(self, other: Operand) -> set[int]:
        """The signs that self − other may have."""
        difference = None if self.exact is None or other.exact is None else self.exact - other.exact
        if isinstance(difference, sympy.Rational):
            return {(difference.p > 0) - (difference.p < 0)}
        least, most = libmp.mpf_cmp(self.box.lo, other.box.hi), libmp.mpf_cmp(self.box.hi, other.box.lo)
        return set(range(least, most + 1))

    def digits_held(self, most: int) -> int:
        """The largest D up to `most` for which the width is below 10^−(D+1) of the size, or 10^−2D around zero."""
        box = self.box
        if box.is_zero or not box.finite:
            return most if box.is_zero else 0
        if not box.sign:
            return max(0, min(most, math.floor(-box.width_exponent * math.log10(2) / 2)))
        return next((digits for digits in range(most, 0, -1) if box.has_bits(bits_for(digits + 1))), 0)


def bits_for(digits: int) -> int:
    return math.ceil(digits * math.log2(10))
