"""Formulas that break a hypothesis of a shortcut. The answer is then the true one, or unknown."""

import pytest

import symsig


@pytest.mark.parametrize(
    ("formula", "sigma2", "c"),
    [("sqrt(relu(x))", 1, -1), ("relu(x)^0.25", 1, -1), ("sqrt(relu(x - 1)) + sqrt(relu(2 - x))", 2, 1)],
)
def test_singular_slopes_that_face_each_other_leave_the_slope_of_the_correlation_open(formula, sigma2, c):
    # The kernel of φ′ is 0 for the first two, whose true slopes are π/8 and ∞.
    (point,) = symsig.kernels(formula, 1, sigma2, c, digits=4).points
    assert point.slope.kind == "unknown"


def test_equal_inputs_have_an_infinite_slope_with_g2():
    assert symsig.kernels("sqrt(relu(x))", 1, 1, 1, digits=4).points[0].slope.kind == "infinite"


def test_a_relu_in_disguise_is_critical_at_every_variance():
    (point,) = symsig.critical("2*relu(x - 1) + 2*clip(x, 0, 1)", sigma_b=0)
    assert (point.sigma_w2.text, point.q.kind) == ("0.5", "undefined")


def test_an_identity_in_disguise_is_not_said_to_lack_critical_points():
    assert not symsig.critical("x + abs(sin(2*x)) - 2*abs(sin(x)*cos(x))", sigma_b=0, timeout=2).complete


@pytest.mark.parametrize("formula", ["x - x*(1.5 + exp(-1 - 5*sign(sin(x))))", "x - x*(2.25 + 1.75*sign(sin(x)))"])
def test_a_kink_among_infinitely_many_has_no_single_slope(formula):
    (point,) = symsig.recursion(formula, digits=4, timeout=20).fixed_points
    assert (point.slope.kind, point.stability) == ("unknown", "unknown")


@pytest.mark.parametrize("formula", ["x*exp(x^2)", "1/x if x != 0 else 0"])
def test_an_odd_function_without_a_mean_is_not_given_the_mean_0(formula):
    assert symsig.propagate(formula, 1, start=1, layers=1, timeout=5).layers[0].mean.kind == "unknown"


def test_no_gain_keeps_the_variance_of_the_zero_function():
    assert {gain.stability for gain in symsig.gains("0")} == {"unknown"}
