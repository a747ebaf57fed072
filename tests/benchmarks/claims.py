"""Claims, each in a new process: the time to prove them and to verify them, and CoqInterval's on the same problems.

Run with `python -m tests.benchmarks.claims`, or add a file of claims to time those alone. Each line of it is JSON with
"claim" and "verdict", and may have "kind", and "coq": a goal with its proof, which is run if `coqc` is installed.
Times are CPU seconds, start-up included. The exit status is 1 if a target is missed.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from itertools import groupby
from pathlib import Path
from statistics import median

from rich.console import Console
from rich.table import Table

from tests.benchmarks.cold_start import measured
from tests.claims.test_kinds import CASES
from tests.claims.test_verdicts import REFERENCE

MOST_SECONDS = 5  # for a reference claim on the flint engine
USUAL_SECONDS, MOST_SECONDS_OF_A_KIND = 3, 15
PREAMBLE = "Require Import Reals Interval.Tactic.\nOpen Scope R_scope.\n"
TRIVIAL = {"claim": "x < 2 for x in [0, 1]", "verdict": "proved", "coq": "Goal 1 < 2. Proof. interval. Qed."}
ROUNDS = 3

show = Console(markup=False, width=140).print


def run(*command, folder=None):
    """The CPU seconds, exit status and output. Python may keep its bytecode, as an install does."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=folder, env=environment) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    return usage.ru_utime + usage.ru_stime, status, output


def seconds_for(verdict, *arguments):
    seconds, _, output = run(sys.executable, "-m", "symsig", *arguments, "--format", "json")
    assert json.loads(output)["verdict"] == verdict, arguments
    return seconds


def proving(case, *options):
    return seconds_for(case["verdict"], "prove", case["claim"], *options)


def in_coq(case):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "goal.v").write_text(PREAMBLE + case["coq"], "utf-8")
        seconds, status, _ = run("coqc", "goal.v", folder=folder)
    assert status == 0, case["coq"]
    return seconds


def reference():
    baseline = median(measured("-c", "import sympy")[0] for _ in range(5))
    table = Table("engine", "median s", "slowest", "its s", "its ratio to importing sympy", "verify/prove", "at most")
    missed = False
    for engine in ("flint", "mpmath"):
        runs, ratios = {}, []
        for case in REFERENCE:
            with tempfile.TemporaryDirectory() as folder:
                file = os.path.join(folder, "certificate.json")
                runs[case["claim"]] = seconds = proving(case, "--engine", engine, "--certificate", file)
                ratios.append(seconds_for("verified", "verify", file) / seconds)
        slowest = max(runs, key=runs.get)
        figures = (runs[slowest], runs[slowest] / baseline, median(ratios), max(ratios))
        table.add_row(engine, f"{median(runs.values()):.2f}", slowest, *(f"{figure:.2f}" for figure in figures))
        missed |= (engine == "flint" and runs[slowest] >= MOST_SECONDS) or max(ratios) >= 1
    show(table)
    return missed


def kinds(cases):
    """A claim without a kind has a row of its own."""

    def kind(case):
        return case.get("kind", case["claim"][:80])

    table, times = Table("kind", "claims", "median s", "slowest s"), []
    for name, group in groupby(sorted(cases, key=kind), key=kind):
        own = list(map(proving, group))
        table.add_row(name, str(len(own)), f"{median(own):.1f}", f"{max(own):.1f}")
        times += own
    table.add_row("all", str(len(times)), f"{median(times):.1f}", f"{max(times):.1f}")
    show(table, f"{sum(seconds < USUAL_SECONDS for seconds in times)} are within {USUAL_SECONDS} s.")
    return max(times) >= MOST_SECONDS_OF_A_KIND or median(times) >= USUAL_SECONDS


def beside_coq(cases):
    """The two take turns, so that a change of load meets both. The trivial claim shows what start-up costs."""
    if not shutil.which("coqc"):
        show("coqc is not installed, so CoqInterval is left out.")
        return
    table = Table("claim", "symsig s", "CoqInterval s", "ratio")
    for case in (TRIVIAL, *(case for case in cases if "coq" in case)):
        ours, theirs = map(median, zip(*((proving(case), in_coq(case)) for _ in range(ROUNDS)), strict=True))
        table.add_row(case["claim"], f"{ours:.2f}", f"{theirs:.2f}", f"{ours / theirs:.2f}")
    show(table)


def main(*files):
    proving(TRIVIAL)  # which compiles the modules
    own = [json.loads(line) for file in files for line in Path(file).read_text("utf-8").splitlines()]
    missed = [kinds(own or CASES), not files and reference()]
    beside_coq(own or CASES)
    return any(missed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
