"""Seeded random formulas that are defined everywhere, each with an evaluator that owes nothing to symsig."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

import mpmath

mp = mpmath.mp


@dataclass(frozen=True)
class Formula:
    text: str
    at: Callable

    def __repr__(self):
        return self.text


def _sigmoid(u):
    return 1 / (1 + mp.exp(-u))


def _softplus(u):
    return max(u, 0) + mp.log1p(mp.exp(-abs(u)))


SMOOTH = {
    "tanh({})": mp.tanh,
    "sigmoid({})": _sigmoid,
    "softplus({})": _softplus,
    "erf({})": mp.erf,
    "Phi({})": mp.ncdf,
    "atan({})": mp.atan,
    "asinh({})": mp.asinh,
    "exp(-({})^2)": lambda u: mp.exp(-u * u),
    "1/(1+({})^2)": lambda u: 1 / (1 + u * u),
    "sqrt(1+({})^2)": lambda u: mp.sqrt(1 + u * u),
    "log(2+({})^2)": lambda u: mp.log(2 + u * u),
    "1/cosh({})": mp.sech,
    "silu({})": lambda u: u * _sigmoid(u),
    "gelu({})": lambda u: u * mp.ncdf(u),
    "asin(tanh({})/2)": lambda u: mp.asin(mp.tanh(u) / 2),
}
KINKED = {
    "abs({})": abs,
    "relu({})": lambda u: max(u, 0),
    "elu({})": lambda u: u if u > 0 else mp.expm1(u),
    "clip({}, -1, 2)": lambda u: min(max(u, -1), 2),
    "softsign({})": lambda u: u / (1 + abs(u)),
}
WAVES = {"sin({})": mp.sin, "cos({})": mp.cos}
PAIRS = {"({}) + ({})": lambda a, b: a + b, "({}) - ({})": lambda a, b: a - b, "({})*({})": lambda a, b: a * b}
KINKED_PAIRS = {"max({}, {})": max, "min({}, {})": min}


def number(rng, low=-2, high=2):
    """A nonzero number of tenths."""
    return Fraction(rng.choice([k for k in range(int(10 * low), int(10 * high) + 1) if k]), 10)


def real(fraction):
    return mp.mpf(fraction.numerator) / fraction.denominator


def _line(rng):
    if rng.random() < 0.4:
        return Formula("x", lambda x: x)
    a, b = number(rng), number(rng)
    return Formula(f"({a})*x + ({b})", lambda x: real(a) * x + real(b))


def formula(rng, depth=2, kinks=True, jumps=False, waves=False):
    if depth == 0:
        return _line(rng)
    roll = rng.random()
    if waves and roll < 0.15:
        (text, outer), inner = rng.choice(list(WAVES.items())), _line(rng)
        return Formula(text.format(inner.text), lambda x: outer(inner.at(x)))
    first = formula(rng, depth - 1, kinks, jumps, waves)
    if roll < 0.6:
        text, outer = rng.choice(list((SMOOTH | KINKED if kinks else SMOOTH).items()))
        return Formula(text.format(first.text), lambda x: outer(first.at(x)))
    second = formula(rng, rng.randrange(depth), kinks, jumps, waves)
    if jumps and roll > 0.9:
        place = number(rng)
        return Formula(
            f"({first.text}) if x > {place} else ({second.text})",
            lambda x: first.at(x) if x > real(place) else second.at(x),
        )
    text, combine = rng.choice(list((PAIRS | KINKED_PAIRS if kinks else PAIRS).items()))
    return Formula(text.format(first.text, second.text), lambda x: combine(first.at(x), second.at(x)))
