"""A theorem about every function, at one activation: which hypotheses hold there, and what is then established."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from typing import Literal

import sympy

from symsig.activation import Activation
from symsig.activation.reading.from_sympy import constant_term
from symsig.checker.elaboration import concrete
from symsig.checker.elaboration.derivatives import primed, written_derivative
from symsig.checker.elaboration.printing import shown_name, text
from symsig.checker.elaboration.scope import derivatives_in
from symsig.checker.instantiation import sides
from symsig.checker.kernel import logic
from symsig.checker.kernel.gate import Statement
from symsig.checker.kernel.logic import Theorem
from symsig.checker.kernel.nodes import GaveUp, Node, Refused, X, curve, make, number, substituted
from symsig.checker.kernel.normal import conjuncts
from symsig.checker.replay import seams
from symsig.checker.replay.outcomes import BlockVerdict, Established, Outcome, assumed_by
from symsig.checker.tactics.prover import Prover
from symsig.claims import Settings
from symsig.errors import InputError, Undecided
from symsig.exact.algebra.forms import Disagreement
from symsig.runtime.budget import Budget

_FAILINGS = {
    "primitive": "the function is not continuous",
    "tame": "it has no polynomial bound",
    "tends": "there is no such finite limit",
}


@dataclass(frozen=True)
class Hypothesis:
    """`text` calls the activation phi. One that is `kept` speaks of variables that are left open, and stays."""

    text: str
    status: Literal["holds", "fails", "unknown", "kept"]
    reason: str | None = None


@dataclass(frozen=True)
class Instance:
    """If the verdict is proved, the conclusion holds for the activation under the hypotheses that are kept.

    `limits` holds the variables that the activation fixes, such as its slopes, with their values. `on_primes` has
    the notes that its kinks give.
    """

    general: Outcome
    verdict: BlockVerdict
    hypotheses: tuple[Hypothesis, ...] = ()
    conclusion: Node | None = None
    limits: tuple[tuple[str, str], ...] = ()
    comparisons: tuple[sides.BothSides, ...] = ()
    on_primes: tuple[str, ...] = ()
    assumed: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.general.name

    @property
    def cites(self) -> tuple[str, ...]:
        return self.general.cites

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.general.notes, *self.on_primes)))


def subject_of(result: Established) -> Node | None:
    """The function variable that stands for the activation: the only one, or else the one called phi."""
    functions = [variable for parameter, variable in result.template.parameters if parameter.is_function]
    named = functions if len(functions) == 1 else [variable for variable in functions if shown_name(variable) == "phi"]
    return named[0] if named else None


def asks_only_regularity(statement: Statement) -> bool:
    """Whether nothing but continuity, growth and limits is asked of the functions themselves."""
    functions = {leaf for leaf in statement.formula.variables if leaf.op == "function"}
    asked = [part for part in conjuncts(make("and", *statement.hypotheses)) if part.variables & functions]
    return all(part.op in _FAILINGS and part.args[0].variables <= functions for part in asked)


def instance(outcome: Outcome, activation: Activation, settings: Settings) -> Instance:
    result = outcome.result
    if result is None or outcome.verdict != "proved" or (subject := subject_of(result)) is None:
        return Instance(outcome, outcome.verdict)
    try:
        found, values = Budget(settings.seconds).attempt(lambda: _instance(outcome, result, subject, activation))
    except (Undecided, GaveUp) as failure:
        return Instance(outcome, "unknown", (Hypothesis("the hypotheses", "unknown", str(failure)),))
    if found.verdict != "proved":
        return found
    conditions = [part for part in conjuncts(make("and", *result.statement.at(values).hypotheses)) if part.variables]
    example = {variable: value for variable, value in result.values if variable not in values and value.sort == "r"}
    try:
        logic.arith(substituted(make("and", *conditions), example))
    except (Refused, GaveUp):  # the numbers of the theorem's example need not suit this activation
        return found
    conclusion = substituted(result.statement.conclusion, values)
    try:
        return replace(found, comparisons=tuple(sides.compared(conclusion, example, activation, settings)))
    except Disagreement:
        if not outcome.cites:
            raise
        blamed = Hypothesis("what it cites", "fails", "the certified values of the two sides contradict the conclusion")
        return Instance(outcome, "rejected", (*found.hypotheses, blamed))


def _instance(
    outcome: Outcome, result: Established, subject: Node, activation: Activation
) -> tuple[Instance, Mapping[Node, Node]]:
    heads = {subject: concrete.function(activation.formula)}
    for earlier, later in derivatives_in(result.statement.formula, subject):
        heads[later] = primed(heads[earlier])
    values = {variable: curve(head(X)) for variable, head in heads.items()}
    values |= dict(_limits(make("and", *result.statement.at(values).hypotheses)))
    shown = values | {variable: curve(Node("function", data="phi" + "'" * n)(X)) for n, variable in enumerate(heads)}

    statement = result.statement.at(values)
    general = dict.fromkeys(conjuncts(make("and", *result.statement.hypotheses)))
    parts = [substituted(part, values) for part in general]
    judged = [_judged(part, text(substituted(each, shown))) for part, each in zip(parts, general, strict=True)]
    hypotheses = tuple(hypothesis for hypothesis, _ in judged)
    statuses = {hypothesis.status for hypothesis in hypotheses}
    if statuses & {"fails", "unknown"}:
        return Instance(outcome, "rejected" if "fails" in statuses else "unknown", hypotheses), values
    kept = make("and", *(part for part, (_, proof) in zip(parts, judged, strict=True) if proof is None))
    facts = [logic.instantiate(result.theorem, values), *(proof for _, proof in judged if proof)]
    theorem = logic.arith(make("implies", kept, statement.conclusion), facts)
    limits = tuple((shown_name(variable), text(value)) for variable, value in values.items() if value.sort == "r")
    on_primes = _notes_on_primes(result.typed, subject, values[subject])
    conclusion = theorem.conclusion.args[1]
    return Instance(outcome, "proved", hypotheses, conclusion, limits, (), on_primes, assumed_by(theorem)), values


def _notes_on_primes(typed: Node, subject: Node, function: Node) -> tuple[str, ...]:
    values = {subject: function}
    for primes, (earlier, later) in enumerate(derivatives_in(typed, subject), 1):
        values[later] = written_derivative(values[earlier], "phi" + "'" * primes)
    return seams.notes(substituted(typed, values))


def _is_open_limit(formula: Node) -> bool:
    return formula.op == "tends" and formula.args[1].op == "variable" and not formula.args[0].variables


def _limits(hypotheses: Node) -> Iterator[tuple[Node, Node]]:
    """The values of the variables that a hypothesis defines as finite limits, such as the slopes."""
    for part in filter(_is_open_limit, conjuncts(hypotheses)):
        limit = _limit(part.args[0])
        if isinstance(limit, sympy.Rational):
            yield part.args[1], number(Fraction(int(limit.p), int(limit.q)))
        elif not _is_missing(limit):
            yield part.args[1], concrete.constant(constant_term(limit))


_limit = lru_cache(maxsize=64)(concrete.limit)


def _is_missing(limit: sympy.Expr) -> bool:
    return limit in (sympy.nan, sympy.oo, -sympy.oo)


@lru_cache(maxsize=256)
def _judged(formula: Node, words: str) -> tuple[Hypothesis, Theorem | None]:
    failed = Hypothesis(words, "fails", _FAILINGS.get(formula.op, "it is false"))
    if _is_open_limit(formula):
        return failed, None
    if formula.variables:
        return Hypothesis(words, "kept"), None
    try:
        return Hypothesis(words, "holds"), logic.certify(formula, concrete.holds)
    except Refused:
        return failed, None
    except (Undecided, InputError) as failure:
        prover = Prover()
        proof = prover.attempt(lambda: prover.prove(formula))
        return Hypothesis(words, *(("holds", None) if proof else ("unknown", str(failure)))), proof
