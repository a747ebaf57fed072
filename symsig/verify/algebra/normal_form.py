"""The test for identities: an expression is put over one denominator, and its numerator is multiplied out.

Hyperbolic functions and the sigmoid become exponentials, and sin and cos exponentials of an imaginary argument, so
their addition theorems follow from exp(a)·exp(b) = exp(a + b). Each step keeps the value wherever there is one.
"""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from symsig.errors import Undecided
from symsig.runtime.caches import remembered
from symsig.verify.algebra import calculus
from symsig.verify.algebra.expressions import (
    BOUND,
    ONE,
    PI,
    ZERO,
    Expr,
    combination,
    exp,
    expanded,
    is_positive,
    multiplied,
    product,
    small_factors,
    total,
    variable,
)
from symsig.verify.algebra.functions import apply

_I = variable("#i")  # any square root of −1
_MOST_TURNS = 64
_HALF = Fraction(1, 2)


class Ratio(NamedTuple):
    """numerator/Π base^count, where the numerator and each base are multiplied out."""

    numerator: Expr
    denominator: Mapping[Expr, int]


def is_zero(expr: Expr) -> bool:
    """True only if the expression is 0 wherever it has a value. False says nothing."""
    roots = [part for part in expr.nodes() if part.op == "root"]
    for form in [lambda each: positive_factor(each)[1]] * bool(roots) + [lambda each: each]:
        with suppress(Undecided):
            top = numerator(form(expr))
            equations = (numerator(form(calculus.substituted(root.args[0], {BOUND: root}))) for root in roots)
            if top == ZERO or any(_is_multiple(top, equation) for equation in equations):
                return True
    return False


def positive_factor(expr: Expr) -> tuple[Expr, Expr]:
    """A factor of all the terms of a sum that is positive by its form, and the sum without it."""
    terms = [dict(map(_as_power, term.factors)) for term, _ in expr.terms] if expr.op == "sum" else [{}]
    bases = [base for base in terms[0] if all(base in term for term in terms) and is_positive(base)]
    factor = product((base, min((term[base] for term in terms), key=abs)) for base in bases)
    return factor, combination((term / factor, scale) for term, scale in expr.terms) if bases else expr


def _as_power(factor: tuple[Expr, Fraction]) -> tuple[Expr, Fraction]:
    if factor[0].op != "exp":
        return factor
    content, core = factor[0].args[0].primitive
    return exp(core), content * factor[1]


def numerator(expr: Expr) -> Expr:
    return _with_unit_reduced(ratio(expr, True).numerator)


def _with_unit_reduced(polynomial: Expr) -> Expr:
    """With i² = −1."""
    powers = ((term, scale, dict(term.factors).get(_I, 0) // 2) for term, scale in polynomial.terms)
    return combination((term * _I ** (-2 * k) if k else term, -scale if k % 2 else scale) for term, scale, k in powers)


def _is_multiple(polynomial: Expr, equation: Expr) -> bool:
    """Whether it is the equation times one term, which has a value wherever the polynomial's own terms do."""
    for base, scale in list(equation.terms)[:1] if len(polynomial.args) == len(equation.args) else ():
        for term, coefficient in polynomial.terms:
            factor = term / base * (coefficient / scale)
            is_safe = all(n > 0 or part.op in ("number", "pi") for part, n in factor.primitive[1].factors)
            if is_safe and _with_unit_reduced(polynomial - multiplied(factor, equation)) == ZERO:
                return True
    return False


@remembered(1 << 12)
def ratio(expr: Expr, waves: bool) -> Ratio:
    """Without `waves`, sin and cos stay as they are, and every part is real."""
    if expr.op == "sum":
        return _sum([(ratio(term, waves), scale) for term, scale in expr.terms])
    if expr.op == "product":
        return _product([_power(base, exponent, waves) for base, exponent in expr.factors], waves)
    if expr.op in ("sin", "cos") and waves:
        if (parted := _by_addition(expr.op, expr.args[0])) is not None:
            return ratio(parted, waves)
        angle = canonical(expr.args[0])
        turn = PI * dict(angle.terms).get(PI, 0)
        forward, backward = (
            exp(multiplied(_I * side, angle - turn)) * (apply("cos", turn) + _I * side * apply("sin", turn))
            for side in (1, -1)
        )
        return Ratio(expanded((forward + backward if expr.op == "cos" else _I * (backward - forward)) / 2), {})
    if (plainer := _plainer(expr)) != expr:
        return ratio(plainer, waves)
    return Ratio(expr, {})


def _by_addition(name: str, angle: Expr) -> Expr | None:
    """With a whole multiple n of an inverse angle θ taken out, since exp(i·n·θ) = (cos θ + i·sin θ)ⁿ is algebraic."""
    for theta, n in angle.terms:
        if theta.op in ("asin", "atan") and n.denominator == 1 and abs(n) <= _MOST_TURNS:
            forward, backward = ((apply("cos", theta) + _I * apply("sin", theta * side)) ** abs(n) for side in (1, -1))
            cosine, sine = (forward + backward) / 2, _I * (backward - forward) / (2 if n > 0 else -2)
            first, second = apply("cos", angle - theta * n), apply("sin", angle - theta * n)
            return first * cosine - second * sine if name == "cos" else second * cosine + first * sine
    return None


def _plainer(expr: Expr) -> Expr:
    """An equal expression in fewer kinds of function, or one with a canonical argument."""
    u = expr.args[0] if expr.args else ZERO
    match expr.op:
        case "sinh" | "cosh":
            return (exp(u) + exp(-u) * (1 if expr.op == "cosh" else -1)) / 2
        case "tanh":
            return 1 - (1 + exp(u * 2)) ** -1 * 2
        case "sigmoid":
            return (1 + exp(-u)) ** -1 if u.primitive[0] < 0 else 1 - (1 + exp(u)) ** -1
        case "softplus" if u.primitive[0] < 0:
            return u + apply("softplus", -u)
        case "erfc":
            return 1 - apply("erf", u)
        case "asinh":
            return apply("log", u + (1 + u**2) ** _HALF)
        case "log" if u.rational is not None:
            return combination((apply("log", ONE * factor), count) for factor, count in small_factors(u.rational))
        case "gaussian" | "integral" | "max":
            return expr
    return calculus.rebuilt(expr, canonical)


@remembered(1 << 12)
def canonical(expr: Expr) -> Expr:
    """An equal real expression, which is often the same for equal ones."""
    top, bottom = ratio(expr, False)
    if any(base.op == "sum" for base in bottom):
        return product([(top, 1), *[(base, -count) for base, count in bottom.items()]])
    return multiplied(top, product((base, -count) for base, count in bottom.items()))


def _power(base: Expr, exponent: Fraction, waves: bool) -> Ratio:
    whole, part = divmod(exponent, 1)
    if part:
        root = canonical(base) ** part
        inner = Ratio(root, {}) if root == base**part else ratio(root, waves)
        return _product([inner, _power(base, Fraction(whole), waves)], waves) if whole else inner
    top, bottom = ratio(base, waves)
    if whole >= 0:
        return Ratio(expanded(top**whole), {factor: count * whole for factor, count in bottom.items()})
    content, core = _with_unit_reduced(top).primitive
    if not content:
        raise Undecided("an expression divides by zero")
    lifted = expanded(product((factor, -count * whole) for factor, count in bottom.items()))
    return Ratio(lifted * (ONE * content) ** whole, {core: -whole} if core != ONE else {})


def _product(ratios: list[Ratio], waves: bool) -> Ratio:
    top, bottom = ONE, dict[Expr, int]()
    for part in ratios:
        top = multiplied(top, part.numerator)
        bottom |= {factor: bottom.get(factor, 0) + count for factor, count in part.denominator.items()}
    # The square of a root brings back its base, which may have a denominator or a wave of its own.
    return Ratio(top, bottom) if _is_settled(top, waves) else _product([ratio(top, waves), Ratio(ONE, bottom)], waves)


def _is_settled(polynomial: Expr, waves: bool) -> bool:
    parts = (pair for term, _ in polynomial.terms for pair in term.factors)
    return all(n > 0 and not (waves and base.op in ("sin", "cos") and base.variables and n >= 1) for base, n in parts)


def _sum(terms: list[tuple[Ratio, Fraction]]) -> Ratio:
    common: dict[Expr, int] = {}
    for part, _ in terms:
        common |= {factor: max(common.get(factor, 0), count) for factor, count in part.denominator.items()}

    def widened(part: Ratio) -> Expr:
        missing = product((factor, count - part.denominator.get(factor, 0)) for factor, count in common.items())
        return multiplied(part.numerator, expanded(missing))

    top = total(widened(part) * scale for part, scale in terms)
    return Ratio(top, common if top != ZERO else {})
