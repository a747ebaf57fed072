"""Scripts with their imports. A block is checked when it is first asked for, after the blocks that it refers to."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from symsig.checker.elaboration.scope import ScriptScope, Template
from symsig.checker.elaboration.scripts import MAX_CHARACTERS, Script, ScriptBlock, ScriptLine, located, read_script
from symsig.checker.kernel.logic import Theorem
from symsig.checker.kernel.nodes import Node, Refused
from symsig.checker.replay import blocks, seams, shadowing, shipped
from symsig.checker.replay.logbook import Logbook, admitted
from symsig.checker.replay.outcomes import BlockVerdict, Established, Failure, Outcome
from symsig.checker.replay.proof import reported
from symsig.checker.replay.shipped import SUFFIX, shipped_scripts
from symsig.checker.replay.suggestions import NoSuchReason, suggestions
from symsig.checker.tactics.reasons import RESERVED, Lookup, NoEarlierBlock
from symsig.errors import InputError, Undecided
from symsig.runtime.budget import Budget, OutOfTime, OutOfWork
from symsig.syntax.terms import Call, Name
from symsig.syntax.traversal import walk

MAX_FILES = 100
SECONDS_PER_BLOCK = 120.0

Meaning = TypeVar("Meaning")


@dataclass(frozen=True, eq=False)
class PlacedBlock:
    """A block in its place. `names` holds every block of its script and of the imports; it may use those before it.

    `hides` is the imported block that had its name until here.
    """

    path: str
    block: ScriptBlock
    position: int
    definitions: Mapping[str, Node | Template]
    names: Mapping[str, PlacedBlock]
    notes: shadowing.Definitions
    hides: PlacedBlock | None = None

    def earlier(self, name: str) -> PlacedBlock | None:
        """The block that a name stands for in this one."""
        other = self.names.get(name)
        while other and other.position >= self.position:
            other = other.hides
        return other


@dataclass(frozen=True)
class Loaded:
    script: Script
    entries: tuple[PlacedBlock, ...]
    definitions: Mapping[str, Node | Template]
    names: Mapping[str, PlacedBlock]
    notes: shadowing.Definitions


class Library:
    """Remembers the scripts that it has read and the outcome of each block that it has checked."""

    def __init__(self, seconds: float = SECONDS_PER_BLOCK) -> None:
        self.seconds = seconds
        self._loaded: dict[Path, Loaded] = {}
        self._outcomes: dict[PlacedBlock, Outcome] = {}
        self._blocks_read = 0
        self._shipped: dict[int, object] = {}  # the blocks and definitions of shipped scripts, by identity

    def load(self, path: Path, importers: tuple[Path, ...] = ()) -> Loaded:
        """Raises `InputError` for a script, or an import, that cannot be read."""
        key = path.resolve()
        if key not in self._loaded:
            script = read_script(_text_of(path), _shown(path))
            self._loaded[key] = self.add(script, path.parent, (*importers, key), is_shipped=shipped.is_shipped(key))
        return self._loaded[key]

    def add(self, script: Script, folder: Path, importers: tuple[Path, ...] = (), is_shipped: bool = False) -> Loaded:
        """A script whose imports lie in `folder`, or else among the shipped ones."""
        definitions: dict[str, Node | Template] = {}
        names: dict[str, PlacedBlock] = {}
        notes: dict[str, tuple[str, ...]] = {}
        for line in script.imports:
            for name in line.names:
                imported = self.load(_imported(name, folder, importers, script.path, line), importers)
                definitions = self._merged(definitions, imported.definitions, script, line)
                names = self._merged(names, imported.names, script, line)
                notes |= {
                    key: own for key, own in imported.notes.items() if definitions[key] is imported.definitions[key]
                }
        entries: list[PlacedBlock] = []
        defined: set[str] = set()
        for item in script.entries:
            if isinstance(item, ScriptLine):
                (assignment,), place = item.assignments, f"{script.path}:{item.number}"
                if assignment.name in defined:
                    raise located(
                        script.path, item.number, f"{assignment.name} is defined already. Choose another name."
                    )
                defined.add(assignment.name)
                definitions = _with_definition(definitions, item, script.path)
                own = () if is_shipped else shadowing.of_definition(assignment, place, notes, shipped.homes("define"))
                notes = notes | {assignment.name: own}
                continue
            hides = names.get(item.name)
            if hides in entries:
                raise located(script.path, item.number, f"{item.name} is the name of a block above. Choose another.")
            self._blocks_read += 1
            names[item.name] = PlacedBlock(script.path, item, self._blocks_read, definitions, names, notes, hides)
            entries.append(names[item.name])
        if is_shipped:
            self._shipped |= {id(meaning): meaning for meaning in (*definitions.values(), *entries)}
        return Loaded(script, tuple(entries), definitions, names, notes)

    def _merged(
        self, known: Mapping[str, Meaning], new: Mapping[str, Meaning], script: Script, line: ScriptLine
    ) -> dict[str, Meaning]:
        """The names of two imports. One of the user's own wins over a shipped one, which may be newer than it."""
        merged = {**known, **new}
        for name in sorted(name for name in known.keys() & new.keys() if known[name] is not new[name]):
            own = [meaning for meaning in (known[name], new[name]) if id(meaning) not in self._shipped]
            if len(own) != 1:
                raise located(script.path, line.number, f"Two imports give {name} different meanings.")
            merged[name] = own[0]
        return merged

    def outcome(self, entry: PlacedBlock) -> Outcome:
        needed, pending = {entry}, [entry]
        while pending:
            new = {other for other in _referred_to(pending.pop()) if other not in self._outcomes} - needed
            needed |= new
            pending += new
        for other in sorted(needed - self._outcomes.keys(), key=lambda other: other.position):
            self._outcomes[other] = self._checked(other)
        return self._outcomes[entry]

    def _checked(self, entry: PlacedBlock) -> Outcome:
        block, uses = entry.block, list[str]()
        logbook = Logbook(block, frozenset(filter(entry.earlier, entry.names)))
        notes = shadowing.of_statement(block, entry.notes, entry.definitions)
        if entry.hides or block.name in RESERVED:
            hidden = f"the block of that name in {entry.hides.path}" if entry.hides else "the rule of that name"
            notes += (f"From here on, {block.name} is this block, and not {hidden}.",)

        def established() -> tuple[Established, tuple[str, ...]]:
            result = blocks.establish(logbook, entry.definitions, self._lookup(entry, logbook, uses))
            with reported(block.number):
                return result, seams.notes(result.typed)

        try:
            result, on_primes = Budget(self.seconds).attempt(established)
        except (OutOfTime, OutOfWork) as error:
            logbook.record(Failure(block.number, str(error), is_open=True))
        except Failure as error:
            logbook.record(error)
        else:
            verdict: BlockVerdict = (
                "cited" if block.kind == "cite" else "proved" if block.kind == "theorem" else "refuted"
            )
            return Outcome(entry.path, block, verdict, result, uses=tuple(dict.fromkeys(uses)), notes=notes + on_primes)
        failures = tuple(_with_suggestions(failure, entry, logbook) for failure in logbook.failures)
        verdict = "unknown" if all(failure.is_open for failure in failures) else "rejected"
        return Outcome(entry.path, block, verdict, failures=failures, notes=notes)

    def _lookup(self, entry: PlacedBlock, logbook: Logbook, uses: list[str]) -> Lookup:
        def lookup(name: str) -> tuple[Template, Theorem]:
            other = entry.earlier(name)
            if other is None and name in entry.names:
                raise NoEarlierBlock(f"{name} does not come before this block, and a proof may use only what does")
            if other is None:
                raise NoSuchReason(name)
            outcome = self._outcomes[other]
            if (
                outcome.failures
                and other.block.kind == "theorem"
                and all(each.is_left_to_do for each in outcome.failures)
            ):
                message = f"it rests on {name}, which has a step left to do ({other.path}:{other.block.number})"
                logbook.record(Failure(entry.block.number, message, is_open=True, is_left_to_do=True))
                header = blocks.read_header(Logbook(other.block), other.definitions)
                return Template(name, header.parameters, header.statement.formula), admitted(header.statement.formula)
            if outcome.result is None:
                error = Undecided if outcome.verdict == "unknown" else Refused
                raise error(f"it rests on {name}, which is {outcome.verdict} ({other.path}:{other.block.number})")
            uses.append(name)
            return outcome.result.template, outcome.result.theorem

        return lookup


def _with_suggestions(failure: Failure, entry: PlacedBlock, logbook: Logbook) -> Failure:
    offers = suggestions(failure.cause, entry.block, sorted(logbook.taken), entry.definitions.keys())
    return replace(failure, notes=(*offers, *failure.notes), cause=None)


def _referred_to(entry: PlacedBlock) -> Iterator[PlacedBlock]:
    for reason in (reason for line in entry.block.lines for reason in line.reasons or ()):
        inside = [part for part in walk(reason) if isinstance(part, Name | Call)] if reason.name == "expect" else []
        for name in (reason.name, *(part.name for part in inside)):
            if other := entry.earlier(name):
                yield other


def _shown(path: Path) -> str:
    return f"proofs/{path.resolve().parent.name}/{path.name}" if shipped.is_shipped(path) else str(path)


def _text_of(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            return file.read(MAX_CHARACTERS + 1)
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it with that encoding.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def _imported(name: str, folder: Path, importers: tuple[Path, ...], path: str, line: ScriptLine) -> Path:
    beside = folder / f"{name[:200]}{SUFFIX}"
    found = [beside] if beside.is_file() else [file for file in shipped_scripts() if file.stem == name]
    if not found:
        stems = ", ".join(file.stem for file in shipped_scripts())
        raise located(path, line.number, f"There is no {name[:40]}{SUFFIX} beside the script. Shipped are: {stems}.")
    if found[0].resolve() in importers:
        circle = " -> ".join(file.stem for file in (*importers[importers.index(found[0].resolve()) :], found[0]))
        raise located(path, line.number, f"The imports go round in a circle: {circle}.")
    if len(importers) >= MAX_FILES:
        raise located(path, line.number, f"The imports are nested past the limit of {MAX_FILES} scripts.")
    return found[0]


def _with_definition(
    definitions: Mapping[str, Node | Template], line: ScriptLine, path: str
) -> dict[str, Node | Template]:
    (assignment,), scope = line.assignments, ScriptScope(definitions)
    try:
        with reported(line.number):
            return dict(scope.with_name(assignment.name, scope.meaning(assignment)).names)
    except Failure as failure:
        raise located(path, line.number, f"Cannot define {assignment.name}: {failure.message}.") from None
