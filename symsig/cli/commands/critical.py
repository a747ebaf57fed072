"""`symsig critical`."""

from typing import Annotated

import typer

from symsig.cli import options
from symsig.cli.command import Status
from symsig.cli.output import progress_bar, show, tell


def critical(
    act: options.ActivationArgument,
    sigma_b: Annotated[
        str | None,
        typer.Option(metavar="B", help="Find the edge of chaos for this bias. Without it, the slope is to be 1 too."),
    ] = None,
    gains: Annotated[bool, typer.Option("--gains", help="Print just the gains, the critical ones among them.")] = False,
    digits: options.DigitsOption = 15,
    engine: options.EngineOption = options.Engine.AUTO,
    timeout: options.TimeoutOption = None,
    form: options.FormatOption = options.Format.TABLE,
    param: options.ParametersOption = None,
) -> None:
    """Critical initialisations, at which gradients neither grow nor fade, beside the usual gains.

    The exit status is 2 for bad input, and 3 if a value is unknown, or no point was either found or ruled out.
    """
    parameters = options.assignments(param, "--param")

    from symsig.api.networks import fixed_points

    with progress_bar() as progress:
        points = fixed_points.critical(
            act, sigma_b, digits, engine.value, parameters=parameters, timeout=timeout, progress=progress
        )
    result = points.gains if gains else points
    show(result, form)
    if gains or form in (options.Format.JSON, options.Format.CSV):
        for note in (*([] if points.complete else [points.coverage]), *points.notes):
            tell("note", note)
    raise typer.Exit(Status.DONE if result.is_decided else Status.UNKNOWN)
