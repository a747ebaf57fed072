"""A piecewise polynomial measure on unit cells: its moments, and its integrals against the bells of `smoothing`."""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import accumulate, count, pairwise, repeat
from operator import add, mul

from symsig.arithmetic import elementary
from symsig.arithmetic.fixed import floor, products_price
from symsig.arithmetic.interval import Interval
from symsig.certified.quantities.approximants import Approximant, PolynomialMeasure
from symsig.runtime.budget import spend
from symsig.runtime.caches import Memory, remembered


@dataclass(frozen=True)
class CellRule:
    """Each number is the least that keeps its error below 2**-bits. The letters are those of `smoothing`."""

    bits: int

    @cached_property
    def reach(self) -> int:
        """R, since 2·log₂e > 23/8."""
        return next(r for r in count(2) if 23 * r * r >= 8 * self.bits)

    @cached_property
    def density(self) -> int:
        """m, which is even, since π²·log₂e/8 > 7/4."""
        return next(m for m in count(2, 2) if 7 * m * m >= 4 * (self.bits + 2))

    @cached_property
    def terms(self) -> int:
        """On |x| = r, |exp(−(x − w)²)| <= exp(r²). With r² = N/2, Cauchy's bound leaves 2·(2e/N)^(N/2) on [−1, 1]."""
        return next(n for n in count(8) if (2 * n) ** n >= 11**n << 2 * self.bits + 2)

    @cached_property
    def offsets(self) -> range:
        """The j for which z = middle + j/m may be nearer than R/√2 to a point of the cell."""
        most = (math.isqrt(self.reach**2 // 2) + 1) * self.density + self.density // 2
        return range(-most, most + 1)


class CellMoments:
    """Moments in an approximant's units. Multipliers have `places` binary places, where 2**places >= 2·norm.

    Every affine change t = a + b·t′ here has |a| + |b| <= 1, also once a and b are cut towards zero. So it lets no
    earlier error grow: neither the sum of those in the coefficients, nor the largest of those in the moments.
    """

    def __init__(self, approximant: Approximant) -> None:
        self.segments, self.unit = approximant.segments, approximant.unit
        self._norm = approximant.norm
        self.places = -(-(self._norm.bit_length() + 32) // 32) * 32
        self._lefts = [segment.left for segment in self.segments]
        self._rights = [segment.right for segment in self.segments]
        longest = max(len(segment.coefficients) for segment in self.segments)
        self._most_coefficients = -(-longest // 16) * 16
        self._has_many_cells = 2 * (self._rights[-1] - self._lefts[0]) >= longest  # so `_expansions_integrated` pays
        self._rows: Memory[list[list[int]]] = Memory()
        self._cells: Memory[tuple[list[int], int]] = Memory()

    def overlapping(self, low: Fraction | int, high: Fraction | int) -> Sequence[PolynomialMeasure]:
        return self.segments[bisect_right(self._rights, low) : bisect_left(self._lefts, high)]

    def between(
        self, low: Fraction, high: Fraction, centre: Fraction, radius: Fraction, size: int
    ) -> tuple[list[int], int]:
        """∫((y − centre)/radius)ᵏ dμ from `low` to `high`, within one radius of the centre, and a bound on each error.

        For n coefficients, each step of Horner's rule errs by n + 1 in all, and each step of the moments' by 3.
        """
        total, error, places = [0] * size, 0, self.places
        for segment in self.overlapping(low, high):
            left, right = max(low, segment.left), min(high, segment.right)
            own = (segment.left + segment.right) / 2, (segment.right - segment.left) / 2
            a, b = self._change(left, right, *own)
            coefficients = _composed(segment.coefficients, a, b, places) if b < 1 << places else segment.coefficients
            n = len(coefficients)
            spend(3 * products_price((n + size) ** 2, places) // 2)
            moments = [each * b >> 2 * places for each in _moments(coefficients[::2], coefficients[1::2], size, places)]
            a, b = self._change(left, right, centre, radius)
            total = list(map(add, total, _moved(moments, a, b, places) if b < 1 << places else moments))
            error += 2 * n * (n + 1) + 3 * (size + 1)
        return total, error

    def _change(self, left: Fraction, right: Fraction, centre: Fraction, radius: Fraction) -> tuple[int, int]:
        scale = (1 << self.places - 1) / radius
        return int((left + right - 2 * centre) * scale), int((right - left) * scale)

    def smoothed(self, cells: Iterable[int], rule: CellRule) -> tuple[dict[int, int], int]:
        """For each j, ∫ of the expansions of exp(−4(y − j/m)²) over the cells; and a bound on each rounding error."""
        values: dict[int, int] = defaultdict(int)
        errors = [0]
        for cell in cells:
            shares, error = self._cells.recall((cell, rule), self._on_cell, cell, rule)
            for index, share in enumerate(shares, cell * rule.density + rule.density // 2 + rule.offsets.start):
                values[index] += share
            errors.append(error)
        return values, max(errors) * (len(rule.offsets) // rule.density + 1)

    def _on_cell(self, cell: int, rule: CellRule) -> tuple[list[int], int]:
        """Its share for each of the rule's offsets, or none if the measure is not there; and a bound on each error."""
        half, segments = Fraction(1, 2), self.overlapping(cell, cell + 1)
        if not segments:
            return [], 0
        if self._has_many_cells and segments[0].left <= cell and cell + 1 <= segments[0].right:
            factors, error = self._restricted(segments[0], cell, rule)
            rows, error = _expansions_integrated(rule, self.places, self._most_coefficients), 3 * error + 2
        else:
            factors, error = self.between(Fraction(cell), Fraction(cell + 1), cell + half, half, rule.terms)
            rows, error = _expansions(rule, self.places), rule.terms * (3 * error + 1) + 1
        spend(products_price(len(rule.offsets) * len(factors), self.places))
        even, odd = factors[::2], factors[1::2]
        sums = [(sum(map(mul, a, even)), sum(map(mul, b, odd))) for a, b in rows]
        return [a - b >> self.places for a, b in sums[:0:-1]] + [a + b >> self.places for a, b in sums], error

    def _restricted(self, segment: PolynomialMeasure, cell: int, rule: CellRule) -> tuple[list[int], int]:
        """The coefficients of the measure on a cell inside a segment, and a bound on the sum of their errors."""
        n, rows = len(segment.coefficients), self._rows.recall(segment.left, self._taylor_rows, segment)
        powers = _powers((2 * cell + 1 - segment.left - segment.right) / (segment.right - segment.left), n, self.places)
        spend(products_price(n * n // 2, self.places))
        kept, lost = [sum(map(mul, row, powers)) >> self.places + n for row in rows], 0
        while kept and lost + abs(kept[-1]) <= self._norm >> rule.bits + 12:  # they fall fast, the more so far out
            lost += abs(kept.pop())
        return kept, n * (n + 3) + lost

    def _taylor_rows(self, segment: PolynomialMeasure) -> list[list[int]]:
        """With t = a + b·s on a cell, row k has the coefficient of sᵏ as a polynomial in a. Each entry errs by 2."""
        own, n = segment.coefficients, len(segment.coefficients)
        spend(products_price(2 * n * n, self.places))
        b = 1 / (segment.right - segment.left)
        scales = (power * b.numerator // b.denominator for power in _powers(b, n, self.places))
        return [[math.comb(j, k) * own[j] * z >> self.places + n for j in range(k, n)] for k, z in enumerate(scales)]


def _powers(base: Fraction, n: int, places: int) -> list[int]:
    """The first n, for |base| <= 1. Power k errs by 2k last places, and has n more of them, for a binomial's sake."""
    places += n
    step = int(base * (1 << places))
    return list(accumulate(repeat(step, n - 1), lambda power, _: power * step >> places, initial=1 << places))


def _moments(even: Sequence[int], odd: Sequence[int], size: int, places: int) -> list[int]:
    """∫tᵏ·p(t) over [−1, 1] with `places` more places, from the even and the odd coefficients of p."""
    integrals = _power_integrals(len(even) + len(odd) + size, places)
    return [sum(map(mul, odd if k % 2 else even, integrals[(k + 1) // 2 :])) for k in range(size)]


def _composed(coefficients: Sequence[int], a: int, b: int, places: int) -> list[int]:
    result: list[int] = []
    for coefficient in reversed(coefficients):
        result = [(a * same + b * lower) >> places for same, lower in zip([*result, 0], [0, *result], strict=True)]
        result[0] += coefficient
    return result


def _moved(moments: list[int], a: int, b: int, places: int) -> list[int]:
    """Those of a + b·t, from those of t. After k steps, entry j is the integral of (a + b·t)ᵏ·tʲ."""
    result = []
    while moments:
        result.append(moments[0])
        moments = [(a * same + b * higher) >> places for same, higher in pairwise(moments)]
    return result


@lru_cache(maxsize=256)
def _power_integrals(size: int, places: int) -> list[int]:
    """∫tᵏ over [−1, 1], for each even k below the size."""
    return [(2 << places) // (k + 1) for k in range(0, size, 2)]


@remembered(8)
def _expansions(rule: CellRule, places: int) -> list[tuple[list[int], list[int]]]:
    """For each offset j >= 0, the even and the odd Taylor coefficients exp(−w²)·Hₖ(w)/k! of exp(−(x − w)²), w = 2j/m.

    At −j the odd ones change sign. By Cauchy's bound none exceeds e. Each is right to two last places.
    """
    rows, m = [], rule.density
    for j in range(rule.offsets.stop):
        extra = 6 * j * j // (m * m) + 8  # 2**extra >= 2⁷·exp(w²)
        bell = floor(elementary.exp(Interval.of(Fraction(-4 * j * j, m * m), places + 32)).lo, -places - extra)
        row, before, hermite, divisor = [], 0, 1, 1 << extra
        for k in range(rule.terms):
            row.append(bell * hermite // divisor)
            before, hermite, divisor = hermite, 4 * j * hermite - 2 * k * m * m * before, divisor * m * (k + 1)
        rows.append((row[::2], row[1::2]))
    return rows


@remembered(8)
def _expansions_integrated(rule: CellRule, places: int, size: int) -> list[tuple[list[int], list[int]]]:
    """The even and the odd moments of each expansion on [−1, 1]. None exceeds 3, or errs by 8 last places a term."""
    spend(products_price(len(rule.offsets) * rule.terms * size // 2, places))
    rows = [[each >> places for each in _moments(*row, size, places)] for row in _expansions(rule, places)]
    return [(row[::2], row[1::2]) for row in rows]
