import json

import numpy as np
import pytest
from typer.testing import CliRunner

import symsig
from symsig.cli.main import app
from tests.dynamics.test_variance_map import mp
from tests.enclosures import check_encloses

NAMES = ("input_scale", "input_shift", "output_shift", "output_scale")


def test_the_command_gives_the_tailored_tanh_of_the_dks_package():
    result = CliRunner().invoke(app, ["shape", "tanh", "--method", "TAT", "--layers", "100", "--format", "json"])
    data = json.loads(result.stdout)
    assert result.exit_code == 0 and {data["parameters"][name]["kind"] for name in NAMES} == {"certified"}
    found = [float(data["parameters"][name]["value"]) for name in NAMES]
    assert found == pytest.approx([0.0576408350, 0.52181066, -0.47959549, 22.5069467], 1e-7)
    scale, shift, offset, gain = found
    assert symsig.to_numpy(data["formula"])(2.0) == pytest.approx(gain * (np.tanh(2 * scale + shift) + offset), 1e-12)


def test_a_shaped_elu_meets_the_targets_of_dks_to_every_digit():
    """The root is found anew, from the truncated moments of 1, x and the exponentials."""
    found = symsig.shape("elu", "dks", 10, digits=20, c_slope=2)

    def moments(a, b):
        up, bell = mp.ncdf(b / a), a * mp.npdf(b / a)
        low = [mp.exp(k * b + (k * a) ** 2 / 2) * mp.ncdf(-b / a - k * a) for k in range(3)]
        mean = b * up + bell + low[1] - low[0]
        return mean, (a**2 + b**2) * up + b * bell + low[2] - 2 * low[1] + low[0] - mean**2, a**2 * (up + low[2])

    def misses(a, b):
        _, variance, gain = moments(a, b)
        return gain / variance - mp.root(2, 10), a * mp.diff(lambda t: moments(t, b)[1], a) / variance - 2

    a, b = mp.findroot(misses, [float(found[name]) for name in NAMES[:2]])
    mean, variance, _ = moments(a, b)
    for name, expected in zip(NAMES, (a, b, -mean, variance**-0.5), strict=True):
        check_encloses(found[name], expected, 20)


@pytest.mark.parametrize("text", ["leaky_relu", "3*max(x, x/5)"])
def test_the_tailored_leaky_relu_is_known_by_its_pieces(text):
    def chain(s):
        c = 0
        for _ in range(100):
            c = ((1 - s) ** 2 * (mp.sqrt(1 - c**2) + (mp.pi - mp.acos(c)) * c) / mp.pi + 2 * s * c) / (1 + s**2)
        return c - mp.mpf("0.9")

    found, slope = symsig.shape(text, "tat", 100, digits=25), mp.findroot(chain, 0.57043953)
    check_encloses(found["negative_slope"], slope, 25)
    check_encloses(found["output_scale"], mp.sqrt(2 / (1 + slope**2)), 25)
    assert [found[name].exact for name in NAMES[:3]] == [1, 0, 0]


def test_two_rays_have_one_parameter_less_as_in_the_dks_package():
    leaky, plain = symsig.shape("leaky_relu", "dks", 10), symsig.shape("relu", "dks", 1)
    found = [float(leaky[name]) for name in ("negative_slope", "output_shift", "output_scale")]
    assert found == pytest.approx([0.58980668, -0.16364346, 1.24306903], 1e-6)
    assert plain["input_shift"].exact == -1 and "left free" in plain.notes[0]
    assert float(symsig.signature(plain.formula).g2) ** 2 == pytest.approx(1.5, 1e-12)


@pytest.mark.parametrize(
    ("text", "method", "verdict", "words"),
    [
        ("2*x + 1", "dks", "impossible", "linear"),
        ("step", "dks", "impossible", "jump"),
        ("relu", "tat", "impossible", "leaky_relu"),
        ("leaky_relu", "tat", "impossible", "at most 0.8716"),
        ("x^2", "dks", "unknown", "may be none"),
        ("x + sign(sin(x))", "dks", "unknown", "infinitely many"),
    ],
)
def test_a_target_out_of_reach_is_reported(text, method, verdict, words):
    result = CliRunner().invoke(app, ["shape", text, "--method", method, "--layers", "10", "--format", "json"])
    data = json.loads(result.stdout)
    assert (result.exit_code, data["verdict"], data["formula"]) == (3, verdict, None) and words in data["message"]
    assert [data["parameters"][name]["kind"] for name in NAMES] == ["unknown"] * 4


@pytest.mark.parametrize("form", ["table", "latex", "markdown", "csv"])
def test_every_format_shows_the_parameters(form):
    result = CliRunner().invoke(app, ["shape", "leaky_relu", "--method", "tat", "--layers", "100", "--format", form])
    assert result.exit_code == 0 and "0.5704395" in result.stdout and "1.2284042" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "options", "words"),
    [
        (("tanh", "eoc", 10), {}, "dks or tat"),
        (("tanh", "dks", 0), {}, "whole number"),
        (("tanh", "dks", 10), {"c_slope": 1}, "above 1"),
        (("leaky_relu", "tat", 10), {"c_zero": 1}, "below 1"),
        (("tanh", "tat", 10), {"c_zero": 0.5}, "may give c_curvature"),
        (("a*tanh(x)", "tat", 10), {}, "has no value"),
    ],
)
def test_bad_input_is_refused_with_its_cause(arguments, options, words):
    with pytest.raises(symsig.InputError, match=words):
        symsig.shape(*arguments, **options)


def test_the_value_at_one_point_is_no_jump():
    shaped = symsig.shape("where(x == 0, 1, leaky_relu(x))", "tat", 100, digits=8)
    assert shaped.parameters["negative_slope"].text == "0.57043953"
