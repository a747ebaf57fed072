"""Intervals whose ends are the machine's doubles: a quick first try wherever only a sign or a size is wanted.

They have the operations of `Interval`, and keep its promise. An end is 0, or between 2⁻⁵⁰¹ and 2²⁰¹ in size, so no sum,
product or quotient of two ends overflows or underflows. A smaller end moves outward. A larger one raises `OutOfRange`,
and the caller then works with `Interval`.

`+ − × ÷ √` are those of IEEE 754. The C library's functions are assumed to err by less than 2⁻⁴² of their value, which
is 1,000 units in the last place; sin and cos by that much absolutely, for arguments from 1 to 2²⁰.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache

from mpmath import libmp

from symsig.arithmetic.interval import COARSE, NOTHING, Indeterminate, Interval

FINEST = 24
"""A region whose ends agree to more bits than this is left to `Interval`."""

_TINY, _HUGE = 2.0**-500, 2.0**200
_FAINT = _TINY * _HUGE * 2**10  # a result below this may owe its size to an end that was moved
_LESS, _MORE = 1 - 2.0**-51, 1 + 2.0**-51  # they outweigh two roundings: the operation's, and their own
_EPSILON = 2.0**-52
_LIBRARY_ERROR = 2.0**-42
_LARGEST_ANGLE = 2.0**20
_blank = object.__new__


class OutOfRange(Exception):
    """Doubles cannot tell. This says nothing about the function."""


class Doubles:
    """The reals from `lo` to `hi`. Never changed once made."""

    __slots__ = ("hi", "lo")
    prec = 53
    finite = True

    def __init__(self, lo: float, hi: float) -> None:
        self.lo = lo
        self.hi = hi

    @staticmethod
    def between(low: int | Fraction, high: int | Fraction) -> Doubles:
        return Doubles(_around(low.numerator, low.denominator).lo, _around(high.numerator, high.denominator).hi)

    @staticmethod
    def of(number: int | Fraction) -> Doubles:
        return _around(number.numerator, number.denominator)

    @staticmethod
    def holding(interval: Interval) -> Doubles:
        if not interval.finite or not (interval.is_zero or -200 < interval.exponent < 200):
            raise OutOfRange
        return Doubles.between(*interval.fractions())

    @property
    def interval(self) -> Interval:
        return Interval(libmp.from_float(self.lo), libmp.from_float(self.hi), COARSE)

    def __repr__(self) -> str:
        return f"[{self.lo!r}, {self.hi!r}]"

    def __neg__(self) -> Doubles:
        return Doubles(-self.hi, -self.lo)

    def __add__(self, other: Doubles | int) -> Doubles:
        if not isinstance(other, Doubles):
            other = _around(other, 1)
        return _outward(self.lo + other.lo, self.hi + other.hi)

    def __sub__(self, other: Doubles) -> Doubles:
        return _outward(self.lo - other.hi, self.hi - other.lo)

    def __rsub__(self, other: int) -> Doubles:
        return _around(other, 1) - self

    def __mul__(self, other: Doubles | int) -> Doubles:
        if not isinstance(other, Doubles):
            other = _around(other, 1)
        a, b, c, d = self.lo, self.hi, other.lo, other.hi
        if a >= 0.0:
            return _outward((a if c >= 0.0 else b) * c, (b if d >= 0.0 else a) * d)
        if b <= 0.0:
            return _outward((a if d >= 0.0 else b) * d, (b if c >= 0.0 else a) * c)
        if c >= 0.0:
            return _outward(a * d, b * d)
        return _outward(min(a * d, b * c), max(a * c, b * d))

    def inverse(self) -> Doubles:
        if not self.sign:
            raise self.failure("a divisor could not be shown to be nonzero")
        return _outward(1 / self.hi, 1 / self.lo)

    def __truediv__(self, other: Doubles | int) -> Doubles:
        return self * (other.inverse() if isinstance(other, Doubles) else _around(1, other))

    def __pow__(self, exponent: int) -> Doubles:
        """For a positive exponent."""
        if exponent == 1:
            return self
        if exponent % 2 == 0:
            size = abs(self)
            square = _outward(size.lo * size.lo, size.hi * size.hi)
            return square if exponent == 2 else square ** (exponent // 2)
        if self.weak_sign:
            return self * self ** (exponent - 1)
        return Doubles((Doubles(self.lo, 0.0) ** exponent).lo, (Doubles(0.0, self.hi) ** exponent).hi)

    def __abs__(self) -> Doubles:
        if self.lo >= 0.0:
            return self
        return -self if self.hi <= 0.0 else Doubles(0.0, max(-self.lo, self.hi))

    def sqrt(self) -> Doubles:
        if self.lo < 0.0:
            raise self.failure("the argument of a root could not be shown to be nonnegative")
        return _outward(math.sqrt(self.lo), math.sqrt(self.hi))

    def shifted(self, exponent: int) -> Doubles:
        """This times 2**exponent, for a small exponent."""
        scale = 2.0**exponent
        return _outward(self.lo * scale, self.hi * scale)

    def hull(self, other: Doubles) -> Doubles:
        return Doubles(min(self.lo, other.lo), max(self.hi, other.hi))

    def meet(self, other: Doubles) -> Doubles:
        """The intersection of two enclosures of the same quantity."""
        lo, hi = self.lo if self.lo > other.lo else other.lo, self.hi if self.hi < other.hi else other.hi
        if hi < lo:
            raise ArithmeticError(f"two enclosures of one quantity are disjoint, {self} and {other}: a bug in symsig")
        return Doubles(lo, hi)

    def below(self, other: Doubles) -> bool:
        return self.hi < other.lo

    @property
    def sign(self) -> int:
        return 1 if self.lo > 0.0 else -1 if self.hi < 0.0 else 0

    @property
    def weak_sign(self) -> int:
        return 1 if self.lo >= 0.0 else -1 if self.hi <= 0.0 else 0

    @property
    def is_zero(self) -> bool:
        return self.lo == 0.0 == self.hi

    @property
    def is_faint(self) -> bool:
        """Whether it is so small that `Interval` might find it much smaller."""
        return self.lo > -_FAINT and self.hi < _FAINT and not self.is_zero

    @property
    def exponent(self) -> int:
        """An integer e with |member| <= 2**e."""
        size = max(-self.lo, self.hi)
        return math.frexp(size)[1] if size else NOTHING

    def failure(self, reason: str) -> Exception:
        """For an argument that may leave a domain."""
        return OutOfRange() if self.is_faint else Indeterminate(reason)


def _outward(lo: float, hi: float) -> Doubles:
    """From ends that were rounded once, and so have their true signs."""
    if lo < -_HUGE or hi > _HUGE:
        raise OutOfRange
    made = _blank(Doubles)  # a third quicker than the constructor
    made.lo = lo * _LESS if lo > _TINY else 0.0 if lo >= 0.0 else lo * _MORE - _TINY
    made.hi = hi * _LESS if hi < -_TINY else 0.0 if hi <= 0.0 else hi * _MORE + _TINY
    return made


def convolution(firsts: Sequence[Doubles], seconds: Sequence[Doubles], k: int, indices: range) -> Doubles:
    """The sum of firsts[i]·seconds[k − i], rounded once.

    A sum of n products errs by less than n·2⁻⁵² times the sum of their sizes. `_outward` covers the subtraction.
    """
    low = high = low_size = high_size = 0.0
    for index in indices:  # calls of min, max and abs would double the time
        first, second = firsts[index], seconds[k - index]
        a, b, c, d = first.lo, first.hi, second.lo, second.hi
        if a >= 0.0:
            lo, hi = (a if c >= 0.0 else b) * c, (b if d >= 0.0 else a) * d
        elif b <= 0.0:
            lo, hi = (a if d >= 0.0 else b) * d, (b if c >= 0.0 else a) * c
        else:
            lo, hi = a * d if a * d < b * c else b * c, a * c if a * c > b * d else b * d
        low += lo
        high += hi
        low_size += lo if lo > 0.0 else -lo
        high_size += hi if hi > 0.0 else -hi
    error = len(indices) * _EPSILON
    return _outward(low - (low_size and low_size * error + _TINY), high + (high_size and high_size * error + _TINY))


@lru_cache(maxsize=1 << 10)
def _around(numerator: int, denominator: int) -> Doubles:
    if numerator and abs(numerator.bit_length() - denominator.bit_length()) >= 200:
        raise OutOfRange
    nearest = int(numerator) / int(denominator)
    is_exact = nearest.as_integer_ratio() == (numerator, denominator)
    return Doubles(nearest, nearest) if is_exact else _outward(nearest, nearest)


def _from_library(lo: float, hi: float) -> Doubles:
    """From two of the C library's values. Neither may have underflowed."""
    return _outward(lo - abs(lo) * _LIBRARY_ERROR, hi + abs(hi) * _LIBRARY_ERROR)


ZERO, ONE = Doubles(0.0, 0.0), Doubles(1.0, 1.0)
NONNEGATIVE = Doubles(0.0, math.inf)  # only to meet with
_SYMMETRIC_UNIT = Doubles(-1.0, 1.0)
_FADED = -400.0  # exp of less is below `_TINY`, so a lower end becomes 0, and an upper end may stop here
_ERFC_FADED = 20.0  # the same for erfc of more


def pi(prec: int = 53) -> Doubles:
    return _outward(math.pi, math.pi)


def _odd(function: Callable[[float], float]) -> Callable[[Doubles], Doubles]:
    """For an increasing function that is about its argument near 0."""
    return lambda x: _from_library(function(x.lo), function(x.hi))


atan, asinh, erf = _odd(math.atan), _odd(math.asinh), _odd(math.erf)


def tanh(x: Doubles) -> Doubles:
    return _from_library(math.tanh(x.lo), math.tanh(x.hi)).meet(_SYMMETRIC_UNIT)


def _moderate(x: Doubles) -> Doubles:
    if x.lo < _FADED or x.hi > -_FADED:
        raise OutOfRange
    return x


def sinh(x: Doubles) -> Doubles:
    return _from_library(math.sinh(_moderate(x).lo), math.sinh(x.hi))


def cosh(x: Doubles) -> Doubles:
    size = abs(_moderate(x))
    return _from_library(math.cosh(size.lo), math.cosh(size.hi))


def _decay(u: float) -> float:
    return math.exp(u if u > _FADED else _FADED)


def exp(x: Doubles) -> Doubles:
    if x.hi > -_FADED:
        raise OutOfRange
    return _from_library(_decay(x.lo), _decay(x.hi))


def _composed(lo: float, hi: float) -> Doubles:
    """From positive values of a formula that errs by no more than two of the library's calls and a few roundings."""
    return _outward(lo * (1 - 4 * _LIBRARY_ERROR), hi * (1 + 4 * _LIBRARY_ERROR))


def sech(x: Doubles) -> Doubles:
    size = abs(x)
    return _composed(1 / math.cosh(min(size.hi, -_FADED)), 1 / math.cosh(min(size.lo, -_FADED))).meet(_SYMMETRIC_UNIT)


def _sigmoid(u: float) -> float:
    return 1 / (1 + _decay(-u)) if u > 0.0 else (small := _decay(u)) / (1 + small)


def sigmoid(x: Doubles) -> Doubles:
    return _composed(_sigmoid(x.lo), _sigmoid(x.hi)).meet(_SYMMETRIC_UNIT)


def _softplus(u: float) -> float:
    """log(1 + v) has no larger a relative error than a positive v has."""
    return max(u, 0.0) + math.log1p(_decay(-abs(u)))


def softplus(x: Doubles) -> Doubles:
    return _composed(_softplus(x.lo), _softplus(x.hi))


def log(x: Doubles) -> Doubles:
    if x.lo <= 0.0:
        raise x.failure("the argument of a logarithm could not be shown to be positive")
    return _from_library(math.log(x.lo), math.log(x.hi))


def asin(x: Doubles) -> Doubles:
    if x.lo < -1.0 or x.hi > 1.0:
        raise Indeterminate("the argument of asin could not be shown to lie in [-1, 1]")
    return _from_library(math.asin(x.lo), math.asin(x.hi))


def erfc(x: Doubles) -> Doubles:
    return _from_library(math.erfc(min(x.hi, _ERFC_FADED)), math.erfc(min(x.lo, _ERFC_FADED)))


def _wave(function: Callable[[float], float], crest: float, x: Doubles) -> Doubles:
    """The values at the ends, and any crest or trough that may lie between them. One crest is at `crest`·π."""
    if x.hi - x.lo > 7:
        return _SYMMETRIC_UNIT
    if (size := max(-x.lo, x.hi)) > _LARGEST_ANGLE:
        raise OutOfRange
    lo, hi = function(x.lo), function(x.hi)
    if hi < lo:
        lo, hi = hi, lo
    # The quotients err by less than 2⁻³⁰.
    for turn in range(math.ceil(x.lo / math.pi - crest - 1e-8), math.floor(x.hi / math.pi - crest + 1e-8) + 1):
        lo, hi = (-1.0, hi) if turn % 2 else (lo, 1.0)
    found = _from_library(lo, hi) if size <= 1 else _outward(lo - _LIBRARY_ERROR, hi + _LIBRARY_ERROR)
    return found.meet(_SYMMETRIC_UNIT)


def cos(x: Doubles) -> Doubles:
    return _wave(math.cos, 0.0, x)


def sin(x: Doubles) -> Doubles:
    return _wave(math.sin, 0.5, x)


def switch(x: Doubles) -> Doubles:
    return Doubles(float((x.lo > 0.0) - (x.lo < 0.0)), float((x.hi > 0.0) - (x.hi < 0.0)))


FUNCTIONS: dict[str, Callable[[Doubles], Doubles]] = {
    "inverse": Doubles.inverse,
    "sqrt": Doubles.sqrt,
    "size": abs,
    "atan": atan,
    "asinh": asinh,
    "erf": erf,
    **{f.__name__: f for f in (exp, log, sin, cos, sinh, cosh, tanh, sech, asin, erfc, sigmoid, softplus, switch)},
}
