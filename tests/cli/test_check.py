"""`symsig check` and `symsig audit`: exit status, formats, and what a failed step shows."""

import csv
import json
import re
import subprocess
import sys

import pytest
from markdown_it import MarkdownIt

from symsig import check
from tests.cli.test_commands import FORMATS, run

WRONG = """import gaussian
theorem wrong
  function phi
  assume bound: for all x: abs(phi(x)) <= 1
  show phi(2) <= 1/2
  example phi = 0
  qed by bound
"""
HOSTILE = r"""# <script>alert(1)</script> \input{secret} 100% $x$ *a* | _b_
theorem hostile_name
  show E[2*G] == 2
  have E[G] == 1 by cite("=1+1 <b>\input{secret}</b>")
"""


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "own.proof").write_text(text)
        return str(tmp_path / "own.proof")

    return save


def test_theorems_and_refutations_both_exit_with_0():
    result = run("check", "--only", "stein", "--only", "stein_without_continuity", "--format", "json")
    found = [(each["name"], each["verdict"], each["cites"]) for each in json.loads(result.stdout)]
    assert (result.exit_code, found) == (0, [("stein", "proved", []), ("stein_without_continuity", "refuted", [])])


def test_a_failed_step_shows_its_place_goal_facts_and_a_hint(saved):
    result = run("check", saved(WRONG))
    assert result.exit_code == 1
    for part in ("own.proof:7:", "Goal: phi(2) <= 1/2", "bound: for all x: abs(phi(x)) <= 1", "phi(2) = "):
        assert part in result.stdout


def test_a_spent_budget_is_unknown():
    result = run("check", "--only", "mish_shape", "--timeout", "1e-9", "--format", "json")
    assert (result.exit_code, json.loads(result.stdout)[0]["verdict"]) == (3, "unknown")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["check", "--only", "stien"], "Did you mean stein?"),
        (["check", "missing.proof"], "Cannot read"),
        (["check", "--activation", "1/x"], "x = 0"),
        (["check", "--timeout", "0"], "positive number"),
        (["check", "--activation", "relu", "--proof"], "without --activation"),
        (["audit", "lemma-7"], "No claim has the id"),
        (["audit", "--digits", "0"], "digits"),
    ],
)
def test_bad_input_exits_with_2(words, message):
    result = run(*words)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in " ".join(result.stderr.split())


@pytest.mark.parametrize("form", FORMATS)
def test_every_format_gives_the_verdict(form):
    for words, verdict in (
        (["check", "--only", "stein", "--proof", "--rules"], "proved"),
        (["check", "--only", "stein", "--activation", "relu"], "proved"),
        (["audit", "theorem-5.2-constant"], "refuted"),
    ):
        result = run(*words, "--format", form)
        assert result.exit_code == 0 and verdict in result.stdout
        assert form != "latex" or result.stdout.isascii()


def test_the_text_of_a_script_stays_text_and_its_citation_stays_marked(saved):
    latex, markdown, table = (
        run("check", saved(HOSTILE), "--proof", "--format", form).stdout for form in ("latex", "markdown", "csv")
    )
    assert "secret" in latex and r"\input" not in latex and r"100\%" in latex
    page = MarkdownIt().render(markdown)
    assert "&lt;script&gt;" in page and not any(tag in page for tag in ("<script>", "<b>", "<em>"))
    (row,) = csv.DictReader(table.splitlines())
    assert row["cites"].startswith("'=1+1")


def test_z3_is_loaded_only_for_a_proof():
    code = "import sys, symsig; symsig.signature('relu'); symsig.check; sys.exit('z3' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


CITING = """import gaussian
theorem sixth_moment
  function phi
  let m2(function f, r) = 30
  show E[2*G^6] == m2(phi, 1)
  have E[G^6] == 15 by cite("todo")
"""


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("more", [[], ["--proof"], ["--rules"], ["--activation", "relu"]], ids=" ".join)
def test_every_format_shows_the_citation_with_the_verdict_and_the_notes(saved, form, more):
    shown = " ".join(run("check", saved(CITING), *more, "--format", form).stdout.split())
    assert "proved, given a citation" in shown and "m2 is given a meaning on line 4" in shown
    assert form.lower() == "json" or not re.search(r"proved(?!, given| \(1 given)", shown)


def test_strict_fails_what_rests_on_a_citation_and_nothing_else(saved):
    path = saved(CITING)
    lenient, strict = (run("check", path, "--format", "json", *more) for more in ([], ["--strict"]))
    assert (lenient.exit_code, strict.exit_code, json.loads(strict.stdout)[0]["verdict"]) == (0, 1, "proved")
    assert check(path) and not check(path, strict=True)
    assert run("check", "--only", "stein", "--strict").exit_code == 0
    assert run("check", saved('theorem t\n show 1 == 2\n qed by cite("todo")'), "--strict").exit_code == 1
