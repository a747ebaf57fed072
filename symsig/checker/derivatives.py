"""What a prime means: the formal derivative, which is a true one only where `derive` proves it."""

from __future__ import annotations

from collections.abc import Mapping
from types import MappingProxyType

from symsig.checker.kernel.normal import normal
from symsig.checker.kernel.terms import EXP, LOG, ONE, ZERO, Node, X, curve, make, number


def primed(head: Node) -> Node:
    """The function that is named as the derivative of a function variable or of a known function."""
    return head if head == EXP else Node(head.op, data=f"{head.data}'")


def formal_derivative(function: Node, given: Mapping[Node, Node] = MappingProxyType({})) -> Node:
    """By the rules for sums, products and compositions, branch by branch, and under `E`.

    `given` holds derivatives that are known, by the normal form of a function.
    """

    def slope(term: Node) -> Node:
        if not term.loose or term == X:
            return ONE if term == X else ZERO
        if given and (known := given.get(normal(curve(term)))):
            return known(X)
        args = term.args
        match term.op:
            case "add":
                return _sum([slope(arg) for arg in args])
            case "multiply":
                return _sum([_product([*args[:i], slope(arg), *args[i + 1 :]]) for i, arg in enumerate(args)])
            case "if":
                return make("if", args[0], slope(args[1]), slope(args[2]))
            case "mean":
                return make("mean", slope(args[0]))
            case "inverse":
                return _product([number(-1), slope(args[0]), term, term])
            case "root":
                return slope(args[0]) / (number(2) * term)
            case "apply" if args[0] == LOG:
                return slope(args[1]) / args[1]
        outer = given.get(normal(curve(args[0](X)))) or primed(args[0])
        return _product([slope(args[1]), outer(args[1])])

    return curve(slope(function(X)))


def _sum(parts: list[Node]) -> Node:
    kept = [part for part in parts if part != ZERO]
    return make("add", *kept) if len(kept) > 1 else kept[0] if kept else ZERO


def _product(factors: list[Node]) -> Node:
    kept = [factor for factor in factors if factor != ONE]
    return ZERO if ZERO in kept else make("multiply", *kept) if len(kept) > 1 else kept[0] if kept else ONE
