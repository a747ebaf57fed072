"""Substitution, derivatives, and the conditions under which an expression has a value or is smooth."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from symsig.arithmetic.taylor import Series
from symsig.errors import Undecided
from symsig.runtime.caches import remembered
from symsig.verify.algebra import functions
from symsig.verify.algebra.expressions import BOUND, INTEGRALS, ONE, ZERO, Expr, combination, node, product, total
from symsig.verify.algebra.signs import NONNEGATIVE, NONZERO, POSITIVE, Signs


def rebuilt(expr: Expr, change: Callable[[Expr], Expr]) -> Expr:
    """The same operation on changed arguments."""
    if not expr.args or expr.op == "root":
        return expr
    args = [change(arg) for arg in expr.args]
    if expr.op in ("sum", "product"):
        return (combination if expr.op == "sum" else product)(zip(args, expr.data, strict=True))
    if expr.op in INTEGRALS:
        return functions.integral(expr.op, *args)
    return node(expr.op, *args, data=expr.data) if expr.op in ("max", "named") else functions.apply(expr.op, args[0])


def substituted(expr: Expr, values: Mapping[str, Expr]) -> Expr:
    """Puts the values in for free variables, all at once."""
    return _substituted(values, {}, expr)


def _substituted(values: Mapping[str, Expr], done: dict[Expr, Expr], part: Expr) -> Expr:
    if part.variables.isdisjoint(values):
        return part
    if part not in done:
        changed = partial(_substituted, values, done)
        if part.op in INTEGRALS:
            body, low, high = part.args
            inside = {name: values[name] for name in body.variables - {BOUND} if name in values}
            if any(BOUND in value.variables for value in inside.values()):
                raise Undecided("a mean that varies inside another is not supported")
            done[part] = functions.integral(part.op, substituted(body, inside), changed(low), changed(high))
        else:
            done[part] = values[part.data[0]] if part.op == "variable" else rebuilt(part, changed)
    return done[part]


@remembered(1 << 13)
def derivative(expr: Expr, name: str) -> Expr:
    """It is the true one where the `conditions` hold strictly."""
    if name not in expr.variables:
        return ZERO
    if expr.op == "variable":
        return ONE
    if expr.op == "sum":
        return combination((derivative(term, name), scale) for term, scale in expr.terms)
    if expr.op == "product":
        moving = [(base, n) for base, n in expr.factors if name in base.variables]
        return combination((product([(expr, 1), *_relative_slope(base, n, name)]), n) for base, n in moving)
    if expr.op in INTEGRALS and name != BOUND:  # Leibniz's rule
        body, low, high = expr.args
        ends = [(end, side) for end, side in ((low, -1), (high, 1)) if name in end.variables]
        flows = ((e, functions.weight(expr.op, e) * derivative(e, name) * side) for e, side in ends)
        edges = [substituted(body, {BOUND: end}) * flow for end, flow in flows]
        return total([functions.integral(expr.op, derivative(body, name), low, high), *edges])
    if expr.op not in functions.NAMES:
        raise Undecided("the derivative of this quantity is not supported")
    return functions.EXACT.apply(expr.op, Series([expr.args[0], ONE], 2))[1] * derivative(expr.args[0], name)


def _relative_slope(base: Expr, exponent: Fraction, name: str) -> list[tuple[Expr, int]]:
    """The factors of base′/base. For a divisor, tanh has closer bounds than sinh/cosh."""
    if base.op == "cosh" and exponent < 0:
        return [(functions.apply("tanh", base.args[0]), 1), (derivative(base.args[0], name), 1)]
    return [(base, -1), (derivative(base, name), 1)]


class Condition(NamedTuple):
    """`expr` must have one of these signs. Where it is not 0 either, the operation that needs it is analytic."""

    expr: Expr
    signs: Signs


@remembered(1 << 12)
def conditions(expr: Expr) -> tuple[Condition, ...]:
    """The inner ones come first, so each has a value where those before it hold.

    Those on the variable of an integral are left out.
    """
    return tuple(dict.fromkeys(condition for part in expr.nodes() for condition in _own_conditions(part)))


def _own_conditions(expr: Expr) -> Iterator[Condition]:
    if expr.op == "product":
        for base, exponent in expr.factors:
            if exponent.denominator > 1:
                yield Condition(base, NONNEGATIVE if exponent > 0 else POSITIVE)
            elif exponent < 0:
                yield Condition(base, NONZERO)
    elif expr.op in INTEGRALS:
        yield from (condition for condition in conditions(expr.args[0]) if BOUND not in condition.expr.variables)
    elif expr.op == "log":
        yield Condition(expr.args[0], POSITIVE)
    elif expr.op == "asin":
        yield from (Condition(1 + expr.args[0] * side, NONNEGATIVE) for side in (1, -1))


@remembered(1 << 12)
def integrals(expr: Expr) -> tuple[Expr, ...]:
    """Those that are not inside an integrand."""
    return tuple(part for part in expr.nodes() if part.op in INTEGRALS)


def has_varying_integral(expr: Expr) -> bool:
    return any(atom.variables for atom in integrals(expr))
