"""Gaussian expectations of piecewise analytic functions, to a given number of digits.

Each piece is cut where what lies beyond, towards an infinite or singular end, is negligible by the function's
majorant or envelope. That bound is added to the result, and quadrature does the rest.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial

import sympy
from sympy import Expr

from symsig.arithmetic import rates
from symsig.arithmetic.doubles import OutOfRange
from symsig.arithmetic.engines import Engine
from symsig.arithmetic.fixed import floor
from symsig.arithmetic.interval import COARSE, ENTIRE, NOTHING, ONE, ZERO, Interval
from symsig.certified.expressions import constants
from symsig.certified.expressions.accuracy import Accuracy
from symsig.certified.expressions.constants import enclose
from symsig.certified.integrals import averaging, switches, trapezoid
from symsig.certified.integrals.curves import Curve
from symsig.certified.integrals.measures import Gaussian, bell_size
from symsig.certified.integrals.quadrature import MOST_PANELS, Integrand, Quadrature, Tally
from symsig.certified.quantities import wave_tails
from symsig.certified.smooth import SIZES
from symsig.certified.tails import expansion, monomials
from symsig.certified.tails.ends import End
from symsig.certified.tails.envelopes import Envelope
from symsig.certified.tails.monomials import T
from symsig.certified.zeros import roots
from symsig.certified.zeros.zones import turns_at_most
from symsig.errors import Undecided
from symsig.runtime.caches import remembered
from symsig.values import Value

_ROUNDS = 7
_BELL, _SETTLED, _TURN_PER_PANEL = 5, 64, 4  # in σ, in x and in radians


@dataclass(frozen=True)
class Stretch:
    """Functions that are analytic on the open interval from `left` to `right`."""

    curve: Curve
    left: Expr
    right: Expr

    @cached_property
    def ends(self) -> tuple[End, End]:
        return End(self.left, -1), End(self.right, 1)


def expectations(
    stretches: Sequence[Stretch], integrands: Sequence[Integrand], law: Gaussian, accuracy: Accuracy, engine: Engine
) -> Iterator[tuple[int, Value]]:
    """Yields an integrand's index and value each time that value improves, so a caller may stop at any time."""
    tallies = {}
    for index, integrand in enumerate(integrands):
        try:
            verdict = divergence(stretches, integrand, law)
        except Undecided as failure:
            yield index, accuracy.unknown(str(failure))
            continue
        if verdict is not None:
            yield index, accuracy.exact(*verdict)
        elif law.is_centred and _is_odd(stretches, integrand):
            yield index, accuracy.certified(ZERO)
        else:
            tallies[index] = Tally(integrand, -accuracy.bits - 6, accuracy.bits + 12)

    known = dict.fromkeys(tallies, ENTIRE)
    for attempt in range(_ROUNDS):
        if not tallies:
            return
        # An enclosure of zero that is already narrow enough gets only a modest try at its sign.
        optional = all(accuracy.is_met(known[index]) for index in tallies) and attempt > 1
        quadrature = Quadrature(law, engine, 40 * len(stretches) + 400 if optional else MOST_PANELS)
        # Panels show whether a value is small because its parts cancel, which one long sum does not.
        evenly = all(known[index].sign for index in tallies) or not attempt
        try:
            for stretch in stretches:
                _add_stretch(stretch, list(tallies.values()), law, quadrature, evenly)
        except Undecided:
            if optional:
                return
            raise
        for index, tally in list(tallies.items()):
            known[index] = known[index].meet(tally.total)
            yield index, accuracy.certified(known[index])
            if following := _next_round(tally, known[index], accuracy, attempt):
                tallies[index] = following
            else:
                del tallies[index]


def _is_odd(stretches: Sequence[Stretch], integrand: Integrand) -> bool:
    """Whether one formula holds on the whole line, and its form shows that the integrand is odd."""
    if len(stretches) != 1:
        return False
    pairs = zip(stretches[0].curve.functions, integrand.powers, strict=True)
    parity = math.prod(function.parity**power for function, power in pairs)
    is_odd = all(parity * (-1) ** k == -1 for k, _ in integrand.terms)
    return is_odd and all(end.is_infinite for end in stretches[0].ends)


def _next_round(tally: Tally, total: Interval, accuracy: Accuracy, attempt: int) -> Tally | None:
    """The tolerance that what is now known of the value calls for, or None if the value is final."""
    if total.has_bits(accuracy.bits):
        return None
    if total.sign:
        tolerance = abs(total).lower.exponent - accuracy.bits - 4
    elif tally.largest > total.exponent:  # the parts cancel
        tolerance = min(0, tally.largest) - accuracy.zero_bits - 2
        if total.width_exponent <= tolerance + 2:
            return None
    else:  # everything was negligible, so the value is smaller still
        tolerance = min(total.exponent - (accuracy.bits + 16 << attempt), 0 if attempt < 2 else -accuracy.zero_bits)
        if total.exponent < NOTHING >> 24:
            return None
    tolerance = min(tolerance, tally.tolerance - 8)
    return Tally(tally.integrand, tolerance, max(tally.depth + 24, tally.largest - tolerance + 16))


def _open_ends(stretch: Stretch) -> list[End]:
    """The ends that quadrature cannot reach."""
    return [end for end in stretch.ends if not stretch.curve.is_regular_at(end.point)]


def _with_density(curve: Curve, integrand: Integrand, end: End, law: Gaussian, size: int = 0) -> Envelope:
    """The envelope of all that is integrated over t: the integrand, the density and |dx/dt|."""
    product = curve.product(integrand.powers, end, size)
    g = (end.variable(product.size) - product.constant(law.mean)) * product.constant(1 / law.sigma)
    weight = product.like()
    for coefficient in reversed(integrand.weight):
        weight = weight * g + product.constant(coefficient / (law.sigma * sympy.sqrt(2 * sympy.pi)))
    return (product * weight * expansion.exp(g**2 * g.constant(-sympy.S.Half))).times(end.stretch)


def divergence(stretches: Sequence[Stretch], integrand: Integrand, law: Gaussian) -> tuple[Expr, str] | None:
    """±∞ or nan, with the reason, unless the integral converges at every end."""
    signs, reason = set(), ""
    for stretch in stretches:
        for end in [] if stretch.curve.annuls(integrand.powers) else _open_ends(stretch):
            curve, powers = stretch.curve, integrand.powers
            if end.is_infinite and (curve.majorant(powers, end.side) or _is_tame(curve.product(powers, end, 0).order)):
                continue
            envelope = _with_density(stretch.curve, integrand, end, law)
            if envelope.is_integrable:
                continue
            place = f"towards x = {constants.shortened(end.point)}"
            found = {envelope.sign} if envelope.sign else {level.sign for level in envelope.recurring} - {0}
            even = all(power % 2 == 0 for power in integrand.powers) and integrand.weight == (1,)
            if not envelope.is_not_integrable or not (envelope.sign or even or len(found) == 2):
                raise Undecided(f"could not tell whether the integral converges {place}")
            signs |= found
            reason = f"the integral diverges {place}"
    if len(signs) == 2:
        return sympy.nan, "the integral's positive and negative parts both diverge"
    return (signs.pop() * sympy.oo, reason) if signs else None


@remembered(256)
def _is_tame(order: monomials.Monomial) -> bool:
    """Anything slower than exp(t^1.9) is integrable against every Gaussian."""
    return rates.compare(order, monomials.Monomial.exponential([(T ** sympy.Rational(19, 10), sympy.S.One)])) < 0


def _add_stretch(stretch: Stretch, tallies: list[Tally], law: Gaussian, quadrature: Quadrature, evenly: bool) -> None:
    curve = stretch.curve
    tallies = [tally for tally in tallies if not curve.annuls(tally.integrand.powers)]
    if all(end.is_infinite for end in stretch.ends):
        tallies = [tally for tally in tallies if not averaging.add_average(curve, tally, law, quadrature.engine)]
    if not tallies:
        return
    open_ends = _open_ends(stretch)
    for end in (end for end in open_ends if end.is_infinite):
        middle = constants.rational(roots.interior_point(stretch.left, stretch.right))
        if (cut := wave_tails.add_tail(curve, end, middle, tallies, law, quadrature.engine)) is not None:
            inner = Stretch(curve, *((stretch.left, cut) if end.side > 0 else (cut, stretch.right)))
            _add_stretch(inner, tallies, law, quadrature, evenly=False)
            return
    for end in open_ends:
        _refuse_endless_turns(curve, end, law)
    bits = max(tally.depth for tally in tallies) + 64 + roots.narrowness(stretch.left, stretch.right)
    cuts = []
    for end in stretch.ends:
        if end in open_ends:
            middle = constants.rational(roots.interior_point(stretch.left, stretch.right))
            cuts.append(cut_off(curve, end, middle, tallies, law, evenly))
        else:
            # The further out in σ a breakpoint lies, the more its last bits weigh.
            finer = bits + 2 * max(0, law.standardised(end.inside(COARSE), COARSE).exponent)
            finer += max(0, enclose(end.point).exponent - enclose(law.sigma).exponent)
            cuts.append(end.inside(finer))
            if not end.point.is_Rational:
                low, high = sorted((cuts[-1], end.outside(finer)))
                quadrature.add_bound(curve, low, high, tallies)
    if cuts[0] >= cuts[1]:
        raise Undecided("two breakpoints are too close together")
    if any(function.is_rough for function in curve.functions):
        for part, left, right in switches.resolved(curve, *map(constants.rational, cuts)):
            _add_stretch(Stretch(part, left, right), tallies, law, quadrature, evenly=False)
        return
    # The bound on a tail holds for every part of it, so a cut towards infinity may be moved outward.
    walls = [None if end.is_infinite else cut for end, cut in zip(stretch.ends, cuts, strict=True)]
    is_even = evenly or (walls == [None, None] and curve.keeps_waving)
    if not (is_even and trapezoid.add_integrals(curve, cuts, walls, tallies, law, quadrature.engine)):
        quadrature.add_integrals(curve, cuts[0], cuts[1], tallies)


def _refuse_endless_turns(curve: Curve, end: End, law: Gaussian) -> None:
    """Gives up at once where the panels would run out, because a wave that lasts turns too often under the bell."""
    mean, sigma = law.floats
    near, far = (max(_SETTLED, round(end.side * mean + k * sigma)) for k in (-_BELL, _BELL))
    waves = curve.lasting_waves(end) if end.is_infinite and near < far else []
    if not turns_at_most(waves, near, far, _TURN_PER_PANEL * MOST_PANELS):
        raise Undecided("the function oscillates too often within a few σ of the mean for quadrature")


def cut_off(
    curve: Curve, end: End, middle: Expr, tallies: list[Tally], law: Gaussian, crudely: bool = False
) -> Fraction:
    """A point past `middle` beyond which the envelopes give every integral closely enough. Adds those parts.

    With `crudely`, a majorant will do if it meets the tolerance, although an envelope might show far less.
    """
    part_of = partial(_far_part, crudely=crudely) if end.is_infinite else _near_part
    integrals = [part_of(curve, tally, end, law) for tally in tallies]
    t = rates.EARLIEST
    if end.is_infinite:
        mean, sigma = law.floats
        bits = min(max(16, *(-tally.allowance for tally in tallies)), *(tally.depth for tally in tallies))
        reach = math.sqrt((1.6 if crudely else 1.3) * bits)  # a little further out, a majorant nearly always does
        t = 1 << max(1, math.frexp(max(1, sigma * reach + mean * end.side))[1])
    while constants.compare(constants.rational(end.cut(t)), middle) != end.side:
        t = rates.later(t)
    while True:
        parts = []
        for integral, tally in zip(integrals, tallies, strict=True):
            part = integral(t)
            if part is None or (part.width_exponent > tally.allowance and not part.has_bits(tally.depth + 16)):
                break
            parts.append(part)
        else:
            for tally, part in zip(tallies, parts, strict=True):
                tally.add(part)
            return end.cut(t)
        t = rates.later(t)


def _far_part(curve: Curve, tally: Tally, end: End, law: Gaussian, crudely: bool) -> Callable[[int], Interval | None]:
    """A bound on the integral over ±x >= t, or None if t is too early.

    There the integrand is at most K·h with h = m(s)·|g|ᵈ·exp(−g²/2)/σ and g >= 1. If m′/m <= κ·s, then
    (log h)′ <= κ·s + (d/g − g)/σ. That decreases in s when κσ² < 1, so if it is −λ at t, then ∫h <= h(t)/λ.
    """
    integrand, degree = tally.integrand, len(tally.integrand.weight) - 1

    def bounded(t: int, height: int, curvature: Interval) -> Interval | None:
        is_slight = curvature.exponent + law.sigma_size + t.bit_length() < 0 and 2 * law.floats[1] < t
        beyond = _beyond(law, 1 if law.is_centred else end.side, t, degree, None if is_slight else curvature)
        return None if beyond is None else Interval.within(height + integrand.weight_size + beyond)

    def part(t: int) -> Interval | None:
        crude, majorant = None, curve.majorant(integrand.powers, end.side)
        with suppress(OutOfRange):
            crude = majorant and bounded(t, *majorant.growth(t))
        if crudely and crude and crude.width_exponent <= tally.allowance:
            return crude
        try:
            found = curve.growth(integrand.powers, end, t)
        except Undecided:
            if majorant is None:
                raise
            return crude
        return found and bounded(t, *found)

    return part


@remembered(32)
def _beyond(law: Gaussian, side: int, t: int, degree: int, curvature: Interval | None) -> int | None:
    """The size of h(t)/(λ·m(t)). Without a curvature κ it is 1/(σt), which most integrands can share."""
    g, sigma = law.standardised(Fraction(side * t), COARSE) * side, enclose(law.sigma)
    if curvature is None and floor(g.lo, 0) >= degree + 3:  # then λσ >= 1
        return bell_size(g) + degree * g.exponent
    if (g - 1).sign <= 0:
        return None
    rise = ONE if curvature is None else curvature * sigma * t
    decay = g - g.inverse() * degree - rise
    if decay.sign <= 0 or not (rise * sigma).below(Interval.of(t)):
        return None
    return bell_size(g) + degree * g.exponent + decay.inverse().exponent


def _near_part(curve: Curve, tally: Tally, end: End, law: Gaussian) -> Callable[[int], Interval | None]:
    """The integral over the last 1/t before a singular point, or None if t is too early."""
    is_cheap = all(function.has_plain_coefficients(end) for function in curve.functions)
    size = SIZES[is_cheap + (tally.depth >= 100)]
    envelope = _with_density(curve, tally.integrand, end, law, size)
    return lambda t: envelope.integral(t, end.parameter(end.cut(t), tally.depth + COARSE))
