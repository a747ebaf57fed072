"""Writes the parser's tables. Run `python -m tests.syntax.store_tables` after a change to the grammar."""

import json

from lark.grammar import Rule
from lark.lexer import TerminalDef

from symsig.syntax.parsing.tables import STORED, built, origin


def main():
    data, memo = built().memo_serialize([TerminalDef, Rule])
    table = data["parser"]["parser"]
    table["tokens"] = _listed(table["tokens"])
    table["states"] = [
        [(token, ~target["@"] if reduces else target) for token, (reduces, target) in actions.items()]
        for actions in _listed(table["states"])
    ]
    contents = {"origin": origin(), "data": data, "memo": _listed(memo)}
    STORED.write_text(json.dumps(contents, separators=(",", ":")) + "\n", "utf-8")


def _listed(numbered):
    return [numbered[index] for index in range(len(numbered))]


if __name__ == "__main__":
    main()
