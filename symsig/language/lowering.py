"""An explicit term to a core term, by writing out every definition. Nothing is simplified, so domains are kept.

A core term has numbers, x, pi and parameters; sums, negations, products, quotients and powers; comparisons,
conditionals and derivatives; and calls of `mathematical.PRIMITIVES`, `min` and `max`, the last two with two arguments.
"""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction

from symsig.language.calls import tables
from symsig.language.calls.operations import is_condition
from symsig.language.calls.saturation import Saturation
from symsig.language.names import conventions, mathematical
from symsig.language.names.vocabulary import definition
from symsig.syntax.limits import MAX_WRITTEN_SIZE
from symsig.syntax.terms import Call, Conditional, Derivative, Function, Logic, Name, Number, Power, Term
from symsig.syntax.traversal import Span, check_extent, children, map_children, size_limit, too_large, too_many_entries

_CORE_CALLS = mathematical.PRIMITIVES | {"min", "max"}


def lower(explicit: Term, source: str) -> Term:
    """Works from a stack, since definitions inside definitions can go far deeper than the limit that refuses them."""
    lowered: dict[int, Term] = {}
    rewritten: dict[int, Term] = {}  # also keeps every node alive, so that no id is used twice
    stack, has_tables, saturation = [explicit], False, Saturation(_unfolded)
    while stack:
        node = stack[-1]
        if id(node) not in rewritten:
            has_tables |= _is_table(node)
            rewritten[id(node)] = _rewritten(source, node) if (capped := saturation.of(node)) is node else capped
        step = rewritten[id(node)]
        parts = children(node) if step is node else [step]
        if pending := [part for part in parts if id(part) not in lowered]:
            stack.extend(pending)
            continue
        stack.pop()
        if step is not node:
            lowered[id(node)] = lowered[id(step)]
        elif id(node) not in lowered:
            is_kept = all(lowered[id(part)] is part for part in parts)
            lowered[id(node)] = node if is_kept else map_children(node, lambda part: lowered[id(part)])
        if len(lowered) > (MAX_WRITTEN_SIZE if has_tables else 3 * size_limit(source)):
            raise (too_many_entries if has_tables else too_large)(source, explicit.span)
    check_extent(lowered[id(explicit)], source, has_tables)
    return lowered[id(explicit)]


def _is_table(term: Term) -> bool:
    return isinstance(term, Call) and term.name in tables.NAMES and not term.primes


def _unfolded(term: Term) -> Term:
    return term if _is_table(term) else _rewritten("", term)


def _rewritten(source: str, term: Term) -> Term:
    """One step towards a core node; the node itself if it is one."""
    span = term.span
    match term:
        case Name("e"):
            return Call("exp", (_number(1, span),), span=span)
        case Power(Name("e"), exponent):
            return Call("exp", (exponent,), span=span)
        case Call() if _is_table(term):
            return tables.written_out(term, source)
        case Logic():
            return _conditional(term)
        case Call(primes=primes, arguments=(argument,)) if primes:
            inner = replace(term, arguments=(Name("x", span=span),), primes=primes - 1)
            return Derivative(inner, argument, span=span)
        case Call("min" | "max", arguments) if len(arguments) > 2:
            halves = arguments[: len(arguments) // 2], arguments[len(arguments) // 2 :]
            return replace(
                term, arguments=tuple(half[0] if len(half) == 1 else replace(term, arguments=half) for half in halves)
            )
        case Call(name, arguments) if name not in _CORE_CALLS:
            function = definition(mathematical.DERIVED[name]) if name in mathematical.DERIVED else None
            if isinstance(function, Function):
                return conventions.instance(
                    function.body, dict(zip(dict(function.parameters), arguments, strict=True)), span
                )
            return conventions.written_out(term)
    return term


def _conditional(term: Logic) -> Term:
    """Python's rules: `a and b` is b where a is not zero, and `a or b` is a there. b is looked at only if needed."""
    span = term.span
    first, *rest = term.operands
    if term.operator == "not":
        return Conditional(first, _number(0, span), _number(1, span), span=span)
    others = rest[0] if len(rest) == 1 else replace(term, operands=tuple(rest))
    if term.operator == "and":
        return Conditional(first, others, _number(0, span), span=span)
    return Conditional(first, _number(1, span) if is_condition(first) else first, others, span=span)


def _number(value: int, span: Span) -> Number:
    return Number(Fraction(value), span=span)
