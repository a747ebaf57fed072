"""Scripts that have to be rejected, each for its own reason."""

import pytest

from symsig import InputError, check
from tests.checker.replaying import block, outcomes

THEOREMS = {
    "x/x = 1": ("real x|show x/x == 1", "does not follow"),
    "x/x = x/x": ("real x|show x/x == x/x", "well defined"),
    "0/0 = 0": ("show 0/0 == 0", "follow"),
    "the root of a square": ("real x|show sqrt(x^2) == x", "does not follow"),
    "a root of a negative number": ("real x|show sqrt(x) == sqrt(x)", "well defined"),
    "a logarithm of any number": ("real x|show log(x) == log(x)", "well defined"),
    "a mean of anything": ("function f|show E[f(G)] == E[f(G)]", "well defined"),
    "Stein for a step": ("show E[G*heaviside(G)] == E[0]|qed by stein(heaviside, 1, 0)", "does not follow"),
    "Stein for sign": ("show E[G*sign(G)] == E[0]|qed by parts(sign)", "does not follow"),
    "contradictory hypotheses": ("real x|assume x > 1|assume x < 0|show 1 == 0", "example"),
    "an example that breaks a hypothesis": ("real x|assume x*x < 0|show 1 == 0|example x = 0", "does not meet"),
    "a hypothesis about G": ("assume G == 1|show E[G] == 1", "Gaussian outside"),
    "a conclusion about G": ("show G*G >= 0", "Gaussian outside"),
    "a supposition about G": ("show true|have G > 1 implies E[G] >= 1 by expect(G >= 1)", "does not follow"),
    "a captured variable": (
        "show exists y: y > y|have h: for all x: exists y: y > x by witness(x + 1)|qed by h(y)",
        "not declared",
    ),
    "quantifiers exchanged": (
        "show exists y: for all x: y > x|have h: for all x: exists y: y > x by witness(x + 1)|qed by h",
        "has to be given",
    ),
    "a captured Gaussian": ("show true|have h: for all t: E[t] == t|have E[G] == G by h(G)", "captured"),
    "an obtained value that escapes": (
        "real c|show c > 0|have h: exists t: t > 0 by witness(1)|obtain c with c > 0 by h",
        "already has a meaning",
    ),
    "a name that is not declared": ("real sigma|show sigma == sigam", "not declared"),
    "a proof by itself": ("show 1 == 0|qed by it", "does not come before"),
    "an error of 1e-60": ("show E[G^2] == 1 + 1e-60|qed by gaussian_moments", "does not follow"),
    "a false certificate": ("show for all x: tanh(x) < 0.999|qed by certify", "is false"),
    "an unrelated derivative": (
        "function f|assume f is tame|assume f' is tame|show E[G*f(G)] == E[f'(G)]|qed by parts(f)",
        "primitive",
    ),
}
REFUTATIONS = {
    "a witness that breaks a hypothesis": ("real x|assume x > 0|show x^3 > 0|witness x = -1", "does not meet"),
    "a witness that meets the conclusion": ("real x|show x > 0|witness x = 1", "does not follow"),
    "a witness where a side is undefined": ("real x|show x*(1/x) == 1|witness x = 0", "well defined"),
    "a witness that is no number": ("real x|show x < 0|witness x = G^2", "Gaussian"),
}


@pytest.mark.parametrize("name", [*THEOREMS, *REFUTATIONS])
def test_a_wrong_block_is_rejected(name):
    lines, words = (THEOREMS | REFUTATIONS)[name]
    outcome = block(*lines.split("|"), kind="theorem" if name in THEOREMS else "refutation", imports="stein")
    assert outcome.verdict == "rejected"
    assert words in outcome.failure.message


def test_a_circular_import_is_an_error(tmp_path):
    (tmp_path / "one.proof").write_text("import two\ntheorem first\n show 1 == 0\n qed by second\n")
    (tmp_path / "two.proof").write_text("import one\ntheorem second\n show 1 == 0\n qed by first\n")
    with pytest.raises(InputError, match="one -> two -> one"):
        check(tmp_path / "one.proof")


def test_what_rests_on_a_rejected_theorem_is_rejected():
    _, second = outcomes("theorem wrong\n show 1 == 0\n\ntheorem later\n show 2 == 0\n qed by wrong")
    assert (second.verdict, "rests on wrong" in second.failure.message) == ("rejected", True)


def test_a_citation_marks_all_that_rests_on_it_and_proves_nothing_alone():
    cited, restated, used, further = outcomes("""
        cite sixth
          source "A table of moments"
          show E[G^6] == 15

        theorem restated
          show E[G^6] == 15
          qed by sixth

        theorem used
          show E[G^6 + G^6*2 + 1] == 46
          qed by sixth

        theorem further
          show E[G^6 + G^6*2 + 1] > 0
          qed by used
        """)
    assert [each.verdict for each in (cited, restated, used, further)] == ["cited", "unknown", "proved", "proved"]
    assert used.cites == further.cites == ("A table of moments",)


@pytest.mark.parametrize("kind", ["theorem", "refutation"])
def test_a_goal_that_is_cited_outright_is_not_established(kind):
    assert block("show E[G^2] == 2", 'qed by cite("A rumour")', kind=kind).verdict == "unknown"


def test_a_solver_that_gives_up_means_unknown(monkeypatch):
    monkeypatch.setattr("symsig.checker.kernel.solver.METHODS", (("smt", 1),))
    outcome = block("real x, y", "show 49*x^2 + y^2 >= 14*x*y")  # asked nowhere else, since answers are remembered
    assert (outcome.verdict, outcome.failure.message) == ("unknown", "z3 gave up")
