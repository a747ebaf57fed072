"""Envelopes: a function of t on a half-line, as exact leading terms plus an interval times a known weight.

An envelope states, for every t >= start,

    f(t) ∈ Σ cᵢ(t)·mᵢ(t) + rest·weight(t),

where the monomials mᵢ fall in order of growth, all faster than the weight, and each cᵢ is an exact constant or a
bounded oscillation. Exact coefficients let leading terms cancel exactly. `start` moves out as far as a step needs.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, cmp_to_key

import sympy
from sympy import Expr

from symsig.arithmetic import elementary, rates
from symsig.arithmetic.interval import UNIT, ZERO, Interval
from symsig.arithmetic.rates import EARLIEST, beyond, monotone_from
from symsig.certified.expressions import constants
from symsig.certified.expressions.constants import enclose
from symsig.certified.expressions.opaque import inserted
from symsig.certified.expressions.stable_forms import varies, x
from symsig.certified.tails import oscillation
from symsig.certified.tails.monomials import CONSTANT, LOG, Monomial, T
from symsig.certified.tails.oscillation import extent
from symsig.errors import Undecided
from symsig.runtime.budget import spend
from symsig.runtime.caches import remembered, remembered_property

Term = tuple[Monomial, Expr]
Rest = tuple[Monomial, Interval]

_WORTH_MOVING = 24  # bits by which the rest must shrink for `start` to be doubled


@dataclass(frozen=True, eq=False)
class Envelope:
    """`size` is the most terms that are kept. Without a `weight`, the terms are the function exactly."""

    terms: tuple[Term, ...]
    rest: Interval
    weight: Monomial | None
    start: int
    size: int

    @cached_property
    def _key(self) -> tuple[int, tuple[object, ...]]:
        parts = self.terms, self.rest.lo, self.rest.hi, self.weight, self.start, self.size
        return hash(parts), parts

    def __hash__(self) -> int:
        return self._key[0]

    def __eq__(self, other: object) -> bool:
        """A function and its derivatives share most of their parts, so results are kept for equal arguments."""
        return isinstance(other, Envelope) and self._key == other._key

    @staticmethod
    def of(terms: Iterable[Term], size: int, rests: Iterable[Rest] = (), start: int = EARLIEST) -> Envelope:
        """The sum of terms and rests. What is not kept moves into one rest, under the largest of its monomials."""
        terms = list(terms)
        spend(20 + 25 * len(terms))
        ordered: list[Term] = []
        for monomial, coefficient in rates.collected(terms):
            # Past the term that may become the weight, a coefficient is only bounded.
            if len(ordered) <= size and not coefficient.is_Atom:
                coefficient = oscillation.simplified(coefficient)
            if coefficient is not sympy.S.Zero:
                ordered.append((monomial, coefficient))
        rests = [(m, bound) for m, bound in rests if not bound.is_zero]
        candidates = [m for m, _ in (*rests, *ordered[size : size + 1])]
        if not candidates:
            return Envelope(tuple(ordered), ZERO, None, start, size)

        weight = max(candidates, key=cmp_to_key(rates.compare))
        kept = [(m, c) for m, c in ordered if rates.compare(m, weight) > 0]
        ratios = [(m / weight, bound) for m, bound in (*rests, *((m, extent(c)) for m, c in ordered[len(kept) :]))]
        start = max(start, *(monotone_from(ratio) for ratio, _ in ratios))

        def rest_from(t: int) -> Interval:
            return sum((bound * beyond(ratio, t) for ratio, bound in ratios), ZERO)

        # A far bump would otherwise stay in the bound at its full height, long after it has faded.
        rest = rest_from(start)
        while rest.finite and any(ratio.degree is sympy.S.NegativeInfinity for ratio, _ in ratios):
            later = rest_from(2 * start)
            if later.exponent > rest.exponent - _WORTH_MOVING or start > 1 << 40:
                break
            start, rest = 2 * start, later
        return Envelope(tuple(kept), rest, weight, start, size)

    def like(self, terms: Iterable[Term] = (), rests: Iterable[Rest] = ()) -> Envelope:
        return Envelope.of(terms, self.size, rests, self.start)

    def constant(self, coefficient: Expr) -> Envelope:
        if coefficient.is_Rational:
            return Envelope(((CONSTANT, coefficient),) if coefficient.p else (), ZERO, None, self.start, self.size)
        return self.like([(CONSTANT, coefficient)])

    def from_on(self, start: int) -> Envelope:
        return self if start <= self.start else Envelope(self.terms, self.rest, self.weight, start, self.size)

    @property
    def rests(self) -> list[Rest]:
        return [] if self.weight is None else [(self.weight, self.rest)]

    def __neg__(self) -> Envelope:
        return Envelope(tuple((m, -c) for m, c in self.terms), -self.rest, self.weight, self.start, self.size)

    @remembered(1 << 10)
    def __add__(self, other: Envelope) -> Envelope:
        return self.from_on(other.start).like(self.terms + other.terms, self.rests + other.rests)

    def __sub__(self, other: Envelope) -> Envelope:
        return self + -other

    @remembered(1 << 10)
    def __mul__(self, other: Envelope) -> Envelope:
        for single, whole in ((self, other), (other, self)) if self.size == other.size else ():
            if len(single.terms) == 1 and single.weight is None and single.terms[0][1].is_Rational:
                return whole.from_on(single.start)._scaled(*single.terms[0])
        terms = [(m * n, c * d) for m, c in self.terms for n, d in other.terms]
        rests = [(m * n, a * b) for m, a in self.rests for n, b in other.rests]
        for first, second in ((self, other), (other, self)):
            rests += [(m * n, bound * extent(c)) for m, bound in first.rests for n, c in second.terms]
        return self.from_on(other.start).like(terms, rests)

    def _scaled(self, monomial: Monomial, factor: Expr) -> Envelope:
        """Times one term with a rational coefficient, which keeps the order of the terms."""
        moved = self.times(monomial)
        if factor is sympy.S.One:
            return moved
        terms = tuple((m, c * factor if c.is_Rational else oscillation.simplified(c * factor)) for m, c in moved.terms)
        return Envelope(terms, self.rest * enclose(factor), moved.weight, self.start, self.size)

    def __pow__(self, exponent: int) -> Envelope:
        if exponent == 0:
            return self.constant(sympy.S.One)
        if not self.terms:
            return self.like(rests=[(m ** sympy.Integer(exponent), bound**exponent) for m, bound in self.rests])
        if exponent % 2:
            return self if exponent == 1 else self * self ** (exponent - 1)
        half = self ** (exponent // 2)
        return half * half

    def times(self, monomial: Monomial) -> Envelope:
        weight = None if self.weight is None else self.weight * monomial
        return Envelope(tuple((m * monomial, c) for m, c in self.terms), self.rest, weight, self.start, self.size)

    def split(self, count: int) -> tuple[Envelope, Envelope]:
        """The first `count` terms, and everything else."""
        head = Envelope(self.terms[:count], ZERO, None, self.start, self.size)
        return head, Envelope(self.terms[count:], self.rest, self.weight, self.start, self.size)

    def count_above(self, monomial: Monomial) -> int:
        return sum(rates.compare(m, monomial) > 0 for m, _ in self.terms)

    def formula(self, t: Expr) -> Expr:
        """The sum of the terms."""
        return sympy.Add(*(inserted(c, {x: t}) * m.formula(t) for m, c in self.terms))

    @property
    def is_zero(self) -> bool:
        return not self.terms and self.weight is None

    @property
    def order(self) -> Monomial:
        """A monomial that bounds the function, up to a constant factor. For the zero function it is the constant."""
        return self.terms[0][0] if self.terms else self.weight or CONSTANT

    @property
    def tends_to_zero(self) -> bool:
        return self.is_zero or self.order.trend < 0

    @property
    def sign(self) -> int:
        """1 or -1 if f/order eventually keeps that sign and stays away from zero; 0 if that is not shown."""
        return oscillation.steady_sign(self.terms[0][1]) if self.terms else self.rest.sign

    @property
    def recurring(self) -> list[Interval]:
        """Enclosures of values that f/order keeps coming back to, each for a positive share of the time."""
        return oscillation.recurring_values(self.terms[0][1]) if self.terms else [self.rest]

    @property
    def is_sharp(self) -> bool:
        """Whether f is shown to be as large as its order, at least for a positive share of the time."""
        return self.sign != 0 or any(level.sign for level in self.recurring)

    @remembered_property
    def settled(self) -> int:
        """The least t at which the bounds below may be asked for."""
        order = self.order
        others = [m / order for m, _ in (*self.terms, *self.rests)]
        return max(self.start, *map(monotone_from, (order, *others)))

    @remembered(1 << 10)
    def relative(self, t: int) -> Interval:
        """Encloses f/order on [t, ∞)."""
        if t < self.settled:
            raise ValueError("an envelope was asked for a bound before the point where it holds")
        bounds = [*((m, extent(c)) for m, c in self.terms), *self.rests]
        if self.terms and not bounds[0][1].sign:
            bounds[0] = (self.order, bounds[0][1].meet(oscillation.close_extent(self.terms[0][1])))
        return sum((bound * beyond(m / self.order, t) for m, bound in bounds), ZERO)

    def range(self, t: int) -> Interval:
        """Encloses f on [t, ∞)."""
        return self.relative(t) * beyond(self.order, t)

    def signed_from(self) -> int:
        """A point beyond which f has the strict sign `self.sign`."""
        if not self.sign:
            raise Undecided("the sign far out could not be determined")
        t = self.settled
        while self.relative(t).sign != self.sign:
            t = rates.later(t)
        return t

    @property
    def is_integrable(self) -> bool:
        """Whether ∫|f| converges because the order falls faster than some t⁻¹⁻ᵉ."""
        degree = (self.order * T).degree
        return self.is_zero or constants.sign(degree) < 0

    @property
    def is_not_integrable(self) -> bool:
        """Whether ∫|f| diverges because f is as large as an order no smaller than 1/(t·log t)."""
        return not self.is_zero and (self.order * T * LOG).trend >= 0 and self.is_sharp

    @remembered_property
    def rate(self) -> Envelope:
        """The derivative of log(order)."""
        return Envelope.of(rates.log_derivative(self.order), self.size)

    def integral_bound(self, t: int) -> Interval | None:
        """Encloses ∫ f from t to any later point, and to ∞. None if t is too early for the argument.

        If s·m′(s)/m(s) <= −1 − ε for s >= t, then m(s) <= m(t)·(t/s)¹⁺ᵉ, and so ∫m <= t·m(t)/ε.
        """
        if self.is_zero:
            return ZERO
        elasticity = self.rate.times(T)
        if t < max(self.settled, elasticity.settled):
            return None
        margin = -(elasticity.range(t) + 1)
        if margin.sign <= 0:
            return None
        return UNIT * self.relative(t) * rates.value(self.order, t) * t / margin

    def integral(self, t: int, start: Interval) -> Interval | None:
        """Encloses ∫ f from `start` to ∞, for a start at t or later. Leading powers of t are integrated exactly."""
        powers, rest = self._powers_and_rest
        if t < self.start or not self.is_integrable or (total := rest.integral_bound(t)) is None:
            return None
        logarithm = elementary.log(start)
        for monomial, coefficient in powers.terms:
            rise = monomial.degree + 1
            total += enclose(-coefficient / rise, start.prec) * elementary.exp(logarithm * enclose(rise, start.prec))
        return total

    @remembered_property
    def _powers_and_rest(self) -> tuple[Envelope, Envelope]:
        is_power = [not varies(c) and [base for base, _ in m.exponent] == [LOG] for m, c in self.terms]
        return self.split([*is_power, False].index(False))
