"""The values of one quantity at all the nodes of a rule, in an engine's numbers."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

from symsig.arithmetic.engines import Engine, Number
from symsig.arithmetic.fixed import Fixed
from symsig.arithmetic.interval import Interval
from symsig.certified.expressions.constants import enclose
from symsig.certified.expressions.program import Program
from symsig.runtime.budget import spend


@dataclass(frozen=True, slots=True)
class Column:
    """To be used inside `engine.working(prec)`."""

    values: list[Number]
    engine: Engine
    prec: int

    def like(self, values: Iterable[Number]) -> Column:
        spend(2 + len(self.values) * (600 + self.prec) // 2000)
        return Column(list(values), self.engine, self.prec)

    def constant(self, value: Interval) -> Column:
        return self.like([self.engine.number(value)] * len(self.values))

    def __neg__(self) -> Column:
        return self.like(map(operator.neg, self.values))

    def __add__(self, other: Column) -> Column:
        return self.like(map(operator.add, self.values, other.values))

    def __sub__(self, other: Column) -> Column:
        return self.like(map(operator.sub, self.values, other.values))

    def __mul__(self, other: Column) -> Column:
        return self.like(map(operator.mul, self.values, other.values))

    def __pow__(self, exponent: int) -> Column:
        """By multiplication: Arb's own power of a ball around zero is NaN."""
        if exponent % 2:
            return self if exponent == 1 else self * self ** (exponent - 1)
        half = self ** (exponent // 2)
        return half * half

    def apply(self, name: str) -> Column:
        spend(len(self.values) * (1 + self.prec**2 // 300_000))
        return self.like(map(self.engine.functions[name], self.values))

    def through(self, program: Program) -> list[Column]:
        return program.run(self, lambda constant: self.constant(enclose(constant, self.prec)), _Functions())

    def fixed(self) -> Fixed:
        return self.engine.fixed(self.values, self.prec)


class _Functions:
    def __getitem__(self, name: str) -> Callable[[Column], Column]:
        return partial(Column.apply, name=name)
