"""Rows of a batch, written one at a time. The opening, any number of rows and the closing make a valid document."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from types import MappingProxyType
from typing import Protocol

from rich.cells import cell_len

from symsig.coordinates.signature.result import COORDINATES, QUANTITIES, Only
from symsig.report.formats import latex, markdown, spreadsheet
from symsig.report.formats.tables import Formula, Table, printable
from symsig.report.signatures import signature_data, signature_tables
from symsig.report.signatures.results import Row
from symsig.values import Value

_GIVEN = ("line", "name", "activation", "read as", "sigma")
_WIDTHS = MappingProxyType({"line": 4, "name": 16, "activation": 28, "read as": 36, "sigma": 7, "class": 7})

Cells = tuple[str, ...]


class Stream(Protocol):
    def opening(self) -> str: ...
    def row(self, row: Row, is_first: bool) -> str: ...
    def closing(self) -> str: ...


def stream_for(form: str, digits: int, has_names: bool = False, only: Only = None) -> Stream:
    header = (
        *(title for title in _GIVEN if has_names or title != "name"),
        *(only or ("class", *COORDINATES)),
        "guarantee",
    )
    places = ("line", "name") if has_names else ("line",)

    def summary(row: Row) -> list[Cells]:
        return [_summary(row, header)]

    streams: dict[str, Stream] = {
        "table": _Columns(header, digits),
        "json": _Json(),
        "csv": _Framed(spreadsheet.write, 1, (*signature_data.records([]).header, *places), partial(_records, places)),
        "markdown": _Framed(lambda table: markdown.write([table]), 2, header, summary),
        "latex": _Framed(lambda table: latex.write([table]), 4, header, summary),
    }
    return streams[form]


class _Json:
    """A list with one entry on each line. The comma leads, so that a line is complete as soon as its row is."""

    def opening(self) -> str:
        return "[\n"

    def row(self, row: Row, is_first: bool) -> str:
        return f"{' ' if is_first else ','}{json.dumps(row.to_data())}\n"

    def closing(self) -> str:
        return "]\n"


@dataclass(frozen=True)
class _Framed:
    """One table in a format that writes `top` lines, then a line for each row, and then perhaps some more."""

    write: Callable[[Table], str]
    top: int
    header: Cells
    cells: Callable[[Row], Iterable[Cells]]

    def _lines(self, rows: tuple[Cells, ...] = ()) -> list[str]:
        return self.write(Table(self.header, rows)).splitlines(keepends=True)

    def opening(self) -> str:
        return "".join(self._lines()[: self.top])

    def row(self, row: Row, is_first: bool) -> str:
        rows = tuple(self.cells(row))
        return "".join(self._lines(rows)[self.top : self.top + len(rows)])

    def closing(self) -> str:
        return "".join(self._lines()[self.top :])


@dataclass(frozen=True)
class _Columns:
    """Columns of a width fixed beforehand. A longer cell is not cut, and moves the rest of its row."""

    header: Cells
    digits: int

    def _line(self, cells: Cells) -> str:
        widths = (_WIDTHS.get(title, max(self.digits + 5, 11)) for title in self.header)
        texts = map(printable, cells)
        padded = (text + " " * (width - cell_len(text)) for text, width in zip(texts, widths, strict=True))
        return "  ".join(padded).rstrip() + "\n"

    def opening(self) -> str:
        return self._line(self.header)

    def row(self, row: Row, is_first: bool) -> str:
        return self._line(_summary(row, self.header))

    def closing(self) -> str:
        return ""


def _summary(row: Row, header: Cells) -> Cells:
    name = [row.name or ""] * ("name" in header)
    formulas = (Formula(text) if text else "" for text in (row.activation, row.formula))
    given = (str(row.line or ""), *name, *formulas, signature_data.input_text(row.sigma))
    names = [title for title in header if title in QUANTITIES]
    if row.error is not None:
        return *given, *[""] * len(names), f"error: {row.m1.reason}"
    return *given, *(_cell(row, name) for name in names), _guarantees(row, row.only or COORDINATES)


def _cell(row: Row, name: str) -> str:
    if name == "jumps":
        texts = (
            f"at {jump.at.text}: {jump.phi.text or '?'} in phi, {jump.dphi.text or '?'} in phi'" for jump in row.jumps
        )
        return "; ".join(texts) or ("unknown" if name in row.unknown else "none")
    kind, text = signature_tables.cells(row, name)
    return text or kind


def _kind(row: Row, name: str) -> str:
    if not isinstance(value := getattr(row, name, None), Value):
        return "unknown" if name in row.unknown else "proved"
    return f"{value.kind} ({value.reason})" if value.reason and value.kind in ("unknown", "undefined") else value.kind


def _guarantees(row: Row, names: Iterable[str]) -> str:
    """The names under each kind, with the reason for what is unknown or undefined. The largest group goes unnamed."""
    groups: dict[str, list[str]] = {}
    for name in names:
        groups.setdefault(_kind(row, name), []).append(name)
    *others, usual = sorted(groups, key=lambda kind: len(groups[kind]))
    named = [f"{', '.join(groups[kind])} {kind}" for kind in others]
    return "; ".join([*named, f"{'the rest' if named else 'all'} {usual}"])


def _records(places: Cells, row: Row) -> Iterable[Cells]:
    rows = signature_data.records([row]).rows
    if row.error is not None:
        rows = ((*signature_data.inputs(row).values(), "error", *[""] * 5, row.m1.reason or ""),)
    return ((*cells, *(str(getattr(row, place) or "") for place in places)) for cells in rows)
