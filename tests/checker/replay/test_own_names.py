"""A script's own names win, so that a new lemma, definition or rule breaks no stored script."""

import pytest

from symsig import InputError, check
from tests.checker.replaying import block, outcomes


def test_a_block_hides_an_imported_one_from_its_line_on():
    before, own, after, stale = outcomes("""
        import gaussian
        theorem before
          show E[G^2] == 1
          qed by gaussian_moments
        theorem gaussian_moments
          show E[G^8] == 7*E[G^6]
          qed by parts(x^7)
        theorem after
          show E[G^8] == 7*E[G^6]
          qed by gaussian_moments
        theorem stale
          show E[G^2] == 1
          qed by gaussian_moments
    """)
    assert [each.verdict for each in (before, own, after, stale)] == ["proved", "proved", "proved", "rejected"]
    assert own.notes == (
        "From here on, gaussian_moments is this block, and not the block of that name in proofs/lib/gaussian.proof.",
    )


def test_a_block_or_a_fact_hides_a_rule():
    own, user = outcomes(
        "theorem parts\n show E[G] == 0\n qed by parts(1)\ntheorem user\n show E[G] == 0\n qed by parts"
    )
    assert (own.verdict, user.verdict, user.uses) == ("proved", "proved", ("parts",))
    assert "not the rule of that name" in own.notes[0]
    assert block("real a", "assume dominated: a > 0", "show a >= 0", "qed by dominated").verdict == "proved"


def test_a_definition_or_a_variable_hides_an_imported_definition():
    (outcome,) = outcomes("import definitions\ndefine heaviside(t) = 2\ntheorem it\n show heaviside(1) == 2")
    assert outcome.verdict == "proved" and "is not symsig's own heaviside" in outcome.notes[0]
    assert block("real heaviside", "show heaviside^2 >= 0").verdict == "proved"


@pytest.mark.parametrize("imports", ["mine, gaussian", "gaussian, mine"])
def test_an_import_of_ones_own_wins_over_a_shipped_one(imports, tmp_path):
    (tmp_path / "mine.proof").write_text("define m1 = 5\ntheorem symmetry\n show E[G] == 0\n qed by parts(1)")
    (tmp_path / "main.proof").write_text(f"import {imports}\ntheorem it\n show E[G] + m1 == 5\n qed by symmetry")
    (result,) = check(tmp_path / "main.proof")
    assert result.verdict == "proved" and "is not symsig's own m1" in result.notes[0]


def test_two_imports_of_ones_own_may_not_clash(tmp_path):
    for name in ("one", "two"):
        (tmp_path / f"{name}.proof").write_text("theorem same\n show true")
    (tmp_path / "main.proof").write_text("import one, two\ntheorem it\n show true")
    with pytest.raises(InputError, match="Two imports give same"):
        check(tmp_path / "main.proof")
