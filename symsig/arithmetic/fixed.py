"""A quantity at many nodes, as integers with one scale and one error bound. Sums of products are quick in this form."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from operator import mul
from typing import Any

from mpmath import libmp

from symsig.arithmetic.interval import DOWN, UP, Float, Indeterminate, Interval
from symsig.runtime.budget import spend

Integer = Any  # Python's, or an engine's faster kind


@dataclass(slots=True)
class Fixed:
    """Entry i is within 2**error of values[i]·2**unit, which is at most 2**size in absolute value. Never changed."""

    values: list[Integer]
    unit: int
    size: int
    error: int

    @staticmethod
    def of(intervals: Sequence[Interval], prec: int) -> Fixed:
        """With `prec` bits for the largest entry."""
        size = max(interval.exponent for interval in intervals)
        unit = size - prec
        values = [floor(interval.lo, unit) for interval in intervals]
        spread = max(floor(interval.hi, unit) - value for interval, value in zip(intervals, values, strict=True))
        return Fixed(values, unit, size, unit + (spread + 1).bit_length())

    def converted(self, integer: Callable[[Any], Integer]) -> Fixed:
        return Fixed(list(map(integer, self.values)), self.unit, self.size, self.error)

    def constant(self, value: Interval) -> Fixed:
        single = Fixed.of([value], self.size - self.unit).converted(type(self.values[0]))
        return Fixed(single.values * len(self.values), single.unit, single.size, single.error)

    def shifted(self, exponent: int) -> Fixed:
        return Fixed(self.values, self.unit + exponent, self.size + exponent, self.error + exponent)

    def __neg__(self) -> Fixed:
        return Fixed([-value for value in self.values], self.unit, self.size, self.error)

    def __add__(self, other: Fixed) -> Fixed:
        coarse, fine = (self, other) if self.unit >= other.unit else (other, self)
        shift = min(coarse.unit - fine.unit, fine.size - fine.unit + 1)  # a longer shift would give the same
        values = [a + (b >> shift) for a, b in zip(coarse.values, fine.values, strict=True)]
        return Fixed(values, coarse.unit, max(self.size, other.size) + 1, max(self.error, other.error, coarse.unit) + 2)

    def __mul__(self, other: Fixed) -> Fixed:
        spend(products_price(len(self.values), self.size - self.unit))
        size, exact = self.size + other.size, self.unit + other.unit
        shift = min(self.size - self.unit, other.size - other.unit)
        values = [a * b >> shift for a, b in zip(self.values, other.values, strict=True)]
        return Fixed(values, exact + shift, size, max(_product_error(self, other), exact + shift) + 2)

    def lowered(self) -> tuple[Fixed, Interval]:
        """This minus a constant that leaves no positive value, and that constant."""
        top = max(self.values)
        exact = libmp.from_man_exp(int(top), self.unit)
        rest = Fixed([value - top for value in self.values], self.unit, self.size + 1, self.error)
        return rest, Interval(exact, exact, self.size - self.unit + 1)

    def exponential_error(self, prec: int) -> int:
        """If no value is positive, how far the exponentials of values and entries, cut to `prec` places, may differ."""
        if self.error > -1:
            raise Indeterminate("the density could not be enclosed")
        return max(self.error + 1, 1 - prec) + 1


def products_price(count: int, bits: int) -> int:
    """The work of so many products of integers."""
    return 2 + count * (400_000 + bits * bits) // 3_000_000


def floor(number: Float, unit: int) -> int:
    """⌊number/2**unit⌋."""
    sign, mantissa, exponent, bits = number
    signed = -int(mantissa) if sign else int(mantissa)
    return signed >> min(unit - exponent, bits) if unit >= exponent else signed and signed << (exponent - unit)


def _product_error(first: Fixed, second: Fixed) -> int:
    """Each of the three error terms of (a + e)·(b + f) is at most 2 to this power."""
    return max(first.size + second.error, first.error + second.size, first.error + second.error)


def dot(pairs: Iterable[tuple[Fixed, Fixed]], prec: int) -> Interval:
    """Encloses the sum, over the pairs, of the products of their entries."""
    first, *others = (summed([(sum(map(mul, a.values, b.values)), a)], b, prec) for a, b in pairs)
    return sum(others, first)


def summed(parts: Sequence[tuple[Integer, Fixed]], weights: Fixed, prec: int) -> Interval:
    """Encloses the sum over several columns of their entries times some of the weights, given that of their values."""
    spend(products_price(len(parts) * len(weights.values), prec))
    size, error = max([column.size for _, column in parts]), max([column.error for _, column in parts])
    error = _product_error(Fixed([], 0, size, error), weights)
    # In these units a product errs by at most 3·2⁸, and each sum by 1 more when it is cut.
    unit = max(error - 8, max([column.unit for _, column in parts]) + weights.unit)
    total = int(sum([value >> (unit - weights.unit - column.unit) for value, column in parts]))
    slack = (3 * sum([len(column.values) for _, column in parts]) << 8) + len(parts)
    return Interval(
        libmp.from_man_exp(total - slack, unit, prec, DOWN), libmp.from_man_exp(total + slack, unit, prec, UP), prec
    )
