"""`propagate` and `critical` for every catalogue activation, each in a new process.

Run with `python -m tests.benchmarks.networks`. Times are CPU seconds, start-up included.
"""

import statistics
import sys

from rich.console import Console
from rich.table import Table

from symsig.activation.catalogue import entries
from tests.benchmarks.cold_start import measured

MOST_SECONDS = 10
COMMANDS = ("propagate --sigma-w 1.3 --sigma-b 0.3", "critical", "critical --sigma-b 0.3")


def main():
    baseline = statistics.median(measured("-c", "import sympy")[0] for _ in range(5))
    table, missed = Table("command", "median s", "slowest", "its s", "its ratio to importing sympy"), False
    for command in COMMANDS:
        runs = {e.name: measured("-m", "symsig", *command.split(), e.name, allowed=(0, 3))[0] for e in entries()}
        slowest = max(runs, key=runs.get)
        seconds = runs[slowest]
        table.add_row(
            command, f"{statistics.median(runs.values()):.2f}", slowest, f"{seconds:.2f}", f"{seconds / baseline:.1f}"
        )
        missed |= seconds >= MOST_SECONDS
    Console().print(table)
    return missed


if __name__ == "__main__":
    sys.exit(main())
