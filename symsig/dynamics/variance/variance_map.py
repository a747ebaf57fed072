"""All fixed points of the variance map f(q) = σ_w²·m2(√q) + σ_b², and its iterates layer by layer."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import sympy
from sympy import Expr, S

from symsig.activation import Activation
from symsig.arithmetic.interval import ZERO, Interval, maximum
from symsig.certified.expressions import constants
from symsig.certified.expressions.accuracy import Accuracy, enclosure_of
from symsig.certified.expressions.constants import enclose
from symsig.certified.expressions.reals import is_number
from symsig.certified.expressions.stable_forms import x
from symsig.certified.piecewise import Piece
from symsig.coordinates.request import Request
from symsig.coordinates.signature import shape
from symsig.coordinates.signature.compensation import compensation
from symsig.coordinates.variance_series import VarianceSeries
from symsig.dynamics.variance import equilibria
from symsig.dynamics.variance.descartes import Folded
from symsig.dynamics.variance.half_line import Coverage, search
from symsig.dynamics.variance.isolation import Equation
from symsig.dynamics.variance.neighbourhoods import MEAN, SLOPE_SQUARE, SQUARE, Neighbourhood
from symsig.errors import Undecided
from symsig.runtime.budget import Budget
from symsig.values import Value

_LARGEST_EXPONENT = 1000  # layers are followed while q lies between 2**-1000 and 2**1000


@dataclass(frozen=True)
class FixedPoint:
    """`slope` is f′(q) and `chi` is σ_w²·g2(√q)². Each has a depth scale, 1/|log| of it."""

    q: Value
    slope: Value
    chi: Value
    variance_depth: Value
    gradient_depth: Value
    drift_bound: Value
    stability: equilibria.Stability
    phase: equilibria.Phase


@dataclass(frozen=True)
class Layer:
    """The variance of a layer's inputs, the mean of its outputs, and how far that mean can be from its linear part."""

    q: Value
    mean: Value
    drift_bound: Value


class Variances(NamedTuple):
    """There is no other fixed point in `searched`, whose upper end is None for infinity."""

    fixed_points: tuple[FixedPoint, ...]
    complete: bool
    searched: tuple[Fraction, Fraction | None]
    layers: tuple[Layer, ...]
    notes: tuple[str, ...]


class VarianceMap:
    def __init__(self, activation: Activation, sigma_w: Expr, sigma_b: Expr, request: Request) -> None:
        self.activation = activation
        self.sigma_w, self.sigma_b = sigma_w, sigma_b
        self.request, self.accuracy = request, request.accuracy

    def variances(self, start: Expr, layers: int, progress: Callable[[str, float], None]) -> Variances:
        """`layers` counts the one that has the variance `start`."""
        progress("fixed points", 0)
        equation = Equation(self.activation, self.request.engine, lambda near: self._image(near) - near.variance)
        below = equilibria.octave_below_bias(self.sigma_b)
        budget = Budget(self.request.seconds)
        try:
            found = budget.attempt(partial(search, equation, self._folded, below, self._octave_above), 0.6)
        except Undecided as failure:
            found = Coverage(obstacle=str(failure))
        notes = [f"Not every fixed point may be listed: {found.obstacle}."] if found.obstacle else []
        points: list[FixedPoint] = []
        complete = found.complete
        try:
            budget.attempt(lambda: points.extend(self._fixed_points(equation, found, notes)), 0.7)
        except Undecided as failure:
            complete, found = False, Coverage()
            notes.append(f"Not every fixed point is listed: {failure}.")

        rows: list[Layer] = []
        iterates = self._layers(start, layers)
        try:
            for layer in range(layers):
                progress("layers", 0.5 + layer / layers / 2)
                rows.append(budget.attempt(partial(next, iterates)))
        except Undecided as failure:
            unknown = self.accuracy.unknown(str(failure))
            rows += [Layer(unknown, unknown, unknown)] * (layers - len(rows))
        return Variances(tuple(points), complete, (found.low, found.high), tuple(rows), tuple(notes))

    def _scaled(self, near: Neighbourhood, powers: tuple[int, int]) -> VarianceSeries:
        return near[powers] * enclose(self.sigma_w**2, near.prec)

    def _image(self, near: Neighbourhood) -> VarianceSeries:
        return self._scaled(near, SQUARE) + near.variance.constant(enclose(self.sigma_b**2, near.prec))

    def _folded(self) -> Folded:
        """f(q) − q is the mean of σ_w²·φ(x)² + σ_b² − x²."""

        def psi(piece: Piece) -> Expr:
            return self.sigma_w**2 * piece.phi**2 + self.sigma_b**2 - x**2

        return Folded.of(self.activation, psi, (), self.request.engine)

    def _octave_above(self) -> int | None:
        """If φ is bounded, f(q) <= σ_w²·sup φ² + σ_b²."""
        ends = [shape.extreme(self.activation, direction, Accuracy(1)) for direction in (-1, 1)]
        if any(end.kind == "infinite" for end in ends):
            return None
        most = maximum(abs(enclosure_of(end)) for end in ends) ** 2 * enclose(self.sigma_w**2) + enclose(
            self.sigma_b**2
        )
        return (most + 1).exponent + 1 if most.finite else None

    def _fixed_points(self, equation: Equation, found: Coverage, notes: list[str]) -> Iterator[FixedPoint]:
        accuracy, gain = self.accuracy, equilibria.homogeneous_gain(self.activation)
        rate = None if gain is None else self.sigma_w**2 * gain
        if equilibria.has_jump(self.activation):
            notes.append(equilibria.JUMP_NOTE)
        if found.everywhere:
            notes.append("Every q > 0 is a fixed point: the variance map is the identity.")
            yield self._exactly(sympy.nan, S.One, rate, equilibria.EVERY_VARIANCE)
            return
        if not constants.sign(self.sigma_b) and equilibria.fixes_zero(self.activation):
            at_zero = equilibria.origin(self.activation)
            yield (point := self._exactly(S.Zero, self.sigma_w**2 * at_zero.slope, self.sigma_w**2 * at_zero.gain))
            if point.stability == "marginal" and found.first_sign:
                trend = "shrink towards" if found.first_sign < 0 else "grow away from"
                notes.append(f"Small variances {trend} q = 0, more slowly than any exponential.")
        for box in found.boxes:
            if rate is not None:
                yield self._exactly(self.sigma_b**2 / (1 - rate), rate, rate)
                continue
            values = equilibria.at_solution(equation, box, self._quantities(), accuracy)
            if values["chi"].kind == "unknown" and equilibria.has_infinite_gain(self.activation, box):
                values |= {"chi": accuracy.exact(sympy.oo, "g2 is infinite"), "gradient_depth": accuracy.exact(S.Zero)}
            yield FixedPoint(
                **values,
                drift_bound=self._drift_bound(enclosure_of(values["q"])),
                stability=equilibria.stability(values["slope"]),
                phase=equilibria.phase(values["chi"]),
            )

    def _quantities(self) -> equilibria.Quantities:
        is_flat = equilibria.has_constant_square(self.activation)

        def slope(near: Neighbourhood, q: Interval) -> Interval:
            return ZERO if is_flat else self._scaled(near, SQUARE).derivative.over(q)

        def chi(near: Neighbourhood, q: Interval) -> Interval:
            return near.square_over(SLOPE_SQUARE, q) * enclose(self.sigma_w**2, near.prec)

        return {
            "q": lambda near, q: q,
            "slope": slope,
            "chi": chi,
            "variance_depth": lambda near, q: equilibria.depth_scale(slope(near, q)),
            "gradient_depth": lambda near, q: equilibria.depth_scale(chi(near, q)),
        }

    def _exactly(self, q: Expr, slope: Expr, chi: Expr | None, reason: str | None = None) -> FixedPoint:
        accuracy = self.accuracy
        varying = accuracy.unknown("it may differ from one fixed point to the next")
        positive = q is not sympy.nan and constants.sign(q) > 0
        slope_value, chi_value = accuracy.exact(slope), varying if chi is None else accuracy.exact(chi)
        return FixedPoint(
            q=accuracy.exact(q, reason),
            slope=slope_value,
            chi=chi_value,
            variance_depth=equilibria.exact_depth_scale(slope, accuracy),
            gradient_depth=varying if chi is None else equilibria.exact_depth_scale(chi, accuracy),
            drift_bound=self._drift_bound(enclose(q, accuracy.bits + 16)) if positive else self._no_drift_bound(),
            stability=equilibria.stability(slope_value),
            phase=equilibria.phase(chi_value),
        )

    def _no_drift_bound(self) -> Value:
        return self.accuracy.exact(sympy.nan, "the bound needs one q > 0")

    def _drift_bound(self, q: Interval) -> Value:
        """|m1(√q) − (α₊ − α₋)·√(q/2π)| <= C·√(2/(πq))."""
        try:
            size = compensation(self.activation, self.accuracy, self.request.engine)
            if not is_number(size):
                return size
            bound = enclosure_of(size) * (enclose(2 / sympy.pi, q.prec) / q).sqrt()
            return self.accuracy.certified(bound, size.reason) if size.reason else self.accuracy.certified(bound)
        except Undecided as failure:
            return self.accuracy.unknown(str(failure))

    def _layers(self, start: Expr, count: int) -> Iterator[Layer]:
        """Errors grow by the slope at each layer, so the iteration starts again with more bits when digits run out."""
        accuracy, bits, done = self.accuracy, self.accuracy.bits + 24, 0
        while not constants.sign(start):  # no spread at all: the input is exactly 0
            level = self.activation.value_at(S.Zero)
            yield Layer(accuracy.exact(start), accuracy.exact(level), self._no_drift_bound())
            start = self.sigma_w**2 * level**2 + self.sigma_b**2
        while True:
            q = enclose(start, bits + 32)
            for index in range(count):
                if not q.has_bits(accuracy.bits + 8):
                    break
                if abs(q.exponent) > _LARGEST_EXPONENT:
                    raise Undecided(
                        f"the variance has left the range from 2^-{_LARGEST_EXPONENT} to 2^{_LARGEST_EXPONENT}"
                    )
                near = Neighbourhood.around(self.activation, self.request.engine, q, bits)
                if index == done:
                    done += 1
                    yield Layer(accuracy.certified(q), self._mean(near, q), self._drift_bound(q))
                q = self._image(near).over(q)
            bits *= 2
            if bits > 64 * accuracy.bits + 4096:
                raise Undecided("the iteration loses its digits too fast")

    def _mean(self, near: Neighbourhood, q: Interval) -> Value:
        if equilibria.is_odd(self.activation) and near[SQUARE].over(q).finite:  # so the mean exists
            return self.accuracy.exact(S.Zero)
        return self.accuracy.certified(near[MEAN].over(q))
