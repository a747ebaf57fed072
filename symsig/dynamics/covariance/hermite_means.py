"""Means of φᵐ·φ′ⁿ times a polynomial under a centred Gaussian, as ingredients; the Hermite coefficients among them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import sympy
from sympy import Expr, S

from symsig.activation import Activation
from symsig.arithmetic.engines import Engine
from symsig.certified.expressions.accuracy import Accuracy
from symsig.certified.expressions.stable_forms import x
from symsig.certified.integrals.measures import Gaussian
from symsig.certified.integrals.quadrature import Integrand
from symsig.certified.quantities import gaussian
from symsig.coordinates.kernels import average_constant, made_exact
from symsig.coordinates.signature import gaussian_values
from symsig.dynamics.covariance.ingredients import Ingredients
from symsig.values import Value


@dataclass(frozen=True)
class Averages:
    activation: Activation
    ingredients: Ingredients
    engine: Engine

    def of(self, sigma: Expr, powers: tuple[int, int], weight: Sequence[Expr | int] = (1,)) -> sympy.Symbol:
        """E[φ(σG)ᵐ·φ′(σG)ⁿ·Σ weight[k]·Gᵏ], for the powers (m, n)."""
        activation, integrand = self.activation, Integrand(powers, tuple(map(S, weight)))

        def closed_form() -> Expr | None:
            polynomial = sympy.Add(*(coefficient * (x / sigma) ** k for k, coefficient in integrand.terms))
            parts = [
                (p.left, p.right, polynomial * p.phi ** powers[0] * p.dphi ** powers[1]) for p in activation.pieces
            ]
            return average_constant(activation, parts, sigma)

        def source(accuracy: Accuracy) -> Iterator[Value]:
            law, value = Gaussian(S.Zero, sigma), None
            for _, value in gaussian.expectations(
                gaussian_values.stretches(activation), [integrand], law, accuracy, self.engine
            ):
                yield value
            if value is not None:
                yield made_exact(value, closed_form, f"an average of {activation.formula}")

        return self.ingredients.symbol((sigma, integrand), source)

    def hermite(self, sigma: Expr, degree: int) -> Value:
        """E[φ(σG)·Heₙ(G)]/√n!, a coefficient in the orthonormal basis."""
        weight = sympy.hermite_prob_poly(degree, polys=True).all_coeffs()[::-1]
        mean = self.of(sigma, (1, 0), weight)
        alone = self.ingredients.value(mean)
        return alone if alone.kind == "infinite" else self.ingredients.value(mean / sympy.sqrt(sympy.factorial(degree)))
