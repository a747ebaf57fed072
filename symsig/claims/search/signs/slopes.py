"""From a place where a goal holds, in a direction in which it can only get better.

This settles bounds that are tight along a line, as Lipschitz, tangent and midpoint bounds are. No bisection does.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial

from symsig.claims.search import points, zeros
from symsig.claims.search.points import Counterexample, Point
from symsig.claims.search.signs.goals import Goal, Prover
from symsig.claims.search.signs.rewritings import seen_signs
from symsig.errors import Undecided
from symsig.verify.algebra import calculus, normal_form
from symsig.verify.algebra.expressions import ONE, ZERO, Expr, exp, variable
from symsig.verify.algebra.functions import NAMES, apply
from symsig.verify.algebra.signs import ANY, NONZERO, NULL, POSITIVE, times
from symsig.verify.rules import moves, steps
from symsig.verify.rules.steps import Proof

_STEPS_ASIDE = tuple(Fraction(side, 10**digits) for digits in (1, 2, 4, 8) for side in (1, -1))


def by_slope_from_zero(goal: Goal, prover: Prover) -> Iterator[Proof]:
    """From the anchors at which the expression vanishes identically."""
    return _by_slope(goal, prover, is_tight=True)


def by_slope(goal: Goal, prover: Prover) -> Iterator[Proof]:
    yield from _by_slope(goal, prover, is_tight=False)
    if len(goal.expr.variables) == 1:
        yield from _by_slope(goal, prover, is_tight=True)


def _by_slope(goal: Goal, prover: Prover, is_tight: bool) -> Iterator[Proof]:
    for name, anchor in _anchors(goal, prover):
        with suppress(Undecided):
            if normal_form.is_zero(calculus.substituted(goal.expr, {name: anchor})) == is_tight:
                yield _from_anchor(goal, prover, name, anchor)


def _anchors(goal: Goal, prover: Prover) -> Iterator[tuple[str, Expr]]:
    names = sorted(goal.expr.variables, reverse=True)
    found = [(name, zeros.solution(fact, name)) for fact in prover.hypotheses(goal.region) for name in names]
    found += [(name, _stationary(goal, name)) for name in names if len(names) > 1]
    found += [pair for name in names if len(names) > 1 for pair in _balanced(goal, name)]
    found += [(name, variable(other) * side) for name in names for other in names if other != name for side in (1, -1)]
    found += [(name, end) for name in names for end in goal.region.cells[name][:2] if not end.infinity]
    found += [(name, value) for name in names for value in (ZERO, ONE, -ONE)[: 3 if goal.allowed == NULL else 1]]
    return iter(dict.fromkeys((name, anchor) for name, anchor in found if anchor is not None))


def _stationary(goal: Goal, name: str) -> Expr | None:
    """Where the derivative vanishes, if it is linear in the variable, or in a power, logarithm or exponential of it."""
    x, is_positive = variable(name), goal.region.signs(variable(name)) == POSITIVE
    with suppress(Undecided):
        slope = calculus.derivative(goal.expr, name)
        powers = {n for part in slope.nodes() for base, n in part.factors if base == x and n != 1}
        inverses = [x, *[exp(x), *(x ** (1 / n) for n in sorted(powers))] * is_positive]
        for inverse in (*inverses, apply("log", x)):
            if (value := zeros.solution(calculus.substituted(slope, {name: inverse}), name)) is not None:
                return calculus.substituted(inverse, {name: value})
    return None


def _balanced(goal: Goal, name: str) -> Iterator[tuple[str, Expr | None]]:
    """Where the derivative vanishes because two of its arguments are equal, or by the value of another variable."""
    with suppress(Undecided):
        slope = calculus.derivative(goal.expr, name)
        calls = [term for term, _ in slope.terms if term.op in NAMES]
        if len(calls) == len(slope.args) == 2 and calls[0].op == calls[1].op:
            yield name, zeros.solution(calls[0].args[0] - calls[1].args[0], name)
        yield from ((other, zeros.solution(slope, other)) for other in sorted(slope.variables - {name}))


def _from_anchor(goal: Goal, prover: Prover, name: str, anchor: Expr) -> Proof:
    region, gap = goal.region, variable(name) - anchor
    start, slope = calculus.substituted(goal.expr, {name: anchor}), calculus.derivative(goal.expr, name)
    weak, at_start = goal.allowed | NULL, seen_signs(start, region)
    if weak == ANY or not at_start <= weak:
        raise Undecided("the goal does not seem to hold at the anchor")
    if (
        anchor.variables
        and anchor not in region.cells[name][:2]
        and not any(
            points.is_in_cells({**p, name: calculus.substituted(anchor, p)}, region) for p in points.samples(region)
        )
    ):
        raise Undecided("the anchor lies outside the region")
    for point in points.samples(region, 3 if calculus.integrals(slope) else 7):
        if not points.signs_at(slope * gap, point) & weak and points.is_inside(point, region):
            _probe_beside(goal, name, anchor, point)
            raise Undecided("the slope points the wrong way")
    direction = region.signs(gap)
    is_strict_start = 0 not in goal.allowed and (0 in direction or bool(at_start))
    if direction >= NONZERO and goal.allowed != NULL:  # each side of the anchor has its own slope
        cases = tuple(frozenset({side, 0}) & direction for side in (1, -1))
        parts = (_from_anchor(replace(goal, region=region.knowing(gap, case)), prover, name, anchor) for case in cases)
        return Proof(steps.Cases(gap, cases, tuple(parts)))

    first, at_anchor, _ = prover.supplied(
        region, partial(moves.require_value_at, goal.expr, name, anchor), goal.nesting + 1
    )
    begun = prover.aside(goal.inner(start, goal.allowed if is_strict_start else weak, at_anchor))
    smooth, between, _ = prover.supplied(
        moves.segment(name, anchor, region), lambda at: at.require_value(goal.expr, frozenset({name})), goal.nesting + 1
    )
    wish = NULL if goal.allowed == NULL else times(direction - NULL, weak if is_strict_start else goal.allowed)
    try:
        rising = prover.prove(goal.inner(slope, wish, between))
    except Counterexample as found:
        _probe_beside(goal, name, anchor, found.point)
        raise Undecided("the slope points the wrong way") from None
    at_start_proof, slope_proof = Proof(begun.step, first + begun.lemmas), Proof(rising.step, smooth + rising.lemmas)
    return Proof(steps.Slope(name, anchor, at_start_proof, slope_proof))


def _probe_beside(goal: Goal, name: str, anchor: Expr, point: Point) -> None:
    """Where the slope is wrong, a bound that is tight along a line fails just beside that line."""
    other = min(anchor.variables, default="")
    if len(anchor.variables) == 1 and (value := zeros.solution(anchor - point[name], other)):
        for step in _STEPS_ASIDE:
            beside = {**point, other: value, name: point[name] + step}
            if points.is_in_cells(beside, goal.region):
                goal.probe(beside, 128)
