"""Where a smooth function is positive and where negative, on a bounded interval.

Bisection looks for boxes on which the function, or one of its derivatives, keeps a sign. Below a derivative with a
sign each lower one is monotone in turn, so its single crossing is bracketed by Newton's method, and Rolle's theorem
leaves no room for another. That handles multiple zeros as it does simple ones. What is left undecided is a few tiny
segments, each with a bound.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeVar

from symsig.arithmetic.doubles import FINEST, Doubles, OutOfRange
from symsig.arithmetic.interval import COARSE, ENTIRE, NOTHING, Indeterminate, Interval
from symsig.certified.smooth import Smooth
from symsig.certified.zeros import crossings
from symsig.runtime.caches import remembered

Finding = TypeVar("Finding")

MOST_BOXES = 6000
_HIGHEST_ORDER = 14
_SMALLEST_TYPICAL = 4096
_SLIGHT = Fraction(1, 1 << 48)

Range = Any  # an `Interval`, or `Doubles`


@dataclass(frozen=True)
class Segment:
    """On [left, right] the function times `sign` is nonnegative. With sign 0, the function lies in `bound`."""

    left: Fraction
    right: Fraction
    sign: int
    bound: Interval = ENTIRE

    @property
    def area(self) -> Interval:
        """Encloses the integral over any part of an undecided segment."""
        return self.bound * Interval.between(0, self.right - self.left)


def size_exponent(number: Fraction) -> int:
    """Within one of log₂|number|."""
    return number.numerator.bit_length() - number.denominator.bit_length() if number else NOTHING


def split_point(left: Fraction, right: Fraction) -> Fraction:
    """Zero if it lies between; else the roundest binary fraction in the middle half, so that boxes recur."""
    if left < 0 < right:
        return Fraction(0)
    scale = left.denominator * right.denominator
    a, b = left.numerator * right.denominator, right.numerator * left.denominator
    low, high, scale = 3 * a + b, a + 3 * b, 4 * scale  # the middle half is [low, high]/scale
    power = size_exponent(right - left) + 1
    while True:
        up, down = 1 << max(power, 0), 1 << max(-power, 0)  # the step is up/down
        count = -(-low * down // (scale * up))
        if count * up * scale <= high * down:
            return Fraction(count * up, down)
        power -= 1


def bisected(
    left: Fraction, right: Fraction, settle: Callable[[Fraction, Fraction, int], Iterable[Finding] | None]
) -> Iterator[Finding]:
    """From left to right, what `settle` finds from the ends and the depth of a box. It gives None to have it split."""
    stack = [(left, right, 0)]
    while stack:
        a, b, depth = stack.pop()
        if (found := settle(a, b, depth)) is None:
            middle = split_point(a, b)
            stack += [(middle, b, depth + 1), (a, middle, depth + 1)]
        else:
            yield from found


def resolution(left: Fraction, right: Fraction) -> int:
    """The bits that it takes to tell the ends apart, also after a number near 1 has been added to both."""
    return max(0, max(0, size_exponent(max(-left, right))) - size_exponent(right - left))


@remembered(64)
def typical_exponent(function: Smooth, left: Fraction, right: Fraction) -> int:
    """A guess at the size of a function, at most that of 1. It only sets what counts as negligible."""
    points = [left + (right - left) * Fraction(k, 7) for k in range(8)]
    sizes = []
    for point in points + [point for point in (Fraction(-2, 3), Fraction(4, 3)) if left < point < right]:
        with suppress(Indeterminate, OutOfRange):
            if (quick := function.quick_series(Doubles.of(point), 1)[0]).sign:
                sizes.append(quick.exponent)
                continue
        with suppress(Indeterminate):
            if (value := function.at(point, COARSE)).sign:
                sizes.append(value.exponent)
    return max(-_SMALLEST_TYPICAL, min(0, max(sizes, default=0)))


def segments(function: Smooth, left: Fraction, right: Fraction, bits: int, strict: bool = False) -> list[Segment]:
    """Consecutive segments that cover [left, right], the undecided ones about 2**-bits in area.

    With `strict`, a sign also means that the function has no zero on the segment.
    """
    merged: list[Segment] = []
    for segment in _Search(function, bits, strict).cover(left, right):
        if merged and merged[-1].sign == segment.sign and (segment.sign or strict):
            last = merged.pop()
            segment = Segment(last.left, segment.right, segment.sign, last.bound.hull(segment.bound))
        merged.append(segment)
    return merged


class _Search:
    def __init__(self, function: Smooth, bits: int, strict: bool) -> None:
        self.function = function
        self.bits = bits
        self.strict = strict

    def sign(self, value: Interval | Doubles) -> int:
        return value.sign if self.strict else value.weak_sign

    def cover(self, left: Fraction, right: Fraction) -> Iterator[Segment]:
        def floor() -> int:
            return NOTHING if self.strict else typical_exponent(self.function, left, right) - self.bits

        narrowest = min(0, size_exponent(right - left)) - self.bits
        count = failures = 0

        def settle(a: Fraction, b: Fraction, depth: int) -> Iterable[Segment] | None:
            nonlocal count, failures
            count += 1
            # The longer a search drags on, the more it is worth spending on each box.
            effort = max(failures // 48, depth // 16)
            order = min(_HIGHEST_ORDER, 2 + 2 * effort)
            quick = None if effort else self._quick_ranges(a, b)
            ranges = quick or self._ranges(a, b, order, min(self.bits, COARSE << min(effort, 8)))
            if (level := self._level(ranges)) is not None:
                return self._descend(level, a, b, ranges[level].weak_sign)
            width = size_exponent(b - a)
            area = ranges[0].exponent + width if ranges[0].finite else 0
            if count > MOST_BOXES or width < narrowest or (area < -self.bits and area < floor()):
                return [Segment(a, b, 0, ranges[0].interval if quick else ranges[0])]
            failures += 1
            return None

        return bisected(left, right, settle)

    def _coefficients(self, point: Fraction, length: int, prec: int) -> list[Interval]:
        try:
            series = self.function.series(Interval.of(point, prec), length)
        except Indeterminate:
            return [ENTIRE] * length
        return [series[k] for k in range(length)]

    def _level(self, ranges: list[Range]) -> int | None:
        """The lowest derivative that keeps a sign."""
        return next((k for k, each in enumerate(ranges) if (each.sign if k else self.sign(each))), None)

    def _quick_ranges(self, a: Fraction, b: Fraction) -> list[Range] | None:
        """As `_ranges` of order 2, in doubles. None if they are too coarse for the box, or the function cancels."""
        if resolution(a, b) > FINEST:
            return None
        with suppress(OutOfRange):
            box, ranges = Doubles.between(a, b), []
            try:
                ranges = [self.function.quick_series(box, 1)[0]]
                if self.sign(ranges[0]):
                    return ranges
                series = self.function.quick_series(box, 3)
                ranges = [series[0], series[1], series[2]]
                if ranges[1].sign:
                    return ranges
                centre = Doubles.of((a + b) / 2)
                known = self.function.quick_series(centre, 2)
            except Indeterminate:
                return ranges or None
            if known[0].sign or known[1].sign:
                return _sharpened(ranges, [known[0], known[1]], box - centre)
        return None

    def _ranges(self, a: Fraction, b: Fraction, order: int, prec: int, sharp: bool = False) -> list[Range]:
        """Enclosures of f⁽ᵏ⁾/k! on [a, b], sharpened by Taylor's theorem if that is needed or asked for."""
        extra = resolution(a, b)
        box = Interval.between(a, b, prec + extra)
        try:
            direct = self.function.over(box)
            if self.sign(direct):
                return [direct]
        except Indeterminate:
            return [ENTIRE]
        try:
            series = self.function.series(box, order + 1)
        except Indeterminate:
            return [direct]
        ranges = [series[k] for k in range(order + 1)]
        if ranges[1].sign and not sharp:
            return ranges
        centre = (a + b) / 2
        return _sharpened(
            ranges, self._coefficients(centre, order, prec + extra), Interval.between(a - centre, b - centre)
        )

    def _descend(self, level: int, a: Fraction, b: Fraction, sign: int) -> Iterator[Segment]:
        """Segments of [a, b], given that derivative number `level` has this sign there."""
        if level == 0:
            yield Segment(a, b, sign)
            return
        low, high, middle = self._quick_crossing(level - 1, a, b, sign) or (
            *self._crossing(level - 1, a, b, sign),
            None,
        )
        if a < low:
            yield from self._descend(level - 1, a, low, -sign)
        if middle:
            yield middle
        elif low < high:
            ranges = self._ranges(low, high, max(2, level), self.bits, sharp=True)
            if (lower := self._level(ranges[: level - 1])) is None:
                yield Segment(low, high, 0, ranges[0])
            else:
                yield from self._descend(lower, low, high, ranges[lower].weak_sign)
        if high < b:
            yield from self._descend(level - 1, high, b, sign)

    def _quick_crossing(
        self, level: int, a: Fraction, b: Fraction, direction: int
    ) -> tuple[Fraction, Fraction, Segment | None] | None:
        """As `_crossing`, with the segment between the points, where doubles find the way."""
        if resolution(a, b) > FINEST:
            return None
        if (at_a := self.function.sign_at(a, level)) == direction:
            return a, a, None
        if (at_b := self.function.sign_at(b, level)) == -direction:
            return b, b, None
        with suppress(Indeterminate, OutOfRange):
            inner = Doubles(Doubles.of(a).hi, Doubles.of(b).lo)
            if not (at_a and at_b and (bracket := crossings.in_doubles(self.function, level, inner, direction))):
                return None
            if level:
                around = bracket + Doubles.between(-_SLIGHT, _SLIGHT) * (abs(bracket) + 1)
                low, high = around.interval.fractions()
                sign = self.function.quick_series(around, 1)[0].sign
                return (low, high, Segment(low, high, sign)) if sign and a < low and high < b else None
            # The area of a segment around a simple zero goes with the square of its width.
            exponent = min(0, size_exponent(b - a)) - (self.bits - 3 if self.strict else self.bits // 2 + 24)
            if (found := crossings.narrowed(self.function, 0, bracket, exponent)) is None:
                return None
            low, high = found[0] - Fraction(2) ** exponent, found[1] + Fraction(2) ** exponent
            if a < low and high < b:
                slope = self.function.quick_series(Doubles.between(low, high), 2)[1].interval
                return low, high, Segment(low, high, 0, slope * Interval.between(low - high, high - low))
        return None

    def _crossing(self, level: int, a: Fraction, b: Fraction, direction: int) -> tuple[Fraction, Fraction]:
        """For an increasing g = direction·f⁽ˡᵉᵛᵉˡ⁾: close points with g <= 0 on [a, low) and g >= 0 on (high, b]."""
        prec = self.bits + resolution(a, b) + 16

        def side(point: Fraction, working: int = prec, if_zero: int = 1) -> int:
            value = self._coefficients(point, level + 1, working)[level]
            return if_zero * self.sign(value * (direction * if_zero))

        rough = min(prec, COARSE + resolution(a, b))
        at_a = side(a, rough) or side(a)
        if at_a > 0:
            return a, a
        at_b = side(b, rough, -1) or side(b, prec, -1)
        if at_b < 0:
            return b, b

        scale = min(0, size_exponent(b - a))
        low, high = a, b
        guess = a if not at_a else b if not at_b else split_point(a, b)
        step_before = b - a
        for _ in range(2 * self.bits if at_a and at_b else 0):
            value, slope = self._coefficients(guess, level + 2, prec)[level:]
            if not value.sign:
                break
            low, high = (low, guess) if value.sign == direction else (guess, high)
            step = _middle(value / (slope * (level + 1))) if slope.sign else high - low
            if size_exponent(step) < scale - self.bits:
                break
            guess = _middle(Interval.of(guess - step, prec))
            if not low < guess < high or 4 * abs(step) > 3 * step_before:
                guess = split_point(low, high)
            step_before = abs(step)

        # Step away from the guess, ever further, until the sign is certain.
        for outward in (-1, 1):
            gap = self.bits - 4
            while gap > 0:
                probe = guess + outward * Fraction(2) ** (scale - gap)
                if not low < probe < high:
                    break
                if side(probe, prec, outward) == outward:
                    low, high = (probe, high) if outward < 0 else (low, probe)
                    break
                gap = gap * 3 // 4
        return low, high


def _sharpened(ranges: list[Range], at_centre: list[Range], offsets: Range) -> list[Range]:
    """By Taylor's theorem about the centre, with the last range as its remainder, and by the mean value theorem."""
    order, known, ranges = len(at_centre), [*at_centre, ranges[-1]], list(ranges)
    powers = {k: offsets**k for k in range(1, order + 1)}
    for k in reversed(range(order)):
        terms = (known[j] * powers[j - k] * math.comb(j, k) for j in range(k + 1, order + 1))
        mean_value = known[k] + ranges[k + 1] * offsets * (k + 1)
        ranges[k] = ranges[k].meet(sum(terms, known[k])).meet(mean_value)
    return ranges


def _middle(interval: Interval) -> Fraction:
    return interval.middle.fractions()[0]
