"""Rates of growth as t → ∞: products of powers of t, of log t, and of exponentials of faster rates.

A rate is exp(Σ aᵢ·Bᵢ). Each aᵢ is an exact constant, and each base Bᵢ is an iterated logarithm of t or a rate that
tends to infinity. So t = exp(1·log t), and TeLU's tail exp(−2eᵗ) is one too. Rates are positive far enough out, and
totally ordered by which is eventually larger. A subclass says what its exact constants are.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, cmp_to_key, partial
from typing import Any, ClassVar, Self, TypeVar

from symsig.arithmetic import elementary
from symsig.arithmetic.interval import COARSE, NONNEGATIVE, ONE, UNIT, ZERO, Interval
from symsig.errors import Undecided
from symsig.runtime.caches import remembered, remembered_property

Constant = Any
Base = Any  # a rate of the same class, or a count of logarithms
R = TypeVar("R", bound="Rate")

EARLIEST = 2
_LATEST = 1 << 4096
_DEFINED_FROM = {2: 2, 3: 4, 4: 16}  # for k iterated logarithms of t, a point from which they have a value
_BITS = 96


@dataclass(frozen=True, eq=False)
class Rate:
    """`exponent` lists the pairs (Bᵢ, aᵢ), the fastest base first. A base k >= 2 is log applied k times to t."""

    exponent: tuple[tuple[Base, Constant], ...]
    one: ClassVar[Constant]

    @staticmethod
    def sign_of(constant: Constant) -> int:
        raise NotImplementedError

    @staticmethod
    def enclosure_of(constant: Constant, prec: int) -> Interval:
        raise NotImplementedError

    @staticmethod
    def sum_of(constants: list[Constant], /) -> Constant:
        raise NotImplementedError

    @staticmethod
    def product_of(first: Constant, second: Constant) -> Constant:
        return first * second

    @classmethod
    def of(cls, base: Self | int) -> Self:
        """A base as a rate. The base 1 is log t, and 0 is t."""
        return _logarithm(cls, base) if isinstance(base, int) else base

    @classmethod
    def exponential(cls, terms: Iterable[tuple[Self | int, Constant]]) -> Self:
        """exp(Σ factor·base), in canonical form."""
        return _exponential(cls, tuple(terms))

    def __mul__(self, other: Self) -> Self:
        return _product(self, other) if self.exponent and other.exponent else self if self.exponent else other

    def __truediv__(self, other: Self) -> Self:
        return _quotient(self, other) if other.exponent else self

    def __pow__(self, power: Constant) -> Self:
        return _power(self, power)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._hash == other._hash and self.exponent == other.exponent

    @cached_property
    def _hash(self) -> int:
        return hash(self.exponent)

    @remembered_property
    def trend(self) -> int:
        """1 if it tends to infinity, -1 if to zero, and 0 for the constant."""
        return self.sign_of(self.exponent[0][1]) if self.exponent else 0


@remembered(64)
def _logarithm(kind: type[R], count: int) -> R:
    return kind(((count + 1 if count else kind.of(1), kind.one),))


@remembered(1 << 12)
def _exponential(kind: type[R], terms: tuple[tuple[R | int, Constant], ...]) -> R:
    merged: list[tuple[R | int, Constant]] = []
    logarithms: dict[R | int, R | int] = {kind.of(k): k for k in _DEFINED_FROM}
    by_growth = cmp_to_key(partial(compare_bases, kind))
    for base, factor in sorted(terms, key=lambda term: by_growth(term[0]), reverse=True):
        if merged and compare_bases(kind, merged[-1][0], base) == 0:
            factor += merged.pop()[1]
        merged.append((logarithms.get(base, base), factor))
    return kind(tuple((base, factor) for base, factor in merged if kind.sign_of(factor)))


@remembered(1 << 12)
def _product(first: R, second: R) -> R:
    return first.exponential(first.exponent + second.exponent)


@remembered(1 << 12)
def _quotient(first: R, second: R) -> R:
    return first * _power(second, -first.one)


@remembered(1 << 11)
def _power(rate: R, power: Constant) -> R:
    return rate.exponential((base, rate.product_of(factor, power)) for base, factor in rate.exponent)


@remembered(1 << 12)
def compare(first: R, second: R) -> int:
    """1 if first/second tends to infinity, -1 if to zero, and 0 if they are the same function."""
    return 0 if first == second else (first / second).trend


def compare_bases(kind: type[R], first: R | int, second: R | int) -> int:
    if isinstance(first, int) and isinstance(second, int):
        return (first < second) - (first > second)
    return compare(kind.of(first), kind.of(second))


@remembered(1 << 10)
def value(rate: Rate, t: int) -> Interval:
    def of_base(base: Rate | int) -> Interval:
        if isinstance(base, int):
            return elementary.log(of_base(base - 1)) if base else Interval.of(t, _BITS)
        return of_base(1) if base == rate.of(1) else of_base(0) if base == rate.of(0) else value(base, t)

    return elementary.exp(sum((of_base(base) * rate.enclosure_of(a, _BITS) for base, a in rate.exponent), ZERO))


@remembered(1 << 10)
def beyond(rate: Rate, t: int) -> Interval:
    """The range on [t, ∞) of a rate that is monotone there."""
    return value(rate, t) * (UNIT if rate.trend < 0 else NONNEGATIVE + 1) if rate.trend else ONE


def collected(terms: Iterable[tuple[R, Constant]]) -> list[tuple[R, Constant]]:
    """Like terms added, the fastest first."""
    groups: dict[R, list[Constant]] = {}
    for rate, coefficient in terms:
        groups.setdefault(rate, []).append(coefficient)
    merged: list[tuple[R, Constant]] = []
    for rate in sorted(groups, key=cmp_to_key(compare), reverse=True):
        same = [merged.pop()[1]] if merged and compare(merged[-1][0], rate) == 0 else []
        parts = groups[rate] + same
        merged.append((rate, parts[0] if len(parts) == 1 else rate.sum_of(parts)))
    return merged


@remembered(1 << 9)
def log_derivative(rate: R) -> tuple[tuple[R, Constant], ...]:
    """The terms of m′/m = Σ aᵢ·Bᵢ′. The derivative of the kth logarithm is 1 over t and the logarithms before it."""
    terms = []
    for base, factor in rate.exponent:
        if isinstance(base, int):
            slope = type(rate)(())
            for k in range(base):
                slope /= rate.of(k)
            terms.append((slope, factor))
        else:
            terms += [(base * part, factor * scale) for part, scale in log_derivative(base)]
    return tuple((part, scale) for part, scale in collected(terms) if rate.sign_of(scale))


def later(t: int) -> int:
    """The next point to try, when something does not yet hold from t on."""
    if t >= _LATEST:
        raise Undecided("the formula does not settle into its asymptotic form within reach")
    return 2 * t if t < 1 << 40 else t << (t.bit_length() // 4)


@remembered(1 << 10)
def monotone_from(rate: Rate) -> int:
    """A point beyond which the rate is monotone.

    There the first term of m′/m outweighs all those of the other sign. Their ratios to it decrease, so it is enough
    to compare them at the point itself.
    """
    if not rate.exponent:
        return EARLIEST
    (lead, scale), *others = log_derivative(rate)
    opposed = [
        (part / lead, abs(rate.enclosure_of(c, COARSE))) for part, c in others if rate.sign_of(c) != rate.sign_of(scale)
    ]
    t = max([defined_from(rate), *(monotone_from(ratio) for ratio, _ in opposed)])
    while opposed and not sum((c * value(m, t) for m, c in opposed), ZERO).below(abs(rate.enclosure_of(scale, COARSE))):
        t = later(t)
    return t


def defined_from(base: Rate | int) -> int:
    if not isinstance(base, int):
        return max([EARLIEST, *(defined_from(inner) for inner, _ in base.exponent)])
    if base not in _DEFINED_FROM:
        raise Undecided("a fourfold logarithm grows too slowly for the tail envelope")
    return _DEFINED_FROM[base]
