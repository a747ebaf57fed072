"""How φ grows: the slopes α₊ and α₋, the growth exponent, the class, and whether φ is a polynomial."""

from __future__ import annotations

from functools import cmp_to_key

import sympy
from sympy import Expr

from symsig.activation import Activation
from symsig.certified.expressions import constants, priced
from symsig.certified.expressions.stable_forms import x
from symsig.certified.piecewise import Piece
from symsig.certified.smooth import limit_of, smooth
from symsig.certified.tails.ends import End
from symsig.certified.tails.envelopes import Envelope
from symsig.certified.tails.monomials import CONSTANT, T
from symsig.certified.zeros import roots
from symsig.coordinates.signature import shape
from symsig.coordinates.signature.result import Taxonomy
from symsig.errors import Undecided
from symsig.exact.algebra import sympy_limits
from symsig.runtime.caches import remembered


def _outermost(activation: Activation, side: int) -> tuple[Piece, End]:
    return activation.pieces[-1 if side > 0 else 0], End(side * sympy.oo, side)


@remembered(128)
def slope(activation: Activation, side: int) -> Expr:
    """lim φ(x)/x as x → side·∞: a constant, ±∞, or nan if it does not exist.

    sympy's limit is used when the envelope confirms it. Otherwise the envelope's own leading coefficient is.
    """
    piece, end = _outermost(activation, side)
    proved = side * piece.function.decide(end, lambda envelope: limit_of(envelope.times(CONSTANT / T)), "the slope")
    return sympy_limits.confirmed_limit(piece.phi / x, end.point, proved)


def _tails(activation: Activation) -> list[Envelope]:
    return [piece.function.leading(end) for piece, end in (_outermost(activation, side) for side in (-1, 1))]


def growth_exponent(activation: Activation) -> Expr:
    """The infimum of the a >= 0 for which φ = O(|x|ᵃ)."""
    by_size = cmp_to_key(constants.compare)
    tails = _tails(activation)
    reached = max([sympy.S.Zero, *(tail.order.degree for tail in tails if tail.is_sharp)], key=by_size)
    if any(constants.compare(tail.order.degree, reached) > 0 for tail in tails):
        raise Undecided("the tail envelope bounds the growth from above only")
    return reached


def taxonomy(activation: Activation) -> Taxonomy:
    """A0 if φ is bounded, A1 if it is not but is O(|x|), and A>1 if it grows faster than that."""
    tails = _tails(activation)
    if any(tail.is_sharp and (tail.order / T).trend > 0 for tail in tails):
        return "A>1"
    ends = [
        (piece, End(point, side)) for piece in activation.pieces for point, side in ((piece.left, -1), (piece.right, 1))
    ]
    singular = [piece.function.leading(end) for piece, end in ends[1:-1] if not piece.function.is_regular_at(end.point)]
    if any(envelope.order.trend > 0 for envelope in singular):
        raise Undecided("φ is not shown to be bounded near a breakpoint, which the classes assume")
    if all(tail.order.trend <= 0 for tail in tails):
        return "A0"
    if all((tail.order / T).trend <= 0 for tail in tails) and any(t.is_sharp and t.order.trend > 0 for t in tails):
        return "A1"
    raise Undecided("the tail envelope bounds the growth from above only")


def is_polynomial(activation: Activation) -> bool:
    """Whether φ equals one polynomial at every point."""
    first, *others = pieces = activation.pieces
    if not all(piece.phi.is_polynomial(x) for piece in pieces):
        # A polynomial that is O(|x|ᵃ) has degree at most a, so its higher derivatives vanish.
        tails = [tail for tail in _tails(activation) if not tail.is_zero]
        if any(tail.is_sharp and (tail.order.trend < 0 or not tail.order.degree.is_finite) for tail in tails):
            return False
        degrees = [tail.order.degree for tail in tails]
        if not all(degree.is_finite for degree in degrees):
            raise Undecided("the tail envelope bounds the growth from above only")
        order = 1 + max([0, *(int(constants.enclose(degree).fractions()[1]) for degree in degrees)])
        for piece in pieces:
            if roots.is_somewhere_nonzero(piece.function, piece.left, piece.right, order):
                return False
        for piece in pieces:
            if piece.function.is_rough or not roots.vanishes(
                smooth(priced.diff(piece.phi, x, order)), piece.left, piece.right
            ):
                raise Undecided("could not tell whether the higher derivatives vanish")
        # Each piece is a polynomial now, though perhaps in disguise: they agree if they join smoothly.
        for point in activation.breakpoints:
            before, after = point.before.function, point.after.function
            for _ in range(order):
                if constants.compare(before.limit(End(point.point, 1)), after.limit(End(point.point, -1))):
                    return False
                before, after = before.derivative, after.derivative
    elif not all(roots.vanishes(smooth(piece.phi - first.phi), piece.left, piece.right) for piece in others):
        return False
    return shape.is_continuous(activation)
