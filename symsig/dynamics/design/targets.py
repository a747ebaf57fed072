"""Reading equations between closed terms, such as `m1 == 0` or `E[phi(G)^4] == 3*m2^2`.

Beside the terms of a claim, an equation may name a coordinate of the activation alone, and call the activation phi.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from difflib import get_close_matches

from symsig.activation.reading.sources import Reading
from symsig.dynamics.design.sensitivity import QUANTITIES
from symsig.errors import InputError
from symsig.language import claims
from symsig.language.names import vocabulary
from symsig.syntax import parse, parse_claim, to_text
from symsig.syntax.lexing.words import Role
from symsig.syntax.scoping import free_variables, substituted
from symsig.syntax.terms import (
    Comparison,
    Expectation,
    Function,
    Infinity,
    Let,
    Mean,
    Name,
    Negation,
    Quantity,
    Sum,
    Term,
)
from symsig.syntax.traversal import children, placed, walk

_SHORTHANDS = {
    **{name: name for name in QUANTITIES},
    **dict.fromkeys(("var", "variance"), "m2 - m1^2"),
    "std": "sqrt(m2 - m1^2)",
    "lip": "lipschitz",
}
_KEYS = {vocabulary.key(name): meaning for name, meaning in _SHORTHANDS.items() if name != "C"}
_ACTIVATION_NAMES = ("phi", "f")
_EXAMPLE = '"m1 == 0" or "E[phi(G)^4] == 3"'


@dataclass(frozen=True)
class Target:
    """`residual` is a core term, the left side minus the right. Its spans index `source`."""

    source: str
    text: str
    residual: Term

    @property
    def names(self) -> set[str]:
        return set(free_variables(self.residual))


def is_equation(text: str) -> bool:
    """Whether a text is one or more equations, rather than a formula or the definition of a function."""
    try:
        typed = parse_claim(text, claims.role)
    except InputError:
        return False
    while isinstance(typed, Let):
        typed = typed.body
    is_equal = all(isinstance(part, Comparison) and part.operator == "==" for part in claims.conjuncts(typed))
    return is_equal and "x" not in free_variables(claims.marked(typed))


def read_targets(source: object, given: Collection[str], activation: Reading | None = None) -> Iterator[Target]:
    """The equations of one text. Besides coordinates and the activation, they may use the names in `given`."""
    if not isinstance(source, str) or not source.strip():
        raise InputError(f"An equation is text, such as {_EXAMPLE}.")

    def role(name: str) -> Role:
        return "unknown" if _meaning(name) else "value" if name in given else claims.role(name)

    typed = parse_claim(source, role)
    offered: dict[str, Term] = {name: Name(name) for name in given if not _meaning(name)}
    if activation is not None:
        function = Function((("x", None),), placed(parse(activation.formula, role), (0, len(source))))
        offered |= {name: function for name in _ACTIVATION_NAMES if name not in given}
    explicit = claims.explicit_term(typed, source, offered, optional=True)
    if "G" in given and any(isinstance(node, Expectation) for node in walk(explicit)):
        raise InputError("G names both a parameter and the variable of a mean. Rename the parameter.", source)
    free = free_variables(claims.marked(explicit))
    meanings = {name: _term_of(node, given, source, activation is not None) for name, node in free.items()}

    for equation in claims.conjuncts(substituted(explicit, meanings)):
        if not isinstance(equation, Comparison) or equation.operator != "==":
            raise InputError(f"This is not an equation. Type one such as {_EXAMPLE}.", source, equation.span)
        difference = Sum((equation.left, Negation(equation.right, span=equation.right.span)), span=equation.span)
        residual = claims.core_term(difference, source, frozenset((*given, *QUANTITIES)))
        _check_closed(residual, source)
        target = Target(source, to_text(equation), residual)
        if not target.names:
            raise InputError("This equation has no coordinate and no parameter in it.", source, equation.span)
        yield target


def _check_closed(term: Term, source: str) -> None:
    """Refuses a quantity that varies with the x or G around it, and an infinity that ends no interval."""
    for node in walk(term):
        if isinstance(node, Quantity | Mean) and free_variables(node).keys() & {"x", "G"}:
            raise InputError("A quantity in an equation cannot vary with the x or G around it.", source, node.span)
    pending = [term]
    while pending:
        if isinstance(node := pending.pop(), Infinity):
            raise InputError("Both sides of an equation are finite. inf may only end an interval.", source, node.span)
        has_ends = isinstance(node, Quantity) and node.name in claims.WITH_ENDS
        pending += children(node)[:1] if has_ends else children(node)


def _meaning(name: str) -> str | None:
    return "C" if name == "C" else _KEYS.get(vocabulary.key(name))


def _term_of(node: Name, given: Collection[str], source: str, has_activation: bool) -> Term:
    """What a name without a definition stands for."""
    name, meaning = node.name, _meaning(node.name)
    if meaning and name in given:
        raise InputError(f"{name} names both a parameter and a coordinate. Rename the parameter.", source, node.span)
    if meaning and not has_activation:
        raise InputError(f"{name} needs a function. Give an activation first, or type {name}(gelu).", source, node.span)
    if meaning:
        return placed(parse(meaning, lambda word: "function" if word == "sqrt" else "value"), node.span)
    if name in given:
        return node
    close = get_close_matches(name, [*_SHORTHANDS, *given], n=1)
    advice = f"Did you mean {close[0]}?" if close else f"The coordinates are {', '.join(QUANTITIES)}."
    raise InputError(f"{name[:40]} is no coordinate, and no parameter with a value. {advice}", source, node.span)
