"""`symsig.kernel`, `kernels`, `correlation_map`, `hermite`, `hessian_bounds` and `gated`.

All inputs have mean zero. A second deviation that is left out equals the first. Bad input raises `InputError`.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from symsig.api.networks import settings
from symsig.api.networks.fixed_points import activation_of
from symsig.api.networks.solutions import has_parameter
from symsig.api.signatures import Act, Numeric, Progress, reading_terms, several
from symsig.certified.expressions import constants
from symsig.certified.quantities.bivariate import Pair
from symsig.coordinates.request import Request, scale
from symsig.dynamics.covariance import curvature
from symsig.dynamics.covariance.centred_means import CentredMeans
from symsig.dynamics.covariance.correlation_map import CorrelationMap, KernelPoint
from symsig.dynamics.covariance.gated import gate_of, gated_moments
from symsig.dynamics.covariance.gated_pair import GatedPair
from symsig.dynamics.covariance.limiting_correlation import fixed_correlation
from symsig.errors import InputError
from symsig.report.networks.kernels import GatedUnit, Kernels, Setting
from symsig.runtime.precision import own_precision
from symsig.syntax.terms import Name
from symsig.values import Value

HIGHEST_DEGREE = 100
MOST_CORRELATIONS = 1000
USUAL_CORRELATIONS = ("-1", "-0.5", "0", "0.5", "1")

Parameters = Mapping[str, Numeric] | None


def _means(act: Act, digits: int, engine: str, parameters: Parameters, timeout: float | None) -> CentredMeans:
    request = Request.of(1, 0, digits, engine, timeout)
    return CentredMeans(activation_of(act, parameters), request)


def _pair(sigma1: Numeric, sigma2: Numeric, c: Numeric, names: tuple[str, str] = ("sigma1", "sigma2")) -> Pair:
    first = scale(sigma1, names[0], may_be_zero=False)
    second = first if sigma2 is None else scale(sigma2, names[1], may_be_zero=False)
    return Pair(first, second, settings.correlation(c))


def _layer(means: CentredMeans, sigma_w: Numeric, sigma_b: Numeric) -> CorrelationMap:
    return CorrelationMap(
        means, means.accuracy, scale(sigma_w, "sigma_w", may_be_zero=False), scale(sigma_b, "sigma_b", may_be_zero=True)
    )


def _degrees(degree: object) -> range:
    return range(settings.whole_number(degree, "The highest Hermite degree", 0, HIGHEST_DEGREE) + 1)


def _setting(means: CentredMeans) -> Setting:
    activation = means.activation
    return Setting(activation.source, activation.formula, means.accuracy.digits, means.engine.name)


@own_precision
@reading_terms
def kernel(
    act: Act,
    sigma1: Numeric,
    sigma2: Numeric,
    c: Numeric,
    digits: int = 15,
    engine: str = "auto",
    *,
    derivative: bool = False,
    parameters: Parameters = None,
    timeout: float | None = None,
) -> Value:
    """E[φ(u)·φ(v)], or with `derivative` E[φ′(u)·φ′(v)], for normals with these deviations and the correlation c."""
    pair = _pair(sigma1, sigma2, c)
    return _layer(_means(act, digits, engine, parameters, timeout), 1, 0).kernel(pair, int(bool(derivative)))


@own_precision
@reading_terms
def correlation_map(
    act: Act,
    c: Numeric,
    sigma1: Numeric = 1,
    sigma2: Numeric = None,
    digits: int = 15,
    engine: str = "auto",
    *,
    sigma_w: Numeric = 1,
    sigma_b: Numeric = 0,
    parameters: Parameters = None,
    timeout: float | None = None,
) -> Value:
    """The correlation of two inputs after one wide layer, whose covariance is sigma_w²·kernel + sigma_b²."""
    pair = _pair(sigma1, sigma2, c)
    return _layer(_means(act, digits, engine, parameters, timeout), sigma_w, sigma_b).correlation(pair)


@own_precision
@reading_terms
def hermite(
    act: Act,
    degree: int,
    sigma: Numeric = 1,
    digits: int = 15,
    engine: str = "auto",
    *,
    parameters: Parameters = None,
    timeout: float | None = None,
) -> tuple[Value, ...]:
    """E[φ(σG)·Heₙ(G)]/√n! for n from 0 to `degree`. Their squares add up to m2 in the limit."""
    degrees, deviation = _degrees(degree), scale(sigma, "sigma", may_be_zero=False)
    means = _means(act, digits, engine, parameters, timeout)
    return tuple(means.hermite(deviation, n) for n in degrees)


@own_precision
@reading_terms
def hessian_bounds(
    act: Act,
    sigma1: Numeric = 1,
    sigma2: Numeric = None,
    digits: int = 15,
    engine: str = "auto",
    *,
    parameters: Parameters = None,
    timeout: float | None = None,
) -> dict[str, Value]:
    """Bounds on ‖∇ₓ∇ᵧK‖ at ‖x‖ = sigma1 and ‖y‖ = sigma2, under the keys g4, lipschitz, tv and kappa."""
    pair = _pair(sigma1, sigma2, 0)
    return curvature.hessian_bounds(_means(act, digits, engine, parameters, timeout), pair.sigma1, pair.sigma2)


@own_precision
@reading_terms
def kernels(
    act: Act,
    sigma1: Numeric = 1,
    sigma2: Numeric = None,
    c: Numeric | Iterable[Numeric] = USUAL_CORRELATIONS,
    digits: int = 15,
    engine: str = "auto",
    *,
    sigma_w: Numeric = 1,
    sigma_b: Numeric = 0,
    hermite: int | None = None,
    hessian: bool = False,
    fixed_point: bool = False,
    parameters: Parameters = None,
    timeout: float | None = None,
    progress: Progress | None = None,
) -> Kernels:
    """Both kernels, the correlation map and its slope at each c, as `symsig kernel` prints them.

    `hermite` adds the Hermite coefficients up to that degree, `hessian` the bounds on the mixed Hessian, and
    `fixed_point` the correlation that the map's iterates tend to. `timeout` is for each c, and for each of those.
    """
    if not 0 < len(correlations := several(c)) <= MOST_CORRELATIONS:
        raise InputError(f"Give from 1 to {MOST_CORRELATIONS:,} values of c.")
    pairs = [_pair(sigma1, sigma2, each) for each in correlations]
    if fixed_point and pairs[0].sigma1 != pairs[0].sigma2:
        raise InputError("The fixed point is that of two inputs with one variance. Leave out sigma2.")
    degrees = range(0) if hermite is None else _degrees(hermite)
    means = _means(act, digits, engine, parameters, timeout)
    layer, sigmas = _layer(means, sigma_w, sigma_b), pairs[0][:2]

    points: list[KernelPoint] = []
    for pair in pairs:
        if progress:
            progress(f"c = {constants.shortened(pair.c)}", len(points) / len(pairs))
        means.renew_budget()
        points.append(layer.point(pair))
    if progress:
        progress("coefficients, bounds and the fixed point", 1)
    means.renew_budget()
    series = {sigma: tuple(means.hermite(sigma, n) for n in degrees) for sigma in dict.fromkeys(sigmas)}
    means.renew_budget()
    bounds = curvature.hessian_bounds(means, *sigmas) if hessian else {}
    means.renew_budget()
    limit = fixed_correlation(layer, sigmas[0]) if fixed_point else None
    scales = *sigmas, layer.sigma_w, layer.sigma_b
    return Kernels(_setting(means), *scales, tuple(points), series[sigmas[0]], series[sigmas[1]], bounds, limit)


@own_precision
@reading_terms
def gated(
    act: Act,
    sigma: Numeric = 1,
    c: Numeric = 0,
    digits: int = 15,
    engine: str = "auto",
    *,
    sigma_value: Numeric = None,
    value: Act | None = None,
    parameters: Parameters = None,
    timeout: float | None = None,
) -> GatedUnit:
    """The moments and gradient gains of a·φ(b). `act` is glu, reglu, geglu, swiglu, bilinear, or any gate φ.

    b has the deviation `sigma`, and a too unless `sigma_value` is given. c is their correlation: 1 for equal branches.
    With a function ψ as `value`, the unit is ψ(a)·φ(b). Each of the `parameters` goes to the functions that have it.
    """
    gate_sigma, value_sigma, correlation = _pair(sigma, sigma_value, c, ("sigma", "sigma_value"))
    gate, branches = gate_of(act) if isinstance(act, str) else act, Pair(value_sigma, gate_sigma, correlation)
    given = dict(parameters or {})
    of_value = {name: number for name, number in given.items() if has_parameter(value, name)}
    of_gate = {name: number for name, number in given.items() if name not in of_value or has_parameter(gate, name)}
    means = _means(gate, digits, engine, of_gate, timeout)
    setting = _setting(means)._replace(activation=act.strip() if isinstance(act, str) else means.activation.source)
    function = None if value is None else activation_of(value, of_value)
    if function is None or function.reading.term == Name("x"):
        return GatedUnit(**vars(gated_moments(means, branches)), setting=setting, branches=branches)
    found = GatedPair(means, function, branches).moments()
    return GatedUnit(**vars(found), setting=setting, branches=branches, value_function=function.formula)
