"""`symsig.derive`."""

from __future__ import annotations

from collections.abc import Mapping

from symsig.api.signatures import Act, Numeric
from symsig.coordinates.derivation.plan import derivation
from symsig.report.derivations.derived import Derivation
from symsig.runtime.precision import own_precision


@own_precision
def derive(
    act: Act,
    mean: Numeric = 0,
    series: int | None = None,
    *,
    sigma: Numeric = None,
    parameters: Mapping[str, Numeric] | None = None,
    steps: bool = False,
    kernel: bool = False,
    engine: str = "auto",
    timeout: float | None = None,
) -> Derivation:
    """φ′, φ″ and the nine coordinates of `act` as formulas in sigma and the parameters that have no value.

    `mean` is a number, or "mu" for a symbol; `sigma` stays a symbol unless it is given. `series` is the number of
    asymptotic terms for each moment that has no closed form. With `steps`, the result also prints the rules it used.
    The kernels of φ and φ′ are included where they are short; `kernel` asks for them in any case.
    Every formula is confirmed against a certified enclosure, on `engine`. Bad input raises `InputError`.
    """
    found = derivation(
        Derivation, act, mean, series, sigma=sigma, parameters=parameters, kernel=kernel, engine=engine, timeout=timeout
    )
    return Derivation.of(found, steps)
