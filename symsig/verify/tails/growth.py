"""Rates of growth as t → ∞: products of powers of t, of log t, and of exponentials of faster rates.

A rate is exp(Σ aᵢ·Bᵢ). Each aᵢ is an exact constant, and each base Bᵢ is an iterated logarithm of t or a rate that
tends to infinity. Rates are positive far enough out, and totally ordered by which is eventually larger.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, cmp_to_key

from symsig.arithmetic import elementary
from symsig.arithmetic.interval import NONNEGATIVE, ONE, UNIT, ZERO, Interval
from symsig.errors import Undecided
from symsig.runtime.caches import remembered
from symsig.verify.algebra import expressions
from symsig.verify.algebra.expressions import Expr, Rational, total
from symsig.verify.bounds.enclosures import enclose, sign

EARLIEST = 2
_LATEST = 1 << 4096
_DEFINED_FROM = {2: 2, 3: 4, 4: 16}  # for k iterated logarithms of t, a point from which they have a value


@dataclass(frozen=True)
class Rate:
    """`exponent` lists the pairs (Bᵢ, aᵢ), the fastest base first. A base k >= 2 is log applied k times to t."""

    exponent: tuple[tuple[Rate | int, Expr], ...]

    def __mul__(self, other: Rate) -> Rate:
        return exponential(self.exponent + other.exponent)

    def __truediv__(self, other: Rate) -> Rate:
        return self * other**-1

    def __pow__(self, power: Rational) -> Rate:
        return exponential(tuple((base, factor * power) for base, factor in self.exponent))

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash(self.exponent)

    @property
    def trend(self) -> int:
        """1 if it tends to infinity, -1 if to zero, and 0 for the constant."""
        return sign(self.exponent[0][1]) if self.exponent else 0


CONSTANT = Rate(())
LOG = Rate(((2, expressions.ONE),))
T = Rate(((LOG, expressions.ONE),))

Term = tuple[Rate, Expr]


@remembered(1 << 10)
def value(rate: Rate | int, t: int) -> Interval:
    if rate == T:
        return Interval.of(t, 96)
    if rate == LOG or isinstance(rate, int):
        return elementary.log(value(T if rate == LOG else LOG if rate == 2 else rate - 1, t))  # type: ignore[operator]
    return elementary.exp(sum((value(base, t) * enclose(factor, 96) for base, factor in rate.exponent), ZERO))


def beyond(rate: Rate, t: int) -> Interval:
    """The range on [t, ∞) of a rate that is monotone there."""
    return value(rate, t) * (UNIT if rate.trend < 0 else NONNEGATIVE + 1) if rate.trend else ONE


@remembered(1 << 12)
def compare(first: Rate | int, second: Rate | int) -> int:
    """1 if first/second tends to infinity, -1 if to zero, and 0 if they are the same function."""
    if isinstance(first, int) and isinstance(second, int):
        return (first < second) - (first > second)
    return 0 if first == second else (as_rate(first) / as_rate(second)).trend


def as_rate(base: Rate | int) -> Rate:
    return Rate(((base + 1, expressions.ONE),)) if isinstance(base, int) else base


@remembered(1 << 12)
def exponential(terms: tuple[tuple[Rate | int, Expr], ...]) -> Rate:
    """exp(Σ factor·base), in canonical form."""
    merged: list[tuple[Rate | int, Expr]] = []
    for base, factor in sorted(terms, key=lambda term: cmp_to_key(compare)(term[0]), reverse=True):
        if merged and compare(merged[-1][0], base) == 0:
            factor += merged.pop()[1]
        merged.append((next((k for k in _DEFINED_FROM if base == as_rate(k)), base), factor))
    return Rate(tuple((base, factor) for base, factor in merged if sign(factor)))


def collected(terms: Iterable[Term]) -> list[Term]:
    """Like terms added, the fastest first."""
    groups: dict[Rate, list[Expr]] = {}
    for rate, coefficient in terms:
        groups.setdefault(rate, []).append(coefficient)
    merged: list[Term] = []
    for rate in sorted(groups, key=cmp_to_key(compare), reverse=True):
        same = [merged.pop()[1]] if merged and compare(merged[-1][0], rate) == 0 else []
        merged.append((rate, total([*groups[rate], *same])))
    return merged


def _log_derivative(rate: Rate) -> list[Term]:
    """The terms of m′/m = Σ aᵢ·Bᵢ′."""
    terms = []
    for base, factor in rate.exponent:
        if isinstance(base, int):
            slope = (T * LOG) ** -1
            for k in range(2, base):
                slope /= as_rate(k)
            terms.append((slope, factor))
        else:
            terms += [(base * part, factor * scale) for part, scale in _log_derivative(base)]
    return [(part, scale) for part, scale in collected(terms) if sign(scale)]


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
    (lead, scale), *others = _log_derivative(rate)
    opposed = [(part / lead, factor) for part, factor in others if sign(factor) != sign(scale)]
    t = max([defined_from(rate), *(monotone_from(ratio) for ratio, _ in opposed)])
    while opposed and not sum((abs(enclose(c)) * value(m, t) for m, c in opposed), ZERO).below(abs(enclose(scale))):
        t = later(t)
    return t


def defined_from(base: Rate | int) -> int:
    if not isinstance(base, int):
        return max([EARLIEST, *(defined_from(inner) for inner, _ in base.exponent)])
    if base not in _DEFINED_FROM:
        raise Undecided("a fourfold logarithm grows too slowly for a tail to be bounded")
    return _DEFINED_FROM[base]
