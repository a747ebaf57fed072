"""A gated unit y = a·φ(b), whose branches a and b are centred normals with the correlation c.

With b = σ_b·G, the value branch is a = σ_a·(c·G + √(1 − c²)·G′) for an independent G′. Given G, it has the mean σ_a·c·G
and the second moment σ_a²·(c²·G² + 1 − c²). So every quantity here is an integral in one dimension.
"""

from __future__ import annotations

import re
from dataclasses import dataclass

import sympy
from sympy import Expr

from symsig.certified.expressions import constants
from symsig.certified.quantities.bivariate import Pair
from symsig.dynamics.covariance.hermite_means import Averages
from symsig.language.names import vocabulary
from symsig.syntax.lexing.characters import fold
from symsig.values import Value

_GATES = {**vocabulary.GATED, "bilinear": "identity"}
_UNIT = re.compile(r"(?P<path>(?:\w+[.:])*)(?P<name>[\w-]+)\s*(?P<arguments>\(.*\))?", re.DOTALL)
_AXIS_ONLY = re.compile(r"\(\s*(?:(?:dim|axis)\s*=\s*-?\d+\s*)?\)")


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


def gated_moments(averages: Averages, branches: Pair) -> GatedMoments:
    """The pair is (a, b)."""
    ingredients, (value_sigma, sigma, c) = averages.ingredients, branches
    is_independent = not constants.sign(c)
    square = (1,) if is_independent else (1 - c**2, 0, c**2)
    infinite = ingredients.accuracy.exact(sympy.oo, "the integral diverges")

    def scaled(factor: Expr, average: Expr) -> Value:
        alone = ingredients.value(average)
        if alone.kind == "infinite":
            return ingredients.accuracy.exact(
                constants.sign(factor) * sympy.oo * (1 if float(alone) > 0 else -1), alone.reason
            )
        return ingredients.value(factor * average)

    first, second = averages.of(sigma, (1, 0), (0, 1)), averages.of(sigma, (2, 0), square)
    m2, steep = averages.of(sigma, (2, 0)), averages.of(sigma, (0, 2), square)
    # ‖w·φ(b) + v·a·φ′(b)‖², where ‖w‖ = σ_a, ‖v‖ = σ_b and w·v = c·σ_a·σ_b.
    gradient = m2 + sigma**2 * steep + (0 if is_independent else 2 * c**2 * sigma * averages.of(sigma, (1, 1), (0, 1)))

    if not is_independent and constants.compare(c**2, sympy.S.One) == 0:
        mean = scaled(value_sigma * c, first)
    else:
        mean = _mean_with_noise(averages, sigma) or (
            ingredients.accuracy.exact(sympy.S.Zero) if is_independent else scaled(value_sigma * c, first)
        )
    second_moment = scaled(value_sigma**2, second)
    if mean.kind in ("infinite", "undefined"):
        variance = ingredients.accuracy.exact(sympy.nan, "the mean is not finite")
    elif mean.kind == "unknown":
        variance = ingredients.accuracy.unknown(mean.reason or "the mean is unknown")
    else:
        variance = ingredients.value(value_sigma**2 * (second - (0 if is_independent else c * first) ** 2), infinite)
    value_gain, gate_gain = ingredients.value(m2), scaled(value_sigma**2, steep)
    if "infinite" in (value_gain.kind, gate_gain.kind):
        # With |c| < 1 the square is at least (1 − |c|) times the sum of its two squares. Otherwise they may cancel.
        is_parallel = branches.is_degenerate
        input_gain = ingredients.accuracy.unknown("its terms diverge, and may cancel") if is_parallel else infinite
    else:
        input_gain = ingredients.value(value_sigma**2 * gradient)
    return GatedMoments(mean, second_moment, variance, value_gain, gate_gain, input_gain)


def _mean_with_noise(averages: Averages, sigma: Expr) -> Value | None:
    """None if E|φ| is finite. If it is not, the independent part of a makes both signs of y diverge."""
    ingredients = averages.ingredients
    m1 = ingredients.value(averages.of(sigma, (1, 0)))
    if m1.kind in ("infinite", "undefined"):
        return ingredients.accuracy.exact(sympy.nan, "the positive and negative parts both diverge")
    return ingredients.accuracy.unknown(m1.reason or "") if m1.kind == "unknown" and m1.lower is None else None
