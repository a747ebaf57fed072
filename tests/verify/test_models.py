"""Taylor models in several variables hold at every point of their box, and are narrow on a small one."""

import itertools
import random
from fractions import Fraction

import pytest

from symsig.arithmetic.interval import Indeterminate, Interval
from symsig.arithmetic.models import BITS, Model
from symsig.verify.algebra.expressions import BOUND, ONE, ZERO, infinity, variable
from symsig.verify.algebra.functions import apply, integral
from symsig.verify.bounds.enclosures import SPARE, Enclosures, model_of
from tests.enclosures import bounds, mp

a, b, G = map(variable, ("a", "b", BOUND))
LOW, HIGH = infinity(-1), infinity(1)
ref = mp.clone()
ref.dps = 50

CASES = {
    "quotient": (apply("atan", a / b) - a * b / (1 + a**2), lambda a, b: ref.atan(a / b) - a * b / (1 + a**2), 1e-6),
    "root": ((a + apply("exp", b)) ** Fraction(1, 3), lambda a, b: ref.cbrt(a + ref.exp(b)), 1e-8),
    "mean": (
        integral("gaussian", apply("erf", a + b * G), LOW, HIGH),
        lambda a, b: ref.erf(a / ref.sqrt(1 + 2 * b**2)),
        1e-4,
    ),
    "mean up to an end": (
        integral("gaussian", apply("exp", b * G), LOW, a),
        lambda a, b: ref.exp(b**2 / 2) * ref.ncdf(a - b),
        1e-4,
    ),
    "two ends": (
        integral("integral", apply("cos", a * G), -a, b),
        lambda a, b: (ref.sin(a * b) + ref.sin(a * a)) / a,
        1e-4,
    ),
    "tail": (
        integral("integral", apply("exp", -a * G) * apply("sin", G), b, HIGH),
        lambda a, b: ref.exp(-a * b) * (a * ref.sin(b) + ref.cos(b)) / (1 + a**2),
        1e-4,
    ),
}


@pytest.mark.parametrize(("radius", "is_narrow"), [(Fraction(1, 16), True), (Fraction(1, 4), False)])
@pytest.mark.parametrize(("expr", "exact", "most"), CASES.values(), ids=CASES)
def test_a_model_holds_on_its_box(expr, exact, most, radius, is_narrow):
    box = Interval.between(1 - radius, 1 + radius)
    model = model_of(expr, Enclosures({"a": box, "b": box}, 76), 7)
    least, greatest = bounds(model.range())
    for point in itertools.product(map(Fraction, (-1, "-3/8", 0, 1)), repeat=2):
        value = exact(*(ref.mpf(float(1 + u * radius)) for u in point))
        lower, upper = bounds(model.at(point))
        assert max(lower, least) <= value <= min(upper, greatest)
        assert upper - lower < (most if is_narrow else 1)


def test_the_range_of_a_product_holds_its_values_although_terms_are_dropped():
    chance = random.Random(1)
    u, v, w = (Model.of(Interval.between(-1, 1), 3, index) for index in range(3))
    for _ in range(60):
        rows = [[chance.randint(-6, 6) for _ in range(4)] for _ in range(chance.randint(1, 4))]
        model = u.constant(Interval.of(1))
        for row in rows:
            k = [u.constant(Interval.of(c)) for c in row]
            model *= k[0] + k[1] * u + k[2] * v + k[3] * w
        lower, upper = bounds(model.range())
        for point in itertools.product((-1, -0.5, 0, 0.25, 1), repeat=3):
            assert lower <= mp.fprod(row[0] + mp.fdot(row[1:], point) for row in rows) <= upper
        assert len(rows) > 3 or model.error < 1 << BITS // 2


@pytest.mark.parametrize(
    "expr", [(a + b) ** -1, apply("log", a + b), integral("integral", apply("exp", -a * G) * (b + G), ZERO, HIGH) + ONE]
)
def test_there_is_no_model_where_an_expression_may_have_no_value(expr):
    with pytest.raises(Indeterminate):
        model_of(expr, Enclosures({"a": Interval.between(0, 1), "b": Interval.between(0, 1)}, 64), 5)


@pytest.mark.parametrize("op", ["integral", "gaussian"])
def test_the_end_of_an_integral_may_have_more_bits_than_its_panels(op):
    step = Fraction(1, 2**60)
    found = Enclosures({"a": Interval.of(1 + step, 64)}, SPARE).of(integral(op, apply("cos", G), ONE, a))
    lower, upper = bounds(found)
    exact = ref.quad(lambda g: ref.cos(g) * (ref.npdf(g) if op == "gaussian" else 1), [1, 1 + ref.mpf(float(step))])
    assert lower <= exact <= upper
