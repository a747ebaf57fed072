"""The quick ways to a derivative, a parity, a tail and a zero, each against a slow one."""

import random
from fractions import Fraction

import mpmath
import pytest
import sympy
from sympy import exp, log, sqrt, tanh

from symsig import Activation
from symsig.arithmetic.interval import ENTIRE, Interval
from symsig.arithmetic.table import TABLE
from symsig.certified.expressions.derivatives import derivative
from symsig.certified.expressions.stable_forms import called, stable, x
from symsig.certified.smooth import smooth
from symsig.certified.tails.majorants import majorant
from symsig.certified.zeros import signs
from tests import random_formulas

mp = mpmath.MPContext()
mp.dps = 120


def random_expressions(count):
    formulas = (random_formulas.formula(random.Random(seed), kinks=False, waves=True) for seed in range(count))
    return [Activation(formula.text).pieces[0].phi for formula in formulas]


def test_a_derivative_is_the_one_that_sympy_builds():
    for expr in [*random_expressions(25), x**x, 2**x * sqrt(x), log(x) ** sympy.pi]:
        for form in (expr, stable(expr)):
            assert derivative(form) == sympy.diff(form, x)


@pytest.mark.parametrize("function", [tanh, sympy.erf, sympy.sinh, sympy.cosh, sympy.sech])
def test_a_call_is_the_one_that_sympy_builds(function):
    for argument in (
        x,
        -2 * x,
        1 - x,
        x - 1,
        -x - x**3,
        sqrt(2) * (1 - x),
        sympy.asinh(x),
        -sympy.asinh(x),
        sympy.I * x,
    ):
        assert called(function, argument) == function(argument)


@pytest.mark.parametrize(
    ("expr", "parity"),
    [
        *((expr, -1) for expr in (tanh(x) ** 3, x / (1 + x**2), sympy.sin(x + x**3), tanh(x - 1) + tanh(x + 1))),
        *((expr, 1) for expr in (x * tanh(x), sqrt(1 + x**2), tanh(x) ** -2, exp(x) + exp(-x), 2 ** (x**2))),
        *((expr, 0) for expr in (x + x**2, tanh(x + 1), exp(x), 2**x, sympy.erfc(x), x + sympy.Rational(1, 10**30))),
    ],
)
def test_parity(expr, parity):
    assert smooth(expr).parity == parity


def test_a_majorant_bounds_its_function():
    special = [x * tanh(exp(x)), exp(3 * x + 1) * x**2, sympy.cosh(x / 2) ** 3, log(3 + x**4), exp(5 * sympy.sin(x))]
    found = 0
    for expr in [*special, *random_expressions(25)]:
        at = sympy.lambdify(x, expr, "mpmath")
        for side in (1, -1):
            if (bound := majorant(stable(expr), side)) is None:
                assert expr not in special
                continue
            found += 1
            for t in (2, 3, 7, 16):
                with mpmath.workdps(300):
                    size = abs(at(mpmath.mpf(side * t)))
                    assert size <= bound.size.hi * t**bound.degree * mpmath.exp(bound.rate.hi * t) * (1 + 1e-15)
                    assert size <= mpmath.mpf(2) ** bound.growth(t)[0]
    assert found > 45


@pytest.mark.parametrize("expr", [exp(x**2), exp(exp(x)), 1 / (x - 5), exp(x * sqrt(x)), 1 / sympy.sin(x), x**x])
def test_what_grows_faster_or_has_a_pole_has_no_majorant(expr):
    assert majorant(stable(expr), 1) is None


def test_every_bounded_function_stays_within_the_two_that_majorants_assume():
    for row in TABLE.values():
        if row.is_bounded:
            whole = ENTIRE if row.domain == "all" else Interval.between(-1, 1)
            assert max(map(abs, row.interval(whole).fractions())) <= 2


@pytest.mark.parametrize(("bits", "strict"), [(69, False), (96, True), (300, True)])
def test_a_simple_zero_lies_in_a_narrow_segment(bits, strict):
    before, middle, after = signs.segments(smooth(x * exp(x) - 1), Fraction(-1, 2), Fraction(3), bits, strict)
    low, high = (mp.mpf(end.numerator) / end.denominator for end in (middle.left, middle.right))
    assert (before.sign, middle.sign, after.sign) == (-1, 0, 1)
    assert low < mp.lambertw(1).real < high
    assert high - low < mp.mpf(2) ** (8 - bits) if strict else middle.area.exponent < -bits
    assert all(middle.bound.lo[0] and abs(end * mp.exp(end) - 1) <= mp.make_mpf(middle.bound.hi) for end in (low, high))
