"""A stand-in for a numpy array that writes down, as a term, what is done to it.

It follows numpy's rules for a float array, updates in place and boolean masks included. Whatever would need the
numbers themselves, or more than one element, raises `Untraceable`.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from types import MappingProxyType
from typing import Any, NoReturn

import numpy as np
import sympy
from numpy.lib.mixins import NDArrayOperatorsMixin

from symsig.activation.reading import from_sympy
from symsig.language import python_numbers
from symsig.language.calls.operations import is_condition
from symsig.language.names.conventions import instance
from symsig.language.names.vocabulary import definition
from symsig.syntax.terms import Call, Comparison, Conditional, Items, Logic, Name, Number, Quotient, Term

SCALAR = Name("any mask")
"""The mask of a constant or a parameter: one number, which goes with any selection of elements."""

_ZERO = Number(Fraction(0))

# The ufuncs of numpy and scipy.special, by name, as formulas in their operands u and v.
_SAME_NAME = (
    "exp expm1 exp2 log log1p log2 log10 sqrt cbrt sign sin cos tan sinh cosh tanh arcsin arccos arctan arcsinh "
    "arccosh arctanh erf erfc erfcx expit log_expit logit floor ceil trunc rint"
)
_NUMERIC = MappingProxyType(
    {name: f"{name}(u)" for name in _SAME_NAME.split()}
    | {"add": "u + v", "subtract": "u - v", "multiply": "u*v", "divide": "u/v", "power": "u^v", "float_power": "u^v"}
    | {"negative": "-u", "positive": "u", "conjugate": "u", "square": "u^2", "reciprocal": "1/u", "exp10": "10^u"}
    | {"absolute": "abs(u)", "fabs": "abs(u)", "maximum": "max(u, v)", "minimum": "min(u, v)", "cosm1": "cos(u) - 1"}
    | {"fmax": "max(u, v)", "fmin": "min(u, v)", "hypot": "hypot(u, v)", "heaviside": "heaviside(u, v)"}
    | {"logaddexp": "logaddexp(u, v)", "logaddexp2": "log2(2^u + 2^v)", "ndtr": "Phi(u)", "log_ndtr": "log(Phi(u))"}
    | {"copysign": "abs(u) if v >= 0 else -abs(u)", "exprel": "1 if u == 0 else expm1(u)/u"}
    | {"floor_divide": "floor(u/v)"}
    | {"xlogy": "0 if u == 0 else u*log(v)", "xlog1py": "0 if u == 0 else u*log1p(v)"}
    | {"deg2rad": "u*pi/180", "radians": "u*pi/180", "rad2deg": "u*180/pi", "degrees": "u*180/pi"}
)
COMPARISONS = MappingProxyType(
    {"less": "<", "less_equal": "<=", "equal": "==", "not_equal": "!=", "greater_equal": ">=", "greater": ">"}
)
_LOGICAL = ("logical_and", "logical_or", "logical_xor", "logical_not")
_ON_BOOLEANS = MappingProxyType(
    {"bitwise_and": "logical_and", "bitwise_or": "logical_or", "bitwise_xor": "logical_xor", "invert": "logical_not"}
    | {"multiply": "logical_and", "minimum": "logical_and", "maximum": "logical_or"}
)
_MASKS_DIFFER = "it mixes arrays that were selected by different masks. Use np.where(condition, a, b)"


class Untraceable(BaseException):
    """No `Exception`, so that a `try` in the traced function does not turn it into another branch."""


def _refusal(reason: str) -> Callable[..., NoReturn]:
    def refuse(*arguments: object, **keywords: object) -> NoReturn:
        raise Untraceable(reason)

    return refuse


class Tracer(NDArrayOperatorsMixin):
    """The array whose elements are `term`, at those x where `mask` holds if it has one."""

    def __init__(self, term: Term, is_boolean: bool = False, mask: Term | None = None) -> None:
        self.term, self.is_boolean, self.mask = term, is_boolean, mask

    __bool__ = _refusal(
        "it branches on x, with if, and, or, a chained comparison or Python's max or min. "
        "Use np.where(x > 0, a, b), & and |, or np.maximum and np.minimum"
    )
    __float__ = __complex__ = __int__ = __index__ = __round__ = __trunc__ = _refusal(
        "it turns x into a Python number, as float(), math.exp and mpmath do. Use np.exp and the like"
    )
    __array__ = _refusal(
        "it converts x to a plain array, as np.vectorize and compiled code do. Apply numpy's functions to x"
    )
    __len__ = __iter__ = _refusal("it looks at x as a whole. Write it for one element, with no loop")

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_") or not hasattr(np.ndarray, name):
            raise AttributeError(f"a numpy array has no attribute {name!r}")
        raise Untraceable(f"it uses .{name}, which is not elementwise. Write it for one element")

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(bool if self.is_boolean else float)

    @property
    def condition(self) -> Term:
        return self.term if self.is_boolean or is_condition(self.term) else Comparison("!=", self.term, _ZERO)

    def copy(self) -> Tracer:
        return Tracer(self.term, self.is_boolean, self.mask)

    def astype(self, dtype: Any) -> Tracer:
        kind = np.dtype(dtype).kind
        if kind == "b":
            return Tracer(self.condition, True, self.mask)
        if kind != "f" and not (kind == "i" and self.is_boolean):
            raise Untraceable(f"it converts x to {np.dtype(dtype)}. Keep it a float")
        return Tracer(self.term, False, self.mask)

    def clip(self, min: object = None, max: object = None) -> Tracer:
        return _clip(self, min, max)

    def round(self, decimals: int = 0) -> Tracer:
        return _round(self, decimals)

    def selected(self, mask: object) -> Tracer:
        return Tracer(self.term, self.is_boolean, self._selection(mask))

    def assigned(self, mask: object, value: object) -> Tracer:
        selection, new = self._selection(mask), traced(value)
        if new.mask not in (selection, SCALAR):
            raise Untraceable(_MASKS_DIFFER)
        term = Conditional(traced(mask).term, new.condition if self.is_boolean else new.term, self.term)
        return Tracer(term, self.is_boolean, _mask_of(self, mask))

    __getitem__ = selected

    def __setitem__(self, mask: object, value: object) -> None:
        self.term = self.assigned(mask, value).term

    def _selection(self, mask: object) -> Term:
        if not (isinstance(mask, Tracer) and mask.is_boolean):
            raise Untraceable("it indexes x. Only a condition may be an index, as in y[x < 0] = 0")
        outer = _mask_of(self, mask)
        return mask.term if outer is None or outer is SCALAR else Logic("and", (outer, mask.term))

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **keywords: Any) -> Tracer:
        if method != "__call__":
            raise Untraceable(f"it uses {ufunc.__name__}.{method}, which is not elementwise")
        (out,), chosen = keywords.pop("out", (None,)), keywords.pop("where", True)
        if keywords or not (isinstance(out, Tracer) or (out is None and chosen is True)):
            raise Untraceable(f"it gives {ufunc.__name__} the option {next(iter(keywords), 'out')}. Leave that out")
        result = applied(ufunc.__name__, *inputs)
        if out is None or out.mask is SCALAR:
            return result
        _mask_of(out, *inputs, chosen)
        if out.is_boolean and not result.is_boolean:
            raise Untraceable("it stores numbers in a boolean array")
        out.term = result.term if chosen is True else Conditional(traced(chosen).condition, result.term, out.term)
        return out

    def __array_function__(self, function: Any, types: object, arguments: Any, keywords: Any) -> Tracer:
        if function.__name__ not in _FUNCTIONS:
            raise Untraceable(f"it calls np.{function.__name__}, which is not an elementwise function known here")
        return _FUNCTIONS[function.__name__](*arguments, **keywords)


UNDEFINED = Tracer(Quotient(_ZERO, _ZERO), mask=SCALAR)
"""An element that was never assigned. If it reaches the result, the check of the domain finds it."""


def traced(value: object) -> Tracer:
    """A tracer as it is, or one for a constant. A float stands for the shortest decimal that rounds to it."""
    if isinstance(value, Tracer):
        return value
    if isinstance(value, np.ndarray):
        if value.size != 1:
            raise Untraceable("it uses an array of several numbers. Give each constant as one number")
        value = value.flat[0]
    if isinstance(value, bool | np.bool_):
        return Tracer(Comparison("==" if value else "!=", _ZERO, _ZERO), True, SCALAR)
    term = from_sympy.constant_term(value) if isinstance(value, sympy.Basic) else python_numbers.numeral(value)
    return Tracer(term, mask=SCALAR)


def _mask_of(*operands: object) -> Term | None:
    masks = [operand.mask for operand in operands if isinstance(operand, Tracer) and operand.mask is not SCALAR]
    if any(mask != masks[0] for mask in masks):
        raise Untraceable(_MASKS_DIFFER)
    return masks[0] if masks else SCALAR


def applied(name: str, *inputs: object) -> Tracer:
    """The result of the ufunc of this name."""
    operands, mask = [traced(each) for each in inputs], _mask_of(*inputs)
    if all(operand.is_boolean for operand in operands):
        if name in ("add", "subtract"):
            raise Untraceable(f"it {name}s two conditions, which numpy and Python do differently. Use .astype(float)")
        name = _ON_BOOLEANS.get(name, name)
    if name in _LOGICAL:
        conditions = tuple(operand.condition for operand in operands)
        word = name.removeprefix("logical_")
        return Tracer(Comparison("!=", *conditions) if word == "xor" else Logic(word, conditions), True, mask)
    if name in COMPARISONS:
        return Tracer(Comparison(COMPARISONS[name], operands[0].term, operands[1].term), True, mask)
    if name not in _NUMERIC:
        raise Untraceable(f"it uses {name}, which no formula here can express")
    return by_formula(_NUMERIC[name], *operands)


def by_formula(formula: str, *inputs: object) -> Tracer:
    """The value of a formula in u, v and w."""
    values = {letter: traced(operand).term for letter, operand in zip("uvw", inputs, strict=False)}
    return Tracer(instance(definition(formula), values, None), False, _mask_of(*inputs))


def where(condition: object, then: object, otherwise: object) -> Tracer:
    branches = traced(then), traced(otherwise)
    term = Conditional(traced(condition).condition, branches[0].term, branches[1].term)
    return Tracer(term, all(branch.is_boolean for branch in branches), _mask_of(condition, then, otherwise))


def _clip(a: object, a_min: object = None, a_max: object = None, *, min: object = None, max: object = None) -> Tracer:
    low, high = min if a_min is None else a_min, max if a_max is None else a_max
    result = traced(a).copy()
    for name, bound, unbounded in (("maximum", low, -math.inf), ("minimum", high, math.inf)):
        if bound is not None and not (isinstance(bound, float | np.floating) and bound == unbounded):
            result = applied(name, result, bound)
    return result


def _select(condlist: Sequence[object], choicelist: Sequence[object], default: object = 0) -> Tracer:
    """The first condition that holds decides."""
    for condition, choice in reversed(list(zip(condlist, choicelist, strict=True))):
        default = where(condition, choice, default)
    return traced(default)


def _piecewise(x: Tracer, condlist: Any, funclist: Sequence[Any]) -> Tracer:
    """The last condition that holds decides, and one more function is the default."""
    conditions = [condlist] if isinstance(condlist, Tracer) else list(condlist)
    values = [function(x.copy()) if callable(function) else function for function in funclist]
    default = values.pop() if len(values) == len(conditions) + 1 else 0
    return _select(conditions[::-1], values[::-1], default)


def _full_like(a: Tracer, fill_value: object, dtype: Any = None) -> Tracer:
    filled = Tracer(traced(fill_value).term, mask=_mask_of(a, fill_value))
    return filled.astype(a.dtype if dtype is None else dtype)


def _round(a: Tracer, decimals: int = 0) -> Tracer:
    return by_formula("round(u, v)", a, decimals)


def _listed(numbers: Iterable[object]) -> Term:
    return Items(tuple(traced(number).term for number in numbers))


def _polyval(p: Sequence[object], x: Tracer) -> Tracer:
    return Tracer(Call("polyval", (_listed(p), traced(x).term)), mask=_mask_of(x, *p))


def _interp(x: Tracer, xp: Sequence[object], fp: Sequence[object], *ends: object, **options: object) -> Tracer:
    given = dict(zip(("left", "right", "period"), ends, strict=False)) | options
    keywords = tuple((name, traced(value).term) for name, value in given.items() if value is not None)
    term = Call("interp", (traced(x).term, _listed(xp), _listed(fp)), keywords)
    return Tracer(term, mask=_mask_of(x, *xp, *fp, *given.values()))


def sinc(x: object) -> Tracer:
    return by_formula("1 if u == 0 else sin(pi*u)/(pi*u)", x)


def _empty_like(a: Tracer, dtype: Any = None) -> Tracer:
    return _full_like(a, UNDEFINED, dtype)


_FUNCTIONS: Mapping[str, Callable[..., Tracer]] = MappingProxyType(
    {
        "astype": Tracer.astype,
        "atleast_1d": traced,
        "clip": _clip,
        "copy": Tracer.copy,
        "empty_like": _empty_like,
        "full_like": _full_like,
        "interp": _interp,
        "ones_like": partial(_full_like, fill_value=1),
        "piecewise": _piecewise,
        "polyval": _polyval,
        "around": _round,
        "round": _round,
        "select": _select,
        "sinc": sinc,
        "where": where,
        "zeros_like": partial(_full_like, fill_value=0),
    }
)
