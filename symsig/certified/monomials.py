"""Rates of growth as t → ∞: products of powers of t, of log t, and of exponentials of faster rates.

A monomial is exp(Σ aᵢ·Bᵢ), where each aᵢ is an exact constant and each base Bᵢ is log log t or a monomial that tends
to infinity. So t = exp(1·log t), and TeLU's tail exp(−2eᵗ) is one too. Monomials are positive for t > 1, and totally
ordered by which is eventually larger.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cmp_to_key, lru_cache

import sympy
from sympy import Expr

from symsig.certified import constants, elementary
from symsig.certified.constants import enclose
from symsig.certified.interval import ZERO, Interval
from symsig.errors import Undecided

EARLIEST = 2
_LATEST = 1 << 4096


@dataclass(frozen=True)
class Monomial:
    """`exponent` lists the pairs (Bᵢ, aᵢ), the fastest base first. The base None is log log t."""

    exponent: tuple[tuple[Monomial | None, Expr], ...]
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
        def factor(base: Monomial | None, power: Expr) -> Expr:
            if base is None or base == LOG:
                return (sympy.log(t) if base is None else t) ** power
            return sympy.exp(power * base.formula(t))

        return sympy.Mul(*(factor(base, power) for base, power in self.exponent))

    def over(self, t: Interval) -> Interval:
        total = ZERO
        for base, factor in self.exponent:
            if base is None:
                size = elementary.log(elementary.log(t))
            else:
                size = elementary.log(t) if base == LOG else t if base == T else base.over(t)
            total = total + size * enclose(factor, t.prec)
        return elementary.exp(total)


CONSTANT = Monomial(())
LOG = Monomial(((None, sympy.S.One),))
T = Monomial(((LOG, sympy.S.One),))


@lru_cache(maxsize=1 << 14)
def value(monomial: Monomial, t: int) -> Interval:
    return monomial.over(Interval.of(t, 96))


@lru_cache(maxsize=1 << 16)
def compare(first: Monomial, second: Monomial) -> int:
    """1 if first/second tends to infinity, -1 if to zero, and 0 if they are the same function."""
    return 0 if first == second else (first / second).trend


def _compare_bases(first: Monomial | None, second: Monomial | None) -> int:
    if first is None or second is None:
        return (first is not None) - (second is not None)
    return compare(first, second)


def exponential(terms: Iterable[tuple[Monomial | None, Expr]]) -> Monomial:
    """exp(Σ factor·base), in canonical form."""
    merged: list[tuple[Monomial | None, Expr]] = []
    by_growth = cmp_to_key(_compare_bases)
    for base, factor in sorted(terms, key=lambda term: by_growth(term[0]), reverse=True):
        if merged and _compare_bases(merged[-1][0], base) == 0:
            factor += merged.pop()[1]
        merged.append((base, factor))
    return Monomial(tuple((base, factor) for base, factor in merged if constants.sign(factor)))


@lru_cache(maxsize=1 << 16)
def _product(first: Monomial, second: Monomial) -> Monomial:
    return exponential(first.exponent + second.exponent)


@lru_cache(maxsize=1 << 14)
def _power(monomial: Monomial, power: Expr) -> Monomial:
    return exponential((base, sympy.expand_mul(factor * power)) for base, factor in monomial.exponent)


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


@lru_cache(maxsize=1 << 12)
def log_derivative(monomial: Monomial) -> tuple[tuple[Monomial, Expr], ...]:
    """The terms of m′/m = Σ aᵢ·Bᵢ′."""
    terms = []
    for base, factor in monomial.exponent:
        if base is None:
            terms.append((CONSTANT / (T * LOG), factor))
        else:
            terms += [(base * part, factor * scale) for part, scale in log_derivative(base)]
    return tuple((part, scale) for part, scale in collected(terms) if constants.sign(scale))


def later(t: int) -> int:
    """The next point to try, when something does not yet hold from t on."""
    if t >= _LATEST:
        raise Undecided("the formula does not settle into its asymptotic form within reach")
    return 2 * t if t < 1 << 40 else t << (t.bit_length() // 4)


@lru_cache(maxsize=1 << 14)
def monotone_from(monomial: Monomial) -> int:
    """A point beyond which the monomial is monotone.

    There the first term of m′/m outweighs all those of the other sign. Their ratios to it decrease, so it is enough
    to compare them at the point itself.
    """
    if not monomial.exponent:
        return EARLIEST
    (lead, scale), *others = log_derivative(monomial)
    opposed = [(part / lead, factor) for part, factor in others if constants.sign(factor) != constants.sign(scale)]
    t = max((monotone_from(ratio) for ratio, _ in opposed), default=EARLIEST)
    while opposed and not sum((abs(enclose(c)) * value(m, t) for m, c in opposed), ZERO).below(abs(enclose(scale))):
        t = later(t)
    return t
