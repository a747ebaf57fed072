"""Gives each block its verdict. It is checked when it is first asked for, after the blocks that it refers to."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from symsig.checker.elaboration.scope import Template
from symsig.checker.kernel.logic import Theorem
from symsig.checker.kernel.nodes import Refused
from symsig.checker.replay import blocks, seams, shadowing
from symsig.checker.replay.loading import Loader, PlacedBlock
from symsig.checker.replay.logbook import Logbook, admitted
from symsig.checker.replay.outcomes import BlockVerdict, Established, Failure, Found, Outcome
from symsig.checker.replay.proof import reported
from symsig.checker.replay.shelves import Shelves
from symsig.checker.replay.suggestions import NoSuchReason, suggestions
from symsig.checker.tactics.reasons import RESERVED, Lookup, NoEarlierBlock
from symsig.errors import Undecided
from symsig.runtime.budget import Budget, OutOfTime, OutOfWork, limited
from symsig.syntax.terms import Call, Name
from symsig.syntax.traversal import walk

SECONDS_PER_BLOCK = 120.0
_WORK_PER_TRIAL = 4_000_000  # for a block that the search for a counterexample or an example makes up


class Library(Loader):
    """Remembers the outcome of each block that it has checked."""

    def __init__(self, seconds: float = SECONDS_PER_BLOCK) -> None:
        super().__init__()
        self.seconds = seconds
        self._outcomes: dict[PlacedBlock, Outcome] = {}
        self._shelves = Shelves(self, self.outcome)

    def outcome(self, entry: PlacedBlock) -> Outcome:
        needed, pending = {entry}, [entry]
        while pending:
            new = {other for other in _referred_to(pending.pop()) if other not in self._outcomes} - needed
            needed |= new
            pending += new
        for other in sorted(needed - self._outcomes.keys(), key=lambda other: other.position):
            self._outcomes[other] = self._checked(other)
        return self._outcomes[entry]

    def explained(self, entry: PlacedBlock) -> Outcome:
        """The outcome. A theorem that fails gets a counterexample, or the example that it lacks, if one is found."""
        outcome = self.outcome(entry)
        if entry.block.kind != "theorem" or outcome.failure is None:
            return outcome
        from symsig.checker.replay import trials  # loads numpy and sympy

        for lack in (failure for failure in outcome.failures if failure.lacks_example):
            if line := trials.example(entry, self._tried, self.seconds):
                outcome = _amended(outcome, lack, notes=(f"This line would do: {line}", *lack.notes))
        if outcome.failure and (refutation := trials.counterexample(entry, self._tried, self.seconds)):
            values, refuted = refutation
            outcome = _amended(outcome, outcome.failure, is_open=False, counterexample=values)
            return replace(outcome, verdict="rejected", notes=tuple(dict.fromkeys(outcome.notes + refuted.notes)))
        return outcome

    def _checked(self, entry: PlacedBlock) -> Outcome:
        """A theorem that `auto` proves gets its example by a search too, if it needs one and has none."""
        outcome = self._replayed(entry)
        if outcome.found and outcome.failures and all(failure.lacks_example for failure in outcome.failures):
            from symsig.checker.replay import trials

            if line := trials.example(entry, self._tried, self.seconds):
                other = self._replayed(replace(entry, block=trials.with_example(entry.block, line)))
                found = self._shelves.with_imports(Found(entry.block.number, None, (line,)), entry)
                return replace(other, block=entry.block, found=(*outcome.found, found)) if other.result else outcome
        return outcome

    def _tried(self, entry: PlacedBlock) -> Outcome:
        return self._replayed(entry, _WORK_PER_TRIAL)

    def _replayed(self, entry: PlacedBlock, most_work: float = math.inf) -> Outcome:
        block, uses = entry.block, list[str]()
        logbook = Logbook(block, frozenset(filter(entry.earlier, entry.names)), self._shelves.for_block(entry))
        notes = shadowing.of_statement(block, entry.notes, entry.definitions)
        if entry.hides or block.name in RESERVED:
            hidden = f"the block of that name in {entry.hides.path}" if entry.hides else "the rule of that name"
            notes += (f"From here on, {block.name} is this block, and not {hidden}.",)

        def established() -> tuple[Established, tuple[str, ...]]:
            result = blocks.establish(logbook, entry.definitions, self._lookup(entry, logbook, uses))
            with reported(block.number):
                return result, seams.notes(result.typed)

        result = None
        try:
            result, on_primes = Budget(self.seconds).attempt(lambda: limited(established, most=most_work))
        except (OutOfTime, OutOfWork) as error:
            logbook.record(Failure(block.number, str(error), is_open=True))
        except Failure as error:
            logbook.record(error)
        found = tuple(self._shelves.with_imports(each, entry) for each in logbook.found)
        if result:
            verdict: BlockVerdict = (
                "cited" if block.kind == "cite" else "proved" if block.kind == "theorem" else "refuted"
            )
            named = tuple(dict.fromkeys([*uses, *(name for each in found for name in each.lemmas)]))
            return Outcome(entry.path, block, verdict, result, uses=named, notes=notes + on_primes, found=found)
        failures = tuple(_with_suggestions(failure, entry, logbook) for failure in logbook.failures)
        verdict = "unknown" if all(failure.is_open for failure in failures) else "rejected"
        return Outcome(entry.path, block, verdict, failures=failures, notes=notes, found=found)

    def _lookup(self, entry: PlacedBlock, logbook: Logbook, uses: list[str]) -> Lookup:
        def lookup(name: str) -> tuple[Template, Theorem]:
            other = entry.earlier(name)
            if other is None and name in entry.names:
                raise NoEarlierBlock(f"{name} does not come before this block, and a proof may use only what does")
            if other is None:
                raise NoSuchReason(name)
            outcome = self._outcomes[other]
            if (
                outcome.failures
                and other.block.kind == "theorem"
                and all(each.is_left_to_do for each in outcome.failures)
            ):
                message = f"it rests on {name}, which has a step left to do ({other.path}:{other.block.number})"
                logbook.record(Failure(entry.block.number, message, is_open=True, is_left_to_do=True))
                header = blocks.read_header(Logbook(other.block), other.definitions)
                return Template(name, header.parameters, header.statement.formula), admitted(header.statement.formula)
            if outcome.result is None:
                error = Undecided if outcome.verdict == "unknown" else Refused
                raise error(f"it rests on {name}, which is {outcome.verdict} ({other.path}:{other.block.number})")
            uses.append(name)
            return outcome.result.template, outcome.result.theorem

        return lookup


def _amended(outcome: Outcome, failure: Failure, **changes: Any) -> Outcome:
    return replace(outcome, failures=tuple(replace(f, **changes) if f is failure else f for f in outcome.failures))


def _with_suggestions(failure: Failure, entry: PlacedBlock, logbook: Logbook) -> Failure:
    offers = suggestions(failure.cause, entry.block, sorted(logbook.taken), entry.definitions.keys())
    return replace(failure, notes=(*offers, *failure.notes), cause=None)


def _referred_to(entry: PlacedBlock) -> Iterator[PlacedBlock]:
    for reason in (reason for line in entry.block.lines for reason in line.reasons or ()):
        inside = [part for part in walk(reason) if isinstance(part, Name | Call)] if reason.name == "expect" else []
        for name in (reason.name, *(part.name for part in inside)):
            if other := entry.earlier(name):
                yield other
