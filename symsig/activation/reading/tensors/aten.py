"""What PyTorch's primitive operations do to one element. Operands come in the order of the operation's schema."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from types import MappingProxyType
from typing import Any

from symsig.activation.reading.tensors.elements import Operation, binary, chosen, is_undefined, power
from symsig.activation.reading.tracer import Tracer, applied, by_formula, sinc

_SAME_NAME = (
    "exp expm1 exp2 log log1p log2 log10 sqrt rsqrt abs sign sin cos tan sinh cosh tanh asin acos atan asinh acosh "
    "atanh erf erfc sigmoid relu mish hardsigmoid hardswish floor ceil trunc"
)
_FORMULAS = (
    {name: f"{name}(u)" for name in _SAME_NAME.split()}
    | {"silu": "swish(u)", "log_sigmoid_forward": "log_sigmoid(u)", "sgn": "sign(u)", "special_ndtr": "Phi(u)"}
    | {"special_erfcx": "erfcx(u)", "special_log_ndtr": "log(Phi(u))", "_prelu_kernel": "u if u > 0 else v*u"}
    | {"leaky_relu": "leaky_relu(u, alpha=v)", "celu": "celu(u, alpha=v)", "threshold": "threshold(u, t=v, v=w)"}
    | {"hardshrink": "hardshrink(u, lambd=v)", "softshrink": "softshrink(u, lambd=v)", "lerp": "u + w*(v - u)"}
)
_UFUNCS = {"neg": "negative", "bitwise_not": "invert"} | {
    name: name for name in ("reciprocal", "logical_not", "deg2rad", "rad2deg")
}
_BINARY = (
    {"mul": "multiply", "clamp_min": "maximum", "clamp_max": "minimum", "lt": "less", "le": "less_equal"}
    | {"eq": "equal", "ne": "not_equal", "ge": "greater_equal", "gt": "greater", "special_xlog1py": "xlog1py"}
    | {f"{kind}_{word}": f"{kind}_{word}" for kind in ("logical", "bitwise") for word in ("and", "or", "xor")}
    | {name: name for name in ("maximum", "minimum", "fmax", "fmin", "hypot", "heaviside", "copysign", "xlogy")}
    | {"logaddexp": "logaddexp", "logaddexp2": "logaddexp2"}
)
_IDEAL_SOFTPLUS = 20  # from this threshold on, the switch to x changes less than the rounding of a single


def _is(operand: Any, number: float) -> bool:
    return not isinstance(operand, Tracer) and bool(operand == number)


def _scaled(name: str, left: Any, right: Any, alpha: Any = 1) -> Any:
    return binary(name, left, binary("multiply", alpha, right))


def _divide(left: Any, right: Any, rounding: str | None = None) -> Any:
    if rounding is not None:
        return by_formula(f"{rounding}(u/v)", left, right)
    return left if _is(right, 1) else applied("divide", left, right)


def _clamp(operand: Any, low: Any = None, high: Any = None) -> Any:
    operand = operand if low is None else binary("maximum", operand, low)
    return operand if high is None else binary("minimum", operand, high)


def _elu(operand: Any, alpha: Any, scale: Any, input_scale: Any) -> Any:
    formula = "elu(u, alpha=v)" if _is(input_scale, 1) else "u if u > 0 else v*expm1(w*u)"
    return binary("multiply", scale, by_formula(formula, operand, alpha, input_scale))


def _softplus(operand: Any, beta: Any, threshold: Any) -> Any:
    if not isinstance(threshold, Tracer) and threshold >= _IDEAL_SOFTPLUS:
        return by_formula("softplus(u, beta=v)", operand, beta)
    return by_formula("u if v*u > w else softplus(u, beta=v)", operand, beta, threshold)


def _rrelu(operand: Any, noise: Any, lower: Any, upper: Any, *options: Any) -> Any:
    return by_formula("leaky_relu(u, alpha=(v + w)/2)", operand, lower, upper)


def _fake_quantised(operand: Any, scale: Any, zero: Any, low: Any, high: Any) -> Any:
    level = _clamp(by_formula("round(u/v) + w", operand, scale, zero), low, high)
    return by_formula("(u - w)*v", level, scale, zero)


def _logit(operand: Any, eps: Any) -> Any:
    return by_formula("logit(u)", operand) if eps is None else by_formula("logit(clip(u, v, 1 - v))", operand, eps)


POINTWISE: Mapping[str, Operation] = MappingProxyType(
    {name: partial(by_formula, formula) for name, formula in _FORMULAS.items()}
    | {name: partial(applied, ufunc) for name, ufunc in _UFUNCS.items()}
    | {name: partial(binary, ufunc) for name, ufunc in _BINARY.items()}
    | {
        "add": partial(_scaled, "add"),
        "sub": partial(_scaled, "subtract"),
        "rsub": lambda left, right, alpha: _scaled("subtract", right, left, alpha),
        "div": _divide,
        "floor_divide": partial(_divide, rounding="floor"),
        "round": lambda operand, decimals=0: by_formula("round(u, v)", operand, decimals),
        "fake_quantize_per_tensor_affine_cachemask": _fake_quantised,
        "pow": power,
        "clamp": _clamp,
        "hardtanh": _clamp,
        "where": chosen,
        "masked_fill": lambda operand, mask, value: chosen(mask, value, operand),
        "isnan": is_undefined,
        "isinf": is_undefined,
        "nan_to_num": lambda operand, *replacements: operand,
        "elu": _elu,
        "gelu": lambda operand, approximate: by_formula(
            "gelu(u)" if approximate == "none" else "gelu_tanh(u)", operand
        ),
        "softplus": _softplus,
        "rrelu_with_noise": _rrelu,
        "logit": _logit,
        "sinc": sinc,
        "clone": lambda operand, *options: operand,
        "_to_copy": lambda operand, *options: operand,
        "copy": lambda target, source, *options: source,
        "fill": lambda target, value: value,
        "full_like": lambda target, value, *options: value,
        "zero": lambda target: 0,
        "zeros_like": lambda target, *options: 0,
        "ones_like": lambda target, *options: 1,
    }
)

REDUCTIONS = MappingProxyType(
    {"sum": "add", "mean": "add", "prod": "multiply", "amax": "maximum", "max": "maximum", "amin": "minimum"}
    | {"min": "minimum", "any": "logical_or", "all": "logical_and"}
)
"""The ufunc by which each joins two elements."""

MOVES = frozenset({"cat", "stack", "index", "index_put", "index_select", "gather", "flip", "roll", "repeat"})
"""These only rearrange the elements of their first operand, and of the one called `values`."""
