"""Values at the nodes of a rule. Those of a curve serve every σ, and those of a measure serve every curve."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import accumulate, repeat

from symsig.arithmetic.engines import Engine, Matrix
from symsig.arithmetic.fixed import Fixed
from symsig.arithmetic.interval import Interval
from symsig.certified.integrals.columns import Column, at_nodes
from symsig.certified.integrals.curves import Curve
from symsig.certified.integrals.measures import Patch
from symsig.certified.zeros import signs
from symsig.runtime.caches import Memory, remembered

_KEPT_PANEL_BITS = 1 << 16  # the most in each product; this and the number of entries bound the memory that is kept
_KEPT_BLOCKS = 80
_KEPT_ROWS = 256

Keys = tuple[tuple[int, ...], ...]


class Samples:
    """Products of powers of the functions, times the rule's weights if it has any. Each is formed once."""

    def __init__(self, factors: Sequence[Fixed], weights: Fixed | None = None) -> None:
        self._factors, self._weights = factors, weights
        self._products: Memory[Fixed] = Memory()

    def product(self, powers: tuple[int, ...]) -> Fixed:
        if self._weights is not None and not any(powers):
            return self._weights
        return self._products.recall(powers, self._multiplied, powers)

    def _multiplied(self, powers: tuple[int, ...]) -> Fixed:
        last = max(index for index, power in enumerate(powers) if power)
        rest = (*powers[:last], powers[last] - 1, *powers[last + 1 :])
        factor = self._factors[last]
        return self.product(rest) * factor if any(rest) or self._weights is not None else factor


@remembered(64)
def fixed_rule(engine: Engine, count: int, prec: int) -> tuple[Fixed, Fixed]:
    """The nodes and weights of the Gauss–Legendre rule on [−1, 1]."""
    with engine.working(prec):
        nodes, weights = (Column(values, engine, prec).fixed() for values in engine.rule(count, prec))
    return nodes, weights


def on_panel(curve: Curve, engine: Engine, left: Fraction, right: Fraction, count: int, prec: int) -> Samples:
    """At the nodes of `fixed_rule`, moved to [left, right]."""
    sample: Callable[..., Samples] = _kept_panel if count * prec <= _KEPT_PANEL_BITS else _panel
    return sample(curve, engine, left, right, count, prec)


def _panel(curve: Curve, engine: Engine, left: Fraction, right: Fraction, count: int, prec: int) -> Samples:
    with engine.working(prec):
        nodes = Column(engine.rule(count, prec)[0], engine, prec)
        factors = at_nodes(curve.program, nodes, (right - left) / 2, (right + left) / 2)
    return Samples(factors, fixed_rule(engine, count, prec)[1])


def weights_on_panel(patch: Patch, engine: Engine, count: int, prec: int) -> Samples:
    """The patch's density times the powers of its coordinate, at the same nodes."""
    sample: Callable[..., Samples] = _kept_weights if count * prec <= _KEPT_PANEL_BITS else _weights
    return sample(patch, engine, count, prec)


def _weights(patch: Patch, engine: Engine, count: int, prec: int) -> Samples:
    with engine.working(prec):
        density, g = patch.at_nodes(fixed_rule(engine, count, prec)[0], engine, prec)
    return Samples([g], density)


_kept_panel, _kept_weights = remembered(256)(_panel), remembered(128)(_weights)


class Block:
    """The functions and x at x = (k + ½)·step for `block_length` consecutive k from `first` >= 0 on, and at −x."""

    def __init__(self, curve: Curve, engine: Engine, step: Fraction, first: int, prec: int) -> None:
        self._where = curve, engine, step, first, prec
        self._sides: Memory[Samples] = Memory()
        self._tables: Memory[tuple[Matrix, list[Fixed]]] = Memory()

    def table(self, keys: Keys, side: int) -> tuple[Matrix, list[Fixed]]:
        """A row for each product at side·x or, with side 0, for its sum at x and −x. The last power is that of x."""
        return self._tables.recall((keys, side), self._tabled, keys, side)

    def _tabled(self, keys: Keys, side: int) -> tuple[Matrix, list[Fixed]]:
        rows = [self._at(key, side) if side else self._folded(key) for key in keys]
        return self._where[1].matrix([row.values for row in rows]), rows

    def _folded(self, powers: tuple[int, ...]) -> Fixed:
        parities = (*(function.parity for function in self._where[0].functions), -1)
        is_even = math.prod(parity**power for parity, power in zip(parities, powers, strict=True)) == 1
        return self._at(powers, 1).shifted(1) if is_even else self._at(powers, 1) + self._at(powers, -1)

    def _at(self, powers: tuple[int, ...], side: int) -> Fixed:
        return self._sides.recall(side, self._sampled, side).product(powers)

    def _sampled(self, side: int) -> Samples:
        curve, engine, step, first, prec = self._where
        with engine.working(prec):
            count, start = block_length(engine, prec), side * step * (first + Fraction(1, 2))
            # The rule's precision is chosen for an absolute error.
            values = at_nodes(curve.program, _counting(engine, count, prec), side * step, start, 0)
        return Samples([*values, _progression(start, side * step, count, engine, prec)])


def _progression(start: Fraction, step: Fraction, count: int, engine: Engine, prec: int) -> Fixed:
    """With `prec` bits for the largest entry. The k-th is less than k + 1 units short."""
    size = signs.size_exponent(abs(start) + count * abs(step)) + 2
    up, down = max(0, prec - size), max(0, size - prec)
    first, stride = (engine.integer((each.numerator << up) // (each.denominator << down)) for each in (start, step))
    values = list(accumulate(repeat(stride, count - 1), initial=first))
    return Fixed(values, size - prec, size, size - prec + count.bit_length())


@remembered(8)
def blocks(curve: Curve, engine: Engine, step: Fraction, prec: int) -> Callable[[int], Block]:
    """The block for each first node."""
    return remembered(_KEPT_BLOCKS)(lambda first: Block(curve, engine, step, first, prec))


@remembered(_KEPT_ROWS)
def on_row(curve: Curve, engine: Engine, first: Fraction, step: Fraction, count: int, prec: int) -> Fixed:
    """The first function at x = first + k·step, for k below `count`."""
    with engine.working(prec):
        return at_nodes(curve.program, _counting(engine, count, prec), step, first)[0].converted(int)


def block_length(engine: Engine, prec: int) -> int:
    """Longer blocks cost less to walk through, and waste more nodes at the end of a range."""
    return max(prec // 7 if engine.prefers_integers else prec // 4, engine.cheap_nodes)


@remembered(16)
def _counting(engine: Engine, count: int, prec: int) -> Column:
    numbers = [engine.number(Interval.of(k, prec)) for k in range(count)]
    return Column(numbers, engine, prec, step=engine.number(Interval.of(1, prec)))
