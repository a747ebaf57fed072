"""The program as a process: start-up, options, streams and exit statuses."""

import io
import os
import subprocess
import sys
import threading

import pytest
import typer
from typer.testing import CliRunner

import symsig
from symsig.cli.command import FormulaCommand
from symsig.cli.commands.signature import conclude
from symsig.cli.main import app
from symsig.cli.output import progress_bar
from tests.report.records import relu

PROGRAM = [sys.executable, "-m", "symsig"]


def echoing(failure=None):
    """A program whose one command prints its arguments, or fails as told."""
    program = typer.Typer()

    @program.command(cls=FormulaCommand)
    def echo(words: list[str], mean: str = "0") -> None:
        if failure is not None:
            raise failure
        print(*words, mean)

    return program


@pytest.mark.parametrize("arguments", [["--help"], ["--version"], ["signature", "--help"], ["list", "--help"]])
def test_help_imports_no_mathematics(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "symsig", *arguments]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "symsig.cli.main" in imported
    assert not imported & {"sympy", "mpmath", "numpy", "flint"}


def test_version_is_the_version_of_the_package():
    assert CliRunner().invoke(app, ["--version"]).stdout == f"symsig {symsig.__version__}\n"


def test_arguments_may_start_with_a_minus_sign():
    run = CliRunner().invoke(echoing(), ["-x", "-tanh(x)", "--mean", "-1", "-x if x>=0 else 1", "--", "--x"])
    assert run.stdout == "-x -tanh(x) -x if x>=0 else 1 --x -1\n"


@pytest.mark.parametrize(
    ("typed", "meant"), [("--sigam", "--sigma"), ("--digit=3", "--digits"), ("-sigma", "--sigma"), ("-h", "--help")]
)
def test_a_mistyped_option_is_an_error_that_names_the_right_one(typed, meant):
    run = CliRunner().invoke(app, ["signature", "-x", typed, "2"])
    assert (run.exit_code, run.stdout) == (2, "")
    assert f"Did you mean {meant}?" in run.stderr


@pytest.mark.parametrize("words", [["beta"], ["=1"], ["beta="], ["beta=1", "--param", "beta=2"]])
def test_a_malformed_parameter_is_bad_input(words):
    run = CliRunner().invoke(app, ["signature", "beta*x", "--param", *words])
    assert run.exit_code == 2
    assert run.stderr.startswith("error: --param")


def test_an_error_keeps_its_lines_and_loses_its_control_characters():
    run = CliRunner().invoke(echoing(symsig.InputError("bad\n  [b]x\x1b[2J\n     ^")), ["x"])
    assert (run.exit_code, run.stdout, run.stderr) == (2, "", "error: bad\n  [b]x\\x1b[2J\n     ^\n")


def test_ctrl_c_is_quiet():
    run = CliRunner().invoke(echoing(KeyboardInterrupt()), ["x"])
    assert (run.exit_code, run.output) == (130, "")


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    run = subprocess.run([*PROGRAM, "list"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (run.returncode, run.stderr) == (141, b"")


def test_an_ascii_stream_gets_escapes():
    environment = {**os.environ, "PYTHONIOENCODING": "ascii"}
    run = subprocess.run([*PROGRAM, "signature", "x²"], capture_output=True, env=environment)
    assert run.returncode == 0
    assert rb"x\xb2" in run.stdout


@pytest.mark.parametrize(
    ("changes", "status", "note"),
    [
        ({}, 0, ""),
        ({"C": symsig.Value("undefined")}, 0, ""),
        ({"g4": symsig.Value("unknown"), "monotone": None}, 0, "note: unknown for relu at sigma=1: g4, monotone\n"),
        ({"tv": symsig.Value("unknown")}, 3, "note: unknown for relu at sigma=1: tv\n"),
    ],
)
def test_only_unknown_coordinates_decide_the_status(changes, status, note, capsys):
    assert conclude(symsig.Comparison([relu(**changes), relu()])) == status
    assert capsys.readouterr() == ("", note)


class Screen(io.StringIO):
    def __init__(self, terminal):
        super().__init__()
        self.terminal = terminal

    def isatty(self):
        return self.terminal


@pytest.mark.parametrize(("terminal", "long_work"), [(True, True), (True, False), (False, True)])
def test_progress_shows_only_for_long_work_on_a_terminal(terminal, long_work, monkeypatch):
    screen = Screen(terminal)
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.setenv("TERM", "xterm")
    with progress_bar(delay=0 if long_work else 3600) as progress:
        progress("[tails]", 0.5)
        for thread in threading.enumerate():
            if long_work and isinstance(thread, threading.Timer) and thread.interval == 0:
                thread.join()
    assert "[tails]" in screen.getvalue() if terminal and long_work else screen.getvalue() == ""
