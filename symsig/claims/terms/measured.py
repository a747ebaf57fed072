"""The quantities of a term that have no closed form, as `Real` atoms that are shown to be finite."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

import sympy
from sympy import Expr

from symsig.certified.expressions.accuracy import Accuracy, enclosure_of
from symsig.certified.expressions.reals import Real
from symsig.certified.integrals.quadrature import Integrand
from symsig.certified.piecewise import Piece
from symsig.certified.quantities import definite
from symsig.claims.terms.settings import Settings
from symsig.coordinates.varying_variance import ScaledMean
from symsig.errors import Undecided, Undefined
from symsig.values import Value


class Average(Real):
    """E[h(mean + sigma·G)], which its maker has shown to be finite."""

    __slots__ = ()

    def __new__(cls, label: str, scaled: ScaledMean, sigma: Expr, settings: Settings) -> Average:
        def compute(accuracy: Accuracy) -> Value:
            return scaled.values([Integrand((1,))], sigma, accuracy)[0]

        pieces = sympy.Tuple(*(sympy.Tuple(piece.left, piece.right, piece.phi) for piece in scaled.pieces))
        return super().__new__(
            cls, label, _key(sympy.Tuple(pieces, scaled.mean, sigma), settings), compute, settings.most_bits
        )


def _key(quantity: Expr, settings: Settings) -> Expr:
    """Enclosures are cached by key, and another engine is not to be given these."""
    return sympy.Tuple(quantity, sympy.Symbol(settings.engine.name))


def measure(label: str, key: Expr, compute: Callable[[Accuracy], Value], settings: Settings, first: Accuracy) -> Expr:
    """±∞, an exact value, or a constant that is shown to be finite."""
    constant = Real(label, _key(key, settings), compute, settings.most_bits)
    value = constant.value(first)
    if value.kind == "undefined":
        raise Undefined(f"{label} does not exist: {value.reason}")
    if value.kind == "infinite":
        return sympy.oo if float(value) > 0 else -sympy.oo
    if value.exact is not None:
        return value.exact
    if not enclosure_of(value).finite:
        raise Undecided(f"{label} is unknown: {value.reason}")
    return constant


def integral(label: str, pieces: Sequence[Piece], settings: Settings) -> Expr:
    """As `measure`, for that of a function in pieces against length."""
    key = sympy.Tuple(sympy.Symbol("integrate"), *map(tuple, pieces))
    return measure(label, key, partial(definite.integral, pieces, engine=settings.engine), settings, Accuracy(20))
