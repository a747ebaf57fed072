"""Wide random networks, sampled layer by layer. Every figure is an estimate."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from symsig.activation import Activation
from symsig.estimate.methods import Estimate
from symsig.estimate.vectorised import Array, Vectorised


@dataclass(frozen=True)
class SampledLayer:
    """Averages over the units of a layer with inputs h, and then over the networks, which give the standard errors.

    `q` is that of h², `mean` that of φ(h), and `chi` that of σ_w²·φ′(h)².
    """

    q: Estimate
    mean: Estimate
    chi: Estimate


@dataclass(frozen=True)
class RandomNetworks:
    """`count` independent networks h ↦ W·φ(h) + b. Weights are N(0, σ_w²/width) and biases N(0, σ_b²)."""

    activation: Activation
    sigma_w: float
    sigma_b: float = 0.0
    width: int = 500
    count: int = 8
    seed: int = 0

    def inputs(self, start: float = 1.0) -> Iterator[Array]:
        """Each layer's h, one row for each network, without end. The first has the variance `start`."""
        generator, phi = np.random.default_rng(self.seed), Vectorised(self.activation)
        inputs = math.sqrt(start) * generator.standard_normal((self.count, self.width))
        while True:
            yield inputs
            sums = np.array([generator.standard_normal((self.width, self.width)) @ row for row in phi(inputs)])
            inputs = self.sigma_w / math.sqrt(self.width) * sums + self.sigma_b * generator.standard_normal(sums.shape)

    @np.errstate(all="ignore")
    def layers(self, depth: int, start: float = 1.0) -> list[SampledLayer]:
        """Layers 0 to `depth`."""
        phi, slope = Vectorised(self.activation), Vectorised(self.activation, 1)
        return [
            SampledLayer(_average(h**2), _average(phi(h)), _average((self.sigma_w * slope(h)) ** 2))
            for _, h in zip(range(depth + 1), self.inputs(start), strict=False)
        ]


def _average(samples: Array) -> Estimate:
    networks = samples.mean(axis=1)
    error = float(networks.std(ddof=1)) / math.sqrt(len(networks)) if len(networks) > 1 else None
    return Estimate(float(networks.mean()), error)
