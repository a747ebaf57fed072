"""A critical point, and those that need no search: behind a norm, and with a skip connection."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import sympy
from sympy import Expr, S

from symsig.activation import Activation
from symsig.certified.expressions import constants
from symsig.certified.expressions.accuracy import Accuracy, enclosure_of
from symsig.dynamics.covariance.centred_means import CentredMeans
from symsig.dynamics.variance import equilibria
from symsig.dynamics.variance.neighbourhoods import SLOPE_SQUARE, SQUARE
from symsig.dynamics.variance.universality import Universality
from symsig.errors import Undecided
from symsig.values import Value
from symsig.wiring import Wiring


@dataclass(frozen=True)
class CriticalPoint:
    sigma_w: Value
    sigma_w2: Value
    sigma_b2: Value
    q: Value
    slope: Value
    stability: equilibria.Stability
    universality: Universality


def behind_a_norm(means: CentredMeans, sigma_b: Expr | None, keep: Expr, notes: list[str]) -> Iterator[CriticalPoint]:
    """With M and G at the variance 1, and w = σ_w²/keep, the fixed point is q = w·M + σ_b², and there χ = w·G/q.

    So χ = 1 means σ_b² = w·(G − M), which fixes σ_b/σ_w alone. Where that leaves a choice, q is taken to be 1.
    """
    square, gain = (means.mean(S.One, powers) for powers in (SQUARE, SLOPE_SQUARE))
    if equilibria.has_jump(means.activation):
        notes.append(equilibria.JUMP_NOTE)
    if any(means.value(mean).kind == "infinite" for mean in (square, gain)) or means.value(gain).exact == 0:
        return
    excess = S.Zero if equilibria.homogeneous_gain(means.activation) is not None else gain - square
    if (difference := means.value(excess)).exact != 0 and not enclosure_of(difference).sign:
        raise Undecided(difference.reason or "g2² could not be told from m2")
    sign = enclosure_of(difference).sign
    if sign < 0 or (sigma_b is not None and sign != constants.sign(sigma_b)):
        return
    weight = sigma_b**2 / excess if sign and sigma_b is not None else 1 / gain
    notes.append("Behind a norm only σ_b/σ_w matters: both may be multiplied by any factor, and q by its square.")
    formulas = (sympy.sqrt(weight * keep), weight * keep, weight * excess, weight * gain, S.Zero)
    sigma_w, sigma_w2, sigma_b2, q, slope = map(means.value, formulas)
    yield CriticalPoint(sigma_w, sigma_w2, sigma_b2, q, slope, "stable", "none")


def with_a_skip(
    activation: Activation, sigma_b: Expr | None, wiring: Wiring, accuracy: Accuracy
) -> Iterator[CriticalPoint]:
    """The branch adds its variance to q and its gain to χ = 1. So both must vanish, and then σ_w does not matter."""
    if sigma_b is not None and constants.sign(sigma_b):
        return
    if equilibria.is_dead(activation):
        q, slope = accuracy.exact(sympy.nan, equilibria.EVERY_VARIANCE), S.One
    elif not wiring.is_normalised and equilibria.fixes_zero(activation):
        at_zero = equilibria.origin(activation)
        q, slope = accuracy.exact(S.Zero), 1 + at_zero.slope  # where the gain is 0, this is 1 or infinite
        if constants.sign(at_zero.gain) or (sigma_b is None and constants.is_infinite(slope)):
            return
    else:
        return
    free, rate = accuracy.exact(sympy.nan, "every σ_w is critical"), accuracy.exact(slope)
    yield CriticalPoint(free, free, accuracy.exact(S.Zero), q, rate, equilibria.stability(rate), "none")
