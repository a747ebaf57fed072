"""The pages on proofs list what exists, and their sample script holds."""

import inspect
import re

from symsig import check
from symsig.checker.kernel import calculus, convergence, expectation, laws, logic, order
from symsig.checker.replay.shipped import scripts_in, shipped_folder
from tests import transcripts


def test_the_sample_script_holds(tmp_path):
    (script,) = [each for each in transcripts.blocks("proofs.md", "proof") if each.startswith("# means.proof")]
    (tmp_path / "means.proof").write_text(script, encoding="utf-8")
    assert [outcome.verdict for outcome in check(tmp_path / "means.proof")] == ["proved", "refuted"]


def test_the_page_on_the_kernel_lists_exactly_its_rules():
    rules = {
        name
        for module in (logic, order, calculus, expectation, laws, convergence)
        for name, member in inspect.getmembers(module, lambda member: inspect.isfunction(inspect.unwrap(member)))
        if member.__module__ == module.__name__ and not name.startswith("_")
    }
    page = (transcripts.DOCS / "proof-kernel.md").read_text(encoding="utf-8")
    listed = page[page.index("## The rules") : page.index("## The gate")]
    assert set(re.findall(r"^\| `(\w+)`", listed, re.MULTILINE)) == rules


def test_every_shipped_script_is_listed():
    page = (shipped_folder() / "README.md").read_text(encoding="utf-8")
    assert [path.stem for path in scripts_in(shipped_folder()) if f"`{path.stem}`" not in page] == []
