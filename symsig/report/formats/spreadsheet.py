"""CSV that is safe to open in a spreadsheet: numbers stay numbers, and no text is run as a formula."""

from __future__ import annotations

import csv
import io
import re

from symsig.report.formats.tables import Number, Table, printable

_DECIMAL = re.compile(r"-?[0-9]+(\.[0-9]+)?(e[-+]?[0-9]+)?")


def write(table: Table) -> str:
    page = io.StringIO()
    csv.writer(page, lineterminator="\n").writerows(map(_escape, row) for row in (table.header, *table.rows))
    return page.getvalue()


def _escape(cell: str) -> str:
    if isinstance(cell, Number) or _DECIMAL.fullmatch(cell):
        return cell
    text = printable(cell, whole=True)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
