"""`symsig solve`."""

from typing import Annotated

import typer

from symsig.cli import options
from symsig.cli.command import Status
from symsig.cli.output import progress_bar, show, tell


def solve(
    texts: Annotated[
        list[str],
        typer.Argument(
            metavar="[ACT] EQUATION...",
            help='A formula with parameters, such as "a*tanh(x) + b", and equations such as "m1 == 0" or '
            '"E\\[phi(G)^4] == 3". Leave out the formula if no equation needs it.',
        ),
    ],
    start: Annotated[
        list[str], typer.Option(metavar="NAME=VALUE", help="A parameter to find, and a first guess. One per equation.")
    ],
    sigma: Annotated[
        str | None, typer.Option(metavar="S", show_default="1", help="The standard deviation of the Gaussian input.")
    ] = None,
    mean: Annotated[
        str | None, typer.Option(metavar="M", show_default="0", help="The mean of the Gaussian input.")
    ] = None,
    digits: options.DigitsOption = 15,
    engine: options.EngineOption = options.Engine.AUTO,
    timeout: options.TimeoutOption = None,
    form: options.FormatOption = options.Format.TABLE,
    param: options.ParametersOption = None,
) -> None:
    """Parameters that solve equations of closed terms, certified to exist and to be locally unique.

    The exit status is 2 for bad input, and 3 if no solution is certified.
    """
    first, parameters = options.assignments(start, "--start"), options.assignments(param, "--param")

    from symsig.api.networks import solutions

    act, equations = solutions.activation_and_equations(texts)
    with progress_bar() as progress:
        result = solutions.solve(
            *(act, equations, first, sigma, mean, digits, engine.value),
            parameters=parameters,
            timeout=timeout,
            progress=progress,
        )
    show(result, form)
    if result.verdict != "solved" and form in (options.Format.JSON, options.Format.CSV):
        tell("note", result.message)
    raise typer.Exit(Status.DONE if result.is_decided else Status.UNKNOWN)
