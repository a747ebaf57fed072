"""Facts that may help with a goal, and the choice of a few that suffice."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from symsig.checker.kernel.logic import Theorem
from symsig.checker.kernel.nodes import Node, Refused
from symsig.checker.kernel.solver import require_entailed
from symsig.checker.tactics import means
from symsig.checker.tactics.auto.spelling import call
from symsig.checker.tactics.context import UNSETTLED
from symsig.checker.tactics.prover import Prover
from symsig.checker.tactics.rules import RULES
from symsig.runtime.budget import OutOfWork, limited, spend
from symsig.runtime.caches import Memory

# The work of one question to z3: a fixed part, a unit for a few characters of its formulas, and more if z3 gives up.
_QUESTION, _CHARACTERS, _GIVING_UP = 2_000, 1.65, 20_000
_EFFORT = 4  # how many of z3's methods a question gets


@dataclass(frozen=True, eq=False)
class Hint:
    """`reasons` give the `fact` in a script. The `proof` is asked for only once the fact is known to be needed.

    `routine` holds what any step knows of the means in the fact.
    """

    fact: Node
    reasons: tuple[str, ...]
    proof: Callable[[], Theorem]
    routine: tuple[Theorem, ...] = ()

    @cached_property
    def formulas(self) -> tuple[Node, ...]:
        return (self.fact, *(theorem.conclusion for theorem in self.routine))


@dataclass(frozen=True)
class Searcher(Prover):
    """A prover that writes into `used` the reasons of what it proves.

    `labels` has the reasons of the facts in hand, and `names` those of them that take values. A searcher that
    `is_aside` proves a side condition, whose variables the step cannot name.
    """

    labels: Mapping[Node, tuple[str, ...]] = field(default_factory=dict)
    names: frozenset[str] = frozenset()
    is_aside: bool = False
    used: list[str] = field(default_factory=list)
    memory: Memory[Any] = field(default_factory=Memory)

    @property
    @abstractmethod
    def shallow(self) -> Self:
        """The searcher for side conditions, which has only the facts in hand and their instances."""

    def aside(self) -> Self:
        """The shallow searcher, with a record of its own."""
        return replace(self.shallow, used=[], setbacks=[], is_aside=True)

    def holds(self, goal: Node) -> bool:
        return self.hint("", lambda helper: helper.prove(goal)) is not None

    def hint(self, reason: str, work: Callable[[Self], Theorem]) -> Hint | None:
        """What a rule gives, if it applies. Its reason follows those of its side conditions."""
        helper = self.aside()
        theorem = helper.attempt(lambda: work(helper))
        return self.known(theorem, (*helper.used, reason)) if theorem else None

    def rule(self, name: str, *arguments: Node) -> Hint | None:
        """What a reason of this name gives."""
        return self.hint(call(name, *arguments), lambda prover: RULES[name][1](prover, *arguments))

    def known(self, theorem: Theorem, reasons: tuple[str, ...]) -> Hint:
        return Hint(theorem.conclusion, reasons, lambda: theorem, self.routine(theorem.conclusion))

    def routine(self, formula: Node) -> tuple[Theorem, ...]:
        def background() -> tuple[Theorem, ...]:
            spend(7 * len(formula.key))
            return tuple(means.background(self.aside(), [formula])) if _is_open(formula) else ()

        return self.memory.recall((formula, *(fact for fact in self.hand if not fact.conclusion.is_plain)), background)


def _is_open(formula: Node) -> bool:
    """Whether z3 sees into a formula."""
    return formula.op in ("and", "or", "not", "implies", "iff") or formula.is_plain


def follows(goal: Node, facts: Iterable[Node]) -> bool:
    """Whether z3 sees it with little effort."""
    distinct = list(dict.fromkeys(facts))
    spend(_QUESTION + sum(len(formula.key) for formula in (goal, *distinct)) / _CHARACTERS)
    try:
        require_entailed(goal, distinct, _EFFORT)
    except Refused:
        return False
    except UNSETTLED:
        spend(_GIVING_UP)
        return False
    return True


def needed(goal: Node, given: Sequence[Theorem], hints: Sequence[Hint]) -> list[Hint] | None:
    """Some of the hints that imply the goal, as few as the work allows and the early ones first. None if all do not."""

    def suffice(chosen: Sequence[Hint]) -> bool:
        return follows(goal, [*(fact.conclusion for fact in given), *(f for hint in chosen for f in hint.formulas)])

    def trimmed(kept: list[Hint], rest: list[Hint], has_grown: bool) -> list[Hint]:
        """Junker's QuickXplain: the part of `rest` that `kept` needs."""
        if not rest or (has_grown and suffice(kept)):
            return []
        if len(rest) == 1:
            return rest
        early, late = rest[: len(rest) // 2], rest[len(rest) // 2 :]
        late = trimmed(kept + early, late, True)
        return trimmed(kept + late, early, bool(late)) + late

    if not suffice(hints):
        return None
    try:
        return limited(lambda: trimmed([], list(hints), True), share=0.5)
    except OutOfWork:
        return list(hints)
