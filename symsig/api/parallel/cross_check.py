"""Two computations of the same quantities. If both are sound, no finding of one contradicts a finding of the other."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from mpmath import inf

from symsig.errors import SymsigError
from symsig.report.atlas.entries import Data, Finding, findings, is_unknown
from symsig.values import Value

Pairs = Mapping[str, tuple[Finding, Finding]]


class Disagreement(SymsigError):
    """Two computations contradict each other, so symsig has a fault."""


def paired(first: Mapping[str, Finding], second: Mapping[str, Finding]) -> Pairs:
    return {key: (first[key], second[key]) for key in first if key in second}


def paired_entries(first: Data, second: Data) -> Pairs:
    """Critical points correspond only if both searches covered the same range, and then their numbers must agree."""
    pairs = paired(findings(first), findings(second))
    ours, theirs = first["critical"], second["critical"]
    if ours["searched"] != theirs["searched"]:
        return {key: pair for key, pair in pairs.items() if "critical point" not in key}
    return {**pairs, "the number of critical points": (str(len(ours["points"])), str(len(theirs["points"])))}


def count_decided(pairs: Pairs) -> int:
    return sum(not any(map(is_unknown, pair)) for pair in pairs.values())


def contradictions(pairs: Pairs, sources: tuple[str, str]) -> Iterator[str]:
    for key, (first, second) in pairs.items():
        if _contradict(first, second):
            yield f"{key} is {first} by {sources[0]}, and {second} by {sources[1]}"


def _contradict(first: Finding, second: Finding) -> bool:
    """The bounds of an unknown value count too. An infinite value has both of them at its infinity."""
    is_open = is_unknown(first) or is_unknown(second)
    if not isinstance(first, Value) or not isinstance(second, Value):
        return not is_open and first != second
    if not is_open and any((first.kind == kind) != (second.kind == kind) for kind in ("undefined", "infinite")):
        return True
    lower = max(-inf if value.lower is None else value.lower for value in (first, second))
    upper = min(inf if value.upper is None else value.upper for value in (first, second))
    return bool(lower > upper)
