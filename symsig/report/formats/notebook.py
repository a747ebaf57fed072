"""HTML for Jupyter."""

from __future__ import annotations

import html
from collections.abc import Iterable

from symsig.report.formats.tables import Block, Code, Formula, Heading, Notes, Number, printable


def write(blocks: Iterable[Block]) -> str:
    parts = []
    for block in blocks:
        if isinstance(block, Heading):
            parts.append(f"<h4>{_escape(block.text)}</h4>")
        elif isinstance(block, Code):
            parts.append("<pre>" + html.escape("\n".join(block.lines)) + "</pre>")
        elif isinstance(block, Notes):
            items = (f"<li>{'&emsp;' * depth}{_escape(item)}</li>" for depth, item in block.nested)
            parts.append(f"<ul>{''.join(items)}</ul>")
        else:
            body = "".join(_row(row, "td") for row in block.rows)
            parts.append(f"<table><thead>{_row(block.header, 'th')}</thead><tbody>{body}</tbody></table>")
    # The class keeps MathJax from typesetting text that happens to hold dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _row(cells: Iterable[str], tag: str) -> str:
    return "<tr>" + "".join(f'<{tag} style="text-align: left">{_escape(cell)}</{tag}>' for cell in cells) + "</tr>"


def _escape(cell: str) -> str:
    if isinstance(cell, Formula) and cell.latex:
        # These classes turn MathJax on again. The plain text shows on hovering.
        typeset = rf"\(\displaystyle {html.escape(cell.latex)}\)"
        return f'<span class="tex2jax_process mathjax_process" title="{html.escape(printable(cell))}">{typeset}</span>'
    text = html.escape(printable(cell))
    if text and isinstance(cell, Number | Formula):
        return f'<code style="overflow-wrap: anywhere">{text}</code>'
    return text
