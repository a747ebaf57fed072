"""Clipping after rounding, as in `clip(round(x), -8, 7)`, so that the rounding itself jumps only finitely often.

Each S of floor, ceil, round and trunc has S(u) > u - 1. So min(S(u), c) = min(S(min(u, c + 1)), c), and likewise
for max. Both sides have a value at the same points, since c is evaluated either way.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

from symsig.language.calls.arguments import literal_value
from symsig.syntax.terms import (
    Call,
    Comparison,
    Infinity,
    Mean,
    Negation,
    Number,
    Product,
    Quantity,
    Quotient,
    Sum,
    Term,
)
from symsig.syntax.traversal import children, walk

_STEPS = ("floor", "ceil", "round", "trunc")


def has_steps(term: Term) -> bool:
    return any(isinstance(part, Call) and part.name in _STEPS for part in walk(term))


class Saturation:
    """Works on explicit terms. `unfolded` writes out the definition of a call, and returns any other node itself."""

    def __init__(self, unfolded: Callable[[Term], Term]) -> None:
        self._unfolded = unfolded
        self._has_steps: dict[int, tuple[Term, bool]] = {}
        self._made: dict[int, Term] = {}

    def of(self, term: Term) -> Term:
        """A term with the same values. It is the node itself, unless that is a min, max or comparison of steps."""
        if id(term) in self._made or not (isinstance(term, Call | Comparison) and self._steps(term)):
            return term
        if any(isinstance(part, Infinity | Quantity | Mean) for part in walk(term)):  # a bound has to be finite
            return term
        match term:
            case Call("min" | "max" as name, (first, second), primes=0) if self._steps(first) != self._steps(second):
                side, bound = 1 if name == "min" else -1, second if self._steps(first) else first
                made: Term = replace(term, arguments=tuple(self._capped(u, side, bound) for u in (first, second)))
            case Comparison(_, left, right) if self._steps(left) != self._steps(right):
                bound = right if self._steps(left) else left
                left, right = (self._clipped(u, _shifted(bound, -1), _shifted(bound, 1)) for u in (left, right))
                made = replace(term, left=left, right=right)
            case Call("sign", (operand,), primes=0):
                ends = (Number(Fraction(side), span=term.span) for side in (-1, 1))
                made = replace(term, arguments=(self._clipped(operand, *ends),))
            case _:
                return term
        self._made[id(made)] = made
        return made

    def _steps(self, term: Term) -> bool:
        if id(term) not in self._has_steps:
            is_step = isinstance(term, Call) and term.name in _STEPS
            self._has_steps[id(term)] = term, is_step or any(map(self._steps, children(term)))
        return self._has_steps[id(term)][1]

    def _capped(self, term: Term, side: int, bound: Term) -> Term:
        """For side 1, a term that has the same minimum with the bound; for side -1, the same maximum."""
        span = term.span
        if not self._steps(term):
            return term
        match term:
            case Call(name, (operand,), primes=0) if name in _STEPS:
                inner = Call("min" if side > 0 else "max", (operand, _shifted(bound, side)), span=span)
                return replace(term, arguments=(inner,))
            case Call("min" | "max", operands, primes=0):
                return replace(term, arguments=tuple(self._capped(operand, side, bound) for operand in operands))
            case Call("abs", (operand,), primes=0) if side > 0:
                return replace(term, arguments=(self._clipped(operand, Negation(bound, span=span), bound),))
            case Call(primes=0) if (unfolded := self._unfolded(term)) is not term:
                return self._capped(unfolded, side, bound)
            case Negation(operand):
                return replace(term, operand=self._capped(operand, -side, Negation(bound, span=span)))
            case Sum(parts) if sum(map(self._steps, parts)) == 1:
                rest = Sum((bound, *(Negation(part, span=span) for part in parts if not self._steps(part))), span=span)
                return replace(term, terms=tuple(self._capped(part, side, rest) for part in parts))
            case Product(parts) if sum(map(self._steps, parts)) == 1:
                if scale := literal_value(Product(tuple(part for part in parts if not self._steps(part)))):
                    return replace(term, factors=tuple(self._scaled(part, scale, side, bound) for part in parts))
            case Quotient(numerator, denominator) if scale := literal_value(denominator):
                return replace(term, numerator=self._scaled(numerator, 1 / scale, side, bound))
        return term

    def _clipped(self, term: Term, low: Term, high: Term) -> Term:
        return self._capped(self._capped(term, 1, high), -1, low)

    def _scaled(self, term: Term, scale: Fraction, side: int, bound: Term) -> Term:
        own = Quotient(bound, Number(scale, span=term.span), span=term.span)
        return self._capped(term, side if scale > 0 else -side, own)


def _shifted(term: Term, amount: int) -> Term:
    return Sum((term, Number(Fraction(amount), span=term.span)), span=term.span)
