"""Numerical probes that show, at little cost, that algebra would search in vain. Nothing rests on them.

Each evaluates a formula with its transcendental functions disturbed in a way that their identities survive. What the
algebra could cancel then still cancels, so a result that changes shows that they do not.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise

import sympy
from sympy import Expr

from symsig.arithmetic import doubles
from symsig.arithmetic.doubles import Doubles, OutOfRange
from symsig.certified.expressions import constants
from symsig.certified.expressions.enclosures import in_doubles
from symsig.certified.expressions.program import NAMES
from symsig.certified.expressions.stable_forms import varies, x
from symsig.certified.piecewise import Piece, Piecewise
from symsig.certified.smooth import Smooth, smooth
from symsig.certified.zeros import roots
from symsig.errors import Undecided
from symsig.runtime.caches import remembered

_STRETCH = Doubles.of(Fraction(5, 4))
_SATURATING = ("tanh", "sigmoid", "sech", "softplus", "atan", "asinh")
_OF_THE_CLASS = ("sin", "cos", "erf", "erfc")
_EXPONENTIAL = ("exp", "sinh", "cosh", "tanh", "sech", "sigmoid", "softplus", "erf", "erfc")
_GRID = tuple(Fraction(k, 31) for k in (-260, -130, -67, -29, -9, 10, 33, 71, 140, 270))
_BRACKET_BITS = 10


def _value(expr: Expr, point: Doubles, call: Callable[[str, Smooth], Doubles]) -> Doubles:
    """At a point, where `call` gives the value of each outermost function from its name and argument."""
    if not varies(expr):
        return in_doubles(expr)
    if expr == x:
        return point
    if expr.is_Add or expr.is_Mul:
        first, *others = (_value(argument, point, call) for argument in expr.args)
        return sum(others, first) if expr.is_Add else math.prod(others, start=first)
    if expr.is_Pow and expr.exp.is_Integer and expr.exp.p > 0:
        return _value(expr.base, point, call) ** expr.exp.p
    if expr.func not in NAMES:
        raise Undecided("the probe does not apply")
    return call(NAMES[expr.func], smooth(expr.args[0]))


def _stretched(function: Smooth, position: Fraction, stretch: Doubles) -> Doubles:
    """With tanh(k·u) for tanh u, and so on. softplus(k·u)/k keeps the difference u from its mirror image."""
    point = Doubles.of(position)

    def call(name: str, argument: Smooth) -> Doubles:
        if name not in (*_SATURATING, *_OF_THE_CLASS):  # an exponential might cancel a pole
            raise Undecided("the probe does not apply")
        inner = argument.quick_series(point, 1)[0]
        value = doubles.FUNCTIONS[name](inner * stretch if name in _SATURATING else inner)
        return value / stretch if name == "softplus" else value

    return _value(function.form, point, call)


@remembered(256)
def has_saturation(expr: Expr) -> bool:
    """Whether tanh or its like is seen not to cancel from an expression without parameters. False says nothing."""
    with suppress(Undecided, OutOfRange):
        function = smooth(expr)
        return bool((_stretched(function, _GRID[6], doubles.ONE) - _stretched(function, _GRID[6], _STRETCH)).sign)
    return False


def survives_folding(pieces: Sequence[Piece], parity: int, mean: Expr) -> bool:
    """Whether tanh or its like is seen to stay in f(mean + x) + parity·f(mean − x). False says nothing."""

    def folded(piece: Piece, position: Fraction, stretch: Doubles) -> Doubles:
        image = 2 * constants.fraction(mean) - position
        other = Piecewise(pieces).around(constants.rational(image))
        own = _stretched(piece.function, position, stretch)
        return own if other is None else own + _stretched(other.function, image, stretch) * parity

    for piece in pieces if mean.is_Rational else ():
        with suppress(Undecided, OutOfRange):
            *_, position = roots.sample_points(piece.left, piece.right)
            if (folded(piece, position, doubles.ONE) - folded(piece, position, _STRETCH)).sign:
                return True
    return False


@remembered(64)
def has_mixed_zero(function: Smooth, left: Expr, right: Expr) -> bool:
    """Whether a zero is seen that is neither one of a polynomial in x nor one of a formula in exponentials alone.

    One of the first kind stays if the x inside the functions moves, and one of the second if the x outside does.
    """

    def apart(outside: Doubles, inside: Doubles) -> Doubles:
        def call(name: str, argument: Smooth) -> Doubles:
            if name not in _EXPONENTIAL or argument.form.has(sympy.log, sympy.asinh, sympy.sin, sympy.cos):
                raise Undecided("the probe does not apply")
            return doubles.FUNCTIONS[name](argument.quick_series(inside, 1)[0])

        return _value(function.form, outside, call)

    with suppress(Undecided, OutOfRange):
        for zero in _brackets(function, left, right):
            moved = zero * _STRETCH
            if apart(zero, moved).sign and apart(moved, zero).sign:
                return True
    return False


def _brackets(function: Smooth, left: Expr, right: Expr) -> Iterator[Doubles]:
    """Narrow intervals around the changes of sign that a coarse grid shows."""
    inside = (point for point in _GRID if _is_inside(point, left, right))
    for (low, sign), (high, other) in pairwise((point, function.sign_at(point)) for point in inside):
        if sign * other < 0:
            for _ in range(_BRACKET_BITS):
                middle = (low + high) / 2
                low, high = (middle, high) if function.sign_at(middle) == sign else (low, middle)
            yield Doubles.between(low, high)


def _is_inside(point: Fraction, left: Expr, right: Expr) -> bool:
    exact = constants.rational(point)
    return constants.compare(left, exact) < 0 < constants.compare(right, exact)
