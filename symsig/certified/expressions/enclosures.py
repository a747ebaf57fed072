"""Enclosures of exact real constants."""

from __future__ import annotations

from fractions import Fraction
from typing import Self

import sympy
from sympy import Expr

from symsig.arithmetic import elementary
from symsig.arithmetic.doubles import Doubles
from symsig.arithmetic.interval import COARSE, ZERO, Indeterminate, Interval
from symsig.certified.expressions.program import Program
from symsig.errors import Undecided
from symsig.runtime.caches import remembered


class Enclosed(sympy.AtomicExpr):
    """A constant that encloses itself. To sympy it is no number, so sympy evaluates nothing that holds it."""

    __slots__ = ()
    is_commutative = True

    def enclosure(self, prec: int) -> Interval:
        raise NotImplementedError


class Holding(Enclosed):
    """An atom that stands for its `content`. Two of a kind with equal contents are equal."""

    __slots__ = ("content",)

    def __new__(cls, content: Expr) -> Self:
        atom = super().__new__(cls)
        atom.content = content
        return atom

    def __getnewargs__(self) -> tuple[Expr]:
        return (self.content,)

    def _hashable_content(self) -> tuple[Expr]:
        return (self.content,)


def fraction(number: Expr) -> Fraction:
    return Fraction(int(number.p), int(number.q))


@remembered(1 << 12)
def enclose(constant: Expr, prec: int = COARSE) -> Interval:
    """An enclosure that is computed at about `prec` bits, and has about that many unless the constant cancels far."""
    if constant.is_Rational:
        return Interval.of(fraction(constant), prec)
    if constant is sympy.pi:
        return elementary.pi(prec)
    if constant is sympy.E:
        return elementary.exp(Interval.of(1, prec))
    if isinstance(constant, Enclosed):
        return constant.enclosure(prec).at(prec)
    if constant.is_Atom:
        raise Undecided(f"{constant} is not a real number")
    program = Program([constant], atomic=True)

    def attempt(working: int) -> Interval:
        return program.run(ZERO, lambda atom: enclose(atom, working), elementary.FUNCTIONS)[0]

    for extra in (16, 128, 1024):
        try:
            result = attempt(prec + extra)
        except Indeterminate:
            continue
        if result.has_bits(prec):
            return result.at(prec)
    return attempt(prec + 2048).at(prec)


@remembered(1 << 10)
def in_doubles(constant: Expr) -> Doubles:
    """Raises `OutOfRange`."""
    return Doubles.of(fraction(constant)) if constant.is_Rational else Doubles.holding(enclose(constant))
