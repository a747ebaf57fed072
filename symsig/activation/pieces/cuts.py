"""Splitting a term into analytic pieces, and checking on the way that it is defined everywhere.

The checks run on the term as it was typed, so `x/x` fails at 0 although sympy would make it 1. A branch of a
conditional is looked at only where it is taken, and a differentiated function only near the values of its argument.
`NoValue` is raised only with a witness: a point or an interval at which a sign is shown to break a rule. A method that
fails raises `Undecided`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

import sympy
from sympy import Expr, S

from symsig.activation.pieces.holes import Hole, NoValue, listed, no_value
from symsig.activation.pieces.oracle import Numbers, Oracle
from symsig.activation.pieces.slopes import one_sided_slope, places
from symsig.activation.pieces.steps import floor_of
from symsig.arithmetic.table import TABLE
from symsig.certified.expressions import constants, opaque
from symsig.certified.expressions.constants import shortened
from symsig.certified.expressions.opaque import inserted
from symsig.certified.expressions.stable_forms import Switch, is_a_size, varies, x
from symsig.certified.piecewise import FEW_OPERANDS, Piece, Piecewise, aligned, combined
from symsig.certified.tails.ends import End
from symsig.certified.tails.oscillation import periodic_profile
from symsig.certified.zeros import roots
from symsig.errors import Undecided
from symsig.language.calls.case_lists import is_gap
from symsig.syntax import terms
from symsig.syntax.terms import Known as Known
from symsig.syntax.terms import Term

_MOST_HOLES = 18
_QUICK = (terms.Number, terms.Name, terms.Comparison)  # at a point, these are sooner worked out than looked up

# The signs of left − right for which a comparison holds.
_HOLDS = {"<": (-1,), "<=": (-1, 0), "==": (0,), "!=": (-1, 1), ">=": (0, 1), ">": (1,)}
_NO_SLOPE = "the function has a kink or jump there, and so no derivative"
_NO_CASE = "no case holds, or the knots of a table do not increase"
_WHOLE_POWERS = "a negative base has only whole powers"


class Cutter:
    """Works on the terms of one source text, which its error messages point into."""

    def __init__(self, source: str, oracle: Oracle | None = None) -> None:
        self._source, self.oracle = source, oracle or Numbers()
        # By the identity of a term, which the first table keeps alive.
        self._known: dict[tuple[int, Expr, Expr], tuple[Term, Piecewise]] = {}
        self._latest: dict[int, Piecewise] = {}
        self._halves: dict[int, tuple[Term, Sequence[Term]]] = {}

    def value(self, term: Term, point: Expr) -> Expr:
        return self.pieces(term, point, point)[0].phi

    def pieces(self, term: Term, left: Expr, right: Expr) -> Piecewise:
        """Consecutive pieces. The points between them are not checked: `value` does that."""
        key = (id(term), left, right)
        if key not in self._known:
            found = self._read_off(term, left) if left == right else None
            self._known[key] = term, Piecewise(found or self._pieces(term, left, right), self.oracle.compare)
            if left != right and not isinstance(term, _QUICK):
                self._latest[id(term)] = self._known[key][1]
        return self._known[key][1]

    def intervals(self, term: Term, left: Expr, right: Expr) -> list[Piece | Hole]:
        """As `pieces`, with a hole for each interval without a value."""
        found: list[Piece | Hole] = []
        pending: list[tuple[Expr, Expr] | Hole] = [(left, right)]
        failures = 0
        while pending:
            if isinstance(item := pending.pop(), Hole):
                found.append(item)
            elif failures > _MOST_HOLES:
                found.append(Hole(*item, "there are too many points without a value", is_shown=False))
            else:
                try:
                    found += self.pieces(term, *item)
                except NoValue as failure:
                    hole, failures = failure.hole, failures + 1
                    pending += [(hole.right, item[1])] if self.oracle.compare(hole.right, item[1]) else []
                    pending += [hole] if hole.left != hole.right else []
                    pending += [(item[0], hole.left)] if self.oracle.compare(item[0], hole.left) else []
        return found

    def _read_off(self, term: Term, point: Expr) -> list[Piece] | None:
        """The value inside a polynomial piece. So a breakpoint costs only the parts of the term that break there."""
        with suppress(Undecided):
            piece = self._latest[id(term)].around(point) if id(term) in self._latest else None
            if piece is not None and piece.phi.is_polynomial(x):
                return [Piece(point, point, inserted(piece.phi, {x: point}))]
        return None

    def _pieces(self, term: Term, left: Expr, right: Expr) -> Iterator[Piece]:
        match term:
            case terms.Number(value):
                yield Piece(left, right, constants.rational(value))
            case Known(constant):
                yield Piece(left, right, constant)
            case terms.Name("x"):
                yield Piece(left, right, left if left == right else x)
            case terms.Name(name):
                yield Piece(left, right, sympy.pi if name == "pi" else self.oracle.parameter(name))
            case terms.Conditional():
                yield from self._branches(term, left, right)
            case terms.Derivative():
                for piece in self.pieces(term.argument, left, right):
                    yield from self._derivative(term, piece)
            case _:
                for a, b, operands in aligned([self.pieces(operand, left, right) for operand in self._operands(term)]):
                    yield from self._operation(term, Piece(a, b, operands[0]), operands)

    def _operands(self, term: Term) -> Sequence[Term]:
        match term:
            case terms.Sum(operands) if len(operands) > FEW_OPERANDS:
                halves = terms.Sum(operands[: len(operands) // 2]), terms.Sum(operands[len(operands) // 2 :])
                return self._halves.setdefault(id(term), (term, halves))[1]
            case terms.Sum(operands) | terms.Product(operands) | terms.Call(_, operands):
                return operands
            case terms.Negation(operand):
                return (operand,)
            case terms.Quotient(first, second) | terms.Power(first, second) | terms.Comparison(_, first, second):
                return first, second
        raise TypeError(f"{term} is not a core term")

    def _operation(self, term: Term, piece: Piece, operands: list[Expr]) -> Iterator[Piece]:
        """`piece` holds the first operand."""
        first, last, chosen = operands[0], operands[-1], self.oracle.chosen
        match term:
            case terms.Sum():
                yield piece.holding(sympy.Add(*operands))
            case terms.Product():
                yield piece.holding(sympy.Mul(*operands))
            case terms.Negation():
                yield piece.holding(-first)
            case terms.Quotient():
                self._require(term, piece.holding(last), (-1, 1), _NO_CASE if is_gap(term) else "it divides by zero")
                yield piece.holding(first / last)
            case terms.Power():
                yield from self._exponential(term, piece, last) if varies(last) else self._power(term, piece, last)
            case terms.Comparison(operator):
                yield from chosen(piece.holding(first - last), lambda sign: S(int(sign in _HOLDS[operator])))
            case terms.Call("abs"):
                yield from chosen(piece, lambda sign: sign * first, kink=True)
            case terms.Call("sign"):
                yield from chosen(piece, S)
            case terms.Call("floor"):
                yield from floor_of(piece, self.oracle, self._source, term.span)
            case terms.Call("max" | "min" as name):
                winner = 1 if name == "max" else -1
                yield from chosen(piece.holding(first - last), lambda sign: first if sign == winner else last, True)
            case terms.Call(name) if TABLE[name].domain == "positive":
                subject = "a logarithm" if name == "log" else name
                self._require(term, piece, (1,), f"{subject} needs a positive argument")
                yield piece.holding(opaque.applied(getattr(sympy, name), first))
            case terms.Call(name) if TABLE[name].domain == "from -1 to 1":
                room = piece.holding((1 - first) * (1 + first))
                for signed in self._require(term, room, (0, 1), f"{name} needs an argument from -1 to 1"):
                    level = first if signed.phi else self.oracle.signs(signed.holding(first))[0].phi
                    yield signed.holding(opaque.applied(getattr(sympy, name), level))
            case terms.Call(name):
                yield piece.holding(opaque.applied(getattr(sympy, name), first))

    def _power(self, term: Term, base: Piece, exponent: Expr) -> Iterator[Piece]:
        """For an exponent without x. Whether it is whole has to be known only where the base is negative."""
        try:
            exponent = self.oracle.as_whole(exponent)
        except Undecided:
            if any(signed.phi < 0 for signed in self.oracle.signs(base)):
                raise
        if exponent.is_Integer:
            if exponent < 0:
                self._require(term, base, (-1, 1), "it divides by zero")
            yield base.holding(base.phi**exponent)
            return
        if not (direction := self.oracle.compare(exponent, S.Zero)):
            yield base.holding(S.One)
            return
        if _has_plain_kinks(base.phi) and self.oracle.compare(exponent, S.One) > 0:
            yield base.holding(base.phi**exponent)  # it is singular only at the kinks, and its slope is bounded there
            return
        need = f"a root or fractional power needs a {'nonnegative' if direction > 0 else 'positive'} base"
        for signed in self._require(term, base, (0, 1) if direction > 0 else (1,), need):
            yield from self.oracle.raised(signed.holding(base.phi), exponent) if signed.phi else [signed]

    def _exponential(self, term: Term, base: Piece, exponent: Expr) -> list[Piece]:
        """A power with x in its exponent. That of a zero base is 0 or 1, or divides by zero."""

        def on(piece: Piece) -> Iterator[Piece]:
            for signed in self.oracle.signs(piece):
                if signed.phi > 0:
                    yield signed.holding(opaque.applied(sympy.exp, exponent * opaque.log(base.phi)))
                elif signed.phi == 0:
                    for part in self._require(term, signed.holding(exponent), (0, 1), "it divides by zero"):
                        yield part.holding(1 - part.phi)
                elif self.oracle.is_constant(signed.holding(exponent)):
                    raise Undecided(f"{_WHOLE_POWERS}, and the exponent {shortened(exponent)} may be whole")
                else:
                    hole = Hole(signed.left, signed.right, _WHOLE_POWERS, has_exceptions=True)
                    raise no_value(hole, self._source, term.span)

        return listed(on, base)

    def _branches(self, term: terms.Conditional, left: Expr, right: Expr) -> Iterator[Piece]:
        for condition in self.pieces(term.condition, left, right):
            for a, b, truth in self.oracle.chosen(condition, lambda sign: S(abs(sign))):
                if not varies(truth):
                    yield from self.pieces(term.then if truth else term.otherwise, a, b)
                    continue
                try:
                    both = [self.pieces(branch, a, b) for branch in (term.then, term.otherwise)]
                except NoValue:
                    raise Undecided(
                        "a condition changes infinitely often, and a branch is not always defined"
                    ) from None
                yield from combined(partial(_blended, truth), both)

    def _derivative(self, term: terms.Derivative, argument: Piece) -> list[Piece]:
        if not varies(argument.phi):
            return [self._slope_at(term, argument)]
        outer = self.intervals(term.function, *self.oracle.reach(argument))

        def on(piece: Piece) -> Iterator[Piece]:
            found = places(piece, [each.right for each in outer[:-1]], self.oracle)
            for a, b, place in found:
                reached = outer[place // 2]
                if place % 2:
                    yield self._slope_at(term, Piece(a, b, reached.right))
                elif isinstance(reached, Hole):
                    for other in () if reached.is_shown else found.pieces[1:]:
                        self.value(term, other.left)  # a witness may lie among the points that were listed
                    raise self._inherited(term, reached, Piece(a, b, piece.phi))
                elif reached.phi.has(Switch):
                    raise Undecided("the derivative of a function with infinitely many kinks is not supported")
                else:
                    yield Piece(a, b, inserted(reached.dphi, {x: piece.phi}))

        return listed(on, argument)

    def _slope_at(self, term: terms.Derivative, argument: Piece) -> Piece:
        """For a constant argument. The difference quotient has to have one finite limit from both sides."""
        point = argument.phi
        try:
            level = self.value(term.function, point)
        except NoValue as failure:
            raise self._inherited(term, failure.hole, argument) from None
        slopes = []
        for end in (End(point, 1), End(point, -1)):
            if isinstance(beside := self._beside(term.function, end), Hole):
                raise self._inherited(term, beside, argument)
            slopes.append(one_sided_slope(beside, end, level, self.oracle))
        if any(slope is sympy.nan or constants.is_infinite(slope) for slope in slopes) or self.oracle.compare(*slopes):
            raise no_value(Hole(argument.left, argument.right, _NO_SLOPE), self._source, term.span)
        return argument.holding(slopes[0])

    def _beside(self, function: Term, end: End) -> Piece | Hole:
        """The piece or hole that has this end. What lies further away does not matter."""
        failure = Undecided(f"could not tell whether a derivative exists at {shortened(end.point)}")
        for low, high in self.oracle.windows(end.point):
            half, nearest = ((low, end.point), -1) if end.side > 0 else ((end.point, high), 0)
            try:
                found = self.intervals(function, *half)[nearest]
            except Undecided as error:
                failure = error
                continue
            if isinstance(found, Piece) or found.is_shown:
                return found
        raise failure

    def _inherited(self, term: terms.Derivative, hole: Hole, piece: Piece) -> Exception:
        """For an argument whose values lie in a hole of the function, or at its edge. Isolated values give no slope."""
        if not hole.is_shown:
            return Undecided(hole.reason)
        return no_value(Hole(piece.left, piece.right, hole.reason), self._source, term.span)

    def _require(self, term: Term, piece: Piece, allowed: tuple[int, ...], need: str) -> list[Piece]:
        """The sign of the expression between its zeros. Raises `NoValue` where it has one that is not allowed."""

        def on(part: Piece) -> Iterator[Piece]:
            found = self.oracle.signs(part)
            for signed in found:
                if signed.phi not in allowed:
                    raise no_value(Hole(signed.left, signed.right, need), self._source, term.span)
            if len(found) > 1 and 0 not in allowed:
                zero = min((signed.right for signed in found[:-1]), key=_distance)
                raise no_value(Hole(zero, zero, need), self._source, term.span)
            yield from found

        return listed(on, piece)


def _has_plain_kinks(expr: Expr) -> bool:
    """Whether it is |u| for a periodic u whose zeros have closed forms. An envelope needs them at a singular point."""
    with suppress(Undecided):
        if is_a_size(expr) and periodic_profile(u := expr.atoms(Switch).pop().args[0]) is not None:
            return not any(zero.has(roots.Root) for zero in roots.zeros(u, S(-64), S(64)))
    return False


def _blended(truth: Expr, then: Expr, otherwise: Expr) -> Expr:
    return truth * then + (1 - truth) * otherwise


def _distance(point: Expr) -> int:
    """Roughly, in bits, from 0. A message names the nearest of several points."""
    return 0 if point.free_symbols else constants.enclose(point).exponent
