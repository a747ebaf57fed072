"""The shipped tables are those of the grammar, and running them gives what Lark's own parser does."""

import json
import random

import lark

from symsig.syntax.lexing.tokens import Token
from symsig.syntax.parsing import automaton
from tests.syntax.store_tables import by_lark, tables

PARSER = by_lark()
TERMINALS = {terminal.pattern.value: terminal.name for terminal in PARSER.terminals}
KINDS = {name: spelling for spelling, name in TERMINALS.items()}


def test_the_shipped_tables_are_current():
    assert json.loads(automaton.STORED.read_text("utf-8")) == tables(), "run python -m tests.syntax.store_tables"


def sentence(rng, symbol="start", depth=0):
    """Random, and with ever more of the shortest rules further down."""
    rules = sorted((rule for rule in PARSER.rules if rule.origin.name == symbol), key=lambda rule: len(rule.expansion))
    if not rules:
        return [KINDS.get(symbol, symbol)]
    shortest = [rule for rule in rules if len(rule.expansion) == len(rules[0].expansion)]
    rule = rng.choice(rules if rng.random() < 0.5 * 0.93**depth else shortest)
    return [kind for part in rule.expansion for kind in sentence(rng, part.name, depth + 1)]


def lark_tree(tokens):
    def plain(node):
        if isinstance(node, lark.Token):
            return str(node), (node.start_pos, node.end_pos)
        return str(node.data), (node.meta.start_pos, node.meta.end_pos), list(map(plain, node.children))

    state = PARSER.parse_interactive("")
    try:
        for token in tokens:
            name = TERMINALS.get(token.kind, token.kind)
            state.feed_token(lark.Token(name, token.text, start_pos=token.start, end_pos=token.end))
        return plain(state.feed_eof())
    except lark.UnexpectedToken as failure:
        return len(tokens) if failure.token.type == "$END" else failure.token.start_pos


def own_tree(tokens):
    def plain(part):
        if isinstance(part, str):
            return str(part), part.span
        return found[part].name, found[part].span, list(map(plain, found[part].parts))

    try:
        found = automaton.branches(tokens)
    except automaton.Unexpected as failure:
        return failure.args[0]
    return plain(len(found) - 1)


def test_trees_and_refusals_are_those_of_lark():
    rng, accepted = random.Random(5), []
    for _ in range(400):
        kinds = sentence(rng)
        if rng.random() < 0.3:
            del kinds[rng.randrange(len(kinds))]
        tokens = [Token(kind, kind, index, index + 1) for index, kind in enumerate(kinds)]
        expected = lark_tree(tokens)
        assert own_tree(tokens) == expected, kinds
        accepted.append(not isinstance(expected, int))
    assert 200 < sum(accepted) < 380
