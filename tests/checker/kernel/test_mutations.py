"""Every shipped block holds, and no longer does once its statement is changed."""

from dataclasses import replace
from fractions import Fraction

import pytest

from symsig.checker.kernel.gate import Statement
from symsig.checker.kernel.nodes import TRUE, Node, curve, make, number
from symsig.checker.replay import blocks
from tests.checker.replaying import LIBRARY, shipped

EPSILON = number(Fraction(1, 10**60))

# Bounds with room to spare: they stay true when they are tightened by 1e-60.
SLACK = set()


def bent(formula, harder=True):
    """Each equation, limit and derivative is moved by 1e-60, and each bound is made that much harder to meet."""
    args = formula.args
    match formula.op:
        case "==" | "tends" if harder:
            return make(formula.op, args[0], args[1] + EPSILON)
        case "primitive" if harder:
            return make("primitive", args[0], curve(args[1].args[0] + EPSILON))
        case "<" | "<=":
            return make(formula.op, args[0] + (EPSILON if harder else -EPSILON), args[1])
        case "not":
            return ~bent(args[0], not harder)
        case "implies":
            return make("implies", args[0], bent(args[1], harder))
        case "and" | "or" | "all" | "all_functions":
            return Node(formula.op, tuple(bent(arg, harder) for arg in args), hint=formula.hint)
        case "iff":
            return make("iff", args[0], bent(args[1], harder))
    return formula


def mutants(kind, statement):
    hypotheses, conclusion = statement.hypotheses, statement.conclusion
    yield "negated", Statement(hypotheses, ~conclusion)
    if kind != "theorem":
        return
    for index in range(len(hypotheses)):
        yield (
            f"without hypothesis {index + 1}",
            Statement((*hypotheses[:index], TRUE, *hypotheses[index + 1 :]), conclusion),
        )
    if bent(conclusion) != conclusion:
        yield "bent", Statement(hypotheses, bent(conclusion))


@pytest.mark.parametrize("entry", shipped(), ids=lambda entry: entry.block.name)
def test_a_block_holds_and_its_mutants_do_not(entry, monkeypatch):
    expected = {"theorem": "proved", "refutation": "refuted", "cite": "cited"}[entry.block.kind]
    outcome = LIBRARY.outcome(entry)
    assert outcome.verdict == expected, outcome.failure
    if expected == "cited":
        return

    monkeypatch.setattr("symsig.checker.replay.logbook.MOST_FAILURES", 1)  # one failure settles a mutant
    monkeypatch.setattr("symsig.checker.replay.proof._showing", lambda failure, *_: failure)  # nobody reads its report
    read_header, survivors = blocks.read_header, set()
    for name, _ in mutants(entry.block.kind, outcome.result.statement):

        def mutated(logbook, definitions, name=name):
            header = read_header(logbook, definitions)
            return replace(header, statement=dict(mutants(entry.block.kind, header.statement))[name])

        monkeypatch.setattr(blocks, "read_header", mutated)
        if LIBRARY.outcome(replace(entry)).failure is None:
            survivors.add(name)
    assert survivors <= ({"bent"} if entry.block.name in SLACK else set())
