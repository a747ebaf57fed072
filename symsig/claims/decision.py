"""Deciding a claim. It is proved only by a `verifier.Proof`, and refuted only by a `goals.Refutation`."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Literal, TypeVar

from sympy import Expr

from symsig.activation.reading.sources import given_values
from symsig.certified.expressions import constants
from symsig.certified.expressions.reals import Between
from symsig.certified.smooth import Smooth
from symsig.claims.account import explanation, gaps
from symsig.claims.account.explanation import Step
from symsig.claims.account.gaps import Gap
from symsig.claims.account.wording import formula_text, point_text
from symsig.claims.regions import goals
from symsig.claims.regions.covers import Cover, Goal
from symsig.claims.regions.goals import Layout, Refutation
from symsig.claims.regions.verifier import Proof
from symsig.claims.search import witnesses
from symsig.claims.search.splitting import Counterexample
from symsig.claims.search.strategies import Search
from symsig.claims.terms import cells
from symsig.claims.terms.evaluation import value_of
from symsig.claims.terms.evaluator import Evaluator
from symsig.claims.terms.measured import Average
from symsig.claims.terms.settings import Settings
from symsig.errors import InputError, Undecided
from symsig.language.claims import Claim, Link, Unsupported, read_claim
from symsig.runtime.budget import Budget
from symsig.syntax import to_text
from symsig.syntax.scoping import free_variables
from symsig.syntax.terms import Mean, Quantity, Term
from symsig.syntax.traversal import walk
from symsig.values import Value

Verdict = Literal["proved", "refuted", "unknown"]
Progress = Callable[[str, float], None]
T = TypeVar("T")


@dataclass(frozen=True)
class Decision:
    """`left` and `right` are the sides at the witness, or of a claim without variables.

    For an unknown claim, `remaining` lists the regions that are not settled, and `agreeing_digits` says how far the
    sides of an identity were seen to agree.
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


def decide(
    source: str | Term,
    settings: Settings | None = None,
    parameters: Mapping[str, object] | None = None,
    progress: Progress | None = None,
) -> Decision:
    """Raises `InputError` for a text that is no claim."""
    try:
        claim = read_claim(source, given_values(parameters or {}))
    except Unsupported as failure:
        return Decision("unknown", source if isinstance(source, str) else to_text(source), reason=failure.message)
    return _Attempt(claim, (settings or Settings.of()).fitted(claim.text), progress or (lambda *_: None)).decision()


@dataclass
class _Finding:
    """What is known of one link. It is proved if nothing is `open`."""

    layout: Layout
    evaluator: Evaluator
    covers: dict[Goal, Cover] = field(default_factory=dict)
    open: list[Gap] = field(default_factory=list)
    failure: str | None = None

    @property
    def is_complete(self) -> bool:
        return not (self.failure or self.open or self.layout.holes)


class _Refuted(Exception):
    def __init__(self, refutation: Refutation) -> None:
        super().__init__()
        self.refutation = refutation


class _Attempt:
    def __init__(self, claim: Claim, settings: Settings, progress: Progress) -> None:
        self.claim, self.settings, self.progress = claim, settings, progress
        self.evaluator = Evaluator(claim.source, settings)
        self.budget = Budget(settings.seconds)

    def _counted(self, share: float, work: Callable[[], T]) -> T:
        try:
            return self.budget.attempt(work, share)
        except RecursionError:
            raise Undecided("the formula's derivatives are nested too deeply") from None

    def decision(self) -> Decision:
        try:
            findings = [self._link(link, index) for index, link in enumerate(self.claim.links)]
        except _Refuted as outcome:
            return self._refuted(outcome.refutation)
        if all(finding.is_complete for finding in findings):
            self.progress("verifying", 0.9)
            try:
                all_goals = [goal for finding in findings for goal in finding.layout.goals]
                covers = [finding.covers[goal] for finding in findings for goal in finding.layout.goals]
                self._counted(1, lambda: Proof(all_goals, covers))
            except Undecided as failure:
                return Decision("unknown", self.claim.text, reason=f"the cover was not verified: {failure}")
            return self._with_sides(Decision("proved", self.claim.text, steps=self._steps(findings)), findings[0])
        return self._unknown(findings)

    def _link(self, link: Link, index: int) -> _Finding:
        """Closed forms come first. Without them, the sides may still be one average, or be enclosed for every σ."""
        self.progress("searching", 0.9 * index / len(self.claim.links))
        share = 0.9 if index + 1 == len(self.claim.links) else 0.5
        averages = [node for node in walk(link.comparison) if isinstance(node, Quantity | Mean)]
        may_retry = len(averages) > 1 or any(map(free_variables, averages))
        first = self._finding(link, self.evaluator, share / (1 + may_retry))
        if first.is_complete:
            return first
        with suppress(Undecided):
            if refutation := self._counted(0.3, lambda: witnesses.sampled(self.claim, link, self.evaluator)):
                raise _Refuted(refutation)
        used_forms = first.layout.forms or any(not value.has(Average) for value in self.evaluator.values.values())
        if may_retry and used_forms and not first.layout.holes:
            second = self._finding(link, Evaluator(self.claim.source, self.settings, use_forms=False), share)
            return second if second.is_complete else first
        return first

    def _finding(self, link: Link, evaluator: Evaluator, share: float) -> _Finding:
        try:
            finding = _Finding(self._counted(share, lambda: goals.layout_of(self.claim, link, evaluator)), evaluator)
        except Undecided as failure:
            return _Finding(Layout(link, None), evaluator, failure=str(failure))
        ordered = sorted(finding.layout.goals, key=lambda goal: goal.left != goal.right)
        for index, goal in enumerate(ordered):
            search = Search(goal)
            try:
                finding.covers[goal] = self._counted(share if index + 1 == len(ordered) else share / 2, search.run)
            except Counterexample as found:
                self._refute(finding, found.point)
                finding.open.append(
                    Gap(found.point, found.point, "the claim seems to fail there, but that was not shown")
                )
            except Undecided as failure:
                finding.open += [Gap(box.left, box.right, str(failure)) for box in search.remaining]
        return finding

    def _refute(self, finding: _Finding, point: Expr) -> None:
        """Raises `_Refuted` if the point is a witness."""
        link, variable = finding.layout.link, finding.layout.variable
        if point.has(Between):
            return

        def at_point() -> Refutation | None:
            values = witnesses.completed(self.claim, {variable: point} if variable else {}, finding.evaluator)
            return witnesses.refutation_at(self.claim, link, values, finding.evaluator)

        refutation = None
        with suppress(Undecided):
            if (found := self._counted(0.9, at_point)) is not None:
                refutation = found
                if variable:
                    refutation = self._counted(0.05, lambda: witnesses.simplified(found, variable, point))
        if refutation:
            raise _Refuted(refutation)

    def _sides(self, link: Link, values: Mapping[str, Expr], evaluator: Evaluator) -> tuple[Value, Value]:
        """At more digits than were asked for, if it takes that to tell them apart."""
        accuracy = self.settings.accuracy
        exact = [evaluator.value(side, values) for side in (link.comparison.left, link.comparison.right)]
        if not any(map(constants.is_infinite, exact)) and (gap := constants.enclose(exact[0] - exact[1])).sign:
            needed = 3 + math.ceil((constants.enclose(exact[0]).exponent - abs(gap).lower.exponent) * math.log10(2))
            accuracy = replace(accuracy, digits=max(accuracy.digits, min(needed, 2000)))
        return value_of(exact[0], accuracy), value_of(exact[1], accuracy)

    def _with_sides(self, decision: Decision, finding: _Finding) -> Decision:
        if not self.claim.variables and len(self.claim.links) == 1 and not finding.failure:
            with suppress(Undecided):
                sides = self._counted(1, lambda: self._sides(finding.layout.link, {}, finding.evaluator))
                return replace(decision, left=sides[0], right=sides[1])
        return decision

    def _refuted(self, found: Refutation) -> Decision:
        witness = {name: point_text(value) for name, value in found.witness.items()}
        place = ", ".join(f"{name} = {text}" for name, text in witness.items())
        left = right = self.settings.accuracy.unknown("the time limit was reached")
        with suppress(Undecided):
            left, right = self._counted(1, lambda: self._sides(found.link, found.witness, found.evaluator))
        relation = "<=>"[1 + constants.sign(goals.difference_at(found.link, found.evaluator, found.witness))]
        step = Step(place or "sides", f"{found.link.text} fails, since left {relation} right")
        return Decision("refuted", self.claim.text, witness or None, left, right, (step,))

    def _steps(self, findings: list[_Finding]) -> tuple[Step, ...]:
        steps: list[Step] = []
        with suppress(Undecided):
            for finding in findings:
                self._counted(1, lambda f=finding: steps.extend(_steps_of(f)))  # type: ignore[misc]
        return tuple(steps)

    def _unknown(self, findings: list[_Finding]) -> Decision:
        finding = next(finding for finding in findings if not finding.is_complete)
        layout, variable = finding.layout, finding.layout.variable
        open_gaps = [*gaps.of_holes(layout), *finding.open]
        reason = finding.failure or gaps.reason(open_gaps)
        if len(findings) == 1 and not finding.open and (advice := gaps.range_without_holes(layout)):
            reason += f". Leave that out, with a range such as 'for {advice}'"
        if len(self.claim.variables) > 1 and not any(hole.is_shown for hole in layout.holes):
            reason = "a claim in several variables is supported only where an identity or a simple bound settles it"
        remaining = gaps.regions(variable, open_gaps) if variable else ()
        if finding.failure and self.claim.variables:
            remaining = ("the whole range",)
        digits = None
        with suppress(Undecided, InputError):
            if finding.open and len(self.claim.variables) < 2:
                digits = self._counted(0.5, lambda: self._agreement(finding))
        if digits:
            where = " at a point that was tried" if variable else ""
            reason = f"the sides agree to {digits} digits{where}, which proves nothing; no identity shows them equal"
        decision = Decision("unknown", self.claim.text, reason=reason, remaining=remaining, agreeing_digits=digits)
        return self._with_sides(decision, finding)

    def _agreement(self, finding: _Finding) -> int | None:
        """The digits to which the sides agree, if they cannot be told apart at a point of an open goal."""
        layout = finding.layout
        goal = next(goal for goal in layout.goals if goal not in finding.covers)
        point = cells.inside(cells.inside(goal.left, goal.right), goal.right)
        values = {layout.variable: point} if layout.variable else {}
        prec = self.settings.most_bits if isinstance(goal.function, Smooth) else 128
        left = finding.evaluator.value(layout.link.comparison.left, values)
        gap = constants.enclose(goals.difference_at(layout.link, finding.evaluator, values), prec)
        if gap.sign or gap.is_zero:
            return None
        size = abs(constants.enclose(left))
        digits = math.floor(((size.lower.exponent - 1 if size.sign else 0) - gap.exponent) * math.log10(2))
        return digits if digits >= 10 else None


def _steps_of(finding: _Finding) -> Iterator[Step]:
    layout = finding.layout
    yield Step("to show", f"d {layout.link.comparison.operator} 0, for d = left - right in {layout.link.text}")
    own = set(walk(layout.link.comparison))
    for node, value in finding.evaluator.values.items():
        if node in own:
            yield Step("quantity", f"{node.label} = {explanation.value_text(value)}")
    for label, form in layout.forms.items():
        yield Step("closed form", f"{label} = {formula_text(form) or 'a long formula, which symsig derive prints'}")
    for goal in layout.goals:
        yield from explanation.goal_steps(goal, finding.covers[goal], layout.variable)
