"""All zeros of a smooth expression on an open interval: exact where they can be, and otherwise isolated."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cmp_to_key
from itertools import pairwise

import mpmath
import sympy
from sympy import Expr, S

from symsig.arithmetic import elementary, newton
from symsig.arithmetic.interval import COARSE, ENTIRE, Indeterminate, Interval
from symsig.certified.expressions import constants, opaque, priced
from symsig.certified.expressions.constants import compare, enclose, rational
from symsig.certified.expressions.program import classes_with
from symsig.certified.expressions.stable_forms import varies, x
from symsig.certified.smooth import Smooth, smooth
from symsig.certified.tails import oscillation
from symsig.certified.tails.ends import End
from symsig.certified.zeros import signs
from symsig.errors import Undecided
from symsig.runtime.budget import spend
from symsig.runtime.caches import remembered

_HIGHEST_MULTIPLICITY = 12
_HIGHEST_DEGREE_TO_FACTOR = 24
_MOST_ZEROS_OF_A_WAVE = 12_000
_POSITIVE = classes_with(lambda row: row.sign == "positive")
_SIGN_KEEPING = classes_with(lambda row: row.sign == "of its argument" and row.is_typed)


class Oscillating(Undecided):
    """The expression was not shown to stop changing sign towards an end of the interval."""


class Root(constants.Implicit):
    """The only zero of `equation` between two rationals, where it changes sign and its derivative has none."""

    __slots__ = ("equation", "high", "low")

    def __new__(cls, equation: Expr, low: Fraction, high: Fraction) -> Root:
        root = super().__new__(cls)
        root.equation, root.low, root.high = equation, low, high
        return root

    def __getnewargs__(self) -> tuple[Expr, Fraction, Fraction]:
        return self.equation, self.low, self.high

    def _hashable_content(self) -> tuple[Expr, ...]:
        return self.equation, rational(self.low), rational(self.high)

    def _sympystr(self, printer: object) -> str:
        return f"root({self.equation}, near {mpmath.libmp.to_str(enclose(self).lo, 8)})"

    def enclosure(self, prec: int) -> Interval:
        function = smooth(self.equation)
        box = Interval.between(self.low, self.high, prec + signs.resolution(self.low, self.high) + 32)
        while not box.has_bits(prec):
            narrower = newton.narrowed(box, function.over, function.series(box, 2)[1])
            if narrower.width_exponent < box.width_exponent:
                box = narrower
            elif box.prec > 4 * prec + 2048:
                break
            else:
                box = narrower.at(2 * box.prec)
        return box


@remembered(1 << 10)
def interior_point(left: Expr, right: Expr) -> Fraction:
    """A simple rational strictly between two points."""
    if constants.is_infinite(left):
        return Fraction(0 if constants.is_infinite(right) else min(0, math.floor(enclose(right).fractions()[0]) - 1))
    if constants.is_infinite(right):
        return Fraction(max(0, math.ceil(enclose(left).fractions()[1]) + 1))
    for bits in (COARSE, 1024, 16384):
        low, high = End(left, -1).inside(bits), End(right, 1).inside(bits)
        if low < high:
            return signs.split_point(low, high)
    raise Undecided("two breakpoints could not be told apart")


def narrowness(left: Expr, right: Expr) -> int:
    """The bits that it takes to tell two different points apart."""
    if constants.is_infinite(left) or constants.is_infinite(right):
        return 0
    return interior_point(left, right).denominator.bit_length()


def sample_points(left: Expr, right: Expr) -> Iterator[Fraction]:
    """A few rationals between two points, the later ones unlikely to be special."""
    middle = interior_point(left, right)
    yield middle
    for outer in (interior_point(left, rational(middle)), interior_point(rational(middle), right)):
        yield from (middle + (outer - middle) * share for share in (Fraction(29, 41), Fraction(7, 23)))


def is_somewhere_nonzero(function: Smooth, left: Expr, right: Expr, order: int = 0) -> bool:
    """Whether derivative number `order` is shown to be nonzero at some point of the interval that is no kink."""
    if any(function.sign_at(point, order) for point in sample_points(left, right)):
        return True
    length = max(order, function.is_rough) + 1  # at a kink, a series has no second term
    for prec in (COARSE, 1024):
        for point in sample_points(left, right):
            try:
                if function.series(Interval.of(point, prec + point.denominator.bit_length()), length)[order].sign:
                    return True
            except Indeterminate:
                continue
    return False


@remembered(1 << 10)
def vanishes(function: Smooth, left: Expr, right: Expr) -> bool:
    """Whether the function is zero on the whole interval. If not, being analytic, it has only isolated zeros."""
    if function.is_constant:
        return constants.sign(function.form) == 0
    if is_somewhere_nonzero(function, left, right):
        return False
    if constants.reduces_to_zero(function.expr):
        return True
    if not function.is_rough and constants.reduces_to_zero(function.derivative.expr):
        return constants.sign(function.exact_at(rational(interior_point(left, right)))) == 0
    for end in (End(left, -1), End(right, 1)):
        if end.is_infinite and function.leading(end).is_sharp:
            return False
    raise Undecided(f"could not tell whether {constants.shortened(function.expr)} is identically zero")


def sign_changes(expr: Expr, left: Expr, right: Expr) -> list[tuple[Expr, Expr, int]]:
    """The open intervals between the zeros of an analytic expression, with its sign on each; 0 if it vanishes."""
    level, rest = expr.as_coeff_Add()
    slope, variable = rest.as_coeff_Mul()
    if variable == x and level.is_Rational and slope.is_Rational:
        zero, side = sympy.Rational(-level.p * slope.q, level.q * slope.p), constants.sign(slope)
        if compare(left, zero) >= 0 or compare(zero, right) >= 0:
            return [(left, right, side if compare(left, zero) >= 0 else -side)]
        return [(left, zero, -side), (zero, right, side)]
    function = smooth(expr)
    if vanishes(function, left, right):
        return [(left, right, 0)]
    return [(a, b, _sign_between(function, a, b)) for a, b in pairwise((left, *zeros(expr, left, right), right))]


def signs_taken(function: Smooth, left: Expr, right: Expr) -> set[int]:
    """The signs other than 0 that an analytic function takes. It may touch zero infinitely often."""
    if vanishes(function, left, right):
        return set()
    whole = value_range(function, left, right)
    if whole.weak_sign:
        return {whole.weak_sign}
    unbounded = constants.is_infinite(left) or constants.is_infinite(right)
    if unbounded and (profile := oscillation.periodic_profile(function.expr)) is not None:
        return {sign for _, _, sign in sign_changes(profile, S.Zero, sympy.Integer(7))}
    return {sign for _, _, sign in sign_changes(function.expr, left, right)}


@remembered(64)
def value_range(function: Smooth, left: Expr, right: Expr) -> Interval:
    """Encloses the function on the interval, by one evaluation."""
    low, high = (ENTIRE if constants.is_infinite(point) else enclose(point) for point in (left, right))
    try:
        return function.over(Interval(low.lo, high.hi, COARSE))
    except Indeterminate:
        return ENTIRE


def _sign_between(function: Smooth, left: Expr, right: Expr) -> int:
    position = interior_point(left, right)
    try:
        if found := function.sign_at(position) or function.at(position, COARSE).sign:
            return found
    except Indeterminate:
        pass
    return constants.sign(function.exact_at(rational(position)))


@remembered(1 << 10)
def zeros(expr: Expr, left: Expr, right: Expr) -> tuple[Expr, ...]:
    """In order, every zero in (left, right) of an expression that is analytic and not identically zero there."""
    inside = [point for point in _zeros(expr, left, right) if compare(left, point) < 0 < compare(right, point)]
    ordered = sorted(inside, key=cmp_to_key(compare))
    return tuple(point for k, point in enumerate(ordered) if k == 0 or compare(ordered[k - 1], point))


def _zeros(expr: Expr, left: Expr, right: Expr) -> list[Expr]:
    """These include every zero in the interval, and nothing else that lies in it."""
    if not varies(expr) or expr.func in _POSITIVE:
        return []
    if expr == x:
        return [S.Zero]
    if expr.is_Mul:
        return [point for factor in expr.args for point in zeros(factor, left, right)]
    if expr.is_Pow and not varies(expr.exp):
        return list(zeros(expr.base, left, right)) if constants.sign(expr.exp) > 0 else []
    if (simpler := _unwrapped(expr)) is not None:
        return list(zeros(simpler, left, right))
    if expr.is_polynomial(x) and (found := _polynomial_zeros(expr, left, right)) is not None:
        return found
    if (found := _wave_zeros(expr, left, right)) is not None:
        return found
    return _isolated_zeros(smooth(expr), left, right)


def _wave_zeros(expr: Expr, left: Expr, right: Expr) -> list[Expr] | None:
    """For a sine or cosine of a line on a bounded interval, where it is 0, or touches a level of ±1."""
    offset, term = expr.as_independent(x, as_Add=True)
    scale, wave = term.as_independent(x, as_Add=False)
    if wave.func not in (sympy.sin, sympy.cos) or (level := -offset / scale) not in (-1, 0, 1):
        return None
    shift, varying = wave.args[0].as_independent(x, as_Add=True)
    if not (slope := varying / x).is_Rational or constants.is_infinite(left) or constants.is_infinite(right):
        return None
    first = (level - int(wave.func is sympy.cos)) * sympy.pi / 2 - shift
    step = sympy.pi * (2 if level else 1)
    low, high = enclose((slope * left - first) / step).hull(enclose((slope * right - first) / step)).fractions()
    if high - low > _MOST_ZEROS_OF_A_WAVE:
        raise Undecided(f"{constants.shortened(expr)} has too many zeros to list")
    spend(1000 * math.ceil(high - low))
    return [(first + k * step) / slope for k in range(math.floor(low), math.ceil(high) + 1)]


# Increasing functions: the inverse, and the open interval of their values.
_INVERSES: dict[type, tuple[Callable[[Expr], Expr], Expr, Expr]] = {
    sympy.exp: (opaque.log, S.Zero, sympy.oo),
    sympy.log: (sympy.exp, -sympy.oo, sympy.oo),
    sympy.sinh: (sympy.asinh, -sympy.oo, sympy.oo),
    sympy.tanh: (lambda v: opaque.log((1 + v) / (1 - v)) / 2, S.NegativeOne, S.One),
}


def _unwrapped(expr: Expr) -> Expr | None:
    """For a + b·f(u) with f invertible, an expression with the same zeros and without f."""
    offset, term = expr.as_independent(x, as_Add=True)
    scale, outer = term.as_independent(x, as_Add=False)
    level = -offset / scale
    if outer.func in _SIGN_KEEPING and level == 0:
        return outer.args[0]
    if outer.is_Pow and not varies(outer.exp) and (outer.exp == -1 or (outer.exp.is_Rational and outer.exp.q > 1)):
        possible = constants.sign(level) != 0 if outer.exp == -1 else constants.sign(level) > 0
        return outer.base - opaque.power(level, 1 / outer.exp) if possible else S.One
    if outer.func not in _INVERSES:
        return None
    inverse, low, high = _INVERSES[outer.func]
    return outer.args[0] - inverse(level) if compare(low, level) < 0 < compare(high, level) else S.One


def _polynomial_zeros(expr: Expr, left: Expr, right: Expr) -> list[Expr] | None:
    if _degree_bound(expr) > _HIGHEST_DEGREE_TO_FACTOR:
        return None
    coefficients = sympy.Poly(expr, x).all_coeffs()
    while not constants.sign(coefficients[0]):
        del coefficients[0]
    if len(coefficients) <= 2:
        return [-constant / coefficients[0] for constant in coefficients[1:]]
    if len(coefficients) == 3:
        a, b, c = coefficients
        discriminant = priced.expand(b * b - 4 * a * c)
        offsets = {-1: [], 0: [0], 1: [-1, 1]}[constants.sign(discriminant)]
        return [priced.expand((-b + k * opaque.sqrt(discriminant)) / (2 * a)) for k in offsets]
    if all(coefficient.is_Rational for coefficient in coefficients):
        factors = sympy.Poly(coefficients, x).factor_list()[1]
        if len(factors) > 1 or factors[0][1] > 1:
            return [point for factor, _ in factors for point in zeros(factor.as_expr(), left, right)]
    return None


def _degree_bound(expr: Expr) -> int:
    if not varies(expr) or expr == x:
        return int(expr == x)
    if expr.is_Pow:
        return _degree_bound(expr.base) * int(expr.exp)
    return (max if expr.is_Add else sum)(map(_degree_bound, expr.args))


def _isolated_zeros(function: Smooth, left: Expr, right: Expr) -> list[Expr]:
    if value_range(function, left, right).sign:
        return []

    for bits in (96, 768):
        low, high = _search_limit(function, End(left, -1), bits), _search_limit(function, End(right, 1), bits)
        if low >= high:
            return []
        parts = signs.segments(function, low, high, bits, strict=True)
        if function.is_rough and not all(part.sign for part in parts):
            raise Oscillating(f"the zeros of {constants.shortened(function.expr)} could not be listed")
        found = [_identified(function, part, (left, right), bits) for part in parts if not part.sign]
        if None not in found:
            return found
    raise Undecided(f"a zero of {constants.shortened(function.expr)} could not be isolated")


def _search_limit(function: Smooth, end: End, bits: int) -> Fraction:
    """A point with no zero between it and the end; for a regular end, a point just outside."""
    if function.is_regular_at(end.point):
        return end.outside(bits) + Fraction(end.side, 1 << (bits // 2))
    envelope = function.leading(end)
    if not envelope.sign:
        raise Oscillating(f"{constants.shortened(function.expr)} may change sign infinitely often")
    return end.cut(function.signed_from(end))


def _identified(function: Smooth, part: signs.Segment, ends: tuple[Expr, Expr], bits: int) -> Expr | None:
    """The one zero of an undecided segment, if it is shown to hold exactly one."""
    prec = 2 * bits + signs.resolution(part.left, part.right)
    box = Interval.between(part.left, part.right, prec)
    try:
        multiplicity = _first_nonzero_derivative(function, box)
    except Indeterminate:
        return None
    if multiplicity is None:
        return None
    # A zero of multiplicity k is alone wherever the k-th derivative has no zero.
    for candidate in (*ends, *_simple_numbers(box)):
        if compare(rational(part.left), candidate) <= 0 <= compare(rational(part.right), candidate):
            derivative = function
            for _ in range(multiplicity):
                value = derivative.exact_at(candidate)
                if enclose(value, prec).sign or not constants.reduces_to_zero(value):
                    break
                derivative = derivative.derivative
            else:
                return candidate
    if multiplicity == 1 and function.at(part.left, prec).sign * function.at(part.right, prec).sign < 0:
        return Root(function.expr, part.left, part.right)
    return None


def _first_nonzero_derivative(function: Smooth, box: Interval) -> int | None:
    for highest in (2, _HIGHEST_MULTIPLICITY):
        series = function.series(box, highest + 1)
        if order := next((k for k in range(1, highest + 1) if series[k].sign), None):
            return order
    return None


def _simple_numbers(box: Interval) -> Iterator[Expr]:
    """Guesses at a number in a narrow box: a rational, a rational multiple of π, the root or logarithm of one."""

    def nearest(value: Interval) -> Expr:
        return rational(value.middle.fractions()[0].limit_denominator(10**6))

    yield nearest(box)
    yield nearest(box / elementary.pi(box.prec)) * sympy.pi
    yield opaque.sqrt(nearest(box**2)) * box.sign if box.exponent < 16 else S.Zero
    if box.exponent < 4:
        yield opaque.log(nearest(elementary.exp(abs(box)))) * box.sign
