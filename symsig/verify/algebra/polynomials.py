"""The polynomials with rational coefficients among the expressions in one variable, however they are bracketed."""

from __future__ import annotations

from fractions import Fraction
from itertools import zip_longest

from symsig.runtime.budget import spend
from symsig.runtime.caches import remembered
from symsig.verify.algebra.expressions import ZERO, Expr, combination

Coefficients = tuple[Fraction, ...]
"""From the constant upward."""

_HIGHEST_DEGREE = 200


@remembered(1 << 12)
def coefficients(expr: Expr, name: str) -> Coefficients | None:
    """None for any other expression, and past the highest degree."""
    if expr.op == "number":
        return (expr.data[0],)
    if expr.op == "variable" and expr.data[0] == name:
        return Fraction(0), Fraction(1)
    if expr.op == "sum":
        found, rest = polynomial_part(expr, name)
        return found if rest == ZERO else None
    if expr.op != "product":
        return None
    result: Coefficients = (Fraction(1),)
    for base, exponent in expr.factors:
        if exponent < 0 or exponent.denominator > 1 or (factor := coefficients(base, name)) is None:
            return None
        if len(result) - 1 + max(1, len(factor) - 1) * exponent > _HIGHEST_DEGREE:
            return None
        if base.op == "variable":
            result = (Fraction(0),) * exponent.numerator + result
        for _ in range(0 if base.op == "variable" else exponent.numerator):
            result = _product(result, factor)
    return result


@remembered(1 << 12)
def polynomial_part(expr: Expr, name: str) -> tuple[Coefficients, Expr]:
    """The terms of a sum that are such polynomials, added up; and the sum of the others."""
    found: Coefficients = (Fraction(0),)
    others = []
    for term, scale in expr.terms:
        if (own := coefficients(term, name)) is None:
            others.append((term, scale))
            continue
        spend(len(found) // 4 + 4 * sum(map(bool, own)))
        found = tuple(a + b * scale if b else a for a, b in zip_longest(found, own, fillvalue=Fraction(0)))
    return found, combination(others)


@remembered(1 << 12)
def longest_degree(expr: Expr, name: str) -> int:
    """Of the polynomials in it."""
    if name not in expr.variables:
        return 0
    if (own := coefficients(expr, name)) is not None:
        return len(own) - 1
    if expr.op == "sum":
        own, rest = polynomial_part(expr, name)
        return max(len(own) - 1, *(longest_degree(term, name) for term, _ in rest.terms))
    return max(longest_degree(part, name) for part in expr.args)


def _product(first: Coefficients, second: Coefficients) -> Coefficients:
    result = [Fraction(0)] * (len(first) + len(second) - 1)
    for i, a in enumerate(first):
        if a:
            spend(len(second) * (4 + (a.numerator.bit_length() + a.denominator.bit_length()) // 200))
            for j, b in enumerate(second):
                result[i + j] += a * b
    return tuple(result)
