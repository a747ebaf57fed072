"""Integrals against length in closed form, from the primitives of the terms of each piece."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress

import sympy
from sympy import Expr, S

from symsig.certified.expressions import constants, opaque, priced
from symsig.certified.expressions.constants import is_infinite, shortened
from symsig.certified.expressions.opaque import inserted
from symsig.certified.expressions.stable_forms import varies, x
from symsig.certified.piecewise import Piece
from symsig.certified.smooth import smooth
from symsig.certified.tails.ends import End
from symsig.exact.algebra.forms import Form, NoClosedForm
from symsig.exact.algebra.tidy import tidy
from symsig.exact.integrals.primitives import Primitive, primitive

_HIGHEST_LOGARITHM = 12


def integral(pieces: Iterable[Piece]) -> Form:
    """For an integral that converges, of a function without parameters. Raises `Undecided`."""
    shares = []
    for left, right, expr in (half for piece in pieces for half in _rightward(piece)):
        found = antiderivative(expr, left, right)
        shares += [_limit(found, End(right, 1)), -_limit(found, End(left, -1))]
    return Form(tidy(sympy.Add(*shares)))


def _rightward(piece: Piece) -> Iterator[Piece]:
    """With the part that reaches −∞ mirrored, since polylogarithms are chosen to fade at +∞."""
    left, right, expr = piece
    if is_infinite(left):
        left = S.Zero if is_infinite(right) else right
        yield Piece(-left, sympy.oo, expr.xreplace({x: -x}))
    if left != right:
        yield Piece(left, right, expr)


def _limit(found: Primitive, end: End) -> Expr:
    value = smooth(found.lasting).limit(end)
    if found.fading != 0 and not end.is_infinite:
        value += inserted(found.fading, {x: end.point})
    if value.has(sympy.nan, sympy.zoo, sympy.oo, -sympy.oo):
        raise NoClosedForm("the primitive has no value at an end")
    return value


def antiderivative(expr: Expr, left: Expr, right: Expr) -> Primitive:
    """Of a function that is analytic on the interval: as a whole, or else term by term."""
    with suppress(NoClosedForm):
        return _of_term(expr, left, right)
    terms = sympy.Add.make_args(sympy.expand_mul(expr))
    if len(terms) == 1:
        raise NoClosedForm(f"no rule gives a primitive of {shortened(expr)}")
    parts = [_of_term(term, left, right) for term in terms]
    return Primitive(sympy.Add(*(part.lasting for part in parts)), sympy.Add(*(part.fading for part in parts)))


def _of_term(expr: Expr, left: Expr, right: Expr) -> Primitive:
    factor, core = expr.as_independent(x, as_Add=False)
    found = _of_power(core) or primitive(core, left, right)
    return Primitive(factor * found.lasting, factor * found.fading)


def _of_power(expr: Expr) -> Primitive | None:
    """∫ uᵖ·logᵏu du = (uᵖ⁺¹·logᵏu − k·∫ uᵖ·logᵏ⁻¹u du)/(p + 1), for a positive u that is linear in x."""
    exponents: dict[bool, Expr] = {True: S.Zero, False: S.Zero}
    bases = set()
    for factor in sympy.Mul.make_args(expr):
        base, exponent = (factor.base, factor.exp) if factor.is_Pow else (factor, S.One)
        exponents[base.func is sympy.log] += exponent
        bases.add(base.args[0] if base.func is sympy.log else base)
    u, k, p = bases.pop(), exponents[True], exponents[False]
    is_plain = k == 0 and p.is_Integer  # then u need not be positive
    if bases or is_plain or not (k.is_Integer and 0 <= k <= _HIGHEST_LOGARITHM and p.is_Rational):
        return None
    if not u.is_polynomial(x) or varies(slope := priced.diff(u, x)) or not constants.sign(slope):
        return None
    if p == -1:
        return Primitive(opaque.log(u) ** (k + 1) / ((k + 1) * slope))
    terms = ((-1) ** j * sympy.ff(k, j) * opaque.log(u) ** (k - j) / (p + 1) ** (j + 1) for j in range(k + 1))
    return Primitive(opaque.power(u, p + 1) * sympy.Add(*terms) / slope)
