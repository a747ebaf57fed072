"""Takes one block through the statement gate. This module is trusted to hand the gate the statement as it is typed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial

from symsig.checker.elaboration import reminders
from symsig.checker.elaboration.derivatives import written_derivative
from symsig.checker.elaboration.printing import shown_name, text
from symsig.checker.elaboration.reminders import bare
from symsig.checker.elaboration.scope import ScriptScope, Template, derivatives_in
from symsig.checker.elaboration.scripts import STATEMENT, STEPS, VALUES, Parameter, ScriptBlock, ScriptLine
from symsig.checker.kernel import gate, logic
from symsig.checker.kernel.gate import Statement
from symsig.checker.kernel.logic import Theorem
from symsig.checker.kernel.nodes import ONE, TRUE, Node, Refused, X, curve, make, substituted
from symsig.checker.kernel.normal import conjuncts
from symsig.checker.replay.logbook import Logbook, admitted
from symsig.checker.replay.outcomes import Established, Failure
from symsig.checker.replay.proof import State, by_auto, by_reasons, replay, reported
from symsig.checker.tactics.derived_rules import is_existential, negated
from symsig.checker.tactics.prover import Prover
from symsig.checker.tactics.reasons import Lookup

# A theorem that rests on a citation and on these rules alone says no more than the citation.
_LOGIC = frozenset(["assume", "discharge", "generalize", "specialize", "instantiate", "arith", "congruence", "cite"])


@dataclass(frozen=True)
class Header:
    """The statement of a block, and the names that its lines declare. `typed` has the reminders of its formulas."""

    statement: Statement
    typed: Node
    scope: ScriptScope
    parameters: tuple[tuple[Parameter, Node], ...]
    steps: tuple[ScriptLine, ...]


def read_header(logbook: Logbook, definitions: Mapping[str, Node | Template]) -> Header:
    """Raises `Failure` if a line of the statement cannot be read. Earlier failures are left in the logbook."""
    block = logbook.block
    start = next((index for index, line in enumerate(block.lines) if line.keyword in STEPS), len(block.lines))
    scope, parameters, hypotheses, conclusion = ScriptScope(definitions), [], [], TRUE
    for line in block.lines[:start]:
        going_on = logbook.going_on if line.keyword in ("assume", "show") else nullcontext
        with going_on(), reported(line.number):
            for name in line.names:
                variable = scope.variable(name, line.keyword == "function")
                scope = scope.with_new_name(name, variable)
                parameters.append((Parameter(name, line.keyword == "function"), variable))
            if line.keyword == "let":
                scope = scope.with_new_name(line.assignments[0].name, scope.meaning(line.assignments[0]))
            elif line.keyword in ("assume", "show"):
                formula = scope.typed(line.formula, "p")
                Statement((), bare(formula))  # refuses a free Gaussian, at the line that has it
                if line.keyword == "assume":
                    hypotheses.append(formula)
                else:
                    conclusion = formula
    logbook.require_clean()
    steps = tuple(line for line in block.lines[start:] if line.keyword not in (*STATEMENT, *VALUES))
    with reported(block.number):
        typed = make("implies", make("and", *hypotheses), conclusion)
        return Header(Statement(tuple(map(bare, hypotheses)), bare(conclusion)), typed, scope, tuple(parameters), steps)


def establish(logbook: Logbook, definitions: Mapping[str, Node | Template], lookup: Lookup) -> Established:
    """Raises `Failure` unless the logbook's block holds. Earlier failures are left in the logbook."""
    block = logbook.block
    header = read_header(logbook, definitions)
    line = next(iter(block.lines_with(*VALUES)), ScriptLine(block.number, "example", ""))
    with reported(line.number):
        scope = replace(header.scope, values=values_of(header, line))
        values = {variable: bare(value) for variable, value in scope.values.items()}
        example = header.statement.premises.at(values)
        typed = substituted(header.typed, scope.values) if block.kind == "refutation" else header.typed
        numbers = [part for value in scope.values.values() for part in reminders.fixed_parts(value)]
        needs = reminders.needs([*typed.args[0].args, typed.args[1], *numbers])
        header = replace(header, statement=replace(header.statement, needs=needs))
        instance = header.statement.at(values) if block.kind == "refutation" else example
    judged = _refuted if block.kind == "refutation" else _proved
    theorem = judged(logbook, header, values, instance, scope, line, lookup)
    template = Template(block.name, () if block.kind == "refutation" else header.parameters, theorem.conclusion)
    return Established(header.statement, template, theorem, (*values.items(),), typed)


def _unless_only_cited(theorem: Theorem, proof: Theorem, block: ScriptBlock) -> Theorem:
    rules = {mark for kind, mark in proof.marks if kind == "rule"}
    if "cite" in rules and rules <= _LOGIC:
        raise Failure(
            block.number, "it only restates what it cites, so nothing is proved", is_open=True, is_only_cited=True
        )
    return theorem


def values_of(header: Header, line: ScriptLine) -> dict[Node, Node]:
    """A number that is not given is 1, a function is x, and a derivative is the formal one."""
    declared = {parameter.name: variable for parameter, variable in header.parameters}
    given: dict[Node, Node] = {}
    for assignment in line.assignments:
        stem = assignment.name.rstrip("'")
        if stem not in declared or (
            declared[stem].op == "variable" and (assignment.parameters or stem != assignment.name)
        ):
            raise Refused(
                f"{assignment.name} is not a {'function' if stem in declared else 'variable'} of the statement"
            )
        variable = Node(declared[stem].op, data=f"{declared[stem].data}{assignment.name[len(stem) :]}")
        if variable in given:
            raise Refused(f"{assignment.name} is given two values")
        scope = replace(header.scope, values=dict(given))
        if variable.op == "variable":
            given[variable] = scope.typed(assignment.body, "r")
        elif not assignment.parameters:
            given[variable] = scope.typed(assignment.body, "l")
        elif isinstance(function := scope.meaning(assignment), Node):
            given[variable] = substituted(function, given)
        else:
            raise Refused(f"{assignment.name} is a function of one number")
        if given[variable].variables:
            raise Refused(f"the value of {assignment.name} speaks of a variable that has no value yet")
    for variable in declared.values():
        given.setdefault(variable, ONE if variable.op == "variable" else curve(X))
        for earlier, later in derivatives_in(header.typed, variable):
            given.setdefault(later, written_derivative(given[earlier], shown_name(later)))
    return given


def _start(goal: Node, scope: ScriptScope, logbook: Logbook) -> State:
    return State(goal, scope, Prover(serials=scope.serials), logbook)


def _proved(
    logbook: Logbook,
    header: Header,
    values: Mapping[Node, Node],
    instance: Statement,
    at_values: ScriptScope,
    line: ScriptLine,
    lookup: Lookup,
) -> Theorem:
    block, statement = logbook.block, header.statement
    state = first = _start(statement.conclusion, header.scope, logbook)
    for assumed, hypothesis in zip(block.lines_with("assume"), statement.hypotheses, strict=True):
        with reported(assumed.number):
            state = first = state.with_fact(assumed.label, logic.assume(hypothesis))
    if source := next((cited.text for cited in block.lines_with("source")), None):
        proof = logic.cite(statement.conclusion, source, state.prover.hand)
    else:
        proof, state = replay(state, header.steps, lookup, block.lines[-1].number)

    number = next((shown.number for shown in block.lines_with("show")), block.number)
    definedness = _defined(statement, _outside_steps(state, first, statement.hypotheses), number)
    example = _hypotheses(instance, _start(TRUE, at_values, logbook), line, lookup)
    logbook.require_clean()
    with reported(number):
        theorem = gate.establish(statement, proof, definedness, values, example)
    if source:  # the rules that the gate asked for are no part of what is cited
        return logic.cite(theorem.conclusion, source, ())
    return _unless_only_cited(theorem, proof, block)


def _refuted(
    logbook: Logbook,
    header: Header,
    values: Mapping[Node, Node],
    instance: Statement,
    at_values: ScriptScope,
    line: ScriptLine,
    lookup: Lookup,
) -> Theorem:
    block = logbook.block
    goal = ~instance.conclusion if is_existential(instance.conclusion) else negated(instance.conclusion)
    first = _start(goal, at_values, logbook)
    denial, last = replay(first, header.steps, lookup, block.lines[-1].number)
    state = _outside_steps(last, first, ())
    hypotheses = _hypotheses(instance, state, line, lookup)
    number = block.lines_with("show")[0].number
    definedness = _defined(instance, state.with_fact(None, hypotheses), number)
    logbook.require_clean()
    with reported(number):
        proof = logic.arith(instance.failure, [hypotheses, denial])
        return _unless_only_cited(gate.refute(header.statement, values, proof, definedness), denial, block)


def _outside_steps(last: State, first: State, allowed: Sequence[Node]) -> State:
    """The facts of a finished proof that do not depend on anything supposed or obtained in it."""

    def kept(facts: Sequence[Theorem]) -> tuple[Theorem, ...]:
        return tuple(fact for fact in facts if fact.hypotheses.issubset(allowed))

    prover = replace(first.prover, hand=kept(last.prover.hand), cited=kept(last.prover.cited))
    named = {name: fact for name, fact in last.named.items() if kept([fact])}
    return replace(first, prover=prover, named=named, unread=last.unread)


def _defined(statement: Statement, state: State, number: int) -> Theorem:
    proofs, prover = [], state.prover
    with state.logbook.going_on():
        for need in dict.fromkeys(conjuncts(statement.definedness)):
            with reported(number, replace(state, goal=need), "the statement is not shown to be well defined: "):
                proof = prover.attempt(partial(prover.prove, need))
                if proof is None and state.logbook.has_auto:
                    proof = by_auto(replace(state, goal=need), number, f"have {text(need)}")
                proofs.append(proof or prover.citing(prover.hand).prove(need))
        return logic.arith(statement.definedness, proofs)
    return admitted(statement.definedness)


def _hypotheses(instance: Statement, state: State, line: ScriptLine, lookup: Lookup) -> Theorem:
    if line.text or line.reasons:
        what = f"the {line.keyword} does not meet a hypothesis: "
    else:
        what = "an 'example' line has to give values that meet the hypotheses; x and 1 do not: "
    goal = make("and", *instance.hypotheses)
    state = replace(state, goal=goal)
    if not state.unread:
        with state.logbook.going_on(lacks_example=not (line.text or line.reasons)), reported(line.number, state, what):
            by_hand = partial(by_reasons, state, line.reasons or (), lookup, line)
            if state.logbook.has_auto and not line.reasons:
                return state.prover.attempt(by_hand) or by_auto(
                    state, line.number, f"{line.keyword} {line.text}".strip()
                )
            return by_hand()
    return admitted(goal)
