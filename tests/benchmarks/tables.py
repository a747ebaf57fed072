"""How the cost of a signature and of a claim grows with the pieces of a table, from a cold start.

Run with `python -m tests.benchmarks.tables`, or name the counts of pieces. Times are CPU seconds. The exit status is 1
if a result is unknown, or if a piece costs more than twice as much in the longest table as in the shortest.
"""

import math
import random
import sys
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.console import Console
from rich.table import Table

from tests.benchmarks.cold_start import measured

COUNTS = (256, 1024, 4096)
MOST_GROWTH = 2


def gelu(x):
    return x * math.erfc(-x / math.sqrt(2)) / 2


def cases(count):
    """Each form of a table, with a true claim about it."""
    knots = [16 * k / count - 8 for k in range(count + 1)]
    near_gelu = f"abs(t(x) - gelu(x)) <= {0.11 * (16 / count) ** 2:.3g} for x in [-8, 8]"
    lines = [f"({gelu(a)} + {(gelu(b) - gelu(a)) / (b - a)}*(x - {a}), x < {b})" for a, b in pairwise(knots)]
    chance = random.Random(1)
    kinks = [f"{chance.randint(1, 99) / 100 / count}*relu(x - {knot})" for knot in chance.sample(knots, count)]
    return {
        "interp": (f"interp(x, {knots}, {list(map(gelu, knots))})", near_gelu),
        "Piecewise": (f"Piecewise({', '.join(lines)}, (x, True))", near_gelu),
        "a sum of kinks": (" + ".join(kinks), "t(x) <= 0.6*abs(x) + 5"),
        "a quantiser": (f"round({count}*clip(x, 0, 1))/{count}", f"abs(t(x) - x) <= 1/{2 * count} for x in [0, 1]"),
    }


def cost(command, text):
    with TemporaryDirectory() as folder:
        (file := Path(folder, "text")).write_text(text)
        return measured("-m", "symsig", command, f"@{file}", "--timeout", "600")


def main(counts):
    table, missed = Table("form", "command", *(f"{count:,}: s, MB" for count in counts), "growth per piece"), False
    for form in cases(1):
        texts = [cases(count)[form] for count in counts]
        for command, pattern in (("signature", "{0}"), ("prove", "{1} where t(x) = {0}")):
            costs = [cost(command, pattern.format(*text)) for text in texts]
            growth = costs[-1][0] / counts[-1] / (costs[0][0] / counts[0])
            missed |= growth > MOST_GROWTH
            table.add_row(form, command, *(f"{s:.1f}, {size:.0f}" for s, size in costs), f"{growth:.2f}")
    Console().print(table)
    return missed


if __name__ == "__main__":
    sys.exit(main([int(word) for word in sys.argv[1:]] or COUNTS))
