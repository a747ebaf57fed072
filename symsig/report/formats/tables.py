"""Tables and lists of notes, independent of the format they are written in."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass


class Number(str):
    """Numeric text made by symsig, such as `-1.5e-7`, `inf`, `0 +/- 1e-31` or `[0, 2]`. Never user text."""

    __slots__ = ()


class Formula(str):
    """A formula in plain text, with its typeset form if it has one."""

    latex: str | None

    def __new__(cls, text: str, latex: str | None = None) -> Formula:
        formula = super().__new__(cls, text)
        formula.latex = latex
        return formula


class Sentence(str):
    """Words and formulas in one line. A format that can set a formula apart does so."""

    parts: tuple[str, ...]

    def __new__(cls, *parts: str) -> Sentence:
        sentence = super().__new__(cls, "".join(parts))
        sentence.parts = parts
        return sentence


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Table:
    """Rows of cells under a header. A plain `str` cell is text, and each writer escapes it.

    Two hints serve a narrow terminal. The `optional` columns are left out when the table does not fit. If `group` is
    set, the table may be cut between groups of that many columns, and the first column is repeated in each part.
    """

    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    optional: tuple[int, ...] = ()
    group: int | None = None

    def select(self, columns: list[int]) -> Table:
        header, *rows = (tuple(row[column] for column in columns) for row in (self.header, *self.rows))
        return Table(header, tuple(rows))


@dataclass(frozen=True)
class Notes:
    """Sentences shown as a list. `depths` nests them, each at most one level below the one before."""

    items: tuple[str, ...]
    depths: tuple[int, ...] = ()

    @property
    def nested(self) -> list[tuple[int, str]]:
        return list(zip(self.depths or [0] * len(self.items), self.items, strict=True))


@dataclass(frozen=True)
class Code:
    """Lines of Python made by symsig, to be copied as they are. Never user text."""

    lines: tuple[str, ...]


Block = Table | Notes | Heading | Code


_LONG_LIST = re.compile(r"\[((?:[^\[\](),]+,){3})(?:[^\[\](),]+,){125,}([^\[\](),]+)\]")


def printable(text: str, whole: bool = False) -> str:
    """`text` on one line, with control and invisible characters spelled out so that no terminal acts on them.

    Unless it is wanted `whole`, the middle of a long list of numbers is left out.
    """
    if not whole and "[" in text:
        text = _LONG_LIST.sub(lambda found: f"[{found[1]} ... {found[0].count(',') - 3:,} more ...,{found[2]}]", text)
    return text if text.isprintable() else "".join(map(_printable_character, text))


def _printable_character(character: str) -> str:
    if character.isprintable():
        return character
    if character in "\t\n\r" or unicodedata.category(character) == "Zs":
        return " "
    return character.encode("unicode_escape").decode("ascii")
