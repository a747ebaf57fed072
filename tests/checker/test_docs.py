"""The scripts and commands in the pages on proofs run, and the pages list what exists."""

import inspect
import re

import pytest

from symsig import check
from symsig.checker.kernel import calculus, convergence, expectation, laws, logic, order
from symsig.checker.replay.shipped import scripts_in, shipped_folder
from tests import transcripts

PAGES = ("tutorial.md", "proofs.md")


@pytest.fixture(autouse=True)
def scripts(tmp_path, monkeypatch):
    """Each script of the pages, saved under the name on its first line."""
    for script in (script for page in PAGES for script in transcripts.blocks(page, "proof")):
        (tmp_path / re.match(r"# (\w+\.proof)", script)[1]).write_text(script, encoding="utf-8")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("example", [each for page in PAGES for each in transcripts.examples(page)], ids=lambda _: "")
def test_a_command_prints_what_the_page_shows(example):
    transcripts.check(example)


def test_the_sample_script_and_the_python_example_hold():
    assert [outcome.verdict for outcome in check("means.proof")] == ["proved", "refuted"]
    (code,) = transcripts.blocks("proofs.md", "python")
    exec(code, {})


def test_the_page_on_the_kernel_lists_exactly_its_rules():
    rules = {
        name
        for module in (logic, order, calculus, expectation, laws, convergence)
        for name, member in inspect.getmembers(module, inspect.isfunction)
        if member.__module__ == module.__name__ and not name.startswith("_")
    }
    page = (transcripts.DOCS / "proof-kernel.md").read_text(encoding="utf-8")
    listed = page[page.index("## The rules") : page.index("## The gate")]
    assert set(re.findall(r"^\| `(\w+)`", listed, re.MULTILINE)) == rules


def test_every_shipped_script_is_listed():
    page = (shipped_folder() / "README.md").read_text(encoding="utf-8")
    assert [path.stem for path in scripts_in(shipped_folder()) if f"`{path.stem}`" not in page] == []
