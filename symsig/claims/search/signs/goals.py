"""What is to be shown of one expression, and what the strategies need of the search that calls them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Protocol, TypeVar

from symsig.claims.search import points
from symsig.claims.search.points import Counterexample, Point
from symsig.errors import Undecided
from symsig.verify.algebra.expressions import Expr
from symsig.verify.algebra.signs import Signs
from symsig.verify.meaning.regions import Cell, Region
from symsig.verify.rules.steps import Lemma, Proof

T = TypeVar("T")


@dataclass(frozen=True)
class Goal:
    """The expression has only the allowed signs on the region. `nesting` counts the goals that this one serves."""

    expr: Expr
    allowed: Signs
    region: Region
    nesting: int = 0

    def inner(self, expr: Expr, allowed: Signs | None = None, region: Region | None = None) -> Goal:
        return Goal(expr, allowed or self.allowed, region or self.region, self.nesting + 1)

    def within(self, name: str, cell: Cell) -> Goal:
        return replace(self, region=self.region.within(name, cell))

    def probe(self, point: Point, prec: int = 64) -> Signs:
        """The signs that an enclosure leaves at a point. Raises `Counterexample` if none of them is allowed."""
        signs = points.signs_at(self.expr, point, prec)
        if not signs & self.allowed and points.is_inside(point, self.region):
            raise Counterexample(point)
        return signs


class Unsettled(Undecided):
    """With the intervals of one variable that are left."""

    def __init__(self, reason: str, name: str, cells: list[Cell]) -> None:
        super().__init__(reason)
        self.name, self.cells = name, cells


class Prover(Protocol):
    def prove(self, goal: Goal) -> Proof:
        """Raises `Counterexample`, or `Undecided`."""

    def aside(self, goal: Goal) -> Proof:
        """For a goal whose failure says nothing of the one that it serves. Raises only `Undecided`."""

    def supplied(
        self, region: Region, task: Callable[[Region], T], nesting: int
    ) -> tuple[tuple[Lemma, ...], Region, T]:
        """Runs the task, with a lemma for each sign that it asks for."""

    def hypotheses(self, region: Region) -> dict[Expr, Signs]:
        """The facts that cut the region down, as opposed to those that were shown on it."""

    def learned(self, before: Region, after: Region) -> Region:
        """`after`, whose new facts have been shown."""

    def last_resort(self, goal: Goal) -> Proof:
        """For an interval that bisection cannot settle."""
