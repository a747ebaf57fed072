"""Closed forms of the Gaussian coordinates."""

import math

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Rational, asin, pi, sqrt

from symsig.activation import Activation
from symsig.certified.expressions.accuracy import enclosure_of
from symsig.certified.expressions.constants import enclose
from symsig.certified.quantities.special import sealed
from symsig.coordinates.request import Request
from symsig.coordinates.signature.gaussian_values import moments
from symsig.exact.algebra.forms import MU, SIGMA, NoClosedForm
from symsig.exact.integrals.moments import moment
from symsig.values import expression_text
from tests.benchmarks.closed_forms import ACTIVATIONS, MOMENTS
from tests.exact.independent import expected, number


def form(act, name, sigma=SIGMA, mean=0):
    return moment(Activation(act).structure, name, sympy.S(sigma), sympy.S(mean))


def is_closed(structure, name, mean):
    try:
        moment(structure, name, SIGMA, mean)
    except NoClosedForm:
        return False
    return True


def test_at_least_42_of_the_68_common_moments_are_closed_and_36_with_a_symbolic_mean():
    structures = [Activation(act).structure for act in ACTIVATIONS]
    assert sum(is_closed(s, name, sympy.S.Zero) for s in structures for name in MOMENTS) >= 42
    assert all(is_closed(s, name, MU) for s in structures[:9] for name in MOMENTS)


def test_gelu_has_the_second_moment_that_a_person_would_write():
    q = SIGMA**2
    assert form("gelu", "m2").value == q / 4 + q * asin(q / (1 + q)) / (2 * pi) + q**2 / (
        pi * (1 + q) * sqrt(1 + 2 * q)
    )


@pytest.mark.parametrize(
    ("act", "name", "mean", "value"),
    [
        ("tanh", "m1", 0, 0),
        ("sigmoid", "m1", 0, Rational(1, 2)),
        ("swish", "g1", 0, Rational(1, 2)),
        ("softplus", "g1", 0, Rational(1, 2)),
        ("gelu_tanh", "g1", 0, Rational(1, 2)),
        ("x/(1 + exp(-3*x))", "eta", 0, SIGMA**2 / 2),
        ("tanh(x - 2) + x", "m1", 2, 2),
        ("cbrt(x)", "m1", 0, 0),
    ],
)
def test_symmetry_about_the_mean_settles_what_no_rule_integrates(act, name, mean, value):
    assert form(act, name, mean=mean).value == value


@pytest.mark.parametrize(
    ("act", "name", "sigma", "mean"),
    [
        ("tanh", "m1", SIGMA, 1),
        ("tanh", "m1", SIGMA, MU),
        ("swish", "g1", SIGMA, Rational(1, 10**30)),
        ("tanh(x) + 1e-40*sigmoid(x)^2", "m1", SIGMA, 0),
        ("sinh(x^3)", "m1", SIGMA, 0),
        ("1/x if x != 0 else 0", "m1", SIGMA, 0),
        ("x*exp(x^2)", "m1", 1, 0),
        ("exp(x^2/2)", "m1", 1, 0),
    ],
)
def test_a_broken_symmetry_or_a_divergent_integral_has_no_closed_form(act, name, sigma, mean):
    with pytest.raises(NoClosedForm):
        form(act, name, sigma, mean)


def test_a_moment_that_diverges_for_large_sigma_carries_its_condition():
    found = form("exp(x^2)", "m1")
    assert (found.value, found.conditions) == (1 / sqrt(1 - 2 * SIGMA**2), (1 - 2 * SIGMA**2 > 0,))


def cdf(z):
    return math.erfc(-z / math.sqrt(2)) / 2


@pytest.mark.parametrize(("sigma", "mean"), [(0.6, 1.25), (2, -0.75)])
@pytest.mark.parametrize(
    ("act", "function", "kinks"),
    [
        ("gelu", lambda z: z * cdf(z), ()),
        ("hardswish", lambda z: z * min(max(z / 6 + 0.5, 0), 1), (-3, 3)),
        ("exp(x - 1) if x < 0.7 else 2 - x", lambda z: math.exp(z - 1) if z < 0.7 else 2 - z, (0.7,)),
        ("relu(x + 1)*cos(2*x - 1)", lambda z: max(z + 1, 0) * math.cos(2 * z - 1), (-1,)),
        ("Phi(1 - 2*x) + erf(x)", lambda z: cdf(1 - 2 * z) + math.erf(z), ()),
    ],
)
def test_the_text_of_a_second_moment_evaluates_to_the_quadrature_of_scipy(act, function, kinks, sigma, mean):
    text = expression_text(form(act, "m2", mean=MU).value)
    reference = expected(lambda z: function(z) ** 2, sigma, mean, kinks)
    assert number(text, sigma=sigma, mu=mean) == pytest.approx(reference, rel=1e-10)


NUMBERS = st.sampled_from(["1", "2", "(-1)", "0.5", "(-1.5)", "(-0.25)"])
LINES = st.builds("({}*x + {})".format, NUMBERS, NUMBERS)
FACTORS = st.one_of(
    LINES,
    st.builds("{}({})".format, st.sampled_from(["exp", "sin", "cos", "relu", "abs"]), LINES),
    st.builds("exp(-{}^2)".format, LINES),
)
PRODUCTS = st.builds("{}*{}".format, FACTORS, FACTORS)
ERRORS = st.builds("{}({})".format, st.sampled_from(["erf", "Phi", "erfc"]), LINES)
CASES = st.one_of(
    st.tuples(
        st.builds("{} if x < {} else {}".format, PRODUCTS, NUMBERS, FACTORS), st.sampled_from(["m1", "g1", "eta"])
    ),
    st.tuples(st.builds("{} + {}".format, FACTORS, FACTORS), st.sampled_from(["m2", "g2"])),
    st.tuples(st.builds("{}*{}*{}".format, LINES, ERRORS, ERRORS), st.sampled_from(["m1", "g1", "eta"])),
    st.tuples(st.builds("relu({})*{}".format, LINES, ERRORS), st.sampled_from(["m1", "g1", "eta"])),
)


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(CASES, st.sampled_from(["0.35", "1.1", "1.9"]), st.sampled_from(["0", "0.83", "-1.37"]))
def test_the_closed_form_of_a_random_formula_lies_in_its_certified_enclosure(case, sigma, mean):
    activation, name = Activation(case[0]), case[1]
    found = moment(activation.structure, name, SIGMA, MU if mean != "0" else sympy.S.Zero)
    derived = enclose(sealed(found.value.xreplace({SIGMA: Rational(sigma), MU: Rational(mean)})), 100)
    value = dict(moments(activation, [name], Request.of(sigma, mean, digits=20)))[name]
    assert value.kind in ("exact", "certified")
    assert derived.has_bits(80) or derived.width_exponent < -80
    assert not derived.below(enclosure_of(value)) and not enclosure_of(value).below(derived)
