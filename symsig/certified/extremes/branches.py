"""A term in x on a bounded range, as expressions without kinks or jumps, read off by the verifier's evaluator.

The range is cut only where something linear changes sign, as at the knots of a table. Any other sign that the evaluator
asks for is tried each way, and becomes a guard of the branch. So |f − p| has two branches, however many zeros it has.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from symsig.arithmetic.interval import Interval
from symsig.errors import Undecided, Undefined
from symsig.syntax import terms
from symsig.syntax.terms import Term
from symsig.verify.algebra import calculus
from symsig.verify.algebra.expressions import ONE, ZERO, Expr, expanded, number, variable
from symsig.verify.algebra.functions import KEEPING_SIGN
from symsig.verify.algebra.signs import ANY, NONE, Signs
from symsig.verify.bounds.enclosures import sign
from symsig.verify.meaning.evaluator import Evaluator, Oracle
from symsig.verify.meaning.regions import Cell, Key, Open, Region

NAME = "x"

_MOST_BRANCHES = 64  # on one interval
_MOST_CUTS = 100_000

Guard = tuple[Expr, Signs]
Guards = tuple[Guard, ...]
Constants = Callable[[terms.Known], Expr]
"""The expression for a number that has been worked out."""


@dataclass(frozen=True, eq=False)
class Branch:
    """The term equals `expr` between `low` and `high`, wherever each guard has one of its signs.

    Without an expression, it has no value there. The ends do not belong to the branch, unless they are equal.
    """

    low: Expr
    high: Expr
    expr: Expr | None
    guards: Guards = ()


class _Reader(Evaluator):
    def __init__(self, oracle: Oracle, point: Expr, constants: Constants) -> None:
        super().__init__(oracle, {NAME: point})
        self._constants = constants

    def _meaning(self, term: Term) -> Expr:
        return self._constants(term) if isinstance(term, terms.Known) else super()._meaning(term)


def value_at(term: Term, point: Expr, constants: Constants) -> Expr:
    """Raises `Undefined` or `Undecided`."""
    return _Reader(_Part(point, point, (), []), point, constants).of(term) + ZERO


def branches(term: Term, low: Expr, high: Expr, constants: Constants, left_out: Sequence[Expr] = ()) -> list[Branch]:
    """Each point of the closed range is in one or more of them, except an end without a value.

    Nor are the points that are `left_out`, which lie in the range, in order.
    """
    found: list[Branch] = []
    stops = [low, *left_out, high]
    pending: list[_Part] = []
    for start, stop in zip(stops[-2::-1], stops[:0:-1], strict=True):
        pending += [_Part(start, stop, (), pending)] if start != stop else []
    cuts: dict[Expr, int] = {}
    while pending:
        part = pending.pop()
        expr = None
        with suppress(Undefined):
            expr = _Reader(part, variable(NAME), constants).of(term) + ZERO
        found.append(Branch(part.low, part.high, expr, part.guards))
        cuts[part.high] = cuts.get(part.high, 0) + 1
        if cuts[part.high] > _MOST_BRANCHES or len(cuts) > _MOST_CUTS:
            raise Undecided("the function has too many cases")
    for point in (low, *cuts):
        try:
            found += [] if point in left_out else [Branch(point, point, value_at(term, point, constants))]
        except Undefined:
            found += [] if point in (low, high) else [Branch(point, point, None)]
    return found


def with_negatives(found: Sequence[Branch]) -> list[Branch]:
    """Their supremum is that of the absolute value."""
    return [*found, *(replace(branch, expr=-branch.expr) for branch in found if branch.expr)]


class _Part:
    """An oracle that always answers, by making its own set of points smaller. What it gives up goes on `pending`."""

    def __init__(self, low: Expr, high: Expr, guards: Guards, pending: list[_Part]) -> None:
        self.low, self.high, self.guards, self._pending = low, high, guards, pending
        self._known: Region | None = None

    @property
    def _region(self) -> Region:
        if self._known is None:
            self._known = Region({} if self.low == self.high else {NAME: Cell(self.low, self.high)})
            for guard in self.guards:
                self._known = self._known.knowing(*guard)
        return self._known

    def value(self, key: Key) -> Expr:
        raise Undecided("a function in which a quantity varies is not supported")

    def span(self, expr: Expr) -> Interval:
        return self._region.span(expr)

    def decide(self, expr: Expr, *classes: Signs) -> int:
        if (found := self._plain_signs(expr)) is None:
            with suppress(Open):
                return self._region.decide(expr, *classes)
            found = self._region.signs(expr)
        for index, signs in enumerate(classes):
            if found <= signs:
                return index
        if not expr.variables or NONE.union(*classes) != ANY:
            raise Undecided("could not tell whether a constant is zero")
        first, *others = (index for index, signs in enumerate(classes) if signs & found)
        for index in others:
            self._pending.append(_Part(self.low, self.high, (*self.guards, (expr, classes[index])), self._pending))
        self.guards, self._known = (*self.guards, (expr, classes[first])), None
        return first

    def _plain_signs(self, expr: Expr) -> Signs | None:
        """The sign of a line. The zeros of any linear factor are cut out on the way."""
        if not expr.variables:
            return None if expr.rational is None else frozenset({sign(expr)})
        if line := _line(expr):
            slope, zero = line
            if _order(zero, self.low) <= 0:
                return frozenset({slope})
            if _order(self.high, zero) > 0:
                self._pending.append(_Part(zero, self.high, self.guards, self._pending))
                self.high, self._known = zero, None
            return frozenset({-slope})
        core = expr.primitive[1]
        if core.op == "product" or core.op in KEEPING_SIGN or core.op == "log":
            for factor in core.args:
                self._plain_signs(factor - 1 if core.op == "log" else factor)
        return None


def _order(first: Expr, second: Expr) -> int:
    a, b = first.rational, second.rational
    return sign(first - second) if a is None or b is None else (a > b) - (a < b)


def _line(expr: Expr) -> tuple[int, Expr] | None:
    """The sign of the slope and the zero, if the expression is linear."""
    x = variable(NAME)
    if expr.op == "sum" and expr.args == (x, ONE):
        return 1 if expr.data[0] > 0 else -1, number(-expr.data[1] / expr.data[0])
    if all(term == x or not term.variables for term, _ in expr.terms):
        slope = dict(expr.terms)[x]
        return 1 if slope > 0 else -1, x - expr * (1 / slope)
    parts = [part for part in expr.nodes() if part.variables]
    if len(parts) > 12 or any(part.op not in ("sum", "product", "variable") for part in parts):
        return None
    rate = calculus.derivative(expr, NAME)
    if rate.variables or any(part.variables for part, _ in calculus.conditions(expr)) or not (side := sign(rate)):
        return None
    return side, expanded(-calculus.substituted(expr, {NAME: ZERO}) / rate)
