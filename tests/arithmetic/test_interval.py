import operator
import random
from fractions import Fraction

import pytest
from mpmath import libmp

from symsig.arithmetic import rounding
from symsig.arithmetic.interval import ENTIRE, NONNEGATIVE, ZERO, Indeterminate, Interval


def random_ends(rng):
    def end():
        return Fraction(rng.randint(-(10**30), 10**30), rng.randint(1, 10**30)) * Fraction(2) ** rng.randint(-300, 300)

    first = rng.choice([end(), end(), Fraction(0), Fraction(1)])
    return sorted((first, rng.choice([first, end()])))


@pytest.mark.parametrize("operation", [operator.add, operator.sub, operator.mul, operator.truediv])
def test_arithmetic_gives_the_exact_range_rounded_outward(operation):
    rng = random.Random(operation.__name__)
    for _ in range(1500):
        first, second = (Interval.between(*random_ends(rng), rng.choice([64, 200])) for _ in range(2))
        if operation is operator.truediv and not second.sign:
            with pytest.raises(Indeterminate):
                first / second
            continue
        corners = [operation(a, b) for a in first.fractions() for b in second.fractions()]
        low, high = operation(first, second).fractions()
        assert 0 <= min(corners) - low <= abs(low) / 2**60
        assert 0 <= high - max(corners) <= abs(high) / 2**60


@pytest.mark.parametrize(
    ("ends", "power", "expected"), [((-1, 2), 2, (0, 4)), ((-3, 2), 3, (-27, 8)), ((-4, -2), -2, (1 / 16, 1 / 4))]
)
def test_a_power_is_its_exact_range(ends, power, expected):
    assert (Interval.between(*ends) ** power).fractions() == expected


def test_zero_times_an_unbounded_interval_is_zero():
    assert (ZERO * ENTIRE).is_zero and (ENTIRE * ZERO).is_zero
    assert (Interval.between(-1, 0) * NONNEGATIVE).weak_sign == -1


def test_an_interval_that_touches_zero_has_only_a_weak_sign():
    signs = [(part.sign, part.weak_sign) for part in (Interval.between(*ends) for ends in [(0, 1), (-1, 0), (-1, 1)])]
    assert signs == [(0, 1), (0, -1), (0, 0)]


def test_disjoint_enclosures_of_one_quantity_are_reported():
    with pytest.raises(ArithmeticError):
        Interval.of(1).meet(Interval.of(2))


def test_directed_arithmetic_gives_the_same_bits_as_mpmath():
    rng = random.Random(0)

    def number(prec):
        if rng.random() < 0.1:
            return rng.choice([libmp.fzero, libmp.finf, libmp.fninf, libmp.fone])
        whole = rng.choice([rng.getrandbits(rng.randint(1, prec)), (1 << prec) - 1, (1 << prec - 1) + 1])
        return libmp.from_man_exp(rng.choice([-1, 1]) * whole, rng.randint(-1, 1) * rng.choice([1, 3, 70, 3000]))

    for _ in range(10_000):
        prec = rng.choice([3, 8, 64, 200])
        a, b = number(prec), number(prec)
        assert (rounding.less(a, b), rounding.less(a, a)) == (libmp.mpf_lt(a, b), False)
        for up, mode in enumerate((libmp.round_floor, libmp.round_ceiling)):
            assert rounding.product(a, b, prec, up) == libmp.mpf_mul(a, b, prec, mode)
            assert rounding.total(a, b, prec, up) == libmp.mpf_add(a, b, prec, mode)
            assert rounding.total(a, b, prec, up, 1) == libmp.mpf_sub(a, b, prec, mode)
