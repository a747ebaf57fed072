"""What may be meant by a name that has no meaning: one that is spelled nearly so, or one that is not imported."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from difflib import get_close_matches

from symsig.checker.elaboration.built_in import Undeclared
from symsig.checker.elaboration.scripts import BLOCKS, ScriptBlock
from symsig.checker.replay import shipped
from symsig.checker.replay.logbook import AUTO, SORRY
from symsig.checker.tactics.reasons import RESERVED, NoEarlierBlock
from symsig.language.names.catalogue import entries


class NoSuchReason(NoEarlierBlock):
    def __init__(self, name: str) -> None:
        super().__init__(f"{name} is no fact in hand, no rule, and no theorem of this script or its imports")
        self.name = name


def suggestions(
    cause: BaseException | None, block: ScriptBlock, theorems: Collection[str], definitions: Collection[str]
) -> Iterator[str]:
    """For the error that stopped a step. `theorems` and `definitions` are those that the block can see."""
    if isinstance(cause, NoSuchReason):
        visible = [*(line.label for line in block.lines if line.label), *theorems, *RESERVED, AUTO, SORRY]
        homes = shipped.homes(*BLOCKS)
    elif isinstance(cause, Undeclared):
        declared = [name for line in block.lines for name in (*line.names, *(each.name for each in line.assignments))]
        visible = [*declared, *definitions, *(entry.name for entry in entries())]
        homes = shipped.homes("define")
    else:
        return
    if cause.name in homes:
        yield f"{cause.name} is in a shipped script. Add the line: import {homes[cause.name].stem}"
        return
    known = {name.lower(): name for name in (*homes, *visible) if name != cause.name}
    close = [known[name] for name in get_close_matches(cause.name[:100].lower(), known, cutoff=0.7)]
    if close:
        offers = [name if name in visible else f"{name} (import {homes[name].stem})" for name in close]
        yield f"Did you mean {' or '.join(offers)}?"
