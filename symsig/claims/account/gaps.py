"""What is left open of a claim that was not decided, in words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from sympy import Expr

from symsig.certified.expressions import constants
from symsig.claims.account.wording import region_text, short_point
from symsig.claims.regions.goals import Layout
from symsig.errors import Undecided

_MOST_REASONS_SHOWN = 3
_MOST_REGIONS_SHOWN = 6


class Gap(NamedTuple):
    """An open interval or, where `left` equals `right`, a point."""

    left: Expr
    right: Expr
    why: str


def of_holes(layout: Layout) -> Iterator[Gap]:
    """Those that are shown to have no value come first, and among them the nearest to 0."""
    for hole in sorted(layout.holes, key=lambda hole: (not hole.is_shown, abs(_position(hole.right)))):
        word = "at" if hole.left == hole.right else "for"
        where = f" {word} {region_text(layout.variable, hole.left, hole.right)}" if layout.variable else ""
        why = f"a side is undefined{where} ({hole.reason})" if hole.is_shown else f"{hole.reason}{where}"
        yield Gap(hole.left, hole.right, why)


def reason(gaps: Sequence[Gap]) -> str:
    return "; ".join(list(dict.fromkeys(gap.why for gap in gaps))[:_MOST_REASONS_SHOWN])


def range_without_holes(layout: Layout) -> str | None:
    """A range to suggest, where only points and intervals without a value stand in the way."""
    intervals = [goal for goal in layout.goals if goal.left != goal.right]
    if not (layout.variable and intervals and layout.holes and all(hole.is_shown for hole in layout.holes)):
        return None
    if all(hole.left == hole.right for hole in layout.holes):
        text = " and ".join(f"{layout.variable} != {short_point(hole.left)}" for hole in layout.holes)
    else:
        text = region_text(layout.variable, intervals[-1].left, intervals[-1].right)
    return None if "..." in text else text  # a point that is cut short cannot be typed


def regions(variable: str, gaps: Sequence[Gap]) -> tuple[str, ...]:
    """Neighbours are joined, and so is all that comes after the first few."""
    runs: list[list[Gap]] = []
    for gap in sorted(gaps, key=lambda gap: (_position(gap.left), gap.left != gap.right)):
        if runs and (runs[-1][-1].right == gap.left or len(runs) == _MOST_REGIONS_SHOWN):
            runs[-1].append(gap)
        else:
            runs.append([gap])
    ends = ((run[0], run[-1]) for run in runs)
    return tuple(region_text(variable, a.left, b.right, (a.left == a.right, b.left == b.right)) for a, b in ends)


def _position(point: Expr) -> float:
    with suppress(Undecided, OverflowError):
        return float(point if constants.is_infinite(point) else constants.enclose(point).fractions()[0])
    return float("inf")
