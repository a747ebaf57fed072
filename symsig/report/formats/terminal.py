"""Tables for a terminal. No cell is ever cut or folded: a line that is too long is left for the terminal to wrap."""

from __future__ import annotations

import sys
from collections.abc import Iterable

from rich.cells import cell_len

from symsig.report.formats.tables import Block, Code, Heading, Notes, Table, printable

_GAP = 2
_BOLD = "\x1b[1m{}\x1b[0m"


def write(blocks: Iterable[Block], width: int = sys.maxsize, styled: bool = False) -> str:
    """Aligned text. Tables are rearranged to suit `width` where their hints allow; `styled` makes headers bold."""
    parts: list[str] = []
    for block in blocks:
        if isinstance(block, Heading):
            parts.append(_draw(Table((block.text,), ()), styled))
        elif isinstance(block, Code):
            parts.append("".join(f"{line}\n" for line in block.lines))
        elif isinstance(block, Notes):
            parts.append("".join(f"{'  ' * depth}- {printable(item)}\n" for depth, item in block.nested))
        else:
            parts.extend(_draw(table, styled) for table in _fit(block, width))
    return "\n".join(parts)


def _width(table: Table) -> int:
    columns = zip(table.header, *table.rows, strict=True)
    return sum(max(cell_len(printable(cell)) for cell in column) + _GAP for column in columns) - _GAP


def _fit(table: Table, width: int) -> list[Table]:
    if _width(table) <= width:
        return [table]
    columns = [column for column in range(len(table.header)) if column not in table.optional]
    if table.group is None:
        return [table.select(columns)]
    parts = [columns[:1]]
    for start in range(1, len(columns), table.group):
        group = columns[start : start + table.group]
        if len(parts[-1]) > 1 and _width(table.select(parts[-1] + group)) > width:
            parts.append(columns[:1])
        parts[-1] += group
    return [table.select(part) for part in parts]


def _draw(table: Table, styled: bool) -> str:
    rows = [[printable(cell) for cell in row] for row in (table.header, *table.rows)]
    widths = [max(map(cell_len, column)) + _GAP for column in zip(*rows, strict=True)]

    def line(cells: list[str], style: str = "{}") -> str:
        padded = (
            style.format(cell) + " " * (width - cell_len(cell)) for cell, width in zip(cells, widths, strict=True)
        )
        return "".join(padded).rstrip() + "\n"

    return line(rows[0], _BOLD if styled else "{}") + "".join(map(line, rows[1:]))
