"""The result of `symsig theorems`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from itertools import groupby
from typing import overload

from symsig.checker.replay.index import ShippedTheorem
from symsig.report.formats.document import Report
from symsig.report.formats.tables import Block, Formula, Heading, Notes, Sentence, Table


class Theorems(Report, Sequence[ShippedTheorem]):
    """The theorems that a search has found. `near` holds words to try if there are none."""

    def __init__(self, theorems: Iterable[ShippedTheorem], near: Sequence[str] = ()) -> None:
        self._theorems, self._near = tuple(theorems), near

    @overload
    def __getitem__(self, index: int) -> ShippedTheorem: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[ShippedTheorem, ...]: ...
    def __getitem__(self, index: int | slice) -> ShippedTheorem | tuple[ShippedTheorem, ...]:
        return self._theorems[index]

    def __len__(self) -> int:
        return len(self._theorems)

    def blocks(self) -> list[Block]:
        if not self:
            advice = f" Did you mean {' '.join(self._near)}?" if self._near else ""
            return [Notes((f"No shipped theorem has all of these words.{advice}",))]
        blocks: list[Block] = []
        for script, theorems in groupby(self, key=lambda theorem: theorem.script):
            lines = [line for theorem in theorems for line in _lines(theorem)]
            blocks += [Heading(f"import {script}"), Notes(*zip(*lines, strict=True))]
        return blocks

    def records(self) -> Table:
        rows = tuple(
            (each.name, each.script, each.statement, each.description, " ".join(each.variables)) for each in self
        )
        return Table(("name", "script", "statement", "description", "variables"), rows)

    def to_data(self) -> list[dict[str, object]]:
        return [asdict(theorem) for theorem in self]


def _lines(theorem: ShippedTheorem) -> list[tuple[str, int]]:
    """Each with its depth."""
    described = [f": {theorem.description}"] if theorem.description else []
    return [(Sentence(Formula(theorem.use), *described), 0), (Sentence(Formula(theorem.statement)), 1)]
