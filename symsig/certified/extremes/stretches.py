"""Halves of halves of an interval, and the Taylor models of expressions on them.

A polynomial inside an expression is expanded in integers, so f − p loses only what its Taylor coefficients cancel. The
order and the precision of a model rise with that loss.
"""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from symsig.arithmetic.interval import COARSE, ENTIRE, NOTHING, ZERO, Indeterminate, Interval
from symsig.arithmetic.series import Series
from symsig.certified.extremes.branches import NAME
from symsig.certified.extremes.shapes import Shape
from symsig.errors import Undecided
from symsig.runtime.caches import remembered
from symsig.verify.algebra import calculus, normal_form
from symsig.verify.algebra.expressions import Expr, product, variable
from symsig.verify.algebra.polynomials import longest_degree
from symsig.verify.algebra.signs import ANY, Signs, signs_of
from symsig.verify.bounds.enclosures import Enclosures, enclose
from symsig.verify.bounds.ranges import enclosed_rules
from symsig.verify.rules.reasons import exact_series
from symsig.verify.tails import approach

MOST_BITS = 8192

_FIRST_BITS = 96
_SPARE_BITS = 48  # beyond those that cancel
_ORDERS = 4, 72
_HIGHEST_CONTACT = 12
_PLAIN_DEPTH = 6  # beyond it, a stretch without a model may well have a singular end


@dataclass(frozen=True)
class View:
    """An expression on a stretch. `values` holds all that it takes there, and a `model` shows that it is smooth.

    `lost` is the number of bits that its terms were seen to cancel.
    """

    values: Interval
    model: Shape | None
    lost: int

    def __neg__(self) -> View:
        return View(-self.values, self.model and -self.model, self.lost)


class Stretch:
    """The points low + s·(high − low) of the open interval between two constants, for `start` ≤ s ≤ `stop`."""

    def __init__(self, low: Expr, high: Expr, parent: Stretch | None = None, side: int = 0) -> None:
        self.low, self.high, self._parent, self._side = low, high, parent, side
        self.depth: int = parent.depth + 1 if parent else 0
        self.start: Fraction = (parent.centre if side > 0 else parent.start) if parent else Fraction(0)
        self.stop: Fraction = (parent.stop if side > 0 else parent.centre) if parent else Fraction(1)
        self._views: dict[Expr, View] = {}

    @property
    def centre(self) -> Fraction:
        return (self.start + self.stop) / 2

    @cached_property
    def halves(self) -> tuple[Stretch, Stretch]:
        return Stretch(self.low, self.high, self, -1), Stretch(self.low, self.high, self, 1)

    def point(self, share: Fraction) -> Expr:
        return self.low * (1 - share) + self.high * share

    def enclosed(self, share: Fraction, prec: int) -> Interval:
        low, high = enclose(self.low, prec), enclose(self.high, prec)
        return high if share == 1 else low + (high - low) * share

    def span(self, prec: int) -> Interval:
        return self.enclosed(self.start, prec).hull(self.enclosed(self.stop, prec))

    def radius(self, prec: int) -> Interval:
        return enclose(self.high - self.low, prec).shifted(-self.depth - 1)

    def bits(self, lost: int) -> int:
        """A precision for an expression that cancels so many bits."""
        needed = -(-max(_FIRST_BITS, max(lost, self._resolution) + _SPARE_BITS) // 32) * 32
        if needed > MOST_BITS:
            raise Undecided("the terms of the function cancel too far")
        return needed

    @cached_property
    def _resolution(self) -> int:
        """The bits that it takes to tell the ends apart."""
        if self._parent:
            return self._parent._resolution + 1
        return self.span(COARSE).exponent - self.radius(4 * COARSE).exponent

    @cached_property
    def _reach(self) -> int:
        return self.radius(4 * COARSE).exponent

    def view(self, expr: Expr) -> View:
        if expr not in self._views:
            opposite = self._views.get(-expr)
            self._views[expr] = -opposite if opposite else self._inherited(expr)
        return self._views[expr]

    def _inherited(self, expr: Expr) -> View:
        """The half of the parent's model, if that is still good enough; and else a new one."""
        if self._parent is None:
            return self._fresh(expr, 0)
        whole = self._parent.view(expr)
        if whole.model and (half := whole.model.half(self._side)).shows_shape:
            return View(half.range().meet(whole.values), half, whole.lost)
        return self._fresh(expr, whole.lost)

    def _fresh(self, expr: Expr, lost: int) -> View:
        prec = self.bits(lost)
        reasons = min(longest_degree(expr, NAME) + 2, 16), 2 + lost // 3, 2 * min(self.depth, 5)
        order = min(_ORDERS[1], max(_ORDERS[0], *reasons))
        span, values = self.span(prec), ENTIRE
        with suppress(Indeterminate):
            over = self.series(expr, span, order + 1, self._ends)
            values = over[0]
            about = self.series(expr, self.enclosed(self.centre, prec), order)
            radius, terms = self.radius(prec), []
            power = Interval.of(1, prec)
            for term in (*(about[k] for k in range(order)), over[order]):
                terms.append(term * power)
                power *= radius
            model = Shape.of(terms, prec)
            return View(model.range().meet(values), model, _lost_bits(terms[:3], prec))
        with suppress(Indeterminate):
            values = values.meet(Enclosures({NAME: span}, prec).of(expr))
        for end in self._ends if self.depth > _PLAIN_DEPTH else ():
            with suppress(Undecided):
                values = values.meet(sum((self._towards(end, term, prec) * c for term, c in expr.terms), ZERO))
        return View(values, None, lost)

    def _towards(self, end: Fraction, expr: Expr, prec: int) -> Interval:
        """Its values, where it may have a form such as 0·∞ at that end of the whole interval."""
        values = Enclosures({NAME: self.span(prec)}, prec).of(expr)
        nearest = math.floor(self.radius(prec).shifted(1).inverse().fractions()[0])
        with suppress(Undecided):
            if any(part.variables for part, _ in calculus.conditions(expr)):
                return values.meet(approach.asymptote(expr, NAME, self.point(end), 1 if end else -1, 2).range(nearest))
        return values

    @property
    def _ends(self) -> list[Fraction]:
        """Those ends of the whole interval that it has."""
        return [share for share in (self.start, self.stop) if share.denominator == 1]

    def series_at(self, expr: Expr, share: Fraction, length: int, prec: int) -> Series:
        """At an end of the whole interval, it is the limit."""
        return self.series(expr, self.enclosed(share, prec), length, [share] * (share.denominator == 1))

    def series(self, expr: Expr, span: Interval, length: int, ends: list[Fraction] | None = None) -> Series:
        """If the span holds one of the `ends`, a quotient may have the form 0/0 there."""
        try:
            return _Expansion(span, self._reach, None).of(expr, length)
        except Indeterminate:
            for end in ends or ():
                with suppress(Undecided):
                    return _Expansion(span, self._reach, self.point(end)).of(expr, length)
            raise

    def signs(self, expr: Expr, first: int = 0) -> Signs:
        """Those that it may have or, with `first` = 1, that its derivative may have; that needs a model.

        By Taylor's theorem, the first derivative that is not 0 at an end decides the sign beside that end.
        """
        view = self.view(expr)
        found = signs_of(view.model.range(first) if first and view.model else ENTIRE if first else view.values)
        for end in self._ends if len(found) > 1 and self.depth > 1 else ():
            with suppress(Undecided):
                if count := contact(expr, self.point(end), first):
                    leading = self.series(expr, self.span(self.bits(view.lost)), first + count + 1)[first + count]
                    found &= frozenset({leading.sign * (-1 if end else 1) ** count}) if leading.sign else ANY
        return found


class _Expansion:
    """Taylor series on a span. With a `zero` in it, the powers of x − zero are cancelled in each quotient.

    If b vanishes there to order m, then coefficient k of b/(x − zero)ᵐ is a mean of coefficient k + m of b on the span.
    """

    def __init__(self, span: Interval, reach: int, zero: Expr | None) -> None:
        self._ranges, self._reach, self._zero = Enclosures({NAME: span}, span.prec), reach, zero

    def of(self, expr: Expr, length: int) -> Series:
        def quotient(part: Expr, _: object) -> Series | None:
            return self._cancelled(part, self._zero, length) if self._zero and part.op == "product" else None

        return self._ranges.close_series(expr, NAME, length, self._reach, quotient)

    def _cancelled(self, expr: Expr, zero: Expr, length: int) -> Series | None:
        if not any(exponent < 0 and contact(base, zero) for base, exponent in expr.factors):
            return None
        vanishing = [(base, n, order) for base, n in expr.factors if (order := contact(base, zero))]
        surplus = sum(n * order for _, n, order in vanishing)
        if surplus < 0 or any(n.denominator > 1 for _, n, _ in vanishing):
            raise Indeterminate("a quotient may be unbounded")
        others = product(pair for pair in expr.factors if not contact(pair[0], zero))
        result = self.of(others, length)
        for base, n, order in vanishing:
            whole = self.of(base, length + order)
            reduced = Series([whole[k + order] for k in range(length)], length)
            result *= (enclosed_rules(self._ranges.prec).apply("inverse", reduced) if n < 0 else reduced) ** int(abs(n))
        return result * self.of((variable(NAME) - zero) ** surplus, length)


def _lost_bits(terms: list[Interval], prec: int) -> int:
    """How far the rounding errors of the first coefficients exceed what their size accounts for; or a guess."""
    size, noise = max(term.exponent for term in terms), max(term.width_exponent for term in terms)
    return 0 if noise == NOTHING else 2 * prec if size <= noise + 1 else max(0, prec - (size - noise))


@remembered(1024)
def contact(expr: Expr, point: Expr, first: int = 0) -> int:
    """How many derivatives, from number `first` on, are shown to be 0 at a point where the expression is smooth."""
    if NAME not in expr.variables:
        return 0
    with suppress(Undecided):
        for length in (first + 1, first + 3, _HIGHEST_CONTACT):
            seen = Enclosures({NAME: enclose(point, 320)}, 320).close_series(expr, NAME, length, 0)
            if (order := next((k for k in range(first, length) if seen[k].sign), None)) is not None:
                vanishing = exact_series(expr, NAME, point, order).terms[first:] if order > first else ()
                return order - first if all(map(normal_form.is_zero, vanishing)) else 0
    return 0
