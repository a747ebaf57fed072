"""The one policy for closed forms: each is compared with a certified value that was found without it, before any use.

A form in symbols is compared at sample values of them, chosen to be special in no way. That does not prove it; the
rules do. It guards against a fault in their code. A form that cannot be compared is not used, and one that disagrees
is a failure of symsig's own.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

import sympy
from sympy import Expr, Rational

from symsig.arithmetic.interval import Interval
from symsig.certified.expressions import constants
from symsig.certified.expressions.accuracy import Accuracy, enclosure_of
from symsig.certified.expressions.opaque import inserted
from symsig.certified.expressions.reals import Between, is_number
from symsig.certified.quantities.special import sealed
from symsig.errors import Undecided
from symsig.exact.algebra.facts import NO_FACTS
from symsig.exact.algebra.forms import Disagreement, require_overlap
from symsig.values import Value

ACCURACY = Accuracy(15)
"""Of the certified side of a comparison."""

SAMPLE_SIGMAS = tuple(map(Rational, ("13/10", "3/10", "1/23", "1/1700", "1/310000")))
SAMPLE_MEANS = (Rational(-3, 7), Rational(5, 11))

_SAMPLE_PARAMETERS = tuple(map(Rational, ("-5/13", "9/7", "4/11", "-17/11", "7/9", "31/13", "-8/9")))
_BITS = 96


def confirm(subject: str, derived: Expr | Interval, certified: Value, power: int = 1) -> None:
    """Returns only if `derived` agrees with this power of the certified value. It may be ±∞, or nan for "no value".

    Raises `Undecided` if the two cannot be compared, and `Disagreement` if they differ.
    """
    if certified.kind == "unknown":
        raise Undecided(f"a formula was found, but no enclosure to confirm it: {certified.reason}")
    if not is_number(certified):
        if derived is not (sympy.nan if certified.kind == "undefined" else sympy.S(float(certified)) ** power):
            raise Disagreement(subject, derived, certified)
        return
    if not isinstance(derived, Interval):
        if derived is sympy.nan or constants.is_infinite(derived):
            raise Disagreement(subject, derived, certified)
        derived = narrow_enclosure(derived)
    require_overlap(derived, enclosure_of(certified) ** power, subject)


def narrow_enclosure(constant: Expr) -> Interval:
    """One that is narrow enough for a comparison to mean something. Raises `Undecided`."""
    if constant.func is sympy.Max:
        return max(map(narrow_enclosure, constant.args), key=lambda part: part.fractions()[0])
    enclosure = constants.enclose(sealed(constant), _BITS)
    if not (enclosure.has_bits(ACCURACY.bits) or (enclosure.finite and enclosure.width_exponent < -2 * ACCURACY.bits)):
        raise Undecided("a formula was found, but could not be evaluated to confirm it")
    return enclosure


def holds(conditions: Sequence[sympy.Rel], values: Mapping[sympy.Symbol, Expr]) -> bool:
    """For conditions of the forms `… > 0` and `… ≠ 0`."""
    signs = ((condition, NO_FACTS.known(inserted(condition.lhs - condition.rhs, values))) for condition in conditions)
    return all(sign is not None and bool(condition.func(sign, 0)) for condition, sign in signs)


def sample_parameters(formulas: Iterable[Expr]) -> dict[Expr, Expr]:
    """A number from the range of each parameter that has more than one. Equal ranges give different numbers."""
    found = {atom for formula in formulas for atom in formula.atoms(Between) if atom.least != atom.most}
    return {atom: _sample(atom.least, atom.most, index) for index, atom in enumerate(sorted(found, key=str))}


def _sample(least: Expr, most: Expr, index: int) -> Expr:
    """Of moderate size where the range allows, since quadrature may fail far out."""
    inside = [n for n in _SAMPLE_PARAMETERS if constants.compare(least, n) < 0 < constants.compare(most, n)]
    if index < len(inside):
        return inside[index]
    width = most - least if constants.compare(most, least + 1) < 0 else sympy.S.One
    step = width * Rational(5, 11 + 2 * index)
    if constants.sign(least) >= 0:
        return least + step
    if constants.sign(most) <= 0:
        return most - step
    return step if constants.compare(step, most) < 0 else most - step
