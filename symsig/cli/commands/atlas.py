"""`symsig atlas`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from symsig.cli import options
from symsig.cli.command import Status
from symsig.cli.output import progress_bar, show, tell
from symsig.errors import InputError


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
    from symsig.api.parallel.workers import WorkerLost

    if output is not None:
        _require_usable(output)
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
        raise typer.Exit(Status.UNKNOWN) from None
    if output is None:
        show(result, form)
    else:
        _write(result.files(), output)
    if check := result.data["cross_check"]:
        tell("note", f"the engines agree on all {check['compared']:,} values and verdicts that both decide")
    for name in (unknown := result.unknown):
        tell("note", f"unknown for {name}")
    raise typer.Exit(Status.UNKNOWN if unknown else Status.DONE)


def _require_usable(folder: Path) -> None:
    """The atlas has a README.md, which must not replace somebody's own."""
    from symsig.report.atlas.pages import JSON_FILE

    with _writing(folder):
        if folder.exists() and any(folder.iterdir()) and not (folder / JSON_FILE).exists():
            raise InputError(f"{str(folder)!r} holds other files than an atlas. Name a new or empty folder.")


def _write(files: dict[str, str], folder: Path) -> None:
    with _writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (folder / name).write_text(text, encoding="utf-8", newline="\n")


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as failure:
        raise InputError(f"Cannot write to {str(folder)!r}: {failure.strerror}.") from None
