"""The value of a closed term, where its extremes lie, and how many digits of a printed constant hold."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, fields
from decimal import Decimal
from fractions import Fraction

import sympy
from sympy import Expr

from symsig.activation.reading.sources import given_values
from symsig.certified.expressions import constants
from symsig.certified.expressions.accuracy import Accuracy
from symsig.certified.expressions.constants import rational
from symsig.certified.expressions.reals import first_look
from symsig.certified.quantities import special
from symsig.claims.terms.cells import Undefined
from symsig.claims.terms.evaluator import Evaluator
from symsig.claims.terms.extremes import Extreme, Place
from symsig.claims.terms.settings import Settings
from symsig.errors import InputError, Undecided
from symsig.language.claims import read_term
from symsig.runtime.budget import Budget
from symsig.syntax.lexing.characters import fold
from symsig.syntax.parsing.expressions import decimal_value
from symsig.syntax.terms import Term
from symsig.values import Value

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


@dataclass(frozen=True, repr=False)
class Evaluation(Value):
    term: str = ""
    locations: tuple[Location, ...] = ()
    against: Agreement | None = None


def value_of(constant: Expr, accuracy: Accuracy) -> Value:
    """An exact constant to these digits. If its sign cannot be found, it is still enclosed."""
    try:
        opened = _simplest(constant).replace(lambda part: isinstance(part, special.Sealed), _content)
        return special.exact_value(opened, accuracy)
    except Undecided:
        return accuracy.certified(constants.enclose(constant, accuracy.zero_bits))


def _simplest(constant: Expr) -> Expr:
    """A small fraction or the root of one, if identities reduce the constant to the one that its digits suggest."""
    if not constant.is_Atom:
        with suppress(Undecided):
            enclosure = first_look(constant, 96)
            for power in (1, 2) if enclosure.sign and enclosure.exponent < 40 else ():
                guess = (abs(enclosure) ** power).middle.fractions()[0].limit_denominator(10**6)
                if guess and not (abs(enclosure) ** power - guess).sign:
                    simple = enclosure.sign * sympy.root(rational(guess), power)
                    if constants.reduces_to_zero(constant - simple):
                        return simple
    return constant


def _content(sealed: Expr) -> Expr:
    return sealed.content


def evaluate(
    source: str | Term,
    settings: Settings | None = None,
    parameters: Mapping[str, object] | None = None,
    against: object = None,
) -> Evaluation:
    """Raises `InputError` for a text that is no closed term."""
    text, term = read_term(source, given_values(parameters or {}))
    printed = None if against is None else _printed(against)
    settings = (settings or Settings.of()).fitted(f"{text} {printed}")
    evaluator, accuracy = Evaluator(source if isinstance(source, str) else "", settings), settings.accuracy
    value = accuracy.unknown("nothing was computed")
    locations: list[Location] = []
    agreement = None

    def work() -> None:
        nonlocal value, agreement
        constant = evaluator.value(term)
        if not constants.is_infinite(constant):
            with suppress(Undecided):
                value = accuracy.unknown("", first_look(constant))
        value = value_of(constant, accuracy)
        if printed and not constants.is_infinite(constant):
            agreement = _agreement(printed, constant)
        for node, extreme in evaluator.extremes.items():
            locations.extend(_location(node.label, place, extreme, accuracy) for place in extreme.places)

    try:
        Budget(settings.seconds).attempt(work)
    except Undefined as failure:
        value = Value("undefined", reason=str(failure), digits=accuracy.digits)
    except (Undecided, RecursionError) as failure:
        if value.kind == "unknown":
            value = Value("unknown", value.lower, value.upper, reason=str(failure), digits=accuracy.digits)
    known = {field.name: getattr(value, field.name) for field in fields(Value)}
    return Evaluation(**known, term=text, locations=tuple(locations), against=agreement)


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
