"""Nine coordinates that a law predicts."""

from __future__ import annotations

from collections.abc import Mapping

from symsig.report.formats.document import Report
from symsig.report.formats.tables import Block, Table
from symsig.report.networks.listings import notes_on, shown
from symsig.report.signatures.signature_data import value_cells
from symsig.values import Value


class Prediction(Report):
    """It has an attribute for each coordinate, as a signature does, and `coordinates` holds all nine."""

    def __init__(self, formula: str, coordinates: Mapping[str, Value]) -> None:
        self.formula, self.coordinates = formula, dict(coordinates)
        vars(self).update(coordinates)

    def blocks(self) -> list[Block]:
        rows = tuple((name, *shown(value)) for name, value in self.coordinates.items())
        reasons = (f"{name} is {v.kind}: {v.reason}" for name, v in self.coordinates.items() if v.reason)
        return [Table(("predicted", "value", "guarantee"), rows), *notes_on({}, f"psi(x) = {self.formula}", *reasons)]

    def records(self) -> Table:
        rows = tuple((self.formula, name, *value_cells(value)) for name, value in self.coordinates.items())
        return Table(("formula", "quantity", "kind", "value", "lower", "upper", "exact", "reason"), rows)

    def to_data(self) -> dict[str, object]:
        return {"formula": self.formula, "coordinates": {key: v.to_dict() for key, v in self.coordinates.items()}}
