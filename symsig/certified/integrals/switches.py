"""A function with infinitely many kinks, such as |sin x|, split into analytic parts on a bounded interval."""

from __future__ import annotations

from collections.abc import Iterator

import sympy
from sympy import Expr

from symsig.certified.expressions import constants
from symsig.certified.expressions.opaque import inserted
from symsig.certified.expressions.stable_forms import Switch
from symsig.certified.integrals.curves import Curve, curve
from symsig.certified.smooth import Smooth, smooth
from symsig.certified.tails import oscillation
from symsig.certified.zeros import roots
from symsig.errors import Undecided


def resolved(rough: Curve, left: Expr, right: Expr) -> Iterator[tuple[Curve, Expr, Expr]]:
    """Consecutive open intervals, each with the functions that hold on it."""
    for exprs, a, b in _parts(sympy.Tuple(*(function.expr for function in rough.functions)), left, right):
        yield curve(tuple(map(smooth, exprs))), a, b


def one_period(rough: Smooth, left: Expr, right: Expr) -> list[tuple[Smooth, Expr, Expr]]:
    """For a periodic function on an unbounded interval, analytic parts that take the same values between kinks."""
    unbounded = constants.is_infinite(left) or constants.is_infinite(right)
    profile = oscillation.periodic_profile(rough.expr) if unbounded else None
    if profile is None:
        raise Undecided("the function has infinitely many kinks, and is not periodic")
    return [(smooth(exprs[0]), a, b) for exprs, a, b in _parts(sympy.Tuple(profile), sympy.S.Zero, sympy.Integer(7))]


def _parts(exprs: sympy.Tuple, left: Expr, right: Expr) -> Iterator[tuple[sympy.Tuple, Expr, Expr]]:
    innermost = [switch for switch in exprs.atoms(Switch) if not switch.args[0].has(Switch)]
    if not innermost:
        yield exprs, left, right
        return
    switch = min(innermost, key=sympy.default_sort_key)
    for a, b, sign in roots.sign_changes(switch.args[0], left, right):
        yield from _parts(inserted(exprs, {switch: sympy.Integer(sign)}), a, b)
