"""Branch and bound in several variables."""

from __future__ import annotations

import itertools
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from operator import mul

from symsig.arithmetic.interval import COARSE
from symsig.arithmetic.models import BITS, Model, exponent
from symsig.claims.search import points
from symsig.claims.search.points import Counterexample, Point
from symsig.claims.search.signs.goals import Goal, Prover
from symsig.errors import Undecided
from symsig.verify.algebra import calculus
from symsig.verify.algebra.expressions import Expr, number
from symsig.verify.algebra.signs import Signs, plus, signs_of
from symsig.verify.bounds.enclosures import LEAST_MODEL, model_of
from symsig.verify.meaning.regions import Cell, Region
from symsig.verify.rules import reasons, steps
from symsig.verify.rules.steps import Proof

ORDER_FOR_MEANS = 7
_ORDERS = {2: 6, 3: 5}  # of a Taylor model, by the number of variables
_NEAR_A_CORNER = Fraction(15, 16)
_DEEPEST = 32  # cuts for each variable, and for at least two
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
        model = None
        if absurd := next((expr for expr in hypotheses if region.is_excluded_by(expr)), None):
            node.leaf = Proof(steps.Absurd(absurd))
        else:
            node.leaf, model = _settled(goal, region, node.depth)
        if model and not node.leaf:
            node.leaf = next(_by_multipliers(goal, region, model, hypotheses), None)
        if not node.leaf:
            if model and (point := suspect(goal, region, model)):
                raise Counterexample(point)
            if not (model and calculus.has_varying_integral(goal.expr)):
                goal.probe(points.point_at(region, itertools.repeat(Fraction(1, 2))))
            name = variable_to_cut(goal.expr, names, region, node.depth, model)
            cell = region.cells[name]
            middle = _middle(cell)
            is_too_deep = node.depth > _DEEPEST * max(2, len(names))
            if is_too_deep or (abs(middle) > _FURTHEST and (cell.low.infinity or cell.high.infinity)):
                raise Undecided("the claim seems to be tight along a curve or at infinity")
            cells = cell._replace(high=number(middle), has_high=True), cell._replace(low=number(middle), has_low=False)
            lower, upper = (_Node(region.within(name, half), node.depth + 1) for half in cells)
            node.cut = name, middle, lower, upper
            pending += (lower, upper)
        if not pending:
            return root.proof()
    raise Undecided("the budget of boxes was spent")


def _settled(goal: Goal, region: Region, depth: int) -> tuple[Proof | None, Model | None]:
    """A Taylor model is rounded, so where the goal is tight at a corner, only the signs of slopes can settle it."""
    has_means, ranges, model = calculus.has_varying_integral(goal.expr), region.enclosures(), None
    is_bounded = all(ranges.box[name].finite for name in goal.expr.variables)

    def settles(step: steps.Step) -> bool:
        with suppress(Undecided):
            return reasons.signs_by(step, goal.expr, region) <= goal.allowed
        return False

    if not (has_means and is_bounded) and settles(steps.Evident()):
        return Proof(steps.Evident()), None
    if not is_bounded or not goal.expr.variables:
        return None, None
    order = ORDER_FOR_MEANS if has_means else _ORDERS.get(len(goal.expr.variables), LEAST_MODEL)
    prec = COARSE + (min(24, 2 * depth // len(goal.expr.variables)) if has_means else 0)
    with suppress(Undecided):
        model = model_of(goal.expr, region.enclosures(prec), order)
        if signs_of(model.range()) <= goal.allowed and (has_means or len(goal.expr.variables) > 1):
            return Proof(steps.Enclosure(order, prec)), model
    orders: tuple[int, ...] = () if has_means else (1,) if model and not _is_tight(model) else (1, 2, 3)
    found = (step for order in orders if settles(step := steps.Enclosure(order, COARSE)))
    return next((Proof(step) for step in found), None), model


def _by_multipliers(goal: Goal, region: Region, model: Model, hypotheses: Mapping[Expr, Signs]) -> Iterator[Proof]:
    """Where the edge of a hypothesis h crosses the box, d = λ·h + a rest. Lagrange's λ leaves the rest nearly level."""
    count = len(goal.expr.variables)
    for expr in hypotheses if count > 1 and not calculus.integrals(goal.expr) else ():
        if expr.variables != goal.expr.variables or len(signs_of(region.enclosures().of(expr))) == 1:
            continue
        with suppress(Undecided):
            own, other = model.slopes(count), model_of(expr, region.enclosures(), model.order).slopes(count)
            ratio = Fraction(sum(map(mul, own, other)), sum(map(mul, other, other)) or 1)
            part = expr * points.rounded(ratio - abs(ratio) / 2**20, ratio + abs(ratio) / 2**20)
            step, rest = steps.Enclosure(model.order, COARSE), goal.expr - part
            if plus(region.signs(part), reasons.signs_by(step, rest, region)) <= goal.allowed:
                yield Proof(steps.Parts((part, rest), (Proof(steps.Evident()), Proof(step))))


def _is_tight(model: Model) -> bool:
    """Whether one end of its range is nearly 0, or its values are too small for it to hold."""
    span = model.range()
    return min(span.lower.exponent, span.upper.exponent) < span.exponent - 5 or span.exponent < -BITS // 2


def suspect(goal: Goal, region: Region, model: Model) -> Point | None:
    """The middle of the box, or a point near the corner to which it slopes, if the model has a wrong sign there."""
    names, box = sorted(goal.expr.variables), region.enclosures().box
    corner = [_NEAR_A_CORNER * ((slope > 0) - (slope < 0)) for slope in model.slopes(len(names))]
    sides = [side for side in (-1, 1) if side not in goal.allowed]
    for place in ([side * u for u in corner] for side in (0, *sides)):
        if not signs_of(model.at(place)) & goal.allowed:
            ends = (box[name].fractions() for name in names)
            values = (number((low + high + (high - low) * u) / 2) for (low, high), u in zip(ends, place, strict=True))
            point = {
                **points.point_at(region, itertools.repeat(Fraction(1, 2))),
                **dict(zip(names, values, strict=True)),
            }
            if points.is_inside(point, goal.region) and points.is_in_cells(point, region):
                return point
    return None


def variable_to_cut(expr: Expr, names: list[str], region: Region, depth: int, model: Model | None) -> str:
    """An unbounded one has every other turn. Of the others, the one that the higher terms of the model owe most to."""

    def gain(name: str) -> tuple[int, float]:
        span = region.enclosures().box[name]
        if not span.finite:
            return 2 if not span.weak_sign or depth % 2 == 0 else 0, -float(abs(_middle(region.cells[name])))
        if depth % 4 == 3 or len(names) > len(expr.variables):
            return 1, span.width_exponent
        if model and len(model.terms) > 1:
            index = sorted(expr.variables).index(name)
            shares = (abs(c) * exponent(term, index) * 4 ** exponent(term, -1) for term, c in model.terms.items())
            return 1, sum(shares).bit_length() + span.width_exponent / 64
        with suppress(Undecided):
            if not calculus.integrals(expr):
                return 1, span.width_exponent + region.enclosures().of(calculus.derivative(expr, name)).exponent
        return 1, span.width_exponent

    return max(names, key=gain)


def _middle(cell: Cell) -> Fraction:
    low, high = points.bounds(cell)
    if low is None or high is None:
        end, side = (low, 1) if low is not None else (high, -1)
        return (
            Fraction(0) if end is None or end * side < 0 else side * Fraction(2) ** (points.size(end) + 2 if end else 0)
        )
    return points.rounded(low + (high - low) * 3 / 8, low + (high - low) * 5 / 8)
