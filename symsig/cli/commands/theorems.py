"""`symsig theorems`."""

from typing import Annotated

import typer

from symsig.cli import options
from symsig.cli.output import show


def theorems(
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="[WORD]...", show_default="all", help="Words or symbols that a theorem has to have."),
    ] = None,
    form: options.FormatOption = options.Format.TABLE,
) -> None:
    """Search the shipped theorems by name, description or symbol."""
    from symsig.api.proofs.theorems import theorems as search

    show(search(*words or ()), form)
