"""An expression as its variable approaches an end: its asymptote, and its limit.

An argument that settles at a finite level is expanded by Taylor's theorem with Lagrange's remainder. One that grows is
first reduced, by an identity, to functions of a small argument. Where neither applies, only a bound is kept.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import islice

from symsig.arithmetic import elementary, interval, rates
from symsig.arithmetic.interval import UNIT, Indeterminate, Interval
from symsig.arithmetic.taylor import Series
from symsig.errors import Undecided
from symsig.runtime.caches import remembered
from symsig.verify.algebra.expressions import ONE, PI, ZERO, Expr, infinity, number
from symsig.verify.algebra.functions import EXACT, ODD
from symsig.verify.bounds.ranges import composed, enclosed_rules
from symsig.verify.tails.asymptotes import CONSTANT, Asymptote, Growth, T, level

SIZES = (1, 2, 4, 7, 12)
_HALF = Fraction(1, 2)
_MOST_NODES_SHARED = 12  # in a part that is kept for other expressions; each level of those takes many frames


@remembered(1 << 11)
def asymptote(expr: Expr, name: str, end: Expr, side: int, size: int) -> Asymptote:
    """In t, where the one variable is side·t at an infinite end, and end − side/t at a finite one."""
    if not expr.variables <= {name} or end.variables or end.infinity == -side:
        raise Undecided("a tail is bounded only in one variable")
    blank = Asymptote(size)
    position = [(T, number(side))] if end.infinity else [(CONSTANT, end), (T**-1, number(-side))]

    def kept(part: Expr, of: object) -> Asymptote | None:
        is_small = next(islice(part.nodes(), _MOST_NODES_SHARED, None), None) is None
        return asymptote(part, name, end, side, size) if is_small and part is not expr else None

    return composed(expr, {name: blank.like(position)}, blank.constant, _Functions, kept)


def asymptotes(expr: Expr, name: str, end: Expr, side: int) -> Iterator[Asymptote]:
    """With ever more terms."""
    for size in SIZES:
        with suppress(Undecided):
            yield asymptote(expr, name, end, side, size)


def limit(expr: Expr, name: str, end: Expr, side: int) -> Expr:
    """A constant or ±∞. Raises `Undecided` if none is found."""
    for found in asymptotes(expr, name, end, side):
        if found.tends_to_zero:
            return ZERO
        if found.order.trend > 0 and found.sign:
            return infinity(found.sign)
        if found.terms and not found.order.trend and found.after(1).tends_to_zero:
            return found.terms[0][1]
    raise Undecided("a limit was not found")


class _Functions:
    @staticmethod
    def apply(name: str, u: Asymptote) -> Asymptote:
        if name in ("inverse", "sqrt", "log", "exp", "asin"):
            return {"inverse": _inverse, "sqrt": _sqrt, "log": _log, "exp": _exp, "asin": _asin}[name](u)
        if u.order.trend <= 0:
            return _settling(name, u)
        if name in ("sinh", "cosh"):
            return (_exp(u) + _exp(-u) if name == "cosh" else _exp(u) - _exp(-u)) * u.constant(_HALF)
        if name in ("sin", "cos") or not u.sign:
            return _by_range(name, u)
        return _growing(name, u.signed()) if u.sign > 0 else _falling(name, -u.signed())


def _growing(name: str, u: Asymptote) -> Asymptote:
    """f(u) for u → +∞."""
    one = u.constant(1)
    match name:
        case "sigmoid":
            return _inverse(one + _exp(-u))
        case "tanh":
            return _growing("sigmoid", u + u) * u.constant(2) - one
        case "sech":
            return _growing("sigmoid", u + u) * u.constant(2) * _exp(-u)
        case "softplus":
            return u + _log(one + _exp(-u))
        case "erf":
            return one - _growing("erfc", u)
        case "atan":
            return u.constant(PI / 2) - _settling("atan", _inverse(u))
        case "asinh":
            return _log(u + _sqrt(u**2 + one))
        case "erfc":  # exp(−u²)/(u√π)·Σ (2k − 1)!!·(−1/(2u²))ᵏ, cut off within one times the next term
            reciprocal = _inverse(u)
            step, total = reciprocal**2 * u.constant(-_HALF), u.like(rests=[(CONSTANT, UNIT)])
            for k in reversed(range(u.size)):
                total = one + total * step * u.constant(2 * k + 1)
            return _exp(-(u**2)) * reciprocal * total * u.constant(PI**-_HALF)
    return _by_range(name, u)


def _falling(name: str, u: Asymptote) -> Asymptote:
    """f(−u) for u → +∞."""
    match name:
        case "sech":
            return _growing(name, u)
        case "sigmoid":
            return _exp(-u) * _growing(name, u)
        case "softplus":
            return _log(u.constant(1) + _exp(-u))
        case "erfc":
            return u.constant(2) - _growing(name, u)
    return -_growing(name, u) if name in ODD else _by_range(name, -u)


def _settling(name: str, u: Asymptote) -> Asymptote:
    """f(c + w) = Σ f⁽ᵏ⁾(c)·wᵏ/k! + f⁽ⁿ⁾(ξ)·wⁿ/n!, with c the level of u, w → 0, and ξ between c and c + w."""
    has_level = bool(u.terms) and not u.order.trend
    centre, small = u.terms[0][1] if has_level else ZERO, u.after(has_level)
    if not small.tends_to_zero:
        return _by_range(name, u)
    around, count = level(centre), u.size + 1
    enclosed_rules(around.prec).apply(name, Series([around, interval.ONE], 2))  # raises unless f is smooth there
    if small.is_zero:
        return u.constant(EXACT.scalar[name](centre))
    t = small.settled
    while (remainder := _remainder(name, around, small.range(t), count)) is None:
        t = rates.later(t)
    coefficients = EXACT.apply(name, Series([centre, ONE], count))
    total = u.from_on(t).like(rests=[(CONSTANT, remainder)])
    for k in reversed(range(count)):
        total = total * small + total.constant(coefficients[k])
    return total


def _remainder(name: str, around: Interval, change: Interval, order: int) -> Interval | None:
    """Lagrange's coefficient, once the change is small and stays well inside the function's domain."""
    change, rules = change.hull(interval.ZERO), enclosed_rules(around.prec)
    with suppress(Indeterminate):
        if abs(change).below(interval.ONE):
            rules.apply(name, Series([around + change * 2, interval.ONE], 2))
            return rules.apply(name, Series([around + change, interval.ONE], order + 1))[order]
    return None


def _by_range(name: str, u: Asymptote) -> Asymptote:
    t = u.settled
    for _ in range(64):
        with suppress(Indeterminate):
            if (bound := elementary.FUNCTIONS[name](u.range(t))).finite:
                return u.from_on(t).like(rests=[(CONSTANT, bound)])
            break
        t = rates.later(t)
    raise Undecided(f"no bound was found far out for an application of {name}")


def _normalised(u: Asymptote) -> Asymptote:
    """u/order, which settles away from zero."""
    return u.signed().times(u.order**-1)


def _inverse(u: Asymptote) -> Asymptote:
    return _settling("inverse", _normalised(u)).times(u.order**-1)


def _sqrt(u: Asymptote) -> Asymptote:
    return u if u.is_zero else _settling("sqrt", _normalised(u)).times(u.order**_HALF)


def _log(u: Asymptote) -> Asymptote:
    terms = [(Growth.of(base), factor) for base, factor in u.order.exponent]
    start = max((rates.defined_from(base) for base, _ in terms), default=0)
    return u.from_on(start).like(terms) + _settling("log", _normalised(u))


def _exp(u: Asymptote) -> Asymptote:
    """The unbounded terms become a rate. If what is left is unbounded too, at most K·m, then exp <= exp(K·m)."""
    count = sum(rate.trend > 0 for rate, _ in u.terms)
    rate, left = Growth.exponential(u.terms[:count]), u.after(count)
    if left.order.trend <= 0:
        return _settling("exp", left).times(rate)
    t = left.signed().start if left.sign else left.settled
    ceiling = number(left.relative(t).upper.fractions()[1])
    return u.from_on(t).like(rests=[(rate * Growth.exponential(((left.order, ceiling),)), UNIT)])


def _asin(u: Asymptote) -> Asymptote:
    """Near ±1, where asin is not smooth, asin u = ±(π/2 − 2·asin √((1 ∓ u)/2))."""
    for side in (1, -1):
        gap = (u.constant(1) - u * u.constant(side)) * u.constant(_HALF)
        if gap.tends_to_zero:
            return (u.constant(PI / 2) - u.constant(2) * _settling("asin", _sqrt(gap))) * u.constant(side)
    return _settling("asin", u) if u.order.trend <= 0 else _by_range("asin", u)
