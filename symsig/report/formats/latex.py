"""LaTeX in ASCII, to be included in a document. Tables are plain `tabular`; formulas may need `amsmath`.

Where values stand side by side, each guarantee is a mark. Such a table shrinks to the line if `graphicx` is loaded.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from pylatexenc.latexencode import RULE_DICT as BY_CHARACTER
from pylatexenc.latexencode import UnicodeToLatexConversionRule, UnicodeToLatexEncoder

from symsig.report.formats.symbols import MARKS, SYMBOLS
from symsig.report.formats.tables import Block, Code, Formula, Heading, Notes, Number, Sentence, Table, printable

# After `\\` or `\item`, a bare `[` or `*` would be read as part of that command. A bare `|` prints as a dash.
_OWN_RULES = (("[", "{[}"), ("]", "{]}"), ("*", "{*}"), ("|", r"\textbar"))
_SCRIPTS = {"<super>": "^", "<sub>": "_"}
_LONGEST_LINE, _MOST_ROWS = 60, 40  # a tabular neither wraps its text nor breaks across pages by itself
_WIDEST_TABLE = 62  # characters that fit the line of an article
_SIGNS = ((r"<=", "≤"), (r">=", "≥"), (r"->", "→"), (r"\b(inf|oo)\b(?!\()", "∞"))


def write(blocks: Iterable[Block]) -> str:
    encoder = UnicodeToLatexEncoder(
        conversion_rules=[
            UnicodeToLatexConversionRule(BY_CHARACTER, {ord(character): code for character, code in _OWN_RULES}),
            "defaults",
        ],
        unknown_char_policy=_unlisted,
        unknown_char_warning=False,
    )
    parts = []
    for block in blocks:
        if isinstance(block, Heading):
            lines = [rf"\subsubsection*{{{_cell(block.text, encoder)}}}"]
        elif isinstance(block, Code):
            lines = [r"\begin{verbatim}", *block.lines, r"\end{verbatim}"]
        elif isinstance(block, Notes):
            items = (r"\item " + r"\qquad " * depth + _cell(item, encoder) for depth, item in block.nested)
            lines = [r"\begin{itemize}", *items, r"\end{itemize}"]
        else:
            lines = list(_tabulars(block, encoder))
        parts.append("".join(f"{line}\n" for line in lines))
    return "\n".join(parts)


def _unlisted(character: str) -> str:
    """A raised or lowered letter is set as one. Any other character without a command is shown by its number."""
    kind, plain = unicodedata.decomposition(character).partition(" ")[0], unicodedata.normalize("NFKC", character)
    if kind in _SCRIPTS and plain.isascii() and plain.isalnum():
        return rf"\ensuremath{{{_SCRIPTS[kind]}{{{plain}}}}}"
    return rf"\ensuremath{{\langle}}\texttt{{U+{ord(character):04X}}}\ensuremath{{\rangle}}"


def _tabulars(table: Table, encoder: UnicodeToLatexEncoder) -> Iterator[str]:
    # In a table of pairs, each guarantee follows its value.
    marks = {k - 1: k for k, title in enumerate(table.header) if title == "guarantee" and table.group == 2}
    kept = [k for k in range(len(table.header)) if k not in marks.values()]

    def cell(row: Sequence[str], k: int) -> str:
        is_title = (k == 0 or row is table.header) and type(row[k]) is str
        text = f"${SYMBOLS[row[k]]}$" if is_title and row[k] in SYMBOLS else _cell(row[k], encoder)
        return _marked(text, row[marks[k]]) if k in marks and row is not table.header else text

    header, *rows = (" & ".join(cell(row, k) for k in kept) + r" \\" for row in (table.header, *table.rows))
    cells = [[row[k] for row in (table.header, *table.rows)] for k in kept]
    columns = "".join(map(_column, cells))
    key = _key({row[k] for row in table.rows for k in marks.values()}, len(kept))
    shrinks = bool(marks) and sum(max(map(len, column)) + 2 for column in cells) > _WIDEST_TABLE
    step = _MOST_ROWS if set(columns) == {"l"} else _MOST_ROWS // 3
    for start in range(0, len(rows) or 1, step):
        yield from [""] if start else []
        yield from [r"{\providecommand{\resizebox}[3]{#3}\noindent\resizebox{\linewidth}{!}{%"] if shrinks else []
        yield from (rf"\begin{{tabular}}{{{columns}}}", r"\hline", header, r"\hline")
        yield from (*rows[start : start + step], r"\hline", *key, r"\end{tabular}" + "}}" * shrinks)


def _marked(text: str, guarantee: str) -> str:
    return rf"{text}\textsuperscript{{${MARKS[guarantee]}$}}" if text and guarantee in MARKS else text or guarantee


def _key(guarantees: set[str], width: int) -> list[str]:
    """A last row that explains the marks, if there are any."""
    meanings: dict[str, list[str]] = {}
    for guarantee, mark in MARKS.items():
        if guarantee in guarantees:
            meanings.setdefault(mark, []).append(guarantee)
    text = r"\quad ".join(f"${mark}$~{' or '.join(words)}" for mark, words in meanings.items())
    return [rf"\multicolumn{{{width}}}{{l}}{{\footnotesize {text}}} \\"] if text else []


def _column(cells: Sequence[str]) -> str:
    is_prose = any(len(cell) > _LONGEST_LINE and not isinstance(cell, Formula | Number) for cell in cells)
    return r"p{0.4\linewidth}" if is_prose else "l"


def _cell(cell: str, encoder: UnicodeToLatexEncoder) -> str:
    if not cell:
        return ""
    if isinstance(cell, Sentence):
        return "".join(_cell(part, encoder) for part in cell.parts)
    if isinstance(cell, Number):
        number = re.sub(r"e\+?(-?\d+)", r" \\times 10^{\1}", cell)
        return "$" + number.replace("inf", r"\infty").replace("+/-", r"\pm") + "$"
    if isinstance(cell, Formula) and cell.latex is not None:
        return f"${cell.latex}$"
    text = printable(cell)
    for spelling, sign in _SIGNS:
        text = re.sub(spelling, sign, text)
    text = encoder.unicode_to_latex(text)
    return rf"\texttt{{{text}}}" if isinstance(cell, Formula) else text
