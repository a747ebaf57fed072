"""What a prime means: the formal derivative, which is a true one only where `derive` proves it."""

from __future__ import annotations

from collections.abc import Mapping
from types import MappingProxyType

from symsig.checker.elaboration.reminders import as_derivative, bare, evaluating
from symsig.checker.kernel.gate import defined
from symsig.checker.kernel.nodes import EXP, FLOOR, LOG, ONE, TRUE, ZERO, Node, Refused, X, curve, equal, make, number
from symsig.checker.kernel.normal import normal


def primed(head: Node) -> Node:
    """The function that is named as the derivative of a function variable or of a known function."""
    return head if head == EXP else Node(head.op, data=f"{head.data}'")


def written_derivative(typed: Node, name: str) -> Node:
    """What a prime in a script stands for, and `name` is how it is spelled. It is defined only where the function is.

    Under `E` the formal derivative misses the jumps, as in E[1 if G < x else 0], so it is refused there.
    """
    function = bare(typed)
    if any(part.op == "mean" and part.loose for part in function.walk()):
        raise Refused("a prime does not pass under E[...]; name the derivative, as in 'm is a primitive of ...'")
    slope, body = formal_derivative(function)(X), function(X)
    if body.op == "apply" and body.args[0].op == "function" and typed(X) == body.args[0](X):
        return curve(slope)  # the prime of a function variable is a variable of its own
    slope = slope if defined(body) == TRUE else slope + ZERO * body
    return as_derivative(name, function, curve(evaluating([typed(X)], slope)))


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
            case "if" if exponent := exponent_of(term):
                base = args[0].args[0]
                return make("if", args[0], _slope_of_power_at_zero(exponent, slope(base)), slope(args[2]))
            case "if":
                return make("if", args[0], slope(args[1]), slope(args[2]))
            case "mean":
                return make("mean", slope(args[0]))
            case "sum" | "average" | "apply" if term.op != "apply" or args[0] == FLOOR or args[0].op == "family":
                raise Refused("a sum, an average, floor and a family take no prime; name the derivative instead")
            case "inverse":
                return _product([number(-1), slope(args[0]), term, term])
            case "root":
                return slope(args[0]) / (number(2) * term)
            case "apply" if args[0] == LOG:
                return slope(args[1]) / args[1]
        outer = given.get(normal(curve(args[0](X)))) or primed(args[0])
        return _product([slope(args[1]), outer(args[1])])

    return curve(slope(function(X)))


def exponent_of(conditional: Node) -> Node | None:
    """r, if this is how t^r is spelled: its value at t = 0, and otherwise exp(r log t)."""
    condition, _, general = conditional.args
    if general.op == "apply" and general.args[0] == EXP and general.args[1].op == "multiply":
        exponent, logarithm = general.args[1].args[0], general.args[1].args[1:]
        if condition.op == "==" and condition.args[1] == ZERO and logarithm == (LOG(condition.args[0]),):
            return exponent
    return None


def _slope_of_power_at_zero(exponent: Node, inner: Node) -> Node:
    if exponent.loose:
        return ONE / ZERO
    is_flat = make("or", make("<", ONE, exponent), equal(exponent, ZERO))
    return make("if", is_flat, ZERO, make("if", equal(exponent, ONE), inner, ONE / ZERO))


def _sum(parts: list[Node]) -> Node:
    kept = [part for part in parts if part != ZERO]
    return make("add", *kept) if len(kept) > 1 else kept[0] if kept else ZERO


def _product(factors: list[Node]) -> Node:
    kept = [factor for factor in factors if factor != ONE]
    return ZERO if ZERO in kept else make("multiply", *kept) if len(kept) > 1 else kept[0] if kept else ONE
