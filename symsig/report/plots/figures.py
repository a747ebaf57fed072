"""What all pictures share: the style, the mark of what they rest on, labels that stay text, and the file formats.

Only this package imports matplotlib, and never pyplot, so no display is needed.
"""

from __future__ import annotations

import io
import logging
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.typing import LineStyleType

from symsig.estimate.vectorised import Array
from symsig.report.formats.tables import printable

WIDTH = 6.75  # inches: the text width of a two-column paper
ESTIMATE = "Floating-point estimate, not certified"

# The Okabe–Ito colours, each with a dash pattern of its own for print in grey.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
DASHES: tuple[LineStyleType, ...] = (
    *("-", "--", "-.", ":"),
    *((0, (7, 1.5)), (0, (3, 1, 1, 1, 1, 1)), (0, (2, 2)), (0, (7, 1.5, 1, 1.5))),
)

GUIDE: dict[str, Any] = {"color": "0.4", "linewidth": 0.8, "linestyle": "--"}

_STYLE: dict[str, Any] = {
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.labelsize": 9,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-3, 4),
    "lines.linewidth": 1.3,
    "lines.markersize": 4,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.hashsalt": "symsig",
}
_NO_DATE: dict[str, dict[str, None]] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
_DOTS_PER_INCH = 300
_LETTERS_PER_INCH = 15
_LARGEST = 1e150  # matplotlib's own arithmetic overflows on numbers near the largest float


class Picture(Figure):
    """A matplotlib figure that a notebook shows without pyplot."""

    def _repr_png_(self) -> bytes:
        return rendered(self, "png", 120)


@contextmanager
def styled() -> Iterator[None]:
    """The caller's own settings are set aside, so that no label is ever handed to TeX."""
    with matplotlib.style.context(["default", _STYLE]):
        yield


def new_picture(height: float, width: float = WIDTH, remark: str = "", basis: str = ESTIMATE) -> Picture:
    picture = Picture(figsize=(width, height), layout="constrained")
    picture.supxlabel(f"{remark} {basis}.".strip(), x=0.995, ha="right", fontsize=6.5, color="0.35")
    return picture


def drawable(values: Array) -> Array:
    return np.where(np.abs(values) < _LARGEST, values, np.nan)


def plain(text: str, columns: int) -> str:
    """The user's text on at most two lines. It is to be drawn with `parse_math` off."""
    line = " ".join(printable(text).split())
    return textwrap.fill(line if len(line) <= 1.6 * columns else line[: int(1.6 * columns)] + "…", columns)


def legend(picture: Figure, handles: Sequence[Artist], labels: Sequence[str], is_beside: bool = False) -> None:
    """Beside the panels, or above them in as many columns as fit. The labels are plain text."""
    widths = [10 + max(map(len, label.splitlines())) for label in labels]
    room = picture.get_figwidth() * _LETTERS_PER_INCH
    columns = len(labels) if sum(widths) <= room else max(1, int(room / max(widths)))
    place: dict[str, Any] = (
        {"loc": "outside right center"} if is_beside else {"loc": "outside upper center", "ncols": columns}
    )
    box = picture.legend(handles, ["-"] * len(labels), handlelength=2.6, **place)
    for text, label in zip(box.get_texts(), labels, strict=True):
        text.set(text=label, parse_math=False)


@contextmanager
def _without_font_dates() -> Iterator[None]:
    """fontTools warns of the odd dates in matplotlib's own fonts whenever it embeds one in a PDF."""
    logger, nothing = logging.getLogger("fontTools.ttLib.tables._h_e_a_d"), logging.Filter("symsig")
    logger.addFilter(nothing)
    try:
        yield
    finally:
        logger.removeFilter(nothing)


def rendered(picture: Figure, form: str, dots_per_inch: int = _DOTS_PER_INCH) -> bytes:
    """It holds no date, so the same picture gives the same bytes."""
    buffer = io.BytesIO()
    with styled(), _without_font_dates():
        picture.savefig(buffer, format=form, dpi=dots_per_inch, metadata=_NO_DATE[form])
    return buffer.getvalue()
