"""The Gaussian coordinates as plain data. This is their one definition, in whatever arithmetic they are computed.

For Z = mean + σ·G with G standard normal, each is E[Z^input_power · φ(Z)^value_power · φ′(Z)^slope_power]^(1/root), or
the derivative of such a mean in σ.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any


@dataclass(frozen=True)
class Moment:
    """One row. Its methods use only the arithmetic operators, so they serve formulas, intervals and arrays alike."""

    name: str
    input_power: int = 0
    value_power: int = 0
    slope_power: int = 0
    root: int = 1
    rate_of: str | None = None
    """The coordinate of which this one is the derivative in σ. It exists only where that one is finite."""

    @property
    def powers(self) -> tuple[int, int]:
        """Of φ and of φ′."""
        return self.value_power, self.slope_power

    @property
    def order(self) -> int:
        """0 if φ is averaged, and 1 if φ′ is. No coordinate has both."""
        return int(self.slope_power > 0)

    @property
    def power(self) -> int:
        """Of the one that is averaged."""
        return self.value_power + self.slope_power

    @property
    def is_never_negative(self) -> bool:
        return self.power % 2 == 0 and self.input_power % 2 == 0 and not self.rate_of

    def weight(self, z: Any, mean: Any, sigma: Any) -> Any:
        """The factor that does not depend on φ, which may be the integer 1.

        A rate differentiates the density rather than φ, so it holds where φ jumps too.
        """
        factor = z**self.input_power if self.input_power else 1
        return factor * ((z - mean) ** 2 - sigma**2) / sigma**3 if self.rate_of else factor

    def integrand(self, value: Any, slope: Any, z: Any, mean: Any, sigma: Any) -> Any:
        """What is averaged, given φ(z) and φ′(z). Its mean is the coordinate to the power `root`."""
        return (slope if self.order else value) ** self.power * self.weight(z, mean, sigma)


_ROWS = (
    Moment("m1", value_power=1),
    Moment("g1", slope_power=1),
    Moment("g2", slope_power=2, root=2),
    Moment("m2", value_power=2),
    Moment("eta", input_power=1, value_power=1),
    Moment("g4", slope_power=4, root=4),
    Moment("m2_prime", value_power=2, rate_of="m2"),
)

MOMENTS: Mapping[str, Moment] = MappingProxyType({row.name: row for row in _ROWS})
