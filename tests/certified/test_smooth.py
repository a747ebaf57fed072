"""Rewriting, Taylor series and envelopes, against mpmath's values of the same formulas."""

import random
from fractions import Fraction

import mpmath
import pytest
import sympy

from symsig import Activation
from symsig.arithmetic import rates
from symsig.arithmetic.interval import Interval
from symsig.certified.expressions.stable_forms import x
from symsig.certified.smooth import SIZES, smooth
from symsig.certified.tails import monomials
from symsig.certified.tails.ends import End
from tests.enclosures import bounds, check_encloses
from tests.random_formulas import formula


@pytest.mark.parametrize("seed", range(25))
def test_taylor_coefficients_match_numerical_derivatives(seed):
    function = formula(random.Random(seed), 2, kinks=False, waves=True)
    series = Activation(function.text).pieces[0].function.series(Interval.of(Fraction(3, 8), 200), 6)
    with mpmath.workdps(60):
        for k, expected in enumerate(mpmath.taylor(function.at, mpmath.mpf(3) / 8, 5)):
            lower, upper = bounds(series[k])
            assert upper - lower < 1e-45 and abs(lower - expected) < 1e-40


def check_envelope(function, end, evaluate):
    """At points from the envelope's start on, f minus the terms lies in rest·weight."""
    for size in SIZES[:2]:
        envelope = function.envelope(end, size)
        terms = sympy.lambdify(x, envelope.formula(x), "mpmath")
        weight = sympy.lambdify(x, (envelope.weight or monomials.CONSTANT).formula(x), "mpmath")
        lower, upper = bounds(envelope.rest)
        assert mpmath.isfinite(lower) and mpmath.isfinite(upper)
        with mpmath.workdps(250):
            for t in (mpmath.mpf(envelope.start) * share / 8 for share in (8, 9, 13, 29)):
                value, scale = evaluate(t), weight(t)
                noise = (1 + abs(value)) * mpmath.mpf(10) ** -230
                assert scale * lower - noise <= value - terms(t) <= scale * upper + noise


@pytest.mark.parametrize("seed", range(40))
def test_an_envelope_holds_the_function_from_its_start_on(seed):
    function = formula(random.Random(seed), 2, kinks=False, waves=seed % 2)
    side = 1 if seed % 4 < 2 else -1
    check_envelope(
        Activation(function.text).pieces[0].function, End(side * sympy.oo, side), lambda t: function.at(side * t)
    )


@pytest.mark.parametrize(
    "expr",
    [
        sympy.sin(x) / x,
        sympy.sqrt(x) * sympy.log(x),
        sympy.asin(1 - x),
        sympy.exp(-1 / x) / x**3,
        x / (1 - sympy.exp(-x)),
        sympy.erfc(1 / x) * sympy.exp(1 / x**2),
        sympy.tanh(sympy.exp(1 / x)) + sympy.cos(1 / x) * x,
        sympy.log(1 - sympy.log(x)),
        1 / sympy.log(1 + sympy.log(1 - sympy.log(x))),
    ],
)
def test_an_envelope_holds_near_a_singular_point(expr):
    evaluate = sympy.lambdify(x, expr, "mpmath")
    check_envelope(smooth(expr), End(sympy.S.Zero, -1), lambda t: evaluate(1 / t))


def test_a_late_peak_is_not_taken_for_decay():
    hump = monomials.T * monomials.Monomial.exponential([(monomials.T, -sympy.Rational(1, 10**7))])
    assert 10**7 <= rates.monotone_from(hump) <= 4 * 10**7


def test_leading_terms_cancel_exactly():
    assert smooth(x * (sympy.sqrt(x**2 + 6) - x)).limit(End(sympy.oo, 1)) == 3
    assert smooth(sympy.sin(x) ** 2 + sympy.cos(x) ** 2).limit(End(sympy.oo, 1)) == 1
    assert smooth(sympy.sin(x)).limit(End(sympy.oo, 1)) is sympy.nan


@pytest.mark.parametrize(
    ("expr", "expected"),
    [
        (1 + sympy.erf(x), lambda: mpmath.erfc(200)),
        (x + x * sympy.tanh(x), lambda: -400 / (1 + mpmath.exp(400))),
        (sympy.log(1 + sympy.exp(x)), lambda: mpmath.log1p(mpmath.exp(-200))),
        (1 - 1 / (1 + sympy.exp(x)), lambda: 1 / (1 + mpmath.exp(200))),
    ],
)
def test_saturated_forms_do_not_cancel(expr, expected):
    with mpmath.workdps(40):
        check_encloses(smooth(expr).at(Fraction(-200), 64), expected(), 15)
