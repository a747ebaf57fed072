"""`symsig.theorems`."""

from __future__ import annotations

from symsig.checker.replay import index
from symsig.errors import InputError
from symsig.report.proofs.theorems import Theorems
from symsig.syntax.limits import MAX_LENGTH


def theorems(*words: str) -> Theorems:
    """The shipped theorems that have every word in their name, script, description or statement; without words, all.

    The result is a sequence with a `name`, `script`, `statement`, `description` and `variables` for each.
    """
    if not all(isinstance(word, str) for word in words):
        raise InputError("Give each word as text, as in theorems('limit', 'sum').")
    if sum(map(len, words)) > MAX_LENGTH:
        raise InputError(f"The words pass the limit of {MAX_LENGTH:,} characters.")
    shipped = index.shipped_theorems()
    found = index.matching(shipped, words)
    return Theorems(found, () if found else index.near_words(shipped, words))
