"""The Gaussian coordinates m1, g1, g2, m2 and η, and the properties that depend on σ."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache

import sympy
from sympy import Expr

from symsig.activation import Activation
from symsig.arithmetic.interval import NONNEGATIVE, Interval
from symsig.certified.expressions import priced
from symsig.certified.expressions.accuracy import Accuracy, enclosure_of
from symsig.certified.expressions.opaque import inserted
from symsig.certified.expressions.stable_forms import x
from symsig.certified.integrals import switches
from symsig.certified.integrals.curves import curve
from symsig.certified.integrals.measures import Gaussian
from symsig.certified.integrals.quadrature import Integrand
from symsig.certified.quantities import gaussian
from symsig.certified.zeros import roots
from symsig.coordinates.request import Request
from symsig.coordinates.signature.result import COORDINATES
from symsig.errors import Undecided
from symsig.language.names.moments import MOMENTS
from symsig.runtime.caches import remembered
from symsig.values import Value

GAUSSIAN_COORDINATES = tuple(name for name in COORDINATES if name in MOMENTS)

_G, _MEAN, _SIGMA = sympy.symbols("g mean sigma", cls=sympy.Dummy)
_kept_integrand = lru_cache(maxsize=32)(Integrand)  # most weights are the same at every σ


def integrand(name: str, law: Gaussian) -> Integrand:
    """One of `MOMENTS` without its root, for the curves of `stretches`."""
    values = {_MEAN: law.mean, _SIGMA: law.sigma}
    weight = tuple(each if each.is_Rational else inserted(each, values) for each in _weight(name))
    return _kept_integrand(MOMENTS[name].powers, weight)


@remembered(None)
def _weight(name: str) -> tuple[Expr, ...]:
    return in_standard_units(MOMENTS[name].weight(x, _MEAN, _SIGMA), _MEAN, _SIGMA)


def in_standard_units(polynomial: Expr, mean: Expr, sigma: Expr) -> tuple[Expr, ...]:
    """The coefficients of a polynomial in x, as one in g = (x − mean)/σ."""
    in_g = priced.expand(inserted(sympy.S(polynomial), {x: mean + sigma * _G}))
    return tuple(sympy.Poly(in_g, _G, domain="EX").all_coeffs()[::-1])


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
    faults = {name: fault for name in names if (fault := _missing_rate(parts, name, law, accuracy))}
    yield from faults.items()
    names = [name for name in names if name not in faults]
    integrands = [integrand(name, law) for name in names]
    for index, value in gaussian.expectations(parts, integrands, law, accuracy, request.engine):
        degree = MOMENTS[names[index]].root
        if degree > 1 and value.kind != "infinite" and value.lower is not None:
            value = accuracy.certified(root(enclosure_of(value).at(accuracy.bits + 32), degree))
        yield names[index], value


def _missing_rate(parts: Sequence[gaussian.Stretch], name: str, law: Gaussian, accuracy: Accuracy) -> Value | None:
    """If a mean or the integral of its rate diverges, the mean is infinite at every larger σ, and has no derivative."""
    if (base := MOMENTS[name].rate_of) is None:
        return None
    try:
        diverges = any(gaussian.divergence(parts, integrand(each, law), law) for each in (base, name))
    except Undecided as failure:
        return accuracy.unknown(str(failure))
    return accuracy.exact(sympy.nan, f"{base} is not finite around this σ") if diverges else None


def root(mean: Interval, degree: int) -> Interval:
    """The degree is a power of two. Unless it is 1, the mean is one of an even power."""
    return mean if degree == 1 else root(mean.meet(NONNEGATIVE).sqrt(), degree // 2)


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
