"""Fixed points, critical initialisations and gains, in every output format."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeVar, overload

import sympy
from sympy import Expr

from symsig.dynamics.variance import criticality, gains
from symsig.dynamics.variance.critical_points import CriticalPoint
from symsig.dynamics.variance.growth import Growth
from symsig.dynamics.variance.layers import Layer
from symsig.dynamics.variance.variance_map import FixedPoint
from symsig.report.formats.document import Report
from symsig.report.formats.tables import Block, Table
from symsig.report.networks import recommendations
from symsig.report.networks.listings import (
    Rows,
    data_of,
    flat_table,
    heading,
    layer_table,
    notes_on,
    numbered,
    side_by_side,
    values_of,
    wiring_data,
)
from symsig.report.signatures.signature_data import input_text
from symsig.wiring import PLAIN, Wiring

Item = TypeVar("Item")

_BY_THE_WAY = ("drift_bound", "correlation", "correlation_depth")


def _range(searched: tuple[Fraction, Fraction | None]) -> dict[str, str]:
    low, high = ("inf" if end is None else input_text(sympy.Rational(*end.as_integer_ratio())) for end in searched)
    return {"from": low, "to": high}


def _growth(growth: Growth | None) -> Rows:
    return {} if growth is None else {"growth": growth}


def _coverage(subject: str, count: int, complete: bool, searched: tuple[Fraction, Fraction | None]) -> str:
    other, ends = "other " if count else "", _range(searched)
    if complete:
        return f"There is no {other}{subject}: all of q >= 0 is covered."
    if searched[0] == searched[1]:
        return "No range of q was covered."
    return f"There is no {other}{subject} with q from {ends['from']} to {ends['to']}, the range that was searched."


@dataclass(frozen=True, repr=False)
class Propagation(Report):
    """The fixed points of a variance map, and its iterates if they were asked for. It prints as tables.

    There is no other fixed point in `searched`, whose upper end is None for infinity.
    """

    activation: str
    formula: str
    sigma_w: Expr
    sigma_b: Expr
    digits: int
    engine: str
    fixed_points: tuple[FixedPoint, ...]
    complete: bool
    searched: tuple[Fraction, Fraction | None]
    layers: tuple[Layer, ...]
    notes: tuple[str, ...]
    wiring: Wiring = PLAIN
    growth: Growth | None = None

    @property
    def _rows(self) -> Rows:
        return {
            **numbered("fixed point", self.fixed_points),
            **_growth(self.growth),
            **numbered("layer", self.layers, 0),
        }

    @property
    def is_decided(self) -> bool:
        """Whether all fixed points are found, and nothing is unknown but what only goes with them."""
        return self.complete and all(
            v.kind != "unknown" for name, v in values_of(self._rows) if name not in _BY_THE_WAY
        )

    def blocks(self) -> list[Block]:
        coverage = _coverage("fixed point", len(self.fixed_points), self.complete, self.searched)
        return [
            heading(self, {"sigma_w": self.sigma_w, "sigma_b": self.sigma_b}, self.wiring),
            *side_by_side(numbered("fixed point", self.fixed_points)),
            *side_by_side(_growth(self.growth)),
            *([layer_table(self.layers)] if self.layers else []),
            *notes_on(self._rows, coverage, *self.notes),
        ]

    def records(self) -> Table:
        table = flat_table(self._rows)
        search = {"complete": str(self.complete).lower(), **_range(self.searched)}
        return Table(table.header, (*table.rows, *(("search", k, "", v, "", "", "", "") for k, v in search.items())))

    def to_data(self) -> dict[str, object]:
        return {
            "activation": self.activation,
            "formula": self.formula,
            "sigma_w": input_text(self.sigma_w),
            "sigma_b": input_text(self.sigma_b),
            **wiring_data(self.wiring),
            "digits": self.digits,
            "engine": self.engine,
            "fixed_points": [data_of(point) for point in self.fixed_points],
            "complete": self.complete,
            "searched": _range(self.searched),
            "growth": self.growth and data_of(self.growth),
            "layers": [data_of(layer) for layer in self.layers],
            "notes": list(self.notes),
        }


class Listing(Report, Sequence[Item]):
    """A report that is a sequence of records, and whose JSON is their list."""

    def __init__(self, items: Sequence[Item]) -> None:
        self._items = tuple(items)

    @overload
    def __getitem__(self, index: int) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Item, ...]: ...
    def __getitem__(self, index: int | slice) -> Item | tuple[Item, ...]:
        return self._items[index]

    def __len__(self) -> int:
        return len(self._items)

    @property
    def rows(self) -> Rows:
        return numbered("point", self)

    @property
    def is_decided(self) -> bool:
        return all(value.kind != "unknown" for _, value in values_of(self.rows))

    def records(self) -> Table:
        return flat_table(self.rows)

    def to_data(self) -> list[dict[str, object]]:
        return [data_of(item) for item in self]


class Gains(Listing[gains.Gain]):
    """The gains of an activation, by name."""

    @property
    def rows(self) -> Rows:
        critical = [gain for gain in self if gain.name == "critical"]
        usual = {gain.name: gain for gain in self if gain.name != "critical"}
        return {**usual, **(numbered("critical", critical) if len(critical) != 1 else {"critical": critical[0]})}

    @property
    def is_decided(self) -> bool:
        return super().is_decided and any(gain.name != "critical" for gain in self)

    def blocks(self) -> list[Block]:
        purposes = (f"The gain {gain.name} {gains.PURPOSES[gain.name]}." for gain in self)
        return [*side_by_side(self.rows), *notes_on(self.rows, *purposes)]


class Criticality(Listing[CriticalPoint]):
    """The sequence of critical points. No other has its q in `searched`, which is all of q >= 0 if `complete`."""

    def __init__(self, found: criticality.CriticalPoints, all_gains: Gains) -> None:
        super().__init__(found.points)
        self._found = found
        self.gains = all_gains
        self.complete, self.searched, self.notes = found.complete, found.searched, found.notes
        self.wiring, self.growth = found.wiring, found.growth
        self.activation, self.formula, self.sigma_b = found.activation, found.formula, found.sigma_b

    @property
    def recommendation(self) -> recommendations.Recommendation:
        return recommendations.recommended(self._found)

    @property
    def coverage(self) -> str:
        return _coverage("critical point", len(self), self.complete, self.searched)

    @property
    def is_decided(self) -> bool:
        """Whether a point was found or shown not to exist, and nothing about those found is unknown."""
        return super().is_decided and (self.complete or len(self) > 0)

    def blocks(self) -> list[Block]:
        usual = Gains([gain for gain in self.gains if gain.name != "critical"])
        return [
            heading(self._found, {"sigma_b": self._found.sigma_b}, self.wiring),
            *side_by_side(_growth(self.growth)),
            *side_by_side({f"critical {label.split()[1]}": point for label, point in self.rows.items()}),
            *notes_on(self.rows, self.coverage, *self.notes),
            *usual.blocks(),
            *recommendations.blocks({"": self.recommendation}),
        ]
