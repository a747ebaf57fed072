"""A term in x divided into open intervals and the points between them, including those where it has no value."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import sympy
from sympy import Expr

from symsig.activation.pieces.cuts import Cutter, NoValue, Part
from symsig.certified.expressions import constants
from symsig.certified.expressions.constants import compare
from symsig.certified.expressions.stable_forms import varies
from symsig.certified.zeros import roots
from symsig.errors import Undecided
from symsig.syntax.terms import Term

_MOST_HOLES = 12


class Undefined(Undecided):
    """A term that is shown to have no value."""


@dataclass(frozen=True)
class Hole:
    """A point or open interval without a value or, unless `is_shown`, one where that could not be decided."""

    left: Expr
    right: Expr
    reason: str
    is_shown: bool = True


def value_at(cutter: Cutter, term: Term, point: Expr) -> Expr:
    try:
        return cutter.value(term, point)
    except NoValue as failure:
        raise Undefined(failure.need) from None


def inside(left: Expr, right: Expr) -> Expr:
    """A simple point of a cell."""
    return left if left == right else constants.rational(roots.interior_point(left, right))


def intervals(cutter: Cutter, term: Term, left: Expr, right: Expr) -> list[Part | Hole]:
    """Consecutive open intervals from `left` to `right`. The points between them are not looked at."""
    found: list[Part | Hole] = []
    pending: list[tuple[Expr, Expr] | Hole] = [(left, right)]
    for _ in range(3 * _MOST_HOLES):
        if not pending:
            return found
        if isinstance(item := pending.pop(), Hole):
            found.append(item)
            continue
        a, b = item
        try:
            found += cutter.parts(term, a, b)
        except NoValue as failure:
            low, high = failure.where[:2]
            if (
                compare(low, a) < 0
                or compare(high, b) > 0
                or low == high in (a, b)
                or _has_value(cutter, term, low, high)
            ):
                found.append(Hole(a, b, "a differentiated function is not defined on the whole line", is_shown=False))
                continue
            pending += [(high, b)] if compare(high, b) else []
            pending += [Hole(low, high, failure.need)] if low != high else []
            pending += [(a, low)] if compare(a, low) else []
    return found + [
        rest
        if isinstance(rest, Hole)
        else Hole(rest[0], rest[1], "there are too many points without a value", is_shown=False)
        for rest in reversed(pending)
    ]


def _has_value(cutter: Cutter, term: Term, left: Expr, right: Expr) -> bool:
    with suppress(Undefined):
        return value_at(cutter, term, inside(left, right)) is not None
    return False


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
    for part in intervals(cutter, condition, -sympy.oo, sympy.oo):
        if varies(part.expr) if isinstance(part, Part) else not part.is_shown:
            raise Undecided("a range that is not made of finitely many intervals is not supported")
        with suppress(Undefined):
            if not constants.is_infinite(part.left) and constants.sign(value_at(cutter, condition, part.left)):
                yield part.left, part.left
        if isinstance(part, Part) and constants.sign(part.expr):
            yield part.left, part.right
