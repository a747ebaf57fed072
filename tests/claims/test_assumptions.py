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
