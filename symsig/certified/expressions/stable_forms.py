"""The variable, and a rewriting of formulas into forms that neither cancel nor overflow.

`stable` recognises shapes such as 1/(1 + e^−u), log(1 + e^u) and 1 + erf u, whatever name they were typed under, and
gives each a function of its own whose derivative is a product. `plain` goes back to sympy's functions. Both preserve
the value wherever the formula is real.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

import sympy
from sympy import Add, Expr, Function, Mul, Pow, exp

# No assumptions: sympy then rewrites only by identities that hold for all complex x, and never brings in Abs or sign.
x = sympy.Symbol("x")


_PARITIES = {sympy.tanh: -1, sympy.erf: -1, sympy.sinh: -1, sympy.cosh: 1, sympy.sech: 1}


def called(function: Callable[..., Expr], *arguments: Expr) -> Expr:
    """`function(*arguments)`. Where all that sympy could do is to take out a minus sign, its long search is spared."""
    if function is exp or function is sympy.log:
        u = arguments[0]
        is_inert = len(arguments) == 1 and varies(u) and (u.is_Add if function is sympy.log else not u.has(sympy.log))
        return function(u, evaluate=False) if is_inert and not u.has(sympy.I) else function(*arguments)
    if function not in _PARITIES or not varies(u := arguments[0]) or u.func is sympy.asinh or u.has(sympy.I):
        return function(*arguments)
    if not u.could_extract_minus_sign():
        return function(u, evaluate=False)
    mirrored = called(function, -u)
    return mirrored if _PARITIES[function] > 0 else -mirrored


class Sigmoid(Function):
    def fdiff(self, argindex: int = 1) -> Expr:
        return self * Sigmoid(-self.args[0])


class Softplus(Function):
    def fdiff(self, argindex: int = 1) -> Expr:
        return Sigmoid(self.args[0])


class Tanh(Function):
    def fdiff(self, argindex: int = 1) -> Expr:
        return called(sympy.sech, self.args[0]) ** 2


class Erfc(Function):
    """sympy's own erfc turns erfc(−u) into 2 − erfc(u), which cancels."""

    def fdiff(self, argindex: int = 1) -> Expr:
        return -2 * exp(-(self.args[0] ** 2)) / sympy.sqrt(sympy.pi)


class Switch(Function):
    """The sign of an expression that changes sign infinitely often, so that it cannot be split into pieces."""

    @classmethod
    def eval(cls, u: Expr) -> Expr | None:
        if u.is_Rational or u.func is cls:
            return sympy.sign(u) if u.is_Rational else u
        return -cls(-u) if u.could_extract_minus_sign() else None

    def fdiff(self, argindex: int = 1) -> Expr:
        return sympy.S.Zero


class Size(Function):
    """|u|, in place of u·Switch(u), for an arithmetic that would not see that the product is continuous."""


PLAIN = {
    Sigmoid: lambda u: 1 / (1 + called(exp, -u)),
    Softplus: lambda u: called(sympy.log, 1 + called(exp, u)),
    Tanh: lambda u: called(sympy.tanh, u),
    Erfc: sympy.erfc,
    sympy.sech: lambda u: 1 / called(sympy.cosh, u),
}


@lru_cache(maxsize=1 << 14)
def varies(expr: Expr) -> bool:
    """Whether x occurs. Unlike `has`, this visits a shared subexpression once."""
    return bool(expr == x) or any(map(varies, expr.args))


@lru_cache(maxsize=1 << 11)
def plain(expr: Expr) -> Expr:
    if not varies(expr) or expr == x:
        return expr
    return called(PLAIN.get(expr.func, expr.func), *map(plain, expr.args))


@lru_cache(maxsize=1 << 12)
def stable(expr: Expr) -> Expr:
    if not varies(expr) or expr == x:
        return expr
    arguments = [stable(argument) for argument in expr.args]
    if expr.is_Add:
        return _without_cancelling_pairs(Add(*arguments))
    if expr.is_Pow:
        return _power(*arguments)
    if expr.func is sympy.log:
        return _logarithm(arguments[0])
    return called({sympy.tanh: Tanh, sympy.erfc: Erfc}.get(expr.func, expr.func), *arguments)


@lru_cache(maxsize=1 << 10)
def with_sizes(expr: Expr) -> Expr:
    """The same function, with |u| wherever Switch(u) stands beside a multiple or a power of u."""
    if not expr.has(Switch):
        return expr
    factors = list(expr.args) if expr.is_Mul else []
    for switch in (factor for factor in factors if factor.func is Switch):
        u = switch.args[0]
        for factor in factors:
            base, power = factor.args if factor.is_Pow and factor.exp.is_Integer and factor.exp > 0 else (factor, 1)
            if (scale := _ratio(base, u)) is not None:
                others = [other for other in factors if other not in (switch, factor)]
                return scale * Size(with_sizes(u)) * with_sizes(Mul(base ** (power - 1), *others))
        if all(part in factors for part in Mul.make_args(u.as_coeff_Mul()[1])):
            return Size(with_sizes(u)) * with_sizes(expr / (switch * u))
    return expr.func(*map(with_sizes, expr.args))


def is_a_size(expr: Expr) -> bool:
    """Whether it is a positive multiple of |u|, for an analytic u that changes sign infinitely often."""
    scale, size = with_sizes(expr).as_coeff_Mul()
    return bool(size.func is Size and scale > 0 and not size.args[0].has(Switch, Size))


def _ratio(first: Expr, second: Expr) -> Expr | None:
    """The rational c with first = c·second, if their terms show one."""
    (a, one), (b, other) = first.as_content_primitive(), second.as_content_primitive()
    return a / b if one == other else -a / b if one == -other else None


def _power(base: Expr, exponent: Expr) -> Expr:
    if base.func is exp:
        return exp(base.args[0] * exponent)
    if exponent.is_Integer and exponent < 0:
        if base.func is sympy.cosh:
            return called(sympy.sech, base.args[0]) ** -exponent
        if shape := _two_exponentials(base):
            scale, first, gap = shape
            return (exp(-first) * Sigmoid(-gap) / scale) ** -exponent
    return Pow(base, exponent)


def _logarithm(argument: Expr) -> Expr:
    if argument.func is exp:
        return argument.args[0]
    if argument.func is Sigmoid:
        return -Softplus(-argument.args[0])
    if argument.func is sympy.cosh:
        return argument.args[0] + Softplus(-2 * argument.args[0]) - sympy.log(2)
    if (shape := _two_exponentials(argument)) and shape[0] > 0:
        scale, first, gap = shape
        return sympy.log(scale) + first + Softplus(gap)
    return sympy.log(argument)


def _two_exponentials(expr: Expr) -> tuple[Expr, Expr, Expr] | None:
    """(a, u, v) with expr = a·e^u·(1 + e^v) and a rational, if it is a sum of two exponentials of one sign."""
    if not expr.is_Add or len(expr.args) != 2:
        return None
    parts = []
    for term in sorted(expr.args, key=varies):
        scale, factors = term.as_coeff_mul()
        if any(factor.func is not exp and factor is not sympy.E for factor in factors):
            return None
        parts.append((scale, Add(*(factor.as_base_exp()[1] for factor in factors))))
    (a, u), (b, v) = parts
    return (a, u, v - u + sympy.log(b / a)) if a * b > 0 else None


# For each f: pairs of a constant c and a form of f(u) + c that does not cancel where f saturates.
_SATURATIONS = {
    sympy.erf: ((1, lambda u: Erfc(-u)), (-1, lambda u: -Erfc(u))),
    Erfc: ((-2, lambda u: -Erfc(-u)),),
    Tanh: ((1, lambda u: 2 * Sigmoid(2 * u)), (-1, lambda u: -2 * Sigmoid(-2 * u))),
    Sigmoid: ((-1, lambda u: -Sigmoid(-u)),),
}


def _without_cancelling_pairs(total: Expr) -> Expr:
    terms = Add.make_args(total)
    present = set(terms)
    for term in terms:
        factors = Mul.make_args(term)
        for index, factor in enumerate(factors):
            for constant, merged in _SATURATIONS.get(factor.func, ()):
                cofactor = Mul(*factors[:index], *factors[index + 1 :])
                if constant * cofactor in present:
                    others = present - {term, constant * cofactor}
                    return _without_cancelling_pairs(Add(cofactor * merged(factor.args[0]), *others))
    return total
