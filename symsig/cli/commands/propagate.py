"""`symsig propagate`."""

from typing import Annotated

import typer

from symsig.cli import options
from symsig.cli.command import Status
from symsig.cli.output import progress_bar, show


def propagate(
    act: options.ActivationArgument,
    sigma_w: options.WeightsOption,
    sigma_b: options.BiasesOption = "0",
    start: Annotated[
        str | None, typer.Option(metavar="Q", help="Also follow the variance layer by layer, from this one.")
    ] = None,
    layers: Annotated[
        int | None, typer.Option(metavar="N", show_default="10 with --start", help="How many layers to follow.")
    ] = None,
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
    """All fixed points of the variance map of a wide network, with their stability.

    The exit status is 2 for bad input, and 3 if something is unknown or not every variance was covered.
    """
    parameters = options.assignments(param, "--param")

    from symsig.api.networks import fixed_points

    with progress_bar() as progress:
        result = fixed_points.propagate(
            *(act, sigma_w, sigma_b, digits, engine.value),
            start=start,
            layers=layers,
            residual=residual,
            branch_scale=branch_scale,
            norm=norm,
            dropout=dropout,
            parameters=parameters,
            timeout=timeout,
            progress=progress,
        )
    show(result, form)
    raise typer.Exit(Status.DONE if result.is_decided else Status.UNKNOWN)
