"""Closed forms of 68 common moments, beside `sympy.integrate`. Run it as `python -m tests.benchmarks.closed_forms`.

Each activation is derived in a fresh process, so nothing is cached. Times are CPU seconds without the imports. symsig's
covers all that `derive` does: derivatives, nine coordinates, confirmation, and the general case of any parameters.
sympy's covers the four integrals, piece by piece, each stopped after `--limit` seconds.
"""

import argparse
import multiprocessing
import sys
import time

import sympy

from symsig.activation import Activation
from symsig.api.derivations import derive
from symsig.certified.expressions.stable_forms import x
from symsig.exact.algebra.forms import SIGMA
from symsig.exact.integrals.moments import integrands
from symsig.runtime import deadline

ACTIVATIONS = (
    *("relu", "leaky_relu", "gelu", "elu", "selu", "hardswish", "relu6", "relu2", "snake"),
    *("tanh", "sigmoid", "swish", "softplus", "softsign", "gelu_tanh", "mish", "telu"),
)
MOMENTS = ("m1", "g1", "g2", "m2")
SECONDS = 2


def ours(act, mean):
    start = time.process_time()
    result = derive(act, mean)
    return sum(result.coordinates[name].exact is not None for name in MOMENTS), time.process_time() - start


def peer(act, limit):
    structure, real = Activation(act).structure, sympy.Symbol("x", real=True)
    density = sympy.exp(-(real**2) / (2 * SIGMA**2)) / (SIGMA * sympy.sqrt(2 * sympy.pi))
    found, stopped, start = 0, 0, time.process_time()
    for name in MOMENTS:

        def integral(name=name):
            stretches = integrands(structure, name)
            return sum(sympy.integrate(f.xreplace({x: real}) * density, (real, a, b)) for a, b, f in stretches)

        try:
            found += not deadline.within(limit, integral).has(sympy.Integral)
        except deadline.OutOfTime:
            stopped += 1
    return found, stopped, time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--limit", type=float, default=5, help="seconds for one of sympy's integrals; 0 leaves it out")
    limit = parser.parse_args().limit
    print(f"{'':12}{'closed':>8}{'seconds':>9}{'with mu':>9}{'seconds':>9}{'sympy':>7}{'stopped':>9}{'seconds':>9}")
    rows = []
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for act in ACTIVATIONS:
            rows.append((*pool.apply(ours, (act, 0)), *pool.apply(ours, (act, "mu")), *pool.apply(peer, (act, limit))))
            print("{:12}{:8}{:9.2f}{:9}{:9.2f}{:7}{:9}{:9.2f}".format(act, *rows[-1]), flush=True)
    totals = [sum(column) for column in zip(*rows, strict=True)]
    print("{:12}{:8}{:9.2f}{:9}{:9.2f}{:7}{:9}{:9.2f}".format("all", *totals))
    print(f"sympy's time over symsig's: {totals[6] / totals[1]:.1f}")
    return (
        totals[0] >= 45 and all(row[2] == 4 for row in rows[:9]) and all(max(row[1], row[3]) < SECONDS for row in rows)
    )


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
