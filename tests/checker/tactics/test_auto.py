"""`by auto`: what it proves, what it must not, and that the reasons which it prints are a proof."""

from pathlib import Path

import pytest

from symsig.checker.tactics.auto import finder
from tests.checker.replaying import block, outcomes

_, *ROUTINE = (Path(__file__).parent / "routine.proof").read_text(encoding="utf-8").split("\n\n")
SPEAKS_OF_BOUND_VARIABLES = {"slope_makes_rising"}


@pytest.mark.parametrize("script", ROUTINE, ids=lambda script: script.split()[1])
def test_a_routine_theorem_is_proved_and_the_printed_reasons_prove_it_again(script):
    (outcome,) = outcomes(f"import gaussian\n{script}")
    assert (outcome.verdict, outcome.cites) == ("proved", ()), outcome.failure
    if outcome.name in SPEAKS_OF_BOUND_VARIABLES:
        return
    imports = ", ".join(["gaussian", *(name for found in outcome.found for name in found.imports)])
    steps = [step for found in outcome.found for step in found.steps]
    reasons = ", ".join(reason for found in outcome.found for reason in found.reasons or ())
    lines = [line for line in script.splitlines()[:-1] if not any(step.startswith(line.strip()) for step in steps)]
    (again,) = outcomes("\n".join([f"import {imports}", *lines, *steps, f"qed by {reasons}" if reasons else "qed"]))
    assert (again.verdict, again.found) == ("proved", ()), again.failure


@pytest.mark.parametrize(
    "lines",
    [
        "show E[G^64] == 112275575285571389562324404930670903477890625",
        "real n|assume n is whole|show sum(i, i < n) == n*(n - 1)/2",
        "real t|show exists u: u > t",
        "function f|assume for all x: f(x) <= f(x + 1)|show f(0) <= f(2)",
    ],
)
def test_it_reaches_high_moments_induction_witnesses_and_chains(lines):
    assert block(*lines.split("|"), "qed by auto").verdict == "proved"


@pytest.mark.parametrize(
    "lines",
    [
        "show E[G^8] == 105 + 1e-60",
        "function phi|real s|assume phi is tame|show m2(phi, s) <= m1(phi, s)^2",
        "function phi|assume phi is tame|assume phi' is tame|show E[G*phi(G)] == E[phi'(G)]",
        "function phi|show E[phi(G)] == E[phi(-G)]",
        "real t|show t/t == 1",
        "real t|assume t > 1|assume t < 0|show 1 == 0",
    ],
)
def test_it_proves_nothing_that_is_false_undefined_or_vacuous(lines):
    assert block(*lines.split("|"), "qed by auto").verdict == "rejected"


def test_a_lemma_that_is_not_imported_is_named_with_its_script():
    outcome = block("function f", "assume f is tame", "show E[f(G)*f(-G)]^2 <= E[f(G)^2]*E[f(-G)^2]", "qed by auto")
    assert (outcome.uses, outcome.found[0].imports) == (("cauchy_schwarz",), ("gaussian",))


def test_it_finds_the_example_that_a_theorem_lacks():
    outcome = block("real t", "assume t > 100", "show t^2 > 100", "qed by auto")
    assert (outcome.verdict, outcome.found[-1].steps) == ("proved", ("example t = 101",))


@pytest.mark.parametrize("step", ["qed", "qed by sorry", 'have E[G^2] == 2 by cite("A rumour")'])
def test_it_uses_no_theorem_that_is_not_proved_outright(step):
    _, later = outcomes(f"theorem wrong\n show E[2*G^2] == 4\n {step}\ntheorem later\n show E[G^2] > 1\n qed by auto")
    assert later.verdict == "rejected"


def test_work_that_runs_out_means_unknown(monkeypatch):
    monkeypatch.setattr(finder, "MOST_WORK", 1000)
    assert block("show E[G^4] == 3", "qed by auto").verdict == "unknown"


@pytest.mark.parametrize("word", ["auto", "sorry"])
def test_a_script_s_own_name_comes_first(word):
    as_fact = block("real t", f"assume {word}: t > 0", "show t > -1", f"qed by {word}")
    _, used, unhelped = outcomes(f"""
        theorem {word}
          show E[G^2] == 1
          qed by parts(x)
        theorem used
          show E[2*G^2] == 2
          qed by {word}
        theorem unhelped
          show E[G^4] == 3
          qed by {word}
        """)
    assert [each.verdict for each in (as_fact, used, unhelped)] == ["proved", "proved", "rejected"]
    assert (as_fact.found, used.found, used.uses) == ((), (), (word,))
