"""`symsig check`."""

from typing import Annotated

import typer

from symsig.cli import options
from symsig.cli.command import Status
from symsig.cli.output import progress_bar, show
from symsig.errors import InputError

BlockTimeoutOption = Annotated[
    float | None,
    typer.Option("--timeout", metavar="SECONDS", show_default="120", help="The time for each block of a script."),
]


def check(
    files: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FILE]...", show_default="the shipped scripts", help="Scripts, or folders of them."),
    ] = None,
    only: Annotated[
        list[str] | None, typer.Option("--only", metavar="NAME", help="Check this block alone. Repeatable.")
    ] = None,
    rules: Annotated[bool, typer.Option("--rules", help="List the rules and citations that each rests on.")] = False,
    proof: Annotated[bool, typer.Option("--proof", help="Print the proofs.")] = False,
    strict: Annotated[bool, typer.Option("--strict", help="Fail if anything rests on a citation.")] = False,
    activation: Annotated[
        str | None, typer.Option("--activation", metavar="ACT", help="State the theorems for this activation.")
    ] = None,
    param: options.ParametersOption = None,
    digits: options.DigitsOption = 15,
    engine: options.EngineOption = options.Engine.AUTO,
    timeout: BlockTimeoutOption = None,
    form: options.FormatOption = options.Format.TABLE,
) -> None:
    """Replay proof scripts, or state their theorems for one activation.

    The exit status is 0 if every block holds, 1 if one is rejected, 2 for bad input, and 3 if one is unknown.
    With --strict it is also 1 if one rests on a citation.
    """
    parameters = options.assignments(param, "--param")
    if activation is not None and (rules or proof):
        raise InputError("--rules and --proof are about the general theorems. Run them without --activation.")

    from symsig.api.proofs import checks

    with progress_bar() as progress:
        result = checks.check(
            files or (),
            only=only or (),
            activation=activation,
            parameters=parameters,
            digits=digits,
            engine=engine.value,
            rules=rules,
            proof=proof,
            timeout=timeout,
            progress=progress,
            strict=strict,
        )
    show(result, form)
    raise typer.Exit(Status.DONE if result else Status.REJECTED if result.is_rejected else Status.UNKNOWN)
