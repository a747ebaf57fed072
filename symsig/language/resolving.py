"""A typed term to an explicit one: the variable is x, values are put in, and every call has its own name.

An explicit term depends on no framework and no definition in the text, so printing it shows what was read.

A definition by `where` abbreviates a formula, so under a derivative its x is the x that is differentiated by. The
argument of a function keeps the meaning that it has at the call. Where a binder would change that, the text is refused.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from symsig.errors import InputError
from symsig.language.calls import operations, tables
from symsig.language.calls.arguments import INPUT, CallSite, truth_value
from symsig.language.calls.frameworks import Path, split_path
from symsig.language.names import conventions, vocabulary
from symsig.syntax.limits import MAX_DEPTH, MAX_PRIMES, MAX_WRITTEN_SIZE
from symsig.syntax.scoping import Captured, free_variables, is_free, substituted
from symsig.syntax.terms import Call, Derivative, Expectation, Function, Items, Let, Logic, Name, Term, Text
from symsig.syntax.traversal import (
    Extents,
    Span,
    map_children,
    placed,
    size_limit,
    too_deep,
    too_large,
    too_many_entries,
)

_STEPS_PER_ENTRY = 8


@dataclass
class Binding:
    """What a name stands for: an explicit term, or a function of the text together with its scope.

    The value rests on the meaning that the `pinned` names had where it was made, inside `depth` binders. The text
    defines it at `span`.
    """

    value: Term
    scope: Mapping[str, Binding] = field(default_factory=dict)
    is_outside: bool = False
    is_used: bool = False
    pinned: frozenset[str] = frozenset()
    depth: int = 0
    span: Span = None


Scope = Mapping[str, Binding]


class _Binder(NamedTuple):
    """Its variable is `typed` in the text, and `name` in the result. Unless it `captures`, no outer `name` enters."""

    typed: str
    name: str
    captures: bool


class Resolver:
    """Resolves one formula. It counts its steps, since functions defined in the text can call each other.

    A name shares its value with every use. So the sizes are counted too, before anything passes over a shared value.
    """

    def __init__(self, source: str) -> None:
        self.source = source
        self._steps = 0
        self._entries = 0  # the steps that lists are granted
        self._extents = Extents(source)
        self._held = 0  # the size of the names and calls that have been resolved, and are not yet part of another
        self._pieces = 0  # the size that the tables will have
        self._depth = 0
        self._binders: list[_Binder] = []
        self._pins: list[frozenset[str]] = []  # of every binding that has been used, in order

    def resolve(self, term: Term, scope: Scope, outermost: bool = False) -> Term:
        """At the `outermost` place a function needs no argument, and takes parameters from the scope."""
        self._spend(1, term.span)
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise too_deep(self.source, term.span)
        held = self._held
        resolved = self._resolved(term, scope, outermost)
        self._depth -= 1
        if isinstance(term, Name | Call):
            self._held = held + self._extents.checked(resolved)
            if self._held > MAX_WRITTEN_SIZE:
                raise (too_many_entries if self._entries else too_large)(self.source, term.span)
        return resolved

    def _spend(self, steps: int, span: Span) -> None:
        self._steps += steps
        if self._steps > 2 * size_limit(self.source) + self._entries:
            raise too_large(self.source, span)

    def _resolved(self, term: Term, scope: Scope, outermost: bool) -> Term:
        match term:
            case Name(name) if outermost and _is_function(name, scope):
                return self._call(Call(name, (), span=term.span), scope, outermost)
            case Name():
                return self._name(term, scope)
            case Call():
                return self._call(term, scope, outermost)
            case Let():
                return self._let(term, scope, outermost)
            case Function():
                raise InputError("A function cannot stand here. Type its formula in x.", self.source, term.span)
            case Expectation():
                message = "An expectation cannot stand in this formula. It is for the commands eval and prove."
                raise InputError(message, self.source, term.span)
            case Derivative(_, argument):
                return Derivative(self._differentiated(term, scope), self.resolve(argument, scope), span=term.span)
            case Items(items):
                self._entries = min(self._entries + _STEPS_PER_ENTRY * len(items), MAX_WRITTEN_SIZE)
        resolved = map_children(term, lambda child: self.resolve(child, scope))
        return self._logic(resolved) if isinstance(resolved, Logic) else resolved

    def _differentiated(self, term: Derivative, scope: Scope) -> Term:
        """Without an x, the function is in the name that is the point, or in the variable of the whole formula."""
        free = free_variables(term.function)
        own = [name for name in free if term.argument == Name(name) or _is_variable(scope.get(name))]
        return self._bound(term.function, scope, own[0] if len(own) == 1 and "x" not in free else "x")[0]

    def _bound(
        self, body: Term, scope: Scope, typed: str, name: str = "x", outermost: bool = False
    ) -> tuple[Term, frozenset[str]]:
        """A term under a binder, whose variable is then called `name`; and the names that are pinned in it."""
        self._binders.append(_Binder(typed, name, captures=typed == name))
        first_use = len(self._pins)
        variable = Binding(Name(name), is_outside=True, pinned=frozenset({name} - {typed}), depth=len(self._binders))
        resolved = self.resolve(body, {**scope, typed: variable}, outermost)
        self._binders.pop()
        if typed != name:  # definitions made earlier still hold the name as it was typed
            resolved = self._renamed(resolved, typed, name)
        return resolved, frozenset().union(*self._pins[first_use:])

    def _renamed(self, term: Term, typed: str, name: str) -> Term:
        try:
            return substituted(term, {typed: Name(name, span=term.span)})
        except Captured:
            raise self._two_meanings(typed, name, term.span) from None

    def _two_meanings(self, used: str, name: str, span: Span) -> InputError:
        subject = f"This {name} is" if used == name else f"{used} depends on {name}, which is"
        message = f"{subject} from outside, and {name} has another meaning here. Rename one of the two."
        return InputError(message, self.source, span)

    def _name(self, term: Name, scope: Scope) -> Term:
        name = term.name.removeprefix("self.")
        binding = scope.get(name)
        if binding is None:
            if name == "x":
                raise InputError(
                    "x is not the variable of this function. Use one name throughout.", self.source, term.span
                )
            return placed(vocabulary.constant(name) or Name(name), term.span)
        if isinstance(binding.value, Function):
            raise InputError(f"{name} is a function, and needs an argument. Type {name}(x).", self.source, term.span)
        return self._value(name, binding, term.span)

    def _value(self, name: str, binding: Binding, span: Span) -> Term:
        for binder in self._binders[binding.depth :]:
            if binder.typed in binding.pinned:
                raise self._two_meanings(name, binder.typed, span)
            if not binder.captures and is_free(binder.name, binding.value):
                raise self._two_meanings(name, binder.name, span)
        self._pins.append(binding.pinned if binding.value == Name(name) else binding.pinned | {name})
        binding.is_used = True
        if not binding.is_outside:
            return binding.value
        self._spend(self._extents.checked(binding.value) - 1, span)
        return placed(binding.value, span)

    def _let(self, term: Let, scope: Scope, outermost: bool) -> Term:
        earlier = scope.get(term.name)
        is_update = is_free(term.name, term.value) or is_free(f"self.{term.name}", term.value)
        if earlier and earlier.is_outside and not is_free("x", earlier.value) and not is_update:
            message = f"{term.name} has a value in the formula and another outside it. Keep one."
            raise InputError(message, self.source, term.span)
        first_use, held = len(self._pins), self._held
        value = term.value if isinstance(term.value, Function) else self.resolve(term.value, scope)
        self._held = held  # it counts where it is used
        pinned = frozenset().union(*self._pins[first_use:])
        binding = Binding(value, scope, pinned=pinned, depth=len(self._binders), span=term.span)
        body = self.resolve(term.body, {**scope, term.name: binding}, outermost)
        if not binding.is_used:
            message = f"{term.name} is defined, but the formula does not use it. Remove it, or check its spelling."
            raise InputError(message, self.source, term.span)
        return body

    def _logic(self, term: Logic) -> Term:
        if len(term.operands) > MAX_DEPTH:
            raise too_deep(self.source, term.span)
        word = {"&": "and", "|": "or", "~": "not"}.get(term.operator)
        for operand in term.operands if word else ():
            if not operations.is_condition(operand):
                message = f"{term.operator} applies to conditions only. Bracket each one: (x > 0) & (x < 1)."
                raise InputError(message, self.source, operand.span)
        return replace(term, operator=word or term.operator)

    def _call(self, term: Call, scope: Scope, outermost: bool) -> Term:
        held = self._held
        arguments = tuple([self.resolve(argument, scope) for argument in term.arguments])
        keywords = tuple([(name, self.resolve(value, scope)) for name, value in term.keywords])
        variable = Name("x", span=term.span)
        if term.name in scope:
            self._held = held  # the arguments count where they are used
            arguments = arguments or ((variable,) if outermost else ())
            site = CallSite(term.name, Path(term.name), arguments, keywords, self.source, term.span)
            return self._own_call(site, scope[term.name], term.primes)

        function = "sigmoid" if term.name == "sigma" else vocabulary.function_name(term.name)
        path = split_path(term.name)
        if function is None or path is None:
            name_span = term.span and (term.span[0], term.span[0] + len(term.name))
            is_spelled_out = name_span and self.source[slice(*name_span)] == term.name
            raise InputError(
                vocabulary.unknown_name(term.name), self.source, name_span if is_spelled_out else term.span
            )
        site = CallSite(function, path, arguments, keywords, self.source, term.span)
        if _lacks_input(site) and not (term.primes and arguments):
            if outermost:
                site = replace(site, arguments=(variable, *arguments))
            elif path.is_layer and arguments:
                raise site.error(f"This layer is not applied to anything. Type {term.name}(...)(x).")
        if outermost and function in vocabulary.entry_named():
            site = replace(site, keywords=keywords + self._spare_values(site, scope))
        built = _derivative(site, term.primes) if term.primes else _built(site)
        if function in tables.NAMES:
            self._pieces += tables.written_size(built, self._extents.checked)
            if self._pieces > MAX_WRITTEN_SIZE:
                raise too_many_entries(self.source, term.span)
        return built

    def _spare_values(self, site: CallSite, scope: Scope) -> tuple[tuple[str, Term], ...]:
        """The unused values that name a parameter of the call, as in `swish where beta = 2`."""
        keywords = conventions.parameter_keywords(vocabulary.entry_named()[site.function])
        spare = [name for name, binding in scope.items() if name in keywords and _is_spare(binding, site)]
        return tuple((name, self._value(name, scope[name], site.span)) for name in spare)

    def _own_call(self, site: CallSite, binding: Binding, primes: int) -> Term:
        function = binding.value
        if not isinstance(function, Function):
            raise site.error(f"{site.function} has a value, and cannot be called. Type {site.function}*(...).")
        binding.is_used = True
        required = sum(default is None for _, default in function.parameters)
        values = site.bound([name for name, _ in function.parameters], required)
        for name, default in function.parameters:
            if default is not None and name not in values:
                values[name] = self.resolve(default, binding.scope)
        if not primes:
            return self._body(function, binding.scope, values)

        first, variable = function.parameters[0][0], Name("x", span=site.span)
        point = values.pop(first)
        _check_primes(site, primes, values.values())
        self._binders.append(_Binder("", "x", captures=False))
        body = self._body(function, binding.scope, {**values, first: variable})
        self._binders.pop()
        return _nested_derivative(body, primes, point, site.span)

    def _body(self, function: Function, scope: Scope, values: Mapping[str, Term]) -> Term:
        arguments = {}
        for name, value in values.items():
            pinned = frozenset(free_variables(value) if value != Name(name) else ())
            arguments[name] = Binding(value, pinned=pinned, depth=len(self._binders))
        return self.resolve(function.body, {**scope, **arguments})


def _is_variable(binding: Binding | None) -> bool:
    """Whether a name is the variable of the formula, or of a binder around this place."""
    return binding is not None and binding.is_outside and binding.value == Name("x")


def _is_function(name: str, scope: Scope) -> bool:
    if name in scope:
        return isinstance(scope[name].value, Function)
    return vocabulary.function_name(name) is not None


def _is_spare(binding: Binding, site: CallSite) -> bool:
    """An assignment followed by a call with brackets is code, in which the call sees its arguments alone."""
    if binding.span and site.span and binding.span < site.span and "(" in site.source[slice(*site.span)]:
        return False
    return not (binding.is_used or isinstance(binding.value, Function) or is_free("x", binding.value))


def _lacks_input(site: CallSite) -> bool:
    """Whether a call only sets parameters, as `nn.SiLU()` and `leaky_relu(0.2)` do."""
    if not site.arguments:
        return not any(keyword in ("x", "input", "features") for keyword, _ in site.keywords)
    entry = vocabulary.entry_named().get(site.function)
    first = site.arguments[0]
    is_option = truth_value(first) is not None or isinstance(first, Text) or first == Name("tanh")
    if entry is None or not (entry.parameters or site.path.is_layer or is_option):
        return False
    return not is_free("x", first)


def _built(site: CallSite) -> Term:
    if site.function in operations.BUILDERS:
        return operations.BUILDERS[site.function](site)
    if site.function in vocabulary.entry_named():
        return conventions.explicit_call(site)
    slots = [INPUT, "y"] if site.function == "hypot" else [INPUT]
    values = site.bound(slots, len(slots))
    return Call(site.function, tuple(values[name] for name in ("x", "y") if name in values), span=site.span)


def _check_primes(site: CallSite, primes: int, parameters: Iterable[Term]) -> None:
    if primes > MAX_PRIMES:
        raise site.error(f"A name takes at most {MAX_PRIMES} primes.")
    if not site.arguments or any(is_free("x", parameter) for parameter in parameters):
        raise site.error("A prime differentiates by the first argument, and only that one may depend on x.")


def _derivative(site: CallSite, primes: int) -> Term:
    _check_primes(site, primes, (*site.arguments[1:], *dict(site.keywords).values()))
    variable = Name("x", span=site.span)
    function = _built(replace(site, arguments=(variable, *site.arguments[1:])))
    if isinstance(function, Call) and function.arguments == (variable,):
        return replace(function, arguments=site.arguments[:1], primes=primes)
    return _nested_derivative(function, primes, site.arguments[0], site.span)


def _nested_derivative(function: Term, order: int, point: Term, span: Span) -> Term:
    for _ in range(order - 1):
        function = Derivative(function, Name("x", span=span), span=span)
    return Derivative(function, point, span=span)
