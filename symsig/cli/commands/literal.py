"""`symsig literal`."""

from typing import Annotated

import typer

from symsig.cli import options
from symsig.cli.command import Status
from symsig.cli.output import progress_bar, show


def literal(
    term: Annotated[str, typer.Argument(metavar="TERM", help='A term as for eval, such as "1/sqrt(m2(silu, 1))".')],
    engine: options.EngineOption = options.Engine.AUTO,
    timeout: options.TimeoutOption = None,
    form: options.FormatOption = options.Format.TABLE,
    param: options.ParametersOption = None,
) -> None:
    """A constant to paste into a program, correctly rounded to float64, float32, float16 and bfloat16.

    The exit status is 2 for bad input, and 3 if the value or one of its roundings is unknown.
    """
    parameters = options.assignments(param, "--param")

    from symsig.api.literals import literals

    with progress_bar() as progress:
        progress("evaluating", 0)
        result = literals(term, engine=engine.value, parameters=parameters, timeout=timeout)
    show(result, form)
    raise typer.Exit(Status.DONE if result.is_decided else Status.UNKNOWN)
