"""Results from the JSON that symsig wrote. What is loaded claims what the file claims: nothing is computed again."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Any, TypeVar, get_args

import mpmath
import sympy
from mpmath import libmp

from symsig.certified.expressions.constants import enclose
from symsig.certified.expressions.reals import Given
from symsig.coordinates.signature.result import (
    COORDINATES,
    NOT_ASKED,
    NUMERIC_PROPERTIES,
    TRUTH_PROPERTIES,
    Jump,
    Taxonomy,
    asked,
    blanks,
    selection,
)
from symsig.errors import InputError
from symsig.numerals import decimals
from symsig.report.signatures.exact_text import read_exact
from symsig.report.signatures.results import Comparison, Row, Signature
from symsig.report.signatures.signature_data import BITS_OF_BOUNDS, JUMP_FIELDS, SCHEMA
from symsig.values import Kind, Value

T = TypeVar("T")

_VALUE_KEYS = ("kind", "value", "lower", "upper", "exact", "reason")
_NOT_SAVED = MappingProxyType({"kind": "unknown", "reason": "it is not in the saved file"})
_INFINITIES = {"inf": libmp.finf, "-inf": libmp.fninf}
_LARGEST_INPUT_EXPONENT = 10_000


@dataclass(frozen=True, repr=False, eq=False)
class SavedValue(Value):
    """Its binary bounds enclose the saved decimal ones. It writes the saved text again, so as not to widen them."""

    saved: Mapping[str, str | None] = field(default_factory=dict, compare=False)

    def to_dict(self) -> dict[str, str | None]:
        return dict(self.saved)

    def _decimal(self) -> str | None:
        return self.saved["value"]

    def _bound(self, bound: mpmath.mpf | None, direction: decimals.Direction) -> str | None:
        return self.saved["lower" if direction == "down" else "upper"]


def restored(data: Any, place: str = "the JSON") -> Any:
    """An entry becomes a `Signature`, a list of them a `Comparison`, and any other value a `Value` where it stands."""
    try:
        if _is_entry(data):
            return _signature(data)
        if isinstance(data, dict) and data.keys() >= set(_VALUE_KEYS):
            return _value(data, None)
    except KeyError as missing:
        raise InputError(f"Cannot load {place}: it lacks the key {missing}.") from None
    except (ValueError, TypeError) as failure:
        raise InputError(f"Cannot load {place}: {failure}.") from None
    if isinstance(data, dict):
        if isinstance(data.get("schema"), int) and data["schema"] > SCHEMA:
            raise InputError(f"Cannot load {place}: {_too_new(data['schema'])}.")
        return {key: restored(part, f"{key!r} of {place}") for key, part in data.items()}
    if isinstance(data, list):
        items = [restored(part, f"entry {number} of {place}") for number, part in enumerate(data, start=1)]
        return Comparison(items) if items and all(isinstance(item, Signature) for item in items) else items
    return data


def _is_entry(data: object) -> bool:
    return isinstance(data, dict) and "coordinates" in data and ("class" in data or "only" in data)


def _too_new(schema: object) -> str:
    return f"it has schema {schema}, and this symsig reads schema {SCHEMA}. Install a later one"


def _typed(data: Any, key: str, kind: type[T]) -> T:
    if not isinstance(data[key], kind):
        raise TypeError(f"{key!r} is {str(data[key])[:40]!r}, which is no {kind.__name__}")
    return data[key]


def _optional(data: Any, key: str, kind: type[T]) -> T | None:
    return None if key not in data or data[key] is None else _typed(data, key, kind)


def _signature(entry: dict[str, Any]) -> Signature:
    if (schema := _optional(entry, "schema", int) or SCHEMA) > SCHEMA:
        raise ValueError(_too_new(schema))
    only = selection(_optional(entry, "only", list))
    taxonomy = entry["class"] if asked(["class"], only) else None
    jumps = entry["jumps"] if asked(["jumps"], only) else ()
    if taxonomy not in (*get_args(Taxonomy), None):
        raise ValueError(f"there is no class {str(taxonomy)[:40]!r}")
    # Properties may be added without a new schema, so a file may be older than one of them.
    digits, properties = _typed(entry, "digits", int), _typed(entry, "properties", dict)
    contents: dict[str, Any] = {
        **blanks(NOT_ASKED, digits),
        **{key: _typed(entry, key, str) for key in ("activation", "formula", "engine")},
        **{key: _input(_typed(entry, key, str)) for key in ("sigma", "mean")},
        **{name: _value(entry["coordinates"][name], digits) for name in asked(COORDINATES, only)},
        **{name: _value(properties.get(name, _NOT_SAVED), digits) for name in asked(NUMERIC_PROPERTIES, only)},
        **{name: _optional(properties, name, bool) for name in TRUTH_PROPERTIES},
        "digits": digits,
        "only": only,
        "taxonomy": taxonomy,
        "jumps": tuple(Jump(*(_value(jump[key], digits) for key in JUMP_FIELDS)) for jump in jumps),
        "notes": tuple(map(str, _typed(entry, "notes", list))),
    }
    if "index" not in entry:
        return Signature(**contents)
    texts: dict[str, Any] = {key: _optional(entry, key, str) for key in ("error", "failure", "name")}
    return Row(**contents, index=_typed(entry, "index", int), line=_optional(entry, "line", int), **texts)


def _input(text: str) -> sympy.Expr:
    """The inverse of `signature_data.input_text`."""
    if text.startswith("["):
        low, high = (enclose(_input(end), BITS_OF_BOUNDS) for end in text.strip("[]").split(", "))
        return Given.within(low.hull(high))
    try:
        numeral = decimals.Numeral.read(text)
    except ValueError:
        return read_exact(text)
    if abs(numeral.exponent) > _LARGEST_INPUT_EXPONENT:
        raise ValueError(f"{text[:40]} is out of range")
    return numeral.coefficient * sympy.Integer(10) ** numeral.exponent


def _value(data: Any, digits: int | None) -> SavedValue:
    kind = data["kind"]
    if kind not in get_args(Kind):
        raise ValueError(f"there is no kind of value called {str(kind)[:40]!r}")
    keys = (*_VALUE_KEYS, *(("standard_error", "error") if kind == "estimate" else ()))
    saved = {key: _optional(data, key, str) for key in keys}
    lower, upper = _bounds(kind, saved)
    exact = None if saved["exact"] is None else read_exact(saved["exact"])
    if kind == "exact" and exact is None:
        raise ValueError("an exact value has no closed form")
    if digits is None:  # a value alone does not say how many digits were asked for
        digits = len((saved["value"] or "").partition("e")[0].replace(".", "").lstrip("-0")) or 1
    spread, error = (None if (text := saved.get(key)) is None else float(text) for key in ("standard_error", "error"))
    return SavedValue(kind, lower, upper, exact, saved["reason"], digits, spread, error, saved)


def _bounds(kind: str, saved: Mapping[str, str | None]) -> tuple[mpmath.mpf | None, mpmath.mpf | None]:
    middle, lower, upper = _end(saved["value"], "down"), _end(saved["lower"], "down"), _end(saved["upper"], "up")
    if kind in ("estimate", "infinite"):
        lower = upper = middle
    if kind in ("exact", "certified", "estimate", "infinite") and (lower is None or upper is None):
        raise ValueError(f"a value that is {kind} lacks its number or its bounds")
    if lower is not None and upper is not None and lower > upper:
        raise ValueError("a lower bound lies above its upper bound")
    return lower, upper


def _end(text: str | None, direction: Any) -> mpmath.mpf | None:
    if text is None:
        return None
    return mpmath.mp.make_mpf(_INFINITIES.get(text) or decimals.Numeral.read(text).binary(direction))
