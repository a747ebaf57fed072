"""Splitting a term into analytic parts, and checking on the way that it is defined everywhere.

The checks run on the term as it was typed, so `x/x` fails at 0 although sympy would make it 1. A branch of a
conditional is looked at only where it is taken.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cmp_to_key, partial
from itertools import pairwise
from typing import NamedTuple

import sympy
from sympy import Expr, S

from symsig.certified.expressions import constants
from symsig.certified.expressions.constants import compare, shortened
from symsig.certified.expressions.stable_forms import Switch, varies, x
from symsig.certified.smooth import smooth
from symsig.certified.tails.ends import End
from symsig.certified.zeros import roots
from symsig.errors import DomainError, Undecided
from symsig.syntax import terms
from symsig.syntax.terms import Term

_WINDOW = 16  # how far to look for a zero, to report, of an expression that may have infinitely many

# The signs of left − right for which a comparison holds.
_HOLDS = {"<": (-1,), "<=": (-1, 0), "==": (0,), "!=": (-1, 1), ">=": (0, 1), ">": (1,)}


class Part(NamedTuple):
    """An expression on an open interval or, where `left` equals `right`, a constant at that point."""

    left: Expr
    right: Expr
    expr: Expr


@dataclass(frozen=True)
class Known(Term):
    """An exact constant that was worked out elsewhere."""

    value: Expr


class NoValue(DomainError):
    """`where` is the point or open interval without a value, and `need` says what is wrong there."""

    where: Part
    need: str


class Cutter:
    """Works on the terms of one source text, which its error messages point into."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._known: dict[tuple[int, Expr, Expr], tuple[Term, list[Part]]] = {}

    def value(self, term: Term, point: Expr) -> Expr:
        return self.parts(term, point, point)[0].expr

    def parts(self, term: Term, left: Expr, right: Expr) -> list[Part]:
        """Consecutive parts. The points between them are not checked: `value` does that."""
        key = (id(term), left, right)
        if key not in self._known:
            self._known[key] = term, list(self._parts(term, left, right))
        return self._known[key][1]

    def _parts(self, term: Term, left: Expr, right: Expr) -> Iterator[Part]:
        match term:
            case terms.Number(value):
                yield Part(left, right, constants.rational(value))
            case Known(constant):
                yield Part(left, right, constant)
            case terms.Name("x"):
                yield Part(left, right, left if left == right else x)
            case terms.Name("pi"):
                yield Part(left, right, sympy.pi)
            case terms.Conditional():
                yield from self._branches(term, left, right)
            case terms.Derivative():
                for part in self.parts(term.argument, left, right):
                    yield from self._derivative(term, part)
            case _:
                for a, b, operands in aligned([self.parts(operand, left, right) for operand in _operands(term)]):
                    yield from self._operation(term, a, b, operands)

    def _operation(self, term: Term, a: Expr, b: Expr, operands: list[Expr]) -> Iterator[Part]:
        first, last = operands[0], operands[-1]
        match term:
            case terms.Sum():
                yield Part(a, b, sympy.Add(*operands))
            case terms.Product():
                yield Part(a, b, sympy.Mul(*operands))
            case terms.Negation():
                yield Part(a, b, -first)
            case terms.Quotient():
                self._require(term, Part(a, b, last), (-1, 1), "it divides by zero")
                yield Part(a, b, first / last)
            case terms.Power():
                yield from self._power(term, Part(a, b, first), last)
            case terms.Comparison(operator):
                yield from _by_sign(Part(a, b, first - last), lambda sign: S(int(sign in _HOLDS[operator])))
            case terms.Call("abs"):
                yield from _by_sign(Part(a, b, first), lambda sign: sign * first, kink=True)
            case terms.Call("sign"):
                yield from _by_sign(Part(a, b, first), S)
            case terms.Call("max" | "min" as name):
                winner = 1 if name == "max" else -1
                yield from _by_sign(Part(a, b, first - last), lambda sign: first if sign == winner else last, kink=True)
            case terms.Call("log"):
                self._require(term, Part(a, b, first), (1,), "a logarithm needs a positive argument")
                yield Part(a, b, sympy.log(first))
            case terms.Call("asin"):
                room = Part(a, b, (1 - first) * (1 + first))
                for part in self._require(term, room, (0, 1), "asin needs an argument from -1 to 1"):
                    level = constants.sign(self._sample(part._replace(expr=first))) if part.expr == 0 else first
                    yield part._replace(expr=sympy.asin(level))
            case terms.Call(name):
                yield Part(a, b, getattr(sympy, name)(first))

    def _sample(self, part: Part) -> Expr:
        if not varies(part.expr):
            return part.expr
        return part.expr.xreplace({x: constants.rational(roots.interior_point(part.left, part.right))})

    def _power(self, term: Term, base: Part, exponent: Expr) -> Iterator[Part]:
        if varies(exponent):
            self._require(term, base, (1,), "a power with x in its exponent needs a positive base")
            yield base._replace(expr=sympy.exp(exponent * sympy.log(base.expr)))
        elif exponent.is_Integer:
            if exponent < 0:
                self._require(term, base, (-1, 1), "it divides by zero")
            yield base._replace(expr=base.expr**exponent)
        else:
            positive = constants.sign(exponent) > 0
            need = f"a root or fractional power needs a {'nonnegative' if positive else 'positive'} base"
            for part in self._require(term, base, (0, 1) if positive else (1,), need):
                inner, power = base.expr.as_base_exp()
                if part.expr == 0:
                    yield part
                elif power.is_Integer and power % 2 == 0 and varies(inner):  # √(u²) = |u|
                    for size in _by_sign(part._replace(expr=inner), partial(sympy.Mul, inner), kink=True):
                        yield size._replace(expr=size.expr ** (power * exponent))
                else:
                    yield part._replace(expr=base.expr**exponent)

    def _branches(self, term: terms.Conditional, left: Expr, right: Expr) -> Iterator[Part]:
        for condition in self.parts(term.condition, left, right):
            for a, b, truth in _by_sign(condition, lambda sign: S(abs(sign))):
                if not varies(truth):
                    yield from self.parts(term.then if truth else term.otherwise, a, b)
                    continue
                try:
                    both = [self.parts(branch, a, b) for branch in (term.then, term.otherwise)]
                except DomainError:
                    raise Undecided(
                        "a condition changes infinitely often, and a branch is not always defined"
                    ) from None
                for low, high, (then, otherwise) in aligned(both):
                    yield Part(low, high, truth * then + (1 - truth) * otherwise)

    def _derivative(self, term: terms.Derivative, argument: Part) -> Iterator[Part]:
        if not varies(argument.expr):
            yield argument._replace(expr=self._slope_at(term, argument))
            return
        span = (argument.left, argument.right) if argument.expr == x else (-sympy.oo, sympy.oo)
        outer = self.parts(term.function, *span)
        if any(part.expr.has(Switch) for part in outer):
            raise Undecided("the derivative of a function with infinitely many kinks is not supported")
        sides = [list(_signed(argument._replace(expr=argument.expr - part.right))) for part in outer[:-1]]
        for a, b, signs in aligned([[argument], *sides]):
            index = signs[1:].count(S.One)
            if 0 in signs[1:]:
                yield Part(a, b, self._slope_at(term, Part(a, b, outer[index].right)))
            else:
                yield Part(a, b, sympy.diff(outer[index].expr, x).xreplace({x: argument.expr}))

    def _slope_at(self, term: terms.Derivative, argument: Part) -> Expr:
        """The derivative exists if the function is continuous there and the slopes on both sides have one limit."""
        point, level = argument.expr, self.value(term.function, argument.expr)
        step = sympy.Rational(1, 1 << 20)
        near = self.parts(term.function, point - step, point)[-1], self.parts(term.function, point, point + step)[0]
        slopes = []
        for part, side in zip(near, (1, -1), strict=True):
            function = smooth(part.expr)
            limits = function.limit(End(point, side)), function.derivative.limit(End(point, side))
            if any(limit is sympy.nan for limit in limits):
                raise Undecided(f"could not tell whether a derivative exists at {shortened(point)}")
            slopes.append(None if compare(limits[0], level) or constants.is_infinite(limits[1]) else limits[1])
        if None in slopes or compare(*slopes):
            raise self._error(term, argument, "the function has a kink or jump there, and so no derivative")
        return slopes[0]

    def _require(self, term: Term, part: Part, allowed: tuple[int, ...], need: str) -> list[Part]:
        """The sign of the expression between its zeros. Raises `DomainError` where it has one that is not allowed."""
        try:
            found = list(_signed(part))
        except roots.Oscillating:
            # That it stays in the domain is not enough: each touch of the edge is a kink, as in asin(sin(x)).
            self._require(term, _window(part), allowed, need)
            raise Undecided("could not show that the formula is defined far out") from None
        for signed in found:
            if signed.expr not in allowed:
                raise self._error(term, signed, need)
        if len(found) > 1 and 0 not in allowed:
            zero = min((signed.right for signed in found[:-1]), key=lambda point: constants.enclose(point).exponent)
            raise self._error(term, Part(zero, zero, S.Zero), need)
        return found

    def _error(self, term: Term, where: Part, need: str) -> DomainError:
        left, right = shortened(where.left), shortened(where.right)
        if where.left == where.right:
            place, advice = f"at x = {left}", f"Give it a value there, as in: ... if x != {left} else 0"
        else:
            finite = [not constants.is_infinite(point) for point in (where.left, where.right)]
            ranges = {(1, 1): f"{left} < x < {right}", (1, 0): f"x > {left}", (0, 1): f"x < {right}"}
            place = f"for {ranges.get((finite[0], finite[1]), 'any x')}"
            advice = "An activation needs a value at every x: use abs, max or a conditional, as in: ... if x > 0 else 0"
        error = NoValue(f"The formula is not defined {place}: {need}. {advice}", self._source, term.span)
        error.where, error.need = where, need
        return error


def _window(part: Part) -> Part:
    """A part of the interval that stays away from its ends."""
    middle = constants.rational(roots.interior_point(part.left, part.right))
    left, right = (
        middle + side * _WINDOW if constants.is_infinite(end) else end + (middle - end) / _WINDOW
        for end, side in ((part.left, -1), (part.right, 1))
    )
    if part.expr.has(Switch):
        raise Undecided("could not show that the formula is defined between its infinitely many kinks")
    return Part(left, right, part.expr)


def _operands(term: Term) -> Sequence[Term]:
    match term:
        case terms.Sum(operands) | terms.Product(operands) | terms.Call(_, operands):
            return operands
        case terms.Negation(operand):
            return (operand,)
        case terms.Quotient(first, second) | terms.Power(first, second) | terms.Comparison(_, first, second):
            return first, second
    raise TypeError(f"{term} is not a closed core term")


def _signed(part: Part) -> Iterator[Part]:
    if not varies(part.expr):
        yield part._replace(expr=S(constants.sign(part.expr)))
    else:
        yield from (Part(a, b, S(sign)) for a, b, sign in roots.sign_changes(part.expr, part.left, part.right))


def _by_sign(part: Part, choice: Callable[[int], Expr], kink: bool = False) -> Iterator[Part]:
    """`choice` of the sign of the expression. With `kink`, the choices agree where the expression is zero."""
    try:
        yield from [signed._replace(expr=choice(int(signed.expr))) for signed in _signed(part)]
        return
    except Undecided as failure:
        if not (isinstance(failure, roots.Oscillating) or (kink and part.left == part.right)):
            raise
    with suppress(Undecided):
        if kink and varies(part.expr) and len(taken := roots.signs_taken(smooth(part.expr), *part[:2])) == 1:
            yield part._replace(expr=choice(taken.pop()))
            return
    # The polynomial in the sign s that takes each choice at s = −1, 0, 1.
    sign, odd, even = Switch(part.expr), (choice(1) - choice(-1)) / 2, (choice(1) + choice(-1)) / 2
    yield part._replace(expr=odd * sign + (even if kink else choice(0) + (even - choice(0)) * sign**2))


def aligned(operands: list[list[Part]]) -> Iterator[tuple[Expr, Expr, list[Expr]]]:
    """The common refinement of several divisions of one interval, with each operand's expression."""
    owners: dict[Expr, list[int]] = {}
    for index, parts in enumerate(operands):
        for part in parts[:-1]:
            owners.setdefault(part.right, []).append(index)
    cuts: list[tuple[Expr, list[int]]] = [(operands[0][0].left, [])]
    for point in sorted(owners, key=cmp_to_key(compare)):
        if compare(cuts[-1][0], point):
            cuts.append((point, []))
        cuts[-1][1].extend(owners[point])
    cuts.append((operands[0][-1].right, []))

    position = [0] * len(operands)
    for (left, advancing), (right, _) in pairwise(cuts):
        for index in advancing:
            position[index] += 1
        yield left, right, [parts[index].expr for parts, index in zip(operands, position, strict=True)]
