"""The statement gate: what has to be proved before a statement counts as established, or as refuted."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from symsig.checker.kernel.logic import _SEAL, Mark, Theorem
from symsig.checker.kernel.nodes import (
    AVERAGING,
    BINDERS,
    LETTERS,
    LOG,
    TRUE,
    ZERO,
    Node,
    Refused,
    X,
    curve,
    exists,
    integrable,
    make,
    nonzero,
    shifted,
    substituted,
    symbol,
    whole,
)

# One of these is in the key of all that may be undefined.
_PARTIAL = (LOG.key, *(LETTERS[op] for op in ("inverse", "root", "mean", "average")))


def _both(*formulas: Node) -> Node:
    kept = [formula for formula in dict.fromkeys(formulas) if formula != TRUE]
    return TRUE if not kept else kept[0] if len(kept) == 1 else make("and", *kept)


def _under(condition: Node, formula: Node) -> Node:
    return TRUE if formula == TRUE else make("implies", condition, formula)


def _at_all_gaussians(formula: Node) -> Node:
    """The formula for all values of its free Gaussians, which then differ from any others of their names."""

    def bound(node: Node, gaussian: Node, depth: int) -> Node:
        if gaussian not in node.gaussians or node == gaussian:
            return Node("bound" if node.sort == "r" else "bound_function", data=depth) if node == gaussian else node
        return Node(node.op, tuple(bound(arg, gaussian, depth + (node.op in BINDERS)) for arg in node.args))

    for gaussian in sorted(formula.gaussians, key=lambda gaussian: gaussian.key):
        formula = Node(
            "all" if gaussian.sort == "r" else "all_functions", (bound(shifted(formula, 1), gaussian, 0),), hint="g"
        )
    return formula


def defined(node: Node, is_enclosed: bool = False) -> Node:
    """That no divisor is 0, every root and logarithm is real, and every mean is of an integrable term.

    A part has to be defined only where it is reached, reading from the left: `x != 0 implies x/x == 1` is defined.
    What a mean needs has to hold at all values of its own Gaussians. They stay free, which says just that, unless the
    node `is_enclosed`: under a condition on other Gaussians, or in a limit, which chooses where "far out" begins.
    The length of a sum is such a condition.
    """
    if not any(map(node.key.__contains__, _PARTIAL)):
        return TRUE
    if is_enclosed and node.op in AVERAGING:
        return _at_all_gaussians(defined(node))
    is_enclosed |= node.op == "tends" or (node.op in ("if", "and", "implies", "or", "sum") and bool(node.gaussians))
    args, inside = node.args, [defined(arg, is_enclosed) for arg in node.args]
    match node.op:
        case "inverse":
            return _both(*inside, nonzero(args[0]))
        case "root":
            return _both(*inside, make("<=", ZERO, args[0]))
        case "apply" if args[0] == LOG:
            return _both(*inside, make("<", ZERO, args[1]))
        case "mean":
            return _both(*inside, integrable(curve(shifted(args[0], 1))))
        case "average":
            return _both(*inside, integrable(args[0]))
        case "sum" if inside[0] != TRUE:
            counted = make("and", whole(X), make("<", X, shifted(args[1], 1)))
            return _both(Node("all", (make("implies", counted, inside[0].args[0]),), hint=args[0].hint), inside[1])
        case "if":
            return _both(inside[0], _under(args[0], inside[1]), _under(~args[0], inside[2]))
        case "and" | "implies" | "or":
            passed = [~arg if node.op == "or" else arg for arg in args]
            return _both(*(_under(make("and", *passed[:i]), need) if i else need for i, need in enumerate(inside)))
        case "lambda" | "all" | "all_functions" if inside != [TRUE]:
            return make("all" if node.op == "lambda" else node.op, inside[0], hint=node.hint)
        case "tends" if inside[0] != TRUE:
            far_out = make("all", make("implies", make("<", symbol("bound", 1), X), shifted(inside[0], 2)(X)))
            return _both(exists(far_out), inside[1])
    return _both(*inside)


@dataclass(frozen=True)
class Statement:
    """`needs` holds more conditions of definedness: those of parts that were typed, and that the formulas drop."""

    hypotheses: tuple[Node, ...]
    conclusion: Node
    needs: tuple[Node, ...] = ()

    def __post_init__(self) -> None:
        if self.formula.gaussians:
            raise Refused("a statement cannot speak of a Gaussian outside E[...]")

    @property
    def formula(self) -> Node:
        return make("implies", make("and", *self.hypotheses), self.conclusion)

    @property
    def premises(self) -> Statement:
        return Statement(self.hypotheses, TRUE)

    @property
    def failure(self) -> Node:
        return make("and", *self.hypotheses, ~self.conclusion)

    @cached_property
    def definedness(self) -> Node:
        return _both(*map(defined, (*self.hypotheses, self.conclusion)), *self.needs)

    def at(self, values: Mapping[Node, Node]) -> Statement:
        if any(key.op not in ("variable", "function") or value.gaussians for key, value in values.items()):
            raise Refused("an example or a witness gives the variables values that hold no Gaussian")
        hypotheses = tuple(substituted(hypothesis, values) for hypothesis in self.hypotheses)
        needs = tuple(substituted(need, values) for need in self.needs)
        return Statement(hypotheses, substituted(self.conclusion, values), needs)


def _checked(proof: Theorem, goal: Node, allowed: tuple[Node, ...] = ()) -> Theorem:
    if proof.conclusion != goal or not proof.hypotheses.issubset(allowed):
        raise Refused("the proof does not conclude exactly what the statement asks, from what it assumes")
    return proof


def establish(
    statement: Statement, proof: Theorem, definedness: Theorem, values: Mapping[Node, Node], example: Theorem
) -> Theorem:
    """`hypotheses implies conclusion`, once it is well defined and its hypotheses hold at the example's values."""
    _checked(proof, statement.conclusion, statement.hypotheses)
    _checked(definedness, statement.definedness, statement.hypotheses)
    _checked(example, make("and", *statement.premises.at(values).hypotheses))
    return _closed(statement.formula, [proof, definedness, example])


def refute(statement: Statement, values: Mapping[Node, Node], proof: Theorem, definedness: Theorem) -> Theorem:
    """At the witness the statement is well defined, each hypothesis holds and the conclusion fails."""
    instance = statement.at(values)
    return _closed(instance.failure, [_checked(proof, instance.failure), _checked(definedness, instance.definedness)])


def _closed(formula: Node, proofs: list[Theorem]) -> Theorem:
    return Theorem(frozenset(), formula, frozenset[Mark]().union(*(proof.marks for proof in proofs)), _SEAL)
