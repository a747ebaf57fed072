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
from symsig.exact.algebra.tidy import gathered, size, tidy
from symsig.exact.integrals.gaussian_rules import Integrator
from symsig.exact.integrals.rational_rules import RationalIntegral, parted
from symsig.exact.pieces import end_limits
from symsig.runtime.caches import remembered

Pair = tuple[Expr, Expr]

_LONGEST_UNTIDY = 900


def expectation(pieces: Iterable[Piece], sigma: Expr = SIGMA, mean: Expr = S.Zero, facts: Facts = NO_FACTS) -> Form:
    """E[f(Z)] for Z ~ N(mean, sigma²), where f is zero outside the pieces. Raises `NoClosedForm`."""
    sigma, mean = S(sigma), S(mean)
    integrator = Integrator(facts)

    def integrated(parts: Iterable[Piece], centre: Expr) -> Iterator[Expr]:
        for piece in parts:
            covered, rational = (piece.phi, S.Zero) if is_covered(piece.phi) else _parted(piece.phi)
            for kernel, polynomial in summands(covered).items():
                setting = (piece.left, piece.right), (centre, sigma)
                try:
                    powers = None if facts.is_read else _by_powers(kernel, polynomial, *setting, facts)
                except NoClosedForm:  # what no rule gives for one power may cancel in the sum
                    powers = None
                integrator.conditions += powers.conditions if powers else ()
                yield powers.formula if powers else integrator.expectation(kernel, polynomial, *setting)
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
    if facts.is_read or size(formula := gathered(total)) > _LONGEST_UNTIDY:
        formula = tidy(total)
    return Form(formula, tuple(dict.fromkeys(integrator.conditions)), distinct(integrator.steps))


def _by_powers(kernel: Kernel, polynomial: list[Expr], ends: Pair, law: Pair, facts: Facts) -> Form:
    """The mean of polynomial × kernel, from those of the powers of x, which all the moments share."""
    parts = [(c, _of_a_power(kernel, degree, ends, law, facts)) for degree, c in enumerate(polynomial) if c != 0]
    conditions = (condition for _, part in parts for condition in part.conditions)
    return Form(sympy.Add(*(c * part.formula for c, part in parts)), tuple(conditions))


@remembered(1 << 10)
def _of_a_power(kernel: Kernel, degree: int, ends: Pair, law: Pair, facts: Facts) -> Form:
    integrator = Integrator(facts)
    mean = integrator.expectation(kernel, [*[S.Zero] * degree, S.One], ends, law)
    return Form(mean, tuple(integrator.conditions))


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
