"""Formulas as editors and spreadsheets save them: one in a file, one on each line, or a `formula` column."""

import csv
import io
import json
import re
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from symsig.errors import InputError

MOST_BYTES = 32 * 2**20

_LINES_FOR_HEADER = 20
_FORMULA_TITLES = ("formula", "formulas", "formulae")
_NAME_TITLES = ("name", "names", "label", "activation")
_SETTING_TITLES = frozenset({"sigma", "std", "variance", "mean", "mu", "digits", "param", "params", "parameters"})

# A spreadsheet puts quotes around a cell that holds a comma, and may add empty cells.
_QUOTED = re.compile(r'"((?:[^"]|"")*)"[\s,;]*')
_INVISIBLE = "\ufeff\u200b\x1a"
_FENCE = re.compile(r"```[a-z]*\s*")
_NUMBERED = re.compile(r"[(\[]?([0-9]{1,9})(?:[.):\]]+\s*|\s+)(?=[^\W\d]|[(\[|\\$√]|(?<=\s)[0-9]|-\S)")
_DASHED = re.compile(r"(?:[0-9]+\.?\s+)?[-\u2013\u2014]\s")
_ALIGNED = re.compile(r"\w+ {2,}(?!(?:where|with|if|for|and|or)\b)[\w(]")


class Listed(NamedTuple):
    """`line` is None for a formula from the command line."""

    line: int | None
    formula: str
    name: str | None = None


@dataclass(frozen=True)
class FormulaFile:
    """`notes` say what was left out, or might have been meant otherwise."""

    formulas: list[Listed]
    notes: list[str]


def read_formulas(name: str) -> FormulaFile:
    """`-` is standard input."""
    shown = _shown(name)
    lines = [line.strip(_INVISIBLE + "\n") for line in io.StringIO(_text(name), newline=None)]
    lines = ["" if _FENCE.fullmatch(line) else line for line in lines]
    try:
        file = _table(lines) or _plain_list(lines)
        _refuse_numbering(file.formulas)
    except InputError as error:
        raise InputError(f"{shown}, {error.message}") from None
    if not file.formulas:
        raise InputError(f"{shown} holds no formula. Write one on each line.")
    return file


def argument_text(argument: str) -> str:
    """The argument itself, or for `@FILE` the whole of that file. A pasted decorator has further lines."""
    is_file = argument.startswith("@") and "\n" not in argument.strip()
    return _text(argument[1:]).strip(_INVISIBLE) if is_file else argument


def _shown(name: str) -> str:
    return "standard input" if name == "-" else repr(name[:200])


def _text(name: str) -> str:
    shown = _shown(name)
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
        raise InputError(f"{shown} is not text. Save it as plain text or CSV, with one formula on each line.")
    return text


def _plain_list(lines: list[str]) -> FormulaFile:
    formulas = [Listed(number, text) for number, text in enumerate(map(_only_cell, lines), start=1) if text]
    if formulas and _title(formulas[0].formula) in _FORMULA_TITLES:
        del formulas[0]
    if len(formulas) < 2:
        return FormulaFile(formulas, [])
    if sum(bool(_ALIGNED.match(each.formula)) for each in formulas) > len(formulas) / 2:
        raise InputError(
            f"line {formulas[0].line}: the lines look like columns set apart by spaces. Separate the columns by tabs "
            "or commas, under a header such as name,formula; or type * for a product."
        )
    is_dashed = all(_DASHED.match(each.formula) for each in formulas)
    note = "the dash at the start of each formula is read as a minus sign; remove it if it marks the items of a list"
    return FormulaFile(formulas, [note] * is_dashed)


def _only_cell(line: str) -> str:
    line = line.strip().strip(_INVISIBLE).strip()
    if cell := _QUOTED.fullmatch(line):
        line = cell[1].replace('""', '"')
    return line.partition("#")[0].rstrip(",; \t").strip()


def _refuse_numbering(formulas: list[Listed]) -> None:
    """`2 tanh(x)` is a product, but not under a line that starts in the same way with 1."""
    marks = ((each.line, _NUMBERED.match(each.formula)) for each in formulas)
    for (line, first), (_, second) in pairwise(marks):
        if first and second and (int(first[1]), int(second[1])) == (1, 2):
            raise InputError(
                f"line {line}: the formulas look numbered. Remove the numbers, or type * after one that is a factor."
            )


def _title(cell: str) -> str:
    return cell.strip().strip(_INVISIBLE + "\"'").removeprefix("# ").strip().lower()


def _table(lines: list[str]) -> FormulaFile | None:
    """The header is the first line with several cells, one of them `formula`. It also shows the separator."""
    for index, line in enumerate(lines[:_LINES_FOR_HEADER]):
        for separator in "\t;,":
            titles = [_title(cell) for cell in line.split(separator)]
            if len(titles) > 1 and set(titles) & set(_FORMULA_TITLES):
                return _below_header(lines, index, separator)
    return None


def _below_header(lines: list[str], start: int, separator: str) -> FormulaFile:
    records = _records(lines, start, separator)
    titles = [_title(cell) for cell in next(records)[1]]
    columns = [column for column, title in enumerate(titles) if title in _FORMULA_TITLES]
    if len(columns) != 1:
        raise InputError(f"line {start + 1}: exactly one column must be called formula. Rename the others.")
    column = columns[0]
    naming = next((titles.index(title) for title in _NAME_TITLES if title in titles), None)

    formulas, others = [], set()
    for line, cells in records:
        if not "".join(cells).strip() or (cells[0].startswith("#") and len(cells) < len(titles)):
            continue
        cells = [cell.strip() for cell in _rejoined(cells, column, separator)] + [""] * len(titles)
        if any(cells[len(titles) :]):
            raise InputError(
                f"line {line}: it has more cells than the header. Put double quotes around a formula that holds "
                f"{separator!r}, and type decimals with a point."
            )
        if cells[column].startswith("#") or _title(cells[column]) in _FORMULA_TITLES:
            continue
        others |= {index for index, cell in enumerate(cells) if cell} - {column, naming}
        formulas.append(Listed(line, cells[column], None if naming is None else cells[naming]))

    above = [str(number) for number, line in enumerate(lines[:start], start=1) if _only_cell(line)]
    notes = [f"what stands above the header is not read: line {', '.join(above)}"] * bool(above)
    return FormulaFile(formulas, notes + [_left_out(titles[index], index, start + 1) for index in sorted(others)])


def _records(lines: list[str], start: int, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each record with the number of its first line."""
    reader = csv.reader((f"{line}\n" for line in lines[start:]), delimiter=separator, skipinitialspace=True)
    line = start + 1
    try:
        for cells in reader:
            yield line, cells
            line = start + reader.line_num + 1
    except csv.Error as failure:
        raise InputError(f"line {line}: {failure}. Check its quotation marks.") from None


def _rejoined(cells: list[str], column: int, separator: str) -> list[str]:
    """A separator inside brackets belongs to the formula, as in a line typed by hand: `relu,max(x, 0)`."""
    depth = 0
    for end in range(column, len(cells)):
        depth += cells[end].count("(") - cells[end].count(")")
        if depth <= 0:
            return [*cells[:column], f"{separator} ".join(cells[column : end + 1]), *cells[end + 1 :]]
    return cells


def _left_out(title: str, index: int, line: int) -> str:
    """The note on a column that is not read. One that was meant to change the results is refused instead."""
    from symsig.language.names import catalogue, conventions
    from symsig.syntax.lexing.characters import GREEK

    parameters = {keyword for entry in catalogue.entries() for keyword in conventions.parameter_keywords(entry)}
    if GREEK.get(title, title) in _SETTING_TITLES | parameters:
        raise InputError(
            f"line {line}: the column {title!r} looks like a setting, and only formula and name are read. Remove it, "
            "and use an option such as --sigma, or a formula such as swish(beta=2)."
        )
    return f"column {index + 1}{f' ({title[:40]})' if title else ''} is not read; only formula and name are"
