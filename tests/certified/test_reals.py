import pytest
import sympy
from mpmath import libmp

from symsig.arithmetic.interval import ENTIRE, NONNEGATIVE, Indeterminate, Interval
from symsig.certified.expressions import constants
from symsig.certified.expressions.reals import Between, Real

TINY = Interval(libmp.from_man_exp(3**200, -(10**12)), libmp.from_man_exp(3**200 + 2, -(10**12)), 400)


@pytest.mark.parametrize(
    "box", [ENTIRE, NONNEGATIVE, TINY, -TINY, Interval.of(1), Interval.of(2, 900).sqrt()], ids=range(6)
)
def test_a_box_keeps_its_ends_bit_for_bit(box):
    found = Between.over("a", box).enclosure(box.prec)
    assert (found.lo, found.hi) == (box.lo, box.hi)


def test_boxes_that_differ_in_their_last_bit_are_different_numbers():
    assert Between.over("a", TINY) != Between.over("a", TINY.lower)


def test_a_real_is_refined_until_a_sign_shows_and_no_further_than_its_limit():
    def root_of_two(accuracy):
        return accuracy.certified(Interval.of(2, accuracy.bits + 4).sqrt())

    gap = sympy.Rational(1, 10**60)
    assert constants.sign(Real("r", sympy.Dummy(), root_of_two) ** 2 - 2 + gap) == 1
    assert not constants.enclose(Real("r", sympy.Dummy(), root_of_two, 128) ** 2 - 2 + gap, 1000).sign


@pytest.mark.parametrize("constant", [sympy.oo, sympy.nan], ids=str)
def test_a_real_that_is_no_number_has_no_enclosure(constant):
    with pytest.raises(Indeterminate):
        Real("r", sympy.Dummy(), lambda accuracy: accuracy.exact(constant)).enclosure(64)
