"""Signatures from the text of a formula that the process has not seen, beside two peers and the released symsig.

Run with `python -m tests.benchmarks.new_formulas [FOLDER]`. FOLDER holds commit bef9e12; without it, git exports that.

Each family has a constant, which is new in every call. A first call, which imports modules and builds rules, is not
timed. Times are CPU seconds, for the constant with the median ratio. The methods take turns, so that a change of load
meets them all. The thread's clock is read, since Linux makes that of the process coarse while a time limit runs.
The exit status is 1 if a geometric mean misses its target.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from fractions import Fraction
from functools import partial
from pathlib import Path

import mpmath
from rich.console import Console
from rich.table import Table

import symsig
from tests.benchmarks.cold_start import measured
from tests.benchmarks.peers import with_arb_integral, with_mpmath_quad

ROOT = Path(__file__).parents[2]
RELEASED = "bef9e12"
FAMILIES = {
    "mish": "x*tanh(softplus({}*x))",
    "telu": "x*tanh(exp({}*x))",
    "tanh": "tanh({}*x)",
    "gelu_tanh": "x/2*(1 + tanh(sqrt(2/pi)*(x + {}*0.044715*x^3)))",
    "kinked_tanh": "x if x > 0 else {}*tanh(x)",
}
CLOSED = {"elu": "x if x > 0 else {}*(exp(x) - 1)"}  # symsig derives its closed forms, which the peers do not
FIVE = ("m1", "g1", "g2", "m2", "eta")
ROUNDS = 7
MOST_IMPORTS = 2

WHOLE = """
import json, sys, time, symsig
for formula in sys.stdin:
    start = time.thread_time()
    found = symsig.signature(formula.strip())
    print(json.dumps([time.thread_time() - start, found.unknown, [v.text for v in found.coordinates.values()]]))
"""

_used = iter(range(1013, 1500))


def new_constant():
    return next(f"{n / 1000:.3f}" for n in _used if n % 2 and n % 5)


@contextmanager
def signatures_in(checkout):
    """A function from a formula to the seconds of its signature and the coordinates, by one process of that code."""
    environment = {**os.environ, "PYTHONPATH": str(checkout), "PYTHONUNBUFFERED": "1"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", WHOLE], cwd=checkout, env=environment, **pipes) as process:

        def timed(formula):
            print(formula, file=process.stdin, flush=True)
            seconds, unknown, coordinates = json.loads(process.stdout.readline())
            assert not unknown, (formula, unknown)
            return seconds, coordinates

        yield timed


def median_pair(times):
    """The two times of one formula are taken back to back, so their ratio hardly feels a change of load."""
    return sorted(times, key=lambda pair: pair[0] / pair[1])[len(times) // 2]


def whole_signatures(released, now, name):
    times = []
    for formula in [(FAMILIES | CLOSED)[name].format(new_constant()) for _ in range(1 + ROUNDS)]:
        (before, expected), (after, found) = released(formula), now(formula)
        assert found == expected, formula
        times.append((before, after))
    return median_pair(times[1:])


def five_moments(peer, engine, digits, name):
    times = []
    for constant in [new_constant() for _ in range(1 + ROUNDS)]:
        start = time.thread_time()
        expected = peer(name, Fraction(1), Fraction(constant), digits)
        middle = time.thread_time()
        found = symsig.signature((FAMILIES | CLOSED)[name].format(constant), 1, 0, digits, engine, only=FIVE)
        times.append((middle - start, time.thread_time() - middle))
        assert found.is_decided
        with mpmath.workdps(digits + 3):
            ours = [getattr(found, each).lower ** (2 if each == "g2" else 1) for each in FIVE]
            assert all(abs(a - b) < 10.0 ** (2 - digits) for a, b in zip(ours, expected, strict=True)), (name, constant)
    return median_pair(times[1:])


def cold_start():
    commands = ("-c", "import sympy"), ("-m", "symsig", "signature", "mish")
    rounds = [[measured(*command)[0] for command in commands] for _ in range(1 + ROUNDS)]
    return [statistics.median(column) for column in zip(*rounds[1:], strict=True)]


@contextmanager
def released_code():
    if sys.argv[1:]:
        yield Path(sys.argv[1]).resolve()
        return
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.run(["git", "archive", RELEASED], cwd=ROOT, check=True, capture_output=True).stdout
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        yield Path(folder)


def main():
    table, missed = Table("ms, other / symsig", *FAMILIES, "times faster", "target", *CLOSED), False
    with released_code() as folder, signatures_in(folder) as released, signatures_in(ROOT) as now:
        jobs = {
            f"whole signature, {RELEASED}": (4, partial(whole_signatures, released, now)),
            "15 digits, acb.integral": (1 / 4, partial(five_moments, with_arb_integral, "flint", 15)),
            "100 digits, acb.integral": (1.5, partial(five_moments, with_arb_integral, "flint", 100)),
            "100 digits, mpmath.quad": (1, partial(five_moments, with_mpmath_quad, "mpmath", 100)),
        }
        for label, (least, job) in jobs.items():
            pairs = {name: job(name) for name in FAMILIES | CLOSED}
            ratio = statistics.geometric_mean(pairs[name][0] / pairs[name][1] for name in FAMILIES)
            *cells, closed = (f"{1000 * other:.1f} / {1000 * ours:.1f}" for other, ours in pairs.values())
            table.add_row(label, *cells, f"{ratio:.2f}", f"{least:g}", closed)
            missed |= ratio < least
    console = Console(width=160)
    console.print(table)
    alone, whole = cold_start()
    console.print(f"cold symsig signature mish: {whole:.2f} s, {whole / alone:.2f} times import sympy ({alone:.2f} s)")
    return missed or whole > MOST_IMPORTS * alone


if __name__ == "__main__":
    sys.exit(main())
