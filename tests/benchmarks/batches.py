"""The peak memory of a batch of different formulas, as it grows. Run with `python -m tests.benchmarks.batches`.

`--from` renews its processes. A caller's executor does not, so there the caches themselves have to be bounded. Memory
is the peak resident size of the largest process, on Linux. The exit status is 1 if it is not flat.
"""

import sys
import tempfile
from pathlib import Path

from rich.console import Console
from rich.table import Table

from tests.benchmarks.cold_start import measured

COUNTS = (250, 1000)
MOST_GROWTH = 1.25
FAMILIES = ("x*sigmoid({}*x)", "max(x, {}*x/7)", "tanh(x + {})", "elu(x, alpha={})", "x*tanh({}*softplus(x))")
ON_A_THREAD = """
import concurrent.futures, sys, symsig
rows = symsig.batch(open(sys.argv[1]), executor=concurrent.futures.ThreadPoolExecutor(1))
sys.exit(not all(row.is_decided for row in rows))
"""
WAYS = {
    "symsig signature --from": ("-m", "symsig", "signature", "--format", "json", "--from"),
    "symsig.batch on one thread": ("-c", ON_A_THREAD),
}


def main():
    table, is_flat = Table("way", "formulas", "CPU s", "MB"), True
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "formulas.txt")
        for way, command in WAYS.items():
            peaks = []
            for count in COUNTS:
                file.write_text("\n".join(FAMILIES[k % len(FAMILIES)].format(f"1.{k:04}") for k in range(count)))
                seconds, megabytes = measured(*command, file)
                table.add_row(way, str(count), f"{seconds:.0f}", f"{megabytes:.0f}")
                peaks.append(megabytes)
            is_flat &= peaks[-1] <= MOST_GROWTH * peaks[0]
    Console(markup=False).print(table)
    return not is_flat


if __name__ == "__main__":
    sys.exit(main())
