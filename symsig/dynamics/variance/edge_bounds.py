"""Variances beyond which there is no edge of chaos: no zero of e(q) = M + (σ_b² − q)·G, for M = m2 and G = g2².

The factor q keeps e from being the mean of one function. But for all q beyond some Q it lies on one side of such a
mean, whose sign the rule of `descartes` decides.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

import sympy
from sympy import Expr

from symsig.activation import Activation
from symsig.arithmetic.engines import Engine
from symsig.certified.expressions import constants
from symsig.certified.expressions.stable_forms import x
from symsig.coordinates.signature import asymptotics
from symsig.dynamics.variance.descartes import Folded
from symsig.dynamics.variance.equilibria import has_jump, octave_below_bias
from symsig.errors import Undecided

_OCTAVES = (2, 6, 10, 14)  # how far out Q = 2**octave is tried


def clear_below(activation: Activation, sigma_b: Expr, engine: Engine) -> int | None:
    """An octave below which e has no zero, or None."""
    least = octave_below_bias(sigma_b)
    # With a bias the search starts there, unless φ jumps: M and G may then be too small for it to tell their sizes.
    if least is None or has_jump(activation):
        with suppress(Undecided):
            for octave in (-each for each in _OCTAVES if least is None or -each > least):
                if _frozen(activation, sigma_b, engine, octave).sign_beyond(octave, -1) > 0:
                    return octave
    return least


def clear_above(activation: Activation, sigma_b: Expr, engine: Engine) -> int | None:
    """An octave above which e has no zero, or None."""
    first = max(0, constants.enclose(sigma_b**2 + sympy.S.Half).exponent // 2 * 2)
    octaves = [first + octave for octave in _OCTAVES]
    slopes = [asymptotics.slope(activation, side) for side in (-1, 1)]
    if any(slope is sympy.nan or constants.is_infinite(slope) for slope in slopes):
        return next((k for k in octaves if _frozen(activation, sigma_b, engine, k).sign_beyond(k, 1) < 0), None)
    bounds = _linear(activation, sigma_b, engine, octaves, (slopes[0] ** 2 + slopes[1] ** 2) / 2)
    return next((octave for octave, mean, sign in bounds if mean.sign_beyond(octave, 1) == sign), None)


def _frozen(activation: Activation, sigma_b: Expr, engine: Engine, octave: int) -> Folded:
    """M + (σ_b² − Q)·G. Since G >= 0, it is at most e for q <= Q, and at least e for q >= Q."""
    factor = sigma_b**2 - sympy.Integer(2) ** octave
    return Folded.of(activation, lambda p: p.phi**2 + factor * p.dphi**2, (), engine)


def _linear(
    activation: Activation, sigma_b: Expr, engine: Engine, octaves: list[int], level: Expr
) -> Iterator[tuple[int, Folded, int]]:
    """For any constant γ, e = E[u] − q·E[r] with u = φ² + σ_b²·φ′² − γ·x² and r = φ′² − γ.

    Now q·E[r] = A(q)·E|x|/2, where A(q) = ∫r·exp(−x²/2q). With γ the mean of the squared slopes at ±∞, A is bounded for
    q >= Q. Its least value gives a mean above e, and its greatest one a mean below.
    """
    rest = Folded.of(activation, lambda p: p.dphi**2 - level, (), engine)
    for octave in octaves:
        if not (area := rest.area_beyond(octave).at(8)).finite:
            return
        for sign, end in zip((-1, 1), area.fractions(), strict=True):
            extra = -2 * level * x**2 - constants.rational(end) * x
            yield octave, Folded.of(activation, lambda p: p.phi**2 + sigma_b**2 * p.dphi**2, (), engine, extra), sign
