"""`certify` vouches only for what is true in the kernel's sense, where every term has a real value."""

import pytest

from tests.checker.replaying import block


def certified(formula):
    """As a step, so that the statement gate, which has checks of its own, plays no part."""
    return block("show true", f"have {formula} by certify")


@pytest.mark.parametrize(
    "formula",
    [
        "x*sin(exp(x)) is tame",
        "gelu'' is tame",
        "elu' is a primitive of elu''",
        "sin(x)/x tends to 0 as x -> oo",
        "1/log(x) tends to 0 as x -> oo",
        "for all t: softplus'(2*t, beta=2) == sigmoid(4*t)",
        "for all t: tanh(t) > 1/2 implies t > 1/2",
        "for all s > 0: g1(swish, s) == 1/2",
        "C(gelu) == 1/4",
    ],
)
def test_a_true_claim_is_certified(formula):
    outcome = certified(formula)
    assert outcome.verdict == "proved", outcome.failure


@pytest.mark.parametrize(
    "formula",
    [
        "exp(sqrt(abs(x))) is tame",
        "(log(abs(x)) if x != 0 else 0) is tame",
        "(sin(1/x)/x if x != 0 else 0) is tame",
        "sin(x) tends to 0 as x -> oo",
        "(1 if x < 10^30 else 0) tends to 1 as x -> oo",
        "tanh(x) tends to 1 + 10^-60 as x -> oo",
        "for all t: not (t > 0) implies t < 0",
        "for all x, y: y >= 0 implies exp(x)*y > 0",
    ],
)
def test_a_false_claim_is_rejected(formula):
    outcome = certified(formula)
    assert outcome.verdict == "rejected"
    assert "is false" in outcome.failure.message


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("for all t: 1/t <= 0 implies t < 0", "not shown to be defined everywhere"),
        ("for all t: sqrt(t) <= 1 implies t >= 0", "not shown to be defined everywhere"),
        ("for all t: selu'(t) >= 0 implies t != 0", "not shown to be defined everywhere"),
        ("for all t: t/t == 1", "undefined"),
        ("for all t: selu'(t) > 0", "undefined"),
        ("selu' is a primitive of selu''", "is false"),
        ("tanh is a primitive of sigmoid'", "its own derivative"),
        ("sin(x)/sin(x) tends to 1 as x -> oo", "defined far out"),
        ("E[exp(G^2)] > 1", "tame"),
        ("for all s > 0: E[1/(s*G)^2] > 1", "tame"),
        ("tv(sin) > 1", "infinite"),
    ],
)
def test_what_has_no_real_value_somewhere_is_not_certified(formula, cause):
    outcome = certified(formula)
    assert outcome.verdict != "proved"
    assert cause in outcome.failure.message


@pytest.mark.parametrize("formula", ["round(2.4) == 2", "interp(0.5, [0, 1], [0, 2]) == 1"])
def test_a_quantiser_or_a_table_is_refused_by_name(formula):
    assert f"a script has no {formula.partition('(')[0]}" in certified(formula).failure.message
