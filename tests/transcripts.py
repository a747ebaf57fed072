"""The `console` examples of a docs page: each command, and the lines of output that the page shows for it."""

import re
import shlex
from pathlib import Path

from typer.testing import CliRunner

from symsig.cli.main import app

DOCS = Path(__file__).parents[1] / "docs"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)


def examples(page):
    return [example for block in blocks(page, "console") for example in re.split(r"^\$ ", block, flags=re.M)[1:]]


def check(example):
    """The lines that are shown come in this order, spacing aside. A line `...` stands for others."""
    command, *shown = example.splitlines()
    result = CliRunner().invoke(app, shlex.split(command, comments=True)[1:], catch_exceptions=False)
    status = re.search(r"# exit status (\d)", command)
    assert result.exit_code == (int(status[1]) if status else 0), result.output
    printed = (line.split() for line in result.stdout.splitlines())
    for line in shown:
        assert line.strip() in ("", "...") or line.split() in printed, f"{line}\nis not in\n{result.stdout}"
