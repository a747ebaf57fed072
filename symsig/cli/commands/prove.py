"""`symsig prove`."""

import sys
from enum import StrEnum, auto
from typing import Annotated

import typer

from symsig.cli import options
from symsig.cli.command import Status
from symsig.cli.output import progress_bar, show, tell


class ProofFormat(StrEnum):
    """The formats of any result, and Coq."""

    TABLE = auto()
    JSON = auto()
    CSV = auto()
    MARKDOWN = auto()
    LATEX = auto()
    COQ = auto()


def prove(
    claim: Annotated[
        str, typer.Argument(metavar="CLAIM", help='Such as "mish(x) >= -0.31" or "tanh(x) < x for x > 0"; or @FILE.')
    ],
    digits: options.DigitsOption = 15,
    engine: options.EngineOption = options.Engine.AUTO,
    timeout: options.TimeoutOption = None,
    form: Annotated[
        ProofFormat,
        typer.Option("--format", metavar="NAME", case_sensitive=False, help=f"One of {', '.join(ProofFormat)}."),
    ] = ProofFormat.TABLE,
    param: options.ParametersOption = None,
    certificate: options.CertificateOption = None,
) -> None:
    """Prove a claim, or refute it with a witness.

    The exit status is 0 if it is proved, 1 if it is refuted, 2 for bad input, and 3 if it is unknown or, with
    --format coq, outside the fragment that can be written for Coq.
    """
    parameters = options.assignments(param, "--param")

    from symsig.api import claims

    with progress_bar() as progress:
        result = claims.prove(
            claim,
            digits,
            engine.value,
            parameters=parameters,
            timeout=timeout,
            certificate=certificate,
            progress=progress,
        )
    if form is ProofFormat.COQ:
        sys.stdout.write(result.to_coq(timeout))
        sys.stdout.flush()
    else:
        show(result, options.Format(form))
    if certificate is not None and not result.certificate:
        tell("note", "No certificate was written, since the claim was not decided.")
    raise typer.Exit({"proved": Status.DONE, "refuted": Status.REFUTED, "unknown": Status.UNKNOWN}[result.verdict])
