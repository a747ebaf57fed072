"""The folder of an atlas. A file in it is replaced only if the atlas wrote it."""

from __future__ import annotations

import errno
import json
import os
from collections.abc import Iterable
from pathlib import Path

from symsig.errors import InputError, WriteError
from symsig.report.atlas import pages
from symsig.report.atlas.entries import Atlas
from symsig.runtime.files import write_whole


def require_replaceable(folder: Path, activations: Iterable[str]) -> None:
    """Raises `InputError` if an atlas of these activations would overwrite a file of somebody else's."""
    try:
        if not folder.exists() or not any(folder.iterdir()):
            return
        written = _earlier_pages(folder)
        for name in ("README", *activations):
            file = folder / f"{name}.md"
            if os.path.lexists(file) and not _is_own(file, written.get(file.name)):
                raise InputError(f"{str(file)!r} is not as the atlas wrote it. Move it away, or name another folder.")
    except OSError as failure:
        raise InputError(f"Cannot write to {str(folder)!r}: {failure.strerror}.") from None


def _earlier_pages(folder: Path) -> dict[str, str]:
    """Pages are made from the JSON alone, so the JSON in the folder tells what was written with it."""
    try:
        return Atlas(json.loads((folder / pages.JSON_FILE).read_bytes())).files()
    except (FileNotFoundError, ValueError, LookupError, TypeError, AttributeError, StopIteration, RecursionError):
        raise InputError(f"{str(folder)!r} holds other files than an atlas. Name a new or empty folder.") from None


def _is_own(file: Path, written: str | None) -> bool:
    """A page that is left from an atlas of other activations is known by its heading and its source line."""
    text = file.read_text(encoding="utf-8", errors="replace")
    if written is None:
        return text.startswith(f"# {file.stem}\n") and pages.SOURCE_LINE in text
    return text == written


def write(atlas: Atlas, folder: Path) -> None:
    require_replaceable(folder, atlas.data["activations"])
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as failure:
        kind = InputError if failure.errno == errno.ENOTDIR else WriteError
        raise kind(f"Cannot write to {str(folder)!r}: {failure.strerror}.") from None
    write_whole({folder / name: text.encode() for name, text in atlas.files().items()})
