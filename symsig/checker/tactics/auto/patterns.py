"""Values for the unknowns of a lemma that make a part of it look like a part of the goal.

Sums and products match in any order, and an unknown function takes whatever stands at its place. A match is only a
guess, and the kernel checks the instance.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import combinations

from symsig.checker.kernel.nodes import ONE, ZERO, Node, Refused, X, bind, curve, make, number, replaced, substituted
from symsig.checker.kernel.normal import normal, polynomial
from symsig.runtime.budget import spend

Values = Mapping[Node, Node]

_MOST_PARTS = 6  # of a sum or a product, for all ways of sharing them out to be tried
_PLACE = Node("variable", data="x#?place")


def unknown(variable: Node) -> Node:
    """A stand-in for a lemma's variable, which differs from every variable of a goal."""
    return Node(variable.op, data=f"?{variable.data}")


def unknowns(node: Node) -> frozenset[Node]:
    return frozenset(variable for variable in node.variables if str(variable.data).startswith("?"))


def function_in(gaussian: Node, term: Node) -> Node:
    """The term as a function of one of its Gaussians."""
    return bind("lambda", _PLACE, replaced(term, {gaussian: _PLACE}))


def matches(pattern: Node, target: Node, values: Values) -> Iterator[Values]:
    """Each way of extending the values."""
    spend(40 + len(pattern.key) * 6 // 5)
    try:
        pattern = substituted(pattern, values) if pattern.variables & values.keys() else pattern
    except Refused:
        return
    if not unknowns(pattern):
        yield from [values] if normal(pattern) == normal(target) else []
    elif pattern.sort == target.sort == "r":
        yield from _of_terms(normal(pattern), normal(target), values)
    else:
        yield from _of_arguments(pattern, target, values)


def _of_arguments(pattern: Node, target: Node, values: Values) -> Iterator[Values]:
    if pattern.op == target.op and len(pattern.args) == len(target.args):
        yield from _in_turn(pattern.args, target.args, values)


def _in_turn(patterns: Sequence[Node], targets: Sequence[Node], values: Values) -> Iterator[Values]:
    if not patterns:
        yield values
        return
    for found in matches(patterns[0], targets[0], values):
        yield from _in_turn(patterns[1:], targets[1:], found)


def _of_terms(pattern: Node, target: Node, values: Values) -> Iterator[Values]:
    if not unknowns(pattern):
        yield from [values] if pattern == target else []
    elif pattern.op == "variable":
        yield from [] if target.loose or target.gaussians else [{**values, pattern: target}]
    elif pattern.op == "add":
        yield from _of_sums(pattern, target, values)
    elif pattern.op == "multiply":
        yield from _of_products(pattern, target, values)
    elif pattern.op == "apply" and unknowns(pattern.args[0]):
        yield from _of_calls(pattern.args[0], pattern.args[1], target, values)
    else:
        yield from _of_arguments(pattern, target, values)


def _of_calls(head: Node, argument: Node, target: Node, values: Values) -> Iterator[Values]:
    if target.op == "apply" and not (target.args[0].loose or target.args[0].gaussians):
        yield from matches(argument, target.args[1], {**values, head: curve(target.args[0](X))})
    if argument in (X, normal(-X)) and target.loose <= {0} and not target.gaussians:
        yield {**values, head: curve(curve(target)(argument))}
    elif len(argument.gaussians) == 1 and target.gaussians <= argument.gaussians and not target.loose:
        (gaussian,) = argument.gaussians
        if gaussian.op == "gaussian":
            yield from matches(argument, gaussian, {**values, head: function_in(gaussian, target)})


def _of_sums(pattern: Node, target: Node, values: Values) -> Iterator[Values]:
    rest = normal(target - make("add", *(part for part in pattern.args if not unknowns(part))))
    summands = rest.args if rest.op == "add" else () if rest == ZERO else (rest,)
    yield from _shared_out("add", [part for part in pattern.args if unknowns(part)], summands, values)


def _of_products(pattern: Node, target: Node, values: Values) -> Iterator[Values]:
    ((wanted, scale),), summands = polynomial(pattern), polynomial(target)
    present, size = summands[0] if len(summands) == 1 else ((target,), Fraction(1))
    factors = [*present, *([] if size == scale else [number(size / scale)])]
    for factor in (factor for factor in wanted if not unknowns(factor)):
        if factor not in factors:
            return
        factors.remove(factor)
    yield from _shared_out("multiply", [factor for factor in wanted if unknowns(factor)], factors, values)


def _shared_out(op: str, patterns: Sequence[Node], parts: Sequence[Node], values: Values) -> Iterator[Values]:
    """The first pattern takes some of the parts, and the others take the rest."""
    first, *others = sorted(patterns, key=lambda pattern: pattern.op == "variable")
    if not others:
        yield from matches(first, make(op, *parts) if parts else ZERO if op == "add" else ONE, values)
        return
    sizes = range(len(parts) + 1) if len(parts) <= _MOST_PARTS else (0, 1, len(parts))
    for size in sorted(sizes, key=lambda size: abs(size * len(patterns) - len(parts))):
        for taken in dict.fromkeys(combinations(parts, size)):
            rest = list(parts)
            for part in taken:
                rest.remove(part)
            for found in matches(first, make(op, *taken), values):
                yield from matches(make(op, *others), make(op, *rest), found)
