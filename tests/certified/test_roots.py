from fractions import Fraction

import pytest
import sympy
from sympy import Rational, S, cos, exp, log, oo, pi, sin, sqrt

from symsig.certified.expressions import constants
from symsig.certified.expressions.stable_forms import x
from symsig.certified.smooth import smooth
from symsig.certified.zeros import roots, signs
from symsig.errors import Undecided


@pytest.mark.parametrize(
    ("expr", "left", "right", "expected"),
    [
        (cos(2 * x), S(0), S(7), [pi / 4, 3 * pi / 4, 5 * pi / 4, 7 * pi / 4]),
        (1 + sin(2 * x), S(0), S(4), [3 * pi / 4]),
        (x - sympy.tanh(x), -oo, oo, [0]),
        (exp(x) - 1 - x, -oo, oo, [0]),
        (exp(x) - 1 - x + Rational(1, 10**20), -oo, oo, []),
        (sin(x), S(0), pi, []),
        (x * log(x), S(0), oo, [1]),
        (x**3 - 2 * x, -oo, oo, [-sqrt(2), 0, sqrt(2)]),
    ],
)
def test_zeros_are_complete_and_exact(expr, left, right, expected):
    assert list(roots.zeros(expr, left, right)) == expected


def test_two_zeros_that_nearly_touch_are_both_found():
    found = roots.zeros(exp(x) - 1 - x - Rational(2, 10**20), -oo, oo)
    assert [round(float(constants.enclose(zero).fractions()[0]) * 1e10, 6) for zero in found] == [-2, 2]


def test_a_far_narrow_dip_is_found():
    low, high = roots.zeros(1 + sympy.tanh(x) / 10 - 2 * exp(-10000 * (x - 500) ** 2), -oo, oo)
    assert 499.99 < constants.enclose(low).fractions()[0] < 500 < constants.enclose(high).fractions()[0] < 500.01


def test_endless_zeros_are_not_listed():
    with pytest.raises(roots.Oscillating):
        roots.zeros(sin(x), S(0), oo)


@pytest.mark.parametrize("multiplicity", [1, 2, 3, 4])
def test_a_multiple_zero_leaves_only_a_negligible_segment_undecided(multiplicity):
    function = smooth(sympy.expand((x - Rational(1, 3)) ** multiplicity) * exp(x))
    parts = signs.segments(function, Fraction(-2), Fraction(2), 200)
    assert [part.left for part in parts[1:]] == [part.right for part in parts[:-1]]
    assert (parts[0].left, parts[0].sign, parts[-1].right, parts[-1].sign) == (-2, (-1) ** multiplicity, 2, 1)
    assert all(part.area.exponent < -180 for part in parts if not part.sign)


@pytest.mark.parametrize(
    ("constant", "expected"),
    [
        (log(1 + exp(-200)), 1),
        (exp(pi * sqrt(163)) - 640320**3 - 744, -1),
        (sin(1) ** 2 + cos(1) ** 2 - 1, 0),
        (log(1 + sympy.E) - log(1 + exp(-1)) - 1, 0),
        (log(6) - log(2) - log(3) + Rational(1, 10**200), 1),
    ],
)
def test_the_sign_of_a_constant(constant, expected):
    assert constants.sign(constant) == expected


def test_agreement_to_many_digits_is_not_equality():
    machin = 4 * sympy.atan(Rational(1, 5)) - sympy.atan(Rational(1, 239)) - pi / 4
    with pytest.raises(Undecided):
        constants.sign(machin + exp(-(10**6)))


def test_a_root_solves_its_own_equation_without_any_algebra(monkeypatch):
    inner = x / (1 + sympy.exp(sympy.Rational(3, 2) - x))
    expr = inner / (1 + sympy.exp(-inner)) - 7
    (root,) = roots.zeros(expr, sympy.S.Zero, sympy.Integer(20))
    monkeypatch.setattr(constants, "_normal_forms", None)
    assert [constants.sign(form.xreplace({x: root})) for form in (expr, -expr, expr + sympy.Rational(1, 10**40))] == [
        0,
        0,
        1,
    ]
