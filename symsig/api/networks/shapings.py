"""`symsig.shape`."""

from __future__ import annotations

from collections.abc import Mapping

from sympy import Expr, S

from symsig.api.networks.fixed_points import activation_of, moderate
from symsig.api.networks.settings import MOST_LAYERS, whole_number
from symsig.api.signatures import Act, Numeric, Progress, reading_terms
from symsig.certified.expressions import constants
from symsig.coordinates.request import Request
from symsig.dynamics.design.shaping import Method, Shaper
from symsig.errors import InputError, Undecided
from symsig.report.networks.shapings import Shaping
from symsig.runtime.precision import own_precision

_METHODS: Mapping[str, Method] = {"dks": "dks", "tat": "tat"}
_OPEN_RANGES = {"c_slope": (1, None), "q_slope": (0, None), "c_curvature": (0, None), "c_zero": (0, 1)}


@own_precision
@reading_terms
def shape(
    act: Act,
    method: str,
    layers: int,
    digits: int = 15,
    engine: str = "auto",
    *,
    c_slope: Numeric | None = None,
    q_slope: Numeric | None = None,
    c_curvature: Numeric | None = None,
    c_zero: Numeric | None = None,
    parameters: Mapping[str, Numeric] | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
) -> Shaping:
    """Scales and shifts of `act` that meet the targets of the method "dks" or "tat" in a chain of `layers` layers.

    DKS gives the chain C′(1) = `c_slope` (1.5), and each layer Q′(1) = `q_slope` (1). TAT gives the chain
    C″(1) = `c_curvature` (0.3) or, for a leaky ReLU, C(0) = `c_zero` (0.9). A solution is certified to exist; if none
    is, the result's `verdict` and `message` say why.
    """
    request = Request.of(1, 0, digits, engine, timeout)
    if (chosen := _METHODS.get(str(method).strip().lower())) is None:
        raise InputError(f"There is no method called {str(method)[:40]!r}. Type dks or tat.")
    whole_number(layers, "layers", 1, MOST_LAYERS)
    offered = {"c_slope": c_slope, "q_slope": q_slope, "c_curvature": c_curvature, "c_zero": c_zero}
    given = {name: _target(name, value) for name, value in offered.items() if value is not None}
    activation = activation_of(act, parameters)
    found = Shaper(activation, chosen, int(layers), given, request).shaped(progress or (lambda stage, fraction: None))
    return Shaping(
        **vars(found),
        activation=activation.source,
        read_as=activation.formula,
        method=chosen,
        layers=int(layers),
        digits=request.accuracy.digits,
        engine=request.engine.name,
    )


def _target(name: str, value: Numeric) -> Expr:
    number, (low, high) = moderate(value, name), _OPEN_RANGES[name]
    try:
        if constants.compare(S(low), number) < 0 and (high is None or constants.compare(number, S(high)) < 0):
            return number
    except Undecided:
        pass
    raise InputError(f"{name} is {str(value)[:40]}. Type a number above {low}{f' and below {high}' if high else ''}.")
