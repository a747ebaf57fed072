"""The values of one quantity at all the nodes of a rule, in an engine's numbers."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, partial
from itertools import accumulate, repeat

from symsig.arithmetic import scaled
from symsig.arithmetic.engines import Engine, Number
from symsig.arithmetic.fixed import Fixed
from symsig.arithmetic.interval import NOTHING, Indeterminate, Interval
from symsig.arithmetic.scaled import Scaled
from symsig.certified.expressions.constants import enclose
from symsig.certified.expressions.program import Program
from symsig.runtime.budget import spend

_GUARD, _MAY_BE_LOST = 56, 12  # bits, in fixed point
_MODERATE = 0.125, 1000.0  # arguments for which the formulas in exp(∓u) neither cancel nor overflow


class Column:
    """To be used inside `engine.working(prec)`, and never changed.

    With a `step`, the true values are known to rise by that much from each node to the next. That of a constant is the
    integer 0.
    """

    def __init__(self, values: list[Number], engine: Engine, prec: int, step: Number = None) -> None:
        self.values, self.engine, self.prec, self.step = values, engine, prec, step

    def like(self, values: Iterable[Number], step: Number = None) -> Column:
        spend(2 + len(self.values) * (600 + self.prec) // 2000)
        return Column(list(values), self.engine, self.prec, step)

    def constant(self, value: Interval) -> Column:
        return Column([self.engine.number(value)] * len(self.values), self.engine, self.prec, 0)

    def __neg__(self) -> Column:
        return self.like(map(operator.neg, self.values), None if self.step is None else -self.step)

    def __add__(self, other: Column) -> Column:
        step = None if self.step is None or other.step is None else self.step + other.step
        return self.like(map(operator.add, self.values, other.values), step)

    def __sub__(self, other: Column) -> Column:
        step = None if self.step is None or other.step is None else self.step - other.step
        return self.like(map(operator.sub, self.values, other.values), step)

    def __mul__(self, other: Column) -> Column:
        factor, rest = (self, other) if isinstance(self.step, int) else (other, self)
        step = factor.values[0] * rest.step if isinstance(factor.step, int) and rest.step is not None else None
        return self.like(map(operator.mul, self.values, other.values), step)

    def __pow__(self, exponent: int) -> Column:
        """By multiplication: Arb's own power of a ball around zero is NaN."""
        if exponent % 2:
            return self if exponent == 1 else self * self ** (exponent - 1)
        half = self ** (exponent // 2)
        return half * half

    def apply(self, name: str) -> Column:
        if name in _FROM_DECAY and self._side:
            return self.like(_FROM_DECAY[name](self))
        function = self.engine.functions[name]
        if name == "exp" and self.step is not None and not isinstance(self.step, int):
            ratios = repeat(function(self.step), len(self.values) - 1)
            return self.like(accumulate(ratios, operator.mul, initial=function(self.values[0])))
        spend(len(self.values) * (1 + self.prec**2 // 300_000))
        return self.like(map(function, self.values))

    @cached_property
    def _side(self) -> int:
        """A guess at the sign, or 0 if the engine's own functions are to be used. The formulas hold for both."""
        if self.engine.prefers_integers:
            return 0
        extreme = max((float(self.values[index]) for index in (0, len(self.values) // 2, -1)), key=abs)
        return (1 if extreme > 0 else -1) if _MODERATE[0] < abs(extreme) < _MODERATE[1] else 0

    @cached_property
    def _decay(self) -> list[Number]:
        """E = exp(−side·u), which the functions of one argument share."""
        return (-self if self._side > 0 else self).apply("exp").values

    @cached_property
    def _hyperbolic(self) -> list[Number]:
        """2/(1 + E²)."""
        one, two = (self.engine.number(Interval.of(k)) for k in (1, 2))
        return self.like(two / (one + decay * decay) for decay in self._decay).values

    def _tanh(self) -> Iterable[Number]:
        ones = repeat(self.engine.number(Interval.of(1)))
        return map(operator.sub, *((self._hyperbolic, ones) if self._side > 0 else (ones, self._hyperbolic)))

    def _sech(self) -> Iterable[Number]:
        return map(operator.mul, self._decay, self._hyperbolic)

    def _sigmoid(self) -> Iterable[Number]:
        ones = repeat(self.engine.number(Interval.of(1)))
        return map(operator.truediv, ones if self._side > 0 else self._decay, map(operator.add, ones, self._decay))

    def _softplus(self) -> Iterable[Number]:
        spend(len(self.values) * (1 + self.prec**2 // 300_000))
        rest = (decay.log1p() for decay in self._decay)
        return map(operator.add, self.values, rest) if self._side > 0 else rest

    def through(self, program: Program) -> list[Column]:
        return program.run(self, lambda constant: self.constant(enclose(constant, self.prec)), _Functions())

    def fixed(self) -> Fixed:
        return self.engine.fixed(self.values, self.prec)


_FROM_DECAY = {each.__name__[1:]: each for each in (Column._tanh, Column._sech, Column._sigmoid, Column._softplus)}


class _Functions:
    def __getitem__(self, name: str) -> Callable[[Column], Column]:
        return partial(Column.apply, name=name)


def at_nodes(
    program: Program, nodes: Column, scale: Fraction, offset: Fraction, least_size: int = NOTHING
) -> list[Fixed]:
    """The program's outputs at x = scale·node + offset. Below 2**least_size, no digits are needed."""
    if nodes.engine.prefers_integers:
        with suppress(Indeterminate):
            found = [each.fixed(nodes.prec, least_size) for each in _in_integers(program, nodes, scale, offset)]
            if all(each.error <= each.size - nodes.prec + _MAY_BE_LOST for each in found):
                return found
    points = nodes * nodes.constant(Interval.of(scale, nodes.prec)) + nodes.constant(Interval.of(offset, nodes.prec))
    return [column.fixed() for column in points.through(program)]


def _in_integers(program: Program, nodes: Column, scale: Fraction, offset: Fraction) -> list[Scaled]:
    places = nodes.prec + _GUARD
    start = Scaled.of(nodes.values, places)
    points = start * start.constant(Interval.of(scale, places)) + start.constant(Interval.of(offset, places))
    return program.run(points, lambda constant: start.constant(enclose(constant, places)), scaled.FUNCTIONS)
