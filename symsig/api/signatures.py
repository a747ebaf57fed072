"""`symsig.signature` and `symsig.compare`."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial, wraps
from typing import TYPE_CHECKING, Any, ParamSpec, TypeAlias, TypeVar

import sympy

from symsig.activation import Activation
from symsig.activation.reading.closed_terms import TextWithTerms
from symsig.activation.reading.parameter_names import one_by_one
from symsig.activation.reading.sources import read
from symsig.coordinates import Request, compute
from symsig.coordinates.signature.result import Only, selection
from symsig.errors import InputError
from symsig.language.claims import mentions_quantity
from symsig.language.python_numbers import array_values, is_array
from symsig.report.signatures.results import Comparison, Signature
from symsig.runtime.precision import own_precision

if TYPE_CHECKING:
    from symsig.estimate.methods import Method

Act: TypeAlias = str | sympy.Expr | Activation | Callable[..., Any]
Numeric: TypeAlias = Any
"""A number of Python or sympy, a `Value`, or text such as "0.1" or "1/sqrt(m2(gelu))"."""
Progress: TypeAlias = Callable[[str, float], None]
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def reading_terms(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Lets the function's numbers and formulas hold closed terms, which are worked out under its own settings."""
    parameters = inspect.signature(function)

    @wraps(function)
    def reading(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        call = parameters.bind(*arguments, **options)
        given = call.arguments
        settings = given.get("digits", 15), given.get("engine", "auto"), given.get("timeout")
        given.update({name: with_terms(argument, *settings) for name, argument in given.items()})
        return function(*call.args, **call.kwargs)

    return reading


def with_terms(given: Any, digits: int, engine: str, timeout: float | None) -> Any:
    """The same argument, in which each text that mentions a quantity has the means to work it out."""
    if type(given) in (list, tuple):
        return type(given)(with_terms(item, digits, engine, timeout) for item in given)
    if type(given) is dict:
        return {name: with_terms(item, digits, engine, timeout) for name, item in given.items()}
    if not isinstance(given, str) or not mentions_quantity(given):
        return given
    from symsig.claims.evaluation import worked_out  # the prover is loaded only when it is asked for

    return TextWithTerms.of(given, partial(worked_out, digits, engine, timeout))


@own_precision
def signature(
    act: Act,
    sigma: Numeric = 1,
    mean: Numeric = 0,
    digits: int = 15,
    engine: str = "auto",
    *,
    only: str | Iterable[str] | None = None,
    parameters: Mapping[str, Numeric] | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
    method: str = "certified",
    nodes: int | None = None,
    samples: int | None = None,
    seed: int | None = None,
) -> Signature:
    """The nine coordinates, class and properties of `act` under N(mean, sigma²), to `digits` significant digits.

    `act` is a name, a formula in x, a sympy expression, a function or module of numpy, PyTorch or JAX, or an
    `Activation`. What is not decided within `timeout` seconds is unknown. `progress(stage, fraction)` is called now
    and then. Bad input raises `InputError`. With `only`, such as ["m2", "tv"], nothing else is computed or shown.

    With `method` "gauss-hermite" (and `nodes`) or "monte-carlo" (and `samples`, `seed`), the Gaussian quantities are
    floating-point estimates.
    """
    settings: dict[str, Any] = {"only": only, "method": method, "nodes": nodes, "samples": samples, "seed": seed}
    return compare(
        [act], [sigma], mean, digits, engine, parameters=parameters, timeout=timeout, progress=progress, **settings
    )[0]


@own_precision
def compare(
    acts: Act | Iterable[Act],
    sigma: Numeric | Iterable[Numeric] = 1,
    mean: Numeric = 0,
    digits: int = 15,
    engine: str = "auto",
    *,
    only: str | Iterable[str] | None = None,
    parameters: Mapping[str, Numeric] | None = None,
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
    estimator, names = estimator_named(method, nodes, samples, seed), selection(only)
    settings = (several(sigma), mean, digits, engine, timeout)
    return Comparison(in_turn(checked(acts, parameters, *settings), *settings, progress, estimator, names))


@reading_terms
def checked(
    acts: Act | Iterable[Act],
    parameters: Mapping[str, Numeric] | None,
    sigmas: list[Numeric],
    mean: Numeric,
    digits: int,
    engine: str,
    timeout: float | None,
) -> list[Activation]:
    """The activations with their parameters. Raises `InputError` if one of them or a setting is bad."""
    for each in sigmas:
        Request.of(each, mean, digits, engine, timeout)
    listed, parameters = several(acts), one_by_one(parameters or {})
    if len(listed) == 1 and not isinstance(listed[0], Activation):
        return [Activation(listed[0], parameters or None)]
    shares = [share_of(act, parameters) for act in listed]
    require_used(parameters, shares)
    return [
        act if isinstance(act, Activation) else Activation(act, share or None)
        for act, share in zip(listed, shares, strict=True)
    ]


@reading_terms
def in_turn(
    activations: list[Activation],
    sigmas: list[Numeric],
    mean: Numeric,
    digits: int,
    engine: str,
    timeout: float | None,
    progress: Progress | None,
    method: Method | None,
    only: Only = None,
) -> Iterator[Signature]:
    """The signature of each activation at each sigma, computed here as it is asked for."""
    cases = [(activation, each) for activation in activations for each in sigmas]

    def report(done: int, stage: str, fraction: float) -> None:
        if progress is not None:
            progress(stage, (done + fraction) / len(cases))

    for done, (activation, each) in enumerate(cases):
        step = partial(report, done)
        given = activation, each, mean, digits, engine
        yield compute(*given, timeout=timeout, progress=step, method=method, only=only, kind=Signature)


def estimator_named(method: str, nodes: int | None, samples: int | None, seed: int | None) -> Method | None:
    if (method, nodes, samples, seed) == ("certified", None, None, None):
        return None
    from symsig.estimate.methods import method_named  # numpy is loaded only when it is asked for

    return method_named(method, nodes, samples, seed)


def several(given: object) -> list[Any]:
    """The numbers of a tensor come as numpy's, which pickle without its framework."""
    if is_array(given):
        return list(array_values(given).flat)
    return list(given) if is_several(given) else [given]  # type: ignore[call-overload]


def is_several(given: object) -> bool:
    """An `nn.Sequential` can be iterated, and is one activation."""
    return isinstance(given, Iterable) and not isinstance(given, str | bytes) and not callable(given)


def require_used(parameters: Mapping[str, Numeric], shares: Iterable[Mapping[str, Numeric]]) -> None:
    unused, remaining = list(parameters), iter(shares)
    while unused:
        if (share := next(remaining, None)) is None:
            raise InputError(f"no activation here takes a value for {unused[0]!r}: correct the name, or leave it out")
        unused = [name for name in unused if name not in share]


def share_of(act: Act, parameters: Mapping[str, Numeric]) -> dict[str, Numeric]:
    """Those of `parameters` that `act` has. An `Activation` already has all its values."""
    if isinstance(act, Activation) or not parameters:
        return {}
    with suppress(InputError):
        read(act, parameters)  # a module may need all the entries of a tensor at once
        return dict(parameters)
    free = read(act).free
    return {name: value for name, value in parameters.items() if name in free or _has_default(act, name)}


def _has_default(act: Act, name: str) -> bool:
    """Whether `act` accepts a value for `name` although it needs none, as `leaky_relu` does for alpha."""
    try:
        read(act, {name: "1"})
    except InputError:
        return False
    return True
