"""Remez's exchange on a list of samples, in the precision of the present decimal context. Nothing here is trusted.

The signs at the reference points are kept by position, and only a larger error replaces one. So the level never falls,
even where symmetry makes it 0 or the error has more peaks than it needs.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import groupby

from symsig.approximation.samples import Sample
from symsig.runtime.budget import spend

_STEPS_TO_A_PEAK = 10

Source = Callable[[Decimal], Sample | None]


@dataclass(frozen=True)
class Fit:
    """The error of q is ±`level` in turn at the `reference`, and at most `largest` at the `samples`."""

    q: list[Decimal]
    level: Decimal
    largest: Decimal
    reference: list[Sample]
    samples: list[Sample]


def errors_of(q: Sequence[Decimal], samples: Sequence[Sample]) -> list[Decimal]:
    spend(len(samples) * (2 + 0.6 * len(q)))
    return [sample.error(q) for sample in samples]


def levelled(reference: Sequence[Sample]) -> tuple[list[Decimal], Decimal]:
    """The polynomial whose error is h, −h, h, ... at the points, and h. Its highest divided difference vanishes."""
    spend(2 * len(reference) ** 2)
    xs = [sample.x for sample in reference]
    values = [sample.level[0] / sample.weight[0] for sample in reference]
    turns = [(-1) ** k / sample.weight[0] for k, sample in enumerate(reference)]
    for column in (values, turns):
        for order in range(1, len(xs)):
            for k in reversed(range(order, len(xs))):
                column[k] = (column[k] - column[k - 1]) / (xs[k] - xs[k - order])
    level = -values[-1] / turns[-1]
    q: list[Decimal] = []
    for k in reversed(range(len(xs) - 1)):
        q = [a - xs[k] * b for a, b in zip([values[k] + level * turns[k], *q], [*q, Decimal(0)], strict=True)]
    return q, level


def best_fit(
    samples: Sequence[Sample],
    reference: Sequence[Sample],
    tolerance: Decimal,
    noise: Decimal,
    rounds: int,
    source: Source | None = None,
) -> Fit:
    """Until the largest error is within a relative `tolerance` of the level, or below the `noise`.

    With a `source` of new samples, each peak of the error is followed to its top.
    """
    known = {sample.x: sample for sample in (*samples, *reference)}
    best, gap = None, Decimal(1)
    for _ in range(rounds):
        q, level = levelled(reference)
        listed = [known[x] for x in sorted(known)]
        errors = dict(zip(sorted(known), errors_of(q, listed), strict=True))
        if source and max(map(abs, errors.values())) > noise:
            for sample in _peaks(q, listed, [*errors.values()], abs(level), max(tolerance, gap**3) / 100, source):
                known[sample.x], errors[sample.x] = sample, sample.error(q)
        largest = max(map(abs, errors.values()))
        if best is None or largest < best.largest or largest - abs(level) <= tolerance * largest:
            best = Fit(q, abs(level), largest, list(reference), [known[x] for x in sorted(known)])
        if largest <= noise or (gap := 1 - abs(level) / largest) <= tolerance:
            break
        reference = [known[x] for x in _exchanged([sample.x for sample in reference], level, errors)]
    return best or Fit([], noise, noise, [], [])


def _exchanged(reference: Sequence[Decimal], level: Decimal, errors: dict[Decimal, Decimal]) -> list[Decimal]:
    """As many points with alternating signs, among them that of the largest error."""
    signs = {x: error > 0 for x, error in errors.items() if abs(error) > abs(level)}
    signs |= {x: (k % 2 == 0) == (level >= 0) for k, x in enumerate(reference)}

    def size(x: Decimal) -> Decimal:
        return abs(errors[x])

    points = [max(group, key=size) for _, group in groupby(sorted(signs), signs.__getitem__)]
    while len(points) > len(reference):
        last = len(points) - 1
        least = min(range(last + 1) if last > len(reference) else (0, last), key=lambda k: size(points[k]))
        if least in (0, last):
            del points[least]
        else:
            start = least - (size(points[least - 1]) < size(points[least + 1]))
            del points[start : start + 2]
    return points


def _peaks(
    q: list[Decimal], samples: list[Sample], errors: list[Decimal], level: Decimal, tolerance: Decimal, source: Source
) -> list[Sample]:
    """New samples, on the way from each high point to the top: by Newton's method, or else by halving."""
    found = []
    for k, error in enumerate(errors):
        side, around = 1 if error > 0 else -1, (max(k - 1, 0), min(k + 1, len(errors) - 1))
        if 2 * abs(error) < level or any(side * errors[other] > abs(error) for other in around):
            continue
        top, height, bracket = samples[k], abs(error), [samples[other].x for other in around]
        for _ in range(_STEPS_TO_A_PEAK):
            spend(10 + 3 * len(q))
            if not (slopes := top.slopes(q)):
                break
            slope, bend = (side * each for each in slopes)
            room = bracket[slope > 0] - top.x
            step = -slope / bend if abs(slope) < -bend * abs(room) else room / 2
            if slope * step <= tolerance * height or not (sample := source(top.x + step)) or sample.x == top.x:
                break
            found.append(sample)
            if (reached := side * sample.error(q)) > height:
                bracket[slope < 0], top, height = top.x, sample, reached
            else:
                bracket[slope > 0] = sample.x
    return found


def spread(samples: Sequence[Sample], shares: Sequence[float]) -> list[Sample]:
    """Different samples, near these growing shares of the way from the first to the last."""
    low, width, chosen = samples[0].x, samples[-1].x - samples[0].x, [-1]
    for k, share in enumerate(shares):
        index = bisect_left(samples, low + width * Decimal(share), key=lambda sample: sample.x)
        chosen.append(min(max(index, chosen[-1] + 1), len(samples) - len(shares) + k))
    return [samples[index] for index in chosen[1:]]
