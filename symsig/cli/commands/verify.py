"""`symsig verify`."""

from typing import Annotated

import typer

from symsig.cli import options
from symsig.cli.command import Status
from symsig.cli.output import progress_bar, show


def verify(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A certificate that prove or eval has saved.")],
    timeout: options.TimeoutOption = None,
    form: options.FormatOption = options.Format.TABLE,
) -> None:
    """Check a certificate again, without any search.

    The exit status is 0 if it is verified, 1 if it is rejected, and 2 if the file cannot be read.
    """
    from symsig.api import certificates

    with progress_bar() as progress:
        progress("verifying", 0)
        result = certificates.verify(file, timeout=timeout)
    show(result, form)
    raise typer.Exit(Status.DONE if result else Status.REJECTED)
