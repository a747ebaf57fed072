"""`symsig.depth`."""

from __future__ import annotations

from collections.abc import Mapping

from symsig.api.networks import settings
from symsig.api.networks.fixed_points import activation_of
from symsig.api.signatures import Act, Numeric, Progress, reading_terms
from symsig.coordinates.request import Request, scale
from symsig.dynamics.depth.networks import followed
from symsig.dynamics.variance.steps import VarianceStep
from symsig.report.networks.depths import Depth


@reading_terms
def depth(
    act: Act,
    sigma_w: Numeric,
    sigma_b: Numeric = 0,
    layers: int = settings.USUAL_LAYERS,
    digits: int = 15,
    engine: str = "auto",
    *,
    start: Numeric = 1,
    c: Numeric = settings.USUAL_C,
    residual: bool = False,
    branch_scale: Numeric | None = None,
    norm: str | None = None,
    dropout: Numeric | None = None,
    width: int | None = None,
    parameters: Mapping[str, Numeric] | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
) -> Depth:
    """The variance, correlation, NNGP and NTK of every layer, for two inputs of variance `start` and correlation `c`.

    A block is branch_scale·(W·φ(h) + b), plus h if it is `residual`. `norm` is "layer" or "rms", and comes before φ.
    `dropout` is the share of φ's outputs that are dropped. `width` adds an estimate of the spread of q at that width.
    """
    request = Request.of(1, 0, digits, engine, timeout)
    weight, bias = scale(sigma_w, "sigma_w", may_be_zero=False), scale(sigma_b, "sigma_b", may_be_zero=True)
    wiring = settings.wiring_of(residual, branch_scale, norm, dropout)
    inputs = settings.first_variance(start, wiring), settings.correlation(c)
    count = settings.whole_number(layers, "layers", 0, settings.MOST_LAYERS)
    units, request = settings.width_of(width), request if timeout else settings.with_time_for(count, request)
    step = VarianceStep(activation_of(act, parameters), request.engine, weight, bias, wiring)
    found, notes = followed(step, *inputs, count, units, request, progress or (lambda *_: None))
    echo = settings.echo(step.activation, request)
    return Depth(**echo, sigma_w=weight, sigma_b=bias, wiring=wiring, width=units, layers=found, notes=notes)
