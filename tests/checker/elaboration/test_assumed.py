"""A theorem lists what the verifier did not check behind its certified claims."""

import csv
import json

import pytest

import symsig
from symsig.report.proofs.checks import Checks
from tests.checker.replaying import block, outcomes


@pytest.mark.parametrize(
    ("formula", "assumed"),
    [
        ("for all t: tanh(t) < 1", ()),
        ("gelu is tame", ("gelu(x) is tame",)),
        ("elu is a primitive of elu'", ("elu(x) is a primitive of elu'(x)",)),
        ("tanh(x) tends to 1 as x -> oo", ("tanh(x) tends to 1 as x -> oo",)),
        ("sup(tanh) < 2", ("sup(tanh) is finite",)),
        ("E[tanh(G)^2] < 1/2", ("tanh(x) is tame",)),
    ],
)
def test_a_fact_of_the_numerical_layers_alone_is_assumed(formula, assumed):
    assert block(f"show {formula}", "qed by certify").assumed == assumed


def test_the_bound_from_a_total_variation_is_assumed():
    outcome = block(
        "show variation_at_most(gelu', 2)", "have tv(gelu) <= 2 by certify", "qed by total_variation(gelu, 2)"
    )
    assert any(statement.startswith("for all M: tv(gelu) <= M implies") for statement in outcome.assumed)


def test_the_verifiers_assumptions_reach_a_later_theorem_in_every_format():
    (statement,) = symsig.prove("C(gelu) == 1/4").assumed
    _, later = outcomes("""
        theorem first
          show C(gelu) == 1/4
          qed by certify
        theorem later
          show C(gelu) < 1
          qed by first
    """)
    result = Checks([later])
    assert statement in json.loads(result.to_json())[0]["assumed"]
    assert statement in next(csv.DictReader(result.to_csv().splitlines()))["assumed"]
    for text in (result.to_text(), result.to_markdown(), result.to_latex(), Checks([later], proof=True).to_text()):
        assert text.count("Assumed, and not checked") == len(later.assumed)


def test_a_theorem_at_an_activation_lists_the_hypotheses_that_were_certified():
    result = symsig.check(only="eta_is_scaled_g1", activation="gelu")
    assert "derivative(x*Phi(x), x) is tame" in json.loads(result.to_json())[0]["assumed"]
    assert "Assumed, and not checked by the verifier: derivative(x*Phi(x), x) is tame." in result.to_text()
