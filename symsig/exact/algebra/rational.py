"""A normal form: an expression as a reduced fraction of polynomials in x and a few generators such as eˣ.

Only identities that hold wherever the expression is real are used. The generators are treated as independent, so an
expression that reduces to 0 is zero, while one that does not may be zero all the same.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial, reduce
from operator import add, mul

import sympy
from sympy import Expr, S, exp
from sympy.polys.fields import FracElement, FracField

from symsig.certified.expressions import opaque, priced
from symsig.certified.expressions.opaque import inserted
from symsig.certified.expressions.stable_forms import varies
from symsig.exact.algebra.facts import NO_FACTS, POSITIVE
from symsig.exact.algebra.forms import NoClosedForm
from symsig.runtime.budget import spend
from symsig.runtime.caches import remembered

_HIGHEST_POWER = 48
_MOST_GENERATORS = 14
_MOST_TERMS = 1500
_MOST_DENSE_TERMS = 40_000

_IN_EXPONENTIALS = {
    sympy.exp: lambda u: _exponential(u),
    sympy.tanh: lambda u: 1 - 2 / (_exponential(2 * u) + 1),
    sympy.sinh: lambda u: (_exponential(u) - _exponential(-u)) / 2,
    sympy.cosh: lambda u: (_exponential(u) + _exponential(-u)) / 2,
    sympy.erfc: lambda u: 1 - sympy.erf(priced.expand(u)),
    sympy.log: lambda u: _logarithm(u),
}


def _exponential(argument: Expr) -> Expr:
    return sympy.Mul(*map(exp, sympy.Add.make_args(priced.expand(argument, log=False))))


def _logarithm(argument: Expr) -> Expr:
    """A sum over the factors of the argument, if each of them is positive."""
    scale, parts = factors(argument)
    if any(NO_FACTS.possible(base) != POSITIVE for base in (scale, *(base for base, _ in parts))):
        return sympy.log(sympy.Mul(scale, *(base**power for base, power in parts)))
    return sympy.Add(opaque.log(scale), *(k * (f.args[0] if f.func is exp else sympy.log(f)) for f, k in parts))


@remembered(1 << 11)
def _rewritten(expr: Expr) -> Expr:
    if not expr.args or not varies(expr):
        return expr
    arguments = [_rewritten(argument) for argument in expr.args]
    if expr.func in _IN_EXPONENTIALS:
        return _IN_EXPONENTIALS[expr.func](*arguments)
    if expr.is_Function or (expr.is_Pow and not expr.exp.is_Integer):
        arguments = [priced.expand(argument) for argument in arguments]
    return expr.func(*arguments)


@remembered(1 << 10)
def _laid_out(expr: Expr) -> Expr:
    """As `_rewritten`, but the outer sums, products and powers are left for the field to work out."""
    if varies(expr) and (expr.is_Add or expr.is_Mul or (expr.is_Pow and expr.exp.is_Integer)):
        return expr.func(*map(_laid_out, expr.args), evaluate=False)
    if expr.func is not sympy.tanh or not varies(expr):
        return _rewritten(expr)
    below = sympy.Add(_exponential(2 * _rewritten(expr.args[0])), 1, evaluate=False)
    return sympy.Add(1, sympy.Mul(-2, sympy.Pow(below, -1, evaluate=False), evaluate=False), evaluate=False)


def _leaves(expr: Expr) -> Iterator[Expr]:
    if expr.is_Add or expr.is_Mul:
        for argument in expr.args:
            yield from _leaves(argument)
    elif expr.is_Pow and expr.exp.is_Rational:
        yield from _leaves(expr.base)
        if not expr.exp.is_Integer:
            yield expr.base ** sympy.Rational(1, expr.exp.q)
    elif not expr.is_Rational:
        yield expr


class Fractions:
    """Several expressions as `elements` of one field. Its `symbols` stand for the `generators`."""

    def __init__(self, exprs: Sequence[Expr]) -> None:
        for rewrite in (_laid_out, _rewritten):  # only sympy sees how roots and constant exponentials are related
            rewritten = [rewrite(expr) for expr in exprs]
            leaves = {leaf for expr in rewritten for leaf in _leaves(expr)}
            if not any(leaf.is_Pow or (leaf.func is exp and not varies(leaf)) for leaf in leaves):
                break
        rates: dict[Expr, list[Expr]] = defaultdict(list)
        for leaf in leaves:
            if leaf.func is exp and varies(leaf):
                rate, direction = leaf.args[0].as_coeff_Mul()
                rates[direction].append(rate)
        self._powers = {leaf: (leaf, 1) for leaf in leaves}
        for direction, found in rates.items():
            unit = abs(reduce(sympy.gcd, found))
            self._powers |= {exp(rate * direction): (exp(unit * direction), int(rate / unit)) for rate in found}
        self.generators = sorted({generator for generator, _ in self._powers.values()}, key=sympy.default_sort_key)
        if len(self.generators) > _MOST_GENERATORS:
            raise NoClosedForm("the formula has too many different parts for a normal form")
        self.symbols = [sympy.Dummy(real=True) for _ in self.generators or [None]]
        self.field = FracField(self.symbols, sympy.QQ)
        self._element = lru_cache(maxsize=None)(self._translated)
        self.elements = [self._element(expr) for expr in rewritten]

    def _generator(self, leaf: Expr, exponent: int = 1) -> FracElement:
        generator, power = self._powers[leaf]
        return self._power(self.field.gens[self.generators.index(generator)], power * exponent)

    def _power(self, base: FracElement, exponent: int) -> FracElement:
        if abs(exponent) > _HIGHEST_POWER or (exponent < 0 and not base):
            raise NoClosedForm("a power is too high for a normal form")
        return base**exponent if exponent >= 0 else 1 / base**-exponent

    def _translated(self, expr: Expr) -> FracElement:
        if expr.is_Rational:
            return self.field(expr.p) / expr.q
        if expr.is_Add or expr.is_Mul:
            return reduce(partial(_combined, add if expr.is_Add else mul), map(self._element, expr.args))
        if expr.is_Pow and expr.exp.is_Rational:
            whole, part = divmod(expr.exp.p, expr.exp.q)
            power = self._power(self._element(expr.base), whole) if whole else self.field.one
            return power * self._generator(expr.base ** sympy.Rational(1, expr.exp.q), part) if part else power
        return self._generator(expr)

    def restored(self, expr: Expr) -> Expr:
        """An expression in the symbols, as one in the generators."""
        return inserted(expr, dict(zip(self.symbols, self.generators, strict=False)))

    def factors(self, element: FracElement) -> tuple[Expr, list[tuple[Expr, int]]]:
        """A rational and irreducible polynomials in the symbols, with their powers."""
        spend(600 * (len(element.numer) + len(element.denom)))
        (top, above), (bottom, below) = element.numer.factor_list(), element.denom.factor_list()
        parts = [(part.as_expr(), side * k) for side, found in ((1, above), (-1, below)) for part, k in found]
        return sympy.QQ.to_sympy(top / bottom), parts


def _combined(operation: Callable[..., FracElement], first: FracElement, second: FracElement) -> FracElement:
    """Cancelling costs as much as if every monomial up to the degrees occurred, so those are counted beforehand."""
    if max(len(first.denom), len(second.denom)) > 1:
        degrees = (map(max, part.numer.degrees(), part.denom.degrees()) for part in (first, second))
        if math.prod(a + b + 1 for a, b in zip(*degrees, strict=True)) > _MOST_DENSE_TERMS:
            raise NoClosedForm("the formula is too large for a normal form")
    spend(40 * (len(first.numer) + len(first.denom)) * (len(second.numer) + len(second.denom)))
    result = operation(first, second)
    if len(result.numer) + len(result.denom) > _MOST_TERMS:
        raise NoClosedForm("the formula is too large for a normal form")
    return result


@remembered(256)
def factors(expr: Expr) -> tuple[Expr, list[tuple[Expr, int]]]:
    """A rational, and factors with their powers."""
    fractions = Fractions([expr])
    scale, parts = fractions.factors(fractions.elements[0])
    return scale, [(fractions.restored(part), power) for part, power in parts]


@remembered(256)
def reduced(expr: Expr) -> Expr:
    """The fraction in lowest terms, with the constant factors and exponentials of its denominator set apart."""
    fractions = Fractions([expr])
    element = fractions.elements[0]
    below = priced.factor_terms(element.denom.as_expr())
    return fractions.restored(element.numer.as_expr()) / fractions.restored(below)


def is_zero(expr: Expr) -> bool:
    """False says nothing."""
    try:
        return bool(expr == 0 or reduced(expr) == S.Zero)
    except NoClosedForm:
        return False
