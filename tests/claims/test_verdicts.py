"""Claims whose truth is known from analysis, or from published constants."""

import json
from pathlib import Path

import mpmath
import pytest
import sympy

import symsig
from tests.claims.decisions import decided
from tests.enclosures import check_encloses

REFERENCE = [json.loads(line) for line in (Path(__file__).parent / "claims.jsonl").read_text("utf-8").splitlines()]

ATTAINED = [
    "exp(x) >= 1 + x",
    "log(x) <= x - 1 for x > 0",
    "sin(x) >= 2*x/pi for x in [0, pi/2]",
    "cosh(x) <= exp(x^2/2)",
    "tanh(x) <= x - x^3/3 + 2*x^5/15 for x >= 0",
    "gelu(x) <= relu(x)",
    "softplus(x) - relu(x) <= log(2)",
    "sin(x) + cos(x) <= sqrt(2)",
    "(x^2 - 2)^2 >= 0",
    "abs(tanh''(x)) <= 4/(3*sqrt(3))",
    "x*log(x) >= -1/e for x > 0",
    "abs(sin(x)) <= abs(x)",
    "swish(x) >= inf(swish)",
    "lipschitz(tanh) <= 1",
    "x^2 <= 1 for x in (-1, 1]",
]
TRUE = [
    "elu(x) > -1",
    "abs(atan(x)) < pi/2",
    "1 - Phi(x) < exp(-x^2/2)/(x*sqrt(2*pi)) for x > 0",
    "(1 + 1/x)^x < e for x > 0",
    "x^2 < 1 for x in (-1, 1)",
    "sin(x)/x < 1 for x != 0",
    "relu'(x) <= 1 for x != 0",
    "elu'(x) <= 1",
    "abs(mish''(x)) < 0.65",
    "0 < sigmoid(x) < 1",
    "x*sigmoid(b*x) <= relu(x) for b > 0",
    "tanh(x) == 2*sigmoid(2*x) - 1",
    "softplus(x) - softplus(-x) == x",
    "hardswish(x) == x*relu6(x + 3)/6",
    "atan(x) + atan(1/x) == pi/2 for x > 0",
    "asin(x^2/(x^2 + 1)) == atan(x^2/sqrt(2*x^2 + 1))",
    "sqrt(x^2 + 2*x + 1) == abs(x + 1)",
    "C(gelu) == 1/4",
    "alpha_plus(telu) == 1",
    "tv(sin) > 10^9",
    "E[G*tanh(G)] == E[tanh'(G)]",
    "m2(relu, s) == s^2/2 for s > 0",
    "m1(sigmoid, s) == 1/2 for s > 0",
    "eta(mish, s) == s^2*g1(mish, s) for s > 0",
    "m2(tanh, s) < s^2 for s > 0",
    "m2(leaky_relu(x, alpha=a), 1) == (1 + a^2)/2",
    "g2(tanh, s) > tanh'(s)/2 for s in [0.5, 2]",
]
FALSE = [
    "mish(x) >= -0.308843",
    "tanh(x) < 1 - 10^-100",
    "exp(pi*sqrt(163)) == 262537412640768744",
    "exp(-10^12*(x - 1234.5678)^2) < 1/2",
    "log(log(x)) < 5 for x > 2",
    "x^2 > 10^-50*x for x > 0",
    "(1 if x == pi else 0) < 1",
    "abs(sin(x)) > 0 for x > 10^6",
    "x + exp(-10^6/x) == x for x in (0, 1)",
    "atan(x) + atan(1/x) == pi/2 for x != 0",
    "asin(x/sqrt(1 + x^2)) == atan(abs(x))",
    "cos(x) != x",
    "m2(tanh, s) < 0.63 for s in [0.5, 2]",
    "g1(mish, s) == 1/2 for s > 0",
    "relu(x + y) == relu(x) + relu(y)",
    "sup(relu) < 10^100",
]


@pytest.mark.parametrize("engine", ["flint", "mpmath"])
@pytest.mark.parametrize("case", REFERENCE, ids=lambda case: case["claim"])
def test_a_reference_claim_gets_its_verdict(case, engine):
    assert symsig.prove(case["claim"], engine=engine, timeout=600).verdict == case["verdict"]


@pytest.mark.parametrize("claim", TRUE)
def test_a_true_claim_is_proved_with_an_argument(claim):
    decision = decided(claim)
    assert decision.verdict == "proved"
    assert len(decision.steps) > 1


@pytest.mark.parametrize("claim", ATTAINED)
def test_an_attained_bound_is_proved_and_its_strict_form_refuted(claim):
    assert decided(claim).verdict == "proved"
    strict = symsig.prove(claim.replace("=", "", 1), timeout=600)
    assert strict.verdict == "refuted"
    assert float(strict.left) == pytest.approx(float(strict.right), abs=1e-14)


@pytest.mark.parametrize("claim", FALSE)
def test_a_false_claim_is_refuted(claim):
    assert decided(claim).verdict == "refuted"


def test_a_witness_is_simple_and_both_sides_are_certified_there():
    decision = symsig.prove("abs(gelu(x) - x*sigmoid(1.702*x)) < 0.015 for x in [-6, 6]", digits=30, timeout=600)
    assert len(decision.witness["x"]) <= 4
    with mpmath.workdps(60):
        point = mpmath.mpf(sympy.Rational(decision.witness["x"]))
        gap = abs(point * mpmath.ncdf(point) - point / (1 + mpmath.exp(-mpmath.mpf("1.702") * point)))
    assert gap > 0.015
    check_encloses(decision.left, gap, 30)
    assert decision.right.exact == sympy.Rational(15, 1000)


@pytest.mark.parametrize(
    ("claim", "place"),
    [
        ("x/x == 1", "at x = 0"),
        ("0*log(x) == 0", "for x < 0"),
        ("(x^2 - 1)/(x - 1) == x + 1", "at x = 1"),
        ("sqrt(x)^2 == x", "for x < 0"),
        ("relu'(x) <= 1", "at x = 0"),
        ("relu'(x^2) == 1", "at x = 0"),
        ("relu'(x) - relu'(x) == 0", "at x = 0"),
        ("relu'(x) <= 1 for x >= 0", "at x = 0"),
        ("relu''(x) == 0", "at x = 0"),
        ("softsign''(x) <= 2", "at x = 0"),
        ("hardshrink'(x) <= 1 for x > 0", "at x = 0.5"),
        ("derivative(sqrt(x^4 + x^2), t)^2 >= 0", "at t = 0"),
        ("derivative(x if x != 1 else 0, t) == 1", "at t = 1"),
        ("relu'(s - 1)*m2(tanh, s) >= 0 for s in [0.5, 2]", "at s = 1"),
        ("0*log(abs(x - cos(x))) < 1", "at x = 0.739085"),
        ("m2(relu, s) == s^2/2 for s >= 0", "at s = 0"),
        ("m1(tanh, s)/m1(tanh, s) == 1 for s > 0", "for s > 0"),
        ("E[1/G] == 0", "(E[1/G] does not exist"),
    ],
)
def test_a_claim_with_an_undefined_side_is_not_proved_and_the_place_is_named(claim, place):
    decision = decided(claim)
    assert decision.verdict == "unknown"
    assert f"undefined {place}" in decision.reason


@pytest.mark.parametrize("claim", ["hardswish'(x) <= 3/2", "asin(x) < 2", "log(x) < x"])
def test_the_range_that_is_suggested_lets_the_claim_be_proved(claim):
    suggestion = decided(claim).reason.split("'")[-2]
    assert symsig.prove(f"{claim} {suggestion}", timeout=600)


def test_agreement_to_many_digits_is_unknown_and_says_how_many():
    decision = symsig.prove("(2 + sqrt(5))^(1/3) - (sqrt(5) - 2)^(1/3) == 1", timeout=600)
    assert decision.verdict == "unknown"
    assert decision.agreeing_digits > 100
    assert str(decision.agreeing_digits) in decision.reason


def test_a_spent_budget_is_unknown_with_the_region_that_is_left():
    decision = symsig.prove("g2(mish, s) <= g4(mish, s) for s > 0", timeout=0.5)
    assert decision.verdict == "unknown"
    assert "time limit" in decision.reason
    assert decision.remaining


def test_a_claim_outside_the_fragment_says_so():
    decision = symsig.prove("x > 0 or x <= 0", timeout=600)
    assert decision.verdict == "unknown"
    assert "supported" in decision.reason


@pytest.mark.parametrize(
    "claim",
    [
        "for all x > 0: tanh(x) < x",
        "∀x∈(0,∞): |tanh x| < x",
        "Tanh(t) < t for t in (0, inf)\r\n",
        r"\tanh(x) \le x \text{ for } x \ge 0",
    ],
)
def test_a_range_is_read_as_people_type_it(claim):
    assert decided(claim)


@pytest.mark.parametrize(
    ("claim", "cause"),
    [
        ("", "empty"),
        ("tanh(x)", "compares two terms"),
        ("x^2 < 1 for x in [1, -1]", "No value of x"),
        ("tanh(x) < x, x > 0", "Type 'for'"),
        ("tanh(x) < 1 for y > 0", "not free"),
        ("pi ≈ 3.14", "tolerance"),
        ("m2(tanh, -1) > 0", "must be positive"),
    ],
)
def test_a_text_that_is_no_claim_is_refused_with_its_cause(claim, cause):
    with pytest.raises(symsig.InputError, match=cause):
        symsig.prove(claim)


def test_a_claim_that_is_tight_as_sigma_vanishes_is_searched_down_to_zero():
    """Jensen's inequality: true, and beyond the methods."""
    assert symsig.prove("g2(tanh, s) >= g1(tanh, s) for s > 0", timeout=1).verdict == "unknown"


@pytest.mark.parametrize(
    "claim",
    [
        "exp(x)*(1 + x/1000)^1000 > x*exp(x) for x in [0, 1]",
        "(1+x^2+cosh(x))^40*exp(x) + (1+x^2+cosh(x))^41*x^2 > 0.1*(1+x^2+cosh(x))^40*x for x in [0, 1]",
    ],
)
def test_a_common_factor_is_not_taken_out_of_what_is_too_long_to_multiply_out(claim):
    assert decided(claim).verdict == "proved"


def test_a_mean_that_is_known_by_symmetry_is_told_from_a_near_miss_without_an_assumption():
    found = decided("E[sigmoid(G)] == 1/2 + 1e-40")
    assert (found.verdict, found.assumed) == ("refuted", ())


def test_an_argument_names_a_case_whose_sign_was_shown_on_another_region():
    """tanh(x) >= x/2 holds on (0, 1), and only on a part of x > 1."""
    found = decided("max(tanh(x) - x/2, 0) >= tanh(x) - x/2 for x in (0, 1) or x > 1")
    regions = [step.region for step in found.steps if step.region.startswith("x > 1")]
    assert sorted(regions) == ["x > 1, x - 2*tanh(x) <= 0", "x > 1, x - 2*tanh(x) >= 0"]


def test_the_tail_of_a_deeply_nested_formula_is_bounded():
    assert decided("(1 + 1/x)^(" * 45 + "1/x" + ")" * 45 + " < 1 + 2/x for x > 1000").verdict == "proved"
