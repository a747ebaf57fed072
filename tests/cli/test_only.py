"""`symsig signature --only` and `only=`: nothing else is computed, and no format shows anything else."""

import csv
import io
import json
import math
from concurrent.futures import ThreadPoolExecutor

import pytest
from typer.testing import CliRunner

import symsig
from symsig.cli.main import app
from symsig.coordinates.signature import assembly, shape
from symsig.coordinates.signature.result import QUANTITIES
from symsig.errors import Undecided
from symsig.report.signatures.streams import stream_for


def run(*arguments):
    return CliRunner().invoke(app, ["signature", *arguments])


def test_json_holds_what_was_asked_for_and_loads_again():
    text = run("relu", "--only", "TV", "--only", "m1,monotone", "--format", "json").stdout
    (entry,) = json.loads(text)
    assert entry["only"] == ["m1", "tv", "monotone"]
    assert (list(entry["coordinates"]), entry["properties"]) == (["m1", "tv"], {"monotone": True})
    assert float(entry["coordinates"]["m1"]["value"]) == pytest.approx(1 / math.sqrt(2 * math.pi), rel=1e-14)
    assert not {"class", "jumps"} & entry.keys()
    assert list(entry["design_advice"]) == ["bias_drift", "kernel"]
    assert json.loads(symsig.loads(text).to_json()) == [entry]


@pytest.mark.parametrize("name", QUANTITIES)
def test_a_quantity_alone_is_what_it_is_in_the_whole_signature(name):
    def rows(*options):
        return list(csv.DictReader(io.StringIO(run("elu(x, alpha=2)", "--format", "csv", *options).stdout)))

    wanted = [row for row in rows() if row["quantity"] == name or (name, row["quantity"][:5]) == ("jumps", "jump_")]
    assert wanted
    assert [row for row in rows("--only", name) if row["quantity"] != "note"] == wanted


@pytest.mark.parametrize("form", ["table", "markdown", "latex"])
@pytest.mark.parametrize("acts", [["relu"], ["relu", "abs(x)"]])
def test_tables_show_nothing_else(form, acts):
    result = run(*acts, "--only", "m2", "--format", form)
    assert (result.exit_code, result.stderr) == (0, "")
    assert "0.5" in result.stdout
    assert not any(word in result.stdout for word in ("unknown", "asked", "lipschitz", "class", "advice", "0.3989"))


def test_other_work_is_not_begun(monkeypatch):
    monkeypatch.setattr(assembly, "compensation", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        symsig.signature("relu")
    stages = set()
    found = symsig.signature("relu", only="tv", progress=lambda stage, _: stages.add(stage))
    assert stages == {"TV(φ′)", "closed forms"}
    assert (found.tv.exact, found.m1.kind, found.unknown) == (1, "unknown", ())


def test_the_status_is_that_of_what_was_asked_for(monkeypatch):
    def undecided(*_):
        raise Undecided("no luck")

    monkeypatch.setattr(shape, "lipschitz", undecided)
    assert [run("relu", *only).exit_code for only in ([], ["--only=lipschitz"], ["--only=m1"])] == [0, 3, 0]


def test_a_batch_has_a_column_for_each():
    with ThreadPoolExecutor(1) as executor:
        good, bad = symsig.batch(["relu", "foo("], only=["jumps", "class", "m2"], executor=executor, ordered=True)
    stream = stream_for("markdown", 15, only=good.only)
    assert [cell.strip() for cell in stream.opening().split("|")[5:9]] == ["m2", "class", "jumps", "guarantee"]
    assert [cell.strip() for cell in stream.row(good, True).split("|")[5:7]] == ["0.5", "A1"]
    assert list(bad.to_data()["coordinates"]) == ["m2"]
    assert bad.unknown == ("m2", "class", "jumps")


@pytest.mark.parametrize(
    ("only", "message"), [("lipshitz", "Did you mean lipschitz"), ([], "no quantity"), (3, "text")]
)
def test_a_bad_name_is_refused(only, message):
    with pytest.raises(symsig.InputError, match=message):
        symsig.signature("relu", only=only)
