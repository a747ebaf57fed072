"""Every reference claim on both engines, each in a new process, beside the time to import sympy and to verify it.

Run with `python -m tests.benchmarks.claims`. Times are CPU seconds, start-up included.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile

from rich.console import Console
from rich.table import Table

from tests.benchmarks.cold_start import measured
from tests.claims.test_verdicts import REFERENCE

MOST_SECONDS = 5


def seconds_for(verdict, *arguments):
    command = [sys.executable, "-m", "symsig", *arguments, "--format", "json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
    assert json.loads(output)["verdict"] == verdict, arguments
    return usage.ru_utime + usage.ru_stime


def main():
    baseline = statistics.median(measured("-c", "import sympy")[0] for _ in range(5))
    table = Table("engine", "median s", "slowest", "its s", "its ratio to importing sympy", "verify/prove", "at most")
    missed = False
    for engine in ("flint", "mpmath"):
        runs, ratios = {}, []
        for case in REFERENCE:
            with tempfile.TemporaryDirectory() as folder:
                file, claim = os.path.join(folder, "certificate.json"), case["claim"]
                runs[claim] = seconds_for(case["verdict"], "prove", claim, "--engine", engine, "--certificate", file)
                ratios.append(seconds_for("verified", "verify", file) / runs[claim])
        slowest = max(runs, key=runs.get)
        median, seconds = statistics.median(runs.values()), runs[slowest]
        figures = (
            f"{seconds:.2f}",
            f"{seconds / baseline:.1f}",
            f"{statistics.median(ratios):.2f}",
            f"{max(ratios):.2f}",
        )
        table.add_row(engine, f"{median:.2f}", slowest, *figures)
        missed |= (engine == "flint" and seconds >= MOST_SECONDS) or max(ratios) >= 1
    Console(markup=False).print(table)
    return missed


if __name__ == "__main__":
    sys.exit(main())
