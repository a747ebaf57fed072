"""The mpmath engine's functions against Arb, which bounds its own errors."""

import random
from fractions import Fraction

import pytest
from flint import acb, arb, ctx

from symsig.arithmetic import elementary
from symsig.arithmetic.doubles import Doubles
from symsig.arithmetic.interval import ENTIRE, Indeterminate, Interval
from symsig.certified.expressions import boxes
from symsig.certified.expressions.boxes import Box

SPECIAL = {
    "inverse": lambda u: 1 / u,
    "sigmoid": lambda u: 1 / (1 + (-u).exp()),
    "softplus": lambda u: u + (-u).exp().log1p() if u.real > 0 else u.exp().log1p(),
}
NAMES = sorted(set(elementary.FUNCTIONS) - {"switch", "size"})

TWO = Fraction(2)
EDGES = [
    *(TWO**k for k in (-3000, -200, -65, -64, -40, -9, -8, -1, 0, 1, 3, 5, 10, 30)),
    *(base + step for base in (Fraction(1, 4), Fraction(1, 2), Fraction(1)) for step in (TWO**-52, -(TWO**-52))),
    Fraction(1, 4) + TWO**-100,
    Fraction(884279719003555, 2**48),  # next to π
    Fraction(884279719003555, 2**49),
    Fraction(0),
]


def by_arb(name, argument):
    return SPECIAL[name](argument) if name in SPECIAL else getattr(argument, name)()


def ball(end):
    return arb((-end[1] if end[0] else end[1], end[2]))


def check_holds(interval, value):
    assert value.is_finite()
    assert not value < ball(interval.lo) and not value > ball(interval.hi)


def in_domain(name, point):
    return {"log": point > 0, "sqrt": point >= 0, "asin": abs(point) <= 1, "inverse": point != 0}.get(name, True)


def random_point(rng, prec):
    size = rng.choice([0, 0, 1, 2, 3, 4, 5, 7, -2, -6, -20, -70])
    return Fraction(rng.randint(-(2**prec), 2**prec), 2**prec) * TWO**size


@pytest.mark.parametrize("name", NAMES)
def test_a_function_encloses_arbs_value_tightly(name):
    rng = random.Random(name)
    cases = [(sign * edge, prec) for edge in EDGES for sign in (1, -1) for prec in (64, 128, 700)]
    cases += [
        (random_point(rng, prec), prec) for prec in rng.choices([64, 100, 192, 400, 1200], [8, 4, 4, 2, 1], k=700)
    ]
    for point, prec in cases:
        argument = Interval.of(point, prec).lower
        if in_domain(name, argument.fractions()[0]):
            found = elementary.FUNCTIONS[name](argument)
            with ctx.workprec(2 * prec + 200):
                check_holds(found, by_arb(name, ball(argument.lo)))
            assert found.has_bits(prec - 14) or (name in ("sin", "cos") and found.width_exponent < -prec), point


def check_at(name, point, prec):
    argument = Interval.of(point, prec).lower
    found = elementary.FUNCTIONS[name](argument)
    with ctx.workprec(prec + 200):
        value = by_arb(name, ball(argument.lo))
        assert ball(found.lo) < value < ball(found.hi)
    assert found.has_bits(prec - 4)


@pytest.mark.parametrize("name", ["exp", "log", "atan", "sin", "cos"])
def test_mpmaths_guard_bits_hold_up_to_the_largest_precision(name):
    for prec, point in [(2500, Fraction(1, 3)), (9000, Fraction(1000, 7)), (elementary.MOST_BITS, Fraction(7, 3))]:
        check_at(name, point, prec)
    with pytest.raises(Indeterminate, match="131,072 bits"):
        elementary.FUNCTIONS[name](Interval.of(2, elementary.MOST_BITS + 1))


@pytest.mark.parametrize(
    ("name", "point", "prec"),
    [
        *(("erfc", point, 15350) for point in (103, 104)),  # on both sides of the change of series
        ("erfc", 117, 20000),
        ("erfc", Fraction(97, 3), 1600),
        ("erfc", 400, elementary.MOST_BITS - 64),
        ("erf", Fraction(3, 4), elementary.MOST_BITS - 64),
    ],
)
def test_the_error_functions_keep_their_bits_where_mpmaths_lose_them(name, point, prec):
    check_at(name, point, prec)


@pytest.mark.parametrize("name", NAMES)
def test_a_range_holds_every_point_of_its_interval(name):
    rng = random.Random(name)
    for _ in range(300):
        low = random_point(rng, 60)
        high = low + TWO ** rng.choice([-55, -40, -34, -30, -10, -2, 0, 1, 3])
        if in_domain(name, low) and in_domain(name, high) and (name != "inverse" or low * high > 0):
            found = elementary.FUNCTIONS[name](Interval.between(low, high))
            for share in (0, 1, Fraction(rng.randint(1, 255), 256)):
                with ctx.workprec(400):
                    check_holds(found, by_arb(name, ball(Interval.of(low + (high - low) * share, 400).lo)))


@pytest.mark.parametrize(
    ("name", "ends"), [("tanh", (-1, 1)), ("sigmoid", (0, 1)), ("erfc", (0, 2)), ("sech", (0, 1)), ("cos", (-1, 1))]
)
def test_the_range_on_the_whole_line(name, ends):
    assert elementary.FUNCTIONS[name](ENTIRE).fractions() == ends


@pytest.mark.parametrize(("name", "ends"), [("log", (0, 1)), ("sqrt", (-1, 1)), ("asin", (0, 2)), ("inverse", (0, 1))])
def test_leaving_the_domain_raises(name, ends):
    with pytest.raises(Indeterminate):
        elementary.FUNCTIONS[name](Interval.between(*ends))


@pytest.mark.parametrize("kind", [Interval, Doubles])
@pytest.mark.parametrize("name", NAMES)
def test_a_box_holds_arbs_complex_values(name, kind):
    rng, held = random.Random(name), 0
    for _ in range(150):
        scale = TWO ** rng.choice([-8, -1, 0, 1, 2])
        re, im, width, height = (Fraction(rng.randint(low, 256), 256) * scale for low in (-256, -256, 0, 0))
        try:
            found = boxes.FUNCTIONS[name](Box(kind.between(re, re + width), kind.between(im, im + height)))
        except Indeterminate:
            continue
        held += 1
        for u, v in [(0, 0), (0, 1), (1, 0), (1, 1), (Fraction(3, 8), Fraction(5, 8))]:
            with ctx.workprec(200):
                point = acb(*(ball(Interval.of(part).lo) for part in (re + u * width, im + v * height)))
                value = by_arb(name, point)
                for side, part in ((found.re, value.real), (found.im, value.imag)):
                    check_holds(side.interval if kind is Doubles else side, part)
    assert held > 50


@pytest.mark.parametrize(
    ("name", "re", "im"),
    [
        ("inverse", (-1, 1), (0, 1)),
        ("log", (-2, -1), (0, 1)),
        ("sqrt", (-2, -1), (-1, 1)),
        ("tanh", (0, 1), (1, 2)),
        ("sech", (-1, 0), (1, 2)),
        ("sigmoid", (-1, 1), (3, 4)),
        ("softplus", (-1, 1), (5, 7)),
        ("atan", (-1, 1), (2, 3)),
        ("asinh", (0, 1), (2, 3)),
        ("asin", (2, 3), (0, 1)),
        ("switch", (-1, 2), (0, 0)),
    ],
)
@pytest.mark.parametrize("kind", [Interval, Doubles])
def test_a_box_with_a_pole_or_cut_is_refused(name, re, im, kind):
    with pytest.raises(Indeterminate):
        boxes.FUNCTIONS[name](Box(kind.between(*re), kind.between(*im)))
