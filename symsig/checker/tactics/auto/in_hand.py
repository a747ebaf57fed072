"""The facts in hand as hints, with the instances of those that start with `for all`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from symsig.checker.kernel import logic
from symsig.checker.kernel.logic import Theorem
from symsig.checker.kernel.nodes import ZERO, Node, Refused
from symsig.checker.kernel.normal import normal
from symsig.checker.tactics.auto.hints import Hint, Searcher, follows
from symsig.checker.tactics.auto.spelling import as_steps, call, spelled
from symsig.checker.tactics.derived_rules import detached
from symsig.checker.tactics.matching import atoms
from symsig.runtime.budget import spend

_MOST_TRIED, _MOST_KEPT = 150, 8  # instances of one fact


def facts(searcher: Searcher) -> list[Hint]:
    """Those that z3 can use as they stand. A fact about functions counts if it is a part of another."""
    keys = [fact.conclusion.key for fact in searcher.hand if fact.conclusion.op in ("implies", "iff", "or")]
    return [
        searcher.known(fact, searcher.labels.get(fact.conclusion, ()))
        for fact in searcher.hand
        if fact.conclusion.is_plain or any(fact.conclusion.key in key for key in keys) or fact.conclusion.op == "not"
    ]


def instances(searcher: Searcher, ground: Sequence[Node]) -> list[Hint]:
    """Those that speak of the `ground` atoms and of few others, and those at 0."""
    key = (frozenset(ground), searcher.hand, searcher.variables)
    return list(searcher.memory.recall(key, _instances, searcher, ground))


def _instances(searcher: Searcher, ground: Sequence[Node]) -> list[Hint]:
    arguments = [atom.args[1] for atom in ground if atom.op == "apply"]
    leaves = {leaf for atom in ground for leaf in atom.variables | atom.gaussians if leaf.sort == "r"}
    pool = [*arguments, ZERO, *searcher.variables, *sorted(leaves, key=lambda leaf: leaf.key)]
    pool = list(dict.fromkeys([*pool, *(normal(-argument) for argument in arguments)]))
    present, found = set(ground), []
    for fact in searcher.facts_about("all"):
        ranked = []
        for _, (values, instance) in zip(range(_MOST_TRIED), _at_values(searcher, fact, pool, ()), strict=False):
            own = set(atoms([instance.conclusion]))
            if (own & present and len(set(values)) == len(values)) or set(values) == {ZERO} or not own:
                new = [atom for atom in own - present if atom.args[-1] != ZERO]
                ranked.append((len(new) - len(own & present), values, instance))
        for _, values, instance in sorted(ranked, key=lambda each: each[0])[:_MOST_KEPT]:
            reasons = searcher.labels.get(fact.conclusion, ())
            if len(reasons) == 1 and reasons[0] in searcher.names:
                reasons = (call(reasons[0], *values),)
            elif set(values) == {ZERO}:  # no step would try it by itself
                reasons = tuple(as_steps(f"have {spelled(instance.conclusion)}", reasons))
            found.append(searcher.known(instance, reasons))
    return found


def _at_values(
    searcher: Searcher, fact: Theorem, pool: Sequence[Node], values: tuple[Node, ...]
) -> Iterator[tuple[tuple[Node, ...], Theorem]]:
    formula = fact.conclusion
    if formula.op == "all":
        for value in pool:
            spend(5 * len(formula.key))
            with suppress(Refused):  # the value holds a Gaussian, which a mean would capture
                yield from _at_values(searcher, logic.specialize(fact, value), pool, (*values, value))
    elif formula.op == "implies" and formula.args[1].op == "all":
        plain = [other for other in searcher.hand if other.conclusion.is_plain]
        if follows(formula.args[0], [other.conclusion for other in plain]):
            yield from _at_values(searcher, detached(fact, plain), pool, values)
    else:
        yield values, fact
