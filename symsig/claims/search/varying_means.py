"""A Gaussian integral that varies, as factors times means of functions that do not. Only their law is left to vary.

The engines reuse the values of such a function for every law nearby, and so reach further than the verifier's panels.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from sympy import S

from symsig.arithmetic.engines import Engine
from symsig.certified.expressions.stable_forms import x
from symsig.certified.piecewise import Piece
from symsig.claims.search import zeros
from symsig.claims.terms.translation import Translator
from symsig.coordinates.varying_variance import ScaledMean
from symsig.errors import Undecided
from symsig.verify.algebra import calculus
from symsig.verify.algebra.expressions import BOUND, ONE, ZERO, Expr, expanded, infinity, product, variable
from symsig.verify.algebra.signs import NEGATIVE, POSITIVE
from symsig.verify.meaning.regions import Region

_Z = "#z"
_HIGHEST_POWER = 16


class Share(NamedTuple):
    """factor·h(shift + scale·G), where `mean` has h, which is free of the variables."""

    factor: Expr
    shift: Expr
    scale: Expr
    mean: ScaledMean


def shares(body: Expr, low: Expr, high: Expr, region: Region, translator: Translator, engine: Engine) -> list[Share]:
    """They add up to the body between its ends, and to 0 outside them. Raises `Undecided` if there are none such."""
    for shift, scale in _laws(body, (low, high), region):
        ends = [end if end.infinity else expanded(shift + end * scale) for end in (low, high)]
        with suppress(Undecided):
            if not any(end.variables for end in ends):
                parts = _separated(calculus.substituted(body, {BOUND: (variable(_Z) - shift) / scale}))
                means = (
                    (factor, scaled_mean(h, ends[0], ends[1], _Z, translator, engine)) for factor, h in parts.items()
                )
                return [Share(factor, shift, scale, mean) for factor, mean in means]
    raise Undecided("a mean varies otherwise than through its law")


def _laws(body: Expr, ends: tuple[Expr, Expr], region: Region) -> Iterator[tuple[Expr, Expr]]:
    """The shift and the positive scale of each part that is linear in G, the arguments of functions first."""
    inner = [part.args[0] for part in body.nodes() if part.op not in ("sum", "product") and part.args]
    sums = [part for part in body.nodes() if part.op == "sum"]
    lines = [line for part in (*inner, *sums) if part.variables - {BOUND} and (line := zeros.line(part, BOUND))]
    lines += [line for end in ends if end.variables for line in ((ONE, -end), (end**-1, ZERO))]
    for slope, offset in dict.fromkeys([*lines, (ONE, ZERO)]):
        scale = slope.primitive[1] if slope.variables else ONE
        with suppress(Undecided):
            region.require_value(scale)
            if (signs := region.signs(scale)) in (POSITIVE, NEGATIVE):
                yield expanded(offset * scale * min(signs) / slope), scale * min(signs)


def _separated(expr: Expr) -> dict[Expr, Expr]:
    """As Σ factor·h, where no factor depends on z, and each h on nothing else."""
    if expr.variables <= {_Z}:
        return {ONE: expr}
    if _Z not in expr.variables:
        return _gathered((term, ONE * scale) for term, scale in expanded(expr).terms)
    if expr.op == "sum":
        return _gathered((f, h * scale) for term, scale in expr.terms for f, h in _separated(term).items())
    if expr.op != "product":
        return {ONE: calculus.rebuilt(expr, _alone)}
    found = {ONE: ONE}
    for base, n in expr.factors:
        if _Z not in base.variables:
            factors = [_separated(base**n)]
        elif n.denominator == 1 and 0 < n <= _HIGHEST_POWER:
            factors = [_separated(base)] * n.numerator
        else:
            factors = [{ONE: product([(_alone(base), n)])}]
        for part in factors:
            pairs = [(expanded(f * g), h * k) for f, h in found.items() for g, k in part.items()]
            found = _gathered((term, h * scale) for factor, h in pairs for term, scale in factor.terms)
    return found


def _gathered(pairs: Iterator[tuple[Expr, Expr]]) -> dict[Expr, Expr]:
    """With constant factors on the side of h."""
    found: dict[Expr, Expr] = {}
    for factor, h in pairs:
        moving = product(pair for pair in factor.factors if pair[0].variables)
        found[moving] = found.get(moving, ZERO) + h * (factor / moving)
    return {factor: h for factor, h in found.items() if h != ZERO}


def _alone(expr: Expr) -> Expr:
    if (parts := _separated(expr)).keys() - {ONE}:
        raise Undecided("a variable stays inside a function")
    return parts.get(ONE, ZERO)


def scaled_mean(h: Expr, low: Expr, high: Expr, name: str, translator: Translator, engine: Engine) -> ScaledMean:
    """Of a function of the named variable between two ends, and 0 outside them."""
    parts = [(infinity(-1), low, ZERO), (low, high, h), (high, infinity(1), ZERO)]
    pieces = (Piece(*(translator.to_sympy(e, {name: x}) for e in part)) for part in parts if part[0] != part[1])
    return ScaledMean(tuple(pieces), S.Zero, engine)
