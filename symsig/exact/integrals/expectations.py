"""E[f(Z)] for a piecewise analytic f: by the Gaussian rules, and by symmetry about the mean where they do not apply."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import sympy
from sympy import Expr, S

from symsig.certified.expressions.constants import shortened
from symsig.certified.expressions.stable_forms import x
from symsig.certified.piecewise import Piece, Piecewise
from symsig.exact.algebra.facts import NO_FACTS, Facts
from symsig.exact.algebra.forms import SIGMA, Form, NoClosedForm, Step, distinct, interval_text
from symsig.exact.algebra.summands import is_covered, summands
from symsig.exact.algebra.tidy import tidy
from symsig.exact.integrals.gaussian_rules import Integrator
from symsig.exact.pieces import end_limits


def expectation(pieces: Iterable[Piece], sigma: Expr = SIGMA, mean: Expr = S.Zero, facts: Facts = NO_FACTS) -> Form:
    """E[f(Z)] for Z ~ N(mean, sigma²), where f is zero outside the pieces. Raises `NoClosedForm`."""
    sigma, mean = S(sigma), S(mean)
    integrator = Integrator(facts)

    def integrated(parts: Iterable[Piece], centre: Expr) -> Iterator[Expr]:
        for left, right, expr in parts:
            for kernel, polynomial in summands(expr).items():
                yield integrator.expectation(kernel, polynomial, (left, right), (centre, sigma))

    direct: list[Piece] = []
    others: list[Piece] = []
    for piece in pieces:
        (direct if is_covered(piece.phi) else others).append(piece)
    if others and mean.free_symbols:
        raise NoClosedForm(f"no rule integrates {shortened(others[0].phi)}, and symmetry needs a known mean")
    halves = Piecewise(others, facts.compare).folded(mean)
    if not all(is_covered(half.phi) for half in halves):
        raise NoClosedForm("no rule integrates it, and symmetry leaves a part that none does")
    for left, right, expr in others:
        end_limits.require_integrable(expr, left, right, facts)

    for left, right, expr in direct:
        if expr != 0:
            integrator.steps.append(Step("piece", f"On {interval_text(left, right)} the integrand is", expr))
    for left, right, expr in halves:
        even = sympy.Add(*(k.at(x) * c * x**n for k, p in summands(expr).items() for n, c in enumerate(p)))
        text = f"The integral converges, so it may be folded at the mean m. On {interval_text(left, right)},"
        integrator.steps.append(Step("symmetry", f"{text} f(m + x) + f(m − x) =", tidy(even)))
    total = sympy.Add(*integrated(direct, mean), *integrated(halves, S.Zero))
    return Form(tidy(total), tuple(dict.fromkeys(integrator.conditions)), distinct(integrator.steps))
