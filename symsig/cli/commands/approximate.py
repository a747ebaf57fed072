"""`symsig approximate`."""

from typing import Annotated

import typer

from symsig.cli import options
from symsig.cli.command import Status
from symsig.cli.output import progress_bar, show


def approximate(
    act: options.ActivationArgument,
    across: Annotated[tuple[str, str], typer.Option("--range", metavar="LOW HIGH", help="The values of x.")],
    degree: options.DegreeOption = None,
    error: options.ErrorOption = None,
    relative: options.RelativeOption = False,
    dtype: options.DtypeOption = None,
    digits: options.DigitsOption = 15,
    engine: options.EngineOption = options.Engine.AUTO,
    timeout: options.TimeoutOption = None,
    form: options.FormatOption = options.Format.TABLE,
    param: options.ParametersOption = None,
) -> None:
    """The best polynomial on a range, with its certified error and a bound on what any other can do.

    The exit status is 2 for bad input, and 3 if a value is unknown or the error E is not reached.
    """
    parameters = options.assignments(param, "--param")

    from symsig.api.networks import approximations

    with progress_bar() as progress:
        progress("approximating", 0)
        result = approximations.approximate(
            act,
            across,
            degree,
            digits,
            engine.value,
            error=error,
            relative=relative,
            dtype=dtype,
            parameters=parameters,
            timeout=timeout,
        )
    show(result, form)
    raise typer.Exit(Status.DONE if result.is_decided else Status.UNKNOWN)
