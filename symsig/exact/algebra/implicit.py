"""Isolated roots in formulas: mirror images are recognised, and a root's equation is used to shorten a value."""

from __future__ import annotations

from contextlib import suppress

import sympy
from sympy import Expr

from symsig.arithmetic.interval import Interval
from symsig.certified.expressions import constants, priced
from symsig.certified.expressions.opaque import inserted
from symsig.certified.expressions.stable_forms import varies, x
from symsig.certified.quantities.special import sealed
from symsig.certified.zeros.roots import Root
from symsig.exact.algebra import brief_forms, rational
from symsig.exact.algebra.forms import NoClosedForm
from symsig.exact.algebra.tidy import shortest, size
from symsig.runtime.caches import remembered

_PRECISION = 1024  # bits; more than the bracket of a root resolves, unless it was hard to isolate
_LONGEST_TO_REDUCE = 150


def mirrored(points: list[Expr]) -> list[Expr]:
    """The same points, with a negative root written as −t where t is another of them."""
    found = [point for point in points if isinstance(point, Root)]
    images = {first: -second for first in found for second in found if first.high < 0 and _mirrors(first, second)}
    return [images.get(point, point) for point in points]


def _mirrors(first: Root, second: Root) -> bool:
    """If the equation is even or odd, −first solves it too; and `second` is its only solution in its bracket."""
    if first.equation != second.equation or not (second.low < -first.low and -first.high < second.high):
        return False
    image = -constants.enclose(first, _PRECISION)
    if not (Interval.of(second.low, _PRECISION).below(image) and image.below(Interval.of(second.high, _PRECISION))):
        return False
    reflected = first.equation.xreplace({x: -x})
    return rational.is_zero(first.equation - reflected) or rational.is_zero(first.equation + reflected)


@remembered(64)
def _vanishing_factor(root: Root) -> Expr:
    """The equation without the factors that are shown not to vanish at the root."""
    with suppress(NoClosedForm):
        parts = [base for base, power in rational.factors(root.equation)[1] if power > 0]
        return sympy.Mul(*(base for base in parts if not constants.enclose(inserted(base, {x: root})).sign))
    return root.equation


def equation(root: Root) -> tuple[Expr, Expr]:
    """Two sides, in x, that are equal at the root."""
    shaped = sympy.Mul.make_args(priced.factor_terms(brief_forms.shaped(root.equation)))
    vanishing = sympy.Mul(*(part for part in shaped if not constants.enclose(sealed(inserted(part, {x: root}))).sign))
    forms = [vanishing, *brief_forms.numerators(_vanishing_factor(root))]
    constant, rest = shortest(forms).as_independent(x, as_Add=True)
    sign = -1 if rest.could_extract_minus_sign() else 1
    scale, rest = (sign * rest).as_coeff_Mul()
    return rest, -sign * constant / scale


def value_at(function: Expr, point: Expr) -> Expr:
    """If a root's equation is linear in an exponential, that is eliminated where the value gets shorter."""
    direct = inserted(function, {x: point})
    if len(found := point.atoms(Root)) != 1:
        return direct
    (root,) = found
    factor, composed = _vanishing_factor(root), inserted(function, {x: point.xreplace({root: x})})
    forms = [inserted(brief_forms.shaped(function), {x: point}), direct]
    with suppress(NoClosedForm):
        if size(factor) <= _LONGEST_TO_REDUCE:
            fractions = rational.Fractions([composed, factor])
            value, zero = fractions.elements[0].as_expr(), fractions.elements[1].numer.as_expr()
            for symbol, generator in zip(fractions.symbols, fractions.generators, strict=True):
                slope = priced.diff(zero, symbol)
                if generator == x or not varies(generator) or slope.has(symbol):
                    continue
                if constants.enclose(inserted(fractions.restored(slope), {x: root})).sign:
                    solved = priced.factor(inserted(value, {symbol: -inserted(zero, {symbol: 0}) / slope}))
                    forms.append(inserted(fractions.restored(solved), {x: root}))
    return shortest(forms)
