"""Every solution of an equation in the variance q, on a range of powers of two.

Each octave is covered by boxes on which the left side has a sign, or else is monotone. A run of monotone boxes between
two signed ones holds exactly one solution if their signs differ, and none otherwise.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from symsig.activation import Activation
from symsig.arithmetic import newton
from symsig.arithmetic.engines import Engine
from symsig.arithmetic.interval import Interval
from symsig.certified.zeros.signs import bisected
from symsig.coordinates.variance_series import VarianceSeries
from symsig.dynamics.variance.neighbourhoods import Neighbourhood
from symsig.errors import Undecided

# Terms and digits, tried in turn until an octave is settled.
_EFFORTS = ((10, 6), (24, 13), (56, 28))
_MOST_BOXES = 400


class _TooCoarse(Exception):
    """More boxes would not help, where more terms might."""


class _Box(NamedTuple):
    """The function has the strict sign `sign` here, or that is 0 and its derivative has one."""

    left: Fraction
    right: Fraction
    sign: int


@dataclass(frozen=True)
class Equation:
    """`left_side` builds, from the means near a variance, the function whose zeros are wanted."""

    activation: Activation
    engine: Engine
    left_side: Callable[[Neighbourhood], VarianceSeries]

    def solutions(self, low: int, high: int) -> Iterator[tuple[Fraction, Interval | None]]:
        """Walks from 2**low to 2**high. Yields how far all is settled, with a box if it has passed a solution.

        Each box holds exactly one solution, a simple one. Raises `Undecided` where the walk cannot go on.
        """
        before, run = 0, None
        for sign, group in itertools.groupby(self._boxes(low, high), key=lambda box: box.sign):
            if not sign:
                first, *others = group
                run = Interval.between(first.left, (others or [first])[-1].right)
                continue
            for box in group:
                if run is not None and not before:
                    raise Undecided("a solution may lie at the lower end of the range")
                yield box.right, run if sign != before else None
                before, run = sign, None
        if run is not None:
            raise Undecided("a solution may lie at the upper end of the range")

    def _boxes(self, low: int, high: int) -> Iterator[_Box]:
        """With one more octave at an end that a solution is close to."""
        for octave in range(low, high):
            boxes = self._octave(octave)
            if octave == low and not boxes[0].sign:
                yield from self._octave(low - 1)
            yield from boxes
            if octave == high - 1 and not boxes[-1].sign:
                yield from self._octave(high)

    def _octave(self, octave: int) -> list[_Box]:
        left = Fraction(2) ** octave
        sigma = (Interval.of(left * 3 / 2).sqrt().at(8)).fractions()[0]
        for count, digits in _EFFORTS:
            near = Neighbourhood(self.activation, self.engine, sigma, count, digits)
            if (boxes := _cover(self.left_side(near), left, 2 * left, near.prec)) is not None:
                return boxes
        place = f"between q = {float(left):.3g} and {float(2 * left):.3g}"
        raise Undecided(f"{place}, two solutions coincide or the enclosures are too wide")

    def refined(self, box: Interval, bits: int) -> Interval:
        """Interval Newton, on a box that holds one solution."""
        box, stalls = box.at(bits + 64), 0
        while not box.has_bits(bits) and stalls < 4:
            known = max(2, box.exponent - box.width_exponent)
            near = Neighbourhood.around(self.activation, self.engine, box, min(bits, 2 * known + 16) + (16 << stalls))
            function, before = self.left_side(near), box
            for _ in range(8):
                box = newton.narrowed(box, function.over, function.derivative.over(box))
            stalls += box.width_exponent >= before.width_exponent - 1
        return box


def _cover(function: VarianceSeries, left: Fraction, right: Fraction, prec: int) -> list[_Box] | None:
    """None if the expansion is too coarse."""
    splits = itertools.count(1)

    def settle(a: Fraction, b: Fraction, depth: int) -> list[_Box] | None:
        box = Interval.between(a, b, prec)
        step = box - box.middle
        value, slope = function.over(box.middle), function.derivative.over(box.middle)
        slopes = slope + function.derivative.derivative.over(box) * step
        sign = (value + slopes * step).sign
        if sign or (slopes.sign and 128 * (b - a) <= left):
            return [_Box(a, b, sign)]
        is_blurred = not value.sign and not (slope.sign and 8 * (b - a) < left)
        if 2 * next(splits) >= _MOST_BOXES or (is_blurred and len(function.terms) < _EFFORTS[-1][0]):
            raise _TooCoarse
        return None

    try:
        return list(bisected(left, right, settle))
    except _TooCoarse:
        return None
