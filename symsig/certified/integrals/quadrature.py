"""Several integrals over a bounded interval at once, on shared nodes, with every error bounded.

The interval is cut into panels. Each is either negligible by a bound on the integrands, or gets a Gauss–Legendre rule.
If an integrand is analytic inside the Bernstein ellipse ρ and at most M there, its Chebyshev coefficients are at most
2M·ρ⁻ᵏ. A rule of n >= 2 nodes is exact below k = 2n and on odd k, and errs by at most 32/15 on the others, so on
[−1, 1] its error is at most (64/15)·M·ρ⁻²ⁿ/(1 − ρ⁻²), which for ρ >= 2 is below 8·M·ρ⁻²ⁿ.

Tolerances only steer the work. The result holds whether or not they are met.
"""

from __future__ import annotations

import heapq
import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, reduce
from operator import add, mul

import sympy
from sympy import Expr

from symsig.arithmetic.engines import Engine
from symsig.arithmetic.fixed import dot
from symsig.arithmetic.interval import NOTHING, ZERO, Indeterminate, Interval
from symsig.certified.expressions.constants import enclose
from symsig.certified.integrals import samples
from symsig.certified.integrals.curves import Curve, Ellipse, Sizes
from symsig.certified.integrals.measures import Measure, Patch
from symsig.certified.smooth import SIZES
from symsig.certified.tails.ends import End
from symsig.certified.zeros import signs
from symsig.errors import Undecided
from symsig.runtime.caches import remembered, remembered_property

MOST_PANELS = 12_000

_SHARE = 9  # each panel may spend 2**-_SHARE of the tolerance
_ELLIPSES = [Ellipse(Fraction(rho)) for rho in ("2", "17/6", "4", "17/3", "8", "16", "64")]
_COUNTS = (2, 4, 6, 8, 12, 16, 20, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 256, 320, 384, 512, 640, 768)
_HOPELESS = 1 << 60  # bits; a larger number may not fit in a float
_NEAR_ENOUGH = 32  # up to here, a wide panel is first split, which may well spare the envelope
_FAR = 4  # from here on, an envelope's terms may stand in for the functions


@dataclass(frozen=True)
class Integrand:
    """A product of powers of a curve's functions, times the polynomial in g whose coefficients are `weight`."""

    powers: tuple[int, ...]
    weight: tuple[Expr, ...] = (sympy.S.One,)

    @remembered_property
    def weight_size(self) -> int:
        """The weight is at most 2**weight_size·max(1, |g|)**degree."""
        return reduce(add, [abs(enclose(coefficient)) for _, coefficient in self.terms]).exponent

    @cached_property
    def terms(self) -> list[tuple[int, Expr]]:
        """The weight's powers and coefficients, without those that are zero."""
        return [(k, c) for k, c in enumerate(self.weight) if c is not sympy.S.Zero] or [(0, sympy.S.Zero)]

    def size(self, sizes: Sizes, measure: tuple[int, int]) -> int:
        mass, reach = measure
        total: int = sum(map(mul, self.powers, sizes)) + mass + self.weight_size
        return total + (len(self.weight) - 1) * reach if reach > 0 else total


class Tally:
    """One integral as it accumulates.

    Its error is to stay near 2**tolerance, but no finer than `depth` bits below what the integrand is seen to reach.
    """

    def __init__(self, integrand: Integrand, tolerance: int, depth: int) -> None:
        self.integrand = integrand
        self.tolerance = tolerance
        self.depth = depth
        self.total = ZERO
        self.largest = NOTHING  # the size of the largest part that was resolved

    @property
    def allowance(self) -> int:
        return self.tolerance - _SHARE

    def add(self, part: Interval) -> None:
        self.total += part
        if part.has_bits(4):
            self.largest = max(self.largest, part.exponent)

    def add_error(self, size: int) -> None:
        self.total += Interval.within(size)


class _Panel:
    """`real` bounds the functions on the panel, and `sizes` the integrals over it."""

    def __init__(
        self, curve: Curve, left: Fraction, right: Fraction, patch: Patch, tallies: list[Tally], may_substitute: bool
    ) -> None:
        self.curve, self.left, self.right, self.patch = curve, left, right, patch
        self.tallies, self.may_substitute = tallies, may_substitute
        self.real = curve.real_sizes(left, right)
        self.sizes = self.real and [tally.integrand.size(self.real, patch.real_sizes) for tally in tallies]

    @property
    def excess(self) -> float:
        """The bits that the panel's integrals may be above their allowance."""
        if not self.sizes:
            return math.inf
        return max([size - tally.allowance for size, tally in zip(self.sizes, self.tallies, strict=True)])


class Quadrature:
    def __init__(self, measure: Measure, engine: Engine, most_panels: int = MOST_PANELS) -> None:
        self.measure = measure
        self.engine = engine
        self.most_panels = most_panels
        self._order = itertools.count()
        self._queue: list[tuple[float, int, _Panel]] = []

    def add_bound(self, curve: Curve, left: Fraction, right: Fraction, tallies: Sequence[Tally]) -> None:
        """Adds a bound that holds for the integrals over any part of a tiny interval."""
        sizes = curve.real_sizes(left, right)
        if sizes is None:
            raise Undecided("the function could not be bounded next to a breakpoint")
        for tally in tallies:
            tally.add_error(tally.integrand.size(sizes, self.measure.patch(left, right).real_sizes))

    def add_integrals(self, curve: Curve, left: Fraction, right: Fraction, tallies: Sequence[Tally]) -> None:
        """Adds the integrals over [left, right], the panels that may matter most first."""
        self._push(curve, left, right, tallies, may_substitute=True)
        while self._queue:
            panel = heapq.heappop(self._queue)[2]
            self._relax_tolerances(panel)
            if not (self._neglect(panel) or self._integrate(panel)):
                middle = _split_point(panel.left, panel.right)
                for a, b in ((panel.left, middle), (middle, panel.right)):
                    self._push(panel.curve, a, b, panel.tallies, panel.may_substitute)

    def _push(
        self, curve: Curve, left: Fraction, right: Fraction, tallies: Sequence[Tally], may_substitute: bool
    ) -> None:
        order = next(self._order)
        if order > self.most_panels:
            raise Undecided(f"the quadrature needs more than {self.most_panels} panels")
        if active := [tally for tally in tallies if not curve.annuls(tally.integrand.powers)]:
            panel = _Panel(curve, left, right, self.measure.patch(left, right), active, may_substitute)
            heapq.heappush(self._queue, (-panel.excess, order, panel))

    def _relax_tolerances(self, panel: _Panel) -> None:
        """An integrand that turns out to be huge needs its leading digits only."""
        if panel.excess > max(tally.depth for tally in panel.tallies) + 32:
            sizes = panel.curve.reached_sizes((panel.left + panel.right) / 2)
            for tally in panel.tallies:
                seen = tally.integrand.size(sizes, (panel.patch.central_size, 0))
                tally.tolerance = max(tally.tolerance, seen - tally.depth)

    def _neglect(self, panel: _Panel) -> bool:
        if not panel.sizes or panel.excess > 0:
            return False
        for tally, size in zip(panel.tallies, panel.sizes, strict=True):
            tally.add_error(size)
        return True

    def _substitute(self, panel: _Panel, terms: int) -> bool:
        """Far out, integrates an envelope's terms instead. They stay analytic where a double exponential does not.

        With fᵢ = sᵢ + eᵢ and |sᵢ| + |eᵢ| <= Bᵢ, the product Πfᵢ^pᵢ is within Σpᵢ·(|eᵢ|/Bᵢ)·ΠBᵢ^pᵢ of Πsᵢ^pᵢ.
        """
        side = 1 if panel.left > 0 else -1
        near = min(side * panel.left, side * panel.right)
        if not panel.may_substitute or near < _FAR:
            return False
        if 3 * near < max(side * panel.left, side * panel.right) <= _NEAR_ENOUGH:
            return False
        end = End(side * sympy.oo, side)
        substitute, t = panel.curve.substitute(end, terms), end.reached(side * near)
        if substitute is None or (errors := substitute.error_sizes(t)) is None:
            return False
        kept = substitute.curve.real_sizes(panel.left, panel.right)
        if kept is None:
            return False
        sizes = tuple(max(pair) + 1 for pair in zip(kept, errors, strict=True))
        bounds = []
        for tally in panel.tallies:
            powers = tally.integrand.powers
            share = max(error - size for error, size, power in zip(errors, sizes, powers, strict=True) if power)
            bounds.append(tally.integrand.size(sizes, panel.patch.real_sizes) + share + sum(powers).bit_length())
        if any(bound > tally.allowance for bound, tally in zip(bounds, panel.tallies, strict=True)):
            return False
        for tally, bound in zip(panel.tallies, bounds, strict=True):
            tally.add_error(bound)
        self._push(substitute.curve, panel.left, panel.right, panel.tallies, may_substitute=False)
        return True

    def _integrate(self, panel: _Panel) -> bool:
        if (plan := self._plan(panel)) is None:
            # Many failures mean that the panels stay narrow far out, which finer envelopes may cure.
            return self._substitute(panel, SIZES[0]) or (len(self._queue) > 64 and self._substitute(panel, SIZES[-1]))
        ellipse, sizes, count = plan
        measure = panel.patch.complex_sizes(ellipse)
        errors = [tally.integrand.size(sizes, measure) + 3 - count * ellipse.gain for tally in panel.tallies]

        first = int(min(panel.excess, count * ellipse.gain)) + 28 + signs.resolution(panel.left, panel.right)
        tries = sorted({rounded_up(bits) for bits in (first, first + 64, 2 * first, 4 * first, 8 * first)})
        for prec in tries:
            try:
                parts = self._sums(panel, count, prec)
            except Indeterminate:
                if prec == tries[-1]:
                    raise
                continue
            if all(part.width_exponent <= t.allowance + 2 for part, t in zip(parts, panel.tallies, strict=True)):
                break
        for tally, part, error in zip(panel.tallies, parts, errors, strict=True):
            tally.add(part + Interval.within(error))
        return True

    def _plan(self, panel: _Panel) -> tuple[Ellipse, Sizes, int] | None:
        """The ellipse that needs the fewest nodes, or None if splitting the panel looks cheaper."""
        if panel.real is None:
            return None
        depth = min(panel.excess, max(tally.depth for tally in panel.tallies) + 64)
        most = min(self.engine.most_nodes, 24 + depth / 2.6)

        def needed(sizes: Sizes, measure: tuple[int, int], ellipse: Ellipse) -> float:
            bits = max([t.integrand.size(sizes, measure) - t.allowance for t in panel.tallies]) + 4
            return max(-_HOPELESS, min(bits, _HOPELESS)) / ellipse.gain

        best: tuple[float, Ellipse, Sizes] | None = None
        for ellipse in _ELLIPSES:
            # Complex bounds are dear, so an ellipse is tried only if it would pay with the real ones.
            measure = panel.patch.complex_sizes(ellipse)
            if needed(panel.real, measure, ellipse) > (most if best is None else 0.9 * best[0] - 2):
                continue
            sizes = panel.curve.complex_sizes(panel.left, panel.right, ellipse)
            if sizes is None or (best and needed(sizes, measure, ellipse) >= best[0]):
                break
            best = needed(sizes, measure, ellipse), ellipse, sizes
            if best[0] <= min(most, self.engine.cheap_nodes):
                break
        if best is None or best[0] > most:
            return None
        return best[1], best[2], next(count for count in _COUNTS if count >= best[0])

    def _sums(self, panel: _Panel, count: int, prec: int) -> list[Interval]:
        """The rule applied to every integrand."""
        values = samples.on_panel(panel.curve, self.engine, panel.left, panel.right, count, prec)
        weights = samples.weights_on_panel(panel.patch, self.engine, count, prec)

        def moment(powers: tuple[int, ...], k: int) -> Interval:
            return dot([(values.product(powers), weights.product((k,)))], prec)

        return combined([tally.integrand for tally in panel.tallies], moment, prec)


@remembered(1 << 10)
def _split_point(left: Fraction, right: Fraction) -> Fraction:
    """A panel that spans many octaves is split among them, since its far part may be done with in one go."""
    side = 1 if left >= 0 else -1
    near, far = (signs.size_exponent(max(side * end, Fraction(1))) for end in (left, right)[::side])
    if left < 0 < right or far < near + 5:
        return signs.split_point(left, right)
    return Fraction(side << (near + far) // 2)


def combined(
    integrands: Sequence[Integrand], moment: Callable[[tuple[int, ...], int], Interval], prec: int
) -> list[Interval]:
    """Each integral from `moment(powers, k)`, that of the product times gᵏ. One that several need is found once."""
    found: dict[tuple[tuple[int, ...], int], Interval] = {}

    def term(powers: tuple[int, ...], k: int, coefficient: Expr) -> Interval:
        if (powers, k) not in found:
            found[powers, k] = moment(powers, k)
        return found[powers, k] if coefficient is sympy.S.One else found[powers, k] * enclose(coefficient, prec)

    return [reduce(add, (term(each.powers, k, c) for k, c in each.terms)) for each in integrands]


def rounded_up(prec: int) -> int:
    """To one of a few precisions, so that rules and values are reused."""
    step = max(64, 1 << (prec.bit_length() - 3))
    return -(-prec // step) * step
