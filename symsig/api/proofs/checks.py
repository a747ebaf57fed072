"""`symsig.check`."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING

from symsig.checker.elaboration.scripts import BLOCKS
from symsig.checker.replay.library import SECONDS_PER_BLOCK, Library
from symsig.checker.replay.loading import PlacedBlock
from symsig.checker.replay.outcomes import Outcome
from symsig.checker.replay.shipped import SUFFIX, homes, scripts_in, shipped_folder
from symsig.errors import InputError
from symsig.report.proofs.checks import Checks
from symsig.runtime.precision import own_precision

if TYPE_CHECKING:
    from symsig.api.signatures import Act, Numeric, Progress
    from symsig.report.proofs.instances import Instances

File = str | os.PathLike[str]


@own_precision
def check(
    *files: File | Iterable[File],
    only: str | Iterable[str] = (),
    activation: Act | None = None,
    parameters: Mapping[str, Numeric] | None = None,
    digits: int = 15,
    engine: str = "auto",
    rules: bool = False,
    proof: bool = False,
    timeout: float | None = None,
    progress: Progress | None = None,
    strict: bool = False,
) -> Checks | Instances:
    """Replays proof scripts: the given files and folders, or else the shipped ones. `only` picks blocks by name.

    The result is a sequence with a `name`, `verdict` and `cites` for each block. `rules` and `proof` add to what it
    prints. With an `activation`, it holds the theorems for that function instead. A block has `timeout` seconds.
    A script that cannot be read raises `InputError`; one that is wrong is rejected. The result is true if every block
    holds; with `strict`, only if none rests on a citation either.
    """
    library = Library(seconds_per_block(timeout))
    names = [only] if isinstance(only, str) else list(only)
    given = [file for item in files for file in ([item] if isinstance(item, str | os.PathLike) else item)]
    entries = _chosen([entry for path in _scripts(given, names) for entry in library.load(path).entries], names)
    if activation is not None:
        from symsig.api.proofs.instances import instantiated
        from symsig.claims import Settings

        is_chosen = bool(given or names)
        settings = Settings.of(digits, engine, timeout)
        return instantiated(library, entries, is_chosen, activation, parameters, settings, progress, strict)
    if parameters:
        raise InputError("A parameter belongs to an activation. Give one with --activation, or leave it out.")
    outcomes: list[Outcome] = []
    for entry in entries:
        if progress:
            progress(entry.block.name, len(outcomes) / len(entries))
        outcomes.append(library.explained(entry))
    return Checks([outcome for outcome in outcomes if outcome.verdict != "cited" or names], rules, proof, strict)


def seconds_per_block(timeout: float | None) -> float:
    if timeout is not None and (isinstance(timeout, bool) or not isinstance(timeout, int | float) or not timeout > 0):
        raise InputError(f"timeout is {str(timeout)[:40]}. Type a positive number of seconds, such as 30.")
    return SECONDS_PER_BLOCK if timeout is None else float(timeout)


def _scripts(files: list[File], names: list[str]) -> list[Path]:
    """Of the shipped scripts, only those that have the chosen blocks are read."""
    shipped = homes(*BLOCKS)
    if names and not files and all(name in shipped for name in names):
        return sorted({shipped[name] for name in names}, key=lambda path: path.name)
    paths: list[Path] = []
    for path in map(Path, files or [shipped_folder()]):
        found = scripts_in(path) if os.path.isdir(path) else [path]
        if not found:
            raise InputError(f"The folder {path} holds no {SUFFIX} file.")
        paths += found
    return paths


def _chosen(entries: list[PlacedBlock], names: list[str]) -> list[PlacedBlock]:
    known = [entry.block.name for entry in entries]
    for name in names:
        if name not in known:
            close = get_close_matches(name[:100], known, n=1)
            raise InputError(f"No block is called {name[:40]!r}." + (f" Did you mean {close[0]}?" if close else ""))
    if not any(entry.block.kind != "cite" for entry in entries) and not names:
        raise InputError("There is no theorem or refutation to check. A block starts with: theorem NAME.")
    return [entry for entry in dict.fromkeys(entries) if not names or entry.block.name in names]
