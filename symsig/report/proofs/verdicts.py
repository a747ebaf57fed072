"""Things with verdicts, as a result. No verdict is shown without the citation that it may rest on."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Generic, Protocol, TypeVar, overload

from symsig.report.formats.document import Report

_GIVEN = "given a citation"


class Judged(Protocol):
    @property
    def verdict(self) -> str: ...
    @property
    def cites(self) -> tuple[str, ...]: ...


Item = TypeVar("Item", bound=Judged)


def _is_conditional(item: Judged) -> bool:
    return item.verdict in ("proved", "refuted") and bool(item.cites)


def standing(item: Judged) -> str:
    """The verdict as it is shown."""
    return f"{item.verdict}, {_GIVEN}" if _is_conditional(item) else item.verdict


def tally(items: Sequence[Judged], verdict: str, words: str) -> str:
    """How many have a verdict, then the words, then how many of those rest on a citation."""
    alike = [item for item in items if item.verdict == verdict]
    conditional = sum(map(_is_conditional, alike))
    return f"{len(alike)} {words}" + (f" ({conditional} {_GIVEN})" if conditional else "")


class Verdicts(Report, Sequence[Item], Generic[Item]):
    """A sequence that is true only if no item is rejected or unknown, and, if it is `strict`, none cites anything."""

    def __init__(self, items: Iterable[Item], strict: bool = False) -> None:
        self._items, self._strict = tuple(items), strict

    @overload
    def __getitem__(self, index: int) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Item, ...]: ...
    def __getitem__(self, index: int | slice) -> Item | tuple[Item, ...]:
        return self._items[index]

    def __len__(self) -> int:
        return len(self._items)

    def __bool__(self) -> bool:
        return not (self.is_rejected or self.counts["unknown"])

    @property
    def is_rejected(self) -> bool:
        return bool(self.counts["rejected"] or self._too_trusting)

    @property
    def _too_trusting(self) -> int:
        """How many items fail by strictness alone."""
        return sum(map(self._rests_on_a_citation, self)) if self._strict else 0

    def _rests_on_a_citation(self, item: Item) -> bool:
        return bool(item.cites)

    @property
    def counts(self) -> Counter[str]:
        return Counter(item.verdict for item in self)

    @property
    def summary(self) -> str:
        return ", ".join(tally(self, verdict, verdict) for verdict, _ in self.counts.most_common())

    @property
    def _strictness(self) -> tuple[str, ...]:
        count = self._too_trusting
        return (f"The strict check fails: {count} {'rests' if count == 1 else 'rest'} on a citation.",) if count else ()
