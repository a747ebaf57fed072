"""The comparison of a term with a function passes honest rounding, and finds a real difference."""

from fractions import Fraction

import numpy as np
import pytest
import sympy
from scipy import special

import symsig
from symsig.activation.reading.agreement import mismatches
from symsig.activation.reading.sources import read

HONEST = {
    "softplus": lambda x: np.logaddexp(0, x),
    "log(1 + exp(x))": lambda x: np.log(1 + np.exp(x)),
    "mish": lambda x: x * np.tanh(np.log1p(np.exp(x))),
    "gelu": lambda x: x * (1 + special.erf(x / 2**0.5)) / 2,
    "log(Phi(x))": special.log_ndtr,
    "erfcx(x)": special.erfcx,
    "expm1(x) - x": lambda x: np.expm1(x) - x,
    "sqrt(x^2 + 1) - x": lambda x: np.where(x > 0, 1 / (np.hypot(x, 1) + x), np.hypot(x, 1) - x),
    "sin(1000*x^2)": lambda x: np.sin(x * 1000 * x),
    "1 if 3*x > 0.3 else 0": lambda x: x > 0.1,
    "exp(x)/(1 + exp(x))": lambda x: np.exp(x) / (1 + np.exp(x)),
    "2": lambda x: 2,
}


@pytest.mark.parametrize("kind", [np.float64, np.float32])
@pytest.mark.parametrize("formula", HONEST)
def test_rounding_overflow_and_cancellation_are_no_mismatch(formula, kind):
    with np.errstate(all="ignore"):
        assert mismatches(read(formula).term, lambda x: HONEST[formula](x.astype(kind))) == []


@pytest.mark.parametrize(
    ("formula", "function", "points"),
    [
        ("x > 100.125", lambda x: x >= 100.125, ["100.125"]),
        ("x >= 0", lambda x: ~np.signbit(x), ["-0.0"]),
        ("x", lambda x: np.where(x == 2, np.nan, x), ["2.0"]),
    ],
)
def test_a_difference_at_one_point_is_found(formula, function, points):
    assert [str(each.point) for each in mismatches(read(formula).term, function)] == points


def test_a_small_difference_and_one_between_close_kinks_are_found():
    assert mismatches(read("tanh(x)").term, lambda x: 1.0001 * np.tanh(x))
    assert mismatches(read("x + (20.1 < x < 20.2)").term, lambda x: x)


def in_integers(x, slope=0.5):
    out = np.where(x > 0, 1, 0)
    out[x < 0] = slope * x[x < 0]
    return out


def scaled_in_integers(x):
    out = (x > 0).astype(int)
    out *= 0.5
    return out


@pytest.mark.parametrize(
    ("function", "parameters", "cause"),
    [
        (in_integers, {}, "array of integers"),
        (in_integers, {"slope": "1/3"}, "array of integers"),
        (scaled_in_integers, {}, "Cannot cast"),
        (lambda x: np.copysign(x, -0.0), {}, "copysign"),
        (lambda x: np.copysign(1, -x), {}, "tells -0.0 from 0.0"),
        (lambda x, a: np.tanh(a * x) if isinstance(x, np.ndarray) else a * x, {}, "isinstance"),
        (lambda x: np.tanh(x * sympy.pi) if isinstance(x, np.ndarray) else x, {}, "isinstance"),
    ],
)
def test_a_function_that_differs_from_its_trace_is_refused(function, parameters, cause):
    with pytest.raises(symsig.InputError, match=cause):
        read(function, parameters)


def test_exact_constants_pass_although_numpy_cannot_compute_with_them():
    assert read(lambda x: np.tanh(np.asarray(x, float) * sympy.pi)).formula == "tanh(x*pi)"
    assert read(lambda x: np.exp(np.where(x > 0, x, Fraction(1, 3)))).formula == "exp(x if x > 0 else 1/3)"
