"""The Gaussian moments by a Gauss–Hermite rule or by seeded Monte Carlo."""

from __future__ import annotations

import math
import numbers
from dataclasses import dataclass

import numpy as np

from symsig.activation import Activation
from symsig.errors import InputError
from symsig.estimate.vectorised import Array, Vectorised
from symsig.language.names.moments import MOMENTS

MOST_NODES = 300  # numpy's weights overflow not far beyond
MOST_SAMPLES = 10**12

_CHUNK = 1 << 16


@dataclass(frozen=True)
class Estimate:
    value: float
    standard_error: float | None = None


def _integrands(activation: Activation, mean: float, sigma: float, g: Array) -> dict[str, Array]:
    z = mean + sigma * g
    phi, slope = Vectorised(activation)(z), Vectorised(activation, 1)(z)
    return {name: row.integrand(phi, slope, z, mean, sigma) for name, row in MOMENTS.items()}


def _check_whole(value: object, name: str, least: int, most: int) -> None:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or not least <= int(value) <= most:
        raise InputError(f"{name} must be a whole number from {least} to {most:,}.")


@dataclass(frozen=True)
class GaussHermite:
    nodes: int = 160

    def __post_init__(self) -> None:
        _check_whole(self.nodes, "nodes", 1, MOST_NODES)

    def __str__(self) -> str:
        return f"Gauss-Hermite with {self.nodes} nodes"

    @np.errstate(all="ignore")
    def moments(self, activation: Activation, mean: float, sigma: float) -> dict[str, Estimate]:
        g, weights = np.polynomial.hermite_e.hermegauss(self.nodes)
        weights /= math.sqrt(2 * math.pi)
        return {
            name: Estimate(float((weights @ values) ** (1 / MOMENTS[name].root)))
            for name, values in _integrands(activation, mean, sigma, g).items()
        }


@dataclass(frozen=True)
class MonteCarlo:
    samples: int = 300_000
    seed: int = 0

    def __post_init__(self) -> None:
        _check_whole(self.samples, "samples", 2, MOST_SAMPLES)
        _check_whole(self.seed, "seed", 0, 2**64 - 1)

    def __str__(self) -> str:
        return f"Monte Carlo with {self.samples:,} samples and seed {self.seed}"

    @np.errstate(all="ignore")
    def moments(self, activation: Activation, mean: float, sigma: float) -> dict[str, Estimate]:
        """Samples are drawn in chunks, whose means and squared deviations are merged, so memory stays flat."""
        generator = np.random.default_rng(self.seed)
        average, spread = np.zeros(1), np.zeros(1)
        for count in range(0, self.samples, _CHUNK):
            size = min(_CHUNK, self.samples - count)
            integrands = _integrands(activation, mean, sigma, generator.standard_normal(size))
            values = np.array(list(integrands.values()))
            shift = values.mean(axis=1) - average
            spread = spread + size * values.var(axis=1) + shift**2 * (count * size / (count + size))
            average = average + shift * (size / (count + size))

        errors = np.sqrt(spread / (self.samples - 1) / self.samples)
        estimates = {}
        for name, level, error in zip(integrands, average, errors, strict=True):
            degree = MOMENTS[name].root
            root = level ** (1 / degree)
            # The error of a root is that of its argument, times the root's derivative.
            scale = root / (level * degree) if degree > 1 and level else 1
            estimates[name] = Estimate(float(root), float(error * scale))
        return estimates


Method = GaussHermite | MonteCarlo


def method_named(name: str, nodes: int | None, samples: int | None, seed: int | None) -> Method | None:
    """None for the certified method. A setting that the method has no use for is an error."""
    name = str(name).strip().lower().replace("_", "-").replace("–", "-").replace(" ", "-")
    settings = {"nodes": nodes, "samples": samples, "seed": seed}
    given = {key: value for key, value in settings.items() if value is not None}
    owners = {"nodes": "gauss-hermite", "samples": "monte-carlo", "seed": "monte-carlo"}
    if name not in ("certified", *owners.values()):
        raise InputError(f"there is no method called {name[:40]!r}; type certified, gauss-hermite or monte-carlo")
    for key in given:
        if owners[key] != name:
            raise InputError(f"{key} is a setting of the method {owners[key]}: choose that method, or leave it out")
    if name == "certified":
        return None
    return GaussHermite(**given) if name == "gauss-hermite" else MonteCarlo(**given)
