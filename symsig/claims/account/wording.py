"""Exact points, regions and formulas as short text."""

from __future__ import annotations

import sympy
from sympy import Expr

from symsig.certified.expressions import constants
from symsig.certified.expressions.accuracy import Accuracy
from symsig.certified.expressions.reals import Between
from symsig.certified.expressions.stable_forms import x
from symsig.certified.zeros import roots
from symsig.numerals import decimals
from symsig.values import expression_text

_LONGEST_FORMULA = 160


def point_text(point: Expr, digits: int = 2000) -> str:
    """Exact: a decimal where the point is one of at most `digits` digits."""
    if constants.is_infinite(point):
        return "inf" if point > 0 else "-inf"
    if point.is_Rational and (numeral := decimals.terminating(int(point.p), int(point.q), digits)) is not None:
        return str(numeral)
    return expression_text(point)


def short_point(point: Expr) -> str:
    """Exact if that is short, and otherwise its first digits."""
    text = point_text(point, 12)
    if len(text) <= 24 or point.has(Between):
        return text
    return leading_digits(point)


def leading_digits(constant: Expr) -> str:
    """Up to twelve digits that are certain, cut off rather than rounded; or bounds, where there are none."""
    enclosure = constants.enclose(constant)
    size = abs(enclosure)
    for digits in range(12, 0, -1) if enclosure.sign and enclosure.finite else ():
        low, high = (decimals.rounded(end, digits, "down") for end in (size.lo, size.hi))
        if low == high:
            return f"{'-' * (enclosure.sign < 0)}{low}".replace("e", "...e") + "..." * ("e" not in str(low))
    return Accuracy(3).unknown("", enclosure).text


def region_text(variable: str, left: Expr, right: Expr, closed: tuple[bool, bool] = (False, False)) -> str:
    if left == right:
        return f"{variable} = {short_point(left)}"
    low, high = short_point(left), short_point(right)
    above, below = ("<=" if end else "<" for end in closed)
    if constants.is_infinite(left):
        return f"all {variable}" if constants.is_infinite(right) else f"{variable} {below} {high}"
    if constants.is_infinite(right):
        return f"{variable} {above.replace('<', '>')} {low}"
    return f"{low} {above} {variable} {below} {high}"


def formula_text(expr: Expr, variable: str = "x") -> str | None:
    """None if it is too long to help."""
    named = {root: sympy.Symbol(short_point(root)) for root in expr.atoms(roots.Root)}
    if sympy.count_ops(expr) > _LONGEST_FORMULA:
        return None
    text = expression_text(expr.xreplace({**named, x: sympy.Symbol(variable)}))
    return text.replace("**", "^").replace("Switch", "sign") if len(text) <= _LONGEST_FORMULA else None
