"""A file with one formula on each line, as editors and spreadsheets save it."""

import io
import json
import re
import sys
from contextlib import nullcontext

from symsig.errors import InputError

MOST_BYTES = 32 * 2**20

# A spreadsheet puts quotes around a cell that holds a comma, and may add empty cells.
_QUOTED = re.compile(r'"((?:[^"]|"")*)"[\s,;]*')
_INVISIBLE = "\ufeff\u200b\x1a"


def read_formulas(name: str) -> list[tuple[int, str]]:
    """Each formula with the number of its line. `-` is standard input."""
    shown = "standard input" if name == "-" else repr(name)
    try:
        with nullcontext(sys.stdin.buffer) if name == "-" else open(name, "rb") as file:
            content = file.read(MOST_BYTES + 1)
    except OSError as failure:
        raise InputError(f"Cannot read {shown}: {failure.strerror}.") from None
    if len(content) > MOST_BYTES:
        raise InputError(f"{shown} passes the limit of {MOST_BYTES >> 20} MB. Split it.")
    # Bytes that cannot be decoded spoil their own line only: the batch refuses the character that replaces them.
    text = content.decode(json.detect_encoding(content), errors="replace")
    if "\0" in text:
        raise InputError(f"{shown} is not text. Save it as plain text, with one formula on each line.")
    lines = enumerate(map(_formula, io.StringIO(text, newline=None)), start=1)
    if formulas := [(number, formula) for number, formula in lines if formula]:
        return formulas
    raise InputError(f"{shown} holds no formula. Write one on each line.")


def _formula(line: str) -> str:
    line = line.strip().strip(_INVISIBLE).strip()
    if cell := _QUOTED.fullmatch(line):
        line = cell[1].replace('""', '"')
    return line.partition("#")[0].rstrip(",; \t").strip()
