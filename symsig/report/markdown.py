"""GitHub-flavoured Markdown, in which text stays text."""

from __future__ import annotations

import re
from collections.abc import Iterable

from symsig.report.tables import Block, Notes, Number, printable

# An underscore inside a word has no meaning in Markdown, so `alpha_plus` stays as it is.
_INLINE = re.compile(r"[\\`*\[\]<>|&~$]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])")
_BLOCK_START = re.compile(r"^(\d+(?=[.)])|(?=[-+#]))")


def write(blocks: Iterable[Block]) -> str:
    parts = []
    for block in blocks:
        if isinstance(block, Notes):
            lines = ["- " + _BLOCK_START.sub(r"\1\\", _escape(item).strip()) for item in block.items]
        else:
            lines = [_row(block.header), _row(["---"] * len(block.header)), *map(_row, block.rows)]
        parts.append("".join(f"{line}\n" for line in lines))
    return "\n".join(parts)


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(map(_escape, cells))} |"


def _escape(cell: str) -> str:
    return cell if isinstance(cell, Number) else _INLINE.sub(r"\\\g<0>", printable(cell))
