"""Intervals of doubles against exact fractions, and against Arb, which also tests this machine's C library."""

import operator
import random
from fractions import Fraction

import pytest
from flint import arb, ctx

from symsig.arithmetic import doubles
from symsig.arithmetic.doubles import Doubles, OutOfRange
from symsig.arithmetic.interval import Indeterminate
from tests.arithmetic.test_elementary import NAMES, by_arb, in_domain


def end(rng, sizes=(0, 0, 0, 1, 2, 3, 5, 8, 11, -3, -30, -53, -250, -499, 90)):
    return 0.0 if rng.random() < 0.05 else rng.choice((1, -1)) * rng.uniform(1, 2) * 2.0 ** rng.choice(sizes)


def check_ends(found):
    assert found.lo <= found.hi
    assert all(each == 0 or 2.0**-501 <= abs(each) <= 2.0**201 for each in (found.lo, found.hi))


@pytest.mark.parametrize("operation", [operator.add, operator.sub, operator.mul, operator.truediv])
def test_arithmetic_holds_the_exact_results_tightly(operation):
    rng, held = random.Random(1), 0
    for _ in range(3000):
        first, second = (sorted((end(rng), end(rng))) for _ in range(2))
        try:
            found = operation(Doubles(*first), Doubles(*second))
        except (Indeterminate, OutOfRange):
            continue
        held += 1
        check_ends(found)
        corners = [operation(Fraction(a), Fraction(b)) for a in first for b in second]
        for bound, exact, side in ((found.lo, min(corners), 1), (found.hi, max(corners), -1)):
            assert 0 <= side * (exact - Fraction(bound)) <= abs(exact) / 2**48 + Fraction(1, 2**290)
    assert held > 1000


@pytest.mark.parametrize("exponent", [1, 2, 3, 4, 7])
def test_a_power_holds_its_values(exponent):
    rng = random.Random(exponent)
    for _ in range(300):
        low, high = sorted(end(rng, (0, 2, -3, -250)) for _ in range(2))
        found = Doubles(low, high) ** exponent
        values = [Fraction(point) ** exponent for point in (low, high, min(max(0, low), high))]
        assert found.lo <= min(values) and max(values) <= found.hi
        assert found.hi - found.lo <= float(max(values) - min(values) + max(map(abs, values)) / 2**45) + 2.0**-490


@pytest.mark.parametrize("name", NAMES)
def test_a_function_holds_arbs_values_and_is_tight_at_a_point(name):
    rng, held = random.Random(name), 0
    for _ in range(1500):
        low = end(rng) / 2
        high = low if rng.random() < 0.5 else low + abs(end(rng, (-20, -2, 0, 1, 2)))
        if not (in_domain(name, low) and in_domain(name, high)) or (name == "inverse" and low < 0 < high):
            continue
        try:
            found = doubles.FUNCTIONS[name](Doubles(low, high))
        except OutOfRange:
            continue
        held += 1
        check_ends(found)
        with ctx.workprec(200):
            for point in (low, high, *(min(high, rng.uniform(low, high)) for _ in range(3 * (low < high)))):
                value = by_arb(name, arb(point))
                assert value.is_finite() and not value < found.lo and not value > found.hi, point
        floor = 2.0**-40 if name in ("sin", "cos") else 2.0**-498
        assert low < high or found.hi - found.lo <= abs(found.hi) / 2**38 + floor
    assert held > 300


def test_what_doubles_cannot_tell_is_not_taken_for_a_finding():
    vanishing = doubles.exp(Doubles.of(-1000))
    assert (vanishing.lo, vanishing.sign, vanishing.is_faint) == (0, 0, True)
    for work in (vanishing.inverse, lambda: doubles.log(vanishing), lambda: doubles.exp(Doubles.of(1000))):
        with pytest.raises(OutOfRange):
            work()
    with pytest.raises(OutOfRange):
        Doubles.of(Fraction(1, 10**400))
    with pytest.raises(Indeterminate):
        Doubles.between(-1, 1).inverse()


def test_a_fraction_is_rounded_outward():
    tenth, large = Doubles.of(Fraction(1, 10)), Doubles.of(2**60 + 1)
    assert tenth.lo < Fraction(1, 10) < tenth.hi < 0.1 + 1e-16
    assert large.lo < 2**60 + 1 < large.hi


def test_a_convolution_holds_the_exact_sum_however_it_cancels():
    rng = random.Random(2)
    for _ in range(500):
        count, sizes = rng.randint(2, 6), rng.choice([(0,), (0, 3, -30), (-499,)])
        firsts, seconds = ([[end(rng, sizes)] * 2 for _ in range(count)] for _ in range(2))
        firsts[0], seconds[rng.randrange(count)] = (sorted((end(rng, sizes), end(rng, sizes))) for _ in range(2))
        operands = ([Doubles(*ends) for ends in side] for side in (firsts, seconds))
        found = doubles.convolution(*operands, count - 1, range(count))
        pairs = zip(firsts, reversed(seconds), strict=True)
        products = [[Fraction(a) * Fraction(b) for a in first for b in second] for first, second in pairs]
        low, high = sum(map(min, products)), sum(map(max, products))
        check_ends(found)
        assert low - 1e-10 <= found.lo <= low and high <= found.hi <= high + 1e-10
