"""The result of `symsig check`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Generic, Protocol, TypeVar, overload

from symsig.checker.replay.outcomes import Failure, Outcome
from symsig.report.formats.document import Report
from symsig.report.formats.tables import Block, Formula, Heading, Notes, Sentence, Table
from symsig.report.proofs import written_blocks


class _Judged(Protocol):
    @property
    def verdict(self) -> str: ...


Item = TypeVar("Item", bound=_Judged)


class Verdicts(Report, Sequence[Item], Generic[Item]):
    """A sequence of things with verdicts. It is true only if none is rejected or unknown."""

    def __init__(self, items: Iterable[Item]) -> None:
        self._items = tuple(items)

    @overload
    def __getitem__(self, index: int) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Item, ...]: ...
    def __getitem__(self, index: int | slice) -> Item | tuple[Item, ...]:
        return self._items[index]

    def __len__(self) -> int:
        return len(self._items)

    def __bool__(self) -> bool:
        return not self.counts.keys() & {"rejected", "unknown"}

    @property
    def counts(self) -> Counter[str]:
        return Counter(item.verdict for item in self)

    @property
    def summary(self) -> str:
        return ", ".join(f"{count} {verdict}" for verdict, count in self.counts.most_common())


class Checks(Verdicts[Outcome]):
    """The outcome of each block. `rules` and `proof` add what a block rests on, and its steps, to what is printed."""

    def __init__(self, outcomes: Iterable[Outcome], rules: bool = False, proof: bool = False) -> None:
        super().__init__(outcomes)
        self._rules, self._proof = rules, proof

    def blocks(self) -> list[Block]:
        rows = tuple((each.name, each.verdict, _place(each), "; ".join(each.cites)) for each in self)
        table = Table(("name", "verdict", "where", "cites"), rows)
        blocks: list[Block] = [] if self._proof else [table if any(row[3] for row in rows) else table.select([0, 1, 2])]
        for outcome in self:
            if self._proof:
                blocks += written_blocks.blocks(outcome)
            elif outcome.failure or self._rules:
                blocks.append(Heading(f"{outcome.name}: {outcome.verdict}"))
            if outcome.failure:
                blocks.append(failure_notes(outcome.path, outcome.failure))
            elif self._rules:
                blocks.append(Notes(tuple(_foundations(outcome))))
        return [*blocks, Notes((f"{self.summary}.",))] if len(self) > 1 else blocks

    def records(self) -> Table:
        rows = tuple(
            (
                *(each.name, each.verdict, each.path, str(each.failure.line if each.failure else each.block.number)),
                *("; ".join(each.cites), " ".join(each.rules), each.failure.message if each.failure else ""),
            )
            for each in self
        )
        return Table(("name", "verdict", "file", "line", "cites", "rules", "failure"), rows)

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


def failure_notes(path: str, failure: Failure) -> Notes:
    lines = [(0, f"{path}:{failure.line}: {failure.message}."), *((0, note) for note in failure.notes)]
    if failure.goal:
        lines.append((0, Sentence("Goal: ", Formula(failure.goal))))
        lines.append((0, "Facts in hand:" if failure.facts else "No facts are in hand."))
        lines += [(1, Sentence(Formula(fact))) for fact in failure.facts]
    if failure.model:
        lines.append((0, "Hint: z3 sees the step fail at these values, which no real function need take:"))
        lines += [(1, Sentence(Formula(f"{term} = {value}"))) for term, value in failure.model]
    return Notes(tuple(line for _, line in lines), tuple(depth for depth, _ in lines))


def outcome_data(outcome: Outcome) -> dict[str, object]:
    failure = outcome.failure and {
        "line": outcome.failure.line,
        "message": outcome.failure.message,
        "goal": outcome.failure.goal,
        "facts": list(outcome.failure.facts),
        "model": dict(outcome.failure.model),
        "notes": list(outcome.failure.notes),
    }
    return {
        "name": outcome.name,
        "verdict": outcome.verdict,
        "cites": list(outcome.cites),
        "file": outcome.path,
        "line": outcome.block.number,
        "rules": list(outcome.rules),
        "uses": list(outcome.uses),
        "certified": list(outcome.certified),
        "failure": failure,
    }
