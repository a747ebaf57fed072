"""Hints that a function is tame because a tame one bounds it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from symsig.checker.kernel.nodes import ONE, ZERO, Node, X, bind, make
from symsig.checker.kernel.normal import normal
from symsig.checker.tactics import functions
from symsig.checker.tactics.auto import in_hand, pointwise
from symsig.checker.tactics.auto.hints import Hint, Searcher
from symsig.checker.tactics.auto.spelling import as_steps, call, spelled
from symsig.checker.tactics.matching import atoms

_MOST_SINGLE_BOUNDS = 4


def hints(searcher: Searcher, f: Node) -> Iterator[Hint | None]:
    """The bounds that are tried: the size of each term that a fact in hand compares f with, then 1 plus their sum."""
    point = Node("variable", data=f"x#{next(searcher.serials)}")
    values = atoms([f(point)])
    gaps = [normal(gap) for hint in in_hand.instances(searcher, values) for gap in pointwise.gaps_in(hint.fact)]
    others = [_dropping(gap, values) for gap in gaps if set(atoms([gap])) & set(values)]
    sizes = dict.fromkeys(pointwise.size(other) for other in others if other != ZERO)
    tame = [size for size in sizes if searcher.holds(make("tame", bind("lambda", point, size)))]
    for bound in (*tame[:_MOST_SINGLE_BOUNDS], make("add", *tame, ONE)):
        yield _dominated(searcher, f, bind("lambda", point, bound))


def _dominated(searcher: Searcher, f: Node, g: Node) -> Hint | None:
    """`dominated` is a reason for no other goal, so it is given as a whole step."""
    helper, bound = searcher.aside(), make("all", make("<=", abs(f(X)), g(X)))
    theorem = helper.attempt(lambda: functions.dominated(helper, f, g, helper.prove(bound)))
    steps = as_steps(f"have {spelled(f)} is tame", [*helper.used, call("dominated", g)])
    return searcher.known(theorem, tuple(steps)) if theorem else None


def _dropping(gap: Node, values: Sequence[Node]) -> Node:
    """The summands of a normal term that hold none of the values."""
    summands = gap.args if gap.op == "add" else (gap,)
    return normal(make("add", *(part for part in summands if not set(atoms([part])) & set(values))))
