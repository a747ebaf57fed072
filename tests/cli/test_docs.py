"""The examples in the README and the usage page run."""

import re
import shlex
from pathlib import Path

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from symsig.cli.main import app

ROOT = Path(__file__).parents[2]
PAGES = "\n".join((ROOT / page).read_text(encoding="utf-8") for page in ("README.md", "docs/usage.md"))


@pytest.mark.parametrize("line", re.findall(r"^symsig (?!is )(.*)", PAGES, re.MULTILINE))
def test_a_documented_command_succeeds(line):
    result = CliRunner().invoke(app, shlex.split(line, comments=True), catch_exceptions=False)
    assert (result.exit_code, result.stderr) == (0, "")
    assert len(result.stdout.splitlines()) > 1


def test_every_link_leads_to_a_file_and_every_command_is_listed():
    for page in (ROOT / "README.md", ROOT / "proofs" / "README.md", *(ROOT / "docs").rglob("*.md")):
        prose = re.sub(r"(?s)```.*?```|`.*?`", "", page.read_text(encoding="utf-8"))
        for target in re.findall(r"(?<!\\)\]\(([^)#:]+)[)#]", prose):
            assert (page.parent / target).exists(), (page, target)
    assert [name for name in get_command(app).commands if f"`{name}`" not in PAGES] == []


@pytest.mark.parametrize("code", re.findall(r"```python\n(.*?)```", PAGES, re.DOTALL), ids=lambda _: "example")
def test_a_python_example_prints_its_table(code, capsys):
    exec(code, {})
    assert "alpha_minus" in capsys.readouterr().out
