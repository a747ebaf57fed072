"""Left to itself, sympy takes a wrong sign, reduces an angle wrongly or crashes on each of these constants."""

import pickle

import pytest
import sympy

import symsig
from symsig.certified.expressions import constants, opaque
from symsig.certified.expressions.stable_forms import x
from tests.enclosures import check_encloses, mp


def softplus(u):
    return mp.log1p(mp.exp(u))


TINY = mp.mpf(10) ** -100
VALUES = {
    "sqrt((softplus(-200) - exp(-200)/2)^2)": softplus(-200) - mp.exp(-200) / 2,
    "tanh(softplus(-200) - softplus(-300))": mp.tanh(softplus(-200) - softplus(-300)),
    "erf(softplus(-200) + softplus(-300))": mp.erf(softplus(-200) + softplus(-300)),
    "log(softplus(-200) - exp(-200)/2)": mp.log(softplus(-200) - mp.exp(-200) / 2),
    "asin(sin(1e30*softplus(-66)))": mp.asin(mp.sin(10**30 * softplus(-66))),
    "asin(cos(1e40*log(1 + 1e-39)))": mp.asin(mp.cos(10**40 * mp.log1p(mp.mpf(10) ** -39))),
    "asin(sin(2^500))": mp.asin(mp.sin(2**500)),
    "sqrt((pi/2 - asin(1 - 1e-100) - 1e-50)^2)": mp.acos(1 - TINY) - mp.sqrt(TINY),
    "sqrt(1 + 4e-100) - 1": mp.sqrt(1 + 4 * TINY) - 1,
    "(1 + 4e-100)^(1/3) - 1": mp.cbrt(1 + 4 * TINY) - 1,
    "exp(log(1 + 4e-100)/2) - 1": mp.sqrt(1 + 4 * TINY) - 1,
    "sqrt((1 + 4e-100)*pi)": mp.sqrt((1 + 4 * TINY) * mp.pi),
}


@pytest.mark.parametrize("text", VALUES)
def test_an_ill_conditioned_constant_keeps_its_value(text):
    check_encloses(symsig.evaluate(text, 30), VALUES[text], 30)


def test_a_point_that_is_substituted_keeps_its_value():
    formula = sympy.sqrt((sympy.log(1 + sympy.exp(x)) - sympy.exp(x) / 2) ** 2)
    value = opaque.inserted(formula, {x: -200})
    check_encloses(constants.enclose(value, 128), softplus(-200) - mp.exp(-200) / 2, 30)


@pytest.mark.parametrize(
    "claim",
    [
        "asin(sin(1e30*softplus(-66))) <= pi/2",
        "x^2 + 1 > sqrt(1+4e-100)*x",
        "x^2 > 1 + 4e-100 for x > 1.001",
        "softplus(200) - softplus(-200) == 200",
        "sqrt(1 + 4e-100)^2 == 1 + 4e-100",
        "log((1 + sqrt(2))*(sqrt(2) - 1)) == 0",
    ],
)
def test_a_true_claim_about_such_constants_is_proved(claim):
    assert symsig.prove(claim).verdict == "proved"


def test_a_signature_with_the_root_of_a_long_number():
    check_encloses(symsig.signature("sqrt(1+1e-320)*(x + 1)").m1, mp.sqrt(1 + mp.mpf(10) ** -320), 15)


def test_the_root_of_a_long_number_in_a_tail():
    check_encloses(symsig.signature("sqrt((1 + 4e-100)*(1 + x^2))").m2, 2 + 8 * TINY, 15)


def test_a_primitive_that_needs_the_root_of_a_long_number_is_done_without():
    check_encloses(symsig.signature("1/(1 + 4e-100 + x^2)").C, mp.pi / 2 / mp.sqrt(1 + 4 * TINY), 15)


@pytest.mark.parametrize(
    ("text", "form"),
    [
        ("softplus(-200)", "log(exp(-200) + 1)"),
        ("log(exp(1e-30))", f"1/{10**30}"),
        ("sin(1e30*pi)", "0"),
        ("asin(sin(3))", "-3 + pi"),
        ("sqrt(8e100)", f"{2 * 10**50}*sqrt(2)"),
        ("sqrt((2^89 - 1)^2)", str(2**89 - 1)),
    ],
)
def test_a_closed_form_is_written_as_sympy_would(text, form):
    assert symsig.evaluate(text).to_dict()["exact"] == form


def test_a_hidden_constant_serves_a_users_own_code():
    exact = pickle.loads(pickle.dumps(symsig.evaluate("softplus(-20)"))).exact
    assert exact.doit() == sympy.log(1 + sympy.exp(-20))
    assert float(exact) == pytest.approx(float(softplus(-20)), rel=1e-14, abs=0)
    assert sympy.latex(exact) == sympy.latex(exact.doit())


def test_a_peak_next_to_zero_is_not_guessed_at():
    claim = "sup(abs(gelu(x) - (4.4e-16 + 0.5000000000000001*x + 0.2*x^2)), -1, 1) < 1"
    assert symsig.prove(claim).verdict == "proved"
