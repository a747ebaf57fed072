"""How large a running integral gets: the supremum of |∫ f| from a starting point up to any later one.

Where f keeps a sign the integral is monotone, so its extremes lie at the sign changes and the ends.
"""

from __future__ import annotations

from fractions import Fraction
from functools import partial

import sympy
from sympy import Expr

from symsig.arithmetic import rates
from symsig.arithmetic.engines import Engine
from symsig.arithmetic.interval import COARSE, ENTIRE, ZERO, Interval, maximum
from symsig.certified.expressions import constants
from symsig.certified.expressions.constants import enclose
from symsig.certified.integrals import switches
from symsig.certified.integrals.curves import curve
from symsig.certified.integrals.measures import Length
from symsig.certified.integrals.quadrature import Integrand, Quadrature, Tally
from symsig.certified.quantities.swings import Swing, after_a_turn, swing_of
from symsig.certified.smooth import SIZES, Smooth, smooth
from symsig.certified.tails.ends import End
from symsig.certified.tails.envelopes import Envelope
from symsig.certified.zeros import roots, signs
from symsig.certified.zeros.zones import Diverges, Zone, outline, walk
from symsig.errors import Undecided

_FURTHER = 1024  # radians that a fading wave is followed past its horizon


def check_convergence(function: Smooth, end: End, engine: Engine) -> Swing | None:
    """Raises `Diverges` if the running integral is unbounded towards an open end. Returns its swing, if any."""
    if function.is_regular_at(end.point):
        return None

    def judged(envelope: Envelope) -> list[Swing | None] | None:
        envelope = envelope.times(end.stretch)
        if envelope.sign and envelope.is_not_integrable:
            raise Diverges
        if envelope.sign or envelope.is_zero:
            return [None] if envelope.is_integrable else None
        swing = swing_of(envelope, partial(_mean, engine=engine))
        return [swing] if swing else None

    found = None
    for envelope in function.envelopes(end):
        found = judged(envelope) or found
        if found and (envelope.is_sharp or envelope.is_zero):
            break
    if found is None:
        raise Undecided("the envelope far out does not settle whether the integral stays bounded")
    return found[0]


def _mean(profile: Expr, engine: Engine) -> Interval:
    for bits in (24, 256):
        running = RunningIntegral(bits, engine)
        running.follow(smooth(profile), sympy.S.Zero, 2 * sympy.pi)
        if running.value.has_bits(16):
            break
    return running.value / enclose(2 * sympy.pi, bits)


class RunningIntegral:
    """Follows F = ∫ f from left to right. `peak` encloses the supremum of |F| so far."""

    def __init__(self, bits: int, engine: Engine) -> None:
        self.bits = bits
        self.engine = engine
        self.value = ZERO
        self.peak = ZERO
        self._tolerance = -bits

    def follow(self, function: Smooth, left: Expr, right: Expr) -> None:
        """Continues over an open interval on which the function is analytic. Only `right` may be infinite."""
        if function.is_rough:
            self._follow_kinks(function, left, right)
            return
        if roots.vanishes(function, left, right):
            return
        swings = {end.side: check_convergence(function, end, self.engine) for end in (End(left, -1), End(right, 1))}
        reach = [swing.horizon(self.bits) if swing else 0 for swing in swings.values()]
        found = outline(function, left, right, self.bits, (reach[0], reach[1]))
        span = found.segments[0].left, found.segments[-1].right
        self._tolerance = signs.typical_exponent(function, *span) - self.bits
        zones = {zone.end.side: zone for zone in found.zones}
        if -1 in zones:
            self._cross(function, zones[-1], swings[-1])
        for segment in found.segments:
            self._advance(self._integral(function, segment.left, segment.right) if segment.sign else segment.area)
        if 1 in zones:
            self._cross(function, zones[1], swings[1])

    def _follow_kinks(self, function: Smooth, left: Expr, right: Expr) -> None:
        if not constants.is_infinite(right):
            for part, a, b in switches.resolved(curve((function,)), left, right):
                self.follow(part.functions[0], a, b)
            return
        swing = check_convergence(function, End(right, 1), self.engine)
        if swing is None:
            raise Undecided("the function has infinitely many kinks")
        t = max(swing.horizon(self.bits), int(roots.interior_point(left, right)) + 1)
        self.follow(function, left, sympy.Integer(t))
        self._swing_from(function, t, swing)

    def _swing_from(self, function: Smooth, start: int, swing: Swing) -> None:
        """Any later F is within the bound of F at t, or at the matching point of the turn that starts at t.

        Goes on for as long as that is near enough to pass the peak, unless the turns themselves keep reaching it.
        """
        t = start
        for later in walk(swing.envelope, start, _FURTHER):
            if t < later:
                self.follow(function, sympy.Integer(t), sympy.Integer(later))
            t, bound = later, swing.bound(later) or ENTIRE
            reach = self._peak_of_a_turn(function, t, swing.phase) if swing.phase else abs(self.value)
            is_negligible = bound.finite and bound.exponent < self._tolerance
            if is_negligible or (reach + bound).below(self.peak) or (swing.phase and not reach.below(self.peak)):
                break
        if swing.phase:
            self.value, self.peak = ENTIRE, maximum((self.peak, reach + abs(bound).hull(ZERO)))
        else:
            self._advance(bound.hull(-bound))

    def _peak_of_a_turn(self, function: Smooth, t: int, phase: Smooth) -> Interval:
        ahead = RunningIntegral(self.bits, self.engine)
        ahead._advance(self.value)
        ahead.follow(function, sympy.Integer(t), constants.rational(after_a_turn(phase, t)))
        return ahead.peak

    def _advance(self, change: Interval) -> None:
        self.value += change
        self.peak = maximum((self.peak, abs(self.value)))

    def _integral(self, function: Smooth, left: Fraction, right: Fraction) -> Interval:
        tally = Tally(Integrand((1,)), self._tolerance, self.bits + 8)
        if left < right:
            Quadrature(Length(), self.engine).add_integrals(curve((function,)), left, right, [tally])
        return tally.total

    def _cross(self, function: Smooth, zone: Zone, swing: Swing | None) -> None:
        if zone.sign:
            self._advance(self._zone_integral(function, zone))
        elif swing and zone.end.is_infinite:
            self._swing_from(function, zone.t, swing)
        else:
            bound = (swing.bound(zone.t) if swing and not swing.phase else None) or ENTIRE
            self._advance(bound.hull(-bound))

    def _zone_integral(self, function: Smooth, zone: Zone) -> Interval:
        """Quadrature up to a point; beyond it, powers of t are integrated exactly and the rest is negligible."""
        end = zone.end
        envelope = function.leading(end).times(end.stretch)
        if envelope.weight is not None and envelope.order.degree.is_finite:
            envelope = function.envelope(end, SIZES[1 + function.has_plain_coefficients(end)]).times(end.stretch)
        t = zone.t
        while True:
            beyond = envelope.integral(t, end.parameter(end.cut(t), self.bits + COARSE))
            if beyond is not None and beyond.width_exponent <= max(self._tolerance, beyond.exponent - self.bits):
                return beyond + self._integral(function, *sorted((zone.cut, end.cut(t))))
            t = rates.later(t)
