"""An equilibrium of the variance map f(q) = σ_w²·m2(√q) + σ_b²: its slope f′, its gain χ, and what they imply."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

import sympy
from sympy import Expr, S

from symsig.activation import Activation
from symsig.arithmetic import elementary
from symsig.arithmetic.interval import Interval
from symsig.certified.expressions import constants, opaque
from symsig.certified.expressions.accuracy import Accuracy, enclosure_of
from symsig.certified.expressions.stable_forms import x
from symsig.certified.integrals.measures import Gaussian
from symsig.certified.integrals.quadrature import Integrand
from symsig.certified.piecewise import Piecewise
from symsig.certified.quantities import gaussian
from symsig.certified.smooth import smooth
from symsig.certified.tails.ends import End
from symsig.certified.zeros import roots
from symsig.coordinates.signature import gaussian_values, shape
from symsig.dynamics.variance.isolation import Equation
from symsig.dynamics.variance.neighbourhoods import SLOPE_SQUARE, SQUARE, Neighbourhood
from symsig.errors import Undecided
from symsig.runtime.caches import remembered
from symsig.values import Value

Stability = Literal["stable", "unstable", "marginal", "unknown"]
Phase = Literal["ordered", "chaotic", "critical", "unknown"]

EVERY_VARIANCE = "every q > 0 is a fixed point"
JUMP_NOTE = "φ jumps, and χ leaves the jumps out: nearby inputs may move apart although χ < 1."


@dataclass(frozen=True)
class Origin:
    """The limits as q → 0 of m2(√q)/q and of g2(√q)²."""

    slope: Expr
    gain: Expr


def origin(activation: Activation) -> Origin:
    """Each side of 0 has half of the mass. What lies further out fades, provided that it is finite for some q."""
    narrow = Gaussian(S.Zero, sympy.Rational(1, 1 << 40))
    ratios, slopes = [], []
    for side in (-1, 1):
        piece = next(p for p in activation.pieces[::side] if constants.sign(p.right if side > 0 else p.left) == side)
        ratios.append(smooth(piece.phi / x).limit(End(S.Zero, -side)))
        slopes.append(piece.function.derivative.limit(End(S.Zero, -side)))
    if any(limit is sympy.nan for limit in (*ratios, *slopes)):
        raise Undecided("φ oscillates at 0")
    slope, gain = (sympy.Add(*(limit**2 for limit in limits)) / 2 for limits in (ratios, slopes))
    for limit, powers in ((slope, SQUARE), (gain, SLOPE_SQUARE)):
        if limit != sympy.oo and gaussian.divergence(gaussian_values.stretches(activation), Integrand(powers), narrow):
            raise Undecided("m2 or g2 is infinite even at small variances")
    return Origin(slope, gain)


def has_infinite_gain(activation: Activation, q: Interval) -> bool:
    """Whether g2 is shown to be infinite at the lower end of q, and so on all of it."""
    law = Gaussian(S.Zero, constants.rational(q.sqrt().fractions()[0]))
    try:
        return gaussian.divergence(gaussian_values.stretches(activation), Integrand(SLOPE_SQUARE), law) is not None
    except Undecided:
        return False


def fixes_zero(activation: Activation) -> bool:
    return constants.sign(activation.value_at(S.Zero)) == 0


def is_dead(activation: Activation) -> bool:
    """Whether φ vanishes almost everywhere. Raises `Undecided`."""
    return all(roots.vanishes(piece.function, piece.left, piece.right) for piece in activation.pieces)


def octave_below_bias(sigma_b: Expr) -> int | None:
    """A fixed point has q >= σ_b², so none lies below this octave."""
    return abs(constants.enclose(sigma_b**2)).lower.exponent - 2 if constants.sign(sigma_b) else None


def has_jump(activation: Activation) -> bool:
    """Whether φ is shown to jump."""
    try:
        return not shape.is_continuous(activation) and any(point.is_jump for point in activation.breakpoints)
    except Undecided:
        return False


def homogeneous_gain(activation: Activation) -> Expr | None:
    """If φ is a·x on one side of 0 and b·x on the other, (a² + b²)/2, which is g2² and m2/σ² at every σ.

    None says only that this is not shown.
    """
    if is_bent(activation) or any(piece.function.is_rough for piece in activation.pieces):
        return None
    for piece in activation.pieces:
        if not roots.vanishes(smooth(piece.phi - x * piece.dphi), piece.left, piece.right):
            return None
    if any(constants.sign(point.jump) for point in activation.breakpoints):
        return None
    return origin(activation).gain if fixes_zero(activation) else None


def is_bent(activation: Activation) -> bool:
    """Whether φ is shown to follow no line through the origin on some interval."""
    return any(roots.is_somewhere_nonzero(smooth(p.phi - x * p.dphi), p.left, p.right) for p in activation.pieces)


def has_constant_square(activation: Activation) -> bool:
    """Whether φ(x)² + φ(−x)² is shown to be one constant almost everywhere, so that m2 is the same at every σ."""
    first, *others = totals = [half.phi for half in Piecewise(activation.pieces).map(lambda p: p.phi**2).folded()]
    return not any(total.has(x) for total in totals) and not any(constants.compare(first, each) for each in others)


@remembered(64)
def is_odd(activation: Activation) -> bool:
    """Whether φ(x) + φ(−x) is shown to vanish almost everywhere."""
    return _folds_to_zero(lambda: Piecewise(activation.pieces))


@remembered(64)
def is_even(activation: Activation) -> bool:
    """Whether x·φ(x) is shown to be odd."""
    return _folds_to_zero(lambda: Piecewise(activation.pieces).map(lambda piece: x * piece.phi))


def _folds_to_zero(function: Callable[[], Piecewise]) -> bool:
    try:
        return all(roots.vanishes(p.function, p.left, p.right) for p in function().folded())
    except Undecided:
        return False


def side_of_one(value: Value) -> int | None:
    """The sign of |value| − 1, if it is known."""
    if value.kind == "infinite":
        return 1
    if value.exact is not None:
        return constants.compare(value.exact * constants.sign(value.exact), S.One)
    return (abs(enclosure_of(value)) - 1).sign or None


def stability(slope: Value) -> Stability:
    names: dict[int | None, Stability] = {-1: "stable", 0: "marginal", 1: "unstable", None: "unknown"}
    return names[side_of_one(slope)]


def phase(chi: Value) -> Phase:
    names: dict[int | None, Phase] = {-1: "ordered", 0: "critical", 1: "chaotic", None: "unknown"}
    return names[side_of_one(chi)]


def depth_scale(rate: Interval) -> Interval:
    """The number of layers over which a factor of `rate` for each layer amounts to a factor of e."""
    return rate if rate.is_zero else abs(elementary.log(abs(rate))).inverse()


def exact_depth_scale(rate: Expr, accuracy: Accuracy) -> Value:
    if constants.is_infinite(rate) or not constants.sign(rate):
        return accuracy.exact(S.Zero)
    side = constants.compare(rate, S.One)
    return accuracy.exact(side / opaque.log(rate) if side else sympy.oo, None if side else "the rate is exactly 1")


Quantities = Mapping[str, Callable[[Neighbourhood, Interval], Interval]]


def at_solution(equation: Equation, box: Interval, quantities: Quantities, accuracy: Accuracy) -> dict[str, Value]:
    """Quantities at the one solution in a box, which is narrowed until they have their digits."""
    values: dict[str, Value] = {}
    for bits in (accuracy.bits + 16, 2 * accuracy.bits + 48):
        box = equation.refined(box, bits)
        near = Neighbourhood.around(equation.activation, equation.engine, box, bits)
        for name, quantity in quantities.items():
            if name not in values or values[name].kind == "unknown":
                try:
                    values[name] = accuracy.certified(quantity(near, box))
                except Undecided as failure:
                    values[name] = accuracy.unknown(str(failure))
        if all(value.kind != "unknown" for value in values.values()):
            break
    return values
