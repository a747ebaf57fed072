"""A gated unit y = a·φ(b), whose branches a and b are centred normals with the correlation c.

With b = σ_b·G, the value branch is a = σ_a·(c·G + √(1 − c²)·G′) for an independent G′. Given G, it has the mean σ_a·c·G
and the second moment σ_a²·(c²·G² + 1 − c²). So every quantity here is an integral in one dimension.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

import sympy
from sympy import Expr, S

from symsig.certified.expressions import constants
from symsig.certified.expressions.accuracy import Accuracy
from symsig.certified.expressions.reals import is_number
from symsig.certified.integrals.measures import Gaussian
from symsig.certified.integrals.quadrature import Integrand
from symsig.certified.quantities import gaussian
from symsig.certified.quantities.bivariate import Pair
from symsig.coordinates.signature import gaussian_values
from symsig.dynamics.covariance.centred_means import CentredMeans
from symsig.language.names import vocabulary
from symsig.syntax.lexing.characters import fold
from symsig.values import Value

_GATES = {**vocabulary.GATED, "bilinear": "identity"}
_UNIT = re.compile(r"(?P<path>(?:\w+[.:])*)(?P<name>[\w-]+)\s*(?P<arguments>\(.*\))?", re.DOTALL)
_AXIS_ONLY = re.compile(r"\(\s*(?:(?:dim|axis)\s*=\s*-?\d+\s*)?\)")
_JUST_BELOW_ONE = sympy.Rational(1023, 1024)


@dataclass(frozen=True)
class GatedMoments:
    """The gains are mean squares: of ∂y/∂a, of ∂y/∂b, and of ‖∇ₓy‖ for a = w·x and b = v·x with x ~ N(0, I)."""

    mean: Value
    second_moment: Value
    variance: Value
    value_gain: Value
    gate_gain: Value
    input_gain: Value


def gate_of(text: str) -> str:
    """The gate of a unit that has a name, such as SwiGLU. Any other text is itself the gate."""
    found = _UNIT.fullmatch(fold(text).strip())
    if found is None or (gate := _GATES.get(vocabulary.key(found["name"]))) is None:
        return text
    arguments = found["arguments"] or ""
    return found["path"] + gate + ("" if _AXIS_ONLY.fullmatch(arguments) else arguments)


def gated_moments(means: CentredMeans, branches: Pair) -> GatedMoments:
    """The pair is (a, b)."""
    accuracy, (value_sigma, sigma, c) = means.accuracy, branches
    square = (1 - c**2, 0, c**2) if constants.sign(c) else (1,)
    infinite = accuracy.exact(sympy.oo, "the integral diverges")

    first, second = c * means.mean(sigma, (1, 0), (0, 1)), means.mean(sigma, (2, 0), square)
    m2, steep = means.mean(sigma, (2, 0)), means.mean(sigma, (0, 2), square)
    # ‖w·φ(b) + v·a·φ′(b)‖², where ‖w‖ = σ_a, ‖v‖ = σ_b and w·v = c·σ_a·σ_b.
    gradient = m2 + sigma**2 * steep + 2 * c**2 * sigma * means.mean(sigma, (1, 1), (0, 1))

    mean = _spoilt_by_noise(means, branches) or means.value(value_sigma * first)
    second_moment = means.value(value_sigma**2 * second)
    if not is_number(mean):
        variance = accuracy.exact(sympy.nan, "the mean is not finite")
    elif mean.kind == "unknown":
        variance = accuracy.unknown(mean.reason or "the mean is unknown")
    elif second_moment.kind == "infinite":
        variance = infinite
    else:
        variance = means.value(value_sigma**2 * (second - first**2))
    value_gain, gate_gain = means.value(m2), means.value(value_sigma**2 * steep)
    if "infinite" in (value_gain.kind, gate_gain.kind):
        # With |c| < 1 the square is at least (1 − |c|) times the sum of its two squares. Otherwise they may cancel.
        input_gain = accuracy.unknown("its terms diverge, and may cancel") if branches.is_degenerate else infinite
    else:
        input_gain = means.value(value_sigma**2 * gradient)
    return GatedMoments(mean, second_moment, variance, value_gain, gate_gain, input_gain)


def _spoilt_by_noise(means: CentredMeans, branches: Pair) -> Value | None:
    """None if E[y] is σ_a·c·E[G·φ(b)], be that finite, infinite or undefined. Otherwise E[y] is undefined or unknown.

    Let s = √(1 − c²). Given G, the part of a/σ_a whose sign is not that of c·G has a mean size n(G), and the other part
    |c·G| + n(G). So the positive and the negative part of y each gain σ_a·E[|φ(b)|·n(G)]. That is finite if E|φ(s·b)|
    is, since n(g) <= exp(−c²g²/2s²). It is infinite if E|φ(t·b)| is for some t < s, since n(g) is at least a multiple
    of that bound over 1 + g². If c = 0 then n is constant, and t = s will do.
    """
    if branches.is_degenerate:
        return None
    deviation = branches.sigma2 * sympy.sqrt(1 - branches.c**2)

    def diverges(sigma: Expr) -> bool:
        stretches = gaussian_values.stretches(means.activation)
        return gaussian.divergence(stretches, Integrand((1, 0)), Gaussian(S.Zero, sigma)) is not None

    def verdict(accuracy: Accuracy) -> Iterator[Value]:
        if not diverges(deviation):
            yield accuracy.exact(S.Zero)
        elif not constants.sign(branches.c) or diverges(deviation * _JUST_BELOW_ONE):
            yield accuracy.exact(sympy.nan, "the positive and negative parts both diverge")
        else:
            yield accuracy.unknown("could not tell whether the positive and negative parts both diverge")

    found = means.attempt(verdict, means.accuracy)
    return None if found.kind == "exact" else found
