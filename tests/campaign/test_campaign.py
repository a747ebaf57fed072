"""The short campaign, and that it notices what it is meant to."""

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

import symsig
from symsig.arithmetic.interval import Interval
from symsig.certified.expressions.accuracy import Accuracy, enclosure_of
from symsig.certified.quantities import extrema
from symsig.coordinates.signature import closed_forms, compensation, gaussian_values
from tests.campaign import claims, fine_oracle, oracle, scripts, signatures, texts
from tests.campaign.__main__ import recorded, summary

VERDICTS = {"proved", "refuted", "rejected", "unknown", "refused"}
SMOOTH = 4  # tanh(softplus(x)) at 5 digits, with no closed form
SHAPELY = 284  # mish(x) at 6 digits


@pytest.mark.parametrize("seed", range(16, 25))
def test_a_random_formula_is_decided_and_contradicts_nothing(seed):
    result = signatures.trial(seed)
    assert (result["outcome"], result["details"]) == ("decided", [])
    assert result["compared"]["floats"] >= 5 and result["compared"]["engines"] + result["compared"]["closed forms"] == 9


def test_the_floats_set_no_upper_bound_where_a_piece_is_too_narrow_for_them():
    """At x = −5.5 the V dips 1e-13 below Φ. Its slopes add 4/5 to twice the peak of the density."""
    function = signatures.case(410982)[0]
    assert function.text == "min(Phi(1.0*x-1.8), abs(0.2*x+1.1))"
    assert float(symsig.signature(function.text, only="tv").tv) == pytest.approx(0.8 + (2 / math.pi) ** 0.5, rel=1e-12)
    assert oracle.shape(function)["tv"][1] == math.inf and fine_oracle.shape(function) == {}


@pytest.mark.parametrize(
    ("seed", "text", "tv"),
    [(408230, "min(relu(-0.2*x-1.7), Phi(x))", 0.4), (419748, "min(sign(1/(1+(-0.7*x)^2)), x)", 1)],
)
def test_the_floats_give_no_ten_digits_where_two_kinks_share_a_float_or_a_sign_is_lost(seed, text, tv):
    """The first has the slope −1/5 on a piece 5e-17 wide, and is nearly flat elsewhere. The other is min(1, x)."""
    function = signatures.case(seed)[0]
    assert (function.text, float(symsig.signature(text, only="tv").tv)) == (text, pytest.approx(tv, rel=1e-12))
    with np.errstate(all="ignore"):
        assert fine_oracle.shape(function) == {} and oracle.shape(function).get("tv", (0, math.inf))[1] >= tv


def test_the_floats_give_no_ten_digits_where_rounding_makes_up_a_piece():
    function = signatures.case(412610)[0]
    assert function.text == "max(sign(x), 1/(1+(x)^2))"
    assert float(symsig.signature(function.text, only="tv").tv) == pytest.approx(3 * 3**0.5 / 4, rel=1e-12)
    assert fine_oracle.shape(function) == {}


def test_random_texts_are_answered_or_refused():
    assert {texts.trial(seed)["outcome"] for seed in range(80)} == {"answered", "refused"}


def test_damaged_scripts_get_a_verdict_or_are_refused():
    assert {"rejected", "refused"} <= {scripts.trial(seed)["outcome"] for seed in range(8)} <= VERDICTS


def test_claims_and_terms_of_known_truth_get_no_wrong_answer(monkeypatch):
    monkeypatch.setattr(claims, "SECONDS", 3)
    results = {seed: claims.trial(seed) for seed in range(100)}
    assert {seed: result["details"] for seed, result in results.items() if result["details"]} == {}
    outcomes = [result["outcome"] for result in results.values()]
    assert {"proved", "refuted", "undefined", "evaluated"} <= set(outcomes)
    assert outcomes.count("unknown") <= 20


@pytest.mark.parametrize(
    ("case", "answer"),
    [
        (claims.Case("x^2 > 0", False), symsig.Decision("proved", "")),
        (claims.Case("x/x == 1", None), symsig.Decision("proved", "")),
        (claims.Case("x^2 >= 0", True), symsig.Decision("refuted", "")),
        (claims.Case("x^2 >= 0", True), symsig.Decision("unknown", "", reason="a side is undefined at x = 0")),
    ],
)
def test_a_wrong_verdict_is_noticed(monkeypatch, case, answer):
    monkeypatch.setattr(claims, "case", lambda seed: case)
    assert claims.trial(0)["outcome"] != "wrong"
    monkeypatch.setattr(symsig, "prove", lambda *_, **__: answer)
    assert claims.trial(0)["outcome"] == "wrong"


def test_a_value_that_is_slightly_off_is_noticed(monkeypatch):
    monkeypatch.setattr(claims, "case", lambda seed: claims.Case("pi + 1e-24", value=+claims.mp.pi))
    assert claims.trial(0)["outcome"] == "wrong"


def test_an_enclosure_that_is_slightly_off_is_found_by_the_other_engine(monkeypatch):
    honest = signatures.compute

    def shifted(*arguments, **options):
        found = honest(*arguments, **options)
        enclosure = enclosure_of(found.m1)
        return replace(
            found, m1=Accuracy(found.digits).certified(enclosure + Interval.of(1).shifted(enclosure.width_exponent))
        )

    monkeypatch.setattr(signatures, "compute", shifted)
    result = signatures.trial(SMOOTH)
    assert result["outcome"] == "wrong"
    assert any(detail.startswith("m1") and "certified" in detail.split("against")[1] for detail in result["details"])


def test_a_fault_that_both_engines_share_is_found_by_floats(monkeypatch):
    true = gaussian_values.integrand
    monkeypatch.setattr(gaussian_values, "integrand", lambda name, law: true("m1" if name == "m2" else name, law))
    result = signatures.trial(SMOOTH)
    assert (result["outcome"], [detail.split(":")[0] for detail in result["details"]]) == ("wrong", ["m2"])


@pytest.mark.parametrize(("name", "home", "function"), [("tv", extrema, "variation"), ("C", compensation, "maximum")])
def test_a_shared_fault_in_the_tenth_digit_of_tv_or_c_is_found_by_floats(monkeypatch, name, home, function):
    honest = signatures.trial(SHAPELY)
    assert honest["outcome"] == "decided" and honest["compared"][f"floats, {name} to 10 digits"] == 1
    monkeypatch.setattr(closed_forms, "exact_shape", lambda activation, name, value: value)  # it would notice too
    true = getattr(home, function)
    monkeypatch.setattr(home, function, lambda *arguments: true(*arguments) * (1 + Fraction(1, 5 * 10**9)))
    symsig.clear_caches()
    try:
        details = signatures.trial(SHAPELY)["details"]
    finally:
        symsig.clear_caches()
    assert any(detail.startswith(name) and "float" in detail for detail in details)


def test_a_run_that_was_killed_in_the_middle_of_a_line_goes_on(tmp_path):
    whole = '{"part": "texts", "seed": 1}\n'
    (path := tmp_path / "results.jsonl").write_text(whole + '{"part": "te')
    assert list(recorded(path)) == [("texts", 1)] and path.read_text() == whole


@pytest.mark.parametrize(
    ("outcomes", "fails"),
    [
        ([], False),
        (["unknown"], False),
        (["unknown", "stopped"], True),
        (["wrong"], True),
        (["crash"], True),
        (["hang"], True),
    ],
)
def test_a_fault_or_half_a_percent_of_unknowns_fails_the_campaign(outcomes, fails):
    common = {"part": "formulas", "seed": 0, "input": "x", "details": [], "tame": True, "seconds": 1}
    records = [common | {"outcome": outcome} for outcome in (outcomes + ["decided"] * 400)[:400]]
    assert summary(records) == fails
