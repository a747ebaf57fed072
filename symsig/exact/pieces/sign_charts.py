"""Every zero of an expression on an interval, and its sign between them, where there may be parameters.

That no zero is missed rests on the formula for linear and quadratic factors, and on certified root isolation.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cmp_to_key, reduce
from itertools import pairwise

import sympy
from sympy import Expr, S, oo

from symsig.certified.expressions import opaque, priced
from symsig.certified.expressions.constants import is_infinite, shortened
from symsig.certified.expressions.program import classes_with
from symsig.certified.expressions.stable_forms import Tanh, stable, varies, x
from symsig.certified.piecewise import Piece, Piecewise, combined
from symsig.certified.smooth import smooth
from symsig.certified.zeros import roots
from symsig.exact.algebra import implicit, rational
from symsig.exact.algebra.facts import POSITIVE, Facts, Split
from symsig.exact.algebra.forms import NoClosedForm, parameters_in
from symsig.exact.algebra.separation import Scaled, scaled
from symsig.exact.algebra.summands import coefficients

_POSITIVE = classes_with(lambda row: row.sign == "positive")


def derivative(expr: Expr) -> Expr:
    """In a form that does not cancel, so that its zeros can be isolated."""
    return smooth(expr).derivative.expr


def ordered(points: Iterable[Expr], left: Expr, right: Expr, facts: Facts) -> list[Expr]:
    """The different points that lie strictly between two others."""
    inside = [p for p in dict.fromkeys(points) if facts.compare(left, p) < 0 < facts.compare(right, p)]
    inside.sort(key=cmp_to_key(facts.compare))
    return [point for k, point in enumerate(inside) if k == 0 or facts.compare(inside[k - 1], point)]


def _factors(expr: Expr) -> Iterator[tuple[Expr, Expr]]:
    for factor in sympy.Mul.make_args(priced.factor_terms(expr)):
        base, power = factor.args if factor.is_Pow else (factor, S.One)
        if base.is_Add and varies(base) and base.is_polynomial(x):
            yield from ((part, k * power) for part, k in map(_power, sympy.Mul.make_args(priced.factor(base))))
        else:
            yield base, power


def _power(factor: Expr) -> tuple[Expr, Expr]:
    return factor.args if factor.is_Pow else (factor, S.One)


def sign_changes(piece: Piece, facts: Facts) -> list[Piece]:
    """The open intervals between the zeros of an analytic expression, with its sign on each; 0 if it vanishes."""
    left, right, expr = piece
    if not varies(expr):
        return [piece.holding(S(facts.sign(expr)))]
    if not (parameters_in(expr) or left.free_symbols or right.free_symbols):
        return [Piece(a, b, S(sign)) for a, b, sign in roots.sign_changes(expr, left, right)]
    charts = [Piecewise([piece.holding(S.One)], facts.compare)]
    for base, power in sorted(_factors(expr), key=lambda pair: varies(pair[0])):
        if not varies(base):
            if not (sign := facts.sign(base**power)):
                return [piece.holding(S.Zero)]
            charts.append(Piecewise([piece.holding(S(sign))], facts.compare))
        elif power.is_Integer:
            signs = (each.holding(each.phi ** abs(power)) for each in _factor_signs(base, left, right, facts))
            charts.append(Piecewise(signs, facts.compare).within(left, right))
    return list(combined(sympy.Mul, charts))


def _factor_signs(factor: Expr, left: Expr, right: Expr, facts: Facts) -> list[Piece]:
    """On an interval around the given."""
    if len(signs := facts.possible(factor)) == 1:
        return [Piece(left, right, S(min(signs)))]
    if (found := _quadratic_signs(factor, facts)) is not None:
        return found
    change, function, low, high = _single(factor, left, right, facts)
    sign = facts.sign(change.parts[0][0])
    chart = roots.sign_changes(function, low, high)[:: change.direction]
    cuts = [change.outer(b if change.direction > 0 else a) for a, b, _ in chart[:-1]]
    return _chart(cuts, [sign * own for _, _, own in chart])


def _chart(cuts: Sequence[Expr], signs: Sequence[int]) -> list[Piece]:
    return [Piece(a, b, S(sign)) for (a, b), sign in zip(pairwise((-oo, *cuts, oo)), signs, strict=True)]


def _quadratic_signs(expr: Expr, facts: Facts) -> list[Piece] | None:
    """On the whole line, for a polynomial of degree two or less."""
    try:
        c, b, a = coefficients(expr, 2)
    except NoClosedForm:
        return None
    if sign := facts.sign(a):
        middle, square = -b / (2 * a), (b**2 - 4 * a * c) / (4 * a**2)
        if (count := facts.sign(square)) < 0:
            return _chart([], [sign])
        low, high = (priced.expand(middle + side * count * facts.root(square)) for side in (-1, 1))
        return _chart([low, high], [sign, -sign, sign]) if count else _chart([low], [sign, sign])
    if sign := facts.sign(b):
        return _chart([priced.factor(-c / b)], [-sign, sign])
    return _chart([], [facts.sign(c)])


def _single(expr: Expr, left: Expr, right: Expr, facts: Facts) -> tuple[Scaled, Expr, Expr, Expr]:
    """For c·f(k·x + h): that change, f, and an interval free of parameters on which f is analytic, around the given."""
    change = scaled(expr, facts)
    if len(change.parts) != 1:
        raise NoClosedForm(f"the zeros of {shortened(expr)} depend on the parameters; give them values")
    function = change.parts[0][1]
    low, high = (change.inner(left), change.inner(right))[:: change.direction]
    if (low.free_symbols or high.free_symbols) and not _is_analytic_everywhere(function, facts):
        raise NoClosedForm(f"{shortened(function)} is not shown to be analytic for all values of the parameters")
    return change, function, -oo if low.free_symbols else low, oo if high.free_symbols else high


def _is_analytic_everywhere(function: Expr, facts: Facts) -> bool:
    risky = [power for power in function.atoms(sympy.Pow) if not (power.exp.is_Integer and power.exp > 0)]
    risky += function.atoms(sympy.log)
    return not function.has(sympy.asin) and all(
        facts.possible(node.args[0]) == POSITIVE for node in risky if varies(node)
    )


def zeros(expr: Expr, left: Expr, right: Expr, facts: Facts) -> list[Expr]:
    """In order, points of the interval between which the analytic expression is zero nowhere or everywhere."""
    if not (parameters_in(expr) or left.free_symbols or right.free_symbols):
        return _free_zeros(expr, left, right, facts)
    found = []
    for base, power in _factors(expr):
        if not varies(base) or not (power.is_Integer and power > 0) or len(facts.possible(base)) == 1:
            continue
        if (signs := _quadratic_signs(base, facts)) is not None:
            found += [piece.right for piece in signs[:-1]]
        elif not rational.is_zero(base):
            change, function, low, high = _single(base, left, right, facts)
            found += map(change.outer, _free_zeros(function, low, high, facts))
    return ordered(found, left, right, facts)


def _free_zeros(expr: Expr, left: Expr, right: Expr, facts: Facts) -> list[Expr]:
    if not varies(expr) or roots.vanishes(smooth(expr), left, right):
        return []
    try:
        if (parts := _plain_factors(smooth(expr).form)) is None:
            parts = [base for base, power in rational.factors(expr)[1] if power > 0 and varies(base)]
        found = [point for base in parts for point in _algebraic_zeros(base, left, right, facts)]
    except Split:
        raise
    except NoClosedForm:
        if not facts.isolates and (is_infinite(left) or is_infinite(right)):
            raise
        found = list(roots.zeros(expr, left, right))
    return implicit.mirrored(ordered(found, left, right, facts))


def _plain_factors(form: Expr) -> list[Expr] | None:
    """Polynomials with the same zeros, if each factor is one, is tanh of one, or is a positive function."""
    found = []
    for base, power in map(_power, filter(varies, sympy.Mul.make_args(form))):
        if not (power.is_Integer and power > 0):
            return None
        if base.func not in _POSITIVE:
            found.append(base.args[0] if base.func is Tanh else base)
    return found if all(part.is_polynomial(x) for part in found) else None


def _algebraic_zeros(factor: Expr, left: Expr, right: Expr, facts: Facts) -> Sequence[Expr]:
    """For a factor that has one sign, or is a polynomial in x or in one exponential."""
    if facts.possible(stable(factor)) in ({1}, {-1}):
        return ()
    if factor.is_polynomial(x):
        return roots.zeros(factor, left, right)
    fractions = rational.Fractions([factor])
    moving = [(symbol, g) for symbol, g in zip(fractions.symbols, fractions.generators, strict=True) if varies(g)]
    (symbol, generator), *others = moving
    if others or generator.func is not sympy.exp or varies(rate := generator.args[0] / x):
        raise NoClosedForm("the factor is transcendental")
    polynomial = fractions.restored(fractions.elements[0].numer.as_expr().xreplace({symbol: x}))
    return [opaque.log(level) / rate for level in roots.zeros(polynomial, S.Zero, oo)]


def one_period(function: Expr, left: Expr, right: Expr, facts: Facts) -> tuple[Expr, Expr] | None:
    """One period within an unbounded interval, if x occurs only in sines and cosines that repeat together."""
    waves = [wave for wave in function.atoms(sympy.sin, sympy.cos) if wave.args[0].is_polynomial(x) and varies(wave)]
    rates = sorted((priced.diff(wave.args[0], x) for wave in waves), key=sympy.default_sort_key)
    ratios = [priced.cancel(rate / rates[0]) for rate in rates]
    if not waves or not (is_infinite(left) or is_infinite(right)) or any(map(varies, rates)):
        return None
    if varies(function.xreplace({wave: sympy.Dummy() for wave in waves})) or not all(r.is_Rational for r in ratios):
        return None
    unit = rates[0] * abs(reduce(sympy.gcd, ratios))
    period = 2 * sympy.pi / (unit * facts.sign(unit)) if facts.sign(unit) else S.One
    start = left if not is_infinite(left) else right - period if not is_infinite(right) else S.Zero
    return start, start + period
