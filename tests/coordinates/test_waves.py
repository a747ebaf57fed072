"""Tails that oscillate ever faster or slower, or with kinks, against values from mpmath and known closed forms."""

from itertools import pairwise

import pytest
import sympy

from symsig import Activation
from symsig.arithmetic.engines import engine_named
from symsig.certified.expressions.accuracy import Accuracy
from symsig.certified.expressions.stable_forms import x
from symsig.certified.zeros import roots
from symsig.coordinates import Request
from symsig.coordinates.signature import asymptotics, gaussian_values, shape
from symsig.coordinates.signature.compensation import compensation
from symsig.errors import Undecided
from tests.enclosures import check_encloses
from tests.enclosures import mp as fine

mp = fine.clone()
mp.dps = 20
DIGITS = 8


def tv(text):
    return shape.slope_variation(Activation(text), Accuracy(DIGITS))


def c(text):
    return compensation(Activation(text), Accuracy(DIGITS), engine_named("auto"))


def moment(text, name, sigma=1):
    return dict(gaussian_values.moments(Activation(text), [name], Request.of(sigma, 0, DIGITS)))[name]


def between_kinks(function, sigma):
    return mp.quad(lambda x: function(x) * mp.npdf(x, 0, sigma), [k * mp.pi / 2 for k in range(-4, 5)])


def test_the_integral_of_a_quickening_wave_peaks_at_its_first_zero():
    check_encloses(c("sin(x^2)"), mp.sqrt(mp.pi / 2) * mp.fresnels(mp.sqrt(2)), DIGITS)
    check_encloses(c("cos(x^3)"), mp.quad(lambda x: mp.cos(x**3), [0, mp.cbrt(mp.pi / 2)]), DIGITS)


@pytest.mark.parametrize(
    ("text", "function", "zero"),
    [
        ("sin(sqrt(1 + x^2))", lambda x: mp.sin(mp.sqrt(1 + x * x)), 3),
        ("sin(x - asinh(x)/2)", lambda x: mp.sin(x - mp.asinh(x) / 2), 4.2),
    ],
)
def test_the_integral_of_a_wave_that_speeds_up_to_a_limit_peaks_at_its_first_zero(text, function, zero):
    """Each half-turn is shorter than the one before."""
    check_encloses(c(text), mp.quad(function, [0, 1, mp.findroot(function, zero)]), DIGITS)


def test_an_integral_that_peaks_only_at_infinity_is_not_taken_to_peak_earlier():
    """atan x − sin x comes ever closer to π/2 + 1."""
    value = c("1/(1 + x^2) - cos(x)")
    assert value.lower <= mp.pi / 2 + 1 <= value.upper < value.lower + 0.1


@pytest.mark.parametrize("text", ["cos(x^2) + relu(cos(x))", "sin(x) + cos(asinh(x))", "sin(x + asinh(x))^2"])
def test_waves_with_unrelated_phases_are_unbounded_if_one_is_slow_or_their_means_do_not_cancel(text):
    assert c(text).kind == "infinite"


@pytest.mark.parametrize("text", ["sin(x^2)^2 - sin(x)^2", "sin(x) + sin(sqrt(2)*x)"])
def test_unrelated_waves_whose_means_cancel_are_not_taken_for_a_divergence(text):
    with pytest.raises(Undecided, match="does not settle"):
        c(text)


@pytest.mark.parametrize("text", ["sin(x^2)^2", "cos(asinh(x))", "sin(sqrt(abs(x)))", "max(exp(-x^2), sin(x))"])
def test_a_wave_that_slows_down_or_has_a_mean_has_an_unbounded_integral(text):
    assert c(text).kind == "infinite"


def test_the_variation_of_a_slowing_wave_is_summed_over_all_scales():
    # With x = sinh u, φ′ = −sin u/cosh u, which turns where tan u·tanh u = 1.
    turns = [mp.findroot(lambda u: mp.sin(u) * mp.tanh(u) - mp.cos(u), (k + 0.25) * mp.pi) for k in range(15)]
    levels = [0, *(mp.sin(u) / mp.cosh(u) for u in turns)]
    check_encloses(tv("cos(asinh(x))"), 2 * sum(abs(b - a) for a, b in pairwise(levels)), DIGITS)


@pytest.mark.parametrize("text", ["max(exp(-x^2), sin(x))", "x + min(tanh(x)/2, cos(x))"])
def test_kinks_that_never_settle_have_infinite_variation(text):
    assert tv(text).kind == "infinite"


@pytest.mark.parametrize("text", ["min(cos(x), erf(x))", "max(x*sin(x), 1)", "x*sign(sin(pi*x))"])
def test_a_slope_that_differs_from_phase_to_phase_has_infinite_variation(text):
    """Far out on the right, φ′ is −sin x, unbounded, and ±1 by turns."""
    assert tv(text).kind == "infinite"


def test_a_kink_of_a_sign_has_its_moments():
    """Half the time it is 1, and half the time −1/100."""
    check_encloses(moment("leaky_relu(sign(sin(x)))", "m1", "1"), mp.mpf(99) / 200, DIGITS)


@pytest.mark.parametrize("text", ["x + abs(sin(x))*exp(-x^2)", "max(1 - exp(-x^2), sin(x)^2)"])
def test_kinks_that_fade_are_not_taken_for_an_infinite_variation(text):
    with pytest.raises(Undecided, match="kinks"):
        tv(text)


@pytest.mark.parametrize("text", ["asin(sin(x))", "sqrt(1 + sin(x))", "sqrt(1 - cos(x)^2)", "sqrt(abs(sin(x)))"])
def test_a_function_that_keeps_touching_the_edge_of_a_domain_is_not_taken_for_analytic(text):
    with pytest.raises(Undecided):
        tv(text)


def test_a_divisor_with_endless_branches_is_seen_to_stay_positive():
    expected = between_kinks(lambda x: (1 + (u if (u := mp.cos(x)) > 0 else mp.expm1(u)) ** 2) ** -2, 0.5)
    check_encloses(moment("1/(1 + elu(cos(x))^2)", "m2", 0.5), expected, DIGITS)


def test_a_wave_with_endless_branches_is_no_polynomial():
    assert asymptotics.is_polynomial(Activation("elu(sin(x))")) is False


def test_a_sine_that_keeps_turning_has_supremum_one():
    check_encloses(shape.extreme(Activation("sin(x + 1/(1 + x^2))"), 1, Accuracy(DIGITS)), 1, DIGITS)


def test_a_power_of_the_size_of_a_wave_is_integrated_between_its_kinks():
    expected = between_kinks(lambda x: abs(mp.cos(x)) ** 1.5, 0.25)
    check_encloses(moment("abs(cos(x))^1.5", "m1", 0.25), expected, DIGITS)
    assert tv("abs(cos(x))^1.5").kind == c("abs(cos(x))^1.5").kind == "infinite"


def test_a_zero_at_which_a_shifted_sine_touches_its_crest_is_found():
    found = roots.zeros(sympy.sin(x + sympy.Rational(3, 5)) - 1, sympy.S(-6), sympy.S(8))
    assert found == tuple(k * sympy.pi / 2 - sympy.Rational(3, 5) for k in (-3, 1, 5))


@pytest.mark.parametrize(("sigma", "mean", "side"), [(250, 0, 1), (10**6, 3 * 10**5, 1), (300, -100, -1)])
def test_a_wave_on_a_half_line_is_summed_under_a_wide_bell(sigma, mean, side):
    """∫ t·cos t·density over t > 0, along the imaginary axis, where nothing oscillates."""

    def along(y):
        return -y * mp.exp(-y - (1j * y - side * mean) ** 2 / (2 * sigma**2)) / (sigma * mp.sqrt(2 * mp.pi))

    request = Request.of(sigma, mean, 12)
    found = dict(gaussian_values.moments(Activation(f"relu({side}*x)*cos(x)"), ["m1"], request))["m1"]
    check_encloses(found, mp.quad(along, [0, 5, 20, 80]).real, 12)


def test_a_wave_with_kinks_and_a_fading_rest_is_summed_under_a_wide_bell():
    """sigmoid − 1/2 is odd, and under so wide a bell |sin x| counts as its mean."""
    value = moment("sigmoid(x)*abs(sin(x))", "m1", "1e6")
    check_encloses(value, 1 / mp.pi, DIGITS)


def test_too_many_turns_under_the_bell_are_reported_as_such():
    with pytest.raises(Undecided, match="too often"):
        moment("sin(x)*atan(x)", "m2", "1e6")
