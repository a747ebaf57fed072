"""Scripts with their imports: which block and which definition a name stands for in each place."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from symsig.checker.elaboration.scope import ScriptScope, Template
from symsig.checker.elaboration.scripts import MAX_CHARACTERS, Script, ScriptBlock, ScriptLine, located, read_script
from symsig.checker.kernel.nodes import Node
from symsig.checker.replay import shadowing, shipped
from symsig.checker.replay.outcomes import Failure
from symsig.checker.replay.proof import reported
from symsig.checker.replay.shipped import SUFFIX, shipped_scripts
from symsig.errors import InputError

MAX_FILES = 100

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


class Loader:
    """Remembers the scripts that it has read."""

    def __init__(self) -> None:
        self._loaded: dict[Path, Loaded] = {}
        self._blocks_read = 0
        self._shipped: dict[int, object] = {}  # the blocks and definitions of shipped scripts, by identity

    def is_shipped(self, entry: PlacedBlock) -> bool:
        return id(entry) in self._shipped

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
