"""Parameters without values: their cases, and the conditions in the answer."""

import itertools
from functools import partial

import pytest
import sympy

from symsig.api.derivations import derive
from symsig.errors import InputError
from tests.exact.independent import exact, expected, number

alpha, beta, a, b = sympy.symbols("alpha beta a b")


def test_leaky_relu_has_the_variation_one_minus_alpha_in_size():
    assert derive("leaky_relu(alpha=alpha)").tv.exact == abs(alpha - 1)


def test_a_catalogue_name_takes_its_defaults_and_also_shows_the_general_case():
    result = derive("leaky_relu")
    assert (result.tv.exact, result.general.tv.exact) == (sympy.Rational(99, 100), abs(alpha - 1))


def test_the_slopes_of_swish_depend_on_the_sign_of_beta():
    result = derive("x*sigmoid(beta*x)")
    assert [result.alpha_plus.exact.subs(beta, value) for value in (2, 0, -2)] == [1, sympy.S.Half, 0]
    assert [result.C.exact.subs(beta, value) for value in (-2, 0)] == [sympy.pi**2 / 48, 0]
    assert result.g1.exact == sympy.S.Half


def test_breakpoints_in_either_order_give_the_right_moment():
    text = exact("clip(x, a, b)", "m2", mean="mu")
    for low, high in itertools.product((-1, 0.5), repeat=2):
        reference = expected(lambda z, low=low, high=high: min(max(z, low), high) ** 2, 1.5, 0.25, (low, high))
        assert number(text, a=low, b=high, sigma=1.5, mu=0.25) == pytest.approx(reference, rel=1e-10)


def test_a_negative_threshold_leaves_the_identity():
    result = derive("hardshrink(lambd=a)")
    assert [result.tv.exact.subs(a, value) for value in (1, 0, -1)] == [2, 0, 0]
    assert "a > 0, x < -a" in result.to_text()


def test_values_that_leave_the_function_undefined_are_outside_the_domain():
    assert derive("celu(alpha=alpha)").domain == sympy.Ne(alpha, 0)
    assert derive("x/(a + x^2)").domain == (a > 0)


def test_a_formula_that_no_value_defines_is_refused():
    with pytest.raises(InputError, match="not defined"):
        derive("log(x + a)")


def test_a_parameter_named_like_the_standard_deviation_is_refused():
    with pytest.raises(InputError, match="Rename"):
        derive("exp(-x^2/sigma^2)")


@pytest.mark.parametrize(
    ("formula", "function"),
    [
        ("relu(a*x + b)", lambda z, a, b: max(a * z + b, 0)),
        ("abs(a*x + b)", lambda z, a, b: abs(a * z + b)),
        ("max(a*x, -b)", lambda z, a, b: max(a * z, -b)),
    ],
)
def test_a_kink_that_moves_with_two_parameters_is_derived_by_cases(formula, function):
    result = derive(formula)
    for slope, shift in itertools.product((-2, 0, 1), (-1, 3)):
        values = {a: slope, b: shift}
        reference = expected(partial(function, a=slope, b=shift), 1.5, 0, (-shift / (slope or 1),))
        assert float(result.m1.exact.subs({**values, "sigma": 1.5})) == pytest.approx(reference, rel=1e-10)
        # A residual that tends to a constant other than 0 has an unbounded integral.
        assert result.C.exact.subs(values) == (sympy.oo if slope or function(0, slope, shift) else 0)


def test_a_derivative_with_parameters_needs_values_only_where_it_is_taken():
    assert derive("a*log'(1 + x^2)").domain == sympy.true
    assert derive("relu'(x - a) if x != a else 0").m1.exact.subs(a, 0) == sympy.S.Half


def test_a_negative_base_is_allowed_in_the_case_where_its_exponent_is_constant():
    assert derive("(-2)^(a*x)").domain == sympy.Eq(a, 0)
