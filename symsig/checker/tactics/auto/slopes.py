"""Hints that compare two values of a function by the sign of its derivative."""

from __future__ import annotations

from collections.abc import Iterator

from symsig.checker.kernel.nodes import ZERO, Node, bind, make
from symsig.checker.kernel.normal import normal
from symsig.checker.tactics.auto.hints import Hint, Searcher
from symsig.checker.tactics.auto.pointwise import gaps_in
from symsig.checker.tactics.matching import atoms


def mean_values(searcher: Searcher, goal: Node) -> Iterator[Hint | None]:
    """Takes each gap of the goal as a function of one variable, from 0 or from another variable to it."""
    moving = {atom.args[1] for atom in atoms([goal]) if atom.op == "apply" and atom.args[1].op == "variable"}
    variables = sorted(moving, key=lambda variable: variable.key)
    for gap in gaps_in(goal):
        for variable in variables:
            F = bind("lambda", variable, normal(gap))
            for start in (*(other for other in variables if other != variable), ZERO):
                later = make("if", make("<", start, variable), variable, start)
                earlier = make("if", make("<", start, variable), start, variable)
                for function in (F, bind("lambda", variable, normal(-gap))):
                    for ends in ((start, later), (earlier, start)):
                        yield searcher.rule("mean_value", function, *ends, ZERO)
