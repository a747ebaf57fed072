"""Splitting the parameters into cases as far as a piece of work asks, and joining the cases that agree."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import combinations, count
from typing import Generic, TypeVar

import sympy
from sympy import Expr, Rational

from symsig.certified.expressions import priced
from symsig.certified.expressions.opaque import inserted
from symsig.errors import Undecided
from symsig.exact.algebra.facts import ANY, NO_FACTS, Facts, Signs, Split
from symsig.exact.algebra.forms import NoClosedForm

T = TypeVar("T")

MOST_CASES = 100

_RELATIONS = {(1,): sympy.Gt, (-1,): sympy.Lt, (0,): sympy.Eq, (0, 1): sympy.Ge, (-1, 0): sympy.Le, (-1, 1): sympy.Ne}
_GENERIC = tuple(Rational(n, 10) for n in (7, -6, 13, -17, 3, -2, 23, -27, 41, -43))
_TRIES = 600


@dataclass(frozen=True)
class Case(Generic[T]):
    """`outcome` holds wherever each subject in `clauses` has one of its signs. It was found under `facts`."""

    clauses: tuple[tuple[Expr, Signs], ...]
    facts: Facts
    outcome: T

    @property
    def condition(self) -> sympy.Basic:
        return sympy.And(*(_relation(subject, signs) for subject, signs in self.clauses))


def _relation(subject: Expr, signs: Signs) -> sympy.Basic:
    """With the terms that have a minus sign, and the constant, on the right."""
    terms = sympy.Add.make_args(subject)
    left = sympy.Add(*(term for term in terms if term.free_symbols and not term.could_extract_minus_sign()))
    if left == 0:
        return _relation(-subject, frozenset(-sign for sign in signs))
    scale, left = left.as_coeff_Mul()
    return _RELATIONS[tuple(sorted(signs))](left, left - subject / scale, evaluate=False)


def explore(
    work: Callable[[Facts], T],
    failed: Callable[[NoClosedForm], T],
    agree: Callable[[Case[T], Case[T]], bool],
    given: Facts = NO_FACTS,
) -> list[Case[T]]:
    """Cases that cover all that `given` allows. `agree(a, b)` says whether a's outcome also holds in case b."""
    counter = count()

    def below(facts: Facts) -> list[Case[T]]:
        if next(counter) > MOST_CASES:
            raise NoClosedForm("the parameters fall into too many cases; give some of them values")
        try:
            return [Case((), facts, work(facts))]
        except Split as split:
            subject = split.subject
        found: list[tuple[Signs, Case[T]]] = []
        possible = facts.possible(subject)
        for sign in (sign for sign in (1, -1, 0) if sign in possible):
            try:
                finer = facts.assuming(subject, sign)
            except NoClosedForm as failure:
                found.append((frozenset((sign,)), Case((), facts, failed(failure))))
            else:
                found += [(frozenset((sign,)), case) for case in below(finer)]
        return [
            case if signs in (possible, ANY) else replace(case, clauses=((subject, signs), *case.clauses))
            for signs, case in _joined(found, agree)
        ]

    return below(given)


def _joined(
    found: list[tuple[Signs, Case[T]]], agree: Callable[[Case[T], Case[T]], bool]
) -> list[tuple[Signs, Case[T]]]:
    for (i, (signs, first)), (j, (others, second)) in combinations(enumerate(found), 2):
        if not signs & others and first.clauses == second.clauses and agree(first, second):
            return _joined([*found[:i], (signs | others, first), *found[i + 1 : j], *found[j + 1 :]], agree)
    return found


def samples(parameters: tuple[sympy.Symbol, ...], facts: Facts) -> Iterator[Mapping[sympy.Symbol, Expr]]:
    """Values of the parameters that lie in the case, and are unlikely to be special within it."""
    fixed = dict(facts.fixed)
    free = [symbol for symbol in parameters if symbol not in fixed]
    generator = random.Random(0)
    for attempt in range(_TRIES if free else 1):
        values = {symbol: _GENERIC[(attempt + 2 * k) % len(_GENERIC)] for k, symbol in enumerate(free)}
        if attempt >= len(_GENERIC):
            values = {symbol: generator.choice(_GENERIC) for symbol in free}
            # A case may be thin or far away, so step from one of its borders.
            subject = generator.choice(facts.signs)[0] if facts.signs else sympy.S.Zero
            symbol = generator.choice(free)
            slope = inserted(priced.diff(subject, symbol), values)
            if slope.is_Rational and slope != 0 and (level := inserted(subject, values)).is_Rational:
                values[symbol] += generator.choice(_GENERIC) / 10 ** generator.choice((0, 1, 2, 4, 8)) - level / slope
        try:
            if all(NO_FACTS.known(inserted(subject, values)) == sign for subject, sign in facts.signs):
                yield values | {symbol: inserted(value, values) for symbol, value in fixed.items()}
        except Undecided:
            continue
