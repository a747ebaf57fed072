"""The floor of an analytic expression, as constant pieces. Each level is found by bisection on whole numbers."""

from __future__ import annotations

import math
from collections.abc import Iterator

from sympy import Expr, Integer

from symsig.activation.pieces.oracle import Oracle
from symsig.certified.expressions import constants
from symsig.certified.piecewise import Piece
from symsig.certified.zeros.roots import Oscillating
from symsig.errors import InputError, Undecided
from symsig.syntax.limits import MAX_STEPS
from symsig.syntax.traversal import Span

_ENDLESS = "This may jump infinitely often, which is not supported. Bound x in it, as in round(3*clip(x, 0, 1))/3."
_FAR = (-MAX_STEPS, MAX_STEPS)
_WIDEST = 1 << 400  # each bit is one level of recursion


def floor_of(piece: Piece, oracle: Oracle, source: str, span: Span) -> list[Piece]:
    """Raises `InputError` for steps that are too many, or are not shown to end."""

    def crosses(part: Piece, level: int) -> bool:
        return len(oracle.signs(part.holding(piece.phi - level))) > 1

    def bound(side: int, reach: Expr) -> int:
        """A whole number that the expression stays strictly inside of, but for single points."""
        if not (constants.is_infinite(reach) or reach.free_symbols):
            return side * (math.floor(max(constants.enclose(side * reach).fractions())) + 1)
        for level in (side << bits for bits in (0, 4, 8, 16, 32)):
            if all(signed.phi == -side for signed in oracle.signs(piece.holding(piece.phi - level))):
                return level
        raise InputError(_ENDLESS, source, span)

    def levels(part: Piece, low: int, high: int) -> Iterator[Piece]:
        """The values on the part lie from `low` to below `high`."""
        if high - low == 1:
            yield part.holding(Integer(low))
            return
        middle = (low + high) // 2
        sides = oracle.signs(part.holding(piece.phi - middle))
        if len(sides) > 1 and high - low > 2 * MAX_STEPS and any(crosses(part, middle + k) for k in _FAR):
            raise InputError(f"This passes the limit of {MAX_STEPS:,} steps. Use fewer levels.", source, span)
        for signed in sides:
            yield from levels(signed, low, middle) if signed.phi < 0 else levels(signed, middle, high)

    if piece.phi.is_Rational:
        return [piece.holding(Integer(piece.phi.p // piece.phi.q))]
    try:
        low, high = map(bound, (-1, 1), oracle.reach(piece))
        if high - low > _WIDEST:
            raise Undecided("the argument of a floor is not known closely enough")
        return list(levels(piece, low, high))
    except Oscillating:
        raise InputError(_ENDLESS, source, span) from None
