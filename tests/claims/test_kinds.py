"""Claims in several variables, with varying means and kernels, and on thin sets. Their truth is known from analysis."""

import json
import re
from fractions import Fraction
from pathlib import Path

import pytest

from symsig.arithmetic.interval import UNIT, ZERO, Interval
from symsig.arithmetic.models import Model
from symsig.claims.search.varying_kernels import Series
from symsig.verify.certificates import document, read
from tests.claims.decisions import decided
from tests.enclosures import bounds

KINDS = Path(__file__).parent / "kinds.jsonl"
CASES = [json.loads(line) for line in KINDS.read_text("utf-8").splitlines()]


@pytest.mark.parametrize("case", [case for case in CASES if case.get("quick")], ids=lambda case: case["claim"])
def test_a_claim_gets_its_verdict_and_a_certificate(case):
    """The benchmark decides the others too."""
    decision = decided(case["claim"])
    assert decision.verdict == case["verdict"]
    assert read(document(decision.certificate.to_json())).judgement().verdict == case["verdict"]


@pytest.mark.parametrize(("offset", "verdict"), [("0", "proved"), ("0.01*c^2", "refuted")])
def test_the_series_of_a_kernel_follows_its_known_formula(offset, verdict):
    """With a parameter in the function, no closed form is sought."""
    formula = "2/pi*asin(a^2*c/sqrt((1 + 2*a^2)*(1 + a^2/2)))"
    claim = f"abs(kernel(erf(a*x), 1, 0.5, c) - {formula} - {offset}) < 0.0005 for a in [0.9, 1], c in [-0.25, 0.25]"
    decision = decided(claim)
    assert decision.verdict == verdict
    assert decision.assumed


def test_the_rest_of_the_series_counts_at_a_negative_correlation():
    """K = c³, of which two terms are known to be 0, and the later coefficients to add up to 1."""
    series, c = Series([Model.of(ZERO, 4)] * 2, UNIT), Interval.of(Fraction(-1, 2))
    assert -0.26 < bounds(series.value(Model.of(c, 4)).range())[0] <= -1 / 8
    assert not series.slope(c).finite


def test_a_varying_mean_needs_no_assumption():
    decision = decided("m2(tanh, s, mu) < 0.56 for s in [0.9, 1], mu in [0.9, 1]")
    assert (decision.verdict, decision.assumed) == ("proved", ())


@pytest.mark.parametrize(
    "claim", ["kernel(tanh, 1, 1, c) < 1 for c in [0, 2]", "kernel(exp(x^2), 1, 1, c) > 0 for c in [0, 0.5]"]
)
def test_a_kernel_without_a_value_proves_nothing(claim):
    assert decided(claim).verdict == "unknown"


def test_the_factors_of_a_kernel_may_have_series_of_different_lengths():
    """Only the first has a fixed law. As f is even and grows with |x|, the kernel is at least E[f(G)²] = 0.36."""
    assert decided("kernel(tanh(x^2), 1, s, -1) > 0.3 for s in [1, 1.05]").verdict == "proved"


def test_no_sign_is_assumed_where_a_hypothesis_fails():
    """By Gauss–Hermite quadrature, the kernel is 0.2746 at s = t = 2."""
    decision = decided("kernel(tanh, s, t, 0.5) < 0.24 for s in [0.5, 2], t in [0.5, 2], s^2 + t^2 < 2")
    signs = [statement for statement in decision.assumed if "< 0 for" in statement]
    assert signs and not any(re.search(r"s <= 2, .* t <= 2$", statement) for statement in signs)
    assert read(document(decision.certificate.to_json())).judgement().verdict == "proved"
