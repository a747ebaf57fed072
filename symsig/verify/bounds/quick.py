"""Taylor series in doubles. They enclose what `Ranges.series` does, less closely and in a fraction of the time."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from symsig.arithmetic import doubles, taylor
from symsig.arithmetic.doubles import FINEST, Doubles, OutOfRange
from symsig.arithmetic.interval import Indeterminate, Interval
from symsig.arithmetic.taylor import Series
from symsig.runtime.budget import spend
from symsig.runtime.caches import remembered
from symsig.verify.algebra.expressions import INTEGRALS, Expr
from symsig.verify.bounds.ranges import Ranges, composed

_RULES = taylor.Rules(doubles.FUNCTIONS, doubles.pi().sqrt().inverse() * 2)


class _Place(NamedTuple):
    """A variable and its interval, the number of coefficients, and the bits at which constants are worked out."""

    name: str
    lo: float
    hi: float
    length: int
    prec: int


def quick_series(expr: Expr, name: str, span: Interval, ranges: Ranges, length: int) -> Series | None:
    """With `span` for the variable. None where doubles fail, or can hardly tell the value from 0."""
    try:
        start = Doubles.holding(span)
        found = _series(expr, _Place(name, start.lo, start.hi, length, -(-ranges.prec // 128) * 128), ranges)
    except (OutOfRange, Indeterminate):
        return None
    return None if found[0].is_faint else found


def _series(expr: Expr, place: _Place, ranges: Ranges | None = None) -> Series:
    """Without `ranges`, for a part that needs none. Other expressions often have the same part on the same span."""

    def constant(part: Expr) -> Series:
        if part.op == "number":
            return Series([Doubles.of(part.data[0])], place.length)
        return Series([Doubles.holding(ranges.of(part)) if ranges else _constant(part, place.prec)], place.length)

    def shared(part: Expr, of: object) -> Series | None:
        is_new = bool(ranges) or (part is not expr and part.op != "product")
        if is_new and len(part.variables) == 1 and _is_elementary(part):
            return _kept_series(part, place)
        spend(len(part.args) * (4 + place.length**2 // 2))
        return None

    start = Series([Doubles(place.lo, place.hi), doubles.ONE][: place.length], place.length)
    found: Series = composed(expr, {place.name: start}, constant, _RULES, shared)
    return found


_kept_series = remembered(1 << 11)(_series)


@remembered(1 << 9)
def _constant(part: Expr, prec: int) -> Doubles:
    return Doubles.holding(Ranges({}, prec).of(part))


@lru_cache(maxsize=1 << 12)
def _is_elementary(expr: Expr) -> bool:
    return expr.op not in ("root", "named", *INTEGRALS) and all(map(_is_elementary, expr.args))


def clear_series(ranges: Ranges, expr: Expr, name: str, length: int) -> Series:
    """As `Ranges.series`. Raises `OutOfRange` where the rounding of doubles might hide a sign."""
    span = ranges.box[name]
    is_point = span.lo == span.hi
    found = quick_series(expr, name, span, ranges, length) if is_point or not span.has_bits(FINEST) else None
    if not found or not (found[0].interval.has_bits(FINEST) if is_point else all(map(_is_clear, found.terms[:2]))):
        raise OutOfRange
    return Series([term.interval for term in found.terms], length)


def _is_clear(values: Doubles) -> bool:
    """False if it passes 0 by so little that closer arithmetic might not."""
    return bool(values.weak_sign) or min(-values.lo, values.hi) > max(-values.lo, values.hi) / (1 << FINEST)
