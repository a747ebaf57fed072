"""The five Gaussian integrals at 100 digits, for a new σ of an activation already read, beside two peers.

Run with `python -m tests.benchmarks.integrals`. Each peer gets a hand-written integrand with shared subexpressions and
a finite range split at 0, neither of which its answer accounts for. Times are CPU seconds, the median over five σ.
"""

import math
import statistics
import sys
import time
from fractions import Fraction

import mpmath
from flint import acb, arb, ctx
from rich.console import Console
from rich.table import Table

from symsig import Activation
from symsig.coordinates import Request
from symsig.coordinates.moments import GAUSSIAN_COORDINATES, moments

DIGITS = 100
WARM_UP = Fraction(1)
SIGMAS = [Fraction(n, 100) for n in (83, 131, 107, 71, 149)]
REACH = 23  # in σ: exp(-23²/2) < 1e-114
TARGETS = {("mpmath", "mpmath.quad"): 1, ("flint", "acb.integral"): 3}


def mish(x, exp):
    e = exp(x)
    n = e * (e + 2)
    return x * n / (n + 2)


def mish_slope(x, exp):
    e = exp(x)
    n = e * (e + 2)
    return (n + 4 * x * e * (e + 1) / (n + 2)) / (n + 2)


def integrands(exp):
    return [
        lambda x: mish(x, exp),
        lambda x: mish_slope(x, exp),
        lambda x: (slope := mish_slope(x, exp)) * slope,
        lambda x: (value := mish(x, exp)) * value,
        lambda x: x * mish(x, exp),
    ]


def with_mpmath_quad(sigma):
    with mpmath.workdps(DIGITS):
        s = mpmath.mpf(sigma.numerator) / sigma.denominator
        rate, scale = -1 / (2 * s * s), s * mpmath.sqrt(2 * mpmath.pi)
        return [
            mpmath.quad(lambda x, f=f: f(x) * mpmath.exp(rate * x * x), [-REACH * s, 0, REACH * s]) / scale
            for f in integrands(mpmath.exp)
        ]


def with_arb_integral(sigma):
    with ctx.workdps(DIGITS + 3):
        s = arb(sigma.numerator) / sigma.denominator
        rate, scale, reach = acb(-1 / (2 * s * s)), s * (2 * arb.pi()).sqrt(), math.ceil(REACH * sigma)
        balls = [
            acb.integral(lambda x, _, f=f: f(x) * (rate * x * x).exp(), -reach, reach).real / scale
            for f in integrands(acb.exp)
        ]
        with mpmath.workdps(DIGITS + 3):
            return [mpmath.mpf(ball.mid().str(DIGITS + 3, radius=False)) for ball in balls]


def with_symsig(engine):
    activation = Activation("mish")

    def run(sigma):
        found = dict(moments(activation, GAUSSIAN_COORDINATES, Request.of(sigma, 0, DIGITS, engine)))
        assert all(value.kind == "certified" for value in found.values())
        with mpmath.workdps(DIGITS + 3):
            return [found[name].lower ** (2 if name == "g2" else 1) for name in GAUSSIAN_COORDINATES]

    return run


def main():
    methods = {
        "mpmath.quad": with_mpmath_quad,
        "acb.integral": with_arb_integral,
        "mpmath": with_symsig("mpmath"),
        "flint": with_symsig("flint"),
    }
    times = {name: [] for name in methods}
    for sigma in (WARM_UP, *SIGMAS):
        answers = []
        for name, method in methods.items():
            start = time.process_time()
            answers.append(method(sigma))
            times[name].append(time.process_time() - start)
        with mpmath.workdps(DIGITS + 3):
            assert all(
                abs(a - b) < mpmath.mpf(10) ** (3 - DIGITS)
                for row in answers
                for a, b in zip(row, answers[1], strict=True)
            )

    median = {name: statistics.median(seconds[1:]) for name, seconds in times.items()}
    table = Table("method", "seconds", "mpmath.quad / this", "acb.integral / this")
    for name, seconds in median.items():
        ratios = (f"{median[peer] / seconds:.1f}" for peer in ("mpmath.quad", "acb.integral"))
        table.add_row(name if "." in name else f"symsig, {name} engine", f"{seconds:.4f}", *ratios)
    Console().print(table)
    return any(median[peer] / median[engine] < least for (engine, peer), least in TARGETS.items())


if __name__ == "__main__":
    sys.exit(main())
