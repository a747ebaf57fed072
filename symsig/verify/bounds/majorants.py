"""How fast an integrand may grow, which shows that its integral exists and bounds the tails."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import NamedTuple

from symsig.arithmetic import elementary
from symsig.arithmetic.interval import NONNEGATIVE, ONE, ZERO, Indeterminate, Interval, maximum
from symsig.verify.algebra.expressions import BOUND, Expr, combination, product
from symsig.verify.bounds.ranges import Ranges, power

_FAR = 1 << 20  # any point would do; from a late one, an exponential outweighs a high power


class Majorant(NamedTuple):
    """|f(g)| <= size·(1 + |g|)^degree·exp(rate·|g|), for some members of the two intervals, which are not negative.

    The members depend on the other variables only, and are finite even where the intervals are unbounded.
    """

    size: Interval
    degree: int = 0
    rate: Interval = ZERO

    def tail(self, start: Interval, level: Interval, descent: Interval) -> Interval:
        """Encloses ∫ |f|·exp(u) beyond a positive point T, where u starts at `level` and falls at least by `descent`.

        There the logarithm of majorant·exp(u) falls at least as fast as descent − rate − degree/(1 + T).
        """
        fall = descent - self.rate - (start + 1).inverse() * self.degree
        if fall.sign <= 0:
            return NONNEGATIVE
        height = self.size * (start + 1) ** self.degree * elementary.exp(self.rate * start + level)
        return (height * power(fall, Fraction(-1))).hull(ZERO)


def tail(op: str, body: Expr, ranges: Ranges) -> Interval:
    """Encloses ∫ |body|·weight over the interval of `BOUND`."""
    if not (span := ranges.box[BOUND]).sign:
        return NONNEGATIVE
    start = abs(span).lower
    if op == "gaussian":  # the density's factor 1/√(2π) is below 1
        return majorant(body, ranges).tail(start, -(start**2) / 2, start)
    total = ZERO
    for term, scale in body.terms:  # each needs an exponential of its own
        u = combination((base.args[0], n) for base, n in term.factors if base.op == "exp")
        rest = product(pair for pair in term.factors if pair[0].op != "exp") * scale
        level, slope = ranges.within({BOUND: start * span.sign}).of(u), ranges.series(u, BOUND, 2)[1]
        total += majorant(rest, ranges).tail(start, level, slope * -span.sign)
    return total


def require_integrable(op: str, body: Expr, low: Expr, high: Expr, ranges: Ranges) -> None:
    """Raises `Indeterminate` unless the integral converges, locally uniformly in the other variables."""
    majorant(body, ranges.within({BOUND: ranges.between(low, high)}))
    for side in (end.infinity for end in (low, high) if end.infinity and op != "gaussian"):
        if not tail(op, body, ranges.within({BOUND: (NONNEGATIVE + _FAR) * side})).finite:
            raise Indeterminate("an integrand is not shown to fall exponentially")


def majorant(expr: Expr, ranges: Ranges) -> Majorant:
    """On the interval that `ranges` has for `BOUND`. Raises `Indeterminate` if none is found."""
    known: dict[Expr, Majorant] = {}

    def of(part: Expr) -> Majorant:
        if part not in known:
            value = ranges.of(part)
            known[part] = Majorant(abs(value)) if value.finite or BOUND not in part.variables else unbounded(part)
        return known[part]

    def unbounded(part: Expr) -> Majorant:
        if part.op == "variable":
            return Majorant(ONE, 1)
        if part.op == "sum":
            terms = [of(term) for term in part.args]
            size = sum((term.size * abs(scale) for term, scale in zip(terms, part.data, strict=True)), ZERO)
            return Majorant(size, max(term.degree for term in terms), maximum(term.rate for term in terms))
        if part.op == "product":
            factors = [raised(base, exponent) for base, exponent in part.factors]
            sizes, degrees, rates = zip(*factors, strict=True)
            return Majorant(math.prod(sizes, start=ONE), sum(degrees), sum(rates, ZERO))
        inner = part.args[0]
        if part.op in ("softplus", "asinh"):  # each is at most 1 + |u|
            return of(inner)._replace(size=of(inner).size + 1)
        if part.op == "log" and ranges.of(inner).sign > 0:  # |log u| <= |log least| + log max(u, 1)
            size, degree, rate = of(inner)
            return Majorant(abs(elementary.log(ranges.of(inner).lower)) + size + rate + degree, 1)
        if part.op == "exp":  # a term that is never positive can only make it smaller
            inner = combination((t, c) for t, c in inner.terms if (ranges.of(t) * c).weak_sign >= 0)
        if part.op in ("exp", "sinh", "cosh") and of(inner).degree <= 1 and of(inner).rate.is_zero:
            return Majorant(elementary.exp(of(inner).size), 0, of(inner).size * of(inner).degree)
        raise Indeterminate("an integrand is not shown to be locally bounded and at most exponential")

    def raised(base: Expr, exponent: Fraction) -> Majorant:
        if exponent < 0:
            value = power(ranges.of(base), exponent)
            if not value.finite and BOUND in base.variables:
                raise Indeterminate("a divisor in an integrand is not shown to stay away from zero")
            return Majorant(abs(value))
        size, degree, rate = of(base)
        return Majorant(power(size, exponent), math.ceil(degree * exponent), rate * exponent)

    return of(expr)
