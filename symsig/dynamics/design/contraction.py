"""The proof that a square system F = 0 has one solution in a box, and what it needs of the system.

Take a matrix Y and a box X around m. If ‖I − Y·J‖ <= κ < 1 for every J in an enclosure of the Jacobian on X, then
θ ↦ θ − Y·F(θ) contracts on X and Y is invertible, so X holds at most one solution. The map sends the ball around m of
radius ρ = ‖Y·F(m)‖/(1 − κ) into itself, so if that lies in X it holds a solution, by Banach's theorem.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Protocol

import sympy

from symsig.arithmetic.interval import ONE, ZERO, Interval, maximum
from symsig.certified.expressions import constants
from symsig.errors import Undecided

Matrix = list[list[Interval]]
Point = list[Fraction]


class Singular(Undecided):
    """The Jacobian is singular, or too nearly so."""


class Linearisation(Protocol):
    """Enclosures that hold at every point of `box`, and were computed to about `bits` bits."""

    box: Sequence[Interval]
    bits: int

    @property
    def residuals(self) -> list[Interval]: ...

    def jacobian(self, bits: int) -> Matrix:
        """A row for each equation."""

    def confirm(self, point: Point) -> None:
        """Compares the closed forms that it used, if any, with enclosures at this point of the box."""


class Equations(Protocol):
    """As many as there are unknowns. `DomainError` says that one has no value."""

    @property
    def unknowns(self) -> tuple[str, ...]: ...

    def impossible(self) -> str | None:
        """Why there is no solution at all, if that is shown."""

    def estimate(self, point: Sequence[float]) -> Sequence[float]:
        """The residuals, with no guarantee."""

    def over(self, box: Sequence[Interval], bits: int, is_wide: bool) -> Linearisation: ...


def linearised(equations: Equations, point: Point, bits: int) -> Linearisation:
    """On a box around the point that is too narrow to cost any of the bits."""
    box = [Interval.of(number, 2 * bits + 256) + Interval.within(-bits - 192) for number in point]
    return equations.over(box, bits, is_wide=False)


@dataclass(frozen=True)
class Contraction:
    """θ − `inverse`·F(θ) has its Jacobian in `slopes` on the box of half-width 2·`radius` around `centre`."""

    centre: Point
    radius: Fraction
    inverse: Matrix
    slopes: Matrix

    def enclosure(self, near: Linearisation) -> list[Interval]:
        """Of the solution, which is m − Y·F(m) + (I − Y·J)·(solution − m) for any m in the box of `near`."""
        if not norm(self.slopes).below(ONE):
            raise Undecided("the map was not shown to contract")
        box, step = near.box, times(self.inverse, near.residuals)
        reach = (size(step) / (1 - norm(self.slopes))).upper
        shift = size([side - number for side, number in zip(box, self.centre, strict=True)])
        if not (shift + reach).below(Interval.of(self.radius)):
            raise Undecided("the contraction was not shown to map a box into itself")
        rest = times(self.slopes, [reach.hull(-reach)] * len(box))
        return [side - s + r for side, s, r in zip(box, step, rest, strict=True)]


def size(vector: Sequence[Interval]) -> Interval:
    return maximum(abs(part) for part in vector)


def norm(matrix: Matrix) -> Interval:
    return size([sum(map(abs, row), ZERO) for row in matrix]).upper


def times(matrix: Matrix, vector: Sequence[Interval]) -> list[Interval]:
    return [sum((a * b for a, b in zip(row, vector, strict=True)), ZERO) for row in matrix]


def defect(inverse: Matrix, jacobian: Matrix) -> Matrix:
    """I − Y·J."""

    def rows() -> Iterator[list[Interval]]:
        columns = [list(column) for column in zip(*jacobian, strict=True)]
        for i, row in enumerate(inverse):
            yield [int(i == j) - entry for j, entry in enumerate(times(columns, row))]

    return list(rows())


def inverse_of(jacobian: Matrix) -> Matrix:
    """A matrix Y of points with ‖I − Y·J‖ < 1/2."""
    prec = max(entry.prec for row in jacobian for entry in row)
    middle = sympy.Matrix([[constants.rational(entry.middle.fractions()[0]) for entry in row] for row in jacobian])
    if middle.det():
        inverse = [[constants.enclose(entry, prec).middle for entry in row] for row in middle.inv().tolist()]
        if norm(defect(inverse, jacobian)).below(ONE / 2):
            return inverse
    raise Singular("the equations do not fix the parameters. One may follow from the others, or not depend on them")
