"""A quantity at many nodes in fixed point, with one bound on the error of them all.

This is the mpmath engine's first try at a formula: one operation on integers for each node, where an interval takes a
dozen. Errors are absolute, so the caller checks whether enough bits are left. They are counted in units of the last
place, and a function passes on that of its argument times a bound on its slope.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from operator import add, neg, sub

from mpmath import libmp

from symsig.arithmetic import elementary
from symsig.arithmetic.fixed import Fixed, floor, products_price
from symsig.arithmetic.interval import Indeterminate, Interval
from symsig.runtime.budget import spend

_LARGEST_EXPONENT = 256  # beyond exp of this, intervals are the shorter way


@dataclass(frozen=True)
class Scaled:
    """Entry i is within error·2**-places of values[i]·2**-places."""

    values: list[int]
    error: int
    places: int

    @staticmethod
    def of(intervals: list[Interval], places: int) -> Scaled:
        if max(interval.exponent for interval in intervals) > 2 * _LARGEST_EXPONENT:
            raise Indeterminate("a number is too large for fixed point")
        ends = [(floor(each.lo, -places), floor(each.hi, -places) + 1) for each in intervals]
        return Scaled([(low + high) >> 1 for low, high in ends], max(high - low for low, high in ends), places)

    def constant(self, value: Interval) -> Scaled:
        """Opposite constants get opposite values, so that u and −u share their exponentials."""
        single = Scaled.of([abs(value) if value.sign else value], self.places)
        return Scaled([single.values[0] * (value.sign or 1)] * len(self.values), single.error, self.places)

    @cached_property
    def largest(self) -> int:
        return max(map(abs, self.values))

    def fixed(self, prec: int, least_size: int) -> Fixed:
        """With `prec` bits for the largest entry, or for 2**least_size if that is more."""
        size = max(self.largest.bit_length() + 1, least_size + self.places)
        shift = max(0, size - prec)
        error = max(self.error.bit_length(), shift) + 1
        return Fixed([value >> shift for value in self.values], *(e - self.places for e in (shift, size, error)))

    def __neg__(self) -> Scaled:
        return Scaled(list(map(neg, self.values)), self.error, self.places)

    def __add__(self, other: Scaled) -> Scaled:
        return Scaled(list(map(add, self.values, other.values)), self.error + other.error, self.places)

    def __sub__(self, other: Scaled) -> Scaled:
        return Scaled(list(map(sub, self.values, other.values)), self.error + other.error, self.places)

    def __mul__(self, other: Scaled) -> Scaled:
        places, half = self.places, 1 << self.places - 1
        if self.largest.bit_length() + other.largest.bit_length() > 2 * places + 4 * _LARGEST_EXPONENT:
            raise Indeterminate("a number is too large for fixed point")
        spend(2 * products_price(len(self.values), places))
        error = self.largest * other.error + self.error * (other.largest + other.error)
        values = [a * b + half >> places for a, b in zip(self.values, other.values, strict=True)]
        return Scaled(values, (error >> places) + 2, places)

    def __pow__(self, exponent: int) -> Scaled:
        if exponent % 2:
            return self if exponent == 1 else self * self ** (exponent - 1)
        half = self ** (exponent // 2)
        return half * half


def _exp_at(value: int, places: int) -> int:
    """At an exact point, to within 2 units. log₂e < 3/2."""
    if value < -places << places:
        return 0
    bits = elementary.guarded(max(value.bit_length(), places + max(0, (3 * value >> places + 1) + 1)))
    return floor(libmp.mpf_exp(libmp.from_man_exp(value, -places), bits), -places)


def _decays(u: Scaled) -> list[int]:
    """exp(−|u|), which the functions of u and of −u share."""
    return _decays_of(tuple(map(abs, u.values)), u.places)


@lru_cache(maxsize=8)
def _decays_of(sizes: tuple[int, ...], places: int) -> list[int]:
    return [_exp_at(-size, places) for size in sizes]


def _pay_for_a_function(u: Scaled) -> None:
    """Also requires an error below 1/2, across which an exponential changes by less than a factor of 2."""
    if u.error >> u.places - 1:
        raise Indeterminate("too few bits are left in fixed point")
    spend(len(u.values) * (10 + u.places**2 // 15_000))


def _of_decay(formula: Callable[[int, int, int], int], u: Scaled) -> Scaled:
    """For an f with |f′| <= min(1, 4·exp(−|u|)), from u, E = exp(−|u|) and the places.

    The formula turns the 2 units by which E errs, with its own roundings, into fewer than 16.
    """
    _pay_for_a_function(u)
    decays = _decays(u)
    passed_on = min(u.error, (8 * (max(decays) + 2) * u.error >> u.places) + 1)
    return Scaled([formula(*pair, u.places) for pair in zip(u.values, decays, strict=True)], passed_on + 16, u.places)


def _sigmoid(u: int, decay: int, places: int) -> int:
    return ((1 << places if u >= 0 else decay) << places) // ((1 << places) + decay)


def _tanh(u: int, decay: int, places: int) -> int:
    one, square = 1 << places, decay * decay >> places
    size = (one - square << places) // (one + square)
    return size if u >= 0 else -size


def _sech(u: int, decay: int, places: int) -> int:
    return (decay << places + 1) // ((1 << places) + (decay * decay >> places))


def _softplus(u: Scaled) -> Scaled:
    """max(u, 0) + log(1 + E). Its slope is at most 1, and so is that of the logarithm."""
    _pay_for_a_function(u)
    places, bits = u.places, elementary.guarded(u.places + 2)
    sums = (libmp.from_man_exp((1 << places) + decay, -places) for decay in _decays(u))
    logarithms = (floor(libmp.mpf_log(each, bits), -places) for each in sums)
    values = [max(value, 0) + logarithm for value, logarithm in zip(u.values, logarithms, strict=True)]
    return Scaled(values, u.error + 4, places)


def _exp(u: Scaled) -> Scaled:
    _pay_for_a_function(u)
    if max(u.values) > _LARGEST_EXPONENT << u.places:
        raise Indeterminate("a number is too large for fixed point")
    values = [_exp_at(value, u.places) for value in u.values]
    return Scaled(values, (2 * (max(values) + 2) * u.error >> u.places) + 3, u.places)


def _by_intervals(function: elementary.OfIntervals, u: Scaled) -> Scaled:
    prec = max(u.places, (u.largest + u.error).bit_length())
    ends = ((libmp.from_man_exp(value + side * u.error, -u.places) for side in (-1, 1)) for value in u.values)
    return Scaled.of([function(Interval(low, high, prec)) for low, high in ends], u.places)


FUNCTIONS: dict[str, Callable[[Scaled], Scaled]] = {
    **{name: partial(_by_intervals, function) for name, function in elementary.FUNCTIONS.items()},
    **{formula.__name__[1:]: partial(_of_decay, formula) for formula in (_sigmoid, _tanh, _sech)},
    "softplus": _softplus,
    "exp": _exp,
}
