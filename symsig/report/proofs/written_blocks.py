"""A block of a proof script, written out to be read."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from symsig.checker.elaboration import scripts
from symsig.checker.elaboration.propositions import plain, split
from symsig.checker.elaboration.scripts import STATEMENT, ScriptLine
from symsig.checker.replay.outcomes import Outcome
from symsig.report.formats.tables import Block, Formula, Heading, Notes, Sentence
from symsig.report.proofs import typesetting
from symsig.report.proofs.verdicts import standing

_LEADS = {
    "function": "For every function ",
    "real": "For every real ",
    "let": "Let ",
    "assume": "Assume ",
    "show": "Claim: ",
    "example": "The hypotheses can be met",
    "witness": "The claim fails",
    "have": "We have ",
    "fix": "Fix ",
    "suppose": "Suppose ",
    "take": "Take ",
    "obtain": "Obtain ",
    "qed": "This completes the proof",
}
_KINDS = {"theorem": "Theorem", "refutation": "Refutation", "cite": "Citation"}


def blocks(outcome: Outcome) -> list[Block]:
    block = outcome.block
    notes = [*([block.comment] if block.comment else []), *noted(outcome.notes)]
    depths = [0] * len(notes) + list(_depths(block.lines))
    heading = Heading(f"{_KINDS[block.kind]} {block.name}: {standing(outcome)}")
    return [heading, Notes((*notes, *map(sentence, block.lines)), tuple(depths))]


def noted(notes: Sequence[str]) -> tuple[str, ...]:
    return tuple(f"Note: {note}" for note in notes)


def statement_lines(block: scripts.ScriptBlock, *keywords: str) -> list[ScriptLine]:
    """The lines with these keywords, up to the end of the statement."""
    end = max((index + 1 for index, line in enumerate(block.lines) if line.keyword in STATEMENT), default=0)
    return [line for line in block.lines[:end] if line.keyword in keywords]


def _depths(lines: Sequence[ScriptLine]) -> Iterator[int]:
    indents: list[int] = []
    for line in lines:
        indents = [indent for indent in indents if indent < line.indent] + [line.indent]
        yield len(indents) - 1


def sentence(line: ScriptLine) -> Sentence:
    if line.keyword == "source":
        return Sentence(f"Source: {line.text}")
    typed, *reasons = split(plain(line.text), r"\bby\b")
    parts: list[str] = [_LEADS[line.keyword]]
    if typed:
        parts += [" for " * (line.keyword in scripts.VALUES), Formula(typed, typesetting.line(line))]
    return Sentence(*parts, *([", by ", Formula(reasons[0])] if reasons else []), ".")
