"""Writes docs/library.md from the shipped scripts: `python -m tests.checker.replay.library_page`."""

import symsig
from tests.transcripts import DOCS

PAGE = DOCS / "library.md"
INTRODUCTION = """# The library of theorems

Every shipped theorem, under the line that imports it: first the general lemmas, then those of the paper. A name is
followed by its variables, in the order in which a [reason](proofs.md#reasons) gives their values.
`symsig theorems WORD` searches this list, and [definitions.proof](../proofs/lib/definitions.proof) defines the
common words in it.

`python -m tests.checker.replay.library_page` writes this page, and a test fails when it is out of date.

"""


def page():
    return INTRODUCTION + symsig.theorems().to_markdown()


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
