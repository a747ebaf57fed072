"""A Python function to a term, by calling it on a tracer. The term is exact: it holds no rounding error of numpy's."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import Any

import numpy as np

from symsig.activation.reading.agreement import Mismatch, mismatches
from symsig.activation.reading.conversions import RoundingArray, letting_tracers_through
from symsig.activation.reading.float_values import Floats, FloatValues
from symsig.activation.reading.tracer import SCALAR, Tracer, Untraceable, traced
from symsig.errors import InputError, summary
from symsig.syntax import terms
from symsig.syntax.traversal import check_extent

_TEXT_INSTEAD = "Or give the formula as text, such as 'x*sigmoid(x)'"
_TRIAL_VALUE = 0.625  # for the first parameter that has none


def function_term(function: Callable[..., Any], given: Collection[str]) -> terms.Term:
    """The first argument is the variable. Another is a parameter if it has no default, or is among `given`."""
    names, traceable = _parameters(function, given), letting_tracers_through(function)
    first, second = (_body(traceable, names) for _ in range(2))
    if first != second:
        raise _refused(function, "it gave two different formulas when called twice. Take out what is random or changes")
    return terms.Function((("x", None),), first)


def require_agreement(
    function: Callable[..., Any], core: terms.Term, formula: str, given: Mapping[str, terms.Term]
) -> None:
    """Refuses a function that does something else to real arrays than to the tracer. `given` holds core terms."""
    names = _parameters(function, given)
    values = {name: _TRIAL_VALUE + index / 4 for index, name in enumerate(names)}
    values |= {name: float(FloatValues(values).of(given[name])) for name in names if name in given}
    try:
        found = mismatches(core, partial(_on_floats, function, values), values)
    except Exception as failure:
        raise _refused(function, f"on an array of floats it raised {summary(failure)}") from failure
    if found:
        raise _refused(function, _difference(found, formula))


def _on_floats(function: Callable[..., Any], values: Mapping[str, float], points: Floats) -> Floats:
    keywords = {name: np.float64(value) for name, value in values.items()}
    with np.errstate(all="ignore"):
        try:
            return np.asarray(function(points.copy(), **keywords), dtype=float)
        except (TypeError, ArithmeticError):  # numpy's own arrays cannot compute with a constant such as sympy.pi
            return np.asarray(letting_tracers_through(function)(points.view(RoundingArray), **keywords), dtype=float)


def _difference(found: list[Mismatch], formula: str) -> str:
    first = found[0]
    if all(mismatch.point == 0 for mismatch in found):
        cause = "It tells -0.0 from 0.0, as np.copysign does. Use np.where(x < 0, a, b)"
    else:
        cause = (
            "That happens if numbers are stored in an array of integers, if the type of x is tested, as by "
            "isinstance, or if np.copysign meets -0.0. Keep to arrays of floats"
        )
    return (
        f"at x = {first.point:.8g} it returns {first.computed:.8g}, but its trace, {formula[:200]}, is "
        f"{first.expected:.8g} there. {cause}"
    )


def name_of(function: Callable[..., Any]) -> str:
    """Empty for a function that has none, such as a lambda."""
    name = str(getattr(function, "__name__", ""))
    return name if name.isidentifier() else ""


def _parameters(function: Callable[..., Any], given: Collection[str]) -> list[str]:
    try:
        arguments = list(inspect.signature(function).parameters.values())[1:]
    except (TypeError, ValueError):  # compiled functions need not say
        return []
    names = [
        argument.name
        for argument in arguments
        if argument.kind in (argument.POSITIONAL_OR_KEYWORD, argument.KEYWORD_ONLY)
        and (argument.default is argument.empty or argument.name in given)
    ]
    for name in set(names) & {"x", "e", "pi"}:
        raise InputError(f"A parameter cannot be called {name}. The variable is the first argument; rename this one.")
    return names


def _body(function: Callable[..., Any], names: list[str]) -> terms.Term:
    parameters = {name: Tracer(terms.Name(name), mask=SCALAR) for name in names}
    try:
        result = traced(function(Tracer(terms.Name("x")), **parameters))
    except Untraceable as failure:
        raise _refused(function, str(failure)) from None
    except InputError as failure:
        raise InputError(f"Cannot trace {name_of(function) or 'the function'}: {failure.message}") from None
    except Exception as failure:
        raise _refused(function, f"it raised {summary(failure)}. Write it with numpy's operations") from failure
    if result.mask not in (None, SCALAR):
        raise _refused(function, "it returns only some of the elements. Use np.where(condition, a, b)")
    check_extent(result.term, "")
    return result.term


def _refused(function: Callable[..., Any], reason: str) -> InputError:
    return InputError(f"Cannot trace {name_of(function) or 'the function'}: {reason}. {_TEXT_INSTEAD}.")
