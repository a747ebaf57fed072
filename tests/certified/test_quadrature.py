from fractions import Fraction

import flint
import mpmath
import pytest
import sympy

from symsig import signature
from symsig.arithmetic import legendre
from symsig.arithmetic.engines import engine_named
from symsig.certified.expressions.stable_forms import Switch, x
from symsig.certified.integrals.curves import curve
from symsig.certified.integrals.measures import Length
from symsig.certified.integrals.quadrature import Integrand, Quadrature, Tally
from symsig.certified.smooth import smooth
from symsig.errors import Undecided
from tests.enclosures import bounds, check_encloses, check_overlap, mp


def integral(expr, left, right, bits, engine="flint"):
    tally = Tally(Integrand((1,)), -bits, bits + 20)
    Quadrature(Length(), engine_named(engine), 800).add_integrals(
        curve((smooth(expr),)), Fraction(left), Fraction(right), [tally]
    )
    return tally.total


@pytest.mark.parametrize("count", [2, 6, 40, 128])
def test_gauss_legendre_rules_agree_with_arbs(count):
    arb = engine_named("flint")
    with arb.working(400):
        expected = [[arb.interval(ball, 400) for ball in column] for column in arb.rule(count, 400)]
    for k, pair in enumerate(legendre.half_rule(count, 300)):
        for own, column in zip(pair, expected, strict=True):
            check_overlap(own, column[k])
            assert own.has_bits(290) and column[k].has_bits(350)


INTEGRALS = {
    "a pole close to the path": (
        1 / (x**2 + sympy.Rational(1, 10**8)),
        -1,
        2,
        lambda: 10**4 * (mp.atan(10**4) + mp.atan(2 * 10**4)),
    ),
    "a branch point close to it": (sympy.sqrt(x), Fraction(1, 10**6), 1, lambda: 2 * (1 - mp.mpf(10) ** -9) / 3),
    "a narrow bump": (sympy.exp(-(10**8) * (x - sympy.Rational(1, 3)) ** 2), -5, 5, lambda: mp.sqrt(mp.pi) / 10**4),
    "many waves": (sympy.cos(100 * x), 0, 3, lambda: mp.sin(300) / 100),
}


@pytest.mark.parametrize("engine", ["mpmath", "flint"])
@pytest.mark.parametrize("case", INTEGRALS)
def test_an_awkward_integral_is_enclosed(case, engine):
    expr, left, right, expected = INTEGRALS[case]
    check_encloses(integral(expr, left, right, 130, engine), expected(), 30)


@pytest.mark.parametrize("bits", range(-12, 24, 3))
@pytest.mark.parametrize("case", INTEGRALS)
def test_the_error_bound_holds_where_the_rule_is_visibly_inexact(case, bits):
    expr, left, right, expected = INTEGRALS[case]
    lower, upper = bounds(integral(expr, left, right, bits))
    assert lower <= expected() <= upper and upper - lower < max(2.0**-bits, abs(expected()) * 2.0 ** -(bits + 16))


def test_an_off_centre_kink_is_never_integrated_as_if_it_were_analytic():
    kinked = (x - sympy.Rational(1, 3)) * Switch(x - sympy.Rational(1, 3))
    check_encloses(integral(kinked, -1, 2, 40), mp.mpf(41) / 18, 11)


def test_a_pole_on_the_path_is_undecided():
    with pytest.raises(Undecided):
        integral(1 / (3 * x - 1) ** 2, 0, 1, 20)


@pytest.mark.parametrize("engine", ["mpmath", "flint"])
def test_the_callers_precision_is_neither_used_nor_changed(engine):
    with mpmath.workprec(10), flint.ctx.workprec(10):
        found = signature("cos(x + 1/7)", digits=30, engine=engine).m1
        assert (mpmath.mp.prec, flint.ctx.prec) == (10, 10)
    check_encloses(found, mp.cos(mp.mpf(1) / 7) * mp.exp(-0.5), 30)
