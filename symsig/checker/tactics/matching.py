"""The instances of universal facts that a goal suggests."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice, product

from symsig.checker.kernel import logic
from symsig.checker.kernel.logic import Theorem
from symsig.checker.kernel.nodes import BINDERS, Node, Refused, substituted, symbol
from symsig.checker.kernel.normal import normal

MOST_INSTANCES = 36
_specialized = lru_cache(maxsize=1 << 10)(logic.specialize)  # the steps of a proof need the same instances


def atoms(formulas: Iterable[Node], inside_means: bool = False) -> list[Node]:
    """The applications, means and sums in the normal forms of the formulas, outside every binder."""
    return list({atom.key: atom for formula in formulas for atom in _atoms(normal(formula), inside_means)}.values())


@lru_cache(maxsize=1 << 13)
def _atoms(node: Node, inside_means: bool) -> tuple[Node, ...]:
    own = [node] if node.op in ("apply", "mean", "sum", "average") else []
    if node.op not in BINDERS and (node.op != "mean" or inside_means):
        own += [atom for arg in node.args if arg.args for atom in _atoms(arg, inside_means)]
    return tuple({atom.key: atom for atom in own}.values())


def instances(fact: Theorem, ground: Sequence[Node], variables: Sequence[Node]) -> Iterator[Theorem]:
    """A variable takes the values that turn an application or a mean of the fact into one of the `ground` atoms.

    Where no atom tells, it takes each of `variables`.
    """
    (places, patterns), present = _patterns(fact.conclusion), set(ground)
    arguments = [atom.args[1] for atom in ground if atom.op in ("apply", "sum")]
    free = sorted({leaf for atom in ground for leaf in atom.variables if leaf.op == "variable"}, key=lambda v: v.key)
    pool = list(dict.fromkeys([*variables, *arguments, *free]))

    def candidates(place: Node) -> Sequence[Node]:
        own = [pattern for pattern in patterns if pattern.variables.intersection(places) == {place}]
        fitting = [value for value in pool if any(_at(pattern, place, value) in present for pattern in own)]
        return fitting or variables

    for values in islice(product(*map(candidates, places)), MOST_INSTANCES):
        try:
            instance = fact
            for value in values:
                instance = _specialized(instance, value)
        except Refused:  # the value holds a Gaussian, which a mean would capture
            continue
        yield instance


@lru_cache(maxsize=1 << 10)
def _patterns(body: Node) -> tuple[list[Node], list[Node]]:
    """A place for each variable of a universal formula, and its atoms with those places."""
    places: list[Node] = []
    while body.op == "all":
        places.append(symbol("variable", f"?{len(places)}"))
        body = body(places[-1])
    return places, atoms([body])


@lru_cache(maxsize=1 << 12)
def _at(pattern: Node, place: Node, value: Node) -> Node | None:
    try:
        return normal(substituted(pattern, {place: value}))
    except Refused:
        return None
