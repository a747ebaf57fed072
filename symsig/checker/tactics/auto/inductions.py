"""Hints that prove a goal by induction on a whole number in it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from symsig.checker.kernel.logic import Theorem
from symsig.checker.kernel.nodes import Node, bind, whole
from symsig.checker.kernel.normal import conjuncts
from symsig.checker.tactics.auto.hints import Hint, Searcher
from symsig.checker.tactics.auto.spelling import call
from symsig.checker.tactics.rules import RULES


def hints(searcher: Searcher, goal: Node) -> Iterator[Hint | None]:
    def by_induction(count: Node, prover: Searcher) -> Theorem:
        return RULES["induction"][1](prover, bind("all", count, goal), count)

    for count in sorted((leaf for leaf in goal.variables if leaf.sort == "r"), key=lambda leaf: leaf.key):
        if all(map(searcher.in_hand, conjuncts(whole(count)))):
            in_x = bind("all", count, goal)(Node("variable", data="x"))
            yield searcher.hint(call("induction", in_x, count), partial(by_induction, count))
