"""Whether the integral of an oscillating tail stays bounded, and how far it can still move.

A term of an envelope is m(t)·W(θ(t)), where W has period 2π. With the ratio r = m/θ′, its integral is ∫ r·W(θ) dθ.
If r grows, so does the change over one turn. If r is bounded, a mean of W adds itself times ∫m, and what is left of W
has a bounded integral: that with the limit of r repeats on each turn, and that with the rest of r fades.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

import sympy
from sympy import Expr

from symsig.arithmetic import elementary
from symsig.arithmetic.interval import COARSE, ZERO, Interval
from symsig.certified.expressions import constants, priced
from symsig.certified.expressions.constants import enclose
from symsig.certified.expressions.stable_forms import varies, x
from symsig.certified.smooth import Smooth, smooth
from symsig.certified.tails import oscillation
from symsig.certified.tails.ends import End
from symsig.certified.tails.envelopes import Envelope
from symsig.certified.tails.monomials import CONSTANT, LOG, Monomial, T
from symsig.certified.tails.oscillation import Wave
from symsig.certified.zeros.zones import Diverges, horizon

_FAR = End(sympy.oo, 1)

Mean = Callable[[Expr], Interval]
"""Closely encloses the mean of a profile over a period."""


@dataclass(frozen=True)
class Fading:
    """r·W(θ)·θ′, where W has zero mean, and r goes monotonically to zero from `start` on.

    No integral of W is larger than `height`, half that of |W| over a period. So by the second mean value theorem, no
    integral of the term between points from t on is larger than |r(t)|·height.
    """

    ratio: Smooth
    height: Interval
    start: int

    @staticmethod
    def of(ratio: Smooth, wave: Wave) -> Fading:
        slices = wave.slices()
        height = sum(map(abs, slices), ZERO) * elementary.pi(COARSE) / len(slices)
        return Fading(ratio, height, max(ratio.signed_from(_FAR), ratio.derivative.signed_from(_FAR)))

    def bound(self, t: int) -> Interval:
        return abs(self.ratio.at(Fraction(t), COARSE) * self.height)


@dataclass(frozen=True)
class Swing:
    """A part whose integral repeats with each turn of `phase`, if any; waves that fade; and an integrable rest."""

    envelope: Envelope
    phase: Smooth | None
    fading: tuple[Fading, ...]
    rest: Envelope

    @property
    def start(self) -> int:
        return max([self.rest.settled, *(wave.start for wave in self.fading)])

    def bound(self, t: int) -> Interval | None:
        """Bounds the integral, between any two points from t on, of all but the repeating part."""
        rest = self.rest.integral_bound(t)
        return rest and sum((wave.bound(t) for wave in self.fading), abs(rest))

    def horizon(self, bits: int) -> int:
        return horizon(self.envelope, self.bound, self.start, bits)


def after_a_turn(phase: Smooth, t: int) -> Fraction:
    """A point by which the phase has moved 2π or more from its value at t."""
    speed = phase.derivative.at(Fraction(t), COARSE)
    step = Fraction(2) ** -(speed.exponent if speed.sign else 0)
    length, turn, prec = 6 * step, elementary.pi(COARSE) * 2, 2 * COARSE + 4 * t.bit_length()
    while not turn.below(abs(phase.at(t + length, prec) - phase.at(Fraction(t), prec))):
        length += step * (1 + length // step // 8)
    return t + length


def swing_of(whole: Envelope, mean: Mean) -> Swing | None:
    """Takes off the terms whose integrals stay bounded. The first of another kind outweighs all that follow it.

    Raises `Diverges` if that one is shown to be unbounded.
    """
    envelope, phases, fading = whole, [], []
    while not envelope.is_integrable:
        if not envelope.terms or (envelope.order * T * LOG).trend < 0:
            return None
        (monomial, coefficient), (head, envelope) = envelope.terms[0], envelope.split(1)
        if (waves := _bounded_waves(monomial, coefficient, mean)) is None:
            return None
        envelope = envelope.from_on(head.settled)
        for wave, ratio in waves:
            if ratio.leading(_FAR).order == CONSTANT:
                phases.append(smooth(wave.phase))
                ratio = smooth(ratio.expr - ratio.limit(_FAR))
            if not ratio.leading(_FAR).is_zero:
                fading.append(Fading.of(ratio, wave))
    return Swing(whole, next(iter(phases), None), tuple(fading), envelope) if len(phases) < 2 else None


def _bounded_waves(monomial: Monomial, coefficient: Expr, mean: Mean) -> list[tuple[Wave, Smooth]] | None:
    """Waves of zero mean that add up to the coefficient, each with its bounded ratio. Raises `Diverges`."""
    if (parts := oscillation.as_waves(coefficient)) is None:
        return None
    level, waves = parts
    ratios = [smooth(monomial.formula(x) / priced.diff(wave.phase, x)) for wave in waves]
    if not all(ratio.leading(_FAR).sign for ratio in ratios):
        return None
    if slow := [wave for wave, ratio in zip(waves, ratios, strict=True) if ratio.leading(_FAR).order.trend > 0]:
        # The quick waves count as a constant, which cannot cancel a wave that takes two values.
        values = slow[0].samples()
        if len(slow) == 1 and any((value - values[0]).sign for value in values):
            raise Diverges
        return None
    rough = (sum(slices, ZERO) / len(slices) for slices in map(Wave.slices, waves))
    if sum(rough, enclose(level)).sign:
        raise Diverges
    if not constants.sign(level) and all(_has_zero_mean(wave.profile) for wave in waves):
        return list(zip(waves, ratios, strict=True))
    if sum((mean(wave.profile) for wave in waves), enclose(level, 256)).sign:
        raise Diverges
    return None


def _has_zero_mean(profile: Expr) -> bool:
    """By a symmetry of the circle that changes its sign, or as a trigonometric polynomial with no constant term."""
    if any(constants.reduces_to_zero(profile + profile.xreplace({x: y})) for y in (-x, x + sympy.pi, sympy.pi - x)):
        return True
    turn = sympy.Dummy()
    laurent = priced.expand(profile.rewrite((sympy.sin, sympy.cos), sympy.exp)).subs(sympy.exp(sympy.I * x), turn)
    terms = [term.as_coeff_exponent(turn) for term in sympy.Add.make_args(laurent)]
    if varies(laurent) or any(factor.has(turn) or not power.is_Integer for factor, power in terms):
        return False
    return constants.reduces_to_zero(sympy.Add(*(factor for factor, power in terms if power == 0)))
