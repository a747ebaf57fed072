"""Every catalogue signature at 15 digits, each in a new process, beside the time to import sympy.

Run with `python -m tests.benchmarks.cold_start`. Times are CPU seconds; memory is the peak resident size, on Linux.
"""

import os
import statistics
import subprocess
import sys

from rich.console import Console
from rich.table import Table

from symsig.activation.catalogue import entries

MOST_SECONDS, MOST_MEGABYTES = 3, 300


def measured(*arguments, allowed=(0,)):
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert os.waitstatus_to_exitcode(status) in allowed, arguments
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main():
    baseline = statistics.median(measured("-c", "import sympy")[0] for _ in range(5))
    table = Table("engine", "median s", "slowest", "its s", "its ratio to importing sympy", "peak MB")
    missed = False
    for engine in ("flint", "mpmath"):
        runs = {e.name: measured("-m", "symsig", "signature", e.name, "--engine", engine) for e in entries()}
        slowest = max(runs, key=runs.get)
        seconds, memory = runs[slowest][0], max(megabytes for _, megabytes in runs.values())
        median = statistics.median(taken for taken, _ in runs.values())
        table.add_row(engine, f"{median:.2f}", slowest, f"{seconds:.2f}", f"{seconds / baseline:.1f}", f"{memory:.0f}")
        missed |= seconds >= MOST_SECONDS or memory >= MOST_MEGABYTES
    Console().print(table)
    return missed


if __name__ == "__main__":
    sys.exit(main())
