import json
from fractions import Fraction

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

import symsig
from symsig.cli.main import app
from tests.dynamics.test_variance_map import TANH, mp
from tests.enclosures import check_encloses


@pytest.mark.parametrize("text", TANH)
def test_tanh_has_three_fixed_points_although_its_g2_is_small(text):
    result = symsig.recursion(text, "5/4", digits=30)
    outer = mp.findroot(lambda x: mp.tanh(5 * x / 4) - x, 0.7)
    for point, expected in zip(result.fixed_points, (-outer, 0, outer), strict=True):
        check_encloses(point.x, expected, 30)
        check_encloses(point.slope, 5 * (1 - mp.mpf(expected) ** 2) / 4, 30)
    assert [point.stability for point in result.fixed_points] == ["stable", "unstable", "stable"]
    assert result.complete and result.contracts is False and result.lyapunov_constant.kind == "undefined"


def test_a_contraction_has_the_repaired_constant():
    result = symsig.recursion("gelu", "-0.8", "0.2", digits=25)
    rate = mp.mpf("0.8") * (mp.ncdf(mp.sqrt(2)) + mp.sqrt(2) * mp.npdf(mp.sqrt(2)))
    check_encloses(result.lipschitz, rate, 25)
    check_encloses(result.lyapunov_constant, (1 - rate) / (2 * (1 + rate)), 25)
    fixed = mp.findroot(lambda x: (u := (1 - 4 * x) / 5) * mp.ncdf(u) - x, 0.1)
    check_encloses(result.fixed_points[0].x, fixed, 25)
    assert result.contracts and len(result.fixed_points) == 1


def test_the_constant_is_attained_by_a_reflection():
    constant = symsig.recursion("x", "-1/3").lyapunov_constant.exact
    assert (1 - sympy.Rational(1, 9)) / 2 == constant * sympy.Rational(4, 3) ** 2


@settings(max_examples=15, derandomize=True, deadline=None)
@given(*(st.fractions(-size, size, max_denominator=20) for size in (Fraction(19, 20), 3, 10)))
def test_the_lyapunov_function_falls_as_promised(a, b, start):
    result = symsig.recursion("clip(x, -1, 2)", a, b)
    (point,) = result.fixed_points
    image, fixed = min(max(a * start + b, -1), 2), point.x.exact
    assert min(max(a * fixed + b, -1), 2) == fixed
    assert ((start - fixed) ** 2 - (image - fixed) ** 2) / 2 >= result.lyapunov_constant.exact * (image - start) ** 2


def test_relu_has_a_half_line_of_fixed_points_or_none():
    result = CliRunner().invoke(app, ["recursion", "relu", "--format", "json"])
    data = json.loads(result.stdout)
    (interval,) = data["fixed_intervals"]
    assert (result.exit_code, interval["left"]["value"], interval["right"]["value"]) == (0, "0", "inf")
    assert [point["x"]["exact"] for point in data["fixed_points"]] == ["0"] and data["contracts"] is False
    shifted = symsig.recursion("relu", 1, "1e-9")
    assert shifted.complete and not shifted.fixed_points and not shifted.fixed_intervals


@pytest.mark.parametrize(
    ("text", "a", "stability"),
    [
        ("relu", -2, "stable"),
        ("relu", 2, "unstable"),
        ("max(x, x/5)", -2, "stable"),
        ("max(x, x/3)", -2, "unstable"),
        ("max(x, x/4)", -2, "marginal"),
        ("x/2 if x <= 0 else -1", 1, "unstable"),
    ],
)
def test_stability_at_a_kink_or_jump_follows_the_orbit_from_side_to_side(text, a, stability):
    (point,) = symsig.recursion(text, a).fixed_points
    assert (point.x.exact, point.stability) == (0, stability)


def test_infinitely_many_fixed_points_are_not_called_complete():
    result = CliRunner().invoke(app, ["recursion", "x + sin(x)", "--format", "json"])
    data = json.loads(result.stdout)
    assert (result.exit_code, data["complete"], len(data["fixed_points"])) == (3, False, 21)


@pytest.mark.parametrize("a", ["1e13", "x", ""])
def test_a_bad_factor_is_refused(a):
    with pytest.raises(symsig.InputError):
        symsig.recursion("relu", a)
