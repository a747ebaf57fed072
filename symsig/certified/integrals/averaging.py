"""Gaussian expectations of polynomial × periodic functions, when σ spans too many periods for quadrature.

Write the integrand as Σ gᵏ·pₖ(ωx), each pₖ analytic with period 2π and at most Bₖ in size. Its Fourier coefficients
are at most Bₖ too. Shifting the contour gives |E[gᵏ·exp(i·n·s·g)]| <= exp(−n²s²/2)·E|g + i·n·s|ᵏ with s = ωσ, and
E|g + i·n·s|ᵏ <= (√k + n·s)ᵏ. For s >= 4(k + 1) each such bound is under half the one before, so all n ≠ 0 together
come to at most 4·Bₖ·(2s)ᵏ·exp(−s²/2). What is left is the mean of pₖ times E[gᵏ].
"""

from __future__ import annotations

from fractions import Fraction

import sympy
from sympy import Expr

from symsig.arithmetic import elementary
from symsig.arithmetic.engines import Engine
from symsig.arithmetic.interval import ZERO, Interval
from symsig.certified.expressions.constants import enclose
from symsig.certified.expressions.opaque import inserted
from symsig.certified.expressions.stable_forms import varies, x
from symsig.certified.integrals.curves import Curve, curve
from symsig.certified.integrals.measures import Gaussian, Length
from symsig.certified.integrals.quadrature import Integrand, Quadrature, Tally
from symsig.certified.smooth import smooth
from symsig.certified.tails import oscillation
from symsig.errors import Undecided
from symsig.runtime.caches import remembered


def add_average(line: Curve, tally: Tally, law: Gaussian, engine: Engine) -> bool:
    """Adds the expectation over the whole line, if the integrand has that form and the bound is small enough."""
    if law.sigma_size < 3 or (form := _periodic_form(line, tally.integrand, law)) is None:
        return False
    frequency, profiles = form
    s = enclose(frequency * law.sigma)
    if not Interval.of(4 * len(profiles)).below(s):
        return False
    sizes = sum((abs(oscillation.extent(p)) * s.shifted(1) ** k for k, p in enumerate(profiles)), ZERO)
    error = (sizes * elementary.exp(-(s**2).shifted(-1))).exponent + 2
    if error > tally.allowance:
        return False
    tally.add_error(error)
    tally.largest = max(tally.largest, min(0, sizes.exponent))  # a value near zero is one whose parts cancel
    for k in range(0, len(profiles), 2):
        moment = int(sympy.factorial2(k - 1))
        tally.add(_period_mean(profiles[k], tally.allowance - moment.bit_length(), tally.depth, engine) * moment)
    return True


def _period_mean(profile: Expr, tolerance: int, depth: int, engine: Engine) -> Interval:
    """The mean of an analytic function of period 2π."""
    tally = Tally(Integrand((1,)), tolerance, depth)
    if not varies(profile):
        return enclose(profile, depth + 16)
    unit = curve((smooth(inserted(profile, {x: 2 * sympy.pi * x})),))
    Quadrature(Length(), engine).add_integrals(unit, Fraction(0), Fraction(1), [tally])
    return tally.total


@remembered(64)
def _periodic_form(line: Curve, integrand: Integrand, law: Gaussian) -> tuple[Expr, list[Expr]] | None:
    """ω and the profiles pₖ."""
    if not any(f.form.has(sympy.sin, sympy.cos) for f in line.functions) or any(f.is_rough for f in line.functions):
        return None
    product = sympy.Mul(*(f.expr**power for f, power in zip(line.functions, integrand.powers, strict=True)))
    waves = {wave: sympy.Dummy() for wave in oscillation.outer_waves(product)}
    g = sympy.Dummy()
    weight = sympy.Add(*(coefficient * g**k for k, coefficient in enumerate(integrand.weight)))
    frozen = inserted(inserted(product, waves), {x: law.mean + law.sigma * g}) * weight
    if not frozen.is_polynomial(g):
        return None
    thawed = {dummy: wave for wave, dummy in waves.items()}
    coefficients = inserted(sympy.Tuple(*reversed(sympy.Poly(frozen, g).all_coeffs())), thawed)
    try:
        wave = oscillation.as_wave(coefficients)
    except Undecided:
        return None
    return (wave.frequency, list(wave.profile)) if wave and wave.frequency is not None else None
