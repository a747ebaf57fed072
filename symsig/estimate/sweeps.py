"""The Gaussian coordinates at many σ at once, in floats. Every figure is an estimate.

All σ share one mesh of Gauss–Legendre panels, so φ and φ′ are evaluated once and the rest is a matrix product. The mesh
is cut at the breakpoints. A panel is halved until that no longer changes any integral at a few σ that span the range.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from symsig.activation import Activation
from symsig.estimate.vectorised import Array, Vectorised, as_float
from symsig.language.names.moments import MOMENTS, Moment

Mask = NDArray[np.bool_]

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(16)
_REACH = 38  # standard deviations; beyond, the density underflows
_NARROW_PANEL = 0.25  # standard deviations; it resolves a Hermite polynomial of a degree in the hundreds
_TOLERANCE = 1e-13  # for a panel, as a share of the integral of the integrand's size
_UNTRUSTED = 1e-6  # an integral whose error may be a larger share than this is nan
_NOISE = 1e-7  # a share of a panel that halving does not reduce is rounding error in φ
_TINY, _HUGE = 1e-280, 1e300
_CANCELLED = 2e-15  # a sum that is a smaller share of its terms than this is rounding error
_MOST_ROUNDS = 150
_MOST_PANELS = 6000
_BLOCK = 1 << 19  # densities held at a time


@dataclass(frozen=True, eq=False)
class Sweep:
    """Arrays of the shape of `sigma`. An entry is nan where its integral diverges or was not resolved."""

    kind: ClassVar[str] = "estimate"

    sigma: Array
    mean: float
    m1: Array
    g1: Array
    g2: Array
    m2: Array
    eta: Array
    g4: Array
    m2_prime: Array


@dataclass(frozen=True)
class _Rule:
    """Nodes as offsets from the mean, a row for each panel, and the weighted integrands there: 0 where not finite."""

    offsets: Array
    terms: Array
    is_broken: Mask

    @staticmethod
    def on(activation: Activation, mean: float, left: Array, right: Array) -> _Rule:
        radius = (right - left)[:, None] / 2
        offsets = left[:, None] + radius * (1 + _NODES)
        phi, slope = (Vectorised(activation, order)(mean + offsets) for order in (0, 1))
        integrands = [_integrand(row, phi, slope, mean, offsets) for row in MOMENTS.values()]
        terms = np.stack(integrands, axis=-1) * (radius * _WEIGHTS)[..., None]
        is_finite = np.abs(terms) < _HUGE
        return _Rule(offsets, np.where(is_finite, terms, 0), ~np.asarray(is_finite.all(axis=1)))

    def sums(self, sigmas: Array) -> tuple[Array, Array]:
        """By panel, σ and integrand: the integral, and that of the size."""
        density = _density(self.offsets[:, None, :], sigmas[:, None])
        return density @ self.terms, density @ np.abs(self.terms)


def _integrand(row: Moment, phi: Array, slope: Array, mean: float, offsets: Array) -> Array:
    """One that serves every σ. The rate of E[h] is (E[(Z − mean)²·h]/σ² − E[h])/σ, and this is its first mean."""
    averaged = MOMENTS[row.rate_of or row.name].integrand(phi, slope, mean + offsets, mean, None)
    return np.asarray(averaged * offsets**2 if row.rate_of else averaged)


def _density(offsets: Array, sigma: Array) -> Array:
    return np.exp(-0.5 * (offsets / sigma) ** 2) / (sigma * math.sqrt(2 * math.pi))


def _first_cuts(activation: Activation, mean: float, least: float, most: float) -> Array:
    """Octaves around the mean follow the scale of σ, and octaves around 0 that of φ."""
    reach = _REACH * most
    octaves = [2.0 ** np.arange(math.floor(math.log2(first)), math.log2(reach + abs(mean))) for first in (least, 0.125)]
    kinks = np.array([0.0, *(as_float(point.point) for point in activation.breakpoints)])
    cuts = np.concatenate(([0.0], octaves[0], -octaves[0], octaves[1] - mean, -octaves[1] - mean, kinks - mean))
    return np.unique(np.clip(np.append(cuts, [-reach, reach]), -reach, reach))


def normal_rule(activation: Activation, sigma: float) -> tuple[Array, Array]:
    """Nodes and weights for a mean over a standard normal g, on fixed panels that end at the breakpoints of φ(σ·g)."""
    cuts = np.arange(-_REACH, _REACH + _NARROW_PANEL, _NARROW_PANEL)
    if sigma:
        cuts = np.union1d(cuts, _first_cuts(activation, 0.0, sigma, sigma) / sigma)
    radius = np.diff(cuts)[:, None] / 2
    g = cuts[:-1, None] + radius * (1 + _NODES)
    return g.ravel(), (_density(g, np.ones(1)) * radius * _WEIGHTS).ravel()


def _judged(
    activation: Activation, mean: float, left: Array, right: Array, probes: Array
) -> tuple[_Rule, Array, Array]:
    """The rule on the panels, and by panel, σ and integrand its error and the integral of the size."""
    middle = (left + right) / 2
    rule, *halves = (_Rule.on(activation, mean, a, b) for a, b in ((left, right), (left, middle), (middle, right)))
    (whole, size), (first, _), (second, _) = (each.sums(probes) for each in (rule, *halves))
    # Where an integrand overflows, it is taken to be as large as a float can be.
    overflow = _HUGE * _density(np.minimum(abs(left), abs(right))[:, None], probes)[..., None]
    return rule, np.where(rule.is_broken[:, None, :], overflow, np.abs(whole - first - second)), size


def _mesh(activation: Activation, mean: float, probes: Array) -> tuple[Array, Array, Mask]:
    """The offsets and terms of all nodes, and whether each integrand is resolved at each σ of `probes`."""
    cuts = _first_cuts(activation, mean, probes[0], probes[-1])
    left, right, before = cuts[:-1], cuts[1:], np.full(len(cuts) - 1, np.inf)
    offsets, terms, count = [], [], 0
    total, doubt = np.zeros((2, len(probes), len(MOMENTS)))
    for rounds in range(1, _MOST_ROUNDS + 1):
        rule, error, size = _judged(activation, mean, left, right, probes)
        middle, scale = (left + right) / 2, total + size.sum(axis=0) + _TINY
        # An integral that is past saving steers the mesh no longer.
        shares = np.where(doubt <= _UNTRUSTED * scale, error / scale, 0)
        share = shares.max(axis=(1, 2))
        is_noise = ((shares <= _TOLERANCE) | (error < _NOISE * size)).all(axis=(1, 2)) & (share > before / 4)
        finest = np.abs(middle + mean) * np.where(rule.is_broken.any(axis=1), 1 / 64, 1e-13)
        is_last = rounds == _MOST_ROUNDS or count + len(left) > _MOST_PANELS
        done = (share <= _TOLERANCE) | is_noise | (right - left < finest) | is_last

        total, doubt = total + size[done].sum(axis=0), doubt + error[done].sum(axis=0)
        matters = done & ((size / scale).max(axis=(1, 2)) > _TOLERANCE / 1000)
        offsets.append(rule.offsets[matters].ravel())
        terms.append(rule.terms[matters].reshape(-1, len(MOMENTS)))
        count += int(matters.sum())
        if done.all():
            break
        left, right = np.append(left[~done], middle[~done]), np.append(middle[~done], right[~done])
        before = np.tile(share[~done], 2)
    return np.concatenate(offsets), np.concatenate(terms), doubt <= _UNTRUSTED * (total + _TINY)


def _band(activation: Activation, mean: float, sigmas: Array) -> Array:
    """The integrals for increasing σ."""
    probes = np.geomspace(sigmas[0], sigmas[-1], 2 + int(4 * math.log2(sigmas[-1] / sigmas[0])))
    offsets, terms, is_resolved = _mesh(activation, mean, probes)
    order = np.argsort(np.abs(offsets))
    distances, terms = np.abs(offsets)[order], np.hstack((terms, np.abs(terms)))[order]
    sums, step = np.empty((len(sigmas), len(MOMENTS))), max(1, _BLOCK // max(1, len(distances)))
    for start in range(0, len(sigmas), step):
        block = sigmas[start : start + step]
        count = np.searchsorted(distances, _REACH * block[-1])
        signed, size = np.hsplit(_density(distances[:count], block[:, None]) @ terms[:count], 2)
        sums[start : start + step] = np.where(np.abs(signed) < _CANCELLED * size, 0, signed)
    above = np.clip(np.searchsorted(probes, sigmas), 1, len(probes) - 1)
    return np.where(is_resolved[above] & is_resolved[above - 1], sums, np.nan)


@np.errstate(all="ignore")
def sweep(activation: Activation, sigma: Array, mean: float = 0.0) -> Sweep:
    """`sigma` holds positive numbers. Those within a factor of 16 share a mesh."""
    distinct, places = np.unique(sigma, return_inverse=True)
    bands = np.split(distinct, np.flatnonzero(np.diff(np.log2(distinct) // 4)) + 1)
    sums = np.concatenate([_band(activation, mean, band) for band in bands])
    means = {name: column[places].reshape(sigma.shape) for name, column in zip(MOMENTS, sums.T, strict=True)}
    coordinates = {
        name: (means[name] / sigma**2 - means[row.rate_of]) / sigma if row.rate_of else means[name] ** (1 / row.root)
        for name, row in MOMENTS.items()
    }
    return Sweep(sigma, mean, **coordinates)
