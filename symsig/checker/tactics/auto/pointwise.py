"""Hints that compare means because their terms compare at every value of the Gaussians."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations, islice, product

from symsig.checker.kernel import expectation
from symsig.checker.kernel.nodes import COMPARISONS, CONNECTIVES, ONE, ZERO, G, Node, equal, make, number, replaced
from symsig.checker.kernel.normal import normal, polynomial
from symsig.checker.tactics.auto import in_hand
from symsig.checker.tactics.auto.hints import Hint, Searcher
from symsig.checker.tactics.auto.spelling import call
from symsig.checker.tactics.matching import atoms

_MOST_CANDIDATES = 10
_UNITS = (ONE, G * G, number(Fraction(1, 3)) * G * G * G * G)  # each has the mean 1


def factors_of(mean: Node) -> tuple[Node, ...]:
    """Those of a mean of one product without constants, which is what any step reduces the others to."""
    match polynomial(mean.args[0]):
        case ((factors, 1),) if all(factor.gaussians for factor in factors):
            return factors
    return ()


def averaged(searcher: Searcher, formula: Node) -> Hint | None:
    return searcher.hint(
        call("expect", formula), lambda prover: prover.discharged(expectation.monotone(prover.prove(formula)))
    )


def ordered(searcher: Searcher, left: Node, right: Node) -> Hint | None:
    """The order of two means, if that of their terms is the same everywhere."""
    if normal(left) == normal(right):
        return None
    below, above = averaged(searcher, make("<=", left, right)), averaged(searcher, make("<=", right, left))
    return (below and above and averaged(searcher, equal(left, right))) or below or above


def bounds(searcher: Searcher, mean: Node) -> Iterator[Hint | None]:
    """Compares a mean with 0, and with what the facts in hand put in the place of a function's value."""
    term, factors = mean.args[0], factors_of(mean)
    if all(factor.op == "gaussian" for factor in factors):
        return
    yield ordered(searcher, term, ZERO)
    values = [atom for atom in atoms([term]) if atom.op == "apply" and atom.gaussians]
    hints = in_hand.instances(searcher, values)
    gaps = dict.fromkeys(normal(gap) for hint in hints for gap in gaps_in(hint.fact))
    candidates = [other for gap in gaps for other in _replacements(term, factors, values, gap)]
    if len(factors) == 2 and factors[0] == factors[1]:  # between two bounds, a square lies below its chord
        ends = [images[factors[0]] for gap in gaps for images in _solved(gap, factors[:1])]
        candidates += [factors[0] * (low + high) - low * high for low, high in combinations(ends[:3], 2)]
    for other in islice(dict.fromkeys(map(normal, candidates)), _MOST_CANDIDATES):
        if found := ordered(searcher, term, other):
            yield found
        else:
            most = size(other)
            yield from (averaged(searcher, make("<=", *sides)) for sides in ((term, most), (-most, term)))


def projections(searcher: Searcher, mean: Node) -> Iterator[Hint | None]:
    """Bessel's inequality for a mean square: what is left after taking out the parts along 1 and G is a square too."""
    factors = factors_of(mean)
    if mean.args[0].gaussians == {G} and factors[::2] == factors[1::2] and set(factors) != {G}:
        base = make("multiply", *factors[::2])
        rest = base - make("mean", base) - make("mean", G * base) * G
        yield averaged(searcher, make("<=", ZERO, rest * rest))


def size(term: Node) -> Node:
    """|term|, with the constants of a product apart from its Gaussians."""
    match polynomial(term):
        case ((factors, c),):
            parts = [[u for u in factors if bool(u.gaussians) == is_random] for is_random in (False, True)]
            return make("multiply", number(abs(c)), *(abs(make("multiply", *part)) for part in parts if part))
    return abs(term)


def gaps_in(formula: Node) -> Iterator[Node]:
    """Terms whose sign a formula speaks of. For |t| <= u they are t - u and t + u."""
    if formula.op in CONNECTIVES:
        yield from (gap for part in formula.args[formula.op == "implies" :] for gap in gaps_in(part))
    elif formula.op in COMPARISONS:
        left, right = formula.args
        if is_size(left):
            for bound in dict.fromkeys((_without_abs(right), right)):
                yield from (left.args[2] - bound, left.args[2] + bound)
        else:
            yield left - right


def is_size(term: Node) -> bool:
    """Whether the term is |t|, with t as its last argument."""
    return term.op == "if" and normal(term) == normal(abs(term.args[2]))


def _without_abs(term: Node) -> Node:
    """A product with the same square."""
    if is_size(term):
        return term.args[2]
    return make("multiply", *map(_without_abs, term.args)) if term.op == "multiply" else term


def _solved(gap: Node, values: Sequence[Node]) -> Iterator[dict[Node, Node]]:
    """What each of the values is where the gap is 0, if it is a summand of the gap."""
    for monomial, c in polynomial(gap):
        if len(monomial) == 1 and monomial[0] in values:
            yield {monomial[0]: normal(monomial[0] - gap * number(1 / c))}


def _replacements(term: Node, factors: Sequence[Node], values: Sequence[Node], gap: Node) -> Iterator[Node]:
    """What the term would be if the gap were 0."""
    yield from (replaced(term, images) for images in _solved(gap, values))
    for monomial, c in polynomial(gap):
        rest, random = list(factors), [factor for factor in monomial if factor.gaussians]
        if set(random) & set(values) and all(random.count(u) <= rest.count(u) for u in random):
            for factor in random:
                rest.remove(factor)
            cofactor = make("multiply", number(1 / c), *rest)
            if len(random) == len(monomial):
                yield term - cofactor * gap


def integrands(goal: Node) -> Iterator[Node]:
    """For a goal that is linear in its means: terms of which the goal speaks by their mean alone.

    A constant is the mean of itself, and also of itself times G^2, G^4/3 or (G1 - G2)^2/2.
    """
    for gap in gaps_in(goal):
        random, constants = list[Node](), list[Node]()
        for monomial, c in polynomial(gap):
            means = [factor for factor in monomial if factor.op == "mean"]
            others = make("multiply", number(c), *(factor for factor in monomial if factor.op != "mean"))
            if len(means) > 1 or others.gaussians:
                return
            (random if means else constants).append(others * means[0].args[0] if means else others)
        gaussians = sorted(make("add", *random).gaussians, key=lambda gaussian: gaussian.key)
        spreads = [(u - v) * (u - v) / number(2) for u, v in combinations(gaussians, 2)]
        for units in islice(product((ONE, *spreads) if spreads else _UNITS, repeat=len(constants)), 9 if random else 0):
            yield normal(make("add", *random, *(c * unit for c, unit in zip(constants, units, strict=True))))
