"""The result of `symsig verify`."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from symsig.report.formats.document import Report
from symsig.report.formats.tables import Block, Formula, Notes, Table

_LONGEST_CLAIM = 2000  # characters that a table shows


def assumption_notes(assumed: Iterable[str]) -> list[str]:
    return [f"Assumed, and not checked by the verifier: {statement}." for statement in assumed]


@dataclass(frozen=True, repr=False)
class Verification(Report):
    """A verified `claim` is true if each of the `assumed` statements is. The result is true only if it is verified."""

    verdict: Literal["verified", "rejected"]
    claim: str | None
    assumed: tuple[str, ...] = ()
    reason: str | None = None

    def __bool__(self) -> bool:
        return self.verdict == "verified"

    def blocks(self) -> list[Block]:
        claim = " ".join((self.claim or "").split())
        shown = claim if len(claim) <= _LONGEST_CLAIM else claim[:_LONGEST_CLAIM] + "..."
        notes = [f"The certificate is rejected: {self.reason}."] if self.reason else assumption_notes(self.assumed)
        return [
            Table(("verdict", "claim"), ((self.verdict, Formula(shown)),)),
            *([Notes(tuple(notes))] if notes else []),
        ]

    def records(self) -> Table:
        rows = [("verdict", self.reason or ""), *(("assumed", statement) for statement in self.assumed)]
        return Table(
            ("claim", "verdict", "item", "text"), tuple((self.claim or "", self.verdict, *row) for row in rows)
        )

    def to_data(self) -> dict[str, object]:
        return {"verdict": self.verdict, "claim": self.claim, "assumed": list(self.assumed), "reason": self.reason}
