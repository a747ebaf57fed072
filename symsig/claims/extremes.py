"""Where a supremum, an infimum or a Lipschitz constant lies, and its exact value.

On a piece, the extreme is at a zero of the derivative or is the limit at an end. All of those are listed, and the
ones whose value is certainly not the extreme are dropped.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cmp_to_key

import sympy
from sympy import Expr

from symsig.activation import Activation
from symsig.activation.pieces import Piece
from symsig.certified import constants, oscillation, roots
from symsig.certified.constants import compare, enclose
from symsig.certified.ends import End
from symsig.certified.interval import maximum
from symsig.certified.smooth import Smooth
from symsig.errors import Undecided


@dataclass(frozen=True)
class Place:
    """A point; with `side`, the limit as x comes to it from below (1) or above (-1); with `end`, an open interval."""

    point: Expr
    side: int = 0
    end: Expr | None = None
    period: Expr | None = None


@dataclass(frozen=True)
class Extreme:
    """With a `value`, the extreme lies at every one of the places. Without, it lies at one or more of them."""

    value: Expr | None
    places: tuple[Place, ...]


def locate(activation: Activation, name: str, bits: int) -> Extreme:
    """For sup, inf or lipschitz, if that is finite. Raises `Undecided` if the critical points cannot be listed."""
    directions = {"sup": (1,), "inf": (-1,), "lipschitz": (1, -1)}[name]
    found = [(Place(point.point), point.value) for point in activation.breakpoints if name != "lipschitz"]
    for piece in activation.pieces:
        found += _candidates(piece.function.derivative if name == "lipschitz" else piece.function, piece)
    if any(value is sympy.nan for _, value in found):
        raise Undecided("the function has no limit at an end")
    scores = [(place, side * value) for place, value in found for side in directions if side * value != -sympy.oo]

    for prec in (64, bits + 64):
        top = maximum(enclose(score, prec) for _, score in scores)
        scores = [(place, score) for place, score in scores if not enclose(score, prec).below(top)]
    simplest = min((score for _, score in scores), key=lambda score: (score.has(roots.Root), sympy.count_ops(score)))
    is_tie = all(constants.reduces_to_zero(score - simplest) for _, score in scores)
    return Extreme(simplest * directions[0] if is_tie else None, _merged([place for place, _ in scores]))


def _candidates(function: Smooth, piece: Piece) -> Iterator[tuple[Place, Expr]]:
    left, right = piece.left, piece.right
    if function.is_rough:
        raise Undecided("the function has infinitely many kinks")
    if roots.vanishes(function.derivative, left, right):
        yield Place(left, end=right), function.exact_at(constants.rational(roots.interior_point(left, right)))
        return
    ends = [End(left, -1), End(right, 1)]
    wave = oscillation.as_wave(function.expr) if oscillation.periodic_profile(function.expr) is not None else None
    if wave and all(end.is_infinite for end in ends):
        period = 2 * sympy.pi / wave.frequency
        for point in roots.zeros(function.derivative.expr, -period / 16, period):
            if constants.sign(point) >= 0:
                yield Place(point, period=period), function.exact_at(point)
        return
    yield from (
        (Place(point), function.exact_at(point)) for point in roots.zeros(function.derivative.expr, left, right)
    )
    yield from ((Place(end.point, end.side), function.limit(end)) for end in ends)


def _merged(places: list[Place]) -> tuple[Place, ...]:
    """In order, and without a limit at a point where the extreme is reached."""
    kept = []
    for place in dict.fromkeys(places):
        if place.side and replace(place, side=-place.side) in places:
            place = replace(place, side=0)
        if not (place.side and Place(place.point) in places):
            kept.append(place)
    by_size = cmp_to_key(compare)
    return tuple(sorted(dict.fromkeys(kept), key=lambda place: by_size(place.point)))
