"""`symsig signature --from FILE`."""

import csv
import io
import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt
from typer.testing import CliRunner

import symsig
from symsig.cli.batch import write_rows
from symsig.cli.formula_file import Listed, read_formulas
from symsig.cli.main import app
from symsig.cli.options import Format
from tests.report.records import relu

TEXT = "# candidates\nx²\n\n  max(x, 0)  # relu\n"
FORMULAS = [Listed(2, "x²"), Listed(4, "max(x, 0)")]


@pytest.fixture
def run(monkeypatch):
    """The command, with threads in place of its processes."""
    monkeypatch.setattr("symsig.api.parallel.batches.Workers", lambda count, seconds: ThreadPoolExecutor(count))
    return lambda *words, **more: CliRunner().invoke(app, ["signature", *words], catch_exceptions=False, **more)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_file_reads_the_same_however_it_was_saved(encoding, newline, tmp_path):
    (tmp_path / "f").write_bytes(TEXT.replace("\n", newline).encode(encoding))
    assert read_formulas(str(tmp_path / "f")).formulas == FORMULAS


@pytest.mark.parametrize(
    "text", ['\nx²,,\n,,\n"max(x, 0)",,', "\n\ufeffx²\u00a0\n\t\nmax(x, 0);\n\x1a", '""\n"x²"\n\n"max(x, 0)"\t\n']
)
def test_a_spreadsheet_or_a_joined_file_reads_the_same(text, tmp_path):
    (tmp_path / "f").write_bytes(text.encode())
    assert read_formulas(str(tmp_path / "f")).formulas == FORMULAS


def test_bytes_that_are_no_utf8_spoil_their_own_line_and_are_never_guessed(run):
    result = run("--from", "-", "--format", "json", "--ordered", input=TEXT.encode("cp1252"))
    spoiled, good = json.loads(result.stdout)
    assert "UTF-8" in spoiled["error"]
    assert good["coordinates"]["m2"]["value"] == "0.5"


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "No such file"), (b"", "no formula"), (b"# a\n\n", "no formula"), (b"PK\3\4\0", "text")],
)
def test_a_file_of_no_use_is_bad_input_and_nothing_is_written(content, cause, run, tmp_path):
    if content is not None:
        (tmp_path / "f").write_bytes(content)
    result = run("--from", str(tmp_path / "f"), "--format", "json")
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


def test_a_bad_line_costs_its_own_row_and_is_named(run):
    result = run(
        "2*x", "--from", "-", "--sigma", "1", "--sigma", "2", "--format", "json", input="\nlog(x)\na*x where a=3"
    )
    rows = sorted(symsig.loads(result.stdout), key=lambda row: (row.index, row.sigma))
    assert [row.line for row in rows] == [None, None, 2, 2, 3, 3]
    assert [row.m2.text for row in rows] == ["4", "16", "", "", "9", "36"]
    assert result.exit_code == 2
    assert "error: line 2: " in result.stderr


def test_the_status_is_3_for_an_unknown_coordinate_and_0_for_none(run):
    assert run("--from", "-", "--timeout", "1e-9", input="mish").exit_code == 3
    result = run("--from", "-", input="x")
    assert (result.exit_code, result.stderr) == (0, "")


def test_jobs_without_a_file_give_the_usual_comparison(run):
    assert run("x", "relu", "--jobs", "2").stdout == run("x", "relu").stdout


def count_rows(form, text):
    if form == "json":
        return len(json.loads(text))
    if form == "csv":
        return len({row["line"] for row in csv.DictReader(io.StringIO(text))})
    if form == "markdown":
        return MarkdownIt().enable("table").render(text).count("<tr>") - 1
    if form == "latex":
        assert text.startswith("\\begin{tabular}")
        assert text.endswith("\\hline\n\\end{tabular}\n")
    return sum("relu" in line for line in text.splitlines())


@pytest.mark.parametrize("form", Format)
@pytest.mark.parametrize("count", [0, 2])
def test_an_interrupted_batch_is_a_whole_document(form, count, capsys):
    def rows():
        yield from (replace(symsig.Row.of(relu()), index=index) for index in range(count))
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_rows(rows(), [Listed(line, "relu") for line in (1, 2, 3)], 3, form, 15)
    written = capsys.readouterr().out
    assert count_rows(form, written) == count
    assert written.count("0.707106781186548") == count
    assert not count or "certified" in written


def test_ctrl_c_in_the_middle_of_a_row_lets_the_row_finish(monkeypatch):
    class Interrupting(io.StringIO):
        def write(self, text):
            super().write(text[:10])
            if "relu" in text:
                signal.raise_signal(signal.SIGINT)
            return super().write(text[10:])

    monkeypatch.setattr(sys, "stdout", page := Interrupting())
    before = signal.getsignal(signal.SIGINT)
    with pytest.raises(KeyboardInterrupt):
        write_rows((symsig.Row.of(relu()) for _ in range(3)), [Listed(1, "relu")], 3, Format.JSON, 15)
    assert len(json.loads(page.getvalue())) == 1
    assert signal.getsignal(signal.SIGINT) is before


def test_ctrl_c_in_a_comparison_shows_what_is_done(run, monkeypatch):
    def compute(activation, *_, **__):
        if activation.source == "tanh":
            raise KeyboardInterrupt
        return relu()

    monkeypatch.setattr("symsig.api.signatures.compute", compute)
    result = run("relu", "tanh", "--format", "json")
    assert (result.exit_code, len(json.loads(result.stdout))) == (130, 1)


@pytest.mark.skipif(os.name != "posix", reason="needs process groups")
def test_rows_arrive_while_others_are_at_work_and_ctrl_c_keeps_them(tmp_path):
    (tmp_path / "f").write_text("x*tanh(softplus(x))*sin(x)\n3*x\n" + 20 * "mish\n")
    options = ["--from", tmp_path / "f", "--jobs", "2", "--digits", "2000", "--engine", "mpmath", "--format", "json"]
    command = [sys.executable, "-m", "symsig", "signature", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, process_group=0) as program:
        early = program.stdout.readline() + program.stdout.readline()
        os.killpg(program.pid, signal.SIGINT)
        # The workers share standard error, so its end shows that none of them is left.
        entries, notes = json.loads(early + program.stdout.read()), program.stderr.read()
    assert [(entry["line"], entry["coordinates"]["m2"]["value"]) for entry in entries] == [(2, "9")]
    assert (program.returncode, notes) == (130, b"note: interrupted after 1 of 22 rows\n")
