"""Small inputs on which it is easy to go wrong, each with its right result.

In a row of faults.jsonl, `value` or `m1` is the right number, `mean` lists the right kinds of value, and `accept` the
right verdicts, or `refused` if the input may be turned away.
"""

import json
from pathlib import Path

import pytest

from tests.cli.test_commands import run
from tests.enclosures import mp

ROWS = [json.loads(line) for line in (Path(__file__).parent / "faults.jsonl").read_text("utf-8").splitlines()]
STATUSES = {"proved": 0, "refuted": 1, "refused": 2, "unknown": 3}


def check_number(value, expected):
    """The expected number is rounded to 20 digits."""
    assert value["kind"] in ("exact", "certified")
    for end in ("lower", "upper"):
        assert abs(mp.mpf(value[end]) / mp.mpf(expected) - 1) < 1e-19


@pytest.mark.parametrize("row", ROWS, ids=lambda row: f"{row['kind']}: {row['args'][1]}")
def test_a_command_gives_the_right_result(row):
    options = ["--timeout", "2" if "unknown" in row["accept"] else "600"]
    options += ["--digits", "20"] * ("value" in row or "m1" in row)
    result = run(*row["args"], *options, "--format", "json")
    if result.exit_code == STATUSES["refused"]:
        assert "refused" in row["accept"], result.stderr
        assert result.stderr.startswith("error") and not result.stdout
        return
    data = json.loads(result.stdout)
    match row:
        case {"value": expected}:
            check_number(data, expected)
        case {"m1": expected}:
            check_number(data[0]["coordinates"]["m1"], expected)
        case {"mean": kinds}:
            assert data["mean"]["kind"] in kinds
        case {"accept": ["answered"]}:
            assert result.exit_code == 0
        case _:
            assert data["verdict"] in row["accept"]
            assert result.exit_code == STATUSES[data["verdict"]]
