"""Where the shipped scripts lie, and which names they give."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from pathlib import Path

SUFFIX = ".proof"


def shipped_folder() -> Path:
    """In a checkout the source folder wins, since an editable install holds a copy that goes stale."""
    checkout = Path(__file__).resolve().parents[3]
    return checkout / "proofs" if (checkout / "pyproject.toml").is_file() else Path(str(files("symsig"))) / "proofs"


def shipped_scripts() -> list[Path]:
    """The general lemmas in `lib` and the paper's scripts in `paper`, by name."""
    return sorted(shipped_folder().glob(f"*/*{SUFFIX}"), key=lambda path: path.name)


def scripts_in(folder: Path) -> list[Path]:
    return shipped_scripts() if folder.resolve() == shipped_folder() else sorted(folder.glob(f"*{SUFFIX}"))


def is_shipped(path: Path) -> bool:
    return path.resolve().parent.parent == shipped_folder()


def homes(*keywords: str) -> Mapping[str, Path]:
    """The shipped script of each name that follows one of the keywords. No script is parsed for this."""
    return _homes(shipped_folder(), keywords)


@cache
def _homes(folder: Path, keywords: tuple[str, ...]) -> Mapping[str, Path]:
    pattern = re.compile(rf"^(?:{'|'.join(keywords)}) (\w+)", re.MULTILINE)
    return {name: path for path in scripts_in(folder) for name in pattern.findall(path.read_text(encoding="utf-8"))}
