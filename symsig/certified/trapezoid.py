"""Gaussian integrals by equally spaced nodes, where the functions are analytic on a strip around the real line.

Let F be an integrand with its density, analytic on the rectangle [a, b] × [−d, d], where a and b are multiples of the
step h. By the residue theorem, h·ΣF((k + ½)·h) − ∫F over [a, b] is twice the real part of the integral of
F(z)/(1 + exp(−2πiz/h)) along the upper half of the boundary, up to sign. With s = d/σ, let M bound all but the density,
and let E = s²/2 − 2πd/h <= −1. Then

- the top side gives at most 4·M·exp(E);
- the two upright sides give at most 2·M·s·exp(−G²/2), where G >= 1 is the least |g| at a and b;
- the real line outside [a, b] gives at most M·exp(−G²/2).

The nodes do not move with σ, so the functions' values are kept, and the density takes two products at each node.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate, repeat

from symsig.certified import elementary, samples
from symsig.certified.curves import Curve, Sizes
from symsig.certified.engines import Engine
from symsig.certified.fixed import Fixed, Integer, dot, floor
from symsig.certified.interval import COARSE, Indeterminate, Interval
from symsig.certified.measures import Gaussian, bell_size
from symsig.certified.quadrature import Tally, combined, rounded_up

_HEIGHTS = tuple(map(Fraction, ("3", "2", "3/2", "1", "1/2", "1/4", "1/8")))
_NODES_PER_BIT = 10  # with more, Gauss–Legendre panels are cheaper
_MOST_BITS = 1600  # beyond this, the values would take too much memory to keep
_FURTHEST = 1 << 12

Limits = Sequence[Fraction | None]


@dataclass(frozen=True)
class _Plan:
    """The nodes are (k + ½)·step for k in `indices`. `sizes` bound the functions up to `height`, all over `span`."""

    step: Fraction
    indices: range
    height: Fraction
    span: tuple[Fraction, Fraction]
    sizes: Sizes
    bits: int


def add_integrals(
    curve: Curve, cuts: Sequence[Fraction], walls: Limits, tallies: Sequence[Tally], law: Gaussian, engine: Engine
) -> bool:
    """Adds the integrals between the cuts, or returns False. Where a side has no wall, the cut may be moved outward."""
    plan = _plan(curve, cuts, walls, tallies, law)
    if plan is None:
        return False
    try:
        error_size = _error_size(plan, law)
        sums = _sums(curve, plan, tallies, law, engine)
    except Indeterminate:
        return False
    if any(total.width_exponent > tally.allowance + 4 for total, tally in zip(sums, tallies, strict=True)):
        return False
    for total, tally in zip(sums, tallies, strict=True):
        tally.add(total + Interval.within(tally.integrand.size(plan.sizes, error_size)))
    return True


def _plan(
    curve: Curve, cuts: Sequence[Fraction], walls: Limits, tallies: Sequence[Tally], law: Gaussian
) -> _Plan | None:
    """The highest strip that serves. Floats only choose the rule; `_error_size` bounds its error."""
    mean, sigma = law.floats
    least = 8 - min(tally.allowance for tally in tallies)
    if not 8 < least < min(_MOST_BITS, max(tally.depth for tally in tallies) + 400):
        return None
    for height, lower in zip(_HEIGHTS, (*_HEIGHTS[1:], Fraction(0)), strict=True):
        bits = least
        while bits < 1.3 * least + 96:
            reach = sigma * math.sqrt(2 * math.log(2) * bits)
            if lower > reach:
                break
            rise = min(float(height), reach)
            step = _round_step(2 * math.pi * rise / (bits * math.log(2) + (rise / sigma) ** 2 / 2))
            indices = range(math.floor((mean - reach) / step), math.ceil((mean + reach) / step))
            span = min(cuts[0], indices.start * step), max(cuts[1], indices.stop * step)
            if len(indices) > _NODES_PER_BIT * bits or not _is_between(
                walls, indices.start * step, indices.stop * step
            ):
                return None
            if max(-span[0], span[1]) > _FURTHEST:
                return None
            if (sizes := curve.strip_sizes(*span, height)) is None:
                break
            farthest = math.ceil(math.log2((float(span[1] - span[0]) + rise) / sigma))
            needed = max(tally.integrand.size(sizes, (8, farthest)) - tally.allowance for tally in tallies)
            if needed <= bits:
                return _Plan(step, indices, min(height, Fraction(rise)), span, sizes, bits)
            bits = needed + 2
    return None


def _round_step(longest: float) -> Fraction:
    """One of four in each octave, so that nearby σ share their nodes."""
    mantissa, exponent = math.frexp(longest)
    return int(8 * mantissa) * Fraction(2) ** (exponent - 3)


def _is_between(walls: Limits, left: Fraction, right: Fraction) -> bool:
    return (walls[0] is None or walls[0] <= left) and (walls[1] is None or right <= walls[1])


def _error_size(plan: _Plan, law: Gaussian) -> tuple[int, int]:
    """Bounds on the error divided by M, and on |g| wherever M is needed."""
    s = Interval.of(plan.height) * law.inverse_sigma(COARSE)
    exponent = (s**2).shifted(-1) - elementary.pi(COARSE) * (2 * plan.height / plan.step)
    first, last = (law.standardised(k * plan.step, COARSE) for k in (plan.indices.start, plan.indices.stop))
    if (exponent + 1).sign >= 0 or (first + 1).sign >= 0 or (last - 1).sign <= 0:
        raise Indeterminate("the rule is too coarse for its bound")
    top = elementary.exp(exponent.upper).exponent + 2
    sides = max(bell_size(first), bell_size(last)) + max(0, s.exponent) + 2
    farthest = Interval.of(plan.span[1] - plan.span[0]) * law.inverse_sigma(COARSE) + s  # the mean lies in the span
    return max(top, sides) + 1, farthest.exponent


def _sums(curve: Curve, plan: _Plan, tallies: Sequence[Tally], law: Gaussian, engine: Engine) -> list[Interval]:
    """With mean zero, x and −x share their density, and the functions' values there are added beforehand."""
    prec = rounded_up(plan.bits + 3 * len(plan.indices).bit_length() + 8)
    length, is_even = samples.block_length(prec), law.is_centred
    degree = max(len(tally.integrand.weight) for tally in tallies) - 1
    runs = []
    for side in (1,) if is_even else (1, -1):
        # Node number k of this side is at x = side·(k + ½)·step.
        start, stop = (plan.indices.start, plan.indices.stop) if side > 0 else (-plan.indices.stop, -plan.indices.start)
        firsts = range(max(0, start) // length * length, stop, length)
        if stop > 0:
            moments = _moments(law, side * plan.step, range(max(0, start), stop), degree, engine, prec)
            lead = [engine.integer(0)] * (max(0, start) - firsts.start)
            padded = [Fixed(lead + column.values, column.unit, column.size, column.error) for column in moments]
            for first in firsts:
                parts = [column.part(first - firsts.start, first - firsts.start + length) for column in padded]
                runs.append((samples.block(curve, engine, plan.step, first, prec), side, parts))

    def moment(powers: tuple[int, ...], k: int) -> Interval:
        if is_even:
            return dot(((block.folded(powers, (-1) ** k), parts[k]) for block, _, parts in runs), prec)
        return dot(((block.product(powers, side), parts[k]) for block, side, parts in runs), prec)

    scale = law.peak(prec) * plan.step
    return [total * scale for total in combined([tally.integrand for tally in tallies], moment, prec)]


def _moments(law: Gaussian, step: Fraction, indices: range, degree: int, engine: Engine, prec: int) -> list[Fixed]:
    """gᵏ·exp(−g²/2) at x = (j + ½)·step for j in `indices`, for each k up to `degree`."""
    past = min(max(math.ceil(Fraction(law.floats[0]) / step - Fraction(1, 2)), indices.start), indices.stop)
    centre, stride = law.standardised((past + Fraction(1, 2)) * step, prec), law.inverse_sigma(prec + 32) * step
    before = _bell(centre - stride, -stride, past - indices.start, engine, prec)
    after = _bell(centre, stride, indices.stop - past, engine, prec)
    columns = [Fixed(before[::-1] + after, -prec, 0, 2 * len(indices).bit_length() + 2 - prec)]
    if degree:
        # The third entry only sets the size, so that it holds the whole progression.
        start = Fixed.of([centre + stride * (indices.start - past), stride, stride * len(indices)], prec)
        first, gap = map(engine.integer, start.values[:2])
        values = list(accumulate(repeat(gap, len(indices) - 1), initial=first))
        g = Fixed(values, start.unit, start.size + 2, start.error + len(indices).bit_length())
        for _ in range(degree):
            columns.append(columns[-1] * g)
    return columns


def _bell(start: Interval, stride: Interval, count: int, engine: Engine, prec: int) -> list[Integer]:
    """exp(−g²/2) for g = start + j·stride, cut to `prec` places, going away from the peak.

    Each value is the one before times a ratio, and each ratio the one before times exp(−stride²). All lie in [0, 1] and
    start at most 4 units short, so ratio j is at most 5j + 4 short, and value j at most 4 + Σ(5i + 5) <= 4·(j + 1)².
    """
    if not count:
        return []
    fall = stride * (start + stride.shifted(-1))
    first = [elementary.exp(-exponent) for exponent in ((start**2).shifted(-1), fall, stride**2)]
    if fall.sign <= 0 or any(part.width_exponent > -prec for part in first):
        raise Indeterminate("the density could not be enclosed")
    value, ratio, factor = (engine.integer(floor(part.lo, -prec)) for part in first)
    values = []
    for _ in range(count):
        values.append(value)
        value, ratio = value * ratio >> prec, ratio * factor >> prec
    return values
