"""Python numbers as terms. A binary float stands for the shortest decimal that rounds to it, so 0.1 is 1/10."""

from __future__ import annotations

import bisect
import numbers
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from mpmath import libmp

from symsig.errors import InputError
from symsig.syntax.limits import MAX_EXACT_DIGITS, MAX_LITERAL_DIGITS, MAX_MAGNITUDE
from symsig.syntax.parsing.expressions import decimal_value, out_of_range
from symsig.syntax.terms import Negation, Number, Quotient, Term

if TYPE_CHECKING:
    from numpy.typing import NDArray

_BITS_PER_DIGIT = 3.3219281
_DOUBLE_BITS = 53
_SINGLE_BYTES = 4


def numeral(value: object) -> Term:
    """The term of an integer, a fraction, a decimal, or a float of Python, numpy or mpmath, or a tensor of one."""
    value = scalar(value)
    if hasattr(value, "_mpf_"):
        return binary_float(value._mpf_, _DOUBLE_BITS)
    if isinstance(value, bool) or not isinstance(value, numbers.Real | Decimal):
        raise InputError(f"A value of type {type(value).__name__} is not a real number. Give a number or text.")
    if isinstance(value, numbers.Rational):
        return rational(int(value.numerator), int(value.denominator))
    return _decimal(float.__repr__(value) if isinstance(value, float) else str(value))


def is_array(value: object) -> bool:
    """Whether it is an array of numpy or JAX, or a tensor of PyTorch."""
    return hasattr(type(value), "__dlpack__")


def array_values(value: Any) -> NDArray[Any]:
    """A copy as an array of numpy. Half precision is widened, since its shortest decimals have only a few digits."""
    import numpy as np  # loaded only when it is asked for

    if hasattr(value, "detach"):
        is_narrow = value.is_floating_point() and value.element_size() < _SINGLE_BYTES
        value = (value.float() if is_narrow else value).numpy(force=True)
    array = np.array(value)
    return array.astype(np.float32) if "float" in array.dtype.name and array.itemsize < _SINGLE_BYTES else array


def scalar(value: object) -> object:
    """The number in an array of one. Anything else is returned as it is."""
    if not is_array(value):
        return value
    if (array := array_values(value)).size != 1:
        raise InputError(f"This array holds {array.size:,} numbers. Give one.")
    return array.flat[0]


def rational(numerator: int, denominator: int) -> Term:
    if max(abs(numerator), denominator).bit_length() > MAX_EXACT_DIGITS * _BITS_PER_DIGIT:
        raise InputError(f"This number passes the limit of {MAX_EXACT_DIGITS:,} digits. Round it.")
    top = Negation(Number(Fraction(-numerator))) if numerator < 0 else Number(Fraction(numerator))
    return top if denominator == 1 else Quotient(top, Number(Fraction(denominator)))


def binary_float(raw: Any, bits: int) -> Term:
    """`raw` is an mpmath tuple, known to `bits` bits or to as many as it has."""
    _, mantissa, exponent, length = raw
    if not mantissa:
        return _decimal(libmp.to_str(raw, 1))
    if abs(exponent + length) > (MAX_MAGNITUDE + 2) * _BITS_PER_DIGIT:
        raise out_of_range("", None)
    bits = max(bits, length)
    if bits == _DOUBLE_BITS and abs(exponent + length) < 1000:
        return _decimal(repr(libmp.to_float(raw)))
    lengths = range(1, min(int(bits / _BITS_PER_DIGIT) + 4, MAX_LITERAL_DIGITS))

    def rounds_back(digits: int) -> bool:
        value = Fraction(Decimal(libmp.to_str(raw, digits)))
        return bool(libmp.from_rational(value.numerator, value.denominator, bits, libmp.round_nearest) == raw)

    index = bisect.bisect_left(lengths, True, key=rounds_back)
    if index == len(lengths):
        raise InputError(f"This number passes the limit of {MAX_LITERAL_DIGITS:,} digits. Round it.")
    return _decimal(libmp.to_str(raw, lengths[index]))


def _decimal(text: str) -> Term:
    if not Decimal(text).is_finite():
        raise InputError(f"{text} is not a finite number.")
    number = Number(decimal_value(text.lstrip("-"), "", None))
    return Negation(number) if text.startswith("-") and number.value else number
