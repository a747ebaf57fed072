"""The audit of the paper. The expected verdicts come from an informal reading that is independent of the scripts."""

import csv
import json
import math
import shutil
from fractions import Fraction
from pathlib import Path

import pytest
from typer.testing import CliRunner

from symsig import InputError
from symsig.api.proofs import audits
from symsig.checker.replay import shipped
from symsig.checker.replay.shipped import shipped_folder
from symsig.cli.main import app
from tests.checker.erratum_page import PAGE, page
from tests.checker.replaying import LIBRARY

EXPECTED = list(csv.DictReader((Path(__file__).parent / "expected_verdicts.csv").read_text().splitlines()))


@pytest.fixture(scope="module")
def whole():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(audits, "Library", lambda seconds: LIBRARY)  # other tests have replayed most blocks already
        return audits.audit()


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A copy of the shipped scripts, which the audit reads in their place."""
    copy = Path(shutil.copytree(shipped_folder(), tmp_path / "proofs"))
    monkeypatch.setattr(audits, "shipped_folder", lambda: copy)
    monkeypatch.setattr(shipped, "shipped_folder", lambda: copy)
    return copy


def test_the_ids_verdicts_repairs_and_citations(whole):
    claims = json.loads(whole.to_json())["claims"]
    assert whole and [claim["id"] for claim in claims] == [row["id"] for row in EXPECTED]
    for claim, row in zip(claims, EXPECTED, strict=True):
        repair = claim["repair"] or {"verdict": None, "cites": []}
        assert (claim["verdict"], repair["verdict"]) == (row["verdict"], "proved" if row["repair"] else None), row
        assert row["may_cite"] == "yes" or not claim["cites"] + repair["cites"], row
    assert [source for claim in claims for source in claim["cites"]] == ["Helly's selection theorem"]
    assert {claim["illustration"]["kind"] for claim in claims if claim["illustration"]} == {"estimate"}


def test_each_added_hypothesis_comes_with_a_refutation_of_the_claim_as_printed(whole):
    verdicts = {finding.id: finding.verdict for finding in whole}
    assert {verdicts.get(finding.claim.without_it) for finding in whole if finding.claim.added} == {"refuted"}


def test_a_claim_says_whether_it_rests_on_certify(whole):
    claims = {claim["id"]: claim for claim in json.loads(whole.to_json())["claims"]}
    assert claims["theorem-4.6"]["certified"] and not claims["theorem-5.6"]["certified"]


def test_table_4_cell_by_cell(whole):
    table = json.loads(whole.to_json())["table4"]
    assert (table["cells"], table["agree"]) == (105, 18)
    cells = {(cell["activation"], cell["sigma"], cell["coordinate"]): cell for cell in table["entries"]}
    relu, gelu = cells["ReLU", "1.0", "m1"], cells["GELU", "1.0", "m1"]
    assert round(Fraction(relu["gauss_hermite"]["160"]["value"]), 6) == Fraction("0.399970")
    assert float(relu["gauss_hermite"]["160"]["error"]) == pytest.approx(0.399970 - 0.398942, abs=1e-5)
    assert (gelu["printed"], gelu["agrees"]) == ("0.229535", False)
    assert float(gelu["value"]["value"]) == pytest.approx(1 / (2 * math.sqrt(math.pi)), abs=1e-15)


def test_the_erratum_is_current(whole):
    """`python -m tests.checker.erratum_page` rewrites it."""
    assert page(whole) == PAGE.read_text(encoding="utf-8")


def test_the_readme_has_the_headline_counts(whole):
    readme = " ".join((PAGE.parents[1] / "README.md").read_text(encoding="utf-8").split())
    assert all(f"{count} are {verdict}" in readme for verdict, count in whole.counts.items())
    assert f"{sum(cell.agrees for cell in whole.table4)} of the {len(whole.table4)} cells" in readme


CORRUPTIONS = {
    "a bent conclusion": ("stein", "show eta(phi, s) == s^2*g1(phi, s)\n  ex", "show eta(phi, s) == g1(phi, s)\n  ex"),
    "a broken lemma": ("stein", "qed by parts(phi(s*x + b))", "qed"),
    "a missing block": ("stein", "theorem eta_is_scaled_g1", "theorem another_name"),
    "an unreadable import": ("gaussian", "format 1", "format one"),
}


@pytest.mark.parametrize("kind", CORRUPTIONS)
def test_a_corrupt_script_fails_the_audit(kind, folder):
    script, old, new = CORRUPTIONS[kind]
    (path,) = folder.glob(f"*/{script}.proof")
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
    result = CliRunner().invoke(app, ["audit", "lemma-2.1-stein", "--format", "json"], catch_exceptions=False)
    assert (result.exit_code, json.loads(result.stdout)["claims"][0]["verdict"]) == (1, "unknown")


def test_a_corrupt_repair_fails_the_audit_and_leaves_the_refutation(folder):
    path = folder / "paper" / "lyapunov.proof"
    path.write_text(path.read_text("utf-8").replace("(1 - K)/(2*(1 + K))", "1/2"), "utf-8")
    result = audits.audit("theorem-5.2-constant")
    assert (result[0].verdict, result[0].repair.verdict, result.is_rejected) == ("refuted", "unknown", True)


def test_a_damaged_ledger_is_named(folder):
    (folder / "paper" / "ledger" / "networks.toml").write_text("[[claim]]\nid = 1")
    with pytest.raises(InputError, match=r"networks\.toml is damaged"):
        audits.audit()


def test_a_claim_is_found_by_its_place_in_the_paper():
    assert [finding.id for finding in audits.audit("Theorem 5.2")] == [
        "theorem-5.2-fixed-point",
        "theorem-5.2-constant",
    ]
    with pytest.raises(InputError, match="No claim has the id"):
        audits.audit("theorem-9")
