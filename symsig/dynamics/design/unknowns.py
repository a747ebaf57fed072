"""Derivatives with respect to a parameter that is only known to lie in a box."""

from __future__ import annotations

from collections.abc import Mapping

import sympy
from sympy import Expr

from symsig.activation.pieces.cuts import Known
from symsig.certified.expressions import priced
from symsig.certified.expressions.opaque import inserted
from symsig.certified.expressions.reals import Between
from symsig.certified.expressions.stable_forms import Switch, x
from symsig.certified.zeros.roots import Root
from symsig.errors import Undecided
from symsig.syntax.terms import Name, Term
from symsig.syntax.traversal import map_children

_VARIABLE = sympy.Dummy("theta")


def with_values(term: Term, values: Mapping[str, Expr]) -> Term:
    if isinstance(term, Name) and term.name in values:
        return Known(values[term.name], span=term.span)
    return map_children(term, lambda child: with_values(child, values))


def derivative(expr: Expr, unknown: Between) -> Expr:
    """With x held fixed. An isolated root is a simple zero, so it moves by the implicit function theorem."""
    if any(_depends(switch, unknown) for switch in expr.atoms(Switch)):
        raise Undecided(f"{unknown} moves a kink that could not be located")
    total = _partial(expr, unknown)
    for root in expr.atoms(Root):
        speed = -derivative(root.equation, unknown) / priced.diff(root.equation, x)
        total += _partial(expr, root) * inserted(speed, {x: root})
    return total


def _depends(expr: Expr, unknown: Between) -> bool:
    return bool(expr.has(unknown)) or any(_depends(root.equation, unknown) for root in expr.atoms(Root))


def _partial(expr: Expr, atom: Expr) -> Expr:
    return priced.diff(expr.xreplace({atom: _VARIABLE}), _VARIABLE).xreplace({_VARIABLE: atom})
