"""The lemmas of a file, as they are written and used."""

from __future__ import annotations

import re
from dataclasses import dataclass

from symsig.report.coq.cells import Cell

BETWEEN = "t'"
"""The point that the mean value theorem gives. No variable of a claim has a prime."""

_NAME = re.compile(r"\bpart_\d+\b")


@dataclass(frozen=True)
class Lemma:
    name: str
    variables: tuple[str, ...]

    def at(self, renamed: str = "") -> str:
        """The tactic that adds it to the facts in hand, with the point in between for the `renamed` variable."""
        arguments = [BETWEEN if name == renamed else name for name in self.variables]
        instance = " ".join([self.name, *arguments, *["ltac:(lra)"] * len(arguments)])
        return f"pose proof ({instance})"

    def __str__(self) -> str:
        return self.at()


class Lemmas:
    def __init__(self) -> None:
        self._texts: dict[str, str] = {}

    def before(self, theorem: str) -> str:
        """The theorem after the lemmas that it rests on, which are numbered in order."""
        needed, texts = set(_NAME.findall(theorem)), [theorem]
        for name, text in reversed(self._texts.items()):
            if name in needed:
                needed.update(_NAME.findall(text))
                texts.insert(0, text)
        numbers = {name: index for index, name in enumerate(filter(needed.__contains__, self._texts), 1)}
        return _NAME.sub(lambda found: f"part_{numbers[found[0]]}", "\n".join(texts))

    def written(self, statement: object, cell: Cell, proof: str) -> Lemma:
        lemma = Lemma(f"part_{len(self._texts)}", tuple(cell.box))
        head = f"({' '.join(lemma.variables)} : R) : {cell.premises} ->" if lemma.variables else ":"
        self._texts[lemma.name] = f"Lemma {lemma.name} {head}\n  {statement}.\nProof.\n  intros. {proof}.\nQed.\n"
        return lemma
