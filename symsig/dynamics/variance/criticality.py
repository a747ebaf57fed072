"""Critical initialisations: fixed points of the variance map at which χ = σ_w²·g2(√q)² is 1.

With M = m2 and G = g2² as functions of q, χ = 1 means σ_w² = 1/G, and then q is fixed for σ_b² = q − M/G. One more
condition picks q: a given σ_b, or that the slope M′/G is 1 too. Dropout only multiplies σ_w² by the share that is kept.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import TypeVar

import sympy
from sympy import Expr, S

from symsig.activation import Activation
from symsig.arithmetic.interval import Interval
from symsig.certified.expressions import constants, opaque
from symsig.certified.expressions.accuracy import Accuracy, enclosure_of
from symsig.certified.expressions.constants import enclose
from symsig.certified.piecewise import Piece
from symsig.coordinates.request import Request
from symsig.coordinates.signature import shape
from symsig.coordinates.variance_series import VarianceSeries
from symsig.dynamics.covariance.centred_means import CentredMeans
from symsig.dynamics.variance import edge_bounds, equilibria
from symsig.dynamics.variance.critical_points import CriticalPoint, behind_a_norm, with_a_skip
from symsig.dynamics.variance.descartes import Folded
from symsig.dynamics.variance.growth import Growth, growth
from symsig.dynamics.variance.half_line import Coverage, search
from symsig.dynamics.variance.isolation import Equation
from symsig.dynamics.variance.neighbourhoods import SLOPE_SQUARE, SQUARE, Neighbourhood
from symsig.dynamics.variance.steps import VarianceStep
from symsig.dynamics.variance.universality import universality
from symsig.errors import Undecided
from symsig.runtime.budget import Budget, limited
from symsig.values import Value
from symsig.wiring import Wiring

Answer = TypeVar("Answer")


@dataclass(frozen=True)
class CriticalPoints:
    """There is no other critical point with q in `searched`, whose upper end is None for infinity.

    Residual blocks have a `growth` instead, which is taken at σ_w = 1.
    """

    activation: str
    formula: str
    sigma_b: Expr | None
    digits: int
    engine: str
    points: tuple[CriticalPoint, ...]
    complete: bool
    searched: tuple[Fraction, Fraction | None]
    notes: tuple[str, ...]
    wiring: Wiring
    growth: Growth | None


def criticality(
    activation: Activation, sigma_b: Expr | None, wiring: Wiring, request: Request, budget: Budget
) -> CriticalPoints:
    """The points with q > 0 come first, in order, and then the limit q = 0 if that is one."""
    points: list[CriticalPoint] = []
    notes: list[str] = []
    found, rates, means = Coverage(high=None), None, CentredMeans(activation, request)

    def classify() -> None:
        for index, point in enumerate(points):
            name, sentence = universality(activation, point.q, point.slope, request.engine)
            points[index] = replace(point, universality=name)
            notes.append(sentence)

    try:
        if wiring.residual:
            rates = growth(VarianceStep(activation, request.engine, S.One, sigma_b or S.Zero, wiring), means)
            limits = f"multiplies a large q by {rates.factor}, and adds {rates.increment} to it"
            if rates.factor.kind == "infinite":
                limits = "multiplies q by a factor that grows with q, without bound"
            notes.append(f"A residual branch adds to q and to χ. At σ_w = 1 a block {limits}.")
            budget.attempt(partial(points.extend, with_a_skip(activation, sigma_b, wiring, request.accuracy)), 0.8)
        elif wiring.is_normalised:
            budget.attempt(partial(points.extend, behind_a_norm(means, sigma_b, wiring.keep, notes)), 0.8)
        else:
            found = budget.attempt(partial(_search, activation, sigma_b, request), 0.6)
            listing = partial(points.extend, _points(activation, sigma_b, wiring.keep, request, found, notes))
            budget.attempt(listing, 0.8)
            budget.attempt(classify, 0.8)
            if found.complete and not points and sigma_b is None:
                notes.append("φ is in no universality class: no initialisation makes both χ and the slope 1.")
    except Undecided as failure:
        found = Coverage(obstacle=str(failure))
    if found.obstacle:
        notes.append(f"Not every critical point may be listed: {found.obstacle}.")
    if points and wiring.dropout:
        notes.append("Under dropout χ = 1 keeps the size of gradients, but equal inputs still move apart.")
    inputs = (activation.source, activation.formula, sigma_b, request.accuracy.digits, request.engine.name)
    covered = found.complete, (found.low, found.high)
    return CriticalPoints(*inputs, tuple(points), *covered, tuple(dict.fromkeys(notes)), wiring, rates)


def _equation(activation: Activation, sigma_b: Expr | None, request: Request) -> Equation:
    def left_side(near: Neighbourhood) -> VarianceSeries:
        square, gain = near[SQUARE], near[SLOPE_SQUARE]
        if sigma_b is None:
            return square.derivative - gain
        return square + gain * enclose(sigma_b**2, near.prec) - gain.times_variance()

    return Equation(activation, request.engine, left_side)


def _search(activation: Activation, sigma_b: Expr | None, request: Request) -> Coverage:
    equation = _equation(activation, sigma_b, request)
    if all(piece.function.derivative.form == 0 for piece in activation.pieces):  # χ = 0
        return Coverage(high=None)
    if equilibria.homogeneous_gain(activation) is not None:  # M = q·G, so σ_b = 0 and the slope is 1, at every q
        return Coverage(high=None, everywhere=sigma_b is None or not constants.sign(sigma_b))
    continuous = shape.is_continuous(activation)
    if sigma_b is None and continuous:
        return search(equation, partial(_curvature, activation, request))
    if sigma_b is None:
        is_clear = _if_quick(partial(_jumps_agree, activation, request))
        return Coverage(high=None) if is_clear else search(equation, None)
    if (
        not constants.sign(sigma_b)
        and continuous
        and equilibria.fixes_zero(activation)
        and equilibria.is_bent(activation)
    ):
        # Cauchy–Schwarz gives φ(x)² <= x·∫₀ˣ φ′², whose mean is q·G. Equality needs φ′ constant on each side of 0.
        return Coverage(high=None)
    below = _if_quick(partial(edge_bounds.clear_below, activation, sigma_b, request.engine))
    above = partial(edge_bounds.clear_above, activation, sigma_b, request.engine)
    return search(equation, None, below, above)


def _if_quick(argument: Callable[[], Answer]) -> Answer | None:
    """For an argument that the search can do without."""
    try:
        return limited(argument, 0.2)
    except Undecided:
        return None


def _jumps_agree(activation: Activation, request: Request) -> bool:
    """Whether M′ − G has one sign term by term. Where φ² jumps by J at a, it gains J·a/(2q) times the density there."""
    signs = {sign for sign, _ in _curvature(activation, request).runs}
    for point in activation.breakpoints:
        signs.add(constants.sign(point.point * (point.limits[1] ** 2 - point.limits[0] ** 2)))
    return len(signs - {0}) == 1


def _curvature(activation: Activation, request: Request) -> Folded:
    """For a continuous φ, M′ − G is the mean of φ·φ″, with a point mass wherever φ·φ′ jumps."""
    if any(piece.function.is_rough for piece in activation.pieces) or any(
        limit is sympy.nan or constants.is_infinite(limit)
        for point in activation.breakpoints
        for limit in (*point.limits, *point.slopes)
    ):
        raise Undecided("φ″ is not a sum of analytic pieces and finitely many point masses")
    masses = [
        Piece(at.point, at.point, at.limits[1] * at.slopes[1] - at.limits[0] * at.slopes[0])
        for at in activation.breakpoints
    ]
    return Folded.of(activation, lambda p: p.phi * p.function.derivative.derivative.expr, masses, request.engine)


def _points(
    activation: Activation, sigma_b: Expr | None, keep: Expr, request: Request, found: Coverage, notes: list[str]
) -> Iterator[CriticalPoint]:
    accuracy = request.accuracy
    if equilibria.has_jump(activation):
        notes.append(equilibria.JUMP_NOTE)
    if found.everywhere:
        if (gain := equilibria.homogeneous_gain(activation)) is None:
            raise Undecided("χ and the slope agree at every q, so the critical points form a curve; give a σ_b")
        notes.append("At this initialisation every q >= 0 is a fixed point.")
        yield _exactly(gain / keep, accuracy.exact(sympy.nan, equilibria.EVERY_VARIANCE), S.One, accuracy)
        return
    for box in found.boxes:
        values = equilibria.at_solution(
            _equation(activation, sigma_b, request), box, _quantities(sigma_b, keep), accuracy
        )
        values |= {"slope": accuracy.exact(S.One)} if sigma_b is None else {"sigma_b2": accuracy.exact(sigma_b**2)}
        bias = enclosure_of(values["sigma_b2"])
        if bias.sign < 0:
            notes.append(f"χ and the slope also agree at q = {values['q'].text}, which would need a negative σ_b².")
            continue
        if not bias.weak_sign:
            notes.append(f"At q = {values['q'].text}, σ_b² was not shown to be nonnegative.")
        yield CriticalPoint(**values, stability=equilibria.stability(values["slope"]), universality="unknown")
    if (sigma_b is None or not constants.sign(sigma_b)) and equilibria.fixes_zero(activation):
        at_zero = equilibria.origin(activation)
        if not constants.is_infinite(at_zero.gain) and constants.sign(at_zero.gain):
            slope = at_zero.slope / at_zero.gain
            if sigma_b is not None or not constants.compare(slope, S.One):
                yield _exactly(at_zero.gain / keep, accuracy.exact(S.Zero), slope, accuracy)


def _exactly(gain: Expr, q: Value, slope: Expr, accuracy: Accuracy) -> CriticalPoint:
    weights, rate = (accuracy.exact(1 / opaque.sqrt(gain)), accuracy.exact(1 / gain)), accuracy.exact(slope)
    return CriticalPoint(*weights, accuracy.exact(S.Zero), q, rate, equilibria.stability(rate), "unknown")


def _quantities(sigma_b: Expr | None, keep: Expr) -> equilibria.Quantities:
    def weight(near: Neighbourhood, q: Interval) -> Interval:
        return near[SLOPE_SQUARE].over(q).inverse()

    shared: equilibria.Quantities = {
        "q": lambda near, q: q,
        "sigma_w2": lambda near, q: weight(near, q) * enclose(keep, near.prec),
        "sigma_w": lambda near, q: (weight(near, q) * enclose(keep, near.prec)).sqrt(),
    }
    if sigma_b is None:
        return {**shared, "sigma_b2": lambda near, q: q - near[SQUARE].over(q) * weight(near, q)}
    return {**shared, "slope": lambda near, q: near[SQUARE].derivative.over(q) * weight(near, q)}
