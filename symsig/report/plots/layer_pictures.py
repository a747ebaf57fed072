"""Pictures of two inputs: the correlation map, and the layers. Each takes pairs of a label and its values."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from matplotlib.artist import Artist
from matplotlib.ticker import MaxNLocator

from symsig.dynamics.depth.two_inputs import LayerKernels
from symsig.estimate.vectorised import Array
from symsig.report.plots.figures import COLOURS, DASHES, GUIDE, Picture, drawable, legend, new_picture, plain, styled
from symsig.values import NoNumberError, Value

_BASIS = "Lines join certified points"
_QUANTITIES = {"q": "variance $q$", "c": "correlation $c$", "nngp": "NNGP $K$", "ntk": r"NTK $\Theta$"}
_WIDEST_LINEAR_RANGE = 100  # positive values that span a larger ratio get a logarithmic axis


def _floats(values: Sequence[Value | None]) -> Array:
    """nan stands for a value that is no number."""
    found = np.full(len(values), np.nan)
    for index, value in enumerate(values):
        with suppress(NoNumberError):
            found[index] = np.nan if value is None else float(value)
    return drawable(found)


def _on_gaps(curves: Sequence[Array]) -> str:
    return " Gaps: undefined or unknown." if any(np.isnan(curve).any() for curve in curves) else ""


def correlation_maps(c: Array, maps: Sequence[tuple[str, Sequence[Value]]], setting: str) -> Picture:
    images = [_floats(values) for _, values in maps]
    with styled():
        picture = new_picture(3.0, remark=f"{setting}.{_on_gaps(images)}", basis=_BASIS)
        whole, gap = picture.subplots(1, 2, sharex=True)
        handles: list[Artist] = []
        for image, colour, dashes in zip(images, COLOURS, DASHES, strict=False):
            handles += whole.plot(c, image, color=colour, linestyle=dashes)
            gap.plot(c, image - c, color=colour, linestyle=dashes)
        handles += whole.plot(c, c, zorder=1, **GUIDE)
        gap.xaxis.set_major_locator(MaxNLocator(4))
        gap.axhline(0, zorder=1, **GUIDE)
        whole.set(xlabel="$c$", ylabel="$C(c)$", xlim=(c[0], c[-1]))
        gap.set(xlabel="$c$", ylabel="$C(c) - c$")
        legend(picture, handles, [*(plain(label, 60) for label, _ in maps), "C(c) = c"])
    return picture


def layers(networks: Sequence[tuple[str, Sequence[LayerKernels]]], setting: str) -> Picture:
    curves = {name: [_floats([getattr(row, name) for row in rows]) for _, rows in networks] for name in _QUANTITIES}
    has_spread = networks[0][1][0].spread is not None
    remark = f"{setting}.{_on_gaps([curve for group in curves.values() for curve in group])}"
    with styled():
        picture = new_picture(4.1, remark=remark + " Bands: estimated spread of q." * has_spread, basis=_BASIS)
        panels = picture.subplots(2, 2, sharex=True).ravel()
        for axes, (name, title) in zip(panels, _QUANTITIES.items(), strict=True):
            lines = [axes.plot(y, color=COLOURS[n], linestyle=DASHES[n])[0] for n, y in enumerate(curves[name])]
            known = np.concatenate([y[np.isfinite(y)] for y in curves[name]])
            is_wide = name != "c" and len(known) and 0 < _WIDEST_LINEAR_RANGE * known.min() < known.max()
            axes.set(title=title, yscale="log" if is_wide else "linear")
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        for axes in panels[2:]:
            axes.set_xlabel("layer")
        for q, (_, rows), colour in zip(curves["q"] if has_spread else (), networks, COLOURS, strict=False):
            # A band of q·exp(±spread/q) agrees with q ± spread to the leading order, and stays positive.
            with np.errstate(all="ignore"):
                factor = np.exp(_floats([row.spread for row in rows]) / q)
                ends = drawable(q / factor), drawable(q * factor)
            panels[0].fill_between(range(len(q)), *ends, color=colour, alpha=0.15, linewidth=0)
        legend(picture, lines, [plain(label, 60) for label, _ in networks])
    return picture
