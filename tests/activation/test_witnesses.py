"""A formula is undefined only where a witness shows it, and a method that fails gives `unknown`."""

import mpmath
import pytest
import sympy

import symsig
from symsig.errors import DomainError


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("derivative(log(x), 1e-7)", "10**7"),
        ("derivative(log(x - 1), 1 + 1e-400)", "10**400"),
        ("derivative(log'(x), 1e-8)", "-10**16"),
        ("derivative(1/(x - 3), 3 - 1e-9)", "-10**18"),
        ("derivative(sqrt(1e-20 - x^2), 0)", "0"),
        ("derivative(x + x^2*sin(1/x) if x != 0 else 0, 0)", "1"),
        ("(-2)^log2(4)", "4"),
        ("(-2)^(-log2(8))", "-1/8"),
        ("0^(log2(4) - 2)", "1"),
        ("(-1)^(2*m2(relu))", "-1"),
        ("derivative(x^log2(8), -1)", "3"),
        ("m1(x^log2(4))", "1"),
        ("m1(0^(x^2))", "0"),
        ("m1(sqrt'(exp(x)))", "exp(1/8)/2"),
        ("E[log'(G^2)*G^2]", "1"),
    ],
)
def test_a_term_with_a_value_gets_it(term, expected):
    assert symsig.evaluate(term).exact == sympy.sympify(expected)


@pytest.mark.parametrize(
    ("formula", "function"),
    [
        ("log'(1 + x^2)", lambda z: 1 / (1 + z * z)),
        ("tan'(tanh(x))", lambda z: mpmath.sec(mpmath.tanh(z)) ** 2),
        ("log'(2 + sin(x))", lambda z: 1 / (2 + mpmath.sin(z))),
    ],
)
def test_a_differentiated_function_needs_a_value_only_near_those_of_its_argument(formula, function):
    expected = mpmath.quad(lambda z: function(z) * mpmath.npdf(z), mpmath.linspace(-12, 12, 13))
    assert float(symsig.evaluate(f"m1({formula})")) == pytest.approx(float(expected), rel=1e-13)


@pytest.mark.parametrize(
    "term",
    [
        "(-2)^log2(5)",
        "(-2)^(log2(4) + 1e-40)",
        "0^(1 - log2(4))",
        "derivative(x^1.5, 0)",
        "derivative((-2)^x, 2)",
        "derivative(x*sin(1/x) if x != 0 else 0, 0)",
        "E[(-2)^G]",
        "E[0^G]",
        "E[log'(G)]",
    ],
)
def test_a_term_without_a_value_is_undefined(term):
    assert symsig.evaluate(term).kind == "undefined"


@pytest.mark.parametrize(
    "term", ["m1((-1)^sign(sin(x)))", "m1((-1)^(sin(x)^2 + cos(x)^2))", "m1(sqrt(sin(x)) if sin(x) > 0 else 0)"]
)
def test_a_term_whose_value_is_not_found_is_unknown(term):
    assert symsig.evaluate(term).kind == "unknown"


@pytest.mark.parametrize(
    ("formula", "place"),
    [
        ("log'(x - 5)", "for x < 5"),
        ("log'((x - 3)^2)", "at x = 3"),
        ("sqrt'(relu(x - 2))", "for x < 2"),
        ("log'(sin(x))", r"for -5\*pi < x < -4\*pi"),
        ("0^(x + 1)", "for x < -1"),
        ("(-2)^x", "but perhaps at isolated points"),
    ],
)
def test_the_witness_is_a_value_of_x(formula, place):
    with pytest.raises(DomainError, match=place):
        symsig.Activation(formula).structure  # noqa: B018 - a slow check is finished on first use


@pytest.mark.parametrize(
    "claim", ["(-2)^x == 4 for x == 2", "0^x == 0 for x > 0", "x^x > 0 for x >= 0", "log'(x^2) > 0 for x != 0"]
)
def test_a_claim_needs_values_only_in_its_range(claim):
    assert symsig.prove(claim).verdict == "proved"


def test_a_range_keeps_the_isolated_points_at_which_a_power_has_a_value():
    assert symsig.prove("x > 0 for x^x > 0 and x != 0").verdict != "proved"  # it fails at x = -2
