"""Truncated Taylor series, by the recurrences that each function's differential equation gives.

Over intervals, coefficient k encloses f⁽ᵏ⁾(u)/k! at every u of the starting interval, and success shows that f is
smooth there. Over sympy expressions the coefficients are exact.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from symsig.arithmetic.interval import Indeterminate

Scalar = Any


@dataclass(frozen=True, slots=True)
class Series:
    """The first `length` coefficients. Those missing from `terms` are zero."""

    terms: Sequence[Scalar]
    length: int

    def __getitem__(self, index: int) -> Scalar:
        return self.terms[index] if index < len(self.terms) else self.terms[0] * 0

    def __neg__(self) -> Series:
        return Series([-term for term in self.terms], self.length)

    def __add__(self, other: Series) -> Series:
        short, long = sorted((self.terms, other.terms), key=len)
        return Series([*(a + b for a, b in zip(short, long, strict=False)), *long[len(short) :]], self.length)

    def __sub__(self, other: Series) -> Series:
        return self + -other

    def __mul__(self, other: Series) -> Series:
        count = min(self.length, len(self.terms) + len(other.terms) - 1)
        return Series([_convolution(self.terms, other.terms, k) for k in range(count)], self.length)

    def __pow__(self, exponent: int) -> Series:
        if exponent == 1:
            return self
        power = self * self ** (exponent - 1) if exponent % 2 else (half := self ** (exponent // 2)) * half
        return Series([self.terms[0] ** exponent, *power.terms[1:]], self.length)

    def derivative(self) -> list[Scalar]:
        return [term * k if k > 1 else term for k, term in enumerate(self.terms) if k]

    def constant(self, value: Scalar) -> Series:
        return Series([value], self.length)


def _convolution(first: Sequence[Scalar], second: Sequence[Scalar], k: int) -> Scalar:
    start = max(0, k - len(second) + 1)
    total = first[start] * second[k - start]
    for index in range(start + 1, min(k + 1, len(first))):
        total = total + first[index] * second[k - index]
    return total


def _next(slope: Sequence[Scalar], factor: Sequence[Scalar], k: int) -> Scalar:
    """Coefficient k of y, where y′ = u′·factor and `slope` is u′."""
    total = _convolution(slope, factor, k - 1)
    return total / k if k > 1 else total


@dataclass(frozen=True)
class Rules:
    """The functions of a series, given those of a scalar and the scalar 2/√π."""

    scalar: Mapping[str, Callable[[Scalar], Scalar]]
    erf_slope: Scalar

    def __getitem__(self, name: str) -> Callable[[Series], Series]:
        return partial(self.apply, name)

    def apply(self, name: str, u: Series) -> Series:
        value = self.scalar[name](u[0])
        if len(u.terms) == 1:
            return u.constant(value)
        if name in ("inverse", "sqrt"):
            return self._algebraic(name, u, value)
        if name in ("exp", "sin", "cos", "sinh", "cosh", "tanh", "sech", "sigmoid"):
            return self._coupled(name, u, value)
        if name == "switch":
            if not u[0].sign:
                raise Indeterminate("a kink may lie in the region")
            return u.constant(value)
        shorter = Series(u.terms[: u.length - 1], u.length - 1)
        factor, slope = self._derivative(name, shorter), u.derivative()
        padded = [factor[k] for k in range(u.length - 1)]
        return Series([value, *(_next(slope, padded, k) for k in range(1, u.length))], u.length)

    def _derivative(self, name: str, u: Series) -> Series:
        one = u.constant(u[0] * 0 + 1)
        if name == "log":
            return self.apply("inverse", u)
        if name == "softplus":
            return self.apply("sigmoid", u)
        if name == "atan":
            return self.apply("inverse", one + u**2)
        if name in ("asin", "asinh"):
            return self.apply("inverse", self.apply("sqrt", one - u**2 if name == "asin" else one + u**2))
        return u.constant(self.erf_slope if name == "erf" else -self.erf_slope) * self.apply("exp", -(u**2))

    def _algebraic(self, name: str, u: Series, value: Scalar) -> Series:
        """Solves u·y = 1, or y·y = u, one coefficient at a time."""
        terms = [value]
        half_inverse = self.scalar["inverse"](value * 2) if name == "sqrt" else None
        for k in range(1, u.length):
            if name == "inverse":
                terms.append(-value * _convolution(u.terms[1:], terms, k - 1))
            else:
                known = u[k] - _convolution(terms[1:], terms[1:], k - 2) if k > 1 else u[k]
                terms.append(known * half_inverse)
        return Series(terms, u.length)

    def _coupled(self, name: str, u: Series, value: Scalar) -> Series:
        """Functions whose derivative is a product of themselves and a partner."""
        slope, terms = u.derivative(), [value]
        if name == "exp":
            for k in range(1, u.length):
                terms.append(_next(slope, terms, k))
            return Series(terms, u.length)

        partner = [self.scalar["sigmoid"](-u[0]) if name == "sigmoid" else self.scalar[_PARTNERS[name]](u[0])]
        if name in ("sin", "cos", "sinh", "cosh"):
            for k in range(1, u.length):
                own, other = _next(slope, partner, k), _next(slope, terms, k)
                terms.append(-own if name == "cos" else own)
                partner.append(-other if name == "sin" else other)
            return Series(terms, u.length)

        product: list[Scalar] = []
        square: list[Scalar] = []
        tanh, sech = (terms, partner) if name == "tanh" else (partner, terms)
        for k in range(1, u.length):
            product.append(_convolution(terms, partner, k - 1))
            if name == "sigmoid":  # s(u)′ = s(u)·s(−u)·u′
                terms.append(_next(slope, product, k))
                partner.append(-terms[-1])
            else:  # tanh′ = sech², sech′ = −sech·tanh
                square.append(_convolution(sech, sech, k - 1))
                tanh.append(_next(slope, square, k))
                sech.append(-_next(slope, product, k))
        return Series(terms, u.length)


_PARTNERS = {"sin": "cos", "cos": "sin", "sinh": "cosh", "cosh": "sinh", "tanh": "sech", "sech": "tanh"}
