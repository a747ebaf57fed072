"""GitHub-flavoured Markdown, in which text stays text."""

from __future__ import annotations

import re
from collections.abc import Iterable

from symsig.report.formats.tables import Block, Code, Formula, Heading, Notes, Number, Sentence, printable

# An underscore inside a word has no meaning in Markdown, so `alpha_plus` stays as it is.
_INLINE = re.compile(r"[\\`*\[\]<>|&~$]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])")
_BLOCK_START = re.compile(r"^(\d+(?=[.)])|(?=[-+#]))")


def write(blocks: Iterable[Block]) -> str:
    parts = []
    for block in blocks:
        if isinstance(block, Heading):
            lines = ["### " + _escape(block.text).replace("#", r"\#")]
        elif isinstance(block, Code):
            lines = ["```python", *block.lines, "```"]
        elif isinstance(block, Notes):
            lines = ["  " * depth + "- " + _BLOCK_START.sub(r"\1\\", _item(item)) for depth, item in block.nested]
        else:
            lines = [_row(block.header), _row(["---"] * len(block.header)), *map(_row, block.rows)]
        parts.append("".join(f"{line}\n" for line in lines))
    return "\n".join(parts)


def _item(item: str) -> str:
    if not isinstance(item, Sentence):
        return _escape(item).strip()
    is_code = [isinstance(part, Formula) and bool(part.strip()) and "`" not in part for part in item.parts]
    parts = zip(item.parts, is_code, strict=True)
    return "".join(f"`{printable(part)}`" if code else _escape(part) for part, code in parts).strip()


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(map(_escape, cells))} |"


def _escape(cell: str) -> str:
    return cell if isinstance(cell, Number) else _INLINE.sub(r"\\\g<0>", printable(cell))
