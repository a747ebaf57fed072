"""The supremum and the total variation of a smooth function on an open interval.

Both come from the signs of its derivative: where that has one, the function is monotone, and only its values at the
two ends count. An undecided segment, and an end where the derivative keeps oscillating, add their own bounds.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial

import sympy
from sympy import Expr

from symsig.arithmetic.interval import NONNEGATIVE, ZERO, Interval, maximum
from symsig.certified.expressions import constants
from symsig.certified.expressions.constants import enclose
from symsig.certified.expressions.opaque import inserted
from symsig.certified.expressions.stable_forms import Switch, varies, x
from symsig.certified.integrals import switches
from symsig.certified.smooth import Smooth, limit_of, smooth
from symsig.certified.tails import oscillation
from symsig.certified.tails.ends import End
from symsig.certified.tails.envelopes import Envelope
from symsig.certified.tails.monomials import CONSTANT, T
from symsig.certified.zeros import roots
from symsig.certified.zeros.zones import Diverges, Zone, horizon, outline, value_at
from symsig.errors import Undecided

_PHASES = 8


def _level(function: Smooth, left: Expr, right: Expr, bits: int) -> Interval | None:
    """The function's one value, if it is constant."""
    if function.is_constant:
        return enclose(function.form, bits)
    if not function.is_rough and roots.vanishes(function.derivative, left, right):
        return enclose(function.exact_at(constants.rational(roots.interior_point(left, right))), bits)
    return None


def _open_ends(function: Smooth, left: Expr, right: Expr) -> list[End]:
    return [end for end in (End(left, -1), End(right, 1)) if not function.is_regular_at(end.point)]


def _place(end: End) -> str:
    return f"towards x = {constants.shortened(end.point)}"


def check_bounded(function: Smooth, left: Expr, right: Expr, direction: int) -> None:
    """Raises `Diverges` if an envelope shows that direction·f is unbounded above."""
    for end in _open_ends(function, left, right):
        envelope = function.leading(end)
        if envelope.order.trend > 0 and direction in (envelope.sign, *(level.sign for level in envelope.recurring)):
            raise Diverges(f"is unbounded {_place(end)}")


def supremum(function: Smooth, left: Expr, right: Expr, direction: int, bits: int) -> Interval:
    """Encloses the supremum of direction·f, where direction is 1 or -1. Values at unlisted kinks do not count."""
    if (level := _level(function, left, right, bits)) is not None:
        return level * direction
    check_bounded(function, left, right, direction)
    if function.is_rough:
        parts = switches.one_period(function, left, right)
        return maximum(supremum(part, a, b, direction, bits) for part, a, b in parts)

    slope, reach = function.derivative, {-1: 0, 1: 0}
    for end in _open_ends(slope, left, right):
        if not slope.leading(end).sign:
            fading = _lasting_and_fading(function.leading(end))[1]
            start = max(function.leading(end).settled, fading.settled)
            reach[end.side] = horizon(slope.leading(end), fading.range, start, bits) if fading.tends_to_zero else start
    found = outline(slope, left, right, bits, (reach[-1], reach[1]))

    # The supremum is the largest of several quantities: values at points, limits, and suprema over parts.
    candidates = []
    for segment in found.segments:
        if segment.sign:
            peak = segment.right if segment.sign == direction else segment.left
            candidates.append(value_at(function, peak, bits) * direction)
        else:
            candidates.append((value_at(function, segment.left, bits) + segment.area) * direction)
    for zone in found.zones:
        candidates += _beyond(function, zone, direction, bits)
    ceiling = roots.value_range(function, left, right) * direction
    return maximum(candidates).meet(ceiling - NONNEGATIVE)


def _lasting_and_fading(envelope: Envelope) -> tuple[Envelope, Envelope]:
    return envelope.split(sum(monomial.trend >= 0 for monomial, _ in envelope.terms))


def _beyond(function: Smooth, zone: Zone, direction: int, bits: int) -> Iterator[Interval]:
    """Candidates for the supremum over a zone."""
    yield value_at(function, zone.cut, bits) * direction
    if zone.sign:
        if zone.sign * zone.end.side == direction:
            limit = function.limit(zone.end)
            if constants.is_infinite(limit):
                raise Diverges(f"is unbounded {_place(zone.end)}")
            yield enclose(limit, bits) * direction
        return

    envelope = function.leading(zone.end)
    lasting, fading = _lasting_and_fading(envelope)
    ceiling = envelope.range(zone.t) * direction
    if fading.tends_to_zero and lasting.order == CONSTANT:
        # Far out, f comes as close as one likes to every value of its lasting part.
        level = lasting.formula(x)
        top = _wave_supremum(level, direction, bits)
        ceiling = top + maximum((fading.range(zone.t) * direction, ZERO)).hull(ZERO)
    yield ceiling


def _wave_supremum(coefficient: Expr, direction: int, bits: int) -> Interval:
    if not varies(coefficient):
        return enclose(coefficient, bits) * direction
    if wave := oscillation.as_wave(coefficient):
        return supremum(smooth(wave.profile), sympy.Integer(0), sympy.Integer(7), direction, bits)
    extent = oscillation.extent(coefficient) * direction
    reached = maximum([extent, *(level * direction for level in oscillation.recurring_values(coefficient))])
    return extent.meet(reached)


def check_finite_variation(function: Smooth, left: Expr, right: Expr) -> None:
    """Raises `Diverges` if an envelope shows that the variation is infinite."""
    for direction in (1, -1):
        check_bounded(function, left, right, direction)
    for end in _open_ends(function, left, right):
        envelope = function.leading(end)
        wavers = envelope.order == CONSTANT and any(
            (level - envelope.recurring[0]).sign for level in envelope.recurring
        )
        if wavers or function.derivative.leading(end).times(end.stretch).is_not_integrable:
            raise Diverges(f"keeps oscillating {_place(end)}")


def check_straightens(function: Smooth, end: End) -> None:
    """For a continuous f with kinks. Raises `Diverges` if it is a line plus a periodic wave plus something that fades.

    Were the variation of f′ finite, f′ would have a limit, and so would f(t + h) − f(t) for each h. The wave would then
    gain the same over every step h, and be constant.
    """
    for envelope in function.envelopes(end):
        if envelope.terms and envelope.terms[0][0] == T and not varies(envelope.terms[0][1]):
            envelope = envelope.split(1)[1]
        wave = oscillation.as_wave(envelope.terms[0][1]) if envelope.terms and envelope.order == CONSTANT else None
        if wave and wave.frequency is not None and limit_of(envelope) is sympy.nan:
            raise Diverges(f"keeps oscillating {_place(end)}")
        if envelope.is_sharp:
            return


def _check_settles(function: Smooth, end: End) -> None:
    """For a rough f whose waves have a common period P. Raises `Diverges` unless it may have a finite limit.

    At the points x₀ + n·P each wave has one value, so there f is a formula without waves. If that has no switch at 0
    far out, f is continuous at those points, and a finite variation would give it the same limit for every x₀.
    """
    waves = oscillation.outer_waves(function.form)
    if not (wave := oscillation.as_wave(sympy.Add(*waves))) or wave.frequency is None:
        return
    limits = []
    for k in range(_PHASES):
        start = sympy.Rational(7 * k + 3, 8) / wave.frequency
        frozen = partial(inserted, values={each: inserted(each, {x: start}) for each in waves})
        with suppress(Undecided):
            if all(smooth(frozen(switch.args[0])).leading(end).sign for switch in function.form.atoms(Switch)):
                limits.append(smooth(frozen(function.form)).limit(end))
                if constants.is_infinite(limits[-1]) or (enclose(limits[-1]) - enclose(limits[0])).sign:
                    raise Diverges(f"keeps oscillating {_place(end)}")


def variation(function: Smooth, left: Expr, right: Expr, bits: int) -> Interval:
    """Encloses ∫|f′|."""
    if _level(function, left, right, bits) is not None:
        return ZERO
    check_finite_variation(function, left, right)
    if function.is_rough:
        for end in (end for end in _open_ends(function, left, right) if end.is_infinite):
            _check_settles(function, end)
        raise Undecided("the function has infinitely many kinks")

    slope, reach = function.derivative, {-1: 0, 1: 0}
    for end in _open_ends(slope, left, right):
        if not slope.leading(end).sign:
            speed = slope.leading(end).times(end.stretch)
            if not speed.is_integrable:
                raise Undecided(f"the envelope does not settle whether the variation {_place(end)} is finite")
            reach[end.side] = horizon(speed, speed.integral_bound, speed.settled, bits)
    found = outline(slope, left, right, bits, (reach[-1], reach[1]))

    def change(a: Fraction, b: Fraction) -> Interval:
        return abs(value_at(function, b, bits) - value_at(function, a, bits))

    total = sum((change(part.left, part.right) if part.sign else abs(part.area) for part in found.segments), ZERO)
    for zone in found.zones:
        if zone.sign:
            total += abs(enclose(function.limit(zone.end), bits + 32) - value_at(function, zone.cut, bits))
        else:
            bound = slope.leading(zone.end).times(zone.end.stretch).integral_bound(zone.t)
            total += NONNEGATIVE if bound is None else abs(bound)
    return total
