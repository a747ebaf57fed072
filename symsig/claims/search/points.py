"""Points of a region: simple ones to try, and the sign of an expression there."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction

from symsig.arithmetic.interval import COARSE, Interval
from symsig.errors import Undecided
from symsig.runtime.caches import remembered
from symsig.verify.algebra import calculus
from symsig.verify.algebra.expressions import Expr, number
from symsig.verify.algebra.signs import ANY, NULL, Signs, signs_of
from symsig.verify.bounds.enclosures import Enclosures, constant_signs, enclose
from symsig.verify.bounds.quick import quick_series
from symsig.verify.meaning.regions import Cell, Region

Point = Mapping[str, Expr]

_SHARES = tuple(map(Fraction, ("3/8", "29/32", "3/32", "5/8", "1/256", "255/256", "1/2")))


class Counterexample(Exception):
    """A point of the region at which an expression seems to have a sign that is not allowed."""

    def __init__(self, point: Point) -> None:
        super().__init__()
        self.point = point


def size(value: Fraction) -> int:
    """About the logarithm to base 2 of a nonzero number's size."""
    return abs(value.numerator).bit_length() - value.denominator.bit_length()


def bounds(cell: Cell) -> tuple[Fraction | None, Fraction | None]:
    """Rationals just inside the ends, or None for an infinite one."""
    for prec in (COARSE, 256, 1024, 8192):
        low, high = (_inner(cell.end(side), side, prec) for side in (-1, 1))
        if low is None or high is None or (low < high and size(high - low) > size(high or low) - prec + 16):
            break
    if low is not None and high is not None and low >= high:
        raise Undecided("the ends of an interval cannot be told apart")
    return low, high


def _inner(end: Expr, side: int, prec: int) -> Fraction | None:
    if end.infinity or end.rational is not None:
        return end.rational
    return enclose(end, prec).fractions()[side < 0]


def rounded(low: Fraction, high: Fraction) -> Fraction:
    """A number with few binary digits between two others."""
    if low <= 0 <= high:
        return Fraction(0)
    unit = Fraction(2) ** (size(high - low) + 2)
    while (value := math.ceil(low / unit) * unit) > high:
        unit /= 2
    return value


@remembered(1 << 9)
def at_share(cell: Cell, share: Fraction) -> Fraction:
    """A short number about that far along the cell."""
    low, high = bounds(cell)
    stretch = share / (1 - share)
    if low is None or high is None:
        end, side = (low, 1) if low is not None else (high, -1)
        unit = max(Fraction(1), abs(end or Fraction(0)) / 4)
        target = (stretch - 1 / stretch) / 2 if end is None else end + side * stretch**side * unit
        room = abs(target - (end or 0)) / 16
    else:
        target, room = low + (high - low) * share, (high - low) * min(share, 1 - share) / 16
    return rounded(target - room, target + room)


def point_at(region: Region, shares: Iterator[Fraction]) -> Point:
    """Each variable takes the next share of its cell."""
    point: dict[str, Expr] = {}
    for name, cell in sorted(
        region.cells.items(), key=lambda item: bool(item[1].low.variables | item[1].high.variables)
    ):
        low, high = (calculus.substituted(end, point) for end in cell[:2])
        if low.variables or high.variables:
            raise Undecided("the ends of two cells depend on each other")
        point[name] = number(at_share(Cell(low, high), next(shares)))
    return point


def samples(region: Region, count: int = len(_SHARES)) -> Iterator[Point]:
    """Points of the cells. With several variables there are more, and they avoid the diagonals."""
    several = len(region.cells) > 1
    for index in range(count * (3 if several else 1) if region.cells else 1):
        step = 1 + index // len(_SHARES)
        with suppress(Undecided):
            yield point_at(region, (_SHARES[(index + k * step) % len(_SHARES)] for k in itertools.count()))


def some_point(region: Region) -> Point:
    if (point := next(samples(region), None)) is None:
        raise Undecided("no point of a region was found")
    return point


def value_at(expr: Expr, point: Point, prec: int = COARSE) -> Interval:
    length = max(
        (point[name].data[0].denominator.bit_length() for name in expr.variables if point[name].rational), default=0
    )
    prec += 0 if calculus.integrals(expr) else length // 32 * 32
    return Enclosures({name: enclose(point[name], prec) for name in expr.variables}, prec).of(expr)


def signs_at(expr: Expr, point: Point, prec: int = COARSE) -> Signs:
    with suppress(Undecided):
        if len(expr.variables) == 1 and not calculus.integrals(expr):
            (name,) = expr.variables
            quick = quick_series(expr, name, enclose(point[name]), Enclosures({}, COARSE), 1)
            if quick and quick[0].sign:
                return frozenset({quick[0].sign})
        return signs_of(value_at(expr, point, prec))
    return ANY


def exact_signs_at(expr: Expr, point: Point) -> Signs:
    if len(found := signs_at(expr, point)) > 1:
        with suppress(Undecided):
            return found & constant_signs(calculus.substituted(expr, point))
    return found


def is_inside(point: Point, region: Region) -> bool:
    """Whether a point of the cells is not seen to break one of the region's facts."""
    facts = (fact for fact in region.facts.items() if fact[1] != ANY and not calculus.integrals(fact[0]))
    return all((signs_at if signs == NULL else exact_signs_at)(expr, point) & signs for expr, signs in facts)


def is_in_cell(value: Expr, cell: Cell) -> bool:
    return all(not gap.variables and constant_signs(gap) <= signs for gap, signs in cell.constraints(value))


def is_in_cells(point: Point, region: Region) -> bool:
    gaps = (gap for name, cell in region.cells.items() for gap in cell.constraints(point[name]))
    return all(exact_signs_at(expr, point) <= signs for expr, signs in gaps)
