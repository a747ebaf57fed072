"""The command line in a new process, beside the time to import sympy.

Run with `python -m tests.benchmarks.cold_start`, and add `--catalogue` for every catalogue signature at 15 digits.
Times are CPU seconds; memory is the peak resident size, on Linux. The exit status is 1 if a target is missed.
"""

import os
import statistics
import subprocess
import sys

from rich.console import Console
from rich.table import Table

from symsig.language.names.catalogue import entries

MOST_SECONDS, MOST_MEGABYTES, MOST_IMPORTS = 3, 300, 2
ROUNDS = 7


def measured(*arguments):
    """The CPU seconds and megabytes of Python with these arguments. It may keep its bytecode, as an install does."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL, env=environment) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert os.waitstatus_to_exitcode(status) == 0, arguments
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def headline():
    commands = {
        "import sympy": ("-c", "import sympy"),
        "symsig signature mish": ("-m", "symsig", "signature", "mish"),
        "symsig signature mish --engine mpmath": ("-m", "symsig", "signature", "mish", "--engine", "mpmath"),
        "symsig --help": ("-m", "symsig", "--help"),
    }
    rounds = [{name: measured(*arguments) for name, arguments in commands.items()} for _ in range(ROUNDS)]
    seconds = {name: statistics.median(taken[name][0] for taken in rounds) for name in commands}
    table = Table("command", "median s", "ratio", "MB")
    for name, median in seconds.items():
        table.add_row(name, f"{median:.2f}", f"{median / seconds['import sympy']:.1f}", f"{rounds[-1][name][1]:.0f}")
    Console().print(table)
    return seconds["symsig signature mish"] > MOST_IMPORTS * seconds["import sympy"]


def catalogue():
    table, missed = Table("engine", "median s", "slowest", "its s", "peak MB"), False
    for engine in ("flint", "mpmath"):
        runs = {e.name: measured("-m", "symsig", "signature", e.name, "--engine", engine) for e in entries()}
        slowest = max(runs, key=runs.get)
        seconds, memory = runs[slowest][0], max(megabytes for _, megabytes in runs.values())
        median = statistics.median(taken for taken, _ in runs.values())
        table.add_row(engine, f"{median:.2f}", slowest, f"{seconds:.2f}", f"{memory:.0f}")
        missed |= seconds >= MOST_SECONDS or memory >= MOST_MEGABYTES
    Console().print(table)
    return missed


if __name__ == "__main__":
    sys.exit(catalogue() if "--catalogue" in sys.argv else headline())
