"""`symsig eval`."""

from typing import Annotated

import typer

from symsig.cli import options
from symsig.cli.command import Status
from symsig.cli.output import progress_bar, show


def evaluate(
    term: Annotated[
        str,
        typer.Argument(metavar="TERM", help='Such as "1/sqrt(m2(silu))", "E\\[tanh(G)^4]", "sup(gelu\')" or @FILE.'),
    ],
    against: Annotated[
        str | None, typer.Option(metavar="NUMBER", help="A printed constant: say how many of its digits hold.")
    ] = None,
    digits: options.DigitsOption = 15,
    engine: options.EngineOption = options.Engine.AUTO,
    timeout: options.TimeoutOption = None,
    form: options.FormatOption = options.Format.TABLE,
    param: options.ParametersOption = None,
    certificate: options.CertificateOption = None,
) -> None:
    """A certified value of a closed term, with its closed form if one is found.

    The exit status is 2 for bad input, and 3 if the value is unknown, or gets no certificate when one is asked for.
    """
    parameters = options.assignments(param, "--param")

    from symsig.api import claims

    with progress_bar() as progress:
        progress("evaluating", 0)
        result = claims.evaluate(
            term, digits, engine.value, against=against, parameters=parameters, timeout=timeout, certificate=certificate
        )
    show(result, form)
    is_open = result.kind == "unknown" or (certificate is not None and not result.certificate)
    raise typer.Exit(Status.UNKNOWN if is_open else Status.DONE)
