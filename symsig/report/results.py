"""The results that the Python functions return and the commands print."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import fields
from typing import overload

from symsig.coordinates import result
from symsig.errors import InputError
from symsig.report import signature_data, signature_tables
from symsig.report.document import Report
from symsig.report.tables import Block, Table
from symsig.values import Value


class Signature(Report, result.Signature):
    """The nine coordinates, class and properties of one activation under one Gaussian. It prints as a table."""

    @classmethod
    def of(cls, record: result.Signature) -> Signature:
        return cls(**{field.name: getattr(record, field.name) for field in fields(record)})

    @property
    def coordinates(self) -> dict[str, Value]:
        """The nine coordinates by name."""
        return {name: getattr(self, name) for name in result.COORDINATES}

    @property
    def unknown(self) -> tuple[str, ...]:
        """The names of the coordinates and properties that were not decided."""
        return (
            *(name for name, value in self.coordinates.items() if value.kind == "unknown"),
            *(["class"] if self.taxonomy is None else []),
            *(name for name in result.NUMERIC_PROPERTIES if getattr(self, name).kind == "unknown"),
            *(name for name in result.TRUTH_PROPERTIES if getattr(self, name) is None),
        )

    def blocks(self) -> list[Block]:
        return signature_tables.blocks([self])

    def records(self) -> Table:
        return signature_data.records([self])

    def to_data(self) -> dict[str, object]:
        return signature_data.entry(self)


class Comparison(Report, Sequence[Signature]):
    """A sequence of signatures that prints them side by side."""

    def __init__(self, signatures: Iterable[result.Signature]) -> None:
        self._signatures = tuple(map(Signature.of, signatures))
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

    def records(self) -> Table:
        return signature_data.records(self)

    def to_data(self) -> list[dict[str, object]]:
        return [signature.to_data() for signature in self]
