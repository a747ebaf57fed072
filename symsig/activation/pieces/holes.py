"""Where a term has no value: the witness, the search for one among infinitely many zeros, and the message."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass

from sympy import Expr

from symsig.certified.expressions.constants import is_infinite, rational, shortened
from symsig.certified.expressions.stable_forms import Switch
from symsig.certified.piecewise import Piece
from symsig.certified.zeros import roots
from symsig.errors import DomainError, Undecided

_WINDOW = 16  # how far to look for a witness in an expression that may have infinitely many zeros


@dataclass(frozen=True)
class Hole:
    """A point or open interval without a value or, unless `is_shown`, one where that could not be decided.

    With `has_exceptions`, isolated points of the interval may have one, as (−2)ˣ has at the integers.
    """

    left: Expr
    right: Expr
    reason: str
    is_shown: bool = True
    has_exceptions: bool = False


class NoValue(DomainError):
    """`hole` is the witness. It lies in the interval, and is in the variable, that was asked about."""

    hole: Hole


def no_value(hole: Hole, source: str, span: tuple[int, int] | None) -> NoValue:
    left, right = shortened(hole.left), shortened(hole.right)
    if hole.left == hole.right:
        place, advice = f"at x = {left}", f"Give it a value there, as in: ... if x != {left} else 0"
    else:
        ranges = {(0, 0): f"{left} < x < {right}", (0, 1): f"x > {left}", (1, 0): f"x < {right}", (1, 1): "any x"}
        place = f"for {ranges[is_infinite(hole.left), is_infinite(hole.right)]}"
        place += ", but perhaps at isolated points" if hole.has_exceptions else ""
        advice = "An activation needs a value at every x: use abs, max or a conditional, as in: ... if x > 0 else 0"
    error = NoValue(f"The formula is not defined {place}: {hole.reason}. {advice}", source, span)
    error.hole = hole
    return error


def listed(cut: Callable[[Piece], Iterable[Piece]], piece: Piece) -> list[Piece]:
    """The pieces that `cut` makes, or its `NoValue`. Where they may never end, only a witness on a window counts.

    That an expression stays in a domain is not enough: each touch of the edge is a kink, as in asin(sin(x)).
    """
    with suppress(roots.Oscillating):
        return list(cut(piece))
    if piece.phi.has(Switch):
        raise Undecided("could not show that the formula is defined between its infinitely many kinks")
    middle = rational(roots.interior_point(piece.left, piece.right))
    left, right = (
        middle + side * _WINDOW if is_infinite(end) else end + (middle - end) / _WINDOW
        for end, side in ((piece.left, -1), (piece.right, 1))
    )
    with suppress(roots.Oscillating):
        list(cut(Piece(left, right, piece.phi)))
    raise Undecided("could not show that the formula is defined far out")
