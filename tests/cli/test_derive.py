"""`symsig derive`, and the page that describes it."""

import csv
import io
import json

import pytest
import sympy
from typer.testing import CliRunner

from symsig.cli.main import app


def run(*words):
    return CliRunner().invoke(app, ["derive", *words], catch_exceptions=False)


def test_json_holds_formulas_that_sympy_reads():
    data = json.loads(run("relu6", "--mean", "μ", "--format", "json").stdout)
    assert [sympy.sympify(data["phi"]).subs("x", point) for point in (-1, 2, 7)] == [0, 2, 6]
    assert [sympy.sympify(data["dphi"]).subs("x", point) for point in (-1, 2, 7)] == [0, 1, 0]
    assert list(data["coordinates"]) == ["m1", "g1", "g2", "m2", "eta", "alpha_plus", "alpha_minus", "tv", "C"]
    assert sympy.sympify(data["coordinates"]["g1"]["exact"]).free_symbols == set(sympy.symbols("sigma mu"))


def test_no_closed_form_is_an_ordinary_answer_and_a_root_is_named():
    result = run("silu(x)", "--format", "json")
    data = json.loads(result.stdout)
    assert (result.exit_code, data["coordinates"]["m2"]["exact"]) == (0, None)
    assert (data["coordinates"]["tv"]["exact"], data["coordinates"]["tv"]["text"]) == (None, "t - 1")
    assert data["names"]["t"]["equation"] == "Eq(t*tanh(t/2), 2)"


def test_every_format_shows_the_same_formula():
    assert "sigma/sqrt(2*pi)" in run("relu").stdout
    assert r"\frac{\sigma}{\sqrt{2 \pi}}" in run("relu", "--format", "latex").stdout
    rows = {row["quantity"]: row for row in csv.DictReader(io.StringIO(run("relu", "--format", "csv").stdout))}
    assert rows["m1"]["formula"] == "sigma/sqrt(2*pi)"


def test_steps_name_the_rules():
    assert "arcsine" not in run("gelu").stdout
    assert all(rule in run("gelu", "--steps").stdout for rule in ("parts on Φ", "arcsine", "critical points"))


def test_a_spent_time_limit_is_unknown():
    result = run("mish", "--timeout", "1e-6")
    assert result.exit_code == 3
    assert "time limit" in result.stdout


@pytest.mark.parametrize(
    "words",
    [("log(x)",), ("relu", "--series", "-1"), ("relu", "--series", "99"), ("relu", "--mean", "m"), ("x+",),
     ("relu", "--sigma", "0"), ("tanh", "--sigma", "1", "--series", "2"), ("x + mu", "--mean", "mu")],
)  # fmt: skip
def test_bad_input_is_refused_with_a_message(words):
    result = run(*words)
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr.startswith("error")
