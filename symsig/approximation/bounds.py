"""What is proved of an approximation: the error of one polynomial, and a lower bound for all of its degree.

A relative error is finite only if p vanishes wherever f does, and to the same order. So for a zero of order m at 0,
p = xᵐ·q, and the error is q·w − 1 with the weight w = xᵐ/f. A zero anywhere else is refused.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from itertools import pairwise, zip_longest

import sympy

from symsig.activation.pieces.holes import NoValue
from symsig.activation.pieces.structure import structure_of
from symsig.activation.reading.sources import Reading
from symsig.arithmetic.interval import ZERO, Interval, maximum
from symsig.certified.expressions import constants
from symsig.certified.extremes.branches import NAME, Branch, branches, value_at, with_negatives
from symsig.certified.extremes.peaks import Supremum
from symsig.certified.extremes.stretches import MOST_BITS, contact
from symsig.claims.terms.translation import Translator
from symsig.errors import InputError, Undecided, Undefined
from symsig.runtime.budget import limited
from symsig.syntax import terms
from symsig.verify.algebra import calculus, expressions
from symsig.verify.algebra.expressions import Expr, combination, number, variable
from symsig.verify.algebra.polynomials import Coefficients, coefficients, polynomial_part
from symsig.verify.bounds.enclosures import enclose, sign

_X = variable(NAME)
_SPARE_BITS = 200  # of a number in the formula that is known through enclosures alone
_ROUGH_BITS = 4


class Target:
    """A function on a range. `branches` are those of f or, for a relative error, of the weight; `size` bounds them.

    Polynomials are given by the coefficients of q. Raises `InputError` if f lacks a value, or `Undecided`.
    """

    def __init__(self, reading: Reading, low: sympy.Expr, high: sympy.Expr, is_relative: bool, bits: int) -> None:
        self._reading, self._range, self.is_relative = reading, (low, high), is_relative
        self._translator = Translator(bits + _SPARE_BITS)
        self.low, self.high = (self._translator.from_sympy(end, {}) for end in (low, high))
        self._term, self.zero_order = reading.term, 0
        try:
            self.branches = self.own_branches = branches(self._term, self.low, self.high, self._constant)
            self.size = Supremum(with_negatives(self.branches), 1, False).enclosure(_ROUGH_BITS)
        except Undecided as failure:
            if hole := self._hole(low, high):
                message = f"The function has no value {_place(hole)}: {hole.hole.reason}. Type a range without that."
                raise InputError(message, hole.source, hole.span) from None
            raise Undecided(f"the function is not shown to be bounded on the range: {failure}") from None
        _require_moderate(self.size, "grows past 1e300")
        if is_relative:
            self._weigh()
            _require_moderate(self.size, "falls below 1e-300")

    def _constant(self, known: terms.Known) -> Expr:
        return self._translator.from_sympy(known.value, {})

    def _hole(self, low: sympy.Expr, high: sympy.Expr) -> NoValue | None:
        """Where the term is shown to lack a value, for a message."""
        try:
            with suppress(Undecided):
                limited(lambda: structure_of(self._term, self._reading.source, low, high), 0.5)
        except NoValue as failure:
            return failure
        return None

    def _weigh(self) -> None:
        zero = expressions.ZERO
        if sign(self.low) <= 0 <= sign(self.high) and self._sign_at(zero) in (0, None):
            found = branches(self._term, self.low, self.high, self._constant, [zero])
            sides = [b.expr for b in found if b.high == zero], [b.expr for b in found if b.low == zero]
            self.zero_order = max(min((contact(expr, zero) for expr in side if expr), default=0) for side in sides)
        left_out = [zero] * bool(self.zero_order)
        if any(end not in left_out and self._sign_at(end) == 0 for end in (self.low, self.high)):
            raise _vanishing("at an end of the range")
        self._term, power = terms.Quotient(terms.Number(Fraction(1)), self._term), _X**self.zero_order
        try:
            found = branches(self._term, self.low, self.high, self._constant, left_out)
            self.branches = [replace(b, expr=b.expr and _on(b, power) * b.expr) for b in found]
            self.size = Supremum(with_negatives(self.branches), 1, False).enclosure(_ROUGH_BITS)
        except Undecided as failure:
            low, high = self._range
            for part in pairwise(dict.fromkeys([low, *[sympy.S.Zero] * len(left_out), high])):
                if hole := self._hole(*part):
                    raise _vanishing(_place(hole)) from None
            raise Undecided(f"the function is not shown to stay away from 0: {failure}") from None

    def _sign_at(self, point: Expr) -> int | None:
        with suppress(Undefined):
            return sign(value_at(self._term, point, self._constant))
        return None

    @property
    def own_coefficients(self) -> Coefficients | None:
        """Those of q, if f is a polynomial with rational coefficients on the whole range."""
        first = next((b.expr for b in self.own_branches if b.low != b.high and b.expr), None)
        if first is None or (found := coefficients(first, NAME)) is None:
            return None
        if not all(b.expr and _difference(found, b) == expressions.ZERO for b in self.own_branches):
            return None
        return found[self.zero_order : max((k + 1 for k, c in enumerate(found) if c), default=0)]

    def error(self, q: Coefficients) -> Supremum:
        """The search for its largest size."""
        own = self.own_coefficients
        if own is not None and all(a == b for a, b in zip_longest(q, own, fillvalue=0)):
            return Supremum([Branch(self.low, self.low, expressions.ZERO)], 1)

        def on(branch: Branch) -> Expr | None:
            if branch.expr is None:
                return None
            return _on(branch, _polynomial(q)) * branch.expr - 1 if self.is_relative else _difference(q, branch)

        return Supremum(with_negatives([replace(b, expr=on(b)) for b in self.branches]), 1)

    def lower_bound(self, q: Coefficients, points: Sequence[Fraction], bits: int) -> Interval:
        """No polynomial with as many coefficients as q has a smaller error than the lower end. By de la Vallée Poussin.

        Let the error of q alternate in sign at one more point than it has coefficients. A polynomial with a smaller
        error at each would differ from q by one that alternates too, which has too many zeros.
        """
        if len(points) <= len(q) or any(a >= b for a, b in pairwise(points)):
            return ZERO
        if any(enclose(gap, MOST_BITS // 4).weak_sign <= 0 for gap in (points[0] - self.low, self.high - points[-1])):
            return ZERO
        errors = [self._error_at(q, point, bits) * (-1) ** index for index, point in enumerate(points)]
        side = errors[0].sign
        return maximum([ZERO, -maximum(error * -side for error in errors)]).lower

    def _error_at(self, q: Coefficients, point: Fraction, bits: int) -> Interval:
        """It grows with q, as the argument needs."""
        level = reduce(lambda total, c: total * point + c, reversed(q), Fraction(0))
        value = value_at(self._term, number(point), self._constant) * point**self.zero_order
        error = (value * level - 1) * sign(value) if self.is_relative else level - value
        prec = bits + 64
        while not (found := enclose(error, prec)).has_bits(bits) and prec < MOST_BITS // 2:
            prec *= 2
        return found


def _require_moderate(size: Interval, fault: str) -> None:
    if Interval.of(10**300).below(size):
        raise InputError(f"On this range the size of the function {fault}, which is the limit. Type a shorter range.")


def _polynomial(q: Sequence[Fraction]) -> Expr:
    return combination((_X**k, c) for k, c in enumerate(q))


def _on(branch: Branch, expr: Expr) -> Expr:
    return calculus.substituted(expr, {NAME: branch.low}) if branch.low == branch.high else expr


def _difference(q: Coefficients, branch: Branch) -> Expr:
    own, rest = polynomial_part(branch.expr or expressions.ZERO, NAME)
    return _on(branch, _polynomial([a - b for a, b in zip_longest(q, own, fillvalue=Fraction(0))])) - rest


def _place(failure: NoValue) -> str:
    ends = (constants.enclose(end).middle.fractions()[0] for end in (failure.hole.left, failure.hole.right))
    left, right = (f"{float(end):.6g}" for end in ends)
    return f"at x = {left}" if failure.hole.left == failure.hole.right else f"for {left} < x < {right}"


def _vanishing(place: str) -> InputError:
    return InputError(
        f"The function vanishes {place}, so a relative error has no bound. Only a single zero at x = 0 is allowed for. "
        "Use the absolute error, type a range without the zero, or shift x to put it at 0."
    )
