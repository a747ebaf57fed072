"""`--certificate` and `symsig verify`: statuses, formats, and a new process without sympy."""

import json
import subprocess
import sys

import pytest

from tests.cli.test_commands import FORMATS, run
from tests.enclosures import mp


@pytest.fixture
def file(tmp_path):
    return tmp_path / "certificate.json"


def verified(file):
    result = run("verify", str(file), "--format", "json")
    return result.exit_code, json.loads(result.stdout)


@pytest.mark.parametrize(
    ("words", "status", "claim"),
    [
        (["exp(x) >= 1 + x"], 0, "exp(x) >= 1 + x"),
        (["exp(x) > 1 + x"], 1, "it is false that exp(x) > 1 + x"),
        (["exp(x) >= a + x", "--param", "a=1"], 0, "exp(x) >= 1 + x"),
    ],
)
def test_a_verdict_is_saved_and_verified(file, words, status, claim):
    assert run("prove", *words, "--certificate", str(file)).exit_code == status
    assert verified(file) == (0, {"verdict": "verified", "claim": claim, "assumed": [], "reason": None})


@pytest.mark.parametrize("words", [("prove", "x/x == 1"), ("eval", "1/0")])
def test_without_a_verdict_there_is_no_certificate(file, words):
    assert run(*words, "--certificate", str(file)).exit_code == 3
    assert not file.exists()


def test_a_forged_certificate_has_status_1_and_a_missing_one_status_2(file):
    missing = run("verify", str(file))
    assert (missing.exit_code, missing.stdout, missing.stderr[:5]) == (2, "", "error")
    run("prove", "exp(x) >= 1 + x", "--certificate", str(file))
    file.write_text(json.dumps(json.loads(file.read_text()) | {"claim": "exp(x) > 1 + x"}))
    status, data = verified(file)
    assert (status, data["verdict"], data["claim"]) == (1, "rejected", "exp(x) > 1 + x")
    assert data["reason"]


def test_only_a_certificate_is_replaced(file):
    file.write_text("notes")
    assert run("prove", "1 < 2", "--certificate", str(file)).exit_code == 2
    assert file.read_text() == "notes"
    file.unlink()
    for claim in ("1 < 2", "2 < 3"):
        run("prove", claim, "--certificate", str(file))
    assert verified(file)[1]["claim"] == "2 < 3"


@pytest.mark.parametrize("form", FORMATS)
def test_every_format_names_what_is_assumed(file, form):
    proved = run("prove", "C(swish) == pi^2/12", "--certificate", str(file), "--format", form)
    checked = run("verify", str(file), "--format", form)
    assert "verified" in checked.stdout
    for result in (proved, checked):
        assert result.exit_code == 0
        assert "assumed" in result.stdout.lower() and "C(swish(x)) = pi" in result.stdout


def test_a_new_process_verifies_without_sympy_or_the_search(file):
    run("prove", "m2(telu, 1) < 0.6 and mish(x) >= -0.31", "--certificate", str(file))
    command = [sys.executable, "-X", "importtime", "-m", "symsig", "verify", str(file)]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    modules = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "verified" in result.stdout
    assert "symsig.verify.judge" in modules
    assert not modules & {"sympy", "symsig.claims", "symsig.exact", "symsig.certified"}


def test_a_mean_is_verified_to_30_digits_with_nothing_assumed(file):
    assert run("eval", "E[tanh(G)^2]", "--digits", "30", "--certificate", str(file)).exit_code == 0
    status, data = verified(file)
    assert (status, data["assumed"]) == (0, [])
    lower, term, upper = data["claim"].split(" <= ")
    with mp.workdps(45):
        expected = 2 * mp.quad(lambda g: mp.tanh(g) ** 2 * mp.npdf(g), [0, 1, 2, 4, 8, 16])
    assert term == "(E[tanh(G)^2])"
    assert mp.mpf(lower) <= expected <= mp.mpf(upper) < mp.mpf(lower) + mp.mpf("1e-30")
