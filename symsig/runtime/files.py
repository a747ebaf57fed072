"""Writing files so that a failure, such as a full disk, leaves the existing ones as they were."""

from __future__ import annotations

import os
import shutil
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from symsig.errors import WriteError


def write_whole(contents: Mapping[Path, bytes]) -> None:
    """Each file is drafted beside its place, and none is replaced until all the drafts are complete."""
    drafts: dict[Path, Path] = {}
    with ExitStack() as folders:
        try:
            for file, content in contents.items():
                target = Path(os.path.realpath(file))
                folder = folders.enter_context(TemporaryDirectory(prefix=".symsig-", dir=target.parent))
                drafts[file] = Path(folder, "draft")
                drafts[file].write_bytes(content)
                if target.exists():
                    shutil.copymode(target, drafts[file])
            for file, draft in drafts.items():
                draft.replace(os.path.realpath(file))
        except OSError as failure:
            raise WriteError(f"Cannot write {str(file)[:200]!r}: {failure.strerror or failure}.") from None
