"""The sign of an expression whose means vary through σ, from the engines' series in the variance.

They reuse the values of an integrand for every σ, and so reach further than the verifier's panels do.
"""

from __future__ import annotations

import itertools
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from sympy import S

from symsig.arithmetic.interval import COARSE, Interval
from symsig.certified.expressions.stable_forms import x
from symsig.certified.piecewise import Piece
from symsig.claims.search import points
from symsig.claims.search.points import Counterexample
from symsig.claims.search.signs.goals import Goal
from symsig.claims.search.signs.means import scale_of
from symsig.claims.search.signs.rewritings import common_factor
from symsig.claims.terms.settings import Settings
from symsig.claims.terms.translation import Translator
from symsig.coordinates.varying_variance import ScaledMean
from symsig.errors import Undecided
from symsig.verify.algebra import calculus
from symsig.verify.algebra.expressions import BOUND, ONE, ZERO, Expr, expanded, infinity, node, number, total, variable
from symsig.verify.algebra.signs import signs_of
from symsig.verify.bounds.enclosures import Enclosures, taylor_range
from symsig.verify.meaning.regions import Cell

_MOST_BOXES = 600
_FINEST = 60  # bits


class _Term(NamedTuple):
    """factor·E[h(scale·G)], where `mean` has h, which is free of the variable."""

    factor: Expr
    scale: Expr
    mean: ScaledMean


def require_signs(goal: Goal, translator: Translator, settings: Settings) -> None:
    """Raises `Counterexample` or `Undecided` unless enclosures on a cover of the closed cell show an allowed sign."""
    name, *others = goal.expr.variables
    if others or any(end.variables for end in goal.region.cells[name][:2]):
        raise Undecided("the engines follow a mean in one variable only")
    atoms = {atom: _terms(atom, goal, translator, settings) for atom in calculus.integrals(goal.expr)}

    def signs(span: Interval) -> frozenset[int]:
        ranges = Enclosures({name: span}, COARSE)
        labels = map(str, itertools.count())
        models = {atom: total(_model(term, labels, ranges) for term in terms) for atom, terms in atoms.items()}
        model = _with_models(goal.expr, models)
        with suppress(Undecided):
            return signs_of(taylor_range(model, ranges.box, 2, COARSE))
        return signs_of(ranges.of(model))

    pending = deque([goal.region.cells[name]])
    for _ in range(_MOST_BOXES):
        cell = pending.popleft()
        span = goal.region.enclosures().between(cell.low, cell.high)
        with suppress(Undecided):
            if signs(span) <= goal.allowed:
                if not pending:
                    return
                continue
        middle = points.at_share(cell, Fraction(1, 2))
        point = {**points.some_point(goal.region), name: number(middle)}
        if not (found := signs(Interval.of(middle))) & goal.allowed and points.is_inside(point, goal.region):
            raise Counterexample(point)
        if len(found) > 1 or max(abs(middle.numerator), middle.denominator).bit_length() > _FINEST:
            break
        pending += (Cell(cell.low, number(middle)), Cell(number(middle), cell.high))
    raise Undecided("the enclosures of the means do not settle it")


def _terms(atom: Expr, goal: Goal, translator: Translator, settings: Settings) -> list[_Term]:
    if atom.op != "gaussian":
        raise Undecided("an integral varies")
    scale, z = scale_of([atom], goal.region), variable("#z")
    low, high = (end if end.infinity else expanded(end * scale) for end in atom.args[1:])
    body = common_factor(calculus.substituted(atom.args[0], {BOUND: z / scale}))
    found = []
    for term, coefficient in body.terms:
        factor = ONE * coefficient
        for base, exponent in term.factors:
            factor *= ONE if "#z" in base.variables else base**exponent
        h = term * coefficient / factor
        if h.variables - {"#z"} or low.variables or high.variables:
            raise Undecided("a mean varies otherwise than through σ")
        found.append(_Term(factor, scale, scaled_mean(h, low, high, "#z", translator, settings)))
    return found


def scaled_mean(h: Expr, low: Expr, high: Expr, name: str, translator: Translator, settings: Settings) -> ScaledMean:
    """Of a function of the named variable between two ends, and 0 outside them."""
    parts = [(infinity(-1), low, ZERO), (low, high, h), (high, infinity(1), ZERO)]
    pieces = (Piece(*(translator.to_sympy(e, {name: x}) for e in part)) for part in parts if part[0] != part[1])
    return ScaledMean(tuple(pieces), S.Zero, settings.engine)


def _model(term: _Term, labels: Iterator[str], ranges: Enclosures) -> Expr:
    """Taylor's theorem in the variance. At each point of the box, some numbers within the bounds make it exact."""

    def within(enclosure: Interval) -> Expr:
        return node("given", data=(next(labels), *enclosure.fractions()))  # its label keeps it from cancelling

    variance = ranges.of(term.scale**2)
    if not variance.sign or not variance.finite or variance.lo == variance.hi:
        return term.factor * within(term.mean.series(variance, 1)[0])
    centre, step = term.mean.series(variance.middle, 2), term.scale**2 - variance.middle.fractions()[0]
    curvature = term.mean.series(variance, 3)[2]
    return term.factor * (within(centre[0]) + within(centre[1]) * step + within(curvature) * step**2)


def _with_models(expr: Expr, models: dict[Expr, Expr]) -> Expr:
    return models.get(expr) or calculus.rebuilt(expr, lambda part: _with_models(part, models))
