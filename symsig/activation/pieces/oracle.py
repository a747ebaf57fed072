"""The questions about signs that cutting a term raises, and their answers where every number has a value.

An oracle answers rightly or raises `Undecided`. That for parameters is in `exact.pieces.parametric`.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Protocol

import sympy
from sympy import Expr, S

from symsig.arithmetic.interval import Indeterminate
from symsig.certified.expressions import constants, opaque
from symsig.certified.expressions.stable_forms import Switch, varies, x
from symsig.certified.piecewise import Piece
from symsig.certified.smooth import smooth
from symsig.certified.tails.ends import End
from symsig.certified.zeros import roots
from symsig.errors import Undecided

Span = tuple[Expr, Expr]

_WINDOW_BITS = (20, 80, 320, 1280)  # each window around a point is tried only if the one before holds too much
_LARGEST_POWER = 1000  # that is multiplied out once an exponent turns out to be whole


class Oracle(Protocol):
    def parameter(self, name: str) -> Expr:
        """What a name other than x and pi stands for."""

    def compare(self, first: Expr, second: Expr) -> int:
        """The sign of first − second. Either may be infinite."""

    def signs(self, piece: Piece) -> list[Piece]:
        """The open intervals between the zeros of the expression, with its sign on each; 0 if it vanishes."""

    def chosen(self, piece: Piece, choice: Callable[[int], Expr], kink: bool = False) -> list[Piece]:
        """`choice` of the sign of the expression. With `kink`, the choices agree where the expression is zero."""

    def raised(self, piece: Piece, exponent: Expr) -> list[Piece]:
        """A power of an expression that is positive on the piece."""

    def is_constant(self, piece: Piece) -> bool:
        """Whether the expression takes one value only. If not, it takes each value only at isolated points."""

    def as_whole(self, constant: Expr) -> Expr:
        """The integer that the constant is, or the constant itself if it is shown to be none."""

    def limit(self, expr: Expr, end: End) -> Expr:
        """The one-sided limit, which is nan if it is shown not to exist."""

    def continues(self, piece: Piece, value: Expr) -> bool:
        """Whether the expression is shown to be analytic at its right end, with this value there."""

    def reach(self, piece: Piece) -> Span:
        """An open interval that holds every value of the expression."""

    def windows(self, point: Expr) -> Iterator[Span]:
        """Ever smaller open intervals around the point."""


class Numbers(Oracle):
    """Answers from enclosures. A sign that changes infinitely often stays in the expression as a `Switch`."""

    def parameter(self, name: str) -> Expr:
        raise TypeError(f"{name} has no value")

    def compare(self, first: Expr, second: Expr) -> int:
        return constants.compare(first, second)

    def signs(self, piece: Piece) -> list[Piece]:
        if not varies(piece.phi):
            return [piece.holding(S(constants.sign(piece.phi)))]
        return [Piece(a, b, S(sign)) for a, b, sign in roots.sign_changes(piece.phi, piece.left, piece.right)]

    def chosen(self, piece: Piece, choice: Callable[[int], Expr], kink: bool = False) -> list[Piece]:
        left, right, expr = piece
        try:
            return [signed.holding(choice(int(signed.phi))) for signed in self.signs(piece)]
        except Undecided as failure:
            if not (isinstance(failure, roots.Oscillating) or (kink and left == right)):
                raise
        with suppress(Undecided):
            if kink and varies(expr) and len(taken := roots.signs_taken(piece.function, left, right)) == 1:
                return [piece.holding(choice(taken.pop()))]
        # The polynomial in the sign s that takes each choice at s = −1, 0, 1.
        sign, odd, even = Switch(expr), (choice(1) - choice(-1)) / 2, (choice(1) + choice(-1)) / 2
        return [piece.holding(odd * sign + (even if kink else choice(0) + (even - choice(0)) * sign**2))]

    def raised(self, piece: Piece, exponent: Expr) -> list[Piece]:
        inner, power = piece.phi.as_base_exp()
        if power.is_Integer and power % 2 == 0 and varies(inner):  # √(u²) = |u|
            sizes = self.chosen(piece.holding(inner), lambda sign: sign * inner, kink=True)
            return [size.holding(opaque.power(size.phi, power * exponent)) for size in sizes]
        return [piece.holding(opaque.power(piece.phi, exponent))]

    def is_constant(self, piece: Piece) -> bool:
        if piece.function.is_rough:
            raise Undecided(f"could not tell whether {constants.shortened(piece.phi)} is constant on some interval")
        return roots.vanishes(piece.function.derivative, piece.left, piece.right)

    def as_whole(self, constant: Expr) -> Expr:
        if constant.is_Rational:
            return constant
        if (enclosure := constants.enclose(constant)).finite and enclosure.exponent < enclosure.prec:
            low, high = enclosure.fractions()
            nearest = sympy.Integer(math.ceil(low))
            if nearest.p > high or (high - low < 1 and constants.compare(constant, nearest)):
                return constant
            if high - low < 1 and abs(nearest) <= _LARGEST_POWER:
                return nearest
        raise Undecided(f"could not tell whether the exponent {constants.shortened(constant)} is a whole number")

    def limit(self, expr: Expr, end: End) -> Expr:
        return smooth(expr).limit(end)

    def continues(self, piece: Piece, value: Expr) -> bool:
        try:
            regular = piece.function.is_regular_at(piece.right)
            return regular and constants.compare(piece.function.exact_at(piece.right), value) == 0
        except Undecided:
            return False

    def reach(self, piece: Piece) -> Span:
        if piece.phi == x:
            return piece.left, piece.right
        values = roots.value_range(piece.function, piece.left, piece.right)
        low, high = -sympy.oo, sympy.oo
        # A value may be an end of its enclosure, so the interval goes on to the next whole number.
        with suppress(Indeterminate):
            low = sympy.Integer(math.ceil(values.lower.fractions()[0]) - 1)
        with suppress(Indeterminate):
            high = sympy.Integer(math.floor(values.upper.fractions()[1]) + 1)
        return low, high

    def windows(self, point: Expr) -> Iterator[Span]:
        # Near 0, as for log(x) or sin(1/x), a function tends to change on the scale of the point itself.
        smallness = min(max(0, -constants.enclose(point).exponent), _WINDOW_BITS[-1]) if point != 0 else 0
        for bits in _WINDOW_BITS:
            step = sympy.Rational(1, 1 << (bits + smallness))
            yield point - step, point + step
