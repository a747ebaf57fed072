"""Which names are free in a term, and the one substitution. Only `_bound_in` knows which nodes bind a name."""

from __future__ import annotations

from collections.abc import Mapping

from symsig.errors import Undecided
from symsig.syntax.terms import Call, Derivative, Expectation, Function, Let, Name, Quantity, Term
from symsig.syntax.traversal import children, map_children, walk

CONSTANTS = frozenset({"e", "pi"})


class Captured(Undecided):
    """A value would land under a binder of one of its own variables, and so change its meaning."""


def _bound_in(term: Term, index: int, count: int) -> frozenset[str]:
    """The names that a node with `count` children binds in the one with this index."""
    match term:
        case Derivative() | Quantity() if index == 0:
            return frozenset({"x"})
        case Call(primes=primes) if primes and index > 0:  # the parameters belong to the differentiated function
            return frozenset({"x"})
        case Expectation():
            return frozenset({"G"})
        case Let(name) if index == 1:
            return frozenset({name})
        case Function(parameters) if index == count - 1:
            return frozenset(name for name, _ in parameters)
    return frozenset()


def free_variables(term: Term) -> dict[str, Name]:
    """The first occurrence of each, from left to right."""
    found: dict[int, dict[str, Name]] = {}
    for node in walk(term):
        own = {node.name: node} if isinstance(node, Name) and node.name not in CONSTANTS else {}
        for index, child in enumerate(parts := children(node)):
            bound = _bound_in(node, index, len(parts))
            own |= {name: first for name, first in found[id(child)].items() if name not in bound and name not in own}
        found[id(node)] = own
    return found[id(term)]


def is_free(name: str, term: Term) -> bool:
    return name in free_variables(term)


def substituted(term: Term, values: Mapping[str, Term]) -> Term:
    """Puts the values in for free variables, all at once. Raises `Captured` rather than change what one means."""
    if isinstance(term, Name):
        return values.get(term.name, term)
    changed = []
    for index, child in enumerate(parts := children(term)):
        inside = values
        if bound := _bound_in(term, index, len(parts)):
            inside = {name: values[name] for name in free_variables(child) if name in values and name not in bound}
            if any(bound & free_variables(value).keys() for value in inside.values()):
                raise Captured(f"a term in {min(bound)} would stand where {min(bound)} has another meaning")
        changed.append(substituted(child, inside))
    remaining = iter(changed)
    return map_children(term, lambda _: next(remaining))
