"""A sum of products of intervals, formed in integers and rounded once. Taylor series spend most of their time here."""

from __future__ import annotations

from collections.abc import Sequence

from mpmath.libmp import from_man_exp, fzero

from symsig.arithmetic.interval import DOWN, Float, Interval
from symsig.runtime.budget import spend

_GUARD = 16  # bits that are kept below the last place of the largest product

_Exact = tuple[int, int]  # mantissa·2**exponent


def dot(firsts: Sequence[Interval], seconds: Sequence[Interval]) -> Interval:
    lows: list[_Exact] = []
    highs: list[_Exact] = []
    rest, prec = None, 0
    for first, second in zip(firsts, seconds, strict=False):
        a, b, c, d = first.lo, first.hi, second.lo, second.hi
        prec = max(prec, first.prec, second.prec)
        # The first field of a raw number is 1 exactly when it is negative. Zeros and infinities have no mantissa.
        if not (a[1] and b[1] and c[1] and d[1]) or (a[0] != b[0] and c[0] != d[0]):
            rest = first * second if rest is None else rest + first * second
            continue
        if a[0] != b[0]:
            a, b, c, d = c, d, a, b
        if a[0]:
            p, q, r, s = (b if d[0] else a), d, (a if c[0] else b), c
        else:
            p, q, r, s = (b if c[0] else a), c, (a if d[0] else b), d
        lows.append((-p[1] * q[1] if p[0] != q[0] else p[1] * q[1], p[2] + q[2]))
        highs.append((r[1] * s[1] if r[0] != s[0] else -r[1] * s[1], r[2] + s[2]))
    spend(8 + len(lows) * (3 + prec * prec // 500_000))
    sign, *others = _floor_of_sum(highs, prec)  # of the negated upper ends
    total = Interval(_floor_of_sum(lows, prec), (1 - sign, *others) if others[0] else fzero, prec)
    return total if rest is None else total + rest


def _floor_of_sum(terms: list[_Exact], prec: int) -> Float:
    """A shift to the right rounds towards −∞, so each term is replaced by one that is no larger."""
    unit = max([exponent + mantissa.bit_length() for mantissa, exponent in terms], default=0) - prec - _GUARD
    total = sum([m << e - unit if e >= unit else m >> min(unit - e, 1 << 30) for m, e in terms])
    return from_man_exp(total, unit, prec, DOWN)
