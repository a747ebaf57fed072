"""E[f(Z)] for a piecewise analytic f: by the rules for its pieces, and by symmetry about the mean where none apply."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import sympy
from sympy import Expr, S

from symsig.certified.expressions.constants import shortened
from symsig.certified.expressions.stable_forms import x
from symsig.certified.piecewise import Piece, Piecewise
from symsig.exact.algebra.facts import NO_FACTS, Facts
from symsig.exact.algebra.forms import SIGMA, Form, NoClosedForm, Step, distinct, interval_text
from symsig.exact.algebra.summands import Kernel, is_covered, summands
from symsig.exact.algebra.tidy import gathered, tidy
from symsig.exact.integrals.gaussian_rules import Integrator
from symsig.exact.integrals.rational_rules import RationalIntegral, parted
from symsig.exact.pieces import end_limits
from symsig.runtime.caches import remembered


def expectation(pieces: Iterable[Piece], sigma: Expr = SIGMA, mean: Expr = S.Zero, facts: Facts = NO_FACTS) -> Form:
    """E[f(Z)] for Z ~ N(mean, sigma²), where f is zero outside the pieces. Raises `NoClosedForm`."""
    sigma, mean = S(sigma), S(mean)
    integrator = Integrator(facts)

    def integrated(parts: Iterable[Piece], centre: Expr) -> Iterator[Expr]:
        for piece in parts:
            covered, rational = (piece.phi, S.Zero) if is_covered(piece.phi) else _parted(piece.phi)
            for kernel, polynomial in summands(covered).items():
                setting = (piece.left, piece.right), (centre, sigma)
                if facts.is_read:
                    yield integrator.expectation(kernel, polynomial, *setting)
                    continue
                for degree, coefficient in enumerate(polynomial):
                    if coefficient != 0:
                        value, conditions = _of_a_power(kernel, degree, *setting, facts)
                        integrator.conditions += conditions
                        yield coefficient * value
            if rational != 0:
                yield RationalIntegral(integrator, piece.holding(rational), centre, sigma).value()

    direct: list[Piece] = []
    others: list[Piece] = []
    for piece in pieces:
        (direct if is_covered(piece.phi) else others).append(piece)
    halves = _halves(others, mean, facts)
    if halves is None:
        direct, others, halves = direct + others, [], []
    for left, right, expr in others:
        end_limits.require_integrable(expr, left, right, facts)

    for left, right, expr in direct if facts.is_read else ():
        if expr != 0:
            integrator.steps.append(Step("piece", f"On {interval_text(left, right)} the integrand is", expr))
    for left, right, expr in halves if facts.is_read else ():
        text = f"The integral converges, so it may be folded at the mean m. On {interval_text(left, right)},"
        integrator.steps.append(Step("symmetry", f"{text} f(m + x) + f(m − x) =", _written(expr)))
    total = sympy.Add(*integrated(direct, mean), *integrated(halves, S.Zero))
    formula = tidy(total) if facts.is_read else gathered(total)
    return Form(formula, tuple(dict.fromkeys(integrator.conditions)), distinct(integrator.steps))


@remembered(1 << 10)
def _of_a_power(
    kernel: Kernel, degree: int, ends: tuple[Expr, Expr], law: tuple[Expr, Expr], facts: Facts
) -> tuple[Expr, list[sympy.Rel]]:
    """The mean of the kernel times a power of x, and its conditions. All the moments are sums of a few of these."""
    integrator = Integrator(facts)
    return integrator.expectation(kernel, [*[S.Zero] * degree, S.One], ends, law), integrator.conditions


def _halves(pieces: list[Piece], mean: Expr, facts: Facts) -> list[Piece] | None:
    """The pieces folded at the mean, or None if they are rational and folding does not rid them of their poles."""
    is_rational = facts.integrates_poles and all(parted(piece.phi) for piece in pieces)
    if pieces and mean.free_symbols:
        if is_rational:
            return None
        raise NoClosedForm(f"no rule integrates {shortened(pieces[0].phi)}, and symmetry needs a known mean")
    halves = list(Piecewise(pieces, facts.compare).folded(mean))
    if all(is_covered(half.phi) for half in halves):
        return halves
    if is_rational:
        return None
    if facts.integrates_poles and all(parted(half.phi) for half in halves):
        return halves
    raise NoClosedForm("no rule integrates it, and symmetry leaves a part that none does")


def _parted(expr: Expr) -> tuple[Expr, Expr]:
    if (parts := parted(expr)) is None:
        raise NoClosedForm(f"no rule integrates {shortened(expr)}")
    return parts


def _written(expr: Expr) -> Expr:
    if not is_covered(expr):
        return expr
    return tidy(sympy.Add(*(k.at(x) * c * x**n for k, p in summands(expr).items() for n, c in enumerate(p))))
