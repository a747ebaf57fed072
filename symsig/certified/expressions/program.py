"""Expressions compiled to a straight-line program, with shared subexpressions computed once.

A program runs in any arithmetic that has `+ − ×`, positive integer powers and the functions named in `NAMES`. If each
of these encloses its result, so does the program. One that is made from `with_sizes` also needs "size".
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, Protocol, TypeVar

import sympy
from sympy import Expr

from symsig.arithmetic.table import TABLE, TYPED, ElementaryFunction
from symsig.certified.expressions.stable_forms import Erfc, Sigmoid, Size, Softplus, Switch, Tanh, varies, x
from symsig.errors import Undecided

T = TypeVar("T")

NAMES = {
    **{getattr(sympy, row.name): row.name for row in TYPED},
    sympy.sech: "sech",
    Sigmoid: "sigmoid",
    Softplus: "softplus",
    Tanh: "tanh",
    Erfc: "erfc",
    Switch: "switch",
}


def classes_with(holds: Callable[[ElementaryFunction], bool]) -> tuple[type, ...]:
    """The classes of the functions whose rows of the table have a property."""
    return tuple(function for function, name in NAMES.items() if holds(TABLE[name]))


_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {"+": operator.add, "-": operator.sub, "*": operator.mul}

# Functions that sympy's own simplification of constants can bring in.
_IDENTITIES: dict[type, Callable[[Expr], Expr]] = {
    sympy.tan: lambda u: sympy.Mul(sympy.sin(u), 1 / sympy.cos(u), evaluate=False),
    sympy.acos: lambda u: sympy.pi / 2 - sympy.asin(u),
    sympy.atanh: lambda u: sympy.log((1 + u) / (1 - u)) / 2,
    sympy.acosh: lambda u: sympy.log(u + sympy.sqrt(u**2 - 1)),
    sympy.Abs: lambda u: u * Switch(u),
    sympy.sign: Switch,
}


class Functions(Protocol[T]):
    def __getitem__(self, name: str, /) -> Callable[[T], T]: ...


class Program:
    """The leaves are x and the largest constant subexpressions, or with `atomic` the atoms of a constant."""

    def __init__(self, outputs: Sequence[Expr], atomic: bool = False) -> None:
        self._atomic = atomic
        self._registers: dict[object, int] = {x: 0}
        self._steps: list[tuple[str, Any, int | None]] = []
        self._outputs = [self._compile(output) for output in outputs]
        del self._registers

    def __len__(self) -> int:
        return len(self._steps)

    def run(self, value: T, constant: Callable[[Expr], T], functions: Functions[T]) -> list[T]:
        """The outputs at x = value."""
        registers: list[Any] = [value]
        for name, first, second in self._steps:
            if name == "constant":
                registers.append(constant(first))
            elif name == "power":
                registers.append(registers[first] ** second)
            elif second is not None:
                registers.append(_OPERATORS[name](registers[first], registers[second]))
            else:
                registers.append(-registers[first] if name == "negate" else functions[name](registers[first]))
        return [registers[index] for index in self._outputs]

    def _step(self, name: str, first: Any, second: int | None = None) -> int:
        step = (name, first, second)
        if step not in self._registers:
            self._steps.append(step)
            self._registers[step] = len(self._steps)
        return self._registers[step]

    def _compile(self, expr: Expr) -> int:
        if expr not in self._registers:
            self._registers[expr] = self._translate(expr)
        return self._registers[expr]

    def _translate(self, expr: Expr) -> int:
        if expr.is_Atom or not (self._atomic or varies(expr)):
            return self._step("constant", expr)
        if expr.is_Add:
            return self._sum(self._operands(expr))
        if expr.is_Mul:
            if expr.args[0] == -1:
                return self._step("negate", self._compile(sympy.Mul(*expr.args[1:], evaluate=False)))
            factors = sorted(map(self._compile, self._operands(expr)))
            return reduce(lambda left, right: self._step("*", left, right), factors)
        if expr.is_Pow:
            return self._power(*expr.args)
        if expr.func in NAMES:
            return self._step(NAMES[expr.func], self._compile(expr.args[0]))
        if expr.func is Size:
            return self._step("size", self._compile(expr.args[0]))
        if expr.func in _IDENTITIES:
            return self._compile(_IDENTITIES[expr.func](expr.args[0]))
        raise Undecided(f"the function {expr.func} has no enclosure")

    def _operands(self, expr: Expr) -> list[Expr]:
        """The terms or factors, with the constant ones gathered."""
        varying = [operand for operand in expr.args if self._atomic or varies(operand)]
        fixed = [operand for operand in expr.args if not (self._atomic or varies(operand))]
        return [*varying, expr.func(*fixed)] if fixed else varying

    def _sum(self, terms: list[Expr]) -> int:
        def negated(term: Expr) -> bool:
            return bool(term.is_Mul and term.args[0] == -1)

        first, *others = sorted(terms, key=negated)
        total = self._compile(first)
        for term in others:
            if negated(term):
                total = self._step("-", total, self._compile(sympy.Mul(*term.args[1:], evaluate=False)))
            else:
                total = self._step("+", total, self._compile(term))
        return total

    def _power(self, base: Expr, exponent: Expr) -> int:
        register = self._compile(base)
        if not (exponent.is_Rational and exponent.q <= 2):
            return self._step("exp", self._step("*", self._compile(exponent), self._step("log", register)))
        if exponent.q == 2:
            register = self._step("sqrt", register)
        if exponent.p < 0:
            register = self._step("inverse", register)
        return register if abs(exponent.p) == 1 else self._step("power", register, abs(int(exponent.p)))
