"""The value of one quantity: a closed form where the rules give one, and otherwise a constant that can be enclosed.

No closed form is used before `confirm` has compared it with an enclosure that was computed without it.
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
from symsig.activation.pieces.holes import Hole
from symsig.certified.expressions import constants
from symsig.certified.expressions.accuracy import Accuracy
from symsig.certified.expressions.opaque import inserted
from symsig.certified.expressions.reals import Between, Labelled, Real, first_look
from symsig.certified.expressions.stable_forms import x
from symsig.certified.integrals.measures import Gaussian
from symsig.certified.integrals.quadrature import Integrand
from symsig.certified.piecewise import Piece
from symsig.certified.quantities import gaussian, special
from symsig.claims.terms import extremes
from symsig.claims.terms.measured import Average, integral, measure
from symsig.claims.terms.settings import Settings
from symsig.coordinates.confirmation import ACCURACY, SAMPLE_MEANS, SAMPLE_SIGMAS, confirm, sample_parameters
from symsig.coordinates.signature import asymptotics, shape
from symsig.coordinates.signature.compensation import compensation
from symsig.coordinates.varying_variance import ScaledMean
from symsig.errors import Undecided, Undefined
from symsig.exact import shape_rules as exact_shape
from symsig.exact.algebra.forms import MU, SIGMA, Form
from symsig.exact.integrals import definite_rules, expectations, moments
from symsig.language.names.moments import MOMENTS
from symsig.runtime.budget import WORK_PER_SECOND, limited
from symsig.syntax.terms import Term
from symsig.values import Value

_WORK_FOR_A_FORM = 5_000_000  # or a ninth of a budget that is larger than the usual one
_MOST_PIECES = 130  # beyond that, a closed form is pages long
FIRST_ACCURACY = Accuracy(20)


@dataclass(frozen=True)
class ScaledAverage:
    """The `root`-th root of an average, for any σ. `rule` derives its form at a σ and a mean, or raises `Undecided`."""

    label: str
    scaled: ScaledMean
    root: int
    rule: Callable[[Expr, Expr], Form] = field(compare=False)

    @property
    def _formulas(self) -> list[Expr]:
        parts = (part for piece in self.scaled.pieces for part in (piece.left, piece.right, piece.phi))
        return [self.scaled.mean, *parts]

    @property
    def has_parameters(self) -> bool:
        return any(part.has(Between) for part in self._formulas)

    def closed_form(self, sigma: Expr, settings: Settings) -> Expr | None:
        """A confirmed one. `sigma` may be the symbol σ.

        Where quadrature fails under this law, the form for every law is confirmed under another.
        """
        mean = self.scaled.mean
        if len(self.scaled.pieces) > _MOST_PIECES:
            return None
        for law in dict.fromkeys((Gaussian(mean, sigma), Gaussian(mean if mean == 0 else MU, SIGMA))):
            if (form := _finite_form(partial(self.rule, law.sigma, law.mean), settings)) is None:
                return None
            for sample in (SAMPLE_SIGMAS[0], SAMPLE_SIGMAS[-1]) if law.sigma == SIGMA else (law.sigma,):
                with suppress(Undecided):
                    self._confirm(inserted(form, {SIGMA: sample}), Gaussian(law.mean, sample))
                    return inserted(form, {SIGMA: sigma, MU: mean})
        return None

    def _confirm(self, form: Expr, law: Gaussian) -> None:
        values = {MU: SAMPLE_MEANS[0], **sample_parameters([form, law.sigma, *self._formulas])}
        pieces = (Piece(*(inserted(part, values) for part in (p.left, p.right, p.phi))) for p in self.scaled.pieces)
        sampled = replace(self.scaled, pieces=tuple(pieces), mean=inserted(law.mean, values))
        (average,) = sampled.values([Integrand((1,))], inserted(law.sigma, values), ACCURACY)
        confirm(self.label, inserted(form**self.root, values), average)


def moment_of(name: str, label: str, activation: Activation, mean: Expr, settings: Settings) -> ScaledAverage:
    row = MOMENTS[name]

    def integrand(piece: Piece) -> Piece:
        return Piece(piece.left, piece.right, row.integrand(piece.phi, piece.dphi, x, mean, SIGMA))

    scaled = ScaledMean(tuple(map(integrand, activation.pieces)), mean, settings.engine)
    return ScaledAverage(label, scaled, row.root, partial(moments.moment, activation.structure, name))


def mean_of(label: str, body: Term, source: str, settings: Settings) -> ScaledAverage:
    """`body` is a term in x. Single points at which it has no value do not matter."""
    return average_of(label, _pieces(label, body, source, -sympy.oo, sympy.oo), S.Zero, settings)


def _pieces(label: str, body: Term, source: str, low: Expr, high: Expr) -> list[Piece]:
    cells = Cutter(source).intervals(body, low, high)
    if holes := [cell for cell in cells if isinstance(cell, Hole)]:
        if shown := [hole for hole in holes if hole.is_shown]:
            raise Undefined(f"the term in {label} has no value on an interval: {shown[0].reason}")
        raise Undecided(holes[0].reason)
    return [cell for cell in cells if isinstance(cell, Piece)]


def average_of(label: str, pieces: list[Piece], mean: Expr, settings: Settings) -> ScaledAverage:
    scaled = ScaledMean(tuple(pieces), mean, settings.engine)
    return ScaledAverage(label, scaled, 1, partial(expectations.expectation, pieces))


def _finite_form(form: Callable[[], Form], settings: Settings) -> Expr | None:
    """A finite closed form that holds without conditions, if one is found soon."""
    with suppress(Undecided):
        found = limited(form, 0.5, max(_WORK_FOR_A_FORM, settings.seconds * WORK_PER_SECOND / 9))
        if not found.conditions and not found.value.has(sympy.oo, -sympy.oo, sympy.nan, sympy.zoo):
            return found.value
    return None


def confirmed(form: Expr | None, constant: Expr) -> Expr | None:
    """The closed form of a constant that `measure` gave, unless the two cannot be compared."""
    if form is not None:
        with suppress(Undecided):
            certified = constant.value(FIRST_ACCURACY) if isinstance(constant, Real) else ACCURACY.exact(constant)
            confirm(str(constant), form, certified)
            return special.sealed(form)
    return None


def moment_value(moment: ScaledAverage, sigma: Expr, settings: Settings) -> Expr:
    power = sympy.Rational(1, moment.root)
    label = moment.label if moment.root == 1 else f"({moment.label}^{moment.root})"
    average = Average(label, moment.scaled, sigma, settings)
    has_parameters = moment.has_parameters or sigma.has(Between)
    if (form := moment.closed_form(sigma, settings)) is not None:
        return special.sealed(form)
    if has_parameters:
        raise Undecided(f"{moment.label} has no closed form in its parameters")
    law = Gaussian(moment.scaled.mean, sigma)
    if verdict := gaussian.divergence(moment.scaled.stretches, Integrand((1,)), law):
        if verdict[0] is sympy.nan:
            raise Undefined(f"{moment.label} does not exist: {verdict[1]}")
        return verdict[0]
    factors = {piece.phi.as_independent(x, as_Add=False)[0] for piece in moment.scaled.pieces if piece.phi != 0}
    if len(factors) == 1 and (factor := factors.pop()).has(Labelled) and first_look(factor).sign > 0:
        # A normalised activation: the factor can then cancel against the average that it was made from.
        pieces = tuple(replace(piece, phi=piece.phi / factor) for piece in moment.scaled.pieces)
        return (
            factor * Average(f"({label}/({factor}))", replace(moment.scaled, pieces=pieces), sigma, settings)
        ) ** power
    return average**power


def integral_value(label: str, body: Term, source: str, low: Expr, high: Expr, settings: Settings) -> Expr:
    """`body` is a term in x, and low < high. Single points at which it has no value do not matter."""
    pieces = _pieces(label, body, source, low, high)
    value = integral(label, pieces, settings)
    form = _finite_form(lambda: definite_rules.integral(pieces), settings) if isinstance(value, Real) else None
    form = confirmed(form, value)
    return value if form is None else form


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
    is_open = isinstance(value, Real) and settings.seeks_forms
    rule = exact_shape.variation if name == "tv" else exact_shape.compensation
    form = _finite_form(lambda: rule(activation.structure), settings) if is_open else None
    form = confirmed(form, value)
    return value if form is None else form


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
        locate = partial(extremes.locate, [activation.structure], name, first_look(value), settings.accuracy.bits)
        found = limited(locate, 0.5)
    except Undecided:
        return value, None
    form = confirmed(found.value, value)
    return value if form is None else form, replace(found, value=form)


def _measured(
    name: str, label: str, activation: Activation, compute: Callable[[Accuracy], Value], settings: Settings
) -> Expr:
    pieces = ((piece.left, piece.right, piece.phi) for piece in activation.pieces)
    key = sympy.Tuple(sympy.Symbol(name), *pieces, *(point.value for point in activation.breakpoints))
    return measure(label, key, compute, settings, FIRST_ACCURACY)
