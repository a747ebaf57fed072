"""A statement means what a mathematician reads in it, and routine steps need no help."""

import pytest

from symsig import InputError, check
from tests.checker.replaying import block

TRUE = {
    "a name after a decimal": "real f|show 0.5f + 0.5f == f",
    "the power rule at 0": "real p|let f(x) = x^p|assume p == 1|show f'(0) == 1",
    "the power rule at 0, above 1": "real p|let f(x) = x^p|assume p > 1|show f'(0) == 0|example p = 2",
    "the slope of the logarithm": "show log'(2) == 1/2",
    "another Gaussian": "show E[G1^2] == 1|qed by gaussian_moments",
    "a sum of Gaussians": "show E[(G1 + G2)^2] == 2|qed by gaussian_moments",
    "a certified implication": "show not (gelu(-2) <= 0 implies gelu(-2) <= gelu(-1))|qed by certify",
    "a framework's setting": 'show gelu(1, approximate="tanh") < gelu(1)|qed by certify',
    "a range with two ends": "show x^2 < x for all x > 0 and x < 1",
}


@pytest.mark.parametrize("name", TRUE)
def test_a_true_statement_is_proved_and_not_refuted(name):
    outcome = block(*TRUE[name].split("|"), imports="gaussian")
    assert outcome.verdict == "proved", outcome.failure
    assert block(*TRUE[name].replace("example", "witness").split("|"), kind="refutation", imports="gaussian").failure


NOT_ESTABLISHED = {
    "the slope of the normal distribution function": ("let m(b) = E[1 if G < b else 0]|show m'(0) > 0", "under E"),
    "the same, through a definition": ("show g1(E[1 if G1 < x else 0], 1) > 0", "under E"),
    "the same, through a witness": ("function f|show f'(0) > 0|{} f = E[1 if G < x else 0]", "under E"),
    "a slope outside the domain": ("show log'(-1) == -1", "follow"),
    "a cube root at 0": ("let f(x) = x^(1/3)|show f'(0) == 0", "follow"),
    "a certified implication": ("show gelu(-2) <= 0 implies gelu(-2) <= 1/0|qed by certify", ""),
    "a mean with round brackets": ("show E(1) == 1", "square brackets"),
}


@pytest.mark.parametrize("name", NOT_ESTABLISHED)
@pytest.mark.parametrize(("kind", "keyword"), [("theorem", "example"), ("refutation", "witness")])
def test_a_statement_without_a_sure_meaning_gets_no_verdict(name, kind, keyword):
    script, message = NOT_ESTABLISHED[name]
    assert message in block(*script.format(keyword).split("|"), kind=kind).failure.message


@pytest.mark.parametrize("formula", ["x^2 < 0 for all x > 0 and 1 == 2", "for all x > 0, y > x: x*y < 0"])
def test_a_range_that_goes_on_past_its_variable_is_refused(formula):
    with pytest.raises(InputError, match="goes on past its variables"):
        block("real y", f"show {formula}")


def test_a_false_citation_is_blamed_when_the_numbers_contradict_it(tmp_path):
    lines = ["function phi", "assume phi is tame", "show E[2*phi(G)] == 2", 'have E[phi(G)] == 1 by cite("A rumour")']
    (tmp_path / "own.proof").write_text("\n ".join(["theorem own", *lines]))
    result = check(tmp_path, activation="tanh")
    assert result[0].verdict == "rejected" and "Fails: what it cites" in result.to_text()
