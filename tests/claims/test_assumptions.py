"""How much of what is proved rests on the verifier alone."""

import pytest

from tests.claims.decisions import decided
from tests.claims.test_docs import ROWS
from tests.claims.test_verdicts import ATTAINED, REFERENCE, TRUE

BASIC = [
    "mish(x) >= -0.31",
    "abs(tanh(x)) <= abs(x)",
    "softplus(x) > relu(x)",
    "log(cosh(x)) <= x^2/2",
    "m2(telu, 1) < 0.6",
]


@pytest.mark.parametrize("claim", BASIC)
def test_a_basic_claim_is_proved_with_nothing_assumed(claim):
    assert (decided(claim).verdict, decided(claim).assumed) == ("proved", ())


def test_nine_in_ten_true_claims_are_proved_with_nothing_assumed():
    listed = [*ROWS, *((case["claim"], case["verdict"]) for case in REFERENCE)]
    claims = {*BASIC, *TRUE, *ATTAINED, *(claim for claim, verdict in listed if verdict == "proved")}
    others = sorted(claim for claim in claims if not decided(claim) or decided(claim).assumed)
    assert len(claims) > 50
    assert len(others) <= len(claims) / 10, others


def test_an_assumed_value_names_the_hypotheses_that_it_needs():
    """Without a·b < 1/2 the correlation passes 1, where the formula has no value."""
    (statement,) = decided("kernel(relu, 1, 1, a*b) < 0.6 for a in [0, 2], b in [0, 2], a*b < 0.5").assumed
    assert statement.endswith("for 0 <= a <= 2, 0 <= b <= 2, 2*a*b - 1 < 0, a*b - 1 <= 0")


@pytest.mark.parametrize(
    ("gap", "condition", "needed"),
    [("a - b", "(a > b + 1 or a >= b)", "a - b >"), ("a - E[tanh(G)^2]*b", "a > E[tanh(G)^2]*b", "b*E[tanh(G)^2] > 0")],
)
def test_an_assumed_value_names_the_sign_that_opened_an_absolute_value(gap, condition, needed):
    """Each formula is false at a = 0 and b = 1, which lies in the cells."""
    found = decided(f"kernel(relu, abs({gap}) + 1, 1, 0.5) > 0 for a in [0, 2], b in [1, 2], {condition}")
    assert found.verdict == "proved" and found.assumed
    assert all(needed in statement.partition(" for ")[2] for statement in found.assumed), found.assumed


def test_a_mean_inside_an_integral_keeps_its_gaussian_in_a_statement():
    claim = "integrate(tanh(t + E[tanh(G)^2]*s), (t, 0, 1)) + kernel(tanh, 1, 1, s) > 0.1 for s in [0.1, 0.5]"
    assert "integrate(tanh(s*E[tanh(G)^2] + t), (t, 0, 1))" in decided(claim).assumed[-1]
