"""`symsig.check(activation=...)`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from symsig.api.networks.fixed_points import activation_of
from symsig.api.signatures import Act, Numeric, Progress
from symsig.checker.instantiation import hypotheses
from symsig.checker.replay import blocks
from symsig.checker.replay.library import Library
from symsig.checker.replay.loading import PlacedBlock
from symsig.checker.replay.logbook import Logbook
from symsig.checker.replay.outcomes import Failure
from symsig.claims import Settings
from symsig.errors import InputError
from symsig.report.proofs.instances import Instances


def instantiated(
    library: Library,
    entries: Sequence[PlacedBlock],
    is_chosen: bool,
    act: Act,
    parameters: Mapping[str, Numeric] | None,
    settings: Settings,
    progress: Progress | None,
    strict: bool,
) -> Instances:
    """The theorems that the user chose; of the shipped ones, those that ask only for continuity, growth and slopes."""
    activation = activation_of(act, parameters)
    theorems = [entry for entry in entries if entry.block.kind == "theorem" and _applies(entry, is_chosen)]
    if not theorems:
        raise InputError("No theorem here is about an activation. Declare one function in it, or call one phi.")
    found: list[hypotheses.Instance] = []
    for entry in theorems:
        if progress:
            progress(entry.block.name, len(found) / len(theorems))
        found.append(hypotheses.instance(library.outcome(entry), activation, settings))
    return Instances(activation.source.strip(), activation.formula, found, strict)


def _applies(entry: PlacedBlock, is_chosen: bool) -> bool:
    functions = [name for line in entry.block.lines_with("function") for name in line.names]
    if is_chosen or functions != ["phi"]:
        return is_chosen and (len(functions) == 1 or "phi" in functions)
    try:
        return hypotheses.asks_only_regularity(blocks.read_header(Logbook(entry.block), entry.definitions).statement)
    except Failure:
        return True
