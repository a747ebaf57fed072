"""The pieces of a function whose parameters have no values, within one case of the parameters.

As for numbers, the domain is checked on the term as it was typed. Where the order of two breakpoints, or a sign that
the domain needs, depends on the parameters, `Split` asks for a finer case.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

import sympy
from sympy import Expr, S, oo

from symsig.activation.pieces.structure import Breakpoint, Piece, Structure
from symsig.certified.expressions import constants
from symsig.certified.expressions.stable_forms import varies, x
from symsig.errors import DomainError
from symsig.exact.algebra.facts import Facts
from symsig.exact.algebra.forms import NoClosedForm, Stretch
from symsig.exact.pieces import end_limits, sign_charts
from symsig.syntax import terms
from symsig.syntax.terms import Term
from symsig.syntax.traversal import children

_RELATIONS = {"<": sympy.Lt, "<=": sympy.Le, "==": sympy.Eq, "!=": sympy.Ne, ">=": sympy.Ge, ">": sympy.Gt}


def parameter(name: str) -> sympy.Symbol:
    return sympy.Symbol(name, real=True)


@lru_cache(maxsize=128)
def structure_in(term: Term, facts: Facts) -> Structure:
    """Raises `DomainError` if the core term lacks a value somewhere in this case."""
    cutter = _Cutter(facts)
    first, *others = cutter.parts(term, -oo, oo)
    pieces, values = [Piece(*first)], []
    for left, right, expr in others:
        value = cutter.parts(term, left, left)[0][2]
        same = expr == pieces[-1].phi and sympy.expand(expr.xreplace({x: left}) - value) == 0
        if same and end_limits.is_regular(expr, left, facts):
            pieces[-1] = Piece(pieces[-1].left, right, expr)
        else:
            pieces.append(Piece(left, right, expr))
            values.append(value)
    joins = (Breakpoint(*pair, value) for pair, value in zip(pairwise(pieces), values, strict=True))
    return Structure(tuple(pieces), tuple(joins))


class _Cutter:
    """A stretch with equal ends is a point, where x has that value."""

    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._known: dict[tuple[int, Expr, Expr], list[Stretch]] = {}

    def parts(self, term: Term, left: Expr, right: Expr) -> list[Stretch]:
        key = (id(term), left, right)
        if key not in self._known:
            self._known[key] = list(self._parts(term, left, right))
        return self._known[key]

    def _parts(self, term: Term, left: Expr, right: Expr) -> Iterator[Stretch]:
        match term:
            case terms.Number(value):
                yield left, right, constants.rational(value)
            case terms.Name(name):
                symbol = {"x": left if left == right else x, "pi": sympy.pi}.get(name)
                yield left, right, parameter(name).xreplace(dict(self._facts.fixed)) if symbol is None else symbol
            case terms.Conditional(condition, then, otherwise):
                for part in self.parts(condition, left, right):
                    for a, b, sign in self._signs(part):
                        yield from self.parts(then if sign else otherwise, a, b)
            case terms.Derivative():
                yield from self._derivative(term, left, right)
            case _:
                divisions = [self.parts(operand, left, right) for operand in children(term)]
                for a, b, operands in sign_charts.aligned(divisions, left, right, self._facts):
                    yield from self._operation(term, a, b, operands)

    def _derivative(self, term: terms.Derivative, left: Expr, right: Expr) -> Iterator[Stretch]:
        first, *others = structure_in(term.function, self._facts).pieces
        if others:
            raise NoClosedForm("the derivative of a function with breakpoints needs values for the parameters")
        for a, b, argument in self.parts(term.argument, left, right):
            yield a, b, first.dphi.xreplace({x: argument})

    def _signs(self, part: Stretch) -> list[Stretch]:
        return sign_charts.sign_changes(part[2], part[0], part[1], self._facts)

    def _chosen(self, part: Stretch, choice: Callable[[Expr], Expr]) -> Iterator[Stretch]:
        return ((a, b, S(choice(sign))) for a, b, sign in self._signs(part))

    def _require(self, part: Stretch, allowed: tuple[int, ...], need: str) -> list[Stretch]:
        found = self._signs(part)
        if any(sign not in allowed for _, _, sign in found) or (len(found) > 1 and 0 not in allowed):
            raise DomainError(need)
        return found

    def _operation(self, term: Term, a: Expr, b: Expr, operands: Sequence[Expr]) -> Iterator[Stretch]:
        u, v = operands[0], operands[-1]
        match term:
            case terms.Sum() | terms.Product():
                yield a, b, (sympy.Add if isinstance(term, terms.Sum) else sympy.Mul)(*operands)
            case terms.Negation():
                yield a, b, -u
            case terms.Quotient():
                self._require((a, b, v), (-1, 1), "it divides by zero")
                yield a, b, u / v
            case terms.Power():
                yield from self._power((a, b, u), v)
            case terms.Comparison(relation):
                yield from self._chosen((a, b, u - v), lambda sign: int(bool(_RELATIONS[relation](sign, 0))))
            case terms.Call("abs" | "sign" as name):
                yield from self._chosen((a, b, u), lambda sign: sign * u if name == "abs" else sign)
            case terms.Call("max" | "min" as name):
                yield from self._chosen((a, b, u - v), lambda sign: u if sign == (1 if name == "max" else -1) else v)
            case terms.Call("log"):
                self._require((a, b, u), (1,), "a logarithm needs a positive argument")
                yield a, b, sympy.log(u)
            case terms.Call("asin"):
                room = self._require((a, b, (1 - u) * (1 + u)), (0, 1), "asin needs an argument from -1 to 1")
                yield from ((low, high, sympy.asin(u)) for low, high, _ in room)
            case terms.Call(name):
                yield a, b, getattr(sympy, name)(u)

    def _power(self, part: Stretch, exponent: Expr) -> Iterator[Stretch]:
        a, b, base = part
        if varies(exponent):
            self._require(part, (1,), "a power with x in its exponent needs a positive base")
            yield a, b, sympy.exp(exponent * sympy.log(base))
        elif exponent.is_Integer:
            if exponent < 0:
                self._require(part, (-1, 1), "it divides by zero")
            yield a, b, base**exponent
        else:
            if exponent.free_symbols and any(sign < 0 for _, _, sign in self._signs(part)):
                raise NoClosedForm("a negative base has only whole powers; give the exponent a value")
            allowed = (0, 1) if self._facts.sign(exponent) > 0 else (1,)
            for low, high, sign in self._require(part, allowed, "a root or fractional power needs a positive base"):
                yield low, high, base**exponent if sign else S.Zero
