import json

import mpmath
import pytest

import symsig
from tests.enclosures import bounds, check_digits, check_encloses

mp = mpmath.mp.clone()
mp.dps = 45

GELU = ["gelu", "x*(1 + erf(x/sqrt(2)))/2"]
TANH = ["tanh", "(exp(2x) - 1)/(exp(2x) + 1)"]


def gelu_m2(q):
    return q / 4 + q * mp.asin(q / (1 + q)) / (2 * mp.pi) + q**2 / (mp.pi * (1 + q) * mp.sqrt(1 + 2 * q))


def check_starts_with(value, figures):
    check_digits(value, 15)
    assert all(mpmath.nstr(end, 30).startswith(figures) for end in bounds(value))


@pytest.mark.parametrize("engine", ["mpmath", "flint"])
@pytest.mark.parametrize("text", GELU)
def test_gelu_has_two_fixed_points_and_then_none(text, engine):
    result = symsig.propagate(text, "1.45", "0.3", 30, engine)
    assert result.complete and [point.stability for point in result.fixed_points] == ["stable", "unstable"]
    weight = mp.mpf("1.45") ** 2
    for point, guess in zip(result.fixed_points, (0.3611322829, 1.4440203332), strict=True):
        q = mp.findroot(lambda q: weight * gelu_m2(q) + mp.mpf("0.09") - q, guess)
        slope = weight * mp.diff(gelu_m2, q)
        check_encloses(point.q, q, 30)
        check_encloses(point.slope, slope, 30)
        check_encloses(point.variance_depth, 1 / abs(mp.log(slope)), 30)
        check_encloses(point.drift_bound, mp.sqrt(2 / mp.pi / q) / 4, 30)
    beyond = symsig.propagate(text, "1.5", "0.3", engine=engine)
    assert beyond.complete and not beyond.fixed_points


@pytest.mark.parametrize("text", TANH)
def test_tanh_is_chaotic_at_its_one_fixed_point(text):
    (point,) = symsig.propagate(text, "1.5", "0.3").fixed_points
    check_starts_with(point.q, "0.96084427974")
    check_starts_with(point.chi, "1.06098126414")
    assert (point.stability, point.phase, point.drift_bound.kind) == ("stable", "chaotic", "infinite")


def test_two_fixed_points_that_nearly_merge_are_told_apart():
    # They merge where the map touches the diagonal.
    def touching(q, weight):
        return weight * gelu_m2(q) + mp.mpf("0.09") - q, weight * mp.diff(gelu_m2, q) - 1

    edge = mp.sqrt(mp.findroot(touching, (0.7, 2.15))[1])
    below, above = (symsig.propagate("gelu", mp.nstr(edge + step, 20), "0.3") for step in (-1e-9, 1e-9))
    assert (len(below.fixed_points), len(above.fixed_points), below.complete, above.complete) == (2, 0, True, True)


def test_a_far_fixed_point_is_not_missed():
    result = symsig.propagate("gelu", "sqrt(2)", "0.01")
    far = mp.findroot(lambda q: 2 * gelu_m2(q) + mp.mpf("1e-4") - q, (1e7, 2e7), solver="anderson")
    assert result.complete and len(result.fixed_points) == 2
    check_encloses(result.fixed_points[1].q, far, 15)


def test_relu_has_a_line_of_fixed_points_at_its_critical_gain():
    (line,) = (result := symsig.propagate("relu", "sqrt(2)")).fixed_points
    assert result.complete and line.q.kind == "undefined" and "every q" in line.q.reason
    assert (line.slope.exact, line.chi.exact, line.stability, line.phase) == (1, 1, "marginal", "critical")
    assert not symsig.propagate("relu", "sqrt(2)", "1e-12").fixed_points
    assert [point.q.exact for point in symsig.propagate("relu", 1, 3).fixed_points] == [18]


@pytest.mark.parametrize(
    ("text", "sigma_w", "stabilities"),
    [
        ("tanh", "0.9", ["stable"]),
        ("tanh", "1", ["marginal"]),
        ("tanh", "1.1", ["unstable", "stable"]),
        ("sign(x)", "2", ["unstable", "stable"]),
        ("x^2", "1", ["stable", "unstable"]),
    ],
)
def test_zero_is_a_fixed_point_without_bias(text, sigma_w, stabilities):
    result = symsig.propagate(text, sigma_w)
    assert result.complete and result.fixed_points[0].q.exact == 0
    assert [point.stability for point in result.fixed_points] == stabilities


def test_a_negative_slope():
    (point,) = symsig.propagate("exp(-x^2/2)", "sqrt(12)").fixed_points
    check_encloses(point.q, 4, 15)
    check_encloses(point.slope, mp.mpf(-4) / 9, 15)


def test_a_search_that_cannot_cover_every_variance_says_so():
    result = symsig.propagate("mish(x + 1/7)", "1.2", "0.3", timeout=1e-9)
    data = json.loads(result.to_json())
    assert not result.complete and not result.is_decided and data["complete"] is False
    assert data["searched"]["to"] != "inf"


def test_layers_follow_the_closed_form():
    layers, q = symsig.propagate("gelu", "1.7", "0.1", start=2, layers=12).layers, mp.mpf(2)
    assert len(layers) == 13
    for layer in layers:
        mean = q / mp.sqrt(2 * mp.pi * (1 + q))
        check_encloses(layer.q, q, 15)
        check_encloses(layer.mean, mean, 15)
        assert abs(mean - mp.sqrt(q / (2 * mp.pi))) <= layer.drift_bound.lower
        q = mp.mpf("1.7") ** 2 * gelu_m2(q) + mp.mpf("0.01")


def test_layers_may_start_from_zero():
    layers = symsig.propagate("cos(x)", 1, start=0, layers=2).layers
    assert [layer.q.exact for layer in layers[:2]] == [0, 1]
    check_encloses(layers[2].q, (1 + mp.exp(-2)) / 2, 15)


@pytest.mark.parametrize(
    "settings", [{"sigma_w": 0}, {"sigma_b": -1}, {"start": -1}, {"layers": -1}, {"layers": 10**9}]
)
def test_a_bad_setting_is_refused(settings):
    with pytest.raises(symsig.InputError):
        symsig.propagate("relu", **{"sigma_w": 1} | settings)


@pytest.mark.parametrize("sigma_w", ["1.5335", "1.5336"])
def test_a_fixed_point_just_beside_one_is_found(sigma_w):
    _, point = (result := symsig.propagate("gelu", sigma_w)).fixed_points
    check_encloses(point.q, mp.findroot(lambda q: mp.mpf(sigma_w) ** 2 * gelu_m2(q) - q, 1), 15)
    assert result.complete


def test_a_step_forgets_the_variance_at_once_and_its_jump_is_noted():
    (point,) = (result := symsig.propagate("step", 2, 1)).fixed_points
    check_encloses(point.q, 3, 15)
    assert (point.slope.exact, point.variance_depth.exact, point.chi.exact) == (0, 0, 0)
    assert result.is_decided and any("jumps" in note for note in result.notes)


def test_an_unbounded_slope_gives_a_finite_or_an_infinite_chi():
    """For |x|^p without a bias, χ = p²/(2p − 1) at the fixed point if p > 1/2."""
    check_encloses(symsig.propagate("abs(x)^(3/4)", 1, digits=6).fixed_points[1].chi, 1.125, 6)
    point = symsig.propagate("sqrt(abs(x))", 1, digits=6).fixed_points[1]
    check_encloses(point.q, 2 / mp.pi, 6)
    assert (point.chi.kind, point.phase) == ("infinite", "chaotic")


def test_a_drift_bound_with_too_few_digits_still_has_bounds_of_its_own(monkeypatch):
    """At q = 100 it is C·√(2/(100π)), far from the bounds on C."""
    wide = symsig.Value("unknown", mpmath.mpf(1), mpmath.mpf(2), reason="it was cut short")
    monkeypatch.setattr("symsig.dynamics.variance.layers.compensation", lambda *_: wide)
    found = symsig.propagate("relu", 1, start=100, layers=1).layers[0].drift_bound
    assert (found.kind, found.reason) == ("unknown", "it was cut short")
    assert list(map(float, bounds(found))) == pytest.approx([0.0797884561, 0.1595769122])
