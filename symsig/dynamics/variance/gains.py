"""The several numbers that go by the name of gain, each a σ_w, with what it does to the variance q = 1."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction

import sympy
from sympy import Expr, S

from symsig.activation import Activation
from symsig.arithmetic.interval import ONE, ZERO, Interval
from symsig.certified.expressions import constants
from symsig.coordinates.request import Request
from symsig.dynamics.variance import equilibria
from symsig.dynamics.variance.critical_points import CriticalPoint
from symsig.dynamics.variance.neighbourhoods import MEAN, SLOPE_SQUARE, SQUARE, Neighbourhood
from symsig.errors import Undecided
from symsig.values import Value

PURPOSES = {
    "1/sqrt(m2)": "keeps q = 1, with no bias",
    "1/std": "keeps q = 1 if the mean is subtracted after each layer",
    "1/g2": "makes χ = 1 at q = 1, with the bias that keeps q there",
    "critical": "makes χ = 1 at a fixed point",
}


@dataclass(frozen=True)
class Gain:
    """With σ_w = `gain` and this σ_b², the variance `q` is a fixed point with this slope and χ."""

    name: str
    gain: Value
    sigma_b2: Value
    q: Value
    slope: Value
    chi: Value
    stability: equilibria.Stability


def _at_unit_variance(name: str, near: Neighbourhood, keep: Expr) -> dict[str, Callable[[], Interval]]:
    def level(powers: tuple[int, int], order: int = 0) -> Interval:
        if powers == MEAN and equilibria.is_odd(near.activation):
            return ZERO
        return near[powers].terms[order]

    def spread(order: int) -> Interval:
        """The second moment that the next layer sees, or its derivative in q."""
        if name != "1/std":
            return level(SQUARE, order)
        return level(SQUARE, order) - level(MEAN) * level(MEAN, order) * (order + 1)

    def weight() -> Interval:
        return (level(SLOPE_SQUARE) if name == "1/g2" else spread(0)).inverse()

    return {
        "gain": lambda: (weight() * constants.enclose(keep, near.prec)).sqrt(),
        "sigma_b2": lambda: 1 - weight() * spread(0) if name == "1/g2" else ZERO,
        "slope": lambda: weight() * spread(1),
        "chi": lambda: ONE if name == "1/g2" else weight() * level(SLOPE_SQUARE),
    }


def unit_gains(activation: Activation, keep: Expr, request: Request) -> Iterator[Gain]:
    """`keep` is the share of the outputs that dropout leaves."""
    accuracy, homogeneous = request.accuracy, constants.sign(equilibria.homogeneous_gain(activation) or S.Zero) > 0

    def value(name: str, quantity: str) -> Value:
        if homogeneous and (quantity in ("slope", "sigma_b2") or (quantity == "chi" and name != "1/std")):
            return accuracy.exact(S.Zero if quantity == "sigma_b2" else S.One)  # every moment is proportional to q

        def enclosure(bits: int) -> Interval:
            near = Neighbourhood(activation, request.engine, Fraction(1), 2, bits * 3 // 10)
            return _at_unit_variance(name, near, keep)[quantity]()

        try:
            return accuracy.refined(enclosure, "the enclosure could not be narrowed further")
        except Undecided as failure:
            return accuracy.unknown(str(failure))

    for name in ("1/sqrt(m2)", "1/std", "1/g2"):
        values = {quantity: value(name, quantity) for quantity in ("gain", "sigma_b2", "slope", "chi")}
        if name == "1/g2" and all(piece.function.derivative.form == 0 for piece in activation.pieces):
            values = dict.fromkeys(values, accuracy.exact(sympy.nan, "g2 is 0"))
        elif values["sigma_b2"].upper is not None and values["sigma_b2"].upper < 0:
            values["sigma_b2"] = values["slope"] = accuracy.exact(sympy.nan, "keeping q = 1 would need a negative σ_b²")
        yield Gain(name, q=accuracy.exact(S.One), stability=equilibria.stability(values["slope"]), **values)


def critical_gain(point: CriticalPoint, request: Request) -> Gain:
    chi = request.accuracy.exact(S.One)
    return Gain("critical", point.sigma_w, point.sigma_b2, point.q, point.slope, chi, point.stability)
