"""What a formula was typed with, and would lose when a function is applied or a derivative is taken.

Applying a function puts the argument into its body, where it may be dropped or land in a branch that is not taken.
So a term carries a reminder of each such argument: a summand that is 0, but defined only where the argument is. The
gate's conditions are read off the formula with its reminders, and the rules see it without them. This module is
trusted.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from symsig.checker.kernel.gate import defined
from symsig.checker.kernel.nodes import ZERO, Node, X, bind, curve, equal, make, substituted, symbol
from symsig.checker.kernel.normal import conjuncts

# Names for the function that is 0 everywhere. No formula starts with a question mark.
_ARGUMENT, _PRIME = "?argument", "?prime "
_PLACE = symbol("known", "?place")  # holds the place of the argument, in the formula of a function


@dataclass(frozen=True)
class Prime:
    """The derivative of `function` is taken at `argument`. `name` is how the script calls that derivative."""

    name: str
    function: Node
    argument: Node


def _reminded(head: str, content: Node, node: Node) -> Node:
    zero = symbol("known", head)(content)
    return node + zero if node.sort == "r" else make("iff", node, equal(zero, ZERO))


def _reminder_on(node: Node) -> tuple[str, Node] | None:
    """The head and the content, if the node is one that `_reminded` makes."""
    if node.op not in ("add", "iff") or len(node.args) != 2:
        return None
    last = node.args[1].args[0] if node.args[1].op == "==" else node.args[1]
    head = str(last.args[0].data) if last.op == "apply" else ""
    return (head, last.args[1]) if head.startswith((_ARGUMENT, _PRIME)) else None


def _is_prime(node: Node) -> bool:
    return (reminder := _reminder_on(node)) is not None and reminder[0] != _ARGUMENT


def _always_reached(node: Node) -> tuple[Node, ...]:
    """The parts that have to be defined wherever the node is. A function's argument is one: see `function_of`."""
    if node.op in ("if", "and", "or", "implies") or _is_prime(node):
        return node.args[:1]
    return node.args[1:] if node.op in ("tends", "sum") else node.args


def _is_reached(part: Node, node: Node) -> bool:
    return node == part or (part.key in node.key and any(_is_reached(part, arg) for arg in _always_reached(node)))


def evaluating(arguments: Iterable[Node], node: Node) -> Node:
    """A term or formula with the same value, which is defined only where each of the arguments is."""
    for argument in arguments:
        if not _is_reached(argument, node):
            node = _reminded(_ARGUMENT, argument, node)
    return node


def function_of(variable: Node, body: Node) -> Node:
    """The function that `body` spells in a variable. It is defined only where its argument is."""
    return bind("lambda", variable, evaluating([variable], body))


def fixed_parts(node: Node) -> list[Node]:
    """The numbers that a value needs in any use: itself, or those of a function's formula that hold no argument."""
    if node.sort == "r" and not node.loose:
        return [node]
    return [] if node.op == "mean" else [part for arg in _always_reached(node) for part in fixed_parts(arg)]


def as_derivative(name: str, function: Node, derivative: Node) -> Node:
    """The derivative, with a reminder of the function that it was taken of."""
    return curve(_reminded(_PRIME + name, bare(function)(_PLACE(ZERO)) * X, derivative(X)))


def has_prime(node: Node) -> bool:
    return _PRIME in node.key


def prime_at(node: Node) -> Prime | None:
    """The prime that the node is the value of, if it is one."""
    reminder = _reminder_on(node)
    if reminder is None or reminder[0] == _ARGUMENT:
        return None
    formula, argument = bare(reminder[1]).args
    place = symbol("variable", "?place")
    function = bind("lambda", place, substituted(formula, {_PLACE: curve(place)}))
    return Prime(reminder[0].removeprefix(_PRIME), function, argument)


def _without(node: Node, heads: tuple[str, ...]) -> Node:
    if "?" not in node.key or not any(map(node.key.__contains__, heads)):
        return node
    if (reminder := _reminder_on(node)) and reminder[0].startswith(heads):
        return _without(node.args[0], heads)
    return make(node.op, *[_without(arg, heads) for arg in node.args], hint=node.hint) if node.args else node


def bare(node: Node) -> Node:
    """The node without its reminders."""
    return _without(node, (_ARGUMENT, _PRIME))


def needs(nodes: Iterable[Node]) -> tuple[Node, ...]:
    """What has to hold for the nodes to be defined as they were typed."""
    return tuple(need for node in nodes for need in conjuncts(bare(defined(_without(node, (_PRIME,))))))
