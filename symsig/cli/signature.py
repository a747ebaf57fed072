"""`symsig signature`."""

from typing import TYPE_CHECKING, Annotated

import typer

from symsig.cli import options
from symsig.cli.command import Status
from symsig.cli.output import progress_bar, show, tell

if TYPE_CHECKING:
    from symsig.report.results import Comparison


def signature(
    acts: Annotated[
        list[str],
        typer.Argument(metavar="ACT", help='A name, such as gelu, or a formula in x, such as "x*tanh(exp(x))".'),
    ],
    sigma: Annotated[
        list[str] | None,
        typer.Option(metavar="S", show_default="1", help="The standard deviation of the Gaussian input. Repeatable."),
    ] = None,
    mean: options.MeanOption = "0",
    digits: options.DigitsOption = 15,
    engine: options.EngineOption = options.Engine.AUTO,
    timeout: options.TimeoutOption = None,
    form: options.FormatOption = options.Format.TABLE,
    param: options.ParametersOption = None,
    method: Annotated[
        str,
        typer.Option(
            metavar="NAME", help="certified; or gauss-hermite or monte-carlo, which only estimate the moments."
        ),
    ] = "certified",
    nodes: Annotated[int | None, typer.Option(metavar="N", show_default="160", help="For gauss-hermite.")] = None,
    samples: Annotated[int | None, typer.Option(metavar="N", show_default="300000", help="For monte-carlo.")] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", show_default="0", help="For monte-carlo.")] = None,
) -> None:
    """The nine coordinates, class and properties of activations, each with its guarantee.

    Several ACT or S are shown side by side. Numbers are exact: 0.1 is 1/10, and sqrt(2) is allowed.

    The exit status is 2 for bad input, and 3 if a coordinate is unknown.
    """
    parameters = options.assignments(param, "--param")

    from symsig.api.signatures import compare

    with progress_bar() as progress:
        results = compare(
            acts,
            sigma or ["1"],
            mean,
            digits,
            engine.value,
            parameters=parameters,
            timeout=timeout,
            progress=progress,
            method=method,
            nodes=nodes,
            samples=samples,
            seed=seed,
        )
    show(results, form)
    raise typer.Exit(conclude(results))


def conclude(results: "Comparison") -> Status:
    """Name all that is unknown on standard error. Only the nine coordinates decide the status."""
    from symsig.report.signature_data import inputs

    status = Status.DONE
    for result in results:
        if result.unknown:
            tell(
                "note",
                f"unknown for {result.activation} at sigma={inputs(result)['sigma']}: {', '.join(result.unknown)}",
            )
        if any(value.kind == "unknown" for value in result.coordinates.values()):
            status = Status.UNKNOWN
    return status
