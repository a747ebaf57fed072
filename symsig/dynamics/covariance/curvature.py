"""Bounds on the operator norm of the mixed Hessian ∇ₓ∇ᵧK, for K(x, y) = E[φ(w·x)·φ(w·y)] and w ~ N(0, I).

With ‖x‖ = σ₁ > 0 and ‖y‖ = σ₂ > 0 they hold in every dimension and at every angle. For a continuous φ the Hessian is
E[φ′(w·x)·φ′(w·y)·w·wᵀ], and each bound is Cauchy–Schwarz applied to that. Where φ jumps, they are false.
"""

from __future__ import annotations

from collections.abc import Iterator

import sympy
from sympy import Expr

from symsig.arithmetic.interval import maximum
from symsig.certified.expressions import constants, opaque
from symsig.certified.expressions.accuracy import Accuracy, enclosure_of
from symsig.certified.expressions.reals import Real
from symsig.coordinates.signature import asymptotics, shape
from symsig.coordinates.signature.closed_forms import exact_shape
from symsig.dynamics.covariance.centred_means import CentredMeans
from symsig.language.names.moments import MOMENTS
from symsig.values import Value

BOUNDS = {
    "g4": "sqrt(3)*g4(sigma1)*g4(sigma2)",
    "lipschitz": "L^2",
    "tv": "(TV + |alpha_plus + alpha_minus|)^2/4",
    "kappa": "kappa(sigma1)*kappa(sigma2)",
}


def continuity(means: CentredMeans) -> Value:
    """Exactly 1 if φ is continuous, and otherwise undefined or unknown."""

    def decided(accuracy: Accuracy) -> Iterator[Value]:
        if shape.is_continuous(means.activation):
            yield accuracy.exact(sympy.S.One)
        else:
            yield accuracy.exact(sympy.nan, "φ is not continuous, and the formula holds only if it is")

    return means.attempt(decided, means.accuracy)


def hessian_bounds(means: CentredMeans, sigma1: Expr, sigma2: Expr) -> dict[str, Value]:
    """The bounds of `BOUNDS`. One that is infinite says nothing."""
    activation = means.activation
    if (fault := continuity(means)).kind != "exact":
        return dict.fromkeys(BOUNDS, fault)

    def lipschitz(accuracy: Accuracy) -> Iterator[Value]:
        yield (value := shape.lipschitz(activation, accuracy))
        yield exact_shape(activation, "lipschitz", value)

    def variation(accuracy: Accuracy) -> Iterator[Value]:
        yield (value := shape.slope_variation(activation, accuracy))
        yield exact_shape(activation, "tv", value)

    def slopes(accuracy: Accuracy) -> Iterator[Value]:
        """Where TV is finite, φ′ has limits, and they are the asymptotic slopes."""
        total = asymptotics.slope(activation, 1) + asymptotics.slope(activation, -1)
        yield accuracy.exact(total if total is sympy.nan else constants.sign(total) * total)

    def bound(formula: Expr, subject: str, *factors: Real) -> Value:
        """The formula grows without bound with each of the factors, and none of them is 0 if another is infinite."""
        if any(means.value(factor).kind == "infinite" for factor in factors):
            return means.accuracy.exact(sympy.oo, f"{subject} is infinite")
        return means.value(formula)

    fourths = [means.mean(sigma, MOMENTS["g4"].powers) for sigma in (sigma1, sigma2)]
    kappas = [_kappa_squared(means, sigma) for sigma in (sigma1, sigma2)]
    steepest, tv = means.real("L", "L", lipschitz), means.real("TV", "tv", variation)
    return {
        "g4": bound(sympy.sqrt(3) * _product_of_roots(fourths, MOMENTS["g4"].root), "g4", *fourths),
        "lipschitz": bound(steepest**2, "the Lipschitz constant", steepest),
        "tv": bound((tv + means.real("α₊ + α₋", "slopes", slopes)) ** 2 / 4, "TV", tv),
        "kappa": bound(_product_of_roots(kappas, 2), "kappa", *kappas),
    }


def _product_of_roots(factors: list[Real], degree: int) -> Expr:
    return sympy.Mul(*(opaque.power(factor, sympy.Rational(1, degree)) for factor in factors))


def _kappa_squared(means: CentredMeans, sigma: Expr) -> Real:
    """max(E φ′², E G²·φ′²): the most that E[φ′(w·x)²·(w·a)²] is for a unit vector a."""

    def source(accuracy: Accuracy) -> Iterator[Value]:
        both = [means.value(means.mean(sigma, (0, 2), weight), accuracy) for weight in ((1,), (0, 0, 1))]
        for value, other in (both, both[::-1]):
            if value.kind == "infinite" or (value.exact is not None and value.exact == other.exact):
                yield value
                return
        first, second = map(enclosure_of, both)
        if first.below(second) or second.below(first):
            yield both[first.below(second)]
        else:
            yield accuracy.certified(maximum((first, second)), both[0].reason or both[1].reason or "")

    return means.real("kappa", ("kappa", sigma), source)
