"""From a `Subject` to one term in x, if every element of its output is that same term in its own element of the input.

The subject is recorded twice, on inputs of different shapes and with different trial values for free parameters. So
what depends on the shape, on chance, on earlier calls, or on a parameter in a way that left no record, is refused.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from symsig.activation.reading.agreement import Mismatch, mismatches
from symsig.activation.reading.float_values import Floats
from symsig.activation.reading.tensors import elements
from symsig.activation.reading.tensors.elements import Elements, Shape
from symsig.activation.reading.tensors.state import State
from symsig.activation.reading.tensors.subject import Subject
from symsig.activation.reading.tracer import SCALAR, Untraceable, traced
from symsig.errors import InputError
from symsig.syntax.scoping import substituted
from symsig.syntax.terms import Conditional, Name, Term
from symsig.syntax.traversal import check_extent, map_children, names

_ANY_CHANNELS = (4, 6)  # even, so that a gated unit gets as far as mixing its halves
_MOST_CHANNELS = 8192


class Elementwise(NamedTuple):
    """The subject takes tensors with any number of rows of shape `row`, or if that is None, single numbers."""

    term: Term
    row: Shape | None
    has_branched: bool


def elementwise(subject: Subject, state: State) -> Elementwise:
    """Raises `Untraceable` with the cause, or what the subject raised on the first shape that was tried."""
    failures = []
    for shapes in _shapes(subject):
        try:
            first, second = (_recorded(subject, state, shape, trial) for trial, shape in enumerate(shapes))
        except InputError:
            raise
        except Exception as failure:
            if all(_takes(subject, state, shape) for shape in shapes):
                raise
            failures.append(failure)
            continue
        if first.term != second.term:
            cause = f", or uses {' or '.join(state.free[:5])} outside the framework's operations" if state.free else ""
            raise Untraceable(f"it gave two formulas in two calls. It depends on chance or on the shape of x{cause}")
        return first
    raise failures[0]


def _shapes(subject: Subject) -> Iterator[tuple[Shape, Shape]]:
    """A module with a parameter for each channel takes only inputs with that many, on the second axis or the last."""
    sizes = {size for stored in subject.stored.values() for size in np.shape(stored.values)}  # type: ignore[arg-type]
    for first, second in [
        _ANY_CHANNELS,
        *((size, size) for size in sorted(sizes, reverse=True) if size <= _MOST_CHANNELS),
    ]:
        for rank in range(3):
            more = (2 if first <= max(_ANY_CHANNELS) else 1,) * rank
            yield (2, first, *more), (3, second, *more)
    yield (2,), (3,)
    yield (), ()


def _points(shape: Shape, trial: int) -> Floats:
    return np.linspace(0.3 + trial, -0.9, math.prod(shape)).reshape(shape)


def _takes(subject: Subject, state: State, shape: Shape) -> bool:
    """Only a shape that the subject itself rejects is passed over. On a smaller one, mixing might not show."""
    with suppress(Exception):
        subject.computed(_points(shape, 0), state.values(0))
        return True
    return False


def _recorded(subject: Subject, state: State, shape: Shape, trial: int) -> Elementwise:
    output, has_branched = subject.recorded(_points(shape, trial), state.values(trial), state.symbols, state.free)
    if output.shape != shape:
        raise Untraceable(f"it is not elementwise: an input of shape {shape} gives an output of shape {output.shape}")
    return Elementwise(_common_term(output, state), shape[1:] if shape else None, has_branched)


def _common_term(output: Elements, state: State) -> Term:
    terms = []
    for index, element in enumerate(map(traced, output.flat)):
        if element.mask not in (None, SCALAR):
            raise Untraceable("it returns only some of the elements")
        if any(elements.is_variable(name) for name in elements.names_in([element]) - {elements.variable(index)}):
            raise Untraceable("it is not elementwise: an element of its output depends on several of its input")
        check_extent(element.term, "")
        terms.append(substituted(element.term, {elements.variable(index): Name("x")}))
    if any(term != terms[0] for term in terms):
        shared = {node.name for node in names(terms[0])}.intersection(*({n.name for n in names(t)} for t in terms))
        ties = {name: whole for name, whole in state.ties.items() if name not in shared}
        terms = [substituted(term, ties) for term in terms]
    if any(term != terms[0] for term in terms):
        raise Untraceable(
            "it is a different function for each channel or position. For one of them, give its values as numbers "
            "in parameters="
        )
    return _pruned(terms[0], {})


def _pruned(term: Term, known: Mapping[Term, bool]) -> Term:
    """Without the tests that an outer one has decided, as in the double `where` that keeps gradients finite."""
    if not isinstance(term, Conditional):
        return map_children(term, lambda child: _pruned(child, known))
    if term.condition in known:
        return _pruned(term.then if known[term.condition] else term.otherwise, known)
    then = _pruned(term.then, {**known, term.condition: True})
    return Conditional(_pruned(term.condition, known), then, _pruned(term.otherwise, {**known, term.condition: False}))


def disagreements(subject: Subject, state: State, found: Elementwise, core: Term) -> list[Mismatch]:
    """After a branch on the whole tensor, the points are also given one at a time, which takes the other way."""
    values = state.values(0)

    def together(points: Floats) -> Floats:
        row = found.row or ()
        filled = np.resize(points, (max(2, math.ceil(points.size / math.prod(row))), *row))
        return subject.computed(filled, values).ravel()[: points.size]

    def apart(points: Floats) -> Floats:
        shape = () if found.row is None else (2, *found.row)
        return np.array([subject.computed(np.full(shape, point), values).flat[0] for point in points])

    calls = [apart] if found.row is None else [together, apart] if found.has_branched else [together]
    parameters: Mapping[str, float] = state.numbers(0)
    return [mismatch for call in calls for mismatch in mismatches(core, call, parameters)]
