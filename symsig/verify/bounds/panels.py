"""An integral as Taylor polynomials on panels, and a majorant on each tail.

This shares only interval arithmetic and Taylor series with the engines, so it checks their values independently.
Every panel encloses its share whatever its width. The choice of panels bears on the accuracy alone.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise
from typing import Any, NamedTuple

from symsig.arithmetic import elementary
from symsig.arithmetic.doubles import Doubles, OutOfRange
from symsig.arithmetic.interval import COARSE, ENTIRE, NONNEGATIVE, NOTHING, UNIT, ZERO, Float, Indeterminate, Interval
from symsig.arithmetic.series import Series
from symsig.runtime.caches import remembered
from symsig.verify.algebra.expressions import BOUND, Expr, variable
from symsig.verify.algebra.functions import weight
from symsig.verify.bounds import majorants
from symsig.verify.bounds.quick import quick_series
from symsig.verify.bounds.ranges import Ranges

_UNBOUNDED = -NOTHING
_IN_DOUBLES = 28  # bits of an integral, up to which it takes hardly anything but doubles

End = Fraction | None  # None is infinite


class _Panel(NamedTuple):
    """`error` is the exponent of the part of its width that splitting could remove."""

    low: End
    high: End
    value: Interval
    error: int


def integral(atom: Expr, ranges: Ranges, bits: int) -> Interval:
    """Encloses it for all values of the other variables. It aims at `bits` bits of the integral of |integrand|."""
    body, low, high = atom.args
    # The ends are in the outer `BOUND`, if any. A box may give them more bits than the end of a panel can have.
    first, last = (None if end.infinity else ranges.of(end).at(ranges.prec) for end in (low, high))
    majorants.require_integrable(atom.op, body, low, high, ranges)
    ranges = ranges.within({BOUND: ranges.between(low, high)})
    if any(end is not None and not end.finite for end in (first, last)) or not _in_order(first, last):
        return _crude(atom, ranges, ranges.box[BOUND]) * UNIT

    # Where an end is only known to lie in an interval, any part of that interval may be left out.
    edges = sum((_crude(atom, ranges, end) * UNIT for end in (first, last) if end is not None), ZERO)
    start, stop = None if first is None else first.fractions()[1], None if last is None else last.fractions()[0]
    cuts = [Fraction(g) for g in (-4, -2, 0, 2, 4) if (start is None or start < g) and (stop is None or g < stop)]
    panels = [_panel(atom, ranges, a, b, bits, NOTHING) for a, b in pairwise([start, *cuts, stop])]
    for _ in range(8 * bits):
        worst = max(panels, key=lambda panel: panel.error)
        settled = (panel.value for panel in panels if panel.value.finite and panel.value.exponent > panel.error + 2)
        size = max((value.exponent for value in settled), default=NOTHING)
        if worst.error <= max(size - bits - 2, NOTHING):
            break
        panels.remove(worst)
        panels += [_panel(atom, ranges, a, b, bits, size) for a, b in halves(worst.low, worst.high, ranges.prec)]
    return sum((panel.value for panel in panels), edges)


def _in_order(first: Interval | None, last: Interval | None) -> bool:
    return first is None or last is None or first.below(last)


def halves(low: End, high: End, prec: int) -> Iterator[tuple[End, End]]:
    """They meet at a number of `prec` bits, so that the ends of a panel are exact."""
    if low is not None and high is not None:
        middle = (low + high) / 2
    else:
        end = low or high or Fraction(0)
        middle = end + (1 + abs(end) // 4) * (1 if high is None else -1)
    middle = Interval.of(middle, prec).fractions()[0]
    yield from ((low, middle), (middle, high))


def between(low: End, high: End, prec: int) -> Interval:
    first, last = (ENTIRE if end is None else Interval.of(end, prec) for end in (low, high))
    return Interval(first.lo, last.hi, prec)


def _panel(atom: Expr, ranges: Ranges, low: End, high: End, bits: int, size: int) -> _Panel:
    """A panel that is far smaller than 2**size gets fewer bits."""
    span = between(low, high, ranges.prec)
    value = error = _crude(atom, ranges, span, bits < _IN_DOUBLES)
    needed = bits - max(0, size - value.exponent) if value.finite else bits
    if low is not None and high is not None and needed > 0:
        body = atom.args[0]
        with suppress(Indeterminate):
            polynomial, rest = _taylor(body * weight(atom.op, variable(BOUND)), ranges, span, low, high, needed)
            value, error = value.meet(polynomial + rest), min(error, rest, key=_width)
        if body.variables != {BOUND}:  # no split removes the width that comes from the other variables
            at_middle = ranges.within({BOUND: span.middle}).of(body) * _mass(atom.op, span.lo, span.hi, COARSE)
            error = ZERO if _width(error) <= _width(at_middle) else error
    return _Panel(low, high, value, _width(error))


def _width(value: Interval) -> int:
    return value.width_exponent if value.finite else _UNBOUNDED


def _taylor(
    integrand: Expr, ranges: Ranges, span: Interval, low: Fraction, high: Fraction, bits: int
) -> tuple[Interval, Interval]:
    """∫ (g − m)ᵏ over m ± h is 2hᵏ⁺¹/(k + 1) for an even k, and 0 for an odd one. Lagrange's term has an even order.

    Doubles serve for the polynomial if they give it `bits` bits, or more than the remainder leaves.
    """
    is_shared = 4 < bits < _IN_DOUBLES and integrand.variables == {BOUND}  # a closer enclosure finds the series kept
    order = 14 if is_shared else (7 + bits // 3) // 2 * 2
    half, middle = (Interval.of(number / 2, ranges.prec) for number in (high - low, high + low))

    def integrated(centre: Series, step: Any) -> Any:
        square, total = step * step, centre[order - 2] / (order - 1)
        for k in range(order - 4, -1, -2):
            total = total * square + centre[k] / (k + 1)
        return total * step * 2

    over = quick_series(integrand, BOUND, span, ranges, order + 1)
    if over:
        last = over[order].interval
    else:
        last = ranges.within({BOUND: span.at(COARSE)}).series(integrand, BOUND, order + 1)[order]
    rest = last * half ** (order + 1) * Fraction(2, order + 1)
    with suppress(OutOfRange):
        if rest.finite and (centre := quick_series(integrand, BOUND, middle, ranges, order - 1)):
            polynomial = integrated(centre, Doubles.holding(half)).interval
            if polynomial.has_bits(bits + 4) or polynomial.width_exponent < rest.width_exponent - 2:
                return polynomial, rest
    return integrated(ranges.within({BOUND: middle}).series(integrand, BOUND, order - 1), half), rest


def _crude(atom: Expr, ranges: Ranges, span: Interval, is_rough: bool = False) -> Interval:
    """The range of the integrand times the mass of the span; on a tail, also the majorant's bound."""
    piece = ranges.box[BOUND]
    if span.below(piece) or piece.below(span):
        return ZERO
    if is_rough and span.finite and (quick := quick_series(atom.args[0], BOUND, span.meet(piece), ranges, 1)):
        return quick[0].interval * _mass(atom.op, span.lo, span.hi, COARSE)
    inside = ranges.within({BOUND: span.meet(piece)})
    value = inside.of(atom.args[0]) * _mass(atom.op, span.lo, span.hi, ranges.prec)
    if span.finite or not span.sign:
        return value
    tail = majorants.tail(atom.op, atom.args[0], inside)
    return value.meet(tail.hull(-tail))


@remembered(1 << 9)
def _mass(op: str, lo: Float, hi: Float, prec: int) -> Interval:
    """On the negative side of a Gaussian the mirror image is taken, where erfc does not cancel."""
    span = Interval(lo, hi, prec)
    if op != "gaussian":
        return span.upper - span.lower if span.finite else NONNEGATIVE
    span = -span if span.weak_sign < 0 else span
    root = Interval.of(2, prec).sqrt()
    low, high = (Interval(end, end, prec) for end in (span.lo, span.hi))
    above = elementary.erfc(low / root) if span.lo != ENTIRE.lo else Interval.of(2)
    beyond = elementary.erfc(high / root) if span.hi != ENTIRE.hi else ZERO
    return ((above - beyond) / 2).meet(NONNEGATIVE)
