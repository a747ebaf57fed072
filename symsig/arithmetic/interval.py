"""Real intervals with outward rounding, on correctly rounded `+ − × ÷ √` of mpmath's raw numbers.

The result of an operation contains its value at every choice of reals from the operands. An interval carries its own
precision, and its ends never have more bits than that: mpmath rounds some longer operands the wrong way. An infinite
end means "unbounded"; the members of an interval are always finite.
"""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from mpmath import libmp
from mpmath.libmp import finf, fnan, fninf, fone, fzero, mpf_add, mpf_div, mpf_neg, mpf_pos, mpf_sub

from symsig.arithmetic.rounding import less, product, total
from symsig.errors import Undecided
from symsig.runtime.budget import spend

Float = Any  # mpmath's raw number: (sign, mantissa, exponent, bit count)

DOWN, UP = libmp.round_floor, libmp.round_ceiling
COARSE = 64  # bits, where only a sign or an order of magnitude is wanted

# Stands for the exponent of zero. It is an honest bound, since 0 <= 2**NOTHING.
NOTHING = -(1 << 80)

_SMALL = {number: libmp.from_int(number) for number in range(-64, 65)}


class Indeterminate(Undecided):
    """An enclosure that reaches outside a function's domain, or is unbounded where a bound is needed."""


class Interval:
    """The reals from `lo` to `hi`. Never changed once made."""

    __slots__ = ("hi", "lo", "prec")

    def __init__(self, lo: Float, hi: Float, prec: int) -> None:
        self.lo = lo
        self.hi = hi
        self.prec = prec

    @staticmethod
    def of(number: int | Fraction, prec: int = COARSE) -> Interval:
        numerator, denominator = number.numerator, number.denominator
        if denominator == 1 and numerator in _SMALL and prec >= COARSE:
            return Interval(_SMALL[numerator], _SMALL[numerator], prec)
        if denominator & (denominator - 1) == 0:
            exact = libmp.from_man_exp(numerator, 1 - denominator.bit_length())
            return Interval(exact, exact, prec) if exact[3] <= prec else Interval.rounded(exact, exact, prec)
        return Interval(
            libmp.from_rational(numerator, denominator, prec, DOWN),
            libmp.from_rational(numerator, denominator, prec, UP),
            prec,
        )

    @staticmethod
    def between(low: int | Fraction, high: int | Fraction, prec: int = COARSE) -> Interval:
        return Interval(Interval.of(low, prec).lo, Interval.of(high, prec).hi, prec)

    @staticmethod
    def rounded(lo: Float, hi: Float, prec: int) -> Interval:
        return Interval(mpf_pos(lo, prec, DOWN), mpf_pos(hi, prec, UP), prec)

    @staticmethod
    def within(exponent: int) -> Interval:
        """Everything of size at most 2**exponent."""
        return Interval((1, fone[1], exponent, 1), (0, fone[1], exponent, 1), COARSE)

    def at(self, prec: int) -> Interval:
        return Interval.rounded(self.lo, self.hi, prec)

    def __repr__(self) -> str:
        return f"[{libmp.to_str(self.lo, 20)}, {libmp.to_str(self.hi, 20)}]"

    def __neg__(self) -> Interval:
        return Interval(mpf_neg(self.hi), mpf_neg(self.lo), self.prec)

    def __add__(self, other: Interval | int | Fraction) -> Interval:
        if not isinstance(other, Interval):
            other = Interval.of(other, self.prec)
        prec = self.prec if self.prec > other.prec else other.prec
        return Interval(total(self.lo, other.lo, prec, 0), total(self.hi, other.hi, prec, 1), prec)

    __radd__ = __add__

    def __sub__(self, other: Interval | int | Fraction) -> Interval:
        if not isinstance(other, Interval):
            other = Interval.of(other, self.prec)
        prec = self.prec if self.prec > other.prec else other.prec
        return Interval(total(self.lo, other.hi, prec, 0, 1), total(self.hi, other.lo, prec, 1, 1), prec)

    def __rsub__(self, other: int | Fraction) -> Interval:
        return Interval.of(other, self.prec) - self

    def __mul__(self, other: Interval | int | Fraction) -> Interval:
        if not isinstance(other, Interval):
            other = Interval.of(other, self.prec)
        prec = self.prec if self.prec > other.prec else other.prec
        spend(7 + prec * prec // 500_000)  # for the sums and comparisons that go with a product, too
        a, b, c, d = self.lo, self.hi, other.lo, other.hi
        # The first field of a raw number is 1 exactly when it is negative.
        if not a[0]:
            lo = product(b if c[0] else a, c, prec, 0)
            hi = product(a if d[0] else b, d, prec, 1)
        elif b[0]:
            lo = product(b if d[0] else a, d, prec, 0)
            hi = product(a if c[0] else b, c, prec, 1)
        elif not c[0] or d[0]:
            return other * self
        else:
            lo = _least(_zero_if_nan(product(a, d, prec, 0)), _zero_if_nan(product(b, c, prec, 0)))
            hi = _greatest(product(a, c, prec, 1), _zero_if_nan(product(b, d, prec, 1)))
        return Interval(fzero if lo == fnan else lo, fzero if hi == fnan else hi, prec)

    __rmul__ = __mul__

    def inverse(self) -> Interval:
        if not self.sign:
            raise Indeterminate("a divisor could not be shown to be nonzero")
        return Interval(mpf_div(fone, self.hi, self.prec, DOWN), mpf_div(fone, self.lo, self.prec, UP), self.prec)

    def __truediv__(self, other: Interval | int | Fraction) -> Interval:
        if not isinstance(other, Interval):
            return self.shifted(-1) if other == 2 else self * Fraction(1, other)
        return self * (other if other.prec >= self.prec else other.at(self.prec)).inverse()

    def __pow__(self, exponent: int) -> Interval:
        if exponent < 0:
            return (self**-exponent).inverse()
        if exponent <= 1:
            return self if exponent else Interval(fone, fone, self.prec)
        if 3 < exponent <= _LONGEST_POWER // self.prec and self.finite:  # the ends' powers are formed exactly
            spend(10 + (exponent * self.prec) ** 2 // 2_000_000)
            base = self if exponent % 2 else abs(self)
            lo, hi = (((-m if sign else m) ** exponent, e * exponent) for sign, m, e, _ in (base.lo, base.hi))
            return Interval(libmp.from_man_exp(*lo, self.prec, DOWN), libmp.from_man_exp(*hi, self.prec, UP), self.prec)
        if exponent % 2 == 0:
            size = abs(self)
            return (size * size) ** (exponent // 2)
        if self.weak_sign:
            return self * self ** (exponent - 1)
        return Interval((self.lower**exponent).lo, (self.upper**exponent).hi, self.prec) if self.finite else ENTIRE

    def __abs__(self) -> Interval:
        if not self.lo[0]:
            return self
        if self.hi[0]:
            return -self
        return Interval(fzero, _greatest(mpf_neg(self.lo), self.hi), self.prec)

    def sqrt(self) -> Interval:
        if self.lo[0]:
            raise Indeterminate("the argument of a root could not be shown to be nonnegative")
        return Interval(libmp.mpf_sqrt(self.lo, self.prec, DOWN), libmp.mpf_sqrt(self.hi, self.prec, UP), self.prec)

    def shifted(self, exponent: int) -> Interval:
        """This times 2**exponent, exactly."""
        return Interval(libmp.mpf_shift(self.lo, exponent), libmp.mpf_shift(self.hi, exponent), self.prec)

    def hull(self, other: Interval) -> Interval:
        return Interval(_least(self.lo, other.lo), _greatest(self.hi, other.hi), max(self.prec, other.prec))

    def meet(self, other: Interval) -> Interval:
        """The intersection of two enclosures of the same quantity."""
        lo, hi = _greatest(self.lo, other.lo), _least(self.hi, other.hi)
        if less(hi, lo):
            raise ArithmeticError(f"two enclosures of one quantity are disjoint, {self} and {other}: a bug in symsig")
        return Interval(lo, hi, max(self.prec, other.prec))

    def below(self, other: Interval) -> bool:
        """Whether every member is less than every member of `other`."""
        return less(self.hi, other.lo)

    @property
    def sign(self) -> int:
        """1 or -1 if every member has that sign, and otherwise 0."""
        if self.hi[0]:
            return -1
        return 0 if self.lo[0] or self.lo == fzero else 1

    @property
    def weak_sign(self) -> int:
        """1 if no member is negative, -1 if none is positive, and otherwise 0."""
        if not self.lo[0]:
            return 1
        return -1 if self.hi[0] or self.hi == fzero else 0

    @property
    def is_zero(self) -> bool:
        return bool(self.lo == self.hi == fzero)

    @property
    def finite(self) -> bool:
        return bool(self.lo != fninf and self.hi != finf)

    @property
    def lower(self) -> Interval:
        """The lower end as a point. It must be finite."""
        return self._point(self.lo)

    @property
    def upper(self) -> Interval:
        return self._point(self.hi)

    @property
    def middle(self) -> Interval:
        return self._point(libmp.mpf_shift(mpf_add(self.lo, self.hi, self.prec), -1))

    def _point(self, end: Float) -> Interval:
        if end in (finf, fninf, fnan):
            raise Indeterminate("no finite bound was found")
        return Interval(end, end, self.prec)

    @property
    def exponent(self) -> int:
        """An integer e with |member| <= 2**e."""
        return max(_exponent(self.lo), _exponent(self.hi))

    @property
    def width_exponent(self) -> int:
        """An integer e with width <= 2**e."""
        (low_sign, low, low_unit, _), (high_sign, high, high_unit, _) = self.lo, self.hi
        if not (low and high and low_sign == high_sign and abs(low_unit - high_unit) <= self.prec):
            return _exponent(mpf_sub(self.hi, self.lo, COARSE, UP))
        unit = min(low_unit, high_unit)
        width = (high << high_unit - unit) - (low << low_unit - unit)
        return int(unit + width.bit_length()) if width else NOTHING

    def has_bits(self, bits: int) -> bool:
        """Whether the width is at most 2**-bits times the size of every member."""
        low, high = self.lo, self.hi
        if not (low[1] and high[1] and low[0] == high[0]):  # an end is zero or infinite, or the signs differ
            return self.is_zero
        return self.width_exponent <= _exponent(high if low[0] else low) - 1 - bits

    def fractions(self) -> tuple[Fraction, Fraction]:
        """Rationals around the interval. An end too small to write out is moved outward."""
        if self.exponent > _LONGEST:
            raise Indeterminate("a number is too large to work with")
        return _fraction(self.lo, -1), _fraction(self.hi, 1)


_LONGEST = 1 << 18
_LONGEST_POWER = 1 << 13  # bits

ZERO = Interval(fzero, fzero, COARSE)
ONE = Interval(fone, fone, COARSE)
UNIT = Interval(fzero, fone, COARSE)
NONNEGATIVE = Interval(fzero, finf, COARSE)
ENTIRE = Interval(fninf, finf, COARSE)


def maximum(intervals: Iterable[Interval]) -> Interval:
    """Encloses the largest of several quantities."""
    first, *others = intervals
    for other in others:
        first = Interval(_greatest(first.lo, other.lo), _greatest(first.hi, other.hi), max(first.prec, other.prec))
    return first


def _least(a: Float, b: Float) -> Float:
    return a if less(a, b) else b


def _greatest(a: Float, b: Float) -> Float:
    return b if less(a, b) else a


def _zero_if_nan(product: Float) -> Float:
    """Zero times an unbounded end: all members are finite, so the product is zero."""
    return fzero if product == fnan else product


def _exponent(number: Float) -> int:
    if number[1]:
        return int(number[2] + number[3])
    if number != fzero:
        raise Indeterminate("no finite bound was found")
    return NOTHING


def _fraction(number: Float, outward: int) -> Fraction:
    if number[1] and _exponent(number) < -_LONGEST:
        return Fraction(outward, 1 << _LONGEST)
    numerator, denominator = libmp.to_rational(number)
    return Fraction(int(numerator), int(denominator))
