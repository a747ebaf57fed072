"""`symsig depth` at 10 digits: its time beside a float loop, and how that grows with the layers.

Run with `python -m tests.benchmarks.depth`. Times are CPU seconds. The exit status is 1 if a target is missed.
"""

import sys
import time

import numpy as np
from rich.console import Console
from rich.table import Table

import symsig
from symsig.estimate.vectorised import Vectorised
from tests.benchmarks.networks import run

# The activation, σ_w, σ_b, the layers, and the most seconds for the whole command.
CASES = (("tanh", 1.5, 0.3, 20, 5), ("elu", 1.2, 0.2, 10, 15), ("relu", 1.4, 0.1, 100, 5))
MOST_GROWTH = 13  # for ten times the layers, which need a few more bits
NODES = 200
ROUNDS = 5  # the one with the median ratio counts


def float_loop(name, sigma_w, sigma_b, layers):
    """The last NTK by a Gauss–Hermite rule in two dimensions, as float libraries get it."""
    g, weights = np.polynomial.hermite_e.hermegauss(NODES)
    weights, functions = weights / weights.sum(), [Vectorised(symsig.Activation(name), order) for order in (0, 1)]
    q, nngp, ntk = 1, 0.5, 0.5
    for _ in range(layers):
        u, c = np.sqrt(q) * g, nngp / q
        v = c * u[:, None] + np.sqrt(1 - c * c) * u
        kernel, rate = (sigma_w**2 * (weights * f(u)) @ f(v) @ weights for f in functions)
        q, nngp = sigma_w**2 * weights @ functions[0](u) ** 2 + sigma_b**2, kernel + sigma_b**2
        ntk = nngp + rate * ntk
    return ntk


def timed(function, *arguments):
    symsig.clear_caches()
    start = time.process_time()
    return function(*arguments), time.process_time() - start


def main():
    header = ("activation", "layers", "command s", "target", "call s", "to floats", "their error", "10 x layers")
    table, missed = Table(*header), False
    symsig.depth("sigmoid", 1, 0, 1)  # the imports
    for name, sigma_w, sigma_b, layers, target in CASES:
        options = f"--sigma-w {sigma_w} --sigma-b {sigma_b} --layers {layers} --digits 10"
        seconds, is_decided = run("depth", name, *options.split())
        runs = [[timed(symsig.depth, name, sigma_w, sigma_b, k * layers, 10) for k in (1, 10)] for _ in range(ROUNDS)]
        (result, short), (deep, long) = sorted(runs, key=lambda pair: pair[1][1] / pair[0][1])[ROUNDS // 2]
        estimate, peer = timed(float_loop, name, sigma_w, sigma_b, layers)
        error = abs(estimate / float(result.layers[-1].ntk) - 1)
        cells = f"{seconds:.1f}", target, f"{short:.1f}", f"{short / peer:.0f}", f"{error:.0e}", f"{long / short:.1f}"
        table.add_row(name, *map(str, (layers, *cells)))
        missed |= seconds > target or long > MOST_GROWTH * short or not (is_decided and deep.is_decided)
    Console().print(table)
    return missed


if __name__ == "__main__":
    sys.exit(main())
