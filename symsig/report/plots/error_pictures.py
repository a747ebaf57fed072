"""Pictures of the error of a polynomial approximation."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from symsig.report.plots.figures import COLOURS, GUIDE, Picture, drawable, new_picture, plain, styled

_BASIS = "The curve is an estimate. Dashed: the certified error"
_SMALLEST, _LARGEST = 1e-140, 1e140


class ErrorCurve(NamedTuple):
    """`shares` are the errors at the points `x`, over the largest one, whose digits are `text`."""

    label: str
    degree: int
    x: Sequence[float]
    shares: Sequence[float]
    largest: float
    text: str


def errors(curves: Sequence[ErrorCurve], is_relative: bool, dtype: str | None) -> Picture:
    """One panel for each, since their sizes differ."""
    with styled():
        picture = new_picture(0.7 + 1.7 * len(curves), remark=f"{dtype} coefficients." if dtype else "", basis=_BASIS)
        panels = picture.subplots(len(curves), 1, sharex=True, squeeze=False).ravel()
        for axes, curve, colour in zip(panels, curves, COLOURS, strict=False):
            fits = not any(curve.shares) or _SMALLEST < curve.largest < _LARGEST
            size = curve.largest if fits else 1
            axes.plot(curve.x, drawable(np.array(curve.shares) * size), color=colour)
            for side in (-1, 1):
                axes.axhline(side * size, zorder=1, **GUIDE)
            axes.axhline(0, color="0.85", linewidth=0.6, zorder=0)
            name = "$p(x)/f(x) - 1$" if is_relative else "$p(x) - f(x)$"
            axes.set(ylabel=name if fits else "share of the error", xlim=(curve.x[0], curve.x[-1]))
            axes.set_title(f"{plain(curve.label, 60)}, degree {curve.degree}: error {curve.text}", parse_math=False)
        panels[-1].set_xlabel("$x$")
    return picture
