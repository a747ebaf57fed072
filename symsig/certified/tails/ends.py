"""The end of an interval, approached by a parameter t → ∞, so that one kind of envelope serves every end.

Towards ±∞, x = ±t. Towards a finite point p, x = p ∓ 1/t.
"""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

import sympy
from sympy import Expr

from symsig.arithmetic.interval import Interval
from symsig.certified.expressions import constants
from symsig.certified.expressions.constants import enclose
from symsig.certified.tails.envelopes import Envelope
from symsig.certified.tails.monomials import CONSTANT, Monomial, T


@dataclass(frozen=True)
class End:
    """`side` is 1 for the right end of an interval and -1 for the left."""

    point: Expr
    side: int

    @property
    def is_infinite(self) -> bool:
        return constants.is_infinite(self.point)

    def variable(self, size: int) -> Envelope:
        """x as a function of t."""
        if self.is_infinite:
            return Envelope.of([(T, sympy.Integer(self.side))], size)
        return Envelope.of([(CONSTANT, self.point), (CONSTANT / T, sympy.Integer(-self.side))], size)

    @property
    def stretch(self) -> Monomial:
        """|dx/dt|."""
        return CONSTANT if self.is_infinite else CONSTANT / (T * T)

    def inside(self, bits: int) -> Fraction:
        """For a finite end: the point itself if it is rational, else a rational just inside the interval."""
        if self.point.is_Rational:
            return constants.fraction(self.point)
        return enclose(self.point, bits).fractions()[self.side < 0]

    def outside(self, bits: int) -> Fraction:
        return End(self.point, -self.side).inside(bits)

    def cut(self, t: int) -> Fraction:
        """A rational such that every x from it to the end has parameter t or more."""
        if self.is_infinite:
            return Fraction(self.side * t)
        bits = 2 * t.bit_length() + 64 + max(0, enclose(self.point).exponent)
        return self.outside(bits) - Fraction(self.side, t)

    def parameter(self, position: Fraction, prec: int) -> Interval:
        """The t at which x is the given rational."""
        if self.is_infinite:
            return Interval.of(self.side * position, prec)
        return enclose(self.side * (self.point - constants.rational(position)), prec).inverse()

    def reached(self, position: Fraction) -> int:
        """A power of two, or 0, that the parameter does not fall below from `position` to the end."""
        least = self.parameter(position, 64).fractions()[0]
        return 1 << (int(least).bit_length() - 1) if least >= 1 else 0
