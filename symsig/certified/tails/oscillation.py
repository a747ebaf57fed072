"""Coefficients of an envelope: constants, or bounded expressions in which x occurs only inside sines and cosines.

Here x stands for the parameter t that runs to infinity.
"""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce

import sympy
from sympy import Expr

from symsig.arithmetic import elementary
from symsig.arithmetic.interval import COARSE, NONNEGATIVE, Indeterminate, Interval
from symsig.certified.expressions import constants, priced
from symsig.certified.expressions.constants import enclose
from symsig.certified.expressions.opaque import inserted
from symsig.certified.expressions.program import Program
from symsig.certified.expressions.stable_forms import Switch, varies, with_sizes, x
from symsig.errors import Undecided
from symsig.runtime.caches import remembered

_SLICES = 128
_MOST_TERMS = 40  # of a nonzero constant that is worth multiplying out


@dataclass(frozen=True)
class Wave:
    """A coefficient written as profile(phase(t)), where the profile has period 2π and the phase is unbounded."""

    profile: Expr
    phase: Expr

    @property
    def frequency(self) -> Expr | None:
        """The positive ω with phase = ω·t, if the phase is linear."""
        ratio = self.phase / x
        return None if varies(ratio) else ratio

    def samples(self) -> list[Interval]:
        """Enclosures of values that the profile takes."""
        return _values(self.profile, [Interval.of(Fraction(2 * k + 1, 16)) for k in range(51)])

    def slices(self) -> list[Interval]:
        """Enclosures of the profile on equal parts of one period."""
        step = elementary.pi(COARSE) * Fraction(2, _SLICES)
        return [_by_cases(self.profile, step * Interval.between(k, k + 1)) for k in range(_SLICES)]


def _over(expr: Expr, argument: Interval) -> Interval:
    return _program(expr).run(argument, enclose, elementary.FUNCTIONS)[0]


def _by_cases(expr: Expr, argument: Interval, most: int = 3) -> Interval:
    """As `_over`, but a switch that may change there takes one value at a time, the same wherever it occurs."""
    for switch in _switches(expr) if most else ():
        if not _over(switch.args[0], argument).sign:
            cases = (_by_cases(_with_sign(expr, switch, sign), argument, most - 1) for sign in (-1, 0, 1))
            with suppress(Undecided):  # a case may have no value where it does not arise
                return reduce(Interval.hull, cases)
            break
    return _over(expr, argument)


@remembered(256)
def _switches(expr: Expr) -> list[Expr]:
    return sorted(expr.atoms(Switch), key=sympy.default_sort_key)


@remembered(256)
def _with_sign(expr: Expr, switch: Expr, sign: int) -> Expr:
    return inserted(expr, {switch: sympy.Integer(sign)})


def _values(expr: Expr, points: list[Interval]) -> list[Interval]:
    """At those of the points that lie on no kink, so that nearby points have nearly the same values."""
    found = []
    for point in points:
        try:
            if all(_over(switch.args[0], point).sign for switch in _switches(expr)):
                found.append(_over(expr, point))
        except Indeterminate:
            continue
    return found


@remembered(1 << 10)
def _program(expr: Expr) -> Program:
    return Program([with_sizes(expr)])


def _advances(phase: Expr) -> bool:
    """Whether a sum of unbounded monomials is shown to have a coefficient other than 0."""
    coefficients: dict[Expr, Expr] = {}
    for term in sympy.Add.make_args(phase):
        coefficient, monomial = term.as_independent(x, as_Add=False)
        coefficients[monomial] = coefficients.get(monomial, 0) + coefficient
    return any(varies(monomial) and constants.sign(coefficient) for monomial, coefficient in coefficients.items())


def outer_waves(expr: Expr) -> set[Expr]:
    """The sines and cosines whose arguments hold x outside any further sine or cosine."""

    def unbounded(part: Expr) -> bool:
        return part == x or (part.func not in (sympy.sin, sympy.cos) and any(map(unbounded, part.args)))

    return {wave for wave in expr.atoms(sympy.sin, sympy.cos) if unbounded(wave.args[0])}


def _split_argument(wave: Expr) -> tuple[Expr, Expr]:
    """The argument as (unbounded part, bounded part)."""
    terms = sympy.Add.make_args(wave.args[0])
    inner = outer_waves(wave.args[0])
    unbounded = [term for term in terms if varies(term.xreplace(dict.fromkeys(inner, sympy.Dummy())))]
    return sympy.Add(*unbounded), sympy.Add(*(term for term in terms if term not in unbounded))


@remembered(1 << 10)
def as_wave(coefficient: Expr) -> Wave | None:
    """The coefficient as a wave, if all its phases are rational multiples of one that does not itself oscillate."""
    parts = {wave: _split_argument(wave) for wave in outer_waves(coefficient)}
    phases = sorted({phase for phase, _ in parts.values()}, key=sympy.default_sort_key)
    if not phases or any(outer_waves(phase) for phase in phases):
        return None
    ratios = {phase: priced.cancel(phase / phases[0]) for phase in phases}
    if not all(ratio.is_Rational for ratio in ratios.values()):
        return None
    unit = sympy.Rational(math.gcd(*(r.p for r in ratios.values())), math.lcm(*(r.q for r in ratios.values())))
    if not varies(phases[0] / x):
        unit *= constants.sign(phases[0] / x)
    elif not _advances(phases[0]):
        return None

    def rewritten(part: Expr) -> Expr:
        if part in parts:
            phase, offset = parts[part]
            return part.func(ratios[phase] / unit * x + rewritten(offset))
        return part.func(*map(rewritten, part.args)) if varies(part) else part

    return Wave(rewritten(coefficient), priced.expand_mul(phases[0] * unit))


def as_waves(coefficient: Expr) -> tuple[Expr, list[Wave]] | None:
    """A constant and waves that add up to the coefficient. There are several only if their phases are unrelated."""
    if varies(coefficient) and (wave := as_wave(coefficient)):
        return sympy.S.Zero, [wave]
    level, rest = coefficient.as_independent(x, as_Add=True)
    groups: list[Expr] = []
    for term in sympy.Add.make_args(rest) if varies(rest) else ():
        if (index := next((k for k, group in enumerate(groups) if as_wave(group + term)), None)) is None:
            groups.append(term)
        else:
            groups[index] += term
    waves = list(filter(None, map(as_wave, groups)))
    return (level, waves) if len(waves) == len(groups) else None


def periodic_profile(expr: Expr) -> Expr | None:
    """For a periodic expression, one of period 2π with the same values."""
    if varies(expr.xreplace(dict.fromkeys(outer_waves(expr), sympy.Dummy()))):
        return None
    wave = as_wave(expr)
    return wave.profile if wave and wave.frequency is not None else None


@remembered(1 << 12)
def extent(coefficient: Expr) -> Interval:
    """Encloses every value that the coefficient takes for t >= 2."""
    if not varies(coefficient):
        return enclose(coefficient)
    try:
        return _over(coefficient, NONNEGATIVE + 2)
    except Indeterminate:
        return close_extent(coefficient)


@remembered(1 << 10)
def close_extent(coefficient: Expr) -> Interval:
    """As `extent`, but slower and tighter."""
    if wave := as_wave(coefficient):
        return reduce(Interval.hull, wave.slices())
    return _over(coefficient, NONNEGATIVE + 2) if varies(coefficient) else enclose(coefficient)


def steady_sign(coefficient: Expr) -> int:
    """1 or -1 if the coefficient keeps that sign and stays away from zero; 0 if that is not shown."""
    if not varies(coefficient):
        return constants.sign(coefficient)
    return extent(coefficient).sign or close_extent(coefficient).sign


def recurring_values(coefficient: Expr) -> list[Interval]:
    """Enclosures of values that the coefficient comes back to, arbitrarily closely, for a positive share of its phase.

    That is so for every value of a wave, and of an almost periodic function, which is what linear phases give.
    """
    if not varies(coefficient):
        return [enclose(coefficient)]
    if wave := as_wave(coefficient):
        return wave.samples()
    if coefficient.has(Switch) or any(varies(_split_argument(wave)[0] / x) for wave in outer_waves(coefficient)):
        return []
    return _values(coefficient, [Interval.of(Fraction(2 * k + 33, 8)) for k in range(64)])


@remembered(1 << 12)
def simplified(coefficient: Expr) -> Expr:
    """The same coefficient, expanded; 0 if it is shown to vanish, and a constant if it is shown not to oscillate."""
    if coefficient.is_Atom:
        return coefficient
    if not varies(coefficient) and constants.term_count(coefficient) > _MOST_TERMS and enclose(coefficient).sign:
        return coefficient
    # A divisor that was multiplied out might no longer be seen to stay away from zero.
    powers = coefficient.atoms(sympy.Pow) if varies(coefficient) else ()
    divisors = {power: sympy.Dummy() for power in powers if power.exp.is_negative and varies(power.base)}
    coefficient = priced.expand(
        coefficient.xreplace(divisors), deep=False, power_exp=False, power_base=False, log=False
    )
    coefficient = coefficient.xreplace({name: divisor for divisor, name in divisors.items()})
    if not coefficient.is_Add:
        return coefficient
    if not varies(coefficient):
        try:
            return coefficient if constants.sign(coefficient) else sympy.S.Zero
        except Undecided:
            return coefficient
    if coefficient.has(Switch):
        return coefficient
    first, *others = _values(coefficient, [Interval.of(t) for t in (3, 4, 7)]) or [NONNEGATIVE]
    if not any((first - other).sign for other in others):
        level = priced.expand(coefficient.rewrite((sympy.sin, sympy.cos), sympy.exp))
        if not varies(level) and not level.has(sympy.I):
            return simplified(level)
    return coefficient
