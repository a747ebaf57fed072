"""Labelled records whose fields are values or words, as tables, notes and JSON data."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields
from typing import Any

import sympy

from symsig.report.formats.tables import Block, Formula, Notes, Number, Table
from symsig.report.signatures.signature_data import input_text, value_cells
from symsig.values import Value
from symsig.wiring import PLAIN, Wiring

Rows = Mapping[str, Any]  # a label, and a record whose fields are values or words

_RECORD_HEADER = ("row", "quantity", "kind", "value", "lower", "upper", "exact", "reason")


def cells_of(record: Any) -> dict[str, Value | str]:
    cells = {field.name: getattr(record, field.name) for field in fields(record)}
    return {name: cell for name, cell in cells.items() if isinstance(cell, Value | str)}


def data_of(record: Any) -> dict[str, object]:
    return {name: cell.to_dict() if isinstance(cell, Value) else cell for name, cell in cells_of(record).items()}


def numbered(title: str, records: Sequence[Any], first: int = 1) -> Rows:
    return {f"{title} {number}": record for number, record in enumerate(records, start=first)}


def shown(cell: Value | str) -> tuple[str, str]:
    return (Number(cell.text), cell.kind) if isinstance(cell, Value) else (cell, "")


def side_by_side(rows: Rows) -> list[Block]:
    """One column of values and one of guarantees for each record."""
    if not rows:
        return []
    columns = [cells_of(record) for record in rows.values()]
    header = ("quantity", *(cell for label in rows for cell in (label, "guarantee")))
    body = tuple((name, *(part for column in columns for part in shown(column[name]))) for name in columns[0])
    return [Table(header, tuple(row for row in body if row[0] != "name"), group=2)]


def layer_table(layers: Sequence[Any]) -> Table:
    """A row for each layer, from layer 0 on."""
    header = ("layer", *(cell for name in cells_of(layers[0]) for cell in (name, "guarantee")))
    cells = ((part for cell in cells_of(layer).values() for part in shown(cell)) for layer in layers)
    return Table(header, tuple((str(number), *row) for number, row in enumerate(cells)), group=2)


def flat_table(rows: Rows) -> Table:
    def cells(cell: Value | str) -> tuple[str, ...]:
        return value_cells(cell) if isinstance(cell, Value) else ("", cell, "", "", "", "")

    body = ((label, name, *cells(cell)) for label, record in rows.items() for name, cell in cells_of(record).items())
    return Table(_RECORD_HEADER, tuple(body))


def values_of(rows: Rows) -> Iterator[tuple[str, Value]]:
    for record in rows.values():
        yield from ((name, cell) for name, cell in cells_of(record).items() if isinstance(cell, Value))


def notes_on(rows: Rows, *sentences: str) -> list[Block]:
    reasons = (f"{name} is {value.kind}: {value.reason}" for name, value in values_of(rows) if value.reason)
    items = tuple(dict.fromkeys((*sentences, *reasons)))
    return [Notes(items)] if items else []


def wiring_data(wiring: Wiring) -> dict[str, object]:
    scale, dropout = map(input_text, (wiring.branch_scale, wiring.dropout))
    return {"residual": wiring.residual, "branch_scale": scale, "norm": wiring.norm, "dropout": dropout}


def heading(result: Any, settings: Mapping[str, sympy.Expr | None], wiring: Wiring = PLAIN) -> Table:
    """Of the wiring, only what differs from a plain layer is shown."""
    given = {name: input_text(number) for name, number in settings.items() if number is not None}
    plain = wiring_data(PLAIN).items()
    given |= {k: "yes" if v is True else str(v) for k, v in wiring_data(wiring).items() if (k, v) not in plain}
    row = (Formula(result.activation), *given.values(), str(result.digits), result.engine, Formula(result.formula))
    return Table(("activation", *given, "digits", "engine", "read as"), (row,))
