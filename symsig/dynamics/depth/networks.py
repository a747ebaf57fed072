"""All the layers of one network within a budget, with the spread of q at a finite width."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import takewhile

import mpmath
from sympy import Expr

from symsig.coordinates.request import Request
from symsig.dynamics.depth.two_inputs import LayerKernels, layer_kernels
from symsig.dynamics.variance.equilibria import has_jump
from symsig.dynamics.variance.steps import VarianceStep
from symsig.errors import Undecided
from symsig.estimate.finite_width import relative_variances
from symsig.estimate.vectorised import as_float
from symsig.runtime.budget import Budget
from symsig.values import Value

_SPREAD_DIGITS = 3
_LARGE_SPREAD = 0.5  # of q; from here on, the next order in 1/N is no longer a small correction


def followed(
    step: VarianceStep,
    start: Expr,
    c: Expr,
    count: int,
    width: int | None,
    request: Request,
    progress: Callable[[str, float], None],
) -> tuple[tuple[LayerKernels, ...], tuple[str, ...]]:
    """Layers 0 to `count`, and notes on them. Those that the budget does not reach are unknown."""
    budget, accuracy = Budget(request.seconds), request.accuracy
    found = layer_kernels(step, start, c, count, accuracy)
    layers, notes = [next(found)], []
    try:
        if budget.attempt(partial(has_jump, step.activation)):
            notes.append("φ jumps. The NTK uses its derivative between the jumps, as backpropagation does.")
        for layer in range(count):
            progress("layers", layer / count)
            layers.append(budget.attempt(partial(next, found), 0.9))
    except Undecided as failure:
        unknown = accuracy.unknown(str(failure))
        layers += [LayerKernels(layer, *(unknown,) * 4) for layer in range(len(layers), count + 1)]
    if width is None:
        return tuple(layers), tuple(notes)

    shares: list[float] = []
    with suppress(Undecided):
        budget.attempt(lambda: shares.extend(_relative_spreads(step, layers, width)))
    missing = accuracy.unknown("it was not estimated for this layer")
    spreads = [_spread(layer.q, share) for layer, share in zip(layers, shares, strict=False)]
    spreads += [missing] * (len(layers) - len(spreads))
    layers = [replace(layer, spread=spread) for layer, spread in zip(layers, spreads, strict=True)]
    return tuple(layers), (*notes, *_on_spreads(shares, width))


def _relative_spreads(step: VarianceStep, layers: Sequence[LayerKernels], width: int) -> Iterator[float]:
    variances = [float(layer.q) for layer in takewhile(_fits_a_float, layers)]
    found = relative_variances(step.activation, as_float(step.gain), step.wiring, variances)
    for q, variance in zip(variances, takewhile(math.isfinite, found), strict=False):
        yield math.sqrt(variance / width) if q else 0.0


def _fits_a_float(layer: LayerKernels) -> bool:
    return layer.q.exact == 0 or (layer.q.kind != "unknown" and 0 < float(layer.q) < math.inf)


def _spread(q: Value, share: float) -> Value:
    spread = mpmath.mpf(float(q)) * share
    return Value("estimate", spread, spread, digits=min(q.digits, _SPREAD_DIGITS))


def _on_spreads(shares: Sequence[float], width: int) -> Iterator[str]:
    yield (
        f"spread is the standard deviation of q between networks of width N = {width}, "
        "from the leading term of an expansion in 1/N. The other values are those of infinite width."
    )
    if large := [layer for layer, share in enumerate(shares) if share > _LARGE_SPREAD]:
        yield (
            f"At layer {large[0]} the spread passes {_LARGE_SPREAD:.0%} of q, and it reaches {max(shares):.0%}. "
            "The expansion is then unreliable, and one network may be far from these values."
        )
