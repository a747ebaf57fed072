import random

import pytest
import sympy
from sympy import Rational, S, oo

from symsig.certified.expressions import constants
from symsig.certified.expressions.stable_forms import x
from symsig.certified.piecewise import Piece, Piecewise, total
from symsig.exact.algebra.facts import NO_FACTS, Split

POINTS = [Rational(2 * k + 1, 14) + Rational(1, 1009) for k in range(-80, 80, 3)]  # none is ever an end


def at(function, point):
    return sum(phi.subs(x, point) for left, right, phi in function if left < point < right)


def random_function(generator):
    """Some intervals have no piece."""
    ends = [-oo, *(Rational(k, 2) for k in sorted(generator.sample(range(-9, 9), 4))), oo]
    pieces = (Piece(*ends[k : k + 2], generator.randint(1, 9) * x**k + k) for k in range(5))
    return Piecewise(piece for piece in pieces if generator.random() < 0.7)


@pytest.mark.parametrize("seed", range(6))
def test_each_operation_agrees_with_its_definition_at_points(seed):
    generator = random.Random(seed)
    functions = [random_function(generator) for _ in range(2 * seed + 1)]
    f, scale, shift = functions[0], Rational(generator.choice((-3, 2)), 2), Rational(seed - 2, 2)
    whole, moved, folded, part = total(functions), f.pulled_back(scale, shift), f.folded(shift), f.within(shift, S(3))
    for point in POINTS:
        assert at(whole, point) == sum(at(each, point) for each in functions)
        assert at(moved, point) == at(f, scale * point + shift)
        assert at(folded, point) == (at(f, shift + point) + at(f, shift - point) if point > 0 else 0)
        assert at(part, point) == (at(f, point) if shift < point < 3 else 0)


def step(point, compare=constants.compare):
    return Piecewise([Piece(-oo, point, S.Zero), Piece(point, oo, S.One)], compare)


def test_two_spellings_of_a_point_make_one_cut():
    assert [piece.phi for piece in total([step(sympy.log(4)), step(2 * sympy.log(2))])] == [0, 2]


def test_an_end_lies_in_no_piece():
    assert [step(S.One).around(S(point)) for point in (0, 1, 2)] == [Piece(-oo, 1, 0), None, Piece(1, oo, 1)]


def test_the_oracle_orders_points_with_parameters_or_asks_for_a_case():
    a, b = sympy.symbols("a b", real=True)
    compare = NO_FACTS.assuming(a - b, 1).compare
    assert [piece.right for piece in total([step(a, compare), step(b, compare)])] == [b, a, oo]
    with pytest.raises(Split):
        total([step(a, NO_FACTS.compare), step(b, NO_FACTS.compare)])
