"""Runs a jaxpr on arrays of `elements`, one primitive at a time."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from types import MappingProxyType
from typing import Any

import jax
import numpy as np
from jax.extend.core import Literal

from symsig.activation.reading.float_values import FloatValues
from symsig.activation.reading.tensors import elements
from symsig.activation.reading.tensors.elements import Elements, Operation, binary, chosen, constants, mapped, names_in
from symsig.activation.reading.tracer import Tracer, Untraceable, applied, by_formula, traced
from symsig.language.lowering import lower

_SAME_NAME = (
    "exp expm1 exp2 log log1p sqrt rsqrt cbrt abs sign sin cos tan sinh cosh tanh asin acos atan asinh acosh atanh "
    "erf erfc floor ceil"
)
_BINARY = (
    {"add": "add", "add_any": "add", "mul": "multiply", "div": "divide", "max": "maximum", "min": "minimum"}
    | {"sub": "subtract", "lt": "less", "le": "less_equal", "eq": "equal", "ne": "not_equal", "gt": "greater"}
    | {"ge": "greater_equal", "and": "bitwise_and", "or": "bitwise_or", "xor": "bitwise_xor"}
)


def _selected(index: Any, *cases: Any) -> Any:
    if len(cases) == 2:
        return chosen(index, cases[1], cases[0])
    result = cases[-1]
    for number in reversed(range(len(cases) - 1)):
        result = chosen(binary("equal", index, number), cases[number], result)
    return result


_POINTWISE: Mapping[str, Operation] = MappingProxyType(
    {name: partial(by_formula, f"{name}(u)") for name in _SAME_NAME.split()}
    | {name: partial(binary, ufunc) for name, ufunc in _BINARY.items()}
    | dict.fromkeys(("convert_element_type", "copy", "stop_gradient", "name"), lambda operand: operand)
    | {
        "logistic": partial(by_formula, "sigmoid(u)"),
        "neg": partial(applied, "negative"),
        "not": partial(applied, "invert"),
        "square": partial(applied, "square"),
        "pow": elements.power,
        "clamp": lambda low, operand, high: binary("minimum", binary("maximum", operand, low), high),
        "is_finite": lambda operand: applied("logical_not", elements.is_undefined(operand)),
        "select_n": _selected,
    }
)
_REDUCTIONS = MappingProxyType(
    {"reduce_sum": "add", "reduce_prod": "multiply", "reduce_max": "maximum", "reduce_min": "minimum"}
    | {"reduce_or": "logical_or", "reduce_and": "logical_and"}
)
_MOVES = MappingProxyType(
    dict.fromkeys(("broadcast_in_dim", "reshape", "squeeze", "transpose", "slice", "rev", "split", "tile"), 1)
    | {"dynamic_slice": 1, "gather": 1, "unstack": 1, "pad": 2, "dynamic_update_slice": 2}
    | {"concatenate": None, "stack": None}
)
"""These only rearrange the elements of so many of their first operands. None stands for all."""
_CALLS = MappingProxyType(
    dict.fromkeys(("jit", "remat2", "checkpoint"), "jaxpr")
    | dict.fromkeys(("custom_jvp_call", "custom_vjp_call", "closed_call"), "call_jaxpr")
)


def interpreted(graph: Any, arguments: Sequence[Elements]) -> list[Elements]:
    """`graph` is a jaxpr, with or without its constants."""
    jaxpr = getattr(graph, "jaxpr", graph)
    if any(jax.dtypes.issubdtype(each.aval.dtype, jax.dtypes.prng_key) for each in _all_variables(jaxpr)):
        raise Untraceable(elements.RANDOM)
    known = dict(zip(jaxpr.invars, arguments, strict=True))
    known |= dict(zip(jaxpr.constvars, map(constants, getattr(graph, "consts", ())), strict=True))

    def value(atom: Any) -> Elements:
        return constants(np.asarray(atom.val, atom.aval.dtype)) if isinstance(atom, Literal) else known[atom]

    for equation in jaxpr.eqns:
        known.update(zip(equation.outvars, _results(equation, list(map(value, equation.invars))), strict=True))
    return list(map(value, jaxpr.outvars))


def _all_variables(jaxpr: Any) -> list[Any]:
    return [*jaxpr.constvars, *(output for equation in jaxpr.eqns for output in equation.outvars)]


def _results(equation: Any, operands: list[Elements]) -> list[Elements]:
    """A constant keeps its formula, as in sqrt(2), unless it is a whole number, a truth value or only moved."""
    name, options = equation.primitive.name, equation.params
    if name in _CALLS:
        return interpreted(options[_CALLS[name]], operands)
    if name == "cond":
        branches = [interpreted(branch, operands[1:]) for branch in options["branches"]]
        return [mapped(_selected, operands[0], *cases) for cases in zip(*branches, strict=True)]
    if name == "scan":
        return _scanned(operands, **options)
    if name in _MOVES:
        return _moved(equation, operands)
    is_float = all(jax.numpy.issubdtype(output.aval.dtype, np.floating) for output in equation.outvars)
    rule = _rule(name, options)
    if not (is_float and rule) and not any(names_in(operand.flat) for operand in operands):
        return list(map(constants, _bound(equation, _numbers(equation.invars, operands))))
    if rule is None:
        raise Untraceable(f"it uses {name}, which is not elementwise or has no formula here")
    source, dtype = equation.invars[0].aval.dtype, equation.outvars[0].aval.dtype
    is_rounded = jax.numpy.issubdtype(source, np.floating) and dtype not in (np.float32, np.float64, np.bool_)
    if (is_rounded and name == "convert_element_type") or (name == "div" and not is_float) or dtype.kind == "c":
        raise Untraceable(f"it computes in {dtype}. Keep to float32 or float64")
    return [mapped(elements.as_condition if dtype == np.bool_ else elements.as_number, rule(*operands))]


def _rule(name: str, options: Mapping[str, Any]) -> Callable[..., Elements] | None:
    if name == "integer_pow":
        return lambda base: mapped(elements.power, base, constants(options["y"]))
    if name == "round":
        is_even = options["rounding_method"] == jax.lax.RoundingMethod.TO_NEAREST_EVEN
        return partial(mapped, partial(by_formula, "round(u)" if is_even else "sign(u)*floor(abs(u) + 1/2)"))
    if name in _POINTWISE:
        return partial(mapped, _POINTWISE[name])
    if name in _REDUCTIONS:
        return partial(elements.reduced, _REDUCTIONS[name], axes=options["axes"])
    if name == "cumsum" and not options["reverse"]:
        return partial(_partial_sums, options["axis"])
    if name == "argmax":
        return partial(_first_greatest, *options["axes"])
    return partial(_dot, *options["dimension_numbers"]) if name == "dot_general" else None


def _partial_sums(axis: int, operand: Elements) -> Elements:
    beginnings = (operand.take(range(end + 1), axis) for end in range(operand.shape[axis]))
    return np.stack([elements.reduced("add", each, [axis]) for each in beginnings], axis)


def _first_greatest(axis: int, operand: Elements) -> Elements:
    """With `_partial_sums`, it is how `jnp.piecewise` and `jnp.select` find their case."""
    greatest, place = elements.reduced("maximum", operand, [axis]), constants(operand.shape[axis] - 1)
    for index in reversed(range(operand.shape[axis] - 1)):
        is_greatest = mapped(partial(binary, "equal"), np.moveaxis(operand, axis, 0)[index, ...], greatest)
        place = mapped(chosen, is_greatest, constants(index), place)
    return place


def _dot(summed: Any, batch: Any, left: Elements, right: Elements) -> Elements:
    def stacked(operand: Elements, side: int) -> tuple[Elements, tuple[int, ...]]:
        """As a stack of matrices whose rows are summed over, and the shape of the axes that are left."""
        others = [axis for axis in range(operand.ndim) if axis not in (*batch[side], *summed[side])]
        groups = [[operand.shape[axis] for axis in axes] for axes in (batch[side], others, summed[side])]
        return operand.transpose(*batch[side], *others, *summed[side]).reshape([*map(math.prod, groups)]), (*groups[1],)

    (first, rows), (second, columns) = stacked(left, 0), stacked(right, 1)
    shape = (*(left.shape[axis] for axis in batch[0]), *rows, *columns)
    return elements.contracted(first, second.swapaxes(1, 2)).reshape(shape)


def _scanned(
    operands: list[Elements], jaxpr: Any, length: int, num_consts: int, num_carry: int, reverse: bool, **hints: Any
) -> list[Elements]:
    """A loop of fixed length, written out."""
    fixed, carry = operands[:num_consts], operands[num_consts : num_consts + num_carry]
    order, outputs = -1 if reverse else 1, []
    for step in range(length)[::order]:
        results = interpreted(
            jaxpr, [*fixed, *carry, *(each[step, ...] for each in operands[num_consts + num_carry :])]
        )
        carry = results[:num_carry]
        outputs.append(results[num_carry:])
    return [*carry, *(np.stack(column) for column in zip(*outputs[::order], strict=True))]


def _moved(equation: Any, operands: list[Elements]) -> list[Elements]:
    moving = operands[: _MOVES[equation.primitive.name]]
    if any(names_in(index.flat) for index in operands[len(moving) :]):
        raise Untraceable("it computes an index from x or a parameter. Use jnp.where")
    indices = _numbers(equation.invars[len(moving) :], operands[len(moving) :])
    return elements.moved(lambda places: _bound(equation, [*places, *indices]), moving)


def _numbers(atoms: Sequence[Any], operands: Sequence[Elements]) -> list[Any]:
    def number(constant: Any) -> Any:
        return FloatValues({}).of(lower(traced(constant).term, "")).item() if isinstance(constant, Tracer) else constant

    return [mapped(number, operand).astype(atom.aval.dtype) for atom, operand in zip(atoms, operands, strict=True)]


def _bound(equation: Any, arrays: Sequence[Any]) -> list[Any]:
    """What JAX itself gives."""
    results = equation.primitive.bind(*arrays, **equation.params)
    return list(map(np.asarray, results if equation.primitive.multiple_results else [results]))
