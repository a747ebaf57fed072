"""Checks scripts that are given as text, against one library of the shipped ones."""

from pathlib import Path
from textwrap import dedent

from symsig.checker.elaboration.scripts import read_script
from symsig.checker.replay.library import Library
from symsig.checker.replay.shipped import scripts_in, shipped_folder

LIBRARY = Library()


def shipped():
    return [entry for path in scripts_in(shipped_folder()) for entry in LIBRARY.load(path).entries]


def outcomes(text):
    loaded = LIBRARY.add(read_script(dedent(text), "test.proof"), Path(__file__).parent)
    return [LIBRARY.outcome(entry) for entry in loaded.entries]


def block(*lines, kind="theorem", imports="definitions"):
    """The outcome of one block with these lines."""
    (outcome,) = outcomes("\n".join([f"import {imports}", f"{kind} it", *(f"  {line}" for line in lines)]))
    return outcome
