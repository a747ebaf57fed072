"""The values of one quantity at all the nodes of a rule, in an engine's numbers."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

from symsig.arithmetic import scaled
from symsig.arithmetic.engines import Engine, Number
from symsig.arithmetic.fixed import Fixed
from symsig.arithmetic.interval import NOTHING, Indeterminate, Interval
from symsig.arithmetic.scaled import Scaled
from symsig.certified.expressions.constants import enclose
from symsig.certified.expressions.program import Program
from symsig.runtime.budget import spend

_GUARD, _MAY_BE_LOST = 56, 12  # bits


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


def at_nodes(
    program: Program, nodes: Column, scale: Fraction, offset: Fraction, least_size: int = NOTHING
) -> list[Fixed]:
    """The program's outputs at x = scale·node + offset, and then x. Below 2**least_size, no digits are needed."""
    if nodes.engine.prefers_integers:
        with suppress(Indeterminate):
            found = [each.fixed(nodes.prec, least_size) for each in _in_integers(program, nodes, scale, offset)]
            if all(each.error <= each.size - nodes.prec + _MAY_BE_LOST for each in found):
                return found
    points = nodes * nodes.constant(Interval.of(scale, nodes.prec)) + nodes.constant(Interval.of(offset, nodes.prec))
    return [column.fixed() for column in (*points.through(program), points)]


def _in_integers(program: Program, nodes: Column, scale: Fraction, offset: Fraction) -> list[Scaled]:
    places = nodes.prec + _GUARD
    start = Scaled.of(nodes.values, places)
    points = start * start.constant(Interval.of(scale, places)) + start.constant(Interval.of(offset, places))
    return [*program.run(points, lambda constant: start.constant(enclose(constant, places)), scaled.FUNCTIONS), points]
