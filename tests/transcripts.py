"""The examples of the README and the docs, and the checks that they print what the page shows.

A `console` block holds commands, each after `$ ` and followed by lines of its output. A `python` block shows its whole
output: in the comments that follow its calls of `print`, or else in a `text` block directly below. It may use the
variables of the page's earlier blocks.
"""

import io
import re
import shlex
from contextlib import redirect_stdout
from pathlib import Path
from typing import NamedTuple

from typer.testing import CliRunner

from symsig.cli.main import app

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = (ROOT / "README.md", ROOT / "proofs" / "README.md", *sorted(DOCS.rglob("*.md")))


class Snippet(NamedTuple):
    code: str
    shown: list[str]


def blocks(page, language):
    """The fenced blocks of a page, which is a path or the name of a file in docs/."""
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)


def commands(block):
    return re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]


def examples(page):
    return [example for block in blocks(page, "console") for example in commands(block)]


def check(example):
    """The lines that are shown come in this order, spacing aside. A line `...` stands for others."""
    command, *shown = example.splitlines()
    result = CliRunner().invoke(app, shlex.split(command, comments=True)[1:], catch_exceptions=False)
    status = re.search(r"# exit status (\d)", command)
    assert result.exit_code == (int(status[1]) if status else 0), result.output
    printed = (line.split() for line in result.stdout.splitlines())
    for line in shown:
        assert line.strip() in ("", "...") or line.split() in printed, f"{line}\nis not in\n{result.stdout}"
    assert all(Path(name).is_file() for name in re.findall(r" -o (\S+)", command))


def snippets(page):
    text = (DOCS / page).read_text(encoding="utf-8")
    found = re.findall(r"```python\n(.*?)```(?:\s*```text\n(.*?)```)?", text, re.DOTALL)
    return [Snippet(code, below.splitlines() or re.findall(r"print\(.*  # (.*)", code)) for code, below in found]


def check_snippets(in_order):
    """Runs them as one program, and gives its variables."""
    names = {"__name__": "__main__"}
    for code, shown in in_order:
        with redirect_stdout(io.StringIO()) as printed:
            exec(code, names)
        assert printed.getvalue().splitlines() == shown, printed.getvalue()
    assert any(shown for _, shown in in_order), "the page shows no output"
    return names
