"""Two inputs of one variance q and the covariance K = c·q, block by block, at infinite width.

With the `weight` w and `bias` b of a `VarianceStep`, and means taken at the variance that φ is given, a branch has

    K′ = w·E[φ(u)·φ(v)] + b        Θ′ = K′ + w·E[φ′(u)·φ′(v)]·Θ.

Behind a norm the last term is divided by q. A residual block adds the old K and Θ. The variance does not depend on c,
nor c on Θ, so each enclosure is widened again and again only by its own slope.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import sympy
from sympy import Expr, S

from symsig.arithmetic.interval import ENTIRE, ONE, ZERO, Interval
from symsig.certified.expressions import constants
from symsig.certified.expressions.accuracy import Accuracy
from symsig.certified.expressions.constants import enclose
from symsig.dynamics.depth.kernel_ranges import KernelRanges, fine_bits
from symsig.dynamics.variance.equilibria import is_even, is_odd
from symsig.dynamics.variance.steps import VarianceStep, with_enough_bits
from symsig.errors import Undecided
from symsig.values import Value

_CORRELATIONS = Interval.between(-1, 1)
_WIDE = "its enclosure grows too fast from layer to layer"


@dataclass(frozen=True)
class LayerKernels:
    """`spread` is the standard deviation of q between networks of a finite width, if one was given."""

    layer: int
    q: Value
    c: Value
    nngp: Value
    ntk: Value
    spread: Value | None = None


class _State(NamedTuple):
    """c means nothing where q is 0. An enclosure is unbounded once an `obstacle` has been met."""

    q: Interval
    c: Interval
    nngp: Interval
    ntk: Interval
    obstacle: str | None = None


def layer_kernels(step: VarianceStep, start: Expr, c: Expr, count: int, accuracy: Accuracy) -> Iterator[LayerKernels]:
    """Layer 0 and those after it, with the bits that about `count` of them need. Raises `Undecided`."""
    covariance = accuracy.exact(c * start)
    correlation = accuracy.exact(c) if constants.sign(start) else _no_correlation(accuracy)
    yield LayerKernels(0, accuracy.exact(start), correlation, covariance, covariance)

    def states(bits: int) -> Iterator[_State]:
        q, first, nngp = (enclose(each, fine_bits(bits) + 32) for each in (start, c, c * start))
        state = _State(q, first.meet(_CORRELATIONS), nngp, nngp)
        while True:
            yield (state := _following(step, state, bits))

    def is_wide(state: _State) -> bool:
        boxes = state.q, state.c, state.nngp, state.ntk
        return any(box.finite and accuracy.certified(box).kind == "unknown" for box in boxes)

    # The errors of the layers add up in c, and those of c add up in Θ, which grows with them.
    bits = accuracy.bits + 3 * count.bit_length() // 2
    for layer, state in enumerate(with_enough_bits(states, is_wide, bits, 4 * bits), start=1):
        value = partial(accuracy.certified, shortfall=_WIDE)
        correlation = _no_correlation(accuracy) if state.q.is_zero else value(state.c)
        ntk = value(state.ntk)
        if state.obstacle and ntk.kind == "unknown":
            ntk = replace(ntk, reason=state.obstacle)
        yield LayerKernels(layer, value(state.q), correlation, value(state.nngp), ntk)


def _no_correlation(accuracy: Accuracy) -> Value:
    return accuracy.exact(sympy.nan, "the variance is 0")


def _following(step: VarianceStep, state: _State, bits: int) -> _State:
    seen, q = step.seen(state.q), step.after(state.q, fine_bits(bits))
    if q.is_zero:  # so φ vanishes wherever it is given anything, and no derivative reaches this layer
        return _State(ZERO, ZERO, ZERO, ZERO)
    weight, bias = (enclose(each, fine_bits(bits) + 32) for each in (step.weight, step.bias))
    if seen.is_zero:  # the inputs are 0, and so is Θ
        nngp = enclose(step.weight * step.activation.value_at(S.Zero) ** 2 + step.bias, fine_bits(bits) + 32)
        return _State(q, _quotient(nngp, q) if step.wiring.dropout else ONE, nngp, nngp)

    kernels = KernelRanges(step.activation, step.engine, seen, state.c, bits)
    branch = weight * kernels.of_values() + bias
    nngp = branch + state.nngp * step.skip
    c = _aligned(step, state.c) or _quotient(nngp, q)
    if state.obstacle:
        return _State(q, c, nngp, ENTIRE, state.obstacle)
    try:
        rate = weight * kernels.of_slopes()
    except Undecided as failure:
        return _State(q, c, nngp, ENTIRE, f"the kernel of φ′ could not be bounded, since {failure}")
    if step.wiring.is_normalised:
        rate /= state.q
    return _State(q, c, nngp, branch + (rate + step.skip) * state.ntk)


def _quotient(covariance: Interval, variance: Interval) -> Interval:
    return (covariance / variance).meet(_CORRELATIONS)


def _aligned(step: VarianceStep, c: Interval) -> Interval | None:
    """The next correlation, where c = ±1 makes it exactly ±1. A jump or chaos would make much of the least error."""
    if step.wiring.dropout or not (abs(c) - 1).is_zero:
        return None
    if c.sign > 0 or (not step.bias and is_odd(step.activation)):
        return c
    return ONE if not step.skip and is_even(step.activation) else None
