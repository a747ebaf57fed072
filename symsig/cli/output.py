"""Results go to standard output; progress, notes and errors go to standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Timer
from typing import TYPE_CHECKING

import typer

from symsig.cli.options import Format
from symsig.report.formats.tables import printable
from symsig.runtime import interrupts

if TYPE_CHECKING:
    from symsig.report.formats.document import Report

_SECONDS_BEFORE_PROGRESS = 1.0


def show(report: "Report", form: Format) -> None:
    writers: dict[Format, Callable[[], str]] = {
        Format.TABLE: lambda: _table(report),
        Format.JSON: report.to_json,
        Format.CSV: report.to_csv,
        Format.MARKDOWN: report.to_markdown,
        Format.LATEX: report.to_latex,
    }
    sys.stdout.write(writers[form]())
    sys.stdout.flush()


def _table(report: "Report") -> str:
    if not sys.stdout.isatty():
        return report.to_text()

    from rich.console import Console

    console = Console()
    return report.to_text(console.width, styled=console.color_system is not None and not console.legacy_windows)


def tell(label: str, message: str) -> None:
    """A message on standard error. Its lines are not wrapped, so a caret stays under its place."""
    lines = "\n".join(map(printable, message.split("\n")))
    typer.echo(f"{typer.style(label, bold=True)}: {lines}", err=True)


@contextmanager
def progress_bar(delay: float = _SECONDS_BEFORE_PROGRESS) -> Iterator[Callable[[str, float], None]]:
    """A `progress(stage, fraction)` callback. The bar appears after `delay` seconds, and only on a terminal."""
    if not sys.stderr.isatty():
        yield lambda stage, fraction: None
        return

    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    bar = Progress(
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.description}", markup=False),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    )
    task = bar.add_task("reading", total=1)
    timer = Timer(delay, bar.start)
    try:
        with interrupts.postponed():
            timer.start()
        yield lambda stage, fraction: bar.update(task, description=printable(stage), completed=fraction)
    finally:
        with interrupts.postponed():
            timer.cancel()
            if timer.is_alive():
                timer.join()
            if bar.live.is_started:
                bar.stop()
