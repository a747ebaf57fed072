"""Theorems, and the rules of logic.

A theorem says: for all values of the variables, functions and Gaussians, if its hypotheses hold, so does its
conclusion. No hypothesis has a free Gaussian, so a conclusion holds at every value of the Gaussians at once.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import InitVar, dataclass
from typing import Literal, TypeVar

from symsig.checker.kernel.nodes import FLOOR, Node, Refused, X, bind, equal, make, substituted
from symsig.checker.kernel.solver import require_entailed

Mark = tuple[Literal["rule", "cite", "certify"], str | Node]
T = TypeVar("T")
_SEAL = object()


@dataclass(frozen=True, slots=True)
class Theorem:
    """`marks` holds every rule, citation and certified claim that the theorem rests on."""

    hypotheses: frozenset[Node]
    conclusion: Node
    marks: frozenset[Mark]
    seal: InitVar[object]

    def __post_init__(self, seal: object) -> None:
        if seal is not _SEAL:
            raise Refused("a theorem comes only from a rule of the kernel")
        if self.conclusion.sort != "p" or self.conclusion.loose:
            raise Refused("a theorem is made of whole formulas")


def _theorem(rule: str, conclusion: Node, premises: Sequence[Theorem] = (), needs: Sequence[Node] = ()) -> Theorem:
    """How every rule ends: the premises pass on their hypotheses and marks, and the side conditions are prefixed."""
    hypotheses: frozenset[Node] = frozenset()
    marks: frozenset[Mark] = frozenset([("rule", rule)])
    for premise in premises:
        hypotheses, marks = _joined(hypotheses, premise.hypotheses), _joined(marks, premise.marks)
    if needs:
        conclusion = make("implies", make("and", *dict.fromkeys(needs)), conclusion)
    return Theorem(hypotheses, conclusion, marks, _SEAL)


def _joined(first: frozenset[T], second: frozenset[T]) -> frozenset[T]:
    return first if second <= first else second if first <= second else first | second


def _whole(sorts: str, *nodes: Node) -> None:
    """Checks the arguments of a rule, which is about to put them under binders of its own."""
    if "".join(node.sort for node in nodes) != sorts or any(node.loose for node in nodes):
        raise Refused("a rule is given a number, a function or a formula where another belongs")


def _require_arbitrary(variables: Iterable[Node], theorem: Theorem) -> None:
    for variable in variables:
        if variable.op not in ("variable", "function"):
            raise Refused("only a variable can be replaced")
        if any(variable in hypothesis.variables for hypothesis in theorem.hypotheses):
            raise Refused("the variable is not arbitrary, because a hypothesis speaks of it")


def assume(formula: Node) -> Theorem:
    """The one rule that brings in a hypothesis."""
    if formula.gaussians:
        raise Refused("a hypothesis cannot speak of a Gaussian outside E[...]")
    return Theorem(frozenset([formula]), formula, frozenset([("rule", "assume")]), _SEAL)


def discharge(hypothesis: Node, theorem: Theorem) -> Theorem:
    result = _theorem("discharge", make("implies", hypothesis, theorem.conclusion), [theorem])
    return Theorem(result.hypotheses - {hypothesis}, result.conclusion, result.marks, _SEAL)


def generalize(variable: Node, theorem: Theorem) -> Theorem:
    _require_arbitrary([variable], theorem)
    return _theorem("generalize", bind("all", variable, theorem.conclusion), [theorem])


def specialize(theorem: Theorem, value: Node) -> Theorem:
    if theorem.conclusion.op not in ("all", "all_functions"):
        raise Refused("the fact does not start with 'for all'")
    _whole("r" if theorem.conclusion.op == "all" else "l", value)
    return _theorem("specialize", theorem.conclusion(value), [theorem])


def instantiate(theorem: Theorem, values: Mapping[Node, Node]) -> Theorem:
    _require_arbitrary(values, theorem)
    return _theorem("instantiate", substituted(theorem.conclusion, values), [theorem])


def arith(goal: Node, facts: Sequence[Theorem] = ()) -> Theorem:
    result = _theorem("arith", goal, facts)
    require_entailed(goal, [fact.conclusion for fact in facts])
    return result


def congruence(formula: Node, function: Node, f: Node, g: Node) -> Theorem:
    """Functions that agree everywhere can stand for each other in a formula about the variable `function`."""
    _whole("phll", formula, function, f, g)
    if function.op != "function":
        raise Refused("only a variable can be replaced")
    same = make("iff", substituted(formula, {function: f}), substituted(formula, {function: g}))
    return _theorem("congruence", same, needs=[make("all", equal(f(X), g(X)))])


def cite(formula: Node, source: str, context: Sequence[Theorem]) -> Theorem:
    """Takes the formula on trust, under the hypotheses of `context`. The mark never comes off."""
    hypotheses = frozenset[Node]().union(*(fact.hypotheses for fact in context))
    return Theorem(hypotheses, formula, frozenset([("rule", "cite"), ("cite", source)]), _SEAL)


def certify(formula: Node, holds: Callable[[Node], bool]) -> Theorem:
    """A claim about concrete functions that `holds` establishes: the one door to the numerical layers."""
    if formula.variables or formula.gaussians:
        raise Refused("only a claim without variables can be certified")
    if any(part.op in ("sum", "average", "family", "moderate") or part == FLOOR for part in formula.walk()):
        raise Refused("whole numbers, sums, averages, families and exponential growth cannot be certified")
    if not holds(formula):
        raise Refused("the claim is false")
    return Theorem(frozenset(), formula, frozenset([("rule", "certify"), ("certify", formula)]), _SEAL)
