from fractions import Fraction

import pytest
import sympy

from symsig import InputError
from symsig.coordinates import Request


@pytest.mark.parametrize("sigma", ["0.1", 0.1, Fraction(1, 10), "1e-1", sympy.Rational(1, 10), " 1/10 "])
def test_a_tenth_is_exact_however_it_is_given(sigma):
    assert Request.of(sigma).law.sigma == sympy.Rational(1, 10)


@pytest.mark.parametrize(
    ("settings", "mentions"),
    [
        *(({"sigma": sigma}, "sigma") for sigma in (0, -1, "1e-13", "1e13", "1/0", "sqrt(-1)", "x", float("nan"))),
        ({"sigma": "sin(1)^2 + cos(1)^2 - 1"}, "positive"),
        ({"mean": "-1e13"}, "mean"),
        *(({"digits": digits}, "1 to 2000") for digits in (0, 2001, 1.5, True, "15", 10**5000)),
        ({"engine": "arb"}, "mpmath or flint"),
        *(({"timeout": seconds}, "seconds") for seconds in (0, -1, float("nan"), "soon")),
    ],
    ids=lambda given: None if isinstance(given, str) else next(iter(given)),
)
def test_a_bad_setting_is_refused_with_advice(settings, mentions):
    with pytest.raises(InputError, match=mentions):
        Request.of(**settings)
