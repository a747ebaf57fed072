"""Signs of expressions in symbols, and the cases that arise where a sign depends on a parameter.

A sign is known by structure (a sum of positive terms), by an enclosure, or because z3 shows that the others contradict
the facts of the case. sympy's numerical comparisons are never asked.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import reduce
from itertools import product
from operator import add, mul
from typing import Any

import sympy
from sympy import Expr, S

from symsig.certified.expressions import constants, opaque, priced
from symsig.certified.expressions.opaque import inserted
from symsig.certified.expressions.program import classes_with
from symsig.certified.expressions.stable_forms import x
from symsig.certified.quantities.special import Phi, sealed
from symsig.exact.algebra.forms import MU, NoClosedForm
from symsig.runtime.budget import spend
from symsig.runtime.caches import remembered

Signs = frozenset[int]

ANY, POSITIVE, NONNEGATIVE = frozenset((-1, 0, 1)), frozenset((1,)), frozenset((0, 1))

_ALWAYS_POSITIVE = (*classes_with(lambda row: row.sign == "positive"), Phi)
_SIGN_KEEPING = (*classes_with(lambda row: row.sign == "of its argument" and row.is_typed), sympy.sign)
_SOLVER_STEPS = 200_000


class Split(NoClosedForm):
    """The work can go on once the sign of `subject`, an expression in the parameters, is assumed."""

    def __init__(self, subject: Expr) -> None:
        super().__init__(f"the answer depends on the sign of {subject}")
        self.subject = subject


@dataclass(frozen=True)
class Facts:
    """A case: expressions with their strict signs, and parameters that are `fixed` in terms of the others.

    The symbols in `names` are no parameters, but short names of constants. Without `isolates`, the caller has no
    use for a result with a root in it, so none is searched for on an unbounded interval. Only with
    `integrates_poles` are rational functions integrated: their forms cancel badly for a narrow Gaussian, so they serve
    a reader better than they serve an evaluation. Without `is_read`, a mean is only to be evaluated, so its steps and
    its brevity do not matter.
    """

    signs: tuple[tuple[Expr, int], ...] = ()
    fixed: tuple[tuple[sympy.Symbol, Expr], ...] = ()
    names: tuple[tuple[sympy.Symbol, Expr], ...] = ()
    isolates: bool = True
    integrates_poles: bool = False
    is_read: bool = True

    def assuming(self, subject: Expr, sign: int) -> Facts:
        """Raises `NoClosedForm` for an equation that no parameter can be taken from."""
        if sign:
            return replace(self, signs=(*self.signs, (subject, sign)))
        for symbol in sorted(subject.free_symbols, key=str):
            slope = priced.diff(subject, symbol)
            if not slope.has(symbol) and self.known(slope):
                solved = {symbol: priced.expand(symbol - subject / slope)}
                return replace(
                    self,
                    signs=tuple((priced.factor(inserted(expr, solved)), sign) for expr, sign in self.signs),
                    fixed=(*((name, inserted(value, solved)) for name, value in self.fixed), *solved.items()),
                )
        raise NoClosedForm(f"the equation {subject} = 0 could not be solved for a parameter")

    def possible(self, expr: Expr) -> Signs:
        """Includes every sign that the real expression takes in this case, and 0 if it may have no value."""
        return _possible(inserted(expr, dict(self.names)) if self.names else expr, self)

    def narrowed(self, expr: Expr) -> Signs:
        """As `possible`, with a second look at the factors."""
        signs = self.possible(expr)
        return signs & self.possible(priced.factor(expr)) if len(signs) > 1 else signs

    def known(self, expr: Expr) -> int | None:
        signs = self.narrowed(expr)
        return min(signs) if len(signs) == 1 else None

    def sign(self, expr: Expr) -> int:
        """Raises `Split` where the sign depends on the parameters."""
        if (found := self.known(expr)) is not None:
            return found
        for factor in sympy.Mul.make_args(priced.factor(inserted(expr, dict(self.names)))):
            if len(self.possible(factor)) > 1:
                subject = factor.base if factor.is_Pow else factor
                if subject.func in (*_SIGN_KEEPING, sympy.Abs):
                    self.sign(subject.args[0])
                elif subject.func is sympy.log:
                    self.sign(subject.args[0] - 1)
                elif (exponent := _against_level(subject)) is not None:
                    self.sign(exponent)
                elif subject != factor:
                    self.sign(subject)
                elif not subject.has(x, MU) and not any(symbol.is_positive for symbol in subject.free_symbols):
                    raise Split(subject)
        raise NoClosedForm(f"the sign of {constants.shortened(expr)} is not known")

    def compare(self, first: Expr, second: Expr) -> int:
        """The sign of first − second. Either may be infinite."""
        if first == second or constants.is_infinite(first) or constants.is_infinite(second):
            return constants.compare(first, second)
        return self.sign(first - second)

    def magnitude(self, expr: Expr) -> Expr:
        """|expr|, with bars only around the factors of unknown sign."""
        if (sign := self.known(expr)) is not None:
            return sign * expr
        sure, unsure = [], []
        for factor in sympy.Mul.make_args(priced.factor(expr)):
            signs = self.possible(factor)
            if {-1, 1} <= signs:
                unsure.append(factor)
            else:
                sure.append(-factor if -1 in signs else factor)
        return sympy.Mul(*sure) * sympy.Abs(sympy.Mul(*unsure))

    @remembered(256)
    def root(self, expr: Expr) -> Expr:
        """The square root of a nonnegative expression, taken factor by factor where their signs are known."""
        outside, inside = S.One, S.One
        for subject, sign in self.signs:
            for power in (1, -1) if subject.is_Add else ():
                if sympy.count_ops(rest := priced.cancel(expr / (sign * subject) ** power)) < sympy.count_ops(expr):
                    outside, expr = outside * (sign * subject) ** sympy.Rational(power, 2), rest
        for factor in sympy.Mul.make_args(priced.factor(expr)):
            base, power = factor.as_base_exp() if factor.is_Pow and factor.exp.is_Integer else (factor, S.One)
            if known := self.known(base):
                outside *= opaque.power(known * base, power / 2)
                inside *= S(known) ** power
            else:
                inside *= factor
        return outside * opaque.sqrt(inside)


NO_FACTS = Facts()
EVERY_RULE = Facts(integrates_poles=True)


@remembered(1 << 10)
def _possible(expr: Expr, facts: Facts) -> Signs:
    if not expr.free_symbols:
        return frozenset((constants.sign(sealed(expr)),))
    for subject, sign in facts.signs:
        if expr in (subject, -subject):
            return frozenset((sign if expr == subject else -sign,))
    signs = _by_structure(expr, facts)
    in_parameters = not expr.has(x, MU) and not any(symbol.is_positive for symbol in expr.free_symbols)
    related = any(not subject.is_Symbol for subject, _ in facts.signs)
    if len(signs) > 1 and in_parameters and (expr.is_Add or (related and expr.is_Symbol)):
        return frozenset(_consistent(expr, signs, facts))
    return signs


def _by_structure(expr: Expr, facts: Facts) -> Signs:
    if expr.is_Symbol:
        return POSITIVE if expr.is_positive else ANY
    if expr.func in _ALWAYS_POSITIVE:
        return POSITIVE
    if expr.func is sympy.log:
        return facts.possible(expr.args[0] - 1)
    if (exponent := _against_level(expr)) is not None:
        return facts.possible(exponent)
    if not (expr.is_Add or expr.is_Mul or expr.is_Pow or expr.func in (*_SIGN_KEEPING, sympy.Abs)):
        return ANY
    parts = [facts.possible(part) for part in expr.args]
    if expr.is_Mul:
        return reduce(lambda first, second: frozenset(a * b for a, b in product(first, second)), parts)
    if expr.is_Add:
        seen = frozenset().union(*parts)
        return ANY if {-1, 1} <= seen else seen if all(0 in part for part in parts) else seen - {0}
    if expr.is_Pow and not expr.exp.is_Integer:
        return POSITIVE if parts[0] == POSITIVE else NONNEGATIVE if parts[0] == NONNEGATIVE else ANY
    if expr.func is sympy.Abs or (expr.is_Pow and expr.exp.is_even):
        return frozenset(map(abs, parts[0]))
    return parts[0]


def _against_level(expr: Expr) -> Expr | None:
    """For p·exp(u) − q·exp(v) with positive constants p and q, the simpler u − v + log(p/q), which has its sign."""
    if not (expr.is_Add and len(expr.args) == 2):
        return None
    levels = {}
    for term in expr.args:
        scale, growth = term.as_independent(*expr.free_symbols, as_Add=False)
        if growth != 1 and growth.func is not sympy.exp:
            return None
        if sign := constants.sign(sealed(scale)):
            levels[sign] = sign * scale, S.Zero if growth == 1 else growth.args[0]
    if len(levels) < 2:
        return None
    return levels[1][1] - levels[-1][1] + opaque.log(levels[1][0] / levels[-1][0])


def _consistent(expr: Expr, signs: Signs, facts: Facts) -> Iterator[int]:
    """The signs that z3 does not exclude. What is not a polynomial is an unknown real to it.

    It is told on which side of their value at 0 the functions lie that pass it only there.
    """
    import z3

    spend(10_000)
    context = z3.Context()
    solver = z3.SolverFor("QF_NRA", ctx=context)
    solver.set(rlimit=_SOLVER_STEPS)
    unknowns: dict[Expr, Any] = {}

    def translated(part: Expr) -> Any:
        if part.is_Rational:
            return z3.RealVal(str(part), context)
        if part.is_Add or part.is_Mul:
            operation: Callable[[Any, Any], Any] = add if part.is_Add else mul
            return reduce(operation, map(translated, part.args))
        if part.is_Pow and part.exp.is_Integer and 0 < part.exp < 16:
            return reduce(mul, [translated(part.base)] * int(part.exp))
        if part not in unknowns:
            unknown = unknowns[part] = z3.FreshReal(ctx=context)
            if not part.free_symbols:
                low, high = (translated(constants.rational(end)) for end in constants.enclose(sealed(part)).fractions())
                solver.add(low <= unknown, unknown <= high)
            elif _by_structure(part, NO_FACTS) == POSITIVE:
                solver.add(unknown > 0)
            if part.free_symbols and (part.func is sympy.exp or part.func in _SIGN_KEEPING):
                inner, level = translated(part.args[0]), int(part.func is sympy.exp)
                solver.add((inner > 0) == (unknown > level), (inner < 0) == (unknown < level))
        return unknowns[part]

    for subject, sign in facts.signs:
        solver.add(translated(subject) * sign > 0)
    term = translated(expr)
    for sign in signs:
        if solver.check(term * sign > 0 if sign else term == 0) != z3.unsat:
            yield sign
