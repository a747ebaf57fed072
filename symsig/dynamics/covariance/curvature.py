"""Bounds on the operator norm of the mixed Hessian ∇ₓ∇ᵧK, for K(x, y) = E[φ(w·x)·φ(w·y)] and w ~ N(0, I).

With ‖x‖ = σ₁ > 0 and ‖y‖ = σ₂ > 0 they hold in every dimension and at every angle. For a continuous φ the Hessian is
E[φ′(w·x)·φ′(w·y)·w·wᵀ], and each bound is Cauchy–Schwarz applied to that. Where φ jumps, they are false.
"""

from __future__ import annotations

from collections.abc import Iterator

import sympy
from sympy import Expr

from symsig.arithmetic.interval import maximum
from symsig.certified.expressions import constants
from symsig.certified.expressions.accuracy import Accuracy, enclosure_of
from symsig.coordinates.signature import asymptotics, shape
from symsig.coordinates.signature.closed_forms import exact_shape
from symsig.dynamics.covariance.hermite_means import Averages
from symsig.values import Value

BOUNDS = {
    "g4": "sqrt(3)*g4(sigma1)*g4(sigma2)",
    "lipschitz": "L^2",
    "tv": "(TV + |alpha_plus + alpha_minus|)^2/4",
    "kappa": "kappa(sigma1)*kappa(sigma2)",
}


def continuity(averages: Averages) -> Value:
    """Exactly 1 if φ is continuous, and otherwise undefined or unknown."""
    accuracy = averages.ingredients.accuracy

    def decided() -> Iterator[Value]:
        if shape.is_continuous(averages.activation):
            yield accuracy.exact(sympy.S.One)
        else:
            yield accuracy.exact(sympy.nan, "φ is not continuous, and the formula holds only if it is")

    return averages.ingredients.attempt(decided, accuracy)


def hessian_bounds(averages: Averages, sigma1: Expr, sigma2: Expr) -> dict[str, Value]:
    """The bounds of `BOUNDS`. One that is infinite says nothing."""
    activation, ingredients = averages.activation, averages.ingredients
    if (fault := continuity(averages)).kind != "exact":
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

    def infinite(subject: str) -> Value:
        return ingredients.accuracy.exact(sympy.oo, f"{subject} is infinite")

    fourth = averages.of(sigma1, (0, 4)) * averages.of(sigma2, (0, 4))
    tv = ingredients.symbol("tv", variation)
    by_variation = (tv + ingredients.symbol("slopes", slopes)) ** 2 / 4
    kappa = _kappa_squared(averages, sigma1) * _kappa_squared(averages, sigma2)
    return {
        "g4": ingredients.value(sympy.sqrt(3) * _root(fourth, 4), infinite("g4")),
        "lipschitz": ingredients.value(ingredients.symbol("L", lipschitz) ** 2, infinite("the Lipschitz constant")),
        "tv": infinite("TV") if ingredients.value(tv).kind == "infinite" else ingredients.value(by_variation),
        "kappa": ingredients.value(_root(kappa, 2), infinite("kappa")),
    }


def _root(product: Expr, degree: int) -> Expr:
    """Factor by factor, since none is negative."""
    powers = product.as_powers_dict().items()
    return sympy.Mul(*(base ** sympy.Rational(power, degree) for base, power in powers))


def _kappa_squared(averages: Averages, sigma: Expr) -> sympy.Symbol:
    """max(E φ′², E G²·φ′²): the most that E[φ′(w·x)²·(w·a)²] is for a unit vector a."""
    outer = averages.ingredients

    def source(accuracy: Accuracy) -> Iterator[Value]:
        inner = Averages(averages.activation, outer.at(accuracy), averages.engine)
        both = [inner.ingredients.value(inner.of(sigma, (0, 2), weight)) for weight in ((1,), (0, 0, 1))]
        for value, other in (both, both[::-1]):
            if value.kind == "infinite" or (value.exact is not None and value.exact == other.exact):
                yield value
                return
        first, second = map(enclosure_of, both)
        if first.below(second) or second.below(first):
            yield both[first.below(second)]
        else:
            yield accuracy.certified(maximum((first, second)), both[0].reason or both[1].reason or "")

    return outer.symbol(("kappa", sigma), source)
