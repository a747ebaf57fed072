"""Every reference claim on both engines, each in a new process, beside the time to import sympy.

Run with `python -m tests.benchmarks.claims`. Times are CPU seconds, start-up included.
"""

import json
import os
import statistics
import subprocess
import sys

from rich.console import Console
from rich.table import Table

from tests.benchmarks.cold_start import measured
from tests.claims.test_verdicts import REFERENCE

MOST_SECONDS = 5


def seconds_for(case, engine):
    """The verdict is read from the output, since a crash has the exit status of a refutation."""
    command = [sys.executable, "-m", "symsig", "prove", case["claim"], "--engine", engine, "--format", "json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
    assert json.loads(output)["verdict"] == case["verdict"], (case["claim"], engine)
    return usage.ru_utime + usage.ru_stime


def main():
    baseline = statistics.median(measured("-c", "import sympy")[0] for _ in range(5))
    table, missed = Table("engine", "median s", "slowest", "its s", "its ratio to importing sympy"), False
    for engine in ("flint", "mpmath"):
        runs = {case["claim"]: seconds_for(case, engine) for case in REFERENCE}
        slowest = max(runs, key=runs.get)
        median, seconds = statistics.median(runs.values()), runs[slowest]
        table.add_row(engine, f"{median:.2f}", slowest, f"{seconds:.2f}", f"{seconds / baseline:.1f}")
        missed |= engine == "flint" and seconds >= MOST_SECONDS
    Console(markup=False).print(table)
    return missed


if __name__ == "__main__":
    sys.exit(main())
