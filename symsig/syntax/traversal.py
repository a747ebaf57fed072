"""Walking, measuring and rebuilding terms, whatever their node types."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator
from typing import Any

from symsig.errors import InputError
from symsig.syntax.limits import MAX_DEPTH, MAX_SIZE, MAX_WRITTEN_SIZE
from symsig.syntax.terms import Call, Items, Name, Number, Term

Span = tuple[int, int] | None


def children(term: Term) -> list[Term]:
    """The terms directly inside a term, in the order of its fields."""
    found: list[Term] = []
    for name, content in () if type(term) in (Name, Number) else vars(term).items():
        if isinstance(content, Term):
            found.append(content)
        elif name != "span" and isinstance(content, tuple):
            found += _terms_in(content)
    return found


def _terms_in(contents: tuple[object, ...]) -> Iterator[Term]:
    for content in contents:
        if isinstance(content, Term):
            yield content
        elif isinstance(content, tuple):
            yield from _terms_in(content)


def map_children(term: Term, change: Callable[[Term], Term], span: Span = None) -> Term:
    """The same node over changed children, at `span` if one is given."""
    contents = {name: _changed(content, change) for name, content in vars(term).items() if name != "span"}
    return type(term)(**contents, span=span or term.span)


def _changed(content: Any, change: Callable[[Term], Term]) -> Any:
    if isinstance(content, Term):
        return change(content)
    return tuple([_changed(item, change) for item in content]) if isinstance(content, tuple) else content


def walk(term: Term, skipped: Container[int] = ()) -> Iterator[Term]:
    """Every node, children before parents and left to right. A node that is shared comes once.

    A node whose identity is `skipped` is not entered.
    """
    seen: set[int] = set()
    stack = [(term, False)]
    while stack:
        node, expanded = stack.pop()
        if expanded:
            yield node
        elif id(node) not in seen and id(node) not in skipped:
            seen.add(id(node))
            if inside := children(node):
                stack += [(node, True), *[(child, False) for child in reversed(inside)]]
            else:
                yield node


def names(term: Term) -> list[Name]:
    """The `Name` nodes of a term, left to right."""
    return [node for node in walk(term) if isinstance(node, Name)]


def placed(term: Term, span: Span) -> Term:
    """A copy of a term in which every node has the given span."""
    return map_children(term, lambda child: placed(child, span), span)


def size_limit(source: str) -> int:
    return max(MAX_SIZE, len(source))


def check_extent(term: Term, source: str, has_tables: bool = False) -> int:
    """The size of a term with shared nodes written out. Refuses a term that is too large or too deep.

    If it `has_tables` that are no longer lists, only the larger limit on size applies.
    """
    return Extents(source, has_tables).checked(term)


class Extents:
    """`check_extent` for terms that are built from one another. Each node is measured once."""

    def __init__(self, source: str, has_tables: bool = False) -> None:
        self._source, self._limit = source, MAX_WRITTEN_SIZE if has_tables else size_limit(source)
        self._known: dict[int, tuple[int, int, int]] = {}
        self._alive: list[Term] = []  # so that no identity is used twice

    def checked(self, term: Term) -> int:
        known = self._known
        self._alive.append(term)
        for node in walk(term, known):
            sizes, wholes, depths = zip((0, 0, 0), *(known[id(child)] for child in children(node)), strict=True)
            is_list = isinstance(node, Items) or (isinstance(node, Call) and node.name == "Piecewise")
            size, whole, depth = 1 + (max if is_list else sum)(sizes), 1 + sum(wholes), 1 + max(depths)
            if depth > MAX_DEPTH:
                raise too_deep(self._source, node.span)
            if whole > MAX_WRITTEN_SIZE:
                raise too_many_entries(self._source, node.span)
            if size > self._limit:
                raise too_large(self._source, node.span)
            known[id(node)] = size, whole, depth
        return known[id(term)][1]


def too_deep(source: str, span: Span) -> InputError:
    return InputError(f"The formula is nested past the limit of {MAX_DEPTH} levels. Type a flatter one.", source, span)


def too_large(source: str, span: Span) -> InputError:
    message = f"With its names written out, the formula passes the limit of {size_limit(source):,} parts."
    return InputError(f"{message} Type a smaller one.", source, span)


def too_many_entries(source: str, span: Span) -> InputError:
    message = f"With its tables written out, the formula passes the limit of {MAX_WRITTEN_SIZE:,} parts."
    return InputError(f"{message} Use fewer entries, or a shorter argument.", source, span)
