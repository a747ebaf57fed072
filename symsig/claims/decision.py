"""Deciding a claim. The search proposes a proof or a witness, and the verdict is the verifier's."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Literal, TypeVar

import sympy

from symsig.activation.reading.sources import given_values
from symsig.certified.expressions import constants
from symsig.claims.account import explanation, gaps
from symsig.claims.account.explanation import Step
from symsig.claims.search import points
from symsig.claims.search.attempts import Search
from symsig.claims.search.covering import Covering
from symsig.claims.terms import point_masses
from symsig.claims.terms.evaluator import TermValues
from symsig.claims.terms.exact_values import value_of
from symsig.claims.terms.settings import Settings
from symsig.claims.terms.translation import Translator
from symsig.errors import InputError, Undecided
from symsig.language.claims import Claim, Link, Unsupported, read_claim
from symsig.numerals import decimals
from symsig.runtime.budget import Budget
from symsig.syntax import to_text
from symsig.syntax.terms import Term
from symsig.values import Value, expression_text
from symsig.verify import judge
from symsig.verify.algebra import printing
from symsig.verify.algebra.expressions import Expr
from symsig.verify.certificates import NEGATION, Certificate
from symsig.verify.rules import steps
from symsig.verify.rules.steps import Proof

Verdict = Literal["proved", "refuted", "unknown"]
Progress = Callable[[str, float], None]
T = TypeVar("T")


@dataclass(frozen=True)
class DecisionRecord:
    """`left` and `right` are the sides at the witness, or of a claim without variables.

    The verdict rests on the `assumed` statements, which the verifier could not redo. For an unknown claim, `remaining`
    lists the regions that are not settled, and `agreeing_digits` says how far the sides were seen to agree.
    """

    verdict: Verdict
    claim: str
    witness: dict[str, str] | None = None
    left: Value | None = None
    right: Value | None = None
    steps: tuple[Step, ...] = ()
    reason: str | None = None
    remaining: tuple[str, ...] = ()
    agreeing_digits: int | None = None
    assumed: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    certificate: Certificate | None = field(default=None, compare=False, repr=False)


Result = TypeVar("Result", bound=DecisionRecord)


def decide(
    source: str | Term,
    settings: Settings | None = None,
    parameters: Mapping[str, object] | None = None,
    progress: Progress | None = None,
    kind: type[Result] = DecisionRecord,  # type: ignore[assignment]
    explains: bool = True,
) -> Result:
    """Raises `InputError` for a text that is no claim. Unless it `explains`, a proof has no steps, sides or notes."""
    try:
        claim = read_claim(source, given_values(parameters or {}))
    except Unsupported as failure:
        return kind("unknown", source if isinstance(source, str) else to_text(source), reason=failure.message)
    text = source.strip() if isinstance(source, str) and not parameters else claim.text
    job = _Job(claim, text, (settings or Settings.of()).fitted(claim.text), explains)
    return kind(**vars(job.decision(progress or (lambda *_: None))))


class _Job:
    """`text` spells the claim without any value from outside."""

    def __init__(self, claim: Claim, text: str, settings: Settings, explains: bool) -> None:
        self.claim, self.text, self.settings, self.explains = claim, text, settings, explains
        self.values = TermValues(claim.source, settings)
        self.budget = Budget(settings.seconds)

    def _counted(self, work: Callable[[], T], share: float = 1) -> T:
        try:
            return self.budget.attempt(work, share)
        except RecursionError:
            raise Undecided("the formula's derivatives are nested too deeply") from None

    def decision(self, progress: Progress) -> DecisionRecord:
        search = Search(self.claim, self.values)
        progress("searching", 0)
        try:
            proof = self._counted(search.run, 0.8)
            if search.covering is None:
                raise Undecided("the search did not start")
            progress("verifying", 0.8)
            decision = self._judged(proof, search.covering) if proof else self._unknown(search.covering)
            return self._with_extras(decision) if self.explains or not proof else decision
        except Undecided as failure:
            reason = f"the proof was not verified: {failure}" if isinstance(failure, judge.Rejected) else str(failure)
            return DecisionRecord(
                "unknown", self.claim.text, reason=reason, remaining=("the whole range",) * bool(self.claim.variables)
            )

    def _judged(self, proof: Proof, covering: Covering) -> DecisionRecord:
        judgement = self._counted(lambda: judge.judge(self.claim, proof))
        certificate = Certificate(NEGATION * (judgement.verdict == "refuted") + self.text, proof)
        decision = DecisionRecord(
            judgement.verdict, self.claim.text, assumed=judgement.assumed, certificate=certificate
        )
        if isinstance(proof.step, steps.Witness) and judgement.failing:
            return self._at_witness(decision, judgement.failing, proof.step.values)
        if not covering.shown:
            names = ", ".join(self.claim.variables)
            message = f"No value of {names} is in this range, so the claim says nothing. Type the lower end first."
            raise InputError(message, self.claim.source, self.claim.conditions[0].span)
        if self.explains:
            with suppress(Undecided):
                decision = replace(decision, steps=self._counted(lambda: explanation.argument(covering), 0.5))
        return decision

    def _at_witness(self, decision: DecisionRecord, link: Link, values: tuple[Expr, ...]) -> DecisionRecord:
        witness = {name: _point_text(value) for name, value in zip(self.claim.variables, values, strict=True)}
        left = right = self.settings.accuracy.unknown("it was not computed")
        relation = ""
        with suppress(Undecided, InputError):
            point = {name: Translator().to_sympy(value, {}) for name, value in zip(witness, values, strict=True)}
            left, right, side = self._counted(lambda: self._sides(link, point), 0.7)
            relation = "" if side is None else f", since left {'<=>'[1 + side]} right"
        place = ", ".join(f"{name} = {text}" for name, text in witness.items())
        step = Step(place or "sides", f"{link.text} fails{relation}")
        return replace(decision, witness=witness or None, left=left, right=right, steps=(step,))

    def _sides(self, link: Link, point: Mapping[str, sympy.Expr]) -> tuple[Value, Value, int | None]:
        """At more digits than were asked for, if it takes that to tell them apart; and the sign of left − right."""
        accuracy, side = self.settings.accuracy, None
        exact = [self.values.value(part, point) for part in link.sides]
        if not any(map(constants.is_infinite, exact)) and (gap := constants.enclose(exact[0] - exact[1])).sign:
            needed = 3 + math.ceil((constants.enclose(exact[0]).exponent - abs(gap).lower.exponent) * math.log10(2))
            accuracy = replace(accuracy, digits=max(accuracy.digits, min(needed, 2000)))
        with suppress(Undecided):
            side = constants.compare(*exact)
        return value_of(exact[0], accuracy), value_of(exact[1], accuracy), side

    def _with_extras(self, decision: DecisionRecord) -> DecisionRecord:
        """The sides of a claim without variables, and the notes."""
        if not self.claim.variables and len(self.claim.links) == 1 and not decision.left:
            try:
                left, right, _ = self._counted(lambda: self._sides(self.claim.links[0], {}), 0.7)
                decision = replace(decision, left=left, right=right)
            except (Undecided, InputError) as failure:
                if isinstance(failure, InputError) and decision.verdict == "unknown":
                    raise  # such as a σ that is not positive: it says more than unknown does
        with suppress(Undecided):
            terms = [link.comparison for link in self.claim.links]
            decision = replace(decision, notes=self._counted(lambda: point_masses.notes(terms, self.values)))
        return decision

    def _unknown(self, covering: Covering) -> DecisionRecord:
        reason, digits = gaps.reason(covering), None
        with suppress(Undecided, InputError):
            digits = self._counted(lambda: self._agreement(covering), 0.5)
        if digits:
            where = " at a point that was tried" if self.claim.variables else ""
            reason = f"the sides agree to {digits} digits{where}, which proves nothing; no identity shows them equal"
        return DecisionRecord(
            "unknown", self.claim.text, reason=reason, remaining=gaps.regions(covering), agreeing_digits=digits
        )

    def _agreement(self, covering: Covering) -> int | None:
        """The digits to which the sides agree, if they cannot be told apart at a point that is left open."""
        gap = next((gap for gap in covering.gaps if gap.link), None)
        if gap is None or gap.link is None:
            return None
        point = covering.complete(points.some_point(gap.region), gap.region)
        values = {name: Translator().to_sympy(value, {}) for name, value in point.items()}
        left, right = (self.values.value(side, values) for side in gap.link.sides)
        if constants.is_infinite(left) or constants.is_infinite(right):
            return None
        difference = constants.enclose(left - right, 128 if self.claim.variables else self.settings.most_bits)
        if difference.sign or difference.is_zero:
            return None
        size = abs(constants.enclose(left))
        digits = math.floor(((size.lower.exponent - 1 if size.sign else 0) - difference.exponent) * math.log10(2))
        return digits if digits >= 10 else None


def _point_text(point: Expr) -> str:
    """Exact: a decimal where the point is one."""
    value: Fraction | None = point.rational
    if value is not None and (numeral := decimals.terminating(value.numerator, value.denominator, 2000)) is not None:
        return str(numeral)
    with suppress(Undecided):
        return expression_text(Translator().to_sympy(point, {}))
    return printing.text(point)
