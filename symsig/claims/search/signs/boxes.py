"""Branch and bound in several variables."""

from __future__ import annotations

import itertools
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from symsig.arithmetic.interval import COARSE
from symsig.claims.search import points
from symsig.claims.search.signs.goals import Goal, Prover
from symsig.errors import Undecided
from symsig.verify.algebra import calculus
from symsig.verify.algebra.expressions import number
from symsig.verify.meaning.regions import Cell, Region
from symsig.verify.rules import reasons, steps
from symsig.verify.rules.steps import Proof

_DEEPEST = 60
_FURTHEST = 1 << 12


@dataclass
class _Node:
    region: Region
    depth: int = 0
    leaf: Proof | None = None
    cut: tuple[str, Fraction, _Node, _Node] | None = None

    def proof(self) -> Proof:
        if self.cut is None:
            return self.leaf or Proof(steps.Evident())
        name, point, lower, upper = self.cut
        return Proof(steps.Split(name, (number(point),), (lower.proof(), None, upper.proof())))


def branch_and_bound(goal: Goal, names: list[str], prover: Prover, count: int) -> Proof:
    """The widest boxes come first, so that a counterexample is met early."""
    root = _Node(goal.region)
    pending = deque([root])
    hypotheses = prover.hypotheses(goal.region)
    for _ in range(count):
        node = pending.popleft()
        region = node.region
        if absurd := next((expr for expr in hypotheses if region.is_excluded_by(expr)), None):
            node.leaf = Proof(steps.Absurd(absurd))
        else:
            node.leaf = _settled(goal, region)
        if not node.leaf:
            goal.probe(points.point_at(region, itertools.repeat(Fraction(1, 2))))
            name = max(names, key=lambda name: _gain(goal, region, name, node.depth))
            cell = region.cells[name]
            middle = _middle(cell)
            if node.depth > _DEEPEST or (abs(middle) > _FURTHEST and (cell.low.infinity or cell.high.infinity)):
                raise Undecided("the claim seems to be tight along a curve or at infinity")
            cells = cell._replace(high=number(middle), has_high=True), cell._replace(low=number(middle), has_low=False)
            lower, upper = (_Node(region.within(name, half), node.depth + 1) for half in cells)
            node.cut = name, middle, lower, upper
            pending += (lower, upper)
        if not pending:
            return root.proof()
    raise Undecided("the budget of boxes was spent")


def _settled(goal: Goal, region: Region) -> Proof | None:
    is_bounded = all(region.enclosures().box[name].finite for name in goal.expr.variables)
    for step in (steps.Evident(), *(steps.Enclosure(order, COARSE) for order in (1, 2, 3) if is_bounded)):
        with suppress(Undecided):
            if reasons.signs_by(step, goal.expr, region) <= goal.allowed:
                return Proof(step)
    return None


def _gain(goal: Goal, region: Region, name: str, depth: int) -> tuple[int, float]:
    """How much a cut of this variable may help: its width times the slope. An unbounded one has every other turn."""
    span = region.enclosures().box[name]
    if not span.finite:
        return 2 if not span.weak_sign or depth % 2 == 0 else 0, -float(abs(_middle(region.cells[name])))
    with suppress(Undecided):
        if depth % 4 != 3:
            return 1, span.width_exponent + region.enclosures().of(calculus.derivative(goal.expr, name)).exponent
    return 1, span.width_exponent


def _middle(cell: Cell) -> Fraction:
    low, high = points.bounds(cell)
    if low is None or high is None:
        end, side = (low, 1) if low is not None else (high, -1)
        return (
            Fraction(0) if end is None or end * side < 0 else side * Fraction(2) ** (points.size(end) + 2 if end else 0)
        )
    return points.rounded(low + (high - low) * 3 / 8, low + (high - low) * 5 / 8)
