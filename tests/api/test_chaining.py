"""Values and closed terms as the inputs of further results."""

import json
import operator
import pickle
import random
from fractions import Fraction

import mpmath
import pytest
import sympy

import symsig
from symsig import InputError, NoNumberError, Value


def around(number, radius=Fraction(1, 2**70)):
    with mpmath.workprec(200):
        return Value(
            "certified", *(mpmath.mpf(e.numerator) / e.denominator for e in (number - radius, number + radius))
        )


def holds(value, number):
    fields = value.to_dict()
    return Fraction(fields["lower"]) <= number <= Fraction(fields["upper"])


THIRD = around(Fraction(1, 3))
ESTIMATE = Value("estimate", mpmath.mpf(2), mpmath.mpf(2))


@pytest.mark.parametrize("operation", [operator.add, operator.sub, operator.mul, operator.truediv])
def test_arithmetic_encloses_the_result_at_the_ends_of_its_operands(operation):
    draw, radius = random.Random(1), Fraction(1, 2**50)
    for _ in range(30):
        a, b = (Fraction(draw.randrange(-999, 999, 2), scale) for scale in (64, 128))
        result = operation(around(a, radius), around(b, radius))
        assert (result.kind, result.digits >= 10) == ("certified", True)
        assert all(holds(result, operation(a + s * radius, b + t * radius)) for s in (-1, 1) for t in (-1, 1))


def test_arithmetic_keeps_the_weakest_guarantee():
    root = symsig.evaluate("sqrt(2)")
    assert ((root**2).exact, (1 / root).exact, abs(0.5 - root).exact) == (
        2,
        sympy.sqrt(2) / 2,
        sympy.sqrt(2) - sympy.S.Half,
    )
    assert [(root * other).kind for other in (THIRD, ESTIMATE, Value("unknown"))] == [
        "certified",
        "estimate",
        "unknown",
    ]
    assert (1 / (THIRD - THIRD)).kind == ((-THIRD) ** 0.5).kind == "unknown"
    with pytest.raises(NoNumberError, match="infinite"):
        root + symsig.evaluate("sup(relu)")


def test_a_comparison_is_decided_by_the_bounds_or_raises():
    assert 0.333 < THIRD <= 0.334 < symsig.evaluate("sup(relu)")
    assert symsig.evaluate("1/10") == 0.1 != THIRD
    for undecided in (THIRD, ESTIMATE, Value("unknown"), Value("undefined")):
        with pytest.raises(NoNumberError):
            operator.lt(undecided, Fraction(1, 3))
    assert len({THIRD, around(Fraction(1, 3)), ESTIMATE}) == 2


def test_format_makes_up_no_digit():
    assert f"{THIRD:.3f}|{THIRD:9.2e}|{THIRD:.1%}|{THIRD - THIRD:.2f}" == "0.333| 3.33e-01|33.3%|0.00"
    assert f"{THIRD:.30f}" == f"{THIRD}" == "0.333333333333333 (certified)"


def test_an_exact_value_stays_exact():
    (point,) = symsig.propagate("relu", symsig.evaluate("sqrt(2)")).fixed_points
    assert (point.chi.exact, point.phase) == (1, "critical")


def test_a_certified_value_enters_by_its_bounds():
    result = symsig.signature("relu", sigma=THIRD)
    assert result.m2.kind == "certified"
    assert holds(result.m2, Fraction(1, 18))
    assert pickle.loads(pickle.dumps(result)) == result
    low, high = map(Fraction, json.loads(symsig.loads(result.to_json()).to_json())["sigma"].strip("[]").split(","))
    assert low < Fraction(1, 3) < high < low + Fraction(1, 10**18)
    assert holds(symsig.signature(symsig.affine("relu", c=THIRD).activation).m2, Fraction(1, 18))


def test_values_with_equal_bounds_do_not_cancel():
    difference = symsig.evaluate("a - b", parameters={"a": THIRD, "b": around(Fraction(1, 3))})
    assert holds(difference, Fraction(1, 2**70))
    assert not holds(difference, Fraction(1, 2**60))


@pytest.mark.parametrize(
    "value", [ESTIMATE, Value("unknown"), Value("undefined"), Value("infinite", mpmath.inf, mpmath.inf)]
)
def test_a_value_without_a_guarantee_is_refused(value):
    with pytest.raises(InputError, match=f"sigma_w.*{value.kind}"):
        symsig.propagate("relu", value)


def test_closed_terms_stand_in_options_and_formulas():
    assert symsig.propagate("relu", "1/sqrt(m2(relu))").sigma_w == sympy.sqrt(2)
    assert symsig.signature("a*relu(x) - m1(a*relu(x))", parameters={"a": 3}).m1.exact == 0
    unit = symsig.signature("tanh(x)/sqrt(E[tanh(G)^2])").m2
    assert (unit.kind, unit.text) == ("certified", "1.00000000000000")


def test_a_name_with_a_value_is_no_quantity():
    assert symsig.signature("eta(x + 1) where eta = 3").m1.exact == 3


@pytest.mark.parametrize(
    ("formula", "cause"),
    [("x*m2(gelu, x)", "depends on x"), ("x - sup(relu)", "is infinite"), ("x/std(x)", "not elementwise")],
)
def test_a_term_that_is_no_finite_constant_is_refused(formula, cause):
    with pytest.raises(InputError, match=cause):
        symsig.signature(formula)


def test_a_closed_term_outlasts_a_rewriting_of_its_formula():
    change = symsig.affine("relu(x) - m1(relu)", c=2)
    assert symsig.signature(change.activation).m1.exact == change.predicted().m1.exact == 0
    # The output shift takes up a constant, which is 1/2 here.
    plain, lowered = (symsig.shape(act, "dks", 5, digits=4).parameters for act in ("tanh", "tanh(x) - m2(relu)"))
    assert float(lowered["output_shift"] - plain["output_shift"]) == pytest.approx(0.5, abs=1e-3)


def test_quantities_of_two_numbers_with_equal_bounds_do_not_cancel():
    """m2 of tanh grows with σ, so the coefficient of x² is positive, and α₊ is infinite."""
    p, q = (symsig.signature("tanh", sigma=sigma, digits=120).m2 for sigma in ("1 + 2e-900", "1 + 1e-900"))
    assert (p.lower, p.upper) == (q.lower, q.upper)
    result = symsig.signature("relu(x) + (m2(tanh, p) - m2(tanh, q))*x^2", parameters={"p": p, "q": q})
    assert result.alpha_plus.kind in ("unknown", "infinite")
