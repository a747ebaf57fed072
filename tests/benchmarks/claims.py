"""Every reference claim on both engines, each in a new process, beside the time to import sympy.

Run with `python -m tests.benchmarks.claims`. Times are CPU seconds, start-up included.
"""

import statistics
import sys

from rich.console import Console
from rich.table import Table

from tests.benchmarks.cold_start import measured
from tests.claims.test_verdicts import REFERENCE

MOST_SECONDS = 5
STATUS = {"proved": 0, "refuted": 1}


def seconds_for(case, engine):
    return measured("-m", "symsig", "prove", case["claim"], "--engine", engine, allowed=(STATUS[case["verdict"]],))[0]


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
