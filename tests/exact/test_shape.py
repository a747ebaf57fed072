"""Exact TV, C, Lipschitz constants and extremes."""

import mpmath
import pytest
import sympy
from sympy import E, I, Rational, erf, log, oo, pi, sqrt

from symsig.activation import Activation
from symsig.certified.zeros.roots import Root
from symsig.errors import Undecided
from symsig.exact import shape_rules
from symsig.values import expression_text


def structure(act):
    return Activation(act).structure


@pytest.mark.parametrize(
    ("act", "value"),
    [
        ("tanh", 2),
        ("gelu", 2 * erf(1) - 1 + 4 / (E * sqrt(pi))),
        ("hardswish", 3),
        ("sigmoid(3*x - 1)", Rational(3, 2)),
        ("exp(-x^2/2)", 4 / sqrt(E)),
        ("hardshrink", 2),
        ("snake", oo),
    ],
)
def test_the_variation_of_the_slope_is_exact(act, value):
    assert sympy.expand(shape_rules.variation(structure(act)).value) == sympy.expand(value)


@pytest.mark.parametrize(
    ("act", "value"),
    [
        ("gelu", Rational(1, 4)),
        ("swish", pi**2 / 12),
        ("softplus", pi**2 / 12),
        ("x*sigmoid(2*x)", pi**2 / 48),
        ("hardswish", Rational(3, 4)),
        ("sigmoid(-abs(x))", log(2)),
        ("x + sin(x)", 2),
        ("1/(1 + x^2)", pi / 2),
        ("(1 - x^2)*exp(-x^2/2)", 1 / sqrt(E)),
        ("elu", oo),
        ("relu2", sympy.nan),
    ],
)
def test_the_compensation_is_the_largest_size_of_the_primitive(act, value):
    assert shape_rules.compensation(structure(act)).value == value


def test_the_compensation_of_mish_is_a_dilogarithm():
    found = sympy.sympify(expression_text(shape_rules.compensation(structure("mish")).value))
    reference = -mpmath.re((1 - 1j) * mpmath.polylog(2, -(1 + 1j) / 2))
    assert found.has(sympy.polylog, I)
    assert float(found.evalf(20)) == pytest.approx(float(reference), rel=1e-14)


def test_the_variation_of_swish_is_one_less_than_a_root():
    found = shape_rules.variation(structure("swish")).value
    (root,) = found.atoms(Root)
    assert found == root - 1
    assert float(root.low) == pytest.approx(float(mpmath.findroot(lambda t: t * mpmath.tanh(t / 2) - 2, 2)))


def test_an_extreme_comes_with_its_places():
    least = shape_rules.extreme(structure("hardswish"), -1)
    assert (least.value, least.places) == (Rational(-3, 8), (Rational(-3, 2),))
    assert shape_rules.extreme(structure("tanh"), 1).places == (oo,)
    assert shape_rules.extreme(structure("5 if x == 1 else tanh(x)"), 1).value == 5
    assert shape_rules.lipschitz(structure("gelu")).places == (sqrt(2),)


def test_a_jump_makes_the_lipschitz_constant_infinite():
    assert shape_rules.lipschitz(structure("x if x != 1 else 0")).value == oo


def test_a_narrow_distant_bump_is_not_missed():
    assert shape_rules.extreme(structure("exp(-10^6*(x - 50)^2)"), 1).value == 1


def test_infinitely_many_critical_points_give_no_closed_form():
    with pytest.raises(Undecided):
        shape_rules.variation(structure("exp(-x^2)*sin(x)"))


def test_a_shifted_gate_has_a_dilogarithm_for_its_compensation():
    found = shape_rules.compensation(Activation("x*sigmoid(x - 1)").structure).value
    reference = mpmath.quad(lambda t: t / (1 + mpmath.exp(t - 1)), [0, 10, 80])
    assert float(found.evalf(15)) == pytest.approx(float(reference), rel=1e-12)
