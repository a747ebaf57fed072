"""Columns in fixed point against Arb: every entry, moved by all of its error, stays within the bound of the result."""

import operator
import random
from fractions import Fraction

import pytest
from flint import arb, ctx

from symsig.arithmetic import scaled
from symsig.arithmetic.interval import Indeterminate, Interval
from symsig.arithmetic.scaled import Scaled
from tests.arithmetic.test_elementary import NAMES, by_arb


def column(rng, places, low, high):
    values = [int(rng.uniform(low, high) * 2**40) << places - 40 | rng.getrandbits(places - 40) for _ in range(6)]
    return Scaled(values, rng.choice((0, 1, 1000, 1 << places // 2)), places)


def extremes(u):
    return [[arb((value + side * u.error, -u.places)) for side in (-1, 0, 1)] for value in u.values]


def check_holds(found, truths):
    for value, each in zip(found.values, truths, strict=True):
        assert all(abs(truth * 2**found.places - value) <= found.error for truth in each)


@pytest.mark.parametrize("name", NAMES)
def test_a_function_keeps_within_its_error(name):
    rng = random.Random(name)
    spans = [(0.2, 0.9)] if name in ("inverse", "sqrt", "log", "asin") else [(-1, 1), (3, 9), (-30, -20), (-200, 20)]
    for low, high in spans * 8:
        u = column(rng, rng.choice((100, 180, 440)), low, high)
        found = scaled.FUNCTIONS[name](u)
        with ctx.workprec(1500):
            check_holds(found, [[by_arb(name, point) for point in each] for each in extremes(u)])
        assert found.error <= 64 * (u.error + 2) * (1 + (found.largest >> u.places))


@pytest.mark.parametrize("operation", [operator.add, operator.sub, operator.mul])
def test_arithmetic_keeps_within_its_error(operation):
    rng = random.Random(1)
    for _ in range(40):
        u, v = column(rng, 100, -50, 50), column(rng, 100, -2, 1)
        found = operation(u, v)
        with ctx.workprec(600):
            pairs = zip(extremes(u), extremes(v), strict=True)
            check_holds(found, [[operation(a, b) for a in first for b in second] for first, second in pairs])
        assert found.error <= 64 * (u.error + v.error + 1)


def test_a_column_holds_its_constant_when_it_is_cut():
    third = Scaled([0, 0], 0, 200).constant(Interval.of(Fraction(-1, 3), 200)).fixed(64, -1000)
    assert third.error <= -62
    assert all(abs(value * Fraction(2) ** third.unit + Fraction(1, 3)) <= 2.0**third.error for value in third.values)


def test_what_fixed_point_cannot_hold_is_refused():
    for name, u in (("exp", Scaled([10**6 << 100], 0, 100)), ("tanh", Scaled([0], 1 << 100, 100))):
        with pytest.raises(Indeterminate):
            scaled.FUNCTIONS[name](u)
