"""`propagate`, `critical` and a sweep of 10,000 values of σ, for every catalogue activation.

Run with `python -m tests.benchmarks.networks`, and add `--commands` or `--sweeps` for one half. Times are CPU seconds.
Each command runs in a new process, start-up included. The exit status is 1 if a target is missed.
"""

import resource
import statistics
import subprocess
import sys
import time

import numpy as np
from rich.console import Console
from rich.table import Table

import symsig
from symsig.language.names.catalogue import entries

MOST_SECONDS, MOST_SWEEP_SECONDS, MOST_ERROR = 10, 2, 1e-10
COMMANDS = ("propagate --sigma-w 1.3 --sigma-b 0.3", "critical", "critical --sigma-b 0.3")
SIGMAS = np.geomspace(0.01, 5, 10_000)
CHECKED = (0, 3333, 6666, 9999)


def run(*words):
    """The CPU seconds of one command, and whether it left nothing unknown."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    status = subprocess.run([sys.executable, "-m", "symsig", *words], stdout=subprocess.DEVNULL).returncode
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    assert status in (0, 3), words
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, status == 0


def commands():
    table, missed = Table("command", "median s", "slowest", "its s", "exit status 3"), False
    for command in COMMANDS:
        runs = {entry.name: run(*command.split(), entry.name) for entry in entries()}
        slowest = max(runs, key=runs.get)
        median = statistics.median(seconds for seconds, _ in runs.values())
        undecided = ", ".join(name for name, (_, is_decided) in runs.items() if not is_decided)
        table.add_row(command, f"{median:.2f}", slowest, f"{runs[slowest][0]:.2f}", undecided)
        missed |= runs[slowest][0] >= MOST_SECONDS
    Console().print(table)
    return missed


def swept(name):
    """The CPU seconds, and the largest error against certified values: relative, or absolute below 1."""
    start = time.process_time()
    found = symsig.sweep(name, SIGMAS)
    seconds, errors = time.process_time() - start, []
    for index in CHECKED:
        signature = symsig.signature(name, float(SIGMAS[index]))
        for quantity in ("m1", "g1", "g2", "m2", "eta", "g4", "m2_prime"):
            true = float(getattr(signature, quantity))
            errors.append(abs(getattr(found, quantity)[index] - true) / max(1, abs(true)))
    return seconds, np.nan_to_num(errors, nan=np.inf).max()


def sweeps():
    runs = {entry.name: swept(entry.name) for entry in entries()}
    slowest, worst = (max(runs, key=lambda name, part=part: runs[name][part]) for part in (0, 1))
    median = statistics.median(seconds for seconds, _ in runs.values())
    table = Table("values of sigma", "median s", "slowest", "its s", "least accurate", "its error")
    table.add_row(
        f"{len(SIGMAS):,}", f"{median:.2f}", slowest, f"{runs[slowest][0]:.2f}", worst, f"{runs[worst][1]:.1e}"
    )
    Console().print(table)
    return bool(runs[slowest][0] >= MOST_SWEEP_SECONDS or runs[worst][1] > MOST_ERROR)


if __name__ == "__main__":
    halves = [half for half in (sweeps, commands) if f"--{half.__name__}" in sys.argv] or [sweeps, commands]
    missed = [half() for half in halves]
    sys.exit(any(missed))
