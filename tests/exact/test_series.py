"""Asymptotic expansions, and the relations that stand in for closed forms."""

import math

import pytest
import sympy
from sympy import oo, pi, sqrt

from symsig.api.derivations import derive
from tests.exact.independent import expected

sigma, g1, m1, m2, eta, mu = sympy.symbols("sigma g1 m1 m2 eta mu")


def expansion(result, subject, limit):
    return next(series for series in result.series if (series.subject, series.limit) == (subject, limit))


def test_the_mean_slope_of_tanh_has_its_known_expansions():
    result = derive("tanh", series=2)
    large = sqrt(2 / pi) / sigma * (1 - pi**2 / (24 * sigma**2))
    assert sympy.expand(expansion(result, g1, oo).expression - large) == 0
    assert (expansion(result, g1, 0).expression, expansion(result, g1, 0).remainder) == (1 - sigma**2, sigma**4)
    assert "asymptotic" in result.to_text()


@pytest.mark.parametrize(
    ("act", "function", "mean"),
    [
        ("softsign", lambda z: z / (1 + abs(z)), 0),
        ("softplus", lambda z: max(z, 0) + math.log1p(math.exp(-abs(z))), 0),
        ("tanh(x) if x < 1 else 2", lambda z: math.tanh(z) if z < 1 else 2, 0.5),
    ],
)
def test_the_error_of_an_expansion_is_of_the_stated_order(act, function, mean):
    result = derive(act, mean, series=2)
    numbers = {each.symbol: float(each.value) for each in result.definitions}
    for limit, scales in ((0, (0.02, 0.04)), (oo, (30, 60))):
        series = expansion(result, m2, limit)
        ratios = [
            (
                expected(lambda z: function(z) ** 2, s, mean, (-30, 0, 1, 30))
                - series.expression.subs({**numbers, sigma: s})
            )
            / series.remainder.subs(sigma, s)
            for s in scales
        ]
        assert float(ratios[0]) == pytest.approx(float(ratios[1]), rel=0.25)


def test_a_coordinate_with_a_closed_form_gets_no_series():
    assert derive("relu", series=3).series == ()


def test_relations_connect_the_coordinates_that_stay_open():
    assert {(r.left, r.right) for r in derive("tanh").relations} == {(m2, 1 - g1), (eta, sigma**2 * g1)}
    assert {(r.left, r.right) for r in derive("sigmoid", "mu").relations} == {
        (m2, m1 - g1),
        (eta, mu * m1 + sigma**2 * g1),
    }


def test_a_jump_adds_its_term_to_steins_identity():
    (relation, *_) = derive("tanh(x) + step(x)").relations
    assert sympy.expand(relation.right - sigma**2 * g1 - sigma / sqrt(2 * pi)) == 0


def test_a_shifted_logistic_has_short_coefficients():
    (found,) = (s for s in derive("softplus(2*x - 1)", series=2).series if str(s.subject) == "g1" and s.limit != 0)
    assert found.terms == (1, -1 / (sqrt(2 * pi) * sigma))


def test_the_first_moment_of_a_derivative_comes_from_the_function():
    """TeLU's slope has no primitive by the rules, but φ is one: the term in 1/σ vanishes."""
    (found,) = (s for s in derive("telu", series=2).series if str(s.subject) == "g1" and s.limit != 0)
    assert found.terms[1].as_coeff_exponent(sigma)[1] == -3
