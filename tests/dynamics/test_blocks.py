"""Residual blocks, norms and dropout, against sampled networks and against formulas worked by hand."""

import math

import numpy as np
import pytest
import sympy
from scipy.special import expit

import symsig
from tests.enclosures import check_encloses, mp

BLOCKS = {
    "plain": {},
    "residual": {"residual": True, "branch_scale": 0.6},
    "layer norm": {"norm": "layer"},
    "rms norm": {"norm": "rms"},
    "dropout": {"dropout": 0.25},
    "all": {"residual": True, "branch_scale": 1.5, "norm": "layer", "dropout": 0.25},
}
WEIGHT, BIAS, START, C, LAYERS, WIDTH, NETWORKS = 1.4, 0.3, 2, 0.6, 3, 500, 400


def sampled(residual=False, branch_scale=1, norm=None, dropout=0):
    """For each network of SiLU blocks, the means over the last layer of h₁², h₁·h₂ and dh₁·dh₂.

    dh is the change in h as all parameters move in a standard normal direction, so the last mean estimates the NTK.
    """
    generator = np.random.default_rng(0)

    def times_weights(columns):
        """For normal W and X = QR, the product W·X has the law of a normal matrix times R."""
        return generator.standard_normal(columns.shape) @ np.linalg.qr(columns, "r") * WEIGHT / math.sqrt(WIDTH)

    def activated(h):
        h = h - h.mean(axis=1, keepdims=True) if norm == "layer" else h
        h = h / np.sqrt((h * h).mean(axis=1, keepdims=True)) if norm else h
        return h * expit(h)

    mixing = math.sqrt(START) * np.array([[1, C], [0, math.sqrt(1 - C * C)]])
    h, dh = generator.standard_normal((2, NETWORKS, WIDTH, 2)) @ mixing
    for _ in range(LAYERS):
        mask = (generator.random(h.shape) >= dropout) / (1 - dropout)
        outputs, changes = mask * activated(h), mask * (activated(h + 1e-6 * dh) - activated(h)) / 1e-6
        sums, passed = np.split(times_weights(np.concatenate((outputs, changes), axis=2)), 2, axis=2)
        biases = BIAS * generator.standard_normal((2, NETWORKS, WIDTH, 1))
        h = residual * h + branch_scale * (sums + biases[0])
        dh = residual * dh + branch_scale * (passed + times_weights(outputs) + biases[1])
    return (h[..., 0] ** 2).mean(axis=1), h.prod(axis=2).mean(axis=1), dh.prod(axis=2).mean(axis=1)


@pytest.mark.parametrize("kind", BLOCKS)
def test_sampled_wide_networks_follow_the_prediction(kind):
    last = symsig.depth("silu", WEIGHT, BIAS, LAYERS, 4, start=START, c=C, width=WIDTH, **BLOCKS[kind]).layers[-1]
    samples = sampled(**BLOCKS[kind])
    for sample, predicted in zip(samples, (last.q, last.nngp, last.ntk), strict=True):
        error = sample.std() / math.sqrt(NETWORKS)
        assert abs(sample.mean() - float(predicted)) < 4 * error < 0.08 * float(predicted)
    assert samples[0].std() == pytest.approx(float(last.spread), rel=0.12)


@pytest.mark.parametrize("kind", BLOCKS)
def test_propagate_follows_the_same_variance(kind):
    settings = {"layers": 2, "digits": 8, "start": START, **BLOCKS[kind]}
    first, second = (
        follow("relu", WEIGHT, BIAS, **settings).layers[2].q for follow in (symsig.propagate, symsig.depth)
    )
    assert first.text == second.text


@pytest.mark.parametrize("options", [{}, {"dropout": "0.1"}, {"norm": "rms"}])
def test_the_limiting_correlation_is_that_of_the_iterated_arcsine_kernel(options):
    (point,) = symsig.propagate("erf", 2, "0.3", 8, **options).fixed_points
    keep, q, c = 1 - float(options.get("dropout", 0)), 1, 0.5

    def layer(q, c):
        seen = 1 if "norm" in options else q
        own, shared = (8 / math.pi * math.asin(2 * seen * each / (1 + 2 * seen)) for each in (1, c))
        return own / keep + 0.09, (shared + 0.09) / (own / keep + 0.09)

    for _ in range(600):
        q, c = layer(q, c)
    check_encloses(point.q, q, 8, 12)
    check_encloses(point.correlation, c, 8, 12)
    slope = (layer(q, c + 1e-6)[1] - layer(q, c - 1e-6)[1]) / 2e-6
    check_encloses(point.correlation_depth, -1 / math.log(slope), 8, 7)


def test_in_the_ordered_phase_the_correlation_tends_to_one_at_the_rate_chi():
    (point,) = symsig.propagate("relu", 1, 1, 10).fixed_points
    assert point.correlation.exact == 1
    check_encloses(point.correlation_depth, 1 / mp.log(2), 10)


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("leaky_relu(x, 0.5)", {"branch_scale": "1/2"}, ["1.625", "inf", "1.625"]),
        ("tanh", {"dropout": "0.5"}, ["1", "9", "1"]),
        ("x^2", {}, ["inf", "inf", "inf"]),
        ("sin(x)", {}, ["1", "", ""]),
        ("relu", {"norm": "layer"}, ["1", "3", "1", "0.666667"]),
    ],
)
def test_residual_blocks_have_a_rate_of_growth_and_no_fixed_point(text, options, expected):
    result = symsig.propagate(text, 2, 1, 6, residual=True, **options)
    assert result.complete and not result.fixed_points
    assert [value.text for value in vars(result.growth).values() if value is not None] == expected


def test_a_residual_block_is_critical_only_where_its_branch_vanishes():
    none = symsig.critical("relu", residual=True)
    assert none.complete and not len(none) and none.growth.factor.exact == sympy.Rational(3, 2)
    (point,) = symsig.critical("max(x, 0)^2", residual=True)
    assert point.q.exact == 0 and point.sigma_w.kind == "undefined"
    assert symsig.propagate("0*x", 1, residual=True).fixed_points[0].q.kind == "undefined"


def test_dropout_scales_the_critical_weight_by_the_share_that_is_kept():
    result = symsig.critical("relu", dropout="0.25", digits=8)
    assert result[0].sigma_w2.exact == sympy.Rational(3, 2)
    check_encloses(result.gains[0].gain, mp.sqrt(1.5), 8)


def test_behind_a_norm_the_ratio_of_bias_to_weight_is_critical():
    """For x², m2 = 3 and g2² = 4. For sigmoid, g2² < m2."""
    (given,), (free,) = (symsig.critical("x^2", bias, norm="rms") for bias in (3, None))
    assert (given.sigma_w.exact, given.q.exact, free.sigma_w2.exact * 4, free.q.exact) == (3, 36, 1, 1)
    assert symsig.propagate("x^2", 3, 3, norm="rms").fixed_points[0].phase == "critical"
    assert not len(symsig.critical("x^2", 0, norm="rms")) and not len(symsig.critical("sigmoid", norm="rms"))


@pytest.mark.parametrize(
    ("text", "classes", "remark"),
    [
        ("leaky_relu", ["scale-invariant"], "as for ReLU"),
        ("tanh(2*x)", ["K*=0"], "a = 8."),
        ("elu", ["K*=0"], "more slowly"),
        ("where(x == 1, 0, relu(x))", ["scale-invariant"], "as for ReLU"),
        ("gelu", ["half-stable", "none"], "just above q = 3.56"),
        ("silu", ["half-stable", "none"], "just below q = 14.3"),
        ("softplus", [], "no universality class"),
    ],
)
def test_the_universality_classes_are_those_of_roberts_and_yaida(text, classes, remark):
    result = symsig.critical(text, digits=3)
    assert [point.universality for point in result] == classes
    assert any(remark in note for note in result.notes)
