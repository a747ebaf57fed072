"""The one zero of a monotone derivative g of a function, bracketed by the mean value theorem.

For any point m of a bracket, the zero lies in m − g(m)/g′(bracket). Doubles give the first bracket, and each further
step about doubles the bits.
"""

from __future__ import annotations

from fractions import Fraction

from symsig.arithmetic.doubles import Doubles, OutOfRange
from symsig.arithmetic.interval import COARSE, Indeterminate
from symsig.certified.smooth import Smooth

_MOST_STEPS = 12
_SHARE = 2.0**-20  # of the interval; a wider bracket means that doubles are too coarse for the function


def in_doubles(function: Smooth, order: int, box: Doubles, direction: int) -> Doubles | None:
    """A narrow bracket strictly inside the box, given that direction·g rises through zero there."""

    def step(point: float) -> tuple[Doubles, Doubles]:
        series = function.quick_series(Doubles(point, point), order + 2)
        return series[order] * direction, series[order + 1] * (direction * (order + 1))

    low, high, guess = box.lo, box.hi, (box.lo + box.hi) / 2
    try:
        for _ in range(_MOST_STEPS):
            value, slope = step(guess := round(guess, 100))  # an end of `Doubles` is not tiny
            if slope.sign <= 0:
                return None
            if abs(move := value / slope).hi < _SHARE**1.2 * (box.hi - box.lo):
                break
            low, high = (low, guess) if value.sign > 0 else (guess, high)
            guess = guess - move.lo if low < guess - move.lo < high else (low + high) / 2
        else:
            return None
        centre, reach = Doubles(guess, guess), 2 * abs(move).hi + 2.0**-44 * (box.hi - box.lo + abs(guess))
        around = centre + Doubles(-reach, reach)
        # If the step lands inside, g changes sign within `around`: that is the interval Newton test.
        found = centre - value / (function.quick_series(around, order + 2)[order + 1] * (direction * (order + 1)))
    except (Indeterminate, OutOfRange):
        return None
    return found if box.lo < around.lo < found.lo and found.hi < around.hi < box.hi else None


def narrowed(function: Smooth, order: int, bracket: Doubles, exponent: int) -> tuple[Fraction, Fraction] | None:
    """A part of the bracket that holds the zero, and is at most 2**exponent wide."""
    box = bracket.interval
    try:
        slope = function.quick_series(bracket, order + 2)[order + 1].interval
        for step in range(_MOST_STEPS):
            if (width := box.width_exponent) <= exponent:
                return box.fractions()
            box = box.at(COARSE + max(0, box.exponent) - min(0, max(2 * width, exponent)))
            slope = function.series(box, order + 2)[order + 1] if step else slope
            box = box.meet(box.middle - function.series(box.middle, order + 1)[order] / (slope * (order + 1)))
            if box.width_exponent > width - 4:
                break
    except (Indeterminate, OutOfRange):
        pass
    return None
