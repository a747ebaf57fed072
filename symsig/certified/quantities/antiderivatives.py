"""How large a running integral gets: the supremum of |∫ f| from a starting point up to any later one.

Where f keeps a sign the integral is monotone, so its extremes lie at the sign changes and the ends.
"""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

import sympy
from sympy import Expr

from symsig.arithmetic import rates
from symsig.arithmetic.engines import Engine
from symsig.arithmetic.interval import COARSE, ENTIRE, ZERO, Interval, maximum
from symsig.certified.expressions import constants, priced
from symsig.certified.expressions.constants import enclose
from symsig.certified.expressions.stable_forms import varies, x
from symsig.certified.integrals import switches
from symsig.certified.integrals.curves import curve
from symsig.certified.integrals.measures import Length
from symsig.certified.integrals.quadrature import Integrand, Quadrature, Tally
from symsig.certified.smooth import SIZES, Smooth, smooth
from symsig.certified.tails import oscillation
from symsig.certified.tails.ends import End
from symsig.certified.tails.envelopes import Envelope
from symsig.certified.tails.monomials import CONSTANT, LOG, T
from symsig.certified.zeros import roots, signs
from symsig.certified.zeros.zones import Diverges, Zone, horizon, outline, walk
from symsig.errors import Undecided

_FAR = End(sympy.oo, 1)
_FURTHER = 1024  # radians that a fading wave is followed past its horizon


@dataclass(frozen=True)
class Fading:
    """A term m(t)·W(θ(t)), where W has period 2π, zero mean and values in `extent`.

    From `start` on, `ratio` = m/θ′ goes monotonically to zero. No integral of W is larger than π·sup|W|, so by the
    second mean value theorem, no integral of the term from t on is larger than |ratio(t)|·π·sup|W|.
    """

    ratio: Smooth
    extent: Interval
    start: int

    def bound(self, t: int) -> Interval:
        return abs(self.ratio.at(Fraction(t), COARSE) * self.extent) * Fraction(22, 7)


@dataclass(frozen=True)
class Swing:
    """An oscillating tail: a part of zero mean that repeats after `period`, waves that fade, and an integrable rest."""

    envelope: Envelope
    period: Fraction
    fading: tuple[Fading, ...]
    rest: Envelope

    @property
    def start(self) -> int:
        return max([self.rest.settled, *(wave.start for wave in self.fading)])

    def bound(self, t: int) -> Interval | None:
        """Bounds the integral, from t to any later point, of all but the repeating part."""
        rest = self.rest.integral_bound(t)
        return rest and sum((wave.bound(t) for wave in self.fading), abs(rest))

    def horizon(self, bits: int) -> int:
        return horizon(self.envelope, self.bound, self.start, bits)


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
        swing = _swing(envelope, engine)
        return [swing] if swing else None

    found = None
    for envelope in function.envelopes(end):
        found = judged(envelope) or found
        if found and (envelope.is_sharp or envelope.is_zero):
            break
    if found is None:
        raise Undecided("the envelope far out does not settle whether the integral stays bounded")
    return found[0]


def _swing(whole: Envelope, engine: Engine) -> Swing | None:
    """Takes off the terms whose integrals stay bounded. The first of another kind outweighs all that follow it."""
    envelope, period, fading = whole, Fraction(0), []
    while not envelope.is_integrable:
        if not envelope.terms or (envelope.order * T * LOG).trend < 0:
            return None
        (monomial, coefficient), (head, envelope) = envelope.terms[0], envelope.split(1)
        if not varies(coefficient):
            if constants.sign(coefficient):
                raise Diverges
            continue
        if (wave := oscillation.as_wave(coefficient)) is None:
            return None
        ratio = smooth(monomial.formula(x) / priced.diff(wave.phase, x))
        if not (pace := ratio.leading(_FAR)).sign:
            return None
        # Within one turn the integral changes in proportion to m/θ′. If that is bounded, a mean adds itself times ∫m.
        if pace.order.trend > 0:
            if head.is_sharp:
                raise Diverges
            return None
        if _mean(wave, engine).sign:
            raise Diverges
        if not _has_zero_mean(wave.profile):
            return None
        if pace.order.trend < 0:
            start = max(head.settled, ratio.signed_from(_FAR), ratio.derivative.signed_from(_FAR))
            fading.append(Fading(ratio, oscillation.close_extent(coefficient), start))
        elif monomial == CONSTANT and wave.frequency is not None:
            period = Fraction(int(enclose(16 * sympy.pi / wave.frequency).fractions()[1]) + 1, 8)
        else:
            return None
    return Swing(whole, period, tuple(fading), envelope)


def _mean(wave: oscillation.Wave, engine: Engine) -> Interval:
    """Encloses a positive multiple of the mean."""
    slices = wave.slices()
    rough = sum(slices, ZERO) / len(slices)
    if rough.sign or _has_zero_mean(wave.profile):
        return rough
    running = RunningIntegral(256, engine)
    running.follow(smooth(wave.profile), sympy.S.Zero, 2 * sympy.pi)
    return running.value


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

    def _swing_from(self, function: Smooth, t: int, swing: Swing) -> None:
        """Any later F is within twice the bound of F at the matching point of the period that starts at t."""
        if not swing.period:
            self._fade_from(function, t, swing)
            return
        bound, earlier = swing.bound(t) or ENTIRE, self.peak
        self.peak = abs(self.value)
        self.follow(function, sympy.Integer(t), constants.rational(t + swing.period))
        self.peak = maximum((earlier, self.peak + abs(bound).shifted(1).hull(ZERO)))
        self.value = ENTIRE

    def _fade_from(self, function: Smooth, start: int, swing: Swing) -> None:
        """Any later F is within the bound of F at t. Goes on for as long as that is near enough to pass the peak."""
        t = start
        for later in walk(swing.envelope, start, _FURTHER):
            if t < later:
                self.follow(function, sympy.Integer(t), sympy.Integer(later))
            t, bound = later, swing.bound(later) or ENTIRE
            if (abs(self.value) + bound).below(self.peak) or (bound.finite and bound.exponent < self._tolerance):
                break
        self._advance(bound.hull(-bound))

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
            bound = (swing.bound(zone.t) if swing and not swing.period else None) or ENTIRE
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
