"""What all commands share: their exit statuses, and how they treat failures, bad input and a leading minus sign."""

import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from difflib import get_close_matches
from enum import IntEnum
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup

from symsig.cli.formula_file import argument_text
from symsig.cli.output import tell
from symsig.errors import InputError, Undecided, WriteError, summary


class Status(IntEnum):
    DONE = 0
    REFUTED = REJECTED = 1
    BAD_INPUT = 2
    UNKNOWN = 3
    FAILED = 4
    CLOSED_PIPE = 141


@contextmanager
def failures_reported() -> Iterator[None]:
    """Ends with a status of its own for a failure. Python, Typer and rich would each end with 1, which is a verdict."""
    try:
        yield
    except SystemExit as ending:
        if not isinstance(ending.__context__, BrokenPipeError):
            raise
        _drop_unwritten()
        sys.exit(Status.CLOSED_PIPE)
    except Exception as failure:
        if isinstance(failure, typer.Exit) or _is_wrong_usage(failure):
            raise
        is_closed_pipe = isinstance(failure, BrokenPipeError)
        with suppress(OSError):
            if not is_closed_pipe:
                _tell_of(failure)
        _drop_unwritten()
        sys.exit(Status.CLOSED_PIPE if is_closed_pipe else Status.FAILED)


def _is_wrong_usage(failure: Exception) -> bool:
    """Typer reports these itself. Their class is the base of `BadParameter`, and has no public name."""
    return isinstance(failure, typer.BadParameter.__bases__)


def _tell_of(failure: Exception) -> None:
    if os.environ.get("SYMSIG_TRACEBACK"):
        traceback.print_exception(failure)
    if isinstance(failure, WriteError):
        tell("error", str(failure))
    elif isinstance(failure, OSError):
        tell("error", f"symsig could not write or read: {failure.strerror or summary(failure)}.")
    else:
        tell("error", f"symsig itself failed, with {summary(failure)}. Set SYMSIG_TRACEBACK=1 to see where.")


def _drop_unwritten() -> None:
    """Python flushes both streams once more as it exits. That would fail again, and change the status."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            with suppress(OSError), open(os.devnull, "wb") as nowhere:
                os.dup2(nowhere.fileno(), stream.fileno())


class CommandGroup(TyperGroup):
    """The group of all commands. No failure in one of them, or in writing the help, gets past it."""

    def get_params(self, ctx: Any) -> list[Any]:
        return list(map(_sparing_conversion, super().get_params(ctx)))

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        with failures_reported():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> object:
        with failures_reported():
            return super().invoke(ctx)


def _sparing_conversion(parameter: Any) -> Any:
    """Recent Typer loads pydantic to convert any value, which is a tenth of a short run. Most values need none."""
    wanted, convert = getattr(getattr(parameter, "type_descriptor", None), "annotation", None), parameter.process_value

    def process_value(ctx: Any, value: Any) -> Any:
        if value is None and not parameter.required and (parameter.callback is None or parameter.name == "help"):
            return () if parameter.multiple or parameter.nargs == -1 else None
        if parameter.callback is None:
            if type(value) is wanted and (wanted is str or value is parameter.default):
                return value
            if wanted == list[str] and value and isinstance(value, list | tuple):
                return list(value)
        return convert(ctx, value)

    if wanted is not None and "process_value" not in vars(parameter):
        parameter.process_value = process_value
    return parameter


class Command(TyperCommand):
    """A command that ends with a message on bad input, or on a question that it had to leave open."""

    def prepare(self, ctx: Any) -> None:
        """May change the arguments, or raise `InputError`."""

    def get_params(self, ctx: Any) -> list[Any]:
        return list(map(_sparing_conversion, super().get_params(ctx)))

    def invoke(self, ctx: Any) -> object:
        try:
            self.prepare(ctx)
            return super().invoke(ctx)
        except WriteError:
            raise
        except InputError as error:
            tell("error", str(error))
            raise typer.Exit(Status.BAD_INPUT) from error
        except Undecided as reason:
            tell("note", f"unknown: {reason}")
            raise typer.Exit(Status.UNKNOWN) from reason


class FormulaCommand(Command):
    """A command whose arguments may start with a minus sign, or be `@FILE`. It must have no one-letter options.

    The parser passes on whatever is not one of its options as an argument, so mistyped options are caught here.
    """

    def prepare(self, ctx: Any) -> None:
        for name in (parameter.name for parameter in self.params if parameter.param_type_name == "argument"):
            if given := ctx.params[name]:
                ctx.params[name] = argument_text(given) if isinstance(given, str) else tuple(map(argument_text, given))

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        options = [name for parameter in self.get_params(ctx) for name in parameter.opts if name.startswith("--")]
        for word in args[: args.index("--")] if "--" in args else args:
            name = word.partition("=")[0]
            if name not in options and (name.startswith("--") or f"-{name}" in options or name == "-h"):
                close = ["--help"] if name == "-h" else get_close_matches(name, options, n=1)
                ctx.fail(f"No such option: {name!r}." + (f" Did you mean {close[0]}?" if close else ""))
        ctx.ignore_unknown_options = True
        return super().parse_args(ctx, args)
