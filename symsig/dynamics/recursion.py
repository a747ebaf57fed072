"""The scalar recursion x ↦ T(x) = φ(a·x + b): its fixed points, and whether it contracts.

The best Lipschitz constant of T is L = |a|·Lip(φ). If L < 1, write T(x) − x* = k·(x − x*) with |k| <= L. Then
V = (x − x*)²/2 falls by (1 + k)/(2(1 − k)) times (T(x) − x)², and that factor is least at k = −L.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

import sympy
from sympy import Expr, S

from symsig.activation import Activation
from symsig.activation.pieces.structure import Breakpoint
from symsig.certified.expressions import constants
from symsig.certified.expressions.accuracy import Accuracy, enclosure_of
from symsig.certified.expressions.constants import compare, enclose, is_infinite
from symsig.certified.expressions.stable_forms import x
from symsig.certified.piecewise import Piece, Piecewise
from symsig.certified.quantities.special import exact_value, sealed
from symsig.certified.smooth import smooth
from symsig.certified.zeros import roots
from symsig.coordinates.request import Request
from symsig.coordinates.signature import closed_forms, shape
from symsig.dynamics.variance.equilibria import Stability, side_of_one
from symsig.errors import Undecided
from symsig.runtime.budget import Budget
from symsig.values import Value

_WINDOW = 32  # where the fixed points cannot all be listed, those of at most this size are


@dataclass(frozen=True)
class ScalarFixedPoint:
    """`slope` is T′(x)."""

    x: Value
    slope: Value
    stability: Stability


@dataclass(frozen=True)
class FixedInterval:
    """Every x strictly between `left` and `right` is fixed. An end that is fixed too is listed as a point."""

    left: Value
    right: Value


class Orbits(NamedTuple):
    """If not `complete`, the notes say where there is no other fixed point. `contracts` is None if unknown."""

    fixed_points: tuple[ScalarFixedPoint, ...]
    fixed_intervals: tuple[FixedInterval, ...]
    complete: bool
    lipschitz: Value
    contracts: bool | None
    lyapunov_constant: Value
    notes: tuple[str, ...]


@dataclass
class _FixedSet:
    """The fixed points of T, from left to right."""

    accuracy: Accuracy
    points: list[ScalarFixedPoint] = field(default_factory=list)
    intervals: list[FixedInterval] = field(default_factory=list)
    is_windowed: bool = False

    def fill(self, activation: Activation, a: Expr, b: Expr) -> None:
        if not (direction := constants.sign(a)):
            self._add(activation.value_at(b), S.Zero, S.Zero)
            return

        pieces = Piecewise(activation.pieces).pulled_back(a, b).pieces
        self._on_piece(pieces[0])
        for before, after, point in zip(pieces, pieces[1:], activation.breakpoints[::direction], strict=False):
            if not compare(point.value, after.left):
                self._at_breakpoint(Breakpoint(before, after, point.value))
            self._on_piece(after)

    def _on_piece(self, piece: Piece) -> None:
        gap = piece.phi - x
        if roots.vanishes(smooth(gap), piece.left, piece.right):
            self.intervals.append(FixedInterval(self.accuracy.exact(piece.left), self.accuracy.exact(piece.right)))
            return
        for point in self._zeros(gap, piece):
            may_kink = piece.function.is_rough and not piece.function.is_regular_at(point)
            slope = sympy.nan if may_kink else piece.function.derivative.exact_at(point)
            self._add(point, slope, slope)

    def _zeros(self, gap: Expr, piece: Piece) -> Iterator[Expr]:
        try:
            yield from roots.zeros(gap, piece.left, piece.right)
        except roots.Oscillating:
            self.is_windowed = True
            left = piece.left if compare(piece.left, S(-_WINDOW)) > 0 else S(-_WINDOW)
            right = piece.right if compare(piece.right, S(_WINDOW)) < 0 else S(_WINDOW)
            yield from roots.zeros(gap, left, right) if compare(left, right) < 0 else ()

    def _at_breakpoint(self, point: Breakpoint) -> None:
        if point.is_continuous:
            self._add(point.point, *point.slopes)
        else:  # points arbitrarily near are thrown a fixed distance away
            slope = self.accuracy.exact(sympy.nan, "T jumps there")
            self.points.append(ScalarFixedPoint(self.accuracy.exact(point.point), slope, "unstable"))

    def _add(self, point: Expr, left: Expr, right: Expr) -> None:
        """`left` and `right` are the one-sided slopes."""
        if sympy.nan in (left, right):
            slope, verdict = self.accuracy.unknown("T′ is not shown to have limits there"), _VERDICTS[None]
        elif compare(left, right):
            sides = (self.accuracy.exact(side).text for side in (left, right))
            slope = self.accuracy.exact(sympy.nan, "T has a kink, with the slopes {} and {}".format(*sides))
            verdict = _stability(left, right)
        else:
            slope, verdict = _value(left, self.accuracy), _stability(left, left)
        self.points.append(ScalarFixedPoint(self.accuracy.exact(point), slope, verdict))


_VERDICTS: dict[int | None, Stability] = {-1: "stable", 0: "marginal", 1: "unstable", None: "unknown"}


def _value(constant: Expr, accuracy: Accuracy) -> Value:
    try:
        return accuracy.exact(constant)
    except Undecided:
        return accuracy.certified(enclose(constant, accuracy.zero_bits + 16))


def _stability(left: Expr, right: Expr) -> Stability:
    """An orbit stays on a side of positive slope, and leaves one of negative slope for the other side."""
    with suppress(Undecided):
        signs = constants.sign(left), constants.sign(right)
        rates = [slope for slope, sign in zip((left, right), signs, strict=True) if sign > 0]
        if signs == (-1, -1):
            rates = [sympy.oo if is_infinite(left) or is_infinite(right) else left * right]
        if 0 not in signs or not (is_infinite(left) or is_infinite(right)):
            verdict = max((compare(rate, S.One) for rate in rates), default=-1)
            return _VERDICTS[verdict]
    return "unknown"


def orbits(activation: Activation, a: Expr, b: Expr, request: Request) -> Orbits:
    accuracy, budget = request.accuracy, Budget(request.seconds)
    listing, notes = _FixedSet(accuracy), []

    try:
        budget.attempt(lambda: listing.fill(activation, a, b), 0.6)
        complete = not listing.is_windowed
        notes += [] if complete else [f"There is no other fixed point with |x| < {_WINDOW}. Beyond, there may be many."]
    except Undecided as failure:
        complete = False
        notes.append(f"Not every fixed point may be listed: {failure}.")
    try:
        lipschitz, side, constant = budget.attempt(lambda: _contraction(activation, a, accuracy))
    except Undecided as failure:
        lipschitz, side, constant = accuracy.unknown(str(failure)), None, accuracy.unknown(str(failure))
    if side == -1:
        notes.append(
            "T contracts, so every orbit converges to its one fixed point x*. "
            "V = (x − x*)²/2 falls at each step by at least lyapunov_constant·(T(x) − x)²."
        )
    found = (tuple(listing.points), tuple(listing.intervals), complete)
    return Orbits(*found, lipschitz, None if side is None else side < 0, constant, tuple(notes))


def _contraction(activation: Activation, a: Expr, accuracy: Accuracy) -> tuple[Value, int | None, Value]:
    """L, the sign of L − 1, and the constant (1 − L)/(2(1 + L)), whose digits take more of L when L is near 1."""
    size = a * constants.sign(a)
    for finer in (Accuracy(accuracy.digits + 4), Accuracy(2 * accuracy.digits + 40)):
        own = shape.lipschitz(activation, finer) if size != 0 else accuracy.exact(S.Zero)
        own = closed_forms.exact_shape(activation, "lipschitz", own)
        if own.kind == "infinite":
            return own, 1, _no_constant(accuracy)
        if own.exact is not None:
            rate = size * own.exact
            side = compare(sealed(rate), S.One)
            constant = exact_value((1 - rate) / (2 * (1 + rate)), accuracy) if side < 0 else _no_constant(accuracy)
            return exact_value(rate, accuracy), side, constant
        box = enclosure_of(own) * enclose(size, finer.bits + 16)
        lipschitz = accuracy.certified(box, own.reason or "the enclosure could not be narrowed further")
        found = (box - 1).sign or (side_of_one(lipschitz) if lipschitz.kind == "exact" else None)
        if found is None:
            constant = accuracy.unknown("L could not be told from 1")
        else:
            constant = accuracy.certified((1 - box) / (2 * (1 + abs(box)))) if found < 0 else _no_constant(accuracy)
        if constant.kind != "unknown" or own.kind == "unknown":
            break
    return lipschitz, found, constant


def _no_constant(accuracy: Accuracy) -> Value:
    return accuracy.exact(sympy.nan, "T does not contract")
