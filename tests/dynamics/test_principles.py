import json
from dataclasses import replace

import mpmath
import pytest

import symsig
from symsig import Comparison, Value
from symsig.dynamics.design.principles import verdicts
from tests.report.records import certified, exact, relu


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("relu", "meets borderline misses meets meets"),
        ("tanh", "meets meets meets meets misses"),
        ("exp(x)", "misses misses misses misses misses"),
        ("0.8*x", "borderline borderline meets meets meets"),
    ],
)
def test_where_an_activation_stands(text, expected):
    assert list(verdicts(symsig.signature(text, "sqrt(2)")).values()) == expected.split()


@pytest.mark.parametrize(
    ("tv", "expected"),
    [
        (certified("5"), "unknown"),
        (exact("5"), "borderline"),
        (exact("5 - exp(-100)"), "meets"),
        (Value("unknown"), "unknown"),
        (Value("unknown", mpmath.mpf(6), mpmath.inf), "misses"),
        (Value("unknown", mpmath.mpf(1), mpmath.mpf(4)), "meets"),
        (Value("estimate", mpmath.mpf(1), mpmath.mpf(1)), "unknown"),
    ],
)
def test_only_bounds_and_closed_forms_decide_and_saving_changes_nothing(tv, expected):
    signature = relu(tv=tv)
    assert verdicts(signature)["kernel"] == expected
    assert verdicts(symsig.loads(signature.to_json())) == verdicts(signature)


def test_a_narrow_enclosure_is_not_zero_and_a_lower_bound_is_not_finite():
    tiny = mpmath.mpf("1e-40")
    found = verdicts(relu(m1=Value("certified", -tiny, tiny), C=Value("unknown", tiny, mpmath.inf)))
    assert (found["bias_drift"], found["tails"]) == ("unknown", "unknown")


def test_a_comparison_shows_them_as_advice():
    comparison = Comparison([relu(), replace(relu(g2=exact("1")), activation="steep")])
    assert ["contraction:", "g2", "<", "0.8", "meets", "misses"] in map(str.split, comparison.to_text().splitlines())
    assert "guarantees nothing" in comparison.to_text() and "principle" not in relu().to_text()
    advice = json.loads(comparison.to_json())[1]["design_advice"]
    assert len(advice) == 5 and advice["contraction"] == {"test": "g2 < 0.8", "verdict": "misses"}
