"""Pictures of one input. Each takes pairs of a label and the estimates for that activation."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from symsig.estimate.graphs import Graph
from symsig.estimate.phases import CriticalLine, PhaseDiagram, VarianceCurve
from symsig.estimate.sweeps import Sweep
from symsig.estimate.vectorised import Array
from symsig.report.plots.figures import (
    COLOURS,
    DASHES,
    GUIDE,
    WIDTH,
    Picture,
    drawable,
    legend,
    new_picture,
    plain,
    styled,
)

_COORDINATES = {
    "m1": r"$m_1 = \mathrm{E}[\varphi(Z)]$",
    "g1": r"$g_1 = \mathrm{E}[\varphi'(Z)]$",
    "g2": r"$g_2 = \mathrm{E}[\varphi'(Z)^2]^{1/2}$",
    "m2": r"$m_2 = \mathrm{E}[\varphi(Z)^2]$",
    "eta": r"$\eta = \mathrm{E}[Z\,\varphi(Z)]$",
    "m2_prime": r"$\mathrm{d}m_2/\mathrm{d}\sigma$",
}
_PRIMITIVE = r"$\int_0^x (\varphi(t) - \alpha_\pm t)\,\mathrm{d}t$"
_ORDERED, _CHAOTIC, _UNBOUNDED = "#BFDDF0", "#F0A875", "#F2F2F2"

_MOST_DOTTED = 40  # breakpoints; more dots would hide the curve


def _on_gaps(*curves: Array) -> str:
    has_gap = any(np.isnan(drawable(curve)).any() for curve in curves)
    return " Gaps: infinite, or not resolved." if has_gap else ""


def _remark(axes: Axes, text: str) -> None:
    axes.text(0.5, 0.7, text, transform=axes.transAxes, ha="center", va="center", color="0.35", fontsize=7)


def _dot(axes: Axes, x: Any, y: Any, colour: str, is_filled: bool) -> None:
    axes.plot(x, y, "o", color=colour, markerfacecolor=colour if is_filled else "white", zorder=4 + is_filled)


def _rule_at_zero(axes: Axes) -> None:
    axes.axhline(0, color="0.85", linewidth=0.6, zorder=0)


def _keep_poles_out(axes: Axes, *curves: Array) -> None:
    """A few huge values beside a singular point would flatten all the rest."""
    values = np.concatenate(curves)
    values = values[np.isfinite(values)]
    if len(values):
        low, high = np.percentile(values, [1, 99])
        if high > low and np.ptp(values) > 200 * (high - low):
            axes.set_ylim(max(values.min(), 2 * low - high) - (high - low) / 8, min(values.max(), 2 * high - low))


def functions(graphs: Sequence[tuple[str, Graph]]) -> Picture:
    """One activation with its φ″ and asymptotes, or several on the same axes."""
    labels, first = [plain(label, 80) for label, _ in graphs], graphs[0][1]
    with styled():
        picture = new_picture(2.6 + 0.13 * sum(len(label.splitlines()) for label in labels))
        panels = values, slopes, areas = picture.subplots(1, 3)
        if len(graphs) > 1:
            legend(picture, _overlaid(panels, [graph for _, graph in graphs]), labels)
        else:
            _function(values, first)
            _derivatives(slopes, first)
            _primitive(areas, first)
            keys = {name: line for axes in panels for line, name in zip(*axes.get_legend_handles_labels(), strict=True)}
            box = picture.legend(list(keys.values()), list(keys), loc="outside upper center", ncols=len(keys))
            box.set_title(labels[0])
            box.get_title().set(parse_math=False, fontweight="bold")
        for axes in panels:
            _rule_at_zero(axes)
            axes.set(xlabel="$x$", xlim=(first.x[0], first.x[-1]))
    return picture


def _overlaid(panels: Sequence[Axes], graphs: Sequence[Graph]) -> list[Artist]:
    """φ, φ′ and the compensated primitive. Returns a line of each activation."""
    for order, title in enumerate((r"$\varphi$", r"$\varphi'$")):
        lines = [_curve(panels[order], graph, order, "", n, n) for n, graph in enumerate(graphs)]
        _keep_poles_out(panels[order], *(drawable(graph.derivatives[order]) for graph in graphs))
        panels[order].set_title(title)
    for n, graph in enumerate(graphs):
        drawn = ~np.isnan(graph.x)
        panels[2].plot(graph.x[drawn], drawable(graph.primitive[drawn]), color=COLOURS[n], linestyle=DASHES[n])
    panels[2].set_title(_PRIMITIVE)
    if any(len(graph.asymptotes) < 2 for graph in graphs):
        _remark(panels[2], "not drawn where no\nfinite slope is found")
    return lines


def _curve(axes: Axes, graph: Graph, order: int, label: str, colour: int, dashes: int) -> Artist:
    """Open dots mark the limits at a jump, and for φ a full dot marks the value."""
    values = drawable(graph.derivatives[order])
    (line,) = axes.plot(
        graph.x, values, color=COLOURS[colour], linestyle=DASHES[dashes], label=label, zorder=3 - order / 4
    )
    sizes = np.abs(values[np.isfinite(values)])
    visible = 1e-3 * (np.percentile(sizes, 90) or sizes.max()) if len(sizes) else 0
    gaps = np.flatnonzero(np.isnan(graph.x))
    for gap in gaps if len(gaps) <= _MOST_DOTTED else ():
        own = np.abs(graph.breakpoints - graph.x[gap - 1]).argmin()
        point, limits = graph.breakpoints[own], values[[gap - 1, gap + 1]]
        heights = np.append(limits, graph.at_breakpoints[own]) if order == 0 else limits
        if np.ptp(heights) > visible:
            _dot(axes, [point] * 2, limits, COLOURS[colour], is_filled=False)
            _dot(axes, [point] * len(heights[2:]), heights[2:], COLOURS[colour], is_filled=True)
    return line


def _function(axes: Axes, graph: Graph) -> None:
    _curve(axes, graph, 0, r"$\varphi$", 0, 0)
    _keep_poles_out(axes, drawable(graph.derivatives[0]))
    for side, (slope, offset) in graph.asymptotes.items():
        x = graph.x[side * graph.x >= 0]
        label, dashes = (r"$\alpha_\pm x$", ":") if offset is None else ("asymptote", "--")
        if len(x):
            ends, style = x[[0, -1]], {**GUIDE, "linestyle": dashes}
            axes.plot(ends, slope * ends + (offset or 0), label=label, zorder=2.1, **style)


def _derivatives(axes: Axes, graph: Graph) -> None:
    _curve(axes, graph, 1, r"$\varphi'$", 1, 0)
    _curve(axes, graph, 2, r"$\varphi''$", 2, 1)
    _keep_poles_out(axes, *map(drawable, graph.derivatives[1:]))


def _primitive(axes: Axes, graph: Graph) -> None:
    drawn = ~np.isnan(graph.x)
    axes.plot(graph.x[drawn], drawable(graph.primitive[drawn]), color=COLOURS[3], label=_PRIMITIVE)
    if missing := [end for side, end in ((-1, r"$-\infty$"), (1, r"$+\infty$")) if side not in graph.asymptotes]:
        axes.set_title(f"no finite slope found at {' or '.join(missing)}", fontsize=6.5, color="0.35")


def coordinates(sweeps: Sequence[tuple[str, Sweep]], is_logarithmic: bool) -> Picture:
    sigma, mean = sweeps[0][1].sigma, sweeps[0][1].mean
    gaps = _on_gaps(*(getattr(sweep, name) for _, sweep in sweeps for name in _COORDINATES))
    with styled():
        picture = new_picture(4.1, remark=rf"$Z \sim N({mean:g},\ \sigma^2)$.{gaps}")
        for axes, (name, title) in zip(picture.subplots(2, 3).flat, _COORDINATES.items(), strict=True):
            curves = [drawable(getattr(sweep, name)) for _, sweep in sweeps]
            lines = [axes.plot(sigma, y, color=COLOURS[n], linestyle=DASHES[n])[0] for n, y in enumerate(curves)]
            _rule_at_zero(axes)
            axes.set(title=title, xlabel=r"$\sigma$", xscale="log" if is_logarithmic else "linear")
            axes.set_xlim(sigma[0] if is_logarithmic or sigma[0] > sigma[-1] / 100 else 0, sigma[-1])
        legend(picture, lines, [plain(label, 60) for label, _ in sweeps])
    return picture


def variance_maps(curves: Sequence[tuple[str, VarianceCurve]], sigma_w: float, sigma_b: float) -> Picture:
    low, high = curves[0][1].q[[0, -1]]
    gaps = _on_gaps(*(curve.image for _, curve in curves))
    with styled():
        picture = new_picture(3.0, remark=rf"$\sigma_w = {sigma_w:.6g}$, $\sigma_b = {sigma_b:.6g}$.{gaps}")
        whole, gap = picture.subplots(1, 2, sharex=True)
        handles: list[Artist] = []
        for (_, curve), colour, dashes in zip(curves, COLOURS, DASHES, strict=False):
            image = drawable(curve.image)
            handles += whole.plot(curve.q, image, color=colour, linestyle=dashes)
            gap.plot(curve.q, 0 * curve.q if curve.is_identity else image - curve.q, color=colour, linestyle=dashes)
            for q, is_stable in curve.fixed_points:
                _dot(whole, q, q, colour, is_stable)
                _dot(gap, q, 0, colour, is_stable)
                if len(curves) == 1:
                    whole.annotate(f"{q:.3g}", (q, q), xytext=(5, -9), textcoords="offset points", fontsize=7)
        handles += whole.plot([low, high], [low, high], zorder=1, **GUIDE)
        gap.axhline(0, zorder=1, **GUIDE)
        if (top := whole.get_ylim()[1]) > 10 * high:
            bottom = min(np.nanmin(curve.image, initial=top) for _, curve in curves)
            whole.set_ylim(-high / 20, 4 * max(high, bottom))
            gap.set_ylim(-high, 4 * max(high, bottom))
        whole.set(xlabel="$q$", ylabel=r"$f(q) = \sigma_w^2\,m_2(\sqrt{q}\,) + \sigma_b^2$")
        gap.set(xlabel="$q$", ylabel="$f(q) - q$")

        labels = [plain(label, 60) + (" (every q is fixed)" if curve.is_identity else "") for label, curve in curves]
        labels.append("f(q) = q")
        for is_stable, name in ((True, "stable"), (False, "unstable")):
            if any(point.is_stable == is_stable for _, curve in curves for point in curve.fixed_points):
                face = "0.2" if is_stable else "white"
                handles.append(Line2D([], [], marker="o", linestyle="", color="0.2", markerfacecolor=face))
                labels.append(f"{name} fixed point")
        legend(picture, handles, labels)
    return picture


def phase_diagrams(diagrams: Sequence[tuple[str, PhaseDiagram]], marked: tuple[float, float] | None) -> Picture:
    count = len(diagrams)
    columns = 2 if count == 4 else min(count, 3)
    rows = math.ceil(count / columns)
    reach = min((diagram.reach for _, diagram in diagrams if np.isinf(diagram.chi).any()), default=0)
    keys: dict[str, Artist] = {}
    with styled():
        picture = new_picture(0.8 + 2.3 * rows, WIDTH if count > 1 else 5.5, "Phases at the least fixed point.")
        for number, (label, diagram) in enumerate(diagrams, start=1):
            axes = picture.add_subplot(rows, columns, number)
            axes.set_title(plain(label, 90 // max(2, columns)), parse_math=False)
            keys |= _regions(axes, diagram, reach)
            limits = [(0 if v[0] < v[-1] / 1000 else v[0], v[-1]) for v in (diagram.sigma_w, diagram.sigma_b)]
            axes.set(xlabel=r"$\sigma_w$", ylabel=r"$\sigma_b$", xlim=limits[0], ylim=limits[1])
            keys |= _critical_line(axes, diagram.line)
            if marked is not None:
                name = "σw = {:.4g}, σb = {:.4g}".format(*marked)
                (keys[name],) = axes.plot(*marked, "k*", markersize=7, clip_on=False, zorder=5)
        if keys:
            order = sorted(keys, key=lambda name: not isinstance(keys[name], Patch))
            legend(picture, [keys[name] for name in order], order, is_beside=count == 1)
    return picture


def _regions(axes: Axes, diagram: PhaseDiagram, reach: float) -> dict[str, Artist]:
    chi, grid = diagram.chi, (diagram.sigma_w, diagram.sigma_b)
    regions = {
        "ordered, χ < 1": (_ORDERED, chi < 1),
        "chaotic, χ > 1": (_CHAOTIC, (chi >= 1) & np.isfinite(chi)),
        f"no fixed point with q < {reach:.5g}": (_UNBOUNDED, np.isinf(chi)),
    }
    keys: dict[str, Artist] = {}
    for name, (colour, is_inside) in regions.items():
        if is_inside.any():
            axes.contourf(*grid, is_inside.astype(float), levels=[0.5, 1.5], colors=[colour])
            keys[name] = Patch(facecolor=colour, edgecolor="0.6", linewidth=0.4)
    if np.isnan(chi).any():
        _remark(axes, "blank where m₂ or χ is\ninfinite or not resolved")
    elif diagram.has_jump:
        _remark(axes, "φ jumps, and χ\nleaves the jumps out")
    return keys


def _critical_line(axes: Axes, line: CriticalLine) -> dict[str, Artist]:
    (left, right), (bottom, top) = axes.get_xlim(), axes.get_ylim()
    is_seen = (left <= line.sigma_w) & (line.sigma_w <= right) & (bottom <= line.sigma_b) & (line.sigma_b <= top)
    weights, biases = line.sigma_w[is_seen], line.sigma_b[is_seen]
    if len(weights) and np.ptp(weights) < (right - left) / 500 and np.ptp(biases) < (top - bottom) / 500:
        return {"critical point, χ = 1": axes.plot(weights[0], biases[0], "ko", clip_on=False, zorder=4)[0]}
    keys: dict[str, Artist] = {}
    parts = {"critical line, χ = 1": (line.is_stable, "-"), "χ = 1 at an unstable fixed point": (~line.is_stable, "--")}
    for name, (is_part, dashes) in parts.items():
        if (is_part & is_seen).any():
            joined = is_part | np.append(is_part[1:], False)
            (keys[name],) = axes.plot(
                drawable(np.where(joined, line.sigma_w, np.nan)), line.sigma_b, "k", linestyle=dashes
            )
    return keys
