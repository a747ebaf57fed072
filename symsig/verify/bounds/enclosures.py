"""Enclosures of any expression, the signs of constants, and Taylor forms on a box."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import partial

from symsig.arithmetic.doubles import OutOfRange
from symsig.arithmetic.interval import COARSE, ZERO, Indeterminate, Interval
from symsig.arithmetic.models import HIGHEST_ORDER, Model
from symsig.arithmetic.series import Series
from symsig.errors import Undecided
from symsig.runtime.caches import remembered
from symsig.verify.algebra import calculus, normal_form
from symsig.verify.algebra.expressions import BOUND, INTEGRALS, Expr, expanded, node
from symsig.verify.algebra.polynomials import longest_degree
from symsig.verify.algebra.signs import ANY, NULL, Signs, signs_of
from symsig.verify.bounds import panels
from symsig.verify.bounds.models import Models
from symsig.verify.bounds.quick import clear_series
from symsig.verify.bounds.ranges import Box, Ranges

SPARE = 52
"""At a precision of p bits, an integral is computed to p − SPARE bits: at `COARSE`, only roughly."""

LEAST_MODEL = 4
"""From this order on, a Taylor form in several variables, or of a varying integral, is a Taylor model."""

_SPARE_IN_MODELS = 6  # further bits that a varying integral goes without
_PRECISIONS = (COARSE, 256, 1024, 8192)
_LONG_POLYNOMIAL = 8  # its degree


class Enclosures(Ranges):
    def quantity(self, expr: Expr) -> Interval:
        if expr.op == "root":
            return _root(expr, self.prec)
        if expr.op not in INTEGRALS:
            raise Indeterminate("this quantity has no enclosure")
        ends = tuple((name, self.of(node("variable", data=(name,)))) for name in sorted(expr.variables))
        return _integral(expr, tuple((name, span.lo, span.hi) for name, span in ends), self.prec)

    def is_smooth(self, expr: Expr) -> bool:
        """Whether every condition holds strictly on the closed box, and so do those of the integrands that vary.

        The ends of their integrals must also stay in order, since an enclosure does not allow for a reversed one.
        """
        if not all(self.of(part).sign in signs - NULL for part, signs in calculus.conditions(expr) if part.variables):
            return False
        varying = [atom.args for atom in calculus.integrals(expr) if atom.variables]
        lengths = (expanded(high - low) for _, low, high in varying if not (low.infinity or high.infinity))
        if any(self.of(length).weak_sign <= 0 for length in lengths if length.variables):
            return False
        return all(self.within({BOUND: self.between(low, high)}).is_smooth(body) for body, low, high in varying)


@remembered(1 << 9)
def _integral(atom: Expr, box: tuple[tuple[str, object, object], ...], prec: int) -> Interval:
    return panels.integral(atom, Enclosures({name: Interval(lo, hi, prec) for name, lo, hi in box}, prec), prec - SPARE)


@remembered(1 << 12)
def enclose(constant: Expr, prec: int = COARSE) -> Interval:
    return Enclosures({}, prec).of(constant)


@remembered(1 << 12)
def constant_signs(constant: Expr) -> Signs:
    """A constant is nonzero by an enclosure, and zero by the normal form. Integrals are enclosed only roughly."""
    found = ANY
    is_refinable = all(part.op not in (*INTEGRALS, "given") for part in constant.nodes())
    for prec in _PRECISIONS if is_refinable else _PRECISIONS[:1]:
        with suppress(Indeterminate):
            found = signs_of(enclose(constant, prec))
        if len(found) == 1:
            break
        if prec == COARSE and normal_form.is_zero(constant):
            return NULL
        if prec == 1024 and any(part.op == "root" for part in constant.nodes()):
            break
    return found


def sign(constant: Expr) -> int:
    if constant.op in ("number", "infinity"):
        return (constant.data[0] > 0) - (constant.data[0] < 0)
    if len(found := constant_signs(constant)) != 1:
        raise Undecided("could not tell whether a constant is zero")
    return min(found)


def isolated(equation: Expr, low: Fraction, high: Fraction) -> Expr:
    """The zero of an expression in `BOUND`. Raises `Undecided` unless the interval is shown to hold exactly one."""
    if equation.variables != {BOUND} or low >= high or any(part.op == "given" for part in equation.nodes()):
        raise Undecided("a root needs an equation in one variable, and an interval")
    require_constants(equation)
    root = node("root", equation, data=(low, high))
    enclose(root)
    return root


def require_constants(expr: Expr) -> None:
    """Raises `Undecided` unless the constant parts of an expression are shown to have values."""
    has_values = all(constant_signs(part) <= signs for part, signs in calculus.conditions(expr) if not part.variables)
    if not has_values or calculus.integrals(expr):
        raise Undecided("a constant in an equation is not shown to have a value")


@remembered(1 << 9)
def _root(root: Expr, prec: int) -> Interval:
    """The function is strictly monotone and changes sign. By the mean value theorem, its zero is in m − f(m)/f′."""
    (equation,), (low, high) = root.args, root.data
    working = max(prec, COARSE + max(abs(low.numerator), low.denominator, high.denominator).bit_length()) + 32

    def series(span: Interval, length: int) -> Interval:
        return Enclosures({BOUND: span}, working).series(equation, BOUND, length)[length - 1]

    span = Interval.between(low, high, working)
    if prec > COARSE:  # a rough enclosure shows the root to be isolated, and saves the first steps
        span = span.meet(_root(root, COARSE))
    slope = series(span, 2)
    ends = (series(Interval.of(end, working), 1).sign for end in (low, high))
    if not slope.sign or (prec <= COARSE and math.prod(ends) != -1):
        raise Indeterminate("a root is not shown to be isolated")
    for _ in range(8 + 2 * prec.bit_length()):
        if span.has_bits(prec):
            break
        span = span.meet(span.middle - series(span.middle, 1) / slope)
        slope = slope.meet(series(span, 2))
    return span.at(prec)


def taylor_range(expr: Expr, box: Box, order: int, prec: int) -> Interval:
    """Encloses an expression where it has a value on the closed box. An order above 0 needs it smooth there."""
    ranges = Enclosures(box, prec)
    if not order or not expr.variables:
        return ranges.of(expr)
    if len(expr.variables) == 1 and not calculus.has_varying_integral(expr):
        return _by_series(expr, min(expr.variables), ranges, order)
    if order >= LEAST_MODEL:
        return model_of(expr, ranges, order).range()
    if not ranges.is_smooth(expr):
        raise Indeterminate("the expression is not shown to be smooth on the box")
    return _by_slopes(expr, ranges, order)


def model_of(expr: Expr, ranges: Ranges, order: int) -> Model:
    box = tuple((name, ranges.box[name].lo, ranges.box[name].hi) for name in sorted(expr.variables))
    return _model(expr, box, min(order, HIGHEST_ORDER), ranges.prec)


@remembered(1 << 11)
def _model(expr: Expr, box: tuple[tuple[str, object, object], ...], order: int, prec: int) -> Model:
    ranges = Enclosures({name: Interval(lo, hi, prec) for name, lo, hi in box}, prec)
    return Models(ranges, expr.variables, order, prec - SPARE - _SPARE_IN_MODELS).of(expr)


def _by_series(expr: Expr, name: str, ranges: Ranges, order: int) -> Interval:
    """Taylor's theorem about the middle. Where it shows the derivative to keep a sign, the ends bound the function.

    A long polynomial is expanded as a whole. On a wide interval its terms one by one can show more, so they get a look.
    """
    if min(order, longest_degree(expr, name)) >= _LONG_POLYNOMIAL:
        with suppress(Indeterminate):
            close = partial(Ranges.close_series, reach=ranges.box[name].width_exponent)
            found = _taylor_form(expr, name, ranges, order, close)
            return found if found.sign else found.meet(_taylor_form(expr, name, ranges, 1, Ranges.series))
    with suppress(OutOfRange):
        return _taylor_form(expr, name, ranges, order, clear_series)
    return _taylor_form(expr, name, ranges, order, Ranges.series)


def _taylor_form(expr: Expr, name: str, ranges: Ranges, order: int, series: Callable[..., Series]) -> Interval:
    span, over = ranges.box[name], series(ranges, expr, name, order + 1)
    if not over[1].weak_sign:
        centre = series(ranges.within({name: span.middle}), expr, name, order)
        terms, step = [*(centre[k] for k in range(order)), over[order]], span - span.middle
        if not sum((terms[k] * step ** (k - 1) * k for k in range(1, order + 1)), ZERO).weak_sign:
            return over[0].meet(sum((term * step**k for k, term in enumerate(terms)), ZERO))
    first, last = (ranges.within({name: end}).of(expr) for end in (span.lower, span.upper))
    return over[0].meet(first.hull(last))


def _by_slopes(expr: Expr, ranges: Ranges, order: int) -> Interval:
    """The mean value theorem, with slopes enclosed in the same way. A monotone variable is put at each end instead."""
    box = {name: span for name in sorted(expr.variables) if (span := ranges.box[name]).lo != span.hi}
    if not order or not box:
        return ranges.of(expr)
    slopes = {name: _by_slopes(calculus.derivative(expr, name), ranges, order - 1) for name in box}
    if trends := {name: slope.weak_sign for name, slope in slopes.items() if slope.weak_sign}:
        least, most = (
            _by_slopes(expr, ranges.within({n: _end(box[n], side * trend) for n, trend in trends.items()}), order)
            for side in (-1, 1)
        )
        return Interval(least.lo, most.hi, ranges.prec)
    centre = ranges.within({name: span.middle for name, span in box.items()}).of(expr)
    return ranges.of(expr).meet(sum((slopes[name] * (span - span.middle) for name, span in box.items()), centre))


def _end(span: Interval, side: int) -> Interval:
    return span.upper if side > 0 else span.lower
