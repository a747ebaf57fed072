"""Bisection in one variable: which reasons to try on an interval, and where to cut it."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import chain, islice

from symsig.arithmetic import rates
from symsig.arithmetic.interval import COARSE
from symsig.claims.search import points, zeros
from symsig.claims.search.points import Counterexample, Point
from symsig.claims.search.signs.boxes import ORDER_FOR_MEANS
from symsig.claims.search.signs.foresight import contact, degree, tail_size
from symsig.claims.search.signs.goals import Goal, Prover, Unsettled
from symsig.errors import Undecided
from symsig.runtime.budget import limited
from symsig.verify.algebra import calculus
from symsig.verify.algebra.expressions import Expr, number
from symsig.verify.algebra.signs import ANY, NONZERO, NULL, Signs
from symsig.verify.bounds.enclosures import Enclosures, enclose
from symsig.verify.meaning.regions import Cell, Region
from symsig.verify.rules import reasons, steps
from symsig.verify.rules.steps import Proof, Step
from symsig.verify.tails import approach
from symsig.verify.tails.asymptotes import Asymptote

_PRECISIONS = (COARSE, 128, 256, 512, 1024, 4096)
_PRECISIONS_OF_MEANS = (COARSE, 76, 100)
_FURTHEST_WITHOUT_A_TAIL = 40  # bits
_HALVINGS = 40
_ZERO_SEARCHES = (
    3,
    6,
    12,
    24,
    48,
)  # the bits of resolution at which an interval that stays open is searched for an exact zero
_WORK_FOR_ZEROS = 3_000_000


@dataclass(frozen=True)
class _Box:
    """`prec` gave a sign at one of its ends, and `contact` is the order of a zero that is near."""

    cell: Cell
    depth: int = 0
    prec: int = COARSE
    contact: int = 0
    zero_searches: int = 0

    @property
    def is_bounded(self) -> bool:
        return not (self.cell.low.infinity or self.cell.high.infinity)

    @property
    def resolution(self) -> int:
        """The bits that it takes to tell the ends apart."""
        low, high = points.bounds(self.cell)
        return (
            0
            if low is None or high is None
            else max(0, points.size(max(abs(low), abs(high))) - points.size(high - low))
        )


class Bisection:
    """Works through the intervals, the widest first. It can be run again, with more of them."""

    def __init__(self, goal: Goal, name: str, prover: Prover) -> None:
        self.goal, self.name, self.prover = goal, name, prover
        self.hypotheses = {e: s for e, s in prover.hypotheses(goal.region).items() if e.variables == {name}}
        self.has_means = bool(calculus.integrals(goal.expr))
        self.open = deque([_Box(goal.region.cells[name])])
        self.abandoned: list[_Box] = []
        self._intervals: dict[Expr, tuple[Expr, Proof]] = {}
        self._points: dict[Expr, Proof | None] = {}
        self._others: Point = points.some_point(goal.region)

    def run(self, count: int) -> Proof:
        """Raises `Unsettled` unless that many intervals settle the goal."""
        for _ in range(count):
            if not self.open:
                break
            box = self.open[0]
            if proof := self._settled(box):
                self._intervals[box.cell.low] = box.cell.high, proof
            elif halves := self._halves(box):
                self.open += halves
            else:
                self.abandoned.append(box)
            self.open.popleft()
        if self.open or self.abandoned:
            reason = "the budget of boxes was spent" if self.open else "no argument applies there"
            raise Unsettled(reason, self.name, [box.cell for box in (*self.abandoned, *self.open)])
        return self._proof()

    def finish(self) -> Proof:
        """Hands each interval that could not be cut to the search's last resort."""
        with suppress(Undecided):
            while self.abandoned and not self.open:
                cell = self.abandoned[-1].cell
                self._intervals[cell.low] = cell.high, self.prover.last_resort(self.goal.within(self.name, cell))
                self.abandoned.pop()
        return self.run(0)

    def _proof(self) -> Proof:
        end, proof = self._intervals[self.goal.region.cells[self.name].low]
        cuts, parts = [], list[Proof | None]([proof])
        while end in self._points:
            cuts.append(end)
            parts += [self._points[end], self._intervals[end][1]]
            end = self._intervals[end][0]
        return Proof(steps.Split(self.name, tuple(cuts), tuple(parts))) if cuts else proof

    def _settled(self, box: _Box) -> Proof | None:
        region = self.goal.region.within(self.name, box.cell)
        if step := self._reason(self.goal.expr, self.goal.allowed, region, box):
            return Proof(step)
        middle = {self.name: number(points.at_share(box.cell, Fraction(1, 2)))}
        for expr, signs in self.hypotheses.items():
            if points.signs_at(expr, middle) <= signs:
                continue
            bare = replace(region, facts={other: s for other, s in region.facts.items() if other != expr})
            if step := self._reason(expr, ANY - signs, bare, replace(box, contact=0, prec=COARSE)):
                lemmas = () if isinstance(step, steps.Evident) else (steps.Fact(expr, ANY - signs, Proof(step)),)
                if lemmas or region.is_excluded_by(expr):
                    return Proof(steps.Absurd(expr), lemmas)
        return None

    def _reason(self, expr: Expr, allowed: Signs, region: Region, box: _Box) -> Step | None:
        for step in self._steps(expr, box):
            with suppress(Undecided):
                if reasons.signs_by(step, expr, region) <= allowed:
                    return step
        return None

    def _steps(self, expr: Expr, box: _Box) -> Iterator[Step]:
        """The cheapest first."""
        yield steps.Evident()
        if calculus.has_varying_integral(expr):
            yield steps.Enclosure(ORDER_FOR_MEANS if box.is_bounded else 0, box.prec + 6 * box.is_bounded)
            yield from [steps.Enclosure(1, box.prec)] * (box.resolution > 2)
            return
        prec = box.prec if self.has_means else -(-(box.prec + box.resolution) // 32) * 32
        if prec > COARSE:
            yield steps.Enclosure(0, prec)
        for side in self._singular_sides(expr, box.cell):
            if size := tail_size(expr, self.name, box.cell.end(side), side):
                yield steps.Tail(self.name, side, size)
        if box.is_bounded:
            for side in (-1, 1):
                if order := contact(expr, self.name, box.cell.end(side)):
                    yield steps.Touching(self.name, side, order, prec + (0 if self.has_means else 64))
            yield steps.Enclosure(
                max(min(4 + box.depth // 8 * 2 + box.resolution // 2 * 2, 16), box.contact + 2, degree(expr) + 2), prec
            )

    def _singular_sides(self, expr: Expr, cell: Cell) -> list[int]:
        def is_singular(end: Expr) -> bool:
            with suppress(Undecided):
                return bool(end.infinity) or not any(
                    Enclosures({self.name: enclose(end, prec)}, prec).is_smooth(expr) for prec in (COARSE, 256)
                )
            return True

        return [side for side in (-1, 1) if not cell.has_end(side) and is_singular(cell.end(side))]

    def _halves(self, box: _Box) -> tuple[_Box, _Box] | None:
        """None if cutting cannot help."""
        ends = [end for end in box.cell[:2] if not end.infinity]
        near = max([box.contact, *(contact(self.goal.expr, self.name, end) for end in ends)])
        due = sum(box.is_bounded and box.resolution >= bits for bits in _ZERO_SEARCHES)
        special = list[Expr]()
        with suppress(Undecided):
            special += self._special_points(box) if due > box.zero_searches else ()
        for point in islice(chain(special, self._middles(box)), 8):
            with suppress(Undecided):
                proof, prec = self._at(point)
                self._points[point] = proof
                prec = max(prec + 32 * (prec > COARSE and not self.has_means), box.prec if proof else COARSE)
                lower = _Box(box.cell._replace(high=point, has_high=not proof), box.depth + 1, prec, near)
                lower = replace(lower, zero_searches=max(due, box.zero_searches))
                return lower, replace(lower, cell=box.cell._replace(low=point, has_low=False))
        return None

    def _at(self, point: Expr) -> tuple[Proof | None, int]:
        """No proof for a point with a strict sign, which joins the interval before it; and the precision it took."""
        goal, values = self.goal, {**self._others, self.name: point}
        for index, prec in enumerate(_PRECISIONS_OF_MEANS if self.has_means else _PRECISIONS):
            if (signs := goal.probe(values, prec)) <= goal.allowed - NULL:
                return None, prec
            if len(signs) == 1 or (index == 1 and (signs := points.exact_signs_at(goal.expr, values)) == NULL):
                if not signs & goal.allowed and points.is_inside(values, goal.region):
                    raise Counterexample(values)
                break
        region = goal.region.at(self.name, point)
        return self.prover.aside(goal.inner(region.put(goal.expr), region=region)), COARSE

    def _special_points(self, box: _Box) -> Iterator[Expr]:
        """The exact points where the expression vanishes or is at its worst, and where a hypothesis ends."""
        goal, inside = self.goal, box.cell._replace(has_low=False, has_high=False)
        own = [root * side for root in goal.expr.nodes() if root.op == "root" for side in (1, -1)]
        slope = calculus.derivative(goal.expr, self.name)
        sources = [source for source in (slope, goal.expr) if self._has_suspect_zero(source, box)]

        def found(source: Expr) -> list[Expr]:
            with suppress(Undecided):
                return limited(lambda: zeros.zeros(source, self.name, inside), 0.3, _WORK_FOR_ZEROS)
            return []

        for point in chain(own, chain.from_iterable(map(found, sources))):
            signs = points.exact_signs_at(goal.expr, {self.name: point})
            if points.is_in_cell(point, inside) and (signs == NULL or not signs & goal.allowed):
                yield point
        yield from chain.from_iterable(found(expr) for expr in self.hypotheses if self._crossing(expr, box))

    def _has_suspect_zero(self, source: Expr, box: _Box) -> bool:
        """Whether the goal is on its edge where `source` changes sign. Raises `Counterexample` if it fails there."""
        if self.has_means or not (crossing := self._crossing(source, box)):
            return False
        prec, point = 2 * box.prec + 2 * _HALVINGS, {**self._others, self.name: number(crossing)}
        self.goal.probe(point, prec)
        ends = [
            points.value_at(self.goal.expr, {self.name: number(end)}, prec)
            for end in points.bounds(box.cell)
            if end is not None
        ]
        return (
            points.value_at(self.goal.expr, point, prec).exponent < max(end.exponent for end in ends) - _HALVINGS // 2
        )

    def _crossing(self, expr: Expr, box: _Box) -> Fraction | None:
        """Close to a point at which the expression changes sign, if it has different signs near the two ends."""

        def sign(position: Fraction) -> Signs:
            return points.signs_at(expr, {self.name: number(position)}, box.prec + _HALVINGS)

        low, high = (points.at_share(box.cell, share) for share in (Fraction(1, 4096), Fraction(4095, 4096)))
        if (first := sign(low)) | sign(high) != NONZERO:
            return None
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            low, high = (middle, high) if sign(middle) == first else (low, middle)
        return (low + high) / 2 or high

    def _middles(self, box: _Box) -> Iterator[Expr]:
        """Where a tail starts to hold, or else a round number halfway, by size if the ends differ much in size."""
        cell, expr = box.cell._replace(has_low=False, has_high=False), self.goal.expr
        if cell.low.infinity and cell.high.infinity:
            yield number(0)
            return
        for side in self._singular_sides(expr, box.cell):
            with suppress(Undecided):
                if size := tail_size(expr, self.name, cell.end(side), side):
                    yield self._tail_start(approach.asymptote(expr, self.name, cell.end(side), side, size), cell, side)
        with suppress(Undecided):
            middle = _middle(box)
            size = abs(points.size(middle)) if middle else 0
            is_too_far = size > (_FURTHEST_WITHOUT_A_TAIL if self.has_means or not box.is_bounded else 8192)
            has_waves = any(part.op in ("sin", "cos") for part in expr.nodes())
            is_endless = has_waves and not box.is_bounded and abs(middle) > 64
            if not (is_too_far or is_endless or box.resolution > (40 if self.has_means else 4096)):
                yield number(middle)

    def _tail_start(self, asymptote: Asymptote, cell: Cell, side: int) -> Expr:
        end, t = cell.end(side), asymptote.signed().start if asymptote.sign else asymptote.settled
        while True:
            point = number(side * (t + 1)) if end.infinity else end - Fraction(side, 2 * t)
            if points.is_in_cell(point, cell):
                return point
            t = rates.later(t)


def _middle(box: _Box) -> Fraction:
    low, high = points.bounds(box.cell)
    if (low is None or low < 0) and (high is None or high > 0):
        return Fraction(0)
    side = 1 if low is not None and low >= 0 else -1
    near, far = abs((low if side > 0 else high) or Fraction(0)), high if side > 0 else low
    if far is None:
        return side * Fraction(2) ** (max(points.size(near), -2) * 9 // 8 + 2 if near else 0)
    top = points.size(far)
    bottom = points.size(near) if near else top - 2 * (box.depth - 16)
    power = Fraction(2) ** ((top + max(bottom, 0 if top > 4 else bottom)) // 2)
    if top - bottom > 4 and near < power < abs(far):
        return side * power
    return side * points.rounded(near + (abs(far) - near) * 3 / 8, near + (abs(far) - near) * 5 / 8)
