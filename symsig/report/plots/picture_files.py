"""Where a picture may be written, and writing it so that a failure leaves an existing file as it was."""

from __future__ import annotations

import os
from pathlib import Path

from symsig.errors import InputError
from symsig.runtime.files import write_whole

FORMATS = ("png", "svg", "pdf")


def format_of(file: str | os.PathLike[str]) -> str:
    """The format that the name asks for. Raises `InputError` if it is plain already that the file cannot be written."""
    if not isinstance(file, str | os.PathLike):
        raise InputError("The output is not a file name. Give one, such as figure.pdf, or use the figure's savefig.")
    form = Path(file).suffix.removeprefix(".").lower()
    if form not in FORMATS:
        raise _refusal(file, "its ending names no picture format. End it in .png, .svg or .pdf")
    try:
        target = Path(os.path.realpath(file))
        if not target.parent.is_dir():
            raise _refusal(file, "its folder does not exist. Make the folder, or choose another")
        if target.exists() and not target.is_file():
            raise _refusal(file, "it exists, and is not an ordinary file. Choose another name")
        if not os.access(target.parent, os.W_OK) or (target.exists() and not os.access(target, os.W_OK)):
            raise _refusal(file, "permission is denied. Choose another place")
    except (OSError, ValueError) as failure:
        raise _refusal(file, getattr(failure, "strerror", None) or str(failure)) from None
    return form


def write(file: str | os.PathLike[str], content: bytes) -> None:
    write_whole({Path(file): content})


def _refusal(file: str | os.PathLike[str], reason: str) -> InputError:
    return InputError(f"Cannot write {os.fspath(file)[:200]!r}: {reason}.")
