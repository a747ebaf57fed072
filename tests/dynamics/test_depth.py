import json
import math
from fractions import Fraction

import numpy as np
import pytest
from scipy.special import expit

import symsig
from symsig.arithmetic.engines import engine_named
from symsig.arithmetic.interval import Interval
from symsig.dynamics.depth.kernel_ranges import KernelRanges
from tests.enclosures import bounds, check_digits, check_encloses, check_overlap, mp

# From a float integrator that agrees with neural-tangents: the settings, then q, NNGP and NTK after the last layer.
REFERENCE = [
    ("relu", "1.4", "0.1", "1", 10, False, "0.90853640344", "0.82259027742", "3.7161954896"),
    ("gelu", "1.45", "0.3", "1", 10, False, "0.82663065893", "0.69825084681", "3.5277560216"),
    ("tanh", "1.5", "0.3", "1", 20, False, "0.96084428112", "0.67577327987", "6.6021038315"),
    ("elu", "1.2", "0.2", "1.48", 10, False, "0.91423808361", "0.61051163497", "4.3480883219"),
    ("gelu", "0.5", "0.1", "1", 8, True, "2.4499906219", "1.3609754423", "2.0997964842"),
]

# φ, φ′ and the breakpoints.
BY_HAND = {
    "silu": (lambda x: x * expit(x), lambda x: expit(x) * (1 + x * expit(-x)), []),
    "clip(x, -1/2, 2)": (lambda x: np.clip(x, -0.5, 2), lambda x: 1.0 * (x > -0.5) * (x < 2), [-0.5, 2]),
    "softsign": (lambda x: x / (1 + abs(x)), lambda x: (1 + abs(x)) ** -2.0, [0]),
    "hardshrink": (lambda x: x * (abs(x) > 0.5), lambda x: 1.0 * (abs(x) > 0.5), [-0.5, 0.5]),
}
NODES, WEIGHTS = np.polynomial.legendre.leggauss(20)


def normal_rule(cuts):
    cuts = np.union1d(np.linspace(-9, 9, 19), np.clip(cuts, -9, 9))
    radius = np.diff(cuts)[:, None] / 2
    g = cuts[:-1, None] + radius * (1 + NODES)
    return g.ravel(), (radius * WEIGHTS * np.exp(-g * g / 2) / math.sqrt(2 * math.pi)).ravel()


def float_kernel(f, kinks, q, c):
    """Nested Gauss–Legendre rules, each cut at the kinks."""
    sigma, noise = math.sqrt(q), math.sqrt(1 - c * c)
    kinks = np.array(kinks) / sigma
    outer, weights = normal_rule(kinks)
    if c == 1:
        return weights @ f(sigma * outer) ** 2
    inner = ((g, *normal_rule((kinks - c * g) / noise)) for g in outer)
    return weights @ (f(sigma * outer) * [w @ f(sigma * (c * g + noise * h)) for g, h, w in inner])


def check_layer(layer, q, nngp, ntk, known_to):
    for value, expected in zip((layer.q, layer.nngp, layer.ntk), (q, nngp, ntk), strict=True):
        check_encloses(value, expected, 10, known_to)
    check_encloses(layer.c, mp.mpf(nngp) / mp.mpf(q), 10, known_to)


@pytest.mark.parametrize(("name", "weight", "bias", "start", "count", "residual", "q", "nngp", "ntk"), REFERENCE)
def test_the_last_layer_encloses_the_reference(name, weight, bias, start, count, residual, q, nngp, ntk):
    result = symsig.depth(name, weight, bias, count, 10, start=start, c="0.5", residual=residual)
    assert [layer.layer for layer in result.layers] == list(range(count + 1))
    check_layer(result.layers[-1], q, nngp, ntk, known_to=10)


@pytest.mark.parametrize("text", BY_HAND)
def test_smooth_kinked_and_jumping_activations_agree_with_a_float_integrator(text):
    (phi, slope, kinks), q, nngp, ntk = BY_HAND[text], 1.5, -0.9, -0.9
    for layer in symsig.depth(text, "1.3", "0.2", 2, 10, start="1.5", c="-0.6").layers[1:]:
        rate = 1.69 * float_kernel(slope, kinks, q, nngp / q)
        q, nngp = (1.69 * float_kernel(phi, kinks, q, c) + 0.04 for c in (1, nngp / q))
        check_layer(layer, q, nngp, ntk := nngp + rate * ntk, known_to=12)


def arc_cosine_layers(weight, bias, count, c):
    """ReLU's kernels, by the formulas of Cho and Saul."""
    with mp.workdps(300):
        q, nngp, ntk, weight, bias = 1, mp.mpf(c), mp.mpf(c), mp.mpf(weight), mp.mpf(bias)
        for _ in range(count):
            angle = mp.acos(nngp / q)
            kernel = q * (mp.sin(angle) + (mp.pi - angle) * mp.cos(angle)) / (2 * mp.pi)
            q, nngp = weight * q / 2 + bias, weight * kernel + bias
            ntk = nngp + weight * (mp.pi - angle) / (2 * mp.pi) * ntk
        return q, nngp, ntk


@pytest.mark.parametrize(("weight", "bias", "count"), [("2", "0", 150), ("0.5", "0.09", 120)])
def test_digits_last_through_many_layers_even_as_the_correlation_closes_in_on_one(weight, bias, count):
    last = symsig.depth("relu", f"sqrt({weight})", f"sqrt({bias})", count, 10, c="-0.5").layers[-1]
    check_layer(last, *arc_cosine_layers(weight, bias, count, "-0.5"), known_to=30)


def test_a_variance_that_dies_away_keeps_its_digits():
    last = symsig.depth("relu", "1e-10", 0, 12, 10).layers[-1]
    check_layer(last, *arc_cosine_layers("1e-20", "0", 12, "0.5"), known_to=30)


def test_chaos_that_starts_next_to_one_gets_the_bits_that_it_needs():
    """For sign(x), c′ = (2/π)·asin c, which takes the square root of 1 − c."""
    c = 1 - mp.mpf(10) ** -30
    for layer in symsig.depth("sign(x)", 1, 0, 7, 10, c="1 - 1e-30").layers[1:]:
        check_encloses(layer.c, c := 2 / mp.pi * mp.asin(c), 10)


@pytest.mark.parametrize("c", ["-1 -0.99", "-0.3 -0.29", "-0.005 0.005", "0.7 0.71", "0.99 1"])
def test_a_range_holds_the_kernels_at_the_corners_of_its_box(c):
    correlations, variances = list(map(Fraction, c.split())), (Fraction(2), Fraction(201, 100))
    boxes = Interval.between(*variances), Interval.between(*correlations)
    ranges = KernelRanges(symsig.Activation("relu"), engine_named("auto"), *boxes, 30)
    for q in variances:
        for angle in map(math.acos, correlations):
            value, slope = q * (math.sin(angle) + (math.pi - angle) * math.cos(angle)), math.pi - angle
            for found, expected in ((ranges.of_values(), value), (ranges.of_slopes(), slope)):
                lower, upper = bounds(found)
                assert lower - 1e-15 <= expected / (2 * math.pi) <= upper + 1e-15
    assert bounds(ranges.of_values())[1] - bounds(ranges.of_values())[0] < (2.1 if "-1" in c else 0.04)


def test_the_engines_agree():
    first, second = (symsig.depth("mish", "1.4", "0.1", 1, 12, engine).layers[1] for engine in ("mpmath", "auto"))
    check_digits(first.ntk, 12)
    check_overlap(first.ntk, second.ntk)


@pytest.mark.parametrize(
    ("text", "c", "expected"),
    [("step", 1, 1), ("elu", 1, 1), ("sign(x)", -1, -1), ("abs(x) > 1", -1, 1), ("tanh", 0, 0)],
)
def test_equal_opposite_and_independent_inputs_stay_exactly_so(text, c, expected):
    result = symsig.depth(text, 2, 0, 3, 8, c=c)
    assert result.is_decided and result.layers[-1].c.exact == expected


def test_dropout_parts_equal_inputs():
    layer = symsig.depth("relu", 1, 0, 1, 10, c=1, dropout="0.2").layers[1]
    check_layer(layer, "0.625", "0.5", "1", known_to=30)


def test_a_variance_of_zero_has_no_correlation_and_a_bias_revives_it():
    dead = symsig.depth("0*x", 1, 0, 2).layers[-1]
    assert (dead.q.exact, dead.c.kind, dead.nngp.exact, dead.ntk.exact) == (0, "undefined", 0, 0)
    first, second, third = symsig.depth("relu", 1, 1, 2, 10, start=0).layers
    assert first.c.kind == "undefined" and second.c.exact == 1
    check_layer(third, "1.5", "1.5", "2", known_to=30)


def test_an_infinite_g2_leaves_only_the_ntk_unknown():
    result = symsig.depth("sqrt(abs(x))", 1, 0, 1, 6)
    check_encloses(result.layers[1].q, mp.sqrt(2 / mp.pi), 6)
    assert result.layers[1].nngp.kind == "certified" and "diverges" in result.layers[1].ntk.reason
    assert not result.is_decided


@pytest.mark.parametrize(
    ("text", "options", "reason"),
    [("exp(x^2)", {}, "diverges"), ("0*x", {"norm": "rms"}, "normalised"), ("elu", {"timeout": 0.01}, "time limit")],
)
def test_layers_that_cannot_be_followed_are_unknown_with_the_reason(text, options, reason):
    result = symsig.depth(text, 1, 0, 3, width=8, **options)
    assert len(result.layers) == 4 and result.layers[0].q.exact == 1
    assert result.layers[-1].q.kind == result.layers[-1].spread.kind == "unknown"
    assert reason in result.layers[-1].q.reason


def test_the_spread_of_a_critical_relu_network_is_that_of_roberts_and_yaida():
    """Each layer adds 5/N to the relative variance, and the last mean over the units 2/N."""
    result = symsig.depth("relu", "sqrt(2)", 0, 50, 4, width=128)
    assert float(result.layers[-1].spread) == pytest.approx(math.sqrt((5 * 50 + 2) / 128), rel=1e-6)
    assert result.layers[-1].spread.kind == "estimate"
    assert "expansion in 1/N" in result.notes[0] and "At layer 7" in result.notes[1]


def test_the_json_has_the_fixed_names_and_a_spread_only_with_a_width():
    plain, wide = (json.loads(symsig.depth("relu", 1, 0, 1, width=n).to_json())["layers"][1] for n in (None, 100))
    assert list(plain) == ["layer", "q", "c", "nngp", "ntk"] and list(wide) == [*plain, "spread"]
    assert (plain["layer"], float(plain["q"]["value"])) == (1, 0.5)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"c": 2}, "correlation"),
        ({"dropout": 1}, "less than 1"),
        ({"dropout": "-0.1"}, "0 or more"),
        ({"norm": "batch"}, "layer, rms or none"),
        ({"branch_scale": "0.5"}, "residual"),
        ({"residual": True, "branch_scale": 0}, "branch scale"),
        ({"norm": "LayerNorm", "start": 0}, "cannot be normalised"),
        ({"width": 0}, "width"),
        ({"layers": 10**6}, "layers"),
    ],
)
def test_bad_settings_are_refused_with_their_cause(options, cause):
    with pytest.raises(symsig.InputError, match=cause):
        symsig.depth("relu", 1, **options)
