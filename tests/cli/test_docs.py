"""The examples in the README and the usage page run."""

import re
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

from symsig.cli.main import app

ROOT = Path(__file__).parents[2]
PAGES = "\n".join((ROOT / page).read_text(encoding="utf-8") for page in ("README.md", "docs/usage.md"))


@pytest.mark.parametrize("line", re.findall(r"^symsig ((?:signature|list)\b.*)", PAGES, re.MULTILINE))
def test_a_documented_command_succeeds(line):
    result = CliRunner().invoke(app, shlex.split(line, comments=True), catch_exceptions=False)
    assert (result.exit_code, result.stderr) == (0, "")
    assert "formula" in result.stdout or "read as" in result.stdout


@pytest.mark.parametrize("code", re.findall(r"```python\n(.*?)```", PAGES, re.DOTALL), ids=lambda _: "example")
def test_a_python_example_prints_its_table(code, capsys):
    exec(code, {})
    assert "alpha_minus" in capsys.readouterr().out
