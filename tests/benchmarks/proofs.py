"""`symsig check` beside the released commit on that commit's scripts; then `--only`, long blocks and the audit.

Run with `python -m tests.benchmarks.proofs [FOLDER]`. The folder holds the released commit; without one, git exports
it. Times are CPU seconds of new processes, which take turns, and the two commits are compared by their means.
The exit status is 1 if a target is missed.
"""

import contextlib
import json
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path
from unittest import mock

from rich.console import Console
from rich.table import Table

import symsig
from symsig.checker.replay.library import Library
from tests.benchmarks.cold_start import measured

RELEASED = "bef9e12"
LEAST_SPEEDUP = 2
MOST_GROWTH = 15  # for ten times the steps
MOST_SECONDS = 60
ROUNDS = 7
CHOSEN = ("affine_m1", "mish_at_unit_scale")
CHECKOUT = Path(__file__).resolve().parents[2]


def exported(folder):
    subprocess.run(["git", "archive", "--output", folder / "commit.tar", RELEASED], cwd=CHECKOUT, check=True)
    with tarfile.open(folder / "commit.tar") as archive:
        archive.extractall(folder / RELEASED, filter="data")
    return folder / RELEASED


def timed(home, *arguments):
    """With `-m`, the package in the working folder comes first."""
    with contextlib.chdir(home):
        return measured("-m", "symsig", *arguments)


def verdicts(home, scripts):
    command = [sys.executable, "-m", "symsig", "check", scripts, "--format", "json"]
    blocks = json.loads(subprocess.run(command, cwd=home, capture_output=True, check=True).stdout)
    return {block["name"]: (block["verdict"], block["cites"]) for block in blocks}


def against_the_release(table, release):
    scripts = release / "proofs"
    old, new = verdicts(release, scripts), verdicts(CHECKOUT, scripts)
    assert old == new, [name for name in old if old[name] != new.get(name)]
    rounds = [[timed(home, "check", scripts) for home in (release, CHECKOUT)] for _ in range(ROUNDS)]
    (before, old_memory), (after, memory) = (
        map(statistics.mean, zip(*runs, strict=True)) for runs in zip(*rounds, strict=True)
    )
    speedup = before / after
    table.add_row(f"{RELEASED} on its {len(old)} blocks", f"{before:.1f}", "", f"{old_memory:.0f}")
    table.add_row("this checkout on the same", f"{after:.1f}", f"{speedup:.2f} times faster", f"{memory:.0f}")
    return speedup < LEAST_SPEEDUP


def shipped(table):
    runs = {command: timed(CHECKOUT, command) for command in ("check", "audit")}
    for command, (seconds, memory) in runs.items():
        table.add_row(f"symsig {command}", f"{seconds:.1f}", "", f"{memory:.0f}")
    missed = any(seconds > MOST_SECONDS for seconds, _ in runs.values())
    for name in CHOSEN:
        seconds, memory = timed(CHECKOUT, "check", "--only", name)
        count, unused = replayed_for(name)
        ratio = f"{seconds / runs['check'][0]:.2f} of all; {count} replayed, {len(unused)} of them unused"
        table.add_row(f"symsig check --only {name}", f"{seconds:.1f}", ratio, f"{memory:.0f}")
        missed |= bool(unused)
    return missed


def replayed_for(name):
    """How many blocks are replayed, and those that no proof among them uses."""
    outcomes, replay = [], Library._replayed

    def recorded(*arguments):
        outcomes.append(replay(*arguments))
        return outcomes[-1]

    with mock.patch.object(Library, "_replayed", recorded):
        assert symsig.check(only=name)
    used = {name, *(other for outcome in outcomes for other in outcome.uses)}
    return len(outcomes), [outcome.block.name for outcome in outcomes if outcome.block.name not in used]


def chain(steps, rise, folder):
    """The seconds for a block in which each unnamed step needs z3 and the step before it. `rise` makes it a new one."""
    lines = ["theorem chain", "function f", f"assume rises: for all x: f(x) + {rise} <= f(x + {rise})"]
    lines += [f"show f(0) < f({rise * steps})"]
    lines += [f"have f(0) + {rise * (k + 1)} <= f({rise * (k + 1)}) by rises({rise * k})" for k in range(steps)]
    (script := folder / "chain.proof").write_text("\n  ".join(lines))
    start = time.process_time()
    assert symsig.check(script)
    return time.process_time() - start


def long_blocks(table, folder):
    rounds = [(chain(45, 1001 + 2 * k, folder), chain(450, 1002 + 2 * k, folder)) for k in range(ROUNDS)]
    short, long = map(statistics.median, zip(*rounds, strict=True))
    table.add_row("a block of 45 unnamed steps", f"{short:.2f}", "", "")
    table.add_row("a block of 450", f"{long:.2f}", f"{long / short:.1f} times as long", "")
    return long > MOST_GROWTH * short


def main():
    table = Table("job", "s", "ratio", "MB")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        release = Path(sys.argv[1]).resolve() if sys.argv[1:] else exported(folder)
        missed = [against_the_release(table, release), shipped(table), long_blocks(table, folder)]
    Console(width=120).print(table)
    return any(missed)


if __name__ == "__main__":
    sys.exit(main())
