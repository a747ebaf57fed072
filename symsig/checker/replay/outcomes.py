"""What checking a block comes to."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from symsig.checker.elaboration.printing import text
from symsig.checker.elaboration.scope import Template
from symsig.checker.elaboration.scripts import ScriptBlock
from symsig.checker.kernel.gate import Statement
from symsig.checker.kernel.logic import Theorem
from symsig.checker.kernel.nodes import Node

BlockVerdict = Literal["proved", "refuted", "cited", "rejected", "unknown"]


@dataclass
class Failure(Exception):
    """Why a block does not hold. It `is_open` if a solver gave up, so that the step may yet be right.

    `model` holds values at which z3 saw the step fail. No real function need take them. A `counterexample`
    holds values, as a `witness` line takes them, at which the kernel has refuted the statement.
    """

    line: int
    message: str
    is_open: bool = False
    goal: str | None = None
    facts: tuple[str, ...] = ()
    model: tuple[tuple[str, str], ...] = ()
    notes: tuple[str, ...] = ()
    is_only_cited: bool = False
    is_left_to_do: bool = False
    lacks_example: bool = False
    counterexample: Mapping[str, str] | None = None
    cause: BaseException | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class Found:
    """What `auto` found for a line: the `reasons` that can take its place, and the `steps` to add.

    There are no `reasons` where the gate asked, and not a step. `lemmas` are the theorems that are used,
    and `imports` the scripts that the block lacks for them.
    """

    line: int
    reasons: tuple[str, ...] | None
    steps: tuple[str, ...] = ()
    lemmas: tuple[str, ...] = ()
    imports: tuple[str, ...] = ()


@dataclass(frozen=True)
class Established:
    """`template` has the variables that a later proof fills in. `values` are those of the example or the witness.

    `typed` is the statement with its reminders, at the witness if it is refuted.
    """

    statement: Statement
    template: Template
    theorem: Theorem
    values: tuple[tuple[Node, Node], ...]
    typed: Node


@dataclass(frozen=True)
class Outcome:
    """`uses` names the earlier blocks that the proof refers to. `notes` say where the statement may be misread."""

    path: str
    block: ScriptBlock
    verdict: BlockVerdict
    result: Established | None = None
    failures: tuple[Failure, ...] = ()
    uses: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    found: tuple[Found, ...] = ()

    @property
    def name(self) -> str:
        return self.block.name

    @property
    def failure(self) -> Failure | None:
        """The first of the `failures` that accounts for the verdict."""
        return min(self.failures, key=lambda failure: failure.is_open, default=None)

    @property
    def rules(self) -> tuple[str, ...]:
        return self._marks("rule")

    @property
    def cites(self) -> tuple[str, ...]:
        return self._marks("cite")

    @property
    def certified(self) -> tuple[str, ...]:
        return self._marks("certify")

    @property
    def assumed(self) -> tuple[str, ...]:
        return assumed_by(self.result.theorem) if self.result else ()

    def _marks(self, kind: str) -> tuple[str, ...]:
        marks = [mark for other, mark in self.result.theorem.marks if other == kind] if self.result else []
        return tuple(sorted(mark if isinstance(mark, str) else text(mark) for mark in marks))


def assumed_by(theorem: Theorem) -> tuple[str, ...]:
    """The statements behind its certified claims that the verifier did not check."""
    if not (formulas := [mark for kind, mark in theorem.marks if kind == "certify" and isinstance(mark, Node)]):
        return ()
    from symsig.checker.elaboration import concrete

    return tuple(sorted({statement for formula in formulas for statement in concrete.assumed(formula)}))
