"""Signatures for programs to read: the JSON entry and the CSV rows."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import sympy

from symsig.certified.expressions.constants import enclose
from symsig.certified.expressions.reals import Given, bounds_text
from symsig.coordinates.signature.result import (
    COORDINATES,
    NUMERIC_PROPERTIES,
    TRUTH_PROPERTIES,
    SignatureRecord,
    asked,
)
from symsig.dynamics.design import principles
from symsig.numerals import decimals
from symsig.report.formats.tables import Number, Table
from symsig.values import Value, expression_text

INPUTS = ("activation", "formula", "sigma", "mean", "digits", "engine")
JUMP_FIELDS = ("at", "phi", "dphi")
SCHEMA = 1
"""The version of the JSON entry. It rises when a key is removed or changes its meaning, and not when one is added."""

_LONGEST_DECIMAL_INPUT = 100
BITS_OF_BOUNDS = 128


def inputs(signature: SignatureRecord) -> dict[str, str]:
    """What the signature is of, as text, under the names in `INPUTS`."""
    gaussian = (input_text(signature.sigma), input_text(signature.mean))
    texts = (signature.activation, signature.formula, *gaussian, str(signature.digits), signature.engine)
    return dict(zip(INPUTS, texts, strict=True))


def entry(signature: SignatureRecord) -> dict[str, object]:
    only = signature.only
    jumps = [{name: getattr(jump, name).to_dict() for name in JUMP_FIELDS} for jump in signature.jumps]
    return {
        **inputs(signature),
        "digits": signature.digits,
        **({} if only is None else {"only": list(only)}),
        **dict.fromkeys(asked(["class"], only), signature.taxonomy),
        "coordinates": {name: getattr(signature, name).to_dict() for name in asked(COORDINATES, only)},
        "properties": {
            **{name: getattr(signature, name).to_dict() for name in asked(NUMERIC_PROPERTIES, only)},
            **{name: getattr(signature, name) for name in asked(TRUTH_PROPERTIES, only)},
        },
        **dict.fromkeys(asked(["jumps"], only), jumps),
        "design_advice": {
            name: {"test": principles.TESTS[name], "verdict": verdict}
            for name, verdict in principles.verdicts(signature).items()
        },
        "notes": list(signature.notes),
        "schema": SCHEMA,
    }


def records(signatures: Iterable[SignatureRecord]) -> Table:
    """One row for each quantity of each signature."""
    header = (*INPUTS, "quantity", "kind", "value", "lower", "upper", "exact", "reason")
    return Table(header, tuple((*inputs(each).values(), *row) for each in signatures for row in _quantities(each)))


def verdict_kind(verdict: object) -> str:
    """The guarantee of a class or of a truth property."""
    return "unknown" if verdict is None else "proved"


def input_text(number: sympy.Expr) -> str:
    """An exact number, as a decimal where it is one. One that rests on a certified value is shown by its bounds."""
    if number.has(Given):
        return Number(bounds_text(enclose(number, BITS_OF_BOUNDS)))
    if isinstance(number, sympy.Rational):
        numeral = decimals.terminating(int(number.p), int(number.q), _LONGEST_DECIMAL_INPUT)
        if numeral is not None:
            return Number(numeral)
    return expression_text(number)


def _quantities(signature: SignatureRecord) -> Iterator[tuple[str, ...]]:
    for name in asked((*COORDINATES, *NUMERIC_PROPERTIES), signature.only):
        yield name, *value_cells(getattr(signature, name))
    for name in asked(["class"], signature.only):
        yield name, verdict_kind(signature.taxonomy), signature.taxonomy or "", "", "", "", ""
    for name in asked(TRUTH_PROPERTIES, signature.only):
        truth = getattr(signature, name)
        yield name, verdict_kind(truth), "" if truth is None else str(truth).lower(), "", "", "", ""
    for name in (*COORDINATES, *NUMERIC_PROPERTIES):
        fields = getattr(signature, name).to_dict()
        for key in ("standard_error", "error"):
            if fields.get(key):
                yield f"{name}_{key}", "estimate", Number(fields[key]), "", "", "", ""
    for number, jump in enumerate(signature.jumps, start=1):
        for name in JUMP_FIELDS:
            yield f"jump_{number}_{name}", *value_cells(getattr(jump, name))
    for note in signature.notes:
        yield "note", "", "", "", "", "", note


def value_cells(value: Value) -> tuple[str, ...]:
    fields = value.to_dict()
    numbers = (Number(fields[key] or "") for key in ("value", "lower", "upper"))
    return value.kind, *numbers, fields["exact"] or "", fields["reason"] or ""
