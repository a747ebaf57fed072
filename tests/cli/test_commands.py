"""`symsig signature` and `symsig list`, from the typed words to the printed digits."""

import csv
import io
import json
import math
from fractions import Fraction

import pytest
from typer.testing import CliRunner

from symsig.cli.main import app

FORMATS = ["table", "JSON", "csv", "Markdown", "latex"]


def run(*words):
    return CliRunner().invoke(app, list(words), catch_exceptions=False)


def entries(*words):
    result = run("signature", *words, "--format", "json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def encloses(entry, name, number):
    value = entry["coordinates"][name]
    return Fraction(value["lower"]) <= Fraction(number) <= Fraction(value["upper"])


@pytest.mark.parametrize("form", FORMATS)
def test_every_format_prints_the_mean_of_relu(form):
    result = run("signature", "relu", "--digits", "10", "--engine", "MPMATH", "--format", form)
    assert (result.exit_code, result.stderr) == (0, "")
    assert f"{1 / math.sqrt(2 * math.pi):.10f}" in result.stdout


def test_activations_and_sigmas_are_crossed_in_order():
    found = entries("relu", "x", "--sigma", "0.1", "--sigma", "sqrt(2)")
    pairs = [(entry["activation"], entry["sigma"]) for entry in found]
    assert pairs == [("relu", "0.1"), ("relu", "sqrt(2)"), ("x", "0.1"), ("x", "sqrt(2)")]
    assert all(encloses(entry, "m2", m2) for entry, m2 in zip(found, ["0.005", 1, "0.01", 2], strict=True))


def test_formulas_and_means_may_be_negative():
    line, softplus = entries("-x", "-log(1+exp(-x))", "--mean", "-1")
    assert encloses(line, "m1", 1)
    assert encloses(softplus, "alpha_minus", 1)


def test_a_parameter_goes_only_to_the_activations_that_have_it():
    found = entries("a*x", "relu", "b*x", "--param", "a=3", "--param", "b=-1/4")
    assert all(encloses(entry, "g1", g1) for entry, g1 in zip(found, [3, "1/2", "-1/4"], strict=True))


def test_divergence_is_an_answer():
    (entry,) = entries("x^2")
    assert (entry["class"], entry["coordinates"]["tv"]["value"]) == ("A>1", "inf")


def test_a_spent_budget_prints_what_is_known_and_exits_3():
    result = run(
        "signature", "mish", "--digits", "1000", "--engine", "mpmath", "--timeout", "0.001", "--format", "json"
    )
    unknown = [value for value in json.loads(result.stdout)[0]["coordinates"].values() if value["kind"] == "unknown"]
    assert result.exit_code == 3
    assert unknown
    assert all(value["reason"] for value in unknown)


@pytest.mark.parametrize(
    ("words", "mentioned"),
    [
        (["gleu"], "gelu"),
        (["relu", "x*sigmoid(x"], "^"),
        (["x*sigmoid(beta*x)"], "beta"),
        (["relu", "--param", "gamma=1"], "gamma"),
        (["relu", "tanh", "--param", "gamma=1"], "gamma"),
        (["relu", "--sigma", "1", "--sigma", "-1"], "error"),
        (["relu", "--digits", "0"], "digits"),
        (["relu", "--digits", "1000000"], "digits"),
        (["relu", "--timeout", "nan"], "timeout"),
        (["relu", "--format", "yaml"], "yaml"),
        ([], "ACT"),
    ],
)
def test_bad_input_exits_2_before_anything_is_computed(words, mentioned, monkeypatch):
    monkeypatch.setattr("symsig.api.signatures.compute", lambda *_, **__: pytest.fail("the work started"))
    result = run("signature", *words)
    assert (result.exit_code, result.stdout) == (2, "")
    assert mentioned in result.stderr


@pytest.mark.parametrize("form", FORMATS)
def test_the_list_has_names_aliases_and_framework_names(form):
    result = run("list", "--format", form)
    assert result.exit_code == 0
    assert all(name in result.stdout for name in ("mish", "silu", "jax:gelu"))


def test_the_list_gives_default_parameters_as_data():
    listed = {entry["name"]: entry for entry in json.loads(run("list", "--format", "json").stdout)}
    assert Fraction(listed["leaky_relu"]["parameters"]["alpha"]) == Fraction(1, 100)
    assert [row["name"] for row in csv.DictReader(io.StringIO(run("list", "--format", "csv").stdout))] == list(listed)
