"""A Python function or a module to a term, by following what it does to an array. The term holds no rounding error."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from symsig.activation.reading.agreement import TRIAL_VALUE, Mismatch, mismatches
from symsig.activation.reading.conversions import RoundingArray, letting_tracers_through
from symsig.activation.reading.float_values import Floats, FloatValues
from symsig.activation.reading.parameter_names import plain_name
from symsig.activation.reading.tensors import detection, reader
from symsig.activation.reading.tensors.state import State
from symsig.activation.reading.tensors.subject import Subject
from symsig.activation.reading.tracer import SCALAR, Tracer, Untraceable, traced
from symsig.errors import InputError, summary
from symsig.language.lowering import lower
from symsig.language.variables import UnusedValue
from symsig.syntax import terms
from symsig.syntax.scoping import free_variables
from symsig.syntax.traversal import check_extent

_TEXT_INSTEAD = "Or give the formula as text, such as 'x*sigmoid(x)'"


class Trace(NamedTuple):
    """`values` are those of the parameters in `term`, of which the `learned` ones are a module's own.

    `require_agreement(core, formula)` refuses a function that does something else to real arrays.
    """

    term: terms.Term
    values: Mapping[str, terms.Term]
    require_agreement: Callable[[terms.Term, str], None]
    learned: tuple[str, ...] = ()


def trace(function: Callable[..., Any], given: Mapping[str, terms.Term]) -> Trace:
    """The first argument is the variable. Another is a parameter if it has no default, or is among `given`."""
    names = [] if detection.is_torch_module(function) else _parameters(function, given)
    if kind := detection.subject_kind(function, names):
        with _framework_refusals(function):
            subject = kind(function, names, lambda path: plain_name(path) in given)
            return _framework_trace(function, subject, State(subject.stored, given))
    traceable = letting_tracers_through(function)
    first, second = (_body(traceable, names) for _ in range(2))
    if first != second:
        raise _refused(function, "it gave two different formulas when called twice. Take out what is random or changes")
    return Trace(terms.Function((("x", None),), first), given, partial(_require_agreement, function, names, given))


def _framework_trace(function: Callable[..., Any], subject: Subject, state: State) -> Trace:
    found = reader.elementwise(subject, state)
    used = free_variables(found.term)

    def require_agreement(core: terms.Term, formula: str) -> None:
        with _framework_refusals(function):
            for mismatch in reader.disagreements(subject, state, found, core)[:1]:
                raise Untraceable(_difference(mismatch, formula))

    values = {name: term for name, term in state.terms.items() if name in used}
    learned = tuple(name for name in values if name in state.learned)
    return Trace(terms.Function((("x", None),), found.term), values, require_agreement, learned)


@contextmanager
def _framework_refusals(function: Callable[..., Any]) -> Iterator[None]:
    try:
        yield
    except Untraceable as failure:
        raise _refused(function, str(failure)) from failure.__cause__
    except UnusedValue:
        raise
    except InputError as failure:
        raise InputError(f"Cannot trace {name_of(function) or 'the function'}: {failure.message}") from None
    except Exception as failure:
        raise _refused(function, f"it raised {summary(failure)}") from failure


def _require_agreement(
    function: Callable[..., Any], names: list[str], given: Mapping[str, terms.Term], core: terms.Term, formula: str
) -> None:
    values = {name: TRIAL_VALUE + index / 4 for index, name in enumerate(names)}
    values |= {name: float(FloatValues(values).of(lower(given[name], ""))) for name in names if name in given}
    try:
        found = mismatches(core, partial(_on_floats, function, values), values)
    except Exception as failure:
        raise _refused(function, f"on an array of floats it raised {summary(failure)}") from failure
    if found:
        raise _refused(function, f"{_difference(found[0], formula)}. {_likely_cause(found)}")


def _on_floats(function: Callable[..., Any], values: Mapping[str, float], points: Floats) -> Floats:
    keywords = {name: np.float64(value) for name, value in values.items()}
    with np.errstate(all="ignore"):
        try:
            return np.asarray(function(points.copy(), **keywords), dtype=float)
        except (TypeError, ArithmeticError):  # numpy's own arrays cannot compute with a constant such as sympy.pi
            return np.asarray(letting_tracers_through(function)(points.view(RoundingArray), **keywords), dtype=float)


def _difference(mismatch: Mismatch, formula: str) -> str:
    return (
        f"at x = {mismatch.point:.8g} it returns {mismatch.computed:.8g}, but its trace, {formula[:200]}, is "
        f"{mismatch.expected:.8g} there"
    )


def _likely_cause(found: list[Mismatch]) -> str:
    if all(mismatch.point == 0 for mismatch in found):
        return "It tells -0.0 from 0.0, as np.copysign does. Use np.where(x < 0, a, b)"
    return (
        "That happens if numbers are stored in an array of integers, if the type of x is tested, as by "
        "isinstance, or if np.copysign meets -0.0. Keep to arrays of floats"
    )


def name_of(function: Callable[..., Any]) -> str:
    """Empty for a function that has none, such as a lambda. A module goes by its class."""
    if detection.is_torch_module(function) and not isinstance(function, type):
        return type(getattr(function, "__self__", function)).__name__
    name = str(getattr(function, "__name__", ""))
    return name if name.isidentifier() else ""


def _parameters(function: Callable[..., Any], given: Collection[str]) -> list[str]:
    try:
        arguments = list(inspect.signature(detection.with_signature(function)).parameters.values())[1:]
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
