"""Errors of long polynomials and tables, and best polynomials, each in a new process, beside the time to import sympy.

Run with `python -m tests.benchmarks.approximation`. Times are CPU seconds; memory is the peak resident size, on Linux.
The exit status is 1 if a target is missed.
"""

import sys
import tempfile
from pathlib import Path

import mpmath
from rich.console import Console
from rich.table import Table

from tests.benchmarks.cold_start import measured

MOST_MEGABYTES = 300
ROUNDS = 3

mp = mpmath.mp.clone()
mp.dps = 60
FUNCTIONS = {"tanh": mp.tanh, "gelu": lambda x: x * mp.ncdf(x)}


def fit(name):
    """Chebyshev's interpolant of degree 31 on [−7, 9], with 17 digits."""
    return f"polyval([{', '.join(mp.nstr(c, 17) for c in mp.chebyfit(FUNCTIONS[name], [-7, 9], 32))}], x)"


def table_error(pieces, folder):
    knots = [-8 + 16 * k / pieces for k in range(pieces + 1)]
    values = [float(FUNCTIONS["gelu"](mp.mpf(knot))) for knot in knots]
    path = Path(folder) / f"{pieces}.txt"
    path.write_text(f"sup(abs(gelu(x) - interp(x, {knots}, {values})), -8, 8)", encoding="utf-8")
    return "eval", f"@{path}"


def jobs(folder):
    """A name, the most seconds if there is a target, and the words of the command."""
    for name in FUNCTIONS:
        yield f"error of a fit of {name}", 5, ("eval", f"sup(abs({name}(x) - {fit(name)}), -7, 9)")
    yield (
        "proof of a bound on that of gelu",
        None,
        ("prove", f"abs(gelu(x) - {fit('gelu')}) <= 7.979e-5 for x in [-7, 9]"),
    )
    for pieces, most in ((256, None), (1024, 20), (4096, None)):
        yield f"error of a table of {pieces:,} pieces", most, table_error(pieces, folder)
    best = ("approximate", "gelu", "--range", "-5", "6")
    for options, most in (("--degree 6", 5), ("--degree 14", 5), ("--degree 50", None), ("--error 1e-6", None)):
        yield f"approximate, {options}", most, (*best, *options.split())


def main():
    table, missed = Table("job", "target s", "least s", "ratio", "MB"), False
    baseline = min(measured("-c", "import sympy")[0] for _ in range(ROUNDS))
    with tempfile.TemporaryDirectory() as folder:
        for name, most, words in jobs(folder):
            rounds = range(ROUNDS if most else 1)
            seconds, memory = min(measured("-m", "symsig", *words, "--timeout", "300") for _ in rounds)
            table.add_row(name, str(most or ""), f"{seconds:.1f}", f"{seconds / baseline:.1f}", f"{memory:.0f}")
            missed |= bool(most) and (seconds > most or memory > MOST_MEGABYTES)
    Console().print(table)
    return missed


if __name__ == "__main__":
    sys.exit(main())
