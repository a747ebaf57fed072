"""Exact real constants: their enclosures, signs and order.

A constant is nonzero when an enclosure excludes zero, and zero only when algebra reduces it to 0. Enclosures that
merely overlap decide nothing, and sympy's numerical comparisons are never asked.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache

import sympy
from sympy import Expr

from symsig.arithmetic.interval import COARSE, ENTIRE, Indeterminate, Interval
from symsig.certified.expressions import priced
from symsig.certified.expressions.enclosures import Enclosed
from symsig.certified.expressions.enclosures import enclose as enclose
from symsig.certified.expressions.enclosures import fraction as fraction
from symsig.certified.expressions.opaque import Opaque, inserted, reopened
from symsig.certified.expressions.stable_forms import plain, stable, varies, x
from symsig.errors import Undecided
from symsig.runtime.caches import remembered

_BEFORE_ALGEBRA, _FINEST_FOR_A_ROOT = 256, 1024  # bits
_SIGN_PRECISIONS = (COARSE, _BEFORE_ALGEBRA, _FINEST_FOR_A_ROOT, 8192)
_LARGEST_TO_REWRITE = 600  # operations; sympy's normal forms are too slow beyond this
_MOST_TERMS = 1000  # of a sum that is multiplied out


class Implicit(Enclosed):
    """A constant known as the only zero between `low` and `high` of `equation`, an expression in x."""

    __slots__ = ()
    equation: Expr
    low: Fraction
    high: Fraction

    def is_same(self, other: Expr) -> bool:
        """Whether another constant is shown to be this one: it lies in the same bracket, and solves the equation."""
        low, high = enclose(other, 2 * self.low.denominator.bit_length() + COARSE).fractions()
        return self.low <= low and high <= self.high and reduces_to_zero(inserted(self.equation, {x: other}))


def rational(number: Fraction | int) -> Expr:
    return sympy.Rational(number.numerator, number.denominator)


def sign(constant: Expr) -> int:
    return int(constant.p > 0) - int(constant.p < 0) if constant.is_Rational else _sign(constant)


@remembered(1 << 12)
def _sign(constant: Expr) -> int:
    if constant in (sympy.oo, -sympy.oo):
        return 1 if constant == sympy.oo else -1
    for prec in _SIGN_PRECISIONS:
        try:
            if found := enclose(constant, prec).sign:
                return found
        except Indeterminate:
            pass
        if (prec == COARSE and _is_an_equation(constant)) or (prec == _BEFORE_ALGEBRA and reduces_to_zero(constant)):
            return 0
        if prec == _FINEST_FOR_A_ROOT and constant.has(Implicit):
            break
    if constant.is_Mul:
        return int(sympy.prod(sign(factor) for factor in constant.args))
    if constant.func is sympy.exp:
        return 1
    raise Undecided(f"could not tell whether {shortened(constant)} is zero")


def compare(first: Expr, second: Expr) -> int:
    """The sign of first − second. Either may be infinite."""
    if first == second:
        return 0
    if is_infinite(first) or is_infinite(second):
        return sign(first) if is_infinite(first) else -sign(second)
    if first.is_Rational and second.is_Rational:
        return 1 if first.p * second.q > second.p * first.q else -1
    return (enclose(first) - enclose(second)).sign or sign(first - second)


def closure(left: Expr, right: Expr, prec: int) -> Interval:
    """An interval around a region and its ends."""
    low, high = (ENTIRE if is_infinite(end) else enclose(end, prec) for end in (left, right))
    return Interval(low.lo, high.hi, prec)


def is_infinite(point: Expr) -> bool:
    return point is sympy.oo or point is sympy.S.NegativeInfinity


def shortened(expr: Expr) -> str:
    # Putting the terms of a long expression in order takes seconds.
    is_long = next(itertools.islice(sympy.preorder_traversal(expr), 60, None), None) is not None
    text = sympy.sstr(expr, order="none") if is_long else str(expr)
    return text if len(text) <= 80 else text[:77] + "..."


@remembered(1 << 10)
def reduces_to_zero(expr: Expr) -> bool:
    """Whether identities turn the expression, which may contain x, into 0. False says nothing."""
    if expr == 0 or _is_an_equation(expr):
        return True
    if sympy.count_ops(expr) > _LARGEST_TO_REWRITE:
        return False
    return any(form == 0 for variant in _using_equations(expr) for form in _normal_forms(variant))


def _is_an_equation(expr: Expr) -> bool:
    """Whether it is, up to sign, the equation of an implicit constant at that constant."""
    if not expr.is_Add or varies(expr) or len(found := expr.atoms(Implicit)) != 1:
        return False
    (root,) = found
    general = expr.xreplace({root: x})
    return any(root.equation in (form, plain(stable(form))) for form in (general, -general))


@lru_cache(maxsize=1 << 12)
def term_count(expr: Expr) -> int:
    """At most how many terms it has when multiplied out; too many if an argument or a divisor has."""
    counts = [term_count(argument) for argument in expr.args]
    if expr.is_Add or expr.is_Mul:
        return sum(counts) if expr.is_Add else math.prod(counts)
    if expr.is_Pow and expr.exp.is_Rational and counts[0] > 1:
        power = min(abs(expr.exp.p) // expr.exp.q, _MOST_TERMS)
        counts.append(math.comb(min(counts[0], _MOST_TERMS) + power - 1, power))
        if expr.exp > 1:
            return max(counts)
    return 1 if max(counts, default=1) <= _MOST_TERMS else _MOST_TERMS + 1


def _expanded(expr: Expr) -> Expr:
    """Multiplied out, unless that gives too many terms. Those of rationals and their roots gather into few."""
    is_long = term_count(expr) > _MOST_TERMS and expr.has(sympy.Function, Enclosed, x)
    if is_long:
        return expr
    expanded = priced.expand(expr)
    return priced.expand(reopened(expanded, _expanded)) if expanded.has(Opaque) else expanded


def _normal_forms(expr: Expr) -> Iterator[Expr]:
    expanded = _expanded(expr)
    yield expanded
    expanded = expanded.replace(sympy.erfc, lambda u: 1 - sympy.erf(u))
    numerator = _numerator(expanded)
    yield numerator
    if numerator.has(sympy.log):
        yield _expanded(numerator.replace(sympy.log, _split_logarithm))
        terms = [term.as_coeff_Mul() for term in sympy.Add.make_args(expanded)]
        if all(scale.is_Rational and abs(scale.p) * scale.q <= 64 for scale, part in terms if part.has(sympy.log)):
            # A real number is zero exactly when its exponential is one.
            yield _numerator(
                sympy.exp(expanded * sympy.ilcm(1, 1, *(s.q for s, part in terms if part.has(sympy.log)))) - 1
            )


def _numerator(expr: Expr) -> Expr:
    waves = (sympy.sin, sympy.cos, sympy.sinh, sympy.cosh, sympy.tanh, sympy.sech)
    exponential = expr.rewrite(waves, sympy.exp).rewrite(sympy.asinh, sympy.log)
    return _expanded(priced.together(exponential).as_numer_denom()[0])


def _split_logarithm(argument: Expr) -> Expr:
    """log of a positive rational as a sum over its small prime factors."""
    if not (argument.is_Rational and argument > 0):
        return sympy.log(argument)
    return sympy.Add(*(power * sympy.log(prime) for prime, power in sympy.factorrat(argument, limit=1000).items()))


def _using_equations(expr: Expr) -> Iterator[Expr]:
    """The expression, then with an implicit constant renamed, or a term of its equation replaced by the others."""
    yield expr
    implicit = sorted(expr.atoms(Implicit), key=str)
    for root in implicit:
        for alias in (*implicit, root - expr, root + expr):
            if not varies(alias) and not alias.has(root) and root.is_same(alias):
                yield from _using_equations(inserted(expr, {root: alias}))
                return
    for root in implicit:
        equation = inserted(root.equation, {x: root})
        for form in dict.fromkeys((equation, _expanded(equation))):
            for term in sympy.Add.make_args(form):
                scale, part = term.as_coeff_Mul()
                if part.has(root):
                    for variant in dict.fromkeys((expr, _expanded(expr))):
                        yield variant.subs(part, (term - form) / scale)
