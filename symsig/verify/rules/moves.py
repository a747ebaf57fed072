"""From a region, or an expression on it, to those that a step goes on with. Each move checks its own conditions."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce

from symsig.arithmetic.interval import Indeterminate, Interval
from symsig.errors import Undecided
from symsig.verify.algebra import calculus, functions
from symsig.verify.algebra.expressions import PI, ZERO, Expr, infinity, number, variable
from symsig.verify.algebra.signs import ANY, NONE, NONNEGATIVE, NONPOSITIVE, NULL, POSITIVE
from symsig.verify.meaning.regions import Cell, Region
from symsig.verify.rules import steps
from symsig.verify.rules.steps import Proof


def require(holds: object, fault: str) -> None:
    if not holds:
        raise Undecided(fault)


def tiles(name: str, cell: Cell, points: tuple[Expr, ...], region: Region) -> list[Region]:
    """The intervals of a new variable, and between them the points."""
    whole = region.with_variable(name, cell)
    cells = whole.cut(name, [region.put(point) for point in points])
    found = [whole.within(name, cells[0])]
    for part in cells[1:]:
        found += [whole.at(name, part.low), whole.within(name, part)]
    return found


Division = steps.Split | steps.Threshold | steps.Cases | steps.Solved


def parts(step: Division, region: Region) -> Iterator[tuple[Region, Proof]]:
    if isinstance(step, steps.Cases):
        region.require_value(expr := region.put(step.expr) + ZERO)
        require(region.signs(expr) <= NONE.union(*step.signs), "a case is missing")
        yield from ((region.knowing(expr, signs), proof) for signs, proof in zip(step.signs, step.parts, strict=True))
    elif isinstance(step, steps.Solved):
        region.require_value(value := region.put(step.value))
        gap = region.put(variable(step.variable)) - value
        require(step.variable not in value.variables and region.signs(gap) <= NULL, "a variable is not solved for")
        yield region.at(step.variable, value), step.proof
    elif isinstance(step, steps.Threshold):
        below, onward = region.cut(step.variable, [region.put(step.point)])
        yield region.within(step.variable, below), step.below
        yield region.within(step.variable, onward._replace(has_low=True)), step.onward
    else:
        cells = region.cut(step.variable, [region.put(point) for point in step.points])
        require(len(step.parts) == 2 * len(cells) - 1, "a part of a split is missing")
        for index, cell in enumerate(cells):
            proof, *after = step.parts[2 * index : 2 * index + 2]
            if proof is None:
                raise Undecided("a part of a split is missing")
            yield region.within(step.variable, cell._replace(has_high=True) if after == [None] else cell), proof
            yield from ((region.at(step.variable, cell.high), point) for point in after if point)


def raised(function: str, n: int, left: Expr, expr: Expr, region: Region) -> Expr:
    """f(left) − f(right), for a function that is strictly increasing between the two."""
    require(0 < n <= 64 and function in ("exp", "power", "log", "sin"), "a function is not known to be increasing")
    region.require_value(left + ZERO)
    images = []
    for side in (left, left - expr):
        bounds = {"power": [(side, NONNEGATIVE)], "log": [(side, POSITIVE)]}.get(function, [])
        is_angle = abs(side.primitive[0]) == 1 and side.primitive[1].op in ("asin", "atan")
        if function == "sin" and not is_angle:
            bounds = [(PI / 2 + side, NONNEGATIVE), (PI / 2 - side, NONNEGATIVE)]
        require(not any(region.decide(part, signs, ANY - signs) for part, signs in bounds), "a side is out of range")
        images.append(
            side**n if function == "power" else functions.apply(function, side * (n if function == "exp" else 1))
        )
    return images[0] - images[1]


def segment(name: str, anchor: Expr, region: Region) -> Region:
    """Holds every point strictly between the anchor and a value of the variable."""
    region.require_value(anchor + ZERO)
    require(name not in anchor.variables, "an anchor depends on its variable")
    cell, ends = region.cells[name], []
    for side in (-1, 1):
        end = cell.end(side)
        is_behind = region.signs((variable(name) - anchor) * side) <= NONNEGATIVE  # the anchor, seen from this end
        room = POSITIVE if end.infinity or is_behind else region.signs((end - anchor) * side)
        ends.append(end if room <= NONNEGATIVE else anchor if room <= NONPOSITIVE else infinity(side))
    direction = region.signs(variable(name) - anchor) - NULL
    return region.freed(name, Cell(ends[0], ends[1])).knowing(
        variable(name) - anchor, direction if len(direction) == 1 else ANY
    )


def require_value_at(expr: Expr, name: str, point: Expr, region: Region) -> None:
    """Each part of the expression has a value there, and not merely what is left when the point is put in."""
    for part, signs in calculus.conditions(expr):
        if name in part.variables:
            region.require_value(there := calculus.substituted(part, {name: point}))
            require(region.decide(there, signs, ANY - signs) == 0, "an expression has no value at an anchor")


def one_period(name: str, period: Expr, expr: Expr, region: Region) -> Region:
    """Holds a point with the same value of the expression, and of the periodic facts, as any point of the region."""

    def repeats(part: Expr) -> bool:
        moved = (variable(name) + period * side for side in (1, -1))
        return all(calculus.substituted(part, {name: point}) == part for point in moved)

    require(name in region.cells, "a period is of no variable")
    region.require_value(period + ZERO)
    require(not period.variables and region.signs(period) == POSITIVE and repeats(expr), "this is not a period")
    kept = [fact for fact in region.facts.items() if name in fact[0].variables and repeats(fact[0])]
    return reduce(lambda known, fact: known.knowing(*fact), kept, region.freed(name, Cell(period / -4, period)))


def abstracted(name: str, value: Expr, region: Region) -> Region:
    """With a new variable, in an interval that holds the value."""
    region.require_value(value + ZERO)
    span, signs = region.enclosures().of(value), region.signs(value)
    ends = []
    for side, weak in ((-1, NONNEGATIVE), (1, NONPOSITIVE)):
        if signs <= weak and not span.sign:
            ends.append((ZERO, 0 in signs))
        else:
            ends.append(_rational_end(span, side))
    (low, has_low), (high, has_high) = ends
    return region.with_variable(name, Cell(low, high, has_low, has_high))


def _rational_end(span: Interval, side: int) -> tuple[Expr, bool]:
    try:
        return number((span.upper if side > 0 else span.lower).fractions()[side > 0]), True
    except Indeterminate:
        return infinity(side), False
