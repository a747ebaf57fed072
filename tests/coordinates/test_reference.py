"""signatures.jsonl holds 50-digit values from two independent integrators; its TV and C come from a scan for signs."""

import json
from pathlib import Path

import pytest

from symsig import Activation, signature
from symsig.coordinates import Request
from symsig.coordinates.signature import gaussian_values, shape
from symsig.coordinates.signature.compensation import compensation
from symsig.coordinates.signature.result import COORDINATES, NUMERIC_PROPERTIES, TRUTH_PROPERTIES
from symsig.language.names.catalogue import entries
from tests.enclosures import check_digits, check_encloses

ROWS = [json.loads(line) for line in Path(__file__).with_name("signatures.jsonl").read_text().splitlines()]


def check_cell(value, expected):
    if expected in ("inf", "-inf"):
        assert (value.kind, value.lower) == ("infinite", float(expected))
    elif expected == "undefined":
        assert value.kind == "undefined" and value.reason
    else:
        check_encloses(value, expected, 40, known_to=48)


@pytest.mark.parametrize("engine", ["mpmath", "flint"])
@pytest.mark.parametrize("row", ROWS, ids=lambda row: f"{row['activation']} at {row['sigma']}")
def test_a_reference_row_is_enclosed_to_40_digits(row, engine):
    result = signature(row["activation"], row["sigma"], row["mean"], 40, engine)
    assert result.engine == engine
    for name in COORDINATES:
        check_cell(getattr(result, name), row[name])

    # Again from the enclosures alone, whether or not there is a closed form.
    activation, request = Activation(row["activation"]), Request.of(row["sigma"], row["mean"], 40, engine)
    found = dict(gaussian_values.moments(activation, gaussian_values.GAUSSIAN_COORDINATES, request))
    found["tv"] = shape.slope_variation(activation, request.accuracy)
    found["C"] = compensation(activation, request.accuracy, request.engine)
    for name, value in found.items():
        check_cell(value, row[name])


@pytest.mark.parametrize("name", [entry.name for entry in entries()])
def test_nothing_is_unknown_in_the_catalogue(name):
    result = signature(name)
    for quantity in (*COORDINATES, *NUMERIC_PROPERTIES):
        value = getattr(result, quantity)
        assert value.kind != "unknown", (quantity, value.reason)
        if value.kind in ("certified", "exact"):
            check_digits(value, 15)
    assert result.taxonomy is not None
    assert all(getattr(result, quantity) is not None for quantity in TRUTH_PROPERTIES)


def test_a_wrong_last_digit_is_noticed():
    row = next(row for row in ROWS if row["activation"] == "mish")
    bent = row["m2"][:43] + str((int(row["m2"][43]) + 5) % 10) + row["m2"][44:]
    with pytest.raises(AssertionError):
        check_cell(signature("mish", row["sigma"], digits=45).m2, bent)
