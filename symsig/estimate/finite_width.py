"""How far the mean of h² over N units strays from q, to the leading order in 1/N. Every figure is an estimate.

Given the layer before, the units of a branch are independent normals, whose variance is a mean of φ² over N units.
Expand φ² at a layer's variance as Σ bₙ·Heₙ/√n!, and let Zₙ be √N times the mean of Heₙ/√n! over the units. The Zₙ are
independent standard normals. Each keeps the share ρⁿ of itself through a block, where ρ = √(q/q′) if the block is
residual and 0 if not. So the relative error E/√N of the units' variance follows

    E′ = λ·E + Σ βₙ·Zₙ + the noise of the masks,

where βₙ = gain·bₙ/q′, and λ = q·f′(q)/q′ = ρ² + β₂/√2. A norm fixes the units' second moment, which removes Z₂ and the
last term of λ, and LayerNorm removes Z₁ too. The mean of h² has the relative error (E + √2·Z₂)/√N.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise

import numpy as np

from symsig.activation import Activation
from symsig.estimate.sweeps import normal_rule
from symsig.estimate.vectorised import Array, Vectorised, as_float
from symsig.runtime.budget import spend
from symsig.wiring import Wiring

_DEGREES = 128  # all higher ones count as this one
_WORK_FOR_A_LAYER = 4000


def relative_variances(
    activation: Activation, gain: float, wiring: Wiring, variances: Iterable[float]
) -> Iterator[float]:
    """N·Var[mean of h²]/q² at each layer, given the q of all. The units of layer 0 are independent normals."""
    degrees, masked = np.arange(_DEGREES + 1), as_float(wiring.dropout / wiring.keep)
    removed = {"none": [0], "rms": [0, 2], "layer": [0, 1, 2]}[wiring.norm]
    variance, shared = 0.0, np.zeros(_DEGREES + 1)  # of E, and its covariance with each Zₙ
    yield 2.0
    for q, following in pairwise(variances):
        spend(_WORK_FOR_A_LAYER)
        if not following:
            yield 0.0
            continue
        with np.errstate(all="ignore"):
            beta = _coefficients(activation, 1.0 if wiring.is_normalised else math.sqrt(q)) * (gain / following)
            noise = masked * beta @ beta
            beta[removed] = 0
            rho = math.sqrt(q / following) if wiring.residual else 0.0
            rate = rho**2 + beta[2] / math.sqrt(2)
            variance = rate**2 * variance + 2 * rate * beta @ shared + beta @ beta + noise
            shared = rho**degrees * (rate * shared + beta)
        yield float(variance + 2 * math.sqrt(2) * shared[2] + 2)


@lru_cache(maxsize=1)
def _coefficients(activation: Activation, sigma: float) -> Array:
    """The bₙ of φ(σG)². The last holds all that the others leave of E[φ⁴]."""
    g, weights = normal_rule(activation, sigma)
    # The density is split between the two factors, which keeps both within the range of floats.
    root = np.sqrt(weights)
    square = np.where(root > 0, Vectorised(activation)(sigma * g) ** 2 * root, 0)
    size = square.max() or 1.0
    found, before, hermite = [], np.zeros_like(g), root
    for n in range(_DEGREES):
        found.append(square @ hermite / size)
        before, hermite = hermite, (g * hermite - math.sqrt(n) * before) / math.sqrt(n + 1)
    rest = np.sum((square / size) ** 2) - np.dot(found, found)
    return np.asarray(np.append(found, np.sqrt(np.maximum(rest, 0))) * size)
