"""The function at decimal points, with two derivatives, for the search. Nothing here is trusted."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from symsig.approximation.bounds import Target
from symsig.arithmetic.interval import Indeterminate, Interval
from symsig.certified.extremes.branches import NAME, Branch
from symsig.certified.extremes.stretches import MOST_BITS
from symsig.numerals.decimals import terminating
from symsig.runtime.budget import spend
from symsig.verify.algebra.expressions import Expr
from symsig.verify.algebra.signs import signs_of
from symsig.verify.bounds.enclosures import Enclosures, enclose

Jet = tuple[Decimal, ...]
"""A value, and two more Taylor coefficients if the function is smooth there."""

_UNIT: Jet = (Decimal(1), Decimal(0), Decimal(0))
_LONGEST_CUT = 60  # digits
_NEGLIGIBLE = 10_000  # bits after the point


class Sample(NamedTuple):
    """The error of q at x is weight·q − level. The weight is positive."""

    x: Decimal
    weight: Jet
    level: Jet

    def error(self, q: Sequence[Decimal]) -> Decimal:
        total, x = Decimal(0), self.x
        for coefficient in reversed(q):
            total = total * x + coefficient
        return self.weight[0] * total - self.level[0]

    def slopes(self, q: Sequence[Decimal]) -> tuple[Decimal, Decimal] | None:
        """The first two derivatives of the error."""
        if min(len(self.weight), len(self.level)) < 3:
            return None
        a = b = c = Decimal(0)
        for coefficient in reversed(q):
            a, b, c = a * self.x + coefficient, b * self.x + a, c * self.x + b
        u, v, w = self.weight
        return u * b + v * a - self.level[1], 2 * (u * c + v * b + w * a - self.level[2])


def decimal_of(value: Interval) -> Decimal:
    """The middle, in the precision of the present context."""
    negative, mantissa, exponent, length = value.middle.lo
    size = Decimal(0) if exponent + length < -_NEGLIGIBLE else Decimal(int(mantissa)) * Decimal(2) ** int(exponent)
    return -size if negative else size


def _position(end: Expr, prec: int) -> Decimal:
    """Exact, if it is a short decimal."""
    if (rational := end.rational) is None:
        return decimal_of(enclose(end, prec))
    return Decimal(rational.numerator) / rational.denominator


class Sampler:
    """Values are good to `places` digits of the function's size. A cut is approached to `near` digits of the range."""

    def __init__(self, target: Target, places: int, near: int) -> None:
        self.target, self.places = target, places
        self._bits = math.ceil(places * math.log2(10))
        self._known: dict[Decimal, Sample | None] = {}
        self._cells: dict[Expr, list[Branch]] = {}
        for branch in target.branches:
            if branch.low != branch.high and branch.expr:
                self._cells.setdefault(branch.high, []).append(branch)
        prec = 4 * (near + _LONGEST_CUT) + 256
        self._positions = {end: _position(end, prec) for end in (target.low, *self._cells)}
        self._ends = sorted(self._positions, key=self._positions.__getitem__)
        self._cuts = [self._positions[end] for end in self._ends]
        self.low, self.high = self._cuts[0], self._cuts[-1]
        self.step = Decimal(1).scaleb((self.high - self.low).adjusted() - near)

    def grid(self, count: int) -> list[Sample]:
        """Chebyshev's points, which a larger power of two includes, and points at and beside each cut."""
        width = self.high - self.low
        shares = (Decimal(f"{math.sin(math.pi * k / count / 2) ** 2:.14f}") for k in range(1, count))
        points = [self.low + width * share for share in shares]
        points += [cut + side * self.step for cut in self._cuts for side in (-2, 2)]
        points += [(a + b) / 2 for a, b in zip(self._cuts, self._cuts[1:], strict=False)]
        found = {sample.x: sample for sample in map(self.at, points) if sample} | dict(self._at_cuts())
        return [found[x] for x in sorted(found)]

    def _at_cuts(self) -> Iterator[tuple[Decimal, Sample]]:
        for branch in self.target.branches:
            point = branch.low.rational if branch.low == branch.high else None
            numeral = None if point is None else terminating(point.numerator, point.denominator, _LONGEST_CUT)
            if numeral and branch.expr and (sample := self._sample(Decimal(str(numeral)), [branch], 1)):
                yield sample.x, sample

    def at(self, point: Decimal) -> Sample | None:
        """At a multiple of `step` nearby, unless that is outside the range or at a cut."""
        x = (point / self.step).to_integral_value() * self.step
        if x not in self._known:
            index = bisect_left(self._cuts, x)
            is_inside = 0 < index < len(self._cuts) and x != self._cuts[index]
            self._known[x] = self._sample(x, self._cells[self._ends[index]], 3) if is_inside else None
        return self._known[x]

    def _sample(self, x: Decimal, cases: Sequence[Branch], length: int) -> Sample | None:
        prec = self._bits + 32
        while prec < MOST_BITS:
            ranges = Enclosures({NAME: Interval.of(Fraction(x), prec)}, prec)
            with suppress(Indeterminate):
                for branch in cases:
                    if branch.expr and all(signs_of(ranges.of(guard)) <= signs for guard, signs in branch.guards):
                        series = ranges.series(branch.expr, NAME, length)
                        if self._is_accurate(series[0]):
                            spend(30 * length)
                            return self._weighted(x, tuple(decimal_of(series[k]) for k in range(length)))
            if prec > 4 * self._bits and any(branch.guards for branch in cases):
                break  # the point is on the border of two branches
            prec *= 2
        return None

    def _is_accurate(self, value: Interval) -> bool:
        if self.target.is_relative:
            return bool(value.sign) and value.has_bits(self._bits)
        return value.finite and value.width_exponent <= max(self.target.size.exponent, -MOST_BITS // 4) - self._bits

    def _weighted(self, x: Decimal, jet: Jet) -> Sample:
        if not self.target.is_relative:
            return Sample(x, _UNIT, jet)
        side = 1 if jet[0] > 0 else -1
        return Sample(x, tuple(side * each for each in jet), tuple(side * each for each in _UNIT))
