"""Rates of growth as t → ∞: products of powers of t, of log t, and of exponentials of faster rates.

A monomial is exp(Σ aᵢ·Bᵢ), where each aᵢ is an exact constant and each base Bᵢ is an iterated logarithm of t, or a
monomial that tends to infinity. So t = exp(1·log t), and TeLU's tail exp(−2eᵗ) is one too. Monomials are positive far
enough out, and totally ordered by which is eventually larger.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cmp_to_key, reduce
from operator import mul
from typing import Any

import sympy
from sympy import Expr

from symsig.arithmetic import elementary
from symsig.arithmetic.interval import ZERO, Interval
from symsig.certified.expressions import constants, priced
from symsig.certified.expressions.constants import enclose
from symsig.errors import Undecided
from symsig.runtime.caches import remembered

EARLIEST = 2
_LATEST = 1 << 4096

# For k iterated logarithms of t, a point from which they are defined.
_DEFINED_FROM = {2: 2, 3: 4, 4: 16}


@dataclass(frozen=True)
class Monomial:
    """`exponent` lists the pairs (Bᵢ, aᵢ), the fastest base first. A base k >= 2 is log applied k times to t."""

    exponent: tuple[tuple[Monomial | int, Expr], ...]
    _hash: int = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "_hash", hash(self.exponent))

    def __hash__(self) -> int:
        return self._hash

    def __mul__(self, other: Monomial) -> Monomial:
        return _product(self, other)

    def __truediv__(self, other: Monomial) -> Monomial:
        return _product(self, other**sympy.S.NegativeOne)

    def __pow__(self, power: Expr) -> Monomial:
        return _power(self, power)

    @property
    def trend(self) -> int:
        """1 if it tends to infinity, -1 if to zero, and 0 for the constant."""
        return constants.sign(self.exponent[0][1]) if self.exponent else 0

    @property
    def degree(self) -> Expr:
        """The limit of log(monomial)/log t, which may be infinite."""
        if not self.exponent:
            return sympy.S.Zero
        base, factor = self.exponent[0]
        order = _compare_bases(base, LOG)
        return factor if order == 0 else sympy.S.Zero if order < 0 else sympy.oo * self.trend

    def formula(self, t: Expr) -> Expr:
        def factor(base: Monomial | int, power: Expr) -> Expr:
            if isinstance(base, int):
                return _iterated(sympy.log, base - 1, t) ** power
            if base == LOG:
                return t**power
            return sympy.exp(power * base.formula(t))

        return sympy.Mul(*(factor(base, power) for base, power in self.exponent))

    def over(self, t: Interval) -> Interval:
        total = ZERO
        for base, factor in self.exponent:
            if isinstance(base, int):
                size = _iterated(elementary.log, base, t)
            else:
                size = elementary.log(t) if base == LOG else t if base == T else base.over(t)
            total = total + size * enclose(factor, t.prec)
        return elementary.exp(total)


CONSTANT = Monomial(())
LOG = Monomial(((2, sympy.S.One),))
T = Monomial(((LOG, sympy.S.One),))


@remembered(1 << 10)
def value(monomial: Monomial, t: int) -> Interval:
    return monomial.over(Interval.of(t, 96))


@remembered(1 << 12)
def compare(first: Monomial, second: Monomial) -> int:
    """1 if first/second tends to infinity, -1 if to zero, and 0 if they are the same function."""
    return 0 if first == second else (first / second).trend


def _compare_bases(first: Monomial | int, second: Monomial | int) -> int:
    if isinstance(first, int) and isinstance(second, int):
        return (first < second) - (first > second)
    return compare(as_monomial(first), as_monomial(second))


def as_monomial(base: Monomial | int) -> Monomial:
    return Monomial(((base + 1, sympy.S.One),)) if isinstance(base, int) else base


def _as_base(base: Monomial | int) -> Monomial | int:
    return next((k for k in _DEFINED_FROM if base == as_monomial(k)), base)


def _iterated(function: Callable[[Any], Any], times: int, argument: Any) -> Any:
    return argument if times == 0 else function(_iterated(function, times - 1, argument))


def exponential(terms: Iterable[tuple[Monomial | int, Expr]]) -> Monomial:
    """exp(Σ factor·base), in canonical form."""
    merged: list[tuple[Monomial | int, Expr]] = []
    by_growth = cmp_to_key(_compare_bases)
    for base, factor in sorted(terms, key=lambda term: by_growth(term[0]), reverse=True):
        if merged and _compare_bases(merged[-1][0], base) == 0:
            factor += merged.pop()[1]
        merged.append((_as_base(base), factor))
    return Monomial(tuple((base, factor) for base, factor in merged if constants.sign(factor)))


@remembered(1 << 12)
def _product(first: Monomial, second: Monomial) -> Monomial:
    return exponential(first.exponent + second.exponent)


@remembered(1 << 10)
def _power(monomial: Monomial, power: Expr) -> Monomial:
    return exponential((base, priced.expand_mul(factor * power)) for base, factor in monomial.exponent)


def collected(terms: Iterable[tuple[Monomial, Expr]]) -> list[tuple[Monomial, Expr]]:
    """Like terms added, the fastest first."""
    groups: dict[Monomial, list[Expr]] = {}
    for monomial, coefficient in terms:
        groups.setdefault(monomial, []).append(coefficient)
    merged: list[tuple[Monomial, Expr]] = []
    for monomial in sorted(groups, key=cmp_to_key(compare), reverse=True):
        same = [merged.pop()[1]] if merged and compare(merged[-1][0], monomial) == 0 else []
        merged.append((monomial, sympy.Add(*groups[monomial], *same)))
    return merged


@remembered(1 << 9)
def log_derivative(monomial: Monomial) -> tuple[tuple[Monomial, Expr], ...]:
    """The terms of m′/m = Σ aᵢ·Bᵢ′."""
    terms = []
    for base, factor in monomial.exponent:
        if isinstance(base, int):
            terms.append((CONSTANT / reduce(mul, map(as_monomial, range(2, base)), T * LOG), factor))
        else:
            terms += [(base * part, factor * scale) for part, scale in log_derivative(base)]
    return tuple((part, scale) for part, scale in collected(terms) if constants.sign(scale))


def later(t: int) -> int:
    """The next point to try, when something does not yet hold from t on."""
    if t >= _LATEST:
        raise Undecided("the formula does not settle into its asymptotic form within reach")
    return 2 * t if t < 1 << 40 else t << (t.bit_length() // 4)


@remembered(1 << 10)
def monotone_from(monomial: Monomial) -> int:
    """A point beyond which the monomial is monotone.

    There the first term of m′/m outweighs all those of the other sign. Their ratios to it decrease, so it is enough
    to compare them at the point itself.
    """
    if not monomial.exponent:
        return EARLIEST
    (lead, scale), *others = log_derivative(monomial)
    opposed = [(part / lead, factor) for part, factor in others if constants.sign(factor) != constants.sign(scale)]
    t = max([defined_from(monomial), *(monotone_from(ratio) for ratio, _ in opposed)])
    while opposed and not sum((abs(enclose(c)) * value(m, t) for m, c in opposed), ZERO).below(abs(enclose(scale))):
        t = later(t)
    return t


def defined_from(base: Monomial | int) -> int:
    if not isinstance(base, int):
        return max([EARLIEST, *(defined_from(inner) for inner, _ in base.exponent)])
    if base not in _DEFINED_FROM:
        raise Undecided("a fourfold logarithm grows too slowly for the tail envelope")
    return _DEFINED_FROM[base]
