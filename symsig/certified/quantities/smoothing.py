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
from collections.abc import Sequence
from fractions import Fraction
from itertools import count

from symsig.arithmetic import elementary
from symsig.arithmetic.fixed import Fixed, dot
from symsig.arithmetic.interval import ZERO, Interval
from symsig.certified.quantities.approximants import Approximant, PolynomialMeasure
from symsig.certified.quantities.cell_moments import CellMoments, CellRule


def paired(first: Approximant, second: Approximant, bits: int) -> Interval:
    """The double integral for the polynomials themselves, to within about 2**-bits times the product of their norms."""
    if not first.norm or not second.norm:
        return ZERO
    rule = CellRule(-(-bits // 8) * 8)
    mu = CellMoments(first)
    nu = mu if second == first else CellMoments(second)
    degree = max(len(segment.coefficients) for segment in second.segments)
    reach = next(r for r in count(rule.reach) if 4 * r * r - 2 * r >= degree)
    prec = max(mu.places, nu.places) + 32

    total = ZERO
    cells: set[int] = set()
    for segment in second.segments:
        low, high = math.ceil(segment.left + reach), math.floor(segment.right - reach)
        start, stop = math.floor(segment.left - reach), math.ceil(segment.right + reach)
        if is_long := high - low > 2 * reach:  # a shorter stretch would lie around the others' cells anyway
            total += _inside(mu, segment, low, high, prec).shifted(second.unit)
        cells.update(*((range(start, low), range(high, stop)) if is_long else (range(start, stop),)))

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


def _inside(mu: CellMoments, segment: PolynomialMeasure, low: int, high: int, prec: int) -> Interval:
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
