"""A function of t on a half-line, as exact leading terms plus an interval times a known weight.

An asymptote states that f has a value at every t >= start, and that

    f(t) ∈ Σ cᵢ·mᵢ(t) + rest·weight(t),

where the rates mᵢ fall in order of growth, all faster than the weight. The cᵢ are exact, so they cancel exactly.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cmp_to_key

from symsig.arithmetic import rates
from symsig.arithmetic.interval import COARSE, ZERO, Interval
from symsig.arithmetic.rates import EARLIEST, beyond, monotone_from
from symsig.errors import Undecided
from symsig.verify.algebra.calculus import integrals
from symsig.verify.algebra.expressions import ONE, Expr, Rational, lifted, total
from symsig.verify.algebra.signs import NULL
from symsig.verify.bounds.enclosures import constant_signs, enclose, sign


class Growth(rates.Rate):
    """A rate whose exponents are expressions."""

    one = ONE
    sign_of = staticmethod(sign)
    enclosure_of = staticmethod(enclose)
    sum_of = staticmethod(total)


CONSTANT, T = Growth(()), Growth.of(0)

Term = tuple[Growth, Expr]
Rest = tuple[Growth, Interval]

_WORTH_MOVING = 24  # bits by which the rest must shrink for `start` to be doubled


def level(coefficient: Expr) -> Interval:
    """An enclosure that shows the sign, even of a coefficient that nearly cancels."""
    for prec in (COARSE, 320, 1400):
        if (found := enclose(coefficient, prec)).sign or integrals(coefficient):
            break
    return found


@dataclass(frozen=True)
class Asymptote:
    """`size` is the most terms that are kept. Without a `weight`, the terms are the function exactly."""

    size: int
    terms: tuple[Term, ...] = ()
    rest: Interval = ZERO
    weight: Growth | None = None
    start: int = EARLIEST

    def like(self, terms: Iterable[Term] = (), rests: Iterable[Rest] = ()) -> Asymptote:
        """The sum of terms and rests. What is not kept moves into one rest, under the largest of its rates."""
        ordered: list[Term] = []
        for rate, coefficient in rates.collected(terms):
            if len(ordered) > self.size or constant_signs(coefficient) != NULL:
                ordered.append((rate, coefficient))
        rests = [(m, bound) for m, bound in rests if not bound.is_zero]
        candidates = [m for m, _ in (*rests, *ordered[self.size : self.size + 1])]
        if not candidates:
            return Asymptote(self.size, tuple(ordered), start=self.start)

        weight = max(candidates, key=cmp_to_key(rates.compare))
        kept = [(m, c) for m, c in ordered if rates.compare(m, weight) > 0]
        ratios = [(m / weight, bound) for m, bound in (*rests, *((m, level(c)) for m, c in ordered[len(kept) :]))]
        start = max(self.start, *(monotone_from(ratio) for ratio, _ in ratios))

        def rest_from(t: int) -> Interval:
            return sum((bound * beyond(ratio, t) for ratio, bound in ratios), ZERO)

        # A far bump would otherwise stay in the bound at its full height, long after it has faded.
        rest = rest_from(start)
        while (
            rest.finite and start < 1 << 40 and (less := rest_from(2 * start)).exponent < rest.exponent - _WORTH_MOVING
        ):
            start, rest = 2 * start, less
        return Asymptote(self.size, tuple(kept), rest, weight, start)

    def constant(self, coefficient: Expr | Rational) -> Asymptote:
        return self.like([(CONSTANT, lifted(coefficient))])

    def from_on(self, start: int) -> Asymptote:
        return replace(self, start=max(start, self.start))

    @property
    def rests(self) -> list[Rest]:
        return [] if self.weight is None else [(self.weight, self.rest)]

    def __neg__(self) -> Asymptote:
        return replace(self, terms=tuple((m, -c) for m, c in self.terms), rest=-self.rest)

    def __add__(self, other: Asymptote) -> Asymptote:
        return self.from_on(other.start).like(self.terms + other.terms, self.rests + other.rests)

    def __sub__(self, other: Asymptote) -> Asymptote:
        return self + -other

    def __mul__(self, other: Asymptote) -> Asymptote:
        terms = [(m * n, c * d) for m, c in self.terms for n, d in other.terms]
        rests = [(m * n, a * b) for m, a in self.rests for n, b in other.rests]
        for first, second in ((self, other), (other, self)):
            rests += [(m * n, bound * level(c)) for m, bound in first.rests for n, c in second.terms]
        return self.from_on(other.start).like(terms, rests)

    def __pow__(self, exponent: int) -> Asymptote:
        """For a positive exponent."""
        if not self.terms:
            return self.like(rests=[(m**exponent, bound**exponent) for m, bound in self.rests])
        if exponent % 2:
            return self if exponent == 1 else self * self ** (exponent - 1)
        half = self ** (exponent // 2)
        return half * half

    def times(self, rate: Growth) -> Asymptote:
        weight = None if self.weight is None else self.weight * rate
        return replace(self, terms=tuple((m * rate, c) for m, c in self.terms), weight=weight)

    def after(self, count: int) -> Asymptote:
        """Without its first terms."""
        return replace(self, terms=self.terms[count:])

    @property
    def is_zero(self) -> bool:
        return not self.terms and self.weight is None

    @property
    def order(self) -> Growth:
        """A rate that bounds the function, up to a constant factor. For the zero function it is the constant."""
        return self.terms[0][0] if self.terms else self.weight or CONSTANT

    @property
    def tends_to_zero(self) -> bool:
        return self.is_zero or (self.order.trend < 0 and self.rest.finite)

    @property
    def sign(self) -> int:
        """1 or -1 if f/order eventually keeps that sign and stays away from zero; 0 if that is not shown."""
        return (level(self.terms[0][1]).sign if self.rest.finite else 0) if self.terms else self.rest.sign

    @property
    def settled(self) -> int:
        """The least t at which the bounds below hold."""
        ratios = [m / self.order for m, _ in (*self.terms, *self.rests)]
        return max(self.start, *map(monotone_from, (self.order, *ratios)))

    def relative(self, t: int) -> Interval:
        """Encloses f/order on [t, ∞)."""
        if t < self.settled:
            raise Undecided("a tail begins too early")
        bounds = [*((m, level(c)) for m, c in self.terms), *self.rests]
        return sum((bound * beyond(m / self.order, t) for m, bound in bounds), ZERO)

    def range(self, t: int) -> Interval:
        """Encloses f on [t, ∞)."""
        return self.relative(t) * beyond(self.order, t)

    def signed(self) -> Asymptote:
        """The same, from a point beyond which f has the strict sign `self.sign`."""
        if not self.sign:
            raise Undecided("the sign far out could not be determined")
        t = self.settled
        while self.relative(t).sign != self.sign:
            t = rates.later(t)
        return self.from_on(t)
