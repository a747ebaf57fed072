import pickle
from unittest import mock

import mpmath
import pytest
import sympy
from sympy import Rational, oo

from symsig import Activation
from symsig.activation.pieces.cuts import Cutter
from symsig.certified.expressions.constants import enclose
from symsig.certified.expressions.stable_forms import x
from symsig.errors import DomainError
from tests.enclosures import check_encloses


@pytest.mark.parametrize(
    ("text", "points"),
    [
        ("relu(x) - relu(-x)", []),
        ("abs(x)^2", []),
        ("sqrt(x^2)", [0]),
        ("(x^2)^(1/3)", [0]),
        ("hardswish", [-3, 3]),
        ("max(x^2, 2)", [-sympy.sqrt(2), sympy.sqrt(2)]),
        ("min(exp(x), 3)", [sympy.log(3)]),
        ("max(x, tanh(x))", [0]),
        (
            "relu(x - 1/3) + relu(3x - 1) + relu(x - 0.333333333333333333333333)",
            [Rational("0." + "3" * 24), Rational(1, 3)],
        ),
        ("abs(sin(x)) if 1 < x < 4 else 0", [1, sympy.pi, 4]),
        ("log(x) if x > 1 else 0", [1]),
        ("relu'(x - 2) if x != 2 else 0", [2]),
    ],
)
def test_breakpoints_are_exact_and_none_is_spurious(text, points):
    assert [point.point for point in Activation(text).breakpoints] == points


def test_a_breakpoint_without_a_closed_form_can_be_refined():
    (point,) = Activation("max(x, sigmoid(x)) + 2*max(sigmoid(x), x)").breakpoints
    with mpmath.workdps(130):
        expected = mpmath.findroot(lambda u: u - 1 / (1 + mpmath.exp(-u)), 0.6)
    check_encloses(enclose(point.point, 400), expected, 115)


def test_derivatives_are_taken_on_each_piece_and_jumps_are_kept():
    activation = Activation("x^3 if x > 1 else exp(2x) - exp(2)")
    assert [(p.left, p.right, p.dphi, p.d2phi) for p in activation.pieces] == [
        (-oo, 1, 2 * sympy.exp(2 * x), 4 * sympy.exp(2 * x)),
        (1, oo, 3 * x**2, 6 * x),
    ]
    (point,) = activation.breakpoints
    assert (point.value, point.jump, point.slope_jump) == (0, 1, 3 - 2 * sympy.exp(2))


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("x/x", "at x = 0"),
        ("0*log(x)", "for x < 0"),
        ("sqrt(x)^2", "for x < 0"),
        ("log(abs(x))", "at x = 0"),
        ("log(x) if x >= 0 else 0", "at x = 0"),
        ("1/(x - 1000)^2", "at x = 1000"),
        ("1/(1 + sin(x))", "at x = -pi/2"),
        ("1/(x - cos(x))", "near 0.739085"),
        ("1/(1 - exp(-(x - 50)^2))", "at x = 50"),
        ("1/(sin(x)^2 + cos(x)^2 - 1)", "for any x"),
        ("1/relu(x)", "for x < 0"),
        ("asin(x)", "for x < -1"),
        ("x^(1/3)", "for x < 0"),
        ("x^x", "for x < 0"),
        ("relu'(x)", "at x = 0"),
        ("x + log(0)", "for any x"),
    ],
)
def test_a_formula_that_is_undefined_somewhere_is_refused_with_the_place(text, place):
    with pytest.raises(DomainError, match=place):
        Activation(text).structure  # noqa: B018 - a slow check is finished on first use


def test_an_activation_pickles():
    activation = Activation("max(x, sigmoid(b*x))", {"b": 2})
    copy = pickle.loads(pickle.dumps(activation))
    assert copy == activation and copy.pieces == activation.pieces


def kinks(count):
    return " + ".join(f"{k % 5 + 1}*relu(x - {(7 * k) % count})" for k in range(count))


def test_a_long_sum_has_the_value_of_its_terms_at_each_breakpoint():
    found = [(point.point, point.value) for point in Activation(kinks(30) + " + sign(x - 4)").breakpoints]
    sums = [sum((k % 5 + 1) * max(0, p - (7 * k) % 30) for k in range(30)) + (p > 4) - (p < 4) for p in range(30)]
    assert found == list(enumerate(sums))


def test_the_work_on_a_sum_of_kinks_grows_like_their_number(monkeypatch):
    monkeypatch.setattr("symsig.activation.function._FIRST_LOOK", 600)  # a look that is stopped would count twice

    def cuts_made(count):
        with monkeypatch.context() as patch:
            patch.setattr(Cutter, "pieces", calls := mock.create_autospec(Cutter.pieces, side_effect=Cutter.pieces))
            assert len(Activation(kinks(count)).pieces) == count + 1
        return calls.call_count

    assert cuts_made(128) < 6 * cuts_made(32)  # 16 times as many if it were quadratic
