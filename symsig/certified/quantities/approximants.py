"""A function times a centred Gaussian density, as a piecewise polynomial with a bound on ∫|difference|.

Let F be analytic inside the Bernstein ellipse ρ >= 2 and at most M there. Its Chebyshev series of degree n − 1 is
within 4M·ρ⁻ⁿ of it on [−1, 1]. The n-point Gauss–Legendre rule integrates the square of an interpolant at its nodes
exactly, so that interpolant of F differs from F by at most 16M·ρ⁻ⁿ in L¹. What lies towards an infinite or singular
end is bounded by the function's envelope, and left out.

Tolerances only steer the work. The bound holds whether or not they are met.
"""

from __future__ import annotations

import heapq
import itertools
import math
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction

import sympy
from sympy import Expr

from symsig.arithmetic.engines import Engine
from symsig.arithmetic.fixed import Fixed, dot, floor
from symsig.arithmetic.interval import COARSE, NOTHING, ZERO, Indeterminate, Interval
from symsig.certified.expressions import constants
from symsig.certified.expressions.constants import enclose
from symsig.certified.integrals import samples, switches
from symsig.certified.integrals.curves import Curve, Ellipse
from symsig.certified.integrals.measures import Gaussian, bell_size
from symsig.certified.integrals.quadrature import rounded_up
from symsig.certified.quantities.gaussian import Stretch
from symsig.certified.smooth import SIZES
from symsig.certified.tails.ends import End
from symsig.certified.zeros import roots, signs
from symsig.errors import Undecided
from symsig.runtime.caches import remembered

_ELLIPSES = [Ellipse(Fraction(rho)) for rho in ("17/6", "4", "8", "64")]
_MOST_STEPS = 4000
_GUARD = 64  # places below the tolerance, for the rounding of whoever integrates the polynomials
_FAR = 4  # from here on, an envelope's terms may stand in for the function


@dataclass(frozen=True)
class PolynomialMeasure:
    """The measure Σ coefficients[k]·tᵏ dt, where t runs over [−1, 1] as the position runs from `left` to `right`."""

    left: Fraction
    right: Fraction
    coefficients: tuple[int, ...]

    def scaled(self, factor: Fraction) -> PolynomialMeasure:
        """Its image when every position is multiplied by a nonzero factor."""
        if factor > 0:
            return PolynomialMeasure(self.left * factor, self.right * factor, self.coefficients)
        mirrored = tuple(-value if k % 2 else value for k, value in enumerate(self.coefficients))
        return PolynomialMeasure(self.right * factor, self.left * factor, mirrored)


@dataclass(frozen=True)
class Approximant:
    """Disjoint segments in order, in units of 2**unit. Their sum is within `error` of the measure in variation."""

    segments: tuple[PolynomialMeasure, ...]
    unit: int
    error: Interval

    @property
    def norm(self) -> int:
        """In its units, twice the sum of the coefficients' sizes. That bounds its variation."""
        return 2 * sum(sum(map(abs, segment.coefficients)) for segment in self.segments)

    def scaled(self, factor: Fraction) -> Approximant:
        ordered = self.segments if factor > 0 else self.segments[::-1]
        return replace(self, segments=tuple(segment.scaled(factor) for segment in ordered))


@remembered(32)
def approximant(stretches: tuple[Stretch, ...], sigma: Expr, bits: int, engine: Engine) -> Approximant:
    """Of f(x)·N(0, σ²)(dx), to about `bits` bits of its variation. Each stretch has the one function f."""
    builder = _Builder(Gaussian(sympy.S.Zero, sigma), bits, engine)
    for stretch in stretches:
        builder.add_stretch(stretch.curve, stretch.left, stretch.right)
    return builder.finished()


@dataclass(frozen=True)
class _Panel:
    curve: Curve
    left: Fraction
    right: Fraction
    may_substitute: bool = True


@dataclass(frozen=True)
class _Tail:
    """All that lies between the cut at parameter t and the end."""

    curve: Curve
    end: End
    t: int


class _Builder:
    """Works on the part that may weigh most, so that the size of the whole is soon known."""

    def __init__(self, law: Gaussian, bits: int, engine: Engine) -> None:
        self.law, self.bits, self.engine = law, bits, engine
        self.error = ZERO
        self._seen = self._kept = NOTHING  # the largest masses that a sample and a segment suggest
        self._segments: list[tuple[PolynomialMeasure, int]] = []
        self._queue: list[tuple[float, int, _Panel | _Tail, int | None]] = []
        self._order = itertools.count()

    def add_stretch(self, curve: Curve, left: Expr, right: Expr) -> None:
        if curve.annuls((1,)):
            return
        middle, cuts = roots.interior_point(left, right), []
        for end in (End(left, -1), End(right, 1)):
            if curve.is_regular_at(end.point):
                cuts.append(self._regular_cut(curve, end, roots.narrowness(left, right)))
                continue
            t = 2
            while (end.cut(t) - middle) * end.side <= 0:
                t *= 2
            self._push(_Tail(curve, end, t))
            cuts.append(end.cut(t))
        if cuts[0] >= cuts[1]:
            raise Undecided("two breakpoints are too close together")
        self._push(_Panel(curve, cuts[0], cuts[1]))

    def _regular_cut(self, curve: Curve, end: End, narrowness: int) -> Fraction:
        """A rational at the end, or so near it that what is left out goes into the error."""
        bits = (
            2 * self.bits + COARSE + narrowness + max(0, enclose(end.point).exponent - enclose(self.law.sigma).exponent)
        )
        if (inside := end.inside(bits)) != (outside := end.outside(bits)):
            if (size := self._panel_size(_Panel(curve, min(inside, outside), max(inside, outside)))) is None:
                raise Undecided("the function could not be bounded next to a breakpoint")
            self.error += Interval.within(size)
        return inside

    def _push(self, part: _Panel | _Tail) -> None:
        if not part.curve.annuls((1,)):
            size = self._panel_size(part) if isinstance(part, _Panel) else self._tail_size(part)
            heapq.heappush(self._queue, (-math.inf if size is None else -size, next(self._order), part, size))

    def _panel_size(self, panel: _Panel) -> int | None:
        sizes = panel.curve.real_sizes(panel.left, panel.right)
        return None if sizes is None else sizes[0] + self.law.patch(panel.left, panel.right).real_sizes[0]

    def _tail_size(self, tail: _Tail) -> int | None:
        """Beyond t, |f| <= 2**e·exp(κ(s² − t²)/2). So the mass there is at most 2**e·density(t)/(t·(σ⁻² − κ))."""
        curve, end, t, law = tail.curve, tail.end, tail.t, self.law
        g = law.standardised(end.cut(t), COARSE)
        if end.is_infinite:
            growth = curve.growth((1,), end, t)
            if growth is None or (room := law.inverse_sigma(COARSE) ** 2 - growth[1]).sign <= 0:
                return None
            return growth[0] + bell_size(g) + (law.peak(COARSE) / (room * t)).exponent
        if (mass := curve.product((1,), end, 0).times(end.stretch).integral_bound(t)) is None or not mass.finite:
            return None
        return (mass * law.peak(COARSE)).exponent + bell_size(g.hull(enclose(end.point / law.sigma)))

    def _tolerance(self, size: int | None) -> int:
        return (self._seen if self._seen > NOTHING // 2 else max(self._kept, size or 0)) - self.bits

    def finished(self) -> Approximant:
        for step in itertools.count():
            if not self._queue:
                break
            _, _, part, size = heapq.heappop(self._queue)
            if size is not None and (size <= max(self._seen, self._kept) - self.bits or step > _MOST_STEPS):
                self.error += Interval.within(size)
            elif step > _MOST_STEPS:
                raise Undecided(f"the function could not be bounded in {_MOST_STEPS} steps")
            elif isinstance(part, _Tail):
                left, right = sorted((part.end.cut(part.t), part.end.cut(2 * part.t)))
                self._push(_Panel(part.curve, left, right))
                self._push(replace(part, t=2 * part.t))
            else:
                self._work_on(part, size)

        unit = max((own for _, own in self._segments), default=0)
        segments = [
            replace(segment, coefficients=tuple(value >> min(unit - own, 1 << 24) for value in segment.coefficients))
            for segment, own in self._segments
        ]
        rounding = Interval.within(unit + 1) * sum(len(segment.coefficients) for segment in segments)
        return Approximant(tuple(sorted(segments, key=lambda each: each.left)), unit, abs(self.error + rounding))

    def _work_on(self, panel: _Panel, size: int | None) -> None:
        curve, left, right = panel.curve, panel.left, panel.right
        if curve.functions[0].is_rough:
            for part in switches.resolved(curve, constants.rational(left), constants.rational(right)):
                self.add_stretch(*part)
            return
        quarter = (3 * left + right) / 4
        sample = curve.reached_sizes(quarter)[0] + self.law.patch(left, 2 * quarter - left).central_size
        self._seen = max(self._seen, sample)
        if size is None or not (self._substitute(panel, size) or self._interpolate(panel, size)):
            middle = signs.split_point(left, right)
            self._push(replace(panel, right=middle))
            self._push(replace(panel, left=middle))

    def _substitute(self, panel: _Panel, size: int) -> bool:
        """Far out, an envelope's terms stand in. They stay analytic where a double exponential does not."""
        side = 1 if panel.left > 0 else -1
        near = min(side * panel.left, side * panel.right)
        if not panel.may_substitute or near < _FAR:
            return False
        end = End(side * sympy.oo, side)
        substitute = panel.curve.substitute(end, SIZES[0])
        if substitute is None or (errors := substitute.error_sizes(end.reached(side * near))) is None:
            return False
        error = errors[0] + self.law.patch(panel.left, panel.right).real_sizes[0]
        if error > self._tolerance(size):
            return False
        self.error += Interval.within(error)
        self._push(_Panel(substitute.curve, panel.left, panel.right, may_substitute=False))
        return True

    def _plan(self, panel: _Panel, size: int) -> tuple[int, int] | None:
        """A number of nodes and the size of its error, or None if the panel had better be split."""
        patch, tolerance = self.law.patch(panel.left, panel.right), self._tolerance(size)
        real = size - patch.real_sizes[0]
        best, found = 20 + self.bits / 3, None
        for ellipse in _ELLIPSES:
            # Complex bounds are dear, so an ellipse is tried only if it would pay with the real one.
            density = patch.complex_sizes(ellipse)[0] + 4
            if 2 * (real + density - tolerance) > (best - 4) * ellipse.gain:
                continue
            if (sizes := panel.curve.complex_sizes(panel.left, panel.right, ellipse)) is None:
                break
            if (excess := 2 * (sizes[0] + density - tolerance)) <= best * ellipse.gain:
                best = max(4, -(-excess // (4 * ellipse.gain)) * 4)
                found = int(best), sizes[0] + density - int(best) * ellipse.gain // 2
        return found

    def _interpolate(self, panel: _Panel, size: int) -> bool:
        if (plan := self._plan(panel, size)) is None:
            return False
        count, error = plan
        tolerance, series = self._tolerance(size), None
        first = max(self.bits, min(size - tolerance, 4 * self.bits)) + 32 + signs.resolution(panel.left, panel.right)
        for attempt in range(3):
            with suppress(Indeterminate):
                series = self._legendre_series(panel, count, rounded_up(first << attempt))
                if all(coefficient.width_exponent <= tolerance for coefficient in series):
                    break
        if series is None:
            return False

        # A Legendre polynomial is at most 1 in size, so a change in its coefficient moves twice that mass at most.
        largest = max(coefficient.exponent for coefficient in series)
        unit = max(tolerance, largest - first) - _GUARD
        self.error += Interval.within(error) + Interval.within(unit + 1) * count
        self.error += sum(Interval.within(coefficient.width_exponent + 1) for coefficient in series)
        total = [0] * count
        for k, coefficient in enumerate(series):
            value = floor(coefficient.lo, unit) << (count - k)
            total[: k + 1] = [old + value * own for old, own in zip(total, _legendre_in_powers(k), strict=False)]
        self._segments.append((PolynomialMeasure(panel.left, panel.right, tuple(total)), unit - count))
        self._kept = max(self._kept, min(size, largest))
        return True

    def _legendre_series(self, panel: _Panel, count: int, prec: int) -> list[Interval]:
        """The interpolant's coefficients. The rule is exact on its product with each Legendre polynomial."""
        engine = self.engine
        weighted = samples.on_panel(panel.curve, engine, panel.left, panel.right, count, prec).product((1,))
        with engine.working(prec):
            nodes = samples.fixed_rule(engine, count, prec)[0]
            values = weighted * self.law.patch(panel.left, panel.right).at_nodes(nodes, engine, prec)[0]
        columns = _legendre_at_nodes(engine, count, prec)
        return [(dot([(values, column)], prec) * (2 * k + 1)).shifted(-1) for k, column in enumerate(columns)]


@remembered(512)
def _legendre_in_powers(degree: int) -> list[int]:
    """The coefficients of 2ⁿ·Pₙ, which are whole numbers."""
    found = [0] * (degree + 1)
    for j in range(degree // 2 + 1):
        found[degree - 2 * j] = (-1) ** j * math.comb(degree, j) * math.comb(2 * degree - 2 * j, degree)
    return found


@remembered(64)
def _legendre_at_nodes(engine: Engine, count: int, prec: int) -> list[Fixed]:
    """P₀, …, Pₙ₋₁. On [−1, 1], |Pₖ′| <= k², and the errors of the recurrence stay below 3·2.42ᵏ last places."""
    nodes = samples.fixed_rule(engine, count, prec)[0]
    extra = 13 * count // 10 + 3
    places = extra - nodes.unit
    positions = [max(-1 << places, min(1 << places, int(value) << extra)) for value in nodes.values]
    rows = [[1 << places] * count, positions]
    for k in range(1, count - 1):
        triples = zip(positions, rows[-1], rows[-2], strict=True)
        rows.append([((2 * k + 1) * (t * last >> places) - k * before) // (k + 1) for t, last, before in triples])
    error = max(nodes.error + 2 * count.bit_length(), nodes.unit + 1) + 1
    return [Fixed([value >> extra for value in row], nodes.unit, 1, error) for row in rows]
