"""The sign of an expression whose means or kernels vary, by branch and bound on the engines' Taylor models."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial, reduce
from operator import add

from symsig.arithmetic.interval import COARSE, ZERO, Interval
from symsig.arithmetic.models import Model
from symsig.claims.search import points, varying_kernels
from symsig.claims.search.points import Counterexample
from symsig.claims.search.signs import boxes
from symsig.claims.search.signs.goals import Goal, Prover
from symsig.claims.search.varying_kernels import Factor, Kernel, Series
from symsig.claims.search.varying_means import Share
from symsig.coordinates import hermite_models
from symsig.errors import Undecided
from symsig.verify.algebra import calculus, functions
from symsig.verify.algebra.expressions import BOUND, Expr, combination, number, variable
from symsig.verify.algebra.signs import ANY, NONZERO, NULL, Signs, signs_of
from symsig.verify.bounds.enclosures import SPARE, Enclosures
from symsig.verify.bounds.models import Models
from symsig.verify.meaning.regions import Region
from symsig.verify.rules import assumptions, steps

Shares = Callable[[Expr, Expr, Expr], list[Share] | None]
"""Those of a body between two ends, if it varies only through its law."""

_MOST_BOXES = 600
_FINE, _DEEPEST = 8, 60  # cuts of each variable, and in all
_ORDER = 6
_SMALL_SIGMA = Fraction(1, 2)
_TERMS, _TERMS_AT_ONE_LAW, _TERMS_BY_PANELS = (4, 12, 24), (12, 24, 72), 6  # of Mehler's series
_FELT = 3  # bits of a kernel's range, within which the rest of its series matters


def whole_box(region: Region, prover: Prover) -> Region:
    """Without the facts that may hold on a part of its cells only, since an assumed statement names just the cells."""
    is_cut = bool(prover.hypotheses(region))
    kept = (fact for fact in region.facts.items() if fact[1] == ANY or not (is_cut or calculus.integrals(fact[0])))
    return replace(region, facts=dict(kept))


def covered(goal: Goal, kernels: Mapping[Expr, Kernel], shares: Shares, prover: Prover) -> steps.Step:
    """Raises `Counterexample` or `Undecided` unless enclosures on a cover of the closed box show an allowed sign.

    The kernels and the shares hold on the whole box.
    """
    names, hypotheses = sorted(goal.expr.variables), prover.hypotheses(goal.region)
    if any(end.variables for name in names for end in goal.region.cells[name][:2]):
        raise Undecided("the engines follow a mean on a box only")
    faces = list(_faces(goal, kernels, prover))
    pending, cover = deque([(goal.region, 0, 0)]), _Cover(goal)
    for _ in range(_MOST_BOXES):
        region, depth, level = pending.popleft()
        box = _Box(region, goal.expr, kernels, shares, level)
        model = box.model()
        is_done = box.signs(model) <= goal.allowed or cover.leaves_out(region, hypotheses)
        if not (is_done or any(box.leaves(name, end, goal.allowed) for name, end in faces)):
            if model and (point := boxes.suspect(goal, region, model)):
                raise Counterexample(point)
            if box.wants_terms:
                pending.appendleft((region, depth, level + 1))
                continue
            if not names or depth > _DEEPEST or (model and depth > _FINE * len(names) and _is_stuck(model)):
                break
            name = boxes.variable_to_cut(goal.expr, names, region, depth, model)
            pending += ((half, depth + 1, level) for half in cover.halves(region, name))
        if not pending:
            return cover.step(goal.region)
    raise Undecided("the enclosures of the means do not settle it")


class _Cover:
    """How the box was cut, and which parts lie outside the region. The sign is assumed on the other parts only."""

    def __init__(self, goal: Goal) -> None:
        self._goal = goal
        self._cuts: dict[Region, tuple[str, Expr, tuple[Region, Region]]] = {}
        self._outside: dict[Region, Expr] = {}

    def halves(self, region: Region, name: str) -> tuple[Region, Region]:
        middle, cell = number(points.at_share(region.cells[name], Fraction(1, 2))), region.cells[name]
        lower, upper = cell._replace(high=middle, has_high=True), cell._replace(low=middle, has_low=False)
        halves = region.within(name, lower), region.within(name, upper)
        self._cuts[region] = name, middle, halves
        return halves

    def leaves_out(self, region: Region, hypotheses: Iterable[Expr]) -> bool:
        if hypothesis := next(filter(region.is_excluded_by, hypotheses), None):
            self._outside[region] = hypothesis
        return region in self._outside

    def step(self, region: Region) -> steps.Step:
        if region in self._outside:
            return steps.Absurd(self._outside[region])
        if region in self._cuts:
            name, middle, halves = self._cuts[region]
            lower, upper = map(self.step, halves)
            if not (isinstance(lower, steps.Assumed) and isinstance(upper, steps.Assumed)):
                return steps.Split(name, (middle,), (steps.Proof(lower), None, steps.Proof(upper)))
        return steps.Assumed(self._goal.allowed, assumptions.of_sign(self._goal.expr, self._goal.allowed, region))


def _is_stuck(model: Model) -> bool:
    """Whether the box is so small that its model is nothing but error."""
    moving = sum(abs(c) for monomial, c in model.terms.items() if monomial)
    return 0 < moving < model.error >> 10


def _faces(goal: Goal, kernels: Mapping[Expr, Kernel], prover: Prover) -> Iterator[tuple[str, Expr]]:
    """Ends 0 and 1 of a correlation at which the sides are equal, or the goal holds by the means that are left."""
    if not kernels or len({kernel.c for kernel in kernels.values()}) > 1:
        return
    c = next(iter(kernels.values())).c
    name = c.data[0] if c.op == "variable" else ""
    if not name or any(name in kernel.variables or kernel.first != kernel.second for kernel in kernels.values()):
        return
    cell = goal.region.cells[name]
    for side in (side for side in (-1, 1) if cell.end(side).rational == (side + 1) // 2):
        values = {atom: kernel.at(cell.end(side)) or atom for atom, kernel in kernels.items()}
        with suppress(Undecided):
            face = calculus.substituted(_replaced(goal.expr, values), {name: cell.end(side)})
            if 0 in points.signs_at(face, points.some_point(goal.region)):
                allowed = goal.allowed if cell.has_end(side) else goal.allowed | NULL
                prover.aside(goal.inner(face, allowed, whole_box(goal.region, prover)))
                yield name, cell.end(side)


def _replaced(expr: Expr, values: Mapping[Expr, Expr]) -> Expr:
    return values.get(expr) or calculus.rebuilt(expr, partial(_replaced, values=values))


class _Box(Models):
    """The verifier's models, with the engines' in place of its panels wherever only a law varies."""

    def __init__(self, region: Region, expr: Expr, kernels: Mapping[Expr, Kernel], shares: Shares, level: int) -> None:
        """`level` counts the times that Mehler's series has been lengthened."""
        self.level, self.wants_terms = level, False
        self.region, self.expr, self.kernels, self.shares = region, expr, kernels, shares
        self.wide = _WideRanges(region.enclosures().box, kernels, shares)
        self.is_bounded = all(self.wide.box[name].finite for name in expr.variables)
        names = expr.variables if self.is_bounded else frozenset()
        super().__init__(_Constants(self), names, _ORDER, COARSE - SPARE)
        self._series: dict[Kernel, Series] = {}

    def model(self) -> Model | None:
        with suppress(Undecided):
            return self.of(self.expr) if self.is_bounded else None
        return None

    def signs(self, model: Model | None) -> Signs:
        with suppress(Undecided):
            return signs_of(model.range() if model else self.wide.of(self.expr))
        return ANY

    def leaves(self, name: str, end: Expr, allowed: Signs) -> bool:
        """Whether the box lies at this end of a correlation, and the slope leads from there into the allowed signs."""
        cell = self.region.cells[name]
        if end not in cell[:2] or not self.is_bounded or allowed >= NONZERO:
            return False
        with suppress(Undecided):
            labels = {atom: f"#{index}k" for index, atom in enumerate(self.kernels)}
            form = _replaced(self.expr, {atom: variable(label) for atom, label in labels.items()})
            values = {label: self.quantity(atom) for atom, label in labels.items()}
            slope = self.of(calculus.derivative(form, name), values).range()
            for atom, label in labels.items():
                change = self._mehler(self.kernels[atom]).slope(self.ranges.box[name])
                slope += self.of(calculus.derivative(form, label), values).range() * change
            return bool(slope.sign) and slope.sign * (1 if end == cell.low else -1) in allowed
        return False

    def quantity(self, atom: Expr) -> Model:
        if kernel := self.kernels.get(atom):
            return self._mehler(kernel).value(self.of(kernel.c))
        shares = self.shares(*atom.args) if atom.op == "gaussian" and BOUND not in atom.variables else None
        if shares is not None and not any(map(self._is_sharp, shares)):
            return self._sum(shares, 1)[0]
        return super().quantity(atom)

    def _is_sharp(self, share: Share) -> bool:
        """Whether σ is small, and the mean moves by several of them. Panels then take the wider boxes."""
        shift, scale = self.of(share.shift).range(), self.of(share.scale).range()
        return scale.below(Interval.of(_SMALL_SIGMA)) and (scale.lower * 3).below(shift.upper - shift.lower)

    def _sum(self, shares: list[Share], count: int) -> list[Model]:
        found = [self.constant(ZERO)] * count
        for factor, shift, scale, mean in shares:
            own, size = hermite_models.coefficients(mean, self.of(shift), self.of(scale), count), self.of(factor)
            found = [before + size * each for before, each in zip(found, own, strict=True)]
        return found

    def _mehler(self, kernel: Kernel) -> Series:
        if kernel not in self._series:
            counts = _TERMS if kernel.variables else _TERMS_AT_ONE_LAW
            coefficients = partial(self._coefficients, count=counts[min(self.level, len(counts) - 1)])
            self._series[kernel] = found = varying_kernels.series(kernel, coefficients, self.of)
            c = self.of(kernel.c)
            is_felt = found.left_out(c.range()).width_exponent > found.value(c).range().width_exponent - _FELT
            self.wants_terms |= is_felt and self.level < len(counts) - 1
        return self._series[kernel]

    def _coefficients(self, factor: Factor, count: int) -> list[Model]:
        if all(self.shares(*part) is not None for part in factor):
            return self._sum([share for part in factor for share in self.shares(*part) or ()], count)
        found = []
        for n in range(min(count, _TERMS_BY_PANELS)):
            weight = combination((variable(BOUND) ** k, c) for k, c in hermite_models.hermite(n))
            weight *= number(math.factorial(n)) ** Fraction(-1, 2)
            found.append(reduce(add, (self.of(functions.integral("gaussian", f * weight, a, b)) for f, a, b in factor)))
        return found


class _Constants(Enclosures):
    """A constant mean or kernel is enclosed as one that varies is."""

    def __init__(self, models: _Box) -> None:
        super().__init__(models.wide.box, COARSE)
        self.models = models

    def within(self, changes: Mapping[str, Interval]) -> Enclosures:  # type: ignore[override]
        return Enclosures({**self.box, **changes}, self.prec)

    def quantity(self, expr: Expr) -> Interval:
        is_own = not expr.variables and (expr in self.models.kernels or expr.op == "gaussian")
        return self.models.quantity(expr).range() if is_own else super().quantity(expr)


class _WideRanges(Enclosures):
    """For a box that is too wide for a model, such as one on which σ reaches 0 or ∞."""

    def __init__(self, box: Mapping[str, Interval], kernels: Mapping[Expr, Kernel], shares: Shares) -> None:
        super().__init__(box, COARSE)
        self.kernels, self.shares = kernels, shares

    def quantity(self, expr: Expr) -> Interval:
        if kernel := self.kernels.get(expr):  # Cauchy–Schwarz
            first, second = (abs(self.of(varying_kernels.moment(each, 2))) for each in (kernel.first, kernel.second))
            return (most := (first * second).sqrt()).hull(-most)
        shares = self.shares(*expr.args) if expr.op == "gaussian" and expr.variables else None
        if shares is None:
            return Enclosures(self.box, SPARE if expr.variables else COARSE).of(expr)
        parts = (self.of(f) * mean.over(self.of(shift), self.of(scale)) for f, shift, scale, mean in shares)
        return sum(parts, ZERO)
