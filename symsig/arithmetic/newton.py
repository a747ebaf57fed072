"""Interval Newton in one variable."""

from __future__ import annotations

from collections.abc import Callable

from symsig.arithmetic.interval import Interval


def narrowed(box: Interval, function: Callable[[Interval], Interval], slope: Interval) -> Interval:
    """A part of the box that holds its zero, given that it has exactly one, a sign change, and that `slope` holds f′.

    By the mean value theorem the zero lies in m − f(m)/slope, for the middle m. While the slope may still be zero, the
    half in which the sign changes is kept.
    """
    value = function(box.middle)
    if slope.sign:
        return box.meet(box.middle - value / slope)
    if not (value.sign and (at_left := function(box.lower).sign)):
        return box
    return box.middle.hull(box.upper if at_left == value.sign else box.lower)
