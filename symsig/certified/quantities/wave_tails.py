"""The tail of a Gaussian expectation over which a wave turns too often for quadrature.

Far out, let the integrand be Σ tʲ·cⱼ(t), with each cⱼ of period P = 2π/ω, plus a rest that fades exponentially. With
h = tʲ·weight·density, adding up the periods gives ∫ h·c from T to ∞ as that of c(T + s)·Σₙ h(T + s + nP) over
0 < s < P. By the formula of Euler and Maclaurin, with the Bernoulli polynomials Bₖ, the sum is

    (1/P)·∫h − Σ Pᵏ⁻¹·Bₖ(s/P)/k!·h⁽ᵏ⁻¹⁾(T) + R    for k from 1 to m >= 2,    where P·|R| <= 4·∫|h⁽ᵐ⁾|/ωᵐ.

Each derivative of h costs a factor of about 1/σ, so each term gains ωσ.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import zip_longest

import sympy
from sympy import Expr

from symsig.arithmetic import elementary, rates
from symsig.arithmetic.engines import Engine
from symsig.arithmetic.interval import COARSE, ZERO, Interval
from symsig.certified.expressions import constants
from symsig.certified.expressions.constants import enclose
from symsig.certified.expressions.opaque import inserted
from symsig.certified.expressions.stable_forms import varies, x
from symsig.certified.integrals.curves import Curve
from symsig.certified.integrals.measures import Gaussian
from symsig.certified.integrals.quadrature import Integrand, Tally
from symsig.certified.quantities import definite
from symsig.certified.smooth import SIZES, smooth
from symsig.certified.tails import oscillation
from symsig.certified.tails.ends import End
from symsig.certified.tails.envelopes import Envelope
from symsig.certified.tails.monomials import T
from symsig.runtime.budget import spend

_LEAST_TURNING = 200  # radians in one σ; below that, quadrature is as quick
_FARTHEST_MEAN = 30  # in σ
_MOST_TERMS = 120

Polynomial = list[Interval]
"""Its coefficients, from the constant on."""


@dataclass(frozen=True)
class _Form:
    """Σ tʲ·cⱼ(t) + rest, for the pairs (j, cⱼ) in `terms`. `frequency` is None if no cⱼ varies."""

    terms: tuple[tuple[int, Expr], ...]
    frequency: Expr | None
    rest: Envelope


def add_tail(curve: Curve, end: End, middle: Expr, tallies: list[Tally], law: Gaussian, engine: Engine) -> Expr | None:
    """Adds the integrals from some point past `middle` to an infinite end, and returns that point.

    None, with nothing added, if this is not the method for them.
    """
    mean, sigma = law.floats
    if sigma < 16 or abs(mean) > _FARTHEST_MEAN * sigma:
        return None
    if not (any(function.is_rough for function in curve.functions) or curve.lasting_waves(end)):
        return None
    forms = [_form(curve, tally, end) for tally in tallies]
    pairs = [(form, tally) for form, tally in zip(forms, tallies, strict=True) if form]
    rates_of_turn = [enclose(form.frequency * law.sigma) for form, _ in pairs if form.frequency is not None]
    if len(pairs) < len(forms) or not all(Interval.of(_LEAST_TURNING).below(rate) for rate in rates_of_turn):
        return None
    t = max(form.rest.settled for form, _ in pairs)
    while constants.compare(constants.rational(end.cut(t)), middle) != end.side or not all(
        (bound := _rest_bound(form, tally, t, law)) and bound.exponent < tally.allowance for form, tally in pairs
    ):
        t = rates.later(t)
    if t > _FARTHEST_MEAN * sigma:
        return None
    parts = [_integral(form, tally, t, end.side, law, engine) for form, tally in pairs]
    if None in parts:
        return None
    for tally, part in zip(tallies, filter(None, parts), strict=True):
        tally.add(part.total)
        tally.add_error(tally.allowance)  # the rest
        tally.largest = max(tally.largest, part.largest)
    return constants.rational(end.cut(t))


def _form(curve: Curve, tally: Tally, end: End) -> _Form | None:
    for size in SIZES:
        envelope = curve.product(tally.integrand.powers, end, size)
        is_power = [m.degree.is_Integer and m.degree >= 0 and m == T**m.degree for m, _ in envelope.terms]
        head, rest = envelope.split([*map(bool, is_power), False].index(False))
        if rest.is_zero or rest.order.degree == -sympy.oo:
            coefficients = sympy.Tuple(*(coefficient for _, coefficient in head.terms))
            wave = oscillation.as_wave(coefficients) if varies(coefficients) else None
            if varies(coefficients) and (wave is None or wave.frequency is None):
                return None
            return _Form(tuple((int(m.degree), c) for m, c in head.terms), wave and wave.frequency, rest)
        if rest.is_sharp:
            break
    return None


def _rest_bound(form: _Form, tally: Tally, t: int, law: Gaussian) -> Interval | None:
    """|g|ⁱ·exp(−g²/2) is at most i!."""
    height = sum((abs(enclose(c)) * math.factorial(i) for i, c in tally.integrand.terms), ZERO) / enclose(law.sigma)
    bound = form.rest.integral_bound(t)
    return bound * height if bound and bound.finite else None


def _integral(form: _Form, tally: Tally, t: int, side: int, law: Gaussian, engine: Engine) -> Tally | None:
    """That of the terms, from t on. Here g = (t − side·mean)/σ."""
    prec = tally.depth + 2 * COARSE + max(0, -tally.allowance)
    sigma, mean = enclose(law.sigma, prec), enclose(side * law.mean, prec)
    frequency = sympy.S.One if form.frequency is None else form.frequency
    period, part = enclose(2 * sympy.pi / frequency, prec), Tally(tally.integrand, tally.tolerance, tally.depth)
    start, summands = (t - mean) / sigma, []
    for power, coefficient in form.terms:
        h = [enclose(c, prec) * side**i for i, c in enumerate(tally.integrand.weight)]
        for _ in range(power):
            h = _sum([ZERO, *(c * sigma for c in h)], [c * mean for c in h])
        height = abs(oscillation.extent(coefficient))
        part.largest = max(part.largest, (height * _total_size(h)).exponent if start.exponent < 2 else part.largest)
        if not varies(coefficient):
            part.add(enclose(coefficient, prec) * _mass_beyond(h, start))
        elif summed := _summed_periods(h, start, sigma, period, tally.allowance - height.exponent):
            # The coefficients go into a formula, so their widths become an error.
            part.add_error((sum((abs(c - c.middle) for c in summed), ZERO) * height).exponent)
            part.add_error(tally.allowance)
            shifted = inserted(coefficient, {x: t + 2 * sympy.pi / frequency * x})
            summands.append(shifted * _formula([c.middle for c in summed]))
        else:
            return None
    if summands:
        one_period = Tally(Integrand((1,)), tally.tolerance, tally.depth + 16)
        definite.add_integral(smooth(sympy.Add(*summands)), sympy.S.Zero, sympy.S.One, one_period, engine)
        part.add(one_period.total)
    return part


def _summed_periods(h: Polynomial, start: Interval, sigma: Interval, period: Interval, error: int) -> Polynomial | None:
    """P times the sum over all periods, in powers of s/P and to within 2**error. `h` is in g, without its density."""
    step, total = period / sigma, [_mass_beyond(h, start)]
    scale, turn = _density(start), step / (elementary.pi(COARSE) * 2)
    for k in range(1, _MOST_TERMS):
        spend(200 * k)
        scale = scale * step / k
        level = scale * sum((c * start**i for i, c in enumerate(h)), ZERO)
        total = _sum(total, [-level * c for c in _bernoulli(k)])
        h = _sum([c * i for i, c in enumerate(h)][1:], [ZERO, *(-c for c in h)])
        if k >= 2 and (_total_size(h) * turn**k * 4).exponent < error:
            return total
    return None


def _sum(first: Polynomial, second: Polynomial) -> Polynomial:
    return [a + b for a, b in zip_longest(first, second, fillvalue=ZERO)]


def _bernoulli(degree: int) -> list[Fraction]:
    numbers = [Fraction(-1, 2) if k == 1 else constants.fraction(sympy.bernoulli(k)) for k in range(degree + 1)]
    return [math.comb(degree, i) * numbers[degree - i] for i in range(degree + 1)]


def _density(g: Interval) -> Interval:
    return elementary.exp(-(g**2).shifted(-1)) / (elementary.pi(g.prec) * 2).sqrt()


def _total_size(polynomial: Polynomial) -> Interval:
    """At least E|polynomial(G)|, since E|G|ⁱ is at most (i − 1)!!."""
    return sum((abs(c) * math.prod(range(i - 1, 0, -2)) for i, c in enumerate(polynomial)), ZERO)


def _mass_beyond(polynomial: Polynomial, start: Interval) -> Interval:
    """∫ polynomial·density from a point on. By parts, that of gⁱ is (i − 1) times that of gⁱ⁻², plus gⁱ⁻¹·density."""
    moments = [elementary.erfc(start / Interval.of(2, start.prec).sqrt()).shifted(-1), _density(start)]
    for i in range(2, len(polynomial)):
        moments.append(moments[i - 2] * (i - 1) + start ** (i - 1) * moments[1])
    return sum((c * moment for c, moment in zip(polynomial, moments, strict=False)), ZERO)


def _formula(points: Sequence[Interval]) -> Expr:
    return sympy.Add(*(constants.rational(point.fractions()[0]) * x**i for i, point in enumerate(points)))
