"""The paper's Table 4, cell by cell."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby

from symsig.checker.audit.printed_table import NODES, PrintedCell
from symsig.coordinates.signature.gaussian_values import GAUSSIAN_COORDINATES
from symsig.report.formats.tables import Block, Heading, Notes, Number, Sentence, Table
from symsig.values import Value

_MARKS = {True: " (agrees)", False: "", None: " (undecided)"}


def headline(cells: Sequence[PrintedCell]) -> str:
    return f"Table 4: {_agreeing(cells)} of its {len(cells)} cells agree with the certified values."


def _agreeing(cells: Sequence[PrintedCell]) -> int:
    return sum(cell.agrees is True for cell in cells)


def _rows(cells: Sequence[PrintedCell]) -> Iterator[tuple[str, str, list[PrintedCell]]]:
    return ((*key, list(row)) for key, row in groupby(cells, lambda cell: (cell.activation, cell.sigma)))


def _six_decimals(value: Value) -> Number:
    return Number(f"{float(value):.6f}" if value.kind in ("exact", "certified", "estimate") else value.text)


def comparison(cells: Sequence[PrintedCell]) -> list[Block]:
    rows: list[tuple[str, ...]] = []
    for activation, sigma, row in _rows(cells):
        rows.append(
            (activation, Number(sigma), "printed", *(Sentence(Number(c.printed), _MARKS[c.agrees]) for c in row))
        )
        rows.append(("", "", "certified", *(_six_decimals(cell.value) for cell in row)))
    return [Table(("activation", "σ", "", *GAUSSIAN_COORDINATES), tuple(rows)), Notes((headline(cells),))]


def quadrature(cells: Sequence[PrintedCell]) -> list[Block]:
    """For each row, the cell in which the largest rule is furthest from the truth."""
    rows = []
    for activation, sigma, row in _rows(cells):
        cell = max(row, key=lambda cell: abs(cell.rules[NODES[-1]].error or 0))
        errors = (Number(f"{rule.error:.1e}") if rule.error is not None else "" for rule in cell.rules.values())
        values = map(_six_decimals, (cell.value, cell.rules[NODES[-1]]))
        rows.append((activation, Number(sigma), cell.coordinate, *values, *errors))
    header = ("activation", "σ", "cell", "certified", f"{NODES[-1]} nodes", *(f"error at {nodes}" for nodes in NODES))
    title = "Estimate, with no guarantee. Gauss–Hermite rules, in the cell of each row where they do worst"
    return [Heading(title), Table(header, tuple(rows))]


def data(cells: Sequence[PrintedCell]) -> dict[str, object]:
    entries = [
        {
            "activation": cell.activation,
            "sigma": cell.sigma,
            "coordinate": cell.coordinate,
            "printed": cell.printed,
            "agrees": cell.agrees,
            "value": cell.value.to_dict(),
            "gauss_hermite": {str(nodes): rule.to_dict() for nodes, rule in cell.rules.items()},
        }
        for cell in cells
    ]
    return {"cells": len(cells), "agree": _agreeing(cells), "entries": entries}
