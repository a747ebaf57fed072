"""`symsig critical`."""

from typing import Annotated

import typer

from symsig.cli import options
from symsig.cli.command import Status
from symsig.cli.output import progress_bar, show, tell
from symsig.errors import InputError


def critical(
    acts: Annotated[list[str], typer.Argument(metavar="ACT...", help="Names, or formulas in x.")],
    sigma_b: Annotated[
        list[str] | None,
        typer.Option(metavar="B", help="The edge of chaos for this bias; repeatable. Without it, the slope is 1 too."),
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

    Several ACT or B give one table. It ends with a recommendation, and the PyTorch that applies it.

    The exit status is 2 for bad input, and 3 if a value is unknown, or no point was either found or ruled out.
    """
    parameters = options.assignments(param, "--param")
    is_table = len(acts) > 1 or len(sigma_b or ()) > 1
    if gains and is_table:
        raise InputError("--gains is for one ACT and one B. Leave it out, or run each on its own.")
    act, bias = (acts, sigma_b or None) if is_table else (acts[0], sigma_b[0] if sigma_b else None)

    from symsig.api.networks import fixed_points

    with progress_bar() as progress:
        points = fixed_points.critical(
            *(act, bias, digits, engine.value),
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
    if not is_table and (gains or form in (options.Format.JSON, options.Format.CSV)):
        for note in (*([] if points.complete else [points.coverage]), *points.notes):
            tell("note", note)
    raise typer.Exit(Status.DONE if result.is_decided else Status.UNKNOWN)
