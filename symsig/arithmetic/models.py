"""Taylor models in several variables: a polynomial on the cube [−1, 1]ⁿ, and a bound on how far a function is from it.

Coefficients are whole multiples of 2**-BITS. A monomial is one integer: its lowest field holds its degree, and each
further field the exponent of one variable. So monomials multiply by addition, and none is larger than 1 on the cube.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from mpmath.libmp import from_man_exp

from symsig.arithmetic import taylor
from symsig.arithmetic.fixed import floor
from symsig.arithmetic.interval import COARSE, ONE, Indeterminate, Interval
from symsig.arithmetic.taylor import Series
from symsig.runtime.budget import spend

BITS = 120
HIGHEST_ORDER = 15
_FIELD = 5  # bits, which hold twice the highest order
_MASK = (1 << _FIELD) - 1
_LARGEST = 2000  # the exponent of a number past which no model is kept


def exponent(monomial: int, index: int) -> int:
    """That of a variable; or for the index -1, the degree."""
    return monomial >> _FIELD * (index + 1) & _MASK


def _power(index: int) -> int:
    return (1 << _FIELD * (index + 1)) + 1


@dataclass(frozen=True)
class Model:
    """At each point of the cube, the function is within `error` of the polynomial. Never changed once made."""

    terms: Mapping[int, int]
    error: int
    order: int

    @staticmethod
    def of(value: Interval, order: int, index: int | None = None) -> Model:
        """Any function with values in the interval; or with an index, the variable that runs over all of it."""
        if value.exponent > _LARGEST:
            raise Indeterminate("a number is too large for a Taylor model")
        low, high = floor(value.lo, -BITS), -floor((-value).lo, -BITS)
        middle = (low + high) // 2
        if index is None:
            return Model({0: middle}, high - middle, order)
        return Model({0: middle, _power(index): high - middle}, 0, order)

    def constant(self, value: Interval) -> Model:
        return Model.of(value, self.order)

    @cached_property
    def _by_degree(self) -> list[list[tuple[int, int]]]:
        groups: list[list[tuple[int, int]]] = [[] for _ in range(self.order + 1)]
        for term in self.terms.items():
            groups[term[0] & _MASK].append(term)
        return groups

    @cached_property
    def _sizes(self) -> list[int]:
        """Bounds on the parts of the polynomial of each degree."""
        return [sum(abs(c) for _, c in group) for group in self._by_degree]

    def __neg__(self) -> Model:
        return Model({monomial: -c for monomial, c in self.terms.items()}, self.error, self.order)

    def __add__(self, other: Model) -> Model:
        spend(2 + len(other.terms) // 6)
        terms = dict(self.terms)
        for monomial, c in other.terms.items():
            terms[monomial] = terms.get(monomial, 0) + c
        return Model(terms, self.error + other.error, self.order)

    def __sub__(self, other: Model) -> Model:
        return self + -other

    def __mul__(self, other: Model) -> Model:
        """The terms above the order go into the error, and so does one unit for each rounding."""
        own, others = sum(self._sizes), sum(other._sizes)
        if (own + self.error).bit_length() + (others + other.error).bit_length() > 2 * BITS + _LARGEST:
            raise Indeterminate("a number is too large for a Taylor model")
        exact: dict[int, int] = {}
        error = own * other.error + others * self.error + self.error * other.error
        for degree, group in enumerate(self._by_degree):
            room = self.order + 1 - degree
            kept = [term for part in other._by_degree[:room] for term in part] if group else []
            spend(3 + len(group) * (len(kept) + 2) // 4)
            error += self._sizes[degree] * sum(other._sizes[room:])
            for first, a in group:
                for second, b in kept:
                    exact[first + second] = exact.get(first + second, 0) + a * b
        terms = {monomial: c >> BITS for monomial, c in exact.items() if c}
        return Model(terms, (error >> BITS) + 1 + len(terms), self.order)

    def __pow__(self, count: int) -> Model:
        """For a positive count."""
        if count == 1:
            return self
        half = self ** (count // 2)
        return half * half * self if count % 2 else half * half

    def integrated(self, index: int) -> Model:
        """Over the variable from −1 to 1, where that of uᵏ is 2/(k + 1) for an even k, and 0 for an odd one."""
        terms: dict[int, int] = {}
        for monomial, c in self.terms.items():
            if (k := exponent(monomial, index)) % 2 == 0:
                rest = monomial - k * _power(index)
                terms[rest] = terms.get(rest, 0) + 2 * c // (k + 1)
        return Model(terms, 2 * self.error + len(self.terms), self.order)

    def at(self, point: Sequence[Fraction]) -> Interval:
        """Encloses the function at a point of the cube."""
        spend(len(self.terms) * len(point))
        value = sum(
            c * math.prod(u ** exponent(term, i) for i, u in enumerate(point)) for term, c in self.terms.items()
        )
        return Model({0: math.floor(value)}, self.error + 1, self.order).range()

    def slopes(self, count: int) -> list[int]:
        """The coefficients of the linear terms of the first variables."""
        return [self.terms.get(_power(index), 0) for index in range(count)]

    def range(self) -> Interval:
        low, high = _least(self.terms) - self.error, self.error - _least((-self).terms)
        return Interval.rounded(from_man_exp(low, -BITS), from_man_exp(high, -BITS), COARSE)


def _least(terms: Mapping[int, int]) -> int:
    """A lower bound of the polynomial. A variable whose linear term outweighs the rest of its slope is put at an end.

    Each of the others has a parabola a·u + b·u² of its own, and each further term is at least minus its coefficient.
    """
    spend(5 + 2 * len(terms))
    indices = range((max(terms, default=0).bit_length() - 1) // _FIELD)
    for index in indices:
        linear = terms.get(_power(index), 0)
        if linear and 2 * abs(linear) >= sum(abs(c) * exponent(monomial, index) for monomial, c in terms.items()):
            return _least(_at_end(terms.items(), index, -1 if linear > 0 else 1))
    rest, total = dict(terms), 0
    for index in indices:
        a, b = abs(rest.pop(_power(index), 0)), rest.pop(2 * _power(index), 0)
        total += -a * a // (4 * b) if a < 2 * b else b - a
    total += rest.pop(0, 0)
    odd = sum(1 << _FIELD * (index + 1) for index in indices)  # the lowest bit of each exponent
    return total + sum(-abs(c) if monomial & odd else min(c, 0) for monomial, c in rest.items())


def _at_end(terms: Iterable[tuple[int, int]], index: int, end: int) -> dict[int, int]:
    found: dict[int, int] = {}
    for monomial, c in terms:
        k = exponent(monomial, index)
        found[monomial - k * _power(index)] = found.get(monomial - k * _power(index), 0) + c * end**k
    return found


@dataclass(frozen=True)
class Rules:
    """The functions of a model, given those of a series of intervals."""

    series: taylor.Rules
    prec: int

    def apply(self, name: str, u: Model) -> Model:
        """Taylor's theorem about the constant term, with Lagrange's remainder. Raises unless f is smooth there."""
        centre = Interval.of(Fraction(u.terms.get(0, 0), 1 << BITS), self.prec).lower
        span = u.range().hull(centre)
        over = self.series.apply(name, Series([span, ONE], u.order + 2))
        near = self.series.apply(name, Series([centre, ONE], u.order + 1))
        step, total = u - u.constant(centre), u.constant(near[u.order])
        for k in reversed(range(u.order)):
            total = total * step + u.constant(near[k])
        total += u.constant(over[u.order + 1] * (span - centre) ** (u.order + 1))
        plain = u.constant(over[0])  # far out on a sigmoid, its values say more
        return total if total.error < plain.error else plain
