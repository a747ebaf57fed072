"""Means of φᵐ·φ′ⁿ times a polynomial under a centred Gaussian, as `Real` atoms; the Hermite coefficients among them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import sympy
from sympy import Expr, S

from symsig.activation import Activation
from symsig.certified.expressions.accuracy import Accuracy
from symsig.certified.expressions.reals import Real
from symsig.certified.expressions.stable_forms import x
from symsig.certified.integrals.measures import Gaussian
from symsig.certified.integrals.quadrature import Integrand
from symsig.certified.quantities import gaussian
from symsig.coordinates.kernels import average_constant, made_exact
from symsig.coordinates.real_formulas import formula_value
from symsig.coordinates.request import Request
from symsig.coordinates.signature import gaussian_values
from symsig.errors import Undecided
from symsig.runtime.budget import Budget
from symsig.values import Value

Improving = Callable[[Accuracy], Iterable[Value]]
"""Yields a value each time it improves."""

_SHARE = 0.5  # of the work that is left, the most that one mean may take


class CentredMeans:
    """The means of one activation. Each is worked out when a formula first needs it, and fails by itself."""

    def __init__(self, activation: Activation, request: Request) -> None:
        self.activation, self.engine, self.accuracy = activation, request.engine, request.accuracy
        self._budget = Budget(request.seconds)
        self._reals: dict[object, Real] = {}

    def renew_budget(self) -> None:
        self._budget = Budget(self._budget.seconds)

    def real(self, label: str, key: object, source: Improving) -> Real:
        """Equal keys give one atom, which may therefore cancel. No other job has it, so none sees it cut short."""
        if key not in self._reals:
            self._reals[key] = Real(label, sympy.Dummy(), partial(self.attempt, source))
        return self._reals[key]

    def attempt(self, source: Improving, accuracy: Accuracy) -> Value:
        """The last value that the source yields in its share of the budget. If it is cut short, that one says why."""
        last = accuracy.unknown("nothing was found")

        def work() -> None:
            nonlocal last
            for value in source(accuracy):
                last = value

        try:
            self._budget.attempt(work, _SHARE)
        except Undecided as failure:
            return replace(last, reason=str(failure)) if last.kind == "unknown" else last
        except RecursionError:
            return accuracy.unknown("the formula is nested too deeply")
        return last

    def value(self, formula: Expr, accuracy: Accuracy | None = None) -> Value:
        return formula_value(formula, accuracy or self.accuracy, self._budget)

    def mean(self, sigma: Expr, powers: tuple[int, int], weight: Sequence[Expr | int] = (1,)) -> Real:
        """E[φ(σG)ᵐ·φ′(σG)ⁿ·Σ weight[k]·Gᵏ], for the powers (m, n)."""
        activation, integrand = self.activation, Integrand(powers, tuple(map(S, weight)))

        def closed_form() -> Expr | None:
            polynomial = sympy.Add(*(coefficient * (x / sigma) ** k for k, coefficient in integrand.terms))
            parts = [p.holding(polynomial * p.phi ** powers[0] * p.dphi ** powers[1]) for p in activation.pieces]
            return average_constant(activation, parts, sigma)

        def source(accuracy: Accuracy) -> Iterator[Value]:
            stretches, value = gaussian_values.stretches(activation), None
            for _, value in gaussian.expectations(
                stretches, [integrand], Gaussian(S.Zero, sigma), accuracy, self.engine
            ):
                yield value
            if value is not None:
                yield made_exact(value, closed_form, f"an average of {activation.formula}")

        return self.real("a Gaussian mean", (sigma, integrand), source)

    def hermite(self, sigma: Expr, degree: int) -> Value:
        """E[φ(σG)·Heₙ(G)]/√n!, a coefficient in the orthonormal basis."""
        weight = sympy.hermite_prob_poly(degree, polys=True).all_coeffs()[::-1]
        return self.value(self.mean(sigma, (1, 0), weight) / sympy.sqrt(sympy.factorial(degree)))
