"""One input layer by layer: its variance, and the mean of the activation's outputs."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import sympy
from sympy import Expr, S

from symsig.activation import Activation
from symsig.arithmetic.interval import Interval
from symsig.certified.expressions.accuracy import Accuracy, enclosure_of
from symsig.certified.expressions.constants import enclose
from symsig.certified.expressions.reals import is_number
from symsig.coordinates.request import Request
from symsig.coordinates.signature.compensation import compensation
from symsig.dynamics.variance import equilibria
from symsig.dynamics.variance.neighbourhoods import MEAN, SQUARE, Neighbourhood
from symsig.dynamics.variance.steps import VarianceStep, with_enough_bits
from symsig.errors import Undecided
from symsig.values import Value


@dataclass(frozen=True)
class Layer:
    """The variance of a layer's inputs, the mean of its outputs, and how far that mean can be from its linear part."""

    q: Value
    mean: Value
    drift_bound: Value


def single_input(step: VarianceStep, start: Expr, request: Request) -> Iterator[Layer]:
    """Layer 0 and those after it. Raises `Undecided`."""
    activation, accuracy = step.activation, request.accuracy

    def variances(bits: int) -> Iterator[tuple[Interval, int]]:
        q = enclose(start, bits + 32)
        while True:
            yield q, bits
            q = step.after(q, bits)

    def is_wide(row: tuple[Interval, int]) -> bool:
        return not row[0].has_bits(accuracy.bits + 8)

    for q, bits in with_enough_bits(variances, is_wide, accuracy.bits + 24, 64 * accuracy.bits + 4096):
        if is_wide((q, bits)):
            raise Undecided("the iteration loses its digits too fast")
        if (seen := step.seen(q)).is_zero:  # no spread at all: the input is exactly 0
            yield Layer(accuracy.exact(S.Zero), accuracy.exact(activation.value_at(S.Zero)), no_drift_bound(accuracy))
            continue
        near = Neighbourhood.around(activation, step.engine, seen, bits)
        is_centred = equilibria.is_odd(activation) and near[SQUARE].over(seen).finite  # so the mean exists
        mean = accuracy.exact(S.Zero) if is_centred else accuracy.certified(near[MEAN].over(seen))
        yield Layer(accuracy.certified(q), mean, drift_bound(activation, seen, request))


def no_drift_bound(accuracy: Accuracy) -> Value:
    return accuracy.exact(sympy.nan, "the bound needs one q > 0")


def drift_bound(activation: Activation, q: Interval, request: Request) -> Value:
    """|m1(√q) − (α₊ − α₋)·√(q/2π)| <= C·√(2/(πq))."""
    accuracy = request.accuracy
    try:
        size = compensation(activation, accuracy, request.engine)
        if not is_number(size):
            return size
        bound = enclosure_of(size) * (enclose(2 / sympy.pi, q.prec) / q).sqrt()
        return accuracy.certified(bound, size.reason) if size.reason else accuracy.certified(bound)
    except Undecided as failure:
        return accuracy.unknown(str(failure))
