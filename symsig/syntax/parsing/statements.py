"""Builds one term from a sequence of statements: definitions, assignments, `if ... return`, and `where`.

Indentation is not read. That is safe because every branch must end in `return` and branches do not nest.
"""

from __future__ import annotations

import graphlib
from dataclasses import dataclass, replace
from typing import Any, Literal

from symsig.errors import InputError
from symsig.syntax.limits import MAX_DEPTH
from symsig.syntax.parsing.adjacency import Group
from symsig.syntax.parsing.automaton import Place
from symsig.syntax.parsing.expressions import Expressions
from symsig.syntax.terms import Call, Conditional, Function, Let, Name, Ranged, Term
from symsig.syntax.traversal import Span, too_deep, walk


@dataclass(frozen=True)
class _Statement:
    kind: Literal["def", "if", "elif", "else", "result", "return", "assign", "where"]
    value: Term
    span: Span
    name: str = ""


class Statements(Expressions):
    def _function(self, positional: tuple[Term, ...], defaults: Any, body: Term, span: Span) -> Function:
        parameters: list[tuple[str, Term | None]] = []
        for parameter in positional:
            if not isinstance(parameter, Name):
                message = "A definition takes plain names, as in f(x) = x*tanh(x). Type == to compare."
                raise InputError(message, self.source, parameter.span)
            parameters.append((parameter.name, None))
        parameters += defaults
        if not parameters or len(dict(parameters)) < len(parameters):
            raise InputError("A function needs a variable, and names each argument once: f(x).", self.source, span)
        return Function(tuple(parameters), self._settled(body), span=span)

    def function(self, span: Place, parts: list[Any]) -> Term:
        header = self.group(span, parts[:1])
        return self._function(header.arguments, header.keywords, parts[1], span)

    def arrow(self, span: Place, parts: list[Term]) -> Term:
        header = parts[0] if isinstance(parts[0], Group) else Group((parts[0],))
        return self._function(header.arguments, header.keywords, parts[1], span)

    def function_opener(self, span: Place, parts: list[Any]) -> _Statement:
        name, header = parts
        function = self._function(header.arguments, header.keywords, Name(name), span)
        return _Statement("def", function, span, str(name))

    def if_opener(self, span: Place, parts: list[Term]) -> _Statement:
        return _Statement("if", self._settled(parts[0]), span)

    def elif_opener(self, span: Place, parts: list[Term]) -> _Statement:
        return _Statement("elif", self._settled(parts[0]), span)

    def else_opener(self, span: Place, parts: list[Term]) -> _Statement:
        return _Statement("else", Name("True"), span)

    def result(self, span: Place, parts: list[Term]) -> _Statement:
        return _Statement("result", self._settled(parts[0]), span)

    def ranged(self, span: Place, parts: list[Any]) -> _Statement:
        claim, condition = self._settled(parts[0]), self._settled(parts[2])
        return _Statement("result", Ranged(claim, condition, span=claim.span), claim.span)

    def returned(self, span: Place, parts: list[Term]) -> _Statement:
        return _Statement("return", self._settled(parts[0]), span)

    def assignment(self, span: Place, parts: list[Term]) -> _Statement:
        target, value = parts
        if isinstance(target, Name):
            return _Statement("assign", self._settled(value), target.span, target.name)
        if isinstance(target, Call) and not target.name.startswith("."):
            function = self._function(target.arguments, target.keywords, value, span)
            return _Statement("assign", function, target.span, target.name + "'" * target.primes)
        message = "Only a name or f(x) can stand before =. Type the formula alone, or == to compare."
        raise InputError(message, self.source, target.span)

    def where(self, span: Place, parts: list[Term]) -> _Statement:
        return replace(self.assignment(span, parts), kind="where")

    def line(self, span: Place, parts: list[_Statement]) -> list[_Statement]:
        return parts

    def start(self, span: Place, parts: list[list[_Statement]]) -> Term:
        pending = [statement for line in parts for statement in line][::-1]
        if len(pending) > 2 * MAX_DEPTH:
            raise too_deep(self.source, pending[0].span)
        statements: list[_Statement] = []
        while pending:
            statement = pending[-1]
            if statement.kind == "def" and isinstance(statement.value, Function):
                pending.pop()
                function = replace(statement.value, body=_block(pending, statement, self.source))
                statements.append(replace(statement, kind="assign", value=function))
            elif statement.kind in ("if", "elif", "else"):
                statements.append(replace(statement, kind="result", value=_block(pending, statement, self.source)))
            else:
                statements.append(pending.pop())
        return _assembled(statements, self.source)


def _block(pending: list[_Statement], opener: _Statement, source: str, in_branch: bool = False) -> Term:
    """Consumes statements up to the `return` that ends a function or a branch."""
    statement = pending.pop() if pending else None
    if statement and statement.kind == "return":
        return statement.value
    if statement and statement.kind == "assign":
        return Let(statement.name, statement.value, _block(pending, opener, source, in_branch), span=statement.span)
    if statement and statement.kind == "if" and not in_branch:
        then = _block(pending, statement, source, in_branch=True)
        if pending and pending[-1].kind == "elif":
            pending[-1] = replace(pending[-1], kind="if")
        elif pending and pending[-1].kind == "else":
            opener = pending.pop()
        return Conditional(statement.value, then, _block(pending, opener, source), span=statement.span)
    message = (
        "A function is read as assignments and if, elif and else branches that each end in return, with no if inside "
        "an if. Rewrite it so, or type: a if condition else b."
    )
    raise InputError(message, source, (statement or opener).span)


def _used(term: Term) -> set[str]:
    return {node.name for node in walk(term) if isinstance(node, Name | Call)}


def _main_statement(statements: list[_Statement], source: str) -> int:
    """The bare formula if there is one, else the last definition that no other statement uses."""
    results = [index for index, statement in enumerate(statements) if statement.kind in ("result", "return")]
    if len(results) > 1:
        message = "This is a second formula. Give one at a time, or join the lines with an operator."
        raise InputError(message, source, statements[results[1]].span)
    definitions = [index for index, statement in enumerate(statements) if statement.kind == "assign"]
    if not results and not definitions:
        raise InputError("The formula is missing. Type it first: a*x where a = 2.", source, statements[0].span)
    if results:
        return results[0]
    uses = [_used(statement.value) for statement in statements]
    unused = [i for i in definitions if not any(statements[i].name in used for used in uses[:i] + uses[i + 1 :])]
    return (unused or definitions)[-1]


def _assembled(statements: list[_Statement], source: str) -> Term:
    index = _main_statement(statements, source)
    main, before, after = statements[index], statements[:index], statements[index + 1 :]
    if main.name == "x" and "x" not in _used(main.value):
        raise InputError("x is the variable, and takes no value. Type a formula in x.", source, main.span)

    late = {statement.name: statement for statement in after}
    for statement in after:
        if late[statement.name] is not statement or any(statement.name == earlier.name for earlier in before):
            raise InputError(f"{statement.name} is given two values. Keep one.", source, statement.span)
    needs = {name: sorted(_used(statement.value) & late.keys()) for name, statement in late.items()}
    try:
        ordered = [late[name] for name in graphlib.TopologicalSorter(needs).static_order()]
    except graphlib.CycleError as cycle:
        name = cycle.args[1][0]
        raise InputError(f"{name} is defined by itself. Give it a value.", source, late[name].span) from None

    # A late definition goes first, where the early ones can use it, unless it needs one of them.
    first: list[_Statement] = []
    last: list[_Statement] = []
    for statement in ordered:
        (last if _used(statement.value) & {other.name for other in before + last} else first).append(statement)

    function = main.value if isinstance(main.value, Function) else None
    body = function.body if function else main.value
    for statement in reversed(first + before + last):
        if function and dict(function.parameters).get(statement.name) is not None:
            raise InputError(f"{statement.name} is given two values. Keep one.", source, statement.span)
        body = Let(statement.name, statement.value, body, span=statement.span)
    return replace(function, body=body) if function else body
