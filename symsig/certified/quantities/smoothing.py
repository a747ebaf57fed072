"""∫∫ exp(−2(y − y′)²) dμ(y) dν(y′) for two piecewise polynomial measures, however long or short their segments are.

Let ε = 2**-bits, and let the bell be below ε from the distance R on. Deeper than R inside a segment of ν, the inner
integral is a polynomial: the heat flow of that segment's own. The rest of the line near ν is cut into unit cells, and
there the bell is factored:

    exp(−2(y − y′)²) = √(8/π)·∫ exp(−4(y − z)²)·exp(−4(y′ − z)²) dz.

By Poisson's formula the sum over z = j/m has a relative error of at most 3·exp(−π²m²/8). Each factor is expanded about
the middle of its cell, so that only the moments of μ and ν on the cells are needed. The work therefore depends on the
number of segments, and not on their lengths.
"""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import count, pairwise
from operator import add, mul

from symsig.arithmetic import elementary
from symsig.arithmetic.fixed import Fixed, dot, floor, products_price
from symsig.arithmetic.interval import ZERO, Interval
from symsig.certified.quantities.approximants import Approximant, PolynomialMeasure
from symsig.runtime.budget import spend
from symsig.runtime.caches import Memory, remembered


@dataclass(frozen=True)
class _Rule:
    """Each number is the least that keeps its error below 2**-bits."""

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


def paired(first: Approximant, second: Approximant, bits: int) -> Interval:
    """The double integral for the polynomials themselves, to within about 2**-bits times the product of their norms."""
    if not first.norm or not second.norm:
        return ZERO
    rule = _Rule(-(-bits // 8) * 8)
    mu = _Moments(first)
    nu = mu if second == first else _Moments(second)
    degree = max(len(segment.coefficients) for segment in second.segments)
    reach = next(r for r in count(rule.reach) if 4 * r * r - 2 * r >= degree)
    prec = max(mu.places, nu.places) + 32

    total = ZERO
    cells: set[int] = set()
    for segment in second.segments:
        low, high = math.ceil(segment.left + reach), math.floor(segment.right - reach)
        start, stop = math.floor(segment.left - reach), math.ceil(segment.right + reach)
        if low < high:
            total += _inside(mu, segment, low, high, prec).shifted(second.unit)
        cells.update(*((range(start, low), range(high, stop)) if low < high else (range(start, stop),)))

    near = {cell for cell in cells if mu.overlapping(cell, cell + 1)}
    around = {cell + step for cell in near for step in range(-rule.reach, rule.reach + 1)}
    (left, left_error), (right, right_error) = mu.smoothed(near, rule), nu.smoothed(around, rule)
    if shared := list(left.keys() & right.keys()):
        columns = _column(left, shared, first.unit, left_error), _column(right, shared, second.unit, right_error)
        total += dot([columns], prec) * (elementary.pi(prec).inverse() * 8).sqrt() / rule.density

    # In the sum over z, each factor errs by at most (2R + 4)·ε in all, and so their product by 3·√(8/π) times that.
    # Poisson's formula, the cells of ν that are left out, and `_inside` add less than 8ε.
    slack = Interval.of((12 * rule.reach + 32) * first.norm * second.norm)
    return total + slack * Interval.within(first.unit + second.unit - rule.bits)


def _column(values: dict[int, int], keys: Sequence[int], unit: int, error: int) -> Fixed:
    entries = [values[key] for key in keys]
    return Fixed(entries, unit, unit + max(map(abs, entries)).bit_length(), unit + error.bit_length())


def _inside(mu: _Moments, segment: PolynomialMeasure, low: int, high: int, prec: int) -> Interval:
    """The part with y from `low` to `high`, if ν's polynomial q on this segment went on for ever.

    At a distance d >= R from y it is at most exp(n·(d − R)/R) times the sum of its coefficients' sizes, for degree n.
    As n/R <= 4R − 2, what it adds beyond the segment is below ε times that sum.
    """
    centre, radius = (segment.left + segment.right) / 2, (segment.right - segment.left) / 2
    size = len(segment.coefficients)
    # The bell has the variance 1/4 in y, and heat flow for a variance v is Σ (v/2)ʲ·q⁽²ʲ⁾/j!.
    rate = Interval.of(1 / (8 * radius**2), prec)
    flowed = [Interval.of(value, prec) for value in segment.coefficients]
    weight = Interval.of(1, prec)
    for j in range(1, (size + 1) // 2):
        weight = weight * rate / j
        for k in range(size - 2 * j):
            flowed[k] += weight * (segment.coefficients[k + 2 * j] * math.perm(k + 2 * j, 2 * j))
    moments, error = mu.between(Fraction(low), Fraction(high), centre, radius, size)
    if not error or not any(segment.coefficients):
        return ZERO
    column = _column(dict(enumerate(moments)), range(size), mu.unit, error)
    return dot([(Fixed.of(flowed, prec), column)], prec) * elementary.pi(prec).shifted(-1).sqrt() / radius


class _Moments:
    """Moments in an approximant's units. Multipliers have `places` binary places, where 2**places >= 2·norm.

    Every affine change t = a + b·t′ here has |a| + |b| <= 1, also once a and b are cut towards zero. So it lets no
    earlier error grow: neither the sum of those in the coefficients, nor the largest of those in the moments.
    """

    def __init__(self, approximant: Approximant) -> None:
        self.segments, self.unit = approximant.segments, approximant.unit
        self.places = -(-(approximant.norm.bit_length() + 32) // 32) * 32
        self._lefts = [segment.left for segment in self.segments]
        self._rights = [segment.right for segment in self.segments]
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
            integrals, alike = _power_integrals(n + size, places), (coefficients[::2], coefficients[1::2])
            moments = [sum(map(mul, alike[k % 2], integrals[(k + 1) // 2 :])) * b >> 2 * places for k in range(size)]
            a, b = self._change(left, right, centre, radius)
            total = list(map(add, total, _moved(moments, a, b, places) if b < 1 << places else moments))
            error += 2 * n * (n + 1) + 3 * (size + 1)
        return total, error

    def _change(self, left: Fraction, right: Fraction, centre: Fraction, radius: Fraction) -> tuple[int, int]:
        scale = (1 << self.places - 1) / radius
        return int((left + right - 2 * centre) * scale), int((right - left) * scale)

    def smoothed(self, cells: Iterable[int], rule: _Rule) -> tuple[dict[int, int], int]:
        """For each j, ∫ of the expansions of exp(−4(y − j/m)²) over the cells; and a bound on each rounding error."""
        values: dict[int, int] = defaultdict(int)
        errors = [0]
        for cell in cells:
            shares, error = self._cells.recall((cell, rule), self._on_cell, cell, rule)
            for index, share in enumerate(shares, cell * rule.density + rule.density // 2 + rule.offsets.start):
                values[index] += share
            errors.append(error)
        return values, max(errors) * (len(rule.offsets) // rule.density + 1)

    def _on_cell(self, cell: int, rule: _Rule) -> tuple[list[int], int]:
        """Its share for each of the rule's offsets, or none if the measure is not there; and a bound on each error."""
        half = Fraction(1, 2)
        moments, error = self.between(Fraction(cell), Fraction(cell + 1), cell + half, half, rule.terms)
        if not error:
            return [], 0
        spend(products_price(len(rule.offsets) * rule.terms, self.places))
        even, odd = moments[::2], moments[1::2]
        sums = [(sum(map(mul, a, even)), sum(map(mul, b, odd))) for a, b in _expansions(rule, self.places)]
        shares = [a - b >> self.places for a, b in sums[:0:-1]] + [a + b >> self.places for a, b in sums]
        return shares, rule.terms * (3 * error + 1) + 1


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
def _expansions(rule: _Rule, places: int) -> list[tuple[list[int], list[int]]]:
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
