"""Values and claims with tables, quantisers and long sums of kinks."""

import random
from fractions import Fraction
from itertools import pairwise

import pytest

import symsig
from symsig.language.claims import read_claim
from symsig.verify import judge
from symsig.verify.algebra.expressions import number
from tests.enclosures import check_encloses, mp


def mass(low, high):
    with mp.workdps(40):
        return mp.ncdf(high) - mp.ncdf(low)


def test_the_moments_of_a_quantiser_are_sums_over_its_levels():
    found = symsig.signature("clip(round(2*x), -2, 3)/2", digits=25)
    cuts = [-mp.inf, *(mp.mpf(k) / 2 - 0.25 for k in range(-1, 4)), mp.inf]
    levels = [(mp.mpf(k - 2) / 2, mass(cuts[k], cuts[k + 1])) for k in range(6)]
    check_encloses(found.m1, sum(level * share for level, share in levels), 25)
    check_encloses(found.m2, sum(level**2 * share for level, share in levels), 25)


def test_the_mean_slope_of_a_long_table_is_a_sum_over_its_pieces():
    knots = [Fraction(k - 70, 16) for k in range(141)]
    found = symsig.evaluate("g1(interp(x, k, k^3)) where k = linspace(-70/16, 70/16, 141)")
    slopes = ((a * a + a * b + b * b, float(a), float(b)) for a, b in pairwise(knots))
    check_encloses(found, sum(mp.mpf(float(slope)) * mass(a, b) for slope, a, b in slopes), 15)


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("abs(round(3*clip(x, 0, 1))/3 - clip(x, 0, 1)) <= 1/6", "proved"),
        ("abs(round(3*clip(x, 0, 1))/3 - clip(x, 0, 1)) < 1/6", "refuted"),
        ("clip(round(x), -8, 7) == round(clip(x, -8, 7))", "proved"),
        ("round(x) == floor(x + 1/2) for x in [-3, 3]", "refuted"),
        ("round(x) == floor(x + 1/2) for x in (0.5, 2.5)", "proved"),
        ("floor(x) < x", "refuted"),
        ("floor(x) <= x", "unknown"),
        ("abs(round(4*tanh(x))/4 - tanh(x)) <= 1/8", "proved"),
        ("floor(10*pi) == 31", "proved"),
        ("floor(sqrt(2)^2) == 1", "refuted"),
        ("derivative(x*floor(x), 2.5) == 2", "proved"),
        ("derivative(x*floor(x), 2) == 2", "unknown"),
        ("min(floor(2.5) + tv(sin), inf) > 0", "proved"),
        ("m2(round(3*clip(x, 0, 1))/3, s) < 0.5 for s in [0.5, 2]", "proved"),
        ("abs(interp(x, k, tanh(k)) - tanh(x)) < 0.024 where k = linspace(-4, 4, 17)", "proved"),
        ("abs(interp(x, k, tanh(k)) - tanh(x)) < 0.023 where k = linspace(-4, 4, 17)", "refuted"),
        ("interp(x, [0, a], [0, 1]) <= 1 for a > 0", "proved"),
        ("interp(x, [0, a], [0, 1]) <= 1", "unknown"),
        ("polyval([1, 0, -1], x) >= -1", "proved"),
    ],
)
def test_the_verdict_on_a_table(claim, verdict):
    decision = symsig.prove(claim, timeout=10)
    assert decision.verdict == verdict
    assert verdict == "unknown" or symsig.verify(decision.certificate).verdict == "verified"


KINDS = [
    ("relu(x - {})", lambda x, k: max(x - k, 0)),
    ("abs(2*x - {})", lambda x, k: abs(2 * x - k)),
    ("(x >= {})", lambda x, k: int(x >= k)),
    ("(x == {})", lambda x, k: int(x == k)),
    ("sign({} - x)*x", lambda x, k: ((k > x) - (k < x)) * x),
    ("clip(x, {0}, {0} + 1)^2", lambda x, k: min(max(x, k), k + 1) ** 2),
    ("abs(x^2 - {})", lambda x, k: abs(x * x - k)),
]


@pytest.mark.parametrize("seed", range(3))
def test_a_long_sum_has_the_value_of_its_terms_at_and_between_its_kinks(seed):
    chance = random.Random(seed)
    parts = [(chance.randint(-3, 3), *chance.choice(KINDS), chance.randint(-3, 3)) for _ in range(50)]
    claim = read_claim(" + ".join(f"{scale}*{text.format(f'({k})')}" for scale, text, _, k in parts) + " < 0")
    for point in (Fraction(k, 4) for k in range(-18, 19)):
        found = judge.evaluator_on(claim, judge.at_witness(claim, (number(point),))).of(claim.links[0].comparison.left)
        assert found.rational == sum(scale * function(point, k) for scale, _, function, k in parts)


@pytest.mark.parametrize(("extra", "verdict"), [("0", "proved"), ("(x == 7)/1000", "refuted"), ("-relu(x)", "refuted")])
def test_a_claim_on_a_long_sum_sees_every_point(extra, verdict):
    """Σ |x − k| over 0..40 is at least 420, which it takes at 20; at 7 it is 589."""
    total = " + ".join(f"abs(x - {k})" for k in range(41))
    claim = f"{total} + {extra} <= 589 for x in [7, 20]" if "==" in extra else f"{total} + {extra} >= 420"
    assert symsig.prove(claim).verdict == verdict


@pytest.mark.parametrize(
    ("claim", "sides"),
    [("floor(x) <= 0 for x in [5, 5.5]", (5, 0)), ("1 > round(7.5)", (1, 8)), ("ceil(-9.5) < 3", (-9, 3))],
)
def test_the_sides_of_a_claim_are_shown_as_they_were_typed(claim, sides):
    decision = symsig.prove(claim)
    assert (decision.left.exact, decision.right.exact) == sides


def test_a_list_inside_a_quantity_is_refused():
    with pytest.raises(symsig.InputError, match="is a list"):
        symsig.evaluate("interp(1, [0, 2], m2(relu, linspace(1, 2, 2)))")
