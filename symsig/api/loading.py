"""`symsig.load` and `symsig.loads`."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import IO, Any

from symsig.errors import InputError
from symsig.report.signatures.saved import restored
from symsig.runtime.precision import own_precision


@own_precision
def loads(text: str | bytes) -> Any:
    """What symsig saved as JSON: a `Comparison` for a list of signatures, a `Signature` for one, a `Value` for eval.

    Any other JSON comes back as lists and dictionaries in which each value is a `Value`. No text in it is run.
    """
    try:
        return restored(json.loads(text.removeprefix("\ufeff") if isinstance(text, str) else text))
    except InputError:
        raise
    except (ValueError, RecursionError) as failure:
        advice = "If a batch was killed, end its file with a line that holds ]."
        raise InputError(f"This is not valid JSON: {failure}. {advice}") from None


@own_precision
def load(file: str | os.PathLike[str] | IO[str] | IO[bytes]) -> Any:
    """As `loads`, from a path or an open file."""
    if not isinstance(file, str | os.PathLike):
        return loads(file.read())
    try:
        return loads(Path(file).read_bytes())
    except OSError as failure:
        advice = " For text, use symsig.loads." if str(file).lstrip().startswith(("[", "{")) else ""
        raise InputError(f"Cannot read {str(file)[:200]!r}: {failure.strerror}.{advice}") from None
