"""The reasons that settle the sign of an expression on a region, where it has a value, without a further proof."""

from __future__ import annotations

import math

from symsig.arithmetic.taylor import Series
from symsig.errors import Undecided
from symsig.verify.algebra import normal_form
from symsig.verify.algebra.expressions import ONE, Expr
from symsig.verify.algebra.functions import EXACT
from symsig.verify.algebra.signs import ANY, NONE, NULL, Signs, signs_of
from symsig.verify.bounds.enclosures import taylor_range
from symsig.verify.bounds.ranges import composed
from symsig.verify.meaning.regions import Region
from symsig.verify.rules import steps
from symsig.verify.tails import approach

HIGHEST_ORDER = 80
MOST_BITS = 16_384


def signs_by(step: steps.Step, expr: Expr, region: Region) -> Signs:
    """Those that the reason leaves possible. Raises `Undecided` if it does not apply."""
    match step:
        case steps.Evident():
            return region.signs(expr)
        case steps.Identity():
            return NULL if normal_form.is_zero(expr) else ANY
        case steps.Enclosure(order, prec) if 0 <= order <= HIGHEST_ORDER and 64 <= prec <= MOST_BITS:
            return signs_of(taylor_range(expr, region.enclosures(prec).box, order, prec))
        case steps.Touching(_, -1 | 1, order, prec) if 0 < order <= HIGHEST_ORDER and 64 <= prec <= MOST_BITS:
            return _touching(step, expr, region)
        case steps.Tail(_, -1 | 1, size) if 0 < size <= approach.SIZES[-1]:
            return _tail(step, expr, region)
    raise Undecided("this step does not settle a sign")


def _touching(step: steps.Touching, expr: Expr, region: Region) -> Signs:
    """By Taylor's theorem at the end p, f(x) = f⁽ᵏ⁾(ξ)·(x − p)ᵏ/k! if the lower derivatives vanish there."""
    cell = region.cells[step.variable]
    sign = region.enclosures(step.prec).series(expr, step.variable, step.order + 1)[step.order].sign
    if not sign or cell.end(step.side).infinity:
        return ANY
    if not all(map(normal_form.is_zero, exact_series(expr, step.variable, cell.end(step.side), step.order).terms)):
        return ANY
    return frozenset({sign * (-step.side) ** step.order}) | (NULL if cell.has_end(step.side) else NONE)


def exact_series(expr: Expr, name: str, point: Expr, length: int) -> Series:
    """At a point where the expression is smooth."""
    start = Series([point, ONE][:length], length)
    return composed(expr, {name: start}, start.constant, EXACT)


def _tail(step: steps.Tail, expr: Expr, region: Region) -> Signs:
    cell = region.cells[step.variable]
    end, other = cell.end(step.side), cell.end(-step.side)
    if cell.has_end(step.side) or other.infinity or other.variables:
        return ANY
    asymptote = approach.asymptote(expr, step.variable, end, step.side, step.size)
    nearest = other * step.side if end.infinity else ((end - other) * step.side) ** -1  # the least t on the cell
    return signs_of(asymptote.relative(math.floor(region.enclosures(256).of(nearest).lower.fractions()[0])))
