"""A set of values of the variables, and the signs that are evident on it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, reduce
from itertools import pairwise
from types import MappingProxyType
from typing import NamedTuple

from symsig.arithmetic.interval import COARSE, Indeterminate, Interval
from symsig.errors import Undecided
from symsig.syntax.terms import Term
from symsig.verify.algebra import calculus
from symsig.verify.algebra.expressions import BOUND, ONE, PI, ZERO, Expr, infinity, is_positive, variable
from symsig.verify.algebra.functions import KEEPING_SIGN
from symsig.verify.algebra.signs import (
    ANY,
    NONE,
    NONNEGATIVE,
    NONZERO,
    NULL,
    POSITIVE,
    Signs,
    negated,
    plus,
    signs_of,
    times,
)
from symsig.verify.bounds.enclosures import SPARE, Enclosures, constant_signs
from symsig.verify.bounds.majorants import require_integrable

_INCREASING = frozenset({"exp", "log", "sinh", "tanh", "asin", "atan", "asinh", "erf", "sigmoid", "softplus"})
_RESERVED = frozenset({"e", "pi", "inf", "G"})  # an assumed statement would be misread with such a variable
_OPEN_RANGES = MappingProxyType(
    {
        "tanh": (-ONE, ONE),
        "erf": (-ONE, ONE),
        "sigmoid": (ZERO, ONE),
        "erfc": (ZERO, ONE * 2),
        "atan": (PI / -2, PI / 2),
    }
)

Key = tuple[Term, tuple[Expr, ...]]
"""A quantity or mean, and the values of its free variables."""


class Open(Undecided):
    """It is not evident which of several sets holds the sign of an expression. The expression has a value."""

    def __init__(self, expr: Expr, classes: Sequence[Signs]) -> None:
        super().__init__("the sign of an expression is not shown")
        self.expr, self.classes = expr, classes


class Unvalued(Undecided):
    """A quantity or mean that has not been worked out."""

    def __init__(self, key: Key) -> None:
        super().__init__("a quantity has not been worked out")
        self.key = key


class Cell(NamedTuple):
    """An interval of one variable. Its ends may depend on the other variables."""

    low: Expr
    high: Expr
    has_low: bool = False
    has_high: bool = False

    def end(self, side: int) -> Expr:
        return self.high if side > 0 else self.low

    def has_end(self, side: int) -> bool:
        return self.has_high if side > 0 else self.has_low

    def constraints(self, point: Expr) -> Iterator[tuple[Expr, Signs]]:
        for side in (-1, 1):
            if not self.end(side).infinity:
                yield (self.end(side) - point) * side, NONNEGATIVE if self.has_end(side) else POSITIVE


LINE = Cell(infinity(-1), infinity(1))


@dataclass(frozen=True, eq=False)
class Region:
    """The points of the `cells` at which each expression of `facts` has one of its signs. All have values there.

    A variable that is `fixed` has been replaced by its value, in the facts too.
    """

    cells: Mapping[str, Cell]
    fixed: Mapping[str, Expr] = field(default_factory=dict)
    facts: Mapping[Expr, Signs] = field(default_factory=dict)
    values: Mapping[Key, Expr] = field(default_factory=dict)
    _signs: dict[Expr, Signs] = field(default_factory=dict, init=False, repr=False)
    _enclosures: dict[int, Enclosures] = field(default_factory=dict, init=False, repr=False)

    def put(self, expr: Expr) -> Expr:
        """An expression in the variables of this region."""
        expr = calculus.substituted(expr, self.fixed)
        if not expr.variables <= self.cells.keys():
            raise Undecided("an expression has a variable that is not in the claim")
        return expr

    def knowing(self, expr: Expr, signs: Signs) -> Region:
        """The part where an expression, which has a value throughout, has one of these signs."""
        content, core = expr.primitive
        own = (negated(signs) if content < 0 else signs) if content else ANY if 0 in signs else NONE
        return replace(self, facts={**self.facts, core: self.facts.get(core, ANY) & own})

    def valuing(self, key: Key, value: Expr) -> Region:
        """With the value of a quantity, which has been shown to exist throughout."""
        needs = [*calculus.conditions(value), *((atom, ANY) for atom in calculus.integrals(value))]
        region = reduce(lambda known, need: known.knowing(*need), needs, self)
        return replace(region, values={**self.values, key: value})

    def within(self, name: str, cell: Cell) -> Region:
        return replace(self, cells={**self.cells, name: cell})

    def with_variable(self, name: str, cell: Cell) -> Region:
        if name in self.cells or name in self.fixed or name in _RESERVED or not name.isidentifier():
            raise Undecided("a new variable needs a new name")
        return self.within(name, cell)

    def at(self, name: str, value: Expr) -> Region:
        """The part where a variable has this value, which does not depend on it."""

        def put(expr: Expr) -> Expr:
            return calculus.substituted(expr, {name: value})

        cells = {other: Cell(put(c.low), put(c.high), *c[2:]) for other, c in self.cells.items() if other != name}
        facts = [*self.facts.items(), *self.cells[name].constraints(value)]
        for other, cell in cells.items():
            if other in cell.low.variables | cell.high.variables:  # that is no interval, so its ends become facts
                facts += cell.constraints(variable(other))
                cells[other] = LINE
        region = Region(cells, {**{other: put(old) for other, old in self.fixed.items()}, name: value})
        for expr, signs in facts:
            with suppress(Undecided):  # to forget a fact only makes the region larger
                region = region.knowing(put(expr), signs)
        values = {}
        for (term, arguments), known in self.values.items():
            with suppress(Undecided):
                values[term, tuple(map(put, arguments))] = put(known)
        return replace(region, values=values)

    def freed(self, name: str, cell: Cell) -> Region:
        """The other variables as they are, with any value of this one in a new cell."""
        cells = {other: LINE if name in c.low.variables | c.high.variables else c for other, c in self.cells.items()}
        facts = {expr: signs for expr, signs in self.facts.items() if name not in expr.variables}
        fixed = {other: value for other, value in self.fixed.items() if name not in value.variables}
        return Region({**cells, name: cell}, fixed, facts)

    def cut(self, name: str, points: Sequence[Expr]) -> list[Cell]:
        """The intervals between points that are shown to lie in the variable's cell, in this order."""
        cell, earlier = self.cells[name], list(self.cells)[: list(self.cells).index(name)]
        for point in points:
            if point.infinity or not point.variables <= set(earlier):
                raise Undecided("a variable is cut at a point that depends on it")
            self.require_value(point)
        pairs = list(pairwise([cell.low, *points, cell.high]))
        for low, high in pairs:
            if not (low.infinity or high.infinity) and self.decide(high - low, POSITIVE, ANY - POSITIVE):
                raise Undecided("the points of a cut are not in order")
        last = len(points)
        return [Cell(*pair, k == 0 and cell.has_low, k == last and cell.has_high) for k, pair in enumerate(pairs)]

    def enclosures(self, prec: int = COARSE) -> Enclosures:
        """On a closed box around the region."""
        if prec not in self._enclosures:
            ranges = Enclosures({}, prec)
            for name, cell in self.cells.items():
                ranges = ranges.within({name: ranges.between(cell.low, cell.high)})
            self._enclosures[prec] = ranges
        return self._enclosures[prec]

    def span(self, expr: Expr) -> Interval:
        return self.enclosures(COARSE if expr.variables else 2 * COARSE).of(expr)

    def value(self, key: Key) -> Expr:
        if key not in self.values:
            raise Unvalued(key)
        return self.values[key]

    def decide(self, expr: Expr, *classes: Signs) -> int:
        """The index of a class that holds the sign of the expression throughout. Raises `Open` if none is seen to."""
        for find in (self._recorded, self.signs):
            for index, signs in enumerate(classes):
                if find(expr) <= signs:
                    return index
        raise Open(expr, classes)

    def require_value(self, expr: Expr, smooth_in: frozenset[str] = frozenset()) -> None:
        """Raises `Undecided` unless the expression has a value throughout, and is analytic in the given variables."""
        for part, signs in calculus.conditions(expr):
            signs -= NULL if part.variables & smooth_in else NONE
            if self.decide(part, signs, ANY - signs):
                raise Undecided("an expression has no value, or is not smooth")
        for atom in calculus.integrals(expr):
            if atom not in self.facts or atom.variables & smooth_in:
                self.require_integrand(atom.op, *atom.args)

    def require_integrand(self, op: str, body: Expr, low: Expr, high: Expr) -> None:
        """It is analytic on the closed interval, and its integral converges, locally uniformly."""
        if low.infinity > 0 or high.infinity < 0:
            raise Undecided("the ends of an integral are not in order")
        if not (low.infinity or high.infinity) and self.decide(high - low, NONNEGATIVE, ANY - NONNEGATIVE):
            raise Undecided("the ends of an integral are not in order")
        ranges = self.enclosures().within({BOUND: self.enclosures().between(low, high)})
        for part, signs in calculus.conditions(body):
            if BOUND in part.variables and ranges.of(part).sign not in signs - NULL:
                raise Undecided("an integrand is not shown to be smooth")
        for atom in calculus.integrals(body):
            self.require_value(self.put(atom))
        require_integrable(op, body, low, high, self.enclosures())

    def signs(self, expr: Expr) -> Signs:
        """Those that an expression with a value may have. None may be left, if the region is empty."""
        content, core = expr.primitive
        if core not in self._signs:
            found = self._recorded(core)
            ways = (self._by_enclosure, self._by_form)
            for find in ways[::-1] if calculus.integrals(core) else ways:  # the cheaper one first
                found &= find(core) if len(found) > 1 else ANY
            self._signs[core] = found
        return self._signs[core] if content > 0 else negated(self._signs[core]) if content else NULL

    def is_excluded_by(self, expr: Expr) -> bool:
        """Whether the region is empty, since no sign is left for an expression of its facts."""
        core = expr.primitive[1]
        return core in self.facts and not self.facts[core] & self._by_form(core) & self._by_enclosure(core)

    def linear_bound(self, expr: Expr, side: int) -> tuple[Expr, bool] | None:
        """The exact bound on this side that the cells give a linear expression, and whether it may be reached."""
        bound, is_reached = ZERO, True
        for term, scale in expr.terms:
            if term.op == "variable" and (cell := self.cells.get(term.data[0])):
                own = side if scale > 0 else -side
                term, is_reached = cell.end(own), is_reached and cell.has_end(own)
            if term.variables or term.infinity:
                return None
            bound += term * scale
        return bound, is_reached

    def _recorded(self, expr: Expr) -> Signs:
        content, core = expr.primitive
        found = POSITIVE if core == ONE else self.facts.get(core, ANY)
        found &= self._ends.get(core, ANY)
        return found if content > 0 else negated(found) if content else NULL

    @cached_property
    def _ends(self) -> dict[Expr, Signs]:
        """What the cells say, in the form of facts."""
        gaps = (gap for name, cell in self.cells.items() for gap in cell.constraints(variable(name)))
        return dict(reduce(lambda known, gap: known.knowing(*gap), gaps, Region({})).facts)

    def _by_enclosure(self, expr: Expr) -> Signs:
        if not expr.variables:
            return constant_signs(expr)
        with suppress(Indeterminate):
            return signs_of(self.enclosures(SPARE if calculus.has_varying_integral(expr) else COARSE).of(expr))
        return ANY

    def _by_form(self, expr: Expr) -> Signs:
        if is_positive(expr):
            return POSITIVE
        if expr.op == "product":
            return reduce(times, [_of_power(self.signs(base), exponent) for base, exponent in expr.factors])
        if expr.op in KEEPING_SIGN or expr.op == "log":
            return self.signs(expr.args[0] - (1 if expr.op == "log" else 0))
        if expr.op in ("sin", "cos") and expr.variables:  # the sine is positive between 0 and π
            angle = expr.args[0] + (PI / 2 if expr.op == "cos" else 0)
            ends = self.signs(angle) | self.signs(PI - angle)
            return POSITIVE if ends <= POSITIVE else NONNEGATIVE if ends <= NONNEGATIVE else ANY
        if expr.op != "sum":
            return ANY
        found = reduce(plus, [self.signs(term * scale) for term, scale in expr.terms])
        for side in (-1, 1) if len(expr.variables) > 1 else ():
            if bound := self.linear_bound(expr, side):
                found &= plus(constant_signs(bound[0]), frozenset({-side, 0} if bound[1] else {-side}))
        first = expr.args[0]
        if expr.data == (1, -1) and first.op == expr.args[1].op in _INCREASING:
            found &= self.signs(first.args[0] - expr.args[1].args[0])
        for term, scale in expr.terms:
            if term.op in _OPEN_RANGES and not (rest := expr - term * scale).variables and not calculus.integrals(rest):
                ends = frozenset().union(*(constant_signs(rest + end * scale) for end in _OPEN_RANGES[term.op]))
                found &= ANY if ends >= NONZERO else ends - NULL
        return found


def _of_power(base: Signs, exponent: Fraction) -> Signs:
    """Where the power has a value."""
    possible = (base & NONNEGATIVE if exponent.denominator > 1 else base) - (NULL if exponent < 0 else NONE)
    return frozenset(s if exponent % 2 else abs(s) for s in possible)
