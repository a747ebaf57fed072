"""LaTeX in ASCII, to be included in a document. Tables are plain `tabular`; formulas may need `amsmath`."""

from __future__ import annotations

import re
from collections.abc import Iterable

from pylatexenc.latexencode import RULE_DICT as BY_CHARACTER
from pylatexenc.latexencode import UnicodeToLatexConversionRule, UnicodeToLatexEncoder

from symsig.report.tables import Block, Formula, Heading, Notes, Number, Sentence, printable

# After `\\` or `\item`, a bare `[` or `*` would be read as part of that command. A bare `|` prints as a dash.
_OWN_RULES = (("[", "{[}"), ("]", "{]}"), ("*", "{*}"), ("|", r"\textbar"))


def write(blocks: Iterable[Block]) -> str:
    encoder = UnicodeToLatexEncoder(
        conversion_rules=[
            UnicodeToLatexConversionRule(BY_CHARACTER, {ord(character): code for character, code in _OWN_RULES}),
            "defaults",
        ],
        unknown_char_policy="unihex",
        unknown_char_warning=False,
    )
    parts = []
    for block in blocks:
        if isinstance(block, Heading):
            lines = [rf"\subsubsection*{{{_cell(block.text, encoder)}}}"]
        elif isinstance(block, Notes):
            items = (r"\item " + r"\qquad " * depth + _cell(item, encoder) for depth, item in block.nested)
            lines = [r"\begin{itemize}", *items, r"\end{itemize}"]
        else:
            header, *rows = (
                " & ".join(_cell(cell, encoder) for cell in row) + r" \\" for row in (block.header, *block.rows)
            )
            opening = rf"\begin{{tabular}}{{{'l' * len(block.header)}}}"
            lines = [opening, r"\hline", header, r"\hline", *rows, r"\hline", r"\end{tabular}"]
        parts.append("".join(f"{line}\n" for line in lines))
    return "\n".join(parts)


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
    text = encoder.unicode_to_latex(printable(cell))
    return rf"\texttt{{{text}}}" if isinstance(cell, Formula) else text
