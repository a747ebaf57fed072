"""Quantities without a closed form, as exact constants that can be enclosed ever more closely.

They enter sympy expressions as atoms, so equal quantities cancel exactly, and the precision of a term that cancels
only numerically rises as it does for any other constant.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Self

import sympy
from sympy import Expr

from symsig.arithmetic import elementary
from symsig.arithmetic.interval import COARSE, ENTIRE, ZERO, Interval
from symsig.certified.expressions import constants
from symsig.certified.expressions.accuracy import Accuracy, enclosure_of
from symsig.certified.expressions.constants import enclose
from symsig.certified.expressions.program import Program
from symsig.certified.expressions.stable_forms import varies
from symsig.certified.integrals.quadrature import Integrand
from symsig.claims.terms.cells import Undefined
from symsig.claims.terms.settings import Settings
from symsig.coordinates.varying_variance import ScaledMean
from symsig.errors import Undecided
from symsig.values import Value


class Opaque(constants.Implicit):
    """A finite constant of which only enclosures are known. Two with the same `key` are the same number."""

    __slots__ = ("equation", "key", "label")

    def __new__(cls, label: str, key: Expr) -> Self:
        constant = super().__new__(cls)
        constant.label, constant.key, constant.equation = label, key, sympy.S.Zero
        return constant

    def _hashable_content(self) -> tuple[Expr, ...]:
        return (self.key,)

    def _sympystr(self, printer: object) -> str:
        return str(self.label)

    def is_same(self, other: Expr) -> bool:
        return False


class Between(Opaque):
    """Any one number from `least` to `most`. What is shown for it holds for each of them."""

    __slots__ = ("least", "most")
    least: Expr
    most: Expr

    def __new__(cls, name: str, least: Expr, most: Expr) -> Between:
        constant = super().__new__(cls, name, sympy.Tuple(sympy.Symbol(name), least, most))
        constant.least, constant.most = least, most
        return constant

    def enclosure(self, prec: int) -> Interval:
        least, most = (ENTIRE if constants.is_infinite(end) else enclose(end, prec) for end in (self.least, self.most))
        return Interval(least.lo, most.hi, prec)


class Measured(Opaque):
    """The result of a computation that is run again, at more digits, when the best enclosure so far is too wide."""

    __slots__ = ("best", "bits", "compute", "most_bits")
    best: Interval
    bits: int

    def __new__(cls, label: str, key: Expr, compute: Callable[[Accuracy], Value], settings: Settings) -> Self:
        tag = sympy.Symbol(f"{settings.engine.name} {settings.most_bits}")
        constant = super().__new__(cls, label, sympy.Tuple(key, tag))
        constant.compute, constant.most_bits = compute, settings.most_bits
        constant.best, constant.bits = ENTIRE, 0
        return constant

    def enclosure(self, prec: int) -> Interval:
        bits = min(max(prec, COARSE + 32), self.most_bits)
        if bits > self.bits:
            value = self.compute(Accuracy(math.ceil(bits * math.log10(2))))
            self.best = self.best.meet(enclosure_of(value))
            self.bits = self.most_bits if value.kind == "unknown" else bits
        return self.best


class Average(Measured):
    """E[h(mean + sigma·G)], which its maker has shown to be finite. If `sigma` has x in it, it has no enclosure."""

    __slots__ = ("scaled", "sigma")

    def __new__(cls, label: str, scaled: ScaledMean, sigma: Expr, settings: Settings) -> Average:
        def compute(accuracy: Accuracy) -> Value:
            if varies(sigma):
                return accuracy.unknown("it depends on the variable")
            return scaled.values([Integrand((1,))], sigma, accuracy)[0]

        pieces = sympy.Tuple(*(sympy.Tuple(piece.left, piece.right, piece.phi) for piece in scaled.pieces))
        constant = super().__new__(cls, label, sympy.Tuple(pieces, scaled.mean, sigma), compute, settings)
        constant.scaled, constant.sigma = scaled, sigma
        return constant


def first_look(constant: Expr, prec: int = COARSE) -> Interval:
    """An enclosure at one precision, which does not rise if the constant cancels."""
    program = Program([constant], atomic=True)
    return program.run(ZERO, lambda atom: enclose(atom, prec), elementary.FUNCTIONS)[0]


def measure(label: str, key: Expr, compute: Callable[[Accuracy], Value], settings: Settings, first: Accuracy) -> Expr:
    """±∞, an exact value, or a constant that is shown to be finite."""
    value = compute(first)
    if value.kind == "undefined":
        raise Undefined(f"{label} does not exist: {value.reason}")
    if value.kind == "infinite":
        return sympy.oo if float(value) > 0 else -sympy.oo
    if value.exact is not None:
        return value.exact
    if not enclosure_of(value).finite:
        raise Undecided(f"{label} is unknown: {value.reason}")
    constant = Measured(label, key, compute, settings)
    constant.best = enclosure_of(value)
    return constant
