"""A result that can be written in every output format."""

from __future__ import annotations

import json
import sys
from abc import ABC, abstractmethod

from symsig.report.formats import latex, markdown, notebook, spreadsheet, terminal
from symsig.report.formats.tables import Block, Table
from symsig.runtime.precision import own_precision


class Report(ABC):
    """A subclass gives its content three ways: as blocks to read, as one flat table, and as JSON data."""

    @abstractmethod
    def blocks(self) -> list[Block]:
        """The tables and notes that a person reads."""

    def latex_blocks(self) -> list[Block]:
        """Those that go into a paper."""
        return self.blocks()

    @abstractmethod
    def records(self) -> Table:
        """The content as a single table, for CSV."""

    @abstractmethod
    def to_data(self) -> object:
        """The content as the lists, dictionaries and strings that `to_json` writes."""

    @own_precision
    def to_text(self, width: int = sys.maxsize, styled: bool = False) -> str:
        return terminal.write(self.blocks(), width, styled)

    @own_precision
    def to_json(self) -> str:
        return json.dumps(self.to_data(), indent=2) + "\n"

    @own_precision
    def to_csv(self) -> str:
        return spreadsheet.write(self.records())

    @own_precision
    def to_markdown(self) -> str:
        return markdown.write(self.blocks())

    @own_precision
    def to_latex(self) -> str:
        return latex.write(self.latex_blocks())

    @own_precision
    def _repr_html_(self) -> str:
        return notebook.write(self.blocks())

    def __repr__(self) -> str:
        return self.to_text().rstrip("\n")
