"""`symsig plot`."""

from typing import Annotated, Any

import typer

from symsig.cli import options
from symsig.cli.command import FormulaCommand, Status
from symsig.cli.output import tell
from symsig.errors import Undecided


class PlotCommand(FormulaCommand):
    """Only the whole word -o is short for --output. As a true one-letter option, it would be found in -cos(x)."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        return super().parse_args(ctx, ["--output" if word == "-o" else word for word in args])


def plot(
    kind: Annotated[str, typer.Argument(metavar="KIND", help="One of the kinds above.")],
    acts: Annotated[list[str], typer.Argument(metavar="ACT...", help="Names, or formulas in x.")],
    output: Annotated[str, typer.Option("--output", metavar="FILE", help="Or -o. It ends in .png, .svg or .pdf.")],
    across: Annotated[
        tuple[str, str] | None,
        typer.Option("--range", metavar="LOW HIGH", help="The horizontal axis: x, sigma, q, sigma_w or c."),
    ] = None,
    mean: Annotated[
        str | None, typer.Option(metavar="M", show_default="0", help="For coordinates: the mean of the input.")
    ] = None,
    sigma_w: Annotated[
        str | None,
        typer.Option(metavar="W", help="The scale of the weights, 1 if left out. For phase: a mark."),
    ] = None,
    sigma_b: Annotated[
        str | None, typer.Option(metavar="B", show_default="0", help="The same, for the biases.")
    ] = None,
    bias_range: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="LOW HIGH", show_default="0 1", help="For phase: the sigma_b axis."),
    ] = None,
    start: Annotated[
        str | None, typer.Option(metavar="Q", help="For correlation and layers: the variance of the inputs.")
    ] = None,
    c: Annotated[
        str | None, typer.Option("--c", metavar="C", show_default="0.5", help="For layers: their correlation.")
    ] = None,
    layers: Annotated[int | None, typer.Option(metavar="L", show_default="10", help="For layers: how many.")] = None,
    width: Annotated[
        int | None, typer.Option(metavar="N", help="For layers: shade the spread of q at this width.")
    ] = None,
    residual: options.ResidualOption = False,
    branch_scale: options.BranchScaleOption = None,
    norm: options.NormOption = None,
    dropout: options.DropoutOption = None,
    degree: options.DegreeOption = None,
    error: options.ErrorOption = None,
    relative: options.RelativeOption = False,
    dtype: options.DtypeOption = None,
    timeout: Annotated[
        float | None, typer.Option(metavar="SECONDS", show_default="60", help="The time for the estimates.")
    ] = None,
    param: options.ParametersOption = None,
) -> None:
    """Pictures of activations and networks. They need matplotlib.

    function: phi, its derivatives, asymptotes and compensated primitive.
    coordinates: the Gaussian coordinates against sigma.
    variance: the variance map and its fixed points.
    phase: the phase diagram and the critical line.
    correlation: the correlation map of one block.
    layers: the variance, correlation, NNGP and NTK of every layer.
    error: the error of the best polynomial, as approximate finds it.

    The exit status is 2 for bad input, and 3 if nothing could be estimated. FILE is then left as it was.
    """
    parameters = options.assignments(param, "--param")

    from symsig.api.networks import plots

    settings: dict[str, Any] = {"mean": mean, "sigma_w": sigma_w, "sigma_b": sigma_b, "bias_range": bias_range}
    settings |= {"start": start, "c": c, "layers": layers, "width": width}
    settings |= {"residual": residual, "branch_scale": branch_scale, "norm": norm, "dropout": dropout}
    settings |= {"degree": degree, "error": error, "relative": relative, "dtype": dtype}
    try:
        plots.plot(kind, acts, output, range=across, parameters=parameters, timeout=timeout, **settings)
    except Undecided as failure:
        tell("note", f"Nothing was drawn: {failure}.")
        raise typer.Exit(Status.UNKNOWN) from None
