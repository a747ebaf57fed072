"""A function as analytic pieces and the breakpoints between them."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise

import sympy
from sympy import Expr

from symsig.activation.pieces.cuts import Cutter
from symsig.activation.pieces.holes import Hole, no_value
from symsig.activation.pieces.oracle import Oracle
from symsig.certified.expressions import constants
from symsig.certified.piecewise import Piece
from symsig.certified.smooth import Smooth
from symsig.certified.tails.ends import End
from symsig.errors import Undecided
from symsig.runtime.caches import remembered_property
from symsig.syntax.terms import Term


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

    @remembered_property
    def limits(self) -> tuple[Expr, Expr]:
        """Of φ from the left and from the right: constants, ±∞, or nan where there is none."""
        return self._limits(self.before.function, self.after.function)

    @remembered_property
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
    def is_jump(self) -> bool:
        """Whether the two sides lack a common finite limit. The value at the point itself changes no mean."""
        return self.jump is sympy.nan or constants.sign(self.jump) != 0

    @property
    def is_continuous(self) -> bool:
        return all(limit is not sympy.nan and constants.compare(limit, self.value) == 0 for limit in self.limits)


@dataclass(frozen=True)
class Structure:
    pieces: tuple[Piece, ...]
    breakpoints: tuple[Breakpoint, ...]


def structure_of(
    term: Term, source: str, left: Expr = -sympy.oo, right: Expr = sympy.oo, oracle: Oracle | None = None
) -> Structure:
    """Raises `DomainError` unless the core term has a value at every point of the open interval."""
    cutter = Cutter(source, oracle)
    first, *others = cutter.pieces(term, left, right)
    pieces, values = [first], []
    for piece in others:
        value = cutter.value(term, piece.left)
        if piece.phi == pieces[-1].phi and cutter.oracle.continues(pieces[-1], value):
            pieces[-1] = Piece(pieces[-1].left, piece.right, piece.phi)
        else:
            pieces.append(piece)
            values.append(value)
    neighbours = zip(pairwise(pieces), values, strict=True)
    return Structure(tuple(pieces), tuple(Breakpoint(before, after, value) for (before, after), value in neighbours))


def structure_almost_everywhere(term: Term, source: str, oracle: Oracle | None = None) -> Structure:
    """For an integrand, which may lack a value at single points. It is given the value 0 at its breakpoints."""
    pieces = []
    for cell in Cutter(source, oracle).intervals(term, -sympy.oo, sympy.oo):
        if isinstance(cell, Hole):
            raise no_value(cell, source, term.span) if cell.is_shown else Undecided(cell.reason)
        pieces.append(cell)
    return Structure(tuple(pieces), tuple(Breakpoint(*neighbours, sympy.S.Zero) for neighbours in pairwise(pieces)))
