"""How fast the variance and the gradients grow through residual blocks, which have no fixed point with q > 0."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import sympy
from sympy import Expr, S

from symsig.certified.expressions import constants
from symsig.certified.expressions.accuracy import Accuracy
from symsig.certified.smooth import Smooth
from symsig.certified.tails.ends import End
from symsig.coordinates.signature import asymptotics
from symsig.dynamics.covariance.centred_means import CentredMeans
from symsig.dynamics.variance.neighbourhoods import SLOPE_SQUARE, SQUARE
from symsig.dynamics.variance.steps import VarianceStep
from symsig.errors import Undecided
from symsig.values import Value


@dataclass(frozen=True)
class Growth:
    """The limits as q → ∞ of f(q)/q, of f(q) − q, and of the factor χ by which a block multiplies squared gradients.

    Behind a norm χ − 1 falls as 1/q, and squared gradients grow as the number of layers to the `gradient_power`.
    """

    factor: Value
    increment: Value
    chi: Value
    gradient_power: Value | None = None


def growth(step: VarianceStep, means: CentredMeans) -> Growth:
    """Of a residual step."""
    activation, accuracy = step.activation, means.accuracy
    square, slope_square = (means.mean(S.One, powers) for powers in (SQUARE, SLOPE_SQUARE))

    def limit(constant: Expr, mean: Expr, at_end: Callable[[int], Expr], subject: str) -> Value:
        """Of constant + gain·E[h(√q·G)²], where h tends to `at_end` and `mean` shows that h² is locally integrable.

        Each side has half of the mass. That is dominated convergence, or Fatou's lemma where a limit is infinite. Since
        √q times the mean rises with q, one that is infinite stays so.
        """

        def source(accuracy: Accuracy) -> Iterator[Value]:
            if (known := means.value(mean)).kind not in ("exact", "certified"):
                yield known if known.kind == "infinite" else accuracy.unknown(known.reason or "")
                return
            ends = [at_end(side) for side in (-1, 1)]
            if any(end is not sympy.nan and constants.is_infinite(end) for end in ends):
                yield accuracy.exact(sympy.oo, f"{subject} is unbounded")
            elif any(end is sympy.nan for end in ends):
                raise Undecided(f"{subject} has no limit at infinity")
            else:
                yield accuracy.exact(constant + step.gain * (ends[0] ** 2 + ends[1] ** 2) / 2)

        return means.attempt(source, accuracy)

    if step.wiring.is_normalised:  # φ sees the same variance however large q is, so the limits are those of constant/q
        increment = step.gain * square + step.bias
        factor, chi = (limit(S.One, mean, lambda _: S.Zero, "") for mean in (square, slope_square))
        return Growth(factor, means.value(increment), chi, means.value(step.gain * slope_square / increment))

    def outermost(side: int) -> Smooth:
        return activation.pieces[-1 if side > 0 else 0].function

    return Growth(
        limit(S.One, square, lambda side: asymptotics.slope(activation, side), "φ(x)/x"),
        limit(step.bias, square, lambda side: outermost(side).limit(End(side * sympy.oo, side)), "φ"),
        limit(S.One, slope_square, lambda side: outermost(side).derivative.limit(End(side * sympy.oo, side)), "φ′"),
    )
