"""`symsig.approximate`."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from sympy import Expr

from symsig.activation import Activation
from symsig.activation.function import exact_number
from symsig.activation.reading.sources import Reading, read
from symsig.api.networks.fixed_points import moderate
from symsig.api.networks.settings import whole_number
from symsig.api.signatures import Act, Numeric, reading_terms, several
from symsig.approximation.bounds import Target
from symsig.approximation.polynomials import HIGHEST_DEGREE, MOST_DIGITS, ApproximationRecord, Approximator
from symsig.arithmetic.interval import Interval
from symsig.certified.expressions.accuracy import enclosure_of
from symsig.certified.expressions.constants import enclose
from symsig.coordinates.request import LARGEST_POWER, Request
from symsig.errors import InputError, Undecided
from symsig.numerals import floats
from symsig.report.approximations import Approximation
from symsig.runtime.budget import Budget
from symsig.runtime.precision import own_precision

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LEAST_ERROR = 500  # places after the point


@own_precision
@reading_terms
def approximate(
    act: Act,
    range: Sequence[Numeric],
    degree: int | None = None,
    digits: int = 15,
    engine: str = "auto",
    *,
    error: Numeric | None = None,
    relative: bool = False,
    dtype: object = None,
    parameters: Mapping[str, Numeric] | None = None,
    timeout: float | None = None,
) -> Approximation:
    """The best polynomial of at most this `degree` on `range` = (low, high), or the lowest that reaches an `error`.

    The result's `error` is the certified largest |p − f|, or |p/f − 1| if `relative`, for its `formula` in exact
    arithmetic. No polynomial of that degree does better than the lower bound of `least_error`. With `dtype`, such as
    "float32", the coefficients are numbers of that format. With `error`, `degree` is the highest that is tried.
    """
    request = Request.of(1, 0, digits, engine, timeout)
    question = Question.of(act, range, degree, error, relative, dtype, parameters)
    if request.accuracy.digits > MOST_DIGITS:
        raise InputError(f"digits is {digits}. For an approximation, type a whole number from 1 to {MOST_DIGITS}.")
    solvers: list[Approximator] = []

    def work() -> ApproximationRecord:
        solvers.append(question.solver(request))
        return question.answered(solvers[0])

    try:
        record = Budget(request.seconds).attempt(work)
    except Undecided as failure:
        unknown = request.accuracy.unknown(str(failure))
        record = (solvers[0].record if solvers else None) or ApproximationRecord(question.degree, unknown, unknown)
        error_so_far, least = (
            replace(value, reason=str(failure)) if value.kind == "unknown" else value
            for value in (record.error, record.least_error)
        )
        record = replace(record, error=error_so_far, least_error=least)
    return Approximation(
        **vars(record),
        activation=question.reading.source,
        read_as=question.reading.formula,
        range=(request.accuracy.exact(question.ends[0]), request.accuracy.exact(question.ends[1])),
        relative=question.is_relative,
        dtype=question.form.name if question.form else None,
        allowed_error=None if question.allowed is None else request.accuracy.exact(question.allowed),
        digits=request.accuracy.digits,
    )


@dataclass(frozen=True)
class Question:
    """The checked input of an approximation. With an `allowed` error, `degree` is the highest."""

    reading: Reading
    ends: tuple[Expr, Expr]
    degree: int
    allowed: Expr | None
    is_relative: bool
    form: floats.FloatFormat | None

    @staticmethod
    def of(
        act: Act,
        across: Sequence[Numeric] | None,
        degree: int | None,
        error: Numeric | None,
        relative: bool,
        dtype: object,
        parameters: Mapping[str, Numeric] | None,
    ) -> Question:
        if degree is None and error is None:
            raise InputError("Give the degree, or the error to reach: --degree 6, or --error 1e-3.")
        highest = HIGHEST_DEGREE if degree is None else whole_number(degree, "degree", 0, HIGHEST_DEGREE)
        allowed = None if error is None else exact_number(error, "error")
        if allowed is not None and not Interval.of(10**_LEAST_ERROR).inverse().below(enclose(allowed)):
            raise InputError(f"error is {str(error)[:40]}. Type a number above 1e-{_LEAST_ERROR}, such as 1e-3.")
        form = None if dtype is None else floats.format_named(dtype)
        if isinstance(act, Activation) and parameters:
            raise InputError("An Activation already has its parameter values. Give them when you make it.")
        reading = act.reading if isinstance(act, Activation) else read(act, parameters or None)
        reading.require_closed()
        return Question(reading, _ends(across), highest, allowed, bool(relative), form)

    def solver(self, request: Request) -> Approximator:
        target = Target(self.reading, *self.ends, self.is_relative, request.accuracy.bits)
        return Approximator(target, request.accuracy, self.form)

    def answered(self, solver: Approximator) -> ApproximationRecord:
        if self.allowed is None:
            return solver.of_degree(self.degree)
        return solver.for_error(solver.accuracy.exact(self.allowed), self.degree)


def error_curves(questions: Sequence[Question], labels: Sequence[str], request: Request) -> Callable[[], Figure]:
    """What draws the plot `error`."""
    from symsig.report.plots import error_pictures

    curves = []
    for question, label in zip(questions, labels, strict=True):
        solver = question.solver(request)
        record = question.answered(solver)
        if record.error.upper is None or not enclosure_of(record.error).finite:
            raise Undecided(record.error.reason)
        largest, points = float(record.error.upper), solver.curve(record)
        curves.append(error_pictures.ErrorCurve(label, record.degree, *points, largest, record.error.text))
    first = questions[0]
    return partial(error_pictures.errors, curves, first.is_relative, first.form.name if first.form else None)


def _ends(across: Sequence[Numeric] | None) -> tuple[Expr, Expr]:
    if across is None or len(ends := several(across)) != 2:
        raise InputError("range takes two numbers: its lower end, and its upper end.")
    low, high = (moderate(end, "an end of range") for end in ends)
    if not Interval.of(10**LARGEST_POWER * 2).inverse().below(enclose(high - low, 256)):
        typed = " to ".join(str(end)[:40] for end in ends)
        raise InputError(f"range is from {typed}. Type a lower end, and then one at least 1e-{LARGEST_POWER} higher.")
    return low, high
