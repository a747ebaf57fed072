"""One call as it was typed, and the matching of its arguments to a function's slots."""

from __future__ import annotations

import operator
import re
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import pairwise

from symsig.errors import InputError
from symsig.language.calls.frameworks import Path
from symsig.syntax.parsing.parser import decimal_comma
from symsig.syntax.terms import Name, Negation, Number, Power, Product, Quotient, Sum, Term
from symsig.syntax.traversal import Span, children

INPUT = "x|input|features|a|t|logits"
_MOST_BITS = 1 << 14
_IGNORED = frozenset({"name", "device", "inplace", "requires_grad"})


@dataclass(frozen=True)
class CallSite:
    """`function` is the function's own name, and `path` how it was spelled. The arguments are already resolved."""

    function: str
    path: Path
    arguments: tuple[Term, ...]
    keywords: tuple[tuple[str, Term], ...]
    source: str
    span: Span

    def error(self, message: str, at: Term | None = None) -> InputError:
        return InputError(message, self.source, at.span if at else self.span)

    def comma_error(self) -> InputError | None:
        """The error for arguments parted by what could be a decimal comma, unless the text has a decimal point."""
        for left, right in pairwise(self.arguments):
            end = left.span[1] if left.span else 0
            if right.span and end and re.fullmatch("[0-9],[0-9]", self.source[end - 1 : end + 2]):
                if _has_decimal_point(self.source):
                    return None
                return decimal_comma(self.source, (len(self.source[:end].rstrip("0123456789")), right.span[1]))
        return None

    def bound(self, slots: Sequence[str], required: int, positional: int | None = None) -> dict[str, Term]:
        """The arguments by slot. A slot is `name|other name|...`; the first `positional` slots need no keyword."""
        names = [slot.partition("|")[0] for slot in slots]
        usage = f"{self.function}({', '.join(names[:positional])})"
        if len(self.arguments) > len(names[:positional]):
            extra = self.arguments[len(names[:positional])]
            raise self.comma_error() or self.error(f"Too many arguments for {self.function}. Type {usage}.", extra)
        values = dict(zip(names, self.arguments, strict=False))
        named = {keyword: slot.partition("|")[0] for slot in slots[::-1] for keyword in slot.split("|")}
        for keyword, value in self.keywords:
            name = named.get(keyword)
            if name in values:
                raise self.error(f"{name} is given two values in this call. Keep one.", value)
            if name is not None:
                values[name] = value
            elif keyword not in _IGNORED and not (keyword == "dtype" and is_float_type(value)):
                raise self.error(f"{self.function} has no parameter '{keyword[:40]}'. Type {usage}.", value)
        if missing := [name for name in names[:required] if name not in values]:
            raise self.error(f"{self.function} needs a value for {missing[0]} here. Type {usage}.")
        return values


@lru_cache(maxsize=1)
def _has_decimal_point(source: str) -> bool:
    """Every call in a text may ask."""
    return bool(re.search(r"[0-9]\.", source))


def is_float_type(term: Term) -> bool:
    return isinstance(term, Name) and any(word in term.name for word in ("float", "double", ".dtype", ".device"))


def literal_value(term: Term) -> Fraction | None:
    """The value of a term that is plain arithmetic on numbers of moderate length."""
    if isinstance(term, Number):
        return term.value
    if not isinstance(term, Negation | Sum | Product | Quotient | Power):
        return None
    parts = []
    for child in children(term):
        if (part := literal_value(child)) is None:
            return None
        parts.append(part)
    bits = sum(part.numerator.bit_length() + part.denominator.bit_length() for part in parts)
    if isinstance(term, Power):
        is_plain = parts[0] and parts[1].denominator == 1 and bits * abs(parts[1]) <= _MOST_BITS
        return parts[0] ** parts[1].numerator if is_plain else None
    if bits > _MOST_BITS or (isinstance(term, Quotient) and not parts[1]):
        return None
    if isinstance(term, Sum | Product):
        return reduce(operator.add if isinstance(term, Sum) else operator.mul, parts)
    return -parts[0] if isinstance(term, Negation) else parts[0] / parts[1]


def truth_value(term: Term) -> bool | None:
    return {"true": True, "false": False}.get(term.name.lower()) if isinstance(term, Name) else None
