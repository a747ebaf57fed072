"""`symsig theorems`, and the page that lists the library."""

import csv
import json

import pytest

import symsig
from tests.checker.replay import library_page
from tests.checker.replaying import shipped
from tests.cli.test_commands import FORMATS, run


def test_without_words_every_shipped_theorem_is_listed():
    names = [entry.block.name for entry in shipped() if entry.block.kind == "theorem"]
    assert sorted(theorem.name for theorem in symsig.theorems()) == sorted(names)


@pytest.mark.parametrize(
    ("words", "name"),
    [
        (["stein"], "stein"),
        (["Cauchy–Schwarz"], "cauchy_schwarz"),
        (["limit", "SUM"], "limit_of_sum"),
        (["single value has probability"], "no_atom"),
        (["E[G²]==1"], "gaussian_moments"),
        (["η(φ, s) == s^2*g1(φ, s)"], "eta_is_scaled_g1"),
    ],
)
def test_a_theorem_is_found_by_name_description_or_symbol(words, name):
    found = [theorem.name for theorem in symsig.theorems(*words)]
    assert name in found[:3] and len(found) < 40


def test_a_search_that_finds_nothing_offers_near_words():
    found = symsig.theorems("lipshitz")
    assert (len(found), found.to_json().strip()) == (0, "[]")
    assert "Did you mean lipschitz?" in found.to_text()


def test_words_that_are_no_text_are_refused():
    with pytest.raises(symsig.InputError, match="as text"):
        symsig.theorems(2)


def test_every_format_has_the_name_the_script_and_the_statement():
    printed = {form: run("theorems", "variance_is_not_negative", "--format", form).stdout for form in FORMATS}
    expected = ["variance_is_not_negative", "gaussian", "f is tame implies E[f(G)]^2 <= E[f(G)^2]"]
    assert [json.loads(printed["JSON"])[0][key] for key in ("name", "script", "statement")] == expected
    assert list(csv.reader(printed["csv"].splitlines()))[1][:3] == expected
    assert all("gaussian" in text and "tame" in text for text in printed.values())


def test_the_page_is_up_to_date():
    assert library_page.PAGE.read_text(encoding="utf-8") == library_page.page(), library_page.__doc__
