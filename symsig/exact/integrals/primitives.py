"""Antiderivatives: of the Gaussian class, of rational functions, and of polynomial × a rational function of eˣ.

The last kind ends in polylogarithms. With w = c·exp(k·x), partial fractions give sums of Li₀(w), Li₋₁(w), …, and
log(1 − w) is −Li₁(w). Since d/dx Liₛ₊₁(w) = k·Liₛ(w), integration by parts then lowers the power of x.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import sympy
from sympy import Expr, S
from sympy.integrals.rationaltools import ratint

from symsig.certified.expressions import constants, opaque, priced
from symsig.certified.expressions.constants import shortened
from symsig.certified.expressions.opaque import inserted
from symsig.certified.expressions.stable_forms import varies, x
from symsig.certified.quantities.special import OwenT, Polylog, Re, in_sympy
from symsig.certified.zeros import roots
from symsig.exact.algebra import rational
from symsig.exact.algebra.facts import NO_FACTS
from symsig.exact.algebra.forms import NoClosedForm, Step, Uncovered
from symsig.exact.algebra.summands import coefficients, is_covered, summands
from symsig.exact.algebra.tidy import gathered
from symsig.exact.integrals.gaussian_rules import Integrator
from symsig.runtime.caches import remembered

_POLYLOGARITHMS = Step("polylogarithms", "Partial fractions in eˣ, and integration by parts, give polylogarithms.")
_FRACTIONS = Step("partial fractions", "A rational function has a primitive in logarithms and arctangents.")
_HIGHEST_DEGREE = 6
_NO_RULE = "no rule gives a primitive of {}"


@dataclass(frozen=True)
class Primitive:
    """The real part of `lasting + fading`. The first is real and elementary; the second falls exponentially at +∞."""

    lasting: Expr
    fading: Expr = S.Zero
    steps: tuple[Step, ...] = ()


@remembered(64)
def primitive(expr: Expr, left: Expr, right: Expr) -> Primitive:
    """An antiderivative of an expression that has no parameters and is analytic on the interval."""
    if is_covered(expr):
        return _gaussian(expr)
    if expr.is_rational_function(x):
        return _rational(expr, left, right)
    if has_many_rates(expr):
        raise Uncovered(_NO_RULE, expr)
    if (centre := _centre(expr)) != 0:
        moved = primitive(inserted(expr, {x: x + centre}), left - centre, right - centre)
        lasting, fading = (inserted(part, {x: x - centre}) for part in (moved.lasting, moved.fading))
        return Primitive(lasting, fading, moved.steps)
    elementary, polylogarithms = _in_polylogarithms(expr.xreplace({x: -x}))
    lasting = _gaussian(elementary.xreplace({x: -x}))
    return Primitive(lasting.lasting, -polylogarithms.xreplace({x: -x}), (_POLYLOGARITHMS, *lasting.steps))


def _exponentials(expr: Expr) -> list[Expr]:
    return [node for node in expr.atoms(sympy.exp, sympy.tanh, sympy.sinh, sympy.cosh) if varies(node)]


def has_many_rates(expr: Expr) -> bool:
    """Whether an exponential in it is plainly no rational function of any exp(k·x)."""
    for node in _exponentials(expr):
        scale, rest = node.args[0].as_coeff_Mul()
        is_root = node.func is sympy.tanh and rest.func is sympy.log and rest.args[0].is_Add and scale.q > 2
        if is_root or (not rest.has(sympy.log) and varies(priced.diff(rest, x))):
            return True
    return False


def only_rate(expr: Expr) -> Expr:
    """The k, if there is just one, for which an exponent is ±k·x with k rational; otherwise 1."""
    parts = [node.args[0].as_coeff_Mul() for node in _exponentials(expr)]
    rates = {abs(scale) for scale, rest in parts if rest == x}
    return rates.pop() if len(rates) == 1 else S.One


def _centre(expr: Expr) -> Expr:
    """The point at which every exponent is zero, if they are linear and share one; otherwise 0."""
    with suppress(NoClosedForm):
        centres = {-offset / rate for offset, rate in (coefficients(node.args[0], 1) for node in _exponentials(expr))}
        if len(centres) == 1 and (centre := centres.pop()).is_Rational:
            return centre
    return S.Zero


def _gaussian(expr: Expr) -> Primitive:
    integrator = Integrator(NO_FACTS)
    total = gathered(sympy.Add(*(integrator.primitive(*summand) for summand in summands(expr).items())))
    if total.has(OwenT, Re) or integrator.conditions:
        raise NoClosedForm(f"no rule gives an elementary primitive of {shortened(expr)}")
    return Primitive(in_sympy(total), steps=tuple(integrator.steps))


def _rational(expr: Expr, left: Expr, right: Expr) -> Primitive:
    """sympy's answer counts once its derivative is right and each of its logarithms and arctangents is analytic."""
    top, bottom = (sympy.Poly(part, x) for part in sympy.fraction(priced.cancel(expr)))
    rational_only = all(c.is_Rational for c in (*top.all_coeffs(), *bottom.all_coeffs()))
    if (
        not rational_only
        or bottom.degree() > _HIGHEST_DEGREE
        or any(f.degree() > 2 for f, _ in bottom.factor_list()[1])
    ):
        raise NoClosedForm(f"the denominator of {shortened(expr)} does not split into simple factors")

    def positive(argument: Expr) -> Expr:
        signs = roots.sign_changes(argument, left, right) if varies(argument) else [(left, right, 1)]
        if len(signs) != 1:
            raise NoClosedForm("a logarithm in the primitive is singular")
        return sympy.log(signs[0][2] * argument)

    try:
        found = ratint(top.as_expr() / bottom.as_expr(), x, real=True).replace(sympy.log, positive)
    except ValueError as failure:  # it takes roots of discriminants by itself, and may fail to factor a long one
        raise NoClosedForm(f"no primitive of {shortened(expr)} was found") from failure
    analytic = not found.has(sympy.RootSum, sympy.I) and all(
        a.args[0].is_polynomial(x) for a in found.atoms(sympy.atan)
    )
    if not analytic or not constants.reduces_to_zero(priced.diff(found, x) - expr):
        raise NoClosedForm(f"no primitive of {shortened(expr)} was confirmed")
    return Primitive(found, steps=(_FRACTIONS,))


def _in_polylogarithms(expr: Expr) -> tuple[Expr, Expr]:
    """A part of the expression in the Gaussian class, and a primitive of the rest that tends to 0 at −∞."""
    refusal = Uncovered(_NO_RULE, expr.xreplace({x: -x}))
    fractions = rational.Fractions([expr, *(log.args[0] for log in rational.reduced(expr).atoms(sympy.log))])
    meaning = dict(zip(fractions.symbols, fractions.generators, strict=True))
    exponentials = [
        symbol for symbol, generator in meaning.items() if generator.func is sympy.exp and varies(generator)
    ]
    if len(exponentials) != 1:
        raise refusal
    (u,), element = exponentials, fractions.elements[0]
    rate, bottom = meaning[u].args[0] / x, element.denom.as_expr()
    common, bottom = priced.factor_terms(bottom).as_independent(u, as_Add=False)
    if varies(rate) or constants.sign(rate) < 0 or bottom.free_symbols - {u} or varies(fractions.restored(common)):
        raise refusal

    if sympy.degree(bottom, u) > _HIGHEST_DEGREE:
        raise refusal

    by_factor: dict[Expr, Expr] = defaultdict(lambda: S.Zero)
    for term in sympy.Add.make_args(element.numer.as_expr()):
        scale, term = term.as_coeff_Mul()
        factor, power = term.as_independent(u, as_Add=False)
        by_factor[fractions.restored(factor / common)] += scale * power

    elementary, integrated = [], []
    for factor, top in by_factor.items():
        constant, factor = factor.as_independent(x, as_Add=False)
        rest, degree = factor.as_coeff_exponent(x)
        fraction = priced.cancel(top / bottom)
        if rest == 1:
            plain, terms = _partial_fractions(fraction, u)
        elif rest.func is sympy.log and not fraction.has(u):
            plain, terms = _logarithm(rest.args[0].subs(meaning[u], u), u, fraction, refusal)
        else:
            raise refusal
        elementary.append(constant * x**degree * inserted(plain, {u: meaning[u]}))
        for weight, order, scale in terms:
            parts = (
                (-1) ** i
                * sympy.ff(degree, i)
                * x ** (degree - i)
                / rate ** (i + 1)
                * _li(order + i + 1, scale * meaning[u])
                for i in range(degree + 1)
            )
            integrated.append(constant * weight * sympy.Add(*parts))
    return sympy.Add(*elementary), sympy.Add(*integrated)


_Terms = list[tuple[Expr, int, Expr]]
"""(weight, s, c) for weight·Liₛ(c·u)."""


def _logarithm(argument: Expr, u: Expr, weight: Expr, refusal: NoClosedForm) -> tuple[Expr, _Terms]:
    """The logarithm of a polynomial p in u is log p(0) + Σ log(1 − u/ρ) over its zeros."""
    if varies(argument) or not argument.is_polynomial(u) or constants.sign(level := inserted(argument, {u: 0})) <= 0:
        raise refusal
    return weight * opaque.log(level), [(-weight * count, 1, scale) for scale, count in _inverse_zeros(argument, u)]


def _inverse_zeros(polynomial: Expr, u: Expr) -> Iterator[tuple[Expr, int]]:
    """1/ρ for each zero ρ other than 0, with its multiplicity. A positive zero would put c·u on a branch cut."""
    for factor, count in sympy.factor_list(polynomial, u)[1]:
        reverse = sympy.Poly(sympy.Poly(factor, u).all_coeffs()[::-1], u)
        if reverse.degree() > 2 or not reverse.domain.is_Numerical:
            raise NoClosedForm("a denominator does not split into simple factors")
        for scale in map(priced.expand, sympy.roots(reverse)):
            if not scale.has(sympy.I) and constants.sign(scale) > 0:
                raise NoClosedForm("a denominator has a real zero")
            yield scale, count


def _partial_fractions(fraction: Expr, u: Expr) -> tuple[Expr, _Terms]:
    """1/(1 − w)ʲ = 1 + Σ binomial(k + j − 1, j − 1)·wᵏ, and that binomial is a polynomial in k."""
    top, bottom = sympy.fraction(fraction)
    poles = list(_inverse_zeros(bottom, u))
    parts = sympy.Add.make_args(sympy.apart(fraction, u))
    plain = sympy.Add(*(part for part in parts if sympy.Poly(sympy.denom(part), u).is_monomial))
    (lowest,), lead = sympy.Poly(bottom, u).terms()[-1]
    terms: _Terms = []
    gap, k = sympy.Dummy(), sympy.Dummy()
    for scale, count in poles:
        others = sympy.Mul(*((1 - c * u) ** n for c, n in poles if c != scale))
        regular = inserted(top / (lead * u**lowest * others), {u: (1 - gap) / scale})
        for j in range(1, count + 1):
            weight = inserted(priced.diff(regular, gap, count - j), {gap: 0}) / sympy.factorial(count - j)
            weight = priced.expand(sympy.radsimp(sympy.expand_complex(weight)))
            binomial = sympy.Poly(sympy.Mul(*((k + i) / i for i in range(1, j))), k)
            terms += [(weight * c, -power, scale) for (power,), c in binomial.terms()]
            plain += weight.coeff(sympy.I, 0)  # the imaginary parts cancel in pairs
    return plain, terms


def _li(order: int, w: Expr) -> Expr:
    if order >= 1:
        return Polylog(order, w) if order > 1 else -sympy.log(1 - w)
    v = sympy.Dummy()
    function = v / (1 - v)
    for _ in range(-order):
        function = priced.factor(v * priced.diff(function, v))
    return inserted(function, {v: w})
