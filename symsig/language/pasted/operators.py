"""Operators that code and mathematics read differently: `^` and `+` on conditions, an index, and C's `/` and `<`."""

from __future__ import annotations

import re
from dataclasses import dataclass

from symsig.errors import InputError
from symsig.language.calls import operations
from symsig.language.calls.frameworks import split_path
from symsig.language.names import vocabulary
from symsig.syntax.terms import (
    Call,
    Comparison,
    Conditional,
    Let,
    Logic,
    Name,
    Negation,
    Number,
    Power,
    Product,
    Quotient,
    Sum,
    Term,
)
from symsig.syntax.traversal import children, walk

_SIGNS_OF_C = re.compile(r"std::|\breturn\b[^\n;]*;\s*$|\bM_[A-Z0-9]|\.[0-9]*(?:[eE][-+]?[0-9]+)?f\b(?!\()")
_C_FUNCTION = re.compile(r"\b(?:exp|log|sin|cos|tanh|erfc?|sqrt|log1p|expm1|fabs|fmax|fmin|pow)f\(")
_NOT_C = re.compile(r"[^ -~\s]|[\\^#]|\*\*|\b[0-9.]+[a-df-z(]|\b(?:and|or|not|where|for)\b")
_SIGNS_OF_PYTHON = re.compile(r"^\s*(?:def\s|lambda\s+\w+\s*[:,])", re.MULTILINE)


def check_operators(term: Term, source: str) -> None:
    paths = (split_path(node.name) for node in walk(term) if isinstance(node, Call) and "." in node.name)
    has_arrays = any(path and path.has_arrays for path in paths)
    is_c = bool(_SIGNS_OF_C.search(source) or _C_FUNCTION.search(source))
    is_python = has_arrays or bool(_SIGNS_OF_PYTHON.search(source))
    may_be_c = is_c or ("?" in source and not _NOT_C.search(source))
    _Code(source, has_arrays, is_python, is_c and not is_python, may_be_c and not is_python).check(term, frozenset())


@dataclass(frozen=True)
class _Code:
    """A text, and the languages that it shows signs of. `masks` are the names that stand for conditions."""

    source: str
    has_arrays: bool
    is_python: bool
    is_c: bool
    may_be_c: bool

    def check(self, term: Term, masks: frozenset[str]) -> None:
        if isinstance(term, Let):
            self.check(term.value, masks)
            self.check(term.body, masks | {term.name} if _is_mask(term.value, masks) else masks - {term.name})
            return
        if message := self._difference(term, masks) or (self.may_be_c and self._difference_in_c(term)):
            raise InputError(message, self.source, term.span)
        for child in children(term):
            self.check(child, masks)

    def _difference(self, term: Term, masks: frozenset[str]) -> str | None:
        match term:
            case Power(base, exponent) if "**" not in self._between(base, exponent):
                if _has_bits(base, masks) and (_has_bits(exponent, masks) or self._typed(exponent) == "1"):
                    return "Between conditions, ^ is 'exclusive or' in code and a power here. Type != instead."
            case Sum((left, right, *_)) | Call(arguments=(left, right)) if self.has_arrays:
                is_sum = isinstance(term, Sum) or _function(term) == "add"
                if is_sum and _is_mask(left, masks) and _is_mask(right, masks):
                    return "On arrays, + between two conditions means 'or'. Type | for that, or 1.0*(x > 0) to count."
            case Name(name) if self.is_python and term.span and self.source.startswith("[", term.span[1]):
                return f"{name[:40]}[...] is an index, which is not elementwise. Type where(condition, a, b), or *."
        if _function(term) == "reciprocal" and self.has_arrays and all(map(self._is_integer, children(term))):
            return "numpy's reciprocal of an integer is an integer. Type a division, such as 1/2."
        return None

    def _difference_in_c(self, term: Term) -> str | None:
        match term:
            case Quotient(numerator, denominator) if self._is_integer(numerator) and self._is_integer(denominator):
                return "This looks like C, where dividing two integers drops the remainder. Type 1.0/2, or the integer."
            case Logic("and", (Comparison() as first, Comparison() as second, *_)) if (
                self.is_c and first.span == second.span
            ):
                return "This looks like C, where a < x < b compares a truth value with b. Type a < x && x < b."
        return None

    def _is_integer(self, term: Term) -> bool:
        if isinstance(term, Sum | Product | Negation):
            return all(map(self._is_integer, children(term)))
        return isinstance(term, Comparison) or (isinstance(term, Number) and self._typed(term).isdigit())

    def _typed(self, term: Term) -> str:
        return self.source[slice(*term.span)] if term.span else ""

    def _between(self, left: Term, right: Term) -> str:
        return self.source[left.span[1] : right.span[0]] if left.span and right.span else "**"


def _function(term: Term) -> str | None:
    return vocabulary.function_name(term.name) if isinstance(term, Call) else None


def _is_mask(term: Term, masks: frozenset[str]) -> bool:
    """Whether an array library would give a term the boolean type."""
    if isinstance(term, Product) or _function(term) in ("multiply", "max", "min", "abs", "where"):
        return all(_is_mask(part, masks) for part in children(term))
    if isinstance(term, Name):
        return term.name in masks
    return isinstance(term, Comparison | Logic) or _function(term) in operations.BOOLEAN


def _has_bits(term: Term, masks: frozenset[str]) -> bool:
    """Whether a term is a condition, or an integer that is made from conditions."""
    if isinstance(term, Sum | Product | Negation | Conditional) or _function(term) == "where":
        parts = [part for part in children(term) if not (isinstance(part, Number) and part.value.denominator == 1)]
        return bool(parts) and all(_has_bits(part, masks) for part in parts)
    return _is_mask(term, masks) or _function(term) in ("int", "long")
