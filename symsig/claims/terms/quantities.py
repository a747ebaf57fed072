"""The value of one quantity: a closed form where the rules give one, and otherwise a constant that can be enclosed.

A closed form is used only if it lies in an enclosure that was computed without it, wherever one can be computed.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

import sympy
from sympy import Expr, S

from symsig.activation import Activation
from symsig.activation.pieces.cuts import Cutter
from symsig.activation.pieces.structure import Piece
from symsig.arithmetic.interval import ENTIRE, Interval
from symsig.certified.expressions import constants
from symsig.certified.expressions.accuracy import Accuracy
from symsig.certified.expressions.stable_forms import x
from symsig.certified.integrals.measures import Gaussian
from symsig.certified.integrals.quadrature import Integrand
from symsig.certified.quantities import gaussian, special
from symsig.claims.terms import cells, extremes
from symsig.claims.terms.cells import Hole, Undefined
from symsig.claims.terms.measured import Average, Between, Measured, Opaque, first_look, measure
from symsig.claims.terms.settings import Settings
from symsig.coordinates.signature import asymptotics, shape
from symsig.coordinates.signature.compensation import compensation
from symsig.coordinates.varying_variance import ScaledMean
from symsig.errors import Undecided
from symsig.exact import shape_rules as exact_shape
from symsig.exact.algebra.forms import SIGMA, Form
from symsig.exact.integrals import expectations, moments
from symsig.language.names.moments import MOMENTS
from symsig.runtime import deadline
from symsig.syntax.terms import Term
from symsig.values import Value

_SECONDS_FOR_A_FORM = 5  # or a twelfth of a time limit that is longer than the usual one


@dataclass(frozen=True)
class Moment:
    """The `root`-th root of an average, for any σ. `form` gives its closed form at one, or raises `Undecided`."""

    label: str
    scaled: ScaledMean
    root: int
    form: Callable[[Expr], Form] = field(compare=False)

    @property
    def has_parameters(self) -> bool:
        parts = (part for piece in self.scaled.pieces for part in (piece.left, piece.right, piece.phi))
        return any(part.has(Between) for part in (self.scaled.mean, *parts))


def moment_of(name: str, label: str, activation: Activation, mean: Expr, settings: Settings) -> Moment:
    row = MOMENTS[name]

    def integrand(piece: Piece) -> Piece:
        return Piece(piece.left, piece.right, row.integrand(piece.phi, piece.dphi, x, mean, SIGMA))

    scaled = ScaledMean(tuple(map(integrand, activation.pieces)), mean, settings.engine)
    return Moment(label, scaled, row.root, lambda sigma: moments.moment(activation.structure, name, sigma, mean))


def mean_of(label: str, body: Term, source: str, settings: Settings) -> Moment:
    """`body` is a term in x. Single points at which it has no value do not matter."""
    pieces = []
    for part in cells.intervals(Cutter(source), body, -sympy.oo, sympy.oo):
        if isinstance(part, Hole):
            if part.is_shown:
                raise Undefined(f"the term in {label} has no value on an interval: {part.reason}")
            raise Undecided(part.reason)
        pieces.append(Piece(*part))
    stretches = [(piece.left, piece.right, piece.phi) for piece in pieces]
    scaled = ScaledMean(tuple(pieces), S.Zero, settings.engine)
    return Moment(label, scaled, 1, lambda sigma: expectations.expectation(stretches, sigma, S.Zero))


def closed_form(form: Callable[[], Form], settings: Settings) -> Expr | None:
    """A finite closed form that holds without conditions, if one is found soon."""
    with suppress(Undecided):
        found = deadline.within(min(max(_SECONDS_FOR_A_FORM, settings.seconds / 12), settings.seconds / 4), form)
        if not found.conditions and not found.value.has(sympy.oo, -sympy.oo, sympy.nan, sympy.zoo):
            return found.value
    return None


def confirmed(constant: Expr, enclosure: Callable[[], Interval]) -> Expr:
    """Raises `ArithmeticError`, which is a bug in symsig, if a closed form lies outside its enclosure."""
    with suppress(Undecided):
        constants.enclose(constant).meet(enclosure())
    return constant


def moment_value(moment: Moment, sigma: Expr, settings: Settings, use_forms: bool) -> Expr:
    power = sympy.Rational(1, moment.root)
    label = moment.label if moment.root == 1 else f"({moment.label}^{moment.root})"
    average = Average(label, moment.scaled, sigma, settings)
    has_parameters = moment.has_parameters or sigma.has(Between)
    form = closed_form(lambda: moment.form(sigma), settings) if use_forms or has_parameters else None
    if form is not None:
        return confirmed(special.sealed(form), lambda: ENTIRE if has_parameters else first_look(average**power))
    if has_parameters:
        raise Undecided(f"{moment.label} has no closed form in its parameters")
    law = Gaussian(moment.scaled.mean, sigma)
    if verdict := gaussian.divergence(moment.scaled.stretches, Integrand((1,)), law):
        if verdict[0] is sympy.nan:
            raise Undefined(f"{moment.label} does not exist: {verdict[1]}")
        return verdict[0]
    factors = {piece.phi.as_independent(x, as_Add=False)[0] for piece in moment.scaled.pieces if piece.phi != 0}
    if len(factors) == 1 and (factor := factors.pop()).has(Opaque) and first_look(factor).sign > 0:
        # A normalised activation: the factor can then cancel against the average that it was made from.
        pieces = tuple(replace(piece, phi=piece.phi / factor) for piece in moment.scaled.pieces)
        return (
            factor * Average(f"({label}/({factor}))", replace(moment.scaled, pieces=pieces), sigma, settings)
        ) ** power
    return average**power


def shape_value(name: str, label: str, activation: Activation, settings: Settings) -> Expr:
    """For tv, C, alpha_plus and alpha_minus."""
    if name.startswith("alpha"):
        slope = asymptotics.slope(activation, 1 if name == "alpha_plus" else -1)
        if slope is sympy.nan:
            raise Undefined(f"{label} does not exist: φ(x)/x keeps oscillating")
        return slope

    def compute(accuracy: Accuracy) -> Value:
        if name == "tv":
            return shape.slope_variation(activation, accuracy)
        return compensation(activation, accuracy, settings.engine)

    value = _measured(name, label, activation, compute, settings)
    rule = exact_shape.variation if name == "tv" else exact_shape.compensation
    form = closed_form(lambda: rule(activation.structure), settings) if isinstance(value, Measured) else None
    return value if form is None else confirmed(special.sealed(form), lambda: first_look(value))


def extreme_value(
    name: str, label: str, activation: Activation, settings: Settings
) -> tuple[Expr, extremes.Extreme | None]:
    """For sup, inf and lipschitz: the value, and where it lies if that is found."""

    def compute(accuracy: Accuracy) -> Value:
        if name == "lipschitz":
            return shape.lipschitz(activation, accuracy)
        return shape.extreme(activation, 1 if name == "sup" else -1, accuracy)

    value = _measured(name, label, activation, compute, settings)
    if constants.is_infinite(value):
        return value, None
    try:
        locate = partial(extremes.locate, activation, name, first_look(value), settings.accuracy.bits)
        found = deadline.within(settings.seconds / 3, locate)
    except Undecided:
        return value, None
    return value if found.value is None else confirmed(found.value, lambda: first_look(value)), found


def _measured(
    name: str, label: str, activation: Activation, compute: Callable[[Accuracy], Value], settings: Settings
) -> Expr:
    pieces = ((piece.left, piece.right, piece.phi) for piece in activation.pieces)
    key = sympy.Tuple(sympy.Symbol(name), *pieces, *(point.value for point in activation.breakpoints))
    return measure(label, key, compute, settings, Accuracy(20))
