"""Taking the parameters out of an expression: f(x) = Σ cⱼ·fⱼ(k·x + h), with no parameter in any fⱼ.

What the certified layer shows about each fⱼ then holds for all values of the parameters at once.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce

import sympy
from sympy import Expr, S

from symsig.certified.expressions import priced
from symsig.certified.expressions.constants import is_infinite, shortened
from symsig.certified.expressions.opaque import inserted
from symsig.certified.expressions.stable_forms import varies, x
from symsig.exact.algebra.facts import Facts, Split
from symsig.exact.algebra.forms import NoClosedForm, parameters_in
from symsig.exact.algebra.summands import coefficients
from symsig.runtime.caches import remembered

_Parts = dict[Expr, Expr]


@dataclass(frozen=True)
class Scaled:
    """`parts` lists the pairs (cⱼ, fⱼ). `direction` is the sign of the slope k."""

    slope: Expr
    offset: Expr
    direction: int
    parts: tuple[tuple[Expr, Expr], ...]

    def inner(self, point: Expr) -> Expr:
        return point * self.direction if is_infinite(point) else priced.factor(self.slope * point + self.offset)

    def outer(self, point: Expr) -> Expr:
        return point * self.direction if is_infinite(point) else (point - self.offset) / self.slope


@remembered(128)
def scaled(expr: Expr, facts: Facts) -> Scaled:
    """Raises `NoClosedForm` if the parameters are entangled with x."""
    for slope, offset in dict.fromkeys(((S.One, S.Zero), *_changes(expr, facts))):
        direction = facts.sign(slope)
        try:
            parts = _separated(inserted(expr, {x: (x - offset) / slope}), facts)
        except Split:
            raise
        except NoClosedForm:
            continue
        return Scaled(slope, offset, direction, _merged(parts))
    raise NoClosedForm(f"the parameters of {shortened(expr)} are more than a scale and a shift; give them values")


def _changes(expr: Expr, facts: Facts) -> Iterator[tuple[Expr, Expr]]:
    """Changes of variable that the arguments of functions, the denominators and the radicands suggest."""
    for node in sympy.postorder_traversal(expr):
        if not (node.is_Function or (node.is_Pow and not (node.exp.is_Integer and node.exp > 0))):
            continue
        if not (varies(argument := node.args[0]) and parameters_in(argument)):
            continue
        try:
            c, b, a = coefficients(argument, 2)
        except NoClosedForm:
            continue
        if a == 0 and b != 0:
            scale = b.as_independent(*parameters_in(argument), as_Add=False)[0]
            yield from ((b / scale, S.Zero), (b / scale, c / scale), *([(b / c, S.Zero)] if c != 0 else []))
        elif a != 0:
            level = priced.factor(c - b**2 / (4 * a))
            for square in (S.One, a, *([a / level] if level != 0 else [])):
                if sign := facts.sign(square):
                    slope = facts.root(sign * square)
                    yield slope, slope * b / (2 * a)


def _merged(parts: _Parts) -> tuple[tuple[Expr, Expr], ...]:
    """Parts whose coefficients differ by a constant factor become one."""
    merged: dict[Expr, Expr] = defaultdict(lambda: S.Zero)
    for function, coefficient in parts.items():
        factored = priced.factor(coefficient)
        constant, rest = factored.as_independent(*factored.free_symbols, as_Add=False)
        if not factored.free_symbols:
            constant, rest = factored, S.One
        merged[rest] += constant * function
    return tuple((coefficient, function) for coefficient, function in merged.items() if function != 0)


def _product(first: _Parts, second: _Parts) -> _Parts:
    result: _Parts = defaultdict(lambda: S.Zero)
    for f, c in first.items():
        for g, d in second.items():
            result[f * g] += c * d
    return result


def _separated(expr: Expr, facts: Facts) -> _Parts:
    """For each function of x alone, its coefficient."""
    if not varies(expr):
        return {S.One: expr}
    if expr.is_Add:
        result: _Parts = defaultdict(lambda: S.Zero)
        for term in expr.args:
            for function, coefficient in _separated(term, facts).items():
                result[function] += coefficient
        return result
    if expr.is_Mul:
        return reduce(_product, (_separated(factor, facts) for factor in expr.args))
    if not parameters_in(expr):
        return {expr: S.One}
    if expr.is_Pow and expr.exp.is_Integer and 0 < expr.exp <= 16:
        return reduce(_product, [_separated(expr.base, facts)] * int(expr.exp))
    inner = _merged(_separated(expr.args[0], facts))
    if expr.func is sympy.exp and all(c == 1 or not varies(f) for c, f in inner):
        free = sympy.Add(*(f for c, f in inner if c == 1))
        return {sympy.exp(free): sympy.exp(sympy.Add(*(c * f for c, f in inner if c != 1)))}
    if len(inner) == 1 and not any(parameters_in(argument) for argument in expr.args[1:]):
        ((coefficient, function),) = inner
        if coefficient == 1:
            return {expr.func(function, *expr.args[1:]): S.One}
        if expr.is_Pow and expr.exp.is_Integer:
            return {function**expr.exp: coefficient**expr.exp}
        if expr.is_Pow and (sign := facts.sign(coefficient)):
            return {(sign * function) ** expr.exp: (sign * coefficient) ** expr.exp}
    raise NoClosedForm("a parameter stays inside a function")
