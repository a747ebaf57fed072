"""Parameters that solve a system F = 0: found by Newton's method, and then certified by a contraction.

Take a matrix Y and a box X around m. If ‖I − Y·J‖ <= κ < 1 for every J in an enclosure of the Jacobian on X, then
θ ↦ θ − Y·F(θ) contracts on X and Y is invertible, so X holds at most one solution. The map sends the ball around m of
radius ρ = ‖Y·F(m)‖/(1 − κ) into itself, so if that lies in X it holds a solution, by Banach's theorem.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, NamedTuple

import sympy
from sympy import Expr

from symsig.arithmetic.interval import ONE, ZERO, Interval, maximum
from symsig.certified.expressions import constants
from symsig.certified.expressions.accuracy import Accuracy
from symsig.dynamics.design.system import NEVER_NEGATIVE, Linearisation, System
from symsig.errors import DomainError, Undecided
from symsig.language.names.moments import MOMENTS
from symsig.runtime.budget import Budget
from symsig.values import Value

Verdict = Literal["solved", "impossible", "singular", "unknown"]
Matrix = list[list[Interval]]
Point = list[Fraction]

_MOST_STEPS = 80
_HALVINGS = 10
_FURTHEST = 10**12
_NEAR = 24  # bits; this close to a simple solution, Newton's method doubles them
_PLACES = (15, 24, 48, 96)  # uniqueness is tried within 10**-places


class Singular(Undecided):
    """The Jacobian is singular, or too nearly so."""


class SearchResult(NamedTuple):
    """If it is solved, `parameters` enclose a solution, and no other is within `unique_within` in all of them."""

    verdict: Verdict
    parameters: dict[str, Value]
    unique_within: Fraction | None
    message: str


@dataclass(frozen=True)
class _Contraction:
    """θ − `inverse`·F(θ) has its Jacobian in `slopes` on the box of half-width 2·`radius` around `centre`."""

    centre: Point
    radius: Fraction
    inverse: Matrix
    slopes: Matrix

    def enclosure(self, near: Linearisation) -> list[Interval]:
        """Of the solution, which is m − Y·F(m) + (I − Y·J)·(solution − m) for any m in the box of `near`."""
        box, step = near.box, _times(self.inverse, near.residuals)
        reach = (_size(step) / (1 - _norm(self.slopes))).upper
        shift = _size([side - number for side, number in zip(box, self.centre, strict=True)])
        if not (shift + reach).below(Interval.of(self.radius)):
            raise Undecided("the contraction was not shown to map a box into itself")
        rest = _times(self.slopes, [reach.hull(-reach)] * len(box))
        return [side - s + r for side, s, r in zip(box, step, rest, strict=True)]


class Solver:
    def __init__(self, system: System, accuracy: Accuracy, progress: Callable[[str, float], None]) -> None:
        self._system, self._accuracy, self._progress = system, accuracy, progress
        self._point: Point = []
        self._known = 0  # about how many binary places of the point are right
        self._trust = -1  # a step is at most 2**_trust times the size of the point
        self._values: list[Value] = []
        self._radius: Fraction | None = None

    def solve(self, start: Sequence[Expr], seconds: float) -> SearchResult:
        """Raises `DomainError` if the activation or an equation has no value at the start."""
        system = self._system
        self._point = [constants.enclose(number).middle.fractions()[0] for number in start]
        verdict: Verdict = "solved"
        budget = Budget(seconds)
        try:
            if target := budget.attempt(system.impossible):
                signed = ", ".join(
                    name for name in system.quantities if name in NEVER_NEGATIVE and name in target.names
                )
                because = f", since {signed} cannot be negative" if signed else ""
                verdict, message = "impossible", f"There is no solution: {target.text} never holds{because}."
            else:
                budget.attempt(self._solve)
        except Singular as failure:
            verdict, message = "singular", f"The system is singular, or nearly so, at {self._place}: {failure}."
        except (Undecided, RecursionError) as failure:
            verdict = "unknown"
            message = f"No solution was certified. The search stopped at {self._place}: {failure}."
        if self._values:
            verdict = "solved"
            message = f"A solution exists, and there is no other within {float(self._radius or 0):g} of it."
        values = self._values or [self._accuracy.unknown(message)] * len(start)
        return SearchResult(verdict, dict(zip(system.unknowns, values, strict=True)), self._radius, message)

    @property
    def _place(self) -> str:
        pairs = zip(self._system.unknowns, self._point, strict=True)
        return ", ".join(f"{name} = {float(number):.6g}" for name, number in pairs)

    def _solve(self) -> None:
        self._leave_special_start()
        bits = self._accuracy.bits + 16
        self._converge(64)
        contraction = self._contraction()
        for _ in range(3):  # a parameter that is small, or zero, needs more places
            box = contraction.enclosure(self._converge(bits))
            self._values, self._radius = [self._accuracy.certified(side) for side in box], contraction.radius
            if all(value.kind != "unknown" for value in self._values):
                return
            bits = 2 * bits + 16

    def _leave_special_start(self) -> None:
        """A round start, such as 0, may make two breakpoints meet or a derivative vanish. A point nearby does not."""
        start = self._point
        with suppress(Undecided):
            self._system.family([constants.rational(number) for number in start])
        try:
            _inverse(self._system.at(start, 64).jacobian(48))
        except Undecided:
            self._point = [_rounded(n + (abs(n) or 1) * Fraction(k + 2, 97), 64) for k, n in enumerate(start)]

    def _converge(self, bits: int) -> Linearisation:
        """Newton's method, until its step is below 2**-bits."""
        known, closeness, slow, receding = self._known, 0, 0, 0
        inverse: Matrix = []
        here = self._system.at(self._point, self._working(known, bits))
        for count in range(_MOST_STEPS):
            self._progress("Newton's method", min(count / _MOST_STEPS + known / bits, 1) * 0.8)
            if not inverse or known < bits // 2 + 8:  # from there on, the last one serves
                inverse = _inverse(here.jacobian(max(48, known + 32)))
            step = [part.middle for part in _times(inverse, here.residuals)]
            before, known = known, min(-_size(step).exponent, here.bits)
            if known >= bits and here.bits >= self._working(bits, bits):
                self._known = known
                return here
            slow = slow + 1 if known + self._magnitude > _NEAR and known < min(bits, before + 3) else 0
            if slow > 6:
                raise Singular("Newton's method converges only slowly there, as it does at a multiple solution")
            receding = receding + 1 if known < min(before, -self._magnitude - 6) else 0
            if receding > 3 and known + self._magnitude < closeness:
                raise Undecided("the equations level off before they hold, so the target may be out of reach")
            closeness = known + self._magnitude
            here = self._stepped(inverse, step, known, self._working(2 * known, bits))
            if max(map(abs, self._point)) > _FURTHEST:
                raise Undecided("the parameters grow without bound, so the target may be out of reach")
        raise Undecided(f"Newton's method did not settle in {_MOST_STEPS} steps; try another start")

    @property
    def _magnitude(self) -> int:
        return max(0, _size([Interval.of(number) for number in self._point]).exponent)

    def _working(self, known: int, bits: int) -> int:
        """The precision for a point that has about `known` correct places."""
        return max(64, min(2 * known, max(bits, self._known)) + 32 + self._magnitude)

    def _stepped(self, inverse: Matrix, step: list[Interval], known: int, bits: int) -> Linearisation:
        """Far from a solution, the step is shortened until the next one would be smaller."""
        length, obstacle = _size(step), "no step brings the equations closer to holding"
        first = max(0, -known - self._magnitude - self._trust)
        for halvings in range(first, first + _HALVINGS):
            point = [
                _rounded(number - part.shifted(-halvings).fractions()[0], bits)
                for number, part in zip(self._point, step, strict=True)
            ]
            try:
                there = self._system.at(point, bits)
                following = _size([part.middle for part in _times(inverse, there.residuals)])
                if known > _NEAR or following.below(length - length.shifted(-halvings - 2)):
                    self._point, self._trust = point, min(4, self._trust + 1) if halvings == first else -1
                    return there
            except (Undecided, DomainError) as failure:
                obstacle = f"a step from there fails, since {_clause(failure)}"
                if known > _NEAR:
                    raise Undecided(f"the equations nearly hold there, but {_clause(failure)}") from None
        raise Undecided(f"{obstacle}. The target may be out of reach, or need another start")

    def _contraction(self) -> _Contraction:
        failure = ""
        for places in _PLACES:
            self._progress("certifying", 0.8)
            if places > _PLACES[0]:
                self._converge(4 * places)
            try:
                return self._contraction_within(Fraction(1, 10**places), max(16, places))
            except (Undecided, DomainError) as error:
                failure = _clause(error)
        raise Undecided(f"the equations nearly hold there, but {failure}")

    def _contraction_within(self, radius: Fraction, bits: int) -> _Contraction:
        system, prec = self._system, 64 + radius.denominator.bit_length() + self._magnitude
        around = system.over([Interval.between(n - 2 * radius, n + 2 * radius, prec) for n in self._point], bits)
        jacobian = around.jacobian(bits)
        inverse = _inverse(jacobian)
        if set(system.quantities) - MOMENTS.keys():
            simple = [constants.rational(number.limit_denominator(radius.denominator)) for number in self._point]
            around.family.confirm_forms(system.quantities, system.family(simple))
        return _Contraction(self._point, radius, inverse, _defect(inverse, jacobian))


def _clause(failure: Exception) -> str:
    text = failure.message.partition(". ")[0].rstrip(".") if isinstance(failure, DomainError) else str(failure)
    return text.replace("The ", "the ", 1)


def _rounded(number: Fraction, bits: int) -> Fraction:
    return Fraction(round(number * (1 << bits)), 1 << bits)


def _size(vector: Sequence[Interval]) -> Interval:
    return maximum(abs(part) for part in vector)


def _norm(matrix: Matrix) -> Interval:
    return _size([sum(map(abs, row), ZERO) for row in matrix]).upper


def _times(matrix: Matrix, vector: Sequence[Interval]) -> list[Interval]:
    return [sum((a * b for a, b in zip(row, vector, strict=True)), ZERO) for row in matrix]


def _defect(inverse: Matrix, jacobian: Matrix) -> Matrix:
    """I − Y·J."""

    def rows() -> Iterator[list[Interval]]:
        columns = [list(column) for column in zip(*jacobian, strict=True)]
        for i, row in enumerate(inverse):
            yield [int(i == j) - entry for j, entry in enumerate(_times(columns, row))]

    return list(rows())


def _inverse(jacobian: Matrix) -> Matrix:
    """A matrix Y of points with ‖I − Y·J‖ < 1/2."""
    prec = max(entry.prec for row in jacobian for entry in row)
    middle = sympy.Matrix([[constants.rational(entry.middle.fractions()[0]) for entry in row] for row in jacobian])
    if middle.det():
        inverse = [[constants.enclose(entry, prec).middle for entry in row] for row in middle.inv().tolist()]
        if _norm(_defect(inverse, jacobian)).below(ONE / 2):
            return inverse
    raise Singular("the equations do not fix the parameters. One may follow from the others, or not depend on them")
