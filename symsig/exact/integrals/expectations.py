"""E[f(Z)] for a piecewise analytic f: by the Gaussian rules, and by symmetry about the mean where they do not apply."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cmp_to_key
from itertools import pairwise

import sympy
from sympy import Expr, S

from symsig.certified.expressions.constants import shortened
from symsig.certified.expressions.stable_forms import x
from symsig.exact.algebra.facts import NO_FACTS, Facts
from symsig.exact.algebra.forms import SIGMA, Form, NoClosedForm, Step, Stretch, distinct, interval_text
from symsig.exact.algebra.summands import is_covered, summands
from symsig.exact.algebra.tidy import tidy
from symsig.exact.integrals.gaussian_rules import Integrator
from symsig.exact.pieces import end_limits


def expectation(
    stretches: Sequence[Stretch], sigma: Expr = SIGMA, mean: Expr = S.Zero, facts: Facts = NO_FACTS
) -> Form:
    """E[f(Z)] for Z ~ N(mean, sigma²), where f is zero outside the stretches. Raises `NoClosedForm`."""
    sigma, mean = S(sigma), S(mean)
    integrator = Integrator(facts)

    def integrated(parts: Sequence[Stretch], centre: Expr) -> Iterator[Expr]:
        for left, right, expr in parts:
            for kernel, polynomial in summands(expr).items():
                yield integrator.expectation(kernel, polynomial, (left, right), (centre, sigma))

    direct = [stretch for stretch in stretches if is_covered(stretch[2])]
    others = [stretch for stretch in stretches if stretch not in direct]
    if others and mean.free_symbols:
        raise NoClosedForm(f"no rule integrates {shortened(others[0][2])}, and symmetry needs a known mean")
    halves = folded(others, mean, facts)
    if not all(is_covered(expr) for _, _, expr in halves):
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


def folded(stretches: Sequence[Stretch], centre: Expr, facts: Facts) -> list[Stretch]:
    """f(centre + x) + f(centre − x) for x > 0."""
    halves = []
    for left, right, expr in stretches:
        for side, near, far in ((1, left, right), (-1, right, left)):
            near, far = (side * end if end.is_infinite else side * (end - centre) for end in (near, far))
            if facts.compare(far, S.Zero) > 0:
                near = near if facts.compare(near, S.Zero) > 0 else S.Zero
                halves.append((near, far, expr.xreplace({x: centre + side * x})))
    points = sorted({end for half in halves for end in half[:2]}, key=cmp_to_key(facts.compare))
    return [
        (a, b, sympy.Add(*(f for near, far, f in halves if facts.compare(near, a) <= 0 <= facts.compare(far, b))))
        for a, b in pairwise(points)
        if facts.compare(a, b)
    ]
