"""Where a supremum, an infimum or a Lipschitz constant lies, and its exact value.

On a piece, the extreme is at a zero of the derivative or is the limit at an end. All of those are listed, and the
ones whose value is certainly not the extreme are dropped.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cmp_to_key

import sympy
from sympy import Expr

from symsig.activation.pieces.structure import Structure
from symsig.arithmetic.interval import COARSE, Interval, maximum
from symsig.certified.expressions import constants
from symsig.certified.expressions.constants import compare, enclose
from symsig.certified.expressions.opaque import inserted
from symsig.certified.piecewise import Piece
from symsig.certified.smooth import Smooth
from symsig.certified.tails import oscillation
from symsig.certified.tails.ends import End
from symsig.certified.zeros import roots
from symsig.claims.terms.surds import recognised
from symsig.errors import Undecided
from symsig.runtime.budget import limited

_MOST_WORK = 1_000_000  # for showing that two peaks are equally high
_FURTHEST_TRIM = 10  # an oscillating tail is cut off within 2**10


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

    def within(self, low: Expr, high: Expr, has_value: Callable[[Expr], bool]) -> Extreme:
        """For a function that was held constant outside [low, high]: without the places that this added."""
        places = []
        for place in self.places:
            if place.end is None:
                is_added = not place.side and place.point in (low, high) and not has_value(place.point)
                places += [] if is_added else [place]
                continue
            left = place.point if compare(place.point, low) >= 0 else low
            right = place.end if compare(place.end, high) <= 0 else high
            places += [Place(left, end=right)] if compare(left, right) < 0 else []
        return replace(self, places=tuple(places))


def locate(structures: Sequence[Structure], name: str, known: Interval, bits: int) -> Extreme:
    """For sup, inf or lipschitz, which lies in `known`. Raises `Undecided` if the critical points cannot be listed.

    The structures are those of the function on open intervals. The extreme is not approached at a finite end of one.
    """
    directions = {"sup": (1,), "inf": (-1,), "lipschitz": (1, -1)}[name]
    breakpoints = [point for structure in structures for point in structure.breakpoints]
    margins = {end for each in structures for end in (each.pieces[0].left, each.pieces[-1].right) if end.is_Rational}
    found = {Place(point.point): point.value for point in breakpoints if name != "lipschitz"}
    for point in breakpoints if name == "lipschitz" else ():
        if constants.reduces_to_zero(point.slope_jump):
            found[Place(point.point)] = point.slopes[0]

    def falls_short(values: Interval) -> bool:
        return all((values * side).below(known * directions[0]) for side in directions)

    for piece in (piece for structure in structures for piece in structure.pieces):
        function = piece.function.derivative if name == "lipschitz" else piece.function
        for place, value in _candidates(function, piece, falls_short, margins):
            if value is sympy.nan:
                raise Undecided("the function has no limit at an end")
            reached = found.get(Place(place.point)) if place.side else None
            if reached is None or constants.is_infinite(value) or not constants.reduces_to_zero(value - reached):
                found[place] = value
    scores = [(place, side * v) for place, v in found.items() for side in directions if side * v != -sympy.oo]

    if not scores:
        raise Undecided("no place of the extreme was found")
    for prec in (64, bits + 64):
        top = maximum(enclose(score, prec) for _, score in scores)
        scores = [(place, score) for place, score in scores if not enclose(score, prec).below(top)]
    values = _with_mirrored_roots([score for _, score in scores])
    simplest = min(values, key=lambda value: (value.has(roots.Root), sympy.count_ops(value)))
    is_tie = all(_soon_zero(value - simplest) for value in values)
    by_size = cmp_to_key(compare)
    places = sorted(dict.fromkeys(place for place, _ in scores), key=lambda place: by_size(place.point))
    return Extreme(simplest * directions[0] if is_tie else None, tuple(places))


def _with_mirrored_roots(values: list[Expr]) -> list[Expr]:
    """Where one root is shown to be minus another, it is written so, which lets a symmetry show."""
    found = sympy.Tuple(*values).atoms(roots.Root)
    pairs = ((root, other) for root in found for other in found if root.high < 0 < other.low)
    with suppress(Undecided):
        mirrored = limited(lambda: {root: -other for root, other in pairs if root.is_same(-other)}, most=_MOST_WORK)
        return [inserted(value, mirrored) for value in values]
    return values


def _soon_zero(constant: Expr) -> bool:
    with suppress(Undecided):
        if len(constant.atoms(roots.Root)) < 2:
            return limited(lambda: constants.reduces_to_zero(constant), most=_MOST_WORK)
    return False


def _trimmed(function: Smooth, end: End, falls_short: Callable[[Interval], bool]) -> Expr:
    """A point beyond which the extreme does not lie, if the tail oscillates; and otherwise the end itself."""
    if end.is_infinite and function.expr.has(sympy.sin, sympy.cos):
        for power in range(_FURTHEST_TRIM):
            start = sympy.Integer(end.side << power)
            left, right = (start, end.point)[:: end.side]
            with suppress(Undecided):
                if falls_short(function.over(constants.closure(left, right, COARSE))):
                    return start
    return end.point


def _candidates(
    function: Smooth, piece: Piece, falls_short: Callable[[Interval], bool], margins: set[Expr]
) -> Iterator[tuple[Place, Expr]]:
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
    low, high = (_trimmed(function, end, falls_short) for end in ends)
    if compare(low, high) < 0:
        zeros = map(recognised, roots.zeros(function.derivative.expr, low, high))
        yield from ((Place(point), function.exact_at(point)) for point in zeros)
        yield from (
            (Place(end.point, end.side), function.limit(end)) for end in ends if end.point in {low, high} - margins
        )
