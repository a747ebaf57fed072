"""`symsig audit`."""

from typing import Annotated

import typer

from symsig.cli import options
from symsig.cli.command import Status
from symsig.cli.commands.check import BlockTimeoutOption
from symsig.cli.output import progress_bar, show


def audit(
    ids: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ID]...", show_default="all", help="Claims to show in full, such as lemma-5.1."),
    ] = None,
    digits: options.DigitsOption = 15,
    engine: options.EngineOption = options.Engine.AUTO,
    timeout: BlockTimeoutOption = None,
    form: options.FormatOption = options.Format.TABLE,
) -> None:
    """Check every claim and table of the paper that defines the signature.

    The exit status is 0 if every script holds, 1 if one is rejected, 2 for bad input, and 3 if one is unknown.
    """
    from symsig.api.proofs import audits

    with progress_bar() as progress:
        result = audits.audit(*ids or (), digits=digits, engine=engine.value, timeout=timeout, progress=progress)
    show(result, form)
    raise typer.Exit(Status.DONE if result else Status.REJECTED if result.is_rejected else Status.UNKNOWN)
