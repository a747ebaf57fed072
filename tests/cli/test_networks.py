"""The commands about networks: their output formats, and bad input."""

import csv
import json
import shlex

import pytest
from typer.testing import CliRunner

from symsig.cli.main import app


def run(line):
    return CliRunner().invoke(app, shlex.split(line), catch_exceptions=False)


@pytest.mark.parametrize(
    ("line", "path", "figures"),
    [
        ("propagate 'max(x, a*x)' --param a=0 --sigma-w 1 --sigma-b 0.3", ("fixed_points", 0, "q"), "0.18"),
        ("depth relu --sigma-w 1 --c 0.25 --layers 1 --width 9", ("layers", 0, "ntk"), "0.25"),
        ("propagate relu --sigma-w 1 --residual", ("growth", "factor"), "1.5"),
        ("critical relu", (0, "sigma_w2"), "2"),
        ("kernel relu --c 0.5", ("points", 0, "kernel"), "0.304498890522115"),
        ("gated reglu --c -1", ("mean",), "-0.5"),
        ("recursion '-x/2' --b 3", ("fixed_points", 0, "x"), "-1"),
    ],
)
def test_every_format_holds_the_value(line, path, figures):
    value = json.loads(run(f"{line} --format json").stdout)
    for key in path:
        value = value[key]
    assert (value["kind"], value["value"]) == ("exact", figures)
    rows = csv.DictReader(run(f"{line} --format csv").stdout.splitlines())
    assert (path[-1], figures) in [(row["quantity"], row["value"]) for row in rows]
    assert f"${figures}$" in run(f"{line} --format latex").stdout
    assert figures in run(f"{line} --format markdown").stdout


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("propagate tanh --sigma-w 0", "sigma_w is 0"),
        ("propagate 'log(x)' --sigma-w 1", "not defined"),
        ("critical tanh --sigma-b -1", "sigma_b is -1"),
        ("critical relu --residual --gains", "Leave out --gains"),
        ("depth relu --sigma-w 1 --dropout 1", "less than 1"),
        ("critical 'a*x'", "a has no value"),
        ("kernel tanh --c 1.5", "from -1 to 1"),
        ("kernel tanh --sigma 0", "sigma1 is 0"),
        ("kernel tanh --hermite -1", "degree"),
        ("kernel tanh --sigma2 2 --fixed-point", "one variance"),
        ("gated swiglu --c -2", "from -1 to 1"),
        ("gated nonsense", "Unknown name"),
        ("recursion tanh --a 1/0", "not a real number"),
    ],
)
def test_bad_input_has_status_2_and_names_the_fault(line, message):
    result = run(line)
    assert (result.exit_code, result.stdout) == (2, "") and message in result.stderr


@pytest.mark.parametrize(
    "line", ["propagate mish --sigma-w 1", "depth mish --sigma-w 1", "critical mish", "kernel mish", "gated mish"]
)
def test_a_timeout_is_unknown(line):
    result = run(f"{line} --timeout 1e-9")
    assert result.exit_code == 3 and "time limit" in result.stdout
