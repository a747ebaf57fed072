"""Replays the steps of one proof. Each step acts on the innermost goal that is still open."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

from symsig.checker.elaboration.propositions import Quantified
from symsig.checker.elaboration.scope import ScriptScope
from symsig.checker.elaboration.scripts import ScriptLine
from symsig.checker.kernel import calculus, logic
from symsig.checker.kernel.logic import Theorem, arith
from symsig.checker.kernel.nodes import FALSE, Node, Refused, X, curve
from symsig.checker.kernel.solver import DoesNotFollow
from symsig.checker.replay.folding import Folder, uses_in
from symsig.checker.replay.logbook import AUTO, SORRY, LeftToDo, Logbook, admitted
from symsig.checker.replay.outcomes import Failure, Found
from symsig.checker.tactics import derived_rules
from symsig.checker.tactics.auto import finder, spelling
from symsig.checker.tactics.context import UNSETTLED
from symsig.checker.tactics.prover import Prover
from symsig.checker.tactics.reasons import Lookup, Reasons, existence
from symsig.errors import InputError
from symsig.syntax.terms import Call, Name, Term
from symsig.syntax.traversal import walk

T = TypeVar("T")

_MOST_VALUES_SHOWN = 24
_ON_THE_GOAL = ("fix", "suppose", "take")
_UNKNOWN_FACT = admitted(FALSE)  # stands for an unnamed fact that could not be read, so that no step is blamed for it


@dataclass(frozen=True)
class State:
    """A goal with what may be used for it. `closers` turn its proof into that of the goal as it was first set.

    After a step has failed, `unread` holds the names that it would have given, and the goal may be lost.
    """

    goal: Node
    scope: ScriptScope
    prover: Prover
    logbook: Logbook
    named: Mapping[str, Theorem] = field(default_factory=dict)
    closers: tuple[Callable[[Theorem], Theorem], ...] = ()
    unread: frozenset[str] = frozenset()
    is_lost: bool = False

    def with_fact(self, label: str | None, theorem: Theorem) -> State:
        """A fact without a name counts as cited by every later step."""
        if label is None:
            return replace(self, prover=self.prover.citing([theorem]))
        if label in self.named:
            raise Refused(f"{label} is already the name of a fact")
        prover = replace(self.prover, hand=(*self.prover.hand, *derived_rules.parts(theorem)))
        return replace(self, prover=prover, named={**self.named, label: theorem})

    def with_goal(self, goal: Node, closer: Callable[[Theorem], Theorem]) -> State:
        return replace(self, goal=goal, closers=(*self.closers, closer))

    def says(self, word: str, reasons: Sequence[Call]) -> bool:
        """Whether a reason is this word of the checker's. A fact or a theorem of that name comes first."""
        return Call(word, ()) in reasons and word not in self.named and word not in self.logbook.taken

    def closed(self, theorem: Theorem) -> Theorem:
        for closer in reversed(self.closers):
            theorem = closer(theorem)
        return theorem


@contextmanager
def reported(number: int, state: State | None = None, what: str = "") -> Iterator[None]:
    """Turns whatever stops a step into a `Failure` that shows the goal and the facts in hand."""
    setbacks = state.prover.setbacks if state else []
    setbacks.clear()
    try:
        yield
    except (Refused, InputError, RecursionError, *UNSETTLED) as error:
        is_open = any(isinstance(cause, (RecursionError, *UNSETTLED)) for cause in (error, *setbacks))
        message = (
            "the step is nested too deeply" if isinstance(error, RecursionError) else getattr(error, "message", error)
        )
        notes = [*getattr(error, "__notes__", ()), *(_setback(cause) for cause in setbacks if cause is not error)]
        is_left = isinstance(error, LeftToDo)
        failure = Failure(number, f"{what}{message}", is_open, notes=tuple(dict.fromkeys(notes)), is_left_to_do=is_left)
        failure = replace(failure, cause=error.with_traceback(None))
        model = error.model if isinstance(error, DoesNotFollow) else {}
        raise (_showing(failure, state, model) if state else failure) from None


def _setback(cause: Exception) -> str:
    return " ".join([f"On the way: {cause}.", *getattr(cause, "__notes__", ())[-1:]])


def _showing(failure: Failure, state: State, model: Mapping[Node, str]) -> Failure:
    text = Folder(uses_in(state.logbook.block), state.scope).text
    standing = [text(fact.conclusion) for fact in state.prover.cited if fact != _UNKNOWN_FACT]
    named = [f"{label}: {text(fact.conclusion)}" for label, fact in state.named.items()]
    values = [(text(node), value) for node, value in model.items() if node.sort == "r"][:_MOST_VALUES_SHOWN]
    return replace(failure, goal=text(state.goal), facts=(*standing, *named), model=tuple(values))


def by_reasons(state: State, reasons: Sequence[Call], lookup: Lookup, line: ScriptLine) -> Theorem:
    """The goal of a state in one step. The variables of its leading quantifiers may be used in the reasons."""
    _refuse_sorry(state, reasons)
    typed = [part for term in line.terms for part in walk(term) if isinstance(part, Quantified)]
    state = replace(state, closers=())
    is_whole = any(reason.name == "cite" or (reason.name == "certify" and not reason.arguments) for reason in reasons)
    is_whole |= state.says(AUTO, reasons) and not any(reason.arguments or reason.keywords for reason in reasons)
    while state.goal.op in (*derived_rules.UNIVERSAL, "implies") and not is_whole and not _is_cited(state, reasons):
        if state.goal.op == "implies":
            if state.goal.args[0].gaussians:
                break
            state = _supposing(state, None)
            continue
        name = state.goal.hint.partition("#")[0]
        is_visible = name not in state.scope.names or any(name in part.names for part in typed)
        state = _fixing(state, name if is_visible else None)
    given = Reasons(state.scope, state.named, lookup)
    if state.says(AUTO, reasons):
        prover = given.applied(state.prover, [reason for reason in reasons if reason.name != AUTO])
        return state.closed(by_auto(replace(state, prover=prover), line.number))
    return state.closed(given.prove(state.prover, state.goal, reasons))


def by_auto(state: State, number: int, step: str | None = None) -> Theorem:
    """For a goal that no line of the block states, `step` is a line that would."""
    logbook = state.logbook
    logbook.has_auto = True
    theorem, found = finder.found(state.prover, state.goal, state.named, logbook.shelves)
    steps, reasons = spelling.parted(found)
    if step and reasons:
        steps = tuple(spelling.as_steps(step, found))
    new = tuple(each for each in steps if not any(each in earlier.steps for earlier in logbook.found))
    if new or not step:
        logbook.found.append(Found(number, None if step else reasons, new))
    return theorem


def _refuse_sorry(state: State, reasons: Sequence[Call]) -> None:
    if state.says(SORRY, reasons):
        raise LeftToDo("this step is left to do, by sorry")


def _is_cited(state: State, reasons: Sequence[Call]) -> bool:
    return not any(reason.arguments or reason.keywords for reason in reasons) and bool(state.prover.in_hand(state.goal))


def _fixing(state: State, name: str | None) -> State:
    goal, prover = state.goal, state.prover
    variable = state.scope.variable(name or goal.hint.partition("#")[0], goal.op == "all_functions")
    if goal.op == "all":
        prover = replace(prover, variables=(*prover.variables, variable))
    state = replace(state, scope=state.scope.with_name(name, variable) if name else state.scope, prover=prover)
    body = goal(variable if goal.op == "all" else curve(variable(X)))
    return state.with_goal(body, partial(derived_rules.generalized, goal, variable))


def _supposing(state: State, label: str | None) -> State:
    premise, conclusion = state.goal.args
    return state.with_fact(label, logic.assume(premise)).with_goal(conclusion, partial(logic.discharge, premise))


def _fix(state: State, line: ScriptLine) -> State:
    for name in line.names:
        state.scope.with_new_name(name, FALSE)
        if state.goal.op == "tends":
            goal, definition = state.goal, calculus.limit(*state.goal.args)
            state = state.with_goal(definition.conclusion.args[1], partial(_from_facts, goal, [definition]))
        if state.goal.op not in derived_rules.UNIVERSAL:
            raise Refused(f"the goal does not start with 'for all', so {name} cannot be fixed")
        state = _fixing(state, name)
        if state.goal.op == "implies" and state.goal.args[0].is_plain and not state.goal.args[0].gaussians:
            state = _supposing(state, None)
    return state


def _from_facts(goal: Node, facts: Sequence[Theorem], last: Theorem) -> Theorem:
    return arith(goal, [*facts, last])


def _suppose(state: State, line: ScriptLine) -> State:
    """The premise of an implication, or else the opposite of the goal, from which `false` is then to follow."""
    goal, stated = state.goal, state.scope.formula(line.formula)
    premise, rest = goal.args if goal.op == "implies" else (derived_rules.negated(goal), FALSE)
    fact = state.prover.citing([logic.assume(premise)]).prove(stated)
    return state.with_fact(line.label, fact).with_goal(rest, lambda end: arith(goal, [logic.discharge(premise, end)]))


def _take(state: State, line: ScriptLine) -> State:
    for term in line.terms:
        goal = state.goal
        if not derived_rules.is_existential(goal):
            raise Refused("the goal does not start with 'exists'")
        value = state.scope.real(term) if goal.args[0].op == "all" else state.scope.function(term)
        state = state.with_goal(
            derived_rules.negated(goal.args[0](value)), partial(derived_rules.witnessed, goal, value)
        )
    return state


def _obtain(state: State, line: ScriptLine, lookup: Lookup) -> State:
    _refuse_sorry(state, line.reasons or ())
    if state.says(AUTO, line.reasons or ()):
        raise Refused("auto needs a goal; prove 'have name: exists ...' by it, and obtain the values from that fact")
    prover = Reasons(state.scope, state.named, lookup).applied(state.prover, line.reasons or ())
    fact = existence(prover, state.prover)
    for name in line.names:
        if not derived_rules.is_existential(fact.conclusion):
            raise Refused(f"the reasons promise fewer values than are named, so none is left for {name}")
        universal = fact.conclusion.args[0]
        variable = state.scope.variable(name, universal.op == "all_functions")
        chosen = derived_rules.negated(universal(variable if universal.op == "all" else curve(variable(X))))
        state = replace(state, scope=state.scope.with_new_name(name, variable))
        state = state.with_goal(state.goal, partial(derived_rules.without_choice, fact, variable, chosen))
        fact = logic.assume(chosen)
    return state.with_fact(line.label, prover.citing([fact]).prove(state.scope.formula(line.formula)))


def replay(state: State, lines: Sequence[ScriptLine], lookup: Lookup, last_number: int) -> tuple[Theorem, State]:
    """The proof of a state's goal, and the state at its last step. A missing last `qed` has no reasons.

    A step that fails goes into the logbook, and what it states is admitted for the steps after it.
    """
    goal, waiting = state.goal, list[tuple[State, ScriptLine]]()
    if not lines or lines[-1].keyword != "qed" or lines[-1].indent > lines[0].indent:
        lines = [*lines, ScriptLine(last_number, "qed", "")]
    for index, line in enumerate(lines):
        if line.keyword == "have" and line.reasons is None and lines[index + 1].indent > line.indent:
            waiting.append((state, line))
            state = _tried(state, line, partial(_opening, state, line)) or replace(state, is_lost=True)
        elif line.keyword != "qed":
            state = _tried(state, line, partial(_stepped, state, line, lookup)) or _past(state, line)
        elif waiting:
            proof = _tried(state, line, partial(_finished, state, line, lookup))
            outer, opening = waiting.pop()
            proved = proof and _tried(outer, opening, partial(outer.with_fact, opening.label, proof))
            state = proved or _past(outer, opening)
        else:
            proof = _tried(state, line, partial(_finished, state, line, lookup))
            if index + 1 < len(lines):
                raise Failure(line.number, "the proof ends here, and more steps follow")
            return proof or admitted(goal), state
    raise Failure(waiting[-1][1].number if waiting else last_number, "this proof has no 'qed' of its own")


def _tried(state: State, line: ScriptLine, step: Callable[[], T]) -> T | None:
    """None if the step fails, or if it cannot be judged because of an earlier failure."""
    needs_goal = line.keyword in (*_ON_THE_GOAL, "qed")
    if not (state.is_lost and needs_goal) and not (state.unread and state.unread & _mentioned(line)):
        with state.logbook.going_on(), reported(line.number, state):
            return step()
    return None


def _mentioned(line: ScriptLine) -> set[str]:
    terms: list[Term] = [*line.terms, *(line.reasons or ()), *(assignment.body for assignment in line.assignments)]
    return {part.name for term in terms for part in walk(term) if isinstance(part, Name | Call)}


def _past(state: State, line: ScriptLine) -> State:
    """The state after a step that did not go through."""
    state = replace(state, is_lost=state.is_lost or line.keyword in _ON_THE_GOAL)
    if line.keyword in ("have", "suppose", "obtain"):
        with suppress(Refused, InputError, RecursionError, *UNSETTLED):
            scope = state.scope
            called = {part.name for part in walk(line.formula) if isinstance(part, Call)}
            for name in line.names:
                scope = scope.with_new_name(name, scope.variable(name, name in called))
            return replace(state, scope=scope).with_fact(line.label, admitted(scope.formula(line.formula)))
    names = {*line.names, *(assignment.name for assignment in line.assignments), *filter(None, [line.label])}
    state = replace(state, unread=state.unread | names)
    return state if line.label or line.keyword in ("let", "take") else state.with_fact(None, _UNKNOWN_FACT)


def _opening(state: State, line: ScriptLine) -> State:
    return replace(state, goal=state.scope.formula(line.formula), closers=(), is_lost=False)


def _finished(state: State, line: ScriptLine, lookup: Lookup) -> Theorem:
    return state.closed(by_reasons(state, line.reasons or (), lookup, line))


def _stepped(state: State, line: ScriptLine, lookup: Lookup) -> State:
    if line.keyword == "let":
        (assignment,) = line.assignments
        return replace(state, scope=state.scope.with_new_name(assignment.name, state.scope.meaning(assignment)))
    if line.keyword == "have":
        inner = _opening(state, line)
        with reported(line.number, inner):
            return state.with_fact(line.label, _finished(inner, line, lookup))
    if line.keyword == "obtain":
        return _obtain(state, line, lookup)
    return {"fix": _fix, "suppose": _suppose, "take": _take}[line.keyword](state, line)
