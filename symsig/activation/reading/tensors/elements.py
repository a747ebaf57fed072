"""A tensor as an array of its elements, each a `Tracer` or a plain number, and the operations that frameworks share.

Each element of the input has a name of its own. So whatever mixes elements, or treats them differently, shows in the
terms of the output, and no operation has to be judged elementwise by its name.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symsig.activation.reading import tracer
from symsig.activation.reading.tracer import UNDEFINED, Tracer, Untraceable, applied, by_formula, traced
from symsig.language.calls.operations import is_condition
from symsig.language.lowering import lower
from symsig.syntax.limits import MAX_SIZE
from symsig.syntax.terms import Call, Comparison, Logic, Name, Number, Power, Product, Quotient, Sum, Term
from symsig.syntax.traversal import names, walk

Elements = NDArray[np.object_]
Shape = tuple[int, ...]
Operation = Callable[..., Any]

MOST_ELEMENTS = 10 * MAX_SIZE
TOO_LARGE = f"it works on a tensor of more than {MOST_ELEMENTS:,} numbers"
RANDOM = "it draws random numbers"

_INPUT = "x "  # no parameter has a space in its name
_NEUTRAL = {"add": 0, "multiply": 1}
_SIMPLE_DENOMINATOR = 1000


def array_of(items: Iterable[Any], shape: Shape) -> Elements:
    """`np.array` would look into the tracers."""
    if math.prod(shape) > MOST_ELEMENTS:
        raise Untraceable(TOO_LARGE)
    return np.fromiter(items, object, math.prod(shape)).reshape(shape)


def constants(values: Any) -> Elements:
    """A number keeps its own type, so a single stands for its shortest decimal as a single."""
    array = np.asarray(values)
    return array_of(array.flat, array.shape)


def variables(shape: Shape) -> Elements:
    return array_of((Tracer(Name(variable(index))) for index in range(math.prod(shape))), shape)


def variable(index: int) -> str:
    """The name of the input's element with this flat index."""
    return f"{_INPUT}{index}"


def is_variable(name: str) -> bool:
    return name.startswith(_INPUT)


def names_in(elements: Iterable[Any]) -> set[str]:
    return {name.name for each in elements if isinstance(each, Tracer) for name in names(each.term)} - {"e", "pi"}


def mapped(operation: Operation, *operands: Elements) -> Elements:
    together = np.broadcast(*operands)
    return array_of((operation(*each) for each in together), together.shape)


def moved(move: Callable[[list[NDArray[np.int64]]], Any], operands: Sequence[Elements]) -> list[Elements]:
    """The results of an operation that only rearranges. `move` does it to arrays of indices."""
    pool = np.concatenate([operand.ravel() for operand in operands])
    indices: list[NDArray[np.int64]] = []
    for operand in operands:
        start = sum(earlier.size for earlier in indices)
        indices.append(np.arange(start, start + operand.size).reshape(operand.shape))
    return [pool[np.ravel(result)].reshape(np.shape(result)) for result in move(indices)]


def reduced(name: str, operand: Elements, axes: Sequence[int]) -> Elements:
    """`name` is that of the ufunc which joins two elements."""
    ordered = np.moveaxis(operand, axes, range(-len(axes), 0))
    shape = ordered.shape[: operand.ndim - len(axes)]
    return array_of((_joined(name, row) for row in ordered.reshape(math.prod(shape), -1)), shape)


def _joined(name: str, row: Elements) -> Any:
    if name in ("logical_or", "logical_and") and not any(isinstance(each, Tracer) for each in row):
        return getattr(np, name).reduce(row.astype(bool))
    if name in ("logical_or", "logical_and"):
        return Tracer(Logic(name.removeprefix("logical_"), tuple(traced(each).condition for each in row)), True)
    return reduce(lambda left, right: binary(name, left, right), map(as_number, row))


def contracted(left: Elements, right: Elements) -> Elements:
    """The product of matrices, or of stacks of them."""
    products = mapped(lambda u, v: binary("multiply", u, v), left[..., None], right[..., None, :, :])
    return reduced("add", products, [-2])


def binary(name: str, left: Any, right: Any) -> Any:
    """The ufunc of this name. A bound may be infinite, and a sum or a product of many stays one level deep."""
    for one, other in ((left, right), (right, left)):
        unbounded = {"maximum": -math.inf, "minimum": math.inf}
        if not isinstance(one, Tracer) and one == (_NEUTRAL | unbounded).get(name):
            return other
        if not isinstance(one, Tracer) and np.isinf(one) and name in tracer.COMPARISONS:
            holds = getattr(np, name)(*(each if each is one else 0 for each in (left, right)))
            return applied("logical_not", is_undefined(other)) if holds else is_undefined(other)
    if name == "not_equal" and left is right:
        return is_undefined(left)
    if name == "add" and (whole := _logaddexp(traced(left), traced(right))) is not None:
        return whole
    is_coefficient = name == "multiply" and not isinstance(right, Tracer)
    result = applied(name, right, left) if is_coefficient else applied(name, left, right)
    match result.term:
        case Sum((Sum(earlier), last)):
            result.term = Sum((*earlier, last))
        case Product(factors):
            result.term = Product(sum((each.factors if isinstance(each, Product) else (each,) for each in factors), ()))
    return result


def _logaddexp(left: Tracer, right: Tracer) -> Tracer | None:
    """max(u, v) + log(1 + exp(-|u - v|)) is log(exp(u) + exp(v)), which has no kink to be explained away."""
    match left.term:
        case Call("max", (first, second)):
            u, v = Tracer(first, mask=left.mask), Tracer(second, mask=left.mask)
            gaps = [applied("subtract", u, v), *([u] if second == traced(0).term else [])]
            if any(right.term == by_formula("log1p(exp(-abs(u)))", gap).term for gap in gaps):
                return by_formula("softplus(u)" if len(gaps) > 1 else "logaddexp(u, v)", u, v, right)
    return None


def power(base: Any, exponent: Any) -> Any:
    """An exponent such as 1/3 reaches the framework as a float, whose decimal would be a root of enormous order."""
    if isinstance(exponent, float | np.floating) and np.isfinite(exponent):
        simple = Fraction(float(exponent)).limit_denominator(_SIMPLE_DENOMINATOR)
        if type(exponent)(float(simple)) == exponent and Fraction(str(exponent)) != simple:
            exponent = simple
    return base if not isinstance(exponent, Tracer) and exponent == 1 else applied("power", base, exponent)


def is_undefined(value: Any) -> Any:
    """The test for nan or infinity. Unless the term is plainly defined, it stays for the check of the domain to see."""
    if not isinstance(value, Tracer):
        return ~np.isfinite(value)
    return np.False_ if _is_total(value.term) else applied("not_equal", value, value)


def _is_total(term: Term) -> bool:
    return not any(
        isinstance(node, Quotient | Power) or (isinstance(node, Call) and node.name in ("log", "asin"))
        for node in walk(lower(term, ""))
    )


def chosen(condition: Any, then: Any, otherwise: Any) -> Any:
    then, otherwise = (
        each if isinstance(each, Tracer) or np.isfinite(each) else UNDEFINED for each in (then, otherwise)
    )
    if not isinstance(condition, Tracer):
        return then if condition else otherwise
    return tracer.where(condition, then, otherwise)


def as_number(value: Any) -> Any:
    if isinstance(value, Tracer):
        return value.astype(float) if value.is_boolean else value
    return int(value) if isinstance(value, bool | np.bool_) else value


def as_condition(value: Any) -> Any:
    return value.astype(bool) if isinstance(value, Tracer) else np.bool_(value)


def usual_outcome(condition: Term) -> bool | None:
    """What `any` or `all` gives for a tensor that holds numbers of every size, and no nan. None for other tests."""
    match condition:
        case Logic("not", (inner,)):
            outcome = usual_outcome(inner)
            return None if outcome is None else not outcome
        case Logic("or" | "and" as word, parts) if len({*filter(is_variable, names_in([Tracer(condition)]))}) > 1:
            is_guard = all(_tests_for_nan(part) for part in parts)
            return (word == "or") != is_guard
        case Comparison(">" | "!=" | "==" as relation, Sum(parts), Number(Fraction(numerator=0))):
            outcome = usual_outcome(Logic("or", parts)) if all(map(is_condition, parts)) else None
            return None if outcome is None else outcome != (relation == "==")
    return None


def _tests_for_nan(condition: Term) -> bool:
    if isinstance(condition, Logic):
        return all(map(_tests_for_nan, condition.operands))
    return isinstance(condition, Comparison) and condition.left == condition.right
