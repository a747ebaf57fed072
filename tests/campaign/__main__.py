"""Runs the campaign over a range of seeds, adds a line for each case to a file, and prints the counts in that file.

Cases that the file already has are skipped, so a run may be stopped and started again. With `--again`, those with a
given outcome are run once more, and the later line counts. The exit status is 1 if a case is wrong, crashes or hangs,
or if 0.5 % of the formulas of polynomial growth have an unknown coordinate.
"""

import argparse
import gc
import json
import os
import resource
import signal
import sys
import time
import traceback
from collections import Counter
from pathlib import Path
from statistics import mean, median

from rich.console import Console
from rich.table import Table

from symsig.runtime.budget import OutOfWork
from tests.campaign import claims, scripts, signatures, texts

# A formula has a limit on counted work and no clock, so one that is stopped counts as unknown. The others must keep
# their time limits.
PARTS = {
    "formulas": (signatures, 90, "stopped"),
    "texts": (texts, 15, "hang"),
    "scripts": (scripts, 30, "hang"),
    "claims": (claims, 30, "hang"),
}
FAULTS = ("wrong", "crash", "hang")
MOST_BYTES = 2 << 30
MOST_UNKNOWN = 0.005


class Stopped(BaseException):
    """The cap on CPU time was reached."""


def _stop(number, frame):
    raise Stopped


def run(part, seed, seconds=None):
    module, usual_seconds, when_stopped = PARTS[part]
    start = time.process_time()
    try:
        try:
            signal.setitimer(signal.ITIMER_PROF, seconds or usual_seconds, 1)
            result = module.trial(seed)
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    except (Stopped, Exception) as failure:  # noqa: BLE001 - every failure is a finding
        is_spent = part == "formulas" and isinstance(failure, OutOfWork)  # by the trial's own limit
        outcome = when_stopped if isinstance(failure, Stopped) or is_spent else "crash"
        frames = [frame for frame in traceback.extract_tb(failure.__traceback__) if "site-packages" not in frame[0]]
        places = " ".join(f"{Path(frame.filename).stem}:{frame.lineno}" for frame in frames[-40:])
        result = {"outcome": outcome, "details": [repr(failure)[:300], places]}
    return {"part": part, "seed": seed, **module.described(seed), **result, "seconds": time.process_time() - start}


def summary(records):
    """Prints the counts and the faults, and returns whether the campaign failed."""
    table, counts = Table("what", "count"), Counter(f"{record['part']}: {record['outcome']}" for record in records)
    for record in records:
        counts.update({f"values compared with {name}": n for name, n in record.get("compared", {}).items()})
    for name, count in sorted(counts.items()):
        table.add_row(name, str(count))
    tame = [record["outcome"] in ("unknown", "stopped") for record in records if record.get("tame")]
    share = sum(tame) / max(1, len(tame))
    table.add_row("of polynomial growth, with an unknown coordinate", f"{sum(tame)} of {len(tame)}, {share:.1%}")
    for part in dict.fromkeys(record["part"] for record in records):
        seconds = [record["seconds"] for record in records if record["part"] == part]
        table.add_row(f"{part}: CPU seconds a case, mean and median", f"{mean(seconds):.2f}, {median(seconds):.2f}")
    Console().print(table)
    faults = [record for record in records if record["outcome"] in FAULTS]
    for record in faults:
        print(record["outcome"], record["part"], record["seed"], record["input"], *record["details"], sep="\n    ")
    return bool(faults) or share >= MOST_UNKNOWN


def recorded(path):
    """The latest record of each case. A last line that a killed run left unfinished is taken off the file."""
    text = path.read_bytes() if path.exists() else b""
    whole = text[: text.rfind(b"\n") + 1]
    if whole != text:
        os.truncate(path, len(whole))
    return {(record["part"], record["seed"]): record for record in map(json.loads, whole.splitlines())}


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.campaign", description=__doc__)
    parser.add_argument("results", type=Path, help="a file of JSON lines")
    parser.add_argument("--start", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=5000, help="how many seeds; 0 only prints the counts")
    parser.add_argument("--part", choices=PARTS, action="append", help="all, if left out")
    parser.add_argument("--again", action="append", default=[], metavar="OUTCOME", help="such as unknown or stopped")
    parser.add_argument(
        "--seconds", type=float, help="the cap on a case's CPU time; 90 for a formula, 15 for a text, or 30"
    )
    options = parser.parse_args()
    gc.set_threshold(200_000)
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))
    signal.signal(signal.SIGPROF, _stop)

    records = recorded(options.results)
    with options.results.open("a", encoding="utf-8") as file:
        for seed in range(options.start, options.start + options.count):
            for part in options.part or PARTS:
                if (part, seed) not in records or records[part, seed]["outcome"] in options.again:
                    records[part, seed] = run(part, seed, options.seconds)
                    print(json.dumps(records[part, seed]), file=file, flush=True)
    return summary(list(records.values()))


if __name__ == "__main__":
    sys.exit(main())
