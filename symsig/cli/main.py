"""The `symsig` program and its list of commands."""

import gc
import io
import sys
from typing import Annotated

import typer

from symsig.cli.command import Command, CommandGroup, FormulaCommand, failures_reported
from symsig.cli.commands.approximate import approximate
from symsig.cli.commands.atlas import atlas
from symsig.cli.commands.audit import audit
from symsig.cli.commands.catalogue import catalogue
from symsig.cli.commands.check import check
from symsig.cli.commands.critical import critical
from symsig.cli.commands.depth import depth
from symsig.cli.commands.derive import derive
from symsig.cli.commands.evaluate import evaluate
from symsig.cli.commands.gated import gated
from symsig.cli.commands.kernel import kernel
from symsig.cli.commands.literal import literal
from symsig.cli.commands.plot import PlotCommand, plot
from symsig.cli.commands.propagate import propagate
from symsig.cli.commands.prove import prove
from symsig.cli.commands.recursion import recursion
from symsig.cli.commands.shape import shape
from symsig.cli.commands.signature import signature
from symsig.cli.commands.solve import solve
from symsig.cli.commands.theorems import theorems
from symsig.cli.commands.verify import verify
from symsig.runtime.budget import with_room
from symsig.version import __version__

app = typer.Typer(cls=CommandGroup, add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
app.command("signature", cls=FormulaCommand)(signature)
app.command("list", cls=Command)(catalogue)
app.command("eval", cls=FormulaCommand)(evaluate)
app.command("literal", cls=FormulaCommand)(literal)
app.command("prove", cls=FormulaCommand)(prove)
app.command("verify", cls=Command)(verify)
app.command("approximate", cls=FormulaCommand)(approximate)
app.command("check", cls=Command)(check)
app.command("theorems", cls=FormulaCommand)(theorems)
app.command("audit", cls=Command)(audit)
app.command("propagate", cls=FormulaCommand)(propagate)
app.command("critical", cls=FormulaCommand)(critical)
app.command("depth", cls=FormulaCommand)(depth)
app.command("kernel", cls=FormulaCommand)(kernel)
app.command("gated", cls=FormulaCommand)(gated)
app.command("recursion", cls=FormulaCommand)(recursion)
app.command("shape", cls=FormulaCommand)(shape)
app.command("solve", cls=FormulaCommand)(solve)
app.command("plot", cls=PlotCommand)(plot)
app.command("derive", cls=FormulaCommand)(derive)
app.command("atlas", cls=Command)(atlas)


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"symsig {__version__}")
        raise typer.Exit


@app.callback()
def _program(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """A proof assistant for activation functions. An answer may be wide or unknown, and is never wrong."""


def main() -> None:
    # Start-up makes a great many objects that all stay alive, so frequent collection only costs time.
    gc.set_threshold(1_500_000)
    if named := [command for command in app.registered_commands if [command.name] == sys.argv[1:2]]:
        app.registered_commands = named  # Typer would build the options of all the others too
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        # On Windows the `*` of a formula would otherwise be expanded as a file pattern.
        with failures_reported():
            with_room(lambda: app(prog_name="symsig", windows_expand_args=False))
    finally:
        gc.freeze()  # collecting the caches on the way out would add a fifth to the time
