"""Interval arithmetic on expressions, and their Taylor series in one variable."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import reduce
from typing import Any, NamedTuple, Self

from symsig.arithmetic import elementary, taylor
from symsig.arithmetic.interval import ENTIRE, NONNEGATIVE, ONE, UNIT, Float, Indeterminate, Interval, maximum
from symsig.arithmetic.polynomials import polynomial_series
from symsig.arithmetic.taylor import Series
from symsig.runtime.budget import spend
from symsig.runtime.caches import remembered
from symsig.verify.algebra.expressions import Expr, number
from symsig.verify.algebra.functions import NAMES
from symsig.verify.algebra.polynomials import polynomial_part

Box = Mapping[str, Interval]
Special = Callable[[Expr, Callable[[Expr], Any]], Any]
"""A better way for some parts of an expression, given the way for its own parts; or None."""

_SHORT = 3  # coefficients of a polynomial


class Ranges:
    """Encloses an expression at those points of a box at which it has a value. It does not show that it has one."""

    def __init__(self, box: Box, prec: int) -> None:
        self.box, self.prec = box, prec
        self._known: dict[Expr, Interval] = {}

    def within(self, changes: Box) -> Self:
        """With other intervals for some variables."""
        changed = type(self)({**self.box, **changes}, self.prec)
        changed._known = {expr: value for expr, value in self._known.items() if expr.variables.isdisjoint(changes)}
        return changed

    def of(self, expr: Expr) -> Interval:
        if (value := self._known.get(expr)) is None:
            spend(5)
            value = self._known[expr] = self._computed(expr)
        return value

    def between(self, low: Expr, high: Expr) -> Interval:
        """Around two ends, which may be infinite."""
        first, last = (ENTIRE if end.infinity else self.of(end) for end in (low, high))
        if last.below(first):
            raise Indeterminate("an interval is empty")
        return Interval(first.lo, last.hi, self.prec)

    def _computed(self, expr: Expr) -> Interval:
        match expr.op:
            case "number":
                return Interval.of(expr.data[0], self.prec)
            case "variable":
                return self.box.get(expr.data[0], ENTIRE)
            case "pi":
                return elementary.pi(self.prec)
            case "given":
                return Interval.between(expr.data[1], expr.data[2], self.prec)
            case "max":
                return maximum(map(self.of, expr.args))
            case "sum":
                return reduce(operator.add, [_scaled(self.of(term), scale) for term, scale in expr.terms])
            case "product":
                return reduce(operator.mul, [power(self.of(base), exponent) for base, exponent in expr.factors])
            case "log":
                return _log(self.of(expr.args[0]))
            case "asin":
                return elementary.asin(_clipped(self.of(expr.args[0]), UNIT.hull(-UNIT)))
            case name if name in NAMES:
                u = self.of(expr.args[0])
                return _applied(name, u.lo, u.hi, u.prec)
        return self.quantity(expr)

    def quantity(self, expr: Expr) -> Interval:
        """An isolated root or an integral."""
        raise NotImplementedError

    def series(self, expr: Expr, name: str, length: int) -> Series:
        """Coefficient k encloses f⁽ᵏ⁾/k! on the variable's interval. Raises `Indeterminate` unless f is smooth."""
        start = Series([self.box[name], ONE][:length], length)
        return composed(expr, {name: start}, lambda part: start.constant(self.of(part)), enclosed_rules(self.prec))

    def close_series(self, expr: Expr, name: str, length: int, reach: int, special: Special | None = None) -> Series:
        """The same, with each polynomial expanded as a whole, for steps up to about 2**reach.

        That is much quicker and closer for a long polynomial on a narrow interval, and may be wider on a wide one.
        """
        start = Series([self.box[name], ONE][:length], length)

        def whole(part: Expr, of: Callable[[Expr], Series]) -> Series | None:
            own, rest = polynomial_part(part, name)
            if len(own) <= _SHORT:
                return special(part, of) if special else None
            return polynomial_series(own, self.box[name].at(self.prec), length, reach) + of(rest)

        return composed(
            expr, {name: start}, lambda part: start.constant(self.of(part)), enclosed_rules(self.prec), whole
        )


@remembered(1 << 10)
def _applied(name: str, lo: Float, hi: Float, prec: int) -> Interval:
    """Other expressions, and the verifier after the search, meet the same functions on the same boxes."""
    return elementary.FUNCTIONS[name](Interval(lo, hi, prec))


@remembered(64)
def enclosed_rules(prec: int) -> taylor.Rules:
    return taylor.Rules(elementary.FUNCTIONS, elementary.pi(prec).sqrt().inverse() * 2)


def composed(
    expr: Expr, starts: Mapping[str, Any], constant: Callable[[Expr], Any], rules: Any, special: Special | None = None
) -> Any:
    """The expression in another arithmetic, with `starts` for some variables. `rules.apply` gives the functions."""
    return _Composition(starts, constant, rules, special, {}).of(expr)


class _Composition(NamedTuple):
    starts: Mapping[str, Any]
    constant: Callable[[Expr], Any]
    rules: Any
    special: Special | None
    known: dict[Expr, Any]

    def of(self, part: Expr) -> Any:
        if (value := self.known.get(part)) is None:
            is_constant = part.variables.isdisjoint(self.starts)
            value = self.known[part] = self.constant(part) if is_constant else self._computed(part)
        return value

    def _computed(self, part: Expr) -> Any:
        of = self.of
        if part.op == "variable":
            return self.starts[part.data[0]]
        if self.special and (found := self.special(part, of)) is not None:
            return found
        if part.op == "sum":
            return reduce(operator.add, [of(t) if c == 1 else of(t) * of(number(c)) for t, c in part.terms])
        if part.op == "product":
            return reduce(operator.mul, [self._raised(base, exponent) for base, exponent in part.factors])
        if part.op not in NAMES:
            raise Indeterminate("a quantity that varies has no series")
        return self.rules.apply(part.op, of(part.args[0]))

    def _raised(self, base: Expr, exponent: Fraction) -> Any:
        of, apply = self.of, self.rules.apply
        if base.variables.isdisjoint(self.starts):
            return of(base**exponent)
        if exponent.denominator > 2:
            return apply("exp", apply("log", of(base)) * of(number(exponent)))
        if base.op == "cosh" and exponent < 0 and exponent.denominator == 1:
            return apply("sech", of(base.args[0])) ** -exponent.numerator
        value = apply("sqrt", of(base)) if exponent.denominator == 2 else of(base)
        return (apply("inverse", value) if exponent.numerator < 0 else value) ** abs(exponent.numerator)


def _scaled(value: Interval, scale: Fraction) -> Interval:
    return value if scale == 1 else -value if scale == -1 else value * scale


def _clipped(value: Interval, domain: Interval) -> Interval:
    if value.below(domain) or domain.below(value):
        raise Indeterminate("an argument lies outside the domain of its function")
    return value.meet(domain)


def _log(value: Interval) -> Interval:
    """Of the positive members."""
    if value.sign > 0:
        return elementary.log(value)
    return elementary.log(_clipped(value, NONNEGATIVE).upper) - NONNEGATIVE if _is_bounded_above(value) else ENTIRE


def _is_bounded_above(value: Interval) -> bool:
    return bool(value.hi != ENTIRE.hi)


def power(base: Interval, exponent: Fraction) -> Interval:
    """Of the members at which the power has a value."""
    if exponent.denominator > 1:
        base = _clipped(base, NONNEGATIVE)
        if exponent.denominator > 2 and not base.is_zero:
            return elementary.exp(_log(base) * exponent)
        base = base.sqrt()
    whole = base ** abs(exponent.numerator)
    if exponent > 0:
        return whole
    if whole.sign:
        return whole.inverse()
    size = abs(whole)
    if not whole.weak_sign:
        return ENTIRE
    return (NONNEGATIVE + size.upper.inverse() if _is_bounded_above(size) else NONNEGATIVE) * whole.weak_sign
