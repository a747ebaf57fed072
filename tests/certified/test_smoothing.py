"""The error bounds of the double integral, at settings so coarse that a float64 rule is exact beside them."""

import math
import random
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from mpmath import libmp

from symsig.arithmetic.interval import ZERO
from symsig.certified.quantities.approximants import Approximant, PolynomialMeasure
from symsig.certified.quantities.cell_moments import CellMoments, CellRule
from symsig.certified.quantities.smoothing import paired

NODES, WEIGHTS = np.polynomial.legendre.leggauss(24)


def random_measure(chance, size):
    """Segments from far narrower than the bell to far wider, with coefficients up to `size`."""
    segments, left = [], Fraction(chance.randint(-60, 20), 7)
    for _ in range(chance.randint(1, 3)):
        right = left + Fraction(chance.randint(10, 30), chance.choice([1, 10, 30, 10_000]))
        least = chance.choice([-size, 1])  # with one sign, errors do not cancel
        segments.append(
            PolynomialMeasure(left, right, tuple(chance.randint(least, size) for _ in range(chance.randint(1, 12))))
        )
        left = right + chance.choice([0, Fraction(4, 3)])
    return Approximant(tuple(segments), chance.randint(-9, 9), ZERO)


def points_and_masses(measure):
    for segment in measure.segments:
        length = float(segment.right - segment.left)
        panels = math.ceil(length)
        t = ((2 * np.arange(panels)[:, None] + 1 + NODES) / panels - 1).ravel()
        density = np.polynomial.polynomial.polyval(t, list(map(float, segment.coefficients))) * 2.0**measure.unit
        yield float(segment.left) + (t + 1) * length / 2, density * np.tile(WEIGHTS, panels) / panels


def trial(seed, bits, size):
    """The ends of the enclosure, the value by Gauss–Legendre panels, and the product of the norms."""
    chance = random.Random(seed)
    first, second = random_measure(chance, size), random_measure(chance, size)
    (y, mu), (z, nu) = (np.hstack(list(points_and_masses(measure))) for measure in (first, second))
    found = paired(first, second, bits)
    scale = first.norm * second.norm * 2.0 ** (first.unit + second.unit)
    return libmp.to_float(found.lo), libmp.to_float(found.hi), mu @ np.exp(-2 * (y[:, None] - z) ** 2) @ nu, scale


@pytest.mark.parametrize("bits", [16, 24, 40])
@pytest.mark.parametrize("seed", range(8))
def test_what_is_cut_off_stays_within_its_bound(seed, bits):
    low, high, expected, scale = trial(seed, bits, 2**80)
    assert low <= expected <= high
    assert high - low <= scale * 2.0 ** (9 - bits)


@pytest.mark.parametrize("seed", range(24))
def test_rounding_stays_within_its_bound(seed):
    """Here one unit of the coefficients is far more than what is cut off."""
    low, high, expected, scale = trial(seed, 48, 2**40)
    assert low <= expected <= high
    assert high - low <= scale * 2.0**-12


@pytest.mark.parametrize(("seed", "bits"), [(0, 24), (1, 40), (2, 56), (3, 56)])
def test_a_cell_inside_a_long_polynomial_has_its_shares(seed, bits):
    """Such a cell has a way of its own, which leaves out the last coefficients."""
    chance, rule = random.Random(seed), CellRule(bits)
    left, right = Fraction(-chance.randint(1, 99), 7), Fraction(chance.randint(150, 200), 7)
    coefficients = tuple(chance.randint(-(2**70) * (seed % 2), 2**70) for _ in range(40))
    measure = Approximant((PolynomialMeasure(left, right, coefficients),), 0, ZERO)
    cell = math.floor(right) - 1
    shares, error = CellMoments(measure).smoothed([cell], rule)
    assert error <= (measure.norm >> bits + 5) + 100_000
    with mpmath.workdps(30):
        centre, radius = (mpmath.mpf(each.numerator) / each.denominator / 2 for each in (left + right, right - left))
        for j in (cell * rule.density + step for step in (-5, 0, 3, 7)):

            def integrand(y, j=j):
                bell = mpmath.exp(-4 * (y - mpmath.mpf(j) / rule.density) ** 2)
                return mpmath.polyval(coefficients[::-1], (y - centre) / radius) * bell

            expected = mpmath.quad(integrand, [cell, cell + 1]) / radius
            assert abs(shares[j] - expected) <= error + (measure.norm >> bits)
            assert abs(expected) > error << 6
