"""What a range or a kink that links variables, as in 0 < x < y < 1, suggests before anything is proved on it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import combinations

from symsig.claims.search import zeros
from symsig.errors import Undecided
from symsig.verify.algebra import calculus
from symsig.verify.algebra.expressions import ZERO, Expr, variable
from symsig.verify.algebra.signs import NONNEGATIVE, NONPOSITIVE, NONZERO
from symsig.verify.meaning.regions import Open, Region
from symsig.verify.rules import steps
from symsig.verify.rules.steps import Proof


def is_linear(expr: Expr) -> bool:
    return all(term.op == "variable" or not term.variables for term, _ in expr.terms)


def narrowed(region: Region, hypotheses: Iterable[Expr], cover: Callable[[Region], Proof]) -> steps.Step | None:
    """A cut that gives a variable the bound which a linear hypothesis implies, on a side where it had none."""
    for expr in filter(is_linear, hypotheses):
        for name, side in ((name, side) for name in sorted(expr.variables) for side in (-1, 1)):
            if region.cells[name].end(side).infinity and (cut := _bound(region, expr, name, side)):
                point, is_open = cut
                below, above = region.cut(name, [point])
                inner = below._replace(has_high=not is_open) if side > 0 else above._replace(has_low=not is_open)
                lower, upper = (cover(region.within(name, inner)), Proof(steps.Absurd(expr)))[::side]
                if is_open == (side > 0):
                    return steps.Threshold(name, point, lower, upper)
                return steps.Split(name, (point,), (lower, None, upper))
    return None


def _bound(region: Region, expr: Expr, name: str, side: int) -> tuple[Expr, bool] | None:
    """A point beyond which the hypothesis is seen to fail, and whether it fails at the point too."""
    with suppress(Undecided):
        if (value := zeros.solution(expr, name)) and (bound := region.linear_bound(value, side)):
            below, above = region.cut(name, [bound[0]])
            for is_open in (True, False):
                outer = above._replace(has_low=is_open) if side > 0 else below._replace(has_high=is_open)
                if region.within(name, outer).is_excluded_by(expr):
                    return bound[0], is_open
    return None


def order_first(question: Open, region: Region) -> Open:
    """The order of two variables, if the expression vanishes where they are equal. Its sign often follows from that."""
    for first, second in combinations(sorted(question.expr.variables), 2):
        with suppress(Undecided):
            gap = variable(first) - variable(second)
            is_open = region.signs(gap) >= NONZERO and not is_linear(question.expr)
            if is_open and calculus.substituted(question.expr, {first: variable(second)}) == ZERO:
                return Open(gap, (NONNEGATIVE, NONPOSITIVE))
    return question
