"""From enclosures and exact constants to the values that users see."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import mpmath
import sympy
from sympy import Expr

from symsig.arithmetic.elementary import MOST_BITS
from symsig.arithmetic.interval import ENTIRE, Interval
from symsig.certified.expressions import constants
from symsig.certified.expressions.constants import enclose
from symsig.values import Value

_FINEST = MOST_BITS * 7 // 8  # leaves room for the extra bits that an enclosure takes


@dataclass(frozen=True)
class Accuracy:
    """What a number of significant digits asks of an enclosure."""

    digits: int

    @cached_property
    def bits(self) -> int:
        """Two digits more than asked, so that the last one shown is nearly always the rounded true one."""
        return math.ceil((self.digits + 2) * math.log2(10))

    @property
    def zero_bits(self) -> int:
        """An enclosure of zero is to be no wider than 2**-zero_bits."""
        return 2 * self.bits

    def is_met(self, enclosure: Interval) -> bool:
        if enclosure.sign or enclosure.is_zero:
            return enclosure.has_bits(self.bits - 2)
        return enclosure.finite and enclosure.width_exponent <= -self.zero_bits + 4

    def certified(self, enclosure: Interval, shortfall: str = "the enclosure could not be narrowed further") -> Value:
        """The enclosure as a value, which is unknown if it has too few digits."""
        if enclosure.is_zero or (enclosure.lo == enclosure.hi and abs(enclosure.exponent) < 64):
            return self.exact(constants.rational(enclosure.fractions()[0]))
        if enclosure.sign and not self.is_met(enclosure) and self.is_met(around := enclosure.hull(-enclosure)):
            enclosure = around
        if not self.is_met(enclosure):
            return self.unknown(shortfall, enclosure)
        return Value("certified", *_bounds(enclosure), digits=self.digits)

    def refined(self, enclose_to: Callable[[int], Interval], shortfall: str) -> Value:
        """Raises the working precision until an enclosure has its digits, or more bits have stopped helping."""
        known, bits = ENTIRE, self.bits + 12
        for _ in range(5):
            before, known = known, known.meet(enclose_to(bits))
            stalled = before.finite and known.width_exponent > before.width_exponent - 12
            if not known.finite or stalled or (self.is_met(known) and (known.sign or known.is_zero or before.finite)):
                break
            bits = 2 * bits + 8
        return self.certified(known, shortfall)

    def exact(self, constant: Expr, reason: str | None = None) -> Value:
        """A constant that an argument has established: a closed form, an isolated root, ±∞, or nan for none."""
        if constant is sympy.nan:
            return Value("undefined", reason=reason, digits=self.digits)
        if constants.is_infinite(constant):
            bound = mpmath.inf if constant == sympy.oo else -mpmath.inf
            return Value("infinite", bound, bound, reason=reason, digits=self.digits)
        if not constants.sign(constant):
            constant = sympy.S.Zero
        enclosure, prec = enclose(constant, self.bits + 8), self.bits
        while not enclosure.has_bits(self.bits) and prec < _FINEST:
            prec = min(4 * prec, _FINEST)
            enclosure = enclose(constant, prec)
        if constant.has(constants.Implicit) or not enclosure.has_bits(self.bits):
            return self.certified(enclosure)
        return Value("exact", *_bounds(enclosure), exact=constant, digits=self.digits)

    def unknown(self, reason: str, enclosure: Interval = ENTIRE) -> Value:
        if (enclosure.lo, enclosure.hi) == (ENTIRE.lo, ENTIRE.hi):
            return Value("unknown", reason=reason, digits=self.digits)
        return Value("unknown", *_bounds(enclosure), reason=reason, digits=self.digits)


def _bounds(enclosure: Interval) -> tuple[mpmath.mpf, mpmath.mpf]:
    return mpmath.mp.make_mpf(enclosure.lo), mpmath.mp.make_mpf(enclosure.hi)


def enclosure_of(value: Value) -> Interval:
    """The bounds of a value that is not infinite."""
    if value.lower is None or value.upper is None:
        return ENTIRE
    lo, hi = value.lower._mpf_, value.upper._mpf_
    return Interval(lo, hi, max(64, lo[3], hi[3]))
