"""Rules of logic that follow from the kernel's."""

from __future__ import annotations

from collections.abc import Sequence

from symsig.checker.kernel import logic
from symsig.checker.kernel.logic import Theorem, arith
from symsig.checker.kernel.nodes import FALSE, Node, Refused, make
from symsig.checker.kernel.normal import conjuncts

UNIVERSAL = ("all", "all_functions")


def negated(formula: Node) -> Node:
    return formula.args[0] if formula.op == "not" else ~formula


def is_existential(formula: Node) -> bool:
    return formula.op == "not" and formula.args[0].op in UNIVERSAL


def is_integrability(formula: Node) -> bool:
    rates = formula.args if formula.op == "or" else ()
    return [rate.op for rate in rates] == ["tame", "moderate"] and rates[0].args == rates[1].args


def parts(theorem: Theorem) -> list[Theorem]:
    """One theorem for each side of every outermost `and`."""
    if theorem.conclusion.op != "and":
        return [theorem]
    return [arith(part, [theorem]) for part in conjuncts(theorem.conclusion)]


def detached(rule: Theorem, premises: Sequence[Theorem]) -> Theorem:
    """Modus ponens."""
    return arith(rule.conclusion.args[1], [rule, *premises])


def generalized(goal: Node, variable: Node, instance: Theorem) -> Theorem:
    """A universal goal, from its instance at a variable that is arbitrary."""
    return arith(goal, [logic.generalize(variable, instance)])


def witnessed(goal: Node, value: Node, instance: Theorem) -> Theorem:
    """`not (for all x: P)`, from `not P` at one value."""
    universal = goal.args[0]
    return arith(goal, [logic.discharge(universal, logic.specialize(logic.assume(universal), value)), instance])


def without_choice(existence: Theorem, variable: Node, chosen: Node, theorem: Theorem) -> Theorem:
    """Drops the hypothesis `chosen`, which says that `variable` is one of the values that `existence` promises."""
    goal, universal = theorem.conclusion, existence.conclusion.args[0]
    if variable in goal.variables:
        raise Refused("what is shown speaks of a value that was obtained inside its proof")
    denial = logic.assume(~goal)
    never = logic.generalize(variable, arith(negated(chosen), [logic.discharge(chosen, theorem), denial]))
    absurd = arith(FALSE, [arith(universal, [never]), existence])
    return arith(goal, [logic.discharge(~goal, absurd)])


def transported(theorem: Theorem, pattern: Node, hole: Node, agreement: Theorem, old: Node, new: Node) -> Theorem:
    """From `pattern` with the function `old` in its hole, the same with `new`, given that the two agree."""
    same = detached(logic.congruence(pattern, hole, old, new), [agreement])
    return arith(same.conclusion.args[1], [same, theorem])


def pushed_in(formula: Node) -> Node | None:
    """The negation of a formula, with `not` moved one level inwards."""
    match formula.op:
        case "not":
            return formula.args[0]
        case "implies":
            return make("and", formula.args[0], negated(formula.args[1]))
        case "and" | "or":
            return make("or" if formula.op == "and" else "and", *map(negated, formula.args))
    return None
