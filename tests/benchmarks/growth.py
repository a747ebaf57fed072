"""How the cost of a whole signature grows with σ, the digits, the pieces and the size of the formula.

Run with `python -m tests.benchmarks.growth`. Each case has a new process, so nothing is kept from another, and the time
to import is left out. Times are CPU seconds on the flint engine. The exit status is 1 if a target is missed.
"""

import json
import resource
import subprocess
import sys
import time

from rich.console import Console
from rich.table import Table

MOST_SECONDS, MOST_MEGABYTES = 30, 500  # at 1,000 digits
MOST_FOR_SIGMA = 10  # times the cost of σ = 1


def zigzag(pieces):
    return " + ".join(["tanh(x)", *(f"{(-1) ** k}*abs(x - {k}/4)" for k in range(pieces - 1))])


def steps(terms):
    return " + ".join(f"tanh(x - {k}/8)/{k + 1}" for k in range(terms))


SERIES = {
    **{
        f"σ, {name} at {digits} digits": [(f"σ = {sigma}", name, sigma, digits) for sigma in ("1", "1e-6", "1e6")]
        for name, digits in (("mish", 15), ("mish", 100), ("telu", 100), ("tanh", 100), ("gelu_tanh", 100))
    },
    "digits, mish": [(f"{digits} digits", "mish", "1", digits) for digits in (10, 100, 1000)],
    "pieces": [(f"{count} pieces", zigzag(count), "1", 15) for count in (3, 30, 300)],
    "formula size": [(f"{count} terms", steps(count), "1", 15) for count in (1, 10, 100)],
}


def case(formula, sigma, digits):
    """The seconds of the signature and of its Gaussian integrals, and the megabytes."""
    from symsig import Activation
    from symsig.arithmetic.engines import engine_named
    from symsig.coordinates.signature.assembly import compute
    from symsig.coordinates.signature.result import COORDINATES

    engine_named("flint")
    marks, start = [], time.process_time()
    activation = Activation(formula)
    found = compute(
        activation, sigma, 0, digits, "flint", timeout=600, progress=lambda *step: marks.append((step[0], clock()))
    )
    assert all(getattr(found, name).kind != "unknown" for name in COORDINATES), found
    first = [label for label, _ in marks].index("Gaussian integrals")
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return clock() - start, marks[first + 1][1] - marks[first][1], megabytes


def clock():
    return time.process_time()


def in_new_process(*arguments):
    code = f"from tests.benchmarks.growth import case; print(list(case(*{arguments!r})))"
    return json.loads(subprocess.run([sys.executable, "-c", code], stdout=subprocess.PIPE, check=True).stdout)


def main(words):
    """With words, only the series whose titles begin with one of them."""
    table, missed = Table("series", "case", "signature s", "ratio", "integrals s", "ratio", "MB"), False
    for title, cases in SERIES.items():
        if words and not title.startswith(tuple(words)):
            continue
        runs = [in_new_process(*arguments) for _, *arguments in cases]
        for (label, _, _, digits), (whole, integrals, megabytes) in zip(cases, runs, strict=True):
            ratios = whole / runs[0][0], integrals / runs[0][1]
            figures = f"{whole:.2f}", f"{ratios[0]:.1f}", f"{integrals:.3f}", f"{ratios[1]:.1f}", f"{megabytes:.0f}"
            table.add_row(title, label, *figures)
            missed |= title.startswith("σ") and max(ratios) > MOST_FOR_SIGMA
            missed |= digits == 1000 and (whole >= MOST_SECONDS or megabytes >= MOST_MEGABYTES)
    Console(width=120).print(table)
    return missed


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
