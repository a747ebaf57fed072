"""Cases by the order of the variables, for bounds that are tight where some of them are equal."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import reduce
from itertools import combinations, pairwise

from symsig.claims.search.signs.goals import Goal, Prover
from symsig.errors import Undecided
from symsig.verify.algebra import calculus, normal_form
from symsig.verify.algebra.expressions import ONE, ZERO, Expr, expanded, product, total, variable
from symsig.verify.algebra.signs import NONNEGATIVE, NONPOSITIVE, NONZERO, NULL, plus
from symsig.verify.meaning.regions import Region
from symsig.verify.rules import steps
from symsig.verify.rules.steps import Proof

_SIDES = (NONNEGATIVE, NONPOSITIVE)


def by_order(goal: Goal, prover: Prover) -> Iterator[Proof]:
    """On each side of a line x = y on which the expression vanishes, its factors may keep their signs."""
    for first, second in combinations(sorted(goal.expr.variables), 2) if not goal.nesting else ():
        gap = variable(first) - variable(second)
        if goal.region.signs(gap) >= NONZERO and calculus.substituted(goal.expr, {first: variable(second)}) == ZERO:
            parts = (prover.prove(goal.inner(goal.expr, region=goal.region.knowing(gap, side))) for side in _SIDES)
            yield Proof(steps.Cases(gap, _SIDES, tuple(parts)))


def by_differences(goal: Goal, prover: Prover) -> Iterator[Proof]:
    """A rational function of variables that are not negative, written in the gaps between them for each order.

    All its coefficients then often have one sign. The number 1 may take a place in the order too.
    """
    atoms = [variable(name) for name in sorted(goal.expr.variables)]
    is_rational = all(part.op in ("number", "variable", "sum", "product") for part in goal.expr.nodes())
    if not is_rational or any(n.denominator > 1 for part in goal.expr.nodes() for _, n in part.factors):
        return
    top, bottom = normal_form.ratio(goal.expr, False)
    degrees = {sum(n for _, n in term.factors) for term, _ in top.terms}

    def settled(chain: list[Expr], region: Region) -> Proof:
        gaps = {f"#{index}": high - low for index, (low, high) in enumerate(pairwise([ZERO, *chain]))}
        sums = [total(map(variable, list(gaps)[: index + 1])) for index in range(len(chain))]
        values = {atom.data[0]: value for atom, value in zip(chain, sums, strict=True) if atom != ONE}
        unit = sums[chain.index(ONE)] if ONE in chain else ONE
        alike = total(t * c * unit ** (max(degrees) - sum(n for _, n in t.factors)) for t, c in top.terms)
        gathered = expanded(calculus.substituted(alike, values))
        if len({c > 0 for _, c in gathered.terms}) > 1:
            raise Undecided("the coefficients differ in sign")
        divisor = product((base, -count) for base, count in bottom.items())
        terms = tuple(calculus.substituted(term, gaps) * c * divisor for term, c in gathered.terms)
        for term in terms:
            region.require_value(term)
        if not reduce(plus, map(region.signs, terms), NULL) <= goal.allowed:
            raise Undecided("the terms do not show the sign")
        return Proof(steps.Parts(terms, (Proof(steps.Evident()),) * len(terms)))

    if all(goal.region.signs(atom) <= NONNEGATIVE for atom in atoms) and len(atoms) <= 4:
        yield _in_each_order([], [*atoms, *[ONE] * (len(degrees) > 1)], goal.region, settled)


def _in_each_order(
    chain: list[Expr], rest: list[Expr], region: Region, settled: Callable[[list[Expr], Region], Proof], place: int = 0
) -> Proof:
    """The first of `rest` is known to follow `place` members of the rising chain."""
    if not rest:
        return settled(chain, region)

    def inserted(known: Region) -> Proof:
        return _in_each_order([*chain[:place], rest[0], *chain[place:]], rest[1:], known, settled)

    if place == len(chain):
        return inserted(region)
    gap = rest[0] - chain[place]
    later = _in_each_order(chain, rest, region.knowing(gap, NONNEGATIVE), settled, place + 1)
    return Proof(steps.Cases(gap, _SIDES, (later, inserted(region.knowing(gap, NONPOSITIVE)))))
