"""Signatures for people to read: one alone, or several side by side."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from types import MappingProxyType

import sympy

from symsig.coordinates.signature.result import (
    COORDINATES,
    NUMERIC_PROPERTIES,
    TRUTH_PROPERTIES,
    SignatureRecord,
    asked,
)
from symsig.dynamics.design import principles
from symsig.report.formats.symbols import SYMBOLS
from symsig.report.formats.tables import Block, Formula, Notes, Number, Table
from symsig.report.signatures.signature_data import INPUTS, JUMP_FIELDS, inputs, verdict_kind
from symsig.values import Value, expression_text

PROPERTIES = ("class", *NUMERIC_PROPERTIES, *TRUTH_PROPERTIES)

_SETTINGS = ("sigma", "mean", "digits", "engine")
_LONGEST_TYPESET_FORMULA = 2000
_JUMP_NAMES = ("position", "of phi", "of phi'")
_ADVICE = "The design principles are advice: meeting one guarantees nothing."
_MEANINGS = MappingProxyType(
    {
        "m1": Formula("E[phi(Z)]", r"\mathrm{E}[\varphi(Z)]"),
        "g1": Formula("E[phi'(Z)]", r"\mathrm{E}[\varphi'(Z)]"),
        "g2": Formula("sqrt(E[phi'(Z)^2])", r"\mathrm{E}[\varphi'(Z)^2]^{1/2}"),
        "m2": Formula("E[phi(Z)^2]", r"\mathrm{E}[\varphi(Z)^2]"),
        "eta": Formula("E[Z phi(Z)]", r"\mathrm{E}[Z\,\varphi(Z)]"),
        "alpha_plus": Formula("slope at +inf", r"\mbox{slope at }{+\infty}"),
        "alpha_minus": Formula("slope at -inf", r"\mbox{slope at }{-\infty}"),
        "tv": Formula("total variation of phi'", r"\mbox{total variation of }\varphi'"),
        "C": Formula("sup |integral of residual|", r"\sup|\mbox{integral of residual}|"),
    }
)


def blocks(signatures: Sequence[SignatureRecord]) -> list[Block]:
    labelled = list(zip(_labels(signatures), signatures, strict=True))
    several = len(signatures) > 1
    advice = _principles(labelled) if several else Table((), ())
    tables = (
        _inputs(signatures),
        _side_by_side("coordinate", COORDINATES, labelled) if several else _coordinates(signatures[0]),
        _side_by_side("property", PROPERTIES, labelled) if several else _properties(signatures[0]),
        advice,
        _listing(("estimate", "standard error", "true error"), [(label, _errors(each)) for label, each in labelled]),
        _listing(("jump", "guarantee", "value"), [(label, _jumps(each)) for label, each in labelled]),
        _listing(("quantity", "closed form"), [(label, _closed_forms(each)) for label, each in labelled]),
    )
    notes = (
        (*_labelled_notes(signatures), *([_ADVICE] if advice.rows else [])) if several else tuple(_notes(signatures[0]))
    )
    return [*(table for table in tables if table.rows), *([Notes(notes)] if notes else [])]


def for_a_paper(signatures: Sequence[SignatureRecord]) -> list[Block]:
    """One table, with a column for each signature, and then the notes."""
    given = [inputs(signature) for signature in signatures]
    table = _side_by_side("", (*COORDINATES, *PROPERTIES), list(zip(_names(given), signatures, strict=True)))
    law = ((name, *(cell for each in given for cell in (each[name], ""))) for name in ("sigma", "mean"))
    rows = ((name if name in SYMBOLS else name.replace("_", " "), *rest) for name, *rest in (*law, *table.rows))
    notes = _labelled_notes(signatures)
    return [replace(table, rows=tuple(rows)), *([Notes(notes)] if notes else [])]


def _labelled_notes(signatures: Sequence[SignatureRecord]) -> tuple[str, ...]:
    labelled = zip(_labels(signatures), signatures, strict=True)
    return tuple(f"{label}: {note}" for label, each in labelled for note in _notes(each))


def _names(given: Sequence[dict[str, str]]) -> list[str]:
    """Each activation as it was typed, or as it was read if that text stands for several."""
    formulas = Counter(activation for activation, _ in {(each["activation"], each["formula"]) for each in given})
    return [Formula(each["formula" if formulas[each["activation"]] > 1 else "activation"]) for each in given]


def _labels(signatures: Sequence[SignatureRecord]) -> list[str]:
    """A name for each signature: its activation, and whichever inputs tell it from the others."""
    given = [inputs(signature) for signature in signatures]
    varying = [name for name in _SETTINGS if len({each[name] for each in given}) > 1]
    pairs = zip(_names(given), given, strict=True)
    return [", ".join([name, *(f"{setting}={each[setting]}" for setting in varying)]) for name, each in pairs]


def _inputs(signatures: Sequence[SignatureRecord]) -> Table:
    rows = tuple(
        (Formula(each["activation"]), *(each[name] for name in _SETTINGS), Formula(each["formula"]))
        for each in map(inputs, signatures)
    )
    return Table((INPUTS[0], *_SETTINGS, "read as"), rows)


def cells(signature: SignatureRecord, name: str) -> tuple[str, str]:
    """The guarantee and the value of one quantity."""
    if not asked([name], signature.only):
        return "", ""
    if name == "class":
        return verdict_kind(signature.taxonomy), signature.taxonomy or ""
    quantity = getattr(signature, name)
    if isinstance(quantity, Value):
        return quantity.kind, Number(quantity.text)
    return verdict_kind(quantity), "" if quantity is None else "yes" if quantity else "no"


def _coordinates(signature: SignatureRecord) -> Table:
    rows = tuple((name, _MEANINGS[name], *cells(signature, name)) for name in asked(COORDINATES, signature.only))
    return Table(("coordinate", "meaning", "guarantee", "value"), rows, optional=(1,))


def _properties(signature: SignatureRecord) -> Table:
    rows = tuple((name, *cells(signature, name)) for name in asked(PROPERTIES, signature.only))
    return Table(("property", "guarantee", "value"), rows)


def _side_by_side(title: str, names: Sequence[str], labelled: Sequence[tuple[str, SignatureRecord]]) -> Table:
    header = (title, *(cell for label, _ in labelled for cell in (label, "guarantee")))
    names = [name for name in names if any(asked([name], each.only) for _, each in labelled)]
    rows = tuple((name, *(cell for _, each in labelled for cell in reversed(cells(each, name)))) for name in names)
    return Table(header, rows, group=2)


def _principles(labelled: Sequence[tuple[str, SignatureRecord]]) -> Table:
    columns = [principles.verdicts(each) for _, each in labelled]
    tests = ((name, test) for name, test in principles.TESTS.items() if any(name in column for column in columns))
    rows = tuple((f"{name}: {test}", *(column.get(name, "") for column in columns)) for name, test in tests)
    return Table(("design principle (advice)", *(label for label, _ in labelled)), rows, group=1)


def _listing(header: tuple[str, ...], parts: Sequence[tuple[str, list[tuple[str, ...]]]]) -> Table:
    """The rows of each signature in turn, led by its label if there are several."""
    if len(parts) == 1:
        return Table(header, tuple(parts[0][1]))
    return Table(("activation", *header), tuple((label, *row) for label, rows in parts for row in rows))


def _jump_values(signature: SignatureRecord) -> Iterator[tuple[str, Value]]:
    for number, jump in enumerate(signature.jumps, start=1):
        for field, name in zip(JUMP_FIELDS, _JUMP_NAMES, strict=True):
            yield f"jump {number} {name}", getattr(jump, field)


def _values(signature: SignatureRecord) -> Iterator[tuple[str, Value]]:
    yield from ((name, getattr(signature, name)) for name in asked((*COORDINATES, *NUMERIC_PROPERTIES), signature.only))
    yield from _jump_values(signature)


def _jumps(signature: SignatureRecord) -> list[tuple[str, ...]]:
    return [(name.removeprefix("jump "), value.kind, Number(value.text)) for name, value in _jump_values(signature)]


def _errors(signature: SignatureRecord) -> list[tuple[str, ...]]:
    estimates = ((name, value.to_dict()) for name, value in _values(signature) if value.kind == "estimate")
    return [(name, Number(each["standard_error"] or ""), Number(each["error"] or "")) for name, each in estimates]


def _closed_forms(signature: SignatureRecord) -> list[tuple[str, ...]]:
    """The exact values that their decimals do not already give in full."""
    rows: list[tuple[str, ...]] = []
    for name, value in _values(signature):
        fields = value.to_dict()
        if (
            value.kind == "exact"
            and value.exact is not None
            and not fields["lower"] == fields["value"] == fields["upper"]
        ):
            text = expression_text(value.exact)
            rows.append(
                (name, Formula(text, sympy.latex(value.exact) if len(text) <= _LONGEST_TYPESET_FORMULA else None))
            )
    return rows


def _notes(signature: SignatureRecord) -> list[str]:
    """Each reason once, with the quantities that it is about, and then the signature's own notes."""
    reasons: dict[tuple[str, str], list[str]] = {}
    for name, value in _values(signature):
        if value.reason:
            state = "estimated" if value.kind == "estimate" else value.kind
            reasons.setdefault((state, value.reason), []).append(name)
    explained = (
        f"{', '.join(names)} {'is' if len(names) == 1 else 'are'} {state}: {reason}"
        for (state, reason), names in reasons.items()
    )
    return [*explained, *signature.notes]
