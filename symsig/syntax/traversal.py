"""Walking, measuring and rebuilding terms, whatever their node types."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from symsig.errors import InputError
from symsig.syntax.limits import MAX_DEPTH, MAX_SIZE
from symsig.syntax.terms import Name, Term

Span = tuple[int, int] | None


def children(term: Term) -> list[Term]:
    """The terms directly inside a term, in the order of its fields."""
    return [child for name, content in vars(term).items() if name != "span" for child in _terms_in(content)]


def _terms_in(content: object) -> Iterator[Term]:
    if isinstance(content, Term):
        yield content
    elif isinstance(content, tuple):
        for item in content:
            yield from _terms_in(item)


def map_children(term: Term, change: Callable[[Term], Term], span: Span = None) -> Term:
    """The same node over changed children, at `span` if one is given."""

    def changed(content: Any) -> Any:
        if isinstance(content, Term):
            return change(content)
        return tuple([changed(item) for item in content]) if isinstance(content, tuple) else content

    contents = {name: changed(content) for name, content in vars(term).items() if name != "span"}
    return replace(term, **contents, span=span or term.span)


def walk(term: Term) -> Iterator[Term]:
    """Every node, children before parents and left to right. A node that is shared comes once."""
    seen: set[int] = set()
    stack = [(term, False)]
    while stack:
        node, expanded = stack.pop()
        if expanded:
            yield node
        elif id(node) not in seen:
            seen.add(id(node))
            stack.append((node, True))
            stack.extend((child, False) for child in reversed(children(node)))


def names(term: Term) -> list[Name]:
    """The `Name` nodes of a term, left to right."""
    return [node for node in walk(term) if isinstance(node, Name)]


def placed(term: Term, span: Span) -> Term:
    """A copy of a term in which every node has the given span."""
    return map_children(term, lambda child: placed(child, span), span)


def check_extent(term: Term, source: str) -> int:
    """The size of a term with shared nodes written out. Refuses a term that is too large or too deep."""
    sizes: dict[int, int] = {}
    depths: dict[int, int] = {}
    for node in walk(term):
        inside = [id(child) for child in children(node)]
        sizes[id(node)] = 1 + sum(sizes[child] for child in inside)
        depths[id(node)] = 1 + max((depths[child] for child in inside), default=0)
        if depths[id(node)] > MAX_DEPTH:
            raise too_deep(source, node.span)
        if sizes[id(node)] > MAX_SIZE:
            raise too_large(source, node.span)
    return sizes[id(term)]


def too_deep(source: str, span: Span) -> InputError:
    return InputError(f"The formula is nested past the limit of {MAX_DEPTH} levels. Type a flatter one.", source, span)


def too_large(source: str, span: Span) -> InputError:
    message = f"With its names written out, the formula passes the limit of {MAX_SIZE:,} parts. Type a smaller one."
    return InputError(message, source, span)
