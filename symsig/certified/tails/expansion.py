"""The elementary functions of an envelope.

An argument that settles at a finite level is expanded by Taylor's theorem with Lagrange's remainder. One that grows is
first reduced, by an identity, to functions of a small argument. Where neither applies, only a bound is kept.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import sympy
from sympy import Expr, S

from symsig.arithmetic import elementary, rates, taylor
from symsig.arithmetic.interval import COARSE, ENTIRE, ONE, UNIT, ZERO, Float, Indeterminate, Interval
from symsig.arithmetic.table import EVEN, TABLE
from symsig.arithmetic.taylor import Series
from symsig.certified.expressions import constants, opaque
from symsig.certified.expressions.program import NAMES
from symsig.certified.expressions.stable_forms import PLAIN, Switch, is_a_size, varies, x
from symsig.certified.tails import monomials, oscillation
from symsig.certified.tails.envelopes import Envelope
from symsig.certified.tails.monomials import CONSTANT
from symsig.errors import Undecided
from symsig.runtime.caches import remembered

_KEPT = 256
_ERF_SLOPE = 2 / sympy.sqrt(sympy.pi)


def _exactly(function: type, u: Expr) -> Expr:
    return opaque.inserted(PLAIN.get(function, function)(x), {x: u})


_EXACT = taylor.Rules(
    {
        **{name: partial(_exactly, function) for function, name in NAMES.items()},
        "sech": PLAIN[sympy.sech],
        "inverse": lambda u: 1 / u,
        "sqrt": opaque.sqrt,
    },
    _ERF_SLOPE,
)
_ENCLOSED = taylor.Rules(elementary.FUNCTIONS, constants.enclose(_ERF_SLOPE))


class EnvelopeFunctions:
    """The table that `Program.run` needs."""

    def __getitem__(self, name: str) -> Callable[[Envelope], Envelope]:
        return partial(apply, name)


@remembered(_KEPT)
def apply(name: str, u: Envelope) -> Envelope:
    if name in _GENERAL:
        return _GENERAL[name](u)
    if u.order.trend <= 0:
        return _settling(name, u)
    if not u.sign:
        return _unsigned(name, u)
    u = u.from_on(u.signed_from())
    if u.sign > 0:
        return _GROWING[name](u)
    if not (parity := TABLE[name].parity):
        return _FALLING[name](-u)
    return _GROWING[name](-u) if parity == EVEN else -_GROWING[name](-u)


def _settling(name: str, u: Envelope) -> Envelope:
    """f(c + w) = Σ f⁽ᵏ⁾(c)·wᵏ/k! + f⁽ⁿ⁾(ξ)·wⁿ/n!, with c the level of u, w → 0, and ξ between c and c + w."""
    head, small = u.split(sum(m.trend >= 0 for m, _ in u.terms))
    if not small.tends_to_zero:
        return _by_range(name, u)
    level = head.formula(x)
    if small.is_zero:
        elementary.FUNCTIONS[name](_extent(head))  # raises outside the domain
        return u.constant(_EXACT.scalar[name](level))

    count = u.size + 1
    around = _extent(head)
    _enclosed(name, around.lo, around.hi, around.prec, 1)  # raises if f is not smooth at the level itself
    t = small.settled
    while (remainder := _remainder(name, around, small.range(t), count)) is None:
        t = rates.later(t)

    coefficients = _coefficients(name, level, count)
    total = u.from_on(t).like(rests=[(CONSTANT, remainder)])
    for k in reversed(range(count)):
        total = total * small + total.constant(coefficients[k])
    return total


@remembered(_KEPT)
def _coefficients(name: str, level: Expr, count: int) -> Series:
    return _EXACT.apply(name, Series([level, S.One], count))


@remembered(_KEPT)
def _enclosed(name: str, lo: Float, hi: Float, prec: int, order: int) -> Interval:
    """Taylor coefficient number `order` on an interval."""
    return _ENCLOSED.apply(name, Series([Interval(lo, hi, prec), ONE], order + 1))[order]


def _extent(head: Envelope) -> Interval:
    if head.order.trend > 0:
        return ENTIRE
    level = head.formula(x)
    if not varies(level):
        return constants.enclose(level, 2 * COARSE)
    return oscillation.extent(level).meet(oscillation.close_extent(level))


def _remainder(name: str, around: Interval, change: Interval, order: int) -> Interval | None:
    """Lagrange's coefficient, once the change is small and stays well inside the function's domain."""
    if not abs(change).below(ONE):
        return None
    try:
        wide, reached = around + change.hull(ZERO).shifted(1), around + change.hull(ZERO)
        _enclosed(name, wide.lo, wide.hi, wide.prec, 1)
        return _enclosed(name, reached.lo, reached.hi, reached.prec, order)
    except Indeterminate:
        return None


def _by_range(name: str, u: Envelope) -> Envelope:
    t = u.settled
    for _ in range(64):
        try:
            bound = elementary.FUNCTIONS[name](u.range(t))
        except Indeterminate:
            t = rates.later(t)
            continue
        if bound.finite:
            return u.from_on(t).like(rests=[(CONSTANT, bound)])
        break
    raise Undecided(f"no bound was found far out for an application of {name}")


def _unsigned(name: str, u: Envelope) -> Envelope:
    """For an unbounded argument whose sign is not known to settle."""
    if name == "cosh":
        return _cosh(u)
    if name == "sinh":
        return _sinh(u)
    if name in ("softplus", "asinh"):  # both lie within 1 of something between 0 and u
        return u.from_on(u.settled).like(rests=[(u.order, UNIT * u.relative(u.settled)), (CONSTANT, ONE.hull(-ONE))])
    return _by_range(name, u)


def _number(u: Envelope, value: Expr | int) -> Envelope:
    return u.constant(S(value))


def _normalised(u: Envelope) -> Envelope:
    """u/order, which must settle away from zero."""
    if not u.sign:
        raise Undecided("the leading term of a divisor, root or logarithm far out could not be found")
    return u.from_on(u.signed_from()).times(CONSTANT / u.order)


@remembered(_KEPT)
def inverse(u: Envelope) -> Envelope:
    return _settling("inverse", _normalised(u)).times(CONSTANT / u.order)


def sqrt(u: Envelope) -> Envelope:
    if u.is_zero:
        return u
    if len(u.terms) == 1 and u.weight is None and is_a_size(u.terms[0][1]):
        return u.like([(u.order**S.Half, sympy.sqrt(u.terms[0][1]))])
    if not u.sign and u.relative(u.settled).weak_sign > 0:
        return u.from_on(u.settled).like(rests=[(u.order**S.Half, u.relative(u.settled).sqrt())])
    return _settling("sqrt", _normalised(u)).times(u.order**S.Half)


def log(u: Envelope) -> Envelope:
    growth = [(monomials.Monomial.of(base), factor) for base, factor in u.order.exponent]
    start = max((rates.defined_from(base) for base, _ in growth), default=0)
    return u.from_on(start).like(growth) + _settling("log", _normalised(u))


@remembered(_KEPT)
def exp(u: Envelope) -> Envelope:
    """The unbounded terms become a monomial. If what is left is unbounded too, at most K·M, then exp <= exp(K·M)."""
    count = 0
    while count < u.count_above(CONSTANT) and not varies(u.terms[count][1]):
        count += 1
    growth = monomials.Monomial.exponential(u.terms[:count])
    left = u.split(count)[1]
    if left.order.trend <= 0:
        return _settling("exp", left).times(growth)
    t = left.signed_from() if left.sign else left.settled
    ceiling = constants.rational(left.relative(t).fractions()[1])
    return u.from_on(t).like(rests=[(growth * monomials.Monomial.exponential([(left.order, ceiling)]), UNIT)])


def asin(u: Envelope) -> Envelope:
    """Near ±1, where asin is not smooth, asin u = ±(π/2 − 2·asin √((1 ∓ u)/2))."""
    for side in (1, -1):
        gap = (_number(u, 1) - u * _number(u, side)) * _number(u, S.Half)
        if gap.tends_to_zero:
            return (_number(u, sympy.pi / 2) - _number(u, 2) * _settling("asin", sqrt(gap))) * _number(u, side)
    return _settling("asin", u) if u.order.trend <= 0 else _by_range("asin", u)


def switch(u: Envelope) -> Envelope:
    if u.sign:
        return _number(u.from_on(u.signed_from()), u.sign)
    if len(u.terms) == 1 and u.weight is None:
        return u.constant(Switch(u.terms[0][1]))
    return _by_range("switch", u)


def size(u: Envelope) -> Envelope:
    """|a + b| lies within |b| of |a|, so an oscillating leading term keeps its shape."""
    if u.sign:
        return u.from_on(u.signed_from()) * _number(u, u.sign)
    if not u.terms:
        return u.like(rests=[(monomial, abs(bound)) for monomial, bound in u.rests])
    (monomial, coefficient), *others = u.terms
    rests = [(m, bound.hull(-bound)) for m, bound in (*((m, oscillation.extent(c)) for m, c in others), *u.rests)]
    return u.like([(monomial, coefficient * Switch(coefficient))], rests)


def _sinh(u: Envelope) -> Envelope:
    return (exp(u) - exp(-u)) * _number(u, S.Half)


def _cosh(u: Envelope) -> Envelope:
    return (exp(u) + exp(-u)) * _number(u, S.Half)


@remembered(_KEPT)
def _sigmoid(u: Envelope) -> Envelope:
    return inverse(_number(u, 1) + exp(-u))


def _erfc(u: Envelope) -> Envelope:
    """For u > 0, erfc u = exp(−u²)/(u√π)·Σ (2k − 1)!!·(−1/(2u²))ᵏ, cut off within one times the next term."""
    reciprocal = inverse(u)
    step = reciprocal**2 * _number(u, -S.Half)
    total = u.like(rests=[(CONSTANT, UNIT)])
    for k in reversed(range(u.size)):
        total = _number(u, 1) + total * step * _number(u, 2 * k + 1)
    return exp(-(u**2)) * reciprocal * total * _number(u, _ERF_SLOPE / 2)


_GENERAL: dict[str, Callable[[Envelope], Envelope]] = {
    **{function.__name__: function for function in (inverse, sqrt, log, exp, asin, switch, size)},
    # Their unbounded terms count as the level, since sin and cos are bounded with all their derivatives.
    "sin": partial(_settling, "sin"),
    "cos": partial(_settling, "cos"),
}

# f(u) for u → +∞.
_GROWING: dict[str, Callable[[Envelope], Envelope]] = {
    "sinh": _sinh,
    "cosh": _cosh,
    "sech": lambda u: _number(u, 2) * exp(-u) * _sigmoid(u + u),
    "sigmoid": _sigmoid,
    "tanh": lambda u: _number(u, 2) * _sigmoid(u + u) - _number(u, 1),
    "softplus": lambda u: u + log(_number(u, 1) + exp(-u)),
    "erfc": _erfc,
    "erf": lambda u: _number(u, 1) - _erfc(u),
    "atan": lambda u: _number(u, sympy.pi / 2) - _settling("atan", inverse(u)),
    "asinh": lambda u: log(u + sqrt(u**2 + _number(u, 1))),
}

# f(−u) for u → +∞, where f is neither even nor odd.
_FALLING: dict[str, Callable[[Envelope], Envelope]] = {
    "sigmoid": lambda u: exp(-u) * _sigmoid(u),
    "softplus": lambda u: log(_number(u, 1) + exp(-u)),
    "erfc": lambda u: _number(u, 2) - _erfc(u),
}
