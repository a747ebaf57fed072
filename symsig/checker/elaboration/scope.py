"""What the names of a script stand for, and so which kernel term a formula denotes. This module is trusted."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, pairwise

from symsig.checker.elaboration import built_in, reminders
from symsig.checker.elaboration.derivatives import written_derivative
from symsig.checker.elaboration.propositions import IsPrimitive, IsTame, IsWhole, Limit, Quantified
from symsig.checker.elaboration.reminders import bare, evaluating, function_of
from symsig.checker.elaboration.scripts import Assignment, Parameter
from symsig.checker.kernel.nodes import (
    EXP,
    FALSE,
    ONE,
    PI,
    TRUE,
    Node,
    Refused,
    X,
    bind,
    curve,
    equal,
    make,
    number,
    replaced,
    substituted,
    symbol,
    whole,
)
from symsig.syntax import terms, to_text
from symsig.syntax.terms import Term

_GAUSSIAN = re.compile(r"G(?:_?([1-9]))?")
_CONSTANTS = {"pi": PI, "e": EXP(ONE), "true": TRUE, "false": FALSE}
_SORT_NAMES = {"r": "a number", "p": "a formula", "l": "a function"}


@dataclass(frozen=True)
class Template:
    """A term or formula with places to fill: a definition, or the statement of a theorem."""

    name: str
    parameters: tuple[tuple[Parameter, Node], ...]
    body: Node


@dataclass(frozen=True)
class ScriptScope:
    """A name stands for a number, a formula, a function (a lambda) or a template. `values` hold a witness.

    Meanings and values keep their `reminders`, as does what `typed` gives. The other methods give bare terms.
    """

    names: Mapping[str, Node | Template] = field(default_factory=dict)
    values: Mapping[Node, Node] = field(default_factory=dict)
    serials: Iterator[int] = field(default_factory=count)
    given: frozenset[str] = frozenset()  # the names that the block gave itself, unlike those that it imports

    def variable(self, name: str, is_function: bool = False) -> Node:
        """A variable that differs from every other one of this proof, whatever its name."""
        return symbol("function" if is_function else "variable", f"{name}#{next(self.serials)}")

    def with_name(self, name: str, meaning: Node | Template) -> ScriptScope:
        if _GAUSSIAN.fullmatch(name) or name in ("E", *_CONSTANTS) or name.endswith("'"):
            raise Refused(f"{name} has a meaning of its own, and cannot be given another")
        if isinstance(meaning, Node) and meaning.sort == "h":
            meaning = curve(meaning(X))
        return ScriptScope({**self.names, name: meaning}, self.values, self.serials, self.given | {name})

    def with_new_name(self, name: str, meaning: Node | Template) -> ScriptScope:
        if name in self.given and isinstance(self.names[name], Node):
            raise Refused(f"{name} already has a meaning here; choose another name")
        return self.with_name(name, meaning)

    def meaning(self, assignment: Assignment) -> Node | Template:
        parameters = tuple((p, self.variable(p.name, p.is_function)) for p in assignment.parameters)
        inner = self
        for parameter, variable in parameters:
            inner = inner.with_name(parameter.name, variable)
        if len({parameter.name for parameter, _ in parameters}) < len(parameters):
            raise Refused(f"two parameters of {assignment.name} have one name")
        body = inner._node(assignment.body)
        if len(parameters) == 1 and parameters[0][1].op == "variable" and body.sort == "r":
            return function_of(parameters[0][1], body)
        body = evaluating([variable for _, variable in parameters if variable.op == "variable"], body)
        return Template(assignment.name, parameters, body) if parameters else body

    def real(self, term: Term) -> Node:
        return bare(self.typed(term, "r"))

    def formula(self, term: Term) -> Node:
        return bare(self.typed(term, "p"))

    def function(self, term: Term) -> Node:
        return bare(self.typed(term, "l"))

    def predicate(self, term: Term) -> Node:
        """A property of one number, by its name or as a formula in x: the formula that says it of all numbers."""
        meaning = self.names.get(term.name) if isinstance(term, terms.Name) else None
        name = meaning.parameters[0][0].name if isinstance(meaning, Template) else "x"
        if isinstance(meaning, Template):
            term = terms.Call(meaning.name, (terms.Name(name),))
        return self.formula(Quantified(True, (name,), False, None, term))

    def typed(self, term: Term, sort: str) -> Node:
        return self._at_witness(self._function(term) if sort == "l" else self._sorted(term, sort))

    def filled(self, template: Template, call: terms.Call, derivative: Callable[[Node], Node]) -> dict[Node, Node]:
        """The value of each variable of a template. A parameter that the call leaves out keeps its name."""
        return _filled(template, call, self.real, self.function, lambda f, _: derivative(f), self.names)

    def _at_witness(self, node: Node) -> Node:
        return substituted(node, self.values) if node.variables & self.values.keys() else node

    def _sorted(self, term: Term, sort: str) -> Node:
        node = self._node(term)
        if node.sort != sort:
            subject = to_text(term) if isinstance(term, terms.Name | terms.Call) else "this"
            raise Refused(f"{subject} is {_SORT_NAMES[node.sort]}, where {_SORT_NAMES[sort]} belongs")
        return node

    def _real(self, term: Term) -> Node:
        return self._sorted(term, "r")

    def _function(self, term: Term, variable: str = "x") -> Node:
        """The name of a function, or a formula in x."""
        if isinstance(term, terms.Name | terms.Call) and not getattr(term, "arguments", ()):
            meaning = self.names.get(term.name)
            is_constant = term.name in (variable, *_CONSTANTS) or _GAUSSIAN.fullmatch(term.name)
            if not is_constant and (meaning is None or (isinstance(meaning, Node) and meaning.sort == "l")):
                call = term if isinstance(term, terms.Call) else terms.Call(term.name, ())
                term = replace(call, arguments=(terms.Name(variable),))
        bound = self.variable(variable)
        return function_of(bound, self.with_name(variable, bound)._real(term))

    def _node(self, term: Term) -> Node:
        match term:
            case terms.Number(value):
                return number(value)
            case terms.Name(name):
                return self._named(name)
            case terms.Call():
                return self._called(term)
            case terms.Sum(parts) | terms.Product(parts):
                return make("add" if isinstance(term, terms.Sum) else "multiply", *map(self._real, parts))
            case terms.Negation(operand):
                return -self._real(operand)
            case terms.Quotient(numerator, denominator):
                return self._real(numerator) / self._real(denominator)
            case terms.Power(base, exponent):
                return built_in.power(self._real(base), self._real(exponent))
            case terms.Conditional(condition, then, otherwise):
                return make("if", self._sorted(condition, "p"), self._real(then), self._real(otherwise))
            case terms.Expectation(body):
                return make("mean", self._real(body))
        return self._statement(term)

    def _statement(self, term: Term) -> Node:
        match term:
            case terms.Comparison():
                return self._compared(term)
            case terms.Logic(word, operands) if word in ("not", "and", "or", "implies", "iff"):
                return make(word, *(self._sorted(operand, "p") for operand in operands))
            case Quantified():
                return self._quantified(term)
            case IsTame(function, rate):
                return make(rate, self._function(function))
            case IsWhole(count):
                return whole(self._real(count))
            case IsPrimitive(function, derivative):
                return make("primitive", self._function(function), self._function(derivative))
            case Limit(body, value, variable, side):
                f = self._function(body, variable)
                return make("tends", f if side > 0 else curve(f(-X)), self._real(value))
        raise Refused("this kind of term has no place in a script; name its parts with 'let'")

    def _compared(self, comparison: terms.Comparison) -> Node:
        operator, left, right = comparison.operator, comparison.left, comparison.right
        if operator in (">", ">="):
            operator, left, right = operator.replace(">", "<"), right, left
        if operator == "<" and "oo" not in self.names:  # an end of a range such as [0, oo)
            if right == terms.Name("oo"):
                return equal(*[self._real(left)] * 2)
            if left == terms.Negation(terms.Name("oo")):
                return equal(*[self._real(right)] * 2)
        sides = self._real(left), self._real(right)
        return ~equal(*sides) if operator == "!=" else make(operator, *sides)

    def _quantified(self, term: Quantified) -> Node:
        variables = [self.variable(name, term.of_functions) for name in term.names]
        inner = self
        for name, variable in zip(term.names, variables, strict=True):
            inner = inner.with_name(name, variable)
        body = inner._sorted(term.body, "p")
        if term.condition is not None:
            body = make("implies" if term.is_universal else "and", inner._sorted(term.condition, "p"), body)
        for name, variable in reversed(list(zip(term.names, variables, strict=True))):
            if any(str(other.data).startswith(f"{variable.data}'") for other in body.variables):
                raise Refused(f"the quantifier binds {name} but not {name}'; bind a second function for it")
            body = bind("all", variable, body) if term.is_universal else ~bind("all", variable, ~body)
        return body

    def _named(self, name: str) -> Node:
        meaning = self.names.get(name) or _CONSTANTS.get(name)
        if gaussian := _GAUSSIAN.fullmatch(name):
            return symbol("gaussian", int(gaussian[1] or 0))
        if meaning is None:
            raise built_in.Undeclared(name, f"; check its spelling, add 'real {name}', or give it an argument")
        if isinstance(meaning, Template):
            raise Refused(f"{name} takes {len(meaning.parameters)} arguments")
        return meaning

    def _called(self, call: terms.Call) -> Node:
        meaning = self.names.get(call.name)
        if isinstance(meaning, Template):
            return self._defined_call(meaning, call)
        if meaning is None:
            if (family := _GAUSSIAN.fullmatch(call.name)) and len(call.arguments) == 1:
                return self._member(int(family[1] or 0), call)
            if call.name in ("sum", "average") and call.arguments:
                return self._sum(call) if call.name == "sum" else self._average(call)
            if built_in.is_extreme(call):
                return built_in.extreme(call.name, [self._real(argument) for argument in call.arguments])
            if built_in.is_quantity(call):
                return built_in.quantity(call, self.names.keys())
            meaning = self._built_in(call)
        elif meaning.sort != "l":
            raise Refused(f"{call.name} is not a function; type {call.name}*(...) to multiply")
        elif len(call.arguments) > 1 or call.keywords:
            raise Refused(f"{call.name} takes one argument")
        for primes in range(1, call.primes + 1):
            meaning = written_derivative(meaning, call.name + "'" * primes)
        return meaning(self._real(call.arguments[0])) if call.arguments else meaning

    def _member(self, family: int, call: terms.Call) -> Node:
        index = self._real(call.arguments[0])
        if call.primes or call.keywords or index.gaussians:
            raise Refused(f"{call.name}(i) is the Gaussian with the index i; type {call.name}*(...) to multiply")
        return Node("family", data=family)(index)

    def _sum(self, call: terms.Call) -> Node:
        match call:
            case terms.Call(_, (body, terms.Comparison("<", terms.Name(name), length)), (), 0):
                index = self.variable(name)
                summand = bind("lambda", index, self.with_new_name(name, index)._real(body))
                return make("sum", summand, self._real(length))
        raise Refused("a sum over i = 0, ..., n - 1 is typed as sum(f(i), i < n)")

    def _average(self, call: terms.Call) -> Node:
        body, *chosen = map(self._real, call.arguments)
        if call.primes or call.keywords or {gaussian.op for gaussian in chosen} != {"gaussian"}:
            raise Refused("a mean over chosen Gaussians is typed as average(phi(G1 + G2), G2)")
        for gaussian in chosen:
            place = self.variable(f"g{gaussian.data or ''}")
            body = make("average", bind("lambda", place, replaced(body, {gaussian: place})))
        return body

    def _built_in(self, call: terms.Call) -> Node:
        found = built_in.function(call, self.names.keys())
        if isinstance(found, Node):
            return found
        x, settings = symbol("variable", "x"), {name: self._real(term) for name, term in found.settings.items()}
        return function_of(x, evaluating(settings.values(), ScriptScope({"x": x, **settings})._real(found.formula)))

    def _defined_call(self, template: Template, call: terms.Call) -> Node:
        if call.primes:
            raise Refused(f"{call.name} is no function of one number, so it takes no prime")
        values = _filled(template, call, self._real, self._function, written_derivative, {})
        unused = [value for variable, value in values.items() if variable not in template.body.variables]
        numbers = [part for value in unused for part in reminders.fixed_parts(value) if part.args]
        return evaluating(numbers, substituted(template.body, values))


def _filled(
    template: Template,
    call: terms.Call,
    real: Callable[[Term], Node],
    function: Callable[[Term], Node],
    derivative: Callable[[Node, str], Node],
    defaults: Mapping[str, object],
) -> dict[Node, Node]:
    names = [parameter.name for parameter, _ in template.parameters]
    given = dict(zip(names, call.arguments, strict=False)) | dict(call.keywords)
    if len(given) < len(call.arguments) + len(call.keywords) or {name.rstrip("'") for name in given} - set(names):
        raise Refused(f"{template.name} takes each of these once: {', '.join(names) or 'no arguments'}")
    values = {}
    for parameter, variable in template.parameters:
        if parameter.name not in given and parameter.name not in defaults:
            raise Refused(f"{template.name} needs a value for {parameter.name}")
        term = given.get(parameter.name, terms.Name(parameter.name))
        values[variable] = function(term) if parameter.is_function else real(term)
        for primes, (earlier, later) in enumerate(derivatives_in(template.body, variable), 1):
            named = given.get(parameter.name + "'" * primes)
            values[later] = function(named) if named else derivative(values[earlier], _primed_name(term, primes))
    return values


def _primed_name(function: Term, primes: int) -> str:
    is_name = isinstance(function, terms.Name) or (isinstance(function, terms.Call) and not function.arguments)
    return (to_text(function).removesuffix("()") if is_name else f"({to_text(function)})") + "'" * primes


def derivatives_in(node: Node, variable: Node) -> Sequence[tuple[Node, Node]]:
    """(f, f'), (f', f''), and so on, up to the highest derivative of a function variable that a node speaks of."""
    names = [str(other.data) for other in node.variables if str(other.data).rstrip("'") == variable.data]
    highest = max((name.count("'") for name in names), default=0)
    chain = [symbol(variable.op, str(variable.data) + "'" * primes) for primes in range(highest + 1)]
    return list(pairwise(chain))
