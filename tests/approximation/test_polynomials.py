"""Best polynomials, against published and classical values, and against mpmath on the printed formula."""

import json
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy
from typer.testing import CliRunner

import symsig
from symsig.activation.reading.sources import read
from symsig.approximation import rounding
from symsig.approximation.bounds import Target
from symsig.cli.main import app
from symsig.errors import Undecided
from tests.enclosures import bounds, check_encloses

mp = mpmath.mp.clone()
mp.dps = 80


def gelu(x):
    return x * mp.ncdf(x)


def sampled_error(fit, f, low, high, count=400):
    """At Chebyshev's points, which miss a peak by well under 1 %."""
    coefficients = [mp.mpf(c.numerator) / c.denominator for c in reversed(fit.coefficients)]
    points = [low + (high - low) * mp.sin(mp.pi * k / count / 2) ** 2 for k in range(count + 1)]
    return max(abs(mp.polyval(coefficients, x) - f(x)) / (abs(f(x)) if fit.relative else 1) for x in points if x)


def check_error(fit, f, low, high):
    lower, upper = bounds(fit.error)
    assert fit.error.kind in ("certified", "exact")
    assert 0.99 * lower < sampled_error(fit, f, mp.mpf(low), mp.mpf(high)) <= upper


@pytest.mark.parametrize(("degree", "least"), [(6, "9.2345394427e-2"), (14, "3.8839564635e-3")])
def test_gelu_has_the_errors_that_sollya_finds(degree, least):
    fit = symsig.approximate("gelu", (-5, 6), degree)
    check_encloses(fit.error, least, 15, known_to=10)
    check_encloses(fit.least_error, least, 15, known_to=10)
    check_encloses(symsig.evaluate(f"sup(abs(gelu(x) - ({fit.formula})), -5, 6)"), least, 15, known_to=10)


@pytest.mark.parametrize(
    ("act", "ends", "degree", "least"),
    [
        ("x^9", (-1, 1), 8, mp.mpf(2) ** -8),
        ("abs(x)", (-1, 1), 2, mp.mpf(1) / 8),
        ("sqrt(x)", (0, 1), 1, mp.mpf(1) / 8),
        ("1/(x - 2)", (-1, 1), 40, (2 - mp.sqrt(3)) ** 40 / 3),
        ("exp(x)", (0, 1), 1, (2 - mp.e + (mp.e - 1) * mp.log(mp.e - 1)) / 2),
        ("sin(x)", ("-pi/6", "pi"), 0, mp.mpf(3) / 4),
        ("x*log(x)", (0, 1), 1, 1 / mp.e / 2),
        ("x + (1 if x > 1/3 else 0)", (0, 1), 3, mp.mpf(1) / 2),
    ],
)
def test_classical_least_errors(act, ends, degree, least):
    fit = symsig.approximate(act, ends, degree)
    check_encloses(fit.least_error, least, 15, known_to=60)
    check_encloses(fit.error, least, 15, known_to=16)


@pytest.mark.parametrize("degree", [6, 7])
def test_the_odd_part_of_gelu_on_a_symmetric_range_is_half_of_x(degree):
    fit = symsig.approximate("gelu", (-4, 4), degree)
    assert fit.coefficients[1:6:2] == (Fraction(1, 2), 0, 0)
    assert fit.is_decided
    check_error(fit, gelu, -4, 4)


def test_a_polynomial_is_its_own_best():
    fit = symsig.approximate("(x - 1)^2/3", (0, 5), 4)
    assert (fit.formula, fit.error.exact, fit.least_error.exact) == ("1/3 - 2/3*x + 1/3*x^2", 0, 0)


def test_a_tiny_error_keeps_its_digits():
    fit = symsig.approximate("exp(x)", (0, 1), 20)
    assert fit.is_decided and fit.error < 1e-31
    check_error(fit, mp.exp, 0, 1)


def test_a_peak_between_the_samples_is_found():
    fit = symsig.approximate("exp(-1e8*(x - 0.31234)^2)", (0, 1), 0)
    check_encloses(fit.least_error, "0.5", 15, known_to=30)


def test_a_relative_error_shares_the_zero_at_the_origin():
    fit = symsig.approximate("tanh", (-1, 2), 6, relative=True)
    assert fit.coefficients[0] == 0 and fit.is_decided
    check_error(fit, mp.tanh, -1, 2)
    # For 1/x on [a, b], Chebyshev's polynomial gives 1/T(n + 1) at (b + a)/(b − a).
    check_encloses(symsig.approximate("1/x", (1, 3), 4, relative=True).least_error, 1 / mp.chebyt(5, 2), 15)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_rounded_coefficients_are_floats_and_beat_plain_rounding(dtype):
    fit = symsig.approximate("gelu", (-5, 6), 14, dtype=dtype)
    assert all(Fraction(float(dtype(float(c)))) == c for c in fit.coefficients)
    printed = sympy.Poly(sympy.sympify(fit.formula, rational=True)).all_coeffs()[::-1]
    assert [*printed, *[0] * (15 - len(printed))] == [*map(sympy.Rational, fit.coefficients)]
    check_error(fit, gelu, -5, 6)
    assert fit.error < {np.float16: 0.02, np.float32: 3.8845e-3, np.float64: 3.88395647e-3}[dtype]
    assert bool(fit.unrepresentable) == (dtype is np.float16)


def test_a_coefficient_that_overflows_is_named():
    fit = symsig.approximate("1e6*x", (0, 1), 1, dtype="float16")
    assert max(fit.coefficients) == 65504 and fit.unrepresentable == (1,)
    check_error(fit, lambda x: 10**6 * x, 0, 1)


def test_the_least_degree_is_proved_or_said_not_to_be():
    errors = [(2 - mp.sqrt(3)) ** n / 3 for n in range(12)]
    fit = symsig.approximate("1/(x - 2)", (-1, 1), error=1e-5)
    assert (fit.degree, fit.is_least_degree) == (next(n for n, e in enumerate(errors) if e < 1e-5), True)
    short = symsig.approximate("1/(x - 2)", (-1, 1), 3, error=1e-5)
    assert not (short.reaches_error or short.is_decided) and "no polynomial up to degree 3" in short.notes[-1]
    coarse = symsig.approximate("x/3", (0, 1), 2, error=1e-9, dtype="float16")
    assert not (coarse.reaches_error or coarse.is_least_degree) and "may still exist" in coarse.notes[-1]


def test_a_lower_bound_needs_enough_alternating_points_of_the_range():
    target = Target(read("x^2"), sympy.S(-1), sympy.S(1), False, 60)

    def bound(q, *points):
        return target.lower_bound(tuple(map(Fraction, q)), [*map(Fraction, points)], 60).fractions()[0]

    assert (bound((0.5, 0), -1, 0, 1), bound((0.25, 0), -1, 0, 1)) == (0.5, 0.25)
    assert bound((2, 0), -1, 0, 1) == bound((0.5, 0), -1, 0) == bound((2, 0), -2, 0, 2) == bound((0.5, 0), 1, 0, 1) == 0


def test_the_command_prints_code_that_runs():
    words = ["approximate", "-silu(x)", "--range", "-pi", "2", "--degree", "5", "--format"]
    for form in ("table", "csv", "markdown", "latex", "json"):
        result = CliRunner().invoke(app, [*words, form], catch_exceptions=False)
        assert result.exit_code == 0
    data, names = json.loads(result.stdout), {}
    exec(data["code"], names)
    x = np.linspace(-np.pi, 2, 2001)
    assert np.abs(names["p"](x) + x / (1 + np.exp(-x))).max() == pytest.approx(float(data["error"]["value"]), 1e-6)
    assert data["least_error"]["kind"] == "certified"


def test_the_plot_swings_between_the_certified_bounds():
    curve, *dashes = symsig.plot("error", "abs(x)", range=(-1, 1), degree=2).axes[0].lines[:3]
    x, y = curve.get_xydata().T
    assert y == pytest.approx(x**2 + 1 / 8 - abs(x), abs=1e-12)
    assert [line.get_ydata()[0] for line in dashes] == pytest.approx([-1 / 8, 1 / 8])


def test_coefficients_that_were_not_rounded_in_time_are_not_shown_as_floats(monkeypatch):
    def out_of_time(*_):
        raise Undecided("the time ran out")

    monkeypatch.setattr(rounding, "floats", out_of_time)
    fit = symsig.approximate("x^3", (-1, 1), 2, dtype="float16")
    assert (fit.coefficients, fit.error.kind, fit.is_decided) == (None, "unknown", False)
    check_encloses(fit.least_error, mp.mpf(1) / 4, 15)


def test_without_time_nothing_is_claimed():
    fit = symsig.approximate("mish", (-5, 6), 90, timeout=0.05)
    assert (fit.error.kind, fit.least_error.kind, fit.is_decided) == ("unknown", "unknown", False)


@pytest.mark.parametrize(
    ("act", "ends", "options", "message"),
    [
        ("gelu", (0, 1), {}, "Give the degree"),
        ("gelu", (0, 1), {"degree": 101}, "from 0 to 100"),
        ("gelu", (1, 1), {"degree": 2}, "lower end"),
        ("gelu", (0, 1), {"error": 0}, "above 1e-500"),
        ("gelu", (0, 1), {"degree": 2, "dtype": "int8"}, "no float format"),
        ("log(x)", (-1, 1), {"degree": 2}, "no value for -1 < x < 0"),
        ("cos(x)", (0, 3), {"degree": 2, "relative": True}, "vanishes at x = 1.5708"),
        ("relu", (-1, 1), {"degree": 2, "relative": True}, "vanishes"),
        ("exp(exp(x))", (0, 20), {"degree": 2}, "past 1e300"),
    ],
)
def test_bad_input_is_refused(act, ends, options, message):
    with pytest.raises(symsig.InputError, match=message):
        symsig.approximate(act, ends, **options)
