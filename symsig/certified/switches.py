"""A function with infinitely many kinks, such as |sin x|, split into analytic parts on a bounded interval."""

from __future__ import annotations

from collections.abc import Iterator

import sympy
from sympy import Expr

from symsig.certified import roots
from symsig.certified.curves import Curve, curve
from symsig.certified.primitives import Switch
from symsig.certified.smooth import smooth


def resolved(rough: Curve, left: Expr, right: Expr) -> Iterator[tuple[Curve, Expr, Expr]]:
    """Consecutive open intervals, each with the functions that hold on it."""
    for exprs, a, b in _parts(sympy.Tuple(*(function.expr for function in rough.functions)), left, right):
        yield curve(tuple(map(smooth, exprs))), a, b


def _parts(exprs: sympy.Tuple, left: Expr, right: Expr) -> Iterator[tuple[sympy.Tuple, Expr, Expr]]:
    innermost = [switch for switch in exprs.atoms(Switch) if not switch.args[0].has(Switch)]
    if not innermost:
        yield exprs, left, right
        return
    switch = min(innermost, key=sympy.default_sort_key)
    for a, b, sign in roots.sign_changes(switch.args[0], left, right):
        yield from _parts(exprs.xreplace({switch: sympy.Integer(sign)}), a, b)
