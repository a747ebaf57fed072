"""The value of a quantity or mean, from the pieces of its function. docs/definitions.md has the definitions."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property, reduce
from itertools import pairwise
from typing import NamedTuple

from symsig.errors import Undecided, Undefined
from symsig.language.names.moments import MOMENTS
from symsig.syntax.scoping import free_variables
from symsig.syntax.terms import Mean, Quantity
from symsig.verify.algebra import calculus, functions
from symsig.verify.algebra.expressions import BOUND, ZERO, Expr, exp, expanded, infinity, node, total, variable
from symsig.verify.algebra.signs import NONNEGATIVE, NONPOSITIVE, NONZERO, NULL, POSITIVE
from symsig.verify.bounds.majorants import require_integrable
from symsig.verify.meaning.evaluator import Evaluator
from symsig.verify.meaning.regions import LINE, Cell, Region
from symsig.verify.tails import approach

_G = variable(BOUND)
_HIGHEST_DEGREE = 60


class Piece(NamedTuple):
    """The function on an open interval, which `region` has for the variable."""

    region: Region
    cell: Cell
    expr: Expr


class Subject:
    """One quantity, on a region of the other variables. Its function is one of the new variable `name`."""

    def __init__(
        self, term: Quantity | Mean, arguments: Sequence[Expr], region: Region, name: str, law: tuple[Expr, Expr]
    ) -> None:
        """`law` is the shift and the scale of a mean. A moment has its own."""
        self.term, self.region, self.name, self._law = term, region, name, law
        self.environment: Mapping[str, Expr] = dict(zip(free_variables(term), arguments, strict=True))
        self.kind = term.name if isinstance(term, Quantity) else "mean"
        self.is_mean = self.kind == "mean" or self.kind in MOMENTS
        self.exponent = Fraction(1, MOMENTS[self.kind].root if self.kind in MOMENTS else 1)
        if self.kind in ("C", "kernel", "integrate"):
            raise Undecided(f"the verifier does not work out {self.kind} in this way")

    @cached_property
    def _arguments(self) -> list[Expr]:
        parts = self.term.arguments if isinstance(self.term, Quantity) else ()
        return [Evaluator(self.region, self.environment).of(part) for part in parts]

    @cached_property
    def law(self) -> tuple[Expr, Expr]:
        shift, scale = self._law if self.kind == "mean" else ([*self._arguments, ZERO][1], self._arguments[0])
        for part in (shift, scale):
            self.region.require_value(part + ZERO)  # the sum refuses an infinity
        Evaluator(self.region, {}).require(scale, POSITIVE, "σ is a standard deviation, and must be positive")
        return shift, scale

    @cached_property
    def cell(self) -> Cell:
        if self.is_mean:
            return LINE
        low, high = self._arguments or LINE[:2]
        is_empty = low.infinity > 0 or high.infinity < 0
        if is_empty or (not (low.infinity or high.infinity) and self.region.decide(high - low, POSITIVE, NONPOSITIVE)):
            raise Undecided("the interval of an extreme is empty")
        return Cell(low, high)

    def function(self, tile: Region) -> Expr:
        """On an interval, or at a point. Single points do not matter under E[...]."""
        z = tile.put(variable(self.name))
        environment = {name: tile.put(value) for name, value in self.environment.items()}
        if isinstance(self.term, Mean):
            if self.name in tile.fixed:
                return ZERO
            return Evaluator(tile, {**environment, "G": (z - self.law[0]) / self.law[1]}).of(self.term.body) + ZERO
        expr = Evaluator(tile, {**environment, "x": z}).of(self.term.function) + ZERO
        if self.name in tile.cells and (self.kind not in MOMENTS or MOMENTS[self.kind].order):
            tile.require_value(expr, frozenset({self.name}))
            if self.kind in ("sup", "inf", "lipschitz", "tv"):
                self._trend(Piece(tile, tile.cells[self.name], self._watched(expr)))
        return expr

    def _watched(self, expr: Expr) -> Expr:
        """What has to be monotone on each piece."""
        return expr if self.kind in ("sup", "inf") else calculus.derivative(expr, self.name)

    def _trend(self, piece: Piece) -> int:
        return 1 - 2 * piece.region.decide(calculus.derivative(piece.expr, self.name), NONNEGATIVE, NONPOSITIVE)

    def value(self, tiles: Sequence[Region], closed: bool) -> Expr:
        """`tiles` are the intervals and the points between them, in order."""
        levels = [self.function(tile) for tile in tiles[1::2]]
        if self.is_mean:
            return total(self._integral(piece, closed) for piece in self.integrands(tiles)) ** self.exponent
        pieces = self._pieces(tiles)
        if self.kind in ("alpha_plus", "alpha_minus"):
            side = 1 if self.kind == "alpha_plus" else -1
            far = pieces[-1 if side > 0 else 0]
            return self._limit(far._replace(expr=far.expr / variable(self.name)), side)

        first, last = map(self._at_end, self.cell[:2])
        watched = [piece._replace(expr=self._watched(piece.expr)) for piece in pieces]
        limits = [(self._limit(piece, -1), self._limit(piece, 1)) for piece in watched]
        ends = [limit for pair in limits for limit in pair]
        if self.kind in ("sup", "inf"):
            side = 1 if self.kind == "sup" else -1
            return turned(self._largest(turned(c, side) for c in (*ends, *levels, first, last) if c), side)
        if any(limit.infinity for limit in ends):
            return infinity(1)
        if self.kind == "tv":
            jumps = (self._largest([after[0] - before[1], before[1] - after[0]]) for before, after in pairwise(limits))
            rises = ((b - a) * self._trend(piece) for piece, (a, b) in zip(watched, limits, strict=True))
            return total([*rises, *jumps])
        for piece, around in zip(pieces, pairwise([first, *levels, last]), strict=True):
            for side, level in zip((-1, 1), around, strict=True):
                if level and self.region.decide(self._limit(piece, side) - level, NULL, NONZERO):
                    return infinity(1)  # no function with a jump is Lipschitz
        return self._largest(limit * side for limit in ends for side in (1, -1))

    def _at_end(self, end: Expr) -> Expr | None:
        """A finite end belongs to the interval. For sup and inf, it is left out if the function has no value there."""
        try:
            return (
                None if end.infinity else self.function(self.region.with_variable(self.name, LINE).at(self.name, end))
            )
        except Undefined:
            if self.kind not in ("sup", "inf"):
                raise
        return None

    def _limit(self, piece: Piece, side: int) -> Expr:
        return limit_at(piece.expr, self.name, piece.cell.end(side), side, self.region)

    def _largest(self, candidates: Iterable[Expr]) -> Expr:
        def larger(first: Expr, second: Expr) -> Expr:
            if first.infinity or second.infinity:
                return first if first.infinity > second.infinity else second
            signs = self.region.signs(first - second)
            return first if signs <= NONNEGATIVE else second if signs <= NONPOSITIVE else node("max", first, second)

        return reduce(larger, dict.fromkeys(candidates))

    def _pieces(self, tiles: Sequence[Region]) -> list[Piece]:
        return [Piece(tile, tile.cells[self.name], self.function(tile)) for tile in tiles[::2]]

    def integrands(self, tiles: Sequence[Region]) -> Iterator[Piece]:
        """What a mean or moment averages."""
        for piece in self._pieces(tiles):
            if row := MOMENTS.get(self.kind):
                slope = calculus.derivative(piece.expr, self.name) if row.order else None
                piece = piece._replace(expr=row.integrand(piece.expr, slope, variable(self.name), *self.law))
            yield piece

    def _integral(self, piece: Piece, closed: bool) -> Expr:
        shift, scale = self.law
        body = calculus.substituted(piece.expr, {self.name: shift + scale * _G})
        low, high = (end if end.infinity else (end - shift) / scale for end in piece.cell[:2])
        require_integrable("gaussian", body, low, high, self.region.enclosures())
        return (_integrated(body, low, high) if closed else None) or functions.integral("gaussian", body, low, high)


def limit_at(expr: Expr, name: str, end: Expr, side: int, region: Region) -> Expr:
    """From inside an interval on which the expression has a value. `region` is that of the other variables."""
    if name not in expr.variables:
        return expr

    def at_end(part: Expr) -> Expr:
        return calculus.substituted(part, {name: end})

    parts = (part for part, _ in calculus.conditions(expr) if name in part.variables)
    is_plain = not end.infinity and not calculus.has_varying_integral(expr)
    if is_plain and all(region.signs(at_end(part)) <= NONZERO for part in parts):
        return at_end(expr)
    return approach.limit(expr, name, end, side)


def turned(value: Expr, side: int) -> Expr:
    return infinity(value.infinity * side) if value.infinity else value * side


def _integrated(body: Expr, low: Expr, high: Expr) -> Expr | None:
    """The integral of Σ c·gⁿ·exp(k·g + h) against the density, or None for another integrand."""
    if any(BOUND in part.variables and part.op not in ("variable", "sum", "product", "exp") for part in body.nodes()):
        return None
    shares = []
    for term, scale in expanded(body).terms:
        powers = dict(term.factors)
        degree = powers.get(_G, Fraction(0))
        exponent = next((base.args[0] for base in powers if base.op == "exp"), ZERO)
        rate = calculus.derivative(exponent, BOUND)
        front = term / (_G**degree * exp(exponent)) * exp(expanded(exponent - rate * _G)) * scale
        if BOUND in front.variables | rate.variables or degree.denominator > 1 or not 0 <= degree <= _HIGHEST_DEGREE:
            return None
        shares.append(front * _tilted_moment(degree.numerator, rate, low, high))
    return total(shares)


def _tilted_moment(degree: int, rate: Expr, low: Expr, high: Expr) -> Expr:
    """Iₙ = ∫ gⁿ·exp(k·g)·density. By parts, Iₙ = k·Iₙ₋₁ + (n − 1)·Iₙ₋₂ − [gⁿ⁻¹·exp(k·g)·density]."""
    moved = (end if end.infinity else end - rate for end in (low, high))
    before, moment = ZERO, exp(rate**2 / 2) * functions.mass(*moved)
    for n in range(1, degree + 1):
        ends = ((end, side) for end, side in ((low, -1), (high, 1)) if not end.infinity)
        edge = total(end ** (n - 1) * exp(rate * end) * functions.density(end) * side for end, side in ends)
        before, moment = moment, rate * moment + before * (n - 1) - edge
    return moment
