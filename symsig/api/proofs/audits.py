"""`symsig.audit`."""

from __future__ import annotations

from symsig.api.proofs.checks import seconds_per_block
from symsig.api.signatures import Progress
from symsig.checker.audit import illustrations, ledger, printed_table
from symsig.checker.replay.library import Library
from symsig.checker.replay.shipped import shipped_folder
from symsig.coordinates import Request
from symsig.report.proofs.audits import TABLE, Audit
from symsig.runtime.precision import own_precision

_LEAST_DIGITS = 10  # Table 4 prints six decimals, and fewer digits would leave cells undecided


@own_precision
def audit(
    *ids: str, digits: int = 15, engine: str = "auto", timeout: float | None = None, progress: Progress | None = None
) -> Audit:
    """The verdict on each claim of the paper, from its scripts and from fresh computation.

    With `ids`, the result holds those claims alone and prints them in full. `digits` and `engine` apply to the values
    beside Table 4, and each block of a script has `timeout` seconds.
    """
    Request.of(digits=digits, engine=engine)
    folder, library = shipped_folder() / "paper", Library(seconds_per_block(timeout))
    claims = ledger.chosen(ledger.claims_in(folder), ids)
    findings, pictures, cells = list[ledger.ClaimFinding](), {}, list[printed_table.PrintedCell]()
    for claim in claims:
        if progress:
            progress(claim.id, len(findings) / len(claims))
        findings.append(ledger.finding(claim, library, folder))
        if claim.id in illustrations.BY_CLAIM:
            pictures[claim.id] = illustrations.BY_CLAIM[claim.id]()
        if claim.id == TABLE:
            cells += printed_table.cells(folder, max(digits, _LEAST_DIGITS), engine)
    return Audit(findings, cells, pictures, in_full=bool(ids))
