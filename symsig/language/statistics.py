"""The terms that abbreviate means: P, Var, std and hermite. Each is written out, so it is shown as it was read."""

from __future__ import annotations

import math
from fractions import Fraction

from symsig.language.calls.arguments import CallSite
from symsig.language.calls.operations import is_condition
from symsig.syntax.scoping import is_free
from symsig.syntax.terms import Call, Expectation, Name, Negation, Number, Power, Product, Quotient, Sum, Term

HIGHEST_HERMITE = 100

_TWO = Number(Fraction(2))


def probability(site: CallSite, condition: Term) -> Term:
    if not is_condition(condition):
        raise site.error("P(...) takes a condition on the standard normal G. Type P(gelu(G) < 0).")
    return Expectation(condition, span=site.span)


def variance(site: CallSite, body: Term) -> Term:
    return _spread(
        site, Expectation(Power(body, _TWO, span=site.span), span=site.span), Expectation(body, span=site.span)
    )


def deviation(site: CallSite, function: Term, law: tuple[Term, ...]) -> Term:
    second, first = (Call(name, (function, *law), span=site.span) for name in ("m2", "m1"))
    return Call("sqrt", (_spread(site, second, first),), span=site.span)


def _spread(site: CallSite, second: Term, first: Term) -> Term:
    return Sum((second, Negation(Power(first, _TWO, span=site.span), span=site.span)), span=site.span)


def hermite(site: CallSite, function: Term, degree: Term, sigma: Term) -> Term:
    """E[φ(σG)·Heₙ(G)]/√n!, where Heₙ(u) = Σ (−1)ᵏ·C(n, 2k)·(2k − 1)!!·uⁿ⁻²ᵏ."""
    if not isinstance(degree, Number) or degree.value.denominator > 1 or degree.value > HIGHEST_HERMITE:
        raise site.error(f"The degree of hermite is a whole number from 0 to {HIGHEST_HERMITE}.", degree)
    if is_free("x", sigma):
        raise site.error("The σ of hermite cannot depend on x, which is its function's variable. Rename it.", sigma)
    n, span = degree.value.numerator, site.span
    u: Term = Name("x", span=span)
    u = u if sigma == Number(Fraction(1)) else Quotient(u, sigma, span=span)
    terms: list[Term] = []
    for k in range(n // 2 + 1):
        size, power = math.comb(n, 2 * k) * math.prod(range(1, 2 * k, 2)), n - 2 * k
        factors = [Number(Fraction(size))] * (size > 1 or not power)
        monomial = [*factors, *[u if power == 1 else Power(u, Number(Fraction(power)), span=span)] * (power > 0)]
        term = Product(tuple(monomial), span=span) if len(monomial) > 1 else monomial[0]
        terms.append(Negation(term, span=span) if k % 2 else term)
    polynomial = Sum(tuple(terms), span=span) if len(terms) > 1 else terms[0]
    mean = Call("m1", (Product((function, polynomial), span=span), sigma), span=span)
    return Quotient(mean, Call("sqrt", (Number(Fraction(math.factorial(n))),), span=span), span=span) if n > 1 else mean
