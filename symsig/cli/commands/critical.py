"""`symsig critical`."""

from typing import Annotated

import typer

from symsig.cli import options
from symsig.cli.command import Status
from symsig.cli.output import progress_bar, show, tell
from symsig.errors import InputError


def critical(
    act: options.ActivationArgument,
    sigma_b: Annotated[
        str | None,
        typer.Option(metavar="B", help="Find the edge of chaos for this bias. Without it, the slope is to be 1 too."),
    ] = None,
    gains: Annotated[bool, typer.Option("--gains", help="Print just the gains, the critical ones among them.")] = False,
    residual: options.ResidualOption = False,
    branch_scale: options.BranchScaleOption = None,
    norm: options.NormOption = None,
    dropout: options.DropoutOption = None,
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
            *(act, sigma_b, digits, engine.value),
            residual=residual,
            branch_scale=branch_scale,
            norm=norm,
            dropout=dropout,
            parameters=parameters,
            timeout=timeout,
            progress=progress,
        )
    if gains and not points.wiring.has_usual_gains:
        raise InputError("The gains are those of blocks with no skip connection and no norm. Leave out --gains.")
    result = points.gains if gains else points
    show(result, form)
    if gains or form in (options.Format.JSON, options.Format.CSV):
        for note in (*([] if points.complete else [points.coverage]), *points.notes):
            tell("note", note)
    raise typer.Exit(Status.DONE if result.is_decided else Status.UNKNOWN)
