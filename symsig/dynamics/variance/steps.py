"""One block's effect on the variance, and iteration that keeps its digits."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import TypeVar

from sympy import Expr, S

from symsig.activation import Activation
from symsig.arithmetic.engines import Engine
from symsig.arithmetic.interval import Interval
from symsig.certified.expressions.constants import enclose
from symsig.coordinates.variance_series import VarianceSeries
from symsig.dynamics.variance.neighbourhoods import SQUARE, Neighbourhood
from symsig.errors import Undecided
from symsig.wiring import Wiring

Row = TypeVar("Row")

_LARGEST_EXPONENT = 1000  # layers are followed while q lies between 2**-1000 and 2**1000


@dataclass(frozen=True)
class VarianceStep:
    """At infinite width, f(q) = `gain`·m2(√p) + `bias`, plus q in a residual block. p is q, or 1 behind a norm.

    The units of a wide layer have the mean 0, so LayerNorm and RMSNorm agree.
    """

    activation: Activation
    engine: Engine
    sigma_w: Expr
    sigma_b: Expr
    wiring: Wiring

    @cached_property
    def weight(self) -> Expr:
        """The factor of a mean over two inputs, whose masks are independent."""
        return (self.wiring.branch_scale * self.sigma_w) ** 2

    @cached_property
    def gain(self) -> Expr:
        """The factor of a mean over one input, whose mask has the second moment 1/keep."""
        return self.weight / self.wiring.keep

    @cached_property
    def bias(self) -> Expr:
        return (self.wiring.branch_scale * self.sigma_b) ** 2

    @property
    def skip(self) -> int:
        return int(self.wiring.residual)

    def seen(self, q: Interval) -> Interval:
        """The variance that φ is given. Raises `Undecided` where the layers cannot be followed."""
        if q.is_zero and self.wiring.is_normalised:
            raise Undecided("a layer of variance 0 cannot be normalised")
        if not q.is_zero and q.sign <= 0:
            raise Undecided("the variance could not be told from 0")
        if not q.is_zero and abs(q.exponent) > _LARGEST_EXPONENT:
            raise Undecided(f"the variance has left the range from 2^-{_LARGEST_EXPONENT} to 2^{_LARGEST_EXPONENT}")
        return Interval.of(1, q.prec) if self.wiring.is_normalised else q

    def branch(self, near: Neighbourhood) -> VarianceSeries:
        """The variance that the branch puts out, as a function of the one that φ is given."""
        return near[SQUARE] * enclose(self.gain, near.prec) + near.variance.constant(enclose(self.bias, near.prec))

    def after(self, q: Interval, bits: int) -> Interval:
        """f(q). The series has the true slope, and so widens the enclosure by no more than f does."""
        seen = self.seen(q)
        if seen.is_zero:
            return enclose(self.gain * self.activation.value_at(S.Zero) ** 2 + self.bias, bits + 32)
        return self.branch(Neighbourhood.around(self.activation, self.engine, seen, bits)).over(seen) + q * self.skip


def with_enough_bits(
    rows: Callable[[int], Iterator[Row]], is_wide: Callable[[Row], bool], bits: int, most_bits: int
) -> Iterator[Row]:
    """The endless `rows(bits)`. Errors may grow from row to row, so a wide one starts them again with twice the bits.

    With `most_bits`, rows are yielded as they come.
    """
    done = 0
    while True:
        for row in islice(rows(bits), done, None):
            if bits < most_bits and is_wide(row):
                break
            done += 1
            yield row
        bits = min(2 * bits, most_bits)
