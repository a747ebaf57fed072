"""Floating-point answers that share no code with the rules: scipy's quadrature, and sympy's evaluation of JSON text."""

import math
from itertools import pairwise

import sympy
from scipy.integrate import quad

from symsig.api.derivations import derive

SYMBOLS = {name: sympy.Symbol(name) for name in ("sigma", "mu", "alpha", "beta")}


def expected(function, sigma, mean=0.0, kinks=()):
    def weighted(z):
        return function(z) * math.exp(-((z - mean) ** 2) / (2 * sigma**2)) / (sigma * math.sqrt(2 * math.pi))

    points = sorted({mean + k * sigma for k in (-14, -4, 0, 4, 14)} | set(kinks))
    return sum(quad(weighted, a, b, epsabs=1e-13, epsrel=1e-13, limit=200)[0] for a, b in pairwise(points))


def number(text, **values):
    """The value of a formula as another program would read it from JSON."""
    exact = {name: sympy.nsimplify(value, rational=True) for name, value in values.items()}
    result = sympy.sympify(text, SYMBOLS).subs({sympy.Symbol(name): value for name, value in exact.items()})
    return complex(result.evalf(20)).real


def exact(act, name, **options):
    return derive(act, **options).to_data()["coordinates"][name]["exact"]
