"""Covers that no search proposed: the verifier accepts the right ones, and rejects a gap or a wrong reason."""

import random
from dataclasses import replace

import pytest
import sympy
from sympy import Rational, S, cos, exp, oo, pi, sin, tanh

from symsig.certified.expressions.stable_forms import Switch, x
from symsig.certified.smooth import smooth
from symsig.claims.regions import covers
from symsig.claims.regions.covers import ALLOWED, Enclosure, Goal, Region
from symsig.claims.regions.verifier import Proof, Rejected, verify
from symsig.claims.search.strategies import Search

PLAIN = Enclosure(0, 64)


def goal(expr, relation, left, right):
    return Goal(smooth(S(expr)), S(left), S(right), ALLOWED[relation])


def whole(left, right, reason):
    return (Region(S(left), S(right), reason),)


def region(left, right):
    return Region(S(left), S(right), PLAIN)


def test_a_cover_written_by_hand_is_accepted_only_for_a_true_goal():
    cover = (region(0, 1), region(1, 1), region(1, 2))
    verify(goal(exp(x), ">", 0, 2), cover)
    with pytest.raises(Rejected):
        verify(goal(exp(x), "<", 0, 2), cover)


@pytest.mark.parametrize(
    "cover",
    [
        (),
        (region(0, 1),),
        (region(0, 1), region(1, 2)),
        (region(0, 1), region(1, 1), region(Rational(3, 2), 2)),
        (region(0, 3), region(3, 3), region(3, 2)),
        (region(0, 0), region(0, 2), region(2, 2)),
    ],
    ids=["empty", "short", "without the point", "with a gap", "backwards", "beyond the ends"],
)
def test_a_cover_that_does_not_tile_the_goal_is_rejected(cover):
    with pytest.raises(Rejected):
        verify(goal(exp(x), ">", 0, 2), cover)


@pytest.mark.parametrize(
    ("false", "reason"),
    [
        (goal(x**2 - Rational(1, 10**9), ">", -1, 1), Enclosure(6, 128)),
        (goal(x**2, ">", -1, 1), Enclosure(2, 64)),
        (goal(1 / x, ">", -1, 1), PLAIN),
        (goal(1 - x, ">", 0, 2), covers.Exact()),
        (goal(x**2 - Rational(1, 10**30), ">", 0, 1), covers.Touching(-1, 2, 64)),
        (goal(x**2 - x / 10**30, ">", 0, 1), covers.Touching(-1, 2, 64)),
        (goal(x**3, ">", -1, 0), covers.Touching(1, 3, 64)),
        (goal(x - 10**6, ">", 8, oo), covers.Tail(1, 5)),
        (goal(x, ">", -oo, oo), covers.Tail(1, 5)),
        (goal(tanh(x) - 1 + exp(-3 * x), "==", 100, oo), covers.Identity(0, S.Zero)),
        (goal(sin(x) ** 2 + cos(x) ** 2, "==", -1, 1), covers.Identity(1, S.Zero)),
        (goal(sympy.atan(x) + sympy.atan(1 / x) - pi / 2, "==", -2, -1), covers.Identity(1, S.One)),
        (goal(cos(x), ">", -oo, oo), covers.Periodic(S.One, whole(0, 0, PLAIN), whole(0, 1, PLAIN))),
        (goal(1 - cos(x), ">", 1, oo), covers.Periodic(2 * pi, whole(0, 0, covers.Exact()), whole(0, 2 * pi, PLAIN))),
        (goal(x, ">", -1, 1), covers.Rewritten(exp(x), whole(-1, 1, PLAIN))),
        (goal(exp(x) - 2, ">", 0, 1), covers.Parts((whole(0, 1, PLAIN),) * 2)),
        (goal(x * exp(x), ">", -1, 1), covers.Parts((whole(-1, 1, PLAIN),))),
        (goal(Switch(sin(x)), ">", 1, 9), covers.Cases(Switch(sin(x)), ((1, whole(1, 9, PLAIN)),))),
        (goal(x, ">", -1, 1), covers.Averaged(0, ())),
        (goal(x, ">", -1, 1), covers.Reason()),
    ],
)
def test_no_reason_establishes_a_false_goal(false, reason):
    with pytest.raises(Rejected):
        verify(false, whole(false.left, false.right, reason))


@pytest.mark.parametrize(
    ("true", "reason"),
    [
        (goal(x**2, ">", 0, 1), covers.Touching(-1, 2, 64)),
        (goal(x - 1, ">", 8, oo), covers.Tail(1, 5)),
        (goal(sympy.atan(x) + sympy.atan(1 / x) - pi / 2, "==", 0, 2), covers.Identity(1, S.One)),
    ],
)
def test_a_true_goal_needs_the_right_reason(true, reason):
    verify(true, whole(true.left, true.right, reason))
    with pytest.raises(Rejected):
        verify(true, whole(true.left, true.right, covers.Touching(1, 1, 64)))


@pytest.mark.parametrize("seed", range(6))
def test_a_cover_from_the_search_fails_once_it_is_damaged(seed):
    rng = random.Random(seed)
    centre = Rational(rng.randrange(-20, 20), 7)
    valley = exp(x - centre) - 1 - (x - centre)
    true = goal(valley + Rational(1, 1000), ">", -oo, oo)
    cover = Search(true).run()
    Proof([true], [cover])

    gone = rng.randrange(len(cover))
    with pytest.raises(Rejected):
        Proof([true], [cover[:gone] + cover[gone + 1 :]])
    with pytest.raises(Rejected):
        Proof([true], [tuple(replace(part, reason=covers.Exact()) for part in cover)])
    with pytest.raises(Rejected):
        Proof([goal(valley - Rational(1, 10**20), ">", -oo, oo)], [cover])
    with pytest.raises(Rejected):
        Proof([true, true], [cover])
