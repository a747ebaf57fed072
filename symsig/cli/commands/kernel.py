"""`symsig kernel`."""

from typing import Annotated

import typer

from symsig.cli import options
from symsig.cli.command import Status
from symsig.cli.output import progress_bar, show


def kernel(
    act: options.ActivationArgument,
    c: Annotated[
        list[str] | None,
        typer.Option(
            "--c",
            "--correlation",
            metavar="C",
            show_default="-1, -0.5, 0, 0.5, 1",
            help="The correlation of the two inputs. Repeatable.",
        ),
    ] = None,
    sigma1: Annotated[
        str, typer.Option("--sigma", "--sigma1", metavar="S", help="The standard deviation of the first input.")
    ] = "1",
    sigma2: Annotated[
        str | None, typer.Option("--sigma2", metavar="S", show_default="the same", help="That of the second input.")
    ] = None,
    sigma_w: Annotated[str, typer.Option(metavar="W", help="The layer's weights have the variance W^2/width.")] = "1",
    sigma_b: Annotated[str, typer.Option(metavar="B", help="The standard deviation of its biases.")] = "0",
    hermite: Annotated[
        int | None, typer.Option(metavar="N", help="Add the Hermite coefficients up to degree N.")
    ] = None,
    hessian: Annotated[bool, typer.Option("--hessian", help="Add the bounds on the kernel's mixed Hessian.")] = False,
    fixed_point: Annotated[
        bool, typer.Option("--fixed-point", help="Add the correlation that the iterates of the map tend to.")
    ] = False,
    digits: options.DigitsOption = 15,
    engine: options.EngineOption = options.Engine.AUTO,
    timeout: options.TimeoutOption = None,
    form: options.FormatOption = options.Format.TABLE,
    param: options.ParametersOption = None,
) -> None:
    """The kernels of phi and phi' for two correlated inputs, and the correlation map.

    The exit status is 2 for bad input, and 3 if something is unknown.
    """
    parameters = options.assignments(param, "--param")

    from symsig.api.networks import kernels

    with progress_bar() as progress:
        result = kernels.kernels(
            *(act, sigma1, sigma2, c or kernels.USUAL_CORRELATIONS, digits, engine.value),
            sigma_w=sigma_w,
            sigma_b=sigma_b,
            hermite=hermite,
            hessian=hessian,
            fixed_point=fixed_point,
            parameters=parameters,
            timeout=timeout,
            progress=progress,
        )
    show(result, form)
    raise typer.Exit(Status.DONE if result.is_decided else Status.UNKNOWN)
