"""The examples on the pages about batches, Python and the atlas run."""

import re
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

from symsig.cli.main import app

ROOT = Path(__file__).parents[2]
NAMES = ("batches.md", "python.md", "using-the-atlas.md")
PAGES = "\n".join((ROOT / "docs" / name).read_text(encoding="utf-8") for name in NAMES)


@pytest.mark.parametrize(
    "code",
    [code for code in re.findall(r"```python\n(.*?)```", PAGES, re.DOTALL) if "dask" not in code],
    ids=lambda _: "example",
)
def test_a_python_example_prints_its_numbers(code, capsys, monkeypatch):
    monkeypatch.chdir(ROOT)
    exec(code, {})
    printed = capsys.readouterr().out
    assert re.search(r"\d\.\d{6}", printed)
    assert "unknown" not in printed


@pytest.mark.parametrize(("line", "output"), re.findall(r"```console\n\$ symsig (.*?)\n(.*?)```", PAGES, re.DOTALL))
def test_a_command_prints_what_the_page_shows(line, output):
    assert CliRunner().invoke(app, shlex.split(line), catch_exceptions=False).stdout == output
