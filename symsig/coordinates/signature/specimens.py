"""An activation with numbers for its parameters, on which derived formulas are confirmed.

The certified side of each comparison shares no step with the rules.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

import sympy
from sympy import Expr, Rational

from symsig.activation import Activation
from symsig.activation.pieces.cuts import Known
from symsig.activation.reading.sources import Reading
from symsig.arithmetic.engines import Engine
from symsig.arithmetic.interval import Interval
from symsig.certified.expressions.accuracy import Accuracy, enclosure_of
from symsig.certified.expressions.opaque import inserted, sqrt
from symsig.certified.expressions.stable_forms import x
from symsig.certified.integrals.curves import curve
from symsig.certified.integrals.measures import Gaussian
from symsig.certified.integrals.quadrature import Integrand
from symsig.certified.quantities import bivariate, gaussian
from symsig.certified.quantities.bivariate import Pair
from symsig.certified.quantities.special import in_sympy
from symsig.certified.smooth import smooth
from symsig.coordinates.confirmation import ACCURACY, SAMPLE_MEANS, SAMPLE_SIGMAS, confirm, holds, narrow_enclosure
from symsig.coordinates.request import Request
from symsig.coordinates.signature import asymptotics, gaussian_values, shape
from symsig.coordinates.signature.compensation import compensation
from symsig.errors import Undecided
from symsig.exact.algebra.forms import MU, SIGMA, Form
from symsig.exact.integrals.reduction import Expected, Relation
from symsig.language.names.moments import MOMENTS
from symsig.runtime.caches import remembered
from symsig.syntax.terms import Name, Term
from symsig.syntax.traversal import map_children
from symsig.values import Value

KERNELS = ("kernel", "derivative_kernel")

_SAMPLE_PAIR = Pair(Rational(13, 10), Rational(7, 9), Rational(-4, 11))

Values = Mapping[sympy.Symbol, Expr]


@remembered(64)
def at_values(reading: Reading, values: tuple[tuple[str, Expr], ...]) -> Activation:
    """The activation with numbers for its parameters."""
    known = dict(values)

    def with_values(term: Term) -> Term:
        if isinstance(term, Name) and term.name in known:
            return Known(known[term.name], span=term.span)
        return map_children(term, with_values)

    return Activation(replace(reading, term=with_values(reading.term), free=()))


def certified(activation: Activation, name: str, law: Gaussian, engine: Engine) -> Value:
    """A coordinate or property by the methods of the signature, with no use of closed forms."""
    if name in MOMENTS:
        return _moment(activation, name, law, engine)
    if name in ("alpha_plus", "alpha_minus"):
        return ACCURACY.exact(asymptotics.slope(activation, 1 if name == "alpha_plus" else -1))
    if name in ("infimum", "supremum"):
        return shape.extreme(activation, 1 if name == "supremum" else -1, ACCURACY)
    if name == "C":
        return compensation(activation, ACCURACY, engine)
    return (shape.slope_variation if name == "tv" else shape.lipschitz)(activation, ACCURACY)


@remembered(256)
def _moment(activation: Activation, name: str, law: Gaussian, engine: Engine) -> Value:
    return dict(gaussian_values.moments(activation, [name], Request(law, ACCURACY, engine, 0)))[name]


def as_function(activation: Activation, order: int) -> bivariate.Function:
    """φ (order 0) or φ′ (order 1)."""
    return tuple(
        gaussian.Stretch(curve((piece.function.derivative if order else piece.function,)), piece.left, piece.right)
        for piece in activation.pieces
    )


def enclosed_kernel(
    activation: Activation, order: int, pair: Pair, accuracy: Accuracy, engine: Engine
) -> Iterator[Value]:
    """The kernel of φ or φ′ each time it improves, with no use of closed forms."""
    function = as_function(activation, order)
    return bivariate.expectation(function, function, pair, accuracy, engine)


@dataclass(frozen=True)
class Specimen:
    """An activation, the `values` that its parameters were given, and a law that may hold the symbols σ and μ."""

    activation: Activation
    values: Values
    law: Gaussian
    engine: Engine

    def _place(self, conditions: Sequence[sympy.Rel]) -> tuple[Values, Gaussian]:
        for sigma, mean in product(SAMPLE_SIGMAS, SAMPLE_MEANS):
            values = {SIGMA: sigma, MU: mean, **self.values}
            if holds(conditions, values):
                return values, Gaussian(inserted(self.law.mean, values), inserted(self.law.sigma, values))
        raise Undecided("no point was found at which the formula could be confirmed")

    def _confirm_mean(self, name: str, mean: Expr | Interval, values: Values, law: Gaussian) -> Value:
        """`mean` stands for the quantity without its root."""
        value = certified(self.activation, name, law, self.engine)
        confirm(self._subject(name, values), mean, value, _root_degree(name))
        return value

    def _subject(self, name: str, values: Values) -> str:
        place = ", ".join(f"{symbol} = {value}" for symbol, value in values.items())
        return f"{name} of {self.activation.formula} ({place})"

    def confirm(self, name: str, form: Form) -> Value:
        """Returns the certified value that the form was compared with."""
        values, law = self._place(form.conditions)
        mean = inserted(form.formula, dict(form.names)) ** _root_degree(name)
        return self._confirm_mean(name, inserted(mean, values), values, law)

    def confirm_kernel(self, order: int, form: Form, pair: Pair) -> None:
        """For the kernel of φ or φ′, in the symbols of the pair."""
        sample = {s: v for s, v in zip(pair, _SAMPLE_PAIR, strict=True) if s.is_Symbol}
        values = {**self.values, **sample}
        if not holds(form.conditions, values):
            raise Undecided("no point was found at which the formula could be confirmed")
        place = Pair(*(inserted(part, values) for part in pair))
        *_, value = enclosed_kernel(self.activation, order, place, ACCURACY, self.engine)
        derived = inserted(inserted(form.formula, dict(form.names)), values)
        confirm(self._subject(KERNELS[order], values), derived, value)

    def confirm_hermite(self, degree: int, form: Form) -> None:
        values, law = self._place(form.conditions)
        weight = tuple(sympy.hermite_prob_poly(degree, polys=True).all_coeffs()[::-1])
        parts, integrand = gaussian_values.stretches(self.activation), Integrand((1, 0), weight)
        value = dict(gaussian.expectations(parts, [integrand], law, ACCURACY, self.engine))[0]
        derived = inserted(inserted(form.formula, dict(form.names)), values) * sqrt(sympy.factorial(degree))
        confirm(self._subject(f"Hermite coefficient {degree}", values), derived, value)

    def confirm_reduced(self, name: str, form: Form) -> None:
        """For a closed part plus multiples of `Expected`."""
        values, law = self._place(form.conditions)
        parts = form.formula.atoms(Expected)
        total = _enclosed(inserted(form.formula, dict.fromkeys(parts, sympy.S.Zero)), values)
        for part in parts:
            function, left, right = in_sympy(inserted(part, values)).args
            cuts = ((left, 0, -1), (0, right, 1)) if function.has(sympy.Abs) else ((left, right, 1),)
            stretches = [
                gaussian.Stretch(curve((smooth(function.xreplace({sympy.Abs(x): side * x})),)), *map(sympy.S, (a, b)))
                for a, b, side in cuts
            ]
            value = dict(gaussian.expectations(stretches, [Integrand((1,))], law, ACCURACY, self.engine))[0]
            total += _finite(value) * _enclosed(form.formula.coeff(part), values)
        self._confirm_mean(name, total, values, law)

    def confirm_relation(self, relation: Relation) -> None:
        values, law = self._place(relation.constant.conditions)
        total = _enclosed(relation.constant.formula, values)
        for other, coefficient in relation.terms:
            mean = _finite(certified(self.activation, other, law, self.engine)) ** _root_degree(other)
            total += mean * _enclosed(coefficient, values)
        self._confirm_mean(relation.name, total, values, law)


def _finite(value: Value) -> Interval:
    if value.kind not in ("exact", "certified"):
        raise Undecided(f"a value is {value.kind}" + (f": {value.reason}" if value.reason else ""))
    return enclosure_of(value)


def _enclosed(formula: Expr, values: Values) -> Interval:
    return narrow_enclosure(inserted(formula, values))


def _root_degree(name: str) -> int:
    return MOMENTS[name].root if name in MOMENTS else 1
