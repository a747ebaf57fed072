"""The parser's tables. Building them takes longer than a signature does, so they are shipped, in Lark's own form.

They are used only with the grammar and the release of Lark that made them; otherwise they are built afresh. After a
change to the grammar, run `python -m tests.syntax.store_tables`.
"""

from __future__ import annotations

import json
import zlib
from pathlib import Path
from typing import Any

import lark

_GRAMMAR = Path(__file__).with_name("grammar.lark")
STORED = _GRAMMAR.with_suffix(".json")


def origin() -> dict[str, Any]:
    return {"grammar": zlib.crc32(_GRAMMAR.read_text("utf-8").encode()), "lark": lark.__version__}


def built() -> lark.Lark:
    return lark.Lark(_GRAMMAR.read_text("utf-8"), parser="lalr", lexer="basic", propagate_positions=True)


def loaded() -> lark.Lark:
    stored = json.loads(STORED.read_text("utf-8"))
    if stored["origin"] != origin():
        return built()
    # JSON has no numbers as keys, so the states and their actions are lists.
    table, rules = stored["data"]["parser"]["parser"], stored["memo"]
    table["tokens"] = dict(enumerate(table["tokens"]))
    table["states"] = {
        state: {token: (0, target) if target >= 0 else (1, {"@": ~target}) for token, target in actions}
        for state, actions in enumerate(table["states"])
    }
    return lark.Lark.load({"data": stored["data"], "memo": dict(enumerate(rules))})
