"""The paper's Table 4 as it is printed, beside certified values and the quadrature rules that the paper names."""

from __future__ import annotations

import csv
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

from symsig.activation import Activation
from symsig.certified.expressions.accuracy import enclosure_of
from symsig.coordinates import Request
from symsig.coordinates.signature import estimates
from symsig.coordinates.signature.gaussian_values import GAUSSIAN_COORDINATES, moments
from symsig.estimate.methods import GaussHermite
from symsig.values import Value

NODES = (80, 120, 160)


@dataclass(frozen=True)
class PrintedCell:
    """`rules` holds the Gauss–Hermite estimates, each with its true error, by the number of nodes."""

    activation: str
    sigma: str
    coordinate: str
    printed: str
    value: Value
    rules: Mapping[int, Value]

    @property
    def agrees(self) -> bool | None:
        """Whether the true value is within half a unit of the last printed place. None if the bounds leave it open."""
        if self.value.kind not in ("exact", "certified"):
            return None
        printed, half = Fraction(self.printed), Fraction(10) ** int(Decimal(self.printed).as_tuple().exponent) / 2
        lower, upper = enclosure_of(self.value).fractions()
        if printed - half <= lower and upper <= printed + half:
            return True
        return False if upper < printed - half or printed + half < lower else None


def cells(folder: Path, digits: int, engine: str) -> Iterator[PrintedCell]:
    activations: dict[str, Activation] = {}
    for row in csv.DictReader((folder / "ledger" / "table4.csv").read_text(encoding="utf-8").splitlines()):
        name = row["activation"]
        activation = activations[name] = activations.get(name) or Activation(name)
        request = Request.of(row["sigma"], 0, digits, engine)
        values = dict(moments(activation, GAUSSIAN_COORDINATES, request))
        rules = {nodes: estimates.estimates(activation, request, GaussHermite(nodes)) for nodes in NODES}
        for coordinate in GAUSSIAN_COORDINATES:
            judged = {nodes: estimates.judged(rule[coordinate], values[coordinate]) for nodes, rule in rules.items()}
            yield PrintedCell(name, row["sigma"], coordinate, row[coordinate], values[coordinate], judged)
