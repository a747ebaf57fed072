"""Shortening constants in rational powers of e, such as e/(1 + e) + 1/(1 + e), and their polylogarithms."""

from __future__ import annotations

from functools import reduce

import sympy
from sympy import Expr, S

from symsig.certified.expressions import priced
from symsig.certified.expressions.opaque import inserted
from symsig.certified.quantities.special import Polylog
from symsig.exact.algebra.tidy import shortest

_HIGHEST_POWER = 64


def collapsed(constant: Expr) -> Expr:
    """The same constant, with a single fraction beside each function value if that is shorter."""
    turned = priced.expand_mul(constant.replace(lambda node: node.func in (Polylog, sympy.log), _inverted))
    values = {node: sympy.Dummy() for node in turned.atoms(sympy.Function) if node.func is not sympy.exp}
    plain = inserted(turned, values)
    rates = {node: node.as_base_exp()[1] for node in plain.atoms(sympy.exp, type(sympy.E))}
    if not rates or not all(rate.is_Rational for rate in rates.values()):
        return shortest([constant, turned])
    unit, u = abs(reduce(sympy.gcd, rates.values())), sympy.Dummy(positive=True)
    if max(map(abs, rates.values())) > _HIGHEST_POWER * unit:
        return constant
    powers = inserted(plain, {node: u ** (rate / unit) for node, rate in rates.items()})
    gathered = sympy.collect(powers, list(values.values()), priced.factor) if values else priced.factor(powers)
    return shortest([constant, inserted(gathered, {u: sympy.exp(unit), **{s: node for node, s in values.items()}})])


def _inverted(node: Expr) -> Expr:
    """For a > 0, Liₙ(−eᵃ) + (−1)ⁿ·Liₙ(−e⁻ᵃ) = 2·Σₖ Li₂ₖ(−1)·aⁿ⁻²ᵏ/(n − 2k)!. Here log(1 + w) is −Li₁(−w)."""
    order, w = (1, node.args[0] - 1) if node.func is sympy.log else (int(node.args[0]), -node.args[1])
    base, a = w.as_base_exp()
    if base is not sympy.E or not a.is_Rational or a <= 0:
        return node
    if order == 1:
        return a + sympy.log(1 + 1 / w)
    halves = (-S.Half, *(Polylog(2 * k, -1) for k in range(1, order // 2 + 1)))
    polynomial = sum(
        2 * value * a ** (order - 2 * k) / sympy.factorial(order - 2 * k) for k, value in enumerate(halves)
    )
    return polynomial - (-1) ** order * Polylog(order, -1 / w)
