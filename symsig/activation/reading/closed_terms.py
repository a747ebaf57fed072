"""Quantities inside an option or a formula, as in `gelu(x) - m1(gelu)`.

Working one out needs activations itself. So the text brings the means with it, from the function that was given it.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Self

from symsig.activation.reading.from_values import constant_of
from symsig.errors import InputError
from symsig.language.claims import QuantityResolver, is_quantity, marked, mentions_quantity, role
from symsig.language.names import vocabulary
from symsig.language.resolving import Resolver, Scope
from symsig.syntax import to_text
from symsig.syntax.lexing.words import Role
from symsig.syntax.scoping import free_variables
from symsig.syntax.terms import Call, Known, Name, Term
from symsig.syntax.traversal import check_extent, map_children
from symsig.values import Value


class TextWithTerms(str):
    """Text whose closed terms `work_out` gives the values of."""

    work_out: Callable[[Term], Value]

    @classmethod
    def of(cls, text: str, work_out: Callable[[Term], Value]) -> Self:
        made = cls(text)
        made.work_out = work_out
        return made


def role_in(source: str) -> Callable[[str], Role]:
    """A name that the text gives a value, as in `eta(x + 1) where eta = 2`, is no quantity."""
    if not mentions_quantity(source):
        return vocabulary.role
    assigned = set(re.findall(r"\b(\w+)\s*=(?!=)", source))
    return lambda name: vocabulary.role(name) if name in assigned else role(name)


def resolver_of(source: str, typed: Term) -> Resolver:
    return _Working(source, typed) if mentions_quantity(source) else Resolver(source)


class _Working(QuantityResolver):
    """Puts a constant in the place of each outermost quantity, once every name has its meaning."""

    _is_inside = False

    def resolve(self, term: Term, scope: Scope, outermost: bool = False) -> Term:
        if self._is_inside:
            return super().resolve(term, scope, outermost)
        self._is_inside = True
        explicit = super().resolve(term, scope, outermost)
        self._is_inside = False
        check_extent(explicit, self.source)
        return self._worked_out(explicit)

    def _worked_out(self, term: Term) -> Term:
        if not is_quantity(term):
            return map_children(term, self._worked_out)
        label = to_text(term)
        for name, node in free_variables(marked(term)).items():
            raise InputError(f"{label} must be a constant here, but it depends on {name}.", self.source, node.span)
        if isinstance(term, Call) and term.name != "integrate" and term.arguments[0] == Name("x"):
            message = "A statistic of x itself is not elementwise. For a constant, name a function, as in std(gelu)."
            raise InputError(message, self.source, term.span)
        if not isinstance(self.source, TextWithTerms):
            message = f"{label} is not worked out here. Give this text itself to a function such as symsig.signature."
            raise InputError(message, self.source, term.span)
        try:
            return Known(constant_of(self.source.work_out(term), term), label, span=term.span)
        except InputError as error:
            raise InputError(error.message, str(self.source), term.span) from None
