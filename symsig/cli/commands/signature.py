"""`symsig signature`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import typer

from symsig.cli import options
from symsig.cli.command import Status
from symsig.cli.formula_file import Listed, read_formulas
from symsig.cli.output import progress_bar, show, tell
from symsig.errors import InputError

if TYPE_CHECKING:
    from symsig.report.signatures.results import Signature


def signature(
    acts: Annotated[
        list[str] | None,
        typer.Argument(metavar="ACT", help='A name, such as gelu, or a formula in x, such as "x*tanh(exp(x))".'),
    ] = None,
    sigma: Annotated[
        list[str] | None,
        typer.Option(metavar="S", show_default="1", help="The standard deviation of the Gaussian input. Repeatable."),
    ] = None,
    mean: options.MeanOption = "0",
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Compute only this quantity, such as m2, tv or lipschitz. Repeatable."),
    ] = None,
    digits: options.DigitsOption = 15,
    engine: options.EngineOption = options.Engine.AUTO,
    timeout: options.TimeoutOption = None,
    form: options.FormatOption = options.Format.TABLE,
    param: options.ParametersOption = None,
    source: Annotated[
        str | None,
        typer.Option(
            "--from",
            metavar="FILE",
            help="One formula on each line, or CSV with a formula column; - is standard input.",
        ),
    ] = None,
    jobs: options.JobsOption = None,
    ordered: Annotated[bool, typer.Option("--ordered", help="With --from, keep the rows in the file's order.")] = False,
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

    The exit status is 2 for bad input, and 3 if a coordinate, or a quantity named by --only, is unknown.
    """
    parameters, sigmas = options.assignments(param, "--param"), sigma or ["1"]
    if not acts and source is None:
        raise InputError("There is no ACT. Type a name or a formula, or --from FILE.")
    file = None if source is None else read_formulas(source)

    from symsig.api import signatures
    from symsig.coordinates.signature.result import selection

    names, common = selection(only or None), (sigmas, mean, digits, engine.value)
    estimation: dict[str, Any] = {"method": method, "nodes": nodes, "samples": samples, "seed": seed}
    if file is not None:
        from symsig.api.parallel.batches import batch
        from symsig.cli.batch import write_rows

        listed = [*(Listed(None, act) for act in acts or ()), *file.formulas]
        texts = [each.formula for each in listed]
        settings = {"only": names, "parameters": parameters, "timeout": timeout, **estimation}
        rows = batch(texts, *common, jobs=jobs, ordered=ordered, **settings)
        for note in file.notes:
            tell("note", note)
        raise typer.Exit(write_rows(rows, listed, len(texts) * len(sigmas), form, digits, names))

    estimator = signatures.estimator_named(**estimation)
    with _shown_together(form) as results, progress_bar() as progress:
        activations = signatures.checked(acts, parameters, *common, timeout)
        if jobs is None:
            results.extend(signatures.in_turn(activations, *common, timeout, progress, estimator, names))
        else:
            from symsig.api.parallel.batches import batch

            for row in batch(activations, *common, jobs=jobs, ordered=True, only=names, timeout=timeout, **estimation):
                results.append(row)
                progress(row.activation, len(results) / len(activations) / len(sigmas))
    raise typer.Exit(conclude(results))


@contextmanager
def _shown_together(form: options.Format) -> Iterator[list["Signature"]]:
    """A list for the results. They are shown at the end, also if Ctrl-C brings it early."""
    from symsig.report.signatures.results import Comparison

    results: list[Signature] = []
    try:
        yield results
    finally:
        if results:
            show(Comparison(results), form)


def conclude(results: Sequence["Signature"]) -> Status:
    """Name all that is unknown on standard error. The nine coordinates, or all that --only names, decide the status."""
    from symsig.cli.batch import tell_about
    from symsig.report.signatures.results import Row

    rows = [result if isinstance(result, Row) else Row.of(result) for result in results]
    for row in rows:
        tell_about(row)
    if any(row.failure for row in rows):
        return Status.FAILED
    return Status.DONE if all(result.is_decided for result in results) else Status.UNKNOWN
