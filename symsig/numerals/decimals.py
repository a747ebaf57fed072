"""Binary floating-point numbers as decimal text, rounded in a stated direction.

Numbers come in as mpmath's raw `(sign, mantissa, exponent, bit count)` tuples and meet only integer arithmetic and
directed multiplication and division, so no global precision is read or set. The cost grows with the length of the
exponent, not with its size.
"""

from __future__ import annotations

import decimal
import re
from dataclasses import dataclass
from typing import Literal

from mpmath import libmp

Raw = tuple[int, int, int, int]
Direction = Literal["down", "nearest", "up"]

_GUARD_BITS = 64
_GUARD_DIGITS = 4
_SMALLEST_PLAIN_EXPONENT = -5
_LONGEST_PLAIN_INTEGER = 15
_NUMERAL = re.compile(r"(-?[0-9]+)(?:\.([0-9]+))?(?:e([-+]?[0-9]{1,4000}))?")


def integer_text(number: int) -> str:
    """`str(number)`, without Python's limit on the number of digits."""
    return format(decimal.Decimal(int(number)), "f")


@dataclass(frozen=True)
class Numeral:
    """The number `coefficient × 10^exponent`. Every digit of the coefficient is printed, trailing zeros too."""

    coefficient: int
    exponent: int = 0

    @staticmethod
    def read(text: str) -> Numeral:
        """The inverse of `str`. Raises `ValueError` for any other text."""
        if not (match := _NUMERAL.fullmatch(text)):
            raise ValueError(f"{text[:40]!r} is no decimal number")
        whole, fraction, exponent = match.groups(default="")
        return Numeral(int(decimal.Decimal(whole + fraction)), int(exponent or 0) - len(fraction))

    def binary(self, direction: Literal["down", "up"]) -> Raw:
        """A binary number that is at most this one for "down", at least this one for "up", with many more digits."""
        away = direction == ("down" if self.coefficient < 0 else "up")
        size = libmp.from_int(abs(self.coefficient))
        size = _times_power_of_ten(size, self.exponent, size[3], away)
        return libmp.mpf_neg(size) if self.coefficient < 0 else size

    def shortened(self) -> Numeral:
        """The same number without trailing zeros after the point."""
        if self.coefficient == 0:
            return Numeral(0)
        figures = integer_text(abs(self.coefficient))
        zeros = len(figures) - len(figures.rstrip("0"))
        exponent = self.exponent + zeros
        if exponent > 0 and len(figures) + self.exponent <= _LONGEST_PLAIN_INTEGER:
            return Numeral(self.coefficient // 10**zeros * 10**exponent)
        return Numeral(self.coefficient // 10**zeros, exponent)

    def __str__(self) -> str:
        sign = "-" if self.coefficient < 0 else ""
        figures = integer_text(abs(self.coefficient))
        leading = self.exponent + len(figures) - 1
        if self.exponent > 0 or leading < _SMALLEST_PLAIN_EXPONENT:
            mantissa = f"{figures[0]}.{figures[1:]}".removesuffix(".")
            return f"{sign}{mantissa}e{'+' if leading > 0 else ''}{integer_text(leading)}"
        if self.exponent == 0:
            return sign + figures
        figures = figures.zfill(1 - self.exponent)
        return f"{sign}{figures[: self.exponent]}.{figures[self.exponent :]}"


def is_finite(x: Raw) -> bool:
    return x not in (libmp.finf, libmp.fninf, libmp.fnan)


def rounded(x: Raw, digits: int, direction: Direction) -> Numeral:
    """The finite `x` to `digits` significant digits: at most x for "down", at least x for "up"."""
    if x == libmp.fzero:
        return Numeral(0)
    negative = bool(x[0])
    away = direction == ("down" if negative else "up")
    shift = digits + _GUARD_DIGITS - _decimal_exponent(x)
    scaled = _scaled(libmp.mpf_abs(x), shift, digits + 2 * _GUARD_DIGITS, away)

    # `scaled` lies on the wanted side of |x|·10^shift, and dropping its last digits in the same direction keeps it so.
    excess = len(integer_text(scaled)) - digits
    unit = 10**excess
    carry = unit // 2 if direction == "nearest" else unit - 1 if away else 0
    coefficient = (scaled + carry) // unit
    if coefficient == 10**digits:
        coefficient, excess = coefficient // 10, excess + 1
    return Numeral(-coefficient if negative else coefficient, excess - shift)


def midpoint(lower: Raw, upper: Raw, digits: int) -> Raw:
    """The middle of a finite interval, good to well over `digits` digits."""
    return libmp.mpf_shift(libmp.mpf_add(lower, upper, 4 * digits + _GUARD_BITS, libmp.round_nearest), -1)


def within_one_unit(numeral: Numeral, lower: Raw, upper: Raw) -> bool:
    """Whether it is shown that all of [lower, upper], which excludes zero, is within one last place of `numeral`."""
    near, far = (upper, lower) if numeral.coefficient < 0 else (lower, upper)
    size = abs(numeral.coefficient)
    digits = len(integer_text(size))
    return (
        _scaled(libmp.mpf_abs(near), -numeral.exponent, digits, away=False) >= size - 1
        and _scaled(libmp.mpf_abs(far), -numeral.exponent, digits, away=True) <= size + 1
    )


def terminating(numerator: int, denominator: int, digits: int) -> Numeral | None:
    """The fraction itself, if it is a decimal of at most `digits` significant digits."""
    context = decimal.Context(prec=digits, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX, traps=[], flags=[])
    quotient = context.divide(decimal.Decimal(numerator), decimal.Decimal(denominator))
    if context.flags[decimal.Inexact]:
        return None
    exponent = int(quotient.as_tuple().exponent)
    return Numeral(int(context.scaleb(quotient, -exponent)), exponent).shortened()


def _decimal_exponent(x: Raw) -> int:
    """log10 |x|, to within 2. It only chooses a scale, so no bound rests on it."""
    bits = x[2] + x[3]
    precision = bits.bit_length() + _GUARD_BITS
    return libmp.to_int(
        libmp.mpf_div(
            libmp.mpf_mul_int(libmp.mpf_ln2(precision), bits, precision), libmp.mpf_ln10(precision), precision
        )
    )


def _scaled(x: Raw, shift: int, digits: int, away: bool) -> int:
    """For x > 0, an integer that is at least x·10^shift if `away`, else at most that. It has about `digits` digits."""
    product = _times_power_of_ten(x, shift, max(4 * digits, x[3]), away)
    mantissa, exponent = int(product[1]), int(product[2])
    if exponent >= 0:
        return mantissa << exponent
    return -(-mantissa >> -exponent) if away else mantissa >> -exponent


def _times_power_of_ten(x: Raw, shift: int, bits: int, away: bool) -> Raw:
    """For x >= 0, at least x·10^shift if `away`, else at most that, to well over `bits` bits.

    All factors are positive, so rounding each product one way, and a divisor the other way, bounds the result.
    If x·10^shift is an integer, 5^|shift| divides it or the mantissa of x; it then fits the precision, and
    nothing is rounded at all.
    """
    precision = bits + shift.bit_length() + _GUARD_BITS
    rounding, opposite = (libmp.round_up, libmp.round_down) if away else (libmp.round_down, libmp.round_up)
    if shift >= 0:
        return libmp.mpf_mul(x, _power_of_ten(shift, precision, rounding), precision, rounding)
    return libmp.mpf_div(x, _power_of_ten(-shift, precision, opposite), precision, rounding)


def _power_of_ten(exponent: int, precision: int, rounding: str) -> Raw:
    """10^exponent by repeated squaring, with every product rounded the same way."""
    power = libmp.fone
    for bit in f"{exponent:b}":
        power = libmp.mpf_mul(power, power, precision, rounding)
        if bit == "1":
            power = libmp.mpf_mul(power, libmp.ften, precision, rounding)
    return power
