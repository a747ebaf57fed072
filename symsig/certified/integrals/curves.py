"""Several functions on one interval that share their evaluation, and bounds on their size near the real line.

No bound here depends on the measure, so each is worked out once and serves every σ. Sizes are integer exponents: e
stands for |f| <= 2**e.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from operator import mul

import sympy

from symsig.arithmetic import doubles, elementary, rates
from symsig.arithmetic.doubles import Doubles, OutOfRange
from symsig.arithmetic.interval import COARSE, NOTHING, ZERO, Indeterminate, Interval
from symsig.certified.expressions import boxes
from symsig.certified.expressions.boxes import Box
from symsig.certified.expressions.constants import enclose
from symsig.certified.expressions.enclosures import in_doubles
from symsig.certified.expressions.program import Program
from symsig.certified.expressions.stable_forms import varies, x
from symsig.certified.smooth import Smooth, smooth
from symsig.certified.tails import majorants
from symsig.certified.tails.ends import End
from symsig.certified.tails.envelopes import Envelope
from symsig.certified.tails.majorants import Majorant
from symsig.certified.tails.monomials import CONSTANT, T
from symsig.certified.zeros import signs
from symsig.errors import Undecided
from symsig.runtime.budget import spend
from symsig.runtime.caches import remembered, remembered_property

Sizes = tuple[int, ...]

_DEEPEST_COVER = 5
_REMEMBERED = 1 << 13


class Ellipse:
    """The Bernstein ellipse of parameter ρ around [−1, 1]. Each further node divides the error by 2**gain <= ρ²."""

    def __init__(self, rho: Fraction) -> None:
        self.gain = int(rho**2).bit_length() - 1
        self.axes = (rho + 1 / rho) / 2, (rho - 1 / rho) / 2
        p, q = rho.numerator, rho.denominator
        self.whole_axes = p * p + q * q, p * p - q * q, 2 * p * q  # the two numerators, and their denominator


class _Frame:
    """Places boxes in the plane: the point (u, v) is centre + u·width + i·v·height."""

    def __init__(self, centre: Fraction, width: Fraction, height: Fraction, resolution: int) -> None:
        self._exact, self._resolution = (centre, width, height), resolution

    def in_doubles(self, u0: float, u1: float, v0: float, v1: float) -> Box:
        if self._resolution > doubles.FINEST // 2:  # the distance to a pole is squared
            raise OutOfRange
        centre, width, height = map(Doubles.of, self._exact)
        return Box(centre + Doubles(u0, u1) * width, Doubles(v0, v1) * height)

    def in_intervals(self, u0: float, u1: float, v0: float, v1: float) -> Box:
        (centre, width, height), prec = self._exact, COARSE + 2 * self._resolution
        return Box(
            Interval.between(centre + Fraction(u0) * width, centre + Fraction(u1) * width, prec),
            Interval.between(Fraction(v0) * height, Fraction(v1) * height, prec),
        )


_PLANE = _Frame(Fraction(0), Fraction(1), Fraction(1), 0)


class Substitute:
    """Far out, the functions are those of `curve` plus small errors."""

    def __init__(self, curve: Curve, errors: tuple[Envelope, ...]) -> None:
        self.curve = curve
        self._errors = errors
        self.error_sizes: Callable[[int], Sizes | None] = remembered(None)(self._error_sizes)

    def _error_sizes(self, t: int) -> Sizes | None:
        if any(t < error.settled for error in self._errors):
            return None
        return tuple(error.range(t).exponent for error in self._errors)


class Curve:
    """Make one with `curve`, so that the bounds are shared."""

    def __init__(self, functions: tuple[Smooth, ...]) -> None:
        self.functions = functions
        self.program = Program([function.form for function in functions])
        self._zeros = [index for index, function in enumerate(functions) if function.form == 0]
        remember = remembered(_REMEMBERED)
        self.real_sizes: Callable[[Fraction, Fraction], Sizes | None] = remember(self._real_sizes)
        self.complex_sizes: Callable[[Fraction, Fraction, Ellipse], Sizes | None] = remember(self._complex_sizes)
        self.strip_sizes: Callable[[int, int, float], Sizes | float] = remember(self._strip_sizes)
        self._cell_sizes = remember(self._fresh_cell_sizes)
        self.reached_sizes: Callable[[Fraction], Sizes] = remember(self._reached_sizes)
        self.substitute: Callable[[End, int], Substitute | None] = remember(self._substitute)
        self.product: Callable[[Sizes, End, int], Envelope] = remember(self._product)
        self.growth: Callable[[Sizes, End, int], tuple[int, Interval] | None] = remember(self._growth)
        self.majorant: Callable[[Sizes, int], Majorant | None] = remember(self._majorant)
        self.is_regular_at: Callable[[sympy.Expr], bool] = remember(self._is_regular_at)

    @remembered_property
    def keeps_waving(self) -> bool:
        """Whether a wave is seen to last towards both infinities. It only steers the choice of a rule."""
        try:
            return all(self.lasting_waves(End(side * sympy.oo, side)) for side in (-1, 1))
        except Undecided:
            return False

    def lasting_waves(self, end: End) -> list[sympy.Expr]:
        """The envelopes' coefficients that oscillate, and fade no faster than a power."""
        terms = (term for f in self.functions if f.form.has(sympy.sin, sympy.cos) for term in f.leading(end).terms)
        return [coefficient for monomial, coefficient in terms if varies(coefficient) and monomial.degree != -sympy.oo]

    def annuls(self, powers: Sequence[int]) -> bool:
        """Whether the product has a factor that is zero."""
        return any(powers[index] for index in self._zeros)

    def _reached_sizes(self, position: Fraction) -> Sizes:
        """Roughly the sizes at a point; that of zero for a function whose value there is lost in rounding."""
        try:
            values = self._over(Interval.of(position, COARSE + position.numerator.bit_length()))
        except Indeterminate:
            return (NOTHING,) * len(self.functions)
        return tuple(value.exponent if value.has_bits(1) else NOTHING for value in values)

    def _over(self, argument: Interval) -> list[Interval]:
        return self.program.run(argument, lambda constant: enclose(constant, argument.prec), elementary.FUNCTIONS)

    def _real_sizes(self, left: Fraction, right: Fraction) -> Sizes | None:
        resolution = signs.resolution(left, right)
        if resolution <= doubles.FINEST:
            with suppress(Indeterminate, OutOfRange):
                spend(len(self.program))
                quick = self.program.run(Doubles.between(left, right), in_doubles, doubles.FUNCTIONS)
                if not any(value.is_faint for value in quick):
                    return tuple(value.exponent for value in quick)
        try:
            return tuple(value.exponent for value in self._over(Interval.between(left, right, COARSE + resolution)))
        except Indeterminate:
            return None

    def _complex_sizes(self, left: Fraction, right: Fraction, ellipse: Ellipse) -> Sizes | None:
        """Bounds on the ellipse around [left, right], if the functions are shown to be analytic inside it.

        Boxes cover its upper half. The lower half is the mirror image, since the functions are real on the real line.
        """
        centre, radius = (left + right) / 2, (right - left) / 2
        frame = _Frame(centre, radius * ellipse.axes[0], radius * ellipse.axes[1], signs.resolution(left, right))
        sizes: list[Sizes] = []
        # In the frame's units the ellipse is the unit circle. These short binary fractions are exact as floats.
        stack = [(-1.0, 1.0, 0.0, 1.0, 0)]
        while stack:
            u0, u1, v0, v1, depth = stack.pop()
            room = 1 - max(u0, -u1, 0.0) ** 2
            if room < v0 * v0:
                continue
            v1 = min(v1, (math.isqrt(int(room * 2**20)) + 1) / 2**10)
            if (found := self._box_sizes(frame, u0, u1, v0, v1)) is not None:
                sizes.append(found)
            elif depth == _DEEPEST_COVER:
                return None
            elif depth % 2 == 0:
                stack += [(u0, (u0 + u1) / 2, v0, v1, depth + 1), ((u0 + u1) / 2, u1, v0, v1, depth + 1)]
            else:
                stack += [(u0, u1, v0, (v0 + v1) / 2, depth + 1), (u0, u1, (v0 + v1) / 2, v1, depth + 1)]
        return _largest(sizes)

    def _strip_sizes(self, left: int, right: int, height: float) -> Sizes | float:
        """Bounds up to `height` from [left, right], if the functions are shown to be analytic there.

        Otherwise a height from which on another try is likely to fail too.
        """
        if all(function.parity for function in self.functions):  # |f(−z̄)| = |f(z)|
            left, right = max(0, left, -right), max(right, -left)
        ends = [side << k for side, end in ((-1, -left), (1, right)) if end > 0 for k in range(_octaves(end))]
        sizes = []
        for end in sorted(ends, key=abs):
            start = int(end / 2)
            if min(start, end) < right and left < max(start, end):
                if isinstance(found := self._cell_sizes(min(start, end), max(start, end), height), float):
                    return found
                sizes.append(found)
        return _largest(sizes)

    def _fresh_cell_sizes(self, left: int, right: int, height: float) -> Sizes | float:
        sizes, stack = [], [(float(left), float(right), 0.0, height, 0)]
        while stack:
            a, b, low, high, depth = stack.pop()
            if (found := self._box_sizes(_PLANE, a, b, low, high)) is not None:
                sizes.append(found)
            elif depth == _DEEPEST_COVER:
                return float(high)
            elif b - a > high - low:
                stack += [(a, (a + b) / 2, low, high, depth + 1), ((a + b) / 2, b, low, high, depth + 1)]
            else:
                stack += [(a, b, low, (low + high) / 2, depth + 1), (a, b, (low + high) / 2, high, depth + 1)]
        return _largest(sizes)

    def _box_sizes(self, frame: _Frame, *sides: float) -> Sizes | None:
        try:
            try:
                values = boxes.through(self.program, frame.in_doubles(*sides))
                if any(value.re.is_faint for value in values):
                    raise OutOfRange
            except OutOfRange:
                values = boxes.through(self.program, frame.in_intervals(*sides))
            return tuple(max(value.re.exponent, value.im.exponent) + 1 for value in values)
        except Indeterminate:
            return None

    def _substitute(self, end: End, size: int) -> Substitute | None:
        """The envelopes' terms without the exponentially small ones, if that makes a difference."""
        try:
            envelopes = [function.envelope(end, size) for function in self.functions]
            parts = [e.split(sum(m.degree != -sympy.oo for m, _ in e.terms)) for e in envelopes]
        except Undecided:
            return None
        errors = tuple(error for _, error in parts)
        if all(error.is_zero for error in errors) or not all(error.tends_to_zero for error in errors):
            return None
        return Substitute(curve(tuple(smooth(kept.formula(end.side * x)) for kept, _ in parts)), errors)

    def _product(self, powers: Sizes, end: End, size: int) -> Envelope:
        pairs = zip(self.functions, powers, strict=True)
        factors = (function.leading(end, size) ** power for function, power in pairs if power)
        return reduce(mul, factors)

    def _growth(self, powers: Sizes, end: End, t: int) -> tuple[int, Interval] | None:
        """(e, κ) such that for s >= t the product is at most 2**e·m(s)/m(t), where m′(s)/m(s) <= κ·s and κ >= 0."""
        product = self.product(powers, end, 0)
        curvature = product.rate.times(CONSTANT / T)
        if t < max(product.settled, curvature.settled):
            return None
        height = product.relative(t) * rates.value(product.order, t)
        return height.exponent, curvature.range(t).hull(ZERO).upper

    def _majorant(self, powers: Sizes, side: int) -> Majorant | None:
        """Of the product, towards side·∞."""
        total = Majorant(doubles.ONE)
        with suppress(OutOfRange):
            for function, power in zip(self.functions, powers, strict=True):
                if power:
                    if (factor := majorants.majorant(function.form, side)) is None:
                        return None
                    total = total.times(factor.power(power))
            return total
        return None

    def _is_regular_at(self, point: sympy.Expr) -> bool:
        return all(function.is_regular_at(point) for function in self.functions)


def _octaves(end: int) -> int:
    """How many of the cells [0, 1], [1, 2], [2, 4], … it takes to reach a positive point."""
    return (end - 1).bit_length() + 1


def _largest(sizes: Sequence[Sizes]) -> Sizes:
    return tuple(map(max, zip(*sizes, strict=True)))


@remembered(256)
def curve(functions: tuple[Smooth, ...]) -> Curve:
    return Curve(functions)
