"""`symsig.propagate`, `symsig.critical`, `symsig.gains` and `symsig.recursion`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

from sympy import Expr

from symsig.activation import Activation
from symsig.activation.function import exact_number
from symsig.api.networks import settings
from symsig.api.signatures import Act, Numeric, Progress, checked, is_several, reading_terms, several
from symsig.arithmetic.interval import Interval
from symsig.certified.expressions.constants import enclose
from symsig.coordinates.request import LARGEST_POWER, Request, scale
from symsig.dynamics.recursion import orbits
from symsig.dynamics.variance.criticality import criticality
from symsig.dynamics.variance.gains import critical_gain, unit_gains
from symsig.dynamics.variance.steps import VarianceStep
from symsig.dynamics.variance.variance_map import VarianceMap
from symsig.errors import InputError, Undecided
from symsig.language.python_numbers import is_array
from symsig.report.networks.critical_tables import CriticalTable
from symsig.report.networks.fixed_points import Criticality, Gains, Propagation
from symsig.report.networks.recursions import Recursion
from symsig.runtime.budget import Budget
from symsig.runtime.precision import own_precision
from symsig.wiring import PLAIN, Wiring


def activation_of(act: Act, parameters: Mapping[str, Numeric] | None) -> Activation:
    if isinstance(act, Activation) and parameters:
        raise InputError("An Activation already has its parameter values. Give them when you make it.")
    return act if isinstance(act, Activation) else Activation(act, parameters or None)


@own_precision
@reading_terms
def propagate(
    act: Act,
    sigma_w: Numeric,
    sigma_b: Numeric = 0,
    digits: int = 15,
    engine: str = "auto",
    *,
    start: Numeric | None = None,
    layers: int | None = None,
    residual: bool = False,
    branch_scale: Numeric | None = None,
    norm: str | None = None,
    dropout: Numeric | None = None,
    parameters: Mapping[str, Numeric] | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
) -> Propagation:
    """All fixed points of q ↦ sigma_w²·m2(√q) + sigma_b², with their stability.

    With `start` (default 1) or `layers` (default 10), also the variance and the mean layer by layer. The options
    for the block are those of `depth`. Residual blocks have a `growth` in place of a fixed point with q > 0.
    """
    request = Request.of(1, 0, digits, engine, timeout)
    weight, bias = scale(sigma_w, "sigma_w", may_be_zero=False), scale(sigma_b, "sigma_b", may_be_zero=True)
    wiring = settings.wiring_of(residual, branch_scale, norm, dropout)
    first = settings.first_variance(1 if start is None else start, wiring)
    if layers is None:
        layers = 0 if start is None else settings.USUAL_LAYERS
    last = settings.whole_number(layers, "layers", 0, settings.MOST_LAYERS)
    step = VarianceStep(activation_of(act, parameters), request.engine, weight, bias, wiring)
    found = VarianceMap(step, request).variances(first, last + 1 if last else 0, progress or (lambda *_: None))
    echo = settings.echo(step.activation, request)
    return Propagation(**echo, sigma_w=weight, sigma_b=bias, wiring=wiring, **found._asdict())


@reading_terms
def critical(
    act: Act | Iterable[Act],
    sigma_b: Numeric | Iterable[Numeric] | None = None,
    digits: int = 15,
    engine: str = "auto",
    *,
    residual: bool = False,
    branch_scale: Numeric | None = None,
    norm: str | None = None,
    dropout: Numeric | None = None,
    parameters: Mapping[str, Numeric] | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
) -> Any:
    """The initialisations with χ = 1 at a fixed point: for this `sigma_b`, or without one, those of slope 1 too.

    The result is the sequence of these points. Its `gains` sets them beside the usual gains, and its `recommendation`
    picks one. The options for the block are those of `depth`. Residual blocks have no such point, and the result gives
    their `growth` at sigma_w = 1.

    Several activations or biases give a sequence of such results, which prints as one table. `timeout` is for each.
    """
    request = Request.of(1, 0, digits, engine, timeout)
    biases = [None if each is None else scale(each, "sigma_b", may_be_zero=True) for each in several(sigma_b)]
    wiring = settings.wiring_of(residual, branch_scale, norm, dropout)
    if is_several(act):
        activations = checked(act, parameters, [], 0, digits, engine, timeout)
    else:
        activations = [activation_of(several(act)[0], parameters)]
    if not (cases := list(product(activations, biases))):
        raise InputError("There is nothing to compute. Give at least one activation and one sigma_b.")

    def report(done: int, stage: str, fraction: float) -> None:
        if progress:
            progress(stage, (done + fraction) / len(cases))

    results = [_critical(each, bias, wiring, request, partial(report, n)) for n, (each, bias) in enumerate(cases)]
    is_table = is_several(act) or len(cases) > 1 or (is_several(sigma_b) and not is_array(sigma_b))
    return CriticalTable(results) if is_table else results[0]


def _critical(
    activation: Activation, bias: Expr | None, wiring: Wiring, request: Request, progress: Progress
) -> Criticality:
    progress("critical points", 0)
    budget = Budget(request.seconds)
    found = criticality(activation, bias, wiring, request, budget)
    progress("gains", 0.8)
    try:
        usual = budget.attempt(
            lambda: list(unit_gains(activation, wiring.keep, request) if wiring.has_usual_gains else ())
        )
    except Undecided as failure:
        usual, found = [], replace(found, notes=(*found.notes, f"The gains at q = 1 are unknown: {failure}."))
    return Criticality(found, Gains((*usual, *(critical_gain(point, request) for point in found.points))))


@own_precision
@reading_terms
def gains(
    act: Act,
    digits: int = 15,
    engine: str = "auto",
    *,
    parameters: Mapping[str, Numeric] | None = None,
    timeout: float | None = None,
) -> Gains:
    """1/√m2, 1/std, 1/g2 and the critical gains, each with the stability of its fixed point."""
    request = Request.of(1, 0, digits, engine, timeout)
    return _critical(activation_of(act, parameters), None, PLAIN, request, lambda *_: None).gains


@own_precision
@reading_terms
def recursion(
    act: Act,
    a: Numeric = 1,
    b: Numeric = 0,
    digits: int = 15,
    engine: str = "auto",
    *,
    parameters: Mapping[str, Numeric] | None = None,
    timeout: float | None = None,
) -> Recursion:
    """All fixed points of x ↦ φ(a·x + b), whether it contracts, and its Lyapunov constant if it does."""
    request = Request.of(1, 0, digits, engine, timeout)
    weight, bias = moderate(a, "a"), moderate(b, "b")
    activation = activation_of(act, parameters)
    found = orbits(activation, weight, bias, request)
    return Recursion(**settings.echo(activation, request), a=weight, b=bias, **found._asdict())


def moderate(value: Numeric, what: str) -> Expr:
    """An exact number of either sign, within the same limit as the mean."""
    number = exact_number(value, what)
    if Interval.of(10**LARGEST_POWER).below(abs(enclose(number))):
        raise InputError(f"{what} is past the limit. Type a number from -1e{LARGEST_POWER} to 1e{LARGEST_POWER}.")
    return number
