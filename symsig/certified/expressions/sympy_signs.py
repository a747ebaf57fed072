"""Makes sympy take the sign of a real constant from an enclosure.

sympy decides such signs from a two-digit evaluation while it builds an expression, and is sometimes wrong: it takes
log(1 + e⁻²⁰⁰) − e⁻²⁰⁰/2 to be negative, and so turns the root of its square into a negative number. After `install`, a
constant that can be enclosed has the sign of its enclosure, or no known sign. Any other is left to sympy.
"""

from __future__ import annotations

import sympy
from sympy import Expr
from sympy.core import relational

from symsig.certified.expressions.constants import enclose
from symsig.errors import Undecided

_usual_sign = Expr._eval_is_extended_positive_negative
_usual_difference = relational._n2


def install() -> None:
    Expr._eval_is_extended_positive_negative = _has_sign
    relational._n2 = _difference


def _enclosed_sign(constant: Expr) -> int | None:
    """0 if the enclosure holds zero, and None if there is none."""
    try:
        return enclose(constant).sign
    except Undecided:
        return None


def _has_sign(self: Expr, positive: bool) -> bool | None:
    if not self.is_number:
        return None
    if (sign := _enclosed_sign(self)) is None:
        return _usual_sign(self, positive)
    return (sign > 0) == positive if sign else None


def _difference(first: Expr, second: Expr) -> Expr | None:
    """A number with the sign of first − second, for sympy's comparisons."""
    if not (first.is_number and second.is_number):
        return None
    if (difference := first - second).is_Number or (sign := _enclosed_sign(difference)) is None:
        return _usual_difference(first, second)
    return sympy.Integer(sign) if sign else None
