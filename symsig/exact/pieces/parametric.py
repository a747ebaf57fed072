"""The pieces of a function whose parameters have no values, within one case of the parameters.

The cutter is that for numbers, with the facts of the case as its oracle. Where the order of two breakpoints, or a sign
that the domain needs, depends on the parameters, `Split` asks for a finer case.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import sympy
from sympy import Expr, oo

from symsig.activation.pieces.cuts import Cutter
from symsig.activation.pieces.oracle import Numbers, Oracle, Span
from symsig.activation.pieces.structure import Structure, structure_almost_everywhere, structure_of
from symsig.certified.expressions import opaque, priced
from symsig.certified.expressions.opaque import inserted
from symsig.certified.expressions.stable_forms import x
from symsig.certified.piecewise import Piece
from symsig.certified.tails.ends import End
from symsig.exact.algebra.facts import Facts
from symsig.exact.algebra.forms import NoClosedForm
from symsig.exact.pieces import end_limits, sign_charts
from symsig.runtime.caches import remembered
from symsig.syntax.terms import Term


def parameter(name: str) -> sympy.Symbol:
    return sympy.Symbol(name, real=True)


@remembered(128)
def structure_in(term: Term, facts: Facts) -> Structure:
    """Raises `DomainError` if the core term lacks a value somewhere in this case."""
    return structure_of(term, "", oracle=_InCase(facts))


def integrand_in(term: Term, source: str, facts: Facts) -> Structure:
    """The same for a term that may lack a value at single points."""
    return structure_almost_everywhere(term, source, _InCase(facts))


def value_in(term: Term, facts: Facts) -> Expr:
    """Of a core term without an x."""
    return Cutter("", _InCase(facts)).value(term, sympy.S.Zero)


@dataclass(frozen=True)
class _InCase(Oracle):
    """It takes no window smaller than the whole line, since the ends of one would only add cases."""

    facts: Facts

    def parameter(self, name: str) -> Expr:
        return inserted(parameter(name), dict(self.facts.fixed))

    def compare(self, first: Expr, second: Expr) -> int:
        return self.facts.compare(first, second)

    def signs(self, piece: Piece) -> list[Piece]:
        return sign_charts.sign_changes(piece, self.facts)

    def chosen(self, piece: Piece, choice: Callable[[int], Expr], kink: bool = False) -> list[Piece]:
        return [signed.holding(choice(int(signed.phi))) for signed in self.signs(piece)]

    def raised(self, piece: Piece, exponent: Expr) -> list[Piece]:
        return [piece.holding(opaque.power(piece.phi, exponent))]

    def is_constant(self, piece: Piece) -> bool:
        return not any(signed.phi for signed in self.signs(piece.holding(piece.dphi)))

    def as_whole(self, constant: Expr) -> Expr:
        if constant.free_symbols:
            raise NoClosedForm("a negative base has only whole powers; give the exponent a value")
        return Numbers().as_whole(constant)

    def limit(self, expr: Expr, end: End) -> Expr:
        return end_limits.limit(expr, end, self.facts)

    def continues(self, piece: Piece, value: Expr) -> bool:
        same = priced.expand(inserted(piece.phi, {x: piece.right}) - value) == 0
        return same and end_limits.is_regular(piece.phi, piece.right, self.facts)

    def reach(self, piece: Piece) -> Span:
        return (piece.left, piece.right) if piece.phi == x else (-oo, oo)

    def windows(self, point: Expr) -> Iterator[Span]:
        yield -oo, oo
