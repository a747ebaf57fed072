"""`symsig recursion`."""

from typing import Annotated

import typer

from symsig.cli import options
from symsig.cli.command import Status
from symsig.cli.output import progress_bar, show


def recursion(
    act: options.ActivationArgument,
    a: Annotated[str, typer.Option("--a", "--weight", metavar="A", help="The factor of x.")] = "1",
    b: Annotated[str, typer.Option("--b", "--bias", metavar="B", help="The constant that is added.")] = "0",
    digits: options.DigitsOption = 15,
    engine: options.EngineOption = options.Engine.AUTO,
    timeout: options.TimeoutOption = None,
    form: options.FormatOption = options.Format.TABLE,
    param: options.ParametersOption = None,
) -> None:
    """All fixed points of x -> ACT(A*x + B), whether it contracts, and its Lyapunov constant.

    The exit status is 2 for bad input, and 3 if something is unknown or not every x was covered.
    """
    parameters = options.assignments(param, "--param")

    from symsig.api.networks import fixed_points

    with progress_bar() as progress:
        progress("fixed points", 0)
        result = fixed_points.recursion(act, a, b, digits, engine.value, parameters=parameters, timeout=timeout)
    show(result, form)
    raise typer.Exit(Status.DONE if result.is_decided else Status.UNKNOWN)
