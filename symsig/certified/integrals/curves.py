"""Several functions on one interval that share their evaluation, and bounds on their size near the real line.

No bound here depends on the measure, so each is worked out once and serves every σ. Sizes are integer exponents: e
stands for |f| <= 2**e.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce
from operator import mul

import sympy

from symsig.arithmetic import elementary, rates
from symsig.arithmetic.interval import COARSE, NOTHING, ZERO, Indeterminate, Interval
from symsig.certified.expressions import boxes
from symsig.certified.expressions.boxes import Box
from symsig.certified.expressions.constants import enclose
from symsig.certified.expressions.program import Program
from symsig.certified.expressions.stable_forms import varies, x
from symsig.certified.smooth import Smooth, smooth
from symsig.certified.tails.ends import End
from symsig.certified.tails.envelopes import Envelope
from symsig.certified.tails.monomials import CONSTANT, T
from symsig.certified.zeros import signs
from symsig.errors import Undecided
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
        self.strip_sizes: Callable[[int, int, float], Sizes | None] = remember(self._strip_sizes)
        self._cell_sizes = remember(self._fresh_cell_sizes)
        self.reached_sizes: Callable[[Fraction], Sizes] = remember(self._reached_sizes)
        self.substitute: Callable[[End, int], Substitute | None] = remember(self._substitute)
        self.product: Callable[[Sizes, End, int], Envelope] = remember(self._product)
        self.growth: Callable[[Sizes, End, int], tuple[int, Interval] | None] = remember(self._growth)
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
        try:
            values = self._over(Interval.between(left, right, COARSE + signs.resolution(left, right)))
            return tuple(value.exponent for value in values)
        except Indeterminate:
            return None

    def _complex_sizes(self, left: Fraction, right: Fraction, ellipse: Ellipse) -> Sizes | None:
        """Bounds on the ellipse around [left, right], if the functions are shown to be analytic inside it.

        Boxes cover its upper half. The lower half is the mirror image, since the functions are real on the real line.
        """
        centre, radius = (left + right) / 2, (right - left) / 2
        width, height = (axis * radius for axis in ellipse.axes)
        prec = COARSE + 2 * signs.resolution(left, right)
        sizes: list[Sizes] = []
        # A box is given in units of the half axes, where the ellipse is the unit circle.
        stack = [(Fraction(-1), Fraction(1), Fraction(0), Fraction(1), 0)]
        while stack:
            u0, u1, v0, v1, depth = stack.pop()
            room = 1 - max(u0, -u1, Fraction(0)) ** 2
            if room < v0**2:
                continue
            v1 = min(v1, Interval.of(room).sqrt().fractions()[1])
            box = Box(
                Interval.between(centre + u0 * width, centre + u1 * width, prec),
                Interval.between(v0 * height, v1 * height, prec),
            )
            if (found := self._box_sizes(box)) is not None:
                sizes.append(found)
            elif depth == _DEEPEST_COVER:
                return None
            elif depth % 2 == 0:
                stack += [(u0, (u0 + u1) / 2, v0, v1, depth + 1), ((u0 + u1) / 2, u1, v0, v1, depth + 1)]
            else:
                stack += [(u0, u1, v0, (v0 + v1) / 2, depth + 1), (u0, u1, (v0 + v1) / 2, v1, depth + 1)]
        return _largest(sizes)

    def _strip_sizes(self, left: int, right: int, height: float) -> Sizes | None:
        """Bounds up to `height` from [left, right], if the functions are shown to be analytic there."""
        ends = [side << k for side, end in ((-1, -left), (1, right)) if end > 0 for k in range(_octaves(end))]
        sizes = []
        for end in sorted(ends, key=abs):
            start = int(end / 2)
            if min(start, end) < right and left < max(start, end):
                if (found := self._cell_sizes(min(start, end), max(start, end), Fraction(height))) is None:
                    return None
                sizes.append(found)
        return _largest(sizes)

    def _fresh_cell_sizes(self, left: int, right: int, height: Fraction) -> Sizes | None:
        sizes, stack = [], [(Fraction(left), Fraction(right), Fraction(0), height, 0)]
        while stack:
            a, b, low, high, depth = stack.pop()
            if (found := self._box_sizes(Box(Interval.between(a, b), Interval.between(low, high)))) is not None:
                sizes.append(found)
            elif depth == _DEEPEST_COVER:
                return None
            elif b - a > high - low:
                stack += [(a, (a + b) / 2, low, high, depth + 1), ((a + b) / 2, b, low, high, depth + 1)]
            else:
                stack += [(a, b, low, (low + high) / 2, depth + 1), (a, b, (low + high) / 2, high, depth + 1)]
        return _largest(sizes)

    def _box_sizes(self, box: Box) -> Sizes | None:
        try:
            return tuple(max(value.re.exponent, value.im.exponent) + 1 for value in boxes.through(self.program, box))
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
