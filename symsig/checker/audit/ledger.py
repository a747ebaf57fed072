"""The paper's claims, and the verdict that their scripts earn. The ledger itself holds no verdict."""

from __future__ import annotations

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from symsig.checker.replay.library import Library
from symsig.checker.replay.outcomes import Outcome
from symsig.checker.replay.shipped import SUFFIX
from symsig.errors import InputError

PARTS = ("signature", "networks")

PaperVerdict = Literal["proved", "refuted", "cited", "unknown"]


@dataclass(frozen=True)
class Assertion:
    """A statement in words, and the blocks that settle it, each as `script.block`."""

    statement: str
    proofs: tuple[str, ...]


@dataclass(frozen=True)
class PaperClaim:
    """`added` is a hypothesis that the paper does not print, and `without_it` is the id of the claim as printed."""

    id: str
    place: str
    printed: Assertion
    added: str | None = None
    remark: str | None = None
    repair: Assertion | None = None
    without_it: str | None = None


@dataclass(frozen=True)
class Evidence:
    """The outcomes of an assertion's blocks. `faults` names those that could not even be read."""

    statement: str
    outcomes: tuple[Outcome, ...]
    faults: tuple[str, ...] = ()

    @property
    def verdict(self) -> PaperVerdict:
        """One refuted part refutes the whole. A part that is only cited keeps the whole from being proved."""
        verdicts = {outcome.verdict for outcome in self.outcomes}
        if self.faults or not verdicts or verdicts & {"rejected", "unknown"}:
            return "unknown"
        return "refuted" if "refuted" in verdicts else "cited" if "cited" in verdicts else "proved"

    @property
    def is_rejected(self) -> bool:
        return bool(self.faults) or any(outcome.verdict == "rejected" for outcome in self.outcomes)

    @property
    def cites(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(source for outcome in self.outcomes for source in outcome.cites))

    @property
    def certified(self) -> tuple[str, ...]:
        """The claims about concrete functions for which the numerical layers vouch."""
        return tuple(dict.fromkeys(claim for outcome in self.outcomes for claim in outcome.certified))


@dataclass(frozen=True)
class ClaimFinding:
    claim: PaperClaim
    evidence: Evidence
    repair: Evidence | None

    @property
    def id(self) -> str:
        return self.claim.id

    @property
    def verdict(self) -> PaperVerdict:
        return self.evidence.verdict

    @property
    def cites(self) -> tuple[str, ...]:
        return self.evidence.cites

    @property
    def parts(self) -> tuple[Evidence, ...]:
        return (self.evidence, self.repair) if self.repair else (self.evidence,)


def claims_in(folder: Path) -> list[PaperClaim]:
    claims: list[PaperClaim] = []
    for path in (folder / "ledger" / f"{part}.toml" for part in PARTS):
        try:
            claims += map(_claim, tomllib.loads(path.read_text(encoding="utf-8"))["claim"])
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InputError(f"The ledger {path} is damaged ({type(error).__name__}: {error}).") from None
    return claims


def _claim(entry: Mapping[str, Any]) -> PaperClaim:
    repair = _assertion(entry["repair"]) if "repair" in entry else None
    added, remark, without_it = (entry.get(key) for key in ("added", "remark", "without_it"))
    return PaperClaim(entry["id"], entry["place"], _assertion(entry), added, remark, repair, without_it)


def _assertion(entry: Mapping[str, Any]) -> Assertion:
    return Assertion(" ".join(entry["statement"].split()), tuple(entry["proofs"]))


def finding(claim: PaperClaim, library: Library, folder: Path) -> ClaimFinding:
    repair = _evidence(claim.repair, library, folder) if claim.repair else None
    return ClaimFinding(claim, _evidence(claim.printed, library, folder), repair)


def _evidence(assertion: Assertion, library: Library, folder: Path) -> Evidence:
    outcomes, faults = [], []
    for script, _, name in (proof.partition(".") for proof in assertion.proofs):
        try:
            entry = library.load(folder / f"{script}{SUFFIX}").names.get(name)
        except InputError as error:
            faults.append(error.message)
            continue
        if entry is None:
            faults.append(f"{script}{SUFFIX} has no block called {name}.")
        else:
            outcomes.append(library.outcome(entry))
    return Evidence(assertion.statement, tuple(outcomes), tuple(dict.fromkeys(faults)))


def chosen(claims: Sequence[PaperClaim], names: Sequence[str]) -> list[PaperClaim]:
    """The claims with these ids, or of these places: "Theorem 5.2" gives each claim whose id starts that way."""
    found: list[PaperClaim] = []
    for name in names:
        key = "-".join(name.lower().replace("_", " ").replace("–", " ").replace("-", " ").split())
        exact = [claim for claim in claims if claim.id == key]
        if not (matching := exact or [claim for claim in claims if claim.id.startswith(f"{key}-")]):
            raise InputError(f"No claim has the id {name[:40]!r}. 'symsig audit' lists them, such as {claims[0].id}.")
        found += matching
    return list(dict.fromkeys(found)) if names else list(claims)
