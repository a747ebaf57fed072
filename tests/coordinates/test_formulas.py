"""Formulas outside the catalogue, against known closed forms or mpmath's own quadrature."""

import pytest
import sympy

from symsig import signature
from tests.enclosures import bounds, check_encloses
from tests.enclosures import mp as fine

mp = fine.clone()
mp.dps = 60
DIGITS = 40


def bump_mean(rate, centre, sigma=1):
    """E[exp(-rate·(Z − centre)²)]."""
    spread = 1 + 2 * mp.mpf(rate) * sigma**2
    return mp.exp(-rate * mp.mpf(centre) ** 2 / spread) / mp.sqrt(spread)


def relu_mean(shift, sigma=1):
    """E[max(Z + shift, 0)]."""
    return shift * mp.ncdf(shift / sigma) + sigma * mp.npdf(shift / sigma)


def absolute_moment(power):
    return 2 ** (mp.mpf(power) / 2) * mp.gamma((mp.mpf(power) + 1) / 2) / mp.sqrt(mp.pi)


def expectation(function, points=()):
    return mp.quad(lambda x: function(x) * mp.npdf(x), sorted({*range(-18, 19, 3), *points}))


third = mp.mpf(1) / 3

# formula, sigma, mean, and what is expected of it
CASES = {
    "algebraic tail": ("x + 1/(1+x^2)", 1, 0, lambda: {"C": mp.pi / 2, "tv": 3 * mp.sqrt(3) / 2, "alpha_minus": 1}),
    "algebraic saturation": ("x/sqrt(1+x^2)", 1, 0, lambda: {"tv": 2, "C": mp.inf, "supremum": 1}),
    "irrational slopes": ("x*atan(x)", 1, 0, lambda: {"alpha_minus": -mp.pi / 2, "tv": mp.pi, "C": mp.inf}),
    "slow algebraic residual": ("(1+x^2)^(-3/5)", 1, 0, lambda: {"C": mp.beta(0.5, mp.mpf(1) / 10) / 2}),
    "exponential tail": ("1/cosh(x)", 1, 0, lambda: {"C": mp.pi / 2, "tv": 2, "m1": expectation(mp.sech)}),
    "double exponential": ("exp(-exp(-x))", 1, 0, lambda: {"tv": 2 / mp.e, "lipschitz": 1 / mp.e, "C": mp.inf}),
    "double exponential, wide": ("exp(x-exp(x))", 30, 0, lambda: {"C": 1 - 1 / mp.e, "supremum": 1 / mp.e}),
    "periodic, zero mean": ("x + sin(x)", 2, 0, lambda: {"g1": 1 + mp.exp(-2), "tv": mp.inf, "C": 2, "lipschitz": 2}),
    "periodic, shifted": ("cos(3x + 1)", 1, 0, lambda: {"C": (1 + mp.sin(1)) / 3, "m1": mp.cos(1) * mp.exp(-4.5)}),
    "periodic, huge sigma": ("x + sin(x)^2", "1e6", 0, lambda: {"m1": 0.5, "g2": mp.sqrt(1.5)}),
    "damped wave": ("exp(-x)*sin(x) if x > 0 else 0", 1, 0, lambda: {"C": (1 + mp.exp(-mp.pi)) / 2}),
    "fading wave": ("sin(x)/x if x != 0 else 1", 1, 0, lambda: {"C": mp.si(mp.pi), "tv": mp.inf, "supremum": 1}),
    "endless kinks": ("abs(sin(x))", 1, 0, lambda: {"m2": (1 - mp.exp(-2)) / 2, "tv": mp.inf, "lipschitz": 1}),
    "endless kinks, zero mean": ("sin(x)*abs(sin(x))", 1, 0, lambda: {"C": mp.pi / 2, "m1": 0}),
    "square wave": ("sign(sin(x))", 1, 0, lambda: {"C": mp.pi, "m2": 1}),
    "off-centre kink": ("max(x - 1/3, 0)", 1, 0, lambda: {"m1": relu_mean(-third), "g1": mp.ncdf(-third), "tv": 1}),
    "irrational kink": ("max(x^2, 2)", 1, 0, lambda: {"dead_share": mp.erf(1), "infimum": 2}),
    "kink at a root": ("max(x, cos(x))", 1, 0, lambda: {"m1": expectation(lambda x: max(x, mp.cos(x)), [dottie()])}),
    "jump": ("sign(x - 1/3)", 1, 0, lambda: {"eta": 2 * mp.npdf(third), "g1": 0, "lipschitz": mp.inf, "tv": 0}),
    "narrow bump": (
        "exp(-10000*(x - 1/3)^2)",
        1,
        0,
        lambda: {"m1": bump_mean(10000, third), "tv": 400 * mp.sqrt(2 / mp.e), "supremum": 1},
    ),
    "bump at 50": (
        "exp(-(x - 50)^2)",
        1,
        0,
        lambda: {"m1": bump_mean(1, 50), "C": mp.sqrt(mp.pi), "tv": 4 * mp.sqrt(2 / mp.e)},
    ),
    "narrow bump at 50": (
        "relu(x) + exp(-10000*(x - 50)^2)",
        20,
        0,
        lambda: {"m1": relu_mean(0, 20) + bump_mean(10000, 50, 20), "C": mp.sqrt(mp.pi) / 100},
    ),
    "mean 100": ("x^2 + tanh(x)", 1, 100, lambda: {"m1": 10002, "g1": 200, "eta": 1000400}),
    "mean -100": ("relu(x)", 1, -100, lambda: {"g1": mp.ncdf(-100), "m1": relu_mean(mp.mpf(-100))}),
    "double zero of the curvature": ("clip(x - 1/3, -1, 1)^4", 1, 0, lambda: {"tv": 16, "lipschitz": 4}),
    "smooth double zero": ("tanh(x - 1/3)^4", 1, 0, lambda: {"tv": 4 * 4 * mp.mpf("0.6") ** 1.5 * mp.mpf("0.4")}),
    "primitive peaks inside": ("(1 - 2x^2)*exp(-x^2)", 1, 0, lambda: {"C": 1 / mp.sqrt(2 * mp.e)}),
    "square root cusp": ("sqrt(abs(x))", 1, 0, lambda: {"m1": absolute_moment(0.5), "g2": mp.inf, "tv": mp.inf}),
    "cube root": ("cbrt(x)", 1, 0, lambda: {"g1": absolute_moment(-2 * third) / 3, "growth_exponent": third}),
    "removable singularity": ("x/(1 - exp(-x)) if x != 0 else 1", 1, 0, lambda: {"g1": 0.5, "C": mp.pi**2 / 6}),
    "nearly Gaussian growth": ("exp(x^2/3)", 1, 0, lambda: {"m1": mp.sqrt(3), "m2": mp.inf, "alpha_minus": -mp.inf}),
    "huge values": ("2^x", 100, 0, lambda: {"m1": mp.exp((100 * mp.log(2)) ** 2 / 2)}),
    "tiny values": ("1e-100*x*exp(-x^2)", 1, 0, lambda: {"C": mp.mpf("5e-101"), "lipschitz": mp.mpf("1e-100")}),
    "tiny sigma": ("sinh(x)", "1e-6", 0, lambda: {"m2": mp.expm1(mp.mpf("2e-12")) / 2}),
    "irrational sigma": ("cos(x)", "sqrt(2)", "pi/3", lambda: {"m1": 1 / (2 * mp.e)}),
    "m2 changes across a jump": ("1 if x > 1 else 0", 1, 0, lambda: {"m2_prime": mp.npdf(1)}),
    "g4": ("x^2/2", 2, 0, lambda: {"g4": 2 * mp.root(3, 4), "m2_prime": 24}),
}


def dottie():
    return mp.findroot(lambda x: mp.cos(x) - x, 0.7)


@pytest.mark.parametrize("engine", ["mpmath", "flint"])
@pytest.mark.parametrize("case", CASES)
def test_a_formula_has_the_values_worked_out_for_it(case, engine):
    text, sigma, mean, expected = CASES[case]
    result = signature(text, sigma, mean, DIGITS, engine)
    assert all(value.kind != "unknown" for value in result.coordinates.values())
    for name, number in expected().items():
        value = getattr(result, name)
        if mp.isinf(number):
            assert (value.kind, value.lower) == ("infinite", number), name
        else:
            check_encloses(value, number, DIGITS)


@pytest.mark.parametrize(
    ("text", "taxonomy", "exponent", "monotone", "continuous", "polynomial"),
    [
        ("3", "A0", 0, True, True, True),
        ("x^3 - x", "A>1", 3, False, True, True),
        ("(x - 1/3)^3", "A>1", 3, True, True, True),
        ("sin(x)^2 + cos(x)^2", "A0", 0, True, True, True),
        ("softplus(x) - softplus(-x)", "A1", 1, True, True, True),
        ("relu(x) - relu(-x)", "A1", 1, True, True, True),
        ("x + exp(-(x - 50)^2)/10^30", "A1", 1, True, True, False),
        ("x + 2*exp(-(x - 50)^2)", "A1", 1, False, True, False),
        ("x if x != 1 else 2", "A1", 1, False, False, False),
        ("x if x > 0 else x + 1e-60", "A1", 1, False, False, False),
        ("x if x > sigmoid(x) else sigmoid(x)", "A1", 1, True, True, False),
        ("-x - sin(x)", "A1", 1, True, True, False),
        ("x + 1.000001*sin(x)", "A1", 1, False, True, False),
        ("elu(x + softplus(x))", "A1", 1, True, True, False),
        ("exp(x) if x > 0 else 0", "A>1", None, True, False, False),
        ("asinh(x)", "A1", 0, True, True, False),
        ("asinh(asinh(x))", "A1", 0, True, True, False),
        ("clip(sin(x), -1, 1)", "A0", 0, False, True, False),
        ("x*log(2 + x^2)", "A>1", 1, True, True, False),
        ("abs(x)^1.5", "A>1", sympy.Rational(3, 2), False, True, False),
        ("sign(x)", "A0", 0, True, False, False),
    ],
)
def test_class_and_properties(text, taxonomy, exponent, monotone, continuous, polynomial):
    result = signature(text)
    assert (result.taxonomy, result.growth_exponent.exact) == (taxonomy, exponent)
    assert (result.monotone, result.continuous, result.polynomial) == (monotone, continuous, polynomial)


def test_a_value_at_a_single_point_counts_for_the_supremum_only():
    result = signature("5 if x == 1 else 0")
    assert (result.supremum.exact, result.m2.exact, result.lipschitz.kind) == (5, 0, "infinite")


@pytest.mark.parametrize(
    ("text", "name"),
    [("x*sin(x)", "alpha_plus"), ("x*sin(x)", "C"), ("x^2", "C"), ("x*exp(x^2)", "m1"), ("exp(x^2)", "m2_prime")],
)
def test_what_does_not_exist_is_undefined_with_a_reason(text, name):
    value = getattr(signature(text), name)
    assert value.kind == "undefined" and value.reason


def test_an_undecided_coordinate_keeps_its_bounds_and_spares_the_others():
    result = signature("sin(x)/(1 + x^2)")
    lower, upper = bounds(result.tv)
    # Summing the swings of φ′ on a grid out to 10⁵ gives 3.33.
    assert result.tv.kind == "unknown" and result.tv.reason and 3.2 < lower < 3.33 < upper < 3.5
    check_encloses(result.g1, expectation(lambda x: x * mp.sin(x) / (1 + x * x), mp.linspace(-2, 2, 9)), 15)


@pytest.mark.parametrize("text", ["min(x, 1e999)", "-1 if x < -1e400 else x"])
def test_a_breakpoint_beyond_the_floats_changes_no_digit(text):
    check_encloses(signature(text).m2, 1, 15)


def test_no_time_means_unknown_and_never_a_guess():
    result = signature("x*tanh(softplus(x) + 1/7)", digits=300, timeout=1e-9)
    assert {value.kind for value in result.coordinates.values()} == {"unknown"}
    assert "time limit" in result.m1.reason


def test_a_thousand_digits():
    check_encloses(signature("x*sigmoid(x)", digits=1000).C, fine.pi**2 / 12, 1000)


def test_a_sympy_expression_is_an_activation():
    z = sympy.Symbol("z", real=True)
    check_encloses(signature(sympy.Max(z - sympy.Rational(1, 3), 0)).m1, relu_mean(-third), 15)
