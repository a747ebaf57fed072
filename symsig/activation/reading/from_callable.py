"""A Python function to a term, by calling it on a tracer. The term is exact: it holds no rounding error of numpy's."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Collection
from typing import Any

from symsig.activation.reading.conversions import letting_tracers_through
from symsig.activation.reading.tracer import SCALAR, Tracer, Untraceable, traced
from symsig.errors import InputError
from symsig.syntax import terms
from symsig.syntax.traversal import check_extent

_TEXT_INSTEAD = "Or give the formula as text, such as 'x*sigmoid(x)'"


def function_term(function: Callable[..., Any], given: Collection[str]) -> terms.Term:
    """The first argument is the variable. Another is a parameter if it has no default, or is among `given`."""
    names, traceable = _parameters(function, given), letting_tracers_through(function)
    first, second = (_body(traceable, names) for _ in range(2))
    if first != second:
        raise _refused(function, "it gave two different formulas when called twice. Take out what is random or changes")
    return terms.Function((("x", None),), first)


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
        summary = f"{type(failure).__name__}: {failure}".partition("\n")[0][:200]
        raise _refused(function, f"it raised {summary}. Write it with numpy's operations") from failure
    if result.mask not in (None, SCALAR):
        raise _refused(function, "it returns only some of the elements. Use np.where(condition, a, b)")
    check_extent(result.term, "")
    return result.term


def _refused(function: Callable[..., Any], reason: str) -> InputError:
    return InputError(f"Cannot trace {name_of(function) or 'the function'}: {reason}. {_TEXT_INSTEAD}.")
