"""`symsig depth`."""

from typing import Annotated

import typer

from symsig.cli import options
from symsig.cli.command import Status
from symsig.cli.output import progress_bar, show, tell


def depth(
    act: options.ActivationArgument,
    sigma_w: options.WeightsOption,
    sigma_b: options.BiasesOption = "0",
    layers: Annotated[int, typer.Option(metavar="L", help="How many layers to follow.")] = 10,
    start: Annotated[str, typer.Option(metavar="Q", help="The variance of both inputs at layer 0.")] = "1",
    c: Annotated[str, typer.Option("--c", metavar="C", help="Their correlation at layer 0.")] = "0.5",
    residual: options.ResidualOption = False,
    branch_scale: options.BranchScaleOption = None,
    norm: options.NormOption = None,
    dropout: options.DropoutOption = None,
    width: Annotated[
        int | None, typer.Option(metavar="N", help="Also estimate the spread of q at this width, to the order 1/N.")
    ] = None,
    digits: options.DigitsOption = 15,
    engine: options.EngineOption = options.Engine.AUTO,
    timeout: options.TimeoutOption = None,
    form: options.FormatOption = options.Format.TABLE,
    param: options.ParametersOption = None,
) -> None:
    """Two inputs through a wide network: the variance, correlation, NNGP and NTK of every layer.

    The exit status is 2 for bad input, and 3 if a value is unknown.
    """
    parameters = options.assignments(param, "--param")

    from symsig.api.networks import depths

    with progress_bar() as progress:
        result = depths.depth(
            *(act, sigma_w, sigma_b, layers, digits, engine.value),
            start=start,
            c=c,
            residual=residual,
            branch_scale=branch_scale,
            norm=norm,
            dropout=dropout,
            width=width,
            parameters=parameters,
            timeout=timeout,
            progress=progress,
        )
    show(result, form)
    if form == options.Format.CSV:
        for note in result.notes:
            tell("note", note)
    raise typer.Exit(Status.DONE if result.is_decided else Status.UNKNOWN)
