"""Brief forms of a function of x, chosen among several that are equal wherever it is real."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

import sympy
from sympy import Expr

from symsig.certified.expressions import priced
from symsig.certified.expressions.opaque import inserted
from symsig.certified.expressions.stable_forms import Erfc, Tanh, stable, varies, x
from symsig.certified.quantities.special import Phi
from symsig.exact.algebra import rational
from symsig.exact.algebra.forms import NoClosedForm
from symsig.exact.algebra.summands import is_covered, summands
from symsig.exact.algebra.tidy import shortest, size, tidy
from symsig.runtime.caches import remembered

_LONGEST_TO_FACTOR = 160
_MOST_TERMS = 24


def shaped(expr: Expr, order: int = 0) -> Expr:
    """Derivative number `order`, with Φ, sigmoid and softplus wherever their shapes occur."""
    form = priced.diff(stable(expr), x, order)
    return form.replace(Erfc, lambda u: 2 * Phi(priced.factor_terms(-sympy.sqrt(2) * u))).replace(Tanh, sympy.tanh)


def brief(expr: Expr, order: int = 0) -> Expr:
    """Derivative number `order`. It may hold Φ, sigmoid and softplus."""
    first = shaped(expr, order)
    forms = [first, priced.factor_terms(first)]
    written = priced.diff(expr, x, order)
    if varies(written) and size(written) <= _LONGEST_TO_FACTOR:
        forms += [written, *_rewritings(written)]
    return shortest(forms)


@remembered(128)
def _rewritings(expr: Expr) -> list[Expr]:
    forms = []
    with suppress(NoClosedForm):
        if is_covered(expr):
            terms = (k.at(x) * c * x**n for k, polynomial in summands(expr).items() for n, c in enumerate(polynomial))
            forms.append(tidy(sympy.Add(*terms)))
        fractions = rational.Fractions([expr])
        element = fractions.elements[0]
        if len(element.numer) + len(element.denom) <= _MOST_TERMS:
            forms += [fractions.restored(priced.factor(form)) for form in _variants(fractions, element.as_expr())]
    return forms


def _variants(fractions: rational.Fractions, expr: Expr) -> Iterator[Expr]:
    """An expression in the symbols of the fractions, and the same in tanh(u/2) if there is one exponential eᵘ."""
    yield expr
    pairs = zip(fractions.symbols, fractions.generators, strict=False)
    exponentials = [(symbol, generator) for symbol, generator in pairs if generator.func is sympy.exp]
    if len(exponentials) == 1:
        ((symbol, generator),) = exponentials
        half = sympy.tanh(generator.args[0] / 2)
        yield inserted(priced.factor(inserted(expr, {symbol: (1 + symbol) / (1 - symbol)})), {symbol: half})


def numerators(expr: Expr) -> Iterator[Expr]:
    """Expressions that vanish where this one does."""
    yield expr
    if size(expr) <= _LONGEST_TO_FACTOR:
        with suppress(NoClosedForm):
            fractions = rational.Fractions([expr])
            for form in _variants(fractions, fractions.elements[0].numer.as_expr()):
                yield fractions.restored(sympy.fraction(priced.factor_terms(form).as_coeff_Mul()[1])[0])
