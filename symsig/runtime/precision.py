"""Keeps sympy from changing mpmath's global precision, which all threads share, while it works for symsig.

symsig's own arithmetic has no global precision. But sympy evaluates constants such as erf(1) as it builds, sorts and
prints expressions, and sets `mpmath.mp.prec` while it does. Two threads would then spoil each other's digits, and leave
the wrong precision behind. sympy has no setting for this. So inside `own_precision`, the names by which it reaches
mpmath lead to a context of the thread's own. For any other thread they lead where they did, and the last call to
leave puts them back.
"""

from __future__ import annotations

import sys
import threading
from contextlib import ContextDecorator
from importlib import import_module
from types import ModuleType
from typing import Any

import mpmath

_NAMES = {"sympy.core.function": ("mpmath",), "sympy.core.evalf": ("mp", "workprec", "quadts", "mpf", "mpc")}


class _Thread(threading.local):
    def __init__(self) -> None:
        self.depth = 0
        self.context: mpmath.MPContext | None = None


_THREAD = _Thread()


class _StandIn:
    """For mpmath itself, its global context, or a method or class of that."""

    def __init__(self, usual: Any) -> None:
        self.usual = usual

    def __getattr__(self, name: str) -> Any:
        is_own = _THREAD.depth and hasattr(_THREAD.context, name)
        return getattr(_THREAD.context if is_own else self.usual, name)

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        method = getattr(_THREAD.context, self.usual.__name__) if _THREAD.depth else self.usual
        return method(*arguments, **options)

    def __instancecheck__(self, instance: object) -> bool:
        return isinstance(instance, self.usual)


class _OwnPrecision(ContextDecorator):
    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._threads_inside = 0
        self._stand_ins: list[tuple[ModuleType, str, _StandIn]] = []

    def __enter__(self) -> None:
        _THREAD.context = _THREAD.context or mpmath.MPContext()
        _THREAD.depth += 1
        if _THREAD.depth == 1:
            self._count(1)

    def __exit__(self, *failure: object) -> None:
        _THREAD.depth -= 1
        if not _THREAD.depth:
            self._count(-1)

    def _count(self, change: int) -> None:
        with self._lock:
            self._threads_inside += change
            if not self._stand_ins and "sympy" in sys.modules:  # the verifier's reports do without it
                places = [(import_module(module), name) for module, names in _NAMES.items() for name in names]
                self._stand_ins = [(module, name, _StandIn(getattr(module, name))) for module, name in places]
            for module, name, stand_in in self._stand_ins:
                setattr(module, name, stand_in if self._threads_inside else stand_in.usual)


own_precision = _OwnPrecision()
"""A decorator and a context, for each way into symsig that builds or prints a sympy expression."""
