"""An expression on a box as a Taylor model. An integral that varies is a sum of panels, each with one more variable."""

from __future__ import annotations

import math
from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from functools import partial, reduce
from itertools import pairwise
from operator import add

from symsig.arithmetic.interval import Indeterminate, Interval
from symsig.arithmetic.models import Model, Rules
from symsig.verify.algebra.expressions import BOUND, INTEGRALS, ONE, ZERO, Expr, variable
from symsig.verify.algebra.functions import NAMES, weight
from symsig.verify.bounds import majorants, panels
from symsig.verify.bounds.panels import End
from symsig.verify.bounds.ranges import Ranges, composed, enclosed_rules

_MOST_SPLITS = 48


class Models:
    """`ranges` encloses constants, and has the box. An integral aims at `bits` bits."""

    def __init__(self, ranges: Ranges, names: frozenset[str], order: int, bits: int) -> None:
        self.ranges, self.order, self.bits = ranges, order, bits
        self.rules = Rules(enclosed_rules(ranges.prec), ranges.prec)
        self.variables = {name: Model.of(ranges.box[name], order, index) for index, name in enumerate(sorted(names))}
        self._integrals: dict[Expr, Model] = {}

    def of(self, expr: Expr, variables: Mapping[str, Model] | None = None) -> Model:
        """Raises `Indeterminate` unless the expression is shown to be smooth on the box."""
        inside = {**self.variables, **(variables or {})}

        def special(part: Expr, _: object) -> Model | None:
            return None if part.op in NAMES or part.op in ("sum", "product") else self.quantity(part)

        return composed(expr, inside, lambda part: self.constant(self.ranges.of(part)), self.rules, special)

    def constant(self, value: Interval) -> Model:
        return Model.of(value, self.order)

    def quantity(self, atom: Expr) -> Model:
        if atom.op not in INTEGRALS or BOUND in atom.variables:
            raise Indeterminate("this quantity has no Taylor model")
        if atom not in self._integrals:
            self._integrals[atom] = self._integral(atom)
        return self._integrals[atom]

    def _integral(self, atom: Expr) -> Model:
        """The panel with the largest error is halved, for as long as that helps. Every choice gives a true model."""
        _, low, high = atom.args
        majorants.require_integrable(atom.op, atom.args[0], low, high, self.ranges)
        cuts: list[End]
        if low.infinity and high.infinity:
            line, cuts = (ZERO, ONE), [None, *map(Fraction, (-3, -2, -1, 0, 1, 2, 3)), None]
        elif low.infinity or high.infinity:
            line, cuts = (high, -ONE) if low.infinity else (low, ONE), [*map(Fraction, (0, 1, 2, 3)), None]
        else:
            line, cuts = (low, high - low), [Fraction(0), Fraction(1)]
        panel = partial(self._panel, atom, self.of(line[0]), self.of(line[1]))
        parts = {ends: panel(*ends) for ends in pairwise(cuts)}
        pending = list(parts)
        for _ in range(_MOST_SPLITS):
            size = sum(abs(part.terms.get(0, 0)) for part in parts.values() if part)
            worst = max(pending, key=lambda ends: _error(parts[ends]), default=None)
            if worst is None or _error(parts[worst]) <= size >> self.bits + 2:
                break
            pending.remove(worst)
            whole, halves = parts.pop(worst), {ends: panel(*ends) for ends in panels.halves(*worst, self.ranges.prec)}
            parts |= halves
            if not whole or len(whole.terms) == 1 or 3 * sum(map(_error, halves.values())) < 2 * whole.error:
                pending += halves  # or else the error comes from the other variables
        if not all(parts.values()):
            raise Indeterminate("a part of an integral has no bound")
        total = reduce(add, filter(None, parts.values()))
        return total if low.infinity or high.infinity else total * self.of(high - low)

    def _panel(self, atom: Expr, origin: Model, pace: Model, start: End, stop: End) -> Model | None:
        """The integral over t from start to stop, at origin + pace·t. On a tail, the pace is ±1."""
        span, integrand = panels.between(start, stop, self.ranges.prec), atom.args[0] * weight(atom.op, variable(BOUND))
        with suppress(Indeterminate):
            if not span.finite:
                around = self.ranges.within({BOUND: origin.range() + pace.range() * span})
                tail = majorants.tail(atom.op, atom.args[0], around)
                return self.constant(tail.hull(-tail))
            index, width = len(self.variables), span.upper - span.lower
            g = origin + pace * Model.of(span, self.order, index)
            with suppress(Indeterminate):
                return self.of(integrand, {BOUND: g}).integrated(index) * self.constant(width / 2)
            return self.constant(self.ranges.within({BOUND: g.range().at(self.ranges.prec)}).of(integrand) * width)
        return None


def _error(part: Model | None) -> float:
    return part.error if part else math.inf
