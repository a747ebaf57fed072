"""The kernels of one activation, and the correlation map of a wide layer.

Two inputs with the deviations σ₁ and σ₂ and the correlation c leave the layer with the covariance σ_w²·K + σ_b², for
K = E[φ(u)·φ(v)]. By Price's theorem ∂K/∂c = σ₁·σ₂·E[φ′(u)·φ′(v)], where φ′ has a point mass at each
jump of φ.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import sympy
from sympy import Expr, S

from symsig.certified.expressions import constants, opaque
from symsig.certified.expressions.accuracy import Accuracy
from symsig.certified.expressions.reals import Real, is_number
from symsig.certified.integrals.measures import Gaussian
from symsig.certified.integrals.quadrature import Integrand
from symsig.certified.quantities import gaussian
from symsig.certified.quantities.bivariate import Pair
from symsig.certified.tails.ends import End
from symsig.coordinates.kernels import kernel_values
from symsig.coordinates.signature import gaussian_values
from symsig.dynamics.covariance.centred_means import CentredMeans
from symsig.dynamics.covariance.curvature import continuity
from symsig.errors import Undecided
from symsig.values import Value


@dataclass(frozen=True)
class KernelPoint:
    """At the correlation c: the kernels of φ and φ′, the correlation after the layer, and its derivative in c."""

    c: Expr
    kernel: Value
    derivative_kernel: Value
    correlation: Value
    slope: Value


@dataclass(frozen=True)
class CorrelationMap:
    means: CentredMeans
    accuracy: Accuracy
    sigma_w: Expr = S.One
    sigma_b: Expr = S.Zero
    keep: Expr = S.One  # under dropout; it divides the variances, and not the covariance of two inputs

    def _value(self, formula: Expr) -> Value:
        return self.means.value(formula, self.accuracy)

    def _kernel(self, pair: Pair, order: int) -> Real:
        source = partial(kernel_values, self.means.activation, order, pair, engine=self.means.engine)
        return self.means.real("the kernel of φ" + "′" * order, ("kernel", order, pair), source)

    def kernel(self, pair: Pair, order: int) -> Value:
        return self._value(self._kernel(pair, order))

    def _covariance(self, pair: Pair) -> Expr:
        return self.sigma_w**2 * self._kernel(pair, 0) + self.sigma_b**2

    def _variance(self, own: Pair) -> Expr:
        return self.sigma_w**2 * self._kernel(own, 0) / self.keep + self.sigma_b**2

    def _normalised(self, covariance: Expr, pair: Pair) -> Value:
        """Divided by the deviations of the two outputs."""
        own_pairs = [Pair(sigma, sigma, S.One) for sigma in (pair.sigma1, pair.sigma2)]
        for own in own_pairs:
            variance = self._value(self._variance(own))
            if variance.exact == 0 or self.kernel(own, 0).kind == "infinite":
                return self.accuracy.exact(sympy.nan, "an output has no positive, finite variance")
            if variance.lower is None or not variance.lower > 0 or variance.kind == "unknown":
                return self.accuracy.unknown(variance.reason or "the variance of an output may be zero")
        first, second = map(self._variance, own_pairs)
        return self._value(covariance / (first if first == second else opaque.sqrt(first) * opaque.sqrt(second)))

    def correlation(self, pair: Pair) -> Value:
        return self._normalised(self._covariance(pair), pair)

    def slope(self, pair: Pair) -> Value:
        """Wherever the map exists it is analytic for |c| < 1, even if a term of Price's theorem has no value."""
        if (state := continuity(self.means)).kind == "unknown":
            return replace(state, digits=self.accuracy.digits)
        if pair.is_degenerate and not self._has_price_at_the_end(pair):
            return self.accuracy.unknown("at c = ±1 the slope is known only where g2 is finite")
        parts = [self._kernel(pair, 1)]
        if state.kind == "undefined":
            parts.append(
                self.means.real("a term for the jumps", ("jumps", pair), partial(_jump_terms, self.means, pair))
            )
        values = [self._value(part) for part in parts]
        if all(map(is_number, values)):
            return self._normalised(self.sigma_w**2 * pair.sigma1 * pair.sigma2 * sympy.Add(*parts), pair)
        if (scale := self._normalised(S.One, pair)).kind not in ("exact", "certified"):
            return scale if scale.kind == "undefined" else self.accuracy.unknown(scale.reason or "")
        if not pair.is_degenerate or any(value.kind == "undefined" for value in values):
            return self.accuracy.unknown("Price's theorem does not give it, since one of its terms is not finite")
        if any(value.kind == "unknown" for value in values):
            return self.accuracy.unknown("one of its terms diverges, and another is not known")
        first, *others = (value for value in values if value.kind == "infinite")
        if any(float(other) != float(first) for other in others):
            return self.accuracy.unknown("its terms diverge, and may cancel")
        return first

    def _has_price_at_the_end(self, pair: Pair) -> bool:
        """Without a finite g2, two singularities of φ′ that face each other add a term that its kernel misses.

        For equal inputs the slope is a sum of squared Hermite coefficients, and is infinite together with g2.
        """
        if not constants.compare(pair.c * pair.sigma1, pair.sigma2):
            return True
        gains = (self.kernel(Pair(sigma, sigma, S.One), 1) for sigma in (pair.sigma1, pair.sigma2))
        return all(gain.kind in ("exact", "certified") for gain in gains)

    def point(self, pair: Pair) -> KernelPoint:
        return KernelPoint(pair.c, self.kernel(pair, 0), self.kernel(pair, 1), self.correlation(pair), self.slope(pair))


def _jump_terms(means: CentredMeans, pair: Pair, accuracy: Accuracy) -> Iterator[Value]:
    """What Price's theorem gains when the derivative of φ has a mass J at each jump."""
    activation, (sigma1, sigma2, c) = means.activation, pair
    if any(piece.function.is_rough for piece in activation.pieces):
        raise Undecided("φ may have infinitely many jumps")
    if any(each.jump is sympy.nan or constants.is_infinite(each.jump) for each in activation.breakpoints):
        raise Undecided("φ has no finite limits at a breakpoint")
    jumps = [(each.point, each.jump) for each in activation.breakpoints if constants.sign(each.jump)]
    noise = S.Zero if pair.is_degenerate else sympy.sqrt(1 - c**2)

    total = S.Zero
    for (u, first), (v, second) in product(jumps, repeat=2):
        gap = v - c * u * sigma2 / sigma1
        if noise != 0:
            total += first * second * _density(u, sigma1) * _density(gap, sigma2 * noise)
        elif not constants.sign(gap):
            total += sympy.oo * constants.sign(first * second)
    if total is sympy.nan:
        raise Undecided("jumps of both signs meet each other")
    if constants.is_infinite(total):
        yield accuracy.exact(total, "both inputs cross a jump of φ at once")
        return

    for (point, jump), (own, other) in product(jumps, ((sigma1, sigma2), (sigma2, sigma1))):
        law = Gaussian(c * point * other / own, other * noise)
        slope = means.real("the mean of φ′ where the other input jumps", law, partial(_mean_slope, means, law))
        total += jump * _density(point, own) * slope
    value = means.value(total, accuracy)
    yield value if is_number(value) else accuracy.unknown("φ′ is not integrable where the other input jumps")


def _density(point: Expr, sigma: Expr) -> Expr:
    return sympy.exp(-((point / sigma) ** 2) / 2) / (sigma * sympy.sqrt(2 * sympy.pi))


def _mean_slope(means: CentredMeans, law: Gaussian, accuracy: Accuracy) -> Iterator[Value]:
    """E φ′ under the law. As σ → 0 it becomes the mean of the two one-sided slopes."""
    activation = means.activation
    if law.sigma != 0:
        found = gaussian.expectations(
            gaussian_values.stretches(activation), [Integrand((0, 1))], law, accuracy, means.engine
        )
        yield from (value for _, value in found)
        return
    sides = [
        piece.function.derivative.limit(End(law.mean, side))
        for piece in activation.pieces
        for side, near, far in ((1, piece.left, piece.right), (-1, piece.right, piece.left))
        if side * constants.compare(law.mean, near) > 0 and side * constants.compare(far, law.mean) >= 0
    ]
    if any(side is sympy.nan or constants.is_infinite(side) for side in sides):
        raise Undecided("φ′ has no finite limit where the other input jumps")
    yield accuracy.exact(sympy.Add(*sides) / 2)
