"""A fuzz of proof scripts: one shipped block, damaged. It must end in a verdict or in an `InputError`.

In some cases the conclusion of a theorem is negated and only its proof is damaged. Those must never be proved.
"""

import random
import re
from functools import cache

from symsig import InputError
from symsig.checker.elaboration.scripts import read_script
from symsig.checker.replay.library import Library
from symsig.checker.replay.shipped import scripts_in, shipped_folder
from symsig.report.proofs.checks import Checks
from tests.campaign.texts import damaged

_SECONDS = 5
_BLOCK = re.compile(r"^(theorem|refutation) \w+\n((?:  .*\n)+)", re.MULTILINE)
_SHOW = re.compile(r"^  show (.*)\n(?=  \S)", re.MULTILINE)
_WORD = re.compile(r"[\w.']+|[<>=!]+|\S")


@cache
def _blocks():
    """The script, kind and lines of each block."""
    texts = {path.stem: path.read_text(encoding="utf-8") for path in scripts_in(shipped_folder())}
    return [(name, *block) for name, text in texts.items() for block in _BLOCK.findall(text)]


@cache
def _library():
    """What is imported is checked once."""
    return Library(_SECONDS)


def _changed(rng, text):
    roll, lines, words = rng.random(), text.splitlines(keepends=True), list(_WORD.finditer(text))
    if roll < 0.25 or not words:
        return damaged(rng, text)[:50_000]
    other = rng.choice((text, rng.choice(_blocks())[2]))
    if roll < 0.5:
        place = rng.randrange(len(lines))
        lines[place : place + rng.randint(0, 1)] = rng.sample(other.splitlines(keepends=True), rng.randint(0, 1))
        return "".join(lines)
    word = rng.choice(words)
    alike = [new for new in _WORD.findall(other) if _kind(new) == _kind(word[0])]
    return text[: word.start()] + rng.choice(alike or [""]) + text[word.end() :]


def _kind(word):
    return word[0].isalpha(), word[0].isdigit()


def case(seed):
    """A script, and whether its theorem is false."""
    rng = random.Random(seed)
    name, kind, lines = rng.choice(_blocks())
    show = _SHOW.search(lines) if kind == "theorem" and rng.random() < 0.25 else None
    kept, rest = (f"{lines[: show.start()]}  show not ({show[1]})\n", lines[show.end() :]) if show else ("", lines)
    for _ in range(rng.choice((1, 1, 1, 2, 4))):
        rest = _changed(rng, rest)
    return f"import {name}\n\n{kind} fuzzed\n{kept}{rest}", bool(show)


def described(seed):
    return {"input": f"check {case(seed)[0][:3000]!a}"}


def trial(seed):
    (text, is_false), library = case(seed), _library()
    try:
        entries = library.add(read_script(text, "fuzzed.proof"), shipped_folder()).entries
        outcomes = [library.outcome(entry) for entry in entries]
    except InputError as refusal:
        assert str(refusal)
        return {"outcome": "refused"}
    assert str(Checks(outcomes, True, True))
    if is_false and outcomes[0].verdict == "proved":
        return {"outcome": "wrong", "details": ["a theorem and its negation are both proved"]}
    return {"outcome": outcomes[0].verdict}
