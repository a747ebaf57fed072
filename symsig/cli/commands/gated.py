"""`symsig gated`."""

from typing import Annotated

import typer

from symsig.cli import options
from symsig.cli.command import Status
from symsig.cli.output import show


def gated(
    act: Annotated[
        str,
        typer.Argument(metavar="UNIT", help="glu, reglu, geglu, swiglu or bilinear; or any activation, as the gate."),
    ],
    c: Annotated[
        str,
        typer.Option(
            "--c", "--correlation", metavar="C", help="The correlation of the branches: 0 if independent, 1 if equal."
        ),
    ] = "0",
    sigma: Annotated[str, typer.Option(metavar="S", help="The standard deviation of the gate branch b.")] = "1",
    sigma_value: Annotated[
        str | None, typer.Option(metavar="S", show_default="the same", help="That of the value branch a.")
    ] = None,
    value: Annotated[
        str | None,
        typer.Option(metavar="ACT", show_default="x", help='A function psi on the value branch: "clip(x, -7, 7) + 1".'),
    ] = None,
    digits: options.DigitsOption = 15,
    engine: options.EngineOption = options.Engine.AUTO,
    timeout: options.TimeoutOption = None,
    form: options.FormatOption = options.Format.TABLE,
    param: options.ParametersOption = None,
) -> None:
    """The mean, second moment and gradient gains of a gated unit a*phi(b), or psi(a)*phi(b).

    The exit status is 2 for bad input, and 3 if something is unknown.
    """
    parameters = options.assignments(param, "--param")

    from symsig.api.networks import kernels

    result = kernels.gated(
        act,
        sigma,
        c,
        digits,
        engine.value,
        sigma_value=sigma_value,
        value=value,
        parameters=parameters,
        timeout=timeout,
    )
    show(result, form)
    raise typer.Exit(Status.DONE if result.is_decided else Status.UNKNOWN)
