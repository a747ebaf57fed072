"""The result of `symsig audit`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence

from symsig.checker.audit.illustrations import Illustration
from symsig.checker.audit.ledger import ClaimFinding, Evidence
from symsig.checker.audit.printed_table import PrintedCell
from symsig.estimate.methods import Estimate
from symsig.report.formats.tables import Block, Heading, Notes, Number, Sentence, Table
from symsig.report.proofs import table_4, written_blocks
from symsig.report.proofs.checks import failure_notes, outcome_data
from symsig.report.proofs.verdicts import Verdicts, standing, tally

TABLE = "table-4"


class Audit(Verdicts[ClaimFinding]):
    """A sequence of findings, each with an `id`, a `verdict`, its `cites` and its `repair`. `table4` has the cells."""

    def __init__(
        self,
        findings: Iterable[ClaimFinding],
        table4: Sequence[PrintedCell],
        illustrations: Mapping[str, Illustration],
        in_full: bool = False,
    ) -> None:
        super().__init__(findings)
        self.table4, self.illustrations, self._in_full = tuple(table4), dict(illustrations), in_full

    @property
    def claims(self) -> tuple[ClaimFinding, ...]:
        return self._items

    @property
    def is_rejected(self) -> bool:
        """Whether a script of a claim or of a repair does not hold."""
        return any(part.is_rejected for finding in self for part in finding.parts)

    def __bool__(self) -> bool:
        verdicts = [part.verdict for finding in self for part in finding.parts]
        return "unknown" not in verdicts and all(cell.agrees is not None for cell in self.table4)

    @property
    def headlines(self) -> Iterator[str]:
        repairs = [finding.repair for finding in self if finding.repair]
        repaired = tally(repairs, "proved", "have a repaired statement that is proved")
        yield f"{len(self)} claims: {self.summary}. {repaired}."
        if self.table4:
            yield table_4.headline(self.table4)

    def blocks(self) -> list[Block]:
        if self._in_full:
            return [block for finding in self for block in self._details(finding)]
        rows = tuple((f.id, f.claim.place, standing(f), standing(f.repair) if f.repair else "") for f in self)
        blocks: list[Block] = [Table(("claim", "place", "verdict", "repair"), rows, optional=(1,))]
        added = [f"{finding.id}: {finding.claim.added}" for finding in self if finding.claim.added]
        cited = [f"{finding.id}: {'; '.join(_sources(finding))}" for finding in self if _sources(finding)]
        numerical = [finding.id for finding in self if any(part.certified for part in finding.parts)]
        lists = {
            "Hypotheses that the paper does not print": added,
            "Citations": cited,
            "Claims that rest on certify, and so on the numerical layers": [", ".join(numerical)] * bool(numerical),
        }
        for title, lines in lists.items():
            blocks += [Heading(title), Notes(tuple(lines))] if lines else []
        for finding in self:
            failures = [block for part in finding.parts for block in _failures(part)]
            blocks += [Heading(f"{finding.id} is not established"), *failures] if failures else []
        return [*blocks, Heading("Summary"), Notes((*self.headlines, "'symsig audit ID' shows one claim in full."))]

    def _details(self, finding: ClaimFinding) -> Iterator[Block]:
        yield Heading(f"{finding.id}: {standing(finding)}")
        yield Notes(tuple(account(finding)))
        if finding.id == TABLE:
            yield from (*table_4.comparison(self.table4), *table_4.quadrature(self.table4))
        if illustration := self.illustrations.get(finding.id):
            rows = tuple((label, *map(_estimate_text, row)) for label, row in illustration.rows.items())
            yield from (
                Heading(f"Estimate, with no guarantee. {illustration.caption}"),
                Table(illustration.header, rows),
            )
        for part in finding.parts:
            yield from (block for outcome in part.outcomes for block in written_blocks.blocks(outcome))
            yield from _failures(part)

    def records(self) -> Table:
        rows = tuple(
            (
                *(f.id, f.claim.place, standing(f), f.evidence.statement, f.claim.added or "", "; ".join(_sources(f))),
                *((standing(f.repair), f.repair.statement) if f.repair else ("", "")),
            )
            for f in self
        )
        return Table(("id", "place", "verdict", "statement", "added", "cites", "repair_verdict", "repair"), rows)

    def to_data(self) -> dict[str, object]:
        claims = [
            {
                "id": finding.id,
                **_evidence_data(finding.evidence),
                "place": finding.claim.place,
                "added": finding.claim.added,
                "without_it": finding.claim.without_it,
                "remark": finding.claim.remark,
                "repair": finding.repair and _evidence_data(finding.repair),
                "illustration": _illustration_data(self.illustrations.get(finding.id)),
            }
            for finding in self
        ]
        return {"claims": claims, "table4": table_4.data(self.table4) if self.table4 else None}


def account(finding: ClaimFinding) -> Iterator[str]:
    """The claim, its witnesses and its repair, in sentences."""
    claim = finding.claim
    yield f"{claim.place}: {finding.evidence.statement}"
    if claim.added:
        yield f"Added hypothesis: {claim.added}" + f" As printed, see {claim.without_it}." * bool(claim.without_it)
    for outcome in finding.evidence.outcomes:
        for line in outcome.block.lines_with("witness") if outcome.verdict == "refuted" else ():
            yield Sentence("Witness: ", *written_blocks.sentence(line).parts[2:3], ".")
    if claim.remark:
        yield " ".join(claim.remark.split())
    if finding.repair:
        yield f"What holds instead ({standing(finding.repair)}): {finding.repair.statement}"
    yield from (f"Cited: {source}" for source in _sources(finding))
    for part, name in zip(finding.parts, ("The verdict", "The repair"), strict=False):
        if count := len(part.certified):
            yield f"{name} rests on certify, for {count} {'fact' if count == 1 else 'facts'} about concrete functions."


def _sources(finding: ClaimFinding) -> list[str]:
    return list(dict.fromkeys(source for part in finding.parts for source in part.cites))


def _failures(evidence: Evidence) -> Iterator[Block]:
    if evidence.faults:
        yield Notes(evidence.faults)
    yield from (failure_notes(outcome.path, outcome.failure) for outcome in evidence.outcomes if outcome.failure)


def _evidence_data(evidence: Evidence) -> dict[str, object]:
    return {
        "verdict": evidence.verdict,
        "standing": standing(evidence),
        "cites": list(evidence.cites),
        "certified": list(evidence.certified),
        "statement": evidence.statement,
        "proofs": [outcome_data(outcome) for outcome in evidence.outcomes],
        "faults": list(evidence.faults),
    }


def _estimate_text(estimate: Estimate) -> Number:
    error = "" if estimate.standard_error is None else f" +/- {estimate.standard_error:.4f}"
    return Number(f"{estimate.value:.4f}{error}")


def _illustration_data(illustration: Illustration | None) -> dict[str, object] | None:
    if illustration is None:
        return None
    return {
        "kind": "estimate",
        "caption": illustration.caption,
        "header": list(illustration.header),
        "rows": [[label, *map(_estimate_text, row)] for label, row in illustration.rows.items()],
    }
