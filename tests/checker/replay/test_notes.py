"""A statement that holds, but not in the sense that a reader would give it, comes with a note."""

import pytest

from symsig import check
from tests.checker.replaying import block, outcomes

NOTED = {
    "a let over an import": ("let m2(function f, r) = -1|show m2(x, 1) < 0", "m2 is given a meaning on line 3"),
    "a let over a built-in function": ("let exp(u) = -1|show exp(0) < 0", "not symsig's own exp"),
    "a variable over a catalogue function": ("function relu|show relu(0) == relu(0)", "not symsig's own relu"),
    "a number called oo": ("real oo|show oo < oo + 1", "not symsig's own oo"),
    "a quantifier over a variable": ("real s|assume s > 0|show exists s: s < 0|take -1", "not the s of the block"),
    "a quantifier over a function": ("show exists function exp: exp(0) == 0", "not symsig's own exp"),
    "the argument x over a variable": ("real x|assume x > 0|show g1(x, 1) == 1", "not the x of the block"),
    "a prime at a seam": ("let g(u) = relu(u) - relu(-u)|show g'(0) == 0", "g' is taken branch by branch at a seam"),
    "a prime that may be at one": ("show for all t: abs'(t - 1) != 0", "abs' is taken branch"),
    "a prime inside a definition": ("let at(function f) = f'(0)|show at(abs) == 1", "abs' is taken branch"),
    "a prime at a known kink": ("show selu'(0) == selu'(0)", "selu' is taken branch"),
    "a mean at the scale 0": ("show g1(abs, 0) == 1", "abs' is taken branch by branch at a seam"),
    "the second derivative of a kink": ("show E[relu''(G)] == 0", "point mass of each jump of its function: 1 at 0."),
    "two kinks": ("show E[hardtanh''(G)] == 0", "1 at -1, -1 at 1."),
    "the gain of a step": ("show g1(sign, 1) == 0", "sign' is taken branch by branch, so E[...] leaves out"),
    "a known kink": ("show 0*E[elu''(G, alpha=3)] == 0", "-2 at 0."),
    "a jump of any size": ("real a|show E[leaky_relu''(G, alpha=a)] == 0", "point mass that each jump"),
}
PLAIN = {
    "a number with a function's name": "real eta, C|show eta + C == C + eta",
    "a variable x where a number belongs": "real x|show asymptote(1, 1, x) == x",
    "a prime away from the seam": "show relu'(1) == 1",
    "a seam that a hypothesis excludes": "real s|assume s > 0|show relu'(s) == 1",
    "a seam that a range excludes": "show for all t > 0: relu'(t) == 1",
    "a seam under an integral": "show relu is a primitive of relu'",
    "the power rule": "real p|let f(x) = x^p|assume p == 1|show f'(0) == 1",
    "the gain of a continuous function": "show g1(relu, 1) == g1(relu, 1)",
    "a second derivative without a kink": "let f(u) = relu(u)^2|show E[f''(G)] == E[f''(G)]",
    "a known function without one": "show 0*E[elu''(G)] == 0",
}


@pytest.mark.parametrize("name", NOTED)
def test_a_statement_that_may_mislead_has_a_note(name):
    script, words = NOTED[name]
    outcome = block(*script.split("|"))
    assert outcome.verdict == "proved", outcome.failure
    assert [note for note in outcome.notes if words in note], outcome.notes


@pytest.mark.parametrize("name", PLAIN)
def test_a_statement_that_means_what_it_says_has_none(name):
    outcome = block(*PLAIN[name].split("|"))
    assert (outcome.failure, outcome.notes) == (None, ())


def test_a_witness_brings_its_seams():
    outcome = block("function phi", "show E[phi''(G)] > 0", "witness phi = abs", kind="refutation")
    assert outcome.verdict == "refuted" and "2 at 0" in outcome.notes[0]


def test_a_definition_under_a_standard_name_is_noted_wherever_it_is_used():
    direct, through, apart = outcomes("""
        define slopes(function f, a, b) = true
        define is_flat(function f) = slopes(f, 0, 0)
        theorem direct
          show slopes(x, 0, 0)
        theorem through
          show is_flat(x)
        theorem apart
          show 1 > 0
        """)
    assert direct.notes == through.notes == ("slopes is defined at test.proof:2, and is not symsig's own slopes.",)
    assert apart.notes == ()


def test_an_activation_brings_its_point_masses(tmp_path):
    lines = ["function f", "assume f'' is tame", "show E[2*f''(G)] == 2*E[f''(G)]"]
    (tmp_path / "own.proof").write_text("\n ".join(["theorem own", *lines]))
    kinked, smooth = (check(tmp_path, activation=name) for name in ("relu", "tanh"))
    assert "1 at 0" in kinked.to_data()[0]["notes"][0] and "Note: relu''" in kinked.to_text()
    assert (smooth[0].verdict, smooth[0].notes) == ("proved", ())
