import json

import pytest
import sympy

import symsig
from symsig.coordinates import Request
from symsig.dynamics.variance.criticality import _jumps_agree
from tests.dynamics.test_variance_map import GELU, TANH, check_starts_with, gelu_m2, mp
from tests.enclosures import check_encloses


@pytest.mark.parametrize("text", TANH)
def test_the_edge_of_chaos_of_tanh(text):
    (point,) = symsig.critical(text, "0.3")
    check_starts_with(point.sigma_w, "1.39558397515")
    assert (point.sigma_b2.exact, point.stability) == (sympy.Rational(9, 100), "stable")


@pytest.mark.parametrize("engine", ["mpmath", "flint"])
@pytest.mark.parametrize("text", GELU)
def test_gelu_is_critical_at_one_positive_variance_and_at_zero(text, engine):
    point, origin = result = symsig.critical(text, digits=30, engine=engine)
    q = (3 + mp.sqrt(17)) / 2
    weight = 1 / mp.diff(gelu_m2, q)
    check_encloses(point.q, q, 30)
    check_encloses(point.sigma_w2, weight, 30)
    check_encloses(point.sigma_b2, q - weight * gelu_m2(q), 30)
    assert result.complete and (origin.q.exact, origin.sigma_w2.exact, origin.sigma_b2.exact) == (0, 4, 0)


@pytest.mark.parametrize(("text", "weight"), [("relu", 2), ("(x + |x|)/2", 2), ("max(x, x/2)", sympy.Rational(8, 5))])
def test_a_rectifier_is_critical_at_every_variance(text, weight):
    (entry,) = json.loads(symsig.critical(text).to_json())
    assert (entry["sigma_w2"]["exact"], entry["sigma_b2"]["exact"]) == (str(weight), "0")
    assert entry["q"]["kind"] == "undefined"
    with_bias = symsig.critical(text, "0.3")
    assert with_bias.complete and not with_bias


def test_a_kink_counts_in_the_slope():
    # For φ = max(x, −1), M′ − G is −p(1) at every q: there is no critical point but the origin.
    result = symsig.critical("max(x, -1)")
    assert result.complete and [point.q.exact for point in result] == [0]


def test_an_exponential_has_its_edge_of_chaos_one_above_the_bias():
    check_encloses(symsig.critical("exp(x/4)", "0.5")[0].q, mp.mpf("16.25"), 15)


def test_a_point_that_needs_a_negative_bias_is_left_out():
    result = symsig.critical("sqrtsoftplus")
    assert not result and any("negative" in note for note in result.notes)


def test_the_gains_of_gelu_differ_and_the_usual_one_repels():
    gains = {gain.name: gain for gain in reversed(symsig.gains("gelu", digits=25))}
    m2, m1 = gelu_m2(mp.mpf(1)), 1 / mp.sqrt(4 * mp.pi)
    check_encloses(gains["1/sqrt(m2)"].gain, 1 / mp.sqrt(m2), 25)
    check_encloses(gains["1/sqrt(m2)"].slope, mp.diff(gelu_m2, 1) / m2, 25)
    check_encloses(gains["1/std"].gain, 1 / mp.sqrt(m2 - m1**2), 25)
    centred_slope = mp.diff(lambda q: gelu_m2(q) - q**2 / (2 * mp.pi * (1 + q)), 1) / (m2 - m1**2)
    check_encloses(gains["1/std"].slope, centred_slope, 25)
    check_encloses(gains["1/g2"].gain, (mp.mpf(1) / 3 + 2 / (3 * mp.sqrt(3) * mp.pi)) ** -0.5, 25)
    assert gains["1/sqrt(m2)"].stability == "unstable" and gains["critical"].stability == "marginal"


def test_a_gain_that_no_bias_can_hold_has_no_fixed_point():
    gain = next(gain for gain in symsig.gains("sigmoid") if gain.name == "1/g2")
    assert gain.gain.kind == "certified" and gain.sigma_b2.kind == gain.slope.kind == "undefined"


@pytest.mark.parametrize("bias", ["0.3", "20"])
def test_the_edge_of_chaos_is_found_among_all_variances(bias):
    """For erf, m2 = 2·asin(2q/(1 + 2q))/π and g2² = 4/(π·√(1 + 4q))."""
    square = mp.mpf(bias) ** 2
    q = mp.findroot(lambda q: square + mp.asin(2 * q / (1 + 2 * q)) * mp.sqrt(1 + 4 * q) / 2 - q, square + 1)
    (point,) = result = symsig.critical("erf", bias)
    check_encloses(point.q, q, 15)
    assert result.complete


def test_a_far_edge_of_chaos_is_not_ruled_out():
    """For φ(x) = max(x, −a), it lies a² times as far out as for a = 1, if the bias is a times as large."""
    (near,), (far,) = symsig.critical("max(x, -1)", "0.3"), symsig.critical("max(x, -30)", 9)
    assert float(far.q) == pytest.approx(900 * float(near.q), rel=1e-14)


@pytest.mark.parametrize(
    ("text", "bias"), [("softplus", "0.3"), ("x + 1", 0), ("hardshrink", None), ("threshold", "0.1")]
)
def test_there_may_be_no_critical_point_at_any_variance(text, bias):
    result = symsig.critical(text, bias)
    assert result.complete and not result


def test_a_jump_towards_zero_is_not_ruled_out_by_signs():
    """For the second, M′ − G is the density at 1 times 1 − 3/(2q), which does change sign."""
    verdicts = [_jumps_agree(symsig.Activation(f"x if x > 1 else {low}"), Request.of()) for low in (0, 2)]
    assert verdicts == [True, False]
