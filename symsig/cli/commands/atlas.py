"""`symsig atlas`."""

from pathlib import Path
from typing import Annotated

import typer

from symsig.cli import options
from symsig.cli.command import Status
from symsig.cli.output import progress_bar, show, tell


def atlas(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="NAME", show_default="all", help="A named activation, such as gelu.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FOLDER", help="Write the pages and atlas.json here, and print nothing."
        ),
    ] = None,
    cross_check: Annotated[
        bool, typer.Option("--cross-check", help="Run both engines, and fail if they disagree.")
    ] = False,
    digits: options.DigitsOption = 100,
    engine: options.EngineOption = options.Engine.AUTO,
    timeout: options.TimeoutOption = None,
    form: options.FormatOption = options.Format.TABLE,
    jobs: options.JobsOption = None,
) -> None:
    """Compute the reference atlas: closed forms, signatures, gains and critical points of the named activations.

    The exit status is 1 if the cross-check fails, 2 for bad input, and 3 if a value is unknown.
    """
    from symsig.api.parallel import atlas as computing
    from symsig.api.parallel.cross_check import Disagreement
    from symsig.api.parallel.workers import WorkerCrashed, WorkerLost
    from symsig.report.atlas import folder

    if output is not None:
        folder.require_replaceable(output, [entry.name for entry in computing.entries_named(names or ())])
    try:
        with progress_bar() as progress:
            result = computing.atlas(
                names or (),
                digits,
                engine.value,
                cross_check=cross_check,
                jobs=jobs,
                timeout=timeout,
                progress=progress,
            )
    except Disagreement as failure:
        tell("error", str(failure))
        raise typer.Exit(Status.REJECTED) from None
    except WorkerLost as failure:
        tell("error", f"an activation was not finished: {failure}")
        raise typer.Exit(Status.FAILED if isinstance(failure, WorkerCrashed) else Status.UNKNOWN) from None
    if output is None:
        show(result, form)
    else:
        folder.write(result, output)
    if check := result.data["cross_check"]:
        tell("note", f"the engines agree on all {check['compared']:,} values and verdicts that both decide")
    for name in (unknown := result.unknown):
        tell("note", f"unknown for {name}")
    raise typer.Exit(Status.UNKNOWN if unknown else Status.DONE)
