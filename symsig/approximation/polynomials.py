"""The best polynomial of a degree, and the least degree for an error."""

from __future__ import annotations

import decimal
import math
from bisect import bisect_left
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction

from symsig.approximation import rounding
from symsig.approximation.bounds import Target
from symsig.approximation.exchange import Fit, best_fit, errors_of, spread
from symsig.approximation.samples import Sampler, decimal_of
from symsig.arithmetic.interval import ENTIRE, NONNEGATIVE, Indeterminate, Interval
from symsig.certified.expressions.accuracy import Accuracy, enclosure_of
from symsig.certified.extremes.branches import NAME
from symsig.errors import Undecided
from symsig.numerals.floats import FloatFormat
from symsig.values import NoNumberError, Value
from symsig.verify.algebra.polynomials import Coefficients
from symsig.verify.bounds.enclosures import Enclosures, enclose

HIGHEST_DEGREE = 100
MOST_DIGITS = 100

_MOST_PLACES = 700
_ROUNDS = 60
_SURPRISES = 5  # times that the certified error may show a peak which the samples missed
_ROUGH = Decimal("1e-5")
_MORE_DEGREES_FOR_FLOATS = 8
_NOT_LEVEL = "the exchange did not bring the bounds closer"


@dataclass(frozen=True)
class ApproximationRecord:
    """`error` is that of the polynomial with these `coefficients`, from the constant up, in exact arithmetic.

    No polynomial of at most this `degree` has an error below the lower bound of `least_error`; and none of a lower
    degree one below that of `lower_degree_error`. Each coefficient below x^`zero_order` has to be 0. `unrepresentable`
    lists the powers whose best coefficients overflow the format or round to 0 in it.
    """

    degree: int
    error: Value
    least_error: Value
    coefficients: Coefficients | None = None
    lower_degree_error: Value | None = None
    zero_order: int = 0
    unrepresentable: tuple[int, ...] = ()


class Approximator:
    """`record` is the best that is known so far, also after the work was cut short."""

    def __init__(self, target: Target, accuracy: Accuracy, form: FloatFormat | None) -> None:
        self.target, self.accuracy, self.form = target, accuracy, form
        self.record: ApproximationRecord | None = None
        self._places = 2 * accuracy.digits + 24
        self._near = accuracy.digits + 14
        self._tolerance = Decimal(1).scaleb(-accuracy.digits - 9)
        self._sampler: Sampler | None = None

    def of_degree(self, degree: int) -> ApproximationRecord:
        target, accuracy = self.target, self.accuracy
        unknown = accuracy.unknown("it was not computed")
        self.record = ApproximationRecord(degree, unknown, unknown, zero_order=target.zero_order)
        fit, q, upper = self._best(degree)
        self.record = replace(self.record, least_error=self._least(fit, upper))
        if not self.form:
            self._keep(q, upper)
        else:  # only floats are ever kept
            with self._arithmetic(degree):
                ideal = [Decimal(c.numerator) / c.denominator for c in q]
                rounded = tuple(map(Fraction, rounding.floats(ideal, fit, self.form)[0]))
            self._keep(rounded, ENTIRE, unrepresentable=self._unrepresentable(q, self.form))
            self._keep(rounded, upper if rounded == q else target.error(rounded).enclosure(accuracy.bits + 4))
        return self.record

    def _keep(self, q: Coefficients, error: Interval, **others: Value | tuple[int, ...]) -> None:
        if self.record:
            padded = (*[Fraction(0)] * self.target.zero_order, *q, *[Fraction(0)] * self.record.degree, Fraction(0))
            value = self.accuracy.certified(error.meet(NONNEGATIVE), "it was not computed to all digits")
            self.record = replace(self.record, coefficients=padded[: self.record.degree + 1], error=value, **others)  # type: ignore[arg-type]

    def _unrepresentable(self, q: Coefficients, form: FloatFormat) -> tuple[int, ...]:
        sizes = enumerate((abs(form.nearest_to_fraction(c)) if c else 1 for c in q), self.target.zero_order)
        return tuple(k for k, size in sizes if size in (0, math.inf))

    def for_error(self, allowed: Value, highest: int) -> ApproximationRecord:
        """The least degree that is found to reach the error; or else the last that was tried."""
        with self._arithmetic(0):
            bound = decimal_of(enclosure_of(allowed))

        def may_reach(degree: int) -> bool:
            return self._fit(degree, _ROUGH).level <= bound * (1 + _ROUGH**4)

        low, high = 0, min(4, highest)
        while high < highest and not may_reach(high):
            low, high = high + 1, min(high * 3 // 2 + 1, highest)
        first = low + bisect_left(range(low, high), True, key=may_reach)
        for degree in range(first, min(highest, first + (_MORE_DEGREES_FOR_FLOATS if self.form else 2)) + 1):
            if self.form and degree > first and not self._rounds_to(degree, bound, self.form):
                continue
            record = self.of_degree(degree)
            if is_at_most(record.error, allowed):
                break
        if record.degree:
            lower = self._lower_bound(self._fit(record.degree - 1, self._tolerance)) + NONNEGATIVE
            self.record = record = replace(record, lower_degree_error=self.accuracy.unknown("it is a bound", lower))
        return record

    def _rounds_to(self, degree: int, bound: Decimal, form: FloatFormat) -> bool:
        fit = self._fit(degree, self._tolerance)
        with self._arithmetic(degree):
            return rounding.floats(self._short(fit), fit, form)[1] <= bound

    def curve(self, record: ApproximationRecord) -> tuple[list[float], list[float]]:
        """Points, and estimates of p − f or p/f − 1 there, as shares of the largest error."""
        with self._arithmetic(record.degree):
            q = [Decimal(c.numerator) / c.denominator for c in (record.coefficients or ())[record.zero_order :]]
            samples = self._sampled().grid(1 << max(9, (16 * record.degree).bit_length()))
            largest = decimal_of(enclosure_of(record.error).upper) or 1
            turns = (sample.level[0] if self.target.is_relative else 1 for sample in samples)
            errors = [float(e * turn / largest) for e, turn in zip(errors_of(q, samples), turns, strict=True)]
        return [float(sample.x) for sample in samples], errors

    def _best(self, degree: int) -> tuple[Fit, Coefficients, Interval]:
        """With the coefficients as they are printed, and their certified error."""
        fit, own = self._fit(degree, self._tolerance), self.target.own_coefficients
        for _ in range(_SURPRISES):
            with self._arithmetic(degree):
                q = own if own is not None and len(own) <= len(fit.q) else tuple(map(Fraction, self._short(fit)))
            if not self.form:
                self._keep(q, ENTIRE, least_error=self._least(fit, ENTIRE))
            search = self.target.error(q)
            error = search.enclosure(self.accuracy.bits + 4)
            with self._arithmetic(degree):
                if decimal_of(error.lower) <= fit.largest + 4 * self._slack(fit):
                    break
                sampler = self._sampled()
                missed = [sampler.at(decimal_of(search.somewhere(each))) for each in search.survivors()[:50]]
                samples = [*fit.samples, *filter(None, missed)]
                better = best_fit(samples, fit.reference, self._tolerance, self._noise, _ROUNDS, sampler.at)
            if better.level <= fit.level:
                break
            fit = better
        return fit, q, error

    def _slack(self, fit: Fit) -> Decimal:
        """What the shortening of the coefficients may add to the error."""
        return max(fit.largest.scaleb(-self.accuracy.digits - 3), self._noise * 10**6)

    def _short(self, fit: Fit) -> list[Decimal]:
        return rounding.short_decimals(fit, self._slack(fit))

    def _least(self, fit: Fit, upper: Interval) -> Value:
        lower = self._lower_bound(fit)
        return self.accuracy.certified(Interval(lower.lo, upper.hi, max(lower.prec, upper.prec)), _NOT_LEVEL)

    def _lower_bound(self, fit: Fit) -> Interval:
        points = [Fraction(sample.x) for sample in fit.reference]
        if fit.level <= self._noise:
            return Interval.of(0)
        return self.target.lower_bound(tuple(map(Fraction, fit.q)), points, self.accuracy.bits + 8)

    def _fit(self, degree: int, tolerance: Decimal) -> Fit:
        """The samples get more digits until the error stands well above their noise."""
        count = max(0, degree + 1 - self.target.zero_order) + 1
        # One of Chebyshev's points is left out. Were they symmetric, the level of an odd or even function could be 0.
        shares = [math.sin(math.pi * k / count / 2) ** 2 for k in range(count)]
        while True:
            with self._arithmetic(degree):
                sampler = self._sampled()
                if len(samples := sampler.grid(1 << max(7, (6 * count).bit_length()))) < 2 * count:
                    raise Undecided("the function could not be evaluated on the range")
                enough = self._noise / tolerance * 100
                fit = best_fit(samples, spread(samples, shares), tolerance, enough, _ROUNDS, sampler.at)
                if fit.largest > enough or self._places >= _MOST_PLACES or self._is_polynomial(degree):
                    return fit
                lacking = (enough / fit.level).adjusted() + 6 if fit.level > self._noise else self._places
            self._places, self._sampler = min(self._places + lacking, _MOST_PLACES), None

    def _is_polynomial(self, degree: int) -> bool:
        """Whether f seems to be one of at most this degree, with any coefficients."""
        exprs = {branch.expr for branch in self.target.own_branches if branch.low != branch.high and branch.expr}
        point = enclose(self.target.low * Fraction(5, 13) + self.target.high * Fraction(8, 13))
        try:
            series = [Enclosures({NAME: point}, point.prec).series(expr, NAME, degree + 2) for expr in exprs]
        except Indeterminate:
            return False
        return all(len(each.terms) <= degree + 1 for each in series)

    @property
    def _noise(self) -> Decimal:
        size = 0 if self.target.is_relative or self.target.size.is_zero else self.target.size.exponent
        return Decimal(f"1e{math.ceil(max(size, -2000) * math.log10(2)) + 3 - self._places}")

    def _sampled(self) -> Sampler:
        self._sampler = self._sampler or Sampler(self.target, self._places, self._near)
        return self._sampler

    def _arithmetic(self, degree: int) -> AbstractContextManager[decimal.Context]:
        """With room for the powers of x to cancel, and for points on both sides of a jump."""
        low, high = self.target.low, self.target.high
        offset = max(enclose(end).exponent for end in (low, high)) - enclose(high - low, 256).exponent + 1
        digits = self._places + 3 * self._near + math.ceil((degree + 1) * (1 + max(0, offset) * math.log10(2)))
        return decimal.localcontext(decimal.Context(digits, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX))


def is_at_most(value: Value, allowed: Value) -> bool:
    """Whether that is shown."""
    try:
        return value <= allowed
    except NoNumberError:
        return False
