"""Refuses what comes along with a formula that is copied from a table or a list, and would be read as a factor."""

from __future__ import annotations

import re
from itertools import pairwise

from symsig.errors import InputError
from symsig.syntax.lexing.brackets import OPERAND_ENDS, OPERAND_STARTS
from symsig.syntax.lexing.tokens import Token

_ITEM_NUMBER = re.compile(r"\s*([0-9]+\.|\([0-9]+\)|\[[0-9]+\])[^\S\n]+(?=[\w(\[|\\$√]|-\S)")
_EQUATION_NUMBER = re.compile(r"(?<=\s)(\([0-9]+(?:\.[0-9]+)?\)|\[[0-9]+\])\s*$")


def refuse_other_cells(tokens: list[Token], source: str) -> None:
    """A tab parts two cells if an operand ends before it and another, perhaps signed, starts after it."""
    for left, right in pairwise(tokens):
        gap = source[left.end : right.start]
        is_sign = right.kind in ("+", "-") and not source[right.end : right.end + 1].isspace()
        is_tab = "\t" in gap and "\n" not in gap and "\r" not in gap
        if is_tab and left.kind in OPERAND_ENDS and (is_sign or right.kind in OPERAND_STARTS):
            message = (
                "This tab looks like the gap between two columns. Keep the formula alone, or type an operator. "
                "A table of formulas needs a header with a column called formula."
            )
            raise InputError(message, source, (left.end, right.start))


def refuse_numbering(tokens: list[Token], source: str) -> None:
    """The tokens have their roles, so that `3. if x > 0 else x` and `tanh (3)` are not taken for numbered."""
    starts = {token.start: index for index, token in enumerate(tokens)}
    item, equation = _ITEM_NUMBER.match(source), _EQUATION_NUMBER.search(source)
    if item and item.end() in starts and tokens[starts[item.end()]].kind in {"CALL", "PREFIX", "-", *OPERAND_STARTS}:
        raise _numbered(item, source)
    if equation and starts.get(equation.start()) and tokens[starts[equation.start()] - 1].kind in OPERAND_ENDS:
        raise _numbered(equation, source)


def _numbered(mark: re.Match[str], source: str) -> InputError:
    message = f"{mark[1][:20]} looks like the number of a line or an equation. Remove it, or type * if it is a factor."
    return InputError(message, source, mark.span(1))
