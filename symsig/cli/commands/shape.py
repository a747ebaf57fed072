"""`symsig shape`."""

from enum import StrEnum
from typing import Annotated

import typer

from symsig.cli import options
from symsig.cli.command import Status
from symsig.cli.output import progress_bar, show, tell


class ShapingMethod(StrEnum):
    DKS = "dks"
    TAT = "tat"


def shape(
    act: Annotated[
        str, typer.Argument(metavar="ACT", help='A name, such as tanh, or a formula in x, such as "x*sigmoid(x)".')
    ],
    method: Annotated[
        ShapingMethod,
        typer.Option(case_sensitive=False, help="Deep Kernel Shaping, or a Tailored Activation Transformation."),
    ],
    layers: Annotated[int, typer.Option(metavar="L", help="The number of layers in the chain.")],
    c_slope: Annotated[
        str | None, typer.Option(metavar="ZETA", show_default="1.5", help="For dks: C'(1) of the whole chain.")
    ] = None,
    q_slope: Annotated[
        str | None, typer.Option(metavar="S", show_default="1", help="For dks: Q'(1) of each layer.")
    ] = None,
    c_curvature: Annotated[
        str | None, typer.Option(metavar="TAU", show_default="0.3", help="For tat: C''(1) of the whole chain.")
    ] = None,
    c_zero: Annotated[
        str | None,
        typer.Option(metavar="ETA", show_default="0.9", help="For tat of a leaky ReLU: C(0) of the chain."),
    ] = None,
    digits: options.DigitsOption = 15,
    engine: options.EngineOption = options.Engine.AUTO,
    timeout: options.TimeoutOption = None,
    form: options.FormatOption = options.Format.TABLE,
    param: options.ParametersOption = None,
) -> None:
    """Scales and shifts that keep a deep chain of layers trainable, certified to exist.

    The shaped activation is output_scale*(phi(input_scale*x + input_shift) + output_shift).

    The exit status is 2 for bad input, and 3 if no solution is certified.
    """
    parameters = options.assignments(param, "--param")

    from symsig.api.networks import shapings

    with progress_bar() as progress:
        result = shapings.shape(
            *(act, method.value, layers, digits, engine.value),
            c_slope=c_slope,
            q_slope=q_slope,
            c_curvature=c_curvature,
            c_zero=c_zero,
            parameters=parameters,
            timeout=timeout,
            progress=progress,
        )
    show(result, form)
    if result.verdict != "solved" and form in (options.Format.JSON, options.Format.CSV):
        tell("note", result.message)
    raise typer.Exit(Status.DONE if result.is_decided else Status.UNKNOWN)
