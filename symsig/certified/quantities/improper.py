"""An integral towards an infinite or singular end, as the limit of the integrals that stop short of it.

The envelope of the integrand is parted into waves a·tᵖ·sin(ωt + φ), which are integrated by parts, and a steady rest.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import sympy
from sympy import Expr, S
from sympy.simplify.fu import TR8

from symsig.arithmetic import elementary
from symsig.arithmetic.interval import ZERO, Interval
from symsig.certified.expressions import constants, priced
from symsig.certified.expressions.constants import enclose
from symsig.certified.expressions.stable_forms import varies, x
from symsig.certified.smooth import SIZES, Smooth
from symsig.certified.tails.ends import End
from symsig.certified.tails.envelopes import Envelope
from symsig.certified.tails.monomials import LOG, Monomial
from symsig.errors import Undecided
from symsig.runtime.budget import spend
from symsig.runtime.caches import remembered, remembered_property

_LOG_LOG = 2  # the base whose exponent is the power of log t
_LONGEST_COEFFICIENT = 60  # operations; products of waves multiply out to many terms


@dataclass(frozen=True)
class _Wave:
    """amplitude·t^degree·sin(frequency·t + phase), for a frequency that is not 0."""

    amplitude: Expr
    degree: Expr
    frequency: Expr
    phase: Expr

    def integral(self, start: Interval) -> Interval:
        """From the start T to ∞, for a negative degree p. With I(p, φ) for that of tᵖ·sin(ωt + φ), by parts,

        I(p, φ) = Tᵖ·cos(ωT + φ)/ω + (p/ω)·I(p − 1, φ + π/2),   and so   |I(p, φ)| <= 2·Tᵖ/|ω|.
        """
        degree, frequency, phase = (enclose(part, start.prec) for part in (self.degree, self.frequency, self.phase))
        size = enclose(self.amplitude, start.prec) * elementary.exp(degree * elementary.log(start)) / frequency
        cosine, sine = (elementary.FUNCTIONS[name](frequency * start + phase) for name in ("cos", "sin"))
        total, first = ZERO, size.exponent
        while size.exponent > first - start.prec and abs(degree * 2).below(abs(frequency * start)):
            spend(50)
            total += size * cosine
            size, degree, cosine, sine = size * degree / (frequency * start), degree - 1, -sine, cosine
        return total + size.hull(-size) * 2


@dataclass(frozen=True)
class _Power:
    """amplitude·t^degree·(log t)^logs."""

    amplitude: Expr
    degree: Expr
    logs: int

    def integral(self, start: Interval) -> Interval:
        """From the start T to ∞, for a degree p < −1. By parts, I(k) = −(Tᵖ⁺¹·logᵏT + k·I(k − 1))/(p + 1)."""
        rise, logarithm, total = enclose(self.degree + 1, start.prec), elementary.log(start), ZERO
        for k in range(self.logs + 1):
            total = -(logarithm**k + total * k) / rise
        return total * elementary.exp(rise * logarithm) * enclose(self.amplitude, start.prec)


@dataclass(frozen=True)
class Tail:
    """The integrand in the end's parameter t, times |dx/dt|, is `steady` plus the waves."""

    steady: Envelope
    waves: tuple[_Wave, ...]

    def limit(self) -> Expr | None:
        """0 if the integral converges, ±∞, or nan if it has no limit. None if the envelope does not show which."""
        lasting = [wave for wave in self.waves if constants.sign(wave.degree) >= 0]
        if self.steady.is_integrable:
            if not lasting:
                return S.Zero
            # A wave that outgrows the others makes the integral swing to both sides, by amounts that do not fade.
            is_alone = all(constants.compare(wave.degree, lasting[0].degree) < 0 for wave in lasting[1:])
            return sympy.nan if is_alone and constants.sign(lasting[0].amplitude) else None
        are_bounded = not any(constants.sign(wave.degree) for wave in lasting)  # the integrals of the waves
        if self.steady.sign and self.steady.is_not_integrable and are_bounded:
            return self.steady.sign * sympy.oo
        return None

    def integral(self, t: int, start: Interval) -> Interval | None:
        """Of a tail that converges, from a start at t or later. None if t is too early."""
        powers, rest = self._powers_and_rest
        if t < self.steady.start or (bound := rest.integral_bound(t)) is None:
            return None
        parts: list[_Power | _Wave] = [*powers, *self.waves]
        return sum((part.integral(start) for part in parts), bound)

    @remembered_property
    def _powers_and_rest(self) -> tuple[list[_Power], Envelope]:
        found = {term: _as_power(*term) for term in self.steady.terms}
        rest = self.steady.like([term for term, power in found.items() if not power], self.steady.rests)
        return [power for power in found.values() if power], rest


def limit(function: Smooth, end: End) -> Expr:
    """0 if the integral converges at this end, ±∞, or nan if it has no limit. Raises `Undecided`."""

    def judged(envelope: Envelope) -> Expr | None:
        envelope = envelope.times(end.stretch)
        if envelope.sign and envelope.is_not_integrable:
            return envelope.sign * sympy.oo
        return S.Zero if envelope.is_integrable else _parted(envelope).limit()

    return function.decide(end, judged, "whether the integral converges")


@remembered(64)
def tail(function: Smooth, end: End, is_fine: bool) -> Tail:
    """For an end at which the integral converges. Powers fade slowly, so it pays to take many of them exactly."""
    envelope = function.leading(end)
    if envelope.weight is not None and envelope.order.degree.is_finite:
        envelope = function.leading(end, SIZES[function.has_plain_coefficients(end) + is_fine])
    found = _parted(envelope.times(end.stretch))
    if found.waves or found.limit() != 0:
        found = _parted(function.leading(end, SIZES[-1]).times(end.stretch))
    if found.limit() != 0:
        raise Undecided(f"no bound was found on the integral towards x = {constants.shortened(end.point)}")
    return found


def _parted(envelope: Envelope) -> Tail:
    steady, waves = [], []
    for monomial, coefficient in envelope.terms:
        is_power = all(base == LOG for base, _ in monomial.exponent)
        for part in _harmonics(coefficient) if is_power else [coefficient]:
            if is_power and (wave := _as_wave(part, monomial.degree)):
                waves.append(wave)
            else:
                steady.append((monomial, part))
    return Tail(envelope.like(steady, envelope.rests), tuple(waves)) if waves else Tail(envelope, ())


def _harmonics(coefficient: Expr) -> Iterator[Expr]:
    """Terms that add up to it, in which products of sines and cosines have become sums."""
    if varies(coefficient) and sympy.count_ops(coefficient) <= _LONGEST_COEFFICIENT:
        exponents = (power.exp for power in coefficient.atoms(sympy.Pow) if varies(power))
        if all(exponent.is_Integer and 0 < exponent <= 8 for exponent in exponents):
            spend(20_000)
            for _ in range(3):  # each round halves the powers
                coefficient = TR8(sympy.expand_mul(coefficient))
            coefficient = sympy.expand_mul(coefficient)
    yield from sympy.Add.make_args(coefficient) if varies(coefficient) else [coefficient]


def _as_power(monomial: Monomial, coefficient: Expr) -> _Power | None:
    logs = dict(monomial.exponent).get(_LOG_LOG, S.Zero)
    is_such = all(base in (LOG, _LOG_LOG) for base, _ in monomial.exponent) and logs.is_Integer and 0 <= logs <= 64
    return _Power(coefficient, monomial.degree, int(logs)) if is_such and not varies(coefficient) else None


def _as_wave(term: Expr, degree: Expr) -> _Wave | None:
    amplitude, wave = term.as_independent(x, as_Add=False)
    if wave.func not in (sympy.sin, sympy.cos) or not wave.args[0].is_polynomial(x):
        return None
    frequency = priced.diff(wave.args[0], x)
    if varies(frequency) or not constants.sign(frequency):
        return None
    phase = wave.args[0].xreplace({x: S.Zero}) + (sympy.pi / 2 if wave.func is sympy.cos else 0)
    return _Wave(amplitude, degree, frequency, phase)
