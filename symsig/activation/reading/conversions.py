"""Lets a tracer through `np.asarray` and its relatives, with which so many numpy functions begin.

numpy has no hook for these. So a copy of the function is traced, for which they have other meanings. Neither numpy
nor the function's module is changed.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from types import FunctionType, MethodType
from typing import Any

import numpy as np

from symsig.activation.reading.tracer import Tracer

_CONVERSIONS = (np.array, np.asarray, np.asanyarray, np.ascontiguousarray)


class RoundingArray(np.ndarray[Any, Any]):
    """An array for which an exact constant, such as `sympy.pi` or a `Fraction`, is the nearest float."""

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **keywords: Any) -> Any:
        return self.__array_function__(getattr(ufunc, method), (), inputs, keywords)

    def __array_function__(self, function: Any, types: object, arguments: Any, keywords: Any) -> Any:
        result = function(*_plain(arguments), **{name: _plain(value) for name, value in keywords.items()})
        return result.view(RoundingArray) if isinstance(result, np.ndarray) else result


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return type(value)(map(_plain, value))
    if isinstance(value, np.ndarray):
        return value.view(np.ndarray)
    return float(value) if hasattr(value, "__float__") and not isinstance(value, int | type | np.generic) else value


def letting_tracers_through(function: Callable[..., Any]) -> Callable[..., Any]:
    """The copy also calls copies of the other functions of its module."""
    if isinstance(function, partial):
        return partial(letting_tracers_through(function.func), *function.args, **function.keywords)
    if isinstance(function, MethodType):
        return MethodType(letting_tracers_through(function.__func__), function.__self__)
    if not isinstance(function, FunctionType):
        return function
    names = dict(function.__globals__)
    for name, meaning in names.items():
        is_neighbour = type(meaning) is FunctionType and meaning.__globals__ is function.__globals__
        names[name] = _copy(meaning, names) if is_neighbour else _substitute(meaning)
    return _copy(function, names)


def _copy(function: FunctionType, names: dict[str, Any]) -> FunctionType:
    copy = FunctionType(function.__code__, names, function.__name__, function.__defaults__, function.__closure__)
    copy.__kwdefaults__, copy.__dict__ = function.__kwdefaults__, function.__dict__
    return copy


def _substitute(meaning: Any) -> Any:
    if meaning is np:
        return _Numpy()
    return partial(_converted, meaning) if any(meaning is each for each in _CONVERSIONS) else meaning


class _Numpy:
    def __getattr__(self, name: str) -> Any:
        return _substitute(getattr(np, name))


def _converted(conversion: Callable[..., Any], given: Any, dtype: Any = None, **options: Any) -> Any:
    """As in numpy, the result is the array itself unless a copy is asked for or the type changes."""
    if isinstance(given, RoundingArray):
        return conversion(given, dtype, **options).view(RoundingArray)
    if not isinstance(given, Tracer) or options.keys() - {"copy"}:
        return conversion(given, dtype, **options)
    if dtype is not None and np.dtype(dtype) != given.dtype:
        return given.astype(dtype)
    return given.copy() if options.get("copy", conversion is np.array) else given
