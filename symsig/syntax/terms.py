"""Immutable terms: what the grammar produces and the printer reads.

A term keeps what was typed, unsimplified, so `x/x` still has its division. `span` is the term's place in the source
text, and takes no part in equality.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from fractions import Fraction


@dataclass(frozen=True)
class Term:
    span: tuple[int, int] | None = field(default=None, compare=False, repr=False, kw_only=True)


@dataclass(frozen=True)
class Number(Term):
    value: Fraction


@dataclass(frozen=True)
class Name(Term):
    name: str


@dataclass(frozen=True)
class Call(Term):
    """`name(arguments, keywords)`, or with `primes` a derivative such as `gelu'(x)`."""

    name: str
    arguments: tuple[Term, ...]
    keywords: tuple[tuple[str, Term], ...] = ()
    primes: int = 0


@dataclass(frozen=True)
class Sum(Term):
    terms: tuple[Term, ...]


@dataclass(frozen=True)
class Negation(Term):
    operand: Term


@dataclass(frozen=True)
class Product(Term):
    factors: tuple[Term, ...]


@dataclass(frozen=True)
class Quotient(Term):
    numerator: Term
    denominator: Term


@dataclass(frozen=True)
class Power(Term):
    base: Term
    exponent: Term


@dataclass(frozen=True)
class Comparison(Term):
    """One of `<  <=  ==  !=  >=  >`. As a number it is 1 where it holds and 0 elsewhere."""

    operator: str
    left: Term
    right: Term


@dataclass(frozen=True)
class Conditional(Term):
    """`then if condition else otherwise`. A branch has to be defined only where it is taken."""

    condition: Term
    then: Term
    otherwise: Term


@dataclass(frozen=True)
class Derivative(Term):
    """The derivative of `function`, a term in x, taken at `argument`."""

    function: Term
    argument: Term
