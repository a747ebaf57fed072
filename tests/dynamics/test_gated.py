import pytest
import sympy

import symsig
from tests.dynamics.test_kernels import average, mp
from tests.dynamics.test_variance_map import check_starts_with
from tests.enclosures import check_encloses


@pytest.mark.parametrize("text", ["SwiGLU", "x/(1 + exp(-x))"])
def test_the_second_moment_of_swiglu_for_independent_and_for_equal_branches(text):
    check_starts_with(symsig.gated(text).second_moment, "0.355775519817")
    check_starts_with(symsig.gated(text, c=1).second_moment, "1.190136038080")


def test_reglu_with_equal_branches_is_the_squared_relu():
    exact = [value.exact for value in symsig.gated("reglu", c=1).values.values()]
    assert exact == [sympy.Rational(text) for text in ("1/2", "3/2", "5/4", "1/2", "1/2", "2")]


def test_a_bilinear_unit_follows_isserlis():
    unit = symsig.gated("bilinear", 2, "-1/2", sigma_value=3)
    assert [value.exact for value in unit.values.values()] == [-3, 54, 45, 4, 9, 90]


def test_glu_with_correlated_branches():
    unit = symsig.gated("glu", c="0.6", sigma_value=2)

    def square(g):
        return 4 * (mp.mpf("0.36") * g**2 + mp.mpf("0.64"))

    check_encloses(unit.mean, average(lambda g: mp.mpf("1.2") * g * mp.sigmoid(g)), 15, 20)
    check_encloses(unit.second_moment, average(lambda g: square(g) * mp.sigmoid(g) ** 2), 15, 20)
    check_encloses(unit.gate_gain, average(lambda g: square(g) * (mp.sigmoid(g) * mp.sigmoid(-g)) ** 2), 15, 20)


def test_a_gate_that_grows_too_fast_has_no_mean():
    unit = symsig.gated("exp(x^2)")
    assert (unit.mean.kind, unit.second_moment.kind) == ("undefined", "infinite")


@pytest.mark.parametrize(
    ("gate", "c", "expected"),
    [
        # φ times the density is a multiple of x, and a has the sign opposite to c·b with a Gaussian tail of its own.
        ("x*exp(x^2/2)", "0.5", "inf"),
        ("x*exp(x^2/2)", "-0.5", "-inf"),
        ("x*exp(x^2/2)", "1", "inf"),
        ("x*exp(x^2/2)", "0", "undefined"),
        ("exp(x^2/2)", "0.5", "undefined"),
        # That tail is exp(-x²/(2(1 - c²))), which outweighs exp(x²) when c² > 1/2.
        ("x*exp(x^2)", "0.9", "inf"),
        ("x*exp(x^2)", "0.5", "undefined"),
        # Near a pole, a takes both signs whatever c is.
        ("1/(x - 1)^2 if x != 1 else 0", "0.9", "undefined"),
    ],
)
def test_a_divergent_mean_is_undefined_only_if_both_signs_diverge(gate, c, expected):
    mean = symsig.gated(gate, c=c).mean
    assert (mean.text or mean.kind) == expected


def test_a_mean_on_the_border_of_divergence_is_not_called_undefined():
    """The negative part is the integral of about 1/x², so the mean is +∞."""
    assert symsig.gated("sign(x)*exp(x^2)", c="sqrt(1/2)").mean.kind in ("infinite", "unknown")


def test_a_function_on_the_value_branch_matches_the_arc_cosine_kernels():
    """Cho and Saul's integrals of degrees 0, 1 and 2, and their derivatives in c, at the angle π/3."""
    unit, angle = symsig.gated("reglu", 2, "1/2", 12, sigma_value=3, value="relu"), mp.pi / 3
    rest, sine = mp.pi - angle, mp.sin(angle)
    first, second = (sine + rest / 2) / (2 * mp.pi), (3 * sine / 2 + 3 * rest / 2) / (2 * mp.pi)
    mixed = (rest + sine / 2) / (2 * mp.pi)  # E[v²; u > 0, v > 0]
    expected = {"mean": 6 * first, "second_moment": 36 * second, "variance": 36 * (second - first**2)}
    expected |= {"value_gain": 4 * mixed, "gate_gain": 9 * mixed, "input_gain": 72 * mixed + 36 * first}
    for name, number in expected.items():
        check_encloses(unit.values[name], number, 12)


def test_a_clamped_value_branch_takes_its_own_parameters_and_may_be_exact():
    unit = symsig.gated("relu(x - b)", value="clip(x, -k, k) + 1", parameters={"b": 0, "k": 1})
    assert unit.second_moment.kind == "exact" and unit.to_data()["value_function"] == "clip(x, -1, 1) + 1"
    check_encloses(unit.second_moment, 1 - mp.npdf(1), 15)
    with pytest.raises(symsig.InputError, match="no such parameter"):
        symsig.gated("reglu", value="tanh", parameters={"k": 1})
