"""The kernels of every layer of a network, in every output format."""

from __future__ import annotations

from dataclasses import dataclass

from sympy import Expr

from symsig.dynamics.depth.two_inputs import LayerKernels
from symsig.report.formats.document import Report
from symsig.report.formats.tables import Block, Table
from symsig.report.networks.listings import (
    Rows,
    data_of,
    flat_table,
    heading,
    layer_table,
    notes_on,
    numbered,
    values_of,
    wiring_data,
)
from symsig.report.signatures.signature_data import input_text
from symsig.wiring import Wiring


@dataclass(frozen=True, repr=False)
class Depth(Report):
    """`layers` starts with layer 0, so `layers[-1]` is the last. It prints as a table."""

    activation: str
    formula: str
    sigma_w: Expr
    sigma_b: Expr
    wiring: Wiring
    width: int | None
    digits: int
    engine: str
    layers: tuple[LayerKernels, ...]
    notes: tuple[str, ...]

    @property
    def _rows(self) -> Rows:
        return numbered("layer", self.layers, 0)

    @property
    def is_decided(self) -> bool:
        return all(value.kind != "unknown" for _, value in values_of(self._rows))

    def blocks(self) -> list[Block]:
        settings = {"sigma_w": self.sigma_w, "sigma_b": self.sigma_b}
        return [heading(self, settings, self.wiring), layer_table(self.layers), *notes_on(self._rows, *self.notes)]

    def records(self) -> Table:
        return flat_table(self._rows)

    def to_data(self) -> dict[str, object]:
        return {
            "activation": self.activation,
            "formula": self.formula,
            "sigma_w": input_text(self.sigma_w),
            "sigma_b": input_text(self.sigma_b),
            **wiring_data(self.wiring),
            "width": self.width,
            "digits": self.digits,
            "engine": self.engine,
            "layers": [{"layer": layer.layer, **data_of(layer)} for layer in self.layers],
            "notes": list(self.notes),
        }
