"""What a block that does not hold is told: every error, near names, steps left to do, and counterexamples."""

import json
from fractions import Fraction

import pytest

from symsig import check
from symsig.checker.elaboration.printing import text
from symsig.checker.replay import sampling
from symsig.checker.replay.logbook import MOST_FAILURES
from tests.checker.replaying import block, outcomes
from tests.cli.test_commands import run


@pytest.fixture
def saved(tmp_path):
    def save(lines):
        (tmp_path / "own.proof").write_text("\n  ".join(["import definitions\ntheorem it", *lines.split("|")]))
        return str(tmp_path / "own.proof")

    return save


def failing_lines(*lines):
    return [failure.line - 2 for failure in block(*lines).failures]


def test_every_wrong_step_is_reported_and_none_that_only_uses_it():
    steps = ["have one: t > 0", "have two: t > -1 by one", "have three: t > 1", "  have t > 2", "  qed", "qed by three"]
    assert failing_lines("real t", "show t > 5", *steps) == [3, 6, 8]


def test_a_step_that_depends_on_an_unreadable_line_is_passed_over():
    steps = ["have true", "let u = typo", "have a: u > 0", "have b: t > 0 by a(1)", "have c: t > 1", "qed by c"]
    assert failing_lines("real t", "show t > 0", *steps) == [4, 7]


def test_the_statement_the_proof_and_the_gate_each_report_their_own():
    assert failing_lines("assume u > 0", "show v > 0") == [1, 2]
    assert failing_lines("real t", "assume t < 1", "show 1/t > 0", "example t = 2", "qed") == [5, 3, 4]


def test_the_errors_of_a_block_are_limited():
    steps = [f"have step_{index}: t > {index}" for index in range(2 * MOST_FAILURES)]
    assert len(block("real t", "show true", *steps).failures) == MOST_FAILURES


def test_a_step_that_is_left_to_do_leaves_unknown_all_that_uses_it():
    first, second, third, wrong = outcomes("""
        theorem first
          real t
          show t^2 >= 0
          qed by sorry
        theorem second
          show 4 >= 0
          qed by first(2)
        theorem third
          show 4 >= -1
          qed by second
        theorem wrong
          real t
          show t >= 0
          qed by first
        """)
    assert [each.verdict for each in (first, second, third, wrong)] == ["unknown", "unknown", "unknown", "rejected"]
    assert "rests on first" in second.failure.message and first.result is None


@pytest.mark.parametrize(
    "lines",
    [
        "show 1 > 0|have unused: 2 > 0 by sorry",
        "show 1 > 0|example by sorry",
        "show 1 > 0|obtain c with c > 0 by sorry|have c > -1",
        'show 1 > 0|qed by cite("A book"), sorry',
    ],
)
def test_sorry_anywhere_gives_exit_status_3(saved, lines):
    assert run("check", saved(lines)).exit_code == 3


@pytest.mark.parametrize(
    ("lines", "advice"),
    [
        ("show true|qed by cauchy_schwarz", "import gaussian"),
        ("show true|qed by cauchy_shwartz", "cauchy_schwarz (import gaussian)"),
        ("real t|assume bound: t > 0|show t > -1|qed by bonud", "Did you mean bound"),
        ("show true|qed by part(x)", "Did you mean parts"),
        ("real sigma|show sigam > 0", "Did you mean sigma"),
        ("function f|show covers_variation(f, f, 1)", "import slope_bounds"),
    ],
)
def test_a_name_without_a_meaning_gets_advice(lines, advice):
    assert advice in block(*lines.split("|")).failure.notes[0]


def test_a_goal_is_shown_in_the_words_of_its_block():
    statement = ["function phi", "real s", "assume up: nondecreasing(phi)", "assume for all t: m1(phi, t) <= relu(t)"]
    failure = block(*statement, "let Z = 2*s*G", "show m2(phi, s) <= E[phi(Z)]").failure
    assert failure.goal == "m2(phi, s) <= E[phi(Z)]"
    assert failure.facts == ("for all t: m1(phi, t) <= relu(t)", "up: nondecreasing(phi)")
    assert "m2(phi, s)" in dict(failure.model)


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("function phi|assume phi is tame|show m1(phi, 1) >= 0", {"phi": "-1"}),
        (
            "function phi|assume phi is tame|assume phi' is tame|show eta(phi, 1) == g1(phi, 1)",
            {"phi": "1 if x > 0 else 0"},
        ),
        ("real t|show (t - 7/3)^2 > 0", {"t": "7/3"}),
        ("show E[G^2] == 1 + 1e-60", {}),
    ],
)
def test_a_false_theorem_gets_a_counterexample(saved, lines, expected):
    result = check(saved(lines))
    (entry,) = json.loads(result.to_json())
    assert (entry["verdict"], entry["failure"]["counterexample"]) == ("rejected", expected)
    assert "The statement is false" in result.to_text()


def test_a_counterexample_meets_the_hypotheses_and_has_the_point_of_a_quantifier(saved):
    (outcome,) = check(saved("real a|assume a > 2|show for all t: t^2 + 1 > a*t|example a = 3"))
    a, t = (Fraction(outcome.failure.counterexample[name]) for name in "at")
    assert a > 2 and t**2 + 1 <= a * t


def test_a_counterexample_may_come_from_the_catalogue(saved):
    hypotheses = "assume for all x: abs(f(x)) < 1|assume for all x, y: x < y implies f(x) < f(y)"
    (outcome,) = check(saved(f"function f|{hypotheses}|show f(0) != 1/2"))
    assert outcome.failure.counterexample == {"f": "sigmoid"}


@pytest.mark.parametrize("lines", ["real s|show E[(s*G)^2] == s^2", "real t|show t/t == 1"])
def test_floating_point_alone_makes_no_counterexample(saved, lines, monkeypatch):
    truth = sampling.Sample.truth

    def says_false(sample, formula):
        return 0 * truth(sample, formula) if formula.op == "==" else 1 + 0 * truth(sample, formula)

    monkeypatch.setattr(sampling.Sample, "truth", says_false)
    (outcome,) = check(saved(lines))
    assert (outcome.verdict, outcome.failure.counterexample) == ("rejected", None)


def test_a_missing_example_is_suggested(saved):
    (outcome,) = check(saved("real t|assume t > 100|show t > 0"))
    assert (outcome.verdict, outcome.failure.notes[0]) == ("rejected", "This line would do: example t = 101")


def test_an_average_is_shown_over_a_gaussian_that_its_term_does_not_hold():
    outcome = block("let m(t) = average(t*G, G)", "show E[m(G)] == E[m(G)] and E[m(G2)] == E[m(G2)]")
    shown = text(outcome.result.statement.conclusion)
    assert "E[average(G*G1, G1)]" in shown and "E[average(G2*G, G)]" in shown
