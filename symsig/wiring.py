"""What surrounds the activation in each block of a network: a skip connection, a normalisation and dropout."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from sympy import Expr, S

Norm = Literal["none", "layer", "rms"]


@dataclass(frozen=True)
class Wiring:
    """A block turns h into branch_scale·(W·D·φ(N(h)) + b), and adds h to that if it is `residual`.

    N is LayerNorm or RMSNorm with no gain, shift or ε of its own. D zeroes each unit with the probability `dropout` and
    divides the others by `keep`. Each input has its own mask.
    """

    residual: bool = False
    branch_scale: Expr = S.One
    norm: Norm = "none"
    dropout: Expr = S.Zero

    @property
    def keep(self) -> Expr:
        return 1 - self.dropout

    @property
    def is_normalised(self) -> bool:
        return self.norm != "none"

    @property
    def has_usual_gains(self) -> bool:
        """Whether it is σ_w that keeps the variance at 1."""
        return not (self.residual or self.is_normalised)


PLAIN = Wiring()
