"""Immutable terms: what the grammar produces and the printer reads.

A term keeps what was typed, unsimplified, so `x/x` still has its division. `span` is the term's place in the source
text, and takes no part in equality.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any


@dataclass(frozen=True)
class Term:
    span: tuple[int, int] | None = field(default=None, compare=False, repr=False, kw_only=True)


@dataclass(frozen=True)
class Number(Term):
    value: Fraction


@dataclass(frozen=True)
class Known(Term):
    """An exact constant of sympy's that was worked out elsewhere. It has a `label` if it is to be printed."""

    value: Any
    label: str = field(default="", compare=False)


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


@dataclass(frozen=True)
class Expectation(Term):
    """`E[body]`: the mean of `body` over the standard normals in it, which are names such as `G`."""

    body: Term


@dataclass(frozen=True)
class Ranged(Term):
    """`claim for condition`. An interval such as `x in [a, b)` is the condition `a <= x < b`."""

    claim: Term
    condition: Term


@dataclass(frozen=True)
class Logic(Term):
    """`and`, `or` and `not` as in Python, or `&`, `|` and `~`, which apply to conditions only."""

    operator: str
    operands: tuple[Term, ...]


@dataclass(frozen=True)
class Text(Term):
    """A quoted option, as in `approximate="tanh"`."""

    text: str


@dataclass(frozen=True)
class Items(Term):
    """A bracketed list, such as one `(value, condition)` of a `Piecewise`."""

    items: tuple[Term, ...]


@dataclass(frozen=True)
class Function(Term):
    """`lambda x, beta=1: body`, however it was spelled. A parameter is a name and its default, if it has one."""

    parameters: tuple[tuple[str, Term | None], ...]
    body: Term


@dataclass(frozen=True)
class Let(Term):
    """`body where name = value`, or an assignment that comes before `body`. The span is that of the name."""

    name: str
    value: Term
    body: Term


@dataclass(frozen=True)
class Quantity(Term):
    """`name(function, arguments)`, where `function` is a term in x. `label` is its text as it was read."""

    name: str
    function: Term = field(hash=False)  # it may be a large table, and the label tells functions apart
    arguments: tuple[Term, ...]
    label: str


@dataclass(frozen=True)
class Mean(Expectation):
    """An expectation, and its text as it was read."""

    body: Term = field(hash=False)
    label: str


@dataclass(frozen=True)
class Infinity(Term):
    """+∞, which a claim may compare with, and which may end an interval."""
