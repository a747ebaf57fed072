"""Quantities as nodes of a term, and the variables that are free in a term.

x is bound in the function of a quantity or a derivative, and G in the body of an expectation.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

from symsig.errors import Undecided
from symsig.syntax.terms import Derivative, Expectation, Name, Term
from symsig.syntax.traversal import children, map_children


@dataclass(frozen=True)
class Quantity(Term):
    """`name(function, arguments)`, where `function` is a term in x. `label` is its text as it was read."""

    name: str
    function: Term
    arguments: tuple[Term, ...]
    label: str


@dataclass(frozen=True)
class Mean(Expectation):
    """An expectation, and its text as it was read."""

    label: str


def free_variables(term: Term) -> dict[str, Name]:
    """The first occurrence of each."""
    if isinstance(term, Name):
        return {} if term.name in ("e", "pi") else {term.name: term}
    bound = "G" if isinstance(term, Expectation) else "x" if isinstance(term, Quantity | Derivative) else None
    found: dict[str, Name] = {}
    for index, child in enumerate(children(term)):
        inside = {name: node for name, node in free_variables(child).items() if index or name != bound}
        found = {**found, **{name: node for name, node in inside.items() if name not in found}}
    return found


def substituted(term: Term, values: Mapping[str, Term]) -> Term:
    """Puts values in for free variables. Raises `Undecided` if one would be captured."""
    if isinstance(term, Name):
        return values.get(term.name, term)
    if not isinstance(term, Quantity | Derivative | Expectation):
        return map_children(term, lambda child: substituted(child, values))
    bound, field = ("G", "body") if isinstance(term, Expectation) else ("x", "function")
    body = getattr(term, field)
    inside = {name: values[name] for name in free_variables(body) if name in values and name != bound}
    if any(bound in free_variables(value) for value in inside.values()):
        raise Undecided("a variable that is a parameter of a differentiated function is not supported")
    outer = map_children(replace(term, **{field: Name("pi")}), lambda child: substituted(child, values))  # type: ignore[arg-type]
    return replace(outer, **{field: substituted(body, inside)})  # type: ignore[arg-type]
