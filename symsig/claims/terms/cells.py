"""The value of a term at a point, and the points and open intervals on which a condition holds."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

import sympy
from sympy import Expr

from symsig.activation.pieces.cuts import Cutter
from symsig.activation.pieces.holes import Hole, NoValue
from symsig.certified.expressions import constants
from symsig.certified.expressions.stable_forms import varies
from symsig.certified.zeros import roots
from symsig.errors import Undecided
from symsig.syntax.terms import Term


class Undefined(Undecided):
    """A term that is shown to have no value."""


def value_at(cutter: Cutter, term: Term, point: Expr) -> Expr:
    try:
        return cutter.value(term, point)
    except NoValue as failure:
        raise Undefined(failure.hole.reason) from None


def inside(left: Expr, right: Expr) -> Expr:
    """A simple point of a cell."""
    return left if left == right else constants.rational(roots.interior_point(left, right))


def where_true(condition: Term) -> list[tuple[Expr, Expr]]:
    """The largest open intervals on which a condition holds, and the other points at which it does, in order."""
    cutter = Cutter("")
    cells: list[tuple[Expr, Expr]] = []
    for left, right in _true_cells(cutter, condition):
        if left != right and len(cells) > 1 and cells[-1] == (left, left) and cells[-2][1] == left:
            cells[-2:] = [(cells[-2][0], right)]
        else:
            cells.append((left, right))
    return cells


def _true_cells(cutter: Cutter, condition: Term) -> Iterator[tuple[Expr, Expr]]:
    for cell in cutter.intervals(condition, -sympy.oo, sympy.oo):
        if (cell.has_exceptions or not cell.is_shown) if isinstance(cell, Hole) else varies(cell.phi):
            raise Undecided("a range that is not made of finitely many intervals is not supported")
        with suppress(Undefined):
            if not constants.is_infinite(cell.left) and constants.sign(value_at(cutter, condition, cell.left)):
                yield cell.left, cell.left
        if not isinstance(cell, Hole) and constants.sign(cell.phi):
            yield cell.left, cell.right
