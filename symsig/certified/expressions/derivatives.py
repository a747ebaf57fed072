"""The derivative of an expression, by the rules for sums, products, powers and functions.

The result is the one that sympy's `diff` builds. That asks at every node whether the derivative is zero, by a search
through its assumptions, and so takes many times as long.
"""

from __future__ import annotations

import sympy
from sympy import Add, Expr, Mul, S

from symsig.certified.expressions.stable_forms import called, is_a_size, varies, x
from symsig.runtime.budget import spend
from symsig.runtime.caches import remembered


@remembered(1 << 11)
def derivative(expr: Expr) -> Expr:
    """In x."""
    if expr == x or not varies(expr):
        return S(int(expr == x))
    spend(60 * len(expr.args))
    if expr.is_Add:
        return Add(*map(derivative, expr.args))
    if expr.is_Mul:
        factors = expr.args
        return Add(*(Mul(*factors[:k], derivative(f), *factors[k + 1 :]) for k, f in enumerate(factors) if varies(f)))
    if expr.is_Pow and not varies(expr.exp) and is_a_size(expr.base):  # which is 0 at each kink, and so no divisor
        return expr.exp * expr.base ** (expr.exp - 1) * derivative(expr.base)
    if expr.is_Pow and not varies(expr.exp):
        return expr * (derivative(expr.base) * expr.exp / expr.base)
    if expr.func is sympy.tanh:  # sympy would build it anew
        return (1 - expr**2) * derivative(expr.args[0])
    if expr.func is sympy.sech:
        return -called(sympy.tanh, expr.args[0]) * expr * derivative(expr.args[0])
    if expr.is_Function and len(expr.args) == 1 and type(expr)._eval_derivative is sympy.Function._eval_derivative:
        return expr.fdiff(1) * derivative(expr.args[0])
    spend(120 * sympy.count_ops(expr))
    return sympy.diff(expr, x)
