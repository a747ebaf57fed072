"""Parameters that solve a system F = 0: found in floating point, refined by Newton's method, and then certified."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import partial
from typing import Literal, NamedTuple

from symsig.arithmetic.interval import Interval
from symsig.certified.expressions.accuracy import Accuracy
from symsig.dynamics.design.contraction import (
    Contraction,
    Equations,
    Linearisation,
    Matrix,
    Point,
    Singular,
    defect,
    inverse_of,
    linearised,
    norm,
    size,
    times,
)
from symsig.dynamics.design.float_search import near_solution
from symsig.errors import DomainError, Undecided
from symsig.runtime.budget import Budget, OutOfWork, limited
from symsig.values import Value

Verdict = Literal["solved", "impossible", "singular", "unknown"]

_MOST_STEPS = 80
_HALVINGS = 10
_FURTHEST = 10**12
_NEAR = 24  # bits; this close to a simple solution, Newton's method doubles them
_SEARCH_SHARE = 0.5  # of the work, for one search in floating point
_FEWEST_PLACES, _NARROWINGS = 15, 4  # uniqueness is tried within 10**-places


class SearchResult(NamedTuple):
    """If it is solved, `parameters` enclose a solution, and no other is within `unique_within` in all of them."""

    verdict: Verdict
    parameters: dict[str, Value]
    unique_within: Fraction | None
    message: str


class Solver:
    def __init__(self, system: Equations, accuracy: Accuracy, progress: Callable[[str, float], None]) -> None:
        self._system, self._accuracy, self._progress = system, accuracy, progress
        self._point: Point = []
        self._known = 0  # about how many binary places of the point are right
        self._trust = -1  # a step is at most 2**_trust times the size of the point
        self._inverse: Matrix = []
        self._gain = 0  # about how many places a step with `_inverse` adds
        self._condition = 0  # the bits that it loses of a Jacobian
        self._values: list[Value] = []
        self._radius: Fraction | None = None

    def solve(self, start: Point, budget: Budget, is_near: bool = False) -> SearchResult:
        """Raises `DomainError` if an equation has no value at the start. One that `is_near` needs no search."""
        system, self._point = self._system, start
        verdict: Verdict = "solved"
        try:
            if reason := budget.attempt(system.impossible):
                verdict, message = "impossible", f"There is no solution: {reason}."
            else:
                budget.attempt(self._certify if is_near else partial(self._search, start))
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

    def _search(self, start: Point) -> None:
        """Floats find a point quickly. Where they are too coarse for the equations, Newton's method starts afresh."""
        first = [float(number) for number in start]
        with suppress(Undecided):
            self._system.estimate(first)
        self._progress("searching", 0)
        near = None
        with suppress(OutOfWork):
            near = limited(partial(near_solution, self._system.estimate, first), _SEARCH_SHARE)
        if near is not None:
            self._point = list(map(Fraction, near))
            try:
                return self._certify()
            except Singular:
                raise
            except (Undecided, DomainError):
                self._point, self._known, self._gain = start, 0, 0
        self._leave_special_start()
        return self._certify()

    def _certify(self) -> None:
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
        try:
            inverse_of(linearised(self._system, start, 64).jacobian(48))
        except Undecided:
            self._point = [_rounded(n + (abs(n) or 1) * Fraction(k + 2, 97), 64) for k, n in enumerate(start)]

    def _converge(self, bits: int) -> Linearisation:
        """Newton's method, until its step is below 2**-bits."""
        known, closeness, slow, receding = self._known, 0, 0, 0
        here = linearised(self._system, self._point, self._working(known, bits))
        for count in range(_MOST_STEPS):
            self._progress("Newton's method", min(count / _MOST_STEPS + known / bits, 1) * 0.8)
            is_fresh = self._gain < _NEAR or known + 3 * self._gain < bits  # otherwise the last Jacobian serves
            if is_fresh:
                self._invert(here.jacobian(max(48, known + 32)))
            inverse = self._inverse
            step = [part.middle for part in times(inverse, here.residuals)]
            before, known = known, min(-size(step).exponent, here.bits)
            if is_fresh or (count and known < bits):
                self._gain = known if is_fresh else min(self._gain, known - before)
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

    def _invert(self, jacobian: Matrix) -> None:
        self._inverse = inverse_of(jacobian)
        self._condition = max(0, (norm(self._inverse) * norm(jacobian)).exponent)

    @property
    def _magnitude(self) -> int:
        return max(0, size([Interval.of(number) for number in self._point]).exponent)

    def _working(self, known: int, bits: int) -> int:
        """The precision for a point that has about `known` correct places."""
        return max(64, min(2 * known, max(bits, self._known)) + 32 + self._magnitude)

    def _stepped(self, inverse: Matrix, step: list[Interval], known: int, bits: int) -> Linearisation:
        """Far from a solution, the step is shortened until the next one would be smaller."""
        length, obstacle = size(step), "no step brings the equations closer to holding"
        first = max(0, -known - self._magnitude - self._trust)
        for halvings in range(first, first + _HALVINGS):
            point = [
                _rounded(number - part.shifted(-halvings).fractions()[0], bits)
                for number, part in zip(self._point, step, strict=True)
            ]
            try:
                there = linearised(self._system, point, bits)
                following = size([part.middle for part in times(inverse, there.residuals)])
                if known > _NEAR or following.below(length - length.shifted(-halvings - 2)):
                    self._point, self._trust = point, min(4, self._trust + 1) if halvings == first else -1
                    return there
            except (Undecided, DomainError) as failure:
                obstacle = f"a step from there fails, since {_clause(failure)}"
                if known > _NEAR:
                    raise Undecided(f"the equations nearly hold there, but {_clause(failure)}") from None
        raise Undecided(f"{obstacle}. The target may be out of reach, or need another start")

    def _contraction(self) -> Contraction:
        """An enclosure of the Jacobian is about as much wider than its box at every size, which says how far to go."""
        places, failure = _FEWEST_PLACES, ""
        for attempt in range(_NARROWINGS):
            self._progress("certifying", 0.8)
            if attempt:
                self._converge(places * 10 // 3 + 8)
            try:
                found = self._candidate(Fraction(1, 10**places), (24 + self._condition) << attempt // 2)
                if (excess := norm(found.slopes).exponent) < -1:
                    return found
                failure = "the Jacobian could not be enclosed closely enough"
                places += min(excess * 3 // 10 + 4, 4 * places)
            except (Undecided, DomainError) as error:
                places, failure = 2 * places, _clause(error)
        raise Undecided(f"the equations nearly hold there, but {failure}")

    def _candidate(self, radius: Fraction, bits: int) -> Contraction:
        prec = 64 + radius.denominator.bit_length() + self._magnitude
        box = [Interval.between(n - 2 * radius, n + 2 * radius, prec) for n in self._point]
        around = self._system.over(box, bits, is_wide=True)
        slopes = defect(self._inverse, around.jacobian(bits))
        around.confirm([number.limit_denominator(radius.denominator) for number in self._point])
        return Contraction(self._point, radius, self._inverse, slopes)


def _clause(failure: Exception) -> str:
    text = failure.message.partition(". ")[0].rstrip(".") if isinstance(failure, DomainError) else str(failure)
    return text.replace("The ", "the ", 1)


def _rounded(number: Fraction, bits: int) -> Fraction:
    return Fraction(round(number * (1 << bits)), 1 << bits)
