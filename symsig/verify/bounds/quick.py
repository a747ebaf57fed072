"""Taylor series in doubles. They enclose what `Ranges.series` does, less closely and in a fraction of the time."""

from __future__ import annotations

from symsig.arithmetic import doubles, taylor
from symsig.arithmetic.doubles import FINEST, Doubles, OutOfRange
from symsig.arithmetic.interval import Indeterminate, Interval
from symsig.arithmetic.taylor import Series
from symsig.runtime.budget import spend
from symsig.verify.algebra.expressions import Expr
from symsig.verify.bounds.ranges import Ranges, composed

_RULES = taylor.Rules(doubles.FUNCTIONS, doubles.pi().sqrt().inverse() * 2)


def quick_series(expr: Expr, name: str, span: Interval, ranges: Ranges, length: int) -> Series | None:
    """With `span` for the variable. None where doubles fail, or can hardly tell the value from 0."""

    def constant(part: Expr) -> Series:
        return Series([Doubles.of(part.data[0]) if part.op == "number" else Doubles.holding(ranges.of(part))], length)

    def priced(part: Expr, of: object) -> None:
        spend(len(part.args) * (4 + length * length // 2))

    try:
        start = Series([Doubles.holding(span), doubles.ONE][:length], length)
        found: Series = composed(expr, {name: start}, constant, _RULES, priced)
    except (OutOfRange, Indeterminate):
        return None
    return None if found[0].is_faint else found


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
