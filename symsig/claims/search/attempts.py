"""The search for a verdict: one way of valuing the quantities after another, until one settles the claim."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from symsig.claims.search import witnesses
from symsig.claims.search.assuming import Engines
from symsig.claims.search.covering import Covering, Gap
from symsig.claims.search.points import Point
from symsig.claims.search.signs.strategies import SignSearch
from symsig.claims.search.valuing import Manner, Valuer
from symsig.claims.terms.evaluator import TermValues
from symsig.errors import Undecided
from symsig.language.claims import Claim
from symsig.runtime.budget import limited
from symsig.syntax.scoping import free_variables
from symsig.syntax.terms import Comparison
from symsig.syntax.traversal import walk
from symsig.verify import judge
from symsig.verify.rules.steps import Proof

_WORK_BEFORE_ASSUMING = 18_000_000


class _Refuted(Exception):
    def __init__(self, proof: Proof) -> None:
        super().__init__()
        self.proof = proof


@dataclass
class Search:
    """`covering` is that of the proof; or else of the first attempt, also after the search was cut short."""

    claim: Claim
    values: TermValues
    covering: Covering | None = None

    def run(self) -> Proof | None:
        """A proof or a refutation, for the verifier to judge."""
        try:
            if self._has_faces() and (proof := self._attempt(Manner(), 0.4, _WORK_BEFORE_ASSUMING, keeps_ends=True)):
                return proof
            self.covering = None
            for manner, share, most in self._manners():
                if proof := self._attempt(manner, share, most):
                    return proof
            with suppress(Undecided):
                limited(self._try_simple_points, 0.5)
        except _Refuted as found:
            return found.proof
        return None

    def _has_faces(self) -> bool:
        """Whether it is dear to settle the closed ends of the ranges apart from the inside."""
        parts = (part for condition in self.claim.conditions for part in walk(condition))
        has_ends = any(isinstance(part, Comparison) and part.operator in ("<=", ">=") for part in parts)
        varies = any(map(free_variables, judge.quantities_of(self.claim).values()))
        return has_ends and (len(self.claim.variables) > 1 or varies)

    def _manners(self) -> Iterator[tuple[Manner, float, float]]:
        """Each with the share of the work that it may spend, and the most."""
        if not judge.quantities_of(self.claim):
            yield Manner(), 0.9, math.inf
            return
        yield Manner(), 0.5, _WORK_BEFORE_ASSUMING
        if not self.covering or all(gap.is_hole for gap in self.covering.gaps):
            return
        if self.covering.valuer.used_closed_form and self.claim.variables:
            yield Manner(closed=False), 0.3, _WORK_BEFORE_ASSUMING / 3
        yield Manner(assumed=True), 0.6, math.inf
        if not self.claim.variables:
            yield Manner(assumed=True, bits=self.values.settings.most_bits), 0.9, math.inf
        elif any(gap.is_spent for gap in self.covering.gaps):
            yield Manner(), 0.8, math.inf

    def _attempt(self, manner: Manner, share: float, most: float, keeps_ends: bool = False) -> Proof | None:
        engines = Engines(self.values, manner.bits)
        valuer = Valuer(SignSearch(engines), engines, manner)
        covering = Covering(self.claim, valuer, partial(self._refute, valuer=valuer), keeps_ends)
        self.covering = self.covering or covering
        whole = judge.whole_space(self.claim)
        try:
            proof = limited(partial(covering.cover, whole), share, most)
        except Undecided as failure:
            covering.gaps.append(Gap(whole, failure))
        if not covering.gaps:
            self.covering = covering
            return proof
        return None

    def _try_simple_points(self) -> None:
        if self.covering:
            for point in witnesses.simple_points(self.claim):
                self._refute(point, self.covering.valuer)

    def _refute(self, point: Point, valuer: Valuer) -> None:
        if proof := witnesses.simplest(self.claim, point, valuer):
            raise _Refuted(proof)
