"""The lemmas that `auto` may use in a block. Only their statements are read, until one turns out to be needed."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache, partial

from symsig.checker.elaboration.scope import Template
from symsig.checker.elaboration.scripts import ScriptBlock
from symsig.checker.kernel.logic import Theorem
from symsig.checker.kernel.nodes import Refused
from symsig.checker.replay import blocks, shipped
from symsig.checker.replay.loading import Loader, PlacedBlock
from symsig.checker.replay.logbook import Logbook
from symsig.checker.replay.outcomes import Failure, Found, Outcome
from symsig.checker.tactics.auto.lemmas import Lemma, Shelf
from symsig.language.names.catalogue import entries
from symsig.syntax.terms import Call, Name
from symsig.syntax.traversal import walk


class Shelves:
    def __init__(self, loader: Loader, outcome: Callable[[PlacedBlock], Outcome]) -> None:
        self._loader, self._outcome = loader, outcome
        self._lemmas: dict[PlacedBlock, Lemma | None] = {}

    def for_block(self, entry: PlacedBlock) -> tuple[Shelf, ...]:
        """First what the block can see and the general lemmas, then the rest of the shipped scripts.

        A shipped block gets only what it can see, so that no two come to rest on each other.
        """
        visible = [other for name in entry.names if (other := entry.earlier(name))]
        if self._loader.is_shipped(entry):
            return (cache(lambda: self._read(visible, entry)),)
        return (
            cache(lambda: self._read([*visible[::-1], *self._unseen("lib", entry)], entry)),
            cache(lambda: self._read(self._unseen("paper", entry), entry)),
        )

    def with_imports(self, found: Found, entry: PlacedBlock) -> Found:
        homes, labels = shipped.homes("theorem"), {line.label for line in entry.block.lines}
        names = dict.fromkeys(
            re.findall(r"(?:^|by |, )(\w+)(?=[(,]|$)", ", ".join((*found.steps, *(found.reasons or ()))))
        )
        lemmas = [name for name in names if name not in labels and (entry.earlier(name) or name in homes)]
        imports = dict.fromkeys(homes[name].stem for name in lemmas if not entry.earlier(name))
        return replace(found, lemmas=tuple(lemmas), imports=tuple(imports))

    def _unseen(self, folder: str, entry: PlacedBlock) -> Iterator[PlacedBlock]:
        for path in shipped.shipped_scripts():
            if path.parent.name == folder:
                yield from (other for other in self._loader.load(path).entries if other.block.name not in entry.names)

    def _read(self, others: Iterable[PlacedBlock], entry: PlacedBlock) -> list[Lemma]:
        """A shipped theorem on an activation that the block does not speak of is passed over: it is slow to read."""
        own = _activations(entry.block)
        theorems = (other for other in others if other.block.kind == "theorem")
        wanted = (other for other in theorems if not self._loader.is_shipped(other) or _activations(other.block) <= own)
        return list(filter(None, map(self._lemma, wanted)))

    def _lemma(self, entry: PlacedBlock) -> Lemma | None:
        if entry not in self._lemmas:
            try:
                header = blocks.read_header(Logbook(entry.block), entry.definitions)
            except Failure:
                self._lemmas[entry] = None
            else:
                template = Template(entry.block.name, header.parameters, header.statement.formula)
                self._lemmas[entry] = Lemma(template, partial(self._theorem, entry))
        return self._lemmas[entry]

    def _theorem(self, entry: PlacedBlock) -> Theorem:
        """What rests on a citation has to be named by the script itself."""
        outcome = self._outcome(entry)
        if outcome.result is None or outcome.cites:
            raise Refused(f"{entry.block.name} is not proved outright")
        return outcome.result.theorem


def _activations(block: ScriptBlock) -> frozenset[str]:
    """The names from the catalogue in a statement."""
    terms = [term for line in block.lines_with("assume", "show") for term in line.terms]
    terms += [assignment.body for line in block.lines_with("let") for assignment in line.assignments]
    names = {part.name for term in terms for part in walk(term) if isinstance(part, Name | Call)}
    return frozenset(names.intersection(entry.name for entry in entries()))
