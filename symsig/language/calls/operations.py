"""Calls that array libraries use in place of operators: `where`, `clamp`, `mul`, casts, `zeros_like` and the like."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from fractions import Fraction
from types import MappingProxyType

from symsig.language.calls import case_lists, tables
from symsig.language.calls.arguments import INPUT, CallSite, is_float_type, literal_value
from symsig.syntax.terms import (
    Call,
    Comparison,
    Conditional,
    Items,
    Logic,
    Name,
    Negation,
    Number,
    Power,
    Product,
    Quotient,
    Sum,
    Term,
    Text,
)

_COMPARISONS = MappingProxyType({"gt": ">", "ge": ">=", "lt": "<", "le": "<=", "eq": "==", "ne": "!="})


def is_condition(term: Term) -> bool:
    """Whether a term takes only the values 0 and 1, by its form."""
    if isinstance(term, Logic):
        return term.operator not in ("and", "or") or all(is_condition(operand) for operand in term.operands)
    return isinstance(term, Comparison)


def _number(value: int | Fraction, site: CallSite) -> Number:
    return Number(Fraction(value), span=site.span)


def _binary(site: CallSite) -> Term:
    values = site.bound([INPUT, "y|other|exponent"], 2)
    left, right, span = values["x"], values["y"], site.span
    if site.function in _COMPARISONS:
        return Comparison(_COMPARISONS[site.function], left, right, span=span)
    return {
        "add": Sum((left, right), span=span),
        "subtract": Sum((left, Negation(right, span=span)), span=span),
        "multiply": Product((left, right), span=span),
        "divide": Quotient(left, right, span=span),
        "pow": Power(left, right, span=span),
    }[site.function]


def _one_sided_clamp(site: CallSite) -> Term:
    side = site.function.removeprefix("clamp_")
    values = site.bound([INPUT, side], 2)
    return Call("max" if side == "min" else "min", (values["x"], values[side]), span=site.span)


def _unary(site: CallSite) -> Term:
    operand, span = site.bound([INPUT], 1)["x"], site.span
    if site.function in ("indicator", "int", "long", "bool") and not is_condition(operand):
        raise site.error(f"{site.function} is read only for a condition, as in {site.function}(x > 0).")
    changed = {
        "negative": Negation(operand, span=span),
        "square": Power(operand, _number(2, site), span=span),
        "reciprocal": Quotient(_number(1, site), operand, span=span),
        "zeros_like": _number(0, site),
        "ones_like": _number(1, site),
    }
    return changed.get(site.function, operand)


def _cast(site: CallSite) -> Term:
    values = site.bound([INPUT, "dtype"], 2)
    if not (is_float_type(values["dtype"]) or is_condition(values["x"]) or values["dtype"] == Name("x")):
        raise site.error("Only a cast to a floating-point type keeps the value. Remove the cast.", values["dtype"])
    return values["x"]


def _full_like(site: CallSite) -> Term:
    values = site.bound([INPUT, "fill_value"], 2)
    if is_condition(values["x"]):
        raise site.error("full_like of a condition holds truth values. Type the number alone.")
    return values["fill_value"]


def _logic(site: CallSite) -> Term:
    if site.function == "logical_not":
        return Logic("not", (site.bound([INPUT], 1)["x"],), span=site.span)
    operands = _several(site)
    if not all(is_condition(operand) for operand in operands):
        raise site.error(f"{site.path.name} joins conditions, such as x > 0 and x < 1.")
    return Logic(site.function.removeprefix("logical_"), operands, span=site.span)


def _where(site: CallSite) -> Term:
    if "method" in site.path.frameworks:
        values = site.bound(["x", "condition", "y|other"], 3)
    else:
        values = site.bound(["condition|pred", "x|input|x1", "y|other|x2"], 3)
    return Conditional(values["condition"], values["x"], values["y"], span=site.span)


def _several(site: CallSite) -> tuple[Term, ...]:
    """Two or more arguments, or one list of them."""
    listed = site.arguments[0] if len(site.arguments) == 1 else None
    operands = listed.items if isinstance(listed, Items) else site.arguments
    if site.keywords or len(operands) < 2:
        raise site.error(f"{site.function} of an array is not elementwise. Type two values: {site.function}(x, 0).")
    if len(operands) > 2 and (error := site.comma_error()):
        raise error
    if len(site.arguments) > 2 and site.path.has_arrays:
        raise site.error(f"In this library {site.path.name} takes two operands. Nest the calls.", site.arguments[2])
    return operands


def _reduced(site: CallSite, elementwise: str) -> tuple[Term, ...]:
    """The operands of a reduction, which is elementwise only along the first axis of a list."""
    options = [*site.arguments[1:], *(value for name, value in site.keywords if name in ("axis", "dim"))]
    listed = site.arguments[0] if site.arguments else None
    if isinstance(listed, Items) and options == [_number(0, site)] and len(site.arguments) + len(site.keywords) == 2:
        return _several(replace(site, arguments=(listed,), keywords=()))
    raise site.error(f"In this library {site.path.name} reduces along an axis. Type {elementwise}(x, 0) instead.")


def _extreme(site: CallSite) -> Term:
    """`max` is elementwise in `lax`, and in PyTorch if its second argument is no integer."""
    reduces = site.path.name == site.function and site.path.has_arrays and "lax" not in site.path.frameworks
    if reduces and "torch" in site.path.frameworks and len(site.arguments) == 2:
        second = site.arguments[1].operand if isinstance(site.arguments[1], Negation) else site.arguments[1]
        is_wrapped = second.span is not None and site.source[: second.span[0]].rstrip("-[( ").endswith("tensor")
        reduces = second.span is not None and site.source[slice(*second.span)].isdigit() and not is_wrapped
    return Call(site.function, _reduced(site, f"{site.function}imum") if reduces else _several(site), span=site.span)


def _is_absent(bound: Term | None, negative: bool) -> bool:
    if isinstance(bound, Negation) and negative:
        return bound.operand != Name("None") and _is_absent(bound.operand, negative=False)
    spelling = bound.name if isinstance(bound, Name) else bound.text if isinstance(bound, Text) else ""
    return bound is None or spelling == "None" or spelling.rpartition(".")[2] == "-" * negative + "inf"


def _clip(site: CallSite) -> Term:
    slots = [INPUT, "min|a_min|min_value|clip_value_min|x_min", "max|a_max|max_value|clip_value_max|x_max"]
    values = site.bound(slots, 1)
    if site.path.name == "clamp" and "jax" in site.path.frameworks and len(site.arguments) == 3:
        values["min"], values["x"], values["max"] = site.arguments  # the order of jax.lax.clamp
    has_low, has_high = not _is_absent(values.get("min"), True), not _is_absent(values.get("max"), False)
    if has_low and has_high:
        low, high = literal_value(values["min"]), literal_value(values["max"])
        if {"tf", "keras"} & set(site.path.frameworks) and low is not None and high is not None and low > high:
            raise site.error("The bounds are crossed, and libraries differ on which one then wins. Swap them.")
        return Call("clip", (values["x"], values["min"], values["max"]), span=site.span)
    if (len(site.arguments) == 2 and not site.keywords and not site.path.frameworks) or not (has_low or has_high):
        raise site.error("clip needs its bounds. Type clip(x, low, high), or clip(x, min=0) for one of them.")
    return Call("max" if has_low else "min", (values["x"], values["min" if has_low else "max"]), span=site.span)


def _log(site: CallSite) -> Term:
    if len(site.arguments) == 2 and (error := site.comma_error()):
        raise error
    values = site.bound([INPUT] if site.path.has_arrays else [INPUT, "base"], 1)
    logarithm = Call("log", (values["x"],), span=site.span)
    if "base" not in values:
        return logarithm
    if isinstance(values["x"], Number) and not isinstance(values["base"], Number):
        raise site.error("Languages differ on which argument of log is the base. Type log(u)/log(base).")
    return Quotient(logarithm, Call("log", (values["base"],), span=site.span), span=site.span)


def _root(site: CallSite) -> Term:
    """Odd roots are the real ones."""
    values = site.bound([INPUT, "n"], 2)
    operand, index, span = values["x"], values["n"], site.span
    if not isinstance(index, Number) or index.value.denominator != 1 or index.value < 1:
        raise site.error("The index of a root is a whole number. Type a power such as x^(1/n) otherwise.", index)
    exponent = Quotient(_number(1, site), index, span=span)
    if index.value % 2 == 0:
        return Power(operand, exponent, span=span)
    size = Power(Call("abs", (operand,), span=span), exponent, span=span)
    return Product((Call("sign", (operand,), span=span), size), span=span)


def _heaviside(site: CallSite) -> Term:
    if not site.path.frameworks and (error := site.comma_error()):
        raise error
    values = site.bound([INPUT, "at_zero|values|H0"], 1)
    return Call("heaviside", (values["x"], values.get("at_zero", _number(Fraction(1, 2), site))), span=site.span)


def _round(site: CallSite) -> Term:
    """A tie goes to the even number, as in Python and the array libraries. Elsewhere it need not.

    Those of C, Go and JavaScript are in `math` or `std`, and that of spreadsheets is in capitals.
    """
    is_other = "lax" in site.path.frameworks or {"math", "sympy"} & set(site.path.frameworks) == {"math"}
    if (is_other and site.path.name.lower() == "round") or site.path.name == "ROUND":
        raise site.error("Here a tie need not go to the even number. Type round(u), or floor(u + 1/2) to round it up.")
    if not site.path.frameworks and (error := site.comma_error()):
        raise error
    values = site.bound([INPUT, "decimals|ndigits"], 1, 1 if {"tf", "torch"} & set(site.path.frameworks) else 2)
    if "decimals" in values and site.path.name not in ("round", "around", "round_"):
        raise site.error("Here a second argument may be a step. Type round(u, decimals), or step*round(u/step).")
    places, span = literal_value(values.get("decimals", _number(0, site))), site.span
    if places is None or places.denominator != 1 or abs(places) > 100:
        raise site.error("The decimals of round are a whole number, at most 100.", values["decimals"])
    if not places:
        return Call("round", (values["x"],), span=span)
    scale = _number(Fraction(10) ** places.numerator, site)
    return Quotient(Call("round", (Product((scale, values["x"]), span=span),), span=span), scale, span=span)


def _logaddexp(site: CallSite) -> Term:
    reduces = site.path.frameworks and site.path.name == "logsumexp"
    operands = _reduced(site, "logaddexp") if reduces else _several(site)
    if len(operands) == 2:
        return Call("logaddexp", operands, span=site.span)
    powers = tuple(Call("exp", (operand,), span=site.span) for operand in operands)
    return Call("log", (Sum(powers, span=site.span),), span=site.span)


_UNCHANGED = ("float", "double", "clone", "copy", "contiguous", "tensor", "as_tensor", "constant", "array", "asarray")
_PRECISIONS = ("float32", "float64", "convert_to_tensor", "indicator", "int", "long", "bool")
_CASTS = ("cast", "astype", "to", "type", "type_as")
_CONNECTIVES = ("logical_and", "logical_or", "logical_not")

BOOLEAN = frozenset({*_COMPARISONS, *_CONNECTIVES, "bool"})
"""The operations whose result is an array of truth values."""
WITHOUT_COPY = frozenset({*_UNCHANGED, *_PRECISIONS, *_CASTS}) - {"clone", "copy"}
"""The operations whose result may be the very array that they were given."""

BUILDERS: Mapping[str, Callable[[CallSite], Term]] = MappingProxyType(
    dict.fromkeys(("add", "subtract", "multiply", "divide", "pow", *_COMPARISONS), _binary)
    | dict.fromkeys(("negative", "square", "reciprocal", "zeros_like", "ones_like", *_UNCHANGED, *_PRECISIONS), _unary)
    | dict.fromkeys(_CASTS, _cast)
    | dict.fromkeys(_CONNECTIVES, _logic)
    | dict.fromkeys(("clamp_min", "clamp_max"), _one_sided_clamp)
    | {"max": _extreme, "min": _extreme, "clip": _clip, "where": _where, "full_like": _full_like, "log": _log}
    | {"root": _root, "heaviside": _heaviside, "logaddexp": _logaddexp, "piecewise": case_lists.conditional}
    | {"round": _round, "interp": tables.interp, "polyval": tables.polyval, "linspace": tables.linspace}
)
NAMES = frozenset(BUILDERS)
