"""What all commands share: their exit statuses, and how they treat bad input and a leading minus sign."""

import os
import sys
from difflib import get_close_matches
from enum import IntEnum
from typing import Any

import typer
from typer.core import TyperCommand

from symsig.cli.output import tell
from symsig.errors import InputError


class Status(IntEnum):
    DONE = 0
    REFUTED = REJECTED = 1
    BAD_INPUT = 2
    UNKNOWN = 3
    CLOSED_PIPE = 141


class Command(TyperCommand):
    """A command that ends without a traceback on bad input, or when its reader has gone."""

    def invoke(self, ctx: Any) -> object:
        try:
            return super().invoke(ctx)
        except InputError as error:
            tell("error", str(error))
            raise typer.Exit(Status.BAD_INPUT) from error
        except BrokenPipeError as error:
            # Python flushes standard output once more as it exits, which would fail in the same way.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise typer.Exit(Status.CLOSED_PIPE) from error


class FormulaCommand(Command):
    """A command whose arguments may start with a minus sign. It must have no one-letter options.

    The parser passes on whatever is not one of its options as an argument, so mistyped options are caught here.
    """

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        options = [name for parameter in self.get_params(ctx) for name in parameter.opts if name.startswith("--")]
        for word in args[: args.index("--")] if "--" in args else args:
            name = word.partition("=")[0]
            if name not in options and (name.startswith("--") or f"-{name}" in options or name == "-h"):
                close = ["--help"] if name == "-h" else get_close_matches(name, options, n=1)
                ctx.fail(f"No such option: {name!r}." + (f" Did you mean {close[0]}?" if close else ""))
        ctx.ignore_unknown_options = True
        return super().parse_args(ctx, args)
