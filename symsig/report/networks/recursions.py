"""The fixed points of a scalar recursion, and whether it contracts, in every output format."""

from __future__ import annotations

from dataclasses import dataclass

from sympy import Expr

from symsig.dynamics.recursion import FixedInterval, ScalarFixedPoint
from symsig.report.formats.document import Report
from symsig.report.formats.tables import Block, Table
from symsig.report.networks.listings import (
    Rows,
    data_of,
    flat_table,
    heading,
    notes_on,
    numbered,
    side_by_side,
    values_of,
)
from symsig.report.signatures.signature_data import input_text
from symsig.values import Value


@dataclass(frozen=True)
class _Map:
    lipschitz: Value
    contracts: str
    lyapunov_constant: Value


@dataclass(frozen=True, repr=False)
class Recursion(Report):
    """What is certified about x ↦ φ(a·x + b). It prints as tables.

    If not `complete`, the notes say where there is no other fixed point. `contracts` is None if unknown.
    """

    activation: str
    formula: str
    a: Expr
    b: Expr
    digits: int
    engine: str
    fixed_points: tuple[ScalarFixedPoint, ...]
    fixed_intervals: tuple[FixedInterval, ...]
    complete: bool
    lipschitz: Value
    contracts: bool | None
    lyapunov_constant: Value
    notes: tuple[str, ...]

    @property
    def _groups(self) -> list[Rows]:
        contracts = {True: "yes", False: "no", None: "unknown"}[self.contracts]
        return [
            numbered("fixed point", self.fixed_points),
            numbered("fixed interval", self.fixed_intervals),
            {"map": _Map(self.lipschitz, contracts, self.lyapunov_constant)},
        ]

    @property
    def _rows(self) -> Rows:
        return {label: record for group in self._groups for label, record in group.items()}

    @property
    def is_decided(self) -> bool:
        """Whether all fixed points are found, and no value is unknown."""
        return self.complete and all(value.kind != "unknown" for _, value in values_of(self._rows))

    def blocks(self) -> list[Block]:
        other = "other " if self.fixed_points or self.fixed_intervals else ""
        sentences = [
            *(["Every x between the ends of a fixed interval is a fixed point."] if self.fixed_intervals else []),
            *([f"There is no {other}fixed point: all real x are covered."] if self.complete else []),
        ]
        return [
            heading(self, {"a": self.a, "b": self.b}),
            *(block for group in self._groups for block in side_by_side(group)),
            *notes_on(self._rows, *sentences, *self.notes),
        ]

    def records(self) -> Table:
        table = flat_table(self._rows)
        return Table(
            table.header, (*table.rows, ("search", "complete", "", str(self.complete).lower(), "", "", "", ""))
        )

    def to_data(self) -> dict[str, object]:
        return {
            "activation": self.activation,
            "formula": self.formula,
            "a": input_text(self.a),
            "b": input_text(self.b),
            "digits": self.digits,
            "engine": self.engine,
            "fixed_points": [data_of(point) for point in self.fixed_points],
            "fixed_intervals": [data_of(interval) for interval in self.fixed_intervals],
            "complete": self.complete,
            "lipschitz": self.lipschitz.to_dict(),
            "contracts": self.contracts,
            "lyapunov_constant": self.lyapunov_constant.to_dict(),
            "notes": list(self.notes),
        }
