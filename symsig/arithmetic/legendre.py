"""Enclosures of the nodes and weights of Gauss–Legendre rules, in Python's own integers."""

from __future__ import annotations

import math
from fractions import Fraction
from itertools import pairwise

from symsig.arithmetic.interval import Interval
from symsig.runtime.budget import spend
from symsig.runtime.caches import remembered


@remembered(128)
def half_rule(count: int, prec: int) -> list[tuple[Interval, Interval]]:
    """The positive nodes, with their weights, of the rule with an even number of nodes.

    Each enclosure is shown to hold a zero of Pₙ. They are disjoint and n/2 in number, so they hold every positive one.
    """
    pairs = [_verified(count, _approximate_zero(count, k, prec), prec) for k in range(count // 2)]
    nodes = [node for node, _ in pairs]
    if nodes[-1].sign <= 0 or not all(second.below(first) for first, second in pairwise(nodes)):
        raise ArithmeticError("the Gauss–Legendre nodes were not separated: a bug in symsig")
    return pairs


def _margin(count: int) -> int:
    return 10 * count.bit_length() + 16


def _legendre_pair(count: int, position: int, bits: int) -> tuple[int, int]:
    """Pₙ and Pₙ₋₁ in fixed point. Each step of the recurrence adds less than three units of error."""
    spend(count * (500_000 + bits * bits) // 1_500_000)
    previous, current = 1 << bits, position
    for k in range(1, count):
        previous, current = current, ((2 * k + 1) * (position * current >> bits) - k * previous) // (k + 1)
    return current, previous


def _approximate_zero(count: int, index: int, prec: int) -> Fraction:
    """Newton's method from Tricomi's estimate, doubling the precision as it goes."""
    ladder = [prec + _margin(count)]
    while ladder[-1] > 100:
        ladder.append(ladder[-1] // 2 + count.bit_length() + 4)
    bits = 52
    estimate = (1 - (count - 1) / (8 * count**3)) * math.cos(math.pi * (4 * index + 3) / (4 * count + 2))
    position = int(math.ldexp(estimate, bits))
    for target in [ladder[-1] + 16] * 4 + [step + 16 for step in reversed(ladder[:-1])]:
        position, bits = position << (target - bits), target
        value, previous = _legendre_pair(count, position, bits)
        slope = count * (previous - (position * value >> bits))
        position -= value * ((1 << bits) - (position * position >> bits)) // slope
    return Fraction(position, 1 << bits)


def _verified(count: int, guess: Fraction, prec: int) -> tuple[Interval, Interval]:
    """A step of interval Newton that lands inside its own box, which proves a zero there."""
    # Errors in the recurrence obey e(k+1) <= 2·e(k) + e(k−1) + 3, so they stay below 3·2.42ⁿ < 2**growth.
    growth = 13 * count // 10 + 3
    working = prec + _margin(count) + 16
    bits = working + growth
    error = Interval.within(growth - bits)
    value, previous = (
        Interval.of(part, working).shifted(-bits) + error
        for part in _legendre_pair(count, int(guess * (1 << bits)), bits)
    )
    centre = Interval.of(guess, working)
    box = Interval.within(-prec - 5 * count.bit_length())
    # Markov's inequality gives |Pₙ″| <= n⁴ on [−1, 1].
    slope = (previous - centre * value) * count / (1 - centre**2) + box * count**4
    step = value / slope
    if not abs(step).below(box.upper):
        raise ArithmeticError("a Gauss–Legendre node was not confirmed: a bug in symsig")
    node = centre - step
    return node.at(prec), ((1 - node**2) * slope**2).inverse().shifted(1).at(prec)
