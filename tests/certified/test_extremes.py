"""Extremes on a bounded range from Taylor models, against mpmath and exact arithmetic."""

import math
import random
from fractions import Fraction
from functools import reduce

import mpmath
import pytest

import symsig
from symsig.arithmetic.interval import Interval
from symsig.arithmetic.polynomials import polynomial_series
from symsig.certified.extremes.branches import branches, value_at
from symsig.certified.extremes.peaks import Supremum
from symsig.errors import Undecided
from symsig.language.claims import read_term
from symsig.verify.algebra.expressions import ZERO
from tests.enclosures import check_encloses

mp = mpmath.mp.clone()
mp.dps = 50


def by_models(text):
    term = read_term(text)[1]
    side, ends = 1 if term.name == "sup" else -1, [value_at(end, ZERO, None) for end in term.arguments]
    return Supremum(branches(term.function, *ends, None), side, is_patient=False).enclosure(70) * side


def highest(function, low, high, count=300):
    """The best of the ends and of the peaks beside the highest points of a grid."""
    points = [low + (high - low) * mp.sin(mp.pi * k / count / 2) ** 2 for k in range(count + 1)]
    values = [function(x) for x in points]
    tops = [k for k in range(1, count) if max(values[k - 1], values[k + 1], 0.9 * max(values)) < values[k]]
    peaks = (mp.findroot(lambda x: mp.diff(function, x), (points[k - 1], points[k + 1]), "anderson") for k in tops)
    return max(values[0], values[-1], *map(function, peaks))


@pytest.fixture(scope="module")
def fit():
    return [mp.nstr(c, 17) for c in mp.chebyfit(mp.tanh, [-7, 9], 32)]


def test_the_error_of_a_long_polynomial_in_any_form(fit):
    coefficients = [*map(mp.mpf, fit)]
    expected = highest(lambda x: abs(mp.tanh(x) - mp.polyval(coefficients, x)), -7, 9)
    monomials = " + ".join(f"({c})*x^{31 - k}" for k, c in enumerate(fit))
    horner = reduce(lambda inner, c: f"{c} + x*({inner})", fit)
    for polynomial in (monomials, horner, f"polyval([{', '.join(fit)}], x)"):
        found = symsig.evaluate(f"sup(abs(tanh(x) - ({polynomial})), -7, 9)")
        check_encloses(found, expected, 15)
        (place,) = found.locations
        assert abs(mp.tanh(float(place.x)) - mp.polyval(coefficients, float(place.x))) == pytest.approx(expected, 1e-12)
    assert symsig.evaluate(f"inf(abs(tanh(x) - ({monomials})), -7, 9)").exact == 0
    relative = highest(lambda x: abs(mp.polyval(coefficients, x) / mp.tanh(x) - 1), mp.mpf("0.1"), 9)
    check_encloses(by_models(f"sup(abs((tanh(x) - ({monomials}))/tanh(x)), 0.1, 9)"), relative, 20)


def test_the_error_of_a_table():
    knots = [k / 8 for k in range(-16, 41)]
    table = f"interp(x, {knots}, [{', '.join(f'exp({knot})' for knot in knots)}])"
    slope = 8 * (mp.exp(5) - mp.exp(4.875))
    expected = mp.exp(4.875) + slope * (mp.log(slope) - 4.875) - slope
    check_encloses(symsig.evaluate(f"sup(abs(exp(x) - {table}), -2, 5)"), expected, 15)


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("sup(min(sin(x), cos(x)), 0, pi)", mp.sqrt(0.5)),
        ("sup(x*sign(sin(x)), 0, 10)", 3 * mp.pi),
        ("sup(5 if x == 1/3 else x, 0, 1)", 5),
        ("sup(x if x < 1 else 0, 0, 2)", 1),
        ("inf(abs(sin(x) - 0.5) + 0.1, 0, 3)", mp.mpf("0.1")),
        ("inf(abs(sin(x) - 1.5) + 0.1, 0, 3)", mp.mpf("0.6")),
        ("sup((1 - cos(x))/x^2, 0, 3)", 0.5),
        ("inf(x^x, 0, 1)", mp.exp(-1 / mp.e)),
        ("sup(sqrt(1 - x^2) + x, -1, 1)", mp.sqrt(2)),
        ("sup(1 + tanh(x) - x, 0, 1)", 1),
        ("sup(x + exp(-1e12*(x - 0.31234)^2)*0.9 - 0.31234, 0, 1)", None),
    ],
)
def test_kinks_jumps_ends_and_spikes(term, expected):
    if expected is None:
        step = mp.findroot(lambda d: 1 - mp.mpf("1.8e12") * d * mp.exp(-(10**12) * d * d), (1e-13, 1e-12))
        expected = step + mp.mpf("0.9") * mp.exp(-(10**12) * step**2)
    check_encloses(by_models(term), expected, 20)


@pytest.mark.parametrize(
    "term",
    ["sup(x/x, -1, 1)", "sup(-1/sin(x)^2, 1, 4)", "sup(1/x, 0, 1)", "sup(-sqrt(cos(x) + 0.999999), 0, 4)"],
)
def test_a_hole_or_a_pole_gets_no_bound(term):
    with pytest.raises(Undecided):
        by_models(term)


def test_an_extreme_is_not_reached_at_an_end_without_a_value():
    found = symsig.evaluate("sup(x/x*cos(8*pi*x), 0, 1)")
    assert [place.x.exact for place in found.locations if place.how == "at"] == [Fraction(k, 4) for k in range(1, 5)]


def test_a_moved_polynomial_holds_the_exact_coefficients():
    draw = random.Random(5)
    for _ in range(60):
        count = draw.randint(1, 12)
        own = [Fraction(draw.randint(-999, 999), draw.randint(1, 10 ** draw.randint(1, 9))) for _ in range(count)]
        low, width = Fraction(draw.randint(-640, 640), 64), Fraction(draw.choice([0, 1, 1 << 30]), 1 << 30)
        series = polynomial_series(own, Interval.between(low, low + width), 5, 0)
        for point in (low, low + width / 3, low + width):
            for k in range(5):
                exact = sum(c * math.comb(j, k) * point ** (j - k) for j, c in enumerate(own) if j >= k)
                least, most = series[k].fractions()
                assert least <= exact <= most
                assert width or most - least <= (abs(exact) + 1) / 10**6
