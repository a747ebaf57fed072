"""Correct rounding to the binary floating-point formats, in integer arithmetic."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import count

from symsig.errors import InputError
from symsig.numerals.decimals import Raw


@dataclass(frozen=True)
class FloatFormat:
    """Numbers of `bits` significant bits below 2^`top`, with subnormals. Each of them is also a Python float."""

    name: str
    bits: int
    top: int

    def nearest(self, number: Raw) -> float:
        """Rounded once, with ties to even. It never decreases as the number grows."""
        negative, mantissa, exponent, length = number
        if not mantissa:
            return 0.0 if not exponent else math.nan if length == -1 else -math.inf if negative else math.inf
        # Everything beyond these two sizes rounds alike, so the integers stay short.
        exponent = max(-self.top - 2 * self.bits, min(exponent + length, self.top + 1)) - length
        return self.nearest_to_fraction((-1 if negative else 1) * int(mantissa) * Fraction(2) ** int(exponent))

    def nearest_to_fraction(self, number: Fraction) -> float:
        size = abs(number)
        leading = size.numerator.bit_length() - size.denominator.bit_length()
        leading -= size < Fraction(2) ** leading
        unit = Fraction(2) ** (max(leading, 2 - self.top) - self.bits + 1)
        size = round(size / unit) * unit
        rounded = math.inf if size >= 2**self.top else float(size)
        return -rounded if number < 0 else rounded

    def literal(self, number: float) -> str:
        """A short decimal that gives this number of the format, whether it is read directly or through a float64."""
        if not math.isfinite(number):
            return str(number)
        candidates = (repr(float(f"{number:.{places}e}")) for places in count())
        return next(text for text in candidates if self._reads_as(text, number))

    def _reads_as(self, text: str, number: float) -> bool:
        return math.isfinite(float(text)) and all(
            self.nearest_to_fraction(Fraction(reading)) == number for reading in (text, float(text))
        )


FLOAT64 = FloatFormat("float64", 53, 1024)
FORMATS = (
    FLOAT64,
    FloatFormat("float32", 24, 128),
    FloatFormat("float16", 11, 16),
    FloatFormat("bfloat16", 8, 128),
)


def format_named(dtype: object) -> FloatFormat:
    """`dtype` is a name, or a type of numpy, PyTorch or JAX that bears it."""
    name = str(getattr(dtype, "__name__", dtype)).rpartition(".")[2].strip().lower()
    for each in FORMATS:
        if each.name == name or (dtype is float and each is FLOAT64):
            return each
    raise InputError(f"There is no float format {name[:40]!r}. Type {', '.join(each.name for each in FORMATS)}.")
