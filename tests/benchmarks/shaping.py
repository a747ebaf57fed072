"""`shape` and `solve`. Run it as `python -m tests.benchmarks.shaping`; the exit status is 1 if a target is missed.

Each command runs in a new process, start-up included. Times are CPU seconds, and ratios are to importing sympy. The
search of `solve` is set beside MINPACK's hybrid method, through scipy, on the same residuals from the same starts.
"""

import resource
import subprocess
import sys

import numpy as np
from scipy.optimize import root

from symsig.dynamics.design.float_search import near_solution

MOST_SECONDS = 15
DKS = ("m1 == 0", "m2 == 1", "m2_prime == 2", "g2^2 == 1.5^(1/100)")
COMMANDS = [
    *(
        ("shape", act, "--method", method, "--layers", "100")
        for act in ("tanh", "gelu", "elu", "leaky_relu")
        for method in ("dks", "tat")
    ),
    ("solve", "g*(softplus(a*x+b)+d)", *DKS, *(f"--start={each}" for each in ("a=0.22", "b=0.4", "g=7", "d=-0.9"))),
]
FUNCTIONS = (
    lambda z: np.logaddexp(0, z),
    np.tanh,
    lambda z: z / (1 + np.exp(-z)),
    lambda z: np.where(z > 0, z, np.expm1(np.minimum(z, 0))),
)
NODES = np.linspace(-10, 10, 4001)
WEIGHTS = np.exp(-(NODES**2) / 2) / np.exp(-(NODES**2) / 2).sum()


def seconds(*words):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, *words], stdout=subprocess.DEVNULL, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


@np.errstate(all="ignore")
def converges(function, layers, start):
    """Whether each search meets the conditions of DKS to 1e-7: symsig's, and the peer's."""

    def residuals(point):
        a, b, g, d = point
        z = a * NODES + b
        level, slope = g * (function(z) + d), g * a * (function(z + 1e-4) - function(z - 1e-4)) / 2e-4
        means = np.array([level, level**2, level * slope * NODES, slope**2]) @ WEIGHTS
        return means - [0, 1, 1, 1.5 ** (1 / layers)]

    ends = near_solution(residuals, start), root(residuals, start).x
    return [end is not None and np.abs(residuals(end)).max() < 1e-7 for end in ends]


def main():
    unit, times = seconds("-c", "import sympy"), []
    for words in COMMANDS:
        times.append(seconds("-m", "symsig", *words))
        print(f"{' '.join(words[:2] + words[3:4] * (words[0] == 'shape')):32}{times[-1]:6.1f} s{times[-1] / unit:6.1f}")
    starts = np.random.default_rng(0).uniform((0.05, -1, 1, -1), (1, 1, 15, 1), (8, 4))
    found = np.array([converges(f, layers, start) for f in FUNCTIONS for layers in (100, 1000) for start in starts])
    only_peer = int((found[:, 1] & ~found[:, 0]).sum())
    print(f"of {len(found)} starts: symsig {found[:, 0].sum()}, MINPACK {found[:, 1].sum()}, only MINPACK {only_peer}")
    return max(times) < MOST_SECONDS and not only_peer


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
