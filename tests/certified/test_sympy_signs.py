"""sympy's own two-digit signs are wrong for each of these constants."""

import pytest
import sympy

from symsig import Activation
from symsig.certified.expressions.constants import enclose
from tests.enclosures import check_encloses, mp

TINY = sympy.log(1 + sympy.exp(-200))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sqrt((softplus(-200) - exp(-200)/2)^2)", mp.log1p(mp.exp(-200)) - mp.exp(-200) / 2),
        ("tanh(softplus(-200) - softplus(-300))", mp.tanh(mp.log1p(mp.exp(-200)) - mp.log1p(mp.exp(-300)))),
        ("erf(softplus(-200) + softplus(-300))", mp.erf(mp.log1p(mp.exp(-200)) + mp.log1p(mp.exp(-300)))),
    ],
    ids=["root", "tanh", "erf"],
)
def test_a_constant_that_cancels_keeps_its_value(text, expected):
    check_encloses(enclose(Activation(text).value_at(sympy.S.Zero), 128), expected, 30)


def test_sympy_compares_by_enclosures():
    assert (sympy.exp(-200) / 2 < TINY) is sympy.true
    assert (TINY - sympy.exp(-200)).is_negative


def test_sympy_still_answers_for_what_has_no_enclosure():
    assert (sympy.gamma(sympy.Rational(1, 3)) - 2).is_positive
    assert (sympy.sqrt(2) + sympy.I).is_positive is False
