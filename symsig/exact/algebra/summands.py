"""Expressions as sums of polynomial × exp(quadratic) × ΠΦ(linear), the class that the Gaussian rules integrate.

Sines and cosines of linear arguments enter through complex exponents. The x² term of an exponent is always real.
"""

from __future__ import annotations

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce

import sympy
from sympy import Expr, I, S

from symsig.certified.expressions import constants, priced
from symsig.certified.expressions.constants import shortened
from symsig.certified.expressions.stable_forms import Sigmoid, Softplus, Tanh, plain, stable, varies, x
from symsig.certified.quantities.special import Phi
from symsig.errors import Undecided
from symsig.exact.algebra import probes, rational
from symsig.exact.algebra.forms import NoClosedForm, Uncovered
from symsig.runtime.caches import remembered

Line = tuple[Expr, Expr]
"""(a, b) for the factor Φ(a·x + b)."""

_HIGHEST_POWER = 200
_MOST_SUMMANDS = 2000
_MOST_TO_EXPAND = 64


@dataclass(frozen=True)
class Kernel:
    """exp(square·x² + linear·x + constant), times a Φ for each line."""

    square: Expr = S.Zero
    linear: Expr = S.Zero
    constant: Expr = S.Zero
    lines: tuple[Line, ...] = ()

    def __mul__(self, other: Kernel) -> Kernel:
        lines = tuple(sorted(self.lines + other.lines, key=sympy.default_sort_key))
        return Kernel(self.square + other.square, self.linear + other.linear, self.constant + other.constant, lines)

    def at(self, point: Expr) -> Expr:
        growth = sympy.exp(self.square * point**2 + self.linear * point + self.constant)
        return sympy.Mul(growth, *(Phi(priced.factor(a * point + b)) for a, b in self.lines))


_Sum = dict[tuple[Kernel, int], Expr]


def summands(expr: Expr) -> dict[Kernel, list[Expr]]:
    """For each kernel, the coefficients of 1, x, x², … beside it. Raises `NoClosedForm` outside the class."""
    try:
        found = _sum(expr)
    except NoClosedForm:
        if probes.has_saturation(expr):
            raise
        found = _sum(rational.reduced(expr) if (rest := _without_mirror_images(expr)) is None else rest)
    polynomials: dict[Kernel, list[Expr]] = defaultdict(list)
    for (kernel, power), coefficient in found.items():
        polynomials[kernel] += [S.Zero] * (power + 1 - len(polynomials[kernel]))
        polynomials[kernel][power] = coefficient
    return dict(polynomials)


@remembered(256)
def _without_mirror_images(expr: Expr) -> Expr | None:
    """The expression without tanh, sigmoid and softplus, if their symmetries cancel them all.

    With T odd and L even, tanh u = T(u), sigmoid u = (1 + T(u/2))/2, and softplus u = u/2 + L(u).
    """
    form, names = stable(expr), defaultdict[tuple[bool, Expr], Expr](sympy.Dummy)

    def named(part: Expr) -> Expr:
        if part.func in (Tanh, Sigmoid, Softplus):
            u = priced.expand_mul(part.args[0] / (2 if part.func is Sigmoid else 1))
            side = -1 if u.could_extract_minus_sign() else 1
            name = names[part.func is Softplus, side * u]
            return (
                u / 2 + name if part.func is Softplus else side * name if part.func is Tanh else (1 + side * name) / 2
            )
        if part.func is sympy.sech:
            raise NoClosedForm("sech is left to the normal form")
        is_polynomial = part.is_Add or part.is_Mul or (part.is_Pow and part.exp.is_Integer and 0 < part.exp <= 4)
        return part.func(*map(named, part.args)) if is_polynomial and varies(part) else part

    with suppress(NoClosedForm):
        if form.has(Tanh, Sigmoid, Softplus) and constants.term_count(marked := named(form)) <= _MOST_TO_EXPAND:
            rest = priced.expand(marked, deep=True, power_exp=False, power_base=False, log=False)
            if not rest.has(*names.values(), Tanh, Sigmoid, Softplus) and term_count(rest := plain(rest)) is not None:
                return rest
    return None


def is_covered(expr: Expr) -> bool:
    try:
        summands(expr)
    except Undecided:
        return False
    return True


def term_count(expr: Expr) -> int | None:
    """The number of terms xⁿ × kernel, or None unless the expression is in the class as it stands."""
    try:
        return len(_sum(expr))
    except NoClosedForm:
        return None


def coefficients(expr: Expr, degree: int) -> list[Expr]:
    """Those of 1, x, … in a polynomial of at most that degree. Raises `NoClosedForm` for anything else."""
    found = _sum(expr)
    if any(kernel != Kernel() or power > degree for kernel, power in found):
        raise Uncovered(f"{{}} is not a polynomial of degree {degree} or less", expr)
    return [priced.expand(found.get((Kernel(), power), S.Zero)) for power in range(degree + 1)]


def _constant(value: Expr) -> _Sum:
    return {(Kernel(), 0): value} if value != 0 else {}


def _plus(*parts: _Sum) -> _Sum:
    gathered: dict[tuple[Kernel, int], list[Expr]] = defaultdict(list)
    for part in parts:
        for key, coefficient in part.items():
            gathered[key].append(coefficient)
    if len(gathered) > _MOST_SUMMANDS:
        raise NoClosedForm("the formula has too many terms when it is multiplied out")
    return {key: total for key, terms in gathered.items() if (total := sympy.Add(*terms)) != 0}


def _times(first: _Sum, second: _Sum) -> _Sum:
    return _plus(*({(k * j, n + m): c * d for (j, m), d in second.items()} for (k, n), c in first.items()))


def _exponential(argument: Expr, factor: Expr = S.One) -> _Sum:
    constant, linear, square = (priced.expand(factor * c) for c in coefficients(argument, 2))
    if square.has(I):
        raise NoClosedForm(f"no rule integrates a sine or cosine of {shortened(argument)}")
    return {(Kernel(square, linear, constant), 0): S.One}


def _distribution(argument: Expr, scale: Expr) -> _Sum:
    """Φ(scale·argument), written with a slope that has no minus sign so that equal factors are seen to be equal."""
    b, a = (priced.expand(scale * c) for c in coefficients(argument, 1))
    if a.could_extract_minus_sign():
        return {(Kernel(), 0): S.One, (Kernel(lines=((-a, -b),)), 0): S.NegativeOne}
    return {(Kernel(lines=((a, b),)), 0): S.One}


# f(u) = first·exp(factor·u) + second·exp(−factor·u)
_PAIRS = {
    sympy.cos: (I, S.Half, S.Half),
    sympy.sin: (I, -I / 2, I / 2),
    sympy.cosh: (S.One, S.Half, S.Half),
    sympy.sinh: (S.One, S.Half, -S.Half),
}

# f(u) = offset + weight·Φ(scale·u)
_DISTRIBUTIONS = {sympy.erf: (-1, 2, sympy.sqrt(2)), sympy.erfc: (2, -2, sympy.sqrt(2)), Phi: (0, 1, S.One)}


@remembered(1 << 10)
def _sum(expr: Expr) -> _Sum:
    if not varies(expr):
        return _constant(expr)
    if expr == x:
        return {(Kernel(), 1): S.One}
    if expr.is_Add:
        return _plus(*map(_sum, expr.args))
    if expr.is_Mul:
        return reduce(_times, [_sum(factor) for factor in expr.args])
    if expr.is_Pow and expr.exp.is_Integer and 0 < expr.exp <= _HIGHEST_POWER:
        return reduce(_times, [_sum(expr.base)] * int(expr.exp))
    if expr.is_Pow and expr.base.func is sympy.exp:
        return _exponential(expr.base.args[0] * expr.exp)
    if expr.func is sympy.exp:
        return _exponential(expr.args[0])
    if expr.func in _PAIRS:
        factor, first, second = _PAIRS[expr.func]
        halves = ((first, factor), (second, -factor))
        return _plus(*(_times(_constant(weight), _exponential(expr.args[0], turn)) for weight, turn in halves))
    if expr.func in _DISTRIBUTIONS:
        offset, weight, scale = _DISTRIBUTIONS[expr.func]
        return _plus(_constant(S(offset)), _times(_constant(S(weight)), _distribution(expr.args[0], scale)))
    raise Uncovered("no rule integrates {}", expr)
