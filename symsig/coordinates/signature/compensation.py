"""C(φ): the supremum over all x of |∫₀ˣ (φ(t) − α·t) dt|, with α the slope on that side."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import sympy
from sympy import Expr

from symsig.activation import Activation
from symsig.arithmetic.engines import Engine
from symsig.arithmetic.interval import Interval, maximum
from symsig.certified.expressions import constants
from symsig.certified.expressions.accuracy import Accuracy
from symsig.certified.expressions.opaque import inserted
from symsig.certified.expressions.stable_forms import x
from symsig.certified.quantities import antiderivatives
from symsig.certified.smooth import Smooth, smooth
from symsig.certified.tails.ends import End
from symsig.certified.zeros.zones import Diverges
from symsig.coordinates.signature.asymptotics import slope
from symsig.coordinates.signature.shape import each
from symsig.errors import Undecided
from symsig.runtime.caches import remembered
from symsig.values import Value


@remembered(64)
def compensation(activation: Activation, accuracy: Accuracy, engine: Engine) -> Value:
    for side, name in ((1, "α₊"), (-1, "α₋")):
        try:
            alpha = slope(activation, side)
        except Undecided:
            continue
        if alpha is sympy.nan or constants.is_infinite(alpha):
            fault = "does not exist" if alpha is sympy.nan else "is infinite"
            return accuracy.exact(sympy.nan, f"the definition needs finite slopes, and {name} {fault}")
    halves = [list(_residuals(activation, side)) for side in (1, -1)]

    def peak(half: list[tuple[Smooth, Expr, Expr]], bits: int) -> Interval:
        running = antiderivatives.RunningIntegral(bits, engine)
        for residual, left, right in half:
            running.follow(residual, left, right)
        return running.peak

    try:
        outermost = (half[-1][0] for half in halves)
        each(partial(antiderivatives.check_convergence, residual, End(sympy.oo, 1), engine) for residual in outermost)
        return accuracy.refined(
            lambda bits: maximum(each(partial(peak, half, bits) for half in halves)),
            "the residual oscillates, and its envelope does not narrow fast enough to give the digits",
        )
    except Diverges:
        return accuracy.exact(sympy.oo, "the integral of the residual φ(x) − αx is unbounded")


def _residuals(activation: Activation, side: int) -> Iterator[tuple[Smooth, Expr, Expr]]:
    """The residual on one half-line, as a function of the distance from 0, from 0 outward."""
    alpha = slope(activation, side)
    for piece in activation.pieces[::side]:
        near, far = (side * end for end in (piece.left, piece.right)[::side])
        if constants.sign(far) > 0:
            residual = smooth((piece.phi if side > 0 else inserted(piece.phi, {x: -x})) - side * alpha * x)
            yield residual, near if constants.sign(near) > 0 else sympy.S.Zero, far
