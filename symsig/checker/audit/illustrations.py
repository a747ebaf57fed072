"""Numerical experiments beside the claims about a limit or about sampling. They establish nothing."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import islice
from types import MappingProxyType

import numpy as np

from symsig.activation import Activation
from symsig.coordinates.signature.gaussian_values import GAUSSIAN_COORDINATES
from symsig.estimate.layers import RandomNetworks
from symsig.estimate.methods import Estimate, GaussHermite, MonteCarlo
from symsig.estimate.vectorised import Array, Vectorised


@dataclass(frozen=True)
class Illustration:
    """A table of estimates, in which each row has a label."""

    caption: str
    header: tuple[str, ...]
    rows: Mapping[str, tuple[Estimate, ...]]


def _sampled_moments(caption: str, *names: str) -> Illustration:
    method = MonteCarlo()
    found = {name: method.moments(Activation(name), 0.0, 1.0) for name in names}
    rows = {name: tuple(row[coordinate] for coordinate in GAUSSIAN_COORDINATES) for name, row in found.items()}
    return Illustration(f"{caption}, at σ = 1, by {method}", ("activation", *GAUSSIAN_COORDINATES), rows)


def _closure() -> Illustration:
    family = (f"softplus(beta={beta})" for beta in (1, 4, 16, 64, 256))
    return _sampled_moments("The moments of softplus approach those of ReLU as β grows", *family, "relu")


def _sampling() -> Illustration:
    return _sampled_moments("The check of section 6.5, with its standard errors", "relu")


def _recursion() -> Illustration:
    networks = RandomNetworks(Activation("tanh"), sigma_w=1.5, sigma_b=0.3)
    rows, variance = {}, 4.0
    for depth, layer in enumerate(networks.layers(6, variance)):
        rows[str(depth)] = (layer.q, Estimate(variance))
        second_moment = GaussHermite().moments(networks.activation, 0.0, math.sqrt(variance))["m2"].value
        variance = networks.sigma_w**2 * second_moment + networks.sigma_b**2
    caption = f"The variance in {networks.count} tanh networks of width {networks.width}, with σ_w = 1.5 and σ_b = 0.3"
    return Illustration(caption, ("layer", "sampled", "by the recursion"), rows)


def _perturbation() -> Illustration:
    networks = RandomNetworks(Activation("relu"), sigma_w=math.sqrt(1.5), sigma_b=0.5, count=16)
    generator = np.random.default_rng(networks.seed + 1)
    (inputs,) = islice(networks.inputs(), 2, 3)
    slopes = Vectorised(networks.activation, 1)(inputs)
    predicted = Estimate(networks.sigma_w**2 * GaussHermite().moments(networks.activation, 0.0, 1.0)["g2"].value ** 2)

    def gain(perturbations: Array) -> Estimate:
        shape, scale = (networks.width, networks.width), networks.sigma_w / math.sqrt(networks.width)
        images = np.array([scale * generator.standard_normal(shape) @ row for row in slopes * perturbations])
        gains = (images**2).sum(axis=1) / (perturbations**2).sum(axis=1)
        return Estimate(float(gains.mean()), float(gains.std(ddof=1)) / math.sqrt(len(gains)))

    rows = {
        "independent of the preactivations": (gain(generator.standard_normal(inputs.shape)), predicted),
        "on the active units alone": (gain(slopes), predicted),
    }
    caption = f"The squared gain of one ReLU layer of width {networks.width}, with σ_w² = 3/2 and σ_b² = 1/4"
    return Illustration(caption, ("perturbation", "sampled", "σ_w²·g2²"), rows)


BY_CLAIM: Mapping[str, Callable[[], Illustration]] = MappingProxyType(
    {
        "theorem-3.3": _closure,
        "table-4": _sampling,
        "theorem-5.3-recursion": _recursion,
        "theorem-5.5-perturbation": _perturbation,
    }
)
