"""Reading equations between coordinates and parameters, such as `m1 == 0` or `g2^2 == m2`."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from difflib import get_close_matches

from symsig.dynamics.design.sensitivity import QUANTITIES
from symsig.errors import InputError
from symsig.language import variables
from symsig.language.lowering import lower
from symsig.language.magnitudes import check_magnitudes
from symsig.language.names import vocabulary
from symsig.language.resolving import Binding, Resolver
from symsig.syntax import parse, to_text
from symsig.syntax.terms import Call, Comparison, Logic, Name, Negation, Sum, Term
from symsig.syntax.traversal import check_extent, names, walk

_SHORTHANDS = {
    **{name: name for name in QUANTITIES},
    **dict.fromkeys(("var", "variance"), "m2 - m1^2"),
    "std": "sqrt(m2 - m1^2)",
    "lip": "lipschitz",
}
_KEYS = {vocabulary.key(name): meaning for name, meaning in _SHORTHANDS.items() if name != "C"}
_EXAMPLE = '"m1 == 0" or "g2^2 == m2"'


@dataclass(frozen=True)
class Target:
    """`residual` is a core term, the left side minus the right. Its spans index `source`."""

    source: str
    text: str
    residual: Term

    @property
    def names(self) -> set[str]:
        return {node.name for node in names(self.residual)} - {"pi"}


def read_targets(text: object, given: Collection[str]) -> Iterator[Target]:
    """The equations of one text. Besides coordinates, they may use the names in `given`."""
    if not isinstance(text, str) or not text.strip():
        raise InputError(f"An equation is text, such as {_EXAMPLE}.")
    source = re.sub(r"(?<![<>=!:])=(?!=)", "==", text)
    typed = parse(
        source, lambda name: "unknown" if _meaning(name) else "value" if name in given else vocabulary.role(name)
    )
    for node in walk(typed):
        if isinstance(node, Call) and _meaning(node.name):
            raise InputError(f"A coordinate takes no arguments here. Type {node.name} alone.", source, node.span)
    scope = {node.name: _binding(node, given, source) for node in names(typed) if not vocabulary.constant(node.name)}

    for equation in _conjuncts(typed):
        if not isinstance(equation, Comparison) or equation.operator != "==":
            raise InputError(f"This is not an equation. Type one such as {_EXAMPLE}.", source, equation.span)
        left, right = (Resolver(source).resolve(side, scope) for side in (equation.left, equation.right))
        explicit = Sum((left, Negation(right, span=right.span)), span=equation.span)
        check_extent(explicit, source)
        variables.check_leftovers(explicit, source)
        check_magnitudes(residual := lower(explicit, source), source)
        target = Target(source, f"{to_text(left)} == {to_text(right)}", residual)
        if not target.names:
            raise InputError("This equation has no coordinate and no parameter in it.", source, equation.span)
        yield target


def _conjuncts(term: Term) -> Iterator[Term]:
    if isinstance(term, Logic) and term.operator == "and":
        yield from (part for operand in term.operands for part in _conjuncts(operand))
    else:
        yield term


def _meaning(name: str) -> str | None:
    return "C" if name == "C" else _KEYS.get(vocabulary.key(name))


def _binding(node: Name, given: Collection[str], source: str) -> Binding:
    meaning = _meaning(node.name)
    if meaning and node.name in given:
        raise InputError(
            f"{node.name} names both a parameter and a coordinate. Rename the parameter.", source, node.span
        )
    if meaning or node.name in given:
        term = parse(meaning, lambda name: "function" if name == "sqrt" else "value") if meaning else Name(node.name)
        return Binding(term, is_outside=True)
    close = get_close_matches(node.name, [*_SHORTHANDS, *given], n=1)
    advice = f"Did you mean {close[0]}?" if close else f"The coordinates are {', '.join(QUANTITIES)}."
    raise InputError(f"{node.name[:40]} is no coordinate, and no parameter with a value. {advice}", source, node.span)
