"""Scripts with their imports. A block is checked when it is first asked for, after the blocks that it refers to."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from symsig.checker.elaboration.scope import Scope, Template
from symsig.checker.elaboration.scripts import MAX_CHARACTERS, Block, Line, Script, located, read_script
from symsig.checker.kernel.logic import Theorem
from symsig.checker.kernel.terms import Node, Refused
from symsig.checker.replay import blocks
from symsig.checker.replay.outcomes import Failure, Outcome, Verdict
from symsig.checker.replay.proof import reported
from symsig.checker.tactics.reasons import RESERVED
from symsig.errors import InputError, Undecided
from symsig.runtime.budget import Budget, OutOfWork
from symsig.runtime.deadline import OutOfTime
from symsig.syntax.terms import Call, Name
from symsig.syntax.traversal import walk

SUFFIX = ".proof"
MAX_FILES = 100
SECONDS_PER_BLOCK = 120.0


def shipped_folder() -> Path:
    """In a checkout the source folder wins, since an editable install holds a copy that goes stale."""
    checkout = Path(__file__).resolve().parents[3]
    return checkout / "proofs" if (checkout / "pyproject.toml").is_file() else Path(str(files("symsig"))) / "proofs"


def scripts_in(folder: Path) -> list[Path]:
    return sorted(folder.glob(f"*{SUFFIX}"))


@dataclass(frozen=True, eq=False)
class Entry:
    """A block in its place. `names` holds every block of its script and of the imports; it may use those before it."""

    path: str
    block: Block
    position: int
    definitions: Mapping[str, Node | Template]
    names: Mapping[str, Entry]


@dataclass(frozen=True)
class Loaded:
    script: Script
    entries: tuple[Entry, ...]
    definitions: Mapping[str, Node | Template]
    names: Mapping[str, Entry]


class Library:
    """Remembers the scripts that it has read and the outcome of each block that it has checked."""

    def __init__(self, seconds: float = SECONDS_PER_BLOCK) -> None:
        self.seconds = seconds
        self._loaded: dict[Path, Loaded] = {}
        self._outcomes: dict[Entry, Outcome] = {}
        self._blocks_read = 0

    def load(self, path: Path, importers: tuple[Path, ...] = ()) -> Loaded:
        """Raises `InputError` for a script, or an import, that cannot be read."""
        key = path.resolve()
        if key not in self._loaded:
            self._loaded[key] = self.add(read_script(_text_of(path), _shown(path)), path.parent, (*importers, key))
        return self._loaded[key]

    def add(self, script: Script, folder: Path, importers: tuple[Path, ...] = ()) -> Loaded:
        """A script whose imports lie in `folder`, or else among the shipped ones."""
        definitions: dict[str, Node | Template] = {}
        names: dict[str, Entry] = {}
        for line in script.imports:
            for name in line.names:
                imported = self.load(_imported(name, folder, importers, script.path, line), importers)
                for known, new in ((definitions, imported.definitions), (names, imported.names)):
                    for clash in (other for other in new.keys() & known.keys() if new[other] is not known[other]):
                        raise located(script.path, line.number, f"Two imports give {clash} different meanings.")
                definitions, names = definitions | dict(imported.definitions), names | dict(imported.names)
        entries = []
        for item in script.entries:
            if isinstance(item, Line):
                definitions = _with_definition(definitions, item, script.path)
                continue
            if item.name in names or item.name in RESERVED:
                other = f"a block in {names[item.name].path}" if item.name in names else "a rule"
                raise located(script.path, item.number, f"{item.name} is the name of {other}. Choose another.")
            self._blocks_read += 1
            names[item.name] = Entry(script.path, item, self._blocks_read, definitions, names)
            entries.append(names[item.name])
        return Loaded(script, tuple(entries), definitions, names)

    def outcome(self, entry: Entry) -> Outcome:
        needed, pending = {entry}, [entry]
        while pending:
            new = {other for other in _referred_to(pending.pop()) if other not in self._outcomes} - needed
            needed |= new
            pending += new
        for other in sorted(needed - self._outcomes.keys(), key=lambda other: other.position):
            self._outcomes[other] = self._checked(other)
        return self._outcomes[entry]

    def _checked(self, entry: Entry) -> Outcome:
        block, uses = entry.block, list[str]()
        try:
            lookup = self._lookup(entry, uses)
            result = Budget(self.seconds).attempt(lambda: blocks.establish(block, entry.definitions, lookup))
        except (OutOfTime, OutOfWork) as error:
            failure = Failure(block.number, str(error), is_open=True)
        except Failure as error:
            failure = error.with_traceback(None)
        else:
            verdict: Verdict = "cited" if block.kind == "cite" else "proved" if block.kind == "theorem" else "refuted"
            return Outcome(entry.path, block, verdict, result, uses=tuple(dict.fromkeys(uses)))
        return Outcome(entry.path, block, "unknown" if failure.is_open else "rejected", failure=failure)

    def _lookup(self, entry: Entry, uses: list[str]) -> Callable[[str], tuple[Template, Theorem]]:
        def lookup(name: str) -> tuple[Template, Theorem]:
            other = entry.names.get(name)
            if other is None:
                raise Refused(f"{name} is no fact in hand, no rule, and no theorem of this script or its imports")
            if other.position >= entry.position:
                raise Refused(f"{name} does not come before this block, and a proof may use only what does")
            outcome = self._outcomes[other]
            if outcome.result is None:
                error = Undecided if outcome.verdict == "unknown" else Refused
                raise error(f"it rests on {name}, which is {outcome.verdict} ({other.path}:{other.block.number})")
            uses.append(name)
            return outcome.result.template, outcome.result.theorem

        return lookup


def _referred_to(entry: Entry) -> Iterator[Entry]:
    for reason in (reason for line in entry.block.lines for reason in line.reasons or ()):
        inside = [part for part in walk(reason) if isinstance(part, Name | Call)] if reason.name == "expect" else []
        for name in (reason.name, *(part.name for part in inside)):
            if name in entry.names and entry.names[name].position < entry.position:
                yield entry.names[name]


def _shown(path: Path) -> str:
    return f"proofs/{path.name}" if path.resolve().parent == shipped_folder() else str(path)


def _text_of(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            return file.read(MAX_CHARACTERS + 1)
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it with that encoding.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def _imported(name: str, folder: Path, importers: tuple[Path, ...], path: str, line: Line) -> Path:
    found = [file for place in (folder, shipped_folder()) if (file := place / f"{name[:200]}{SUFFIX}").is_file()]
    if not found:
        shipped = ", ".join(file.stem for file in scripts_in(shipped_folder()))
        raise located(path, line.number, f"There is no {name[:40]}{SUFFIX} beside the script. Shipped are: {shipped}.")
    if found[0].resolve() in importers:
        circle = " -> ".join(file.stem for file in (*importers[importers.index(found[0].resolve()) :], found[0]))
        raise located(path, line.number, f"The imports go round in a circle: {circle}.")
    if len(importers) >= MAX_FILES:
        raise located(path, line.number, f"The imports are nested past the limit of {MAX_FILES} scripts.")
    return found[0]


def _with_definition(definitions: Mapping[str, Node | Template], line: Line, path: str) -> dict[str, Node | Template]:
    (assignment,), scope = line.assignments, Scope(definitions)
    if assignment.name in definitions:
        raise located(path, line.number, f"{assignment.name} is defined already. Choose another name.")
    try:
        with reported(line.number):
            return dict(scope.with_name(assignment.name, scope.meaning(assignment)).names)
    except Failure as failure:
        raise located(path, line.number, f"Cannot define {assignment.name}: {failure.message}.") from None
