"""A failure of symsig's own has exit status 4 and one line, since 0 and 1 are verdicts."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from typer.testing import CliRunner

import symsig
from symsig.cli.main import app
from symsig.errors import Undecided

needs_full_device = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")


def run(*words, **more):
    return CliRunner().invoke(app, words, catch_exceptions=False, **more)


def raising(failure):
    def fail(*arguments, **keywords):
        raise failure

    return fail


@pytest.mark.parametrize("failure", [KeyError("a\nb"), EOFError(), RecursionError("deep"), MemoryError()])
def test_a_bug_is_one_line_and_no_verdict(failure, monkeypatch):
    monkeypatch.setattr("symsig.api.claims.prove", raising(failure))
    result = run("prove", "1 < 2")
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (4, "", 1)
    assert type(failure).__name__ in result.stderr


def test_the_traceback_is_shown_on_request(monkeypatch):
    monkeypatch.setattr("symsig.api.claims.prove", raising(KeyError()))
    result = run("prove", "1 < 2", env={"SYMSIG_TRACEBACK": "1"})
    assert (result.exit_code, "in fail" in result.stderr) == (4, True)


def test_a_question_left_open_is_unknown(monkeypatch):
    monkeypatch.setattr("symsig.api.claims.prove", raising(Undecided("no time")))
    assert run("prove", "1 < 2").exit_code == 3


@pytest.mark.parametrize("words", [["--from", "-"], ["relu", "--jobs", "1"]])
def test_a_bug_in_a_row_outranks_bad_input_and_is_saved(words, monkeypatch):
    monkeypatch.setattr("symsig.api.parallel.batches.Workers", lambda count, seconds: ThreadPoolExecutor(count))
    monkeypatch.setattr("symsig.api.parallel.batches.compute", raising(KeyError("lost")))
    result = run("signature", *words, "--ordered", "--format", "json", input="relu\nx*(")
    assert result.exit_code == 4
    assert "symsig itself failed on relu" in result.stderr
    assert "KeyError" in json.loads(result.stdout)[0]["failure"]
    assert "KeyError" in symsig.loads(result.stdout)[0].failure


@needs_full_device
@pytest.mark.parametrize("words", [["--help"], ["list"], ["signature", "--from", "-"]])
def test_a_full_disk_is_one_line_and_no_verdict(words):
    with open("/dev/full", "w") as full:
        command = [sys.executable, "-m", "symsig", *words]
        result = subprocess.run(command, input="x", stdout=full, stderr=subprocess.PIPE, text=True)
    assert (result.returncode, result.stderr.count("\n"), "No space" in result.stderr) == (4, 1, True)


@needs_full_device
def test_an_error_that_cannot_be_written_is_no_verdict():
    with open("/dev/full", "w") as full:
        assert subprocess.run([sys.executable, "-m", "symsig", "nonsense"], stderr=full).returncode == 4


def test_help_into_a_closed_pipe_is_no_verdict():
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run([sys.executable, "-m", "symsig", "--help"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (result.returncode, result.stderr) == (141, b"")
