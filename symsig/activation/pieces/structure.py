"""A function as analytic pieces and the breakpoints between them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import sympy
from sympy import Expr

from symsig.activation.pieces.cuts import Cutter
from symsig.certified.expressions import constants
from symsig.certified.expressions.stable_forms import x
from symsig.certified.smooth import Smooth, smooth
from symsig.certified.tails.ends import End
from symsig.errors import Undecided
from symsig.syntax.terms import Term


@dataclass(frozen=True)
class Piece:
    """φ on the open interval from `left` to `right`. An end is exact, infinite or an isolated root."""

    left: Expr
    right: Expr
    phi: Expr

    @cached_property
    def dphi(self) -> Expr:
        return sympy.diff(self.phi, x)

    @cached_property
    def d2phi(self) -> Expr:
        return sympy.diff(self.dphi, x)

    @cached_property
    def function(self) -> Smooth:
        """φ in the form that enclosures are computed from."""
        return smooth(self.phi)


@dataclass(frozen=True)
class Breakpoint:
    """φ has the value `value` at the point where `before` ends and `after` begins."""

    before: Piece
    after: Piece
    value: Expr

    @property
    def point(self) -> Expr:
        return self.before.right

    def _limits(self, before: Smooth, after: Smooth) -> tuple[Expr, Expr]:
        return before.limit(End(self.point, 1)), after.limit(End(self.point, -1))

    @cached_property
    def limits(self) -> tuple[Expr, Expr]:
        """Of φ from the left and from the right: constants, ±∞, or nan where there is none."""
        return self._limits(self.before.function, self.after.function)

    @cached_property
    def slopes(self) -> tuple[Expr, Expr]:
        """The same for φ′."""
        return self._limits(self.before.function.derivative, self.after.function.derivative)

    @property
    def jump(self) -> Expr:
        return self.limits[1] - self.limits[0]

    @property
    def slope_jump(self) -> Expr:
        return self.slopes[1] - self.slopes[0]

    @property
    def is_continuous(self) -> bool:
        return all(limit is not sympy.nan and constants.compare(limit, self.value) == 0 for limit in self.limits)


@dataclass(frozen=True)
class Structure:
    pieces: tuple[Piece, ...]
    breakpoints: tuple[Breakpoint, ...]


def structure_of(term: Term, source: str, left: Expr = -sympy.oo, right: Expr = sympy.oo) -> Structure:
    """Raises `DomainError` unless the core term has a value at every point of the open interval."""
    cutter = Cutter(source)
    first, *others = cutter.parts(term, left, right)
    pieces, values = [Piece(*first)], []
    for part in others:
        value = cutter.value(term, part.left)
        if part.expr == pieces[-1].phi and _continues(pieces[-1], value):
            pieces[-1] = Piece(pieces[-1].left, part.right, part.expr)
        else:
            pieces.append(Piece(*part))
            values.append(value)
    neighbours = zip(pairwise(pieces), values, strict=True)
    return Structure(tuple(pieces), tuple(Breakpoint(before, after, value) for (before, after), value in neighbours))


def _continues(piece: Piece, value: Expr) -> bool:
    """Whether the piece's expression is analytic at its right end, and has this value there."""
    try:
        regular = piece.function.is_regular_at(piece.right)
        return regular and constants.compare(piece.function.exact_at(piece.right), value) == 0
    except Undecided:
        return False
