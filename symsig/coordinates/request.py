"""The checked settings of a computation: the Gaussian, the digits, the engine and the time allowed."""

from __future__ import annotations

import math
import numbers
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

import sympy
from sympy import Expr

from symsig.activation.function import exact_number
from symsig.arithmetic.engines import Engine, engine_named
from symsig.certified.expressions import constants
from symsig.certified.expressions.accuracy import Accuracy
from symsig.certified.integrals.measures import Gaussian
from symsig.errors import InputError, Undecided

MOST_DIGITS = 2000
LARGEST_POWER = 12  # σ lies between 10^-12 and 10^12, and |mean| is at most 10^12
_ORDINARY_BITS = 1024


@dataclass(frozen=True)
class Request:
    law: Gaussian
    accuracy: Accuracy
    engine: Engine
    seconds: float

    @staticmethod
    def of(
        sigma: object = 1, mean: object = 0, digits: int = 15, engine: str = "auto", timeout: float | None = None
    ) -> Request:
        """Raises `InputError` for a setting outside its limits."""
        if isinstance(digits, bool) or not isinstance(digits, numbers.Integral) or not 1 <= digits <= MOST_DIGITS:
            raise InputError(f"digits is {_quoted(digits)}. Type a whole number from 1 to {MOST_DIGITS}.")
        if timeout is not None and (
            isinstance(timeout, bool) or not isinstance(timeout, numbers.Real) or not timeout > 0
        ):
            raise InputError(f"timeout is {_quoted(timeout)}. Type a positive number of seconds, such as 30.")
        largest = sympy.Integer(10) ** LARGEST_POWER
        limits = f"from 1e-{LARGEST_POWER} to 1e{LARGEST_POWER}"
        law = Gaussian(
            _within(
                mean, "the mean", -largest, largest, f"Type a number from -1e{LARGEST_POWER} to 1e{LARGEST_POWER}."
            ),
            _within(
                sigma, "sigma", 1 / largest, largest, f"It is a standard deviation: type a positive number, {limits}."
            ),
        )
        seconds = 60 + int(digits) ** 2 / 1000 if timeout is None else float(timeout)
        return Request(law, Accuracy(int(digits)), engine_named(str(engine).strip().lower()), seconds)


def scale(value: object, what: str, may_be_zero: bool) -> Expr:
    """A standard deviation or variance of a network, within the same limits as σ."""
    largest = sympy.Integer(10) ** LARGEST_POWER
    advice = f"Type {'0, or ' if may_be_zero else ''}a number from 1e-{LARGEST_POWER} to 1e{LARGEST_POWER}."
    if may_be_zero and exact_number(value, what) == 0:
        return sympy.S.Zero
    return _within(value, what, 1 / largest, largest, advice)


def _within(value: object, what: str, least: Expr, most: Expr, advice: str) -> Expr:
    number = _exact(value, what)
    try:
        if constants.compare(least, number) <= 0 <= constants.compare(most, number):
            return number
    except Undecided:
        pass
    raise InputError(f"{what} is {_quoted(value)}. {advice}")


def _exact(value: object, what: str) -> Expr:
    """A number of ordinary length needs no reading. A float stands for its shortest decimal."""
    number = Fraction(repr(value)) if type(value) is float and math.isfinite(value) else value
    if isinstance(number, int | Fraction | sympy.Rational) and not isinstance(number, bool):
        numerator, denominator = int(number.numerator), int(number.denominator)
        if max(abs(numerator), denominator).bit_length() <= _ORDINARY_BITS:
            return sympy.Rational(numerator, denominator)
    return _read(value, what) if type(value) is str else exact_number(value, what)


_read = lru_cache(maxsize=64)(exact_number)


def _quoted(value: object) -> str:
    if isinstance(value, int) and value.bit_length() > 128:
        return "too large"
    return str(value)[:40].strip()
