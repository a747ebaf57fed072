"""Parameters without values: their cases, and the conditions in the answer."""

import itertools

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
