"""A crude bound on a function far out, read off its form: |f(±t)| <= size·t^degree·exp(rate·t) for all t >= 2.

It costs far less than an envelope, and a Gaussian's tail usually outweighs all that it loses.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from sympy import Expr

from symsig.arithmetic import doubles, elementary
from symsig.arithmetic.doubles import ONE, ZERO, Doubles, OutOfRange
from symsig.arithmetic.interval import NONNEGATIVE, Interval
from symsig.arithmetic.table import TABLE
from symsig.certified.expressions.enclosures import enclose, in_doubles
from symsig.certified.expressions.program import NAMES, Program
from symsig.certified.expressions.stable_forms import varies, x
from symsig.errors import Undecided
from symsig.runtime.budget import spend
from symsig.runtime.caches import remembered

START = 2


class Majorant(NamedTuple):
    """It holds with the upper ends of `size` and `rate`, which are not negative."""

    size: Doubles
    degree: int = 0
    rate: Doubles = ZERO

    def times(self, other: Majorant) -> Majorant:
        return Majorant(self.size * other.size, self.degree + other.degree, self.rate + other.rate)

    def plus(self, other: Majorant) -> Majorant:
        return Majorant(self.size + other.size, max(self.degree, other.degree), self.rate.hull(other.rate))

    def power(self, exponent: int) -> Majorant:
        return Majorant(self.size**exponent, self.degree * exponent, self.rate * exponent)

    @remembered(1 << 8)
    def growth(self, t: int) -> tuple[int, Interval]:
        """For t >= 2, the size of the bound m at t, and a κ with m′(s)/m(s) <= κ·s for s >= t. log₂e < 3/2."""
        at = Doubles.of(t)
        size = self.size.exponent + self.degree * (t - 1).bit_length() + math.ceil((self.rate * at * 3 / 2).hi)
        return size, ((self.rate + at.inverse() * self.degree) / at).interval.upper


def majorant(form: Expr, side: int) -> Majorant | None:
    try:
        return _of(form, side)
    except (Undecided, OutOfRange):
        return None


@remembered(1 << 10)
def _of(expr: Expr, side: int) -> Majorant:
    if not varies(expr):
        return Majorant(abs(in_doubles(expr)))
    if expr == x:
        return Majorant(ONE, 1)
    spend(4 * len(expr.args))
    if expr.is_Add or expr.is_Mul:
        total, *others = (_of(argument, side) for argument in expr.args)
        for other in others:
            total = total.plus(other) if expr.is_Add else total.times(other)
        return total
    name = NAMES.get(expr.func)
    if name is not None and TABLE[name].is_bounded:
        return Majorant(Doubles.of(2))  # as every bounded function of the table is
    if name in ("softplus", "asinh"):  # each is at most 1 + |u|
        return _of(expr.args[0], side).plus(Majorant(ONE))
    if expr.is_Pow and expr.exp.is_Rational and expr.exp.p > 0:  # a fractional power is at most (1 + |u|)^⌈p⌉
        base = _of(expr.base, side)
        return (base if expr.exp.q == 1 else base.plus(Majorant(ONE))).power(-(-expr.exp.p // expr.exp.q))
    if (values := _range(expr, side)).finite:
        return Majorant(Doubles.holding(abs(values)))
    if name == "log":  # its range shows that u stays above some positive a, and |log u| <= |log a| + u
        return _of(expr.args[0], side).plus(Majorant(Doubles.holding(abs(values.lower))))
    if name in ("exp", "sinh", "cosh") and (inner := _of(expr.args[0], side)).degree <= 1 and inner.rate.is_zero:
        return Majorant(ONE, 0, inner.size) if inner.degree else Majorant(doubles.exp(inner.size))
    raise Undecided("the function is not shown to grow at most exponentially")


def _range(expr: Expr, side: int) -> Interval:
    return Program([expr]).run((NONNEGATIVE + START) * side, enclose, elementary.FUNCTIONS)[0]
