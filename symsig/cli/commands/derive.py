"""`symsig derive`."""

from typing import Annotated

import typer

from symsig.cli import options
from symsig.cli.command import Status
from symsig.cli.output import show, tell


def derive(
    act: Annotated[
        str,
        typer.Argument(
            metavar="ACT",
            help='A name, such as gelu; a formula in x, such as "max(x, alpha*x)"; or a mean: "E\\[elu(sigma*G)^4]".',
        ),
    ],
    mean: Annotated[str, typer.Option(metavar="M", help="The mean of the Gaussian input: a number, or mu.")] = "0",
    sigma: Annotated[str, typer.Option(metavar="S", help="Its standard deviation: a number, or sigma.")] = "sigma",
    series: Annotated[
        int | None,
        typer.Option(
            metavar="N", help="Add N asymptotic terms, for small and large sigma, where no closed form is found."
        ),
    ] = None,
    steps: Annotated[bool, typer.Option("--steps", help="Show the derivation, rule by rule.")] = False,
    kernel: Annotated[
        bool, typer.Option("--kernel", help="Show the kernels of phi and phi' even if they are long, or not found.")
    ] = False,
    hermite: Annotated[
        int | None, typer.Option(metavar="N", help="Add the Hermite coefficients up to the degree N.")
    ] = None,
    engine: options.EngineOption = options.Engine.AUTO,
    timeout: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", show_default="20, more for series", help="The time for all of it."),
    ] = None,
    form: options.FormatOption = options.Format.TABLE,
    param: options.ParametersOption = None,
) -> None:
    """Derivatives and closed forms, in symbolic sigma, mean and parameters.

    A parameter without a value stays a symbol. Every formula is confirmed against a certified enclosure.

    "No closed form found" is an ordinary answer. The exit status is 2 for bad input, and 3 if work was left undone.
    """
    parameters = options.assignments(param, "--param")

    from symsig.api import derivations

    result = derivations.derive(
        act,
        mean,
        series,
        sigma=sigma,
        parameters=parameters,
        steps=steps,
        kernel=kernel,
        hermite=hermite,
        engine=engine.value,
        timeout=timeout,
    )
    show(result, form)
    if result.unknown:
        tell("note", f"unknown for {result.activation}: {', '.join(result.unknown)}")
    raise typer.Exit(Status.UNKNOWN if result.unknown else Status.DONE)
