"""`symsig.plot`."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

import numpy as np
import sympy

from symsig.activation import Activation
from symsig.activation.reading.sources import Reading
from symsig.api.networks import layer_plots, settings
from symsig.api.networks.approximations import Question, error_curves
from symsig.api.networks.fixed_points import moderate
from symsig.api.signatures import Act, Numeric, checked, reading_terms, require_used, several, share_of
from symsig.certified.expressions import constants
from symsig.certified.expressions.stable_forms import x
from symsig.certified.smooth import smooth
from symsig.certified.tails.ends import End
from symsig.coordinates.request import LARGEST_POWER, Request, scale
from symsig.coordinates.signature import asymptotics
from symsig.dynamics.variance.equilibria import has_jump
from symsig.errors import InputError, Undecided
from symsig.estimate import graphs, phases
from symsig.estimate.sweeps import sweep
from symsig.estimate.vectorised import as_float
from symsig.report.plots import picture_files
from symsig.runtime.budget import Budget, limited
from symsig.runtime.precision import own_precision

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_ACTIVATIONS = 8

_BLOCK = ("sigma_w", "sigma_b", "start", "residual", "branch_scale", "norm", "dropout")
# The settings that each kind takes.
_SETTINGS = {
    "function": ("range",),
    "coordinates": ("range", "mean"),
    "variance": ("range", "sigma_w", "sigma_b"),
    "phase": ("range", "sigma_w", "sigma_b", "bias_range"),
    "correlation": ("range", *_BLOCK),
    "layers": (*_BLOCK, "c", "layers", "width"),
    "error": ("range", "degree", "error", "relative", "dtype"),
}
_NARROWEST = 1e-6  # a range must be this share of its ends, for floats to fill it
_WORK_FOR_AN_ASYMPTOTE = 5_000_000

Range = tuple[float, float]
Drawing = Callable[[], "Figure"]


@own_precision
@reading_terms
def plot(
    kind: str,
    acts: Act | Iterable[Act],
    output: str | os.PathLike[str] | None = None,
    *,
    range: Sequence[Numeric] | None = None,
    mean: Numeric | None = None,
    sigma_w: Numeric | None = None,
    sigma_b: Numeric | None = None,
    bias_range: Sequence[Numeric] | None = None,
    start: Numeric | None = None,
    c: Numeric | None = None,
    layers: int | None = None,
    residual: bool = False,
    branch_scale: Numeric | None = None,
    norm: str | None = None,
    dropout: Numeric | None = None,
    width: int | None = None,
    degree: int | None = None,
    error: Numeric | None = None,
    relative: bool = False,
    dtype: object = None,
    parameters: Mapping[str, Numeric] | None = None,
    timeout: float | None = None,
) -> Figure:
    """A matplotlib figure, which is also written to `output`: a PNG, SVG or PDF file.

    `kind` is "function", "coordinates" (against σ, with `mean`), "variance" (the map of `sigma_w` and `sigma_b`) or
    "phase" (where those two mark a point, and `bias_range` is the vertical axis). `range` is the horizontal axis.
    "correlation" (one block's map, at the variance `start`) and "layers" take the settings of `depth`, and "error"
    those of `approximate`.
    Raises `InputError` for bad input, and another `SymsigError` if the time runs out or φ's pieces are not established.
    """
    if not isinstance(kind, str) or kind.lower() not in _SETTINGS:
        raise InputError(f"There is no kind of plot called {str(kind)[:40]!r}. Type one of {', '.join(_SETTINGS)}.")
    kind = kind.lower()
    given: dict[str, object] = {
        "range": range,
        "mean": mean,
        "sigma_w": sigma_w,
        "sigma_b": sigma_b,
        "bias_range": bias_range,
    }
    given |= {"start": start, "c": c, "layers": layers, "width": width}
    given |= {"residual": residual or None, "branch_scale": branch_scale, "norm": norm, "dropout": dropout}
    given |= {"degree": degree, "error": error, "relative": relative or None, "dtype": dtype}
    for name, value in given.items():
        if value is not None and name not in _SETTINGS[kind]:
            raise InputError(f"A{'n' * (kind == 'error')} {kind} plot takes no {name}. Leave it out.")
    if kind == "phase" and sigma_w is None and sigma_b is not None:
        raise InputError("In a phase plot, sigma_b is the height of a marked point. Give its sigma_w too.")
    if not 1 <= len(listed := several(acts)) <= MOST_ACTIVATIONS:
        raise InputError(f"A plot shows from 1 to {MOST_ACTIVATIONS} activations, and {len(listed)} were given.")
    form = None if output is None else picture_files.format_of(output)
    _require_matplotlib()
    if kind == "error":
        asked = [
            Question.of(act, range, degree, error, relative, dtype, share)
            for act, share in zip(listed, _shares(listed, parameters), strict=True)
        ]
        request = Request.of(timeout=timeout)
        labels = [_label(question.reading, bool(parameters)) for question in asked]
        return _saved(Budget(request.seconds).attempt(partial(error_curves, asked, labels, request))(), output, form)

    count = settings.whole_number(
        settings.USUAL_LAYERS if layers is None else layers, "layers", 1, settings.MOST_LAYERS
    )
    request = Request.of(1, 0 if mean is None else mean, layer_plots.DIGITS, timeout=timeout)
    if kind == "layers" and timeout is None:
        request = settings.with_time_for(count * len(listed), request)
    weight = scale(1 if sigma_w is None else sigma_w, "sigma_w", may_be_zero=False)
    bias = scale(0 if sigma_b is None else sigma_b, "sigma_b", may_be_zero=True)
    wiring = settings.wiring_of(residual, branch_scale, norm, dropout)
    first = None if start is None else settings.first_variance(start, wiring)
    inputs = sympy.S.One if first is None else first, settings.correlation(settings.USUAL_C if c is None else c)
    across, up = _range(range, "range", kind in ("function", "correlation")), _range(bias_range, "bias_range", False)
    if kind == "correlation" and across and max(map(abs, across)) > 1:
        raise InputError("range is that of a correlation. Type ends from -1 to 1.")
    activations = checked(listed, parameters, [], 0, 15, "auto", None)
    labels = [_label(each, bool(parameters)) for each in activations]
    subject, scales = _Subject(activations, labels, across), (as_float(weight), as_float(bias))
    networks = layer_plots.Networks(activations, labels, weight, bias, wiring, request)
    estimates: dict[str, Callable[[], Drawing]] = {
        "function": subject.functions,
        "coordinates": partial(subject.coordinates, as_float(request.law.mean)),
        "variance": partial(subject.variance_maps, *scales),
        "phase": partial(subject.phase_diagrams, up, None if sigma_w is None else scales),
        "correlation": partial(networks.correlation_maps, first, *(across or (-1, 1))),
        "layers": partial(networks.layers, *inputs, count, settings.width_of(width)),
    }
    return _saved(Budget(request.seconds).attempt(estimates[kind])(), output, form)


def _shares(acts: Sequence[Act], parameters: Mapping[str, Numeric] | None) -> list[dict[str, Numeric]]:
    shares = [share_of(act, parameters or {}) for act in acts]
    require_used(parameters or {}, shares)
    return shares


def _saved(picture: Figure, output: str | os.PathLike[str] | None, form: str | None) -> Figure:
    if output is not None and form is not None:
        from symsig.report.plots.figures import rendered

        picture_files.write(output, rendered(picture, form))
    return picture


def _require_matplotlib() -> None:
    try:
        import_module("matplotlib")
    except ImportError:
        raise InputError('Plots need matplotlib. Install it with: pip install "symsig[plot]"') from None


def _range(given: Sequence[Numeric] | None, what: str, may_be_negative: bool) -> Range | None:
    if given is None:
        return None
    if len(ends := several(given)) != 2:
        raise InputError(f"{what} takes two numbers: its lower end, and its upper end.")
    low, high = (as_float(moderate(end, f"an end of {what}")) for end in ends)
    if low < 0 and not may_be_negative:
        raise InputError(f"{what} starts at {low:g}, but this axis has no negative numbers. Start at 0 or above.")
    if high - low < max(_NARROWEST * max(-low, high), 10.0**-LARGEST_POWER):
        raise InputError(f"{what} is from {low:g} to {high:g}. Type a lower end, and then a clearly higher one.")
    return low, high


def _label(activation: Activation | Reading, has_parameters: bool) -> str:
    """As it was typed, unless that hides a parameter's value or may have letters that the font lacks."""
    return activation.formula if has_parameters or not activation.source.isascii() else activation.source


def _asymptotes(activation: Activation) -> dict[int, graphs.Asymptote]:
    """On each side where a finite slope is found in time."""
    found: dict[int, graphs.Asymptote] = {}

    def is_finite(limit: sympy.Expr) -> bool:
        return limit is not sympy.nan and not constants.is_infinite(limit)

    def add(side: int) -> None:
        if is_finite(slope := asymptotics.slope(activation, side)):
            found[side] = graphs.Asymptote(as_float(slope), None)
            residual = smooth(activation.pieces[-1 if side > 0 else 0].phi - slope * x)
            if is_finite(offset := residual.limit(End(side * sympy.oo, side))):
                found[side] = graphs.Asymptote(as_float(slope), as_float(offset))

    for side in (-1, 1):
        with suppress(Undecided):
            limited(partial(add, side), most=_WORK_FOR_AN_ASYMPTOTE)
    return found


@dataclass(frozen=True)
class _Subject:
    """Each method makes the estimates for one kind, and returns what draws them, which runs without a time limit."""

    activations: list[Activation]
    labels: list[str]
    across: Range | None

    def functions(self) -> Drawing:
        from symsig.report.plots import pictures

        lows, highs = zip(*map(graphs.usual_range, self.activations), strict=True)
        low, high = self.across or (min(lows), max(highs))
        found = [graphs.graph(each, low, high, _asymptotes(each)) for each in self.activations]
        return partial(pictures.functions, list(zip(self.labels, found, strict=True)))

    def coordinates(self, mean: float) -> Drawing:
        from symsig.report.plots import pictures

        low, high = self.across or (0, 3)
        is_logarithmic = 0 < 100 * low <= high
        sigma = (np.geomspace if is_logarithmic else np.linspace)(low or high / 1000, high, 400)
        found = [sweep(each, sigma, mean) for each in self.activations]
        return partial(pictures.coordinates, list(zip(self.labels, found, strict=True)), is_logarithmic)

    def variance_maps(self, sigma_w: float, sigma_b: float) -> Drawing:
        from symsig.report.plots import pictures

        reach = self.across[1] if self.across else 100 * (sigma_w**2 + sigma_b**2)
        points = [
            phases.crossings(each, phases.MomentGrid.of(each, reach), sigma_w, sigma_b) for each in self.activations
        ]
        largest = max((point.q for each in points for point in each or ()), default=0)
        low, high = self.across or (0, 1.6 * largest or 3 * max(1, sigma_b**2))
        found = [
            phases.variance_curve(each, sigma_w, sigma_b, low, high, fixed)
            for each, fixed in zip(self.activations, points, strict=True)
        ]
        return partial(pictures.variance_maps, list(zip(self.labels, found, strict=True)), sigma_w, sigma_b)

    def phase_diagrams(self, up: Range | None, marked: tuple[float, float] | None) -> Drawing:
        from symsig.report.plots import pictures

        weight, bias = marked or (0, 0)
        biases = up or (0, max(1, 1.25 * bias))
        found = []
        for each in self.activations:
            moments = phases.MomentGrid.of(each, 100 * max(biases[1], weight, *(self.across or ())) ** 2)
            weights = self.across or (0, max(phases.usual_weight(moments, biases[1]), 1.25 * weight))
            found.append(phases.phase_diagram(moments, weights, biases, has_jump(each)))
        return partial(pictures.phase_diagrams, list(zip(self.labels, found, strict=True)), marked)
