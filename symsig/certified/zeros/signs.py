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
from typing import TypeVar

from symsig.arithmetic.interval import COARSE, ENTIRE, NOTHING, ZERO, Indeterminate, Interval
from symsig.certified.smooth import Smooth

Finding = TypeVar("Finding")

MOST_BOXES = 6000
_HIGHEST_ORDER = 14
_SMALLEST_TYPICAL = 4096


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
    width = right - left
    step = Fraction(2) ** (size_exponent(width) + 1)
    while (point := math.ceil((left + width / 4) / step) * step) > right - width / 4:
        step /= 2
    return point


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


def typical_exponent(function: Smooth, left: Fraction, right: Fraction) -> int:
    """A guess at the size of a function, at most that of 1. It only sets what counts as negligible."""
    points = [left + (right - left) * Fraction(k, 7) for k in range(8)]
    sizes = []
    for point in points + [point for point in (Fraction(-2, 3), Fraction(4, 3)) if left < point < right]:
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

    def sign(self, value: Interval) -> int:
        return value.sign if self.strict else value.weak_sign

    def cover(self, left: Fraction, right: Fraction) -> Iterator[Segment]:
        floor = NOTHING if self.strict else typical_exponent(self.function, left, right) - self.bits
        narrowest = min(0, size_exponent(right - left)) - self.bits
        count = failures = 0

        def settle(a: Fraction, b: Fraction, depth: int) -> Iterable[Segment] | None:
            nonlocal count, failures
            count += 1
            # The longer a search drags on, the more it is worth spending on each box.
            effort = max(failures // 48, depth // 16)
            order = min(_HIGHEST_ORDER, 2 + 2 * effort)
            ranges = self._ranges(a, b, order, min(self.bits, COARSE << min(effort, 8)))
            level = next((k for k, r in enumerate(ranges) if (r.sign if k else self.sign(r))), None)
            width = size_exponent(b - a)
            if level is not None:
                return self._descend(level, a, b, ranges[level].weak_sign)
            if count > MOST_BOXES or width < narrowest or (ranges[0].finite and ranges[0].exponent + width < floor):
                return [Segment(a, b, 0, ranges[0])]
            failures += 1
            return None

        return bisected(left, right, settle)

    def _coefficients(self, point: Fraction, length: int, prec: int) -> list[Interval]:
        try:
            series = self.function.series(Interval.of(point, prec), length)
        except Indeterminate:
            return [ENTIRE] * length
        return [series[k] for k in range(length)]

    def _ranges(self, a: Fraction, b: Fraction, order: int, prec: int, sharp: bool = False) -> list[Interval]:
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
        known = [*self._coefficients(centre, order, prec + extra), ranges[order]]
        powers = [Interval.between(a - centre, b - centre) ** k for k in range(order + 1)]
        for k in reversed(range(order)):
            terms = (known[j] * powers[j - k] * math.comb(j, k) for j in range(k, order + 1))
            mean_value = known[k] + ranges[k + 1] * powers[1] * (k + 1)
            ranges[k] = ranges[k].meet(sum(terms, ZERO)).meet(mean_value)
        return ranges

    def _descend(self, level: int, a: Fraction, b: Fraction, sign: int) -> Iterator[Segment]:
        """Segments of [a, b], given that derivative number `level` has this sign there."""
        if level == 0:
            yield Segment(a, b, sign)
            return
        low, high = self._crossing(level - 1, a, b, sign)
        if a < low:
            yield from self._descend(level - 1, a, low, -sign)
        if low < high:
            ranges = self._ranges(low, high, max(2, level), self.bits, sharp=True)
            lower = next((k for k, r in enumerate(ranges[: level - 1]) if (r.sign if k else self.sign(r))), None)
            if lower is None:
                yield Segment(low, high, 0, ranges[0])
            else:
                yield from self._descend(lower, low, high, ranges[lower].weak_sign)
        if high < b:
            yield from self._descend(level - 1, high, b, sign)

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


def _middle(interval: Interval) -> Fraction:
    return interval.middle.fractions()[0]
