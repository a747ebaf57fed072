"""sympy's dearer operations, each paid for by the size of what it is handed.

Work inside sympy cannot be counted. So the price is spent beforehand, and an operation that costs more than the attempt
has left is never begun. The prices are sympy's mean times on the expressions that signatures and derivations give it.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, NamedTuple

import sympy
from sympy import Expr

from symsig.certified.expressions.derivatives import derivative
from symsig.certified.expressions.stable_forms import x
from symsig.runtime.budget import spend

_BEYOND_ANY_BUDGET = 10**12


class _Size(NamedTuple):
    """The nodes of an expression, and bounds on the polynomial that multiplying it out gives."""

    nodes: int
    terms: int = 1
    degree: int = 0
    unknowns: frozenset[Expr] = frozenset()
    inner_terms: int = 0  # of the arguments of its functions


@lru_cache(maxsize=1 << 12)
def _size(expr: Expr) -> _Size:
    if expr.is_Rational:
        return _Size(1)
    parts = [_size(argument) for argument in expr.args]
    nodes, inner = 1 + sum(part.nodes for part in parts), sum(part.inner_terms for part in parts)
    if expr.is_Add:
        terms, degree = sum(part.terms for part in parts), max(part.degree for part in parts)
    elif expr.is_Mul:
        terms, degree = math.prod(part.terms for part in parts), sum(part.degree for part in parts)
    elif expr.is_Pow and expr.exp.is_Integer:
        terms, degree = _monomials(parts[0].terms - 1, abs(expr.exp.p)), parts[0].degree * abs(expr.exp.p)
    else:
        return _Size(nodes, 1, 1, frozenset([expr]), inner + sum(part.terms for part in parts))
    unknowns = frozenset[Expr]().union(*(part.unknowns for part in parts))
    return _Size(nodes, min(terms, _monomials(len(unknowns), degree)), degree, unknowns, inner)


def _monomials(unknowns: int, degree: int) -> int:
    """How many there are up to this degree."""
    if min(unknowns, degree) > 40:
        return _BEYOND_ANY_BUDGET
    return min(math.comb(unknowns + degree, degree), _BEYOND_ANY_BUDGET)


def _hidden_degree(expr: Expr) -> int:
    """To sympy, a sum that holds exp(n) is a polynomial of degree n in e."""
    powers = (call.args[0] for total in expr.atoms(sympy.Add) for call in total.atoms(sympy.exp))
    return max((abs(power.p) for power in powers if power.is_Integer), default=0)


def _priced(operation: Callable[..., Expr], per_node: int, per_term: int = 0) -> Callable[..., Expr]:
    def paid(expr: Expr, *arguments: Any, **options: Any) -> Expr:
        size = _size(sympy.sympify(expr, strict=True))
        spend(per_node * size.nodes + per_term * (size.terms + size.inner_terms))
        return operation(expr, *arguments, **options)

    return paid


def _is_monomial(expr: Expr, with_roots: bool) -> bool:
    """Whether it is a rational times whole powers of symbols, and `with_roots` times roots of numbers too."""
    for factor in sympy.Mul.make_args(expr):
        base, power = factor.args if factor.is_Pow else (factor, sympy.S.One)
        is_root = with_roots and (base.is_Integer or base is sympy.pi) and power.is_Rational
        if not (factor.is_Rational or (base.is_Symbol and power.is_Integer) or is_root):
            return False
    return True


def _sparing(operation: Callable[..., Expr], with_roots: bool = True) -> Callable[..., Expr]:
    """For an operation that leaves a monomial as it is. Most of what the rules hand to sympy is one."""

    def spared(expr: Expr, *arguments: Any, **options: Any) -> Expr:
        is_spared = isinstance(expr, Expr) and not arguments and _is_monomial(expr, with_roots)
        return expr if is_spared else operation(expr, *arguments, **options)

    return spared


cancel = _priced(sympy.cancel, 110, 20)
_diff = _priced(sympy.diff, 120)
expand = _sparing(_priced(sympy.expand, 25, 40))
expand_mul = _sparing(_priced(sympy.expand_mul, 20))
_factor = _priced(sympy.factor, 200, 1)
factor_terms = _sparing(_priced(sympy.factor_terms, 60))
limit = _priced(sympy.limit, 10_000)
together = _priced(sympy.together, 50)


def diff(expr: Expr, symbol: Expr, order: int = 1) -> Expr:
    if symbol == x and order == 1:
        return derivative(sympy.sympify(expr, strict=True))
    return _diff(expr, symbol, order)


@partial(_sparing, with_roots=False)
def factor(expr: Expr, *arguments: Any, **options: Any) -> Expr:
    spend(_hidden_degree(sympy.sympify(expr, strict=True)) ** 3 // 2)
    return _factor(expr, *arguments, **options)
