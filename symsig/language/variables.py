"""Finds the variable of a formula, and checks what is left over once its names are resolved."""

from __future__ import annotations

from collections.abc import Container, Mapping
from dataclasses import replace
from types import MappingProxyType

from symsig.errors import InputError
from symsig.language.calls import tables
from symsig.language.names import vocabulary
from symsig.language.resolving import Binding, Resolver
from symsig.syntax.parsing.parser import decimal_comma
from symsig.syntax.terms import Call, Function, Items, Let, Name, Power, Term, Text
from symsig.syntax.traversal import check_extent, names, walk

_LOOKUPS = MappingProxyType({"ACT2FN": "hf:", "get_activation": "hf:", "Activation": "keras:"})


class UnusedValue(InputError):
    """A value is given for a name that is no parameter of the formula."""


def explicit_function(term: Term, source: str, given: Mapping[str, Term], resolver: Resolver | None = None) -> Term:
    """The explicit term, in x, of a formula, a definition or a name. Every given value must be used."""
    resolver = resolver or Resolver(source)
    outside = {name: Binding(value, is_outside=True) for name, value in given.items()}
    scope = dict(outside)
    term = named_function(term)
    if isinstance(term, Function):
        variable = _declared_variable(term, source, given)
        for name, default in term.parameters:
            if name in given or name == variable:
                continue
            if default is not None:
                scope[name] = Binding(resolver.resolve(default, scope))
            elif vocabulary.constant(name):
                raise InputError(f"{name} is a constant. Give the parameter another name.", source, term.span)
        body = term.body
    else:
        variable, body = _implied_variable(term, given), term
    if variable in given:
        raise InputError(f"{variable} is the variable of this function, and takes no value.", source, term.span)
    scope[variable] = Binding(Name("x"), is_outside=True, pinned=frozenset({"x"} - {variable}))

    explicit = resolver.resolve(body, scope, outermost=not isinstance(term, Function))
    check_extent(explicit, source)
    check_leftovers(explicit, source)
    free = parameters_of(explicit)
    if free and not any(node.name == "x" for node in names(explicit)):
        raise InputError(_no_variable(free[0].name, explicit), source, free[0].span)
    for name, binding in outside.items():
        if not binding.is_used:
            raise UnusedValue(_unused_value(name, explicit), source)
    return explicit


def explicit_constant(term: Term, source: str, resolver: Resolver | None = None) -> Term:
    """The explicit term of a formula that must have no variable and no parameter."""
    explicit = (resolver or Resolver(source)).resolve(term, {"x": Binding(Name("x"), is_outside=True)})
    check_extent(explicit, source)
    check_leftovers(explicit, source)
    for node in names(explicit):
        if node.name not in ("e", "pi"):
            message = f"'{node.name[:40]}' has no value. Type a number such as 0.5, 1e-6 or sqrt(2)."
            raise InputError(message, source, node.span)
    return explicit


def parameters_of(term: Term) -> list[Name]:
    """The first occurrence of each name that has no value, in the order of the text."""
    first: dict[str, Name] = {}
    for node in sorted(names(term), key=lambda node: node.span or (0, 0)):
        if node.name not in ("x", "e", "pi"):
            first.setdefault(node.name, node)
    return list(first.values())


def named_function(term: Term) -> Term:
    """Reads the ways to name a function that are no formula: `"gelu"`, `ACT2FN["gelu_new"]` and `relu^2`."""
    match term:
        case Text(text) if vocabulary.function_name(text) or vocabulary.refusal(text):
            return Name(text, span=term.span)
        case Call(name, (Text(text),), ()) if name.rpartition(".")[2] in _LOOKUPS and text.isidentifier():
            prefix = "tf.keras." if name.startswith("tf.") else _LOOKUPS[name.rpartition(".")[2]]
            return Call(prefix + text, (), span=term.span)
        case Power(Call(arguments=()) as call):
            return replace(term, base=replace(call, arguments=(Name("x", span=call.span),)))
    return term


def _declared_variable(function: Function, source: str, given: Mapping[str, Term]) -> str:
    declared = [name for name, _ in function.parameters]
    if "x" in declared:
        return "x"
    defined = {node.name for node in walk(function) if isinstance(node, Let)}
    open_names = [name for name, default in function.parameters if default is None and name != "self"]
    unvalued = [name for name in open_names if name not in given and name not in defined]
    for candidates in (open_names, unvalued, [name for name in unvalued if name in vocabulary.VARIABLE_NAMES]):
        if len(candidates) == 1:
            return candidates[0]
    raise InputError("It is not clear which argument is the variable. Call it x.", source, function.span)


def _implied_variable(term: Term, given: Mapping[str, Term]) -> str:
    """x, unless there is no x and exactly one name without a value is a usual name for a variable."""
    used = {node.name for node in names(term)}
    valued = {node.name for node in walk(term) if isinstance(node, Let)} | set(given)
    if isinstance(term, Call) and (entry := vocabulary.entry_named().get(vocabulary.function_name(term.name) or "")):
        valued |= set(entry.parameters)
    candidates = (used & vocabulary.VARIABLE_NAMES) - valued
    return candidates.pop() if "x" not in used and len(candidates) == 1 else "x"


def check_leftovers(term: Term, source: str, accepted: Container[str] = ()) -> None:
    """Refuses what resolving has left that is neither a number nor a usable name."""
    if isinstance(term, Name) and (reason := vocabulary.refusal(term.name)):
        raise InputError(reason, source, term.span)
    if isinstance(term, Name) and _is_qualified(term.name):
        raise InputError(vocabulary.unknown_name(term.name), source, term.span)
    for node in walk(Items((term,))):
        if isinstance(node, Text):
            raise InputError("Quoted text is not a number. Remove the quotation marks.", source, node.span)
        for stray in (part for part in tables.numbers_of(node) if isinstance(part, Items)):
            message = "These brackets must hold exactly one value. A list stands only in interp or polyval, as it is."
            raise decimal_comma(source, stray.span) or InputError(message, source, stray.span)
        if (
            isinstance(node, Name)
            and node.name not in accepted
            and (reason := vocabulary.unusable_parameter(node.name))
        ):
            raise InputError(reason, source, node.span)


def _is_qualified(name: str) -> bool:
    """Whether a name starts with a library or a framework."""
    return ("." in name or ":" in name) and not name.endswith((".inf", ".nan"))


def _no_variable(name: str, term: Term) -> str:
    if isinstance(term, Name) or vocabulary.refusal(name) or (len(name) > 2 and vocabulary.role(name) == "unknown"):
        return vocabulary.unknown_name(name)
    return "The formula has no x, and it is not clear which name is the variable. Type it in x, or as f(z) = ..."


def _unused_value(name: str, term: Term) -> str:
    message = f"A value is given for {name}, but the formula has no such parameter."
    if free := parameters_of(term):
        return f"{message} It has {', '.join(node.name for node in free[:10])}."
    for node in walk(term):
        entry = vocabulary.entry_named().get(node.name) if isinstance(node, Call) else None
        if entry and name in entry.parameters:
            return f"{message} To pass it on, type {entry.name}(x, {name}={name})."
        if entry and entry.parameters and node is term:
            return f"{message} {entry.name} has {', '.join(entry.parameters)}."
    return f"{message} Remove the value."
