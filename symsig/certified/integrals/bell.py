"""The Gaussian bell at equally spaced nodes, in fixed point, by two products at each node."""

from __future__ import annotations

import math
from fractions import Fraction

from symsig.arithmetic import elementary
from symsig.arithmetic.engines import Engine
from symsig.arithmetic.fixed import Integer, floor
from symsig.arithmetic.interval import Indeterminate, Interval
from symsig.certified.integrals.measures import Gaussian


def density(law: Gaussian, step: Fraction, indices: range, engine: Engine, prec: int) -> list[Integer]:
    """exp(−g²/2) at x = (j + ½)·step for j in `indices`, in units of 2**-prec, each at most 4·len(indices)² short."""
    stride = law.inverse_sigma(prec + 32) * step
    if law.is_centred:  # the indices start at 0
        return _bell(stride.shifted(-1), stride, len(indices), engine, prec)
    past = min(max(math.ceil(Fraction(law.floats[0]) / step - Fraction(1, 2)), indices.start), indices.stop)
    centre = law.standardised((past + Fraction(1, 2)) * step, prec)
    before = _bell(centre - stride, -stride, past - indices.start, engine, prec)
    return before[::-1] + _bell(centre, stride, indices.stop - past, engine, prec)


def _bell(start: Interval, stride: Interval, count: int, engine: Engine, prec: int) -> list[Integer]:
    """exp(−g²/2) for g = start + j·stride, cut to `prec` places, going away from the peak.

    Each value is the one before times a ratio, and each ratio the one before times exp(−stride²). All lie in [0, 1] and
    start at most 4 units short, so ratio j is at most 5j + 4 short, and value j at most 4 + Σ(5i + 5) <= 4·(j + 1)².
    """
    if not count:
        return []
    fall = stride * (start + stride.shifted(-1))
    value, ratio, factor = (_decay(rate, engine, prec) for rate in ((start**2).shifted(-1), fall, stride**2))
    values = []
    for _ in range(count):
        values.append(value)
        value, ratio = value * ratio >> prec, ratio * factor >> prec
    return values


def _decay(rate: Interval, engine: Engine, prec: int) -> Integer:
    """exp(−rate) for a rate that is not negative, at most 4 units short."""
    value = elementary.exp(-rate)
    if rate.weak_sign <= 0 or value.width_exponent > -prec:
        raise Indeterminate("the density could not be enclosed")
    return engine.integer(floor(value.lo, -prec))
