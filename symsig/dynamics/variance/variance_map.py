"""All fixed points of the variance map of a block. For a plain layer it is f(q) = σ_w²·m2(√q) + σ_b²."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import sympy
from sympy import Expr, S

from symsig.arithmetic.interval import ZERO, Interval, maximum
from symsig.certified.expressions import constants, opaque
from symsig.certified.expressions.accuracy import Accuracy, enclosure_of
from symsig.certified.expressions.constants import enclose
from symsig.certified.expressions.reals import Real
from symsig.certified.expressions.stable_forms import x
from symsig.certified.piecewise import Piece
from symsig.coordinates.request import Request
from symsig.coordinates.signature import shape
from symsig.dynamics.covariance.centred_means import CentredMeans
from symsig.dynamics.covariance.correlation_map import CorrelationMap
from symsig.dynamics.covariance.limiting_correlation import fixed_correlation
from symsig.dynamics.variance import equilibria
from symsig.dynamics.variance.descartes import Folded
from symsig.dynamics.variance.growth import Growth, growth
from symsig.dynamics.variance.half_line import Coverage, search
from symsig.dynamics.variance.isolation import Equation
from symsig.dynamics.variance.layers import Layer, drift_bound, no_drift_bound, single_input
from symsig.dynamics.variance.neighbourhoods import SLOPE_SQUARE, SQUARE, Neighbourhood
from symsig.dynamics.variance.steps import VarianceStep
from symsig.errors import Undecided
from symsig.runtime.budget import Budget, limited
from symsig.values import Value

_CORRELATION_FIELDS = ("correlation", "correlation_depth")


@dataclass(frozen=True)
class FixedPoint:
    """`slope` is f′(q) and `chi` is σ_w²·g2(√q)². Each has a depth scale, 1/|log| of it.

    Two inputs of this variance tend to the `correlation`, on the scale of `correlation_depth` layers.
    """

    q: Value
    slope: Value
    chi: Value
    variance_depth: Value
    gradient_depth: Value
    drift_bound: Value
    stability: equilibria.Stability
    phase: equilibria.Phase
    correlation: Value
    correlation_depth: Value


class Variances(NamedTuple):
    """There is no other fixed point in `searched`, whose upper end is None for infinity."""

    fixed_points: tuple[FixedPoint, ...]
    complete: bool
    searched: tuple[Fraction, Fraction | None]
    layers: tuple[Layer, ...]
    notes: tuple[str, ...]
    growth: Growth | None


class VarianceMap:
    def __init__(self, step: VarianceStep, request: Request) -> None:
        self.step, self.activation = step, step.activation
        self.request, self.accuracy = request, request.accuracy
        self._equation = Equation(self.activation, step.engine, lambda near: step.branch(near) - near.variance)

    def variances(self, start: Expr, layers: int, progress: Callable[[str, float], None]) -> Variances:
        """`layers` counts the one that has the variance `start`."""
        progress("fixed points", 0)
        budget = Budget(self.request.seconds)
        try:
            found = budget.attempt(self._search, 0.6)
        except Undecided as failure:
            found = Coverage(obstacle=str(failure))
        notes = [f"Not every fixed point may be listed: {found.obstacle}."] if found.obstacle else []
        points: list[FixedPoint] = []
        complete = found.complete
        try:
            budget.attempt(lambda: points.extend(self._fixed_points(found, notes)), 0.7)
        except Undecided as failure:
            complete, found = False, Coverage()
            notes.append(f"Not every fixed point is listed: {failure}.")

        rows: list[Layer] = []
        iterates = single_input(self.step, start, self.request)
        try:
            for layer in range(layers):
                progress("layers", 0.5 + layer / layers / 2)
                rows.append(budget.attempt(partial(next, iterates)))
        except Undecided as failure:
            unknown = self.accuracy.unknown(str(failure))
            rows += [Layer(unknown, unknown, unknown)] * (layers - len(rows))
        rates = growth(self.step, CentredMeans(self.activation, self.request)) if self.step.wiring.residual else None
        return Variances(tuple(points), complete, (found.low, found.high), tuple(rows), tuple(notes), rates)

    def _search(self) -> Coverage:
        step = self.step
        if step.wiring.residual:  # f(q) − q is the branch's variance, which is positive unless the branch is 0
            return Coverage(high=None, everywhere=not step.bias and equilibria.is_dead(self.activation))
        if step.wiring.is_normalised:  # f is constant
            return Coverage(high=None)
        return search(self._equation, self._folded, equilibria.octave_below_bias(step.sigma_b), self._octave_above)

    def _folded(self) -> Folded:
        """f(q) − q is the mean of σ_w²·φ(x)² + σ_b² − x²."""

        def psi(piece: Piece) -> Expr:
            return self.step.gain * piece.phi**2 + self.step.bias - x**2

        return Folded.of(self.activation, psi, (), self.request.engine)

    def _octave_above(self) -> int | None:
        """If φ is bounded, f(q) <= σ_w²·sup φ² + σ_b²."""
        ends = [shape.extreme(self.activation, direction, Accuracy(1)) for direction in (-1, 1)]
        if any(end.kind == "infinite" for end in ends):
            return None
        most = maximum(abs(enclosure_of(end)) for end in ends) ** 2 * enclose(self.step.gain) + enclose(self.step.bias)
        return (most + 1).exponent + 1 if most.finite else None

    def _fixed_points(self, found: Coverage, notes: list[str]) -> Iterator[FixedPoint]:
        step, gain = self.step, equilibria.homogeneous_gain(self.activation)
        rate = None if gain is None else step.skip + step.gain * gain
        # Without a bias, a homogeneous φ has one correlation map at every variance.
        sigma = S.One if rate is not None and rate != 0 and not step.skip else None
        if equilibria.has_jump(self.activation):
            notes.append(equilibria.JUMP_NOTE)
        if found.everywhere:
            notes.append("Every q > 0 is a fixed point: the variance map is the identity.")
            yield self._exactly(sympy.nan, S.One, rate, sigma)
            return
        if step.wiring.is_normalised:
            yield from () if step.wiring.residual else self._behind_a_norm()
            return
        if not step.bias and equilibria.fixes_zero(self.activation):
            at_zero = equilibria.origin(self.activation)
            slope, chi = (step.skip + step.gain * limit for limit in (at_zero.slope, at_zero.gain))
            yield (point := self._exactly(S.Zero, slope, chi, sigma))
            if point.stability == "marginal" and found.first_sign:
                trend = "shrink towards" if found.first_sign < 0 else "grow away from"
                notes.append(f"Small variances {trend} q = 0, more slowly than any exponential.")
        for box in found.boxes:
            if rate is None:
                yield self._in_box(box)
            else:
                yield self._exactly(q := step.bias / (1 - rate), rate, rate, opaque.sqrt(q))

    def _in_box(self, box: Interval) -> FixedPoint:
        accuracy = self.accuracy
        values = equilibria.at_solution(self._equation, box, self._quantities(), accuracy)
        if values["chi"].kind == "unknown" and equilibria.has_infinite_gain(self.activation, box):
            values |= {"chi": accuracy.exact(sympy.oo, "g2 is infinite"), "gradient_depth": accuracy.exact(S.Zero)}
        q = enclosure_of(values["q"])
        return self._point(values, q, _deviation(self._equation, box.meet(q)))

    def _behind_a_norm(self) -> Iterator[FixedPoint]:
        """The one value of f, unless that is 0 or infinite. The norm divides squared gradients by it."""
        step, accuracy, means = self.step, self.accuracy, CentredMeans(self.activation, self.request)
        square, slope_square = (means.mean(S.One, powers) for powers in (SQUARE, SLOPE_SQUARE))
        q = means.value(variance := step.gain * square + step.bias)
        if q.exact == 0 or means.value(square).kind == "infinite":
            return
        if q.kind == "unknown":
            raise Undecided(q.reason)
        if (steepness := means.value(slope_square)).kind == "infinite":
            chi, depth = steepness, accuracy.exact(S.Zero)
        else:
            chi = means.value(formula := step.gain * slope_square / variance)
            rate = enclosure_of(means.value(formula, Accuracy(2 * accuracy.digits + 2)))
            if chi.exact is not None:
                depth = equilibria.exact_depth_scale(chi.exact, accuracy)
            elif rate.sign and (rate - 1).sign:
                depth = accuracy.certified(equilibria.depth_scale(rate))
            else:
                depth = accuracy.unknown(chi.reason or "χ could not be told from 1")
        zero = accuracy.exact(S.Zero)
        values = {"q": q, "slope": zero, "chi": chi, "variance_depth": zero, "gradient_depth": depth}
        yield self._point(values, Interval.of(1, accuracy.bits + 16), S.One)

    def _quantities(self) -> equilibria.Quantities:
        is_flat = equilibria.has_constant_square(self.activation)

        def slope(near: Neighbourhood, q: Interval) -> Interval:
            return ZERO if is_flat else self.step.branch(near).derivative.over(q)

        def chi(near: Neighbourhood, q: Interval) -> Interval:
            return near.square_over(SLOPE_SQUARE, q) * enclose(self.step.gain, near.prec)

        return {
            "q": lambda near, q: q,
            "slope": slope,
            "chi": chi,
            "variance_depth": lambda near, q: equilibria.depth_scale(slope(near, q)),
            "gradient_depth": lambda near, q: equilibria.depth_scale(chi(near, q)),
        }

    def _exactly(self, q: Expr, slope: Expr, chi: Expr | None, sigma: Expr | None) -> FixedPoint:
        """q is nan if every variance is fixed."""
        accuracy = self.accuracy
        varying = accuracy.unknown("it may differ from one fixed point to the next")
        values = {
            "q": accuracy.exact(q, equilibria.EVERY_VARIANCE if q is sympy.nan else None),
            "slope": accuracy.exact(slope),
            "chi": varying if chi is None else accuracy.exact(chi),
            "variance_depth": equilibria.exact_depth_scale(slope, accuracy),
            "gradient_depth": varying if chi is None else equilibria.exact_depth_scale(chi, accuracy),
        }
        is_positive = q is not sympy.nan and constants.sign(q) > 0
        return self._point(values, enclose(q, accuracy.bits + 16) if is_positive else None, sigma)

    def _point(self, values: dict[str, Value], seen: Interval | None, sigma: Expr | None) -> FixedPoint:
        """`seen` is the variance that φ is given, if there is one such and it is positive."""
        return FixedPoint(
            **values,
            **self._correlation(sigma),
            drift_bound=drift_bound(self.activation, seen, self.request) if seen else no_drift_bound(self.accuracy),
            stability=equilibria.stability(values["slope"]),
            phase=equilibria.phase(values["chi"]),
        )

    def _correlation(self, sigma: Expr | None) -> dict[str, Value]:
        """The limit for two inputs that φ sees with this deviation in every layer."""
        if sigma is None:
            return dict.fromkeys(_CORRELATION_FIELDS, self.accuracy.exact(sympy.nan, "it needs one q > 0"))
        step, means = self.step, CentredMeans(self.activation, self.request)
        layer = CorrelationMap(means, self.accuracy, step.sigma_w, step.sigma_b, step.wiring.keep)
        try:
            limit = limited(partial(fixed_correlation, layer, sigma), 0.3)
        except Undecided as failure:
            return dict.fromkeys(_CORRELATION_FIELDS, self.accuracy.unknown(str(failure)))
        return dict(zip(_CORRELATION_FIELDS, (limit.c, limit.depth_scale), strict=True))


def _deviation(equation: Equation, box: Interval) -> Real:
    """The root of the one solution in the box."""
    return Real("√q*", sympy.Dummy(), lambda finer: finer.certified(equation.refined(box, finer.bits + 8).sqrt()))
