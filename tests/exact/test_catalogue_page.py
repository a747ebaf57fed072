"""The page of closed forms is current. `python -m tests.exact.catalogue_page` rewrites it."""

import re

import pytest

from symsig.language.names.catalogue import entries
from tests.exact.catalogue_page import INTRODUCTION, PAGE, section

TEXT = PAGE.read_text(encoding="utf-8")


def test_the_page_lists_the_whole_catalogue_and_leaves_nothing_unknown():
    assert TEXT.startswith(INTRODUCTION)
    assert re.findall(r"^## (.*)", TEXT, re.MULTILINE) == [entry.name for entry in entries()]
    assert "unknown" not in TEXT


@pytest.mark.parametrize("entry", entries(), ids=lambda entry: entry.name)
def test_a_section_is_what_derive_gives_today(entry):
    assert section(entry) in TEXT
