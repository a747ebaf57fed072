"""`symsig atlas`: what it writes, and that its cross-check can fail."""

import csv
import errno
import io
import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import mpmath
import pytest
from typer.testing import CliRunner

import symsig
from symsig import Value
from symsig.api.parallel import atlas
from symsig.api.parallel.cross_check import contradictions, count_decided, paired_entries
from symsig.cli.main import app


def command(*words):
    return CliRunner().invoke(app, ["atlas", *map(str, words)], catch_exceptions=False)


@pytest.fixture
def run(monkeypatch):
    """The command, with a thread in place of its processes."""
    monkeypatch.setattr(atlas, "Workers", lambda count, seconds: ThreadPoolExecutor(count))
    return lambda *words: command(*words, "--digits", 20, "--timeout", 600)


def between(lower, upper, kind="certified"):
    return Value(kind, mpmath.mpf(lower), mpmath.mpf(upper))


def nudged(value):
    """Wrong in the 18th digit."""
    lower, upper = (mpmath.fadd(end, 1e-18, exact=True) for end in (value.lower, value.upper))
    return replace(value, lower=lower, upper=upper)


def test_one_command_writes_the_pages_and_100_digits_from_both_engines(tmp_path):
    result = command("ReLU", "--cross-check", "-o", tmp_path / "new" / "atlas", "--timeout", 600)
    assert (result.exit_code, result.stdout) == (0, "")
    assert sorted(file.name for file in (tmp_path / "new" / "atlas").iterdir()) == [
        "README.md",
        "atlas.json",
        "relu.md",
    ]
    saved = symsig.load(tmp_path / "new" / "atlas" / "atlas.json")
    assert saved["cross_check"]["compared"] > 3 * 9
    with mpmath.workdps(120):
        assert saved["activations"]["relu"]["signatures"][1].g2.text == mpmath.nstr(mpmath.sqrt(0.5), 100)


def test_without_a_folder_it_prints(run):
    assert "1.4142136" in run("relu").stdout
    assert json.loads(run("relu", "--format", "json").stdout)["cross_check"] is None
    rows = {row["quantity"]: row["value"] for row in csv.DictReader(io.StringIO(run("relu", "--format", "csv").stdout))}
    assert (rows["m2 at sigma=2"], rows["class at sigma=1"], rows["sigma_w2 of critical point 1"]) == ("2", "A1", "2")


@pytest.mark.parametrize(("engines", "witness"), [({"mpmath"}, "by mpmath"), ({"mpmath", "flint"}, "by quadrature")])
def test_a_wrong_digit_fails_the_cross_check_and_nothing_is_written(engines, witness, run, monkeypatch, tmp_path):
    def faulty(*arguments, **keywords):
        found = symsig.signature(*arguments, **keywords)
        return replace(found, m1=nudged(found.m1)) if found.engine in engines and found.sigma == 2 else found

    monkeypatch.setattr(atlas, "signature", faulty)
    result = run("relu", "--cross-check", "-o", tmp_path)
    assert (result.exit_code, list(tmp_path.iterdir())) == (1, [])
    assert "relu: m1 at sigma=2 is" in result.stderr
    assert witness in result.stderr


@pytest.mark.parametrize(
    ("first", "second", "faults", "decided"),
    [
        (between(1, 2), between(2, 3), 0, 1),
        (between(1, 2), between(3, 4), 1, 1),
        (between(1, 2), between(3, "inf", "unknown"), 1, 0),
        (between(1, 2), Value("unknown"), 0, 0),
        (between(1, 2), Value("undefined"), 1, 1),
        (between(1, 2), between("inf", "inf", "infinite"), 1, 1),
        (between("-inf", "-inf", "infinite"), between("inf", "inf", "infinite"), 1, 1),
        (between(3, "inf", "unknown"), between("inf", "inf", "infinite"), 0, 0),
        (Value("undefined"), Value("undefined"), 0, 1),
        ("A0", "A1", 1, 1),
        (False, True, 1, 1),
        (False, None, 0, 0),
        ("stable", "unknown", 0, 0),
    ],
)
def test_findings_contradict_only_if_they_cannot_both_be_true(first, second, faults, decided):
    for pair in ((first, second), (second, first)):
        assert len(list(contradictions({"it": pair}, ("a", "b")))) == faults
        assert count_decided({"it": pair}) == decided


@pytest.mark.parametrize(("searched", "faults"), [(["0", "inf"], 1), (["1", "2"], 0)])
def test_a_missing_critical_point_is_a_fault_if_the_same_range_was_searched(searched, faults):
    def entry(points, searched):
        return {"signatures": [], "gains": [], "critical": {"points": points, "searched": searched}}

    pairs = paired_entries(entry([{"q": between(5, 5).to_dict()}], ["0", "inf"]), entry([], searched))
    assert len(list(contradictions(pairs, ("a", "b")))) == faults


def test_what_is_unknown_is_written_as_that_and_gives_status_3(run, tmp_path):
    result = command("mish", "--timeout", "1e-9", "-o", tmp_path)
    assert result.exit_code == 3
    assert "unknown for mish: m1 at sigma=0.5" in result.stderr
    assert "| m1 | unknown | unknown | unknown |" in (tmp_path / "mish.md").read_text(encoding="utf-8")


def test_a_folder_with_other_files_is_left_alone_and_an_atlas_is_replaced(run, tmp_path):
    (tmp_path / "README.md").write_text("mine")
    for target in (tmp_path, tmp_path / "README.md"):
        assert (run("identity", "-o", target).exit_code, (tmp_path / "README.md").read_text()) == (2, "mine")
    (tmp_path / "README.md").unlink()
    for name in ("identity", "relu", "identity"):
        assert run(name, "-o", tmp_path).exit_code == 0
        assert list(symsig.load(tmp_path / "atlas.json")["activations"]) == [name]


@pytest.mark.parametrize("name", ["README.md", "atlas.json", "identity.md", "relu.md"])
def test_a_file_that_the_atlas_did_not_write_is_never_replaced(name, run, tmp_path):
    run("identity", "-o", tmp_path)
    with (tmp_path / name).open("a") as file:
        file.write("mine")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    assert run("identity", "relu", "-o", tmp_path).exit_code == 2
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_a_full_disk_gives_status_4_and_leaves_the_earlier_atlas(run, tmp_path, monkeypatch):
    def write_bytes(file, content):
        if content.startswith(b"# relu"):
            raise OSError(errno.ENOSPC, "No space left on device")
        file.write_text("half")

    run("identity", "-o", tmp_path)
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    monkeypatch.setattr(Path, "write_bytes", write_bytes)
    result = run("relu", "-o", tmp_path)
    assert (result.exit_code, "No space left" in result.stderr) == (4, True)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


@pytest.mark.parametrize("words", [["x^2"], ["--jobs", "0"], ["--digits", "0"]])
def test_bad_input_is_refused_before_any_work(words):
    result = command(*words)
    assert (result.exit_code, result.stdout) == (2, "")
