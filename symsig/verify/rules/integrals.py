"""The value of integrate(f, low, high): the sum of the improper integrals of its pieces."""

from __future__ import annotations

from collections.abc import Sequence

from symsig.errors import Undecided
from symsig.syntax.scoping import free_variables
from symsig.syntax.terms import Mean, Quantity
from symsig.verify.algebra import calculus, functions, normal_form
from symsig.verify.algebra.expressions import BOUND, ZERO, Expr, combination, expanded, variable
from symsig.verify.algebra.signs import NEGATIVE, POSITIVE
from symsig.verify.bounds.majorants import require_integrable
from symsig.verify.meaning.evaluator import Evaluator, excess, extended_sum, sign_on
from symsig.verify.meaning.regions import Cell, Region
from symsig.verify.rules.moves import require
from symsig.verify.rules.quantities import limit_at, turned


class Integral:
    """On a region of the other variables, where the ends keep their order. `side` is -1 if they are reversed."""

    def __init__(self, term: Quantity | Mean, arguments: Sequence[Expr], region: Region, name: str) -> None:
        if not isinstance(term, Quantity) or term.name != "integrate":
            raise Undecided("this quantity is no integral")
        self.term, self.region, self.name = term, region, name
        self.environment = dict(zip(free_variables(term), arguments, strict=True))
        low, high = map(Evaluator(region, self.environment).of, term.arguments)
        self.side = sign_on(region, excess(high, low))
        require(self.side, "the interval of an integral is empty")
        self.cell = Cell(low, high) if self.side > 0 else Cell(high, low)

    def function(self, tile: Region) -> Expr:
        """On an interval. It has a value there, and so is continuous."""
        return Evaluator(tile, {**self.environment, "x": variable(self.name)}).of(self.term.function) + ZERO

    def value(self, tiles: Sequence[Region], primitives: Sequence[Expr | None]) -> Expr:
        shares = [self.share(tile, primitive) for tile, primitive in zip(tiles, primitives, strict=True)]
        return turned(extended_sum(shares), self.side)

    def share(self, tile: Region, primitive: Expr | None) -> Expr:
        """By the fundamental theorem of calculus, if there is a primitive."""
        function, (low, high, *_) = self.function(tile), tile.cells[self.name]
        if primitive is None:
            body = calculus.substituted(function, {self.name: variable(BOUND)})
            require_integrable("integral", body, low, high, self.region.enclosures())
            return functions.integral("integral", body, low, high)
        tile.require_value(primitive := tile.put(primitive) + ZERO, frozenset({self.name}))
        require(normal_form.is_zero(calculus.derivative(primitive, self.name) - function), "this is not a primitive")
        return extended_sum([self._limit(primitive, high, 1), turned(self._limit(primitive, low, -1), -1)])

    def _limit(self, primitive: Expr, end: Expr, side: int) -> Expr:
        """An asymptote is in one variable, so with others the terms that fade are taken out first."""
        if end.infinity and primitive.variables != {self.name}:
            primitive = combination(pair for pair in expanded(primitive).terms if not self._fades(pair[0], side))
        return limit_at(primitive, self.name, end, side, self.region)

    def _fades(self, term: Expr, side: int) -> bool:
        """Whether it is c·zⁿ·exp(k·z + h), with k·z falling towards this side."""
        moving = [pair for pair in term.factors if self.name in pair[0].variables and pair[0].op != "variable"]
        if len(moving) != 1 or moving[0][0].op != "exp":
            return False
        rate = calculus.derivative(moving[0][0].args[0], self.name) * moving[0][1]
        return self.name not in rate.variables and self.region.signs(rate) == (NEGATIVE if side > 0 else POSITIVE)
