"""Truncated power series, and the recurrences that the differential equations of the elementary functions give."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from operator import add
from typing import Any, Protocol

from symsig.arithmetic import doubles
from symsig.arithmetic.dot import dot
from symsig.arithmetic.interval import Indeterminate, Interval

Scalar = Any


@dataclass(slots=True)
class Series:
    """The first `length` coefficients. Those missing from `terms` are zero. Never changed once made."""

    terms: Sequence[Scalar]
    length: int

    def __getitem__(self, index: int) -> Scalar:
        return self.terms[index] if index < len(self.terms) else self.terms[0] * 0

    def __neg__(self) -> Series:
        return Series([-term for term in self.terms], self.length)

    def __add__(self, other: Series) -> Series:
        short, long = (self.terms, other.terms) if len(self.terms) <= len(other.terms) else (other.terms, self.terms)
        return Series([*map(add, short, long), *long[len(short) :]], self.length)

    def __sub__(self, other: Series) -> Series:
        return self + -other

    def __mul__(self, other: Series) -> Series:
        if len(self.terms) == 1:
            return Series([self.terms[0] * term for term in other.terms[: self.length]], self.length)
        if len(other.terms) == 1:
            return Series([term * other.terms[0] for term in self.terms[: self.length]], self.length)
        count = min(self.length, len(self.terms) + len(other.terms) - 1)
        return Series([_convolution(self.terms, other.terms, k) for k in range(count)], self.length)

    def __pow__(self, exponent: int) -> Series:
        if exponent == 1:
            return self
        first = self if exponent % 2 else self ** (exponent // 2)
        second = self ** (exponent - 1) if exponent % 2 else first
        count = min(self.length, len(first.terms) + len(second.terms) - 1)
        higher = [_convolution(first.terms, second.terms, k) for k in range(1, count)]
        return Series([self.terms[0] ** exponent, *higher], self.length)

    def derivative(self) -> list[Scalar]:
        return [term * k if k > 1 else term for k, term in enumerate(self.terms) if k]

    def constant(self, value: Scalar) -> Series:
        return Series([value], self.length)

    @property
    def one(self) -> Series:
        return self.constant(self[0] * 0 + 1)


def _convolution(first: Sequence[Scalar], second: Sequence[Scalar], k: int) -> Scalar:
    start = 0 if k < len(second) else k - len(second) + 1
    stop = k + 1 if k < len(first) else len(first)
    if stop - start > 1 and isinstance(first[0], doubles.Doubles):
        return doubles.convolution(first, second, k, range(start, stop))
    if stop - start > 3 and isinstance(first[0], Interval):
        return dot(first[start : k + 1], second[k - start :: -1])
    total = first[start] * second[k - start]
    for index in range(start + 1, stop):
        total = total + first[index] * second[k - index]
    return total


def _next(slope: Sequence[Scalar], factor: Sequence[Scalar], k: int) -> Scalar:
    """Coefficient k of y, where y′ = u′·factor and `slope` is u′."""
    total = _convolution(slope, factor, k - 1)
    return total / k if k > 1 else total


class Operations(Protocol):
    """What a recurrence may use: the functions of a scalar, those of a series, and the scalar 2/√π."""

    @property
    def scalar(self) -> Mapping[str, Callable[[Scalar], Scalar]]: ...

    @property
    def erf_slope(self) -> Scalar: ...

    def __getitem__(self, name: str, /) -> Callable[[Series], Series]: ...


Recurrence = Callable[[Operations, Series, Scalar], list[Scalar]]
"""The coefficients of f(u), from u and the first of them."""


def antiderivative_of(derivative: Callable[[Operations, Series], Series]) -> Recurrence:
    """For a function whose derivative is made of other functions."""

    def recurrence(known: Operations, u: Series, value: Scalar) -> list[Scalar]:
        factor, slope = derivative(known, Series(u.terms[: u.length - 1], u.length - 1)), u.derivative()
        padded = [factor[k] for k in range(u.length - 1)]
        return [value, *(_next(slope, padded, k) for k in range(1, u.length))]

    return recurrence


def with_partner(name: str, own_sign: int, partner_sign: int) -> Recurrence:
    """For f′ = own_sign·g and g′ = partner_sign·f, where g is the function of that name."""

    def recurrence(known: Operations, u: Series, value: Scalar) -> list[Scalar]:
        slope, terms, partner = u.derivative(), [value], [known.scalar[name](u[0])]
        for k in range(1, u.length):
            own, other = _next(slope, partner, k), _next(slope, terms, k)
            terms.append(own if own_sign > 0 else -own)
            partner.append(other if partner_sign > 0 else -other)
        return terms

    return recurrence


def inverse(known: Operations, u: Series, value: Scalar) -> list[Scalar]:
    """u·y = 1."""
    terms = [value]
    for k in range(1, u.length):
        terms.append(-value * _convolution(u.terms[1:], terms, k - 1))
    return terms


def root(known: Operations, u: Series, value: Scalar) -> list[Scalar]:
    """y·y = u."""
    terms, half_inverse = [value], known.scalar["inverse"](value * 2)
    for k in range(1, u.length):
        terms.append((u[k] - _convolution(terms[1:], terms[1:], k - 2) if k > 1 else u[k]) * half_inverse)
    return terms


def exponential(known: Operations, u: Series, value: Scalar) -> list[Scalar]:
    slope, terms = u.derivative(), [value]
    for k in range(1, u.length):
        terms.append(_next(slope, terms, k))
    return terms


def sigmoid(known: Operations, u: Series, value: Scalar) -> list[Scalar]:
    """s′(u) = s(u)·s(−u)."""
    slope, terms, mirrored, product = u.derivative(), [value], [known.scalar["sigmoid"](-u[0])], []
    for k in range(1, u.length):
        product.append(_convolution(terms, mirrored, k - 1))
        terms.append(_next(slope, product, k))
        mirrored.append(-terms[-1])
    return terms


def tanh(known: Operations, u: Series, value: Scalar) -> list[Scalar]:
    return _tanh_and_sech(u, [value], [known.scalar["sech"](u[0])])[0]


def sech(known: Operations, u: Series, value: Scalar) -> list[Scalar]:
    return _tanh_and_sech(u, [known.scalar["tanh"](u[0])], [value])[1]


def _tanh_and_sech(u: Series, tanh: list[Scalar], sech: list[Scalar]) -> tuple[list[Scalar], list[Scalar]]:
    """tanh′ = sech² and sech′ = −sech·tanh."""
    slope, square, product = u.derivative(), [], []
    for k in range(1, u.length):
        product.append(_convolution(tanh, sech, k - 1))
        square.append(_convolution(sech, sech, k - 1))
        tanh.append(_next(slope, square, k))
        sech.append(-_next(slope, product, k))
    return tanh, sech


def switch(known: Operations, u: Series, value: Scalar) -> list[Scalar]:
    if not u[0].sign:
        raise Indeterminate("a kink may lie in the region")
    return [value]
