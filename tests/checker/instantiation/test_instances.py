"""`symsig check --activation`: the general theorems, for one function."""

import math

import pytest
import sympy

from symsig import InputError, check


def statuses(instance):
    return [hypothesis.status for hypothesis in instance.hypotheses]


def test_both_sides_are_verified_in_all_the_variables_where_closed_forms_exist():
    (instance,) = check(only="affine_m1", activation="max(x, 0)")
    (comparison,) = instance.comparisons
    assert (instance.verdict, statuses(instance)) == ("proved", ["holds"])
    for form in comparison.forms:
        point = {symbol: {"s": 2, "a": -1, "b": 0, "c": 3, "d": 5}[symbol.name] for symbol in form.free_symbols}
        assert len(point) == 5
        assert sympy.simplify(form.subs(point) - (5 + 6 / sympy.sqrt(2 * sympy.pi))) == 0


def test_both_sides_are_enclosed_where_there_is_no_closed_form():
    (instance,) = check(only="eta_is_scaled_g1", activation="x*sigmoid(x) + tanh(x)", digits=20)
    (comparison,) = instance.comparisons
    steps = (k / 16 for k in range(-200, 201))  # the trapezoid rule is exact to rounding for this integrand
    slope = sum(math.exp(-t * t / 2) / math.cosh(1.5 * t) ** 2 for t in steps) / 16 / math.sqrt(2 * math.pi)
    assert instance.verdict == "proved" and comparison.at == {"s": "3/2"}
    for side in comparison.values:
        assert side.upper - side.lower < 1e-19 and float(side) == pytest.approx(2.25 * (0.5 + slope), abs=1e-13)


@pytest.mark.parametrize(
    ("activation", "name", "reason"),
    [
        ("sign(x)", "eta_is_scaled_g1", "not continuous"),
        ("x if x > 1 else 0", "stein", "not continuous"),
        ("exp(x)", "eta_is_scaled_g1", "no polynomial bound"),
        ("x^2", "affine_slopes", "no such finite limit"),
        ("x*sin(x)", "affine_slopes", "no such finite limit"),
    ],
)
def test_the_hypothesis_that_fails_is_named(activation, name, reason):
    result = check(only=name, activation=activation)
    assert (result[0].verdict, result[0].conclusion, bool(result)) == ("rejected", None, False)
    assert reason in result.to_text()


def test_the_slopes_of_the_activation_are_filled_in_and_other_conditions_kept():
    (instance,) = check(only="affine_slopes", activation="leaky_relu(alpha=k)", parameters={"k": "0.2"})
    assert dict(instance.limits) == {"ap": "1", "am": "1/5"}
    assert [hypothesis.text for hypothesis in instance.hypotheses if hypothesis.status == "kept"] == ["a != 0"]


def test_a_kink_breaks_a_hypothesis_about_the_second_derivative(tmp_path):
    lines = ["function f", "assume f' is a primitive of f''", "show f'(0) == f'(0)"]
    (tmp_path / "own.proof").write_text("\n ".join(["theorem own", *lines]))
    for activation, status in (("relu", "fails"), ("elu(alpha=2)", "fails"), ("elu", "holds"), ("relu(x)^2", "holds")):
        (hypothesis,) = check(tmp_path, activation=activation)[0].hypotheses
        assert (hypothesis.text, hypothesis.status) == ("phi' is a primitive of phi''", status)


def test_a_condition_with_or_keeps_its_brackets(tmp_path):
    lines = ["function phi", "real a, b", "assume a > 0", "assume a > 1 or b > 0", "show phi(a) == phi(a)"]
    (tmp_path / "own.proof").write_text("\n ".join(["theorem own", *lines]))
    assert "provided that 0 < a and (1 < a or 0 < b)" in check(tmp_path, activation="relu").to_text()


def test_a_theorem_that_is_rejected_holds_for_no_activation(tmp_path):
    (tmp_path / "own.proof").write_text("theorem own\n function phi\n show phi(0) == 0")
    assert [instance.verdict for instance in check(tmp_path, activation="relu")] == ["rejected"]


def test_a_theorem_without_a_function_is_refused():
    with pytest.raises(InputError, match="No theorem here is about an activation"):
        check(only="gaussian_moments", activation="relu")
