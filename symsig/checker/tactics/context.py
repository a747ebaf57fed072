"""The facts in hand at a step, and what a tactic may ask of the prover that calls it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from typing import Self

from symsig.checker.elaboration.printing import text
from symsig.checker.kernel.logic import Theorem, arith
from symsig.checker.kernel.nodes import GaveUp, Node, Refused
from symsig.checker.kernel.normal import conjuncts, normal
from symsig.checker.tactics.derived_rules import detached, is_integrability, parts
from symsig.errors import Undecided

UNSETTLED = (GaveUp, Undecided)


@dataclass(frozen=True)
class Context(ABC):
    """Arithmetic sees the `cited` facts alone. The others in `hand` serve only to meet a goal word for word.

    `variables` are the values tried in a universal fact that suggests none, `witnesses` those tried in an existential
    goal, and `exceptions` the points at which a derivative need not match. `setbacks` collects the failures that the
    search went on from, to explain a later one.
    """

    hand: tuple[Theorem, ...] = ()
    cited: tuple[Theorem, ...] = ()
    variables: tuple[Node, ...] = ()
    witnesses: tuple[Node, ...] = ()
    exceptions: tuple[Node, ...] = ()
    setbacks: list[Exception] = field(default_factory=list)
    serials: Iterator[int] = field(default_factory=count)

    def citing(self, theorems: Iterable[Theorem]) -> Self:
        new = tuple(part for theorem in theorems for part in parts(theorem))
        return replace(self, hand=self.hand + new, cited=self.cited + new) if new else self

    @cached_property
    def _by_formula(self) -> Mapping[str, Theorem]:
        return {normal(fact.conclusion).key: fact for fact in reversed(self.hand)}

    def in_hand(self, goal: Node) -> Theorem | None:
        fact = self._by_formula.get(normal(goal).key)
        return fact and (fact if fact.conclusion == goal else arith(goal, [fact]))

    def facts_about(self, op: str) -> list[Theorem]:
        return [fact for fact in self.hand if fact.conclusion.op == op]

    def attempt(self, work: Callable[[], Theorem]) -> Theorem | None:
        try:
            return work()
        except (Refused, *UNSETTLED) as failure:
            self.setbacks.append(failure)
            return None

    def discharged(self, rule: Theorem) -> Theorem:
        """What a rule concludes, once its side conditions are proved."""
        if rule.conclusion.op != "implies":
            return rule
        helper = replace(self, witnesses=(), exceptions=()) if self.witnesses or self.exceptions else self
        return detached(rule, [helper._side_condition(need) for need in conjuncts(rule.conclusion.args[0])])

    def _side_condition(self, goal: Node) -> Theorem:
        try:
            return self.prove(goal)
        except Refused as failure:
            if goal.op != "tame" and not is_integrability(goal):
                failure.add_note(f"It is needed that {text(goal)}.")
            raise

    @abstractmethod
    def prove(self, goal: Node) -> Theorem:
        """A theorem that concludes exactly the goal. Raises `Refused`, or one of `UNSETTLED`."""
