"""`symsig.signature` and `symsig.compare`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, TypeAlias

import sympy

from symsig.activation import Activation
from symsig.activation.reading import read
from symsig.coordinates import Request, compute
from symsig.errors import InputError
from symsig.report.results import Comparison, Signature

Act: TypeAlias = str | sympy.Expr | Activation | Callable[..., Any]
Real: TypeAlias = Any
"""An integer, a float, a `Fraction`, a sympy number, or text such as "0.1" or "sqrt(2)"."""
Progress: TypeAlias = Callable[[str, float], None]


def signature(
    act: Act,
    sigma: Real = 1,
    mean: Real = 0,
    digits: int = 15,
    engine: str = "auto",
    *,
    parameters: Mapping[str, Real] | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
    method: str = "certified",
    nodes: int | None = None,
    samples: int | None = None,
    seed: int | None = None,
) -> Signature:
    """The nine coordinates, class and properties of `act` under N(mean, sigma²), to `digits` significant digits.

    `act` is a name, a formula in x, a sympy expression, a function written with numpy, or an `Activation`. What is
    not decided within `timeout` seconds is unknown. `progress(stage, fraction)` is called now and then. Bad input
    raises `InputError`.

    With `method` "gauss-hermite" (and `nodes`) or "monte-carlo" (and `samples`, `seed`), the Gaussian quantities are
    floating-point estimates.
    """
    settings: dict[str, Any] = {"method": method, "nodes": nodes, "samples": samples, "seed": seed}
    return compare(
        [act], [sigma], mean, digits, engine, parameters=parameters, timeout=timeout, progress=progress, **settings
    )[0]


def compare(
    acts: Act | Iterable[Act],
    sigma: Real | Iterable[Real] = 1,
    mean: Real = 0,
    digits: int = 15,
    engine: str = "auto",
    *,
    parameters: Mapping[str, Real] | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
    method: str = "certified",
    nodes: int | None = None,
    samples: int | None = None,
    seed: int | None = None,
) -> Comparison:
    """The signature of each activation at each sigma, in that order, side by side.

    Each of `parameters` goes to the activations that have it. `timeout` is for each signature.
    """
    sigmas, estimator = _several(sigma), None
    if (method, nodes, samples, seed) != ("certified", None, None, None):
        from symsig.estimate.methods import method_named  # numpy is loaded only when it is asked for

        estimator = method_named(method, nodes, samples, seed)
    for each in sigmas:
        Request.of(each, mean, digits, engine, timeout)
    cases = [(activation, each) for activation in _activations(_several(acts), parameters or {}) for each in sigmas]

    def report(done: int, stage: str, fraction: float) -> None:
        if progress is not None:
            progress(stage, (done + fraction) / len(cases))

    return Comparison(
        compute(
            activation, each, mean, digits, engine, timeout=timeout, progress=partial(report, done), method=estimator
        )
        for done, (activation, each) in enumerate(cases)
    )


def _several(given: object) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str | bytes) else [given]


def _activations(acts: list[Act], parameters: Mapping[str, Real]) -> list[Activation]:
    if len(acts) == 1 and not isinstance(acts[0], Activation):
        return [Activation(acts[0], dict(parameters) or None)]
    shares = [_share(act, parameters) for act in acts]
    for name in parameters:
        if not any(name in share for share in shares):
            raise InputError(f"no activation here takes a value for {name!r}: correct the name, or leave it out")
    return [
        act if isinstance(act, Activation) else Activation(act, share or None)
        for act, share in zip(acts, shares, strict=True)
    ]


def _share(act: Act, parameters: Mapping[str, Real]) -> dict[str, Real]:
    """Those of `parameters` that `act` has. An `Activation` already has all its values."""
    if isinstance(act, Activation):
        return {}
    free = read(act).free
    return {name: value for name, value in parameters.items() if name in free or _has_default(act, name)}


def _has_default(act: Act, name: str) -> bool:
    """Whether `act` accepts a value for `name` although it needs none, as `leaky_relu` does for alpha."""
    try:
        read(act, {name: "1"})
    except InputError:
        return False
    return True
