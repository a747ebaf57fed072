"""Kernels, the correlation map, Hermite coefficients and Hessian bounds, against textbook formulas and mpmath."""

import mpmath
import numpy as np
import pytest
import sympy

import symsig
from tests.dynamics.test_variance_map import TANH, check_starts_with
from tests.enclosures import check_encloses

mp = mpmath.mp.clone()
mp.dps = 25


def arc_cosine(c):
    """ReLU's kernel at unit variances."""
    return (mp.sqrt(1 - c**2) + c * (mp.pi - mp.acos(c))) / (2 * mp.pi)


def average(f, *cuts):
    return mp.quad(lambda g: f(g) * mp.npdf(g), sorted({-12, -3, 3, 12, *cuts}), method="gauss-legendre")


@pytest.mark.parametrize(
    ("text", "figures"),
    [*((text, "0.186324413203") for text in TANH), ("relu", "0.304498890522"), ("(x + |x|)/2", "0.304498890522")],
)
def test_the_kernel_at_half_correlation(text, figures):
    check_starts_with(symsig.kernel(text, 1, 1, "1/2"), figures)


@pytest.mark.parametrize("c", ["-1", "-0.3", "0.999999", "1"])
def test_relu_has_the_arc_cosine_kernels(c):
    check_encloses(symsig.kernel("relu", 2, 3, c), 6 * arc_cosine(mp.mpf(c)), 15, 18)
    check_encloses(symsig.kernel("relu", 2, 3, c, derivative=True), mp.acos(-mp.mpf(c)) / (2 * mp.pi), 15, 18)


@pytest.mark.parametrize(("c", "engine"), [("-0.6", "mpmath"), ("0.9", "flint")])
def test_an_off_centre_kink_agrees_with_the_conditional_mean(c, engine):
    kink, rho = mp.mpf("0.3"), mp.mpf(c)
    noise = mp.sqrt(1 - rho**2)

    def given(g):
        z = (rho * g - kink) / noise
        return max(2 * g - kink, 0) * noise * (z * mp.ncdf(z) + mp.npdf(z))

    check_encloses(symsig.kernel("max(x - 0.3, 0)", 2, 1, c, engine=engine), average(given, kink / 2), 15, 20)


@pytest.mark.parametrize("sign", [-1, 1])
def test_at_full_correlation_the_kernel_is_one_integral(sign):
    expected = average(lambda g: mp.tanh(g - 1) * mp.tanh(sign * g / 2 - 1), 0)
    check_encloses(symsig.kernel("tanh(x - 1)", 1, "0.5", sign), expected, 15, 20)


def test_the_correlation_map_counts_weights_and_biases():
    expected = (4 * 2 * arc_cosine(mp.mpf("0.5")) + 1) / mp.sqrt((4 * 0.5 + 1) * (4 * 2 + 1))
    check_encloses(symsig.correlation_map("relu", "0.5", 1, 2, sigma_w=2, sigma_b=1), expected, 15)


def test_a_jump_gives_the_map_a_slope_although_the_derivative_kernel_is_zero():
    result = symsig.kernels("step", c=["0.5", 1], fixed_point=True, hessian=True)
    half, full = result.points
    assert (half.derivative_kernel.exact, full.slope.kind) == (0, "infinite")
    check_encloses(half.slope, 2 / (mp.pi * mp.sqrt(3)), 15)
    check_encloses(
        result.fixed_point.c, mp.findroot(lambda c: 1 - mp.acos(c) / mp.pi - c, (0.7, 0.9), solver="anderson"), 15
    )
    assert {bound.kind for bound in result.hessian_bounds.values()} == {"undefined"}


def test_hermite_coefficients_of_an_exponential_and_of_a_kink():
    for n, value in enumerate(symsig.hermite("exp(x)", 4, sigma=2)):
        check_encloses(value, mp.e**2 * 2**n / mp.sqrt(mp.factorial(n)), 15)
    # Integrating by parts twice leaves the density at the kink, times He(n − 2) there.
    _, _, second, third = symsig.hermite("max(x, 1/2)", 3)
    check_encloses(second, mp.npdf(0.5) / mp.sqrt(2), 15)
    check_encloses(third, mp.npdf(0.5) / 2 / mp.sqrt(6), 15)


def test_the_hessian_bounds_of_a_sine():
    bounds = symsig.hessian_bounds("sin(x)")
    check_encloses(bounds["g4"], mp.sqrt(3 * (3 + 4 * mp.exp(-2) + mp.exp(-8)) / 8), 15)
    check_encloses(bounds["kappa"], (1 + mp.exp(-2)) / 2, 15)
    assert (bounds["lipschitz"].exact, bounds["tv"].kind) == (1, "infinite")


def test_a_linear_function_attains_the_bound_through_tv_although_its_tv_is_zero():
    bounds = symsig.hessian_bounds("3*x")
    assert [bounds[name].exact for name in ("g4", "lipschitz", "tv", "kappa")] == [9 * sympy.sqrt(3), 9, 9, 9]


def test_the_mixed_hessian_of_tanh_is_within_every_bound_and_near_the_least_at_its_worst_angle():
    nodes, weights = np.polynomial.hermite_e.hermegauss(80)
    w = np.stack(np.meshgrid(nodes, nodes)).reshape(2, -1)
    mass = np.outer(weights, weights).ravel() / (2 * np.pi)

    def norm(angle):
        slopes = (np.cosh(w[0]) * np.cosh(0.5 * (np.cos(angle) * w[0] + np.sin(angle) * w[1]))) ** -2
        return np.linalg.norm((w * mass * slopes) @ w.T, 2)

    worst = max(map(norm, np.linspace(0, np.pi, 13)))
    assert worst <= min(map(float, symsig.hessian_bounds("tanh", 1, "0.5").values())) < 1.1 * worst
