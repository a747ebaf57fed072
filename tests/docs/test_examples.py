"""Every example in the README and the docs prints what its page shows. A new page needs no test of its own."""

import re
import shlex
import shutil

import pytest
from typer.testing import CliRunner

from symsig.cli.main import app
from tests import transcripts
from tests.frameworks.comparison import required
from tests.transcripts import DOCS, PAGES, ROOT, Snippet

CONSOLES = {f"{page.stem}-{n}": each for page in PAGES for n, each in enumerate(transcripts.blocks(page, "console"), 1)}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """What the examples read: the atlas, and each script of the pages under the name on its first line."""
    for script in (script for page in PAGES for script in transcripts.blocks(page, "proof")):
        if name := re.match(r"# (\w+\.proof)", script):
            (tmp_path / name[1]).write_text(script, encoding="utf-8")
    shutil.copytree(DOCS / "atlas", tmp_path / "docs" / "atlas")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("block", CONSOLES.values(), ids=CONSOLES)
def test_commands_print_what_the_page_shows(block):
    for example in transcripts.commands(block):
        transcripts.check(example)


@pytest.mark.parametrize("page", list(filter(transcripts.snippets, PAGES)), ids=lambda page: page.stem)
def test_python_prints_what_the_page_shows(page):
    snippets = transcripts.snippets(page)
    if any("import torch" in snippet.code for snippet in snippets):
        required("torch")
    transcripts.check_snippets(snippets)


@pytest.mark.parametrize("page", [ROOT / "README.md", DOCS / "usage.md"], ids=lambda page: page.stem)
def test_the_commands_that_are_shown_without_their_output_succeed(page):
    for line in re.findall(r"^symsig (.*)", "".join(transcripts.blocks(page, "sh")), re.MULTILINE):
        result = CliRunner().invoke(app, shlex.split(line, comments=True), catch_exceptions=False)
        assert (result.exit_code, result.stderr) == (0, ""), line
        assert result.stdout.strip(), line


@pytest.mark.parametrize("shown", [[], ["1"], ["2", "1"], ["1", "3"], ["1", "2", "3"]])
def test_python_output_that_differs_from_the_page_is_noticed(shown):
    with pytest.raises(AssertionError):
        transcripts.check_snippets([Snippet("print(1)\nprint(2)", shown)])


def test_a_wrong_digit_in_a_transcript_is_noticed():
    transcripts.check("symsig eval pi --digits 3\npi 3.14 exact: pi")
    with pytest.raises(AssertionError):
        transcripts.check("symsig eval pi --digits 3\npi 3.15 exact: pi")
