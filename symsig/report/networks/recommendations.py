"""Which critical point to initialise at, or why there is none, and the PyTorch that applies it."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass

from symsig.certified.expressions.accuracy import enclosure_of
from symsig.dynamics.variance.critical_points import CriticalPoint
from symsig.dynamics.variance.criticality import CriticalPoints
from symsig.dynamics.variance.equilibria import JUMP_NOTE
from symsig.report.formats.tables import Block, Code, Heading, Notes

_NUMBERS = frozenset({"exact", "certified"})
_INITIALISER = (
    "def initialise(model, sigma_w, sigma_b):",
    "    for layer in model.modules():",
    "        if isinstance(layer, torch.nn.Linear):",
    "            std = sigma_w / layer.in_features**0.5",
    "            torch.nn.init.normal_(layer.weight, std=std)",
    "            if layer.bias is not None or sigma_b:",
    "                torch.nn.init.normal_(layer.bias, std=sigma_b)",
)


@dataclass(frozen=True)
class Recommendation:
    """A critical `point` that is shown to hold nearby variances, or None. `reason` says why."""

    point: CriticalPoint | None
    reason: str

    @property
    def scales(self) -> tuple[float, float] | None:
        """σ_w and σ_b, rounded to the digits that were asked for."""
        if self.point is None:
            return None
        weight, bias = float(self.point.sigma_w), math.sqrt(float(self.point.sigma_b2))
        digits = self.point.sigma_w.digits
        return float(f"{weight:.{digits}g}"), float(f"{bias:.{digits}g}")

    @property
    def code(self) -> str | None:
        """Python that initialises the linear layers of a PyTorch module called `model`."""
        return None if self.point is None else "\n".join(_code({"": self}).lines) + "\n"

    def __str__(self) -> str:
        if self.scales is None:
            return f"No initialisation is recommended: {self.reason}."
        return f"Take sigma_w = {self.scales[0]:.15g} and sigma_b = {self.scales[1]:.15g}: {self.reason}."

    def to_data(self) -> dict[str, object]:
        scales = {name: self.point and getattr(self.point, name).to_dict() for name in ("sigma_w", "sigma_b2")}
        return {**scales, "reason": self.reason, "code": self.code}


def recommended(found: CriticalPoints) -> Recommendation:
    """The first point that holds the variance. They come in the order of q, with q = 0 last."""
    if found.wiring.residual:
        return Recommendation(None, "a residual branch adds to q and to χ, so no σ_w is singled out")
    if JUMP_NOTE in found.notes:
        return Recommendation(None, "φ jumps, so χ = 1 does not keep nearby inputs together")
    for point in found.points:
        if reason := _why_it_holds(point):
            return Recommendation(point, reason)
    if not found.points:
        reason = "there is no critical point" if found.complete else "no critical point was found"
    else:
        reason = "; ".join(dict.fromkeys(map(_why_it_fails, found.points)))
        reason += "" if found.complete else ", and there may be others"
    advice = "Give a sigma_b to look along" if found.sigma_b is None else "Try another sigma_b on"
    return Recommendation(None, f"{reason}. {advice} the edge of chaos")


def _why_it_holds(point: CriticalPoint) -> str | None:
    if {point.sigma_w.kind, point.sigma_b2.kind} - _NUMBERS or enclosure_of(point.sigma_b2).weak_sign <= 0:
        return None
    if point.universality == "scale-invariant":
        return "χ = 1, and every variance is kept"
    if point.universality == "K*=0":
        return "χ = 1 at q = 0, to which small variances fall more slowly than any exponential"
    if point.stability == "stable" and point.q.kind in _NUMBERS and enclosure_of(point.q).sign > 0:
        return f"χ = 1 at q = {point.q.text}, which attracts the variances near it"
    return None


def _why_it_fails(point: CriticalPoint) -> str:
    place = f"the point at q = {point.q.text}" if point.q.kind in _NUMBERS else "a point"
    if point.universality == "half-stable":
        return f"{place} attracts the variance from one side only"
    if point.stability == "unstable" or (point.stability, point.universality) == ("marginal", "none"):
        return f"{place} repels the variance"
    return f"{place} is not shown to hold the variance"


def _code(labelled: Mapping[str, Recommendation]) -> Code:
    calls = (
        f"initialise(model, sigma_w={each.scales[0]!r}, sigma_b={each.scales[1]!r})" + f"  # {label}" * bool(label)
        for label, each in labelled.items()
        if each.scales
    )
    return Code(("import torch", "", *_INITIALISER, "", *calls))


def blocks(labelled: Mapping[str, Recommendation]) -> list[Block]:
    """A label goes into the code, so it must be symsig's own text. One recommendation alone needs none."""
    sentences = tuple(f"{label}: {each}" if label else str(each) for label, each in labelled.items())
    has_code = any(each.point for each in labelled.values())
    return [Heading("recommendation"), Notes(sentences), *([_code(labelled)] if has_code else [])]
