"""A guess at the truth of a formula, from floating point at a few points. It only picks what is worth proving.

A truth lies between 0 and 1. It is 1/4 or 3/4 where two sides are too near to tell apart, and 1/2 where nothing is
known. The last axis of an array runs over the values of the variables, and each binder or Gaussian adds one in front.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache, reduce

import numpy as np
from numpy.typing import NDArray

from symsig.activation import Activation
from symsig.checker.kernel.nodes import COMPARISONS, EXP, LOG, Node
from symsig.errors import InputError, Undecided
from symsig.estimate.vectorised import Vectorised
from symsig.runtime.budget import spend

Floats = NDArray[np.float64]

OPEN = 0.5
_MOST_POINTS = 3_000_000
_SIZES = (1 / 64, 0.25, 0.5, 0.75, 1, 1.5, 2, 3, 5, 10, 50)
_POINTS = np.array([0, *_SIZES, *(-size for size in _SIZES)])
_FAR = np.array([1e6, 1.3e6 + 1])
_NODES_PER_GAUSSIAN = (1, 512, 48, 16, 12)  # by the number of Gaussians
# The relative errors to allow for. Only with the first do equal floats count as equal numbers: tanh(50) is not 1.
_ROUNDING, _SATURATION, _QUADRATURE = 1e-12, 1e-9, 2e-3


@dataclass(frozen=True)
class Sample:
    """`values` has those of the variables and Gaussians, and `bound` those of the binders, the innermost first."""

    values: Mapping[Node, Floats]
    shape: tuple[int, ...]
    bound: tuple[Floats, ...] = ()

    def truth(self, formula: Node) -> Floats:
        try:
            with np.errstate(all="ignore"):
                return np.broadcast_to(self._truth(formula), self.shape)
        except (Undecided, InputError, OverflowError):
            return np.full(self.shape, OPEN)

    def _truth(self, formula: Node) -> Floats:
        args = formula.args
        match formula.op:
            case op if op in COMPARISONS:
                ops = {part.op for part in formula.walk()}
                error = _QUADRATURE if "mean" in ops else _SATURATION if "known" in ops else _ROUNDING
                return _compared(op, self._value(args[0]), self._value(args[1]), error)
            case "not":
                return 1 - self.truth(args[0])
            case "and":
                return reduce(np.minimum, map(self.truth, args), np.ones(1))
            case "or":
                return reduce(np.maximum, map(self.truth, args), np.zeros(1))
            case "implies":
                return np.maximum(1 - self.truth(args[0]), self.truth(args[1]))
            case "iff":
                left, right = map(self.truth, args)
                return np.minimum(np.maximum(1 - left, right), np.maximum(left, 1 - right))
            case "all":
                return self._under(_POINTS).truth(args[0]).min(axis=0)
            case "tends":
                return _compared("==", self._graph(args[0], _FAR), self._value(args[1]), _QUADRATURE).min(axis=0)
            case "tame" if not args[0].gaussians:
                return (np.abs(self._graph(args[0], np.array([-600.0, 600.0]))) < 1e100).min(axis=0).astype(float)
            case "primitive":
                return self._is_primitive(*args)
        raise Undecided("the formula is not sampled")

    def _is_primitive(self, F: Node, f: Node) -> Floats:
        ends = np.linspace(-4, 4, 257)
        rises = np.diff(self._graph(F, ends), axis=0)
        return _compared("==", rises, self._graph(f, (ends[1:] + ends[:-1]) / 2) / 32, 0.05, 1).min(axis=0)

    def _widened(self, points: Floats) -> tuple[Sample, Floats]:
        shape = (len(points), *self.shape)
        if math.prod(shape) > _MOST_POINTS:
            raise Undecided("there are too many points")
        return replace(self, shape=shape), points.reshape(-1, *[1] * len(self.shape))

    def _under(self, points: Floats) -> Sample:
        inner, column = self._widened(points)
        return replace(inner, bound=(column, *self.bound))

    def _graph(self, function: Node, points: Floats) -> Floats:
        inner = self._under(points)
        return np.broadcast_to(inner._value(function.args[0]), inner.shape)

    def _value(self, term: Node) -> Floats:
        value = self._computed(term)
        spend(5 + value.size // 300)
        return value

    def _computed(self, term: Node) -> Floats:
        args = term.args
        match term.op:
            case "number" | "pi":
                return np.array([math.pi if term.op == "pi" else float(term.data or 0)])
            case "variable" | "gaussian" if term in self.values:
                return self.values[term]
            case "bound":
                return self.bound[int(term.data or 0)]
            case "add":
                return reduce(np.add, map(self._value, args), np.zeros(1))
            case "multiply":
                return reduce(np.multiply, map(self._value, args), np.ones(1))
            case "inverse":
                divisor = self._value(args[0])
                return np.where(divisor == 0, np.nan, 1 / divisor)
            case "root":
                return np.sqrt(self._value(args[0]))
            case "if":
                return np.where(self._truth(args[0]) > OPEN, self._value(args[1]), self._value(args[2]))
            case "apply" if args[0].op == "known":
                return _known(args[0], self._value(args[1]))
            case "mean" if len(args[0].gaussians) < len(_NODES_PER_GAUSSIAN):
                return self._mean(args[0], sorted(args[0].gaussians, key=lambda gaussian: gaussian.key))
        raise Undecided("the term is not sampled")

    def _mean(self, term: Node, gaussians: list[Node]) -> Floats:
        """By the midpoint rule on [-8, 8]."""
        if not gaussians:
            return self._value(term)
        count = _NODES_PER_GAUSSIAN[len(term.gaussians)]
        inner, nodes = self._widened((np.arange(count) + 0.5) * 16 / count - 8)
        weights = np.exp(-nodes * nodes / 2)
        values = replace(inner, values={**self.values, gaussians[0]: nodes})._mean(term, gaussians[1:])
        return (values * weights).sum(axis=0) / weights.sum()


def _compared(op: str, left: Floats, right: Floats, error: float, floor: float | None = None) -> Floats:
    """Sides are near within `error` of their size, or of the `floor` if they are smaller than it."""
    gap = right - left
    is_near = np.abs(gap) <= error * (np.abs(right) + (error if floor is None else floor))
    is_exact = (gap == 0) & (error == _ROUNDING)
    near = np.where(is_exact, 0.0, 0.25) if op == "<" else np.where(is_exact, 1.0, 0.75)
    return np.where(np.isfinite(gap), np.where(is_near, near, (gap > 0) & (op != "==")), OPEN)


def _known(head: Node, points: Floats) -> Floats:
    if head in (EXP, LOG):
        return np.exp(points) if head == EXP else np.log(points)
    name = str(head.data)
    if name.startswith("="):
        raise Undecided("a constant of a concrete function is not sampled")
    spend(2_000 + points.size // 10)
    return Vectorised(_activation(name.rstrip("'")), len(name) - len(name.rstrip("'")))(points)


@lru_cache(maxsize=64)
def _activation(formula: str) -> Activation:
    return Activation(formula)
