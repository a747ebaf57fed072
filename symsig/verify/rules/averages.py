"""A combination of Gaussian integrals as one mean, which has the sign of the even part of its integrand."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from symsig.errors import Undecided
from symsig.verify.algebra import calculus
from symsig.verify.algebra.expressions import BOUND, ZERO, Expr, expanded, infinity, node, total, variable
from symsig.verify.algebra.functions import density
from symsig.verify.algebra.signs import ANY, NEGATIVE, NONPOSITIVE, NONZERO, NULL, POSITIVE, Signs
from symsig.verify.meaning.regions import Cell, Region
from symsig.verify.rules.steps import Primitive

HALF_LINE = Cell(ZERO, infinity(1))

_G = variable(BOUND)


class Share(NamedTuple):
    """A term of the integrand, for low < G < high."""

    body: Expr
    low: Expr
    high: Expr


def shares(expr: Expr, integrals: Sequence[Expr], primitives: Sequence[Primitive], region: Region) -> list[Share]:
    """Terms whose means add up to the expression. What does not depend on G is its own mean."""
    found, constant = [], []
    for term, scale in expanded(expr).terms:
        atom = next((base for base, n in term.factors if n == 1 and base.op == "gaussian" and base in integrals), None)
        if atom:
            found.append(Share(term / atom * scale * atom.args[0], *atom.args[1:]))
        else:
            constant.append(term * scale)
    for primitive in primitives:
        function, low, high = primitive.function, region.put(primitive.low), region.put(primitive.high)
        if not function.variables <= {BOUND, *region.cells}:
            raise Undecided("a primitive has a variable that is not in the claim")
        body = calculus.derivative(function, BOUND) - _G * function
        for part in (low, high, node("gaussian", function, low, high)):
            region.require_value(part)
        for part in (function, body):
            region.require_integrand("gaussian", part, low, high)
        ends = ((end, side) for end, side in ((low, 1), (high, -1)) if not end.infinity)
        constant += [calculus.substituted(function, {BOUND: end}) * density(end) * side for end, side in ends]
        found.append(Share(body, low, high))
    return [*found, Share(total(constant), infinity(-1), infinity(1))]


def even_part(terms: Sequence[Share], scale: Expr, name: str, tile: Region) -> Expr:
    """h(G) + h(−G) on an interval of z = scale·G, where no term begins or ends."""
    if tile.decide(scale, POSITIVE, NONPOSITIVE):
        raise Undecided("the scale of a mean is not positive")
    z = variable(name)

    def is_beyond(side: int, end: Expr) -> bool:
        """Whether side·G lies above the end."""
        return end.infinity < 0 if end.infinity else not tile.decide(z * side - end * scale, POSITIVE, NEGATIVE)

    present = (
        (body, side) for body, a, b in terms for side in (1, -1) if is_beyond(side, a) and not is_beyond(side, b)
    )
    return total(calculus.substituted(body, {BOUND: z * side / scale}) for body, side in present)


def mean_signs(tiles: Sequence[Signs]) -> Signs:
    """The mean of a function of one weak sign has that sign, strictly if the function does on some interval."""
    signs = frozenset().union(*tiles)
    if signs >= NONZERO:
        return ANY
    return signs - NULL if any(0 not in tile for tile in tiles) else signs
