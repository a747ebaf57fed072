"""The universality class of a critical point at which the slope is 1 too.

The classes are those of Roberts and Yaida, The Principles of Deep Learning Theory, chapter 5. They differ in how the
variance nears the fixed point, which the first term of f(q) − q that does not vanish decides.
"""

from __future__ import annotations

from typing import Literal

from sympy import Expr, Rational, S

from symsig.activation import Activation
from symsig.arithmetic.engines import Engine
from symsig.certified.expressions import constants
from symsig.certified.expressions.accuracy import enclosure_of
from symsig.certified.expressions.stable_forms import x
from symsig.dynamics.variance import equilibria
from symsig.dynamics.variance.descartes import Folded
from symsig.dynamics.variance.neighbourhoods import SQUARE, Neighbourhood
from symsig.errors import Undecided
from symsig.runtime.budget import limited
from symsig.values import Value

Universality = Literal["scale-invariant", "K*=0", "half-stable", "none", "unknown"]

_TERMS, _DIGITS = 6, 12  # of the series whose second derivative needs a sign


def universality(activation: Activation, q: Value, slope: Value, engine: Engine) -> tuple[Universality, str]:
    """The class, and a sentence on it."""
    if (side := equilibria.side_of_one(slope)) is None:
        return "unknown", "The universality class is unknown: the slope could not be told from 1."
    if side:
        return "none", "A universality class needs the slope 1 too. Leave out σ_b to find such points."
    if equilibria.has_jump(activation):
        return "none", "A φ that jumps is in no universality class."
    if q.kind == "undefined":
        return "scale-invariant", "The universality class is scale-invariant, as for ReLU: φ(λx) = λ·φ(x) for λ > 0."
    try:
        return limited(lambda: _at_zero(activation, engine) if q.exact == 0 else _inside(activation, q, engine), 0.3)
    except Undecided as failure:
        return "unknown", f"The universality class is unknown: {failure}."


def _inside(activation: Activation, q: Value, engine: Engine) -> tuple[Universality, str]:
    box = enclosure_of(q)
    near = Neighbourhood(activation, engine, box.middle.sqrt().fractions()[0], _TERMS, _DIGITS)
    if not (bend := near[SQUARE].derivative.derivative.over(box).sign):
        raise Undecided("the second derivative of the variance map has no sign")
    towards, away = ("above", "below") if bend < 0 else ("below", "above")
    trend = f"variances just {towards} q = {q.text} tend to it, and those just {away} move away"
    return "half-stable", f"The universality class is half-stable, as for GELU: {trend}."


def _at_zero(activation: Activation, engine: Engine) -> tuple[Universality, str]:
    first = _first_coefficient(activation)
    if first is None or not (trend := constants.sign(first)):
        # f(q) − q is the mean of φ²/g2(0)² − x². At small variances, the run that is nearest to 0 gives its sign.
        gain = equilibria.origin(activation).gain
        if not (runs := Folded.of(activation, lambda p: p.phi**2 / gain - x**2, (), engine).runs):
            raise Undecided("every variance is fixed")
        first, trend = None, runs[0][0]
    if trend > 0:
        return "none", "Small variances grow away from q = 0, so that point is in no universality class."
    rate = (
        "more slowly than any exponential"
        if first is None
        else f"as 1/(a·layer), for a = {constants.shortened(-first)}"
    )
    return "K*=0", f"The universality class is K*=0, as for tanh: small variances fall {rate}."


def _first_coefficient(activation: Activation) -> Expr | None:
    """a₁ in f(q) = q + a₁·q² + …, if φ is analytic at 0."""
    for piece in activation.pieces:
        if constants.sign(piece.left) < 0 < constants.sign(piece.right) and piece.function.is_regular_at(S.Zero):
            slope = piece.function.derivative
            first, second, third = (f.exact_at(S.Zero) for f in (slope, slope.derivative, slope.derivative.derivative))
            return third / first + Rational(3, 4) * (second / first) ** 2
    return None
