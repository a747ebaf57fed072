"""Random formulas that are defined everywhere, each with an evaluator in floats that owes nothing to symsig."""

from dataclasses import dataclass

import numpy as np
from scipy.special import erf, erfc

from tests.random_formulas import number


def ndtr(u):
    return erfc(-u / np.sqrt(2)) / 2


def expit(u):
    return np.exp(-_softplus(-u))


def _bell(u):
    return np.exp(-u * u / 2) / np.sqrt(2 * np.pi)


def _softplus(u):
    return np.logaddexp(0, u)


def _mish(u):
    t = np.tanh(_softplus(u))
    return u * t, t + u * (1 - t * t) * expit(u)


def _telu(u):
    t = np.tanh(e := np.exp(np.minimum(u, 9)))
    return u * t, t + u * e * (1 - t * t)


# Each gives the value and the derivative, and then the tests that choose its branch.
ORDINARY = {
    "tanh({})": lambda u: (np.tanh(u), 1 - np.tanh(u) ** 2),
    "sigmoid({})": lambda u: (expit(u), expit(u) * expit(-u)),
    "softplus({})": lambda u: (_softplus(u), expit(u)),
    "erf({})": lambda u: (erf(u), 2 * np.exp(-u * u) / np.sqrt(np.pi)),
    "Phi({})": lambda u: (ndtr(u), _bell(u)),
    "atan({})": lambda u: (np.arctan(u), 1 / (1 + u * u)),
    "asinh({})": lambda u: (np.arcsinh(u), 1 / np.hypot(1, u)),
    "exp(-({})^2)": lambda u: (np.exp(-u * u), -2 * u * np.exp(-u * u)),
    "1/(1+({})^2)": lambda u: (1 / (1 + u * u), -2 * u / (1 + u * u) ** 2),
    "sqrt(1+({})^2)": lambda u: (np.hypot(1, u), u / np.hypot(1, u)),
    "log(2+({})^2)": lambda u: (np.log(2 + u * u), 2 * u / (2 + u * u)),
    "1/cosh({})": lambda u: (1 / np.cosh(u), -np.tanh(u) / np.cosh(u)),
    "silu({})": lambda u: (u * expit(u), expit(u) * (1 + u * expit(-u))),
    "gelu({})": lambda u: (u * ndtr(u), ndtr(u) + u * _bell(u)),
    "mish({})": _mish,
    "telu({})": _telu,
    "asin(tanh({})/2)": lambda u: (np.arcsin((t := np.tanh(u)) / 2), (1 - t * t) / np.sqrt(4 - t * t)),
    "({})^2": lambda u: (u * u, 2 * u),
    "({})^3": lambda u: (u**3, 3 * u * u),
    "abs({})": lambda u: (abs(u), np.sign(u), u > 0),
    "relu({})": lambda u: (np.maximum(u, 0), 1.0 * (u > 0), u > 0),
    "leaky_relu({})": lambda u: (np.maximum(u, u / 100), np.where(u > 0, 1, 0.01), u > 0),
    "elu({})": lambda u: (np.where(u > 0, u, np.expm1(u)), np.exp(np.minimum(u, 0)), u > 0),
    "clip({}, -1, 2)": lambda u: (np.clip(u, -1, 2), 1.0 * (abs(u - 0.5) < 1.5), u > -1, u > 2),
    "softsign({})": lambda u: (u / (1 + abs(u)), 1 / (1 + abs(u)) ** 2, u > 0),
    "sign({})": lambda u: (np.sign(u), 0 * u, u > 0),
}
SPECIAL = {
    "sin({})": (lambda u: (np.sin(u), np.cos(u)), "wave"),
    "cos({})": (lambda u: (np.cos(u), -np.sin(u)), "wave"),
    "exp({})": (lambda u: (np.exp(u), np.exp(u)), "fast"),
    "abs({})^1.5": (lambda u: (abs(u) ** 1.5, 1.5 * np.sign(u) * abs(u) ** 0.5, u > 0), "singular"),
}
PAIRS = {
    "({}) + ({})": lambda a, da, b, db: (a + b, da + db),
    "({}) - ({})": lambda a, da, b, db: (a - b, da - db),
    "({})*({})": lambda a, da, b, db: (a * b, da * b + a * db),
    "max({}, {})": lambda a, da, b, db: (np.maximum(a, b), np.where(a > b, da, db), a > b),
    "min({}, {})": lambda a, da, b, db: (np.minimum(a, b), np.where(a < b, da, db), a < b),
}


@dataclass(frozen=True)
class Samples:
    """φ, φ′, the largest value met on the way to them, and the outcome of each test."""

    value: np.ndarray
    slope: np.ndarray
    size: np.ndarray
    tests: tuple[np.ndarray, ...]


@dataclass(frozen=True)
class Formula:
    """`rule` takes x, then the value and derivative of each operand. `own` is a trait from `SPECIAL`."""

    pattern: str
    rule: object
    operands: tuple["Formula", ...] = ()
    own: str | None = None

    @property
    def text(self):
        return self.pattern.format(*(operand.text for operand in self.operands))

    @property
    def traits(self):
        return {self.own}.union(*(operand.traits for operand in self.operands)) - {None}

    def at(self, x):
        parts = [operand.at(x) for operand in self.operands]
        value, slope, *tests = self.rule(x, *(column for part in parts for column in (part.value, part.slope)))
        size = np.maximum.reduce([abs(value), abs(slope), *(part.size for part in parts)])
        return Samples(value, slope, size, (*tests, *(test for part in parts for test in part.tests)))


def _line(rng):
    if rng.random() < 0.5:
        return Formula("x", lambda x: (x, np.ones_like(x)))
    a, b = float(number(rng)), rng.choice([0, float(number(rng))])
    return Formula(f"{a}*x{f'{b:+}' if b else ''}", lambda x: (a * x + b, np.full_like(x, a)))


def _applied(rng, inner):
    pattern = rng.choice([*ORDINARY, *SPECIAL])
    outer, trait = SPECIAL.get(pattern) or (ORDINARY[pattern], None)

    def rule(x, u, du):
        value, slope, *tests = outer(u)
        if pattern == "sign({})":  # floats lose the sign of a tail that underflows or cancels
            value = np.where(abs(u) + abs(du) < 1e-12, np.nan, value)
        return value, slope * du, *tests

    return Formula(pattern, rule, (inner,), trait)


def formula(rng, depth):
    if depth == 0:
        return _line(rng)
    roll, first = rng.random(), formula(rng, depth - 1)
    if roll < 0.55 or depth == 1:
        return _applied(rng, first)
    operands = first, formula(rng, rng.randrange(depth))
    if roll > 0.93:
        c = float(number(rng))
        return Formula(
            f"({{}}) if x > {c} else ({{}})",
            lambda x, a, da, b, db: (np.where(x > c, a, b), np.where(x > c, da, db), x > c),
            operands,
        )
    pattern = rng.choice(list(PAIRS))
    return Formula(pattern, lambda x, *columns: PAIRS[pattern](*columns), operands)
