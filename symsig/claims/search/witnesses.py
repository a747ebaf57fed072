"""The search for a simple witness. A candidate counts only once a `Refutation` has been made of it."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction

import sympy
from sympy import Expr

from symsig.certified.expressions import constants
from symsig.certified.expressions.constants import enclose, rational
from symsig.certified.expressions.reals import first_look
from symsig.certified.zeros import signs
from symsig.claims.regions import bounds, goals
from symsig.claims.regions.covers import ALLOWED
from symsig.claims.regions.goals import Refutation
from symsig.claims.terms import cells
from symsig.claims.terms.evaluator import Evaluator
from symsig.errors import InputError, Undecided
from symsig.language.claims import Claim, Link

_SIMPLEST = tuple(map(sympy.Rational, ("0", "1", "-1", "2", "-2", "1/2", "-1/2")))
_FURTHER = tuple(map(sympy.Rational, ("3", "-3", "1/10", "-1/10", "5", "-5", "10", "-10", "100", "-100", "1/1000")))
_MOST_TUPLES = 400


def refutation_at(claim: Claim, link: Link, values: Mapping[str, Expr], evaluator: Evaluator) -> Refutation | None:
    with suppress(Undecided, InputError):
        return Refutation(claim, link, values, evaluator)
    return None


def _promising(link: Link, values: Mapping[str, Expr], evaluator: Evaluator, prec: int = 64) -> bool:
    """A quick test that keeps the precision from rising for nothing."""
    with suppress(Undecided):
        gap = goals.difference_at(link, evaluator, values)
        found, allowed = bounds.signs_of(first_look(gap, prec)), ALLOWED[link.comparison.operator]
        is_tiny = len(found) == 2 and not (found - {0}) & allowed  # too small for an enclosure to exclude 0
        return not found & allowed or is_tiny or (0 in found - allowed and constants.reduces_to_zero(gap))
    return False


def _first(
    claim: Claim, link: Link, candidates: Iterator[dict[str, Expr]], evaluator: Evaluator, prec: int = 64
) -> Refutation | None:
    for values in candidates:
        with suppress(Undecided, InputError):
            in_range = all(constants.sign(evaluator.value(part, values)) for part in claim.conditions)
            if in_range and _promising(link, values, evaluator, prec):
                return Refutation(claim, link, values, evaluator)
    return None


def completed(claim: Claim, values: Mapping[str, Expr], evaluator: Evaluator) -> dict[str, Expr]:
    """With some value in its range for each variable that has none."""
    missing = [name for name in claim.variables if name not in values]
    chosen = {name: cells.inside(*goals.range_of(claim, name, evaluator)[0]) for name in missing}
    return {name: {**chosen, **values}[name] for name in claim.variables}


def simplified(found: Refutation, variable: str, point: Expr) -> Refutation:
    """The same with a simpler value of the variable, if one will do: a small number, or a shorter decimal."""
    low = constants.fraction(point) if point.is_Rational else enclose(point, 256).fractions()[0]
    size = math.floor(signs.size_exponent(low) * math.log10(2)) + 2 if low else 0
    points = list(_SIMPLEST)
    for digits in (*range(1, 20), *range(20, 1200, 20)):
        unit = Fraction(10) ** (size - digits)
        nearest = round(low / unit)
        points += (rational(count * unit) for count in (nearest, nearest + (1 if low > nearest * unit else -1)))
        if point in points or (digits > (16 if point.has(constants.Implicit) else 4) and not point.is_Rational):
            break
    candidates = (
        {**found.witness, variable: p} for p in itertools.takewhile(lambda p: p != point, dict.fromkeys(points))
    )
    prec = 128 + (2 * point.q.bit_length() if point.is_Rational else 0)
    return _first(found.claim, found.link, candidates, found.evaluator, prec) or found


def sampled(claim: Claim, link: Link, evaluator: Evaluator) -> Refutation | None:
    """Tries simple values of all the variables, the simplest first."""
    choices = []
    for name in claim.variables:
        own: list[Expr] = []
        with suppress(Undecided):
            for left, right in goals.range_of(claim, name, evaluator):
                middle = cells.inside(left, right)
                own += [middle, cells.inside(left, middle), cells.inside(middle, right)]
        choices.append(list(dict.fromkeys([*_SIMPLEST[:3], *own, *_SIMPLEST[3:], *_FURTHER])))

    def tuples() -> Iterator[dict[str, Expr]]:
        for top in range(max(map(len, choices), default=1)):
            for picks in itertools.product(*(range(min(top + 1, len(values))) for values in choices)):
                if top in picks or not picks:
                    yield {name: values[k] for name, values, k in zip(claim.variables, choices, picks, strict=True)}

    return _first(claim, link, itertools.islice(tuples(), _MOST_TUPLES), evaluator)
