"""Values of closed terms, against mpmath and against closed forms from the literature."""

import mpmath
import pytest
import sympy

import symsig
from tests.enclosures import check_encloses

mp = mpmath.mp.clone()
mp.dps = 45


def average(function):
    return mp.quad(lambda z: function(z) * mp.npdf(z), mp.linspace(-16, 16, 17))


def silu(z):
    return z / (1 + mp.exp(-z))


@pytest.mark.parametrize("engine", ["flint", "mpmath"])
@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("1/sqrt(m2(silu, 1))", lambda: 1 / mp.sqrt(average(lambda z: silu(z) ** 2))),
        ("E[tanh(G)^4]", lambda: average(lambda z: mp.tanh(z) ** 4)),
        ("m1(tanh, sigma=2, mean=1)", lambda: average(lambda z: mp.tanh(2 * z + 1))),
        ("inf(swish)", lambda: -mp.lambertw(1 / mp.e)),
        ("softplus(1000) - 1000", lambda: mp.log1p(mp.exp(-1000))),
    ],
)
def test_a_term_is_enclosed_to_its_digits(term, expected, engine):
    check_encloses(symsig.evaluate(term, 25, engine, timeout=600), expected(), 25)


def test_the_precision_rises_when_a_term_cancels():
    slope = average(lambda z: 2 * z * mp.tanh(z) * mp.sech(z) ** 2)
    check_encloses(symsig.evaluate("m2(tanh, 1 + 10^-40) - m2(tanh, 1)", timeout=600), slope / 10**40, 15)


@pytest.mark.parametrize(
    ("term", "form"),
    [
        ("m2(gelu, 1)", "1/3 + 1/(2*sqrt(3)*pi)"),
        ("E[relu(G)^2]/E[relu(G)]^2", "pi"),
        ("C(swish)", "pi**2/12"),
        ("sup(x*exp(-x), 0, inf)", "exp(-1)"),
        ("sup(abs(sigmoid''(x)))", "sqrt(3)/18"),
    ],
)
def test_a_closed_form_is_given(term, form):
    assert sympy.simplify(symsig.evaluate(term, timeout=600).exact - sympy.sympify(form)) == 0


@pytest.mark.parametrize(
    ("term", "places"),
    [
        ("lipschitz(gelu)", [("at", 2**0.5)]),
        ("sup(tanh)", [("from below", float("inf"))]),
        ("lipschitz(hardswish)", [("from below", 3)]),
        ("lipschitz(relu)", [("on", 0)]),
        ("sup(x^2, -1, 1)", [("at", -1), ("at", 1)]),
        (
            "sup(sin(x)/(1 + x^2))",
            [("at", float(mp.findroot(lambda t: (1 + t * t) * mp.cos(t) - 2 * t * mp.sin(t), 1)))],
        ),
    ],
)
def test_an_extreme_is_located(term, places):
    found = [(place.how, float(place.x)) for place in symsig.evaluate(term, timeout=600).locations]
    assert found == [(how, pytest.approx(point, abs=1e-14)) for how, point in places]


@pytest.mark.parametrize(
    ("term", "constant", "holding"),
    [
        ("1/sqrt(m2(silu, 1))", "1.6791767923989418", 3),
        ("pi", "3.14159", 6),
        ("pi", "3.1416", 5),
        ("pi", "3.1415", 5),
        ("pi", "3.1417", 4),
        ("-2/3", "-0.67", 2),
        ("pi", "22", 0),
    ],
)
def test_the_digits_of_a_printed_constant_are_counted(term, constant, holding):
    assert symsig.evaluate(term, against=constant, timeout=600).against.holding == holding


@pytest.mark.parametrize(
    ("term", "kind"),
    [
        ("E[exp(G^2)]", "infinite"),
        ("sup(relu)", "infinite"),
        ("E[1/G]", "undefined"),
        ("E[sqrt(G)]", "undefined"),
        ("relu'(0)", "undefined"),
        ("sup(relu) - sup(exp)", "undefined"),
        ("sup(m2(tanh, x))", "unknown"),
    ],
)
def test_a_term_without_a_finite_value_gets_no_number(term, kind):
    assert symsig.evaluate(term, timeout=600).kind == kind


@pytest.mark.parametrize(("term", "cause"), [("gelu(x)", "no value"), ("1 < 2", "symsig prove"), ("E[1 + x]", "G")])
def test_a_text_that_is_no_closed_term_is_refused(term, cause):
    with pytest.raises(symsig.InputError, match=cause):
        symsig.evaluate(term)
