"""Notes on a name that does not mean in a statement what a reader would take it for. No verdict depends on them."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence

from symsig.checker.elaboration.built_in import is_built_in
from symsig.checker.elaboration.propositions import IsPrimitive, IsTame, Limit, Quantified
from symsig.checker.elaboration.scope import Template
from symsig.checker.elaboration.scripts import STEPS, Assignment, Parameter, ScriptBlock
from symsig.checker.kernel.nodes import Node
from symsig.language.names.moments import MOMENTS
from symsig.syntax.scoping import is_free
from symsig.syntax.terms import Call, Name, Term
from symsig.syntax.traversal import walk

Definitions = Mapping[str, tuple[str, ...]]
"""Each name that a `define` line gives, with the notes that a statement gets by using it."""


def of_definition(
    assignment: Assignment, place: str, earlier: Definitions, shipped: Collection[str]
) -> tuple[str, ...]:
    """The notes that come with a name of the user's own. `shipped` has the names that the shipped scripts define."""
    name = assignment.name
    is_standard = name in shipped or _hidden(name, (), is_function=True)
    own = [f"{name} is defined at {place}, and is not symsig's own {name}."] if is_standard else []
    if name in earlier and not is_standard:
        own = [f"{name} is defined at {place}, and is not the {name} that is imported."]
    return (*own, *_inside(assignment.body, earlier, ()))


def of_statement(
    block: ScriptBlock, definitions: Definitions, meanings: Mapping[str, Node | Template]
) -> tuple[str, ...]:
    notes: list[str] = []
    declared: list[str] = []
    templates = (meaning for meaning in meanings.values() if isinstance(meaning, Template))
    parameters = {template.name: [parameter for parameter, _ in template.parameters] for template in templates}
    for line in block.lines:
        if line.keyword in STEPS:
            break
        for term in (*line.terms, *(assignment.body for assignment in line.assignments)):
            notes += _inside(term, definitions, declared)
            if "x" in declared and any(is_free("x", function) for function in _functions_in(term, parameters)):
                notes.append("Where a function belongs, x is its argument, and is not the x of the block.")
        parameters |= {each.name: list(each.parameters) for each in line.assignments}
        given = [(name, line.keyword == "function") for name in line.names]
        given += [(each.name, bool(each.parameters)) for each in line.assignments if line.keyword == "let"]
        for name, is_function in given:
            if hidden := _hidden(name, definitions, is_function):
                notes.append(f"{name} is given a meaning on line {line.number}, and is not {hidden}.")
            declared.append(name)
    return tuple(dict.fromkeys(notes))


def _functions_in(term: Term, parameters: Mapping[str, Sequence[Parameter]]) -> Iterator[Term]:
    """The parts that stand where a function belongs."""
    for part in walk(term):
        if isinstance(part, IsTame | IsPrimitive):
            yield part
        elif isinstance(part, Call):
            own = parameters.get(part.name, ())
            given = dict(zip((each.name for each in own), part.arguments, strict=False)) | dict(part.keywords)
            yield from (given[each.name] for each in own if each.is_function and each.name in given)


def _hidden(name: str, definitions: Collection[str], is_function: bool) -> str | None:
    """What a new name hides. A number cannot be taken for a function, since it has no arguments."""
    if name in definitions:
        return f"the {name} that is imported or defined above" if is_function else None
    is_standard = name in MOMENTS or is_built_in(name) if is_function else name == "oo"
    return f"symsig's own {name}" if is_standard else None


def _inside(term: Term, definitions: Definitions, declared: Collection[str]) -> Iterator[str]:
    for part in walk(term):
        if isinstance(part, Name | Call) and part.name not in declared:
            yield from definitions.get(part.name, ())
        bound = part.names if isinstance(part, Quantified) else (part.variable,) if isinstance(part, Limit) else ()
        for name in bound:
            is_function = isinstance(part, Quantified) and part.of_functions
            if hidden := f"the {name} of the block" if name in declared else _hidden(name, definitions, is_function):
                yield f"{name} is bound inside a formula, where it is not {hidden}."
