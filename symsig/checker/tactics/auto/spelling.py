"""The reasons that are found, as a person would type them. Tidying keeps the normal form of a term."""

from __future__ import annotations

from collections.abc import Iterable

from symsig.checker.elaboration.printing import text
from symsig.checker.kernel.nodes import COMPARISONS, ZERO, Node, make
from symsig.checker.kernel.normal import normal

_ORDER_OF_FACTORS = ("number", "pi", "variable", "gaussian", "bound")


def call(name: str, *arguments: Node | str) -> str:
    texts = [argument if isinstance(argument, str) else spelled(argument) for argument in arguments]
    return f"{name}({', '.join(texts)})" if texts else name


def as_steps(lead: str, found: Iterable[str]) -> list[str]:
    """The steps among what was found, then one that starts with `lead` and has the rest as its reasons."""
    steps, reasons = parted(found)
    return [*steps, f"{lead} by {', '.join(reasons)}" if reasons else lead]


def parted(found: Iterable[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The whole steps, which go before the line, and the reasons."""
    distinct = list(dict.fromkeys(filter(None, found)))
    steps = tuple(each for each in distinct if each.startswith("have "))
    return steps, tuple(each for each in distinct if each not in steps)


def spelled(node: Node) -> str:
    return text(_tidied(node))


def _tidied(node: Node) -> Node:
    if node.op == "if" and normal(node) == normal(abs(node.args[2])):
        return abs(_tidied(node.args[2]))
    if node.op in COMPARISONS and node.args[1] == ZERO and _is_negative(node.args[0]):
        return make(node.op, ZERO, _tidied(normal(-node.args[0])))
    args = list(map(_tidied, node.args))
    if node.op == "multiply":
        args.sort(key=lambda arg: (*_ORDER_OF_FACTORS, arg.op).index(arg.op))
    if node.op == "add":
        args.sort(key=_is_negative)
    return Node(node.op, tuple(args), node.data, node.hint)


def _is_negative(term: Node) -> bool:
    """Whether it is written with a minus sign."""
    first = term.args[0] if term.op == "multiply" and term.args else term
    return first.op == "number" and str(first.data).startswith("-")
