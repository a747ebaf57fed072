"""Between the verifier's expressions and sympy's, so that the search can ask sympy and the certified layer."""

from __future__ import annotations

import math
from collections.abc import Mapping
from fractions import Fraction

import sympy

from symsig.certified.expressions import constants, opaque
from symsig.certified.expressions.enclosures import Enclosed
from symsig.certified.expressions.reals import Labelled
from symsig.certified.expressions.stable_forms import x
from symsig.certified.quantities import special
from symsig.certified.zeros import roots
from symsig.errors import Undecided
from symsig.runtime.budget import spend
from symsig.verify.algebra import expressions, functions
from symsig.verify.algebra.expressions import BOUND, Expr
from symsig.verify.bounds.enclosures import isolated


class Translator:
    """A constant that the verifier has no formula for becomes a `given` number, enclosed to `bits` bits."""

    def __init__(self, bits: int = 80) -> None:
        self.bits = bits
        self.originals: dict[Expr, sympy.Expr] = {}

    def to_sympy(self, expr: Expr, variables: Mapping[str, sympy.Expr]) -> sympy.Expr:
        done: dict[Expr, sympy.Expr] = {}
        for part in expr.nodes():
            spend(150)
            done[part] = self.originals.get(part) or self._in_sympy(part, done, variables)
        return done[expr]

    def _in_sympy(self, expr: Expr, done: Mapping[Expr, sympy.Expr], variables: Mapping[str, sympy.Expr]) -> sympy.Expr:
        match expr.op:
            case "number":
                return constants.rational(expr.data[0])
            case "variable":
                return variables[expr.data[0]]
            case "pi" | "infinity":
                return sympy.pi if expr.op == "pi" else sympy.oo * expr.infinity
            case "sum":
                return sympy.Add(*(done[term] * constants.rational(scale) for term, scale in expr.terms))
            case "product":
                return sympy.Mul(*(opaque.power(done[base], constants.rational(n)) for base, n in expr.factors))
            case "root":
                return roots.Root(self.to_sympy(expr.args[0], {BOUND: x}), *expr.data)
            case "sigmoid":
                return 1 / (1 + opaque.applied(sympy.exp, -done[expr.args[0]]))
            case "softplus":
                return opaque.log(1 + opaque.applied(sympy.exp, done[expr.args[0]]))
            case name if name in functions.NAMES:
                return opaque.applied(getattr(sympy, name), done[expr.args[0]])
        raise Undecided("the certified layer has no form for this quantity")

    def from_sympy(self, expr: sympy.Expr, variables: Mapping[sympy.Expr, Expr]) -> Expr:
        spend(20)
        if expr in variables:
            return variables[expr]
        if expr.is_Rational:
            return expressions.number(constants.fraction(expr))
        if expr in (sympy.pi, sympy.E):
            return expressions.PI if expr is sympy.pi else expressions.exp(expressions.ONE)
        if constants.is_infinite(expr):
            return expressions.infinity(constants.sign(expr))
        if isinstance(expr, opaque.Opaque):
            return self.from_sympy(expr.content, variables)
        if isinstance(expr, roots.Root) and not expr.equation.has(Labelled, special.Sealed):
            return isolated(self.from_sympy(expr.equation, {x: expressions.variable(BOUND)}), expr.low, expr.high)
        if isinstance(expr, Enclosed):
            return self._given(expr)
        name = expr.func.__name__
        if not (expr.is_Add or expr.is_Mul or expr.is_Pow or name in functions.NAMES):
            plainer = special.in_sympy(expr) if expr.has(*variables) else special.sealed(expr)
            if plainer == expr:
                raise Undecided(f"the verifier has no function {name}")
            return self.from_sympy(plainer, variables)
        return _applied(expr, [self.from_sympy(argument, variables) for argument in expr.args])

    def _given(self, constant: sympy.Expr) -> Expr:
        """Its bounds are decimals, so that an assumption about it can be read."""
        enclosure = constants.enclose(constant, self.bits + 8)
        low, high = enclosure.fractions()
        unit = Fraction(10) ** math.floor((max(enclosure.exponent, -4 * self.bits) - self.bits) * math.log10(2))
        given = expressions.node("given", data=(str(constant), low // unit * unit, -(-high // unit) * unit))
        known = next((expr for expr, original in self.originals.items() if original == constant), given)
        self.originals[known] = constant
        return known


def _applied(expr: sympy.Expr, arguments: list[Expr]) -> Expr:
    if expr.is_Add:
        return expressions.total(arguments)
    if expr.is_Mul:
        return expressions.product((argument, 1) for argument in arguments)
    if not expr.is_Pow:
        return functions.apply(expr.func.__name__, *arguments)
    base, exponent = arguments
    if exponent.rational is None:
        return expressions.exp(exponent * functions.apply("log", base))
    return functions.inverse(base) if exponent.rational == -1 else base**exponent.rational
