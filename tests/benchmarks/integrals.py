"""The five Gaussian integrals at 100 digits, for a new σ of an activation already read, beside two peers.

Run with `python -m tests.benchmarks.integrals`. Times are CPU seconds, the median over nine σ from 0.53 to 1.93.
A first σ, for which rules and bounds are built, is timed apart. The exit status is 1 if a target is missed.
"""

import statistics
import sys
import time
from fractions import Fraction
from functools import partial

import mpmath
from rich.console import Console
from rich.table import Table

from symsig import Activation
from symsig.coordinates import Request
from symsig.coordinates.signature.gaussian_values import GAUSSIAN_COORDINATES, moments
from tests.benchmarks.peers import DIGITS, with_arb_integral, with_mpmath_quad

NAMES = ("mish", "telu", "tanh", "gelu_tanh")
FIRST = Fraction(1)
SIGMAS = [Fraction(n, 100) for n in (83, 131, 107, 71, 149, 53, 193, 97, 113)]
TARGETS = {("flint", "acb.integral"): 5, ("flint", "mpmath.quad"): 25, ("mpmath", "mpmath.quad"): 2}


def with_symsig(activation, engine, sigma):
    found = dict(moments(activation, GAUSSIAN_COORDINATES, Request.of(sigma, 0, DIGITS, engine)))
    assert all(value.kind in ("certified", "exact") for value in found.values())
    with mpmath.workdps(DIGITS + 3):
        return [found[name].lower ** (2 if name == "g2" else 1) for name in GAUSSIAN_COORDINATES]


def timings(name):
    """For each method, the seconds that each σ took. All the answers must agree."""
    activation = Activation(name)
    methods = {
        "mpmath.quad": partial(with_mpmath_quad, name),
        "acb.integral": partial(with_arb_integral, name),
        "flint": partial(with_symsig, activation, "flint"),
        "mpmath": partial(with_symsig, activation, "mpmath"),
    }
    times, answers = {method: [] for method in methods}, {sigma: [] for sigma in (FIRST, *SIGMAS)}
    for method, run in methods.items():
        for sigma, found in answers.items():
            start = time.process_time()
            found.append([number for number in run(sigma) if number])
            times[method].append(time.process_time() - start)
    with mpmath.workdps(DIGITS + 3):
        for first, *others in answers.values():
            assert all(abs(a - b) < 10.0 ** (3 - DIGITS) for row in others for a, b in zip(first, row, strict=True))
    return times


def main():
    table, missed = Table("", *NAMES), False
    runs = [timings(name) for name in NAMES]
    medians = [{method: statistics.median(seconds[1:]) for method, seconds in run.items()} for run in runs]
    for method in medians[0]:
        table.add_row(f"{method}, ms", *(f"{1000 * median[method]:.1f}" for median in medians))
    for (engine, peer), least in TARGETS.items():
        ratios = [median[peer] / median[engine] for median in medians]
        table.add_row(f"{peer} / {engine} (target {least})", *(f"{ratio:.1f}" for ratio in ratios))
        missed |= min(ratios) < least
    for method in ("flint", "mpmath"):
        table.add_row(f"{method}, slowest new σ, ms", *(f"{1000 * max(run[method][1:]):.1f}" for run in runs))
    table.add_row("flint, first σ, ms", *(f"{1000 * run['flint'][0]:.0f}" for run in runs))
    Console().print(table)
    return missed


if __name__ == "__main__":
    sys.exit(main())
