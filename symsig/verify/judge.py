"""The verdict on a claim. A `Judgement` is made only here, once the whole proof has been followed."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from symsig.arithmetic.interval import COARSE, Interval
from symsig.errors import Undecided, Undefined
from symsig.language.claims import Claim, Link
from symsig.syntax.scoping import free_variables
from symsig.syntax.terms import Mean, Quantity, Sum, Term
from symsig.syntax.traversal import walk
from symsig.verify.algebra.expressions import Expr, number, variable
from symsig.verify.algebra.signs import signs_of
from symsig.verify.bounds.enclosures import enclose
from symsig.verify.meaning import direct, sums
from symsig.verify.meaning.evaluator import Evaluator
from symsig.verify.meaning.regions import LINE, Region
from symsig.verify.rules import steps
from symsig.verify.rules.checker import Checker
from symsig.verify.rules.moves import require
from symsig.verify.rules.steps import Proof

_SHARES = (Fraction(5, 13), Fraction(1, 97), Fraction(96, 97))  # of a cell; a kink is unlikely to lie there


class Rejected(Undecided):
    """A proof that does not establish its claim."""


@dataclass(frozen=True)
class Judgement:
    """The verdict holds if each of the `assumed` statements does. A refuted claim has a link that is `failing`."""

    verdict: Literal["proved", "refuted"]
    assumed: tuple[str, ...]
    failing: Link | None = None


def judge(claim: Claim, proof: Proof) -> Judgement:
    """Raises `Rejected`, whatever is wrong with the proof. Work and time that run out pass through."""
    checker = Checker(quantities_of(claim))
    try:
        if isinstance(proof.step, steps.Witness):
            region = checker.after_lemmas(proof.step.proof, at_witness(claim, proof.step.values))
            link = failing_link(claim, region) if in_range(claim, region) else None
            require(link, "the claim does not fail at the witness")
            _guard(claim, region, holds=False)
            return Judgement("refuted", tuple(checker.assumed), link)
        regions = (region for region, _ in checker.leaves(proof.step, checker.after_lemmas(proof, whole_space(claim))))
        stride = _stride(claim)
        for index, region in enumerate(region for region in regions if in_range(claim, region)):
            require(not failing_link(claim, region), "the claim fails on a region")
            if index % stride == 0:
                _guard(claim, region, holds=True)
    except (Undecided, KeyError, ValueError, RecursionError) as fault:  # the last three from steps that do not fit
        raise Rejected(str(fault) if isinstance(fault, Undecided) else "a step does not fit the claim") from None
    return Judgement("proved", tuple(checker.assumed))


def quantities_of(claim: Claim) -> dict[str, Quantity | Mean]:
    terms = (*claim.conditions, *(link.comparison for link in claim.links))
    return {node.label: node for term in terms for node in walk(term) if isinstance(node, Quantity | Mean)}


def whole_space(claim: Claim) -> Region:
    return Region(dict.fromkeys(claim.variables, LINE))


def at_witness(claim: Claim, values: tuple[Expr, ...]) -> Region:
    """One point, so it is not empty."""
    point = Region({})
    for value in values:
        point.require_value(point.put(value) + 0)
    return Region({}, dict(zip(claim.variables, values, strict=True)))


def evaluator_on(claim: Claim, region: Region) -> Evaluator:
    return Evaluator(region, {name: region.put(variable(name)) for name in claim.variables})


def in_range(claim: Claim, region: Region) -> bool:
    """A point at which a condition has no value is outside the range."""
    try:
        return all(map(evaluator_on(claim, region).holds, claim.conditions))
    except Undefined:
        return False


def failing_link(claim: Claim, region: Region) -> Link | None:
    """The first that fails throughout the region, or None if all hold. Raises `Undefined` if a side has no value."""
    evaluator = evaluator_on(claim, region)
    return next((link for link in claim.links if not evaluator.holds(link.comparison)), None)


def _stride(claim: Claim) -> int:
    """The guard passes over every term of a sum. So under a long sum, it looks at one in this many regions."""
    lengths = [len(node.terms) for link in claim.links for node in walk(link.comparison) if isinstance(node, Sum)]
    return max(lengths, default=0) // 4 | 1 if any(length > sums.FEW for length in lengths) else 1


def _guard(claim: Claim, region: Region, holds: bool) -> None:
    """Evaluates the claim directly at a point of the region, as a check on the algebra and on what was assumed."""
    for point in _points(region):
        truths = [_truth(link.comparison, claim, point) for link in claim.links]
        if all(_truth(condition, claim, point) for condition in claim.conditions):
            is_contradicted = False in truths if holds else all(truths)
            require(not is_contradicted, "the claim, evaluated directly at a point, contradicts the proof")
            return


def _truth(term: Term, claim: Claim, point: Region) -> bool | None:
    def quantity(node: Term) -> Interval:
        return enclose(point.value((node, tuple(point.fixed[name] for name in free_variables(node)))), COARSE)

    with suppress(Undecided):
        values: Mapping[str, Interval] = {name: enclose(point.fixed[name], 128) for name in claim.variables}
        if len(signs := signs_of(direct.enclosure(term, values, quantity, 128))) == 1:
            return 0 not in signs
    return None


def _points(region: Region) -> Iterator[Region]:
    for share in _SHARES if region.cells else _SHARES[:1]:
        with suppress(Undecided):
            point = region
            for name in region.cells:
                point = point.at(name, inside(point.cells[name].low, point.cells[name].high, share))
                share *= Fraction(6, 7)
            yield point


def inside(low: Expr, high: Expr, share: Fraction) -> Expr:
    """A point between two ends, for a share between 0 and 1."""
    if low.infinity:
        return number(2 * share - 1) if high.infinity else high - (1 / share - 1)
    return low + share / (1 - share) if high.infinity else low + (high - low) * share
