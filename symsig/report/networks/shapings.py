"""A shaped activation, in every output format."""

from __future__ import annotations

from dataclasses import dataclass

from symsig.dynamics.design.shaping import Method, ShapingRecord
from symsig.report.formats.document import Report
from symsig.report.formats.tables import Block, Formula, Notes, Table
from symsig.report.networks.solutions import FoundParameters
from symsig.report.signatures.signature_data import input_text

_FORM = "The shaped activation is output_scale*(phi(input_scale*x + input_shift) + output_shift)."


@dataclass(frozen=True, repr=False)
class Shaping(FoundParameters, Report, ShapingRecord):
    """`shaping["input_scale"]` is the value of that parameter, and `formula` the shaped activation as text."""

    activation: str
    read_as: str
    method: Method
    layers: int
    digits: int
    engine: str

    @property
    def _target_texts(self) -> dict[str, str]:
        return {name: input_text(target) for name, target in self.targets.items()}

    def blocks(self) -> list[Block]:
        settings = {"method": self.method, "layers": str(self.layers), **self._target_texts, "digits": str(self.digits)}
        row = (Formula(self.activation), *settings.values(), self.engine, Formula(self.read_as))
        found: list[Block] = [Table(("activation", *settings, "engine", "read as"), (row,)), self._parameter_table()]
        if self.formula is not None:
            found.append(Table(("shaped activation, rounded",), ((Formula(self.formula),),)))
        return [*found, Notes((_FORM, *self.notes, *self._messages()))]

    def to_data(self) -> dict[str, object]:
        return {
            "activation": self.activation,
            "read_as": self.read_as,
            "method": self.method,
            "layers": self.layers,
            "targets": self._target_texts,
            "digits": self.digits,
            "engine": self.engine,
            "formula": self.formula,
            **self._outcome_data(),
            "notes": list(self.notes),
        }
