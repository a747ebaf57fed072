"""The slopes, TV(φ′), C(φ), the Lipschitz constant and the extremes of φ, exactly.

A function is monotone between the zeros of its derivative, so its variation and its extremes follow from its values
there and its limits at the ends of each piece. A zero that has no closed form stays in the result as a root.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import pairwise

import sympy
from sympy import Expr, S, nan, oo

from symsig.activation.pieces.structure import Structure
from symsig.certified.expressions.constants import Implicit, enclose, is_infinite, shortened
from symsig.certified.expressions.opaque import inserted
from symsig.certified.expressions.stable_forms import Switch, x
from symsig.certified.piecewise import Piece, Piecewise
from symsig.certified.quantities.special import sealed
from symsig.certified.tails.ends import End
from symsig.errors import Undecided
from symsig.exact.algebra import implicit
from symsig.exact.algebra.facts import ANY, NO_FACTS, Facts, Split
from symsig.exact.algebra.forms import Form, NoClosedForm, Step, distinct, interval_text, parameters_in
from symsig.exact.algebra.separation import scaled
from symsig.exact.algebra.tidy import tidy
from symsig.exact.integrals.moments import abbreviated
from symsig.exact.integrals.primitives import only_rate, primitive
from symsig.exact.pieces import end_limits, sign_charts
from symsig.runtime.caches import remembered

Level = tuple[Expr, Expr]
"""A place, and the value or one-sided limit of a function there."""


def _named(work: Callable[[Structure, Facts], Form], structure: Structure, facts: Facts) -> Form:
    """The work, done with short names for long constants."""
    if any(piece.phi.has(Switch) for piece in structure.pieces):
        raise NoClosedForm("the function has infinitely many kinks")
    structure, names = abbreviated(structure, facts)
    return replace(work(structure, replace(facts, names=names)), names=names)


def slope(structure: Structure, side: int, facts: Facts = NO_FACTS) -> Form:
    """lim φ(x)/x as x → side·∞."""
    return _named(partial(_slope, side), structure, facts)


def variation(structure: Structure, facts: Facts = NO_FACTS) -> Form:
    """TV(φ′)."""
    return _named(_variation, structure, facts)


def lipschitz(structure: Structure, facts: Facts = NO_FACTS) -> Form:
    return _named(_lipschitz, structure, facts)


def extreme(structure: Structure, direction: int, facts: Facts = NO_FACTS) -> Form:
    """The supremum of φ (direction 1) or its infimum (-1)."""
    return _named(partial(_extreme, direction), structure, facts)


def compensation(structure: Structure, facts: Facts = NO_FACTS) -> Form:
    """C(φ), or nan where a slope is not finite."""
    return _named(_compensation, structure, facts)


def _slope(side: int, structure: Structure, facts: Facts) -> Form:
    value = tidy(
        end_limits.limit(structure.pieces[-1 if side > 0 else 0].phi, End(side * oo, side), facts, over_x=True)
    )
    return Form(value, steps=(Step("envelope", f"Towards x = {side * oo}, φ(x)/x has the limit", value),))


def _slopes(structure: Structure) -> list[Piece]:
    return [piece.holding(sign_charts.derivative(piece.phi)) for piece in structure.pieces]


@remembered(256)
def _limits(piece: Piece, facts: Facts) -> tuple[Level, Level]:
    left, right, function = piece
    first, last = (end_limits.limit(function, end, facts) for end in (End(left, -1), End(right, 1)))
    return (left, _tidied(first, facts)), (right, _tidied(last, facts))


@remembered(256)
def _levels(piece: Piece, facts: Facts) -> list[Level]:
    """From left to right, the values between which the function is monotone. One period stands for all."""
    left, right, function = piece
    left, right = sign_charts.one_period(function, left, right, facts) or (left, right)
    first, last = _limits(Piece(left, right, function), facts)
    if nan in (first[1], last[1]):
        raise NoClosedForm("the function keeps oscillating, so its critical points cannot be listed")
    points = sign_charts.zeros(sign_charts.derivative(function), left, right, facts)
    return [first, *((point, _value_at(function, point, facts)) for point in points), last]


def _value_at(function: Expr, point: Expr, facts: Facts) -> Expr:
    """A value with a root in it is shortened only for a caller who may show it."""
    if not facts.isolates and point.has(Implicit):
        return inserted(function, {x: point})
    return tidy(implicit.value_at(function, point))


def _listed(name: str, levels: list[Level]) -> list[Step]:
    if len(levels) == 2 and levels[0][1] == levels[1][1]:
        return [Step("monotone", f"On {interval_text(levels[0][0], levels[1][0])}, {name} is constant:", levels[0][1])]
    places = sympy.Tuple(*(place for place, _ in levels))
    return [
        Step("critical points", f"No zero of its derivative is missed, so {name} is monotone between x =", places),
        Step("values", f"There {name} has the values or limits", sympy.Tuple(*(value for _, value in levels))),
    ]


def _variation(structure: Structure, facts: Facts) -> Form:
    pieces = _slopes(structure)
    for piece in pieces:
        for place, value in _limits(piece, facts):
            if value is nan or is_infinite(value):
                return Form(oo, steps=(Step("envelope", "φ′ has no finite limit towards x =", place),))
    levels = [_levels(piece, facts) for piece in pieces]
    values = [value for found in levels for _, value in found]
    if not facts.isolates and any(value.has(Implicit) for value in values):
        raise NoClosedForm("a critical point has no closed form")
    total = tidy(sympy.Add(*(facts.magnitude(tidy(b - a)) for a, b in pairwise(values))))
    steps = [step for found in levels for step in _listed("φ′", found)]
    return Form(total, steps=(*steps, Step("variation", "The sizes of the changes, jumps included, add up to", total)))


def _largest(levels: list[Level], facts: Facts) -> tuple[Expr, tuple[Expr, ...]]:
    """The largest value and its places. Values that the facts do not order stay under a Max."""
    kept: dict[Expr, list[Expr]] = {}
    for place, value in levels:
        orders = {other: _order(value, other, facts) for other in kept}
        if equal := [other for other, order in orders.items() if order == {0}]:
            kept[equal[0]].append(place)
        elif not any(1 not in order for order in orders.values()):
            kept = {other: places for other, places in kept.items() if -1 in orders[other]} | {value: [place]}
    if len(kept) > 1:
        return sympy.Max(*kept, evaluate=False), ()
    ((value, places),) = kept.items()
    return value, tuple(dict.fromkeys(places))


def _order(first: Expr, second: Expr, facts: Facts) -> frozenset[int]:
    if first == second or is_infinite(first) or is_infinite(second):
        return frozenset((facts.compare(first, second),))
    if not facts.isolates and (gap := inserted(first - second, dict(facts.names))).has(Implicit):
        return frozenset((sign,)) if (sign := enclose(sealed(gap)).sign) else ANY
    return facts.narrowed(tidy(first - second))


def _size(value: Expr, facts: Facts) -> Expr:
    return oo if is_infinite(value) else _tidied(facts.magnitude(value), facts)


def _tidied(value: Expr, facts: Facts) -> Expr:
    return value if not facts.isolates and value.has(Implicit) else tidy(value)


def _lipschitz(structure: Structure, facts: Facts) -> Form:
    for point, (before, after) in zip(structure.breakpoints, pairwise(structure.pieces), strict=True):
        limits = [end_limits.limit(p.phi, End(point.point, side), facts) for p, side in ((before, 1), (after, -1))]
        if nan in limits or any(facts.compare(limit, point.value) for limit in limits):
            return Form(oo, steps=(Step("jump", "φ is not continuous at x =", point.point),), places=(point.point,))
    pieces = _slopes(structure)
    for place, value in (level for piece in pieces for level in _limits(piece, facts)):
        if is_infinite(value):
            return Form(oo, steps=(Step("envelope", "φ′ is unbounded towards x =", place),), places=(place,))
    levels = [_levels(piece, facts) for piece in pieces]
    value, places = _largest([(place, _size(value, facts)) for found in levels for place, value in found], facts)
    steps = [step for found in levels for step in _listed("φ′", found)]
    return Form(
        value, steps=(*steps, Step("supremum", "φ is continuous, and the largest size is", value)), places=places
    )


def _extreme(direction: int, structure: Structure, facts: Facts) -> Form:
    pieces = structure.pieces
    for place, value in (level for piece in pieces for level in _limits(piece, facts)):
        if value == direction * oo:
            return Form(value, steps=(Step("envelope", "φ is unbounded towards x =", place),), places=(place,))
    levels = [_levels(piece, facts) for piece in pieces]
    everywhere = [*(level for found in levels for level in found), *((p.point, p.value) for p in structure.breakpoints)]
    value, places = _largest([(place, _tidied(direction * value, facts)) for place, value in everywhere], facts)
    value = _tidied(direction * value, facts)
    steps = [step for found in levels for step in _listed("φ", found)]
    last = Step(
        "extreme", f"With the values at the breakpoints, the {'largest' if direction > 0 else 'least'} is", value
    )
    return Form(value, steps=(*steps, last), places=places)


def _compensation(structure: Structure, facts: Facts) -> Form:
    alphas = {side: _slope(side, structure, facts).formula for side in (1, -1)}
    if any(alpha is nan or is_infinite(alpha) for alpha in alphas.values()):
        return Form(nan, steps=(Step("definition", "C needs two finite slopes."),))
    levels: list[Level] = []
    steps: list[Step] = []
    for side, alpha in alphas.items():
        total, found = S.Zero, [(S.Zero, S.Zero)]
        for piece in _residuals(structure, side, alpha, facts):
            gains, used = _running_integral(piece, facts)
            steps += used
            end, last = gains[-1]
            if is_infinite(last):
                step = Step("primitive", "∫(φ(t) − αt) dt is unbounded towards x =", side * end)
                return Form(oo, steps=distinct((*steps, step)))
            found += [(side * place, tidy(side * gain + total)) for place, gain in gains]
            total = found[-1][1]
        steps += _listed("∫₀ˣ (φ(t) − αt) dt", found[::side])
        levels += found
    value, places = _largest([(place, _size(value, facts)) for place, value in levels], facts)
    return Form(value, steps=distinct((*steps, Step("supremum", "The largest size is", value))), places=places)


def _residuals(structure: Structure, side: int, alpha: Expr, facts: Facts) -> Piecewise:
    """φ(x) − αx on one half-line, as a function of the distance from 0, from 0 outward."""
    whole = Piecewise(structure.pieces, facts.compare)
    outward = whole.within(S.Zero, oo) if side > 0 else whole.within(-oo, S.Zero).pulled_back(S.NegativeOne)
    return outward.map(lambda piece: piece.phi - side * alpha * x)


def _lasting_sign(function: Expr, facts: Facts) -> int:
    """The sign of the limit of x·f at +∞, if there is one. Unless that is 0, the integral of f diverges."""
    try:
        value = end_limits.limit(x * function, End(oo, 1), facts)
    except Split:
        raise
    except Undecided:
        return 0
    return 0 if value is nan else facts.compare(value, S.Zero)


@remembered(64)
def _running_integral(piece: Piece, facts: Facts) -> tuple[list[Level], list[Step]]:
    """The integral from the left end up to each zero of the function, and up to the right end."""
    left, right, function = piece
    if not (facts.isolates or parameters_in(function)) and (rate := only_rate(function)) != 1:
        # So formulas that differ only in scale share the work.
        factor, shape = inserted(function, {x: x / rate}).as_content_primitive()
        gains, used = _running_integral(Piece(left * rate, right * rate, shape), facts)
        return [(place / rate, gain * factor / rate) for place, gain in gains], used
    if not all(is_infinite(end) or end_limits.is_regular(function, end, facts) for end in (left, right)):
        raise NoClosedForm(f"{shortened(function)} is not analytic at a breakpoint")
    if is_infinite(right) and (sign := _lasting_sign(function, facts)):
        return [(right, sign * oo)], []
    change = scaled(function, facts)
    low, high = (change.direction * change.inner(end) for end in (left, right))
    low, high = -oo if low.free_symbols else low, oo if high.free_symbols else high
    outward = change.direction * (change.slope * x + change.offset)
    lasting, fading = S.Zero, S.Zero
    steps: list[Step] = []
    for coefficient, part in change.parts:
        found = primitive(part.xreplace({x: change.direction * x}), low, high)
        weight = coefficient * change.direction / change.slope
        lasting += weight * inserted(found.lasting, {x: outward})
        fading += weight * inserted(found.fading, {x: outward})
        steps += found.steps

    def at(point: Expr) -> Expr:
        if is_infinite(point):
            return end_limits.limit(lasting, End(oo, 1), facts)
        return inserted(lasting + fading, {x: point})

    if fading == 0:
        right = (sign_charts.one_period(lasting, left, right, facts) or (left, right))[1]
    if (last := at(right)) is nan:
        raise NoClosedForm("the integral keeps oscillating, so its extremes cannot be listed")
    if is_infinite(last):
        return [(right, last)], steps
    start = at(left)
    inner = [(point, at(point) - start) for point in sign_charts.zeros(function, left, right, facts)]
    return [*inner, (right, last - start)], steps
