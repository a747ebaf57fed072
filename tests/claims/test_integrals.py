"""The term integrate(f, low, high): its values, its claims, its equations and its spellings."""

import pytest

import symsig
from symsig.language.claims import read_claim
from tests.claims.decisions import decided
from tests.enclosures import check_encloses, mp

ref = mp.clone()
ref.dps = 60


@pytest.mark.parametrize(
    ("term", "expected", "is_exact"),
    [
        ("integrate(x^2, 1, 0)", -ref.mpf(1) / 3, True),
        ("integrate(sign(x - 1/3), 0, sqrt(2))", ref.sqrt(2) - ref.mpf(2) / 3, True),
        ("integrate(log(x)/sqrt(x), 0, 1)", -4, True),
        ("integrate(1/(1 + x^2), -inf, inf)", ref.pi, True),
        ("integrate(tanh(x)^2*exp(-abs(x))/2, -inf, inf)", 2 - ref.pi / 2, True),
        ("integrate(exp(-x^2), 30, inf)", ref.sqrt(ref.pi) * ref.erfc(30) / 2, True),
        ("integrate(x^(-1.01), 1, inf)", 100, True),
        ("integrate(1/(1 + x^4), 0, inf)", ref.pi / ref.sqrt(8), False),
        ("integrate(x^x, 0, 1)", ref.nsum(lambda n: -((-n) ** -n), [1, ref.inf]), False),
        ("integrate(exp(-x)/sqrt(x), 0, inf)", ref.sqrt(ref.pi), False),
        ("integrate(sin(x)/x, 0, inf)", ref.pi / 2, False),
        ("integrate(sin(x)^2/x^2, -inf, 0)", ref.pi / 2, False),
        ("integrate(sin(1/x), 0, 1)", ref.sin(1) - ref.ci(1), False),
        ("integrate(x, 0, integrate(2*x, 0, 2))", 8, True),
    ],
)
def test_an_integral_has_its_known_value(term, expected, is_exact):
    value = symsig.evaluate(term, digits=25, timeout=600)
    check_encloses(value, expected, 25)
    assert (value.kind == "exact") == is_exact


@pytest.mark.parametrize(
    ("term", "outcome"),
    [
        ("integrate(1/x, 0, 1)", "inf"),
        ("integrate(1/x, inf, 1)", "-inf"),
        ("integrate(1/x^2, -1, 1)", "inf"),
        ("integrate(sin(x)^2/x, 1, inf)", "inf"),
        ("integrate(1/x, -1, 1)", "undefined"),
        ("integrate(tanh, -inf, inf)", "undefined"),
        ("integrate(sin, 0, inf)", "undefined"),
        ("integrate(sqrt(x), -1, 1)", "undefined"),
        ("integrate(1/(x*log(x)^2), 2, inf)", "unknown"),  # it converges, too slowly for the envelopes
    ],
)
def test_no_principal_value_is_taken(term, outcome):
    value = symsig.evaluate(term)
    assert (value.text if value.kind == "infinite" else value.kind) == outcome


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("integrate(1/sqrt(x), 0, 1) == 2", "proved"),
        ("integrate(exp(-t^4), 0, x) <= x for x >= 0", "proved"),
        ("integrate(exp(-t^4), 0, x) <= x", "refuted"),
        ("integrate(sigmoid, -inf, x) == softplus(x)", "proved"),
        ("integrate(exp(-a*t), 0, inf) == 1/a for a > 0", "proved"),
        ("integrate(exp(-a*t), 0, inf) == 1/a for a != 0", "refuted"),
        ("integrate(tanh, a, b) <= b - a for a < b", "proved"),
        ("1.1114 < integrate(sqrt(1 + x^3), 0, 1) < 1.1115", "proved"),
        ("0.6214 < integrate(exp(-x)*atan(x), 0, inf) < 0.6215", "proved"),
        ("integrate(exp(-x)*atan(x), 0, inf) < 0.6214", "refuted"),
    ],
)
def test_the_verifier_redoes_an_integral(claim, verdict):
    decision = decided(claim)
    assert decision.verdict == verdict
    assert symsig.verify(decision.certificate).verdict == "verified"
    assert not decision.assumed or "!=" in claim


def test_an_integral_that_the_verifier_cannot_redo_is_listed():
    decision = decided("integrate(sin(x)/x, 0, inf) > 1.57")
    assert (decision.verdict, len(decision.assumed)) == ("proved", 1)


def test_an_integral_without_a_value_proves_nothing():
    assert decided("integrate(1/x, -1, 1) == 0").verdict == "unknown"


@pytest.mark.parametrize(
    ("equation", "expected"),
    [("integrate(tanh, 0, a) == 1", ref.acosh(ref.e)), ("integrate(1/(1 + (a*x)^2), inf, 0) == -1", ref.pi / 2)],
)
def test_an_end_or_a_parameter_is_solved_for(equation, expected):
    check_encloses(symsig.solve(None, equation, start={"a": 1})["a"], expected, 15)


@pytest.mark.parametrize(
    "typed",
    [
        "integrate(t*a, (t, 0, oo))",
        "Integral(x*a, x, 0, ∞)",
        "sympy.integrate(x*a, (x, 0, np.inf))",
        "integrate(x*a, [0, inf])",
    ],
)
def test_the_usual_spellings_are_read_alike(typed):
    assert read_claim(f"{typed} > a").text == "integrate(x*a, 0, inf) > a"


def test_an_integrand_without_its_variable_stays_a_constant_when_its_text_is_read_again():
    text = read_claim("integrate(a, (t, 0, 2)) == 2*a").text
    assert symsig.prove(text).verdict == "proved"


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("integrate(x, x)", "two ends"),
        ("integrate(x*y, (x, 0, 1), (y, 0, 1))", "one variable"),
        ("integrate(x*t, 0, x)", "Either x or t"),
        ("integrate(x, 1 + 1, 0, 1)", "not the name of a variable"),
    ],
)
def test_an_unclear_integral_is_refused(typed, cause):
    with pytest.raises(symsig.InputError, match=cause):
        symsig.prove(f"{typed} > 0")
