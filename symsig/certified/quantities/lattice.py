"""E[f(u)·f(v)] by the trapezoid rule in two dimensions, for equal variances and an f that is analytic on a strip.

With the correlation ±c, u = a + b and v = ±(a − b) for independent normals a and b of the variances σ²(1 ± c)/2. Let
|f| <= M on the strip over [−T, T], and let the rules reach to A and B, with A + B <= T. In each variable the bound of
`trapezoid` holds with M², and is at most M²·e. The weights of a rule add up to at most 1 + e <= 2, so the lattice is
within 3M²·e of the integral over |u|, |v| <= T. Since |f(u)·f(v)| <= (f(u)² + f(v)²)/2, the rest of the plane gives at
most E[f(u)²; |u| > T] + M²·P(|v| > T), and that probability is at most 2e.

The step in b shrinks with its deviation, so the work does not grow as c nears 1.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from fractions import Fraction

from sympy import Expr, S

from symsig.arithmetic.engines import Engine
from symsig.arithmetic.fixed import Fixed, dot
from symsig.arithmetic.interval import NOTHING, Interval
from symsig.certified.expressions import opaque
from symsig.certified.integrals import samples, trapezoid
from symsig.certified.integrals.bell import density
from symsig.certified.integrals.curves import Curve
from symsig.certified.integrals.measures import Gaussian
from symsig.certified.integrals.quadrature import Integrand, Tally, rounded_up
from symsig.certified.quantities.gaussian import Stretch, cut_off, divergence
from symsig.errors import Undecided

_MOST_NODES = 250_000  # in a quadrant; with more, piecewise polynomials are cheaper
_FURTHEST = 1 << 12
_SQUARE = Integrand((2,))


@dataclass(frozen=True)
class _Axis:
    """The nodes are ±(k + ½)·step for k below `count`, and the bound uses the strip up to `height`."""

    law: Gaussian
    step: Fraction
    count: int
    height: Fraction

    @property
    def reach(self) -> Fraction:
        return self.count * self.step

    @property
    def error(self) -> int:
        return trapezoid.rule_error(self.law, self.step, range(-self.count, self.count), self.height)

    def bell(self, engine: Engine, prec: int) -> Fixed:
        """exp(−g²/2) at the positive nodes."""
        values = density(self.law, self.step, range(self.count), engine, prec)
        return Fixed(list(map(int, values)), -prec, 0, 2 * self.count.bit_length() + 2 - prec)


@dataclass(frozen=True)
class _Lattice:
    """|f| <= 2**size on the strip over [−span, span]. The step of `wide` is a multiple of that of `narrow`."""

    wide: _Axis
    narrow: _Axis
    span: int
    size: int
    bits: int


def expectation(f: Stretch, sigma: Expr, c: Expr, side: int, bits: int, engine: Engine) -> Interval | None:
    """At the correlation side·c, for 0 < c < 1, to about `bits` bits of f². None if the rule does not serve."""
    law = Gaussian(S.Zero, sigma)
    a, b = (Gaussian(S.Zero, sigma * opaque.quick_sqrt((1 + sign * c) / 2)) for sign in (1, -1))
    unit = Fraction(2) ** math.frexp(law.floats[1])[1]
    usual = max(f.curve.reached_sizes(unit * eighths / 8)[0] for eighths in (-7, -3, 3, 7))
    if f.curve.functions[0].is_rough or usual == NOTHING:
        return None
    tails = Tally(_SQUARE, 2 * usual - bits, bits)
    try:
        if divergence([f], _SQUARE, law):
            return None
        cut = max(abs(cut_off(f.curve, end, S.Zero, [tails], law)) for end in f.ends)
        if (lattice := _planned(f.curve, a, b, cut, usual, bits)) is None:
            return None
        error = max(lattice.wide.error, lattice.narrow.error)
        total = _sum(f.curve, lattice, side, engine)
    except Undecided:
        return None
    if error > 0:
        return None
    return total + Interval.within(2 * lattice.size + error + 3) + Interval.within(tails.total.exponent)


def _planned(curve: Curve, a: Gaussian, b: Gaussian, cut: Fraction, usual: int, least: int) -> _Lattice | None:
    """The highest strip that serves. Floats only choose the rule."""
    for height in trapezoid.HEIGHTS:
        bits = least + 8
        while bits < 2 * least + 96:
            wide = _axis(a, height, bits, None)
            narrow = _axis(b, height, bits, wide.step)
            span = math.ceil(max(cut, wide.reach + narrow.reach))
            if wide.count * narrow.count > _MOST_NODES or span > _FURTHEST:
                return None
            if isinstance(sizes := curve.strip_sizes(-span, span, height), float):
                break
            if (needed := least + 2 * (sizes[0] - usual)) <= bits:
                return _Lattice(wide, narrow, span, sizes[0], bits)
            bits = needed + 2
    return None


def _axis(law: Gaussian, height: float, bits: int, multiple: Fraction | None) -> _Axis:
    """With a `multiple`, the step is that over a power of two."""
    sigma = law.floats[1]
    reach = sigma * math.sqrt(2 * math.log(2) * bits)
    rise = min(height, reach)
    longest = 2 * math.pi * rise / (bits * math.log(2) + (rise / sigma) ** 2 / 2)
    if multiple is None:
        step = Fraction(trapezoid.round_step(longest))
    else:
        step = multiple / 2 ** max(0, math.ceil(math.log2(multiple / longest)))
    return _Axis(law, step, math.ceil(reach / step), Fraction(rise))


def _sum(curve: Curve, lattice: _Lattice, side: int, engine: Engine) -> Interval:
    wide, narrow = lattice.wide, lattice.narrow
    prec = rounded_up(lattice.bits + 3 * wide.count.bit_length() + 16)
    half = wide.bell(engine, prec)
    bell = replace(half, values=half.values[::-1] + half.values)
    # Whole steps of b only move along a row, so few rows are sampled, and nearby variances share them.
    margin = math.ceil(narrow.reach / wide.step) + 1
    extent = -(-(wide.count + margin) // 16) * 16

    def row(b: Fraction) -> Fixed:
        """f(a + b) at every node a."""
        steps, rest = divmod(b, wide.step)
        first = (Fraction(1, 2) - extent) * wide.step + rest
        whole = samples.on_row(curve, engine, first, wide.step, 2 * extent, prec)
        return replace(whole, values=whole.values[extent + steps - wide.count : extent + steps + wide.count])

    def both_signs(b: Fraction) -> Interval:
        """The sums over a at b and at −b. With a positive correlation they are equal."""
        if side > 0:
            return dot([(row(b) * bell, row(-b))], prec).shifted(1)
        return dot([(each * bell, replace(each, values=each.values[::-1])) for each in (row(b), row(-b))], prec)

    sums = [both_signs((k + Fraction(1, 2)) * narrow.step) for k in range(narrow.count)]
    total = dot([(Fixed.of(sums, prec), narrow.bell(engine, prec))], prec)
    return total * wide.law.peak(prec) * narrow.law.peak(prec) * (wide.step * narrow.step)
