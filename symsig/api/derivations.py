"""`symsig.derive`."""

from __future__ import annotations

from collections.abc import Mapping

from symsig.api.signatures import Act, Numeric, reading_terms
from symsig.coordinates.derivation.mean_plan import is_term_of_means, mean_derivation
from symsig.coordinates.derivation.plan import derivation
from symsig.errors import InputError
from symsig.report.derivations.derived import Derivation
from symsig.report.derivations.derived_mean import MeanDerivation
from symsig.runtime.precision import own_precision


@own_precision
@reading_terms
def derive(
    act: Act,
    mean: Numeric = 0,
    series: int | None = None,
    *,
    sigma: Numeric = None,
    parameters: Mapping[str, Numeric] | None = None,
    steps: bool = False,
    kernel: bool = False,
    hermite: int | None = None,
    engine: str = "auto",
    timeout: float | None = None,
) -> Derivation:
    """φ′, φ″ and the nine coordinates of `act` as formulas in sigma and the parameters that have no value.

    `mean` is a number, or "mu" for a symbol; `sigma` stays a symbol unless it is given. `series` is the number of
    asymptotic terms for each moment that has no closed form. With `steps`, the result also prints the rules it used.
    The kernels of φ and φ′ are included where they are short; `kernel` asks for them in any case. `hermite` adds the
    Hermite coefficients up to that degree. `act` may also be a term of means, such as "E[elu(sigma*G)^4]", whose
    closed form is then the result's `exact`.
    Every formula is confirmed against a certified enclosure, on `engine`. Bad input raises `InputError`.
    """
    if isinstance(act, str) and is_term_of_means(act):
        if series or kernel or hermite is not None:
            raise InputError("Series, kernels and Hermite coefficients are those of an activation, and this is a mean.")
        return Derivation.of(mean_derivation(MeanDerivation, act, mean, sigma, parameters, engine, timeout), steps)
    found = derivation(
        Derivation,
        act,
        mean,
        series,
        sigma=sigma,
        parameters=parameters,
        kernel=kernel,
        hermite=hermite,
        engine=engine,
        timeout=timeout,
    )
    return Derivation.of(found, steps)
