"""Expressions on float64 arrays, accurate even where their formulas cancel or overflow.

Each value is computed in floats, together with an estimate of its rounding error. The few elements for which that is
too large are computed again in interval arithmetic, with as many bits as they need.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, partial

import numpy as np
import sympy
from sympy import Expr

from symsig.arithmetic import elementary
from symsig.arithmetic.float_table import FLOAT_TABLE
from symsig.arithmetic.interval import ZERO, Indeterminate, Interval
from symsig.certified.expressions import constants
from symsig.certified.expressions.opaque import inserted
from symsig.certified.expressions.program import Program
from symsig.certified.expressions.stable_forms import Erfc, x
from symsig.certified.quantities import special
from symsig.errors import Undecided
from symsig.estimate.vectorised import Array, as_float
from symsig.values import nearest_float

TOLERANCE = 1e-12

_ROUNDING = 2.0**-53
_UNDERFLOW = 2.0**-1074
_NEGLIGIBLE = 1e-300
_LINEAR = 2.0**-20  # below this relative error of its argument, a function's error is that times its slope
_PRECISIONS = (128, 512, 4096)


@dataclass(frozen=True)
class _Rounded:
    """Floats, and about how far each is from the true value. An error is nan where nothing is known."""

    value: Array
    error: Array | float = 0.0

    @staticmethod
    def of(value: Array, inherited: Array | float) -> _Rounded:
        return _Rounded(value, inherited + _ROUNDING * np.abs(value) + _UNDERFLOW)

    def __neg__(self) -> _Rounded:
        return _Rounded(-self.value, self.error)

    def __add__(self, other: _Rounded) -> _Rounded:
        return _Rounded.of(self.value + other.value, self.error + other.error)

    def __sub__(self, other: _Rounded) -> _Rounded:
        return self + -other

    def __mul__(self, other: _Rounded) -> _Rounded:
        inherited = np.abs(self.value) * other.error + (np.abs(other.value) + other.error) * self.error
        return _Rounded.of(self.value * other.value, inherited)

    def __pow__(self, exponent: int) -> _Rounded:
        inherited = exponent * (np.abs(self.value) + self.error) ** (exponent - 1) * self.error
        return _Rounded.of(self.value**exponent, inherited)

    def apply(self, name: str) -> _Rounded:
        value = FLOAT_TABLE[name].value(self.value)
        inherited = np.abs(FLOAT_TABLE[name].slope(self.value, value)) * self.error
        is_linear = self.error <= _LINEAR * np.abs(self.value) + _NEGLIGIBLE
        return _Rounded.of(value, np.where(is_linear, inherited, np.nan))


_ROUNDED_FUNCTIONS = {name: partial(_Rounded.apply, name=name) for name in FLOAT_TABLE}


def evaluate(expr: Expr, arguments: Mapping[sympy.Symbol, Array]) -> Array:
    """`arguments` are flat arrays of one length. Without any, the result has one element."""
    length = len(next(iter(arguments.values()), [0]))
    values, doubtful = np.full(length, np.nan), np.full(length, True)
    if constants.is_infinite(expr) or expr is sympy.nan:
        return np.full(length, float(expr))
    if (program := _compiled(expr)) is not None:
        found = _in_floats(program, arguments)
        values[:] = found.value
        doubtful[:] = ~(np.isfinite(values) & (found.error <= TOLERANCE * np.abs(values) + _NEGLIGIBLE))
    for column in arguments.values():
        doubtful &= np.isfinite(column)
    for index in np.flatnonzero(doubtful):
        point = {symbol: Fraction(float(column[index])) for symbol, column in arguments.items()}
        values[index] = _in_intervals(expr, program, point)
    return values


@lru_cache(maxsize=256)
def _compiled(expr: Expr) -> Program | None:
    """None for an expression with a function that numpy lacks, such as Owen's T."""
    expr = expr.replace(special.Phi, lambda u: Erfc(-u / sympy.sqrt(2)) / 2)
    expr = expr.replace(lambda part: part.func in (sympy.Max, sympy.Min), lambda part: part.rewrite(sympy.Abs))
    try:
        return None if expr.has(sympy.I) else Program([expr], atomic=True)
    except Undecided:
        return None


@np.errstate(all="ignore")
def _in_floats(program: Program, arguments: Mapping[sympy.Symbol, Array]) -> _Rounded:
    def leaf(atom: Expr) -> _Rounded:
        if atom in arguments:
            return _Rounded(arguments[atom])
        return _Rounded.of(np.asarray(as_float(special.sealed(atom))), 0.0)

    return program.run(_Rounded(arguments.get(x, np.zeros(1))), leaf, _ROUNDED_FUNCTIONS)[0]


def _in_intervals(expr: Expr, program: Program | None, point: Mapping[sympy.Symbol, Fraction]) -> float:
    """nan where the expression has no value, or none is found."""
    for prec in _PRECISIONS:
        with suppress(Indeterminate, Undecided):
            enclosure = _enclosure(expr, program, point, prec)
            if enclosure.has_bits(60) or nearest_float(enclosure.lo) == nearest_float(enclosure.hi):
                return nearest_float(enclosure.middle.lo if enclosure.finite else enclosure.hi) + 0.0
    return math.nan


def _enclosure(expr: Expr, program: Program | None, point: Mapping[sympy.Symbol, Fraction], prec: int) -> Interval:
    def leaf(atom: Expr) -> Interval:
        return Interval.of(point[atom], prec) if atom in point else constants.enclose(special.sealed(atom), prec)

    if program is None:
        exact = inserted(expr, {symbol: constants.rational(number) for symbol, number in point.items()})
        return constants.enclose(special.sealed(exact), prec)
    return program.run(leaf(x) if x in point else ZERO, leaf, elementary.FUNCTIONS)[0]
