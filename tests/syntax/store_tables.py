"""Writes the parser's tables. Run `python -m tests.syntax.store_tables` after a change to the grammar."""

import json

import lark

from symsig.syntax.parsing.automaton import STORED


def by_lark():
    grammar = STORED.with_suffix(".lark").read_text("utf-8")
    return lark.Lark(grammar, parser="lalr", lexer="basic", propagate_positions=True)


def _row(rule):
    keeps_all, symbol = rule.options.keep_all_tokens, str(rule.origin.name)
    kept = [k for k, part in enumerate(rule.expansion) if keeps_all or not (part.is_term and part.filter_out)]
    name = None if symbol.startswith("_") else str(rule.alias or symbol)
    return [symbol, len(rule.expansion), kept, name, rule.options.expand1 and not rule.alias]


def tables():
    """States and rules are numbered in the order in which a search meets them. Rule k is written as ~k."""
    parser = by_lark()
    table = parser.parse_interactive("").parser_state.parse_conf.parse_table
    order, rules, states = [table.start_states["start"]], [], []
    for state in order:
        states.append({})
        for symbol, (action, target) in sorted(table.states[state].items()):
            met = order if action.name == "Shift" else rules
            met += [target] * (target not in met)
            states[-1][str(symbol)] = met.index(target) if met is order else ~met.index(target)
    return {
        "terminals": dict(sorted((terminal.pattern.value, str(terminal.name)) for terminal in parser.terminals)),
        "rules": list(map(_row, rules)),
        "states": states,
        "last": order.index(table.end_states["start"]),
    }


if __name__ == "__main__":
    STORED.write_text(json.dumps(tables(), separators=(",", ":")) + "\n", "utf-8")
