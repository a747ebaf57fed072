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
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from symsig.arithmetic.engines import Engine
from symsig.arithmetic.fixed import Fixed, Integer, summed
from symsig.arithmetic.interval import COARSE, ONE, Indeterminate, Interval
from symsig.certified.expressions.constants import enclose
from symsig.certified.integrals import samples
from symsig.certified.integrals.bell import density
from symsig.certified.integrals.curves import Curve, Sizes
from symsig.certified.integrals.measures import Gaussian, bell_size
from symsig.certified.integrals.quadrature import Tally, combined, rounded_up

HEIGHTS = (3.0, 2.0, 1.5, 1.0, 0.75, 0.5, 0.375, 0.25, 0.125)
_CLOSER_HEIGHTS = tuple(sorted((*HEIGHTS, 2.5, 1.75, 1.375, 1.25, 1.125, 0.875, 0.625), reverse=True))
_MANY_BITS = 200  # from here on, the nodes that a higher strip saves outweigh the search for it
_NODES_PER_BIT = 10  # with more, Gauss–Legendre panels are cheaper
_NODES_PER_BIT_OF_A_WAVE = 400  # panels cannot widen far out
_MOST_BITS = 1600  # beyond this, the values would take too much memory to keep
_FURTHEST = 1 << 12

Limits = Sequence[Fraction | None]


@dataclass(frozen=True)
class _Plan:
    """The nodes are (k + ½)·step for k in `indices`. `sizes` bound the functions up to `height`, all over `span`."""

    step: Fraction
    indices: range
    height: Fraction
    span: tuple[int, int]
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
    if any(total.width_exponent > tally.tolerance - 2 for total, tally in zip(sums, tallies, strict=True)):
        return False
    for total, tally in zip(sums, tallies, strict=True):
        tally.add(total + Interval.within(tally.integrand.size(plan.sizes, error_size)))
        if not total.has_bits(4) and all(wall is None for wall in walls) and curve.keeps_waving:  # its parts cancel
            tally.largest = max(tally.largest, min(0, tally.integrand.size(plan.sizes, (0, 0))))
    return True


def _plan(
    curve: Curve, cuts: Sequence[Fraction], walls: Limits, tallies: Sequence[Tally], law: Gaussian
) -> _Plan | None:
    """The highest strip that serves. Floats only choose the rule; `_error_size` bounds its error."""
    mean, sigma = law.floats
    least = 8 - min(tally.tolerance for tally in tallies)
    low, high = math.floor(cuts[0]), math.ceil(cuts[1])
    if not 8 < least < min(_MOST_BITS, max(tally.depth for tally in tallies) + 400):
        return None
    obstacle = math.inf
    # With many bits it costs few nodes to let all σ from 1/2 on share one step.
    heights, spread = (HEIGHTS, sigma) if least < _MANY_BITS else (_CLOSER_HEIGHTS, min(sigma, 0.5))
    for height, lower in zip(heights, (*heights[1:], 0), strict=True):
        bits = least
        while height < obstacle and bits < 1.3 * least + 96:
            reach = sigma * math.sqrt(2 * math.log(2) * bits)
            if lower > reach:
                break
            rise = min(height, reach)
            step = round_step(2 * math.pi * rise / (bits * math.log(2) + (rise / spread) ** 2 / 2))
            indices = range(math.floor((mean - reach) / step), math.ceil((mean + reach) / step))
            per_bit = (indices.stop - indices.start) / bits
            is_dear = per_bit > _NODES_PER_BIT and not (per_bit <= _NODES_PER_BIT_OF_A_WAVE and curve.keeps_waving)
            if is_dear or max(-indices.start, indices.stop) >> 48:
                return None
            first, last = indices.start * step, indices.stop * step  # exact, as a step has four bits
            span = min(low, math.floor(first)), max(high, math.ceil(last))
            if not _is_between(walls, first, last) or max(-span[0], span[1]) > _FURTHEST:
                return None
            if isinstance(sizes := curve.strip_sizes(*span, height), float):
                obstacle = sizes
                break
            farthest = math.ceil(math.log2((span[1] - span[0] + rise) / sigma))
            needed = max([tally.integrand.size(sizes, (6, farthest)) - tally.tolerance for tally in tallies])
            if needed <= bits:
                return _Plan(Fraction(step), indices, Fraction(rise), span, sizes, bits)
            bits = needed + 2
    return None


def round_step(longest: float) -> float:
    """One of eight in each octave, so that nearby σ share their nodes."""
    mantissa, exponent = math.frexp(longest)
    return math.ldexp(int(16 * mantissa), exponent - 4)


def _is_between(walls: Limits, left: float, right: float) -> bool:
    return (walls[0] is None or walls[0] <= left) and (walls[1] is None or right <= walls[1])


def rule_error(law: Gaussian, step: Fraction, indices: range, height: Fraction) -> int:
    """The size of the three errors together, divided by M. 2π > 6.28, and log₂e > 1.442."""
    s = Interval.of(height) * law.inverse_sigma(COARSE)
    exponent = (s * s).fractions()[1] / 2 - Fraction(628, 100) * height / step
    last = law.standardised(indices.stop * step, COARSE)
    first = -last if law.is_centred else law.standardised(indices.start * step, COARSE)
    if exponent > -1 or not (first.below(-ONE) and ONE.below(last)):
        raise Indeterminate("the rule is too coarse for its bound")
    top = math.ceil(exponent * Fraction(1442, 1000)) + 2
    sides = max(bell_size(first), bell_size(last)) + max(0, s.exponent) + 2
    return max(top, sides) + 1


def _error_size(plan: _Plan, law: Gaussian) -> tuple[int, int]:
    """Bounds on the error divided by M, and on |g| wherever M is needed. The mean lies in the span."""
    farthest = law.inverse_sigma(COARSE) * (plan.span[1] - plan.span[0] + plan.height)
    return rule_error(law, plan.step, plan.indices, plan.height), farthest.exponent


def _sums(curve: Curve, plan: _Plan, tallies: Sequence[Tally], law: Gaussian, engine: Engine) -> list[Interval]:
    """With mean zero, x and −x share their density, and the functions' values there are added beforehand.

    A weight is written in powers of x, which do not move with σ. They cancel where the mean is far from zero.
    """
    integrands = [tally.integrand for tally in tallies]
    degree = max(len(integrand.weight) for integrand in integrands) - 1
    cancelling = degree * int(2 * abs(law.floats[0]) / law.floats[1]).bit_length()
    prec = rounded_up(plan.bits + 3 * len(plan.indices).bit_length() + cancelling)
    wanted = {(each.powers, k) for each in integrands for k, _ in each.terms}
    keys = tuple(sorted({(*powers, j) for powers, k in wanted for j in ([k] if law.is_centred else range(k + 1))}))
    length, block = samples.block_length(engine, prec), samples.blocks(curve, engine, plan.step, prec)

    products: list[Iterable[tuple[Integer, Fixed]]] = []
    for side in (1,) if law.is_centred else (1, -1):
        # Node number k of this side is at x = side·(k + ½)·step.
        start, stop = (plan.indices.start, plan.indices.stop) if side > 0 else (-plan.indices.stop, -plan.indices.start)
        if stop > (start := max(0, start)):
            bell = [0] * (start % length) + density(law, side * plan.step, range(start, stop), engine, prec)
            bell += [0] * (-stop % length)
            for k in range(0, len(bell), length):
                matrix, rows = block(start - start % length + k).table(keys, 0 if law.is_centred else side)
                products.append(zip(matrix(bell[k : k + length]), rows, strict=True))
    weights = Fixed([], -prec, 0, 2 * len(plan.indices).bit_length() + 2 - prec)
    sums = {key: summed(parts, weights, prec) for key, parts in zip(keys, zip(*products, strict=True), strict=True)}

    def moment(powers: tuple[int, ...], k: int) -> Interval:
        """gᵏ = (x − mean)ᵏ/σᵏ, by the binomial theorem."""
        total = sums[*powers, k]
        for j in () if law.is_centred else range(k):
            total += sums[*powers, j] * (-enclose(law.mean, prec)) ** (k - j) * math.comb(k, j)
        return total * law.inverse_sigma(prec) ** k if k else total

    scale = law.peak(prec) * plan.step
    return [total * scale for total in combined(integrands, moment, prec)]
