"""The catalogue of named activations, as a report."""

from __future__ import annotations

from symsig.language.names.catalogue import entries
from symsig.report.formats.document import Report
from symsig.report.formats.tables import Block, Formula, Table


class Catalogue(Report):
    """Every named activation, with its formula, parameters, other names and framework names."""

    def __init__(self) -> None:
        self._entries = tuple(entries())

    def blocks(self) -> list[Block]:
        records = self.records()
        aliases = tuple((alias, entry.name) for entry in self._entries for alias in entry.aliases)
        frameworks = tuple(
            sorted((name, Formula(meaning)) for entry in self._entries for name, meaning in entry.frameworks.items())
        )
        return [
            records.select([0, 1, 2]),
            Table(("other name", "meaning"), aliases),
            Table(("framework name", "meaning"), frameworks),
        ]

    def records(self) -> Table:
        rows = tuple(
            (
                entry.name,
                ", ".join(name if value is None else f"{name}={value}" for name, value in entry.parameters.items()),
                Formula(entry.formula),
                ", ".join(entry.aliases),
                "; ".join(f"{name} = {meaning}" for name, meaning in entry.frameworks.items()),
            )
            for entry in self._entries
        )
        return Table(("name", "parameters", "formula", "aliases", "frameworks"), rows)

    def to_data(self) -> list[dict[str, object]]:
        return [
            {
                "name": entry.name,
                "formula": entry.formula,
                "parameters": dict(entry.parameters),
                "aliases": list(entry.aliases),
                "frameworks": dict(entry.frameworks),
            }
            for entry in self._entries
        ]
