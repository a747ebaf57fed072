"""A parameter that is only known to lie in a box, and derivatives with respect to it.

It enters formulas as an exact constant whose enclosure is the box. Signs come from enclosures and zeros from algebra,
so whatever is shown for this constant, the order of breakpoints included, holds for every number in the box.
"""

from __future__ import annotations

from collections.abc import Mapping

import sympy
from sympy import Expr

from symsig.activation.pieces.cuts import Known
from symsig.arithmetic.interval import Interval
from symsig.certified.expressions import constants
from symsig.certified.expressions.stable_forms import Switch, x
from symsig.certified.zeros.roots import Root
from symsig.errors import Undecided
from symsig.syntax.terms import Name, Term
from symsig.syntax.traversal import map_children

_VARIABLE = sympy.Dummy("theta")


class Unknown(constants.Implicit):
    """Any one number of `box`."""

    __slots__ = ("box", "label")
    equation = sympy.S.Zero

    def __new__(cls, label: str, box: Interval) -> Unknown:
        unknown = super().__new__(cls)
        unknown.label, unknown.box = label, box
        return unknown

    def __getnewargs__(self) -> tuple[str, Interval]:
        return self.label, self.box

    def _hashable_content(self) -> tuple[str, ...]:
        return self.label, *(hex(field) for end in (self.box.lo, self.box.hi) for field in end)

    def _sympystr(self, printer: object) -> str:
        return str(self.label)

    def enclosure(self, prec: int) -> Interval:
        return self.box

    def is_same(self, other: Expr) -> bool:
        return False


def with_values(term: Term, values: Mapping[str, Expr]) -> Term:
    if isinstance(term, Name) and term.name in values:
        return Known(values[term.name], span=term.span)
    return map_children(term, lambda child: with_values(child, values))


def derivative(expr: Expr, unknown: Unknown) -> Expr:
    """With x held fixed. An isolated root is a simple zero, so it moves by the implicit function theorem."""
    if any(_depends(switch, unknown) for switch in expr.atoms(Switch)):
        raise Undecided(f"{unknown} moves a kink that could not be located")
    total = _partial(expr, unknown)
    for root in expr.atoms(Root):
        speed = -derivative(root.equation, unknown) / sympy.diff(root.equation, x)
        total += _partial(expr, root) * speed.xreplace({x: root})
    return total


def _depends(expr: Expr, unknown: Unknown) -> bool:
    return bool(expr.has(unknown)) or any(_depends(root.equation, unknown) for root in expr.atoms(Root))


def _partial(expr: Expr, atom: Expr) -> Expr:
    return sympy.diff(expr.xreplace({atom: _VARIABLE}), _VARIABLE).xreplace({_VARIABLE: atom})
