"""What the replay of one block comes across. It goes on past a step that fails, so that every error is reported."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from symsig.checker.elaboration.scripts import ScriptBlock
from symsig.checker.kernel import logic
from symsig.checker.kernel.logic import Theorem
from symsig.checker.kernel.nodes import Node
from symsig.checker.replay.outcomes import Failure, Found
from symsig.checker.tactics.auto.lemmas import Shelf
from symsig.errors import Undecided

MOST_FAILURES = 20
AUTO, SORRY = "auto", "sorry"


class LeftToDo(Undecided):
    """A step says `sorry`."""


def admitted(formula: Node) -> Theorem:
    """Stands for a step that failed or is left to do. It is marked as a citation, so it never passes for a proof."""
    return logic.cite(formula, SORRY, ())


@dataclass
class Logbook:
    """A block with any `failures` does not hold. `taken` has the names of the theorems that it may use.

    `auto` looks for lemmas on the `shelves`. Once a step `has_auto`, it also serves for what the gate asks.
    """

    block: ScriptBlock
    taken: frozenset[str] = frozenset()
    shelves: tuple[Shelf, ...] = ()
    failures: list[Failure] = field(default_factory=list)
    found: list[Found] = field(default_factory=list)
    has_auto: bool = False

    @contextmanager
    def going_on(self, lacks_example: bool = False) -> Iterator[None]:
        """Records a failure in place of raising it, as long as there is room."""
        try:
            yield
        except Failure as failure:
            if len(self.failures) + 1 >= MOST_FAILURES:
                raise
            self.record(replace(failure, lacks_example=lacks_example))

    def record(self, failure: Failure) -> None:
        if failure not in self.failures:
            self.failures.append(failure.with_traceback(None))

    def require_clean(self) -> None:
        if self.failures:
            raise self.failures[-1]
