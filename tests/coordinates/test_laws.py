"""Laws that hold for every activation, on seeded random formulas."""

import random

import mpmath
import pytest

from symsig import Activation
from symsig.certified.expressions.constants import enclose
from symsig.coordinates import Request
from symsig.coordinates.signature import asymptotics, gaussian_values, shape
from symsig.coordinates.signature.compensation import compensation
from tests.enclosures import bounds, check_digits, check_encloses, check_overlap, mp
from tests.random_formulas import formula, number

DIGITS = 20


def enclosures(text, sigma, mean, digits=DIGITS, engine="flint"):
    """From quadrature and root isolation alone, with no closed form."""
    activation, request = Activation(text), Request.of(sigma, mean, digits, engine)
    found = dict(gaussian_values.moments(activation, gaussian_values.GAUSSIAN_COORDINATES, request))
    found["tv"] = shape.slope_variation(activation, request.accuracy)
    found["C"] = compensation(activation, request.accuracy, request.engine)
    found |= {side: request.accuracy.exact(asymptotics.slope(activation, side)) for side in (1, -1)}
    for value in found.values():
        assert value.kind != "unknown", value.reason
        if value.kind in ("certified", "exact"):
            check_digits(value, digits)
    return found


def middle(enclosure):
    return sum(bounds(enclosure)) / 2


def real(fraction):
    return mp.mpf(fraction.numerator) / fraction.denominator


def check_close(first, second, scale=1):
    assert first == second or abs(first - second) <= (scale + abs(second)) / mp.mpf(10) ** (DIGITS - 2)


@pytest.mark.parametrize("seed", range(12))
def test_the_engines_overlap_and_more_digits_agree_with_fewer(seed):
    rng = random.Random(seed)
    text, sigma, mean = formula(rng, jumps=True).text, number(rng, 0.2, 3), number(rng)
    runs = [enclosures(text, sigma, mean, *run) for run in ((8, "mpmath"), (30, "mpmath"), (45, "flint"))]
    for name, finest in runs[-1].items():
        for coarser in (run[name] for run in runs[:-1]):
            if finest.kind in ("certified", "exact"):
                check_overlap(coarser, finest)
            else:
                assert (coarser.kind, coarser.lower) == (finest.kind, finest.lower)


@pytest.mark.parametrize("seed", range(100, 112))
def test_steins_identity_holds_with_a_term_for_each_jump(seed):
    rng = random.Random(seed)
    above, below, place = formula(rng, 1), formula(rng, 2), number(rng)
    sigma, mean = number(rng, 0.2, 3), number(rng)
    found = enclosures(f"({above.text}) if x > {place} else ({below.text})", sigma, mean)
    with mpmath.workdps(50):
        point = mpmath.mpf(real(place))
        jump = above.at(point) - below.at(point)
    gain = middle(found["g1"]) + jump * mp.npdf(real(place), real(mean), real(sigma))
    check_close(middle(found["eta"]), real(mean) * middle(found["m1"]) + real(sigma) ** 2 * gain, 100)


@pytest.mark.parametrize("seed", range(200, 212))
def test_the_affine_laws_hold(seed):
    rng = random.Random(seed)
    text, sigma = formula(rng, jumps=True).text, number(rng, 0.2, 3)
    a, b, c, d = (number(rng) for _ in range(4))
    if seed % 2:
        b = d = 0 * b
    inner = text.replace("max", "MAX").replace("exp", "EXP").replace("x", f"(({a})*x + ({b}))")
    mapped = enclosures(f"({c})*({inner}) + ({d})", sigma, 0)
    original = enclosures(text, abs(a) * sigma, b)
    a, b, c, d = map(real, (a, b, c, d))
    old = {name: middle(value) for name, value in original.items() if value.kind != "undefined"}
    laws = {
        "m1": c * old["m1"] + d,
        "m2": c**2 * old["m2"] + 2 * c * d * old["m1"] + d**2,
        "g1": c * a * old["g1"],
        "g2": abs(c * a) * old["g2"],
        "eta": c / a * (old["eta"] - b * old["m1"]),
        "tv": abs(c * a) * old["tv"],
        1: c * a * old[1 if a > 0 else -1],
        -1: c * a * old[-1 if a > 0 else 1],
    }
    if seed % 2 and "C" in old:
        laws["C"] = abs(c / a) * old["C"]
    for name, predicted in laws.items():
        check_close(middle(mapped[name]), predicted, 1000)


@pytest.mark.parametrize("seed", range(300, 310))
def test_the_moments_match_an_independent_integrator(seed):
    rng = random.Random(seed)
    function, sigma, mean = formula(rng, jumps=True), number(rng, 0.3, 1.5), number(rng)
    found = enclosures(function.text, sigma, mean, 10)
    with mpmath.workdps(22):
        centre, scale = mpmath.mpf(real(mean)), mpmath.mpf(real(sigma))
        kinks = [mpmath.mpf(middle(enclose(point.point, 100))) for point in Activation(function.text).breakpoints]
        points = sorted([*(centre + k * scale for k in range(-12, 13)), *kinks])
        for name, power in (("m1", 1), ("m2", 2)):
            expected = mpmath.quad(lambda x, p=power: function.at(x) ** p * mpmath.npdf(x, centre, scale), points)
            check_encloses(found[name], expected, 10, known_to=16)
