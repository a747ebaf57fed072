"""K(q, c) = E[f(u)·f(v)] over a narrow box of variances and correlations, from its value at one point.

f is φ (order 0) or φ′ (order 1). By Mehler's formula K = Σ aₙ²·cⁿ, and K(1) = E[f²]. The bounds need only that mean to
be finite, so they hold across kinks and jumps.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from sympy import Expr, S

from symsig.activation import Activation
from symsig.arithmetic import elementary
from symsig.arithmetic.engines import Engine
from symsig.arithmetic.interval import UNIT, ZERO, Indeterminate, Interval
from symsig.certified.expressions import constants
from symsig.certified.expressions.accuracy import Accuracy
from symsig.certified.expressions.program import Program
from symsig.certified.expressions.reals import finite_enclosure
from symsig.certified.integrals.quadrature import Integrand
from symsig.certified.quantities import bivariate
from symsig.coordinates.kernels import kernel_form
from symsig.coordinates.signature import shape
from symsig.coordinates.signature.specimens import as_function
from symsig.dynamics.variance.equilibria import is_odd
from symsig.dynamics.variance.neighbourhoods import SLOPE_SQUARE, SQUARE, Neighbourhood
from symsig.errors import Undecided
from symsig.exact.integrals.kernel_rules import SYMBOLIC
from symsig.runtime.budget import limited
from symsig.runtime.caches import remembered, remembered_property

_WORK_FOR_A_CLOSED_FORM = 3_000_000
_SLACK = 4  # bits that an enclosure may fall short by; this only steers the work


def fine_bits(bits: int) -> int:
    """Those of q and of single integrals. At a kink the kernel of φ′ moves as √(1 − c), so c needs twice its bits."""
    return 2 * bits + 24


@dataclass(frozen=True)
class KernelRanges:
    """For q > 0 and |c| <= 1, to about `bits` bits of E[f²]. Each kernel may raise `Undecided`."""

    activation: Activation
    engine: Engine
    q: Interval
    c: Interval
    bits: int

    def of_values(self) -> Interval:
        values = self._point(0)
        # Closing in on 1, c gains the bits that the kernel of φ′ will need.
        bits = self.bits + (0 if self._gap.is_zero else min(self.bits, max(0, -self._gap.exponent // 2)))
        kernel = self._by_slopes(values, bits) or values.over(self.c, bits)
        kernel += self._drift(values)
        if is_odd(self.activation):  # the series has odd powers alone, and √q·E[f²] rises with q
            return kernel.meet(self.c * UNIT * values.square * self._ratio)
        return kernel

    def of_slopes(self) -> Interval:
        return self._slopes + self._drift(self._point(1))

    @cached_property
    def _sigma(self) -> Fraction:
        """At least √q. All is worked out there."""
        return self.q.at(fine_bits(self.bits)).sqrt().fractions()[1]

    @cached_property
    def _ratio(self) -> Interval:
        return Interval.of(self._sigma**2, fine_bits(self.bits) + 16) / self.q.lower

    @cached_property
    def _gap(self) -> Interval:
        return 1 - self.c

    def _point(self, order: int, sigma: Fraction | None = None) -> _Kernel:
        return _kernel(self.activation, self.engine, order, sigma or self._sigma, fine_bits(self.bits))

    def _drift(self, kernel: _Kernel) -> Interval:
        """The joint density has the logarithmic derivative (G² + H² − 2)/2q in q, for G = u/√q and an independent H.

        With |f(u)·f(v)| <= (f(u)² + f(v)²)/2, that makes |∂K/∂q| <= E[f²·(1 + G²/2)]/q. This mean times q^(3/2) rises
        with q. So from q up to σ² = r·q, the kernel moves by at most (r − 1)·r² times the mean at σ².
        """
        most = (self._ratio - 1) * self._ratio**2 * (kernel.square + kernel.weighted_square / 2)
        return most.hull(-most)

    @remembered_property
    def _slopes(self) -> Interval:
        """Very near c = 1, one bound serves every layer.

        K(1) − K(c) = E[(f(u) − f(v))²]/2 falls as c rises from 0. Times q it rises with q, as the joint density does.
        """
        slopes = self._point(1)
        wider = Fraction(2) ** (Interval.of(self._sigma).exponent)
        for places in () if self._gap.is_zero else (self.bits + 4, 2 * self.bits + 8):
            if self._gap.exponent <= -places:
                bound = self._point(1, wider)
                loss = (bound.square - bound.at(1 - Fraction(1, 1 << places), self.bits)) * (wider / self._sigma) ** 2
                if slopes.is_negligible(loss, self.bits):
                    return slopes.square - loss * UNIT
        return slopes.over(self.c, self.bits)

    def _by_slopes(self, values: _Kernel, bits: int) -> Interval | None:
        """The kernel of φ, if that of φ′ pins it down.

        For a continuous φ, ∂K/∂c is q times the kernel of φ′ by Price's theorem, and that rises from c >= 0 to 1.
        """
        with suppress(Undecided):
            if self.c.sign > 0 and _is_continuous(self.activation):
                slopes = self._slopes.hull(self._point(1).square) * self._sigma**2
                if values.is_negligible(self._gap * (slopes.upper - slopes.lower), bits):
                    return values.square - self._gap * slopes
        return None


class _Kernel:
    """At one σ. `square` is E[f²], and `weighted_square` is E[f²·G²]."""

    def __init__(self, activation: Activation, engine: Engine, order: int, sigma: Fraction, bits: int) -> None:
        self.activation, self.engine, self.order, self.sigma = activation, engine, order, sigma
        powers, digits = SLOPE_SQUARE if order else SQUARE, math.ceil(bits * math.log10(2))
        integrands = [Integrand(powers), Integrand(powers, (S.Zero, S.Zero, S.One))]
        near = Neighbourhood(activation, engine, sigma, 1, digits)
        self.square, self.weighted_square = near.means(integrands, digits)
        self.at = remembered(4)(self._at)

    def is_negligible(self, error: Interval, bits: int) -> bool:
        return error.finite and error.exponent <= self.square.exponent - bits + _SLACK

    def over(self, c: Interval, bits: int) -> Interval:
        """For |c| <= 1 and |m| < 1, |cⁿ − mⁿ| <= |c − m|·(1 − |m|ⁿ)/(1 − |m|).

        So |K(c) − K(m)| <= |c − m|·(K(1) − |K(m)|)/(1 − |m|). That slope is the secant's: however many layers an error
        in c passes, it does not grow in proportion to 1 − c.
        """
        low, high = c.fractions()
        middle, radius = (low + high) / 2, (high - low) / 2
        value = self.at(middle, bits)
        change = (self.square - abs(value)) * (radius / (1 - abs(middle))) if radius else ZERO
        return value + change.hull(-change)

    def _at(self, c: Fraction, bits: int) -> Interval:
        """The first enclosure that is narrow beside E[f²]. A kernel that cancels needs no digits of its own."""
        if c == 1 or self.square.is_zero:
            return self.square
        for found in self._enclosures(bivariate.Pair(*map(constants.rational, (self.sigma, self.sigma, c))), bits):
            if self.is_negligible(found - found, bits):
                break
        return found

    def _enclosures(self, pair: bivariate.Pair, bits: int) -> Iterator[Interval]:
        if (program := _closed_form(self.activation, self.order, self.engine)) is not None:
            with suppress(Indeterminate):
                yield _evaluated(program, pair, 2 * fine_bits(bits))
        function = as_function(self.activation, self.order)
        accuracy = Accuracy(math.floor((bits - 2 * _SLACK) * math.log10(2)))
        yield from map(finite_enclosure, bivariate.expectation(function, function, pair, accuracy, self.engine))


@remembered(16)
def _kernel(activation: Activation, engine: Engine, order: int, sigma: Fraction, bits: int) -> _Kernel:
    return _Kernel(activation, engine, order, sigma, bits)


@remembered(64)
def _is_continuous(activation: Activation) -> bool:
    """False says only that it is not shown."""
    with suppress(Undecided):
        return shape.is_continuous(activation)
    return False


@remembered(64)
def _closed_form(activation: Activation, order: int, engine: Engine) -> Program | None:
    with suppress(Undecided):
        form = limited(lambda: kernel_form(activation, order, engine), most=_WORK_FOR_A_CLOSED_FORM)
        return None if form is None else Program([form.formula], atomic=True)
    return None


def _evaluated(program: Program, pair: bivariate.Pair, prec: int) -> Interval:
    values = dict(zip(SYMBOLIC, pair, strict=True))

    def atom(leaf: Expr) -> Interval:
        return constants.enclose(values.get(leaf, leaf), prec)

    return program.run(ZERO, atom, elementary.FUNCTIONS)[0]
