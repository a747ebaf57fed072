"""The shipped proofs and the whole audit, each in a new process, beside the time to import sympy.

Run with `python -m tests.benchmarks.proofs`. Times are CPU seconds. The exit status is 1 if a target is missed.
"""

import statistics
import sys

from rich.console import Console
from rich.table import Table

from tests.benchmarks.cold_start import measured

MOST_SECONDS = {"check": 20, "audit": 60}


def main():
    baseline = statistics.median(measured("-c", "import sympy")[0] for _ in range(5))
    table, missed = Table("command", "median s", "ratio to importing sympy", "MB"), False
    for command, most in MOST_SECONDS.items():
        seconds, megabytes = statistics.median_low(measured("-m", "symsig", command) for _ in range(3))
        table.add_row(f"symsig {command}", f"{seconds:.1f}", f"{seconds / baseline:.0f}", f"{megabytes:.0f}")
        missed |= seconds >= most
    Console().print(table)
    return missed


if __name__ == "__main__":
    sys.exit(main())
