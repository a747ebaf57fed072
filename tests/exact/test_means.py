"""Rational pieces, Hermite coefficients and any mean, against plain quadrature."""

import json

import mpmath
import pytest
import sympy
from typer.testing import CliRunner

import symsig
from symsig.certified.expressions.constants import enclose
from symsig.certified.quantities.special import Dawson, sealed
from symsig.cli.main import app
from symsig.exact.algebra.facts import NO_FACTS
from symsig.exact.pieces.parametric import parameter

mp = mpmath.mp.clone()
mp.dps = 25
VALUES = {"sigma": "4/5", "mu": "1/3", "a": "3/2"}
SIGMA, MU, A = (mp.mpf(sympy.S(text).p) / sympy.S(text).q for text in VALUES.values())


def mean(function, cut=0):
    return mp.quad(lambda g: function(g) * mp.npdf(g), [-12, -3, cut, 3, 12])


def check(text, expected):
    """The text is what JSON holds, and sympy evaluates it."""
    number = sympy.sympify(text).subs({name: sympy.S(value) for name, value in VALUES.items()}).evalf(25)
    assert abs(mp.mpf(str(sympy.re(number))) - expected) < 1e-18


def elu(z):
    return z if z > 0 else mp.expm1(z)


@pytest.mark.parametrize(
    ("text", "function", "name", "power"),
    [
        ("softsign", lambda z: z / (1 + abs(z)), "m2", 2),
        ("softsign", lambda z: (1 + abs(z)) ** -2, "g1", 1),
        ("x if x > 0 else x/(2 + x^2)", lambda z: z if z > 0 else z / (2 + z**2), "m1", 1),
        ("(x^3 + 1)/(x^2 + x + 1)", lambda z: (z**3 + 1) / (z**2 + z + 1), "m2", 2),
    ],
)
def test_rational_pieces_have_closed_forms(text, function, name, power):
    found = symsig.derive(text).to_data()["coordinates"][name]["exact"]
    check(found, mean(lambda g: function(SIGMA * g) ** power))


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("E[elu(sigma*G)^4]", lambda: mean(lambda g: elu(SIGMA * g) ** 4)),
        ("E[relu'(mu + sigma*G)*G^2]", lambda: mean(lambda g: g**2 * (MU + SIGMA * g > 0), -MU / SIGMA)),
        ("E[(relu(a*G) - E[relu(a*G)])^3]", lambda: mean(lambda g: (max(A * g, 0) - A * mp.npdf(0)) ** 3)),
        ("m1(elu, sigma)/m2(elu, sigma)", lambda: mean(lambda g: elu(SIGMA * g)) / mean(lambda g: elu(SIGMA * g) ** 2)),
        ("E[1/(1 + (mu + sigma*G)^2)]", lambda: mean(lambda g: 1 / (1 + (MU + SIGMA * g) ** 2))),
    ],
)
def test_any_mean_is_derived(term, expected):
    result = CliRunner().invoke(app, ["derive", term, "--format", "json"])
    assert result.exit_code == 0
    check(json.loads(result.stdout)["exact"], expected())


def test_a_mean_without_a_form_has_its_digits_and_a_pole_is_not_integrated_through():
    (answer,) = symsig.derive("E[tanh(G)^2]").quantities["mean"].answers
    assert answer.kind == "none" and abs(float(answer.value) - mean(lambda g: mp.tanh(g) ** 2)) < 1e-15
    assert symsig.derive("E[1/(G - 1)^2]").exact == sympy.oo
    assert symsig.derive("E[1/G]").quantity("mean").kind == "undefined"
    assert symsig.derive("E[relu(sigma*G)^2]", sigma=2).exact == 2


@pytest.mark.parametrize(
    ("term", "options", "words"),
    [
        ("E[relu(x*G)]", {}, "depends on x"),
        ("tv(gelu) + E[G^2]", {}, "Only means"),
        ("E[relu(G)]", {"series": 2}, "of an activation"),
        ("E[log(G)]", {}, "not defined"),
        ("relu", {"hermite": -1}, "whole number"),
    ],
)
def test_bad_input_is_refused_with_its_cause(term, options, words):
    with pytest.raises(symsig.InputError, match=words):
        symsig.derive(term, **options)


@pytest.mark.parametrize(("text", "function"), [("elu", elu), ("atan(x)", mp.atan)])
def test_hermite_coefficients_have_closed_forms(text, function):
    polynomials = (lambda g: 1, lambda g: g, lambda g: g**2 - 1, lambda g: g**3 - 3 * g)
    found = symsig.derive(text, hermite=3).to_data()["hermite"]
    for n, (data, polynomial) in enumerate(zip(found, polynomials, strict=True)):
        check(data["exact"], mean(lambda g, he=polynomial: function(SIGMA * g) * he(g)) / mp.sqrt(mp.factorial(n)))


@pytest.mark.parametrize("argument", ["1/1000000", "7/10", "-3", "15", "-40", "-900", "10**6"])
def test_dawson_and_ei_are_enclosed_by_series_near_and_far(argument):
    fine, z = mpmath.mp.clone(), sympy.S(argument)
    fine.dps = 80
    point = fine.mpf(z.p) / z.q
    dawson = fine.sqrt(fine.pi) / 2 * fine.exp(-(point**2)) * fine.erfi(point)
    for constant, expected in ((Dawson(z), dawson), (sympy.Ei(z), fine.ei(point))):
        found = enclose(sealed(constant), 100)
        assert fine.mpf(found.lo) <= expected <= fine.mpf(found.hi) and found.has_bits(90)


def test_the_sign_of_a_parameter_settles_that_of_its_exponential():
    b = parameter("b")
    positive = NO_FACTS.assuming(b, 1)
    assert positive.known(sympy.exp(b) - 1) == 1 and positive.known(2 * sympy.exp(b) + b - 2) == 1
    assert positive.known(sympy.exp(b) - 2) is None
    conditions = [answer.condition for answer in symsig.derive("elu(a*x + b)").C.answers]
    assert len(conditions) > 3 and not any(condition.has(sympy.exp) for condition in conditions)


def test_printing_a_long_constant_evaluates_no_root_of_the_printer(monkeypatch):
    """sympy sorts a sum by the values of its constants, and fails on these only after a long time."""
    form, asked = symsig.derive("E[selu(sigma*G)]"), []
    original = sympy.Expr.__complex__
    monkeypatch.setattr(sympy.Expr, "__complex__", lambda self: asked.append(str(self)) or original(self))
    assert "erfc(1/sqrt(2))" in form.text and not any("_Root" in text for text in asked)


def test_poles_that_meet_are_a_case_of_their_own():
    found = symsig.derive("E[1/((sigma^2 + G^2)*(1 + G^2))]").exact
    (sigma,) = found.free_symbols
    assert abs(float(found.subs(sigma, 1)) - mean(lambda g: (1 + g**2) ** -2)) < 1e-14
