"""The claims in the tables of docs/claims.md have their verdicts. The output formats hold the same."""

import csv
import json
import re

import pytest
from typer.testing import CliRunner

import symsig
from symsig.cli.main import app
from tests import transcripts

ROWS = re.findall(r"`([^`]+)` \| (proved|refuted|unknown)\b", (transcripts.DOCS / "claims.md").read_text("utf-8"))


def run(*words):
    return CliRunner().invoke(app, words, catch_exceptions=False)


@pytest.mark.parametrize(("claim", "verdict"), ROWS)
def test_a_claim_in_a_table_has_its_verdict(claim, verdict):
    assert symsig.prove(claim, timeout=600).verdict == verdict


def test_json_and_csv_hold_the_verdict_and_the_witness():
    data = json.loads(run("prove", "sqrt(x^2) == x", "--format", "json").stdout)
    assert (data["verdict"], data["witness"], data["left"]["exact"]) == ("refuted", {"x": "-1"}, "1")
    rows = list(csv.DictReader(run("prove", "sqrt(x^2) == x", "--format", "csv").stdout.splitlines()))
    assert {row["verdict"] for row in rows} == {"refuted"}
    assert json.loads(run("eval", "-1/4", "--format", "json").stdout)["value"] == "-0.25"


@pytest.mark.parametrize("words", [("prove", "gleu(x) < 1"), ("eval", "pi", "--against", "three")])
def test_bad_input_has_status_2_and_no_output(words):
    result = run(*words)
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr.startswith("error")
