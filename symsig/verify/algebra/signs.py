"""Sets of signs, and their arithmetic."""

from __future__ import annotations

from types import MappingProxyType

from symsig.arithmetic.interval import Interval

Signs = frozenset[int]

NONE: Signs = frozenset()
NEGATIVE, NULL, POSITIVE = (frozenset({sign}) for sign in (-1, 0, 1))
NONPOSITIVE, NONZERO, NONNEGATIVE = NEGATIVE | NULL, NEGATIVE | POSITIVE, NULL | POSITIVE
ANY = NONZERO | NULL

RELATIONS = MappingProxyType(
    {"<": NEGATIVE, "<=": NONPOSITIVE, "==": NULL, "!=": NONZERO, ">=": NONNEGATIVE, ">": POSITIVE}
)
"""The signs of left − right for which a comparison holds."""


def signs_of(enclosure: Interval) -> Signs:
    if enclosure.is_zero:
        return NULL
    if enclosure.sign:
        return frozenset({enclosure.sign})
    return frozenset({0, enclosure.weak_sign}) if enclosure.weak_sign else ANY


def negated(signs: Signs) -> Signs:
    return frozenset(-sign for sign in signs)


def times(first: Signs, second: Signs) -> Signs:
    return frozenset(a * b for a in first for b in second)


def plus(first: Signs, second: Signs) -> Signs:
    if -1 in times(first, second):
        return ANY
    return frozenset(a or b for a in first for b in second)
