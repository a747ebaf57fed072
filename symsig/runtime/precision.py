"""Keeps sympy from changing mpmath's global precision, which all threads share.

symsig's own arithmetic has no global precision. But sympy evaluates constants such as erf(1) in floating point as it
builds and prints expressions, and sets `mpmath.mp.prec` while it does. Two threads would then spoil each other's
digits, and leave the wrong precision behind. `isolate` has sympy evaluate the same functions and integrals, to the
same result, in a context that belongs to the thread.
"""

from __future__ import annotations

import threading
from contextlib import suppress
from types import FunctionType
from typing import Any

import mpmath
import sympy
from sympy.core import evalf

_FUNCTIONS = (
    *("exp", "log", "sign", "erf", "erfc", "erfi", "polylog", "zeta"),
    *("sin", "cos", "tan", "cot", "asin", "acos", "atan"),
    *("sinh", "cosh", "tanh", "coth", "sech", "csch", "asinh", "acosh", "atanh"),
)
_GUARD_BITS = 5

_threads = threading.local()
_usual_integral = evalf.do_integral


def isolate() -> None:
    for name in _FUNCTIONS:
        function = getattr(sympy, name)
        if function._eval_evalf is sympy.Function._eval_evalf:
            function._eval_evalf = _evaluated
    evalf.do_integral = _integral


def _own_context() -> mpmath.MPContext:
    if not hasattr(_threads, "context"):
        _threads.context = mpmath.MPContext()
    return _threads.context


def _integral(*arguments: Any) -> Any:
    """sympy's own routine, with this thread's context under the names that it took from mpmath. Owen's T needs it."""
    context = _own_context()
    names = {name: getattr(context, name) for name in ("workprec", "quadts", "quadosc", "mpf", "mpc")}
    return FunctionType(_usual_integral.__code__, {**vars(evalf), **names, "mp": context})(*arguments)


def _evaluated(call: sympy.Function, prec: int) -> sympy.Expr | None:
    """None where an argument is no number, has no significant bit, or is too large for mpmath."""
    if call.func.__name__ not in _FUNCTIONS:
        return sympy.Function._eval_evalf(call, prec)
    try:
        arguments = [argument._to_mpmath(prec + _GUARD_BITS) for argument in call.args]
    except ValueError:
        return None
    if any(map(_is_noise, arguments)):
        return None
    context = _own_context()
    with context.workprec(prec), suppress(OverflowError):
        return sympy.Expr._from_mpmath(getattr(context, call.func.__name__)(*arguments), prec)
    return None


def _is_noise(number: object) -> bool:
    """sympy marks a result that lost all its digits with a bit count of one."""
    parts = [number._mpf_] if hasattr(number, "_mpf_") else getattr(number, "_mpc_", [])
    return bool(parts) and all(mantissa != 1 and bits == 1 for _, mantissa, _, bits in parts)
