"""The critical points of several activations and biases, in one table."""

from __future__ import annotations

import re
from collections.abc import Iterator

from symsig.report.formats.tables import Block, Formula, Notes, Table
from symsig.report.networks import recommendations
from symsig.report.networks.fixed_points import Criticality, Listing
from symsig.report.networks.listings import flat_table, shown, values_of, wiring_data
from symsig.report.signatures.signature_data import input_text

_QUANTITIES = ("sigma_w", "sigma_b2", "q", "slope")


class CriticalTable(Listing[Criticality]):
    """The result of `critical` for each activation at each bias, in that order."""

    @property
    def labels(self) -> list[str]:
        """A name as it was typed, unless it is ambiguous or no plain name. Then it is the formula as it was read."""

        def label(case: Criticality) -> str:
            is_clear = all(other.formula == case.formula for other in self if other.activation == case.activation)
            name = case.activation if is_clear and re.fullmatch(r"[A-Za-z0-9_:.]+", case.activation) else case.formula
            return name if case.sigma_b is None else f"{name}, sigma_b={input_text(case.sigma_b)}"

        return list(map(label, self))

    @property
    def is_decided(self) -> bool:
        return all(case.is_decided for case in self)

    def _table(self) -> Table:
        header = ("activation", *(cell for name in _QUANTITIES for cell in (name, "guarantee")))
        header += ("stability", "universality")

        def rows(label: str, case: Criticality) -> Iterator[tuple[str, ...]]:
            for point in case:
                cells = (cell for name in _QUANTITIES for cell in shown(getattr(point, name)))
                yield Formula(label), *cells, point.stability, point.universality
            if not case:
                yield Formula(label), "none" if case.complete else "none found", *[""] * (len(header) - 2)

        return Table(header, tuple(row for pair in zip(self.labels, self, strict=True) for row in rows(*pair)), group=2)

    def blocks(self) -> list[Block]:
        advice = {label: case.recommendation for label, case in zip(self.labels, self, strict=True)}
        return [*self.latex_blocks(), *recommendations.blocks(advice)]

    def latex_blocks(self) -> list[Block]:
        labelled = zip(self.labels, self, strict=True)
        notes = dict.fromkeys(f"{label}: {note}" for label, case in labelled for note in _caveats(case))
        return [self._table(), *([Notes(tuple(notes))] if notes else [])]

    def records(self) -> Table:
        rows = (
            (case.activation, _bias(case) or "", *row)
            for case in self
            for row in (*case.records().rows, ("search", "complete", "", str(case.complete).lower(), "", "", "", ""))
        )
        return Table(("activation", "sigma_b", *flat_table({}).header), tuple(rows))

    def to_data(self) -> list[dict[str, object]]:
        return [
            {
                "activation": case.activation,
                "formula": case.formula,
                "sigma_b": _bias(case),
                **wiring_data(case.wiring),
                "points": case.to_data(),
                "complete": case.complete,
                "notes": [case.coverage, *case.notes],
                "recommendation": case.recommendation.to_data(),
            }
            for case in self
        ]


def _bias(case: Criticality) -> str | None:
    return None if case.sigma_b is None else input_text(case.sigma_b)


def _caveats(case: Criticality) -> Iterator[str]:
    """The notes without which a row could mislead."""
    yield from () if case.complete else (case.coverage,)
    yield from (note for note in case.notes if "universality class" not in note)
    yield from (f"{name} is {value.kind}: {value.reason}" for name, value in values_of(case.rows) if value.reason)
