"""An expression in x that is analytic where it is used, with everything that has been worked out about it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import TypeVar

import sympy
from sympy import Expr

from symsig.arithmetic import doubles, elementary, taylor
from symsig.arithmetic.doubles import Doubles, OutOfRange
from symsig.arithmetic.interval import COARSE, ONE, Indeterminate, Interval
from symsig.arithmetic.table import TABLE
from symsig.certified.expressions import boxes, constants
from symsig.certified.expressions.boxes import Box
from symsig.certified.expressions.constants import enclose
from symsig.certified.expressions.derivatives import derivative
from symsig.certified.expressions.enclosures import in_doubles
from symsig.certified.expressions.opaque import inserted
from symsig.certified.expressions.program import NAMES, Program
from symsig.certified.expressions.stable_forms import Switch, plain, stable, varies, with_sizes, x
from symsig.certified.tails import expansion
from symsig.certified.tails.ends import End
from symsig.certified.tails.envelopes import Envelope
from symsig.certified.tails.monomials import CONSTANT
from symsig.errors import Undecided
from symsig.runtime.budget import spend
from symsig.runtime.caches import Memory, remembered, remembered_property

Answer = TypeVar("Answer")

# Numbers of terms to try in an envelope. More are needed only where leading terms cancel.
SIZES = (2, 5, 12)

_QUICK_RULES = taylor.Rules(doubles.FUNCTIONS, doubles.pi().sqrt().inverse() * 2)


class Smooth:
    """Make one with `smooth`, so that equal expressions share their work."""

    def __init__(self, form: Expr) -> None:
        self.form = form
        self._envelopes: Memory[Envelope | Undecided] = Memory()

    def __repr__(self) -> str:
        return f"Smooth({self.form})"

    @property
    def expr(self) -> Expr:
        """In sympy's own functions."""
        return plain(self.form)

    @property
    def is_constant(self) -> bool:
        """By its form. False says nothing."""
        return not varies(self.form)

    @cached_property
    def is_rough(self) -> bool:
        """Whether it has kinks that were not split off, so that it is analytic only between them."""
        return bool(self.form.has(Switch))

    @cached_property
    def parity(self) -> int:
        """1 if it is even by its form, -1 if it is odd, and otherwise 0."""
        if plainly := _parity(self.form):
            return plainly
        with suppress(Indeterminate, OutOfRange):
            here, there = (self.quick_series(Doubles.of(Fraction(side, 8)), 1)[0] for side in (5, -5))
            if (abs(here) - abs(there)).sign:
                return 0
        mirrored = self.expr.xreplace({x: -x})
        return 1 if mirrored == self.expr else -1 if mirrored == -self.expr else 0

    @remembered_property
    def derivative(self) -> Smooth:
        return smooth(derivative(self.form))

    @cached_property
    def program(self) -> Program:
        return Program([self.form])

    @cached_property
    def _real_program(self) -> Program:
        """For ranges and envelopes, which need no analytic pieces."""
        return Program([with_sizes(self.form)]) if self.is_rough else self.program

    def over(self, argument: Interval) -> Interval:
        return self._real_program.run(argument, lambda c: enclose(c, argument.prec), elementary.FUNCTIONS)[0]

    def at(self, position: Fraction, prec: int) -> Interval:
        return self.over(Interval.of(position, prec))

    def series(self, argument: Interval, length: int) -> taylor.Series:
        """Coefficient k encloses f⁽ᵏ⁾/k! on the whole argument."""
        if length == 1:
            return taylor.Series([self.over(argument)], 1)
        start = taylor.Series([argument, ONE], length)
        return self.program.run(start, lambda c: start.constant(enclose(c, argument.prec)), _rules(argument.prec))[0]

    def quick_series(self, argument: Doubles, length: int) -> taylor.Series:
        """As `series`. Raises `OutOfRange`, also for a value that doubles can hardly tell from zero."""
        spend(len(self.program) * (1 + length * length // 2))
        if length == 1:
            found = taylor.Series(self._real_program.run(argument, in_doubles, doubles.FUNCTIONS), 1)
        else:
            start = taylor.Series([argument, doubles.ONE], length)
            found = self.program.run(start, lambda c: taylor.Series([in_doubles(c)], length), _QUICK_RULES)[0]
        if found[0].is_faint:
            raise OutOfRange
        return found

    def sign_at(self, position: Fraction, order: int = 0) -> int:
        """The sign of a derivative at a point that is no kink, if doubles show it; otherwise 0."""
        with suppress(Indeterminate, OutOfRange):
            return self.quick_series(Doubles.of(position), max(order, self.is_rough) + 1)[order].sign
        return 0

    def exact_at(self, point: Expr) -> Expr:
        return inserted(self.expr, {x: point})

    def is_regular_at(self, point: Expr) -> bool:
        """Whether it is shown to be analytic in a neighbourhood of the point."""
        if constants.is_infinite(point):
            return False
        with suppress(Indeterminate, OutOfRange):
            boxes.through(self.program, Box(in_doubles(point)))
            return True
        for prec in (COARSE, 512):
            with suppress(Indeterminate):
                boxes.through(self.program, Box(enclose(point, prec)))
                return True
        return False

    def envelope(self, end: End, size: int = SIZES[0]) -> Envelope:
        found = self._envelopes.recall((end, size), self._envelope_or_failure, end, size)
        if isinstance(found, Undecided):
            raise Undecided(*found.args)
        return found

    def _envelope_or_failure(self, end: End, size: int) -> Envelope | Undecided:
        variable = end.variable(size)
        try:
            return self._expanded(variable)
        except Undecided as failure:
            return failure.with_traceback(None)

    def _expanded(self, variable: Envelope) -> Envelope:
        return self._real_program.run(variable, variable.constant, expansion.EnvelopeFunctions())[0]

    def envelopes(self, end: End) -> Iterator[Envelope]:
        """Ever finer envelopes, for a caller who stops at the first that is enough."""
        failure, any_found = None, False
        for size in SIZES:
            try:
                envelope = self.envelope(end, size)
            except Undecided as error:
                failure = error
                continue
            any_found = True
            yield envelope
        if failure and not any_found:
            raise failure

    def decide(self, end: End, question: Callable[[Envelope], Answer | None], subject: str) -> Answer:
        """The first answer other than None that an envelope gives."""
        for envelope in self.envelopes(end):
            if (answer := question(envelope)) is not None:
                return answer
        raise Undecided(f"the envelope towards x = {constants.shortened(end.point)} does not settle {subject}")

    def leading(self, end: End, least_size: int = 0) -> Envelope:
        """An envelope whose order is the function's true size if one is found, and otherwise the finest."""
        for envelope in self.envelopes(end):
            if envelope.size >= least_size and (envelope.is_zero or envelope.is_sharp):
                break
        return envelope

    def has_plain_coefficients(self, end: End) -> bool:
        """Whether long envelopes are cheap. Exact coefficients with functions in them swell."""
        return not any(coefficient.has(sympy.Function) for _, coefficient in self.leading(end).terms)

    def signed_from(self, end: End) -> int:
        """A parameter beyond which the function has the strict sign of its leading envelope.

        An envelope's rest is bounded where the envelope starts, so one that starts later may show the sign sooner.
        """
        envelope = self.leading(end)
        found: list[int] = []
        for start in (0, 1 << 5, 1 << 8, 1 << 16, 1 << 48):
            if found and min(found) <= 4 * max(start // 2, envelope.start):
                break
            variable = end.variable(max(SIZES[1], envelope.size)).from_on(start)
            with suppress(Undecided):
                if start:
                    envelope = self._expanded(variable)
                found.append(envelope.signed_from())
        if not found:
            raise Undecided("the sign does not settle within reach")
        return min(found)

    def limit(self, end: End) -> Expr:
        """The one-sided limit: a constant, ±∞, or nan if it is shown not to exist."""
        if self.is_constant or self.is_regular_at(end.point):
            return self.exact_at(end.point)
        return self.decide(end, limit_of, "a limit")


@lru_cache(maxsize=1 << 10)
def _parity(form: Expr) -> int:
    """From that of its parts."""
    if form == x or not varies(form):
        return -1 if form == x else 1
    parts = [_parity(argument) for argument in form.args]
    if form.is_Mul or set(parts) == {1}:
        return math.prod(parts)
    if form.is_Add:
        return parts[0] if len(set(parts)) == 1 else 0
    if form.is_Pow:
        return parts[0] ** (form.exp.p % 2 or 2) if form.exp.is_Integer else 0
    return TABLE[NAMES[form.func]].parity if parts == [-1] and form.func in NAMES else 0


def limit_of(envelope: Envelope) -> Expr | None:
    if envelope.tends_to_zero:
        return sympy.S.Zero
    if envelope.order != CONSTANT and envelope.sign:
        return sympy.oo * envelope.sign
    if envelope.order == CONSTANT and envelope.terms and not varies(envelope.terms[0][1]):
        return envelope.terms[0][1]
    levels = envelope.recurring
    if envelope.order == CONSTANT:
        wavers = any((level - levels[0]).sign for level in levels[1:])
    else:
        wavers = {1, -1} <= {level.sign for level in levels}
    return sympy.nan if wavers else None


@remembered(64)
def _rules(prec: int) -> taylor.Rules:
    return taylor.Rules(elementary.FUNCTIONS, enclose(2 / sympy.sqrt(sympy.pi), prec))


@remembered(512)
def _shared(form: Expr) -> Smooth:
    return Smooth(form)


def smooth(expr: Expr) -> Smooth:
    return _shared(stable(expr))
