"""Laws that hold for every formula, on seeded random ones."""

import random
from fractions import Fraction

import mpmath
import pytest
import sympy

import symsig
from tests import random_formulas

MARGIN = Fraction(1, 10**6)
NEGATIONS = {"<": ">=", "<=": ">", "==": "!="}


def holds_at(decision, function, relation):
    """The relation at the witness, by an evaluator that is not symsig's."""
    with mpmath.workdps(60):
        return relation(function.at(mpmath.mpf(sympy.sympify(decision.witness["x"], rational=True).evalf(60))))


@pytest.mark.parametrize("seed", range(12))
def test_a_bound_just_outside_the_supremum_is_proved_and_one_just_inside_refuted(seed):
    function = random_formulas.formula(random.Random(seed), jumps=True)
    supremum, where = symsig.evaluate(f"sup({function})", timeout=600), ""
    if supremum.kind == "infinite":
        supremum, where = symsig.evaluate(f"sup({function}, -3, 3)", timeout=600), " for x in [-3, 3]"
    top = Fraction(f"{float(supremum):.9f}")

    assert symsig.prove(f"({function}) < {top + MARGIN}{where}", timeout=600).verdict == "proved"
    inside = symsig.prove(f"({function}) <= {top - MARGIN}{where}", timeout=600)
    assert inside.verdict == "refuted"
    assert holds_at(inside, function, lambda value: value > random_formulas.real(top - MARGIN))


@pytest.mark.parametrize("seed", range(18))
def test_a_claim_and_its_negation_are_not_both_proved(seed):
    rng = random.Random(100 + seed)
    first, second = (random_formulas.formula(rng, depth=1) for _ in range(2))
    relation, start = list(NEGATIONS)[seed % 3], random_formulas.number(rng)
    verdicts = {
        symsig.prove(f"({first}) {sign} ({second}) for x in [{start}, {start + 1}]", timeout=600).verdict
        for sign in (relation, NEGATIONS[relation])
    }
    assert verdicts in ({"proved", "refuted"}, {"refuted"})


@pytest.mark.parametrize("seed", range(12))
def test_a_bound_below_a_sampled_value_is_refuted(seed):
    rng = random.Random(200 + seed)
    function = random_formulas.formula(rng, waves=True)
    with mpmath.workdps(30):
        highest = max(function.at(mpmath.mpf(k) / 50) for k in range(-100, 101))
    below = Fraction(f"{float(highest):.9f}") - MARGIN
    assert symsig.prove(f"({function}) <= {below} for x in [-2, 2]", timeout=600).verdict == "refuted"
