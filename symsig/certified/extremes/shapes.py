"""Taylor models on −1 ≤ t ≤ 1: a polynomial in integers, and bounds on the rest and on its first two derivatives.

The model of a half is made from that of the whole, without a look at the function.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from symsig.arithmetic.interval import Interval
from symsig.arithmetic.polynomials import between, middle_and_radius
from symsig.runtime.budget import spend

_DERIVATIVES = range(3)


@dataclass(frozen=True, slots=True)
class Shape:
    """f(t) = 2**unit·(Σ terms[k]·tᵏ + r(t)), where |r⁽ʲ⁾| ≤ errors[j]."""

    terms: Sequence[int]
    errors: Sequence[int]
    unit: int
    prec: int

    @staticmethod
    def of(coefficients: Sequence[Interval], prec: int) -> Shape:
        """From enclosures of f⁽ᵏ⁾(0)/k! for k < n, and one of f⁽ⁿ⁾/n! on all of [−1, 1], where n ≥ 2.

        That is Taylor's theorem, for f and for its derivatives.
        """
        spend(12 * len(coefficients))
        unit = max((each.exponent for each in coefficients if not each.is_zero), default=0) - prec
        terms, radii = zip(*(middle_and_radius(each, unit) for each in coefficients), strict=True)
        errors = [sum(radius * math.perm(k, j) for k, radius in enumerate(radii)) for j in _DERIVATIVES]
        return Shape(terms, errors, unit, prec)

    def __neg__(self) -> Shape:
        return Shape([-term for term in self.terms], self.errors, self.unit, self.prec)

    def half(self, side: int) -> Shape:
        """The model of t ↦ f((side + t)/2). It is exact in a smaller unit, since the shift is by a whole number."""
        degree = len(self.terms) - 1
        spend(20 + degree * degree // 12)
        moved = [(term if side > 0 or k % 2 == 0 else -term) << degree - k for k, term in enumerate(self.terms)]
        for row in range(degree):
            for k in range(degree - 1, row - 1, -1):
                moved[k] += moved[k + 1]
        terms = [term if side > 0 or k % 2 == 0 else -term for k, term in enumerate(moved)]
        return Shape(terms, [self.errors[j] << degree - j for j in _DERIVATIVES], self.unit - degree, self.prec)

    def range(self, order: int = 0) -> Interval:
        """Of that derivative. An even power of t lies in [0, 1], and an odd one in [−1, 1]."""
        spend(10 + len(self.terms) // 2)
        first, *others = [term * math.perm(k, order) for k, term in enumerate(self.terms) if k >= order]
        swing = sum(map(abs, others[::2])) + self.errors[order]
        low, high = (sum(term for term in others[1::2] if term * side > 0) for side in (-1, 1))
        return between(first + low - swing, first + high + swing, self.unit, self.prec)

    def at(self, t: int) -> Interval:
        """For t = −1, 0 or 1."""
        value = sum(term * t**k for k, term in enumerate(self.terms))
        return between(value - self.errors[0], value + self.errors[0], self.unit, self.prec)

    @property
    def shows_shape(self) -> bool:
        """Whether the errors are small beside the changes of the polynomial."""
        return 8 * sum(self.errors) <= sum(map(abs, self.terms[1:4]))
