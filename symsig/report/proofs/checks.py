"""The result of `symsig check`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from symsig.checker.replay.outcomes import Failure, Found, Outcome
from symsig.report.formats.tables import Block, Formula, Heading, Notes, Sentence, Table
from symsig.report.proofs import written_blocks
from symsig.report.proofs.verdicts import Verdicts, standing
from symsig.report.verifications import assumption_notes


class Checks(Verdicts[Outcome]):
    """The outcome of each block. `rules` and `proof` add what a block rests on, and its steps, to what is printed."""

    def __init__(
        self, outcomes: Iterable[Outcome], rules: bool = False, proof: bool = False, strict: bool = False
    ) -> None:
        super().__init__(outcomes, strict)
        self._rules, self._proof = rules, proof

    def _rests_on_a_citation(self, item: Outcome) -> bool:
        return bool(item.cites) or (item.failure is not None and item.failure.is_only_cited)

    def blocks(self) -> list[Block]:
        rows = tuple((each.name, standing(each), _place(each), "; ".join(each.cites)) for each in self)
        table = Table(("name", "verdict", "where", "cites"), rows)
        blocks: list[Block] = [] if self._proof else [table if any(row[3] for row in rows) else table.select([0, 1, 2])]
        for outcome in self:
            if self._proof:
                blocks += written_blocks.blocks(outcome)
            elif outcome.failure or outcome.notes or outcome.found or outcome.assumed or self._rules:
                blocks.append(Heading(f"{outcome.name}: {standing(outcome)}"))
            if outcome.notes and not self._proof:
                blocks.append(Notes(written_blocks.noted(outcome.notes)))
            if outcome.found:
                blocks.append(Notes(tuple(line for each in outcome.found for line in _finding(outcome.path, each))))
            if outcome.assumed:
                blocks.append(Notes(tuple(assumption_notes(outcome.assumed))))
            if outcome.failure:
                blocks += [failure_notes(outcome.path, failure) for failure in outcome.failures]
            elif self._rules:
                blocks.append(Notes(tuple(_foundations(outcome))))
        closing = (*([f"{self.summary}."] if len(self) > 1 else []), *self._strictness)
        return [*blocks, Notes(closing)] if closing else blocks

    def records(self) -> Table:
        rows = tuple(
            (
                *(each.name, standing(each), each.path, str(each.failure.line if each.failure else each.block.number)),
                *("; ".join(each.cites), " ".join(each.rules), each.failure.message if each.failure else ""),
                *(" ".join(each.notes), "; ".join(each.assumed)),
            )
            for each in self
        )
        return Table(("name", "verdict", "file", "line", "cites", "rules", "failure", "notes", "assumed"), rows)

    def to_data(self) -> list[dict[str, object]]:
        return [outcome_data(outcome) for outcome in self]


def _place(outcome: Outcome) -> str:
    return f"{outcome.path}:{outcome.block.number}"


def _foundations(outcome: Outcome) -> Iterator[str]:
    yield f"Rules: {', '.join(outcome.rules)}."
    if outcome.uses:
        yield f"Theorems that it names: {', '.join(outcome.uses)}."
    yield from (Sentence("Certified: ", Formula(claim)) for claim in outcome.certified)
    yield from [f"Cited: {source}" for source in outcome.cites] or ["It cites nothing."]


def _finding(path: str, found: Found) -> Iterator[str]:
    lead = f"{path}:{found.line}: auto "
    yield from (Sentence(lead, "adds ", Formula(f"import {script}")) for script in found.imports)
    yield from (Sentence(lead, "adds ", Formula(step)) for step in found.steps)
    if found.reasons:
        yield Sentence(lead, "finds ", Formula(f"by {', '.join(found.reasons)}"))
    elif found.reasons is not None:
        yield f"{lead}needs no reason."


def _verdict_on_statement(counterexample: Mapping[str, str]) -> Sentence:
    values = ", ".join(f"{name} = {value}" for name, value in counterexample.items())
    return Sentence("The statement is false", *([". Counterexample: ", Formula(values)] if values else ["."]))


def failure_notes(path: str, failure: Failure) -> Notes:
    lines = [
        (0, f"{path}:{failure.line}: {failure.message.removesuffix('.')}."),
        *((0, note) for note in failure.notes),
    ]
    if failure.counterexample is not None:
        lines.append((0, _verdict_on_statement(failure.counterexample)))
    if failure.goal:
        lines.append((0, Sentence("Goal: ", Formula(failure.goal))))
        lines.append((0, "Facts in hand:" if failure.facts else "No facts are in hand."))
        lines += [(1, Sentence(Formula(fact))) for fact in failure.facts]
    if failure.model:
        lines.append((0, "Hint: z3 sees the step fail at these values, which no real function need take:"))
        lines += [(1, Sentence(Formula(f"{term} = {value}"))) for term, value in failure.model]
    return Notes(tuple(line for _, line in lines), tuple(depth for depth, _ in lines))


def _failure_data(failure: Failure) -> dict[str, object]:
    return {
        "line": failure.line,
        "message": failure.message,
        "goal": failure.goal,
        "facts": list(failure.facts),
        "model": dict(failure.model),
        "notes": list(failure.notes),
        "counterexample": None if failure.counterexample is None else dict(failure.counterexample),
    }


def outcome_data(outcome: Outcome) -> dict[str, object]:
    return {
        "name": outcome.name,
        "verdict": outcome.verdict,
        "standing": standing(outcome),
        "cites": list(outcome.cites),
        "notes": list(outcome.notes),
        "file": outcome.path,
        "line": outcome.block.number,
        "rules": list(outcome.rules),
        "uses": list(outcome.uses),
        "certified": list(outcome.certified),
        "assumed": list(outcome.assumed),
        "found": [
            {"line": each.line, "reasons": [*(each.reasons or ())], "steps": [*each.steps], "imports": [*each.imports]}
            for each in outcome.found
        ],
        "failure": outcome.failure and _failure_data(outcome.failure),
        "failures": [_failure_data(failure) for failure in outcome.failures],
    }
