"""Runs the grammar's LALR(1) automaton over tokens.

Lark makes its tables from `grammar.lark`, and they are shipped as plain data. Lark's own loop is several times slower.
After a change to the grammar, run `python -m tests.syntax.store_tables`.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from symsig.syntax.lexing.tokens import Token

STORED = Path(__file__).with_name("grammar.json")
END = "$END"

Place = tuple[int, int]


class Word(str):
    """A symbol or keyword as the grammar spells it, or the text of another token."""

    span: Place


class Branch(NamedTuple):
    """One use of a rule. A part is a word, or the index of an earlier branch."""

    name: str
    span: Place
    parts: list[Word | int]


class Rule(NamedTuple):
    """`kept` has the positions of the symbols that count as parts. Without a `name`, they go to the rule above."""

    symbol: str
    length: int
    kept: list[int]
    name: str | None
    skips_single: bool


class Unexpected(Exception):
    """With the index of the token, which is the number of tokens if the text stops short."""


@cache
def _tables() -> tuple[dict[str, str], list[dict[str, Any]], int]:
    """The terminal of each spelling; in each state, the next state or the rule for a symbol; and the last state."""
    stored = json.loads(STORED.read_text("utf-8"))
    rules = [Rule(*rule) for rule in stored["rules"]]
    states = [{key: to if to >= 0 else rules[~to] for key, to in state.items()} for state in stored["states"]]
    return stored["terminals"], states, stored["last"]


def branches(tokens: Sequence[Token]) -> list[Branch]:
    """Inner ones first and from the left, so the last is the whole. Raises `Unexpected`."""
    terminals, table, last = _tables()
    found: list[Branch] = []
    states, symbols = [0], list[tuple[int, int, list[Word | int]]]()  # the start, the end and the parts of each
    for index, token in enumerate([*tokens, Token(END, "", 0, 0)]):
        terminal = terminals.get(token.kind, token.kind)
        while type(action := table[states[-1]].get(terminal)) is Rule:
            if action.skips_single and action.length == 1 and len(symbols[-1][2]) == 1:  # as most rules do
                states[-1] = table[states[-2]][action.symbol]
                continue
            symbol, length, kept, name, skips_single = action
            right = symbols[-length:]
            del symbols[-length:], states[-length:]
            start, end, parts = right[0][0], right[-1][1], right[kept[0]][2] if kept else []
            for position in kept[1:]:
                parts += right[position][2]
            if name and not (skips_single and len(parts) == 1):
                found.append(Branch(name, (start, end), parts))
                parts = [len(found) - 1]
            symbols.append((start, end, parts))
            states.append(table[states[-1]][symbol])
            if states[-1] == last and terminal == END:
                return found
        if action is None:
            raise Unexpected(index)
        word = Word(token.kind if token.kind in terminals else token.text)
        word.span = token.start, token.end
        symbols.append((token.start, token.end, [word]))
        states.append(action)
    raise Unexpected(len(tokens))
