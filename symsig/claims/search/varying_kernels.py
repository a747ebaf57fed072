"""A kernel that varies, by Mehler's formula: Σ aₙ·bₙ·cⁿ, over the Hermite coefficients of its two factors.

By Parseval's identity, the aₙ² that are left out add up to what the others leave of E[f²].
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import NamedTuple

from symsig.arithmetic.interval import ENTIRE, NONNEGATIVE, ONE, ZERO, Interval
from symsig.arithmetic.models import Model
from symsig.claims.search import tilings
from symsig.claims.search.signs.rewritings import fresh_name
from symsig.syntax.scoping import free_variables
from symsig.syntax.terms import Derivative, Quantity
from symsig.verify.algebra import calculus, functions, signs
from symsig.verify.algebra.expressions import BOUND, Expr, total, variable
from symsig.verify.bounds.majorants import require_integrable
from symsig.verify.meaning.evaluator import Evaluator
from symsig.verify.meaning.regions import LINE, Region


class Part(NamedTuple):
    """f(σG) for low < G < high."""

    body: Expr
    low: Expr
    high: Expr


Factor = tuple[Part, ...]


def moment(factor: Factor, power: int) -> Expr:
    return total(functions.integral("gaussian", body**power, low, high) for body, low, high in factor)


@dataclass(frozen=True)
class Kernel:
    """Both factors are shown to have a finite second moment, and so the kernel is finite."""

    first: Factor
    second: Factor
    c: Expr

    def at(self, c: Expr) -> Expr | None:
        """In plain means, at a correlation where it is made of them."""
        if c.rational == 0:
            return moment(self.first, 1) * moment(self.second, 1)
        return moment(self.first, 2) if c.rational == 1 and self.first == self.second else None

    @property
    def variables(self) -> frozenset[str]:
        """Those of the factors."""
        return frozenset().union(*(expr.variables for part in (*self.first, *self.second) for expr in part)) - {BOUND}


def law_of(term: Quantity, evaluator: Evaluator) -> tuple[Expr, Expr, Expr]:
    sigma1, sigma2, c = (evaluator.of(argument) + 0 for argument in term.arguments)
    for sigma in (sigma1, sigma2):
        evaluator.require(sigma, signs.POSITIVE, "σ is a standard deviation, and must be positive")
    for side in (1, -1):
        evaluator.require(1 + c * side, signs.NONNEGATIVE, "c is a correlation, and lies from -1 to 1")
    return sigma1, sigma2, c


def kernel_of(term: Quantity, answer: tilings.Answer, arguments: Sequence[Expr], region: Region) -> Kernel:
    """Raises `Open` or `Unvalued` for what has to be settled first."""
    environment, name = dict(zip(free_variables(term), arguments, strict=True)), fresh_name("z", region)
    *sigmas, c = law_of(term, Evaluator(region, environment))

    def function(tile: Region) -> Expr | None:
        if name in tile.fixed and isinstance(term.function, Derivative):  # it needs no value at a kink
            return None
        return Evaluator(tile, {**environment, "x": tile.put(variable(name))}).of(term.function) + 0

    tiles = [tile.region for tile in tilings.tiled(name, LINE, region, function, answer)[::2]]

    def part(tile: Region, sigma: Expr) -> Part:
        body = calculus.substituted(function(tile) or total(()), {name: sigma * variable(BOUND)})
        low, high = (end if end.infinity else end / sigma for end in tile.cells[name][:2])
        require_integrable("gaussian", body**2, low, high, region.enclosures())
        return Part(body, low, high)

    first, second = (tuple(part(tile, sigma) for tile in tiles) for sigma in sigmas)
    return Kernel(first, second, c)


class Series(NamedTuple):
    """On a box. The products aₙ·bₙ, and an enclosure of any sum of the later ones with weights from 0 to 1."""

    products: list[Model]
    rest: Interval

    def value(self, c: Model) -> Model:
        found = reduce(lambda higher, term: higher * c + term, reversed(self.products))
        return found + c.constant(self.left_out(c.range()))

    def left_out(self, c: Interval) -> Interval:
        """For |c| <= 1. Below 0 the later powers have either sign."""
        bound = self.rest * abs(c).upper ** len(self.products)
        return bound if c.weak_sign > 0 else bound.hull(-bound)

    def slope(self, c: Interval) -> Interval:
        """In c, for equal factors. From n = N on, n·cⁿ⁻¹ is not negative if c is not, and falls if also c <= 1/2."""
        if c.weak_sign <= 0:
            return ENTIRE
        count, found = len(self.products), ZERO
        for n in reversed(range(1, count)):
            found = found * c + self.products[n].range() * n
        is_small = (c * 2).below(ONE)
        return found + self.rest * (c ** (count - 1) * count if is_small else NONNEGATIVE)


def series(kernel: Kernel, coefficients: Callable[[Factor], list[Model]], model: Callable[[Expr], Model]) -> Series:
    """It has as many terms as both factors have coefficients."""

    def rest(factor: Factor, known: Sequence[Model]) -> Interval:
        return abs((model(moment(factor, 2)) - reduce(add, (a * a for a in known))).range().upper)

    first = coefficients(kernel.first)
    if kernel.first == kernel.second:
        return Series([a * a for a in first], rest(kernel.first, first).hull(ZERO))
    second = coefficients(kernel.second)
    products = [a * b for a, b in zip(first, second, strict=False)]
    most = (rest(kernel.first, first[: len(products)]) * rest(kernel.second, second[: len(products)])).sqrt()
    return Series(products, most.hull(-most))
