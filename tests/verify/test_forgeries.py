"""Hand-made certificates. Each kind of step has an honest use that verifies, and forged ones that are rejected."""

import json
from fractions import Fraction

import pytest

import symsig
from symsig.arithmetic.interval import Indeterminate, Interval
from symsig.errors import Undecided
from symsig.language.claims import read_claim
from symsig.verify.algebra import functions
from symsig.verify.algebra.expressions import BOUND, ONE, PI, ZERO, infinity, node, variable
from symsig.verify.algebra.printing import text
from symsig.verify.algebra.signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, NULL, POSITIVE
from symsig.verify.bounds.enclosures import Enclosures, taylor_range
from symsig.verify.certificates import NEGATION, Certificate
from symsig.verify.judge import quantities_of
from symsig.verify.meaning.regions import LINE, Cell, Region
from symsig.verify.rules import assumptions, steps
from symsig.verify.rules.checker import Checker
from symsig.verify.rules.steps import Proof

x, y, t, G = map(variable, ("x", "y", "t", BOUND))
HALF = Fraction(1, 2)
EVIDENT = Proof(steps.Evident())
UNIT_CELL, ABOVE_ZERO = Cell(ZERO, ONE), Cell(ZERO, infinity(1))


def f(name, argument):
    return functions.apply(name, argument)


def mean(body, low=LINE.low, high=LINE.high):
    return node("gaussian", body, low, high)


def given(name, low, high):
    return node("given", data=(name, Fraction(low), Fraction(high)))


def after(*lemmas):
    return Proof(steps.Evident(), lemmas)


def checked(claim, proof):
    return symsig.verify(Certificate(claim, proof), timeout=20)


def shows(step, expr, signs, **cells):
    """Without the direct evaluation at a point, which would catch many a forgery by luck."""
    try:
        return Checker({}).signs(expr, Region(cells), Proof(step)) <= signs
    except Undecided:
        return False


def tiling(*points, proof=EVIDENT):
    return steps.Tiling("t", points, (proof,) * (2 * len(points) + 1))


def slope(anchor, name="x"):
    return steps.Slope(name, anchor, EVIDENT, EVIDENT)


def averaged(atom):
    return steps.Averaged((atom,), (), ONE, tiling())


WAVE, SQUARES = f("sin", x), f("sin", x) ** 2 + f("cos", x) ** 2
EMPTY = Proof(steps.Absurd(x))
ODD_MEAN, HALF_MEAN = mean(f("tanh", G)), mean(f("tanh", G), high=ZERO)

HONEST = {
    "evident": (steps.Evident(), x**2 + 1, POSITIVE, LINE),
    "split": (steps.Split("x", (ZERO,), (EVIDENT,) * 3), x * f("tanh", x), NONNEGATIVE, LINE),
    "cases": (steps.Cases(x, (NEGATIVE, NONNEGATIVE), (EVIDENT,) * 2), x * f("tanh", x), NONNEGATIVE, LINE),
    "solved": (steps.Solved("x", ONE, EVIDENT), f("exp", x) - f("exp", ONE), NULL, Cell(ONE, ONE, True, True)),
    "absurd": (steps.Cases(x, (NONPOSITIVE, POSITIVE), (EMPTY, EVIDENT)), x, POSITIVE, Cell(ONE, ONE * 2)),
    "enclosure": (steps.Enclosure(2, 64), x**2 - x + Fraction(1, 3), POSITIVE, UNIT_CELL),
    "touching": (steps.Touching("x", -1, 3, 64), x - WAVE, POSITIVE, UNIT_CELL),
    "tail": (steps.Tail("x", 1, 2), f("exp", x) - x, POSITIVE, Cell(ONE * 9, infinity(1))),
    "identity": (steps.Identity(), SQUARES - 1, NULL, LINE),
    "parts": (steps.Parts(((x - 1) ** 2, ONE), (EVIDENT,) * 2), x**2 - x * 2 + 2, POSITIVE, LINE),
    "increasing": (
        steps.Increasing("power", 2, (1 + x**2) ** HALF, EVIDENT),
        (1 + x**2) ** HALF - x,
        POSITIVE,
        ABOVE_ZERO,
    ),
    "slope": (slope(ZERO), x + f("tanh", x), POSITIVE, ABOVE_ZERO),
    "periodic": (steps.Periodic("x", PI * 2, EVIDENT), WAVE + 2, POSITIVE, LINE),
    "abstracted": (steps.Abstracted("t", WAVE, t + 1, EVIDENT), WAVE + 1, NONNEGATIVE, LINE),
    "averaged": (averaged(ODD_MEAN), ODD_MEAN, NULL, LINE),
}

FORGED = {
    "evident, at a zero": (steps.Evident(), x**2, POSITIVE, LINE),
    "evident, at a pole": (steps.Evident(), x**-2, POSITIVE, LINE),
    "split, at a zero": (steps.Split("x", (ZERO,), (EVIDENT,) * 3), x**2, POSITIVE, LINE),
    "split, with the zero in an interval": (steps.Split("x", (ZERO,), (EVIDENT, None, EVIDENT)), x**2, POSITIVE, LINE),
    "split, out of order": (steps.Split("x", (ONE, ZERO), (EVIDENT,) * 5), x**2, NONNEGATIVE, LINE),
    "cases, without zero": (steps.Cases(x, (NONZERO,), (EVIDENT,)), x**2, POSITIVE, LINE),
    "solved, though it varies": (steps.Solved("x", ONE, EVIDENT), x, POSITIVE, LINE),
    "absurd, though it has points": (steps.Cases(x, (NONPOSITIVE, POSITIVE), (EMPTY, EVIDENT)), x, POSITIVE, LINE),
    "enclosure, over a dip": (steps.Enclosure(2, 64), x**2 - x + Fraction(1, 5), POSITIVE, UNIT_CELL),
    "touching, at a closed end": (steps.Touching("x", -1, 3, 64), x - WAVE, POSITIVE, Cell(ZERO, ONE, True)),
    "touching, too closely": (steps.Touching("x", -1, 2, 64), x**2 - x / 9, POSITIVE, UNIT_CELL),
    "tail, too early": (steps.Tail("x", 1, 2), x**2 - x * 20, POSITIVE, Cell(ONE * 9, infinity(1))),
    "identity, nearly": (steps.Identity(), SQUARES - 1 + Fraction(1, 10**60), NULL, LINE),
    "identity, for one sign": (steps.Identity(), (x**2) ** HALF - x, NULL, LINE),
    "parts, of another sum": (steps.Parts(((x - 1) ** 2, ONE), (EVIDENT,) * 2), x**2 - x * 2, POSITIVE, LINE),
    "parts, without values": (steps.Parts((x**HALF * x**HALF,), (EVIDENT,)), x, NONNEGATIVE, LINE),
    "increasing, on negatives": (steps.Increasing("power", 2, x, EVIDENT), x, NONNEGATIVE, LINE),
    "increasing, past a crest": (steps.Increasing("sin", 1, PI, EVIDENT), PI, NULL, LINE),
    "slope, across a pole": (slope(-ONE), -(x**-1) - 1, POSITIVE, ABOVE_ZERO),
    "slope, on a single point": (slope(ZERO), x**2 - 1, POSITIVE, Cell(ZERO, ZERO, True, True)),
    "periodic, with half a period": (steps.Periodic("x", PI / 2, EVIDENT), WAVE + HALF, POSITIVE, LINE),
    "periodic, in no variable": (steps.Periodic(BOUND, ONE, EVIDENT), ONE, POSITIVE, LINE),
    "abstracted, to another form": (steps.Abstracted("t", WAVE, t + 2, EVIDENT), WAVE, POSITIVE, LINE),
    "abstracted, with a known name": (
        steps.Abstracted("pi", WAVE, variable("pi") + 2, EVIDENT),
        WAVE + 2,
        POSITIVE,
        LINE,
    ),
    "averaged, on half the line": (averaged(HALF_MEAN), HALF_MEAN, NULL, LINE),
    "averaged, without a mean": (averaged(mean(G**-1)), mean(G**-1), NULL, LINE),
    "assumed, in other words": (steps.Assumed(POSITIVE, "1 > 0"), x, POSITIVE, LINE),
}


@pytest.mark.parametrize("name", HONEST)
def test_an_honest_step_shows_its_sign(name):
    step, expr, signs, cell = HONEST[name]
    assert shows(step, expr, signs, x=cell)


@pytest.mark.parametrize("name", FORGED)
def test_a_forged_step_does_not(name):
    step, expr, signs, cell = FORGED[name]
    assert not shows(step, expr, signs, x=cell)


def test_an_assumed_sign_is_named():
    fact = steps.Fact(x - WAVE, POSITIVE, Proof(steps.Assumed(POSITIVE, "x - sin(x) > 0 for x > 0")))
    result = checked("x > sin(x) for x > 0", Proof(steps.Split("x", (ZERO,), (EVIDENT, None, after(fact)))))
    assert (result.verdict, result.assumed) == ("verified", ("x - sin(x) > 0 for x > 0",))


@pytest.mark.parametrize(
    ("claim", "value", "verdict"),
    [
        ("x^2 > 0", ZERO, "verified"),
        ("x^2 > 0", ONE, "rejected"),
        ("x^2 > 0 for x > 0", ZERO, "rejected"),
        ("x/x > 0", ZERO, "rejected"),
        ("x^2 >= 0", (1 - PI) ** HALF, "rejected"),
        ("x < inf", infinity(1), "rejected"),
    ],
)
def test_a_witness_is_a_real_point_of_the_range(claim, value, verdict):
    assert checked(NEGATION + claim, Proof(steps.Witness((value,), EVIDENT))).verdict == verdict


def label_of(claim):
    return next(iter(quantities_of(read_claim(claim))))


@pytest.mark.parametrize(
    ("claim", "points", "verdict"),
    [
        ("sup(-x^2) == 0", (ZERO,), "verified"),
        ("sup(-x^2) < 0", (), "rejected"),
        ("sup(1 if x == 0 else 0) == 0", (ZERO,), "rejected"),
        ("lipschitz(sign(x)) == 0", (ZERO,), "rejected"),
        ("E[abs(G)] > 0.7", (ZERO,), "verified"),
        ("E[abs(G)] == 0", (), "rejected"),
        ("E[1/G] == 0", (ZERO,), "rejected"),
    ],
)
def test_a_valuation_needs_every_piece_and_point(claim, points, verdict):
    lemma = steps.Valuation(label_of(claim), (), tiling(*points), ZERO, ONE, True)
    assert checked(claim, after(lemma)).verdict == verdict


def test_an_empty_segment_proves_nothing():
    dip = x**2 - Fraction(1, 10**6)
    fact = steps.Fact(dip, POSITIVE, Proof(steps.Abstracted("t", ZERO, dip + t**2, Proof(slope(ZERO, "t")))))
    assert checked("x^2 > 0.000001", after(fact)).verdict == "rejected"


def test_a_solved_variable_leaves_no_cell_that_depends_on_itself():
    """y > x becomes y² > 1, which does not hold between y = −2 and the anchor."""
    curve, anchor = y + 1 - y**2, ONE * 2
    cubic = y**3 / 3 - y
    region = Region({"x": LINE, "y": Cell(x, infinity(1))}).at("x", curve).knowing(curve - anchor, NEGATIVE)
    rising = Proof(steps.Slope("y", anchor, EVIDENT, EVIDENT))
    assert Checker({}).signs(cubic - Fraction(2, 3), region.knowing(y - anchor, NEGATIVE), rising) != NEGATIVE
    assert region.signs(y**2 - 1) == POSITIVE


def taken(claim, value):
    (term,) = quantities_of(read_claim(claim)).values()
    return steps.Given(term.label, (), value, assumptions.of_value(term, (), value, Region({})))


def test_a_given_value_is_named():
    claim = "C(relu) < 1"
    lemma = taken(claim, given(label_of(claim), 0, HALF))
    assert checked(claim, after(lemma)).assumed == (f"{lemma.label} lies in [0, 0.5]",)
    assert checked(claim, after(steps.Given(lemma.label, (), lemma.value, "0 < 1"))).verdict == "rejected"


def test_a_given_value_holds_under_no_condition_that_the_region_lacks():
    """The statement is true, since its condition never holds."""
    claim = "E[G^2] < 0"
    statement = "E[G^2] = -1 for 1 < 0"
    lemma = steps.Given("E[G^2]", (), -ONE, statement, (steps.Condition(ONE, NEGATIVE),))
    assert (
        assumptions.of_value(
            *quantities_of(read_claim(claim)).values(), (), -ONE, Region({}).knowing(ONE, NEGATIVE), lemma.conditions
        )
        == statement
    )
    assert checked(claim, after(lemma)).verdict == "rejected"


def test_bounds_on_a_varying_mean_do_not_make_it_constant():
    claim = "lipschitz(E[tanh(x*G)^2]) == 0"
    inner, outer = sorted(quantities_of(read_claim(claim)), key=len)
    subject = f"({inner} at x = t)"
    bounded = steps.Given(inner, (t,), given(subject, 0, 1), f"{subject} lies in [0, 1]")
    lemma = steps.Valuation(outer, (), tiling(proof=after(bounded)), ZERO, ONE, False)
    assert checked(claim, after(lemma)).verdict == "rejected"


def test_a_given_integral_has_its_ends_in_order():
    """As it is printed, it is 0, and so the assumption is true."""
    claim = "E[G] > 0.1"
    assert checked(claim, after(taken(claim, mean(G**2, infinity(1), ZERO)))).verdict == "rejected"


def test_the_name_of_a_given_number_reads_as_one_number():
    claim = "E[G^2] < 0"
    (statement,) = checked(claim, after(taken(claim, given("1 - 2", -1, -1) * 3))).assumed
    assert statement.startswith("E[G^2] = 3*(1 - 2),")
    for name in ("1) - (2", "1\n", ""):
        lemma = steps.Given("E[G^2]", (), given(name, -1, -1) * 3, f"E[G^2] = 3*({name}), with {name} in [-1, -1]")
        assert checked(claim, after(lemma)).verdict == "rejected"


def test_an_inner_integral_ends_where_the_outer_variable_says():
    """Between 0 and 4, the mean of G² is 0.49943."""
    found = Enclosures({BOUND: Interval.of(6)}, 80).of(mean(G**2, ZERO, G / 2 + 1))
    low, high = found.fractions()
    assert 0.4994 < low < high < 0.4995


def test_leibniz_rule_needs_the_ends_in_order_on_the_whole_box():
    with pytest.raises(Indeterminate):
        taylor_range(mean(f("exp", x * G), ZERO, x**2 - Fraction(1, 9)), {"x": Interval.between(-HALF, 2)}, 1, 64)


def test_shared_parts_are_not_printed_without_end():
    expr = given("c" * 20_000, 0, 1)
    for _ in range(10):
        expr = f("sin", expr) + f("tanh", expr)
    with pytest.raises(Undecided):
        text(expr)


def test_a_common_denominator_is_not_formed_without_end():
    expr = sum(x**k / (2**100_000 + k) for k in (1, 3, 5))
    with pytest.raises(Undecided):
        expr**2


def towers(op, data, height=40):
    return [["pi", [], []], *([op, [k], data] for k in range(height))]


HOSTILE = {
    "exponentials": towers("exp", []),
    "deep": towers("sin", [], 3000),
    "powers": [["number", [], ["3"]], ["product", [0], ["9999999"]]],
    "a far wave": [["pi", [], []], ["product", [0], ["9999999"]], ["sin", [1], []]],
    "a forward index": [["exp", [5], []]],
    "no kind": [[None, [], []]],
    "a short row": [["given", []]],
}


@pytest.mark.parametrize("name", HOSTILE)
def test_hostile_expressions_are_rejected(name, tmp_path):
    data = Certificate("0 > 1", after(steps.Fact(ONE, NULL, EVIDENT))).to_data()
    data["expressions"], data["proof"]["lemmas"][0]["expr"] = HOSTILE[name], len(HOSTILE[name]) - 1
    (path := tmp_path / "hostile.json").write_text(json.dumps(data))
    result = symsig.verify(path, timeout=20)
    assert result.verdict == "rejected"
    assert "limit" not in result.reason


def integration(claim, *primitives, points=()):
    (label,) = quantities_of(read_claim(claim))
    return checked(claim, after(steps.Integration(label, (), tiling(*points), primitives))).verdict


def test_a_primitive_must_be_one_on_the_whole_piece():
    assert integration("integrate(x^2, 0, 1) == 1/3", t**3 / 3) == "verified"
    assert integration("integrate(x^2, 0, 1) == 1/2", t**2 / 2) == "rejected"
    assert integration("integrate(1/x^2, -1, 1) == -2", -(t**-1)) == "rejected"
    assert integration("integrate(1/x^2, -1, 1) == inf", -(t**-1), -(t**-1), points=(ZERO,)) == "verified"
    assert integration("integrate(1/(1 + x^2), -1, 1) < 0", -f("atan", t**-1)) == "rejected"


def test_an_integral_is_left_to_the_panels_only_if_it_converges():
    assert integration("0*integrate(exp(-x), 0, inf) == 0", None) == "verified"
    for diverging in ("exp(-x), -inf, 0", "1/(1 + x), 0, inf", "exp(-x)*cosh(x), 0, inf", "1/x, 0, 1"):
        assert integration(f"0*integrate({diverging}) == 0", None) == "rejected"


def test_a_threshold_belongs_to_the_part_above_it():
    step = steps.Threshold("x", ZERO, EVIDENT, EVIDENT)
    assert checked("abs(x) >= 0", Proof(step)).verdict == "verified"
    assert checked("abs(x) > 0", Proof(step)).verdict == "rejected"


def test_an_exact_end_of_a_linear_expression_is_reached_only_if_each_cell_has_it():
    closed, half_open = Cell(ZERO, PI, True, True), Cell(ZERO, PI, False, False)
    sine = f("sin", (x + y) / 2)
    assert shows(steps.Evident(), sine, POSITIVE, x=closed, y=half_open)
    assert shows(steps.Evident(), sine, NONNEGATIVE, x=closed, y=closed)
    assert not shows(steps.Evident(), sine, POSITIVE, x=closed, y=closed)
    assert not shows(steps.Evident(), f("sin", x + y / 2), NONNEGATIVE, x=closed, y=half_open)


def test_a_sum_of_inverse_angles_is_not_zero_merely_because_its_sine_is():
    turn = f("atan", ONE * 2) + f("atan", ONE * 3) + PI / 4
    assert shows(steps.Identity(), f("sin", turn), NULL)
    assert not shows(steps.Increasing("sin", 1, turn, Proof(steps.Identity())), turn, NULL)
