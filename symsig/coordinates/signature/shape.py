"""What φ and φ′ do on the whole line: TV(φ′), the Lipschitz constant, the extremes, continuity and monotonicity."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import TypeVar

import sympy
from sympy import Expr

from symsig.activation import Activation
from symsig.arithmetic.interval import ZERO, Indeterminate, Interval, maximum
from symsig.certified.expressions import constants
from symsig.certified.expressions.accuracy import Accuracy
from symsig.certified.expressions.constants import enclose
from symsig.certified.integrals import switches
from symsig.certified.piecewise import Piece
from symsig.certified.quantities import extrema
from symsig.certified.smooth import Smooth
from symsig.certified.tails.ends import End
from symsig.certified.zeros import roots
from symsig.certified.zeros.zones import Diverges, outline
from symsig.errors import Undecided
from symsig.runtime.caches import remembered
from symsig.values import Value

Answer = TypeVar("Answer")

_SLOW_TAIL = "the function oscillates, and its envelope does not narrow fast enough to give the digits"


def each(jobs: Iterable[Callable[[], Answer]]) -> list[Answer]:
    """The results of all the jobs. One that shows divergence settles the matter even if another is undecided."""
    results, failure = [], None
    for job in jobs:
        try:
            results.append(job())
        except Undecided as error:
            failure = failure or error
    if failure:
        raise failure
    return results


@remembered(64)
def slope_variation(activation: Activation, accuracy: Accuracy) -> Value:
    """TV(φ′): the variation of φ′ on each piece, plus the size of each of its jumps."""

    def enclosure(bits: int) -> Interval:
        for piece, side in () if activation.may_jump else ((activation.pieces[0], -1), (activation.pieces[-1], 1)):
            if piece.function.is_rough:
                with suppress(Undecided):
                    extrema.check_straightens(piece.function, End(side * sympy.oo, side))
        jobs = (partial(extrema.variation, p.function.derivative, p.left, p.right, bits) for p in activation.pieces)
        smooth_part = sum(each(jobs), ZERO)
        return sum((abs(enclose(point.slope_jump, bits)) for point in activation.breakpoints), smooth_part)

    try:
        return accuracy.refined(enclosure, _SLOW_TAIL)
    except Diverges as finding:
        return accuracy.exact(sympy.oo, f"φ′ {finding}")


@remembered(64)
def lipschitz(activation: Activation, accuracy: Accuracy) -> Value:
    """sup|φ′| for a continuous φ."""

    def enclosure(bits: int) -> Interval:
        return maximum(
            each(
                partial(extrema.supremum, piece.function.derivative, piece.left, piece.right, direction, bits)
                for piece in activation.pieces
                for direction in (1, -1)
            )
        )

    with suppress(Undecided):
        if not is_continuous(activation):
            return accuracy.exact(sympy.oo, "φ is not continuous")
    try:
        value = accuracy.refined(enclosure, _SLOW_TAIL)
    except Diverges as finding:
        return accuracy.exact(sympy.oo, f"φ′ {finding}")
    is_continuous(activation)  # raises if that is undecided
    return value


@remembered(128)
def extreme(activation: Activation, direction: int, accuracy: Accuracy) -> Value:
    """The supremum of φ (direction 1) or its infimum (-1)."""

    def enclosure(bits: int) -> Interval:
        found = each(partial(extrema.supremum, p.function, p.left, p.right, direction, bits) for p in activation.pieces)
        _refuse_unlisted_jumps(activation)
        found += [enclose(point.value, bits) * direction for point in activation.breakpoints]
        return maximum(found) * direction

    try:
        return accuracy.refined(enclosure, _SLOW_TAIL)
    except Diverges as finding:
        return accuracy.exact(direction * sympy.oo, f"φ {finding}")


def _refuse_unlisted_jumps(activation: Activation) -> None:
    if activation.may_jump and any(piece.function.is_rough for piece in activation.pieces):
        raise Undecided("the function may have infinitely many jumps")


def is_continuous(activation: Activation) -> bool:
    if not activation.may_jump:
        return True
    failure = None
    for point in activation.breakpoints:
        try:
            if not point.is_continuous:
                return False
        except Undecided as error:
            failure = error
    _refuse_unlisted_jumps(activation)
    if failure:
        raise failure
    return True


@remembered(64)
def directions(activation: Activation, accuracy: Accuracy) -> frozenset[int]:
    """1 if φ rises somewhere, and -1 if it falls somewhere. It is monotone unless it does both."""
    seen: set[int] = set()
    with suppress(Undecided):
        for piece in activation.pieces:
            seen.update(_some_directions(piece, accuracy))
    for point in activation.breakpoints if activation.may_jump and len(seen) < 2 else ():
        before, after = point.limits
        if sympy.nan in point.limits:
            return frozenset((-1, 1))
        seen |= {constants.compare(point.value, before), constants.compare(after, point.value)} - {0}
    for piece in activation.pieces:
        if len(seen) < 2:
            _refuse_unlisted_jumps(activation)
            seen |= _all_directions(piece.function.derivative, piece.left, piece.right) - {0}
    return frozenset(seen)


def _some_directions(piece: Piece, accuracy: Accuracy) -> Iterator[int]:
    """Signs that φ′ is shown to take. Being analytic and not zero, it takes the weak sign of a segment strictly."""
    slope = piece.function.derivative
    if slope.is_constant and slope.expr.is_Rational:
        yield from {constants.sign(slope.expr)} - {0}
        return
    for point in roots.sample_points(piece.left, piece.right):
        with suppress(Indeterminate):
            yield from {slope.sign_at(point) or slope.series(Interval.of(point), 2)[0].sign} - {0}
    if not roots.vanishes(slope, piece.left, piece.right):
        for end in (End(piece.left, -1), End(piece.right, 1)):
            if end.is_infinite:
                yield from {level.sign for level in slope.leading(end).recurring} - {0}
        found = outline(slope, piece.left, piece.right, accuracy.bits + 12, (0, 0))
        yield from {segment.sign for segment in found.segments} - {0}


def _all_directions(slope: Smooth, left: Expr, right: Expr) -> set[int]:
    """Every sign that φ′ takes on a piece."""
    if slope.is_rough:
        return set().union(*(_all_directions(*part) for part in switches.one_period(slope, left, right)))
    return roots.signs_taken(slope, left, right)
