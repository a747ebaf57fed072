"""What a derivative asks of pieces: the slope at an end, and the piece in which each value of the argument lies."""

from __future__ import annotations

from collections.abc import Sequence

from sympy import Expr, S, nan

from symsig.activation.pieces.oracle import Oracle
from symsig.certified.expressions.stable_forms import x
from symsig.certified.piecewise import Piece, Piecewise, total
from symsig.certified.tails.ends import End


def one_sided_slope(piece: Piece, end: End, level: Expr, oracle: Oracle) -> Expr:
    """The limit of (φ − level)/(x − end) at an end of the piece. It is nan or infinite only if no finite one exists."""
    if not piece.function.is_rough:
        if (limit := oracle.limit(piece.phi, end)) is nan or oracle.compare(limit, level):
            return nan
        # By the mean value theorem, a limit of φ′ is one of the quotient.
        if (slope := oracle.limit(piece.function.derivative.expr, end)) is not nan:
            return slope
    return oracle.limit((piece.phi - level) / (x - end.point), end)


def places(argument: Piece, cuts: Sequence[Expr], oracle: Oracle) -> Piecewise:
    """Where the expression lies among increasing cuts: 2i if just i are below it, and 2i + 1 if it is the next one.

    That is the sum over the cuts of 1 + sign(expression − cut).
    """
    sides = (oracle.signs(argument.holding(argument.phi - cut)) for cut in cuts)
    return total([Piecewise(each, oracle.compare) for each in ([argument.holding(S(len(cuts)))], *sides)])
