"""The value of a closed term, where its extremes lie, and how many digits of a printed constant hold."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from decimal import Decimal
from fractions import Fraction
from typing import TypeVar

from sympy import Expr

from symsig.activation.reading.sources import given_values
from symsig.arithmetic.interval import Interval
from symsig.certified.expressions import constants
from symsig.certified.expressions.accuracy import Accuracy, enclosure_of
from symsig.certified.expressions.constants import rational
from symsig.certified.expressions.reals import first_look
from symsig.claims.decision import DecisionRecord, decide
from symsig.claims.terms import point_masses
from symsig.claims.terms.evaluator import TermValues
from symsig.claims.terms.exact_values import value_of
from symsig.claims.terms.extremes import Extreme, Place
from symsig.claims.terms.settings import Settings
from symsig.coordinates.request import MOST_DIGITS
from symsig.errors import InputError, Undecided, Undefined
from symsig.language.claims import read_term
from symsig.runtime.budget import Budget
from symsig.syntax.lexing.characters import fold
from symsig.syntax.parsing.expressions import decimal_value
from symsig.syntax.terms import Term
from symsig.values import Value
from symsig.verify.certificates import Certificate
from symsig.verify.meaning import direct

_SPARE_DIGITS = 25
_DECIMAL = re.compile(r"([-+]?)((?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)(?:\.\.\.|…)?")


@dataclass(frozen=True)
class Location:
    """The extreme is reached `at` a point or `on` the open interval up to `end`, or is approached at the point."""

    quantity: str
    how: str
    x: Value
    end: Value | None = None
    period: Value | None = None
    is_certain: bool = True
    """False if the extreme is only shown to lie at one or more of its locations, whose values agree."""


@dataclass(frozen=True)
class Agreement:
    """The first `holding` of the `printed` significant digits of a constant are right. `error` is constant − value."""

    constant: str
    printed: int
    holding: int
    error: Value


@dataclass(frozen=True, repr=False, eq=False)
class EvaluationRecord(Value):
    """With a `certificate`, the verifier has checked the two bounds, and taken the `assumed` statements on trust."""

    term: str = ""
    locations: tuple[Location, ...] = ()
    against: Agreement | None = None
    notes: tuple[str, ...] = ()
    assumed: tuple[str, ...] = ()
    certificate: Certificate | None = field(default=None, compare=False)


Result = TypeVar("Result", bound=EvaluationRecord)


def evaluate(
    source: str | Term,
    settings: Settings | None = None,
    parameters: Mapping[str, object] | None = None,
    against: object = None,
    kind: type[Result] = EvaluationRecord,  # type: ignore[assignment]
) -> Result:
    """Raises `InputError` for a text that is no closed term."""
    text, term = read_term(source, given_values(parameters or {}))
    printed = None if against is None else _printed(against)
    settings = (settings or Settings.of()).fitted(f"{text} {printed}")
    evaluator, accuracy = TermValues(source if isinstance(source, str) else "", settings), settings.accuracy
    value = accuracy.unknown("nothing was computed")
    locations: list[Location] = []
    notes: list[str] = []
    agreement = None

    def work() -> None:
        nonlocal value, agreement
        constant = evaluator.value(term)
        if not constants.is_infinite(constant):
            with suppress(Undecided):
                value = accuracy.unknown("", first_look(constant))
        found = value_of(constant, accuracy)
        _guard(term, found, evaluator)
        value = found
        if printed and not constants.is_infinite(constant):
            agreement = _agreement(printed, constant)
        for node, extreme in evaluator.extremes.items():
            locations.extend(_location(node.label, place, extreme, accuracy) for place in extreme.places)
        notes.extend(point_masses.notes(tuple(evaluator.values), evaluator))

    try:
        Budget(settings.seconds).attempt(work)
    except Undefined as failure:
        value = Value("undefined", reason=str(failure), digits=accuracy.digits)
    except (Undecided, RecursionError) as failure:
        if value.kind == "unknown":
            value = Value("unknown", value.lower, value.upper, reason=str(failure), digits=accuracy.digits)
    known = {own.name: getattr(value, own.name) for own in fields(Value)}
    return kind(**known, term=text, locations=tuple(locations), against=agreement, notes=tuple(notes))


def worked_out(digits: int, engine: str, timeout: float | None, term: Term) -> Value:
    """A term that goes into a result of `digits` digits. It gets enough for that result to cancel to zero."""
    asked = Settings.of(digits, engine, timeout)
    return evaluate(term, Settings.of(min(2 * digits + _SPARE_DIGITS, MOST_DIGITS), engine, asked.seconds))


def _guard(term: Term, value: Value, evaluator: TermValues) -> None:
    """Raises `ArithmeticError`, a failure of symsig's own, if the value disagrees with the term as it was typed."""

    def quantity(node: Term) -> Interval:
        if node not in evaluator.values or constants.is_infinite(evaluator.values[node]):
            raise Undecided("the quantity has no finite value")
        return first_look(evaluator.values[node])

    with suppress(Undecided):
        if value.kind in ("exact", "certified"):
            direct.enclosure(term, {}, quantity, evaluator.settings.accuracy.bits + 128).meet(enclosure_of(value))


def certified(result: Result, settings: Settings) -> Result:
    """With a certificate that the term lies between its bounds as they are printed, if the verifier can show that."""
    bounds = Value.to_dict(result)
    if result.kind not in ("exact", "certified", "infinite"):
        return replace(result, notes=(*result.notes, f"There is no certificate, since the value is {result.kind}."))
    decision: DecisionRecord = decide(f"{bounds['lower']} <= ({result.term}) <= {bounds['upper']}", settings)
    if decision.verdict == "refuted":
        raise ArithmeticError(f"the verifier refutes {decision.claim}: a bug in symsig")
    if decision.verdict == "unknown":
        return replace(result, notes=(*result.notes, f"There is no certificate: {decision.reason}."))
    return replace(result, assumed=decision.assumed, certificate=decision.certificate)


def _location(label: str, place: Place, extreme: Extreme, accuracy: Accuracy) -> Location:
    how = {0: "at" if place.end is None else "on", 1: "from below", -1: "from above"}[place.side]
    end, period = (None if part is None else value_of(part, accuracy) for part in (place.end, place.period))
    return Location(label, how, value_of(place.point, accuracy), end, period, extreme.value is not None)


def _printed(against: object) -> str:
    text = re.sub(r"(?<=[0-9])[ _](?=[0-9])", "", fold(str(against)).strip()) if not isinstance(against, bool) else ""
    if not (match := _DECIMAL.fullmatch(text)):
        raise InputError(f"--against is {text[:40]!r}. Type the constant as it is printed, such as 1.6791767923989418.")
    decimal_value(match[2], text, match.span(2))
    return match[1] + match[2]


def _agreement(printed: str, constant: Expr) -> Agreement:
    """n digits hold if the error is at most half a unit of the nth. All hold if the constant is the value cut short."""
    decimal = Decimal(printed)
    count = len(decimal.as_tuple().digits) if decimal else 0
    error = rational(Fraction(decimal)) - constant

    def within(low: Fraction, high: Fraction, is_open: bool = False) -> bool:
        with suppress(Undecided):
            signs = constants.compare(error, rational(low)), constants.compare(rational(high), error)
            return min(signs) >= 0 and not (is_open and signs[decimal < 0] == 0)
        return False

    def unit(digits: int) -> Fraction:
        return Fraction(10) ** (decimal.adjusted() + 1 - digits)

    holding = 0
    while holding < count and within(-unit(holding + 1) / 2, unit(holding + 1) / 2):
        holding += 1
    last = unit(count)
    if holding < count and within(*((Fraction(0), last) if decimal < 0 else (-last, Fraction(0))), is_open=True):
        holding = count
    return Agreement(printed, count, holding, value_of(error, Accuracy(3)))
