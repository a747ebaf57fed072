"""The search for all variances q > 0 that solve an equation, and how much of the half-line it covered."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction

from symsig.arithmetic.interval import Interval
from symsig.certified.zeros import signs
from symsig.dynamics.variance.descartes import Folded
from symsig.dynamics.variance.isolation import Equation
from symsig.errors import Undecided
from symsig.runtime.budget import limited

DEFAULT_OCTAVES = 14  # without a proof that nothing lies beyond, q is searched from 2**-14 to 2**14


@dataclass
class Coverage:
    """Each of `boxes` holds one solution, and there is no other from `low` to `high`. A `high` of None is infinity."""

    boxes: list[Interval] = field(default_factory=list)
    low: Fraction = Fraction(0)
    high: Fraction | None = Fraction(0)
    everywhere: bool = False
    first_sign: int = 0
    obstacle: str | None = None

    @property
    def complete(self) -> bool:
        return self.low == 0 and self.high is None


def search(
    equation: Equation,
    folded: Callable[[], Folded] | None,
    clear_below: int | None = None,
    clear_above: Callable[[], int | None] | None = None,
) -> Coverage:
    """`folded` gives the equation as a Gaussian mean, if it is one.

    `clear_below` is an octave with no solution below it. `clear_above` is asked for one with none above, if needed.
    """
    found = Coverage()
    limits = {-1: clear_below, 1: None}

    def close_ends(ends: Folded) -> None:
        found.first_sign = ends.runs[0][0] if ends.runs else 0
        if len(ends.runs) < 2:
            found.everywhere = not ends.runs
            limits.update({-1: 0, 1: 0})
            return
        for side in (-1, 1):
            with suppress(Undecided):
                limits[side] = limits[side] if (limit := ends.limit(side)) is None else limit

    def walk() -> None:
        low, high = limits[-1], limits[1]
        start = low if low is not None else min(-DEFAULT_OCTAVES, DEFAULT_OCTAVES if high is None else high)
        stop = high if high is not None else max(start, 0) + DEFAULT_OCTAVES
        found.low, found.high = Fraction(2) ** start if low is None else Fraction(0), Fraction(2) ** start
        stride = 1
        while start < stop:
            try:
                for reached, box in equation.solutions(start, stop):
                    found.boxes += [] if box is None else [box]
                    found.high = max(found.high or reached, reached)
                break
            except Undecided:
                if found.boxes or found.high is None or found.high > 1:
                    raise
                # Trouble at small variances need not hide the larger ones: give up on what lies below.
                failed = max(start, signs.size_exponent(found.high))
                start, low, stride = max(failed + 1, min(failed + stride, failed // 2)), None, 8 * stride
                found.low = found.high = Fraction(2) ** start
        if high is None:
            raise Undecided("larger variances were not ruled out")
        found.high = None
        if low is None:
            raise Undecided("smaller variances were not ruled out")

    if folded is not None:
        with suppress(Undecided):
            limited(lambda: close_ends(folded()), 0.5)
    if clear_above is not None and limits[1] is None:
        with suppress(Undecided):
            limits[1] = limited(clear_above, 0.2)
    try:
        limited(walk, 0.9)
    except Undecided as failure:
        found.obstacle = str(failure)
    return found
