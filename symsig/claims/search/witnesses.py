"""The search for a simple witness. It counts only once the verifier has evaluated the claim there."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial

from symsig.claims.search import points
from symsig.claims.search.points import Counterexample, Point
from symsig.claims.search.valuing import Valuer
from symsig.errors import Undecided
from symsig.language.claims import Claim
from symsig.runtime.budget import limited
from symsig.verify import judge
from symsig.verify.algebra.expressions import Expr, number
from symsig.verify.bounds.enclosures import enclose
from symsig.verify.meaning.regions import Open, Region, Unvalued
from symsig.verify.rules import steps
from symsig.verify.rules.steps import Lemma, Proof

_SIMPLEST = tuple(number(Fraction(text)) for text in ("0", "1", "-1", "2", "-2", "1/2", "-1/2"))
_FURTHER = tuple(
    number(Fraction(text)) for text in ("3", "-3", "1/10", "-1/10", "5", "-5", "10", "-10", "100", "-100", "1/1000")
)
_MOST_TUPLES = 400
_MOST_LEMMAS = 200


def refutation(claim: Claim, point: Point, valuer: Valuer) -> Proof | None:
    """A proof that the claim fails at the point, if one is found."""
    values = tuple(point[name] for name in claim.variables)
    with suppress(Undecided, Counterexample):
        lemmas, _ = at_point(claim, judge.at_witness(claim, values), valuer)
        return lemmas if lemmas is None else Proof(steps.Witness(values, Proof(steps.Evident(), lemmas)))
    return None


def at_point(claim: Claim, region: Region, valuer: Valuer) -> tuple[tuple[Lemma, ...] | None, Region]:
    """The lemmas with which the claim is seen to fail there, or None if it holds."""
    lemmas: list[Lemma] = []
    question: Open | Unvalued | None = None
    for _ in range(_MOST_LEMMAS):
        try:
            if question:
                answer = partial(valuer.search.answer, nesting=0) if isinstance(question, Open) else valuer.answer
                lemma, region = answer(question, region)
                lemmas.append(lemma)
            return tuple(lemmas) if judge.in_range(claim, region) and judge.failing_link(
                claim, region
            ) else None, region
        except (Open, Unvalued) as raised:
            question = raised
    raise Undecided("the claim needs too many lemmas")


def simplest(claim: Claim, point: Point, valuer: Valuer) -> Proof | None:
    """The same, after each variable has been given a small number or a short decimal, if one will do."""
    if not (found := refutation(claim, point, valuer)):
        return None
    with suppress(Undecided):
        for name in claim.variables:
            for value in _simpler(point[name]):
                with suppress(Undecided):
                    if proof := limited(partial(refutation, claim, {**point, name: value}, valuer), 0.02):
                        found, point = proof, {**point, name: value}
                        break
    return found


def _simpler(point: Expr) -> Iterator[Expr]:
    low = enclose(point, 256).fractions()[0] if point.rational is None else point.rational
    size = math.floor(points.size(low) * math.log10(2)) + 2 if low else 0
    values = list(_SIMPLEST)
    for digits in (*range(1, 20), *range(20, 1200, 20)):
        unit = Fraction(10) ** (size - digits)
        values += (number(count * unit) for count in sorted({low // unit, -(-low // unit)}, key=abs))
        if point in values or (point.rational is None and digits > (16 if point.op == "root" else 4)):
            break
    return itertools.takewhile(lambda value: value != point, dict.fromkeys(values))


def simple_points(claim: Claim) -> Iterator[Point]:
    """Simple values of all the variables, the simplest first."""
    choices = (*_SIMPLEST, *_FURTHER)

    def tuples() -> Iterator[Point]:
        for top in range(len(choices)):
            for picks in itertools.product(range(top + 1), repeat=len(claim.variables)):
                if top in picks:
                    yield {name: choices[k] for name, k in zip(claim.variables, picks, strict=True)}

    return itertools.islice(tuples(), _MOST_TUPLES)
