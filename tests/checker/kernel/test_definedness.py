"""Every part of a statement that is typed and reached has to have a value, whatever becomes of it."""

import pytest

from symsig.checker.kernel.gate import defined
from symsig.checker.kernel.nodes import ZERO, G, X, curve, make
from tests.checker.replaying import block, outcomes

# A script with a place for a number, one that leaves it undefined, and one with which it holds.
THEOREMS = {
    "the scale of a constant slope": ("show g1(x, {}) == 1", "1/0", "1/2"),
    "an argument that let drops": ("let k(u) = 0|show k({}) == 0", "log(-1)", "log(2)"),
    "one of two arguments": ("let first(u, v) = u|show first(0, {}) == 0", "sqrt(-1)", "sqrt(2)"),
    "an argument in a branch not taken": ("let f(c, u) = u if c > 0 else 0|show f(0, {}) == 0", "1/0", "1"),
    "an argument of a formula": ("let P(u) = 1 > 0 or u > 0|show P({})", "1/0", "1"),
    "an argument of a quantified formula": ("let P(u) = exists t: t > 0|show P({})|take 1", "1/0", "1"),
    "an argument in a hypothesis": ("let k(u) = 0|assume k({}) == 0|show 1 > 0", "1/0", "1"),
    "an argument dropped twice over": ("let k(u) = 0|let h(u) = k(1/u)|show h({}) == 0", "0", "1"),
    "an argument that a function argument drops": ("let at(function f) = f({})|show at(0) == 0", "1/0", "1"),
    "a function that is never called": ("let k(function f) = 0|show k(1/x + {}) == 0", "1/0", "1"),
    "an argument of a constant derivative": ("let f(u) = 2*u|show f'({}) == 2", "1/0", "1"),
    "an argument of a second derivative": ("let f(u) = u*u|show f''({}) == 2", "1/0", "1"),
    "a constant that a derivative drops": ("let k(u) = 0|let f(u) = u + k({})|show f'(1) == 1", "1/0", "1"),
    "a setting of a built-in function": ("show leaky_relu(1, alpha={}) == 1", "1/0", "1/2"),
    "a setting under a prime": ("show leaky_relu'(1, alpha={}) == 1", "1/0", "1/2"),
    "an exponent at the base 0": ("show 0^(1/3 + 0*(1/{})) == 0", "0", "2"),
    "a dropped mean": ("function f|assume {}|let k(u) = 0|show k(E[f(G)]) == 0", "true", "f is tame"),
    "a dropped argument under a mean": ("let k(u) = 0|show E[k(sqrt({}))] == 0", "G", "G*G"),
    "a guard that does not cover it": ("real s|let k(u) = 0|show s > {} implies k(1/s) == 0", "-1", "0"),
    "a mean under a condition on G": (
        "let k(u) = 0|let m = E[E[k(sqrt({}))] if G >= 0 else 0]|show m == m",
        "G",
        "G*G",
    ),
    "a root in such a mean": ("let m = E[E[sqrt({})] if G >= 0 else 0]|show m == m", "G", "G*G"),
    "a mean in a condition": ("let m = E[1 if G > 0 and E[sqrt({})] > 0 else 0]|show m == m", "G", "G*G"),
    "the number of an example": ("real s|assume 0*s == 0|show s == s|example s = {}", "1/0", "1/2"),
}
REFUTATIONS = {
    "an argument that the witness drops": (
        "function phi|real s|assume phi(log(s)) == 0|show s > 5|witness phi = 0, s = {}",
        "-1",
        "1",
    ),
    "the same, with a parameter": ("function phi|show phi(1/{}) == 1|witness phi(t) = 0", "0", "2"),
    "the same, for its derivative": ("function phi|show phi'(1/{}) == 0|witness phi = x", "0", "2"),
    "an argument dropped inside the witness": (
        "function phi|let k(u) = 0|show phi({}) == 1|witness phi = k(1/x)",
        "0",
        "1",
    ),
    "a constant that a derivative drops": ("function phi|show g1(x + phi({}), 1) == 0|witness phi = 1/x", "0", "1"),
    "a number that the statement does not use": ("real s|show 1 == 0|witness s = {}", "1/0", "1"),
    "a function that it does not use": ("function phi|show 1 == 0|witness phi = x + {}", "1/0", "1"),
}


@pytest.mark.parametrize("name", THEOREMS)
def test_a_theorem_needs_each_part_to_have_a_value(name):
    script, bad, good = THEOREMS[name]
    assert "well defined" in block(*script.format(bad).split("|")).failure.message
    assert block(*script.format(good).split("|")).failure is None


@pytest.mark.parametrize("name", REFUTATIONS)
def test_a_refutation_needs_each_part_to_have_a_value_at_the_witness(name):
    script, bad, good = REFUTATIONS[name]
    assert "well defined" in block(*script.format(bad).split("|"), kind="refutation").failure.message
    assert block(*script.format(good).split("|"), kind="refutation").failure is None


def test_where_a_limit_starts_cannot_depend_on_the_gaussian_of_a_mean():
    limit = make("tends", curve(make("mean", make("root", X - G))), ZERO)
    assert not defined(limit).gaussians


def test_a_defined_name_needs_its_arguments_too():
    wrong, right = outcomes("define k(u, v) = u\ntheorem a\n show k(0, 1/0) == 0\ntheorem b\n show k(0, 1) == 0")
    assert (wrong.verdict, right.verdict) == ("rejected", "proved")


def test_a_name_is_an_abbreviation_and_needs_a_value_only_where_it_is_used():
    assert block("real s", "let r = 1/s", "show s != 0 implies r*s == 1").verdict == "proved"


def test_where_has_no_place_in_a_script_so_it_drops_nothing():
    assert "name its parts with 'let'" in block("show 1 == 1 where u = 1/0").failure.message
