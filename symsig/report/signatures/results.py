"""The results that the Python functions return and the commands print."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Self, overload

from symsig.coordinates import Request
from symsig.coordinates.signature import result
from symsig.errors import InputError
from symsig.report.formats.document import Report
from symsig.report.formats.tables import Block, Table
from symsig.report.signatures import signature_data, signature_tables
from symsig.values import Value

_NUMERIC = (*result.COORDINATES, *result.NUMERIC_PROPERTIES)


class Signature(Report, result.SignatureRecord):
    """The nine coordinates, class and properties of one activation under one Gaussian. It prints as a table."""

    @classmethod
    def of(cls, record: Signature) -> Self:
        """The same signature as this class: `Row.of` makes a row of one."""
        return cls(**{field.name: getattr(record, field.name) for field in fields(record)})

    @property
    def coordinates(self) -> dict[str, Value]:
        """The nine coordinates by name, or those of them that were asked for."""
        return {name: getattr(self, name) for name in result.asked(result.COORDINATES, self.only)}

    @property
    def unknown(self) -> tuple[str, ...]:
        """The names of the coordinates and properties that were asked for and not decided."""
        names = (
            *(name for name, value in self.coordinates.items() if value.kind == "unknown"),
            *(["class"] if self.taxonomy is None else []),
            *(name for name in result.NUMERIC_PROPERTIES if getattr(self, name).kind == "unknown"),
            *(name for name in result.TRUTH_PROPERTIES if getattr(self, name) is None),
            *(["jumps"] if self.only and self._lacks_jumps else []),
        )
        return result.asked(names, self.only)

    @property
    def _lacks_jumps(self) -> bool:
        """An empty list says that there are none only if the search for them ran, and came to its end."""
        values = (getattr(jump, name) for jump in self.jumps for name in signature_data.JUMP_FIELDS)
        return any(n.startswith("jumps unknown") for n in self.notes) or any(v.kind == "unknown" for v in values)

    @property
    def is_decided(self) -> bool:
        """Whether none of the nine coordinates is unknown or, with `only`, none of the quantities that it names."""
        return not self.unknown if self.only else all(value.kind != "unknown" for value in self.coordinates.values())

    @property
    def unknown_note(self) -> str:
        sigma = signature_data.input_text(self.sigma)
        return f"unknown for {self.activation} at sigma={sigma}: {', '.join(self.unknown)}"

    def blocks(self) -> list[Block]:
        return signature_tables.blocks([self])

    def records(self) -> Table:
        return signature_data.records([self])

    def to_data(self) -> dict[str, object]:
        return signature_data.entry(self)


@dataclass(frozen=True, repr=False)
class Row(Signature):
    """A signature in a batch: `index` is the place of its activation in the input, and `line` its line in a file.

    If the activation was refused, `error` is the message, and every value is unknown. So is every value if symsig
    itself failed on it, and then `failure` says how. `name` is the one that a table of formulas gave it.
    """

    index: int = 0
    line: int | None = None
    error: str | None = None
    failure: str | None = None
    name: str | None = None

    @classmethod
    def blank(cls, index: int, activation: str, request: Request, only: result.Only = None) -> Row:
        law, digits = request.law, request.accuracy.digits
        nothing = result.blanks("it was not computed", digits)
        return cls(activation, "", law.sigma, law.mean, digits, request.engine.name, index=index, only=only, **nothing)

    def given_up(self, reason: str) -> Row:
        values: dict[str, Any] = dict.fromkeys(_NUMERIC, Value("unknown", reason=reason, digits=self.digits))
        notes = (f"jumps unknown: {reason}",) if "jumps" in (self.only or ()) else self.notes
        return replace(self, notes=notes, **values)

    def failed(self, reason: str) -> Row:
        return replace(self.given_up(reason), failure=reason)

    def refused(self, error: InputError) -> Row:
        return replace(self.given_up(error.message), error=str(error))

    def to_data(self) -> dict[str, object]:
        extras = {key: getattr(self, key) for key in ("index", "line", "name", "error", "failure")}
        return {**{key: extra for key, extra in extras.items() if extra is not None}, **super().to_data()}


class Comparison(Report, Sequence[Signature]):
    """A sequence of signatures that prints them side by side."""

    def __init__(self, signatures: Iterable[Signature]) -> None:
        self._signatures = tuple(signatures)
        if not self._signatures:
            raise InputError("there is nothing to compare: give at least one activation and one sigma")

    @overload
    def __getitem__(self, index: int) -> Signature: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Signature, ...]: ...
    def __getitem__(self, index: int | slice) -> Signature | tuple[Signature, ...]:
        return self._signatures[index]

    def __len__(self) -> int:
        return len(self._signatures)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Comparison) and self._signatures == other._signatures

    def __hash__(self) -> int:
        return hash(self._signatures)

    def blocks(self) -> list[Block]:
        return signature_tables.blocks(self)

    def latex_blocks(self) -> list[Block]:
        return signature_tables.for_a_paper(self) if len(self) > 1 else self.blocks()

    def records(self) -> Table:
        return signature_data.records(self)

    def to_data(self) -> list[dict[str, object]]:
        return [signature.to_data() for signature in self]
