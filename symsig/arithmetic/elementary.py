"""Elementary functions of real intervals.

mpmath does not bound the error of its transcendental functions, and its own interval versions are sometimes false. Here
π, exp, log, atan, cos and sin are taken with `GUARD` extra bits and then widened, on the assumption that no more than
`GUARD − 4` of those bits are wrong. That is tested up to `MOST_BITS`, and more are refused. Everything else is built
from them by interval arithmetic, and by series with bounded errors.
"""

from __future__ import annotations

from collections.abc import Callable

from mpmath import libmp
from mpmath.libmp import finf, fninf, fone, fzero, mpf_add, mpf_lt, mpf_sub

from symsig.arithmetic import erf_series
from symsig.arithmetic.interval import DOWN, ONE, UNIT, UP, Float, Indeterminate, Interval
from symsig.arithmetic.rounding import total
from symsig.runtime.budget import spend
from symsig.runtime.caches import remembered

GUARD = 28
MOST_BITS = 1 << 17

_REMEMBERED = 512  # neighbouring boxes share their ends, and a function often shares its argument with a partner
_SYMMETRIC_UNIT = (-ONE).hull(ONE)
_SPARE = 8  # bits, for the roundings of a few operations
_HUGE = libmp.from_int(1 << 64)  # exp is not evaluated beyond this: its exponent would not fit in memory for long
_ERF_FLAT = libmp.from_int(1 << 32)

OfIntervals = Callable[[Interval], Interval]

FUNCTIONS: dict[str, OfIntervals] = {"inverse": Interval.inverse, "sqrt": Interval.sqrt, "size": abs}
"""One for each row of `table`, and "size" for |u|, which has ranges and envelopes but no series."""


def _listed(function: OfIntervals) -> OfIntervals:
    FUNCTIONS[function.__name__] = function
    return function


def guarded(prec: int) -> int:
    """The bits to ask of mpmath, so that `prec` of them are right."""
    if prec > MOST_BITS:
        raise Indeterminate(f"a function was needed to more than {MOST_BITS:,} bits")
    return prec + GUARD


def _widened(approximation: Float, prec: int) -> Interval:
    spend(20 + prec * prec // 15_000)  # for the approximation
    _, mantissa, exponent, bits = approximation
    if not mantissa:
        raise Indeterminate("mpmath returned no usable approximation")
    error = (0, fone[1], exponent + bits - prec - 4, 1)
    return Interval(total(approximation, error, prec, 0, 1), total(approximation, error, prec, 1), prec)


def _from_ends(function: Callable[[Float, int], Interval], x: Interval) -> Interval:
    """The range of an increasing function."""
    low = function(x.lo, x.prec)
    return low if x.lo == x.hi else Interval(low.lo, function(x.hi, x.prec).hi, x.prec)


def _spread(x: Interval) -> int | None:
    """The exponent of the width, if that is so small that one evaluation and a derivative bound serve for both ends."""
    if not x.finite:
        return None
    exponent = x.width_exponent
    return exponent if x.sign and exponent < min(0, x.exponent) - x.prec // 2 else None


@remembered(64)
def pi(prec: int) -> Interval:
    return _widened(libmp.mpf_pi(guarded(prec)), prec)


@remembered(_REMEMBERED)
def _exp_at(x: Float, prec: int) -> Interval:
    if x == fzero:
        return Interval(fone, fone, prec)
    if mpf_lt(_HUGE, libmp.mpf_abs(x)):
        # 2**(2**64) <= exp(|x|)
        return (
            Interval(fzero, (0, fone[1], -(1 << 64), 1), prec)
            if x[0]
            else Interval((0, fone[1], 1 << 64, 1), finf, prec)
        )
    return _widened(libmp.mpf_exp(x, guarded(prec)), prec)


@_listed
def exp(x: Interval) -> Interval:
    spread = _spread(x)
    if spread is None or x.lo == x.hi:
        return _from_ends(_exp_at, x)
    low = _exp_at(x.lo, x.prec)  # exp(a + w) <= exp(a)·(1 + 2w) for 0 <= w <= 1
    return Interval(low.lo, mpf_add(low.hi, libmp.mpf_shift(low.hi, spread + 1), x.prec, UP), x.prec)


def _log_at(x: Float, prec: int) -> Interval:
    if x == fone:
        return Interval(fzero, fzero, prec)
    return Interval(fzero, finf, prec) if x == finf else _widened(libmp.mpf_log(x, guarded(prec)), prec)


@_listed
def log(x: Interval) -> Interval:
    if x.sign != 1:
        raise Indeterminate("the argument of a logarithm could not be shown to be positive")
    if x.lo == x.hi or not x.has_bits(x.prec // 2):
        return _from_ends(_log_at, x)
    low = _log_at(x.lo, x.prec)  # log(a + w) <= log(a) + w/a
    step = libmp.mpf_div(mpf_sub(x.hi, x.lo, 30, UP), x.lo, 30, UP)
    return Interval(low.lo, mpf_add(low.hi, step, x.prec, UP), x.prec)


def _keeping_small_ends(function: Callable[[Interval], Interval], x: Interval) -> Interval:
    """The range of an increasing f with |f(u) − u| <= u² for |u| < 1/4, whose formula cancels near zero."""

    def over(part: Interval) -> Interval:
        size = part.exponent if part.finite else 0
        if size < -part.prec:
            return part + _SYMMETRIC_UNIT * part * part
        return function(part) if size > -8 else function(part.at(part.prec - size)).at(part.prec)

    def at(end: Float, prec: int) -> Interval:
        if end in (finf, fninf):
            return function(Interval(fone, finf, prec) if end == finf else Interval(fninf, libmp.fnone, prec))
        return over(Interval(end, end, prec))

    return over(x) if x.has_bits(x.prec // 2) else _from_ends(at, x)


def log1p(x: Interval) -> Interval:
    return _keeping_small_ends(lambda u: log(u + 1), x)


@_listed
def tanh(x: Interval) -> Interval:
    return _keeping_small_ends(lambda u: 1 - (exp(u.shifted(1)) + 1).inverse().shifted(1), x)


@_listed
def sinh(x: Interval) -> Interval:
    return _keeping_small_ends(lambda u: (exp(u) - exp(-u)).shifted(-1), x)


@_listed
def asinh(x: Interval) -> Interval:
    def of_one_sign(u: Interval) -> Interval:
        return log(abs(u) + (u**2 + 1).sqrt()) * u.weak_sign

    return _keeping_small_ends(of_one_sign, x)


@_listed
def cosh(x: Interval) -> Interval:
    growth = exp(abs(x))
    if growth.has_bits(x.prec // 2):
        return (growth + growth.inverse()).shifted(-1).meet(Interval(fone, finf, x.prec))
    return (sinh(abs(x).shifted(-1)) ** 2).shifted(1) + 1


@_listed
def sech(x: Interval) -> Interval:
    return cosh(x).inverse()


@_listed
def sigmoid(x: Interval) -> Interval:
    return (exp(-x) + 1).inverse()


@_listed
def softplus(x: Interval) -> Interval:
    def of_one_sign(u: Interval) -> Interval:
        rest = log1p(exp(-abs(u)))
        return u + rest if u.weak_sign > 0 else rest

    def at(end: Float, prec: int) -> Interval:
        if end in (finf, fninf):
            return Interval(fzero, finf, prec)
        return of_one_sign(Interval(end, end, prec))

    return of_one_sign(x) if _spread(x) is not None else _from_ends(at, x)


def _atan_at(x: Float, prec: int) -> Interval:
    if x == fzero:
        return Interval(fzero, fzero, prec)
    if x in (finf, fninf):
        return pi(prec).shifted(-1) * (-1 if x[0] else 1)
    return _widened(libmp.mpf_atan(x, guarded(prec)), prec)


@_listed
def atan(x: Interval) -> Interval:
    return _from_ends(_atan_at, x)


@_listed
def asin(x: Interval) -> Interval:
    def at(end: Float, prec: int) -> Interval:
        u = Interval(end, end, prec)
        return atan(u / (((1 - u) * (1 + u)).sqrt() + 1)).shifted(1)

    if mpf_lt(fone, abs(x).hi):
        raise Indeterminate("the argument of asin could not be shown to lie in [-1, 1]")
    return _from_ends(at, x)


@remembered(64)
def _inverse_root_of_pi(prec: int) -> Interval:
    return pi(prec).sqrt().inverse()


def _bell(x: Float, prec: int) -> Interval:
    """exp(−x²)/√π, from the exact square."""
    square = libmp.mpf_mul(x, x)
    return exp(-Interval.rounded(square, square, prec + max(0, square[2] + square[3]))) * _inverse_root_of_pi(prec)


def _erf_at(x: Float, prec: int) -> Interval:
    if x == fzero:
        return Interval(fzero, fzero, prec)
    if not mpf_lt(libmp.mpf_abs(x), fone):
        return 1 - _erfc_at(x, prec)
    return _erf_by_series(x, prec + _SPARE).at(prec)


def _erf_by_series(x: Float, prec: int) -> Interval:
    return (_bell(x, prec) * erf_series.convergent(x, prec) * Interval.rounded(x, x, prec)).shifted(1)


@remembered(_REMEMBERED)
def _erfc_at(x: Float, prec: int) -> Interval:
    if x[0]:
        return 2 - _erfc_at(libmp.mpf_neg(x), prec)
    if x == fzero:
        return Interval(fone, fone, prec)
    if mpf_lt(_ERF_FLAT, x):
        return UNIT * _erfc_at(_ERF_FLAT, prec)
    working = prec + _SPARE
    cancelled = 3 * libmp.to_int(libmp.mpf_mul(x, x, 32)) // 2  # erfc x is about exp(−x²), and log₂ e < 3/2
    if 20 * cancelled < 21 * working:
        return (1 - _erf_by_series(x, working + cancelled + _SPARE)).at(prec)
    return (_bell(x, working) * erf_series.asymptotic(x, working) / Interval.rounded(x, x, working)).at(prec)


@_listed
def erfc(x: Interval) -> Interval:
    spread = _spread(x)
    if spread is None or x.lo == x.hi:
        return _from_ends(lambda end, prec: _erfc_at(libmp.mpf_neg(end), prec), -x)
    steepest = exp(-(x.at(64) ** 2)).shifted(1)  # |erfc′(u)| <= 2·exp(−u²)
    return _erfc_at(x.lo, x.prec) - UNIT * steepest.shifted(spread)


@_listed
def erf(x: Interval) -> Interval:
    return 1 - erfc(x) if ONE.below(abs(x).shifted(4)) else _from_ends(_erf_at, x)


@remembered(_REMEMBERED)
def _cos_sin_at(x: Float, prec: int) -> tuple[Interval, ...]:
    if x == fzero:
        return Interval.of(1, prec), Interval.of(0, prec)
    values = (_widened(value, prec) for value in libmp.mpf_cos_sin(x, guarded(prec)))
    return tuple(value if mpf_lt(libmp.mpf_abs(x), fone) else value + Interval.within(-prec - 4) for value in values)


def _wave(x: Interval, quarter_turns: int) -> Interval:
    """The range of cos (0) or sin (1): the values at the ends, and any crest or trough that may lie between them."""

    def at(end: Float) -> Interval:
        return _cos_sin_at(end, x.prec)[quarter_turns]

    if not x.finite or x.width_exponent > 3 or x.exponent > 4 * x.prec:
        return _SYMMETRIC_UNIT.at(x.prec)
    if x.lo == x.hi:
        return at(x.lo).meet(_SYMMETRIC_UNIT)
    if x.has_bits(x.prec // 2) and x.width_exponent < -8:
        return (at(x.lo) + Interval.within(x.width_exponent)).meet(_SYMMETRIC_UNIT)
    result = at(x.lo).hull(at(x.hi))
    fine = x.prec + max(0, x.exponent)
    turns = x.at(fine) / pi(fine) - Interval.of(quarter_turns).shifted(-1)
    for multiple in range(libmp.to_int(turns.lo, UP), libmp.to_int(turns.hi, DOWN) + 1):
        result = result.hull(-ONE if multiple % 2 else ONE)
    return result.meet(_SYMMETRIC_UNIT)


@_listed
def cos(x: Interval) -> Interval:
    return _wave(x, 0)


@_listed
def sin(x: Interval) -> Interval:
    return _wave(x, 1)


@_listed
def switch(x: Interval) -> Interval:
    """The sign function."""
    return Interval.between(1 if x.sign > 0 else -1 if x.lo[0] else 0, -1 if x.sign < 0 else 0 if x.hi == fzero else 1)
