"""A branch needs a value only where it is taken."""

import pytest

import symsig


@pytest.mark.parametrize(
    "idle", ["1/0", "log(-1)", "relu'(0)", "E[1/G]", "m2(tanh, -1)", "alpha_plus(x*sin(x))", "C(x^2)"]
)
@pytest.mark.parametrize("condition", ["pi < 3", "m1(relu) < 0"])
def test_a_branch_that_is_not_taken_needs_no_value(idle, condition):
    term = f"({idle} if {condition} else 3)"
    assert symsig.evaluate(term).exact == 3
    assert symsig.prove(f"{term} == 3", timeout=600)


@pytest.mark.parametrize("term", ["1/0 if pi > 3 else 3", "E[1/G] if m1(relu) > 0 else 3", "1 if log(-1) > 0 else 1"])
def test_the_condition_and_the_branch_that_is_taken_need_one(term):
    assert symsig.evaluate(term).kind == "undefined"
    assert "undefined" in symsig.prove(f"({term}) < 5", timeout=600).reason


@pytest.mark.parametrize(
    "claim",
    [
        "(log(x) if x > 0 else 0) <= abs(x)",
        "(m2(relu, s) if s > 0 else 0) == relu(s)^2/2",
        "(E[1/G] if x^2 < 0 else 1) == 1",
        "E[sqrt(G) if G > 0 else 0] > 0.41",
        "x == where(x > 0, sqrt(x)^2, 1/0) for x > 0",
        "for x > 0: x = 2*where(x > 0, u, 1/0) where u = x/2",
        "where(x > 0, x, -x) = abs(x)",
    ],
)
def test_a_claim_is_proved_branch_by_branch(claim):
    assert symsig.prove(claim, timeout=600)


def test_a_branch_that_is_taken_at_one_point_counts():
    assert "undefined at x = 0" in symsig.prove("(1/x if x >= 0 else 0) >= 0", timeout=600).reason
