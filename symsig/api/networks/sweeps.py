"""`symsig.sweep`."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from symsig.api.networks.fixed_points import activation_of
from symsig.api.signatures import Act, Numeric, reading_terms
from symsig.coordinates.request import LARGEST_POWER, Request
from symsig.errors import InputError
from symsig.estimate import sweeps
from symsig.estimate.vectorised import Array, as_float
from symsig.runtime.budget import Budget
from symsig.runtime.precision import own_precision


@own_precision
@reading_terms
def sweep(
    act: Act,
    sigma: ArrayLike,
    mean: Numeric = 0,
    *,
    parameters: Mapping[str, Numeric] | None = None,
    timeout: float | None = None,
) -> sweeps.Sweep:
    """Estimates of m1, g1, g2, m2, eta, g4 and m2_prime, as float arrays of the shape of `sigma`.

    An entry is nan where its integral diverges or was not resolved. Raises a `SymsigError` if the pieces of `act` are
    not established, or the time runs out.
    """
    request, sigmas = Request.of(1, mean, timeout=timeout), _deviations(sigma)
    activation = activation_of(act, parameters)
    return Budget(request.seconds).attempt(lambda: sweeps.sweep(activation, sigmas, as_float(request.law.mean)))


def _deviations(sigma: ArrayLike) -> Array:
    advice = f"Give one or more numbers from 1e-{LARGEST_POWER} to 1e{LARGEST_POWER}."
    try:
        if np.iscomplexobj(sigma):
            raise TypeError
        sigmas = np.array(sigma, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"sigma is not an array of real numbers. {advice}") from None
    outside = sigmas[~((sigmas >= 10.0**-LARGEST_POWER) & (sigmas <= 10.0**LARGEST_POWER))]
    if outside.size or not sigmas.size:
        raise InputError(f"sigma holds {outside[0] if outside.size else 'nothing'}. {advice}")
    return sigmas
