"""What is left open of a claim that was not decided, in words."""

from __future__ import annotations

from contextlib import suppress

from symsig.claims.account.wording import cell_text, region_text, short_point
from symsig.claims.search.covering import Covering, Gap
from symsig.errors import Undecided
from symsig.verify.algebra.expressions import Expr
from symsig.verify.bounds.enclosures import enclose
from symsig.verify.meaning.regions import Cell, Region

_MOST_REASONS_SHOWN = 3
_MOST_REGIONS_SHOWN = 6


def reason(covering: Covering) -> str:
    """The places where a side has no value come first, and among them the nearest to 0."""
    names = covering.claim.variables

    def why(gap: Gap) -> str:
        if not gap.is_hole:
            return str(gap.failure)
        where = f" {'for' if gap.region.cells else 'at'} {_text(gap, covering)}" if names else ""
        return f"a side is undefined{where} ({gap.failure})"

    def distance(gap: Gap) -> float:
        return abs(_position(_cell(gap.region, names[0]).high)) if names else 0

    ordered = sorted(covering.gaps, key=lambda gap: (not gap.is_hole, distance(gap)))
    text = "; ".join(list(dict.fromkeys(map(why, ordered)))[:_MOST_REASONS_SHOWN])
    advice = _range_without_holes(covering)
    return f"{text}. Leave that out, with a range such as 'for {advice}'" if advice else text


def _range_without_holes(covering: Covering) -> str | None:
    """A range to suggest, where only points and intervals without a value stand in the way."""
    intervals = [shown.region for shown in covering.shown if shown.region.cells]
    if len(covering.claim.variables) != 1 or not intervals or not all(gap.is_hole for gap in covering.gaps):
        return None
    (name,) = covering.claim.variables
    if all(name in gap.region.fixed for gap in covering.gaps):
        text = " and ".join(dict.fromkeys(f"{name} != {short_point(gap.region.fixed[name])}" for gap in covering.gaps))
    else:
        text = region_text(intervals[-1], [name], covering.valuer.search.hypotheses(intervals[-1]))
    return None if "..." in text else text  # a point that is cut short cannot be typed


def regions(covering: Covering) -> tuple[str, ...]:
    """In one variable neighbours are joined, and so is all that comes after the first few."""
    if len(covering.claim.variables) != 1:
        texts = [text for gap in covering.gaps if (text := _text(gap, covering))]
        return tuple(dict.fromkeys(texts))[:_MOST_REGIONS_SHOWN]
    (name,) = covering.claim.variables
    runs: list[Cell] = []
    for cell in sorted(
        (_cell(gap.region, name) for gap in covering.gaps), key=lambda c: (_position(c.low), c.low != c.high)
    ):
        if runs and (_position(cell.low) <= _position(runs[-1].high) or len(runs) == _MOST_REGIONS_SHOWN):
            last = max(runs[-1], cell, key=lambda c: (_position(c.high), c.has_high))
            runs[-1] = runs[-1]._replace(high=last.high, has_high=last.has_high)
        else:
            runs.append(cell)
    return tuple(cell_text(name, cell) for cell in runs)


def _text(gap: Gap, covering: Covering) -> str:
    return region_text(gap.region, covering.claim.variables, covering.valuer.search.hypotheses(gap.region))


def _cell(region: Region, name: str) -> Cell:
    return region.cells[name] if name in region.cells else Cell(region.fixed[name], region.fixed[name], True, True)


def _position(point: Expr) -> float:
    with suppress(Undecided, OverflowError):
        return point.infinity * float("inf") if point.infinity else float(enclose(point).fractions()[0])
    return float("inf")
