"""The parser's shipped tables are those of its grammar."""

import json

from symsig.syntax.parsing import tables


def automaton(parser):
    """The actions of each state, with the states numbered in the order in which a search meets them."""
    table = parser.parse_interactive("").parser_state.parse_conf.parse_table
    order, rows = [table.start_states["start"]], []
    for state in order:
        for token, (action, target) in sorted(table.states[state].items()):
            order += [target] if action.name == "Shift" and target not in order else []
            rows.append(
                (
                    token,
                    order.index(target)
                    if action.name == "Shift"
                    else (str(target), target.alias, repr(target.options)),
                )
            )
        rows.append(state == table.end_states["start"])
    return rows


def test_the_shipped_tables_are_current():
    advice = "run python -m tests.syntax.store_tables"
    assert json.loads(tables.STORED.read_text("utf-8"))["origin"]["grammar"] == tables.origin()["grammar"], advice
    assert automaton(tables.loaded()) == automaton(tables.built())


def test_tables_from_another_release_are_not_used(monkeypatch):
    monkeypatch.setattr(tables.lark, "__version__", "0")
    monkeypatch.setattr(tables, "built", lambda: "built afresh")
    assert tables.loaded() == "built afresh"
