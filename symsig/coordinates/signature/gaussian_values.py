"""The Gaussian coordinates m1, g1, g2, m2 and η, and the properties that depend on σ."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import sympy

from symsig.activation import Activation
from symsig.arithmetic.interval import NONNEGATIVE
from symsig.certified.expressions.accuracy import Accuracy, enclosure_of
from symsig.certified.integrals import switches
from symsig.certified.integrals.curves import curve
from symsig.certified.integrals.measures import Gaussian
from symsig.certified.integrals.quadrature import Integrand
from symsig.certified.quantities import gaussian
from symsig.certified.zeros import roots
from symsig.coordinates.request import Request
from symsig.errors import Undecided
from symsig.values import Value

GAUSSIAN_COORDINATES = ("m1", "g1", "g2", "m2", "eta")
GAUSSIAN_PROPERTIES = ("g4", "m2_prime")

_SQUARE_ROOTS = {"g2": 1, "g4": 2}
_UNWEIGHTED = {
    "m1": Integrand((1, 0)),
    "g1": Integrand((0, 1)),
    "g2": Integrand((0, 2)),
    "m2": Integrand((2, 0)),
    "g4": Integrand((0, 4)),
}


def _integrand(name: str, law: Gaussian) -> Integrand:
    """Powers of φ and φ′, and a weight in g = (Z − mean)/σ.

    m2′ differentiates the density rather than φ, so it holds where φ jumps too.
    """
    if name == "m2_prime":
        return Integrand((2, 0), (-1 / law.sigma, sympy.S.Zero, 1 / law.sigma))
    return Integrand((1, 0), (law.mean, law.sigma)) if name == "eta" else _UNWEIGHTED[name]


def stretches(activation: Activation) -> list[gaussian.Stretch]:
    """The pieces, each with φ and φ′."""
    return [
        gaussian.Stretch(curve((piece.function, piece.function.derivative)), piece.left, piece.right)
        for piece in activation.pieces
    ]


def moments(activation: Activation, names: Sequence[str], request: Request) -> Iterator[tuple[str, Value]]:
    """Yields a name and its value each time that value improves. All the integrals share their nodes."""
    parts = stretches(activation)
    accuracy, law = request.accuracy, request.law
    if "m2_prime" in names:
        try:
            divergent = any(gaussian.divergence(parts, _integrand(name, law), law) for name in ("m2", "m2_prime"))
            fault = accuracy.exact(sympy.nan, "m2 is not finite around this σ") if divergent else None
        except Undecided as failure:
            fault = accuracy.unknown(str(failure))
        if fault is not None:
            yield "m2_prime", fault
            names = [name for name in names if name != "m2_prime"]
    integrands = [_integrand(name, law) for name in names]
    for index, value in gaussian.expectations(parts, integrands, law, accuracy, request.engine):
        yield names[index], _root(value, _SQUARE_ROOTS.get(names[index], 0), accuracy)


def _root(value: Value, times: int, accuracy: Accuracy) -> Value:
    if not times or value.kind == "infinite" or value.lower is None:
        return value
    enclosure = enclosure_of(value).meet(NONNEGATIVE).at(accuracy.bits + 32)
    for _ in range(times):
        enclosure = enclosure.sqrt()
    return accuracy.certified(enclosure)


def dead_share(activation: Activation, request: Request) -> Value:
    """P(φ′(Z) = 0). On a piece, φ′ is analytic: it is zero throughout, or on a set of measure zero."""
    flat = []
    for piece in activation.pieces:
        slope = piece.function.derivative
        if slope.is_rough:
            if any(roots.vanishes(*part) for part in switches.one_period(slope, piece.left, piece.right)):
                raise Undecided("φ is flat on infinitely many intervals")
        elif roots.vanishes(slope, piece.left, piece.right):
            flat.append(piece)
    return request.accuracy.exact(sympy.Add(*(request.law.probability(piece.left, piece.right) for piece in flat)))
