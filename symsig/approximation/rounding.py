"""Coefficients that can be printed, or stored as floats. The free ones make up for each one that is rounded.

Nothing here is trusted: the error of the result is certified afterwards.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from operator import mul

from symsig.approximation.exchange import Fit, best_fit, errors_of
from symsig.approximation.samples import Sample
from symsig.numerals.floats import FloatFormat
from symsig.runtime.budget import spend

_CLOSE = Decimal("1e-4")  # of the error: a rounding that costs less is not improved
_ROUNDS = 8
_MOST_TO_REFIT = 42  # coefficients; the work grows with their cube
_ZERO = Decimal(0)

Rounder = Callable[[Decimal], Decimal]


def short_decimals(fit: Fit, allowed: Decimal) -> list[Decimal]:
    """With as few digits as keep the change of the error within `allowed`.

    From the top down, a change of xᵏ is made by Chebyshev's polynomial, whose size is 2·(radius/2)ᵏ. So a coefficient
    that is 0 or 1/2 by symmetry comes out as such.
    """
    low, high = fit.samples[0].x, fit.samples[-1].x
    share = allowed / max(sample.weight[0] for sample in fit.samples) / (len(fit.q) + 1)
    q, chebyshev = list(fit.q), _monic_chebyshev(low, high, len(fit.q))
    for k in reversed(range(len(q))):
        unit = Decimal(1).scaleb((share / ((high - low) / 4) ** k).adjusted())
        rounded = (q[k] / unit).to_integral_value() * unit
        q[: k + 1] = [*(c + (rounded - q[k]) * t for c, t in zip(q[:k], chebyshev[k], strict=False)), rounded]
    return q


def _monic_chebyshev(low: Decimal, high: Decimal, count: int) -> list[list[Decimal]]:
    spend(count * count)
    centre, square = (low + high) / 2, ((high - low) / 4) ** 2
    found = [[Decimal(1)], [-centre, Decimal(1)]]
    while len(found) < count:
        factor = square * (2 if len(found) == 2 else 1)
        rows = zip([_ZERO, *found[-1]], [*found[-1], _ZERO], [*found[-2], _ZERO, _ZERO], strict=True)
        found.append([a - centre * b - factor * c for a, b, c in rows])
    return found


def floats(q: Sequence[Decimal], fit: Fit, form: FloatFormat) -> tuple[list[Decimal], Decimal]:
    """The best of several roundings of q, and its error at the samples. What overflows becomes the largest float.

    Where rounding costs more than the highest powers gain, those are given up. A coefficient of 0 stays 0.
    """
    most = Fraction(2**form.bits - 1) * Fraction(2) ** (form.top - form.bits)

    def nearest(value: Decimal) -> Decimal:
        return Decimal(form.nearest_to_fraction(max(-most, min(Fraction(value), most))))

    def better(rounded: list[Decimal]) -> tuple[list[Decimal], Decimal]:
        error = max(map(abs, errors_of(rounded, fit.samples)))
        return min(best, ([*rounded, *[_ZERO] * (len(q) - len(rounded))], error), key=lambda pair: pair[1])

    best = [_ZERO] * len(q), Decimal("inf")
    best = better([*map(nearest, q)])
    kept = {sample.x for sample in (*fit.reference, *fit.samples[:: math.ceil(len(fit.samples) / (16 * len(q) + 64))])}
    ideal = replace(fit, q=list(q), samples=[sample for sample in fit.samples if sample.x in kept])
    if best[1] > fit.largest * (1 + _CLOSE**3):
        best = better(_by_nearest_planes(ideal, nearest, form))
    while best[1] > ideal.largest * (1 + _CLOSE):
        if len(ideal.q) < len(q):
            best = better(_by_nearest_planes(ideal, nearest, form))
        if len(ideal.q) <= _MOST_TO_REFIT:
            best = better(_from_the_top(ideal, nearest))
        if not ideal.q:
            break
        ideal = best_fit(ideal.samples, ideal.reference[: -1 - len(ideal.q) // 8], _CLOSE, _ZERO, 3 * _ROUNDS)
        ideal = replace(ideal, q=[c if own else _ZERO for c, own in zip(ideal.q, q, strict=False)])
    return best


def _dot(first: Sequence[Decimal], second: Sequence[Decimal]) -> Decimal:
    return sum(map(mul, first, second), _ZERO)


def _by_nearest_planes(fit: Fit, nearest: Rounder, form: FloatFormat) -> list[Decimal]:
    """Babai's method for the squares at the reference. The coefficient whose last place matters most goes first."""
    spend(len(fit.q) ** 3)
    q, least = fit.q, Decimal(2) ** (2 - form.top)
    places = [max(abs(c), least) for c in q]  # in proportion to their last places
    columns = {k: [s.weight[0] * (s.x**k if k else 1) for s in fit.reference] for k, c in enumerate(q) if c}
    shares: dict[int, dict[int, Decimal]] = {}
    while columns:
        squares = {k: _dot(column, column) for k, column in columns.items()}
        finest = min(squares, key=lambda k: squares[k] * places[k] ** 2)
        pivot = columns.pop(finest)
        shares[finest] = {k: _dot(pivot, column) / (squares[finest] or 1) for k, column in columns.items()}
        columns = {k: [a - shares[finest][k] * b for a, b in zip(c, pivot, strict=True)] for k, c in columns.items()}
    rounded: dict[int, Decimal] = {}
    for k, row in reversed(shares.items()):
        rounded[k] = nearest(q[k] - sum(share * (rounded[j] - q[j]) for j, share in row.items()))
    return [rounded.get(k, _ZERO) for k in range(len(q))]


def _from_the_top(fit: Fit, nearest: Rounder) -> list[Decimal]:
    """After each coefficient is rounded, the lower ones are the best fit to what is left. This copes with underflow."""
    q, samples, reference = fit.q, fit.samples, [sample.x for sample in fit.reference]
    rounded: list[Decimal] = []
    while q:
        k = len(q) - 1
        top = nearest(q[k]) if fit.q[k] else _ZERO
        rounded.insert(0, top)
        samples = [Sample(s.x, s.weight, (s.level[0] - s.weight[0] * top * (s.x**k if k else 1),)) for s in samples]
        start = [sample for sample in samples if sample.x in reference[:-1]]
        rest = best_fit(samples, start, _CLOSE, _ZERO, _ROUNDS)
        q, reference = rest.q, [sample.x for sample in rest.reference]
    return rounded
