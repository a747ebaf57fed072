"""The shipped theorems as they are typed, and the search among them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import takewhile

from symsig.checker.elaboration.propositions import plain
from symsig.checker.elaboration.scripts import STEPS, ScriptBlock, ScriptLine, read_script
from symsig.checker.replay.shipped import shipped_scripts
from symsig.syntax.lexing.characters import GREEK

_SPELLED = str.maketrans({**GREEK, "≤": "<=", "≥": ">=", "≠": "!=", "·": "*", "²": "^2", "⁴": "^4"})
_LOOSE = re.compile(r"\b(?:for|exists|implies|iff|or)\b")


@dataclass(frozen=True)
class ShippedTheorem:
    """`script` is the name to import, and `variables` are in the order in which a reason gives their values."""

    name: str
    script: str
    statement: str
    description: str
    variables: tuple[str, ...]

    @property
    def use(self) -> str:
        return f"{self.name}({', '.join(self.variables)})" if self.variables else self.name


def shipped_theorems() -> list[ShippedTheorem]:
    """The general lemmas, then those of the paper."""
    paths = sorted(shipped_scripts(), key=lambda path: path.parent.name)
    scripts = {path.stem: read_script(path.read_text(encoding="utf-8"), str(path)) for path in paths}
    return [
        _listed(block, name) for name, script in scripts.items() for block in script.blocks if block.kind == "theorem"
    ]


def _listed(block: ScriptBlock, script: str) -> ShippedTheorem:
    lines = list(takewhile(lambda line: line.keyword not in STEPS, block.lines))
    hypotheses = [_formula(line) for line in lines if line.keyword == "assume"]
    premise = " and ".join(f"({each})" if _LOOSE.search(each) else each for each in hypotheses)
    statement = " implies ".join(filter(None, (premise, _formula(block.lines_with("show")[0]))))
    if lets := [line.text for line in lines if line.keyword == "let"]:
        statement += f", where {', '.join(lets)}"
    variables = tuple(name for line in lines for name in line.names)
    return ShippedTheorem(block.name, script, statement, block.comment, variables)


def _formula(line: ScriptLine) -> str:
    return line.text.partition(":")[2].strip() if line.label else line.text


def matching(theorems: Sequence[ShippedTheorem], words: Sequence[str]) -> list[ShippedTheorem]:
    """Those that have every word. A word in the name counts for more than one elsewhere."""

    def has(theorem: ShippedTheorem, word: str) -> bool:
        if re.fullmatch(r"[\w\s-]+('s)?", _folded(word)) and _tokens(word):
            own = _tokens(f"{theorem.name} {theorem.script} {theorem.description} {theorem.statement}")
            return all(any(each.startswith(token) for each in own) for token in _tokens(word))
        return _folded(word).replace(" ", "") in _folded(theorem.statement).replace(" ", "")

    found = [theorem for theorem in theorems if all(has(theorem, word) for word in words)]
    tokens = _tokens(" ".join(words))
    return sorted(found, key=lambda each: (_tokens(each.name) != tokens, -sum(token in each.name for token in tokens)))


def near_words(theorems: Sequence[ShippedTheorem], words: Sequence[str]) -> list[str]:
    """Words of the library that are spelled nearly as one that it lacks."""
    known = sorted({token for theorem in theorems for token in _tokens(f"{theorem.name} {theorem.description}")})
    lacking = [token for token in _tokens(" ".join(words)) if token not in known]
    return [near for token in lacking[:10] for near in get_close_matches(token, known, n=1, cutoff=0.75)]


def _folded(text: str) -> str:
    """In small letters, with the plain spelling of each sign and Greek letter."""
    return plain(text).translate(_SPELLED).lower().replace("**", "^")


def _tokens(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"'s\b", "", _folded(text)))
